// Large LSTMs and GRUs on cuDNN.
#include "kernels/recurrence.h"

#include "kernels/gpu_backend.h"
#include "libraries/cudnn_recurrence.h"
#include "libraries/plan_cache.h"

namespace wick::gpu {
namespace {

using WeightPart = Tensor RecurrenceProblem::Weights::*;
constexpr std::array<WeightPart, 4> kWeightParts{
    &RecurrenceProblem::Weights::input, &RecurrenceProblem::Weights::recurrent, &RecurrenceProblem::Weights::bias,
    &RecurrenceProblem::Weights::recurrentBias};

bool suitsCudnn(const RecurrenceProblem& p) {
  const int64_t weights = p.weights.recurrent.nElement();
  const int64_t batch = p.input.size(1);
  // Each step's state must start on an aligned address.
  return p.input.dtype() == DType::Float32 && p.input.size(0) >= kFewestStepsForCudnn &&
         weights * std::max(batch, kBatchThatCountsOnce) > fewestWeightsForCudnn * kBatchThatCountsOnce &&
         p.weights.bias.defined() == p.weights.recurrentBias.defined() &&
         batch * p.weights.recurrent.size(1) * 4 % kLibraryAlignment == 0;
}

Tensor alignedRows(const Tensor& x) { return !x.defined() || (x.isContiguous() && isAligned(x)) ? x : x.clone(); }

}  // namespace

bool GpuBackend::recur(RecurrenceProblem& p) {
  const bool backward = p.gradH.defined();
  if (!backward && !suitsCudnn(p)) return false;
  const CudnnRecurrence library(stream(), p);
  if (!library) return false;

  const Tensor weightSpace = library.weightSpace();
  const RecurrenceProblem::Weights packed = library.partsOf(weightSpace);
  for (const WeightPart part : kWeightParts) {
    if ((packed.*part).defined()) copy(packed.*part, p.weights.*part);
  }
  p.input = alignedRows(p.input);
  const auto states = [&](int64_t count) {
    return empty({count, p.input.size(1), p.weights.recurrent.size(1)}, DType::Float32, p.input.device());
  };

  if (!backward) {
    const auto start = [&](const Tensor& all, const Tensor& first) {
      first.defined() ? copy(all[0], first) : fill(all[0], 0);
    };
    start(p.h = states(p.input.size(0) + 1), p.firstH);
    if (p.lstm) start(p.cell = states(2), p.firstCell);
    library.forward(p, weightSpace);
    return true;
  }

  p.reserve = p.reserve.clone();  // a backward pass may be repeated
  p.gradH = alignedRows(p.gradH);
  p.gradLastCell = alignedRows(p.gradLastCell);
  p.gradInput = empty(p.input.sizes(), DType::Float32, p.input.device());
  p.gradFirstH = states(1)[0];
  if (p.lstm) p.gradFirstCell = states(1)[0];
  const Tensor gradSpace = p.gradWeights.input.defined() ? library.weightSpace().zero() : Tensor();
  library.backward(p, weightSpace, gradSpace);
  if (!gradSpace.defined()) return true;
  const RecurrenceProblem::Weights found = library.partsOf(gradSpace);
  for (const WeightPart part : kWeightParts) {
    const Tensor& to = p.gradWeights.*part;
    if (to.defined()) map(Formula::AddScaled, std::array{&to, &to, &(found.*part)}, {p.scale});
  }
  return true;
}

}  // namespace wick::gpu
