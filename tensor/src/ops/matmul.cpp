#include "core/layout.h"
#include "core/product.h"
#include "ops/operands.h"

#include <wick/tensor/factories.h>
#include <wick/tensor/matmul.h>

#include <algorithm>

namespace wick {
namespace {

void requireProductTypes(const char* operation, const Tensor& a, const Tensor& b) {
  requireSameDevice(operation, a, b);
  if (computesInBFloat16(a) || computesInBFloat16(b)) return requireFloatsOrMixed(operation, {&a, &b});
  requireSameDType(operation, a, b);
  if (a.device().isCpu() || elementSize(a.dtype()) != 2) requireFloats(operation, {&a});
}

DType productType(const Tensor& a, const Tensor& b) { return isBFloat16(b) ? b.dtype() : a.dtype(); }

bool areFittingMatrices(const Tensor& a, const Tensor& b) {
  return a.dim() == 2 && b.dim() == 2 && a.size(1) == b.size(0);
}

Shape batchOf(const Tensor& x) { return std::span(x.sizes().begin(), x.sizes().end() - 2); }

/// The operands of a matmul, with vectors promoted to matrices.
struct Matrices {
  Matrices(const char* operation, const Tensor& first, const Tensor& second) {
    requireProductTypes(operation, first, second);
    require(first.dim() > 0 && second.dim() > 0, operation, ": an operand is a scalar (the shapes are ", first.sizes(),
            " and ", second.sizes(), "). Use * instead.");
    a = first.dim() == 1 ? first.unsqueeze(0) : first;
    b = second.dim() == 1 ? second.unsqueeze(1) : second;
    require(a.size(-1) == b.size(-2), operation, ": the inner dimensions of ", first.sizes(), " and ", second.sizes(),
            " differ");
    try {
      resultSizes = broadcastShapes(batchOf(a), batchOf(b));
    } catch (const Error&) {
      fail(operation, ": the batch dimensions of ", first.sizes(), " and ", second.sizes(), " do not broadcast");
    }
    productSizes = resultSizes;
    productSizes.push_back(a.size(-2));
    productSizes.push_back(b.size(-1));
    if (first.dim() > 1) resultSizes.push_back(a.size(-2));
    if (second.dim() > 1) resultSizes.push_back(b.size(-1));
  }

  Tensor a;
  Tensor b;
  Shape productSizes;
  Shape resultSizes;  ///< without the dimensions that vectors were given
};

void requireDestination(const char* name, const Tensor& destination, GradMode mode, const Tensor& operand) {
  if (mode == GradMode::Skip) return;
  requireShape("matmulBackward", name, destination, operand.sizes());
  requireProductTypes("matmulBackward", operand, destination);
  requireWritable("matmulBackward", destination);
}

}  // namespace

Tensor matmul(const Tensor& a, const Tensor& b) {
  if (areFittingMatrices(a, b)) {
    requireProductTypes("matmul", a, b);
    Tensor product = empty({a.size(0), b.size(1)}, productType(a, b), a.device());
    multiplyInto(product, a, b);
    return product;
  }

  const Matrices m("matmul", a, b);
  const Tensor product = empty(m.productSizes, productType(a, b), a.device());
  multiplyInto(product, m.a, m.b);
  return product.view(m.resultSizes);
}

void addMatmul(const Tensor& destination, const Tensor& a, const Tensor& b, double scale) {
  requireProductTypes("addMatmul", a, b);
  const Shape productSizes =
      areFittingMatrices(a, b) ? Shape{a.size(0), b.size(1)} : Matrices("addMatmul", a, b).productSizes;
  requireProductTypes("addMatmul", a, destination);
  requireWritable("addMatmul", destination);
  require(std::min({a.dim(), b.dim(), destination.dim()}) >= 2 && destination.size(-2) == a.size(-2) &&
              destination.size(-1) == b.size(-1) && broadcastsTo(destination.sizes(), productSizes),
          "addMatmul: the product of the matrices ", a.sizes(), " and ", b.sizes(), " does not fit the destination ",
          destination.sizes());
  if (mayOverlap(a, destination) || mayOverlap(b, destination)) {
    return multiplyInto(destination, apartFrom(a, destination), apartFrom(b, destination),
                        {.scale = scale, .accumulate = true});
  }
  multiplyInto(destination, a, b, {.scale = scale, .accumulate = true});
}

Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias) {
  requireFloatsOrMixed("linear", {&x, &weight, &bias});
  require(weight.dim() == 2 && x.dim() > 0 && x.size(-1) == weight.size(1), "linear: an input of shape ", x.sizes(),
          " does not fit a weight of shape ", weight.sizes());
  if (bias.defined()) requireShape("linear", "the bias", bias, {weight.size(0)});
  if (!bias.isContiguous()) return linear(x, weight, bias.contiguous());
  if (x.dim() == 1) return linear(x.unsqueeze(0), weight, bias)[0];
  Shape sizes = x.sizes();
  sizes.back() = weight.size(0);
  Tensor y = empty(sizes, productType(x, weight), x.device());
  multiplyInto(y, x, weight.t(), {.bias = bias.defined() ? &bias : nullptr});
  return y;
}

void matmulBackward(const Tensor& gradOutput, const Tensor& a, const Tensor& b, const Tensor& gradA, GradMode modeA,
                    const Tensor& gradB, GradMode modeB) {
  const Matrices m("matmulBackward", a, b);
  requireShape("matmulBackward", "gradOutput", gradOutput, m.resultSizes);
  requireProductTypes("matmulBackward", a, gradOutput);
  requireDestination("gradA", gradA, modeA, a);
  requireDestination("gradB", gradB, modeB, b);

  const auto apart = [&](Tensor source) {
    if (modeA != GradMode::Skip) source = apartFrom(source, gradA);
    return modeB != GradMode::Skip ? apartFrom(source, gradB) : source;
  };
  const Tensor dy = apart(gradOutput.view(m.productSizes));
  const Tensor left = apart(m.a).transpose(-2, -1);
  const Tensor right = apart(m.b).transpose(-2, -1);
  if (modeA != GradMode::Skip) multiplyInto(gradA.view(m.a.sizes()), dy, right, {.accumulate = modeA == GradMode::Add});
  if (modeB != GradMode::Skip) multiplyInto(gradB.view(m.b.sizes()), left, dy, {.accumulate = modeB == GradMode::Add});
}

}  // namespace wick
