#include "layers/affine.h"
#include "layers/cosine.h"

#include <wick/nn/distances.h>

#include <cmath>

namespace wick::nn {
namespace {

/// Rows scaled to length 1. A row of zeros stays zero.
struct UnitRows {
  explicit UnitRows(const Tensor& x) : lengths(sqrt(dotRows(x, x)) + 1e-12), rows(x / lengths) {}
  Tensor backward(const Tensor& gradient) const { return (gradient - rows * dotRows(gradient, rows)) / lengths; }

  Tensor lengths, rows;
};

Tensor distanceOf(const Tensor& difference, double p) {
  if (p == 2) return sqrt(dotRows(difference, difference));
  return p == 1 ? sum(abs(difference), -1, true) : pow(sum(pow(abs(difference), p), -1, true), 1 / p);
}

}  // namespace

Cosine::Cosine(int64_t inputSize, int64_t outputSize) : inputSize(inputSize), outputSize(outputSize) {
  makeParameters(checkedSize("Cosine", {outputSize, inputSize}), {}, outputSize);
}

void Cosine::declare(Fields& f) {
  f.option("inputSize", inputSize);
  f.option("outputSize", outputSize);
  f.parameter("weight", weight, gradWeight);
}

Value Cosine::updateOutput(const Value& input) {
  return linear(UnitRows(requireRows(input, inputSize, weight)).rows, UnitRows(weight).rows);
}

Value Cosine::updateGradInput(const Value& input, const Value& gradOutput) {
  return needsGradInput() ? UnitRows(input).backward(matmul(gradOutput, UnitRows(weight).rows)) : Tensor();
}

void Cosine::accGradParameters(const Value& input, const Value& gradOutput, double scale) {
  const Tensor gradient = zerosLike(weight);
  addLinearGradients(gradient, {}, UnitRows(input).rows, gradOutput, scale);
  gradWeight += UnitRows(weight).backward(gradient);
}

Euclidean::Euclidean(int64_t inputSize, int64_t outputSize) : inputSize(inputSize), outputSize(outputSize) {
  makeParameters(checkedSize("Euclidean", {inputSize, outputSize}), {}, inputSize);
}

void Euclidean::declare(Fields& f) {
  f.option("inputSize", inputSize);
  f.option("outputSize", outputSize);
  f.parameter("weight", weight, gradWeight);
  f.scratch("distances", distances_);
}

// From the differences: |x|² - 2 x · w + |w|² would lose a small distance between long vectors.
Value Euclidean::updateOutput(const Value& input) {
  const Tensor differences = requireRows(input, inputSize, weight).unsqueeze(-1) - weight;
  return distances_ = sqrt(sum(differences *= differences, -2));
}

/// The gradient of each difference, (..., inputSize, outputSize).
Tensor Euclidean::pulls(const Tensor& x, const Tensor& gradOutput) const {
  requireSaved(distances_.defined());
  return (x.unsqueeze(-1) - weight) *= (gradOutput / (distances_ + (distances_ == 0))).unsqueeze(-2);
}

Value Euclidean::updateGradInput(const Value& input, const Value& gradOutput) {
  return needsGradInput() ? sum(pulls(input, gradOutput), -1) : Tensor();
}

void Euclidean::accGradParameters(const Value& input, const Value& gradOutput, double scale) {
  gradWeight.add(sumTo(pulls(input, gradOutput), weight.sizes()), -scale);
}

Value CosineDistance::updateOutput(const Value& input) {
  requireAlikePair(input);
  return RowCosines(input).value();
}

Value CosineDistance::updateGradInput(const Value& input, const Value& gradOutput) {
  return RowCosines(input).backward(gradOutput);
}

PairwiseDistance::PairwiseDistance(double p) : p(p) {
  require(p >= 1 && std::isfinite(p), "PairwiseDistance: p must be finite and at least 1, but it is ", p);
}

Value PairwiseDistance::updateOutput(const Value& input) {
  requireAlikePair(input);
  return distanceOf(input[0].tensor() - input[1].tensor(), p).select(-1, 0);
}

Value PairwiseDistance::updateGradInput(const Value& input, const Value& gradOutput) {
  const Tensor difference = input[0].tensor() - input[1].tensor();
  const Tensor distance = distanceOf(difference, p);
  const Tensor share = difference / (distance + (distance == 0));
  const Tensor gradA = (p == 2 ? share : sign(share) * pow(abs(share), p - 1)) * gradOutput.tensor().unsqueeze(-1);
  return Table{gradA, -gradA};
}

}  // namespace wick::nn
