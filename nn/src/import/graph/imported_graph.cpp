#include "import/graph/imported_graph.h"

#include "module/outline.h"
#include "module/tree.h"

#include <set>

namespace wick::nn {
namespace imported {
namespace {

/// Checks that each value is made once and before it is read, since a description may come from anywhere.
class ValueChecker {
 public:
  explicit ValueChecker(const Program& program) {
    for (const Port& port : program.inputs) make(port.id);
    for (const Leaf& leaf : program.leaves) make(leaf.id);
    check(program.nodes, 0);
    for (const Port& port : program.outputs) read(port.id);
  }

  size_t count() const { return states_.size(); }

 private:
  enum class State : uint8_t { Unmade, Visible, Gone };

  void make(Id id) {
    require(id >= 0 && id < kMostValues, "the value ", id, " is out of range: a graph may have ", kMostValues);
    states_.resize(std::max<size_t>(states_.size(), id + 1));
    require(std::exchange(states_[id], State::Visible) == State::Unmade, "the value ", id, " is made twice");
    made_.push_back(id);
  }

  void read(Id id) const {
    require(id >= 0 && id < std::ssize(states_) && states_[id] == State::Visible, "the value ", id,
            " is read where it has not been made");
  }

  void check(const std::vector<Node>& nodes, int depth) {
    require(depth <= kDeepestBody, "graphs nest more than ", kDeepestBody, " deep");
    for (const Node& node : nodes) {
      for (const std::string& problem : problemsOf(node)) fail(problem, " is not supported");
      for (const Id id : node.inputs) {
        if (id != kAbsent) read(id);
      }
      for (const Body& body : node.bodies) {
        const size_t outside = made_.size();
        for (const Id id : body.inputs) make(id);
        check(body.nodes, depth + 1);
        for (const Id id : body.outputs) read(id);
        for (; made_.size() > outside; made_.pop_back()) states_[made_.back()] = State::Gone;
      }
      for (const Id id : node.outputs) {
        if (id != kAbsent) make(id);
      }
    }
  }

