#include "containers/children.h"
#include "layers/steps.h"
#include "module/checks.h"
#include "module/tree.h"
#include "module/values.h"

#include <wick/nn/lltm.h>
#include <wick/nn/recurrent.h>

namespace wick::nn {
namespace {

/// The gradient of x, from that of x or of Table{x, lengths}.
Tensor sequenceGradient(const Value& gradient, const Tensor& x) {
  if (!gradient.defined()) return zerosLike(x);
  return gradient.isTable() ? gradient[0] : gradient;
}

}  // namespace

Shape Sequencer::stateSizes() const {
  if (!stateSizes_.empty()) return checkedSize("Sequencer", stateSizes_);
  if (const auto* cell = dynamic_cast<const LLTM*>(&module())) return {cell->stateSize, cell->stateSize};
  if (const auto* cell = dynamic_cast<const LSTM*>(&module())) return {cell->stateSize, cell->stateSize};
  if (const auto* cell = dynamic_cast<const GRU*>(&module())) return {cell->stateSize};
  fail("it needs the sizes of the state of ", module().label(), ", as in Sequencer(cell, {64, 64})");
}

void Sequencer::declare(Fields& f) {
  f.option("stateSizes", stateSizes_);
  memory_.declare(f, stateSizes_.empty() ? 2 : stateSizes_.size());
  Container::declare(f);
  f.scratch("passes", passes_);
}

Value Sequencer::updateOutput(const Value& input) {
  const Steps steps(input);
  steps.checkMemory(memory_);
  const Tensor x = steps.masked(floats(steps.x()));
  const Shape sizes = stateSizes();
  Tensors states;  // of each part, (time + 1, batch, size)
  for (int64_t i = 0; i < sizes.rank(); ++i) {
    states.push_back(zeros({x.size(0) + 1, x.size(1), sizes[i]}, x.dtype(), x.device()));
    if (memory_.parts.at(i).defined()) states[i][0].copy(memory_.parts.at(i));
  }

  passes_ = Value();
  Table passes;
  for (int64_t t = 0; t < x.size(0); ++t) {
    Table given{x[t]};
    for (const Tensor& part : states) given.push_back(part[t]);
    const Value result = module().forward(given);
    const Table next = result.isTable() ? result.table() : Table{result};
    for (size_t i = 0; i < states.size(); ++i) {
      if (next.size() != states.size() || next[i].sizes() != given[i + 1].sizes())
        fail("the cell must give a state like the one after x in ", shapeOf(given), ", but it gives ", shapeOf(result));
      states[i][t + 1].copy(next[i]);
    }
    passes.push_back(takePass(module()));
  }
  passes_ = std::move(passes);
  for (size_t i = 0; i < states.size(); ++i)
    memory_.parts.at(i) = memory_.remember ? steps.lastOf(states[i]) : Tensor();
  return steps.masked(states[0].narrow(0, 1, x.size(0)));
}

Value Sequencer::backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) {
  requireSaved(passes_.isTable());
  const Steps steps(input);
  const Tensor dy = steps.masked(gradOutput);
  const Tensor gradX = emptyLike(steps.x());
  Table carried;
  for (const int64_t size : stateSizes()) carried.push_back(zeros({dy.size(1), size}, dy.dtype(), dy.device()));
  for (int64_t t = dy.size(0) - 1; t >= 0; --t) {
    restorePass(module(), passes_[t]);
    carried[0] = carried[0].tensor() + dy[t];
    const Value gradient = backwardThrough(module(), module().output().isTable() ? Value(carried) : carried[0],
                                           {true, pass.gradParameters, pass.scale});
    require(gradient.defined(), "the cell must give its input's gradient");
    gradX[t].copy(gradient[0]);
    for (size_t i = 0; i < carried.size(); ++i) carried[i] = gradient[i + 1];
  }
  return steps.gradientOf(gradX);
}

Value Bidirectional::updateOutput(const Value& input) {
  require(size() == 2, "it must have two modules, but it has ", size());
  const Steps steps(input);
  const Tensor ahead = get(0)->forward(input);
  const Tensor behind = get(1)->forward(steps.with(steps.reversed(steps.x())));
  for (const Tensor* y : {&ahead, &behind}) {
    require(y->dim() == 3 && withoutLast(*y) == withoutLast(steps.x()),
            "its modules must keep the time and the batch of ", steps.x().sizes(), ", but one gives ", y->sizes());
  }
  return cat({ahead, steps.reversed(behind)}, 2);
}

Value Bidirectional::backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) {
  const Steps steps(input);
  const Tensor& dy = gradOutput.tensor();
  const int64_t first = get(0)->output().size(2);
  const Value ahead = backwardThrough(*get(0), dy.narrow(2, 0, first), pass);
  const Value behind = backwardThrough(*get(1), steps.reversed(dy.narrow(2, first, dy.size(2) - first)), pass);
  if (!pass.gradInput) return {};
  return steps.gradientOf(sequenceGradient(ahead, steps.x()) + steps.reversed(sequenceGradient(behind, steps.x())));
}

Value LastStep::updateOutput(const Value& input) {
  const Steps steps(input);
  const Tensor& x = steps.x();
  return steps.lastOf(cat({zeros({1, x.size(1), x.size(2)}, x.dtype(), x.device()), x}));
}

Value LastStep::updateGradInput(const Value& input, const Value& gradOutput) {
  const Steps steps(input);
  const Tensor& x = steps.x();
  const Tensor gradient = zeros({x.size(0) + 1, x.size(1), x.size(2)}, x.dtype(), x.device());
  scatterAdd(gradient, 0, steps.lengthsFor(x.size(2)), gradOutput.tensor().unsqueeze(0));
  return steps.gradientOf(gradient.narrow(0, 1, x.size(0)));
}

}  // namespace wick::nn
