#include "layers/recurrent_stack.h"

#include "layers/affine.h"
#include "layers/later_options.h"

#include <wick/detail/whole_recurrence.h>

#include <cmath>

namespace wick::nn {
namespace {

using kernels::Recurrence;

constexpr int64_t kMostRecurrentLayers = 1024;

/// Gates with which a step leaves the cell state as it is, so that the last one's gradient passes through padding.
Tensor idleGates(Recurrence kind, const Tensor& gates) {
  Tensor idle = zeros({gates.size(2)}, gates.dtype(), gates.device());
  if (kind == Recurrence::LSTM) idle.view({4, -1})[1].fill(1);  // the forget gate
  return idle;
}

/// (count, batch, size) for each part of the state.
Tensors emptyState(Recurrence kind, int64_t count, const Tensor& x, int64_t size) {
  Tensors parts;
  for (int i = 0; i < (hasCellState(kind) ? 2 : 1); ++i)
    parts.push_back(empty({count, x.size(1), size}, x.dtype(), x.device()));
  return parts;
}

Tensor entryOf(const Tensors& state, size_t part, int64_t i) { return part < state.size() ? state[part][i] : Tensor(); }

kernels::RecurrentSteps runSequence(Recurrence kind, const Tensor& x, const kernels::RecurrentWeights& weights,
                                    const Tensor& h, const Tensor& cell, bool needsEveryCell) {
  auto whole = needsEveryCell ? std::nullopt : kernels::recurWhole(kind, x, weights, h, cell);
  return whole.has_value() ? *std::move(whole) : kernels::recur(kind, x, weights, h, cell);
}

/// As recurWholeBackward, for steps that kernels::recur made.
kernels::WholeGradients goBackByGates(Recurrence kind, const Tensor& dh, const Tensor& gradLastCell, const Tensor& x,
                                      const kernels::RecurrentWeights& weights, const kernels::RecurrentSteps& steps,
                                      const kernels::RecurrentWeights& gradWeights, double scale, bool toInput) {
  const kernels::RecurrentGradients g = kernels::recurBackward(kind, dh, gradLastCell, steps, weights.recurrent);
  if (gradWeights.input.defined()) addRecurrentGradients(gradWeights, g, x, steps, scale);
  return {toInput ? matmul(g.ofInputProjections, weights.input) : Tensor(), g.ofFirstH, g.ofFirstCell};
}

}  // namespace

kernels::RecurrentWeights splitLLTMWeights(const Tensor& weight, const Tensor& bias) {
  const int64_t state = weight.size(0) / 3;
  return {weight.narrow(1, state, weight.size(1) - state), weight.narrow(1, 0, state), bias};
}

// One product for all steps: time and batch together are its depth.
void addRecurrentGradients(const kernels::RecurrentWeights& to, const kernels::RecurrentGradients& from,
                           const Tensor& x, const kernels::RecurrentSteps& saved, double scale) {
  addLinearGradients(to.recurrent, {}, saved.h.narrow(0, 0, x.size(0)), from.ofStateProjections, scale);
  addLinearGradients(to.input, {}, x.contiguous(), from.ofInputProjections, scale);
  if (!to.bias.defined()) return;
  const Tensor total = sum(from.ofInputProjections, {0, 1});
  to.bias.add(total, scale);
  if (!to.recurrentBias.defined()) return;
  to.recurrentBias.add(
      from.ofStateProjections.isSetTo(from.ofInputProjections) ? total : sum(from.ofStateProjections, {0, 1}), scale);
}

detail::RecurrentStack::RecurrentStack(const char* layer, Recurrence kind, const kernels::RecurrentWeights& first,
                                       const RecurrentOptions& options)
    : kind_(kind), options_(options) {
  require(options.nLayers > 0 && options.nLayers <= kMostRecurrentLayers, layer, ": nLayers must be from 1 to ",
          kMostRecurrentLayers, ", but it is ", options.nLayers);
  require(options.dropout >= 0 && options.dropout < 1, layer, ": dropout must be at least 0 and below 1, but it is ",
          options.dropout);
  const int64_t gates = first.recurrent.size(0);
  const int64_t state = first.recurrent.size(1);
  for (int64_t i = 1; i < count(); ++i) {
    const int64_t inputs = i < directions() ? first.input.size(1) : directions() * state;
    const auto add = [&](const char* name, const Shape& sizes) {
      const bool wanted = sizes.rank() == 2 || options.bias;
      parameters_.push_back({message(name, "_l", i / directions(), i % directions() == 1 ? "_reverse" : ""),
                             wanted ? zeros(sizes) : Tensor(), wanted ? zeros(sizes) : Tensor()});
    };
    if (kind == Recurrence::LLTM) {
      add("weight", {gates, state + inputs});
      add("bias", {gates});
      continue;
    }
    add("weight_ih", {gates, inputs});
    add("weight_hh", {gates, state});
    add("bias_ih", {gates});
    add("bias_hh", {gates});
  }
  reset(1 / std::sqrt(state));
}

void detail::RecurrentStack::reset(double bound) {
  for (const Parameter& parameter : parameters_) {
    if (parameter.value.defined()) fillUniform(parameter.value, -bound, bound);
  }
}

void detail::RecurrentStack::declare(Fields& f, bool subclass) {
  const LaterOptions later(f, subclass);
  later("nLayers", options_.nLayers, 1);
  later("bidirectional", options_.bidirectional, false);
  later("bias", options_.bias, true);
  later("dropout", options_.dropout, 0);
  later("returnState", options_.returnState, false);
  for (Parameter& parameter : parameters_) f.parameter(parameter.name, parameter.value, parameter.gradient);
  f.scratch("steps", saved_);
}

std::string detail::RecurrentStack::labelEnding() const {
  return message(options_.nLayers > 1 ? message(", ", options_.nLayers, " layers") : "",
                 options_.bidirectional ? ", bidirectional" : "", options_.bias ? "" : ", no bias",
                 options_.dropout > 0 ? message(", dropout ", options_.dropout) : "",
                 options_.returnState ? ", returns its state" : "");
}

kernels::RecurrentWeights detail::RecurrentStack::weightsAt(int64_t i, Tensor Parameter::*member) const {
  const bool lltm = kind_ == Recurrence::LLTM;
  const Parameter* p = &parameters_.at((i - 1) * (lltm ? 2 : 4));
  if (lltm) return splitLLTMWeights(p[0].*member, p[1].*member);
  return {p[0].*member, p[1].*member, p[2].*member, p[3].*member};
}

Value detail::RecurrentStack::forward(const Value& input, const kernels::RecurrentWeights& first, Memory& memory,
                                      Generator* dropout) {
  const Steps steps(input, first.input.size(1), Steps::Extras::State);
  requireLike(steps.x(), first.input);
  require(!memory.remember || !options_.bidirectional,
          "a bidirectional layer cannot remember, since its second direction starts at each sequence's end");
  const int64_t size = first.recurrent.size(1);
  const int64_t time = steps.x().size(0);
  const Tensors firstState = steps.firstState(memory, hasCellState(kind_) ? Shape{size, size} : Shape{size}, count());
  const Tensors lastState =
      memory.remember || options_.returnState ? emptyState(kind_, count(), steps.x(), size) : Tensors();

  saved_ = Value();
  Table saved;  // for each direction of each layer: its input, that input's dropout, and the steps
  Tensor x = steps.masked(steps.x());
  for (int64_t layer = 0; layer < options_.nLayers; ++layer) {
    Tensor noise;
    if (layer > 0 && dropout != nullptr && options_.dropout > 0) {
      fillBernoulli(noise = emptyLike(x), 1 - options_.dropout, 1 / (1 - options_.dropout), *dropout);
      x = x * noise;
    }
    std::array<Tensor, 2> outputs;
    for (int64_t direction = 0, i = layer * directions(); direction < directions(); ++direction, ++i) {
      const Tensor read = direction == 0 ? x : steps.reversed(x);
      const kernels::RecurrentSteps s =
          runSequence(kind_, read, i == 0 ? first : weightsAt(i, &Parameter::value), entryOf(firstState, 0, i),
                      entryOf(firstState, 1, i), steps.hasLengths() && lastState.size() > 1);
      const Tensor y = steps.masked(s.h.narrow(0, 1, time));
      // Nothing bounds this state, so it could overflow in the padding and spoil the weights' gradients.
      if (kind_ == Recurrence::ReLURNN && steps.hasLengths()) s.h.narrow(0, 1, time).copy(y);
      outputs.at(direction) = direction == 0 ? y : steps.reversed(y);
      for (size_t part = 0; part < lastState.size(); ++part)
        lastState[part][i].copy(steps.lastOf(part == 0 ? s.h : s.cell));
      saved.push_back(Table{read, noise, s.h, s.cell, s.gates});
    }
    x = options_.bidirectional ? cat(outputs, 2) : outputs[0];
  }
  saved_ = std::move(saved);
  return endSequence(x, lastState, memory, options_.returnState);
}

Value detail::RecurrentStack::backward(const Value& input, const Value& gradOutput,
                                       const kernels::RecurrentWeights& first,
                                       const kernels::RecurrentWeights& gradFirst, const Pass& pass) const {
  requireSaved(saved_.isTable());
  const Steps steps(input, 0, Steps::Extras::State);
  const int64_t size = first.recurrent.size(1);
  const int64_t time = steps.x().size(0);
  const Tensors gradLast = options_.returnState ? tensorsOf(gradOutput[1]) : Tensors();
  const Tensors gradState = steps.givesState() ? emptyState(kind_, count(), steps.x(), size) : Tensors();

  // Past each length the gradients are zero from here on, in every layer.
  Tensor dy = steps.masked(options_.returnState ? gradOutput[0] : gradOutput);
  for (int64_t layer = options_.nLayers - 1; layer >= 0; --layer) {
    Tensor dx;
    for (int64_t direction = 0, i = layer * directions(); direction < directions(); ++direction, ++i) {
      const Value& saved = saved_[i];
      kernels::RecurrentSteps s{saved[2], saved[3], saved[4]};
      Tensor dh = direction == 0 ? dy.narrow(2, 0, size) : steps.reversed(dy.narrow(2, size, size));
      const Tensor viaLastH = gradLast.empty() ? Tensor() : steps.lastOfBackward(gradLast[0][i]);
      if (viaLastH.defined()) dh = dh + viaLastH.narrow(0, 1, time);
      if (gradLast.size() > 1 && steps.hasLengths()) s.gates = steps.masked(s.gates, idleGates(kind_, s.gates));

      const kernels::RecurrentWeights weights = i == 0 ? first : weightsAt(i, &Parameter::value);
      kernels::RecurrentWeights gradWeights;
      if (pass.gradParameters) gradWeights = i == 0 ? gradFirst : weightsAt(i, &Parameter::gradient);
      const Tensor gradCell = entryOf(gradLast, 1, i);
      const bool toInput = layer > 0 || pass.gradInput;
      const kernels::WholeGradients g =
          kernels::ranWhole(s)
              ? kernels::recurWholeBackward(kind_, dh, gradCell, saved[0], weights, s, gradWeights, pass.scale)
              : goBackByGates(kind_, dh, gradCell, saved[0], weights, s, gradWeights, pass.scale, toInput);
      if (!gradState.empty()) gradState[0][i].copy(viaLastH.defined() ? g.ofFirstH + viaLastH[0] : g.ofFirstH);
      if (gradState.size() > 1) gradState[1][i].copy(g.ofFirstCell);
      if (toInput) dx = direction == 0 ? g.ofInput : dx += steps.reversed(g.ofInput);
    }
    const Tensor& noise = saved_[layer * directions()][1].tensor();
    dy = noise.defined() ? dx *= noise : dx;
  }
  return pass.gradInput ? steps.gradientOf(dy, gradState) : Value();
}

}  // namespace wick::nn
