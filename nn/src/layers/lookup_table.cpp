#include "module/checks.h"

#include <wick/nn/lookup_table.h>
#include <wick/tensor/factories.h>
#include <wick/tensor/indexing.h>

namespace wick::nn {
namespace {

Tensor flat(const Tensor& indices) { return indices.reshape({indices.nElement()}); }

}  // namespace

LookupTable::LookupTable(int64_t nIndex, int64_t nOutput, int64_t paddingValue)
    : nIndex(nIndex), nOutput(nOutput), paddingValue(paddingValue) {
  requirePositive("LookupTable", "nIndex", nIndex);
  requirePositive("LookupTable", "nOutput", nOutput);
  require(paddingValue >= -1 && paddingValue < nIndex, "LookupTable: paddingValue must be one of the ", nIndex,
          " indices or -1, but it is ", paddingValue);
  weight = empty({nIndex, nOutput});
  gradWeight = zerosLike(weight);
  reset(1);
}

void LookupTable::declare(Fields& f) {
  f.option("nIndex", nIndex);
  f.option("nOutput", nOutput);
  f.option("paddingValue", paddingValue);
  f.parameter("weight", weight, gradWeight);
}

void LookupTable::reset(double stdv) {
  fillNormal(weight, 0, stdv);
  if (paddingValue >= 0) weight[paddingValue].zero();
}

std::string LookupTable::label() const { return message(typeName(), "(", nIndex, " -> ", nOutput, ")"); }

Value LookupTable::updateOutput(const Value& input) {
  Shape sizes = input.sizes();
  sizes.push_back(nOutput);
  return indexSelect(weight, 0, flat(input)).view(sizes);
}

Value LookupTable::updateGradInput(const Value& input, const Value& /*gradOutput*/) {
  return needsGradInput() ? zerosLike(input) : Tensor();
}

void LookupTable::accGradParameters(const Value& input, const Value& gradOutput, double scale) {
  const Tensor indices = flat(input);
  const Tensor kept = paddingValue >= 0 ? gradWeight[paddingValue].clone() : Tensor();
  indexAdd(gradWeight, 0, indices, gradOutput.tensor().reshape({indices.size(0), nOutput}), scale);
  if (kept.defined()) gradWeight[paddingValue].copy(kept);
}

OneHot::OneHot(int64_t outputSize) : outputSize(outputSize), one_(ones({1})) {
  requirePositive("OneHot", "outputSize", outputSize);
}

void OneHot::declare(Fields& f) {
  f.option("outputSize", outputSize);
  f.buffer("one", one_);
}

Value OneHot::updateOutput(const Value& input) {
  const Tensor indices = input.tensor().unsqueeze(-1);
  Shape sizes = indices.sizes();
  sizes.back() = outputSize;
  Tensor y = zeros(sizes, one_.dtype(), one_.device());
  scatterAdd(y, -1, indices, one_.expand(indices.sizes()));
  return y;
}

Value OneHot::updateGradInput(const Value& input, const Value& /*gradOutput*/) { return zerosLike(input); }

}  // namespace wick::nn
