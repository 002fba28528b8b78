// Probability distributions whose parameters are Vars. Each element, or for Categorical each row, is a distribution of
// its own, so sum the log-probabilities for a joint one. They draw on their parameters' device.
//
// `sample` gives a Tensor, which has no gradient. `rsample` gives a Var that is a differentiable function of the
// parameters and of noise.
#pragma once

#include <wick/tape/var.h>
#include <wick/tensor/random.h>

namespace wick::nn {

class WICK_EXPORT Normal {
 public:
  /// The two broadcast. The standard deviation must be positive, or the results are NaN.
  Normal(Var mean, Var deviation);
  Normal(const Var& mean, double deviation);

  Tensor sample(Generator& generator = defaultGenerator()) const;
  Var rsample(Generator& generator = defaultGenerator()) const;
  /// The logarithm of the density.
  Var logProbability(const Var& x) const;
  Var entropy() const;

  Var mean, deviation;
};

/// tanh(u) for a normal u: an action between -1 and 1.
class WICK_EXPORT TanhNormal {
 public:
  struct Draw {
    Var value;
    Var logProbability;
  };

  /// Those of u.
  TanhNormal(Var mean, Var deviation) : normal(std::move(mean), std::move(deviation)) {}

  Tensor sample(Generator& generator = defaultGenerator()) const;
  Var rsample(Generator& generator = defaultGenerator()) const;
  /// Both come from u, so the log-probability is accurate even where the value rounds to ±1.
  Draw rsampleWithLogProbability(Generator& generator = defaultGenerator()) const;
  /// ±1 counts as the nearest number inside.
  Var logProbability(const Var& x) const;
  /// It has no closed form. This is an unbiased estimate from `draws` values of u.
  Var entropy(int64_t draws = 1, Generator& generator = defaultGenerator()) const;

  Normal normal;
};

/// One of several classes.
class WICK_EXPORT Categorical {
 public:
  /// `logits` is (..., classes): log-probabilities, up to a constant for each row. -∞ rules a class out.
  explicit Categorical(const Var& logits);

  /// Int64 (...).
  Tensor sample(Generator& generator = defaultGenerator()) const;
  /// `classes` are integers, and broadcast with the rows.
  Var logProbability(const Var& classes) const;
  Var entropy() const;

  Var logProbabilities;  ///< (..., classes)
};

/// 1 with the probability sigmoid(logits), and otherwise 0.
class WICK_EXPORT Bernoulli {
 public:
  explicit Bernoulli(Var logits);

  /// It has the dtype of the logits.
  Tensor sample(Generator& generator = defaultGenerator()) const;
  Var logProbability(const Var& x) const;
  Var entropy() const;

  Var logits;
};

}  // namespace wick::nn
