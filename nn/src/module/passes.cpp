// The forward and backward passes: what happens around a layer's three methods.
#include "module/passes.h"

#include "module/adapter.h"
#include "module/call.h"
#include "module/outline.h"
#include "module/precision.h"
#include "module/saved_pass.h"
#include "module/side_inputs.h"
#include "module/substitutes.h"
#include "module/tree.h"
#include "module/values.h"

#include <wick/detail/bfloat16.h>

namespace wick::nn {
namespace {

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
    require(dtypesAgree(dx.dtype(), x.dtype()) && dx.device() == x.device(), name, " is ", dx.dtype(), " on ",
            dx.device(), ", but the ", owner, " is ", x.dtype(), " on ", x.device());
    return true;
  });
  if (!fits) fail(name, " must have the ", owner, "'s shape ", shapeOf(value), ", but it has ", shapeOf(gradient));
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

/// `add` checks its own container, but cannot see those around it.
void checkTree(const Module& root) {
  const uint64_t edit = lastEditIn(root);
  if (edit != coreOf(root).checkedEdit) requireNoRepeats(root);
  coreOf(root).checkedEdit = edit;
}

Run runOf(const SavedPass& pass) { return pass.defined() ? SavedTree::of(pass).records[0].pass.run : Run(); }

/// Makes room for a new pass. One that another network ran is set aside, since that network may go back through it.
PassRecord& beginPass(const Module& module, Run run) {
  Core& core = coreOf(module);
  PassRecord& pass = core.pass;
  if (pass.isComplete() && pass.run.root != run.root && pass.run.root != &core) {
    core.displaced = SavedTree::take(module);
  } else if (core.displaced.defined() && runOf(core.displaced).root == run.root) {
    core.displaced = {};
  }
  // Letting go first lets the allocator hand out the same memory, which is still in the cache.
  pass.run = {};
  pass.output.reset();
  pass.side = {};
  pass.substitutes.clear();
  pass.mixed = nullptr;
  pass.withReLU = pass.fusedAway = pass.outputReleased = core.gradInputReleased = false;
  core.gradInput.reset();
  return pass;
}

/// The layer's own forward pass, inside its adapters from number `first` on.
Value forwardAdapted(Module& module, const Value& input, FusedEpilogue* fusion, size_t first = 0) {
  const auto& adapters = coreOf(module).adapters;
  if (first == adapters.size())
    return fusion != nullptr ? module.reluFusion()->forwardWithReLU(input, *fusion) : module.updateOutput(input);
  return static_cast<Adapter&>(*adapters[first].second).forwardAround(module, input, [&] {
    return forwardAdapted(module, input, fusion, first + 1);
  });
}

Value backwardAdapted(Module& module, const Value& input, const Value& gradOutput, const Pass& pass, size_t first = 0) {
  Core& core = coreOf(module);
  if (first < core.adapters.size()) {
    return static_cast<Adapter&>(*core.adapters[first].second)
        .backwardAround(module, input, gradOutput, pass, [&](const Pass& inner) {
          return backwardAdapted(module, input, gradOutput, inner, first + 1);
        });
  }
  // A frozen layer with trainable children still adds to its own gradients, and one may share a frozen layer's.
  std::optional<Substitution> waste;
  if (pass.gradParameters && !core.substituted &&
      std::any_of(core.slots.begin(), core.slots.end(), std::mem_fn(&Slot::hasReleasedGradient))) {
    core.trainable ? restoreGradients(module) : waste.emplace(module, KeptSubstitutes()).discardOwnGradients();
  }
  if (!core.pass.withReLU) return ModuleAccess::backpropagate(module, input, gradOutput, pass);
  return module.reluFusion()->backwardWithReLU(input, gradOutput, pass, core.pass.range);
}

/// The layer's own work, for `forward` and for `predict`.
Value computeOutput(Call& call, const Value& input, FusedEpilogue* fusion, const KeptSubstitutes& substitutes,
                    SideUse& side, std::shared_ptr<MixedPass>& mixed) {
  Module& module = call.module;
  require(input.defined(), "the input is undefined");
  const std::vector<Slot>& slots = slotsOf(module);
  if (call.side != nullptr || input.isTable()) side = meetSideInputs(module, *call.root, input, call.side);
  std::optional<Substitution> substitution;
  if (!substitutes.empty()) substitution.emplace(module, substitutes);
  const auto own = [&](const Value& x) { return forwardAdapted(module, x, fusion); };
  const auto compute = [&](const Value& x) {
    return meetsMixedPrecision(call) ? forwardMixed(call, x, mixed, own) : own(x);
  };
  Value output = side.inputs != nullptr ? compute(side.layerInput(input)) : compute(input);
  keepApartFromSlots(output, slots);
  return output;
}

