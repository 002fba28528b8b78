// Convolution and max pooling, where a layer does not serve: with computed weights, uneven padding or one dimension.
#include "import/graph/sliding.h"

#include <wick/kernels/convolution.h>

#include <algorithm>

namespace wick::nn::imported {
namespace {

struct ConvolutionSettings {
  kernels::Window window;
  Shape outputSizes;  ///< of a transposed one, and otherwise empty
};

/// Of Table{x, weight}.
constexpr Kernel kConvolutionKernel{
    [](const Value& input, const Tensor& settings, Value& /*saved*/) -> Value {
      const auto& [window, outputSizes] = unpackSettings<ConvolutionSettings>(settings)[0];
      return outputSizes.empty() ? kernels::convolution(input[0], input[1], {}, window)
                                 : kernels::convolutionBackwardData(input[0], input[1], outputSizes, window);
    },
    [](const Value& input, const Tensor& settings, const Value& /*saved*/, const Value& gradOutput) -> Value {
      const auto& [window, outputSizes] = unpackSettings<ConvolutionSettings>(settings)[0];
      const bool plain = outputSizes.empty();
      const Tensor gradWeight = zerosLike(input[1]);
      kernels::convolutionBackwardFilter(gradWeight, plain ? input[0] : gradOutput, plain ? gradOutput : input[0],
                                         window);
      return Table{plain ? kernels::convolutionBackwardData(gradOutput, input[1], input[0].sizes(), window)
                         : kernels::convolution(gradOutput, input[1], {}, window),
                   gradWeight};
    }};

Sliding filterWindow(const Step& s) {
  const Shape size = sizesBetween(s[1], 2, s[1].dim());
  require(s.node.list("kernel_shape", size) == size, "kernel_shape does not match the weight ", s[1].sizes());
  return {s.node, size, s[0]};
}

Var withBias(const Step& s, const Var& y) { return s.node.has(2) ? y + overPlanes(s[2], y) : y; }

Var convolved(const Step& s) {
  Sliding w = filterWindow(s);
  w.fit();
  Var x = s[0];
  require(Shape{s[1].size(1), s.node.integer("group", 1)}.nElement() == x.size(1), "the weight ", s[1].sizes(), " in ",
          s.node.integer("group", 1), " groups does not suit an input of shape ", x.sizes());
  ConvolutionSettings settings{{w.size, w.stride, {}, false, w.dilation}, {}};
  for (int64_t d = 0; d < w.rank(); ++d) {
    const int64_t even = std::min(w.before[d], w.after[d]);
    settings.window.padding.push_back(even);
    x = padded(x, d + 2, w.before[d] - even, w.after[d] - even, Step::scalar(0, x));
  }
  return withBias(s, s.frame.tape(s.kernel<ConvolutionSettings>({&settings, 1}), {x, s[1]}));
}

/// All that the windows reach is computed, and then cropped or filled up.
Var convolvedBackwards(const Step& s) {
  Sliding w = filterWindow(s);
  const Var x = s[0];
  const Shape extra = s.node.list("output_padding", repeated(0, w.rank()));
  const Shape wanted = s.node.list("output_shape");
  require(extra.rank() == w.rank() && (wanted.empty() || wanted.rank() == w.rank()),
          "output_padding and output_shape must have an entry for each dimension of the image");
  ConvolutionSettings settings{{w.size, w.stride, repeated(0, w.rank()), false, w.dilation},
                               {x.size(0), Shape{s[1].size(1), s.node.integer("group", 1)}.nElement()}};
  for (int64_t d = 0; d < w.rank(); ++d) {
    require(extra[d] >= 0 && extra[d] <= kLongest && (wanted.empty() || (wanted[d] > 0 && wanted[d] <= kLongest)),
            "output_padding or output_shape is out of range");
    settings.outputSizes.push_back((w.image[d] - 1) * w.stride[d] + w.reach(d));
    if (!wanted.empty() || w.autoPad.starts_with("SAME")) {
      const int64_t total =
          settings.outputSizes.back() + extra[d] - (wanted.empty() ? w.image[d] * w.stride[d] : wanted[d]);
      w.setPadding(d, std::max<int64_t>(total, 0));
      w.after[d] += std::min<int64_t>(total, 0);
    }
  }
  Var y = s.frame.tape(s.kernel<ConvolutionSettings>({&settings, 1}), {x, s[1]});
  for (int64_t d = 0; d < w.rank(); ++d) y = padded(y, d + 2, -w.before[d], extra[d] - w.after[d], Step::scalar(0, y));
  return withBias(s, y);
}

/// One dimension after another, from the last, so that the first of equals in row-major order wins.
Var maxPooled(const Step& s) {
  Var x = s[0];
  Sliding w(s.node, s.node.list("kernel_shape"), x);
  const Shape places = w.fit();
  Tensor positions;
  if (s.node.gives(1)) positions = arange(static_cast<double>(x.nElement()), DType::Int64, s.device).view(x.sizes());
  for (int64_t d = w.rank(); d-- > 0;) {
    Integers taps(Shape{places[d], w.size[d]}.nElement());
    for (int64_t i = 0; i < places[d]; ++i) {
      // A tap in the padding repeats the first that is in the image.
      const int64_t start = i * w.stride[d] - w.before[d];
      const int64_t first = start >= 0 ? start : start + (w.dilation[d] - 1 - start) / w.dilation[d] * w.dilation[d];
      require(first < std::min(w.image[d], start + w.reach(d)), "a window lies wholly in the padding");
      for (int64_t k = 0; k < w.size[d]; ++k) {
        const int64_t tap = start + k * w.dilation[d];
        taps[i * w.size[d] + k] = tap >= 0 && tap < w.image[d] ? tap : first;
      }
    }
    const int64_t dim = d + 2;
    const Shape sizes =
        joined(joined(sizesBetween(x, 0, dim), {places[d], w.size[d]}), sizesBetween(x, dim + 1, x.dim()));
    const Tensor picked = s.indices(taps);
    const Var windows = indexSelect(x, dim, picked).reshape(sizes);
    const Tensor winners = argmax(windows.value(), dim + 1, true);
    x = gather(windows, dim + 1, winners).squeeze(dim + 1);
    if (positions.defined())
      positions = gather(indexSelect(positions, dim, picked).reshape(sizes), dim + 1, winners).squeeze(dim + 1);
  }
  if (positions.defined()) s.set(1, positions);
  return x;
}

}  // namespace

Sliding::Sliding(const Node& node, const Shape& windowSize, const Var& x)
    : image(sizesBetween(x, 2, x.dim())),
      size(windowSize),
      stride(node.list("strides", repeated(1, rank()))),
      dilation(node.list("dilations", repeated(1, rank()))),
      autoPad(node.text("auto_pad", "NOTSET")),
      ceilMode(node.integer("ceil_mode", 0) != 0) {
  require(rank() >= 1 && rank() <= 3 && image.rank() == rank(), "a window of ", size, " does not suit the shape ",
          x.sizes());
  const Shape pads = autoPad == "NOTSET" ? node.list("pads", repeated(0, 2 * rank())) : repeated(0, 2 * rank());
  const auto suits = [&](const Shape& values, int64_t count, int64_t lowest) {
    return values.rank() == count && std::all_of(values.begin(), values.end(),
                                                 [&](int64_t value) { return value >= lowest && value <= kLongest; });
  };
  require(suits(size, rank(), 1) && suits(stride, rank(), 1) && suits(dilation, rank(), 1) &&
              suits(pads, 2 * rank(), 0) && suits(image, rank(), 1),
          "a window of ", size, " with strides ", stride, ", dilations ", dilation, " and pads ", pads,
          " does not suit the shape ", x.sizes());
  before = std::span(pads.begin(), rank());
  after = std::span(pads.begin() + rank(), rank());
}

void Sliding::setPadding(int64_t d, int64_t total) {
  before[d] = autoPad == "SAME_UPPER" ? total / 2 : total - total / 2;
  after[d] = total - before[d];
}

Shape Sliding::fit() {
  Shape places;
  for (int64_t d = 0; d < rank(); ++d) {
    if (autoPad.starts_with("SAME"))
      setPadding(d, std::max<int64_t>((image[d] - 1) / stride[d] * stride[d] + reach(d) - image[d], 0));
    const bool roundsUp = ceilMode && !autoPad.starts_with("SAME");
    const int64_t room = image[d] + before[d] + after[d] - reach(d) + (roundsUp ? stride[d] - 1 : 0);
    require(room >= 0, "a window of ", size, " does not fit in an image of ", image);
    const int64_t last = room / stride[d];
    places.push_back(roundsUp && last * stride[d] >= image[d] + before[d] ? last : last + 1);
  }
  return places;
}

void addWindowOperators(Operators& all) {
  all["Conv"] = {
      2,         3, "auto_pad=NOTSET|VALID|SAME_UPPER|SAME_LOWER dilations:l group kernel_shape:l pads:l strides:l",
      convolved, 1, &kConvolutionKernel};
  all["ConvTranspose"] = {
      2,
      3,
      "auto_pad=NOTSET|VALID|SAME_UPPER|SAME_LOWER dilations:l group kernel_shape:l pads:l strides:l "
      "output_padding:l output_shape:l",
      convolvedBackwards,
      1,
      &kConvolutionKernel};
  all["MaxPool"] = {1, 1,
                    "auto_pad=NOTSET|VALID|SAME_UPPER|SAME_LOWER ceil_mode dilations:l kernel_shape:l pads:l strides:l "
                    "storage_order=0",
                    maxPooled, 2};
}

}  // namespace wick::nn::imported
