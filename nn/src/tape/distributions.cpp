#include "tape/operation.h"

#include <wick/tape/distributions.h>
#include <wick/tensor.h>

#include <cmath>
#include <limits>
#include <numbers>

namespace wick::nn {
namespace {

constexpr double kLogSqrtOfTwoPi = 0.9189385332046727;

void requireFloatingVar(const char* distribution, const char* name, const Var& x) {
  require(x.defined() && isFloating(x.dtype()), distribution, ": ", name, " must be defined and floating");
}

Tensor noiseFor(const Normal& normal, Generator& generator, int64_t draws = 0) {
  Shape sizes = broadcastShapes(normal.mean.sizes(), normal.deviation.sizes());
  if (draws > 0) sizes.insert(0, draws);
  return randn(sizes, normal.mean.dtype(), normal.mean.device(), generator);
}

/// log(1 - tanh(u)²), which stays finite where the tanh rounds to 1.
Var logSlopeOfTanh(const Var& u) {
  return record(2 * (std::numbers::ln2 - u.value() - softPlus(-2 * u.value())), {&u}, Keep::Operands,
                [](const Step& s) { return s.dy * -2 * tanh(s.x()); });
}

/// `weight * x`, where 0 times infinity is 0.
Var timesFinite(const Var& weight, const Var& x) {
  const double largest = x.dtype() == DType::Float64 ? 1e300 : 1e30;
  return weight * where(weight == 0, clamp(x, -largest, largest), x);
}

}  // namespace

Normal::Normal(Var mean, Var deviation) : mean(std::move(mean)), deviation(std::move(deviation)) {
  requireFloatingVar("Normal", "the mean", this->mean);
  requireFloatingVar("Normal", "the deviation", this->deviation);
}

Normal::Normal(const Var& mean, double deviation) : Normal(mean, full({}, deviation, mean.dtype(), mean.device())) {
  require(deviation > 0, "Normal: the deviation must be positive, but it is ", deviation);
}

Tensor Normal::sample(Generator& generator) const {
  return mean.value() + deviation.value() * noiseFor(*this, generator);
}

Var Normal::rsample(Generator& generator) const { return mean + deviation * noiseFor(*this, generator); }

Var Normal::logProbability(const Var& x) const {
  return -0.5 * pow((x - mean) / deviation, 2) - (log(deviation) + kLogSqrtOfTwoPi);
}

Var Normal::entropy() const {
  return (log(deviation) + (0.5 + kLogSqrtOfTwoPi)).expand(broadcastShapes(mean.sizes(), deviation.sizes()));
}

Tensor TanhNormal::sample(Generator& generator) const { return tanh(normal.sample(generator)); }
Var TanhNormal::rsample(Generator& generator) const { return tanh(normal.rsample(generator)); }

TanhNormal::Draw TanhNormal::rsampleWithLogProbability(Generator& generator) const {
  const Tensor noise = noiseFor(normal, generator);
  const Var u = normal.mean + normal.deviation * noise;
  return {tanh(u), (-0.5 * noise * noise - kLogSqrtOfTwoPi) - (log(normal.deviation) + logSlopeOfTanh(u))};
}

Var TanhNormal::logProbability(const Var& x) const {
  const double most = x.dtype() == DType::Float64 ? std::nextafter(1.0, 0.0) : std::nextafter(1.0F, 0.0F);
  const Var inside = where(abs(x.value()) == 1, clamp(x, -most, most), x);
  const Var above = log1p(inside);
  const Var below = log1p(-inside);
  return normal.logProbability(0.5 * (above - below)) - (above + below);
}

Var TanhNormal::entropy(int64_t draws, Generator& generator) const {
  require(draws > 0, "TanhNormal: draws must be positive, but it is ", draws);
  const Var u = normal.mean + normal.deviation * noiseFor(normal, generator, draws);
  return normal.entropy() + wick::mean(logSlopeOfTanh(u), 0);
}

Categorical::Categorical(const Var& logits) {
  requireFloatingVar("Categorical", "the logits", logits);
  require(logits.dim() > 0 && logits.size(-1) > 0,
          "Categorical: the logits must be (..., classes), but their shape is ", logits.sizes());
  logProbabilities = logSoftmax(logits);
}

// The largest after adding Gumbel noise. Unlike `multinomial`, that reads no value on the host.
Tensor Categorical::sample(Generator& generator) const {
  const Tensor& x = logProbabilities.value();
  const Tensor uniform = clamp(rand(x.sizes(), x.dtype(), x.device(), generator), std::numeric_limits<float>::min(), 1);
  return argmax(x - log(-log(uniform)), -1);
}

Var Categorical::logProbability(const Var& classes) const {
  const Tensor index = classes.value().unsqueeze(-1);
  Shape sizes = broadcastShapes(index.sizes(), logProbabilities.sizes());
  const Var rows = sizes == logProbabilities.sizes() ? logProbabilities : logProbabilities.expand(sizes);
  sizes.back() = 1;
  return gather(rows, -1, index.expand(sizes)).squeeze(-1);
}

Var Categorical::entropy() const { return -sum(timesFinite(exp(logProbabilities), logProbabilities), -1); }

Bernoulli::Bernoulli(Var logits) : logits(std::move(logits)) {
  requireFloatingVar("Bernoulli", "the logits", this->logits);
}

Tensor Bernoulli::sample(Generator& generator) const {
  const Tensor& x = logits.value();
  return (rand(x.sizes(), x.dtype(), x.device(), generator) < sigmoid(x)).to(x.dtype());
}

Var Bernoulli::logProbability(const Var& x) const {
  return -(timesFinite(x, softPlus(-logits)) + timesFinite(1 - x, softPlus(logits)));
}

Var Bernoulli::entropy() const {
  return timesFinite(sigmoid(logits), softPlus(-logits)) + timesFinite(sigmoid(-logits), softPlus(logits));
}

}  // namespace wick::nn
