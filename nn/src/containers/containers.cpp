#include "containers/children.h"

namespace wick::nn {

Value ConcatTable::updateOutput(const Value& input) { return forwardToAll(*this, input); }

Value ConcatTable::backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) {
  return backwardFromAll(*this, input, gradOutput, pass);
}

Value ParallelTable::updateOutput(const Value& input) { return forwardToEach(*this, input); }

Value ParallelTable::backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) {
  return backwardFromEach(*this, input, gradOutput, pass);
}

}  // namespace wick::nn
