#include "criteria/terms.h"

#include <wick/nn/triplet_criterion.h>

#include <cmath>

namespace wick::nn {
namespace {

struct RowDistance {
  RowDistance(const Tensor& a, const Tensor& b, const TripletMarginCriterion& criterion)
      : p(criterion.p),
        difference(a - b + criterion.eps),
        value(p == 2 ? sqrt(sum(difference * difference, -1, true))
                     : pow(sum(pow(abs(difference), p), -1, true), 1 / p)) {}

  /// By `a`. That by `b` is its negative, and both are 0 where the distance is.
  Tensor gradient() const {
    const Tensor share = difference / (value + (value == 0));
    return p == 2 ? share : sign(share) * pow(abs(share), p - 1);
  }

  double p;
  Tensor difference;
  Tensor value;  ///< (..., 1)
};

struct Triplet {
  Triplet(const Value& input, const TripletMarginCriterion& criterion)
      : toPositive(input[0], input[1], criterion),
        toNegative(input[0], input[2], criterion),
        swapped(criterion.swap ? RowDistance(input[1], input[2], criterion) : toNegative),
        violation(relu(criterion.margin + toPositive.value - minimum(toNegative.value, swapped.value))) {}

  RowDistance toPositive, toNegative;
  RowDistance swapped;  ///< from the positive to the negative; without `swap` it is `toNegative` again
  Tensor violation;
};

}  // namespace

TripletMarginCriterion::TripletMarginCriterion(double margin, double p, double eps, bool swap, bool sizeAverage)
    : TermCriterion(sizeAverage), margin(margin), p(p), eps(eps), swap(swap) {
  requireNotNegative("TripletMarginCriterion", "margin", margin);
  require(p >= 1 && std::isfinite(p), "TripletMarginCriterion: p must be finite and at least 1, but it is ", p);
}

void TripletMarginCriterion::declare(Fields& f) {
  f.option("margin", margin);
  f.option("p", p);
  f.option("eps", eps);
  f.option("swap", swap);
  TermCriterion::declare(f);
}

int64_t TripletMarginCriterion::countTerms(const Value& input, const Value& /*target*/) const {
  requireTableOf(input, 3, "Table{anchor, positive, negative}");
  requireAlikeTensors(input);
  return withoutLast(floats(input[0])).nElement();
}

Tensor TripletMarginCriterion::terms(const Value& input, const Tensor& /*target*/) {
  return Triplet(input, *this).violation.select(-1, 0);
}

Value TripletMarginCriterion::slopes(const Value& input, const Tensor& /*target*/) {
  const Triplet t(input, *this);
  const Tensor active = sign(t.violation);
  const Tensor pull = active * t.toPositive.gradient();
  if (!swap) {
    const Tensor push = active * t.toNegative.gradient();
    return Table{pull - push, -pull, push};
  }
  // Equal distances get half each, as in PyTorch.
  const Tensor swappedShare = active * (0.5 + 0.5 * sign(t.toNegative.value - t.swapped.value));
  const Tensor pushAnchor = (active - swappedShare) * t.toNegative.gradient();
  const Tensor pushPositive = swappedShare * t.swapped.gradient();
  return Table{pull - pushAnchor, -pull - pushPositive, pushAnchor + pushPositive};
}

}  // namespace wick::nn
