#include "module/checks.h"

#include <wick/nn/dropout.h>
#include <wick/tensor/arithmetic.h>
#include <wick/tensor/factories.h>

#include <algorithm>

namespace wick::nn {

Dropout::Dropout(double p, bool v1, bool /*inplace*/) : p(p), v1(v1) {
  require(p >= 0 && p < 1, "Dropout: p must be at least 0 and below 1, but it is ", p);
}

void Dropout::declare(Fields& f) {
  f.option("p", p);
  f.option("v1", v1);
  f.scratch("noise", noise_);
}

std::string Dropout::label() const { return message(typeName(), "(", p, v1 ? ", v1)" : ")"); }

Value Dropout::updateOutput(const Value& input) {
  const Tensor& x = input.tensor();
  requireFloating(x);
  require(imageRank() == 0 || x.dim() == imageRank() + 1 || x.dim() == imageRank() + 2, "the input must be planes of ",
          imageRank(), " dimensions, with or without a batch, but its shape is ", x.sizes());
  noise_ = {};
  if (p == 0 || (!isTraining() && !v1)) return x;
  // In BFloat16, the factor would be off by up to 0.4%, and always to the same side.
  const DType dtype = parameterType(x.dtype());
  if (isTraining()) {
    Shape sizes = x.sizes();
    std::fill(sizes.end() - imageRank(), sizes.end(), 1);
    noise_ = empty(sizes, dtype, x.device());
    fillBernoulli(noise_, 1 - p, v1 ? 1 : 1 / (1 - p), generator());
  } else {
    noise_ = full({}, 1 - p, dtype, x.device());
  }
  return x * noise_;
}

Value Dropout::updateGradInput(const Value& /*input*/, const Value& gradOutput) {
  return noise_.defined() ? gradOutput.tensor() * noise_ : gradOutput.tensor();
}

}  // namespace wick::nn
