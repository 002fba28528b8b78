// Convolution and pooling.
#include "rules/images.h"

#include <algorithm>

namespace wick::nn::onnx {
namespace {

using kernels::Window;

template <class Pooling>
Window poolingWindow(const Pooling& m) {
  Window window = m.asWindow();
  window.ceilMode = m.ceil_mode;
  return window;
}

/// In ceil mode, the padding after the image that keeps the same windows without it, whatever the image's size.
/// Runtimes disagree about ONNX's own ceil mode.
Shape paddingAfter(const Window& window) {
  Shape after = window.padding;
  for (int64_t d = 0; d < after.rank() && window.ceilMode; ++d)
    after[d] = std::min(after[d] + window.stride[d], window.size[d]) - 1;
  return after;
}

Attributes windowAttributes(const Window& window, const Shape& after, Attributes others = {}) {
  Shape pads = window.padding;
  for (const int64_t pad : after) pads.push_back(pad);
  others.insert(others.end(), {{"kernel_shape", window.size}, {"strides", window.stride}, {"pads", pads}});
  if (!window.dilation.empty()) others.push_back({"dilations", window.dilation});
  return others;
}

/// With an `adjustment` it is a full convolution.
Name convolution(Convolution& m, const Step& s, Window window, const Shape& dilation = {},
                 const Shape& adjustment = {}) {
  window.dilation = dilation;
  const Tensor filters =
      m.weight.dim() == 2 ? m.weight.view({m.nOutputPlane, window.size[0], -1}).transpose(1, 2) : m.weight;
  Attributes attributes = windowAttributes(window, window.padding, {{"group", m.groups}});
  if (!adjustment.empty()) attributes.push_back({"output_padding", adjustment});
  return onImages(s, window.size.rank(), [&](const Name& x) {
    Names inputs{x, s.constant(filters)};
    if (m.bias.defined()) inputs.push_back(s.constant(m.bias));
    return s(adjustment.empty() ? "Conv" : "ConvTranspose", inputs, attributes);
  });
}

/// Gathers each place's patch, and multiplies it by that place's filters.
Name locallyConnected(LocallyConnected& m, const Step& s, const Name& x) {
  const int64_t height = m.iH + 2 * m.padH;
  const int64_t width = m.iW + 2 * m.padW;
  const int64_t places = m.oH * m.oW;
  const Tensor taps =
      arange(static_cast<double>(m.nInputPlane * height * width), DType::Int64)
          .asStrided({m.oH, m.oW, m.nInputPlane, m.kH, m.kW}, {m.dH * width, m.dW, height * width, width, 1}, 0)
          .reshape({places, -1});
  const Name padded = s("Flatten", {s.pad(x, 4, {m.padH, m.padW}, {m.padH, m.padW})});
  const Name patches = s.permute(s("Gather", {padded, s.constant(taps.to(DType::Int32))}, {{"axis", 1}}), {1, 2, 0});
  const Name products = s("MatMul", {s.reshape(s.constant(m.weight), {places, m.nOutputPlane, -1}), patches});
  return s.addBias(s.reshape(s.permute(products, {2, 1, 0}), {0, m.nOutputPlane, m.oH, m.oW}), m.bias);
}

Name maxPool(const Step& s, const Window& window) {
  return onImages(s, window.size.rank(),
                  [&](const Name& x) { return s("MaxPool", {x}, windowAttributes(window, paddingAfter(window))); });
}

// ONNX's MaxUnpool overwrites where windows overlap, and wick adds.
Name maxUnpool(const Step& s, const Window& window) {
  const int64_t rank = window.size.rank();
  const Name x = asImages(s, s.x[1], rank);
  const Name places = s.tracer.nodeWithOutputs(2, "MaxPool", {x}, windowAttributes(window, paddingAfter(window)))[1];
  const Name flat = s("ScatterElements",
                      {s.zeros({s.unsqueeze(s("Size", {x}), {0})}), s.reshape(places, {-1}),
                       s.reshape(asImages(s, s.x[0], rank), {-1})},
                      {{"reduction", "add"}});
  return fromImages(s, s("Reshape", {flat, s("Shape", {x})}), rank);
}

Name averagePool(const Step& s, Name x, Window window, bool countPadding) {
  Shape after = paddingAfter(window);
  if (countPadding && after != window.padding) {
    // The padding counts, but not what hangs over it.
    x = s.pad(x, after.rank() + 2, window.padding, window.padding);
    for (int64_t d = 0; d < after.rank(); ++d) after[d] -= std::exchange(window.padding[d], 0);
    countPadding = false;
  }
  return s("AveragePool", {x}, windowAttributes(window, after, {{"count_include_pad", int64_t{countPadding}}}));
}

/// The mean of x to the power `p` in each window.
Name powerMean(AveragePooling& m, const Step& s, const Window& window, double p) {
  return onImages(s, window.size.rank(),
                  [&](const Name& x) { return averagePool(s, s.pow(x, p), window, m.count_include_pad); });
}

/// The first and the end of window `i` of `count` that cover `size`.
std::pair<int64_t, int64_t> adaptiveWindow(int64_t i, int64_t count, int64_t size) {
  return {i * size / count, ((i + 1) * size + count - 1) / count};
}

/// Pools the dimensions of an image to `counts`, one after another. Each window's slices are gathered, and a short
/// window is filled up with a repeat that the maximum ignores and the mean gives no weight.
Name adaptivePool(const Step& s, const Shape& counts, bool average) {
  Name x = s.x;
  for (int64_t d = 0; d < counts.rank(); ++d) {
    const int64_t dim = counts.rank() == 1 ? s.x.rank() - 2 : s.x.rank() - counts.rank() + d;
    if (counts[d] == 1) {
      x = s.reduce(average ? "ReduceMean" : "ReduceMax", x, {dim}, true);
      continue;
    }
    const int64_t size = s.x.size(dim);
    const int64_t longest = size / counts[d] + (size % counts[d] == 0 ? 0 : 2);
    std::vector<int64_t> taps;
    std::vector<float> shares;
    for (int64_t i = 0; i < counts[d]; ++i) {
      const auto [first, end] = adaptiveWindow(i, counts[d], size);
      for (int64_t tap = first; tap < first + longest; ++tap) {
        taps.push_back(std::min(tap, end - 1));
        shares.push_back(tap < end ? 1 / static_cast<float>(end - first) : 0);
      }
    }
    Shape sizes{counts[d], longest};
    x = s("Gather", {x, s.constant(fromData(taps, sizes))}, {{"axis", dim}});
    while (sizes.rank() <= s.x.rank() - dim) sizes.push_back(1);
    x = average ? s.sum(s.mul(x, s.constant(fromData(shares, sizes))), dim + 1) : s.reduce("ReduceMax", x, {dim + 1});
  }
  return x;
}

void addConvolutionRules(Rules& rules) {
  rules.add<SpatialConvolution, SpatialDepthWiseConvolution, VolumetricConvolution>(
      [](auto& m, const Step& s) { return convolution(m, s, m.asWindow()); });
  rules.add<TemporalConvolution>([](auto& m, const Step& s) { return convolution(m, s, m.asWindow(), {m.dilationW}); });
  rules.add<SpatialDilatedConvolution>([](auto& m, const Step& s) {
    return convolution(m, s, m.asWindow(), {m.dilationH, m.dilationW});
  });
  rules.add<VolumetricDilatedConvolution>([](auto& m, const Step& s) {
    return convolution(m, s, m.asWindow(), {m.dilationT, m.dilationH, m.dilationW});
  });
  rules.add<TemporalFullConvolution>(
      [](auto& m, const Step& s) { return convolution(m, s, m.asWindow(), {}, {m.adjW}); });
  rules.add<SpatialFullConvolution>([](auto& m, const Step& s) {
    return convolution(m, s, m.asWindow(), {}, {m.adjH, m.adjW});
  });
  rules.add<VolumetricFullConvolution>([](auto& m, const Step& s) {
    return convolution(m, s, m.asWindow(), {}, {m.adjT, m.adjH, m.adjW});
  });
  rules.add<LocallyConnected>([](LocallyConnected& m, const Step& s) {
    return onImages(s, 2, [&](const Name& x) { return locallyConnected(m, s, x); });
  });
}

void addPoolingRules(Rules& rules) {
  rules.add<TemporalMaxPooling, SpatialMaxPooling, VolumetricMaxPooling>(
      [](auto& m, const Step& s) { return maxPool(s, poolingWindow(m)); });
  rules.add<TemporalMaxUnpooling, SpatialMaxUnpooling, VolumetricMaxUnpooling>(
      [](auto& m, const Step& s) { return maxUnpool(s, poolingWindow(m)); });
  rules.add<TemporalAveragePooling, SpatialAveragePooling, VolumetricAveragePooling>(
      [](auto& m, const Step& s) { return powerMean(m, s, poolingWindow(m), 1); });
  rules.add<TemporalLPPooling, SpatialLPPooling, VolumetricLPPooling>([](auto& m, const Step& s) {
    const auto taps = static_cast<double>(m.asWindow().size.nElement());
    return s.pow(s.mul(powerMean(m, s, poolingWindow(m), m.pnorm), taps), 1 / m.pnorm);
  });
  rules.add<TemporalAdaptiveAveragePooling>([](auto& m, const Step& s) { return adaptivePool(s, {m.W}, true); });
  rules.add<SpatialAdaptiveAveragePooling>([](auto& m, const Step& s) { return adaptivePool(s, {m.H, m.W}, true); });
  rules.add<VolumetricAdaptiveAveragePooling>([](auto& m, const Step& s) {
    return adaptivePool(s, {m.T, m.H, m.W}, true);
  });
  rules.add<TemporalAdaptiveMaxPooling>([](auto& m, const Step& s) { return adaptivePool(s, {m.W}, false); });
  rules.add<SpatialAdaptiveMaxPooling>([](auto& m, const Step& s) { return adaptivePool(s, {m.H, m.W}, false); });
  rules.add<VolumetricAdaptiveMaxPooling>([](auto& m, const Step& s) {
    return adaptivePool(s, {m.T, m.H, m.W}, false);
  });
}

}  // namespace

void addSpatialRules(Rules& rules) {
  addConvolutionRules(rules);
  addPoolingRules(rules);
  addResamplingRules(rules);
}

}  // namespace wick::nn::onnx
