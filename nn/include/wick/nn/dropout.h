#pragma once

#include <wick/nn/module.h>

namespace wick::nn {

/// In training, zeroes each element with probability `p` and scales the others by 1 / (1 - p). In evaluation it does
/// nothing. With `v1`, as in the first paper, it is evaluation that scales, by 1 - p.
class WICK_EXPORT Dropout : public Layer<Dropout> {
 public:
  explicit Dropout(double p = 0.5, bool v1 = false, bool inplace = false);

  void declare(Fields& f);
  std::string label() const override;
  Value updateOutput(const Value& input) override;
  InputForm inputForm() const override { return {.onlyTensor = true, .anyShape = imageRank() == 0}; }
  Value updateGradInput(const Value& input, const Value& gradOutput) override;
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Accepted); }

  double p;
  bool v1;

 private:
  void expressOnTape(detail::Expression& e) const override;
  /// The input's last dimensions, which are dropped together.
  virtual int64_t imageRank() const { return 0; }

  Tensor noise_;  // what the latest input was multiplied by; undefined for 1
};

/// Drops whole planes of (batch, planes, height, width). As in Torch7, it is evaluation that scales unless `v1` is
/// false.
class WICK_EXPORT SpatialDropout : public Layer<SpatialDropout, Dropout> {
 public:
  explicit SpatialDropout(double p = 0.5) : Layer(p, true) {}

 private:
  int64_t imageRank() const override { return 2; }
};

/// Likewise for (batch, planes, time, height, width).
class WICK_EXPORT VolumetricDropout : public Layer<VolumetricDropout, Dropout> {
 public:
  explicit VolumetricDropout(double p = 0.5) : Layer(p, true) {}

 private:
  int64_t imageRank() const override { return 3; }
};

}  // namespace wick::nn
