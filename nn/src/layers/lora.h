#pragma once

#include "module/adapter.h"

namespace wick::nn {

/// Makes its layer compute with W + scale B A in place of the matrix W, which is the layer's parameter `target`.
class LoRA : public Layer<LoRA, Adapter> {
 public:
  LoRA(std::string target, const Tensor& a, const Tensor& b, double scale);

  void declare(Fields& f);
  void reset() override;
  std::string label() const override;
  Value forwardAround(Module& layer, const Value& input, Continuation<> forward) override;
  Value backwardAround(Module& layer, const Value& input, const Value& gradOutput, const Pass& pass,
                       Continuation<const Pass&> backward) override;
  /// W + scale B A.
  Tensor merged(const Module& layer) const;

  std::string target;
  double scale;
  Tensor a, gradA;  ///< (rank, W's columns)
  Tensor b, gradB;  ///< (W's rows, rank)
};

}  // namespace wick::nn