/// Undefined unless a Predictor does the module's work.
Tensor outputByShortcut(Call& call, const Value& input) {
  Shortcut* shortcut = coreOf(call.module).shortcut;
  if (shortcut == nullptr) return {};
  if (call.side == nullptr && !input.isTable()) return shortcut->forward(input);
  SideInputsPtr side = call.side;
  const SideUse use = meetSideInputs(call.module, *call.root, input, side);
  Tensor output = shortcut->forward(use.inputs != nullptr ? use.layerInput(input) : input);
  if (output.defined()) call.side = std::move(side);
  return output;
}

struct ForwardRequest {
  bool predict = false;
  SideInputsPtr* side = nullptr;
  FusedEpilogue* fusion = nullptr;
  std::span<const ParameterSubstitute> substitutes = {};
  const Module* root = nullptr;
  bool mayGiveBFloat16 = false;
};

Value runForward(Module& module, const Value& input, const ForwardRequest& request) {
  Call call(module, request.predict || isPredicting() ? Call::Kind::Predict : Call::Kind::Forward);
  if (request.root != nullptr) call.root = request.root;
  call.mayGiveBFloat16 = request.mayGiveBFloat16;
  if (request.side != nullptr) call.side = std::move(*request.side);
  Value output = call.observe(input, [&] {
    KeptSubstitutes substitutes;
    for (const auto& [path, value] : request.substitutes)
      substitutes.emplace_back(path, value.defined() ? value.contiguous() : value);
    if (call.kind == Call::Kind::Predict) {
      if (request.fusion == nullptr && substitutes.empty()) {
        if (Tensor y = outputByShortcut(call, input); y.defined()) return Value(std::move(y));
      }
      // Its children set their own scratch aside, and no record is touched.
      ScratchStore aside;
      aside.swap(module);
      const Finally back([&] {
        aside.rewind();
        aside.swap(module);
      });
      SideUse side;
      std::shared_ptr<MixedPass> mixed;
      return computeOutput(call, input, request.fusion, substitutes, side, mixed);
    }
    if (call.caller == nullptr) checkTree(module);
    PassRecord& pass = beginPass(module, call.run);
    pass.input = input;
    Value result = computeOutput(call, input, request.fusion, substitutes, pass.side, pass.mixed);
    pass.output = result;
    pass.substitutes = std::move(substitutes);
    pass.withReLU = request.fusion != nullptr && !request.fusion->declined;
    if (pass.withReLU) pass.range = request.fusion->range;
    pass.outputReleased = pass.withReLU && !module.reluFusion()->fusesPreviousReLU();
    pass.run = call.run;
    return result;
  });
  if (request.side != nullptr) *request.side = std::move(call.side);
  return output;
}

/// Whether the container that is going back ran another pass of this module than its latest.
bool isAnothersPass(const Core& core) {
  const Call* caller = Call::innermost();
  return caller != nullptr && caller->kind == Call::Kind::Backward && caller->run.number != core.pass.run.number;
}

bool wasDisplaced(const Core& core) {
  return isAnothersPass(core) && runOf(core.displaced).number == Call::innermost()->run.number;
}

/// The output that a fused pass never stored, or an undefined Value.
Value recomputedOutput(const Core& core) {
  const PassRecord& pass = core.pass;
  if (pass.withReLU)
    return core.module->reluFusion()->unfusedOutput(pass.side.inputs != nullptr ? pass.side.layerInput(pass.input)
                                                                                : pass.input);
  const std::shared_ptr<Core> producer = core.fusedInto.lock();
  if (producer == nullptr || producer->module == nullptr || producer->pass.run.number != pass.run.number) return {};
  return core.module->updateOutput(mapTensors(producer->module->output(), widened));
}

bool isSameInput(const Value& a, const Value& b) { return allPairs(a, b, std::mem_fn(&Tensor::isSetTo)); }

}  // namespace

Value Module::forward(const Value& input) { return runForward(*this, input, {.mayGiveBFloat16 = true}); }

Value Module::forwardWith(const Value& input, std::span<const ParameterSubstitute> substitutes) {
  return runForward(*this, input, {.substitutes = substitutes});
}

Value Module::predict(const Value& input) { return runForward(*this, input, {.predict = true}); }

Value forwardBeside(Module& child, const Value& input, SideInputsPtr& side, FusedEpilogue* fusion,
                    std::span<const ParameterSubstitute> substitutes) {
  return runForward(child, input, {.side = &side, .fusion = fusion, .substitutes = substitutes});
}

Value predictBeside(Module& module, const Module& root, const Value& input, SideInputsPtr& side) {
  return runForward(module, input, {.predict = true, .side = &side, .root = &root});
}

SideInputsPtr sideInputsOf(const Module& container) {
  const Call* call = Call::of(container);
  return call != nullptr ? call->side : nullptr;
}

void setSideInputs(const Module& container, SideInputsPtr side) {
  if (Call* call = Call::of(container)) call->side = std::move(side);
}

