// Matrix products of Vars.
#include "tape/operation.h"

#include <wick/tensor.h>

#include <tuple>

namespace wick {
namespace {

/// `sumTo(matmul(a, b), sizes)`. Unless it must be recorded, the products that are summed are never stored.
Var productSummedTo(const Var& a, const Var& b, const Shape& sizes) {
  if (a.dim() == 2 && b.dim() == 2) return matmul(a, b);
  if (!a.isConstant() || !b.isConstant()) return sumTo(matmul(a, b), sizes);
  Tensor total = zeros(sizes, a.dtype(), a.device());
  addMatmul(total, a.value(), b.value());
  return total;
}

Var gradientOfMatmul(const Step& s) {
  Var a = s.x(0);
  Var b = s.x(1);
  Var dy = s.dy;
  if (b.dim() == 1) std::tie(b, dy) = std::pair(b.unsqueeze(-1), dy.unsqueeze(-1));
  if (a.dim() == 1) std::tie(a, dy) = std::pair(a.unsqueeze(0), dy.unsqueeze(-2));
  const Var gradient = s.i == 0 ? productSummedTo(dy, b.transpose(-2, -1), a.sizes())
                                : productSummedTo(a.transpose(-2, -1), dy, b.sizes());
  return s.sizes().rank() == 1 ? gradient.reshape(s.sizes()) : gradient;
}

Var gradientOfLinear(const Step& s) {
  if (s.i != 1) return s.i == 0 ? matmul(s.dy, s.x(1)) : s.dy;
  if (s.dy.dim() == 1) return s.dy.unsqueeze(1) * s.x(0);
  return productSummedTo(s.dy.transpose(-2, -1), s.x(0), s.sizes());
}

}  // namespace

Var matmul(const Var& a, const Var& b) {
  return record(matmul(a.value(), b.value()), {&a, &b}, Keep::Operands, gradientOfMatmul);
}

Var linear(const Var& x, const Var& weight, const Var& bias) {
  return record(linear(x.value(), weight.value(), bias.value()), {&x, &weight, &bias}, Keep::Operands,
                gradientOfLinear);
}

}  // namespace wick
