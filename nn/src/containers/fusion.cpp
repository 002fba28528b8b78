#include "containers/fusion.h"

#include "module/observer.h"
#include "module/tree.h"

#include <wick/nn/activations.h>
#include <wick/nn/batch_normalization.h>
#include <wick/nn/pooling.h>

namespace wick::nn {
namespace {

template <class... Types>
bool isExactly(const Module& module) {
  return ((typeid(module) == typeid(Types)) || ...) && !coreOf(module).keepOutputs && coreOf(module).needsGradInput;
}

/// The batch normalisation that gives this module's output, or null.
Module* lastNormalization(Module& module) {
  if (isExactly<SpatialBatchNormalization, BatchNormalization, VolumetricBatchNormalization>(module)) return &module;
  if (!isExactly<Sequential>(module)) return nullptr;
  const auto& inner = static_cast<const Sequential&>(module);
  return inner.size() > 0 ? lastNormalization(*inner.get(inner.size() - 1)) : nullptr;
}

/// Calls `visit(core)` for the worker, and for the modules inside it that give its output.
template <class Visit>
void alongLastModules(Module& worker, const Visit& visit) {
  visit(coreOf(worker));
  if (typeid(worker) != typeid(Sequential)) return;
  const auto& inner = static_cast<const Sequential&>(worker);
  if (inner.size() > 0) alongLastModules(*inner.get(inner.size() - 1), visit);
}

class Rectifying {
 public:
  explicit Rectifying(Module& worker) : worker_(worker) { set(true); }
  Rectifying(const Rectifying&) = delete;
  Rectifying& operator=(const Rectifying&) = delete;
  ~Rectifying() { set(false); }

 private:
  void set(bool on) const {
    alongLastModules(worker_, [&](Core& core) { core.rectifies = on; });
  }

  Module& worker_;
};

}  // namespace

bool wantsEveryResult(const Container& sequence) {
  return coreOf(sequence).keepOutputs || PassObserver::anyWantsEveryLayer();
}

FusedPair::FusedPair(Module& a, Module& b) : reluFirst(typeid(a) == typeid(ReLU)) {
  worker = reluFirst ? &b : &a;
  relu = reluFirst ? &a : &b;
}

FusedPair FusedPair::ran(const Container& sequence, size_t first) {
  return {*sequence.get(first), *sequence.get(first + 1)};
}

FusedPair::FusedPair(const Container& sequence, size_t first) {
  if (first + 1 >= sequence.size()) return;
  Module& a = *sequence.get(first);
  Module& b = *sequence.get(first + 1);
  if ((isExactly<ReLU>(a) && isExactly<SpatialMaxPooling, TemporalMaxPooling, VolumetricMaxPooling>(b)) ||
      (isExactly<ReLU>(b) && lastNormalization(a) != nullptr))
    *this = FusedPair(a, b);
}

Value FusedPair::forward(const Value& input) const {
  const Rectifying rectifying(*worker);
  Value output = worker->forward(input);
  if (isPredicting()) return output;
  dropResults(*relu);
  coreOf(*relu).gradInputReleased = true;
  coreOf(*relu).outputReleased = reluFirst;
  if (!reluFirst) {
    coreOf(*relu).output = output;
    alongLastModules(*worker, [](Core& core) { core.outputReleased = true; });
  }
  return output;
}

Value FusedPair::backward(const Value& input, const Value& gradOutput, const Pass& pass) const {
  const Rectifying rectifying(*worker);
  return worker->backward(input, gradOutput, pass);
}

}  // namespace wick::nn
