// The forms of attention's input.
#pragma once

#include "module/values.h"

namespace wick::nn {

/// One sequence or three, and perhaps a mask.
struct AttentionInput {
  /// Throws unless they are (batch, time, size) with these sizes, and have the dtype and device of `parameter`.
  AttentionInput(const Value& input, const Shape& sizes, const Tensor& parameter);

  bool attendsToItself() const { return key.isSetTo(query); }
  /// The input's gradient, from that of each sequence given and that of a floating mask.
  Value gradientOf(const Tensors& gradSequences, const Tensor& gradMask) const;

  Tensor query, key, value;
  bool oneSequence;
  Tensor padding;  ///< integers (batch, keys), or undefined
  Tensor mask;     ///< of rank 4, or undefined

 private:
  void takeMask(const Tensor& given);

  bool hasMasks_ = false;
  Value masks_;
};

}  // namespace wick::nn
