// The forward and backward passes: what happens around a layer's three methods.
#include "module/observer.h"
#include "module/tree.h"
#include "module/values.h"

namespace wick::nn {
namespace {

/// An Error that already says which layer raised it.
class LocatedError : public Error {
 public:
  using Error::Error;
};

/// One pass in progress on this thread. The chain of callers is the path from the root.
class Call {
 public:
  enum class Kind { Forward, Predict, Backward };

  Call(Module& module, Kind kind, bool wantsGradInput = true)
      : module_(module), caller_(innermost), kind_(kind), wantsGradInput_(wantsGradInput) {
    innermost = this;
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() { innermost = caller_; }

  static bool predicting() { return innermost != nullptr && innermost->kind_ == Kind::Predict; }
  static bool declinesGradInput(const Module& module) {
    return innermost != nullptr && &innermost->module_ == &module && !innermost->wantsGradInput_;
  }

  template <class Body>
  Value run(const Value& given, const Body& body) const {
    std::unique_lock turn(coreOf(module_).turn.mutex, std::defer_lock);
    if (caller_ == nullptr) turn.lock();
    try {
      if (caller_ == nullptr && kind_ == Kind::Forward) checkTree();
      PassObserver* const observers = PassObserver::first();
      const auto direction =
          kind_ == Kind::Backward ? PassObserver::Direction::Backward : PassObserver::Direction::Forward;
      for (PassObserver* observer = observers; observer != nullptr; observer = observer->next())
        observer->begin(module_, direction);
      Value result = body();
      for (PassObserver* observer = observers; observer != nullptr; observer = observer->next())
        observer->end(module_, direction, given, result);
      return result;
    } catch (const LocatedError&) {
      throw;
    } catch (const Error& error) {
      throw LocatedError(path(module_.label()) + ": " + error.what());
    }
  }

 private:
  /// `add` checks its own container, but cannot see those around it.
  void checkTree() const {
    const uint64_t edit = lastEditIn(module_);
    if (edit != coreOf(module_).checkedEdit) requireNoRepeats(module_);
    coreOf(module_).checkedEdit = edit;
  }

  std::string path(const std::string& name) const {
    if (caller_ == nullptr) return name;
    std::string key;
    forEachChild(caller_->module_, [&](Module& child, const Place& place) {
      if (&child == &module_) key = place.key() + " ";
    });
    return caller_->path(caller_->module_.typeName()) + " > " + key + name;
  }

  static inline thread_local const Call* innermost = nullptr;

  Module& module_;
  const Call* caller_;
  Kind kind_;
  bool wantsGradInput_;
};

/// Sets a module's scratch aside while `predict` runs, and puts it back.
class ScratchAside {
 public:
  explicit ScratchAside(const Module& module) : module_(module) {
    forEachScratch(module_, [&](auto& member) { kept_.push_back(std::exchange(member, {})); });
  }
  ScratchAside(const ScratchAside&) = delete;
  ScratchAside& operator=(const ScratchAside&) = delete;
  ~ScratchAside() {
    const Value* next = kept_.begin();
    forEachScratch(module_, [&](auto& member) { member = next != kept_.end() ? *next++ : Value(); });
  }

