// The forward-backward algorithm of CTC (Graves, Fernández, Gomez and Schmidhuber, 2006). A sample with n labels has
// 2n + 1 states: its labels, and a blank before, between and after them. Sums are taken as logarithms in Float64,
// because they grow with the length, and the posteriors are their small differences.
#pragma once

#include "core/ctc_problem.h"
#include "core/loop.h"

#include <wick/tensor/factories.h>

#include <cmath>

namespace wick::portable {

/// log(exp(a) + exp(b) + exp(c)).
WICK_PORTABLE double logOfSum(double a, double b, double c) {
  const double ab = a > b ? a : b;
  const double largest = ab > c ? ab : c;
  if (largest == -HUGE_VAL) return a + b + c;  // which passes a NaN on
  return largest + std::log(std::exp(a - largest) + std::exp(b - largest) + std::exp(c - largest));
}

template <class T>
struct CtcLattice {
  const T* logProbabilities;
  const int64_t* lengths;
  const int64_t* labels;
  const int64_t* labelCounts;
  /// (directions, batch, time, states): the log-probability of reaching a state, without that of its own class.
  /// Direction 1 reads the steps and the states from their ends.
  double* paths;
  int64_t time, batch, classes, longest, blank;

  // An index that is out of range has been reported already, and must only stay inside the tensors.
  WICK_PORTABLE static int64_t within(int64_t x, int64_t most) { return x < 0 ? 0 : x > most ? most : x; }
  WICK_PORTABLE int64_t stepsOf(int64_t sample) const { return within(lengths[sample], time); }
  WICK_PORTABLE int64_t statesOf(int64_t sample) const { return 2 * within(labelCounts[sample], longest) + 1; }
  WICK_PORTABLE int64_t classOf(int64_t sample, int64_t state) const {
    return state % 2 == 0 ? blank : within(labels[sample * longest + state / 2], classes - 1);
  }
  WICK_PORTABLE int64_t placeOf(int64_t sample, int64_t t, int64_t state) const {
    return (t * batch + sample) * classes + classOf(sample, state);
  }
  WICK_PORTABLE double& reaching(int64_t direction, int64_t sample, int64_t t, int64_t state) const {
    return paths[((direction * batch + sample) * time + t) * (2 * longest + 1) + state];
  }
  /// As `reaching`, with the state's own class.
  WICK_PORTABLE double leaving(int64_t direction, int64_t sample, int64_t t, int64_t state) const {
    if (state < 0 || state >= statesOf(sample)) return -HUGE_VAL;
    return reaching(direction, sample, t, state) + logProbabilities[placeOf(sample, t, state)];
  }
  WICK_PORTABLE double logLikelihood(int64_t sample) const {
    const int64_t t = stepsOf(sample) - 1;
    const int64_t last = statesOf(sample) - 1;
    if (t < 0) return last == 0 ? 0 : -HUGE_VAL;
    return logOfSum(leaving(0, sample, t, last), leaving(0, sample, t, last - 1), -HUGE_VAL);
  }
};

/// Each thread takes `run` states of one sample and direction through the steps [first, end).
template <class T>
struct CtcPaths {
  CtcLattice<T> lattice;
  int64_t first, end, run;

  WICK_PORTABLE void operator()(int64_t index) const {
    index *= run;
    const int64_t firstState = takeDigit(index, 2 * lattice.longest + 1);
    const int64_t sample = takeDigit(index, lattice.batch);
    const int64_t direction = index;
    const int64_t steps = lattice.stepsOf(sample);
    const int64_t states = lattice.statesOf(sample);
    const int64_t back = direction == 0 ? -1 : 1;
    for (int64_t i = first; i < end && i < steps; ++i) {
      const int64_t t = direction == 0 ? i : steps - 1 - i;
      for (int64_t j = firstState; j < firstState + run && j < states; ++j) {
        const int64_t state = direction == 0 ? j : states - 1 - j;
        double& reaching = lattice.reaching(direction, sample, t, state);
        if (i == 0) {
          reaching = j < 2 ? 0 : -HUGE_VAL;
          continue;
        }
        // The blank between two labels may be left out, unless they are equal.
        const bool skips = j >= 2 && lattice.classOf(sample, state) != lattice.classOf(sample, state + 2 * back);
        reaching = logOfSum(lattice.leaving(direction, sample, t + back, state),
                            lattice.leaving(direction, sample, t + back, state + back),
                            skips ? lattice.leaving(direction, sample, t + back, state + 2 * back) : -HUGE_VAL);
      }
    }
  }
};

template <class T>
struct CtcLosses {
  CtcLattice<T> lattice;
  T* losses;

  WICK_PORTABLE void operator()(int64_t sample) const {
    losses[sample] = static_cast<T>(0 - lattice.logLikelihood(sample));
  }
};

/// Each thread does one step of one sample.
template <class T>
struct CtcPosteriors {
  CtcLattice<T> lattice;
  T* posteriors;

  WICK_PORTABLE void operator()(int64_t index) const {
    const int64_t sample = takeDigit(index, lattice.batch);
    const int64_t t = index;
    if (t >= lattice.stepsOf(sample)) return;
    const double total = lattice.logLikelihood(sample);
    for (int64_t state = 0; total != -HUGE_VAL && state < lattice.statesOf(sample); ++state) {
      posteriors[lattice.placeOf(sample, t, state)] += static_cast<T>(
          std::exp(lattice.leaving(0, sample, t, state) + lattice.reaching(1, sample, t, state) - total));
    }
  }
};

template <class T, class Launcher>
void ctc(Launcher& backend, const CtcProblem& problem) {
  constexpr int64_t kCostOfAState = 64;
  const int64_t time = problem.logProbabilities.size(0);
  const int64_t batch = problem.logProbabilities.size(1);
  const int64_t states = 2 * problem.labels.size(1) + 1;
  const int64_t directions = problem.posteriors.defined() ? 2 : 1;
  const Tensor paths = empty({directions, batch, time, states}, DType::Float64, problem.losses.device());
  const CtcLattice<T> lattice{backend.template pointer<T>(problem.logProbabilities),
                              backend.template pointer<int64_t>(problem.lengths),
                              backend.template pointer<int64_t>(problem.labels),
                              backend.template pointer<int64_t>(problem.labelCounts),
                              backend.template pointer<double>(paths),
                              time,
                              batch,
                              problem.logProbabilities.size(2),
                              problem.labels.size(1),
                              problem.blank};

  // With a thread for each state, a step must wait for the whole of the one before.
  const int64_t steps = Launcher::kManyThreads ? 1 : time;
  const int64_t run = Launcher::kManyThreads ? 1 : states;
  for (int64_t t = 0; t < time; t += steps)
    backend.launch(directions * batch * states / run, kCostOfAState * steps * run,
                   CtcPaths<T>{lattice, t, t + steps, run});
  backend.launch(batch, kCostOfAState, CtcLosses<T>{lattice, backend.template pointer<T>(problem.losses)});
  if (directions == 2) {
    backend.launch(time * batch, kCostOfAState * states,
                   CtcPosteriors<T>{lattice, backend.template pointer<T>(problem.posteriors)});
  }
}

}  // namespace wick::portable
