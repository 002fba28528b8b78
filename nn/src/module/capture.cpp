// A graph is a function from tensors to tensors. It takes the step's arguments and its modules' recurrent state, and
// gives the result and the next state. Both are copied, since the graph's own addresses are fixed.
#include "module/step_parts.h"
#include "module/values.h"

#include <wick/detail/recording.h>
#include <wick/detail/together.h>
#include <wick/nn/capture.h>
#include <wick/tensor/factories.h>

#include <algorithm>
#include <list>

namespace wick::nn::detail {
namespace {

/// A graph makes room for another only after this many calls without use. Otherwise a cycle through too many shapes
/// would record at every call.
constexpr uint64_t kCallsUntilIdle = 1000;
/// How many shapes without a graph are remembered as having run once.
constexpr size_t kMostShapesSeen = 256;

std::vector<Tensor> leavesOf(const Value& value) {
  std::vector<Tensor> leaves;
  forEachTensor(value, [&](const Tensor& x) { leaves.push_back(x); });
  return leaves;
}

/// The position of the first that is the very same view.
size_t firstTwinOf(const std::vector<Tensor>& tensors, size_t i) {
  return std::find_if(tensors.begin(), tensors.end(), [&](const Tensor& x) { return x.isSetTo(tensors[i]); }) -
         tensors.begin();
}

/// The strides of a tensor without gaps whose dimensions lie in memory in the order of those of `x`.
Shape packedStrides(const Tensor& x) {
  std::array<int64_t, Shape::kMaxRank> order{};
  for (int64_t d = 0; d < x.dim(); ++d) order[d] = x.dim() - 1 - d;
  const Shape& given = x.strides();
  if (!x.isContiguous() && std::find(given.begin(), given.end(), 0) == given.end())
    std::stable_sort(order.begin(), order.begin() + x.dim(), [&](int64_t a, int64_t b) { return given[a] < given[b]; });
  Shape strides = given;
  for (int64_t i = 0, stride = 1; i < x.dim(); stride *= x.size(order[i++])) strides[order[i]] = stride;
  return strides;
}

/// Uninitialised tensors like those of `value`. What is one tensor there is one here too, as layers may ask.
Value blankLike(const Value& value) {
  const std::vector<Tensor> leaves = leavesOf(value);
  std::vector<Tensor> blanks;
  return mapTensors(value, [&](const Tensor& x) {
    const size_t twin = firstTwinOf(leaves, blanks.size());
    if (x.nElement() == 0) return blanks.emplace_back(x);
    if (twin < blanks.size()) return blanks.emplace_back(Tensor(blanks[twin]));
    return blanks.emplace_back(empty({x.nElement()}, x.dtype(), x.device()).asStrided(x.sizes(), packedStrides(x), 0));
  });
}

/// `blank` is from `blankLike`, for a value of this form.
const Value& fillBlank(const Value& blank, const Value& value) {
  const std::vector<Tensor> all = leavesOf(blank);
  const std::vector<Tensor> leaves = leavesOf(value);
  std::vector<Tensor> to;
  std::vector<Tensor> from;
  for (size_t i = 0; i < all.size(); ++i) {
    if (all[i].nElement() == 0 || firstTwinOf(all, i) < i) continue;
    to.push_back(all[i]);
    from.push_back(leaves[i]);
  }
  wick::detail::copyTogether(to, from);
  return blank;
}

void addTables(Fingerprint& form, const Value& value) {
  form.push_back(value.isTable() ? 2 + value.size() : static_cast<uint64_t>(value.defined()));
  for (size_t i = 0; value.isTable() && i < value.size(); ++i) addTables(form, value[i]);
}

/// All that a graph may depend on in `Table{arguments, states}`. A state that is undefined leaves no trace, so a module
/// without one gives the same form before and after it is known.
Fingerprint formOf(const Value& inputs) {
  Fingerprint form;
  addTables(form, inputs[0]);
  const std::vector<Tensor> leaves = leavesOf(inputs);
  for (size_t i = 0; i < leaves.size(); ++i) {
    const Tensor& x = leaves[i];
    if (!x.defined()) continue;
    form.insert(form.end(), {i, x.nElement() > 0 ? firstTwinOf(leaves, i) : i, static_cast<uint64_t>(x.dtype()),
                             static_cast<uint64_t>(x.dim())});
    for (const Shape& numbers : {x.sizes(), packedStrides(x)}) form.insert(form.end(), numbers.begin(), numbers.end());
  }
  return form;
}

void requireLeavesOn(Device device, const Value& value, const char* name, const char* advice) {
  forEachTensor(value, [&](const Tensor& x) {
    if (x.nElement() == 0 || x.device() == device) return;
    fail("a captured step on ", device, " cannot be replayed, since ", name, " of shape ", x.sizes(), " is on ",
         x.device(), ". ", advice);
  });
}

void noteGpuOf(const Value& value, std::optional<Device>& device) {
  forEachTensor(value, [&](const Tensor& x) {
    if (x.defined() && (!device || device->isCpu())) device = x.device();
  });
}

Table valuesOf(const std::vector<Tensor*>& states) {
  Table values;
  for (const Tensor* state : states) values.push_back(*state);
  return values;
}

void assignStates(const std::vector<Tensor*>& states, const Value& values) {
  for (size_t i = 0; i < states.size(); ++i) *states[i] = values[i];
}

}  // namespace

struct StepGraphs::State {
  /// One form of the inputs, which has run at least once.
  struct Entry {
    Fingerprint form;
    uint64_t lastCall = 0;
    Value inputs = {};   ///< Table{arguments, states}, where the graph reads them
    Value outputs = {};  ///< Table{result, states}, where it leaves them
    std::unique_ptr<wick::detail::Recording> recording = nullptr;
  };
  using Body = std::function<Value(const Value& arguments)>;

