// The kernels of a Predictor, which run on the CPU.
#pragma once

#include <wick/kernels/window.h>
#include <wick/tensor/tensor.h>

#include <cmath>
#include <memory>

namespace wick::detail {

/// clamp(filters(x) * scale + bias + addend), by weights that never change. Each form of them is made at the first call
/// that needs it, and never in a MemoryPool. Any number of threads may call it, and only making a form takes a lock.
class WICK_EXPORT PackedFilters {
 public:
  struct Definition {
    Tensor weight;      ///< (out, in / groups, window...)
    Tensor scale = {};  ///< (out), or undefined, like the bias
    Tensor bias = {};
    kernels::Window window = {};  ///< without one it is a matrix product on the last dimension
    int64_t groups = 1;
    double low = -HUGE_VAL;
    double high = HUGE_VAL;
  };
  enum class Method { Cheapest, Padded, InPlace, SmallTiles, LargeTiles };

  explicit PackedFilters(const Definition& definition);
  PackedFilters(const PackedFilters&) = delete;
  PackedFilters& operator=(const PackedFilters&) = delete;
  ~PackedFilters();

  /// Room for the result, with the planes last in memory. It is undefined if `x` does not suit the weights or is empty,
  /// if a weight is not finite, or if the groups or the results are too narrow for these kernels. Throws if the window
  /// does not fit.
  Tensor roomFor(const Tensor& x) const;
  /// `addend` is undefined, or has the result's shape, dtype and device. A method that is asked for is used if it can
  /// be.
  void apply(const Tensor& result, const Tensor& x, const Tensor& addend, Method method = Method::Cheapest) const;

 private:
  class Forms;

  std::unique_ptr<Forms> forms_;
};

/// The output of `maxPool`, without the choices. It is undefined unless `x` suits the kernel as it lies.
WICK_EXPORT Tensor maxPoolOfPlanes(const Tensor& x, const kernels::Window& window);

}  // namespace wick::detail
