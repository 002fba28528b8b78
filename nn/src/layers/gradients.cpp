#include "module/checks.h"
#include "module/values.h"

#include <wick/nn/gradients.h>

namespace wick::nn {

Value GradientReversal::updateGradInput(const Value& /*input*/, const Value& gradOutput) {
  return mapTensors(gradOutput, [&](const Tensor& dy) { return dy * -lambda; });
}

void L1Penalty::declare(Fields& f) {
  f.option("l1weight", l1weight);
  f.option("sizeAverage", sizeAverage);
  f.option("provideOutput", provideOutput);
}

double L1Penalty::weightFor(const Tensor& x) const {
  return sizeAverage && x.nElement() > 0 ? l1weight / static_cast<double>(x.nElement()) : l1weight;
}

Value L1Penalty::updateOutput(const Value& input) { return floats(input); }

Value L1Penalty::updateGradInput(const Value& input, const Value& gradOutput) {
  const Tensor gradient = sign(input) *= weightFor(input);
  return provideOutput ? gradient += gradOutput.tensor() : gradient;
}

double L1Penalty::loss() const { return output().defined() ? weightFor(output()) * sum(abs(output())).item() : 0; }

}  // namespace wick::nn
