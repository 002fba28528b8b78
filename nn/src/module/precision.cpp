#include "module/precision.h"

#include "module/tree.h"
#include "module/values.h"

#include <wick/detail/bfloat16.h>
#include <wick/nn/precision.h>

namespace wick::nn {
namespace {

using wick::detail::BFloat16Scope;
using wick::detail::RoundedParameters;

BFloat16Use bfloat16UseOf(const Module& module) {
  return coreOf(module).mixedPrecision ? module.bfloat16Use() : BFloat16Use::None;
}

/// Entries that were one tensor stay one: attention tells by that whether it attends to itself.
Value convertEach(const Value& value, Tensor (*convert)(const Tensor&)) {
  if (!value.isTable()) return convert(value.tensor());
  CachedVector<std::pair<const Tensor*, Tensor>> done;
  return mapTensors(value, [&](const Tensor& x) {
    for (const auto& [original, converted] : done) {
      if (original->isSetTo(x)) return converted;
    }
    return done.emplace_back(&x, convert(x)).second;
  });
}

/// It stops at a module that takes only Float32. That may be a user's, which writes to its children's weights.
void listParametersToRound(const Module& module, RoundedParameters::List& list) {
  if (bfloat16UseOf(module) == BFloat16Use::None) return;
  const auto addOwn = [&](const Module& owner) {
    for (const Slot& slot : slotsOf(owner)) {
      if (slot.isParameter()) list.push_back(slot.value->tensor);
    }
  };
  addOwn(module);
  for (const auto& [name, adapter] : coreOf(module).adapters) addOwn(*adapter);
  forEachChild(module, [&](Module& child, const Place&) { listParametersToRound(child, list); });
}

/// Runs `body` with the operations that `use` allows. Nothing tells when a weight is written to, so the outermost pass
/// that computes in BFloat16 rounds all weights afresh, and no copy outlasts it.
template <class Body>
Value runWithUse(Call& call, BFloat16Use use, const Body& body) {
  call.takesBFloat16 = use != BFloat16Use::None;
  if (!call.takesBFloat16) {
    const BFloat16Scope none(nullptr);
    return body();
  }
  if (callerTakesBFloat16(call)) return body();
  RoundedParameters::List parameters;
  listParametersToRound(call.module, parameters);
  const RoundedParameters rounded(std::move(parameters));
  const BFloat16Scope scope(&rounded);
  return body();
}

void setMixedPrecision(Module& root, bool on, bool givesBFloat16) {
  forEachModule(root, [&](Module& module) {
    coreOf(module).mixedPrecision = on;
    coreOf(module).givesBFloat16 = givesBFloat16 && &module == &root;
  });
}

}  // namespace

Value withDTypesOf(const Value& model, const Value& gradient) {
  if (!model.isTable() && !gradient.isTable())
    return isBFloat16(model.tensor()) ? narrowed(gradient.tensor()) : widened(gradient.tensor());
  if (model.isTable() != gradient.isTable() || model.size() != gradient.size()) return gradient;
  Table converted;
  converted.reserve(model.size());
  for (size_t i = 0; i < model.size(); ++i) converted.push_back(withDTypesOf(model[i], gradient[i]));
  return converted;
}

Value forwardMixed(Call& call, const Value& input, std::shared_ptr<MixedPass>& record,
                   Continuation<const Value&> forward) {
  const BFloat16Use use = bfloat16UseOf(call.module);
  record = std::allocate_shared<MixedPass>(wick::detail::CachedAllocator<MixedPass>());
  MixedPass& pass = *record;
  pass.use = use;
  pass.input =
      use == BFloat16Use::Accepted ? input : convertEach(input, use == BFloat16Use::Wanted ? narrowed : widened);
  pass.output = runWithUse(call, use, [&] { return forward(pass.input); });
  const bool asked = call.caller == nullptr && call.mayGiveBFloat16 && coreOf(call.module).givesBFloat16;
  return asked || callerTakesBFloat16(call) ? pass.output : convertEach(pass.output, widened);
}

Value backwardMixed(Call& call, const Value& input, const Value& gradOutput, const MixedPass& record,
                    Continuation<const Value&, const Value&> backward) {
  const Value dy = withDTypesOf(record.output, gradOutput);
  const Value gradInput = runWithUse(call, record.use, [&] { return backward(record.input, dy); });
  return call.wantsGradInput ? withDTypesOf(input, gradInput) : Value();
}

void enableMixedPrecision(Module& module, const MixedPrecisionOptions& options) {
  for (const NamedSlot& named : namedSlots(module)) {
    require(!named.slot->isParameter() || named.value().dtype() == DType::Float32,
            "enableMixedPrecision: the parameter \"", named.path, "\" is ", named.value().dtype(),
            ". Convert the network with to(DType::Float32).");
  }
  setMixedPrecision(module, true, options.bfloat16Output);
}

void disableMixedPrecision(Module& module) { setMixedPrecision(module, false, false); }

bool usesMixedPrecision(const Module& module) { return coreOf(module).mixedPrecision; }

}  // namespace wick::nn
