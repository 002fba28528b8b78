#include "core/layout.h"
#include "cpu/blas.h"
#include "ops/operands.h"

#include <wick/armadillo.h>
#include <wick/tensor/arithmetic.h>
#include <wick/tensor/random.h>

#include <armadillo>

namespace wick {
namespace {

/// Armadillo and LAPACK's workspaces do not come from our allocator, whose failures are Errors already.
template <class Body>
auto withinMemory(const char* operation, const Tensor& a, const Body& body) {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    fail(operation, ": out of memory for a matrix of shape ", a.sizes());
  }
}

/// `call` returns whether it succeeded.
template <class Call>
void callLapack(const char* operation, const Tensor& a, const char* failure, const Call& call) {
  const BlasTicket ticket;
  require(withinMemory(operation, a, call), operation, ": ", failure);
}

arma::mat operand(const char* operation, const Tensor& x) {
  requireFloats(operation, {&x});
  require(x.device().isCpu(), operation, ": this runs on the CPU only, but the tensor is on ", x.device());
  require(x.dim() == 2 && x.nElement() > 0, operation,
          ": the operand must be a matrix with elements, but its shape is ", x.sizes());
  arma::mat matrix = withinMemory(operation, x, [&] { return toArmadillo<double>(x); });
  require(matrix.is_finite(), operation, ": the matrix holds NaN or infinity");
  return matrix;
}

Tensor result(arma::mat& matrix, DType dtype) {
  const Tensor view = fromArmadillo(matrix);
  return empty(view.sizes(), dtype).copy(view);
}

}  // namespace

Tensor solve(const Tensor& a, const Tensor& b) {
  if (b.dim() == 1) return solve(a, b.unsqueeze(1)).select(1, 0);
  requireFloats("solve", {&a, &b});
  const arma::mat left = operand("solve", a);
  const arma::mat right = operand("solve", b);
  require(a.size(0) == b.size(0), "solve: the shapes ", a.sizes(), " and ", b.sizes(), " differ in their rows");
  arma::mat x;
  callLapack("solve", a, "the matrix is singular",
             [&] { return arma::solve(x, left, right, arma::solve_opts::no_approx); });
  return result(x, a.dtype());
}

QR qr(const Tensor& a) {
  const arma::mat matrix = operand("qr", a);
  arma::mat q;
  arma::mat r;
  callLapack("qr", a, "the decomposition failed", [&] { return arma::qr_econ(q, r, matrix); });
  return {result(q, a.dtype()), result(r, a.dtype())};
}

SVD svd(const Tensor& a) {
  const arma::mat matrix = operand("svd", a);
  arma::mat u;
  arma::vec s;
  arma::mat v;
  callLapack("svd", a, "the decomposition did not converge", [&] { return arma::svd_econ(u, s, v, matrix); });
  return {result(u, a.dtype()), result(s, a.dtype()).select(1, 0), result(v, a.dtype())};
}

void fillOrthogonal(const Tensor& x, double gain) {
  requireWritable("fillOrthogonal", x);
  require(x.dim() >= 2 && isFloating(x.dtype()),
          "fillOrthogonal: the tensor must be floating and of rank 2 or more, but it is ", x.dtype(), " ", x.sizes());
  if (x.nElement() == 0) return;
  const int64_t rows = x.size(0);
  const int64_t columns = x.nElement() / rows;
  const int64_t rank = std::min(rows, columns);
  const auto [q, r] = qr(randn({std::max(rows, columns), rank}, DType::Float64));
  // With the signs of r's diagonal taken out, every orthogonal matrix is as likely.
  const Tensor tall = q * (sign(r.asStrided({rank}, {rank + 1}, 0)) * gain);
  x.copy((rows >= columns ? tall : tall.t()).reshape(x.sizes()));
}

}  // namespace wick
