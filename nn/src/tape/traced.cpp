#include "module/values.h"
#include "tape/graft.h"
#include "tape/modules.h"
#include "tape/parameters.h"
#include "tape/walk.h"

#include <wick/tensor/factories.h>

namespace wick::nn {
namespace detail {
namespace {

/// A function of a watched input, on a tape of its own.
struct Trace {
  const RecordingPtr& recording() const { return VarAccess::recording(tape); }

  Value backward(const Value& gradOutput, const Pass& pass) const {
    CachedVector<Edge> roots;
    CachedVector<Edge> targets;
    forEachLeaf(output, [&](const Var& y) { roots.push_back(VarAccess::edge(y)); });
    if (pass.gradInput) forEachLeaf(input, [&](const Var& x) { targets.push_back(VarAccess::edge(x)); });
    const Goal goal{.allParameters = pass.gradParameters, .targets = targets, .scale = pass.scale};
    Walk walk(recording(), roots, goal);
    size_t next = 0;
    forEachTensor(gradOutput, [&](const Tensor& dy) { walk.add(roots[next++], dy); });
    walk.run();
    if (!pass.gradInput) return {};
    const auto gradientOf = [&](const Var& x) -> Var {
      const Var& dx = walk.gradientOf(VarAccess::edge(x));
      return dx.defined() ? withoutRepeats(dx.value()) : x.defined() ? zerosLike(x.value()) : x;
    };
    return mapLeaves(input, gradientOf).values();
  }

  Tape tape;
  Var input;
  Var output;
};

Trace& traceOf(const Module& layer) {
  const std::shared_ptr<void>& trace = coreOf(layer).pass.trace;
  require(trace != nullptr, "updateGradInput needs updateOutput first");
  return *static_cast<Trace*>(trace.get());
}

}  // namespace

Var traceLoss(TracedCriterion& criterion, Tape& tape, const Var& input, const Var& target) {
  const Var loss = criterion.trace(tape, input, target);
  if (loss.isTable() || !loss.defined() || loss.nElement() != 1)
    fail("a criterion's trace must return one number, but it returned ", shapeOf(loss.values()), ". Take its mean.");
  edgeOn(VarAccess::recording(tape), loss);
  return loss.dim() == 0 ? loss : loss.reshape({});
}

}  // namespace detail

Value Traced::updateOutput(const Value& input) {
  if (!isPredicting()) coreOf(*this).pass.trace = nullptr;
  const auto own = std::allocate_shared<detail::Trace>(wick::detail::CachedAllocator<detail::Trace>());
  own->recording()->owner = this;
  own->input = own->tape.watch(input);
  own->output = trace(own->tape, own->input);
  require(own->output.defined(), "trace returned an undefined Var");
  detail::forEachLeaf(own->output, [&](const Var& y) { edgeOn(own->recording(), y); });
  if (!isPredicting()) coreOf(*this).pass.trace = own;
  return own->output.values();
}

Value Traced::backpropagate(const Value& /*input*/, const Value& gradOutput, const Pass& pass) {
  const bool learns = pass.gradParameters && hasTrainableParameters(*this);
  return detail::traceOf(*this).backward(gradOutput, {pass.gradInput, learns, pass.scale});
}

void Traced::expressOnTape(detail::Expression& e) const {
  const detail::Trace& own = detail::traceOf(*this);
  e.output = detail::Graft::repeat(e, *own.recording(), own.input, own.output);
}

double TracedCriterion::updateOutput(const Value& input, const Value& target) {
  return updateLoss(input, target).item();
}

Tensor TracedCriterion::updateLoss(const Value& input, const Value& target) {
  Tape tape;
  return detail::traceLoss(*this, tape, tape.watch(input), Var(target)).value();
}

Value TracedCriterion::updateGradInput(const Value& input, const Value& target) {
  detail::Trace own;
  own.input = own.tape.watch(input);
  own.output = detail::traceLoss(*this, own.tape, own.input, Var(target));
  return own.backward(onesLike(own.output.value()), {.gradParameters = false});
}

}  // namespace wick::nn