  int64_t graphs() const {
    return std::count_if(entries.begin(), entries.end(), [](const Entry& entry) { return entry.recording != nullptr; });
  }

  void clear() {
    entries.clear();
    memory = nullptr;
  }

  /// Drops everything if the modules, optimizers or schedules are not as they last were, and says whether they were.
  bool checkParts() {
    Fingerprint now = parts.fingerprint();
    if (now == fingerprint) return true;
    fingerprint = std::move(now);
    clear();
    return false;
  }

  Value callWatched(const Body& body, const Value& arguments) {
    const wick::detail::CapturedCall call;
    const StepParts::Scope scope(parts);
    return body(arguments);
  }

  Value run(const Body& body, const Table& arguments, Device given) {
    if (given != std::exchange(device, given)) clear();
    checkParts();
    const std::vector<Tensor*> states = parts.states();
    const Value inputs = Table{Value(arguments), Value(valuesOf(states))};
    Fingerprint form = formOf(inputs);
    const auto entry = std::find_if(entries.begin(), entries.end(), [&](const Entry& e) { return e.form == form; });
    ++calls;
    if (entry != entries.end()) {
      entry->lastCall = calls;
      entries.splice(entries.begin(), entries, entry);
      if (entry->recording == nullptr) return makeRoom() ? record(body, inputs) : callWatched(body, inputs[0]);
      if (entry->recording->canReplay()) return replay(*entry, inputs, states);
      clear();
    }
    Value result = callWatched(body, inputs[0]);
    checkParts();
    entries.push_front({std::move(form), calls});
    if (entries.size() - graphs() > kMostShapesSeen) entries.erase(oldest(false));
    return result;
  }

  std::list<Entry>::iterator oldest(bool withGraph) {
    return std::prev(std::find_if(entries.rbegin(), entries.rend(), [&](const Entry& entry) {
                       return (entry.recording != nullptr) == withGraph;
                     }).base());
  }

  bool makeRoom() {
    if (graphs() < options.maxGraphs) return true;
    if (options.maxGraphs == 0 || calls - oldest(true)->lastCall < kCallsUntilIdle) return false;
    entries.erase(oldest(true));
    return true;
  }

