// Attention in blocks, and from simpler kernels where the back end declines: attention.cpp and attention_block.cpp.
#include "tensor/cpu/attention_sweep.h"

#include "cpu/attention.h"

#include <wick/kernels/attend.h>

#include <cmath>

namespace sweep {
namespace {

/// The masks of a trial, and for each weight in row-major order what they add to its score.
struct AttentionMasks {
  AttentionMasks(Trial& trial, const Shape& sizes, Device device) : added(sizes.nElement()) {
    options.causal = trial.flag("causal");
    options.offset = trial.pick("offset", {0, 0, 1, std::max<int64_t>(sizes[3] - sizes[2], 0), kKeyBlock - 1});
    const auto hiding = [&](const Shape& shape, Values& values) {
      values = trial.random(shape.nElement());
      for (double& value : values) value = value > 0.3 ? 1 : 0;
      // The end of the first row is hidden, or all of it.
      const int64_t hidden = trial.pick("hidden at the end", {0, 1, shape.back() / 2, shape.back()});
      std::fill_n(values.begin() + shape.back() - hidden, hidden, 1);
      return fromData(values, shape).to(DType::UInt8).to(device);
    };
    Values padding;
    if (trial.flag("padding")) options.padding = hiding({sizes[0], sizes[3]}, padding);

    const int64_t kind = trial.pick("no mask, integers or floats", {0, 0, 1, 2, 2});
    Shape shape = sizes;
    for (int64_t& size : shape) size = kind > 0 && trial.pick("broadcast", {0, 0, 1}) == 0 ? size : 1;
    Values mask(1);
    if (kind == 1) options.mask = hiding(shape, mask);
    if (kind == 2) {
      const Operand floats = trial.operand("mask", shape);
      options.mask = floats.tensor;
      mask = floats.values;
    }

    for (int64_t i = 0; i < std::ssize(added); ++i) {
      const int64_t at[] = {i / sizes[3] / sizes[2] / sizes[1], i / sizes[3] / sizes[2] % sizes[1],
                            i / sizes[3] % sizes[2], i % sizes[3]};
      int64_t place = 0;
      for (int d = 0; d < 4; ++d) place = place * shape[d] + at[d] % shape[d];
      places.push_back(place);
      const bool hidden = (options.causal && at[3] > at[2] + options.offset) || (kind == 1 && mask[place] != 0) ||
                          (!padding.empty() && padding[at[0] * sizes[3] + at[3]] != 0);
      added[i] = hidden ? -HUGE_VAL : mask[place];
    }
  }

