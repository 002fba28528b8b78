// Functions of each element, and the softmaxes.
#include "rules.h"

#include <wick/nn/hardswish.h>
#include <wick/nn/mish.h>
#include <wick/nn/selu.h>

#include <cmath>
#include <numbers>

namespace wick::nn::onnx {
namespace {

int64_t softmaxPlaneDim(const Wire& x) { return x.rank() % 2 == 0 ? 1 : 0; }

Name softPlus(const Step& s, double beta) {
  return beta == 1 ? s("Softplus", {s.x}) : s.mul(s("Softplus", {s.mul(s.x, beta)}), 1 / beta);
}

Name clip(const Step& s, double low, double high) { return s("Clip", {s.x, s.number(low), s.number(high)}); }

Name shrink(const Step& s, double lambda, double bias) {
  return s("Shrink", {s.x}, {{"lambd", lambda}, {"bias", bias}});
}

void addArithmeticRules(Rules& rules) {
  rules.add<Abs>([](Module&, const Step& s) { return s("Abs", {s.x}); });
  rules.add<Exp>([](Module&, const Step& s) { return s("Exp", {s.x}); });
  rules.add<Log>([](Module&, const Step& s) { return s("Log", {s.x}); });
  rules.add<Sqrt>([](Module&, const Step& s) { return s("Sqrt", {s.x}); });
  rules.add<Power, Square>([](Power& m, const Step& s) { return s.pow(s.x, m.p); });
  rules.add<AddConstant>([](AddConstant& m, const Step& s) { return s.add(s.x, m.constant_scalar); });
  rules.add<MulConstant>([](MulConstant& m, const Step& s) { return s.mul(s.x, m.constant_scalar); });
  rules.add<Dropout, SpatialDropout, VolumetricDropout>(
      [](Dropout& m, const Step& s) { return m.v1 ? s.mul(s.x, 1 - m.p) : Name(s.x); });
}

void addSoftmaxRules(Rules& rules) {
  rules.add<SoftMax>([](Module&, const Step& s) { return s("Softmax", {s.x}); });
  rules.add<SoftMin>([](Module&, const Step& s) { return s("Softmax", {s("Neg", {s.x})}); });
  rules.add<LogSoftMax>([](Module&, const Step& s) { return s("LogSoftmax", {s.x}); });
  rules.add<SpatialSoftMax>([](Module&, const Step& s) {
    return s("Softmax", {s.x}, {{"axis", softmaxPlaneDim(s.x)}});
  });
  rules.add<SpatialLogSoftMax>([](Module&, const Step& s) {
    return s("LogSoftmax", {s.x}, {{"axis", softmaxPlaneDim(s.x)}});
  });
}

void addRectifierRules(Rules& rules) {
  rules.add<ReLU>([](Module&, const Step& s) { return s("Relu", {s.x}); });
  rules.add<ReLU6>([](Module&, const Step& s) { return clip(s, 0, 6); });
  rules.add<LeakyReLU>([](LeakyReLU& m, const Step& s) { return s("LeakyRelu", {s.x}, {{"alpha", m.negval}}); });
  rules.add<RReLU>([](RReLU& m, const Step& s) { return s("LeakyRelu", {s.x}, {{"alpha", (m.lower + m.upper) / 2}}); });
  rules.add<PReLU>([](PReLU& m, const Step& s) {
    Shape sizes;
    if (m.nOutputPlane > 0) sizes.push_back(m.nOutputPlane);
    for (int64_t d = 2; d < s.x.rank() && m.nOutputPlane > 0; ++d) sizes.push_back(1);
    return s("PRelu", {s.x, s.constant(m.weight.view(sizes))});
  });
  rules.add<CReLU>([](CReLU& m, const Step& s) {
    return s("Relu", {s.concat({s.x, s("Neg", {s.x})}, -m.nInputDims)});
  });
  rules.add<Threshold>([](Threshold& m, const Step& s) {
    return s("Where", {s("LessOrEqual", {s.x, s.number(m.threshold)}), s.number(m.val), s.x});
  });
}

}  // namespace

void addActivationRules(Rules& rules) {
  addArithmeticRules(rules);
  addSoftmaxRules(rules);
  addRectifierRules(rules);
  rules.add<Tanh>([](Module&, const Step& s) { return s("Tanh", {s.x}); });
  rules.add<Sigmoid>([](Module&, const Step& s) { return s("Sigmoid", {s.x}); });
  rules.add<SoftSign>([](Module&, const Step& s) { return s("Softsign", {s.x}); });
  rules.add<SiLU>([](Module&, const Step& s) { return s.mul(s.x, s("Sigmoid", {s.x})); });
  rules.add<Hardsigmoid>([](Module&, const Step& s) { return s("HardSigmoid", {s.x}, {{"alpha", 1.0 / 6}}); });
  rules.add<Hardswish>([](Module&, const Step& s) { return s("HardSwish", {s.x}); });
  rules.add<Mish>([](Module&, const Step& s) { return s.mul(s.x, s("Tanh", {softPlus(s, 1)})); });
  rules.add<SELU>([](Module&, const Step& s) { return s("Selu", {s.x}); });
  rules.add<TanhShrink>([](Module&, const Step& s) { return s.sub(s.x, s("Tanh", {s.x})); });
  rules.add<ELU>([](ELU& m, const Step& s) { return s("Elu", {s.x}, {{"alpha", m.alpha}}); });
  rules.add<HardTanh, Clamp>([](HardTanh& m, const Step& s) { return clip(s, m.min_value, m.max_value); });
  rules.add<HardShrink>([](HardShrink& m, const Step& s) { return shrink(s, m.lambda, 0); });
  rules.add<SoftShrink>([](SoftShrink& m, const Step& s) { return shrink(s, m.lambda, m.lambda); });
  rules.add<SoftPlus>([](SoftPlus& m, const Step& s) { return softPlus(s, m.beta); });
  rules.add<LogSigmoid>([](Module&, const Step& s) { return softPlus(s, -1); });
  rules.add<GELU>([](GELU& m, const Step& s) {
    const Name curve =
        m.approximate == "tanh"
            ? s("Tanh", {s.mul(s.add(s.x, s.mul(s.pow(s.x, 3), 0.044715)), std::sqrt(2 / std::numbers::pi))})
            : s("Erf", {s.div(s.x, s.number(std::numbers::sqrt2))});
    return s.mul(s.mul(s.x, s.add(curve, 1)), 0.5);
  });
  rules.add<GatedLinearUnit>([](GatedLinearUnit& m, const Step& s) {
    const Names halves = s.split(s.x, m.dim, 2);
    return s.mul(halves[0], s("Sigmoid", {halves[1]}));
  });
}

}  // namespace wick::nn::onnx
