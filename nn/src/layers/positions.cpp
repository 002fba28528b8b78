#include "layers/affine.h"
#include "layers/angles.h"

#include <wick/nn/positions.h>

namespace wick::nn {

void detail::Positions::declareCount(Fields& f) {
  f.option("remember", remember_);
  f.state("seen", seen_);
  f.scratch("start", start_);
}

void detail::Positions::setRemember(bool on) {
  remember_ = on;
  if (!on) forget();
}

int64_t detail::Positions::firstPosition(const Tensor& x) const {
  requireFloating(x);
  require(x.dim() == 3, "the input must be (batch, time, size), but its shape is ", x.sizes());
  return seen_.defined() ? seen_.size(0) : 0;
}

void detail::Positions::count(const Tensor& x) {
  start_ = seen_;
  seen_ = remember_ ? empty({firstPosition(x) + x.size(1), 0}) : Tensor();
}

int64_t detail::Positions::savedPosition() const { return start_.defined() ? start_.size(0) : 0; }

SinusoidalPositions::SinusoidalPositions(double base) : base(base) {
  require(base > 0 && std::isfinite(base), "SinusoidalPositions: base must be positive, but it is ", base);
}

SinusoidalPositions& SinusoidalPositions::remember(bool on) & {
  setRemember(on);
  return *this;
}

void SinusoidalPositions::declare(Fields& f) {
  f.option("base", base);
  declareCount(f);
}

Value SinusoidalPositions::updateOutput(const Value& input) {
  const Tensor& x = input.tensor();
  const int64_t first = firstPosition(x);
  const Tensor angles = positionAngles(first, x.size(1), x.size(2), base, x.device());
  const Tensor waves = stack({sin(angles), cos(angles)}, 2).view({x.size(1), 2 * angles.size(1)});
  count(x);
  return x + waves.narrow(1, 0, x.size(2)).to(x.dtype());
}

LearnedPositions::LearnedPositions(int64_t maxLength, int64_t size)
    : maxLength(maxLength),
      size(size),
      weight(zeros(checkedSize("LearnedPositions", {maxLength, size}))),
      gradWeight(zeros({maxLength, size})) {
  LearnedPositions::reset();
}

LearnedPositions& LearnedPositions::remember(bool on) & {
  setRemember(on);
  return *this;
}

void LearnedPositions::declare(Fields& f) {
  f.option("maxLength", maxLength);
  f.option("size", size);
  f.parameter("weight", weight, gradWeight);
  declareCount(f);
}

void LearnedPositions::reset() { fillNormal(weight, 0, 1); }

Value LearnedPositions::updateOutput(const Value& input) {
  const Tensor& x = requireRows(input.tensor(), size, weight);
  const int64_t first = firstPosition(x);
  require(first + x.size(1) <= maxLength, "it has ", maxLength, " positions, but the input ", x.sizes(), " needs ",
          first + x.size(1), first > 0 ? " with those that are remembered. Call forget() to start again." : "");
  count(x);
  return x + weight.narrow(0, first, x.size(1));
}

void LearnedPositions::accGradParameters(const Value& input, const Value& gradOutput, double scale) {
  kernels::addSumTo(gradWeight.narrow(0, savedPosition(), input.size(1)), gradOutput, scale);
}

}  // namespace wick::nn
