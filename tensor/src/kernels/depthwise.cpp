#include "kernels/depthwise.h"

#include "core/layout.h"
#include "ops/operands.h"

#include <wick/tensor/arithmetic.h>
#include <wick/tensor/factories.h>
#include <wick/tensor/reductions.h>

namespace wick::kernels {
namespace {

/// Without a fused kernel: a pass over the images for each tap.
void depthwiseByTaps(WindowPass pass, const Tensor& images, const Tensor& filters, const Tensor& results,
                     const Window& w) {
  Shape sizes = images.sizes();
  Shape perPlane{sizes[1]};
  for (int64_t d = 0; d < w.size.rank(); ++d) {
    sizes[d + 2] += 2 * w.padding[d];
    perPlane.push_back(1);
  }
  const Tensor padded = emptyInOrder(sizes, channelsLastOrder(images.dim()), images.dtype(), images.device()).zero();
  Tensor interior = padded;
  Shape strides = padded.strides();
  for (int64_t d = 0; d < w.size.rank(); ++d) {
    interior = interior.narrow(d + 2, w.padding[d], images.size(d + 2));
    strides[d + 2] *= w.stride[d];
  }
  if (pass != WindowPass::BackwardData) interior.copy(images);
  if (pass == WindowPass::Forward) results.zero();
  for (int64_t tap = 0; tap < filters.size(0); ++tap) {
    int64_t offset = 0;
    for (int64_t d = w.size.rank() - 1, rest = tap; d >= 0; --d)
      offset += takeDigit(rest, w.size[d]) * w.dilationAlong(d) * padded.stride(d + 2);
    const Tensor x = padded.asStrided(results.sizes(), strides, offset);
    const Tensor filter = filters[tap].view(perPlane);
    if (pass == WindowPass::Forward) mapInto(Formula::MultiplyAdd, {&results, &x, &filter, &results});
    if (pass == WindowPass::BackwardData) mapInto(Formula::MultiplyAdd, {&x, &results, &filter, &x});
    if (pass == WindowPass::BackwardFilter) filter.copy(sumProductTo(results, x, perPlane));
  }
  if (pass == WindowPass::BackwardData) images.copy(interior);
}

}  // namespace

void convolveDepthwise(WindowPass pass, const Tensor& images, const Tensor& weight, const Tensor& results,
                       const Window& window, double scale) {
  const Shape order = channelsLastOrder(images.dim());
  const int64_t planes = images.size(1);
  const int64_t multiplier = weight.size(0) / planes;
  const WindowGeometry geometry("convolution", images.sizes(), planes, window);
  const Tensor x = inOrder(images, order);
  Shape sizes = results.sizes();
  sizes[1] = multiplier;
  sizes.insert(1, planes);
  // A plane's first filters, then its second ones, and so on.
  for (int64_t m = 0; m < multiplier; ++m) {
    const Tensor own = weight.view({planes, multiplier, -1}).select(1, m).t();
    const Tensor filters = pass == WindowPass::BackwardFilter ? emptyLike(own) : own.contiguous();
    const Tensor share = results.view(sizes).select(2, m);
    const Tensor y = inOrder(share, order);
    const Tensor to =
        pass == WindowPass::BackwardData && m > 0 ? emptyInOrder(x.sizes(), order, x.dtype(), x.device()) : x;
    if (!backendOf(x).depthwise(pass, to, filters, y, geometry)) depthwiseByTaps(pass, to, filters, y, window);
    if (pass == WindowPass::Forward) share.copy(y);
    if (pass == WindowPass::BackwardData && m > 0) x += to;
    if (pass == WindowPass::BackwardFilter) own.add(filters, scale);
  }
}

}  // namespace wick::kernels
