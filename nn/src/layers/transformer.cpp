#include "containers/children.h"
#include "layers/later_options.h"
#include "module/checks.h"

#include <wick/nn/decoder.h>

namespace wick::nn {
namespace {

using TransformerOptions = detail::TransformerParts::Options;

LayerNorm layerNormFor(int64_t size, const TransformerOptions& options) {
  LayerNorm norm(size, options.eps, !options.rmsNorm);
  if (!options.bias) norm.bias = norm.gradBias = Tensor();
  return norm;
}

std::optional<RMSNorm> rmsNormFor(int64_t size, const TransformerOptions& options) {
  return options.rmsNorm ? std::optional(RMSNorm(size, options.eps)) : std::nullopt;
}

SampleNormalization& normOf(LayerNorm& layerNorm, std::optional<RMSNorm>& rmsNorm) {
  return rmsNorm ? static_cast<SampleNormalization&>(*rmsNorm) : layerNorm;
}

/// Goes back through a child whose input's gradient is needed here, and only here.
Value gradientThrough(const Module& layer, Module& child, const Value& gradOutput, const Pass& pass) {
  Value gradient = child.backwardThrough(gradOutput, pass.withGradInput());
  releaseGradInput(layer, child);
  return gradient;
}

/// One part of a layer: x + dropout(change(x)), with a norm before the change or after the sum.
struct ResidualPart {
  template <class Change>
  Tensor forward(const Tensor& x, const Change& change) const {
    const Tensor sum = x + dropout.forward(change(layer.normFirst ? norm.forward(x) : Value(x)));
    return layer.normFirst ? sum : norm.forward(sum).tensor();
  }

  template <class ChangeBackward>
  Tensor backward(const Tensor& dy, const Pass& pass, const ChangeBackward& changeBackward) const {
    const auto through = [&](Module& child, const Value& gradient) {
      return gradientThrough(layer, child, gradient, pass);
    };
    const Tensor gradSum = layer.normFirst ? dy : through(norm, dy).tensor();
    const Value gradChanged = changeBackward(through(dropout, gradSum));
    return gradSum + (layer.normFirst ? through(norm, gradChanged) : gradChanged);
  }

  const detail::TransformerParts& layer;
  Module& norm;
  Dropout& dropout;
};

ResidualPart firstPart(detail::TransformerParts& m) { return {m, normOf(m.norm1, m.rmsNorm1), m.dropout1}; }
ResidualPart secondPart(detail::TransformerParts& m) { return {m, normOf(m.norm2, m.rmsNorm2), m.dropout2}; }
ResidualPart thirdPart(TransformerDecoderLayer& m) { return {m, normOf(m.norm3, m.rmsNorm3), m.dropout3}; }

}  // namespace

detail::TransformerParts::TransformerParts(const char* layer, int64_t size, int64_t nHeads, int64_t hiddenSize,
                                           const Options& o, bool causalByDefault)
    : activation(o.activation),
      normFirst(o.normFirst),
      self_attn(size, nHeads, o.dropout, o.causal.value_or(causalByDefault), o.bias, o.nKeyHeads, o.rotaryBase,
                o.separate),
      linear1(size, hiddenSize, o.bias),
      linear2(hiddenSize, size, o.bias),
      linear3(o.gated ? std::optional(Linear(size, hiddenSize, o.bias)) : std::nullopt),
      norm1(layerNormFor(size, o)),
      norm2(layerNormFor(size, o)),
      rmsNorm1(rmsNormFor(size, o)),
      rmsNorm2(rmsNormFor(size, o)),
      dropout(o.dropout),
      dropout1(o.dropout),
      dropout2(o.dropout),
      gelu_(activation == "gelu_tanh" ? "tanh" : "none"),
      silu_(activation == "silu" ? std::optional(SiLU()) : std::nullopt) {
  require(activation == "relu" || activation == "gelu" || activation == "gelu_tanh" || activation == "silu", layer,
          R"(: activation must be "relu", "gelu", "gelu_tanh" or "silu", not ")", activation, "\"");
}

Module& detail::TransformerParts::activationLayer() {
  if (activation == "silu" && silu_) return *silu_;
  return activation.starts_with("gelu") ? static_cast<Module&>(gelu_) : relu_;
}

