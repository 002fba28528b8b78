#include "layers/key_value_cache.h"

#include "module/checks.h"

namespace wick::nn {
namespace {

/// `earlier` is the first steps of a row-major tensor. When that is full its room doubles, so a step is copied twice on
/// average.
Tensor withSteps(const Tensor& earlier, int64_t count, const Tensor& steps) {
  Shape sizes = steps.sizes();
  sizes[2] += count;
  Tensor all;
  if (count > 0 && earlier.nElement() > 0 && earlier.stride(1) >= sizes[2] * sizes[3]) {
    all = earlier.asStrided(sizes, earlier.strides(), earlier.storageOffset());
  } else {
    all = empty({sizes[0], sizes[1], sizes[2] + count, sizes[3]}, steps.dtype(), steps.device()).narrow(2, 0, sizes[2]);
    if (count > 0) all.narrow(2, 0, count).copy(earlier);
  }
  all.narrow(2, count, steps.size(2)).copy(steps);
  return all;
}

Tensor cloneIfDefined(const Tensor& x) { return x.defined() ? x.clone() : x; }

}  // namespace

detail::KeyValueCache::KeyValueCache(const KeyValueCache& other)
    : keys(cloneIfDefined(other.keys)),
      values(cloneIfDefined(other.values)),
      padding(other.padding),
      keySource(other.keySource),
      valueSource(other.valueSource) {}

detail::KeyValueCache extended(const detail::KeyValueCache& cache, const Tensor& keys, const Tensor& values,
                               const Tensor& padding) {
  const int64_t count = stepsIn(cache);
  const int64_t batch = keys.size(0);
  if (count > 0 && cache.keys.size(0) != batch)
    fail("the remembered keys are for a batch of ", cache.keys.size(0), ", but the input has ", batch,
         " samples. Call forget() before another batch size.");
  detail::KeyValueCache result;
  result.keys = withSteps(cache.keys, count, keys);
  result.values = withSteps(cache.values, count, values);
  if (padding.defined() || cache.padding.defined()) {
    result.padding = zeros({batch, result.keys.size(2)}, DType::UInt8, keys.device());
    if (cache.padding.defined()) result.padding.narrow(1, 0, count).copy(cache.padding);
    if (padding.defined()) result.padding.narrow(1, count, keys.size(2)).copy(padding != 0);
  }
  return result;
}

MultiheadAttention& MultiheadAttention::remember(bool on) & {
  remember_ = on;
  if (!on) forget();
  return *this;
}

Value MultiheadAttention::state() const {
  if (stepsIn(cache_) == 0) return {};
  Table state{cache_.keys.clone(), cache_.values.clone()};
  if (cache_.padding.defined()) state.push_back(cache_.padding.clone());
  return state;
}

void MultiheadAttention::setState(const Value& state) {
  if (!state.defined()) return forget();
  const int64_t keyHeads = nKeyHeads > 0 ? nKeyHeads : nHeads;
  bool fits = state.isTable() && (state.size() == 2 || state.size() == 3);
  for (size_t i = 0; fits && i < state.size(); ++i) {
    fits = !state[i].isTable() && state[0].tensor().dim() == 4;
    if (!fits) break;
    const int64_t batch = state[0].size(0);
    const int64_t steps = state[0].size(2);
    fits = state[i].sizes() == (i < 2 ? Shape{batch, keyHeads, steps, size / nHeads} : Shape{batch, steps});
  }
  if (!fits)
    fail(label(), ": the state must be keys and values (batch, ", keyHeads, ", steps, ", size / nHeads,
         "), and perhaps a padding mask (batch, steps), but it is ", shapeOf(state));
  const Tensor& model = out_proj.weight;
  const Value given = state.to(model.dtype()).to(model.device());
  cache_ = extended({}, given[0], given[1], given.size() == 3 ? given[2].tensor() : Tensor());
}

}  // namespace wick::nn