 private:
  const Module& module_;
  Table kept_;
};

/// A result that is a view of a parameter or a buffer would change under its holder at the next step.
void keepApartFromSlots(Value& result, const std::vector<Slot>& slots) {
  const auto aliases = [&](const Tensor& x) {
    bool any = false;
    for (const Slot& slot : slots) {
      any = any || x.sharesStorage(slot.value->tensor) ||
            (slot.gradient != nullptr && x.sharesStorage(slot.gradient->tensor));
    }
    return any;
  };
  bool any = false;
  forEachTensor(result, [&](const Tensor& x) { any = any || aliases(x); });
  if (any) result = mapTensors(result, [&](const Tensor& x) { return aliases(x) ? x.clone() : x; });
}

/// Throws unless `gradient` can be that of `value`.
void requireGradientOf(const char* name, const Value& gradient, const char* owner, const Value& value) {
  const bool fits = allPairs(value, gradient, [&](const Tensor& x, const Tensor& dx) {
    if (!x.defined() || !isFloating(x.dtype())) return true;
    if (!dx.defined() || dx.sizes() != x.sizes()) return false;
    require(dx.dtype() == x.dtype() && dx.device() == x.device(), name, " is ", dx.dtype(), " on ", dx.device(),
            ", but the ", owner, " is ", x.dtype(), " on ", x.device());
    return true;
  });
  if (!fits) fail(name, " must have the ", owner, "'s shape ", shapeOf(value), ", but it has ", shapeOf(gradient));
}

void requireLatestInput(const Core& core, const Value& input) {
  require(core.hasForward,
          "backward needs a forward first. Call forward with the same input; predict, clearState, to and "
          "a forward that failed leave nothing to go back through.");
  require(
      allPairs(core.input, input, std::mem_fn(&Tensor::isSetTo)),
      "backward got another input than the latest forward. Pass the very tensor that forward got. To use one module "
      "for two inputs, give the second its sharedClone().");
}

bool hasFloats(const Value& value) {
  bool any = false;
  forEachTensor(value, [&](const Tensor& x) { any = any || (x.defined() && isFloating(x.dtype())); });
  return any;
}

bool hasChildren(const Module& module) {
  bool any = false;
  forEachChild(module, [&](Module&, const Place&) { any = true; });
  return any;
}

}  // namespace

Value Module::forward(const Value& input) {
  if (Call::predicting()) return predict(input);
  Core& core = coreOf(*this);
  return Call(*this, Call::Kind::Forward).run(input, [&] {
    // Letting go first lets the allocator hand out the same memory, which is still in the cache.
    core.hasForward = core.gradInputReleased = core.outputReleased = false;
    core.input = input;
    core.output = Value();
    if (core.gradInput.defined()) core.gradInput = Value();
    require(input.defined(), "the input is undefined");
    const std::vector<Slot>& slots = slotsOf(*this);
    Value output = updateOutput(input);
    keepApartFromSlots(output, slots);
    core.output = output;
    core.hasForward = true;
    return output;
  });
}

Value Module::predict(const Value& input) {
  coreOf(*this);
  return Call(*this, Call::Kind::Predict).run(input, [&] {
    require(input.defined(), "the input is undefined");
    const std::vector<Slot>& slots = slotsOf(*this);
    const ScratchAside aside(*this);
    Value output = updateOutput(input);
    keepApartFromSlots(output, slots);
    return output;
  });
}

Value Module::backward(const Value& input, const Value& gradOutput, const Pass& asked) {
  Core& core = coreOf(*this);
  Pass pass = asked;
  pass.gradInput = pass.gradInput && core.needsGradInput;
  // A frozen container may hold a layer that was thawed.
  pass.gradParameters = pass.gradParameters && (core.trainable || hasChildren(*this));
  return Call(*this, Call::Kind::Backward, pass.gradInput).run(gradOutput, [&] {
    requireLatestInput(core, input);
    require(gradOutput.defined() || !hasFloats(core.output),
            "gradOutput is undefined. If it came from another module, that one needs setNeedsGradInput(true).");
    requireGradientOf("gradOutput", gradOutput, "output", core.output);
    if (core.gradInput.defined()) core.gradInput = Value();
    core.gradInputReleased = false;
    if (!pass.gradInput && !(pass.gradParameters && hasTrainableParameters(*this))) return Value();

    Value gradInput = backpropagate(input, gradOutput, pass);
    const std::vector<Slot>& slots = slotsOf(*this);
    if (!pass.gradInput || !gradInput.defined()) return Value();
    requireGradientOf("the result of updateGradInput", gradInput, "input", input);
    keepApartFromSlots(gradInput, slots);
    return core.gradInput = std::move(gradInput);
  });
}

Value Module::backward(const Value& input, const Value& gradOutput, double scale) {
  return backward(input, gradOutput, Pass{.scale = scale});
}

Value Module::backwardInput(const Value& input, const Value& gradOutput) {
  return backward(input, gradOutput, Pass{.gradParameters = false});
}

// accGradParameters may rely on what updateGradInput left, so that runs even if its result is not wanted.
Value Module::backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) {
  Value gradInput = updateGradInput(input, gradOutput);
  if (pass.gradParameters) accGradParameters(input, gradOutput, pass.scale);
  return gradInput;
}

void Module::accGradParameters(const Value& /*input*/, const Value& /*gradOutput*/, double /*scale*/) {}

Value JointBackward::updateGradInput(const Value& input, const Value& gradOutput) {
  return backpropagate(input, gradOutput, {.gradParameters = false});
}

void JointBackward::accGradParameters(const Value& input, const Value& gradOutput, double scale) {
  backpropagate(input, gradOutput, {.gradInput = false, .scale = scale});
}

Value Module::output() const {
  if (coreOf(*this).outputReleased)
    fail(label(), ": its container fused it with another layer. Call keepOutputs() on the network to keep its output.");
  return coreOf(*this).output;
}

Value Module::gradInput() const {
  if (coreOf(*this).gradInputReleased) {
    fail(label(), ": its container released this gradInput early. Call keepOutputs() on the network to keep it.");
  }
  return coreOf(*this).gradInput;
}

bool isPredicting() { return Call::predicting(); }

bool Module::isTraining() const { return coreOf(*this).training && !Call::predicting(); }

bool Module::needsGradInput() const { return coreOf(*this).needsGradInput && !Call::declinesGradInput(*this); }

}  // namespace wick::nn
