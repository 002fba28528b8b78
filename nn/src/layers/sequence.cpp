#include "layers/later_options.h"
#include "layers/steps.h"
#include "module/checks.h"
#include "module/passes.h"
#include "module/values.h"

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
  if (const Shape own = module().stateSizes(); !own.empty()) return own;
  fail("it needs the sizes of the state of ", module().label(), ", as in Sequencer(cell, {64, 64})");
}

void Sequencer::declare(Fields& f) {
  f.option("stateSizes", stateSizes_);
  memory_.declare(f, stateSizes_.empty() ? 2 : stateSizes_.size());
  LaterOptions(f, typeid(*this) != typeid(Sequencer))("returnState", returnState_, false);
  Container::declare(f);
  f.scratch("passes", passes_);
}

std::string Sequencer::label() const { return labelWithout(*this, {"returnState=false"}); }

InputForm Sequencer::inputForm() const { return sequenceForm(); }

Value Sequencer::updateOutput(const Value& input) {
  const Steps steps(input, 0, Steps::Extras::StateAndSideInputs);
  const Tensor x = steps.masked(floats(steps.x()));
  const Shape sizes = stateSizes();
  const Tensors first = steps.firstState(memory_, sizes, 1);
  Tensors states;  // of each part, (time + 1, batch, size)
  for (int64_t i = 0; i < sizes.rank(); ++i) {
    states.push_back(zeros({x.size(0) + 1, x.size(1), sizes[i]}, x.dtype(), x.device()));
    if (!first.empty()) states[i][0].copy(first[i][0]);
  }

  passes_.clear();
  for (int64_t t = 0; t < x.size(0); ++t) {
    Table given{x[t]};
    for (const Tensor& part : states) given.push_back(part[t]);
    for (const Value& side : steps.sideInputs()) given.push_back(side);
    const Value result = module().forward(given);
    const Table next = result.isTable() ? result.table() : Table{result};
    for (size_t i = 0; i < states.size(); ++i) {
      if (next.size() != states.size() || next[i].sizes() != given[i + 1].sizes())
        fail("the cell must give a state like the one after x in ", shapeOf(given), ", but it gives ", shapeOf(result));
      states[i][t + 1].copy(next[i]);
    }
    passes_.push_back(module().takePass());
  }
  Tensors last;
  for (size_t i = 0; (memory_.remember || returnState_) && i < states.size(); ++i)
    last.push_back(steps.lastOf(states[i]).unsqueeze(0));
  return endSequence(steps.masked(states[0].narrow(0, 1, x.size(0))), last, memory_, returnState_);
}

Value Sequencer::backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) {
  const Steps steps(input, 0, Steps::Extras::StateAndSideInputs);
  requireSaved(std::ssize(passes_) == steps.x().size(0));
  const Tensor dy = steps.masked(returnState_ ? gradOutput[0] : gradOutput);
  Tensors viaLast;  // of each part, (time + 1, batch, size)
  for (size_t i = 0; returnState_ && i < gradOutput[1].size(); ++i)
    viaLast.push_back(steps.lastOfBackward(gradOutput[1][i].tensor()[0]));

  const Tensor gradX = emptyLike(steps.x());
  Table gradSideInputs = zeroGradientFor(steps.sideInputs()).table();
  Table carried;
  for (const int64_t size : stateSizes()) carried.push_back(zeros({dy.size(1), size}, dy.dtype(), dy.device()));
  const auto addLast = [&](int64_t t) {
    for (size_t i = 0; i < viaLast.size(); ++i) carried[i] = carried[i].tensor() + viaLast[i][t];
  };
  for (int64_t t = dy.size(0) - 1; t >= 0; --t) {
    addLast(t + 1);
    carried[0] = carried[0].tensor() + dy[t];
    const Value gradient =
        passes_[t].backward(passes_[t].output().isTable() ? Value(carried) : carried[0], pass.withGradInput());
    require(gradient.defined(), "the cell must give its input's gradient");
    gradX[t].copy(gradient[0]);
    for (size_t i = 0; i < carried.size(); ++i) carried[i] = gradient[i + 1];
    for (size_t i = 0; i < gradSideInputs.size(); ++i)
      gradSideInputs[i] = addGradients(gradSideInputs[i], gradient[1 + carried.size() + i]);
  }
  addLast(0);
  return steps.gradientOf(gradX, tensorsOf(carried), gradSideInputs);
}

InputForm Bidirectional::inputForm() const { return sequenceForm(); }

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
  const int64_t first = outputOfOwnPass(*get(0)).size(2);
  const Value ahead = get(0)->backwardThrough(dy.narrow(2, 0, first), pass);
  const Value behind = get(1)->backwardThrough(steps.reversed(dy.narrow(2, first, dy.size(2) - first)), pass);
  if (!pass.gradInput) return {};
  return steps.gradientOf(sequenceGradient(ahead, steps.x()) + steps.reversed(sequenceGradient(behind, steps.x())));
}

InputForm LastStep::inputForm() const { return sequenceForm(); }

Value LastStep::updateOutput(const Value& input) {
  const Steps steps(input);
  const Tensor& x = steps.x();
  return steps.lastOf(cat({zeros({1, x.size(1), x.size(2)}, x.dtype(), x.device()), x}));
}

Value LastStep::updateGradInput(const Value& input, const Value& gradOutput) {
  const Steps steps(input);
  return steps.gradientOf(steps.lastOfBackward(gradOutput).narrow(0, 1, steps.x().size(0)));
}

}  // namespace wick::nn
