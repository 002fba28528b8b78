#pragma once

#include "core/backend.h"
#include "portable/class_loss.h"
#include "portable/ctc.h"
#include "portable/random.h"
#include "portable/reductions.h"
#include "portable/resample.h"

#include <wick/tensor/factories.h>

namespace wick {

namespace portable {

template <class T>
struct Sequence {
  T* to;
  double start;
  double step;

  WICK_PORTABLE void operator()(int64_t i) const { to[i] = convert<T>(start + static_cast<double>(i) * step); }
};

}  // namespace portable

/// The kernels that every back end shares. Each is a functor that does the work of one index. `Derived` supplies:
///
///   launch(count, cost, functor)   calls it for each index, in any order; `cost` is in elements
///   pointer<T>(tensor)             the first element, or null for an undefined tensor
///   kManyThreads                   whether long rows must be shared out to keep the device busy
template <class Derived>
class PortableBackend : public Backend {
 public:
  void sequence(const Tensor& to, double start, double step) override {
    withArithmeticType(to.dtype(), [&]<class T>(T) {
      self().launch(to.nElement(), 1, portable::Sequence<T>{data<T>(to), start, step});
    });
  }

  void random(const Tensor& to, const RandomDraw& given) override {
    const RandomDraw draw = Derived::kManyThreads ? replayable(given) : given;
    constexpr int64_t kCostOfAStep = 32;
    const int64_t steps = (to.nElement() + draw.perStep() - 1) / draw.perStep();
    withFloatType(to.dtype(), [&]<class T>(T) {
      self().launch(steps, kCostOfAStep, portable::Random<T>{data<T>(to), to.nElement(), draw});
    });
  }

  void ctc(const CtcProblem& problem) override {
    withFloatType(problem.losses.dtype(), [&]<class T>(T) { portable::ctc<T>(self(), problem); });
  }

  void sum(const Tensor& to, const SumTerms& terms, Extent extent) override {
    const int64_t parts = partsOf(extent);
    const Tensor partial = partialOf(to, parts);
    withArithmeticType(to.dtype(), [&]<class T>(T) {
      self().launch(partial.nElement(), extent.length,
                    portable::Sum<T>{data<T>(partial), data<T>(terms.x), data<T>(terms.y), data<T>(terms.center),
                                     terms.square, extent, parts});
    });
    if (parts > 1) sum(to, {partial}, {extent.outer, parts, extent.inner});
  }

  void cumulativeSum(const Tensor& to, const Tensor& from, Extent extent) override {
    withArithmeticType(to.dtype(), [&]<class T>(T) {
      self().launch(extent.outer * extent.inner, extent.length,
                    portable::CumulativeSum<T>{data<T>(to), data<T>(from), extent});
    });
  }

  void topK(const Tensor& values, const Tensor& indices, const Tensor& from, Extent extent, int64_t k,
            bool largest) override {
    withArithmeticType(from.dtype(), [&]<class T>(T) {
      self().launch(extent.outer * extent.inner, extent.length,
                    portable::TopK<T>{data<T>(values), data<int64_t>(indices), data<T>(from), largest, extent, k});
    });
  }

  void extreme(const Tensor& values, const Tensor& indices, const Tensor& from, Extent extent, bool largest) override {
    extremeRound(values, indices, from, Tensor(), extent, largest);
  }

  void searchShares(const Tensor& places, const Tensor& cumulative, const Tensor& fractions) override {
    withFloatType(cumulative.dtype(), [&]<class T>(T) {
      self().launch(places.nElement(), 1,
                    portable::SearchShares<T>{data<int64_t>(places), data<T>(cumulative), data<T>(fractions),
                                              cumulative.size(-1), places.size(-1)});
    });
  }

  void resample(const Tensor& to, const Tensor& from, Extent extent, const Tensor& starts, const Tensor& sources,
                const Tensor& weights) override {
    const int64_t slices = to.nElement() / (extent.outer * extent.inner);
    const int64_t run = Derived::kManyThreads ? 1 : extent.inner;
    withFloatType(to.dtype(), [&]<class T>(T) {
      self().launch(to.nElement() / run, run * (1 + sources.nElement() / slices),
                    portable::Resample<T>{data<T>(to), data<T>(from), data<int64_t>(starts), data<int64_t>(sources),
                                          data<T>(weights), extent, slices, run});
    });
  }

  /// Of looking a row's label up, in elements of light work.
  static constexpr int64_t kCostOfLabel = 16;

  void classLossTerms(const Tensor& terms, const Tensor& logProbabilities, const Tensor& labels, int64_t ignored,
                      const Tensor& weights) override {
    withFloatType(terms.dtype(), [&]<class T>(T) {
      const portable::Labels<T> rows{data<int64_t>(labels), data<T>(weights), logProbabilities.size(-1), ignored};
      self().launch(labels.nElement(), kCostOfLabel,
                    portable::ClassLossTerms<T>{data<T>(terms), data<T>(logProbabilities), rows, labels.nElement()});
    });
  }

  void classLossGradient(const Tensor& to, const Tensor& probabilities, const Tensor& labels, int64_t ignored,
                         const Tensor& weights, const Tensor& total) override {
    const int64_t run = Derived::kManyThreads ? 1 : to.size(-1);
    withFloatType(to.dtype(), [&]<class T>(T) {
      const portable::Labels<T> rows{data<int64_t>(labels), data<T>(weights), to.size(-1), ignored};
      self().launch(to.nElement() / run, run + kCostOfLabel,
                    portable::ClassLossGradient<T>{data<T>(to), data<T>(probabilities), rows, data<T>(total), run});
    });
  }

 private:
  // A thread's terms are added one after another, so they bound both the latency and the rounding error.
  static constexpr int64_t kTermsPerThread = 32;

  Derived& self() { return static_cast<Derived&>(*this); }

  template <class T>
  T* data(const Tensor& tensor) {
    return self().template pointer<T>(tensor);
  }

  static int64_t partsOf(Extent extent) {
    return Derived::kManyThreads && extent.length > 2 * kTermsPerThread ? extent.length / kTermsPerThread : 1;
  }

  static Tensor partialOf(const Tensor& result, int64_t parts) {
    return parts == 1 ? result : empty({result.nElement() * parts}, result.dtype(), result.device());
  }

  void extremeRound(const Tensor& values, const Tensor& indices, const Tensor& from, const Tensor& fromIndices,
                    Extent extent, bool largest) {
    const int64_t parts = partsOf(extent);
    const Tensor best = partialOf(values, parts);
    const Tensor places = partialOf(indices, parts);
    withArithmeticType(from.dtype(), [&]<class T>(T) {
      self().launch(best.nElement(), extent.length,
                    portable::Extreme<T>{data<T>(best), data<int64_t>(places), data<T>(from),
                                         data<int64_t>(fromIndices), largest, extent, parts});
    });
    if (parts > 1) extremeRound(values, indices, best, places, {extent.outer, parts, extent.inner}, largest);
  }
};

}  // namespace wick
