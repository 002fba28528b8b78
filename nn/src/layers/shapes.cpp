#include "module/checks.h"

#include <wick/nn/shapes.h>
#include <wick/tensor/factories.h>

#include <algorithm>

namespace wick::nn {

void Select::declare(Fields& f) {
  f.option("dimension", dimension);
  f.option("index", index);
}

Value Select::updateOutput(const Value& input) { return input.tensor().select(dimension, index); }

Value Select::updateGradInput(const Value& input, const Value& gradOutput) {
  Tensor gradInput = zerosLike(input);
  gradInput.select(dimension, index).copy(gradOutput);
  return gradInput;
}

Transpose::Transpose(std::vector<Shape> permutations) : permutations(std::move(permutations)) {
  for (const Shape& pair : this->permutations)
    require(pair.size() == 2, "Transpose: ", pair, " is not a pair of dimensions");
}

void Transpose::declare(Fields& f) { f.option("permutations", permutations); }

InputForm Transpose::inputForm() const {
  // A dimension that counts from the end is judged as in a sequence, which has three.
  const auto moves = [](const Shape& pair) { return pair[0] != pair[1] && std::min(pair[0], pair[1]) < 2; };
  return {.movesSteps = std::any_of(permutations.begin(), permutations.end(), moves)};
}

Value Transpose::updateOutput(const Value& input) {
  Tensor x = input;
  for (const Shape& pair : permutations) x = x.transpose(pair[0], pair[1]);
  return x;
}

Value Transpose::updateGradInput(const Value& /*input*/, const Value& gradOutput) {
  Tensor dy = gradOutput;
  for (size_t i = permutations.size(); i > 0; --i) dy = dy.transpose(permutations[i - 1][0], permutations[i - 1][1]);
  return dy;
}

void Narrow::declare(Fields& f) {
  f.option("dimension", dimension);
  f.option("offset", offset);
  f.option("length", length);
}

Value Narrow::updateOutput(const Value& input) {
  const int64_t size = input.size(dimension);
  const int64_t start = offset < 0 ? offset + size : offset;
  return input.tensor().narrow(dimension, start, length < 0 ? size + length + 1 - start : length);
}

Value Narrow::updateGradInput(const Value& input, const Value& gradOutput) {
  Tensor gradInput = zerosLike(input);
  Narrow::updateOutput(gradInput).tensor().copy(gradOutput);
  return gradInput;
}

Replicate::Replicate(int64_t nfeatures, int64_t dim, int64_t ndim) : nfeatures(nfeatures), dim(dim), ndim(ndim) {
  requirePositive("Replicate", "nfeatures", nfeatures);
}

void Replicate::declare(Fields& f) {
  f.option("nfeatures", nfeatures);
  f.option("dim", dim);
  f.option("ndim", ndim);
}

Value Replicate::updateOutput(const Value& input) {
  const int64_t place = dim >= 0 && ndim > 0 && input.tensor().dim() > ndim ? dim + 1 : dim;
  const Tensor x = input.tensor().unsqueeze(place);
  Shape sizes = x.sizes();
  sizes[x.wrapDim(place)] = nfeatures;
  return x.expand(sizes);
}

Value Replicate::updateGradInput(const Value& input, const Value& gradOutput) {
  return sum(gradOutput, dim >= 0 && ndim > 0 && input.tensor().dim() > ndim ? dim + 1 : dim);
}

Value Index::updateOutput(const Value& input) {
  requireTableOf(input, 2, "Table{x, indices}");
  return indexSelect(input[0], dimension, input[1]);
}

Value Index::updateGradInput(const Value& input, const Value& gradOutput) {
  const Tensor gradX = zerosLike(input[0]);
  indexAdd(gradX, dimension, input[1], gradOutput);
  return Table{gradX, zerosLike(input[1])};
}

}  // namespace wick::nn