  std::vector<State> states_;
  Ids made_;
};

void markLastUses(Program& program, size_t valueCount) {
  std::vector<bool> needed(valueCount);
  for (const Port& port : program.outputs) needed[port.id] = true;
  for (auto node = program.nodes.rbegin(); node != program.nodes.rend(); ++node) {
    node->lastUses.clear();
    forEachUse(*node, [&](Id id) {
      if (!needed[id]) node->lastUses.push_back(id);
      needed[id] = true;
    });
  }
}

/// That of the first floating input, or else output.
Type mainTypeOf(const Program& program) {
  for (const Port& port : program.inputs) {
    if (isFloating(dtypeOfType(port.type))) return port.type;
  }
  for (const Port& port : program.outputs) {
    if (isFloating(dtypeOfType(port.type))) return port.type;
  }
  return Type::Float;
}

std::string portsText(const std::vector<Port>& ports, bool withShapes) {
  std::string text;
  for (const Port& port : ports)
    text += message(text.empty() ? "" : ", ", port.name, withShapes && port.hasShape ? " " + shapeText(port) : "");
  return text;
}

bool fitsPort(const Tensor& x, const Port& port) {
  bool fits = !port.hasShape || x.dim() == port.sizes.rank();
  for (int64_t d = 0; fits && d < port.sizes.rank(); ++d)
    fits = port.sizes[d] == Port::kFree || port.sizes[d] == x.size(d);
  return fits;
}

}  // namespace
}  // namespace imported

ImportedGraph::ImportedGraph() : ImportedGraph(std::make_shared<imported::Program>()) {}

ImportedGraph::ImportedGraph(const imported::ProgramPtr& program)
    : valueCount_(imported::ValueChecker(*program).count()), mainType_(imported::mainTypeOf(*program)) {
  using namespace imported;
  const auto own = std::make_shared<Program>(*program);
  program_ = own;
  markLastUses(*own, valueCount_);

  std::set<std::string_view> keys{"", "type", "modules", "program"};
  forEachNode(own->nodes, [&](Node& node) {
    node.definition = findOperator(node.op);
    if (node.op != kLayer && node.definition->kernel == nullptr) return;
    require(keys.insert(node.name).second, "a layer cannot have the name \"", node.name, "\"");
    node.child = children_.size();
    Part& part = children_.emplace_back(Part{node.name, nullptr, std::nullopt});
    if (node.op != kLayer) part.kernel.emplace(node.op, *node.definition->kernel);
  });

  std::set<std::string_view> taken;
  for (const Leaf& leaf : own->leaves) {
    Stored& stored = leaves_.emplace_back(Stored{leaf.value, {}});
    if (leaf.role == Leaf::Role::Constant) continue;
    require(taken.insert(leaf.name).second, "two tensors have the name \"", leaf.name, "\"");
    require(taken.size() <= kMostStoredTensors, "it has more than ", kMostStoredTensors, " tensors");
    stored.value = zeros(leaf.sizes, dtypeOfType(leaf.type));
    if (leaf.role == Leaf::Role::Parameter) stored.gradient = zerosLike(stored.value);
  }
  for (const std::vector<std::string>& pair : own->names) {
    require(pair.size() == 2 && taken.insert(pair[1]).second && names_.emplace(pair[0], pair[1]).second,
            "its names must be pairs of a path and a name that no other tensor has");
    paths_.emplace(pair[1], pair[0]);
  }
}

void ImportedGraph::declare(Fields& f) {
  imported::ProgramPtr program = program_;  // only the constructor sets it
  f.option("program", program);
  for (size_t i = 0; i < leaves_.size(); ++i) {
    const imported::Leaf& leaf = program_->leaves[i];
    if (leaf.role == imported::Leaf::Role::Parameter) f.parameter(leaf.name, leaves_[i].value, leaves_[i].gradient);
    if (leaf.role == imported::Leaf::Role::Buffer) f.buffer(leaf.name, leaves_[i].value);
  }
  for (Part& part : children_) {
    if (part.kernel) {
      f.child(part.key, *part.kernel);
    } else {
      f.child(part.key, part.layer);
    }
  }
}

std::string_view ImportedGraph::nameOfSlot(std::string_view path) const {
  const auto found = names_.find(path);
  return found != names_.end() ? found->second : path;
}

std::string_view ImportedGraph::pathOfSlot(std::string_view name) const {
  const auto found = paths_.find(name);
  return found != paths_.end() ? found->second : name;
}

std::string ImportedGraph::label() const {
  return message(typeName(), "(", imported::portsText(program_->inputs, true), " -> ",
                 imported::portsText(program_->outputs, false), ")");
}

InputForm ImportedGraph::inputForm() const {
  if (program_->inputs.size() != 1) return {};
  const imported::Port& port = program_->inputs[0];
  InputForm form{.sizes = port.sizes, .indices = !isFloating(dtypeOfType(port.type))};
  for (int64_t d = 0; d < form.sizes.rank(); ++d) {
    if (form.sizes[d] == imported::Port::kFree) form.sizes[d] = d == 0 ? InputForm::kBatch : InputForm::kAny;
  }
  return form;
}

void ImportedGraph::takeInputs(imported::Frame& frame, const Var& input) const {
  const std::vector<imported::Port>& ports = program_->inputs;
  if (input.isTable() ? input.size() != ports.size() : ports.size() != 1) {
    fail("the input must be ", ports.size() == 1 ? "the tensor " : "Table{", imported::portsText(ports, false),
         ports.size() == 1 ? "" : "}", ", but it is ",
         input.isTable() ? message("a table of ", input.size()) : "a tensor");
  }
  for (size_t i = 0; i < ports.size(); ++i) {
    const imported::Port& port = ports[i];
    const Var x = input.isTable() ? input.entries()[i] : input;
    const Tensor& value = x.value();
    if (!imported::fitsPort(value, port))
      fail("the file gives \"", port.name, "\" the shape ", shapeText(port), ", but this input's is ", value.sizes());
    const DType dtype = dtypeOfType(port.type);
    require(isFloating(value.dtype()) == isFloating(dtype), "\"", port.name, "\" must be ",
            isFloating(dtype) ? "floating" : "integers", ", but it is ", value.dtype(), ". Convert it with to(dtype).");
    if (i == 0) frame.device = value.device();
    require(value.device() == frame.device, "the inputs are on ", frame.device, " and ", value.device());
    frame.values[port.id] =
        isFloating(dtype) ? x : Var(port.type == imported::Type::Bool ? value != 0 : value.to(dtype));
  }
}

/// What `to` has made of the file's main floating type.
DType ImportedGraph::currentDType(const imported::Frame& frame) {
  for (const imported::Port& port : program_->inputs) {
    if (port.type == mainType_) return frame.values[port.id].dtype();
  }
  std::optional<DType> found;
  forEachModule(*this, [&](Module& module) {
    for (size_t i = 0; !found && i < slotsOf(module).size(); ++i) {
      const Tensor& x = slotsOf(module)[i].value->tensor;
      if (x.defined() && isFloating(x.dtype())) found = x.dtype();
    }
  });
  return found.value_or(dtypeOfType(mainType_));
}

Var ImportedGraph::trace(Tape& tape, const Var& input) {
  using imported::Leaf;
  imported::Frame frame{tape, imported::Vars(valueCount_)};
  takeInputs(frame, input);
  frame.mainType = mainType_;
  frame.mainDType = currentDType(frame);
  frame.releases = record_ == nullptr;
  for (size_t i = 0; i < leaves_.size(); ++i) {
    const Leaf& leaf = program_->leaves[i];
    const Tensor& value = leaves_[i].value;
    const bool isConstant = leaf.role == Leaf::Role::Constant;
    if (!isConstant && program_->inputs.empty()) frame.device = value.device();
    require(isConstant || value.device() == frame.device, "the input is on ", frame.device, ", but the module is on ",
            value.device(), ". Move one with to(device).");
    frame.values[leaf.id] = leaf.role == Leaf::Role::Parameter
                                ? tape.parameter(value)
                                : Var(isConstant ? value.to(frame.dtypeFor(leaf.type)) : value);
  }
  CachedVector<Module*> children;
  children.reserve(children_.size());
  for (Part& part : children_) {
    children.push_back(part.kernel ? &*part.kernel : part.layer.get());
    require(children.back() != nullptr, "its layer \"", part.key, "\" is missing");
  }
  frame.children = children;
  frame.graph = this;

  frame.run(program_->nodes);

  for (size_t i = 0; record_ != nullptr && i < valueCount_; ++i)
    record_->push_back(frame.values[i].defined() ? frame.values[i].value() : Tensor());
  imported::Vars outputs;
  for (const imported::Port& port : program_->outputs) {
    // A caller may write to a result, so it is neither one of the constants nor an expanded view.
    const Var& y = frame.values[port.id];
    const auto isShared = [&](const Stored& leaf) { return y.value().sharesStorage(leaf.value); };
    const bool isExpanded = std::count(y.value().strides().begin(), y.value().strides().end(), 0) > 0;
    outputs.push_back(
        (isExpanded || std::any_of(leaves_.begin(), leaves_.end(), isShared) ? y.clone() : y).to(frame.device));
  }
  return outputs.size() == 1 ? outputs[0] : Var::table(outputs);
}

int64_t ImportedGraph::outline(detail::Outline& o, int64_t input) {
  const auto isMissing = [](const Part& part) { return !part.kernel && part.layer == nullptr; };
  if (std::any_of(children_.begin(), children_.end(), isMissing)) return detail::Outline::kUnknown;
  std::vector<int64_t> makers(valueCount_, o.other({input}));
  for (const imported::Node& node : program_->nodes) {
    std::vector<int64_t> sources;
    imported::forEachUse(node, [&](imported::Id id) { sources.push_back(makers[id]); });
    const int64_t maker = node.op == imported::kLayer ? o.through(*layerOf(node), sources[0])
                          : node.op == "Add"          ? o.add(detail::Outline::Sum(), this, {o.tuple(sources)})
                                                      : o.other(sources);
    for (const imported::Id id : node.outputs) {
      if (id != imported::kAbsent) makers[id] = maker;
    }
  }
  std::vector<int64_t> outputs;
  outputs.reserve(program_->outputs.size());
  for (const imported::Port& port : program_->outputs) outputs.push_back(makers[port.id]);
  return o.other(outputs);
}

std::vector<Tensor> ImportedGraph::valuesFor(const Value& input) {
  std::vector<Tensor> values;
  record_ = &values;
  try {
    predict(input);
  } catch (...) {
    record_ = nullptr;
    throw;
  }
  record_ = nullptr;
  return values;
}

}  // namespace wick::nn
