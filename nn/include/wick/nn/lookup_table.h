#pragma once

#include <wick/nn/module.h>

namespace wick::nn {

/// Replaces each index with that row of `weight`: integers (...) become (..., nOutput). `weight` is (nIndex, nOutput),
/// drawn from the standard normal distribution. The input's gradient is zero. Row `paddingValue`, if that is not -1,
/// starts as zeros and gets no gradient.
class WICK_EXPORT LookupTable : public Layer<LookupTable> {
 public:
  LookupTable(int64_t nIndex, int64_t nOutput, int64_t paddingValue = -1);

  void declare(Fields& f);
  void reset() override { reset(1); }
  void reset(double stdv);
  std::string label() const override;
  Value updateOutput(const Value& input) override;
  InputForm inputForm() const override { return {.onlyTensor = true, .indices = true}; }
  Value updateGradInput(const Value& input, const Value& gradOutput) override;
  void accGradParameters(const Value& input, const Value& gradOutput, double scale) override;

  int64_t nIndex, nOutput, paddingValue;
  Tensor weight, gradWeight;
};

/// Integers (...) become (..., outputSize), with 1 at the index and 0 elsewhere. `to` sets the result's dtype.
class WICK_EXPORT OneHot : public Layer<OneHot> {
 public:
  explicit OneHot(int64_t outputSize);

  void declare(Fields& f);
  Value updateOutput(const Value& input) override;
  InputForm inputForm() const override { return {.onlyTensor = true, .indices = true}; }
  Value updateGradInput(const Value& input, const Value& gradOutput) override;

  int64_t outputSize;

 private:
  Tensor one_;  // a buffer, so that the layer has a dtype
};

}  // namespace wick::nn