  kernels::AttentionOptions options;
  Values added;
  Sizes places;  ///< in the mask
};

}  // namespace

void checkAttention(Trial& trial, const AttentionSizes& n) {
  const int64_t heads = n.keyHeads * n.group;
  const Shape weightSizes{n.batch, heads, n.time, n.keys};
  if (!trial.affords(weightSizes.nElement() * (7 * n.size + 100), 1e8)) return;
  const Shape querySizes{n.batch, heads, n.time, n.size};
  const Shape keySizes{n.batch, n.keyHeads, n.keys, n.size};
  const Operand q = trial.operand("query", querySizes);
  const Operand k = trial.operand("key", keySizes);
  const Operand v = trial.operand("value", keySizes);
  const Operand dy = trial.operand("gradOutput", querySizes);
  AttentionMasks masks(trial, weightSizes, q.tensor.device());
  kernels::AttentionOptions& options = masks.options;
  options.dropout = trial.pick("dropout", {0, 0, 1}) == 1 ? 0.25 : 0;

  // The position crosses 2³² on the way.
  const Generator start(0x123456789ABCDEF, UINT32_MAX - 5);
  Generator generator = start;
  const Tensor factorTensor = empty(weightSizes, DType::Float64);
  fillBernoulli(factorTensor, 1 - options.dropout, 1 / (1 - options.dropout), generator);
  const Values factors = valuesOf(factorTensor);

  const double scale = 1 / std::sqrt(n.size);
  Values weights(weightSizes.nElement());
  Values output(q.values.size());
  Values dq(q.values.size());
  Values dk(k.values.size());
  Values dv(k.values.size());
  Values gradMask(options.mask.defined() ? options.mask.nElement() : 1);
  Values gradWeights(n.keys);
  for (int64_t row = 0; row < n.batch * heads * n.time; ++row) {
    const int64_t query = row * n.size;
    const int64_t firstKey = row / n.time / n.group * n.keys * n.size;
    const int64_t first = row * n.keys;
    double total = 0;
    for (int64_t j = 0; j < n.keys; ++j) {
      double score = 0;
      for (int64_t d = 0; d < n.size; ++d) score += q[query + d] * k[firstKey + j * n.size + d];
      total += weights[first + j] = std::exp(scale * score + masks.added[first + j]);
    }
    double mean = 0;
    for (int64_t j = 0; j < n.keys && total > 0; ++j) {
      const double weight = weights[first + j] /= total;
      gradWeights[j] = 0;
      for (int64_t d = 0, key = firstKey + j * n.size; d < n.size; ++d, ++key) {
        output[query + d] += weight * factors[first + j] * v[key];
        dv[key] += weight * factors[first + j] * dy[query + d];
        gradWeights[j] += factors[first + j] * dy[query + d] * v[key];
      }
      mean += weight * gradWeights[j];
    }
    for (int64_t j = 0; j < n.keys && total > 0; ++j) {
      const double gradScore = weights[first + j] * (gradWeights[j] - mean);
      gradMask[masks.places[first + j]] += gradScore;
      for (int64_t d = 0, key = firstKey + j * n.size; d < n.size; ++d, ++key) {
        dq[query + d] += scale * gradScore * k[key];
        dk[key] += scale * gradScore * q[query + d];
      }
    }
  }

  const kernels::AttentionOperands operands{q.tensor, k.tensor, v.tensor};
  generator = start;
  const kernels::AttentionPass pass = kernels::attend(operands, options, generator);
  trial.expect("output", pass.output, output);
  const kernels::AttentionOperands gradients{trial.destination("gradQuery", querySizes).tensor,
                                             trial.destination("gradKey", keySizes).tensor,
                                             trial.destination("gradValue", keySizes).tensor};
  const Tensor found = kernels::attendBackward(gradients, dy.tensor, operands, options, pass, true);
  trial.expect("gradQuery", gradients.query, dq);
  trial.expect("gradKey", gradients.key, dk);
  trial.expect("gradValue", gradients.value, dv);
  if (options.mask.defined() && isFloating(options.mask.dtype())) trial.expect("gradMask", found, gradMask, n.time);
  trial.expect("weights", kernels::attentionWeights(operands, options), weights);
}

namespace {

SWEEP(attentionBlocks) {
  const int64_t time = trial.size("time", around({kFewestQueries, trial.lanes(), kQueryBlock, 2 * kQueryBlock}, {1}));
  const int64_t keys = trial.size("keys", around({kKeysInWord, kKeyBlock, 2 * kKeyBlock}, {1, 2, 3}));
  const int64_t size = trial.pick("size", around({trial.lanes()}, {1, 3}));
  checkAttention(trial, {trial.pick("batch", {1, 2}), trial.pick("key heads", {1, 2}), trial.pick("group", {1, 1, 3}),
                         time, keys, size});
}

/// Threads that share a key head, keys that are copied together, and heads as wide as a tile.
SWEEP(attentionLongAndWide) {
  const int64_t time = trial.size("time", around({kQueriesWorthCopying}, {kQueryBlock + 1}));
  const int64_t size = trial.size("size", around({trial.tile()}, {8}));
  checkAttention(trial,
                 {1, trial.pick("key heads", {1, 1, 3}), 1, time, trial.pick("keys", {kKeyBlock + 1, time}), size});
}

}  // namespace
}  // namespace sweep
