#include "containers/children.h"
#include "containers/sequential.h"
#include "module/passes.h"
#include "module/values.h"

namespace wick::nn {

void ConcatTable::declare(Fields& f) {
  Container::declare(f);
  f.scratch("firstOutput", firstOutput_);
}

Value ConcatTable::updateOutput(const Value& input) { return forwardToAll(*this, input); }

Value ConcatTable::backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) {
  return backwardFromAll(*this, input, gradOutput, pass);
}

FusesReLU* ConcatTable::reluFusion() { return isStock(*this) ? this : nullptr; }

bool ConcatTable::fusesNext(FusedEpilogue::Kind kind) const {
  return kind == FusedEpilogue::Kind::SumAndClamp && size() == 2 &&
         (mayFuseNext(*get(0), FusedEpilogue::Kind::AddAndClamp) ||
          mayFuseNext(*get(1), FusedEpilogue::Kind::AddAndClamp));
}

Value ConcatTable::forwardWithReLU(const Value& input, FusedEpilogue& epilogue) {
  epilogue.declined = true;
  if (input.isTable() || sideInputsOf(*this) != nullptr) return updateOutput(input);
  // The second adds if it can, since the two then run in their order.
  const bool secondAdds = mayFuseNext(*get(1), FusedEpilogue::Kind::AddAndClamp);
  SideInputsPtr none;
  const Value other = forwardBeside(*get(secondAdds ? 0 : 1), input, none);
  none = nullptr;
  FusedEpilogue inner{FusedEpilogue::Kind::AddAndClamp, epilogue.range, other.isTable() ? Tensor() : other.tensor()};
  Value y = forwardBeside(*get(secondAdds ? 1 : 0), input, none, inner.addend.defined() ? &inner : nullptr);
  if (inner.declined || !inner.addend.defined()) return secondAdds ? Table{other, y} : Table{y, other};
  epilogue.declined = false;
  firstOutput_ = secondAdds ? inner.addend : Tensor();
  return y;
}

Value ConcatTable::backwardWithReLU(const Value& input, const Value& gradOutput, const Pass& pass,
                                    const ClampedRange& range) {
  const bool secondAdds = firstOutput_.defined();
  Module& adder = *get(secondAdds ? 1 : 0);
  const Value throughAdder = adder.backwardThrough(gradOutput, pass);
  const Tensor gradAddend = gradAddendOf(*this, adder, gradOutput, range);
  const Value total = addGradients(throughAdder, get(secondAdds ? 0 : 1)->backwardThrough(gradAddend, pass));
  return total.defined() || !pass.gradInput ? total : zeroGradientFor(input);
}

Value ConcatTable::unfusedOutput(const Value& /*input*/) const { return Table{get(0)->output(), get(1)->output()}; }

Value ParallelTable::updateOutput(const Value& input) { return forwardToEach(*this, input); }

Value ParallelTable::backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) {
  return backwardFromEach(*this, input, gradOutput, pass);
}

}  // namespace wick::nn
