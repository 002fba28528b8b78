#include "layers/affine.h"
#include "layers/angles.h"
#include "layers/attention_input.h"
#include "layers/key_value_cache.h"
#include "layers/later_options.h"

#include <wick/kernels/attend.h>

namespace wick::nn {
namespace {

/// The parameters that make queries, keys or values, or all three side by side.
struct Projection {
  Tensor weight, gradWeight, bias, gradBias;
};

/// How a layer projects an input: in one product, or in one for each of queries, keys and values.
class Projections {
 public:
  Projections(const MultiheadAttention& layer, const AttentionInput& input)
      : m_(layer), count_(input.oneSequence && layer.in_proj_weight.defined() ? 1 : 3), input_(input) {}

  int64_t count() const { return count_; }
  const Tensor& inputOf(int64_t i) const { return i == 0 ? input_.query : i == 1 ? input_.key : input_.value; }

  Projection operator[](int64_t i) const {
    const auto share = [&](const Tensor& all) { return count_ == 1 || !all.defined() ? all : part(all, 0, i); };
    Projection p{share(m_.in_proj_weight), share(m_.gradInProjWeight), share(m_.in_proj_bias),
                 share(m_.gradInProjBias)};
    if (p.weight.defined()) return p;
    p.weight = i == 0 ? m_.q_proj_weight : i == 1 ? m_.k_proj_weight : m_.v_proj_weight;
    p.gradWeight = i == 0 ? m_.gradQProjWeight : i == 1 ? m_.gradKProjWeight : m_.gradVProjWeight;
    return p;
  }

  Tensor project(int64_t i) const {
    const Projection p = (*this)[i];
    return linear(forProducts(inputOf(i)), p.weight, p.bias);
  }

  /// (batch, time, features) as (batch, heads, time, headSize).
  Tensor byHeads(const Tensor& x) const {
    const int64_t headSize = m_.size / m_.nHeads;
    return x.view({x.size(0), x.size(1), x.size(2) / headSize, headSize}).transpose(1, 2);
  }

  /// Views of the products' results, or of their gradients.
  kernels::AttentionOperands operandsOf(const Tensors& results) const {
    const auto operand = [&](int64_t i) { return byHeads(count_ == 1 ? part(results[0], 2, i) : results[i]); };
    return {operand(0), operand(1), operand(2)};
  }

 private:
  /// Of queries, keys and values that lie one after another along `dim`.
  Tensor part(const Tensor& all, int64_t dim, int64_t i) const {
    const int64_t keyWidth = (all.size(dim) - m_.size) / 2;
    return i == 0 ? all.narrow(dim, 0, m_.size) : all.narrow(dim, m_.size + (i - 1) * keyWidth, keyWidth);
  }

  const MultiheadAttention& m_;
  int64_t count_;
  const AttentionInput& input_;
};

/// What a forward pass keeps.
struct AttentionScratch {
  kernels::AttentionOperands operands;  ///< after rotation, and with the remembered steps
  Tensor newKeys;                       ///< those of them that the pass projected
  Tensor padding, mask;
  Tensor cosines, sines;  ///< of the new steps, or undefined
  kernels::AttentionPass attended;

  auto members() {
    return std::array{&operands.query, &operands.key,    &operands.value,     &newKeys,      &padding, &mask, &cosines,
                      &sines,          &attended.output, &attended.logSumExp, &attended.draw};
  }

  Value toValue() {
    Table all;
    all.reserve(members().size());
    for (Tensor* member : members()) all.push_back(std::move(*member));
    return all;
  }

  static AttentionScratch from(const Value& all) {
    AttentionScratch scratch;
    size_t i = 0;
    for (Tensor* member : scratch.members()) *member = all[i++];
    return scratch;
  }

  int64_t remembered() const { return operands.key.size(2) - newKeys.size(2); }
  kernels::AttentionOptions options(bool causal, double dropout) const {
    return {causal, remembered(), padding, mask, dropout};
  }

