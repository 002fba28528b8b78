#pragma once

#include <wick/tensor/tensor.h>

namespace wick {

/// A counter-based stream of random numbers (Philox). What it gives depends on its seed and position alone, not on the
/// number of threads or the device. Several threads may draw from one.
class WICK_EXPORT Generator {
 public:
  explicit Generator(uint64_t seed = 0, uint64_t position = 0) : seed_(seed), position_(position) {}
  // A captured step that draws from it must hear of these two.
  Generator& operator=(const Generator& other) noexcept;
  ~Generator();
  Generator(const Generator& other) = default;

  uint64_t seed() const { return seed_; }
  uint64_t position() const { return position_; }
  /// Moves `count` steps on, and returns the position before.
  uint64_t advance(uint64_t count);
  /// 64 random bits.
  uint64_t next();

 private:
  uint64_t seed_;
  uint64_t position_;
};

/// What is drawn from when no generator is given. It starts with seed 0.
WICK_EXPORT Generator& defaultGenerator();
/// Restarts the default generator. Modules and loaders that exist already keep their own streams.
WICK_EXPORT void manualSeed(uint64_t seed);

/// Uniform in [0, 1).
WICK_EXPORT Tensor rand(const Shape& sizes, DType dtype = DType::Float32, Device device = {},
                        Generator& generator = defaultGenerator());
/// Standard normal.
WICK_EXPORT Tensor randn(const Shape& sizes, DType dtype = DType::Float32, Device device = {},
                         Generator& generator = defaultGenerator());
/// Int64, uniform in [low, high). They are drawn on the CPU and copied to `device`.
WICK_EXPORT Tensor randint(int64_t low, int64_t high, const Shape& sizes, Device device = {},
                           Generator& generator = defaultGenerator());
/// The Int64 numbers 0 to count - 1 in random order, on the CPU.
WICK_EXPORT Tensor randperm(int64_t count, Generator& generator = defaultGenerator());

/// These overwrite a floating tensor.
WICK_EXPORT void fillUniform(const Tensor& x, double low, double high, Generator& generator = defaultGenerator());
WICK_EXPORT void fillNormal(const Tensor& x, double mean, double deviation, Generator& generator = defaultGenerator());
/// Each element becomes `value` with the given probability, and otherwise 0.
WICK_EXPORT void fillBernoulli(const Tensor& x, double probability, double value = 1,
                               Generator& generator = defaultGenerator());

/// Draws `count` classes from each row of `weights`: (..., classes) gives Int64 (..., count). Weights need not sum to
/// 1. Throws if one is negative or not finite, or if a row has too few that are positive.
WICK_EXPORT Tensor multinomial(const Tensor& weights, int64_t count = 1, bool replacement = false,
                               Generator& generator = defaultGenerator());

}  // namespace wick