void notePassOfFusedReLU(Module& relu, const Value& output) {
  if (isPredicting()) return;
  const Call call(relu, Call::Kind::Forward);
  PassRecord& pass = beginPass(relu, call.run);
  dropScratch(relu);
  pass.input.reset();
  pass.output = output;
  pass.outputReleased = !output.defined();
  pass.fusedAway = coreOf(relu).gradInputReleased = true;
  pass.run = call.run;
}

void notePassOfFusedSum(Module& sum, const Module& producer) {
  if (isPredicting()) return;
  notePassOfFusedReLU(sum, {});
  coreOf(sum).fusedInto = ModuleAccess::corePointer(producer);
}

const Value& outputOfOwnPass(const Module& child) {
  const Core& core = coreOf(child);
  return wasDisplaced(core) ? core.displaced.output() : core.pass.output;
}

Value backwardLatest(Module& module, const Value* input, const Value& gradOutput, const Pass& asked,
                     std::span<const Tensor> gradSubstitutes) {
  Core& core = coreOf(module);
  const PassRecord& record = core.pass;
  if (record.fusedAway && input == nullptr) return gradOutput;
  Call call(module, Call::Kind::Backward);
  call.run = record.run;
  call.wantsGradInput = asked.gradInput && core.needsGradInput;
  return call.observe(gradOutput, [&] {
    require(record.isComplete() && !record.fusedAway,
            "backward needs a forward first. Call forward with the same input; predict, takePass, clearState, to and "
            "a forward that failed leave nothing to go back through.");
    require(input == nullptr || isSameInput(record.input, *input),
            "backward got another input than the latest forward. Pass the very tensor that forward got. To use one "
            "module for two inputs, keep the first with takePass(), or give the second its sharedClone().");
    require(gradOutput.defined() || !hasFloats(record.output),
            "gradOutput is undefined. If it came from another module, that one needs setNeedsGradInput(true).");
    requireGradientOf("gradOutput", gradOutput, "output", record.output);
    core.gradInput.reset();
    core.gradInputReleased = false;

    Pass pass{call.wantsGradInput, asked.gradParameters, asked.scale};
    std::optional<Substitution> substitution;
    if (!record.substitutes.empty() || !gradSubstitutes.empty())
      pass = substitution.emplace(module, record.substitutes).redirectGradients(gradSubstitutes, pass);
    // A frozen container may hold a layer that was thawed.
    pass.gradParameters = pass.gradParameters && (core.trainable || hasChildren(module));
    if (!pass.gradInput && !(pass.gradParameters && hasTrainableParameters(module))) return Value();

    const auto own = [&](const Value& x, const Value& dy) { return backwardAdapted(module, x, dy, pass); };
    const auto compute = [&](const Value& x) {
      return record.mixed != nullptr ? backwardMixed(call, x, gradOutput, *record.mixed, own) : own(x, gradOutput);
    };
    const SideUse& side = record.side;
    const Value& given = input != nullptr ? *input : record.input;
    Value gradInput = side.inputs != nullptr ? compute(side.layerInput(given)) : compute(given);
    const std::vector<Slot>& slots = slotsOf(module);
    if (!pass.gradInput || !gradInput.defined()) return Value();
    if (side.inputs != nullptr) gradInput = side.callerGradient(gradInput, call.number);
    requireGradientOf("the result of updateGradInput", gradInput, "input", given);
    keepApartFromSlots(gradInput, slots);
    return core.gradInput = std::move(gradInput);
  });
}

Value Module::backwardThrough(const Value& gradOutput, const Pass& pass) {
  const Core& core = coreOf(*this);
  if (wasDisplaced(core)) return core.displaced.backward(gradOutput, pass);
  if (isAnothersPass(core) && core.pass.isComplete()) {
    fail(label(),
         ", which is inside it, has run again since its forward. To run a module in several networks before "
         "their backward passes, give each a sharedClone().");
  }
  return backwardLatest(*this, nullptr, gradOutput, pass);
}

Value Module::backward(const Value& input, const Value& gradOutput, const Pass& pass) {
  const Core& core = coreOf(*this);
  if (wasDisplaced(core) && isSameInput(core.displaced.input(), input))
    return core.displaced.backward(gradOutput, pass);
  return backwardLatest(*this, &input, gradOutput, pass);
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
  const Core& core = coreOf(*this);
  if (!core.pass.outputReleased) return core.pass.output;
  Value output = core.pass.isComplete() ? recomputedOutput(core) : Value();
  if (!output.defined())
    fail(label(), ": its container fused it with another layer. Call keepOutputs() on the network to keep its output.");
  return output;
}

Value Module::gradInput() const {
  if (coreOf(*this).gradInputReleased) {
    fail(label(), ": its container released this gradInput early. Call keepOutputs() on the network to keep it.");
  }
  return coreOf(*this).gradInput;
}

}  // namespace wick::nn