bool detail::TransformerParts::declareShared(Fields& f) {
  bool remember = self_attn.remembers();
  f.option("size", self_attn.size);
  f.option("nHeads", self_attn.nHeads);
  f.option("hiddenSize", linear1.outputSize);
  f.option("dropout", dropout.p);
  f.option("activation", activation);
  f.option("normFirst", normFirst);
  f.option("causal", self_attn.causal);
  const LaterOptions later(
      f, typeid(*this) != typeid(TransformerEncoderLayer) && typeid(*this) != typeid(TransformerDecoderLayer));
  later("bias", linear1.bias.defined(), true);
  later("eps", normOf(norm1, rmsNorm1).eps, Options().eps);
  later("rmsNorm", rmsNorm1.has_value(), false);
  later("gated", linear3.has_value(), false);
  later("nKeyHeads", self_attn.nKeyHeads, 0);
  later("rotaryBase", self_attn.rotaryBase, 0);
  later("separate", !self_attn.in_proj_weight.defined(), false);
  later("remember", remember, false);
  f.child("self_attn", self_attn);
  f.child("dropout1", dropout1);
  f.child("norm1", normOf(norm1, rmsNorm1));
  f.child("linear1", linear1);
  f.child("activation", activationLayer());
  if (linear3) f.child("linear3", *linear3);
  f.child("dropout", dropout);
  f.child("linear2", linear2);
  f.child("dropout2", dropout2);
  f.child("norm2", normOf(norm2, rmsNorm2));
  f.scratch("activated", activated_);
  f.scratch("gate", gate_);
  return remember;
}

std::string detail::TransformerParts::label() const {
  return labelWithout(*this, {"bias=true", message("eps=", Options().eps), "rmsNorm=false", "gated=false",
                              "nKeyHeads=0", "rotaryBase=0", "separate=false", "remember=false"});
}

Value detail::TransformerParts::feedForward(const Value& x) {
  activated_ = gate_ = Tensor();
  if (!linear3) return linear2.forward(dropout.forward(activationLayer().forward(linear1.forward(x))));
  activated_ = activationLayer().forward(linear1.forward(x));
  gate_ = linear3->forward(x);
  return linear2.forward(dropout.forward(activated_ * gate_));
}

Value detail::TransformerParts::feedForwardBackward(const Value& gradOutput, const Pass& pass) {
  const auto through = [&](Module& child, const Value& dy) -> Tensor {
    return gradientThrough(*this, child, dy, pass);
  };
  Tensor gradient = through(dropout, through(linear2, gradOutput));
  const Tensor viaGate = linear3 ? through(*linear3, gradient * activated_) : Tensor();
  gradient = through(activationLayer(), linear3 ? gradient * gate_ : gradient);
  gradient = through(linear1, gradient);
  return linear3 ? gradient + viaGate : gradient;
}

TransformerEncoderLayer::TransformerEncoderLayer(int64_t size, int64_t nHeads, int64_t hiddenSize,
                                                 const Options& options)
    : Layer("TransformerEncoderLayer", size, nHeads, hiddenSize, options, /*causalByDefault*/ false) {}

TransformerEncoderLayer::TransformerEncoderLayer(int64_t size, int64_t nHeads, int64_t hiddenSize, double dropout,
                                                 std::string activation, bool normFirst, bool causal, bool bias,
                                                 double eps, bool rmsNorm, bool gated, int64_t nKeyHeads,
                                                 double rotaryBase, bool separate)
    : TransformerEncoderLayer(size, nHeads, hiddenSize,
                              Options{dropout, std::move(activation), normFirst, causal, bias, eps, rmsNorm, gated,
                                      nKeyHeads, rotaryBase, separate}) {}

void TransformerEncoderLayer::declare(Fields& f) {
  if (const bool remember = declareShared(f); remember != self_attn.remembers()) self_attn.remember(remember);
}

InputForm TransformerEncoderLayer::inputForm() const { return self_attn.inputForm(); }

