#pragma once

#include "core/matrix_product.h"
#include "runtime/stream.h"

namespace wick::gpu {

/// A product and its bias in one call of cuBLASLt. The bias has the dtype of c, which is row-major. Returns false if
/// the switch is off, or cuBLASLt is missing or has no algorithm for it.
bool multiplyWithBias(Stream& stream, const MatrixProduct& product);

}  // namespace wick::gpu