  /// For the first of the entries.
  Value record(const Body& body, const Value& inputs) try {
    requireLeavesOn(device, inputs[0], "an argument", "Move it before the call.");
    parts.requireAllOn(device);
    if (memory == nullptr) memory = std::make_shared<wick::detail::MemoryPool>(device);
    Entry& entry = entries.front();
    entry.inputs = fillBlank(blankLike(inputs), inputs);
    assignStates(parts.states(), entry.inputs[1]);
    // A pass from before gives its memory to this one.
    parts.dropPasses();
    entry.recording = std::make_unique<wick::detail::Recording>(device, memory);
    entry.recording->record([&] {
      const Value result = callWatched(body, entry.inputs[0]);
      entry.outputs = Table{result, Value(valuesOf(parts.states()))};
      // Replays overwrite these, and leave no pass to go back through.
      parts.dropPasses();
    });
    requireLeavesOn(device, entry.outputs[0], "a result", "Compute it on the GPU.");
    requireLeavesOn(device, entry.outputs[1], "a layer's state", "Keep it on the device of the layer's input.");
    Value result = copyOut(entry, parts.states());
    // A step that changes its own modules has another graph at its next call.
    checkParts();
    return result;
  } catch (...) {
    clear();
    throw;
  }

  Value replay(Entry& entry, const Value& inputs, const std::vector<Tensor*>& states) const {
    fillBlank(entry.inputs, inputs);
    entry.recording->replay();
    parts.dropPasses();
    return copyOut(entry, states);
  }

  static Value copyOut(const Entry& entry, const std::vector<Tensor*>& states) {
    const Value outputs = fillBlank(blankLike(entry.outputs), entry.outputs);
    assignStates(states, outputs[1]);
    return outputs[0];
  }

  CaptureOptions options;
  StepParts parts;
  Fingerprint fingerprint;
  Device device;
  /// Where a step without arguments last worked.
  std::optional<Device> ownDevice;
  std::shared_ptr<wick::detail::MemoryPool> memory;
  std::list<Entry> entries;  ///< the latest first
  uint64_t calls = 0;
};

StepGraphs::StepGraphs(const CaptureOptions& options) : state_(std::make_unique<State>()) {
  require(options.maxGraphs >= 0, "capture: maxGraphs must not be negative, but it is ", options.maxGraphs);
  state_->options = options;
}

StepGraphs::StepGraphs(StepGraphs&&) noexcept = default;
StepGraphs& StepGraphs::operator=(StepGraphs&&) noexcept = default;
StepGraphs::~StepGraphs() = default;

int64_t StepGraphs::graphs() const { return state_ != nullptr ? state_->graphs() : 0; }

void StepGraphs::reset() {
  if (state_ != nullptr) state_->clear();
}

Value StepGraphs::run(Invoke invoke, void* function, Arguments arguments) {
  require(state_ != nullptr, "this captured step was moved from");
  State& state = *state_;
  // Inside another step it is a part of that one's graph, and a profile or a NaN watch must see the layers run.
  if (StepParts::current() != nullptr || PassObserver::anyWantsEveryLayer()) return invoke(function, arguments);

  std::optional<Device> given;
  for (const Value* argument : arguments) noteGpuOf(*argument, given);
  const std::optional<Device> device = given ? given : state.ownDevice;
  Value result;
  if (device && device->isCpu()) {
    state.clear();
    result = invoke(function, arguments);
  } else {
    Table table;
    for (const Value* argument : arguments) table.push_back(*argument);
    const auto body = [&](const Value& values) {
      std::vector<const Value*> pointers;
      for (const Value& value : values.table()) pointers.push_back(&value);
      return invoke(function, pointers);
    };
    if (!given && device && state.parts.device().isCuda()) state.device = state.parts.device();
    result = state.run(body, table, given ? *given : state.device);
  }
  if (!given) {
    std::optional<Device> found;
    noteGpuOf(result, found);
    state.ownDevice = state.device = found && found->isCuda() ? *found : state.parts.device();
  }
  return result;
}

}  // namespace wick::nn::detail
