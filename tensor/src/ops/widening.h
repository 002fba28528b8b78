// Back ends compute in Float32, Float64 and Int64. Other operands are converted a piece at a time, so that an operation
// on bytes does not need eight times their memory.
#pragma once

#include "core/backend.h"

#include <cmath>

namespace wick {

constexpr DType wideOf(DType dtype) { return isFloating(dtype) ? dtype : DType::Int64; }
constexpr DType floatingOf(DType dtype) { return isFloating(dtype) ? dtype : DType::Float32; }

/// One of the boxes of bounded size that cover a tensor: `for (Piece p(x); p.exists(); p.advance())`. Along each
/// dimension, they come in ascending order.
class Piece {
 public:
  explicit Piece(const Tensor& whole) : Piece(whole, -1) {}
  /// These pieces are long in `dim`, and at least `shortest` unless they are the last.
  Piece(const Tensor& whole, int64_t dim, int64_t shortest = 0);

  bool exists() const { return exists_; }
  void advance();
  int64_t start(int64_t dim) const { return starts_[dim]; }

  /// This piece of `x`, which broadcasts to the whole. A dimension of size 1 stays as it is.
  Tensor of(const Tensor& x) const { return across(x, -1); }
  /// Likewise, but with all of `dim`.
  Tensor across(const Tensor& x, int64_t dim) const;

 private:
  Shape sizes_;
  Shape order_;
  Shape starts_;
  Shape lengths_;
  bool exists_;
};

/// Runs a formula of one output in the dtype `computed`. The operands have any dtypes, and are not checked.
void mapInPieces(DType computed, Formula formula, const Tensor& output, std::initializer_list<const Tensor*> inputs,
                 const Constants& constants);
/// Likewise into a new tensor of the dtype `result`. It refuses dtypes that are only for storage, and shapes that do
/// not broadcast.
Tensor mapAs(const char* operation, DType computed, DType result, Formula formula,
             std::initializer_list<const Tensor*> inputs, const Constants& constants = {});
inline Tensor mapAs(const char* operation, DType result, Formula formula, std::initializer_list<const Tensor*> inputs,
                    const Constants& constants = {}) {
  return mapAs(operation, wideOf(result), result, formula, inputs, constants);
}

/// Whether `value` is an Int64.
inline bool isWhole(double value) { return value == std::trunc(value) && std::abs(value) < 0x1p63; }

struct IntegerRange {
  int64_t lowest;
  int64_t highest;
};
IntegerRange rangeOf(DType dtype);

/// Whether the integer `dtype` holds x * scale + shift, for integer `x`. It reads `x` only if its dtype leaves a doubt.
bool fitsIn(DType dtype, const Tensor& x, double scale = 1, double shift = 0);
/// These throw if `destination` is an integer tensor, and what is to be written to it is not whole, or does not fit.
void requireWhole(const char* operation, const Tensor& destination, bool whole);
void requireFit(const char* operation, const Tensor& destination, bool fits);

}  // namespace wick
