// Whole sequences of the gated recurrences, forward and back: unroll.cpp.
#include "../../../cuda/src/kernels/tuning.h"
#include "core/thread_pool.h"
#include "cpu/tuning.h"
#include "cpu/unroll.h"
#include "support/sweep.h"

#include <wick/kernels/recurrence.h>

#include <array>
#include <cmath>
#include <complex>
#include <numeric>

namespace sweep {
namespace {

using kernels::Recurrence;

/// A tiny step along the imaginary axis gives a derivative to full precision, so the cells need no backward equations.
using Complex = std::complex<double>;
constexpr double kImaginaryStep = 1e-30;

/// What one unit of a cell reads: up to four projections of the input, as many of the state, its h and its cell state.
using UnitInputs = std::array<Complex, 10>;
constexpr int kOfState = 4;
constexpr int kOldH = 8;
constexpr int kOldCell = 9;

struct UnitState {
  Complex h;
  Complex cell;
};

// To first order in the imaginary part, which is all that is left of it.
Complex squashed(Complex z) {
  const double y = std::tanh(z.real());
  return {y, z.imag() * (1 - y * y)};
}
Complex gated(Complex z) { return 0.5 + 0.5 * squashed(0.5 * z); }
Complex elu(Complex z) { return z.real() > 0 ? z : Complex(std::expm1(z.real()), z.imag() * std::exp(z.real())); }

UnitState stepUnit(Recurrence kind, const UnitInputs& in) {
  const auto z = [&](int gate) { return in[gate] + in[kOfState + gate]; };
  if (kind == Recurrence::GRU) {
    const Complex update = gated(z(1));
    return {(1.0 - update) * squashed(in[2] + gated(z(0)) * in[kOfState + 2]) + update * in[kOldH], 0};
  }
  const bool lstm = kind == Recurrence::LSTM;
  const Complex cell =
      lstm ? gated(z(1)) * in[kOldCell] + gated(z(0)) * squashed(z(2)) : in[kOldCell] + gated(z(0)) * elu(z(2));
  return {gated(z(lstm ? 3 : 1)) * squashed(cell), cell};
}

void checkRecurrence(Trial& trial, Recurrence kind, int64_t steps, int64_t batch, int64_t size) {
  constexpr int64_t kInputSize = 2;
  constexpr int64_t kUnitCost = 500;
  const bool gru = kind == Recurrence::GRU;
  const int64_t gates = kind == Recurrence::LSTM ? 4 : 3;
  const int64_t rows = gates * size;
  const int64_t units = batch * size;
  if (!trial.affords(steps * units * (2 * rows + kUnitCost), 2e7)) return;
  const auto optional = [&](const char* name, const Shape& sizes, bool allowed) {
    return allowed && trial.flag(name) ? trial.operand(name, sizes) : Operand{Values(sizes.nElement()), {}};
  };
  Values small = trial.random(rows * size);
  for (double& value : small) value /= std::sqrt(static_cast<double>(size));
  const Operand u = trial.operand("recurrent weights", {rows, size}, small);
  const Operand w = trial.operand("input weights", {rows, kInputSize});
  const Operand bias = trial.operand("bias", {rows});
  const Operand recurrentBias = optional("recurrent bias", {rows}, true);
  const Operand x = trial.operand("input", {steps, batch, kInputSize});
  const Operand firstH = optional("first h", {batch, size}, true);
  const Operand firstCell = optional("first cell state", {batch, size}, !gru);
  const Operand gradH = trial.operand("gradH", {steps, batch, size});
  const Operand gradLastCell = optional("gradLastCell", {batch, size}, !gru);

  Values h = firstH.values;
  Values cell = firstCell.values;
  std::vector<UnitInputs> inputs(steps * units);
  for (int64_t i = 0; i < steps * units; ++i) {
    const int64_t sample = i / size;  // numbered through the steps
    for (int64_t gate = 0, row = i % size; gate < gates; ++gate, row += size) {
      const auto project = [&](const Values& weights, const Values& from, int64_t length, double sum) {
        const double* first = &from[sample * length];
        return std::transform_reduce(first, first + length, &weights[row * length], sum);
      };
      inputs[i][gate] = project(w.values, x.values, kInputSize, bias[row]);
      inputs[i][kOfState + gate] = project(u.values, h, size, recurrentBias[row]);
    }
    inputs[i][kOldH] = h[i];
    inputs[i][kOldCell] = cell[i];
    const UnitState next = stepUnit(kind, inputs[i]);
    h.push_back(next.h.real());
    cell.push_back(next.cell.real());
  }

  Values dh(units);
  dh.insert(dh.end(), gradH.values.begin(), gradH.values.end());
  Values dCell = gradLastCell.values;
  Values ofInput(steps * batch * rows);
  Values ofState(ofInput.size());
  for (int64_t i = steps * units - 1; i >= 0; --i) {
    const auto gradientOf = [&](int64_t which) {
      UnitInputs moved = inputs[i];
      moved[which] += Complex(0, kImaginaryStep);
      const UnitState next = stepUnit(kind, moved);
      return (dh[i + units] * next.h.imag() + dCell[i % units] * next.cell.imag()) / kImaginaryStep;
    };
    const int64_t sample = i / size;
    for (int64_t gate = 0, row = i % size; gate < gates; ++gate, row += size) {
      ofInput[sample * rows + row] = gradientOf(gate);
      const double gradient = gru ? gradientOf(kOfState + gate) : ofInput[sample * rows + row];
      ofState[sample * rows + row] = gradient;
      for (int64_t k = 0; k < size; ++k) dh[sample * size + k] += gradient * u[row * size + k];
    }
    if (gru) dh[i] += gradientOf(kOldH);
    if (!gru) dCell[i % units] = gradientOf(kOldCell);
  }
  dh.resize(units);

  const kernels::RecurrentSteps found = kernels::recur(
      kind, x.tensor, {w.tensor, u.tensor, bias.tensor, recurrentBias.tensor}, firstH.tensor, firstCell.tensor);
  const kernels::RecurrentGradients gradients =
      kernels::recurBackward(kind, gradH.tensor, gradLastCell.tensor, found, u.tensor);
  trial.expect("h", found.h, h);
  trial.expect("the gradient of the input's projections", gradients.ofInputProjections, ofInput);
  trial.expect("the gradient of the state's projections", gradients.ofStateProjections, ofState);
  trial.expect("the gradient of the first h", gradients.ofFirstH, dh);
  if (gru) return;
  trial.expect("the cell states", found.cell, cell);
  trial.expect("the gradient of the first cell state", gradients.ofFirstCell, dCell);
}

Recurrence eachRecurrence(Trial& trial) { return static_cast<Recurrence>(trial.each("kind", {0, 1, 2})); }

SWEEP(recurrenceSteps) {
  const Recurrence kind = eachRecurrence(trial);
  const int64_t steps = trial.size("steps", around({kFewestStepsToPack}));
  const int64_t batch = trial.size("batch", {1, kWideTileRows + 1});
  checkRecurrence(trial, kind, steps, batch, trial.size("size", around({trial.lanes(), trial.tile()}, {1})));
}

/// The threads take samples of their own while the weights are small, and otherwise columns of their own.
SWEEP(recurrenceThreads) {
  setNumThreads(static_cast<int>(trial.pick("threads", {2, 3})));
  const Recurrence kind = eachRecurrence(trial);
  const double weights = static_cast<double>(trial.elementsIn(kMostBytesForEachCore));
  const auto largestShared = static_cast<int64_t>(std::sqrt(weights / (kind == Recurrence::LSTM ? 4 : 3)));
  const int64_t batch = trial.size("batch", around({2 * kFewestSamplesInPart}, {1}));
  checkRecurrence(trial, kind, kFewestStepsToPack, batch, trial.size("size", around({largestShared})));
}

/// Sizes at which a row gets padding, the depth gets all its slices, and the threads run out; and, in Float32 or in
/// Float64, those at which the weights no longer fit in the shared memory of the largest GPUs.
SWEEP(gpuRecurrence) {
  const Recurrence kind = eachRecurrence(trial);
  const int64_t pack = trial.elementsIn(gpu::kPackBytes);
  const double weights = static_cast<double>(trial.elementsIn(220 << 10));
  const auto largest = static_cast<int64_t>(std::sqrt(weights / (kind == Recurrence::LSTM ? 4 : 3)));
  const int64_t allThreads = gpu::kMostStepThreads / gpu::kMostStepSlices * pack / 3;
  const int64_t size =
      trial.size("size", around({pack, 2 * gpu::kMostStepSlices, allThreads, largest}, {1, largest + 4}));
  checkRecurrence(trial, kind, trial.pick("steps", {2, 3}), trial.pick("batch", {1, 2}), size);
}

}  // namespace
}  // namespace sweep
