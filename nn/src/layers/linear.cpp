#include "layers/affine.h"

#include <wick/nn/linear.h>
#include <wick/tensor/matmul.h>
#include <wick/tensor/reductions.h>

namespace wick::nn {
namespace {

/// (..., a * b) as (..., a, b).
Tensor splitLast(const Tensor& x, int64_t a) {
  Shape sizes = withoutLast(x);
  sizes.push_back(a);
  sizes.push_back(x.size(-1) / a);
  return x.view(sizes);
}

/// dy[k] * a[i], as (..., k * i).
Tensor outerRows(const Tensor& dy, const Tensor& a) {
  Shape sizes = a.sizes();
  sizes.back() *= dy.size(-1);
  return (dy.unsqueeze(-1) * a.unsqueeze(-2)).reshape(sizes);
}

}  // namespace

Linear::Linear(int64_t inputSize, int64_t outputSize, bool bias) : inputSize(inputSize), outputSize(outputSize) {
  requirePositive("Linear", "inputSize", inputSize);
  requirePositive("Linear", "outputSize", outputSize);
  makeParameters({outputSize, inputSize}, bias ? Shape{outputSize} : Shape(), inputSize);
}

Linear& Linear::noBias() & {
  removeBias();
  return *this;
}

void Linear::declare(Fields& f) {
  f.option("inputSize", inputSize);
  f.option("outputSize", outputSize);
  declareBiasOption(f);
  Weighted::declare(f);
}

std::string Linear::label() const {
  return message(typeName(), "(", inputSize, " -> ", outputSize, bias.defined() ? ")" : ", no bias)");
}

Value Linear::updateOutput(const Value& input) {
  return linear(requireRows(input.tensor(), inputSize, weight), weight, bias);
}

Value Linear::updateGradInput(const Value& /*input*/, const Value& gradOutput) {
  return needsGradInput() ? matmul(gradOutput.tensor(), weight) : Tensor();
}

void Linear::accGradParameters(const Value& input, const Value& gradOutput, double scale) {
  addLinearGradients(gradWeight, gradBias, input.tensor(), gradOutput.tensor(), scale);
}

TransposedLinear::TransposedLinear(int64_t inputSize, int64_t outputSize, bool bias)
    : inputSize(inputSize), outputSize(outputSize) {
  makeParameters(checkedSize("TransposedLinear", {inputSize, outputSize}), bias ? Shape{outputSize} : Shape(),
                 inputSize);
}

void TransposedLinear::declare(Fields& f) {
  f.option("inputSize", inputSize);
  f.option("outputSize", outputSize);
  declareBiasOption(f);
  Weighted::declare(f);
}

Value TransposedLinear::updateOutput(const Value& input) {
  return linear(requireRows(input, inputSize, weight), weight.t(), bias);
}

Value TransposedLinear::updateGradInput(const Value& /*input*/, const Value& gradOutput) {
  return needsGradInput() ? linear(gradOutput, weight) : Tensor();
}

void TransposedLinear::accGradParameters(const Value& input, const Value& gradOutput, double scale) {
  addLinearGradients(gradWeight, {}, gradOutput, input, scale);
  if (bias.defined()) kernels::addSumTo(gradBias, gradOutput, scale);
}

Bilinear::Bilinear(int64_t inputSize1, int64_t inputSize2, int64_t outputSize, bool bias)
    : inputSize1(inputSize1), inputSize2(inputSize2), outputSize(outputSize) {
  makeParameters(checkedSize("Bilinear", {outputSize, inputSize1, inputSize2}), bias ? Shape{outputSize} : Shape(),
                 inputSize1);
}

void Bilinear::declare(Fields& f) {
  f.option("inputSize1", inputSize1);
  f.option("inputSize2", inputSize2);
  f.option("outputSize", outputSize);
  declareBiasOption(f);
  Weighted::declare(f);
  f.scratch("timesB", timesB_);
}

Value Bilinear::updateOutput(const Value& input) {
  requireTableOf(input, 2, "Table{a, b}");
  const Tensor& a = requireRows(input[0].tensor(), inputSize1, weight);
  const Tensor& b = requireRows(input[1].tensor(), inputSize2, weight);
  if (withoutLast(a) != withoutLast(b)) fail("a and b must have the same samples, but the input is ", shapeOf(input));
  timesB_ = splitLast(linear(b, weight.view({-1, inputSize2})), outputSize);
  const Tensor y = matmul(timesB_, a.unsqueeze(-1)).select(-1, 0);
  return bias.defined() ? y += bias : y;
}

Value Bilinear::updateGradInput(const Value& input, const Value& gradOutput) {
  requireSaved(timesB_.defined());
  if (!needsGradInput()) return {};
  return Table{matmul(gradOutput.tensor().unsqueeze(-2), timesB_).select(-2, 0),
               matmul(outerRows(gradOutput, input[0]), weight.view({-1, inputSize2}))};
}

void Bilinear::accGradParameters(const Value& input, const Value& gradOutput, double scale) {
  addLinearGradients(gradWeight.view({-1, inputSize2}), {}, input[1], outerRows(gradOutput, input[0]), scale);
  if (bias.defined()) kernels::addSumTo(gradBias, gradOutput, scale);
}

Maxout::Maxout(int64_t inputSize, int64_t outputSize, int64_t maxoutNumber)
    : inputSize(inputSize), outputSize(outputSize), maxoutNumber(maxoutNumber) {
  const int64_t rows = checkedSize("Maxout", {inputSize, outputSize, maxoutNumber}).nElement() / inputSize;
  makeParameters({rows, inputSize}, {rows}, inputSize);
}

void Maxout::declare(Fields& f) {
  f.option("inputSize", inputSize);
  f.option("outputSize", outputSize);
  f.option("maxoutNumber", maxoutNumber);
  Weighted::declare(f);
  f.scratch("winners", winners_);
}

Value Maxout::updateOutput(const Value& input) {
  const Tensor pieces = splitLast(linear(requireRows(input.tensor(), inputSize, weight), weight, bias), maxoutNumber);
  winners_ = argmax(pieces, -2, true);
  return gather(pieces, -2, winners_).select(-2, 0);
}

Tensor Maxout::toWinners(const Tensor& gradOutput) const {
  requireSaved(winners_.defined());
  Shape sizes = gradOutput.sizes();
  sizes.back() *= maxoutNumber;
  Tensor gradient = zeros(sizes, gradOutput.dtype(), gradOutput.device());
  scatterAdd(splitLast(gradient, maxoutNumber), -2, winners_, gradOutput.unsqueeze(-2));
  return gradient;
}

Value Maxout::updateGradInput(const Value& /*input*/, const Value& gradOutput) {
  return needsGradInput() ? matmul(toWinners(gradOutput), weight) : Tensor();
}

void Maxout::accGradParameters(const Value& input, const Value& gradOutput, double scale) {
  addLinearGradients(gradWeight, gradBias, input, toWinners(gradOutput), scale);
}

}  // namespace wick::nn
