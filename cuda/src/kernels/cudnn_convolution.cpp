// Convolution on cuDNN, which is given everything channels-last: the filters too, as (out, window..., in).
#include "core/convolution_problem.h"
#include "core/layout.h"
#include "kernels/gpu_backend.h"
#include "libraries/cudnn_plan.h"
#include "libraries/plan_cache.h"

#include <wick/detail/bfloat16.h>

namespace wick::gpu {
namespace {

/// `x` itself if cuDNN can use it, and otherwise room for it.
Tensor placeForCudnn(const Tensor& x, DType dtype) {
  const Shape order = channelsLastOrder(x.dim());
  return x.dtype() == dtype && isInOrder(x, order) && isAligned(x) ? x
                                                                   : emptyInOrder(x.sizes(), order, dtype, x.device());
}

/// to += scale * x, where either may be BFloat16.
void addInPlace(GpuBackend& gpu, const Tensor& to, const Tensor& x, double scale) {
  const bool mixed = isBFloat16(to) || isBFloat16(x);
  if (mixed && gpu.mapBFloat16(Formula::AddScaled, std::array{&to, &to, &x}, {scale})) return;
  const Tensor sum = widened(to);
  const Tensor term = widened(x);
  gpu.map(Formula::AddScaled, std::array{&sum, &sum, &term}, {scale});
  if (isBFloat16(to)) gpu.copy(to, sum);
}

}  // namespace

bool GpuBackend::convolve(const ConvolutionProblem& p) {
  const DType dtype = p.results.dtype();
  if (dtype == DType::Float64 || cudnnHandleOf(stream()) == nullptr) return false;
  const CudnnPlan plan(stream(), convolutionGraph(p.pass, p.geometry, p.groups, dtype));
  if (!plan) return false;

  const Tensor images = placeForCudnn(p.images, dtype);
  const Tensor results = placeForCudnn(p.results, dtype);
  // cuDNN sums a gradient in Float32, but its engines write it in the operands' dtype.
  const Tensor filters =
      p.pass == WindowPass::BackwardFilter
          ? emptyInOrder(p.weight.sizes(), channelsLastOrder(p.weight.dim()), dtype, p.weight.device())
          : placeForCudnn(p.weight, dtype);
  const auto move = [&](const Tensor& to, const Tensor& from) {
    if (!to.isSetTo(from)) copy(to, from);
  };
  if (p.pass != WindowPass::BackwardData) move(images, p.images);
  if (p.pass != WindowPass::BackwardFilter) move(filters, p.weight);
  if (p.pass != WindowPass::Forward) move(results, p.results);
  plan.run({&images, &filters, &results});

  if (p.pass == WindowPass::BackwardData) move(p.images, images);
  if (p.pass == WindowPass::Forward) move(p.results, results);
  if (p.pass == WindowPass::BackwardFilter) addInPlace(*this, p.weight, filters, p.scale);
  if (p.bias.defined()) addInPlace(*this, p.results.permute(channelsLastOrder(p.results.dim())), p.bias, 1);
  return true;
}

}  // namespace wick::gpu
