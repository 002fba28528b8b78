// The front of the sliding-window kernels: convolution, locally connected layers and pooling.
#include "core/layout.h"
#include "kernels/depthwise.h"
#include "ops/operands.h"

#include <wick/kernels/convolution.h>
#include <wick/kernels/locally_connected.h>
#include <wick/kernels/pooling.h>

namespace wick::kernels {
namespace {

/// `lead` is 0 for a convolution's weight, and 2 for one that starts with the places.
WindowGeometry filterGeometry(const char* operation, const Shape& inputSizes, const Tensor& weight,
                              const Window& window, int64_t lead) {
  require(weight.dim() == lead + 2 + window.size.rank() && weight.nElement() > 0 && (lead == 0 || weight.dim() == 6),
          operation, ": a weight of shape ", weight.sizes(), " does not suit a window of ", window.size);
  require(!window.ceilMode, operation, ": ceil mode is for pooling");
  const WindowGeometry geometry(operation, inputSizes, weight.size(lead), window);
  Shape expected = lead == 0 ? Shape() : Shape{geometry.places[1], geometry.places[2]};
  expected.push_back(geometry.outPlanes);
  expected.push_back(geometry.inPlanes);
  for (const int64_t size : window.size) expected.push_back(size);
  require(weight.sizes() == expected, operation, ": an input of shape ", inputSizes, " needs a weight of shape ",
          expected, ", but it has ", weight.sizes());
  return geometry;
}

WindowGeometry poolGeometry(const char* operation, const Shape& inputSizes, const Window& window) {
  constexpr int64_t kMostTaps = 1 << 24;  // a tap's number must be exact in Float32
  require(window.dilation.empty(), operation, ": dilation is for convolution");
  const WindowGeometry geometry(operation, inputSizes, inputSizes.rank() > 1 ? inputSizes[1] : 0, window);
  require(window.size.nElement() <= kMostTaps, operation, ": a window has at most ", kMostTaps, " elements");
  for (int64_t d = 0; d < window.size.rank(); ++d) {
    require(2 * window.padding[d] <= window.size[d], operation, ": the padding ", window.padding,
            " must be at most half the window ", window.size);
  }
  return geometry;
}

Tensor emptyAs(const Shape& sizes, const Shape& order, const Tensor& model) {
  return emptyInOrder(sizes, order, model.dtype(), model.device());
}

Tensor checkedGradOutput(const char* operation, const Tensor& gradOutput, const WindowGeometry& geometry,
                         const Shape& order) {
  requireShape(operation, "gradOutput", gradOutput, geometry.outputSizes());
  return inOrder(gradOutput, order);
}

/// 1 also where the shapes do not fit, which filterGeometry then reports.
int64_t groupsOf(const Shape& inputSizes, const Tensor& weight) {
  if (inputSizes.rank() < 2 || weight.dim() < 2 || weight.size(1) == 0 || inputSizes[1] <= weight.size(1)) return 1;
  const int64_t groups = inputSizes[1] / weight.size(1);
  return inputSizes[1] % weight.size(1) == 0 && weight.size(0) % groups == 0 ? groups : 1;
}

/// The shape of the result if there is a group for each plane and elements to work on, and else an empty shape.
Shape depthwiseSizes(const char* operation, const Shape& inputSizes, const Tensor& weight, const Window& window) {
  const int64_t groups = groupsOf(inputSizes, weight);
  if (groups == 1 || weight.size(1) != 1 || weight.size(0) > kMostFiltersForPlane * groups || inputSizes[0] == 0)
    return {};
  Shape onePlane = inputSizes;
  onePlane[1] = 1;
  return filterGeometry(operation, onePlane, weight, window, 0).outputSizes();
}

Tensor shareOf(const Tensor& x, int64_t dim, int64_t group, int64_t groups) {
  require(x.size(dim) % groups == 0, "the shape ", x.sizes(), " does not divide into ", groups, " groups");
  return x.narrow(dim, group * (x.size(dim) / groups), x.size(dim) / groups);
}

/// Joins the planes that `compute(group)` gives.
template <class Compute>
Tensor joinGroups(int64_t groups, const Compute& compute) {
  Tensor whole;
  for (int64_t group = 0; group < groups; ++group) {
    const Tensor part = compute(group);
    Shape sizes = part.sizes();
    sizes[1] *= groups;
    if (group == 0) whole = emptyAs(sizes, channelsLastOrder(part.dim()), part);
    shareOf(whole, 1, group, groups).copy(part);
  }
  return whole;
}

using DataKernel = decltype(&Backend::convolutionBackwardData);
using FilterKernel = decltype(&Backend::convolutionBackwardFilter);

Shape orderFor(int64_t lead, int64_t rank) { return lead == 0 ? channelsLastOrder(rank) : batchLastOrder(); }

Tensor backwardData(const char* operation, DataKernel kernel, int64_t lead, const Tensor& gradOutput,
                    const Tensor& weight, const Shape& inputSizes, const Window& window) {
  requireFloats(operation, {&gradOutput, &weight});
  const WindowGeometry geometry = filterGeometry(operation, inputSizes, weight, window, lead);
  const Shape order = orderFor(lead, inputSizes.rank());
  const Tensor dy = checkedGradOutput(operation, gradOutput, geometry, order);
  Tensor dx = emptyAs(inputSizes, order, dy);
  if (dx.nElement() > 0) (backendOf(dx).*kernel)(dx, dy, weight.contiguous(), geometry);
  return dx;
}

void backwardFilter(const char* operation, FilterKernel kernel, int64_t lead, const Tensor& gradWeight,
                    const Tensor& input, const Tensor& gradOutput, const Window& window, double scale) {
  requireFloats(operation, {&input, &gradOutput, &gradWeight});
  requireWritable(operation, gradWeight);
  const WindowGeometry geometry = filterGeometry(operation, input.sizes(), gradWeight, window, lead);
  const Tensor dy = checkedGradOutput(operation, gradOutput, geometry, orderFor(lead, input.dim()));
  if (dy.nElement() == 0) return;
  const Tensor dw = gradWeight.contiguous();
  (backendOf(dw).*kernel)(dw, apartFrom(input, dw), apartFrom(dy, dw), geometry, scale);
  gradWeight.copy(dw);
}

}  // namespace

Tensor convolution(const Tensor& input, const Tensor& weight, const Tensor& bias, const Window& window) {
  requireFloats("convolution", {&input, &weight, &bias});
  if (bias.defined() && weight.dim() > 0) requireShape("convolution", "the bias", bias, {weight.size(0)});
  if (const Shape sizes = depthwiseSizes("convolution", input.sizes(), weight, window); !sizes.empty()) {
    Tensor y = emptyAs(sizes, channelsLastOrder(input.dim()), input);
    convolveDepthwise(WindowPass::Forward, input, weight.contiguous(), y, window);
    if (bias.defined()) y.permute(channelsLastOrder(y.dim())) += bias;
    return y;
  }
  if (const int64_t groups = groupsOf(input.sizes(), weight); groups > 1) {
    return joinGroups(groups, [&](int64_t g) {
      return convolution(shareOf(input, 1, g, groups), shareOf(weight, 0, g, groups),
                         bias.defined() ? shareOf(bias, 0, g, groups) : bias, window);
    });
  }
  const WindowGeometry geometry = filterGeometry("convolution", input.sizes(), weight, window, 0);

  Tensor y = emptyAs(geometry.outputSizes(), channelsLastOrder(input.dim()), input);
  if (y.nElement() > 0) {
    backendOf(y).convolution(y, input, weight.contiguous(), bias.defined() ? bias.contiguous() : bias, geometry);
  }
  return y;
}

Tensor convolutionBackwardData(const Tensor& gradOutput, const Tensor& weight, const Shape& inputSizes,
                               const Window& window) {
  if (const Shape sizes = depthwiseSizes("convolutionBackwardData", inputSizes, weight, window); !sizes.empty()) {
    requireFloats("convolutionBackwardData", {&gradOutput, &weight});
    requireShape("convolutionBackwardData", "gradOutput", gradOutput, sizes);
    Tensor dx = emptyAs(inputSizes, channelsLastOrder(sizes.rank()), gradOutput);
    convolveDepthwise(WindowPass::BackwardData, dx, weight.contiguous(), gradOutput, window);
    return dx;
  }
  if (const int64_t groups = groupsOf(inputSizes, weight); groups > 1) {
    Shape sizes = inputSizes;
    sizes[1] /= groups;
    return joinGroups(groups, [&](int64_t g) {
      return convolutionBackwardData(shareOf(gradOutput, 1, g, groups), shareOf(weight, 0, g, groups), sizes, window);
    });
  }
  return backwardData("convolutionBackwardData", &Backend::convolutionBackwardData, 0, gradOutput, weight, inputSizes,
                      window);
}

void convolutionBackwardFilter(const Tensor& gradWeight, const Tensor& input, const Tensor& gradOutput,
                               const Window& window, double scale) {
  if (const Shape sizes = depthwiseSizes("convolutionBackwardFilter", input.sizes(), gradWeight, window);
      !sizes.empty()) {
    requireFloats("convolutionBackwardFilter", {&input, &gradOutput, &gradWeight});
    requireShape("convolutionBackwardFilter", "gradOutput", gradOutput, sizes);
    const Tensor dw = gradWeight.contiguous();
    convolveDepthwise(WindowPass::BackwardFilter, apartFrom(input, dw), dw, apartFrom(gradOutput, dw), window, scale);
    gradWeight.copy(dw);
    return;
  }
  const int64_t groups = groupsOf(input.sizes(), gradWeight);
  for (int64_t g = 0; g < groups; ++g) {
    backwardFilter("convolutionBackwardFilter", &Backend::convolutionBackwardFilter, 0,
                   shareOf(gradWeight, 0, g, groups), shareOf(input, 1, g, groups), shareOf(gradOutput, 1, g, groups),
                   window, scale);
  }
}

Tensor locallyConnected(const Tensor& input, const Tensor& weight, const Window& window) {
  requireFloats("locallyConnected", {&input, &weight});
  const WindowGeometry geometry = filterGeometry("locallyConnected", input.sizes(), weight, window, 2);
  Tensor y = emptyAs(geometry.outputSizes(), batchLastOrder(), input);
  if (y.nElement() > 0) backendOf(y).local(y, input, weight.contiguous(), geometry);
  return y;
}

Tensor locallyConnectedBackwardData(const Tensor& gradOutput, const Tensor& weight, const Shape& inputSizes,
                                    const Window& window) {
  return backwardData("locallyConnectedBackwardData", &Backend::localBackwardData, 2, gradOutput, weight, inputSizes,
                      window);
}

void locallyConnectedBackwardFilter(const Tensor& gradWeight, const Tensor& input, const Tensor& gradOutput,
                                    const Window& window, double scale) {
  backwardFilter("locallyConnectedBackwardFilter", &Backend::localBackwardFilter, 2, gradWeight, input, gradOutput,
                 window, scale);
}

LocallyConnectedWorkspace locallyConnectedWorkspace(const Shape& inputSizes, const Tensor& weight,
                                                    const Window& window) {
  requireFloats("locallyConnectedWorkspace", {&weight});
  const WindowGeometry geometry = filterGeometry("locallyConnectedWorkspace", inputSizes, weight, window, 2);
  if (inputSizes.nElement() == 0) return {};
  LocallyConnectedWorkspace bytes = backendOf(weight).localWorkspace(geometry, weight.dtype());
  const size_t reorderedGradOutput = geometry.outputSizes().nElement() * elementSize(weight.dtype());
  bytes.backwardData += reorderedGradOutput;
  bytes.backwardFilter += reorderedGradOutput;
  return bytes;
}

MaxPooled maxPool(const Tensor& input, const Window& window) {
  requireFloats("maxPool", {&input});
  const WindowGeometry geometry = poolGeometry("maxPool", input.sizes(), window);
  const Shape order = channelsLastOrder(input.dim());
  MaxPooled result{emptyAs(geometry.outputSizes(), order, input), emptyAs(geometry.outputSizes(), order, input)};
  if (input.nElement() > 0) backendOf(input).maxPool(result.output, result.choices, inOrder(input, order), geometry);
  return result;
}

Tensor maxPoolBackward(const Tensor& gradOutput, const Tensor& choices, const Shape& inputSizes, const Window& window) {
  requireFloats("maxPoolBackward", {&gradOutput, &choices});
  const WindowGeometry geometry = poolGeometry("maxPoolBackward", inputSizes, window);
  requireShape("maxPoolBackward", "choices", choices, geometry.outputSizes());
  const Shape order = channelsLastOrder(inputSizes.rank());
  const Tensor dy = checkedGradOutput("maxPoolBackward", gradOutput, geometry, order);
  Tensor dx = emptyAs(inputSizes, order, dy);
  if (dx.nElement() > 0) backendOf(dx).maxPoolBackward(dx, dy, inOrder(choices, order), geometry);
  return dx;
}

}  // namespace wick::kernels
