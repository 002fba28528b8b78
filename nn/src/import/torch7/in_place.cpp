#include "import/torch7/in_place.h"

#include <algorithm>
#include <deque>
#include <utility>

namespace wick::nn::torch7 {
namespace {

using wick::detail::Json;

constexpr int64_t kMostSteps = 2'000'000;

const Json& modulesOf(const Json& module) {
  static const Json kNone = Json::array();
  return module.contains("modules") ? module["modules"] : kNone;
}

bool hasType(const Json& module, std::initializer_list<std::string_view> types) {
  return std::count(types.begin(), types.end(), module["type"].get_ref<const std::string&>()) > 0;
}

/// Follows a forward pass as Torch7 runs it, knowing only which values share memory, and wires it as a Graph.
class Trace {
 public:
  Trace(const Json& module, int64_t& steps) : steps_(steps) { output_ = sourcesOf(run(module, {-1, newMemory()})); }

  /// How often a value was read after it was overwritten, and how often a Graph could not follow that.
  std::pair<int64_t, int64_t> lateReads() const { return {rewired_, lost_}; }

  Json graph() const {
    require(lost_ == 0,
            "an in-place module overwrites a part of a tensor or a table, or a view of it, that another module reads "
            "afterwards. wick cannot import that.");
    Json graph{{"type", "Graph"}, {"nInputs", 1}, {"sources", sources_}, {"outputs", output_}};
    for (const Json* module : modules_) graph["modules"].push_back(*module);
    return graph;
  }

 private:
  using Nodes = std::vector<int64_t>;

  /// A value on its way: a table whose items are known, or else the output of a node.
  struct Flow {
    int64_t node = 0;
    size_t memory = 0;
    size_t writes = 0;  ///< how many of those to its memory the node has in it
    int64_t made = 0;   ///< how many nodes there were by then
    std::vector<Flow> items = {};
  };

  struct Write {
    const Json* module;
    int64_t before, after;
  };

  struct Memory {
    std::vector<Write> writes;
    std::vector<size_t> wholes, parts;
    std::map<int64_t, size_t> entries;  ///< the parts that were taken from it as a table
    int64_t wholeWritten = 0;           ///< when, in nodes
    int64_t partWritten = 0;
  };

  void count() {
    require(++steps_ <= kMostSteps, "the network is too large: following its in-place modules takes more than ",
            kMostSteps, " steps");
  }

  int64_t now() const { return std::ssize(modules_); }

  size_t newMemory() {
    memories_.emplace_back();
    return memories_.size() - 1;
  }

  int64_t addNode(const Json& module, const Nodes& sources) {
    modules_.push_back(&module);
    sources_.push_back(sources);
    return now() - 1;
  }

  const Json& keep(Json module) { return made_.emplace_back(std::move(module)); }
  static Json selection(int64_t index) { return {{"type", "SelectTable"}, {"index", index}}; }

  Flow flowFrom(int64_t node, size_t memory) const { return {node, memory, memories_[memory].writes.size(), now()}; }

  /// The nodes that give `x` to a module.
  Nodes sourcesOf(const Flow& x) {
    if (x.items.empty()) {
      const Memory& memory = memories_[x.memory];
      if (std::max(memory.wholeWritten, memory.partWritten) > x.made) ++lost_;
      return {x.node};
    }
    Nodes nodes;
    for (const Flow& item : x.items) {
      const Nodes own = sourcesOf(item);
      nodes.push_back(own.size() == 1 ? own[0] : addNode(keep({{"type", "Identity"}}), own));
    }
    // A Graph makes no table of a single source.
    if (nodes.size() > 1) return nodes;
    return {addNode(keep({{"type", "ConcatTable"}, {"modules", Json::array({{{"type", "Identity"}}})}}), nodes)};
  }

  template <class Visit>
  void forEachTensor(Flow& x, const Visit& visit) {
    count();
    if (x.items.empty()) visit(x);
    for (Flow& item : x.items) forEachTensor(item, visit);
  }

  /// Applies the writes that came after `x` was made.
  void catchUp(Flow& x) {
    for (const std::vector<Write>& writes = memories_[x.memory].writes; x.writes < writes.size(); ++x.writes) {
      count();
      const Write& write = writes[x.writes];
      const bool same = write.before == x.node;
      // Another view of the memory needs the module again, which must then work on each element alone.
      ++(same || !(hasType(*write.module, {"CAddTable"}) || write.module->contains(kStatePrefix)) ? rewired_ : lost_);
      x.node = same ? write.after : addNode(*write.module, {x.node});
    }
  }

  /// Notes the time in all that `memory` is a part of, or in all its parts.
  void spread(size_t memory, std::vector<size_t> Memory::*others, int64_t Memory::*time) {
    for (std::vector<size_t> waiting = memories_[memory].*others; !waiting.empty();) {
      count();
      Memory& other = memories_[waiting.back()];
      waiting.pop_back();
      if (std::exchange(other.*time, now()) != now())
        waiting.insert(waiting.end(), (other.*others).begin(), (other.*others).end());
    }
  }

  void noteWrite(size_t memory) {
    spread(memory, &Memory::wholes, &Memory::partWritten);
    spread(memory, &Memory::parts, &Memory::wholeWritten);
  }

  void makePart(size_t part, size_t whole) {
    memories_[part].wholes.push_back(whole);
    memories_[whole].parts.push_back(part);
  }

