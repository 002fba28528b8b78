#include "kernels/convolve.h"

#include "core/layout.h"
#include "kernels/depthwise.h"
#include "ops/bfloat16.h"

#include <wick/tensor/arithmetic.h>

namespace wick::kernels {
namespace {

/// Channels-last: the values of `images` if the pass reads them, and otherwise room for them.
Tensor denseImages(const Tensor& images, DType dtype, bool written) {
  const Shape order = channelsLastOrder(images.dim());
  if (images.dtype() == dtype && isInOrder(images, order)) return images;
  Tensor dense = emptyInOrder(images.sizes(), order, dtype, images.device());
  if (!written) dense.copy(images);
  return dense;
}

void convolveInFloat32(const ConvolutionProblem& p, const Window& window) {
  const Tensor images = denseImages(p.images, DType::Float32, p.pass == WindowPass::BackwardData);
  const Tensor results = denseImages(p.results, DType::Float32, p.pass == WindowPass::Forward);
  convolve({p.pass, images, p.weight, results, p.bias, p.geometry, p.groups, p.scale}, window);
  if (p.pass == WindowPass::Forward) p.results.copy(results);
  if (p.pass == WindowPass::BackwardData) p.images.copy(images);
}

void convolveOneGroup(const ConvolutionProblem& p) {
  Backend& backend = backendOf(p.results);
  switch (p.pass) {
    case WindowPass::Forward: return backend.convolution(p.results, p.images, p.weight, p.bias, p.geometry);
    case WindowPass::BackwardData: return backend.convolutionBackwardData(p.images, p.results, p.weight, p.geometry);
    case WindowPass::BackwardFilter:
      return backend.convolutionBackwardFilter(p.weight, p.images, p.results, p.geometry, p.scale);
  }
}

void convolveEachGroup(const ConvolutionProblem& p) {
  WindowGeometry geometry = p.geometry;
  geometry.inPlanes /= p.groups;
  geometry.outPlanes /= p.groups;
  for (int64_t group = 0; group < p.groups; ++group) {
    const auto shareOf = [&](const Tensor& x, int64_t dim) {
      const int64_t length = x.size(dim) / p.groups;
      return x.narrow(dim, group * length, length);
    };
    const Tensor images = shareOf(p.images, 1);
    const Tensor results = shareOf(p.results, 1);
    const Tensor x = p.pass == WindowPass::BackwardData ? denseImages(images, images.dtype(), true) : images;
    const Tensor y = denseImages(results, results.dtype(), p.pass == WindowPass::Forward);
    convolveOneGroup(
        {p.pass, x, shareOf(p.weight, 0), y, p.bias.defined() ? shareOf(p.bias, 0) : p.bias, geometry, 1, p.scale});
    if (p.pass == WindowPass::Forward) results.copy(y);
    if (p.pass == WindowPass::BackwardData) images.copy(x);
  }
}

}  // namespace

void convolve(const ConvolutionProblem& p, const Window& window) {
  if (!needsWidening(p.results, Kernel::Convolution) && backendOf(p.results).convolve(p)) return;
  if (isBFloat16(p.results)) return convolveInFloat32(p, window);
  if (p.groups == 1) return convolveOneGroup(p);
  if (p.weight.size(1) > 1 || p.weight.size(0) > kMostFiltersForPlane * p.groups) return convolveEachGroup(p);
  convolveDepthwise(p.pass, p.images, p.weight, p.results, window, p.scale);
  if (p.bias.defined()) p.results.permute(channelsLastOrder(p.results.dim())) += p.bias;
}

}  // namespace wick::kernels
