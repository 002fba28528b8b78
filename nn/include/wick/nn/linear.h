#pragma once

#include <wick/nn/weighted.h>

namespace wick::nn {

/// y = x · weightᵀ + bias, from (..., inputSize) to (..., outputSize). `weight` is (outputSize, inputSize).
class WICK_EXPORT Linear : public Layer<Linear, Weighted> {
 public:
  Linear(int64_t inputSize, int64_t outputSize, bool bias = true);
  /// Drops the bias.
  Linear& noBias() &;
  Linear&& noBias() && { return std::move(noBias()); }

  void declare(Fields& f);
  std::string label() const override;
  Value updateOutput(const Value& input) override;
  InputForm inputForm() const override { return {.sizes = {InputForm::kBatch, inputSize}, .onlyTensor = true}; }
  Value updateGradInput(const Value& input, const Value& gradOutput) override;
  void accGradParameters(const Value& input, const Value& gradOutput, double scale) override;
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Wanted); }

  int64_t inputSize, outputSize;

 private:
  int64_t outline(detail::Outline& o, int64_t input) override;
  void expressOnTape(detail::Expression& e) const override;
};

/// y = x · weight + bias, where `weight` is (inputSize, outputSize). It can `share` the weight of a
/// Linear(outputSize, inputSize), as the decoder of an autoencoder does.
class WICK_EXPORT TransposedLinear : public Layer<TransposedLinear, Weighted> {
 public:
  TransposedLinear(int64_t inputSize, int64_t outputSize, bool bias = true);

  void declare(Fields& f);
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;
  void accGradParameters(const Value& input, const Value& gradOutput, double scale) override;
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Wanted); }

  int64_t inputSize, outputSize;

 private:
  void expressOnTape(detail::Expression& e) const override;
};

/// y[k] = aᵀ · weight[k] · b + bias[k], from Table{a, b} of (..., inputSize1) and (..., inputSize2) to (...,
/// outputSize).
class WICK_EXPORT Bilinear : public Layer<Bilinear, Weighted> {
 public:
  Bilinear(int64_t inputSize1, int64_t inputSize2, int64_t outputSize, bool bias = true);

  void declare(Fields& f);
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;
  void accGradParameters(const Value& input, const Value& gradOutput, double scale) override;

  int64_t inputSize1, inputSize2, outputSize;

 private:
  Tensor timesB_;
};

/// The largest of `maxoutNumber` linear functions for each output. `weight` is (maxoutNumber * outputSize, inputSize).
class WICK_EXPORT Maxout : public Layer<Maxout, Weighted> {
 public:
  Maxout(int64_t inputSize, int64_t outputSize, int64_t maxoutNumber);

  void declare(Fields& f);
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;
  void accGradParameters(const Value& input, const Value& gradOutput, double scale) override;

  int64_t inputSize, outputSize, maxoutNumber;

 private:
  Tensor toWinners(const Tensor& gradOutput) const;

  Tensor winners_;
};

}  // namespace wick::nn
