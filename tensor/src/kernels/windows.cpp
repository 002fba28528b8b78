// The front of the sliding-window kernels: convolution, locally connected layers and pooling.
#include "core/layout.h"
#include "kernels/convolve.h"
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

/// Of all groups together.
WindowGeometry groupedGeometry(const char* operation, Shape inputSizes, const Tensor& weight, const Window& window,
                               int64_t groups) {
  if (groups > 1) inputSizes[1] /= groups;
  WindowGeometry geometry = filterGeometry(operation, inputSizes, weight, window, 0);
  geometry.inPlanes *= groups;
  return geometry;
}

}  // namespace

Tensor convolution(const Tensor& input, const Tensor& weight, const Tensor& bias, const Window& window) {
  requireActivations("convolution", {&input}, {&weight, &bias});
  if (bias.defined() && weight.dim() > 0) requireShape("convolution", "the bias", bias, {weight.size(0)});
  const int64_t groups = groupsOf(input.sizes(), weight);
  const WindowGeometry geometry = groupedGeometry("convolution", input.sizes(), weight, window, groups);
  Tensor y = emptyAs(geometry.outputSizes(), channelsLastOrder(input.dim()), input);
  if (y.nElement() == 0) return y;
  convolve(
      {WindowPass::Forward, input, weight.contiguous(), y, bias.defined() ? bias.contiguous() : bias, geometry, groups},
      window);
  return y;
}

Tensor convolutionBackwardData(const Tensor& gradOutput, const Tensor& weight, const Shape& inputSizes,
                               const Window& window) {
  const char* const operation = "convolutionBackwardData";
  requireActivations(operation, {&gradOutput}, {&weight});
  const int64_t groups = groupsOf(inputSizes, weight);
  const WindowGeometry geometry = groupedGeometry(operation, inputSizes, weight, window, groups);
  const Shape order = channelsLastOrder(inputSizes.rank());
  const Tensor dy = checkedGradOutput(operation, gradOutput, geometry, order);
  Tensor dx = emptyAs(inputSizes, order, dy);
  if (dx.nElement() > 0)
    convolve({WindowPass::BackwardData, dx, weight.contiguous(), dy, {}, geometry, groups}, window);
  return dx;
}

void convolutionBackwardFilter(const Tensor& gradWeight, const Tensor& input, const Tensor& gradOutput,
                               const Window& window, double scale) {
  const char* const operation = "convolutionBackwardFilter";
  requireActivations(operation, {&input, &gradOutput}, {&gradWeight});
  requireWritable(operation, gradWeight);
  const int64_t groups = groupsOf(input.sizes(), gradWeight);
  const WindowGeometry geometry = groupedGeometry(operation, input.sizes(), gradWeight, window, groups);
  const Tensor dy = checkedGradOutput(operation, gradOutput, geometry, channelsLastOrder(input.dim()));
  if (dy.nElement() == 0) return;
  const Tensor dw = gradWeight.contiguous();
  const Tensor results = inOrder(apartFrom(dy, dw), channelsLastOrder(dy.dim()));
  convolve({WindowPass::BackwardFilter, apartFrom(input, dw), dw, results, {}, geometry, groups, scale}, window);
  gradWeight.copy(dw);
}

Tensor locallyConnected(const Tensor& input, const Tensor& weight, const Window& window) {
  requireActivations("locallyConnected", {&input}, {&weight});
  if (needsWidening(input, Kernel::LocallyConnected)) return narrowed(locallyConnected(widened(input), weight, window));
  const WindowGeometry geometry = filterGeometry("locallyConnected", input.sizes(), weight, window, 2);
  Tensor y = emptyAs(geometry.outputSizes(), batchLastOrder(), input);
  if (y.nElement() > 0) backendOf(y).local(y, input, weight.contiguous(), geometry);
  return y;
}

Tensor locallyConnectedBackwardData(const Tensor& gradOutput, const Tensor& weight, const Shape& inputSizes,
                                    const Window& window) {
  const char* const operation = "locallyConnectedBackwardData";
  requireActivations(operation, {&gradOutput}, {&weight});
  if (needsWidening(gradOutput, Kernel::LocallyConnected))
    return narrowed(locallyConnectedBackwardData(widened(gradOutput), weight, inputSizes, window));
  const WindowGeometry geometry = filterGeometry(operation, inputSizes, weight, window, 2);
  const Tensor dy = checkedGradOutput(operation, gradOutput, geometry, batchLastOrder());
  Tensor dx = emptyAs(inputSizes, batchLastOrder(), dy);
  if (dx.nElement() > 0) backendOf(dx).localBackwardData(dx, dy, weight.contiguous(), geometry);
  return dx;
}

void locallyConnectedBackwardFilter(const Tensor& gradWeight, const Tensor& input, const Tensor& gradOutput,
                                    const Window& window, double scale) {
  const char* const operation = "locallyConnectedBackwardFilter";
  requireActivations(operation, {&input, &gradOutput}, {&gradWeight});
  if (needsWidening(input, Kernel::LocallyConnected))
    return locallyConnectedBackwardFilter(gradWeight, widened(input), widened(gradOutput), window, scale);
  requireWritable(operation, gradWeight);
  const WindowGeometry geometry = filterGeometry(operation, input.sizes(), gradWeight, window, 2);
  const Tensor dy = checkedGradOutput(operation, gradOutput, geometry, batchLastOrder());
  if (dy.nElement() == 0) return;
  const Tensor dw = gradWeight.contiguous();
  backendOf(dw).localBackwardFilter(dw, apartFrom(input, dw), apartFrom(dy, dw), geometry, scale);
  gradWeight.copy(dw);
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
  requireActivations("maxPool", {&input});
  if (needsWidening(input, Kernel::MaxPool)) {
    const MaxPooled wide = maxPool(widened(input), window);
    return {narrowed(wide.output), wide.choices};
  }
  const WindowGeometry geometry = poolGeometry("maxPool", input.sizes(), window);
  const Shape order = channelsLastOrder(input.dim());
  MaxPooled result{emptyAs(geometry.outputSizes(), order, input),
                   emptyInOrder(geometry.outputSizes(), order, parameterType(input.dtype()), input.device())};
  if (input.nElement() > 0) backendOf(input).maxPool(result.output, result.choices, inOrder(input, order), geometry);
  return result;
}

Tensor maxPoolBackward(const Tensor& gradOutput, const Tensor& choices, const Shape& inputSizes, const Window& window) {
  requireActivations("maxPoolBackward", {&gradOutput}, {&choices});
  if (needsWidening(gradOutput, Kernel::MaxPool))
    return narrowed(maxPoolBackward(widened(gradOutput), choices, inputSizes, window));
  const WindowGeometry geometry = poolGeometry("maxPoolBackward", inputSizes, window);
  requireShape("maxPoolBackward", "choices", choices, geometry.outputSizes());
  const Shape order = channelsLastOrder(inputSizes.rank());
  const Tensor dy = checkedGradOutput("maxPoolBackward", gradOutput, geometry, order);
  Tensor dx = emptyAs(inputSizes, order, dy);
  if (dx.nElement() > 0) backendOf(dx).maxPoolBackward(dx, dy, inOrder(choices, order), geometry);
  return dx;
}

}  // namespace wick::kernels
