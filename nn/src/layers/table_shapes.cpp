#include "module/checks.h"
#include "module/values.h"

#include <wick/nn/table_shapes.h>
#include <wick/tensor.h>

namespace wick::nn {
namespace {

/// The first of `length` entries from `offset`, counted from 0.
size_t firstEntry(const Value& input, int64_t offset, int64_t length) {
  const auto size = static_cast<int64_t>(input.size());
  const int64_t first = offset < 0 ? offset + size : offset;
  if (first < 0 || first > size - length)
    fail("the table ", shapeOf(input), " has no ", length, " entries from ", offset);
  return first;
}

/// The input's gradient: `gradients` from entry `first` on, and zeros elsewhere.
Table withZerosAround(const Value& input, size_t first, const Table& gradients) {
  Table all;
  for (size_t i = 0; i < input.size(); ++i)
    all.push_back(i >= first && i - first < gradients.size() ? gradients[i - first] : zeroGradientFor(input[i]));
  return all;
}

}  // namespace

void JoinTable::declare(Fields& f) {
  f.option("dimension", dimension);
  f.option("nInputDims", nInputDims);
}

Value JoinTable::updateOutput(const Value& input) {
  return cat(tensorsOf(input), pastBatch(dimension, input[0], nInputDims));
}

Value JoinTable::updateGradInput(const Value& input, const Value& gradOutput) {
  const int64_t dim = pastBatch(dimension, input[0], nInputDims);
  int64_t end = 0;
  return mapTensors(input, [&](const Tensor& x) {
    end += x.size(dim);
    return gradOutput.tensor().narrow(dim, end - x.size(dim), x.size(dim));
  });
}

void SplitTable::declare(Fields& f) {
  f.option("dimension", dimension);
  f.option("nInputDims", nInputDims);
}

Value SplitTable::updateOutput(const Value& input) { return slicesOf(input, pastBatch(dimension, input, nInputDims)); }

Value SplitTable::updateGradInput(const Value& input, const Value& gradOutput) {
  return gradOutput.size() == 0 ? zerosLike(input) : stackTable(gradOutput, pastBatch(dimension, input, nInputDims));
}

Value SelectTable::updateOutput(const Value& input) { return input[firstEntry(input, index, 1)]; }

Value SelectTable::updateGradInput(const Value& input, const Value& gradOutput) {
  return withZerosAround(input, firstEntry(input, index, 1), Table{gradOutput});
}

NarrowTable::NarrowTable(int64_t offset, int64_t length) : offset(offset), length(length) {
  requirePositive("NarrowTable", "length", length);
}

void NarrowTable::declare(Fields& f) {
  f.option("offset", offset);
  f.option("length", length);
}

Value NarrowTable::updateOutput(const Value& input) {
  const size_t first = firstEntry(input, offset, length);
  Table entries;
  for (int64_t i = 0; i < length; ++i) entries.push_back(input[first + i]);
  return entries;
}

Value NarrowTable::updateGradInput(const Value& input, const Value& gradOutput) {
  return withZerosAround(input, firstEntry(input, offset, length), gradOutput.table());
}

Value FlattenTable::updateOutput(const Value& input) {
  Table flat;
  forEachTensor(input, [&](const Tensor& x) { flat.push_back(x); });
  return flat;
}

Value FlattenTable::updateGradInput(const Value& input, const Value& gradOutput) {
  size_t next = 0;
  return mapTensors(input, [&](const Tensor& /*x*/) { return gradOutput[next++].tensor(); });
}

}  // namespace wick::nn
