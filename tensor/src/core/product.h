#pragma once

#include <wick/tensor/tensor.h>

namespace wick {

struct ProductOptions {
  double scale = 1;
  bool accumulate = false;
  const Tensor* bias = nullptr;  ///< (columns) without gaps; only with a row-major c, and without `accumulate`
};

/// c = scale * a · b, for checked operands of rank 2 or more that do not overlap c. Batch dimensions broadcast, and
/// those that c lacks are summed. If any of the three is BFloat16, a and b are rounded to that.
void multiplyInto(const Tensor& c, const Tensor& a, const Tensor& b, const ProductOptions& options = {});

}  // namespace wick
