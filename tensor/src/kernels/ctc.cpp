#include "core/ctc_problem.h"
#include "ops/operands.h"

#include <wick/kernels/ctc.h>
#include <wick/tensor/arithmetic.h>
#include <wick/tensor/factories.h>
#include <wick/tensor/reductions.h>

namespace wick::kernels {
namespace {

Tensor checkedCounts(const char* name, const Tensor& counts, const Tensor& scores, int64_t most) {
  require(counts.defined() && counts.sizes() == Shape{scores.size(1)} && !isFloating(counts.dtype()), name,
          " must be an integer for each sample of the scores ", scores.sizes(), ", but they are ", counts.dtype(), " ",
          counts.sizes());
  try {
    return checkedIndices("ctcLoss", counts.to(scores.device()), scores, {most + 1});
  } catch (const Error& error) {
    fail(name, " must be from 0 to ", most, ": ", error.what());
  }
}

CtcProblem checkedCtc(const CtcOperands& x) {
  const Tensor& scores = x.scores;
  requireFloats("ctcLoss", {&scores});
  require(scores.dim() == 3, "the scores must be (time, batch, classes), but their shape is ", scores.sizes());
  const int64_t time = scores.size(0);
  const int64_t batch = scores.size(1);
  const int64_t classes = scores.size(2);
  const Device device = scores.device();
  require(x.blank >= 0 && x.blank < classes, "the blank must be one of the ", classes, " classes, but it is ", x.blank);
  require(x.labels.dim() == 2 && x.labels.size(0) == batch && !isFloating(x.labels.dtype()),
          "the labels must be a row of integers for each sample of the scores ", scores.sizes(), ", but they are ",
          x.labels.dtype(), " ", x.labels.sizes());
  const int64_t longest = x.labels.size(1);

  CtcProblem p{
      logSoftmax(scores.contiguous()),
      x.lengths.defined() ? checkedCounts("the lengths", x.lengths, scores, time)
                          : full({batch}, static_cast<double>(time), DType::Int64, device),
      longest > 0 ? x.labels.to(device).to(DType::Int64).contiguous() : zeros({batch, 1}, DType::Int64, device),
      checkedCounts("the labels' lengths", x.labelCounts, scores, longest),
      x.blank,
      empty({batch}, scores.dtype(), device)};
  try {
    // The blank is sent out of range, and the padding into it.
    const Tensor used =
        arange(static_cast<double>(p.labels.size(1)), DType::Int64, device) < p.labelCounts.unsqueeze(1);
    const Tensor outside = full({}, static_cast<double>(classes), DType::Int64, device);
    checkedIndices("ctcLoss", where(p.labels == static_cast<double>(x.blank), outside, p.labels) * used, scores,
                   {classes});
  } catch (const Error&) {
    fail("each label must be from 0 to ", classes - 1, ", and not the blank, which is ", x.blank);
  }
  return p;
}

}  // namespace

Tensor ctcLoss(const CtcOperands& operands) {
  const CtcProblem p = checkedCtc(operands);
  if (p.losses.nElement() > 0) backendOf(p.losses).ctc(p);
  return p.losses;
}

Tensor ctcLossBackward(const CtcOperands& operands) {
  CtcProblem p = checkedCtc(operands);
  p.posteriors = zerosLike(p.logProbabilities);
  if (p.posteriors.nElement() == 0) return p.posteriors;
  backendOf(p.losses).ctc(p);
  // A step's posteriors sum to 1, or to 0 if it has no part in a finite loss.
  return where(sum(p.posteriors, 2, true), exp(p.logProbabilities) - p.posteriors, p.posteriors);
}

}  // namespace wick::kernels
