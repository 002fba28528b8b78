#include "ops/operands.h"

#include <wick/kernels/activation.h>
#include <wick/tensor/factories.h>

namespace wick::kernels {
namespace {

Tensor gradient(const char* operation, Formula formula, const Tensor& gradOutput, const Tensor& saved,
                const Constants& constants = {}) {
  requireFloatsOrMixed(operation, {&saved, &gradOutput});
  requireShape(operation, "gradOutput", gradOutput, saved.sizes());
  return map(formula, {&saved, &gradOutput}, constants);
}

Tensor softmaxGradient(const char* operation, const Tensor& gradOutput, const Tensor& output, int64_t dim,
                       bool logarithm) {
  requireActivations(operation, {&output, &gradOutput});
  requireShape(operation, "gradOutput", gradOutput, output.sizes());
  const int64_t d = output.wrapDim(dim);
  const auto inFloat32 = [&] {
    return narrowed(softmaxGradient(operation, widened(gradOutput), widened(output), dim, logarithm));
  };
  if (needsWidening(output, Kernel::Softmax)) return inFloat32();
  const Tensor y = output.contiguous();
  const Tensor dy = gradOutput.contiguous();
  Tensor dx = emptyLike(y);
  if (y.nElement() == 0 || (d == y.dim() - 1 && backendOf(y).softmaxBackward(dx, dy, y, logarithm))) return dx;
  if (isBFloat16(y)) return inFloat32();

  const Tensor total = sumOver({dy, logarithm ? Tensor() : y}, 1U << d);
  mapInto(logarithm ? Formula::LogSoftmaxBackward : Formula::SoftmaxBackward, {&dx, &y, &dy, &total});
  return dx;
}

struct CurveFormulas {
  Formula forward;
  Formula backward;
};

CurveFormulas formulasOf(const Curve& curve) {
  using Kind = Curve::Kind;
  switch (curve.kind) {
    case Kind::ELU: return {Formula::ELU, Formula::ELUBackward};
    case Kind::LeakyReLU: return {Formula::LeakyReLU, Formula::LeakyReLUBackward};
    case Kind::Threshold: return {Formula::Threshold, Formula::ThresholdBackward};
    case Kind::HardTanh: return {Formula::Clamp, Formula::ClampBackward};
    case Kind::HardShrink: return {Formula::HardShrink, Formula::ShrinkBackward};
    case Kind::SoftShrink: return {Formula::SoftShrink, Formula::ShrinkBackward};
    case Kind::TanhShrink: return {Formula::TanhShrink, Formula::TanhShrinkBackward};
    case Kind::SoftPlus: return {Formula::SoftPlus, Formula::SoftPlusBackward};
    case Kind::SoftSign: return {Formula::SoftSign, Formula::SoftSignBackward};
    case Kind::GELU: return {Formula::GELU, Formula::GELUBackward};
    case Kind::TanhGELU: return {Formula::TanhGELU, Formula::TanhGELUBackward};
    case Kind::SiLU: return {Formula::SiLU, Formula::SiLUBackward};
    case Kind::Hardswish: return {Formula::Hardswish, Formula::HardswishBackward};
    case Kind::Hardsigmoid: return {Formula::Hardsigmoid, Formula::HardsigmoidBackward};
    case Kind::Mish: return {Formula::Mish, Formula::MishBackward};
    case Kind::SELU: return {Formula::SELU, Formula::SELUBackward};
  }
  fail("there is no curve number ", static_cast<int>(curve.kind));
}

void checkSlope(const char* operation, const Tensor& input, const Tensor& slope) {
  requireFloats(operation, {&input, &slope});
  require(slope.defined() && broadcastsTo(slope.sizes(), input.sizes()), operation, ": the slope ", slope.sizes(),
          " must broadcast to the input ", input.sizes());
}

}  // namespace

Tensor reluBackward(const Tensor& gradOutput, const Tensor& output) {
  return gradient("reluBackward", Formula::ReLUBackward, gradOutput, output);
}

Tensor tanhBackward(const Tensor& gradOutput, const Tensor& output) {
  return gradient("tanhBackward", Formula::TanhBackward, gradOutput, output);
}

Tensor sigmoidBackward(const Tensor& gradOutput, const Tensor& output) {
  return gradient("sigmoidBackward", Formula::SigmoidBackward, gradOutput, output);
}

Tensor softmaxBackward(const Tensor& gradOutput, const Tensor& output, int64_t dim) {
  return softmaxGradient("softmaxBackward", gradOutput, output, dim, false);
}

Tensor logSoftmaxBackward(const Tensor& gradOutput, const Tensor& output, int64_t dim) {
  return softmaxGradient("logSoftmaxBackward", gradOutput, output, dim, true);
}

Tensor activate(const Tensor& input, const Curve& curve) {
  requireFloatsOrMixed("activate", {&input});
  return map(formulasOf(curve).forward, {&input}, {curve.a, curve.b});
}

Tensor activateBackward(const Tensor& gradOutput, const Tensor& input, const Curve& curve) {
  return gradient("activateBackward", formulasOf(curve).backward, gradOutput, input, {curve.a, curve.b});
}

Tensor rectify(const Tensor& input, const Tensor& slope) {
  checkSlope("rectify", input, slope);
  return map(Formula::Rectify, {&input, &slope});
}

Tensor rectifyBackward(const Tensor& gradOutput, const Tensor& input, const Tensor& slope) {
  checkSlope("rectifyBackward", input, slope);
  requireFloats("rectifyBackward", {&input, &gradOutput});
  requireShape("rectifyBackward", "gradOutput", gradOutput, input.sizes());
  return map(Formula::RectifyBackward, {&input, &gradOutput, &slope});
}

}  // namespace wick::kernels