  void rotate(const Tensor& x, bool back) const {
    if (cosines.defined())
      kernels::rotateHalves(x, cosines.narrow(0, 0, x.size(2)), sines.narrow(0, 0, x.size(2)), back);
  }
};

Shape inputSizesOf(const MultiheadAttention& m) {
  return {m.size, m.keySize > 0 ? m.keySize : m.size, m.valueSize > 0 ? m.valueSize : m.size};
}

}  // namespace

MultiheadAttention::MultiheadAttention(int64_t size, int64_t nHeads, const Options& o)
    : MultiheadAttention(size, nHeads, o.dropout, o.causal, o.bias, o.nKeyHeads, o.rotaryBase, o.separate, o.keySize,
                         o.valueSize) {}

MultiheadAttention::MultiheadAttention(int64_t size, int64_t nHeads, double dropout, bool causal, bool bias,
                                       int64_t nKeyHeads, double rotaryBase, bool separate, int64_t keySize,
                                       int64_t valueSize)
    : size(checkedSize("MultiheadAttention", {size})[0]),
      nHeads(nHeads),
      dropout(dropout),
      causal(causal),
      nKeyHeads(nKeyHeads),
      rotaryBase(rotaryBase),
      keySize(keySize),
      valueSize(valueSize),
      out_proj(size, size, bias) {
  const char* const layer = "MultiheadAttention";
  require(nHeads > 0 && size % nHeads == 0, layer, ": nHeads must divide size, but they are ", nHeads, " and ", size);
  require(nKeyHeads == 0 || (nKeyHeads > 0 && nHeads % nKeyHeads == 0), layer,
          ": nKeyHeads must divide nHeads, but they are ", nKeyHeads, " and ", nHeads);
  require(dropout >= 0 && dropout < 1, layer, ": dropout must be at least 0 and below 1, but it is ", dropout);
  require(rotaryBase >= 0 && std::isfinite(rotaryBase), layer,
          ": rotaryBase must be positive, or 0 for none, but it is ", rotaryBase);
  require(rotaryBase == 0 || size / nHeads % 2 == 0, layer, ": rotary positions need an even size / nHeads, but it is ",
          size / nHeads);
  requireNotNegative(layer, "keySize", static_cast<double>(keySize));
  requireNotNegative(layer, "valueSize", static_cast<double>(valueSize));

  const int64_t keyWidth = nKeyHeads > 0 ? size / nHeads * nKeyHeads : size;
  const Shape sizes = inputSizesOf(*this);
  if (separate || sizes != Shape{size, size, size}) {
    for (Tensor* x : {&q_proj_weight, &gradQProjWeight}) *x = zeros({size, size});
    for (Tensor* x : {&k_proj_weight, &gradKProjWeight}) *x = zeros({keyWidth, sizes[1]});
    for (Tensor* x : {&v_proj_weight, &gradVProjWeight}) *x = zeros({keyWidth, sizes[2]});
  } else {
    for (Tensor* x : {&in_proj_weight, &gradInProjWeight}) *x = zeros({size + 2 * keyWidth, size});
  }
  for (Tensor* x : {&in_proj_bias, &gradInProjBias}) *x = bias ? zeros({size + 2 * keyWidth}) : Tensor();
  MultiheadAttention::reset();
}

void MultiheadAttention::declare(Fields& f) {
  f.option("size", size);
  f.option("nHeads", nHeads);
  f.option("dropout", dropout);
  f.option("causal", causal);
  const LaterOptions later(f, typeid(*this) != typeid(MultiheadAttention));
  later("bias", in_proj_bias.defined(), true);
  later("nKeyHeads", nKeyHeads, 0);
  later("rotaryBase", rotaryBase, 0);
  later("separate", !in_proj_weight.defined(), false);
  later("keySize", keySize, 0);
  later("valueSize", valueSize, 0);
  later("remember", remember_, false);
  f.parameter("in_proj_weight", in_proj_weight, gradInProjWeight);
  f.parameter("q_proj_weight", q_proj_weight, gradQProjWeight);
  f.parameter("k_proj_weight", k_proj_weight, gradKProjWeight);
  f.parameter("v_proj_weight", v_proj_weight, gradVProjWeight);
  f.parameter("in_proj_bias", in_proj_bias, gradInProjBias);
  f.child("out_proj", out_proj);
  f.scratch("saved", saved_);
  // A checkpoint has an entry for all that is declared, and those of version 0.1.0 have none of these.
  if (!remember_ && !cache_.keys.defined()) return;
  f.state("keys", cache_.keys);
  f.state("values", cache_.values);
  f.state("padding", cache_.padding);
  f.state("keySource", cache_.keySource);
  f.state("valueSource", cache_.valueSource);
}

std::string MultiheadAttention::label() const {
  return labelWithout(*this, {"bias=true", "nKeyHeads=0", "rotaryBase=0", "separate=false", "keySize=0", "valueSize=0",
                              "remember=false"});
}

InputForm MultiheadAttention::inputForm() const {
  return {.sizes = {InputForm::kBatch, InputForm::kTime, size}, .side = InputForm::Side::Mask};
}

// The remembered keys and values go into checkpoints, so they stay Float32.
BFloat16Use MultiheadAttention::bfloat16Use() const {
  return unlessSubclassed(remember_ || cache_.keys.defined() ? BFloat16Use::None : BFloat16Use::Accepted);
}

void MultiheadAttention::reset() {
  for (const Tensor* weight : {&in_proj_weight, &q_proj_weight, &k_proj_weight, &v_proj_weight}) {
    if (!weight->defined()) continue;
    const double bound = std::sqrt(6 / static_cast<double>(weight->size(0) + weight->size(1)));
    fillUniform(*weight, -bound, bound);
  }
  out_proj.reset();
  for (const Tensor* bias : {&in_proj_bias, &out_proj.bias}) {
    if (bias->defined()) bias->zero();
  }
}

Value MultiheadAttention::updateOutput(const Value& input) {
  const AttentionInput in(input, inputSizesOf(*this), out_proj.weight);
  const Projections projections(*this, in);
  const bool goesOn = in.attendsToItself() && (remember_ || stepsIn(cache_) > 0);
  require(goesOn || !remember_ || (!causal && rotaryBase == 0),
          "with remember(), causal or rotary attention must have its queries as its keys");
  saved_ = Value();

  AttentionScratch s{.operands = {},
                     .newKeys = {},
                     .padding = in.padding,
                     .mask = in.mask,
                     .cosines = {},
                     .sines = {},
                     .attended = {}};
  if (remember_ && isPredicting() && cache_.keySource.isSetTo(in.key) && cache_.valueSource.isSetTo(in.value) &&
      !goesOn) {
    s.operands = {projections.byHeads(projections.project(0)), cache_.keys, cache_.values};
  } else {
    Tensors results;
    for (int64_t i = 0; i < projections.count(); ++i) results.push_back(projections.project(i));
    s.operands = projections.operandsOf(results);
  }
  s.newKeys = s.operands.key;
  if (rotaryBase > 0) {
    const Tensor angles = positionAngles(goesOn ? stepsIn(cache_) : 0, std::max(in.query.size(1), in.key.size(1)),
                                         size / nHeads, rotaryBase, in.query.device());
    s.cosines = cos(angles).to(out_proj.weight.dtype());
    s.sines = sin(angles).to(out_proj.weight.dtype());
    s.rotate(s.operands.query, false);
    s.rotate(s.operands.key, false);
  }

  // The cache changes only if the pass succeeds.
  detail::KeyValueCache cache;
  if (goesOn) {
    cache = extended(cache_, s.operands.key, s.operands.value, in.padding);
    s.padding = cache.padding;
  } else if (remember_) {
    cache.keys = s.operands.key.contiguous();
    cache.values = s.operands.value.contiguous();
    cache.keySource = in.key;
    cache.valueSource = in.value;
  }
  if (cache.keys.defined()) s.operands = {s.operands.query, cache.keys, cache.values};
  s.attended = kernels::attend(s.operands, s.options(causal, isTraining() ? dropout : 0), generator());
  Value output = out_proj.forward(s.attended.output.transpose(1, 2).reshape(in.query.sizes()));
  cache_ = remember_ ? std::move(cache) : detail::KeyValueCache();
  saved_ = s.toValue();
  return output;
}

Tensor MultiheadAttention::attentionWeights() const {
  if (!saved_.isTable()) return {};
  const AttentionScratch s = AttentionScratch::from(saved_);
  return kernels::attentionWeights(s.operands, s.options(causal, 0));
}

Value MultiheadAttention::backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) {
  requireSaved(saved_.isTable());
  const AttentionInput in(input, inputSizesOf(*this), out_proj.weight);
  const Projections projections(*this, in);
  const AttentionScratch s = AttentionScratch::from(saved_);
  const Tensor gradAttended = out_proj.backwardThrough(gradOutput, pass.withGradInput());

  Tensors gradResults;
  for (int64_t i = 0; i < projections.count(); ++i) {
    const Tensor& x = projections.inputOf(i);
    gradResults.push_back(empty({x.size(0), x.size(1), projections[i].weight.size(0)}, s.newKeys.dtype(), x.device()));
  }
  const kernels::AttentionOperands gradients = projections.operandsOf(gradResults);
  const int64_t remembered = s.remembered();
  const kernels::AttentionOperands all =
      remembered == 0
          ? gradients
          : kernels::AttentionOperands{gradients.query, emptyLike(s.operands.key), emptyLike(s.operands.key)};
  const Tensor gradMask =
      kernels::attendBackward(all, projections.byHeads(gradAttended), s.operands,
                              s.options(causal, s.attended.draw.defined() ? dropout : 0), s.attended, pass.gradInput);
  if (remembered > 0) {
    gradients.key.copy(all.key.narrow(2, remembered, in.key.size(1)));
    gradients.value.copy(all.value.narrow(2, remembered, in.key.size(1)));
  }
  s.rotate(gradients.query, true);
  s.rotate(gradients.key, true);

  Tensors gradSequences;
  for (int64_t i = 0; i < projections.count(); ++i) {
    const Projection p = projections[i];
    if (pass.gradParameters && isTrainable())
      addLinearGradients(p.gradWeight, p.gradBias, projections.inputOf(i), gradResults[i], pass.scale);
    if (!pass.gradInput) continue;
    i > 0 && in.oneSequence ? addMatmul(gradSequences[0], gradResults[i], p.weight)
                            : gradSequences.push_back(matmul(gradResults[i], p.weight));
  }
  return pass.gradInput ? in.gradientOf(gradSequences, gradMask) : Value();
}

}  // namespace wick::nn
