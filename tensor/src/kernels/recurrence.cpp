#include "core/product.h"
#include "core/recurrence_problem.h"
#include "ops/operands.h"

#include <wick/detail/whole_recurrence.h>
#include <wick/kernels/recurrence.h>
#include <wick/tensor/arithmetic.h>
#include <wick/tensor/factories.h>
#include <wick/tensor/matmul.h>

namespace wick::kernels {
namespace {

bool isPlain(Recurrence kind) { return kind == Recurrence::TanhRNN || kind == Recurrence::ReLURNN; }
int64_t gateCount(Recurrence kind) { return kind == Recurrence::LSTM ? 4 : isPlain(kind) ? 1 : 3; }

/// Returns S.
int64_t checkRecurrent(const char* operation, Recurrence kind, const Tensor& weights) {
  require(weights.dim() == 2 && weights.size(0) == gateCount(kind) * weights.size(1), operation,
          ": the recurrent weights must be (", gateCount(kind), "S, S), but their shape is ", weights.sizes());
  return weights.size(1);
}

/// The gates of (time, batch, G), each as (time, batch, S).
std::array<Tensor, 4> gatesOf(Recurrence kind, const Tensor& all) {
  std::array<Tensor, 4> gates;
  const int64_t size = all.size(2) / gateCount(kind);
  for (int64_t i = 0; i < gateCount(kind); ++i) gates[i] = all.narrow(2, i * size, size);
  return gates;
}

/// From (time + 1, ...), what each step starts from, and what it leaves.
Tensor before(const Tensor& states) { return states.narrow(0, 0, states.size(0) - 1); }
Tensor after(const Tensor& states) { return states.narrow(0, 1, states.size(0) - 1); }

void unroll(const Unrolling& u) {
  if (u.sums.nElement() == 0 || backendOf(u.sums).unroll(u)) return;
  std::array<Tensor, kMostOperands> slices;
  std::array<const Tensor*, kMostOperands> operands{};
  for (int64_t i = 0; i < u.steps(); ++i) {
    const int64_t t = u.stepAt(i);
    if (i > 0 || !u.startsAtZero) multiplyInto(u.sums[t], u.sources[t], u.weights, {.accumulate = true});
    for (size_t k = 0; k < u.operands.size(); ++k) operands[k] = &(slices[k] = (*u.operands[k])[t]);
    backendOf(u.sums).map(u.formula, {operands.data(), u.operands.size()}, {});
  }
}

void unrollForward(Recurrence kind, const RecurrentSteps& s, const Tensor& weights, bool fromZero) {
  const Tensor h = before(s.h);
  const Tensor newH = after(s.h);
  const auto with = [&](Formula formula, std::initializer_list<const Tensor*> operands) {
    unroll({kind == Recurrence::GRU ? s.cell : s.gates, h, weights, formula, operands, false, fromZero});
  };
  const auto [a, b, c, d] = gatesOf(kind, s.gates);
  if (isPlain(kind)) return with(kind == Recurrence::TanhRNN ? Formula::Tanh : Formula::ReLU, {&newH, &a});
  if (kind == Recurrence::GRU) {
    const auto [r, z, n, none] = gatesOf(kind, s.cell);
    return with(Formula::GRUForward, {&a, &b, &c, &newH, &a, &b, &c, &r, &z, &n, &h});
  }
  const Tensor cell = before(s.cell);
  const Tensor newCell = after(s.cell);
  if (kind == Recurrence::LLTM) return with(Formula::LLTMForward, {&a, &b, &c, &newCell, &newH, &a, &b, &c, &cell});
  with(Formula::LSTMForward, {&a, &b, &c, &d, &newCell, &newH, &a, &b, &c, &d, &cell});
}

/// `later` is the gradient of the next step's projections. `carry` is that of the cell state, or of a GRU's h where it
/// is kept.
void unrollBackward(Recurrence kind, const RecurrentSteps& s, const Tensor& weights, const Tensor& dh,
                    const Tensor& later, const Tensor& carry, const RecurrentGradients& g) {
  const auto with = [&](Formula formula, std::initializer_list<const Tensor*> operands) {
    unroll({dh, later, weights, formula, operands, true, true});
  };
  const auto [a, b, c, d] = gatesOf(kind, s.gates);
  const auto [da, db, dc, dd] = gatesOf(kind, g.ofStateProjections);
  if (isPlain(kind)) {
    const Tensor newH = after(s.h);
    return with(kind == Recurrence::TanhRNN ? Formula::TanhBackward : Formula::ReLUBackward, {&da, &newH, &dh});
  }
  if (kind == Recurrence::GRU) {
    const auto [dr, dz, dn, none] = gatesOf(kind, g.ofInputProjections);
    const Tensor n = gatesOf(kind, s.cell)[2];
    const Tensor h = before(s.h);
    return with(Formula::GRUBackward, {&dr, &dz, &dn, &da, &db, &dc, &carry, &a, &b, &c, &n, &h, &dh, &carry});
  }
  const Tensor cell = before(s.cell);
  const Tensor newCell = after(s.cell);
  if (kind == Recurrence::LLTM)
    return with(Formula::LLTMBackward, {&da, &db, &dc, &carry, &a, &b, &c, &newCell, &dh, &carry});
  with(Formula::LSTMBackward, {&da, &db, &dc, &dd, &carry, &a, &b, &c, &d, &cell, &newCell, &dh, &carry});
}

RecurrenceProblem::Weights problemWeights(const RecurrentWeights& w) {
  return {w.input, w.recurrent, w.bias, w.recurrentBias};
}

void checkSequence(Recurrence kind, const Tensor& input, const RecurrentWeights& w, const Tensor& firstH,
                   const Tensor& firstCell) {
  requireFloats("recur", {&input, &w.input, &w.recurrent, &w.bias, &w.recurrentBias, &firstH, &firstCell});
  const int64_t state = checkRecurrent("recur", kind, w.recurrent);
  const int64_t gates = w.recurrent.size(0);
  require(input.dim() == 3, "recur: the input must be (time, batch, size), but its shape is ", input.sizes());
  requireShape("recur", "the input's weights", w.input, {gates, input.size(2)});
  if (w.bias.defined()) requireShape("recur", "the bias", w.bias, {gates});
  if (w.recurrentBias.defined()) requireShape("recur", "the recurrent bias", w.recurrentBias, {gates});
  if (firstH.defined()) requireShape("recur", "a state", firstH, {input.size(1), state});
  if (firstCell.defined() && !isPlain(kind) && kind != Recurrence::GRU)
    requireShape("recur", "a state", firstCell, {input.size(1), state});
}

}  // namespace

std::optional<RecurrentSteps> recurWhole(Recurrence kind, const Tensor& input, const RecurrentWeights& weights,
                                         const Tensor& firstH, const Tensor& firstCell) {
  if ((kind != Recurrence::LSTM && kind != Recurrence::GRU) || input.device().isCpu()) return {};
  checkSequence(kind, input, weights, firstH, firstCell);
  RecurrenceProblem p{kind == Recurrence::LSTM, input, problemWeights(weights), firstH, firstCell};
  if (input.nElement() == 0 || weights.recurrent.nElement() == 0 || !backendOf(input).recur(p)) return {};
  return RecurrentSteps{p.h, p.cell, p.reserve};
}

WholeGradients recurWholeBackward(Recurrence kind, const Tensor& gradH, const Tensor& gradLastCell, const Tensor& input,
                                  const RecurrentWeights& weights, const RecurrentSteps& steps,
                                  const RecurrentWeights& gradWeights, double scale) {
  const char* const operation = "recurBackward";
  requireFloats(operation, {&input, &gradH, &gradLastCell, &weights.recurrent, &gradWeights.recurrent});
  const Shape state{input.size(1), weights.recurrent.size(1)};
  requireShape(operation, "gradH", gradH, {input.size(0), state[0], state[1]});
  if (gradLastCell.defined()) requireShape(operation, "the last cell state's gradient", gradLastCell, state);
  RecurrenceProblem p{.lstm = kind == Recurrence::LSTM,
                      .input = input,
                      .weights = problemWeights(weights),
                      .h = steps.h,
                      .cell = steps.cell,
                      .reserve = steps.gates,
                      .gradH = gradH,
                      .gradLastCell = gradLastCell,
                      .gradWeights = problemWeights(gradWeights),
                      .scale = scale};
  require(backendOf(input).recur(p), operation,
          ": the forward pass ran on cuDNN, which is now switched off. Call forward again.");
  return {p.gradInput, p.gradFirstH, p.gradFirstCell};
}

RecurrentSteps recur(Recurrence kind, const Tensor& input, const RecurrentWeights& w, const Tensor& firstH,
                     const Tensor& firstCell) {
  checkSequence(kind, input, w, firstH, firstCell);
  const int64_t state = w.recurrent.size(1);
  const auto statesFrom = [&](const Tensor& first) {
    Tensor states = empty({input.size(0) + 1, input.size(1), state}, input.dtype(), input.device());
    first.defined() ? states[0].copy(first) : states[0].zero();
    return states;
  };

  // One product projects the inputs of all steps.
  const bool gru = kind == Recurrence::GRU;
  Tensor bias = w.bias;
  if (w.recurrentBias.defined() && !gru) bias = bias.defined() ? bias + w.recurrentBias : w.recurrentBias;
  RecurrentSteps s{statesFrom(firstH), {}, linear(input, w.input, bias)};
  if (!isPlain(kind)) s.cell = gru ? emptyLike(s.gates) : statesFrom(firstCell);
  if (gru) w.recurrentBias.defined() ? s.cell.copy(w.recurrentBias) : s.cell.zero();
  unrollForward(kind, s, w.recurrent.t(), !firstH.defined());
  return s;
}

RecurrentGradients recurBackward(Recurrence kind, const Tensor& gradH, const Tensor& gradLastCell,
                                 const RecurrentSteps& steps, const Tensor& recurrentWeights) {
  const char* const operation = "recurBackward";
  requireFloats(operation, {&gradH, &gradLastCell, &recurrentWeights, &steps.h, &steps.cell, &steps.gates});
  const bool gru = kind == Recurrence::GRU;
  const Shape state{gradH.size(1), checkRecurrent(operation, kind, recurrentWeights)};
  const int64_t time = gradH.size(0);
  requireShape(operation, "gradH", gradH, {time, state[0], state[1]});
  requireShape(operation, "the saved states", steps.h, {time + 1, state[0], state[1]});
  requireShape(operation, "the saved gates", steps.gates, {time, state[0], recurrentWeights.size(0)});
  if (!isPlain(kind))
    requireShape(operation, "the saved cell states", steps.cell, gru ? steps.gates.sizes() : steps.h.sizes());
  if (gradLastCell.defined()) requireShape(operation, "the last cell state's gradient", gradLastCell, state);

  // The step after the last is never read.
  const Tensor projections = empty({time + 1, state[0], recurrentWeights.size(0)}, gradH.dtype(), gradH.device());
  const Tensor carry = gradLastCell.defined() ? gradLastCell.clone() : zeros(state, gradH.dtype(), gradH.device());
  RecurrentGradients g{gru ? emptyLike(steps.gates) : before(projections), before(projections),
                       gru ? carry : zerosLike(carry), gru || isPlain(kind) ? Tensor() : carry};
  const RecurrentSteps dense{steps.h.contiguous(), isPlain(kind) ? Tensor() : steps.cell.contiguous(),
                             steps.gates.contiguous()};
  unrollBackward(kind, dense, recurrentWeights, gradH.clone(), after(projections), carry.expand(gradH.sizes()), g);
  if (time > 0) multiplyInto(g.ofFirstH, projections[0], recurrentWeights, {.accumulate = true});
  return g;
}

}  // namespace wick::kernels
