#include "module/checks.h"

#include <wick/nn/reductions.h>
#include <wick/tensor.h>

namespace wick::nn {
namespace {

Tensor toChosen(const Tensor& gradOutput, const Tensor& input, int64_t dimension, const Tensor& chosen) {
  Tensor gradInput = zerosLike(input);
  scatterAdd(gradInput, dimension, chosen, gradOutput.unsqueeze(dimension));
  return gradInput;
}

}  // namespace

void Reduction::declare(Fields& f) {
  f.option("dimension", dimension);
  f.option("nInputDims", nInputDims);
}

int64_t Reduction::dimOf(const Value& input) const { return pastBatch(dimension, input, nInputDims); }

void Sum::declare(Fields& f) {
  Reduction::declare(f);
  f.option("sizeAverage", sizeAverage);
  f.option("squeeze", squeeze);
}

Value Sum::updateOutput(const Value& input) {
  return sizeAverage ? mean(floats(input), dimOf(input), !squeeze) : sum(floats(input), dimOf(input), !squeeze);
}

// A tensor of its own, not an expanded view, so that its holder can write to it.
Value Sum::updateGradInput(const Value& input, const Value& gradOutput) {
  const int64_t dim = dimOf(input);
  const Tensor dy = squeeze ? gradOutput.tensor().unsqueeze(dim) : gradOutput.tensor();
  return (sizeAverage ? dy / static_cast<double>(input.size(dim)) : dy).expand(input.sizes()).clone();
}

Value Max::updateOutput(const Value& input) { return max(floats(input), dimOf(input)); }
Value Max::updateGradInput(const Value& input, const Value& gradOutput) {
  return toChosen(gradOutput, input, dimOf(input), argmax(input, dimOf(input), true));
}

Value Min::updateOutput(const Value& input) { return min(floats(input), dimOf(input)); }
Value Min::updateGradInput(const Value& input, const Value& gradOutput) {
  return toChosen(gradOutput, input, dimOf(input), argmin(input, dimOf(input), true));
}

}  // namespace wick::nn