  Flow entryOf(const Flow& table, int64_t index) {
    const int64_t size = std::ssize(table.items);
    if (index >= -size && index < size) return table.items[index < 0 ? index + size : index];
    if (size > 0) return {addNode(keep(selection(index)), sourcesOf(table)), newMemory()};  // fails when it runs
    const auto [entry, isNew] = memories_[table.memory].entries.emplace(index, memories_.size());
    if (isNew) {
      makePart(newMemory(), table.memory);
      memories_.back().wholeWritten = memories_[table.memory].wholeWritten;
    }
    return {addNode(keep(selection(index)), {table.node}), entry->second, 0, table.made};
  }

  Flow run(const Json& module, Flow x) {
    forEachTensor(x, [&](Flow& tensor) { catchUp(tensor); });
    Flow y = modulesOf(module).empty() ? runLayer(module, x) : runContainer(module, x);
    forEachTensor(y, [&](Flow& tensor) { catchUp(tensor); });
    return y;
  }

  Flow runLayer(const Json& module, Flow& x) {
    if (hasType(module, {"Identity", "Sequential"}) && !module.contains(kCopies)) return x;
    if (hasType(module, {"SelectTable"}) && module.value("index", Json()).is_number_integer())
      return entryOf(x, module["index"]);
    if (module.contains(kOverwrites)) {
      const Flow target = hasType(module, {"CAddTable"}) ? entryOf(x, 0) : x;
      const int64_t node = addNode(module, sourcesOf(x));
      memories_[target.memory].writes.push_back({&module, target.node, node});
      noteWrite(target.memory);
      return flowFrom(node, target.memory);
    }
    const int64_t node = addNode(module, sourcesOf(x));
    if (x.items.empty() &&
        hasType(module, {"Contiguous", "GradientReversal", "L1Penalty", "Reshape", "Squeeze", "Unsqueeze", "View"})) {
      return flowFrom(node, x.memory);
    }
    const size_t memory = newMemory();
    if (hasType(module, {"FlattenTable", "NarrowTable", "Replicate", "SplitTable"})) {
      forEachTensor(x, [&](const Flow& tensor) { makePart(memory, tensor.memory); });
    }
    return flowFrom(node, memory);
  }

  Flow runContainer(const Json& module, Flow& x) {
    const Json& children = modulesOf(module);
    if (hasType(module, {"Graph"})) return runGraph(module, x);
    if (hasType(module, {"Sequential"})) {
      for (const Json& child : children) x = run(child, std::move(x));
      return x;
    }
    if (!hasType(module, {"Concat", "ConcatTable", "DepthConcat", "ParallelTable"})) return runClosed(module, x);

    Flow y;
    for (const Json& child : children) {
      y.items.push_back(run(child, hasType(module, {"ParallelTable"}) ? entryOf(x, std::ssize(y.items)) : x));
    }
    if (hasType(module, {"ConcatTable", "ParallelTable"})) return y;
    // The outputs are joined only after all the modules have run.
    Json join{{"type", module["type"]}};
    if (module.contains("dimension")) join["dimension"] = module["dimension"];
    for (int64_t i = 0; i < std::ssize(children); ++i) join["modules"].push_back(selection(i));
    forEachTensor(y, [&](Flow& tensor) { catchUp(tensor); });
    const int64_t node = addNode(keep(std::move(join)), sourcesOf(y));
    return flowFrom(node, newMemory());
  }

  Flow runGraph(const Json& graph, const Flow& x) {
    std::vector<Flow> values{x};
    const auto gather = [&](const Json& numbers) {
      Flow table;
      for (const int64_t number : numbers) {
        forEachTensor(table.items.emplace_back(values.at(number + 1)), [](const Flow&) {});
      }
      return numbers.size() == 1 ? table.items[0] : table;
    };
    for (const Json& child : modulesOf(graph))
      values.push_back(run(child, gather(graph["sources"][values.size() - 1])));
    return graph.contains("outputs") ? gather(graph["outputs"]) : values.back();
  }

  /// A container that stays one node, such as Parallel, whose modules may overwrite parts of its input.
  Flow runClosed(const Json& module, Flow& x) {
    const int64_t node = addNode(module, sourcesOf(x));
    for (const Json& child : modulesOf(module)) {
      const Trace inner(child, steps_);
      if (inner.memories_[0].writes.empty() && inner.memories_[0].partWritten == 0) continue;
      forEachTensor(x, [&](const Flow& tensor) {
        memories_[tensor.memory].wholeWritten = now();
        noteWrite(tensor.memory);
      });
    }
    return flowFrom(node, newMemory());
  }

  int64_t& steps_;
  std::deque<Memory> memories_;
  std::deque<Json> made_;
  std::vector<const Json*> modules_;
  std::vector<Nodes> sources_;
  Nodes output_;
  int64_t rewired_ = 0;
  int64_t lost_ = 0;
};

void rewire(Json& module, int64_t& steps) {
  if (modulesOf(module).empty()) return;
  const Trace whole(module, steps);
  std::pair<int64_t, int64_t> inside;
  for (const Json& child : modulesOf(module)) {
    const auto [rewired, lost] = Trace(child, steps).lateReads();
    inside = {inside.first + rewired, inside.second + lost};
  }
  // The container stays as it is if each late read lies within one of its modules.
  const bool open = hasType(module, {"Concat", "ConcatTable", "DepthConcat", "Graph", "ParallelTable", "Sequential"});
  if (open && whole.lateReads() != inside) module = whole.graph();
  for (size_t i = 0; i < modulesOf(module).size(); ++i) rewire(module["modules"][i], steps);
}

}  // namespace

void wireInPlace(Json& description) {
  int64_t steps = 0;
  rewire(description, steps);
}

}  // namespace wick::nn::torch7