Value TransformerEncoderLayer::updateOutput(const Value& input) {
  if (input.isTable()) requireTableOf(input, 2, "x or Table{x, mask}");
  const Tensor attended = firstPart(*this).forward(input.isTable() ? input[0] : input, [&](const Value& x) {
    return self_attn.forward(input.isTable() ? Value(Table{x, input[1]}) : x);
  });
  return secondPart(*this).forward(attended, [&](const Value& x) { return feedForward(x); });
}

Value TransformerEncoderLayer::backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) {
  const Tensor gradAttended =
      secondPart(*this).backward(gradOutput, pass, [&](const Value& dy) { return feedForwardBackward(dy, pass); });
  Value gradMask;
  const Tensor gradX = firstPart(*this).backward(gradAttended, pass, [&](const Value& dy) {
    const Value gradient = gradientThrough(*this, self_attn, dy, pass);
    if (input.isTable()) gradMask = gradient[1];
    return input.isTable() ? gradient[0] : gradient;
  });
  return input.isTable() ? Value(Table{gradX, gradMask}) : Value(gradX);
}

TransformerDecoderLayer::TransformerDecoderLayer(int64_t size, int64_t nHeads, int64_t hiddenSize, const Options& o)
    : Layer("TransformerDecoderLayer", size, nHeads, hiddenSize, o, /*causalByDefault*/ true),
      multihead_attn(size, nHeads,
                     {.dropout = o.dropout, .bias = o.bias, .nKeyHeads = o.nKeyHeads, .separate = o.separate}),
      norm3(layerNormFor(size, o)),
      rmsNorm3(rmsNormFor(size, o)),
      dropout3(o.dropout) {}

TransformerDecoderLayer::TransformerDecoderLayer(int64_t size, int64_t nHeads, int64_t hiddenSize, double dropout,
                                                 std::string activation, bool normFirst, bool causal, bool bias,
                                                 double eps, bool rmsNorm, bool gated, int64_t nKeyHeads,
                                                 double rotaryBase, bool separate)
    : TransformerDecoderLayer(size, nHeads, hiddenSize,
                              Options{dropout, std::move(activation), normFirst, causal, bias, eps, rmsNorm, gated,
                                      nKeyHeads, rotaryBase, separate}) {}

void TransformerDecoderLayer::declare(Fields& f) {
  if (const bool remember = declareShared(f); remember != self_attn.remembers()) {
    self_attn.remember(remember);
    multihead_attn.remember(remember);
  }
  f.child("multihead_attn", multihead_attn);
  f.child("dropout3", dropout3);
  f.child("norm3", normOf(norm3, rmsNorm3));
}

InputForm TransformerDecoderLayer::inputForm() const { return {.side = InputForm::Side::Memory}; }

Value TransformerDecoderLayer::updateOutput(const Value& input) {
  if (!input.isTable() || input.size() < 2 || input.size() > 4)
    fail("the input must be Table{x, memory}, perhaps with the memory's mask and then that of x, but it is ",
         shapeOf(input));
  const auto maskAt = [&](size_t i) { return i < input.size() ? input[i] : Value(); };
  Tensor x = firstPart(*this).forward(input[0], [&](const Value& y) { return self_attn.forward(Table{y, maskAt(3)}); });
  x = secondPart(*this).forward(x, [&](const Value& y) {
    return multihead_attn.forward(Table{y, input[1], input[1], maskAt(2)});
  });
  return thirdPart(*this).forward(x, [&](const Value& y) { return feedForward(y); });
}

Value TransformerDecoderLayer::backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) {
  Value ofCross;
  Value ofSelf;
  Tensor dx =
      thirdPart(*this).backward(gradOutput, pass, [&](const Value& dy) { return feedForwardBackward(dy, pass); });
  dx = secondPart(*this).backward(
      dx, pass, [&](const Value& dy) { return (ofCross = gradientThrough(*this, multihead_attn, dy, pass))[0]; });
  dx = firstPart(*this).backward(
      dx, pass, [&](const Value& dy) { return (ofSelf = gradientThrough(*this, self_attn, dy, pass))[0]; });
  Table gradInput{dx, ofCross[1].tensor() + ofCross[2]};
  if (input.size() > 2) gradInput.push_back(ofCross[3]);
  if (input.size() > 3) gradInput.push_back(ofSelf[1]);
  return gradInput;
}

}  // namespace wick::nn
