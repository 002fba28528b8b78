// Resizing and average pooling. Along one dimension after another, each slice is a weighted sum of the input's slices.
#include "import/graph/sliding.h"

#include <wick/kernels/resample.h>

#include <algorithm>
#include <cmath>

namespace wick::nn::imported {
namespace {

using kernels::ResampleTerm;
using ResampleTerms = std::vector<ResampleTerm, wick::detail::CachedAllocator<ResampleTerm>>;

/// The first of its settings is no term: `to` is the dimension there, and `from` the size of the result.
constexpr Kernel kResampleKernel{
    [](const Value& input, const Tensor& settings, Value& /*saved*/) -> Value {
      const auto terms = unpackSettings<ResampleTerm>(settings);
      return kernels::resample(input, terms[0].to, terms[0].from, terms.subspan(1));
    },
    [](const Value& input, const Tensor& settings, const Value& /*saved*/, const Value& gradOutput) -> Value {
      const auto terms = unpackSettings<ResampleTerm>(settings);
      ResampleTerms swapped;
      for (const ResampleTerm& term : terms.subspan(1)) swapped.push_back({term.from, term.to, term.weight});
      return kernels::resample(gradOutput, terms[0].to, input.size(terms[0].to), swapped);
    }};

constexpr int64_t kLongestResampled = int64_t{1} << 24;

/// `addTerms(to, terms)` appends those of one slice of the result.
template <class AddTerms>
Var resampled(const Step& s, const Var& x, int64_t dim, int64_t size, const AddTerms& addTerms) {
  require(size >= 0 && size <= kLongestResampled && x.size(dim) > 0, "axis ", dim, " of ", x.sizes(), " cannot become ",
          size);
  ResampleTerms terms{{dim, size, 0}};
  for (int64_t to = 0; to < size; ++to) addTerms(to, terms);
  return s.frame.tape(s.kernel<ResampleTerm>(terms), x);
}

Var averagePooled(const Step& s) {
  Var x = s[0];
  Sliding w(s.node, s.node.list("kernel_shape"), x);
  const Shape places = w.fit();
  const bool countsPadding = s.node.integer("count_include_pad", 0) != 0;
  for (int64_t d = 0; d < w.rank(); ++d) {
    x = resampled(s, x, d + 2, places[d], [&](int64_t to, ResampleTerms& terms) {
      const int64_t start = to * w.stride[d] - w.before[d];
      const int64_t end = std::min(start + w.size[d], w.image[d] + w.after[d]);
      const int64_t first = std::max<int64_t>(start, 0), last = std::min(end, w.image[d]);
      for (int64_t from = first; from < last; ++from)
        terms.push_back({to, from, 1 / static_cast<double>(countsPadding ? end - start : last - first)});
    });
  }
  return x;
}

/// Where slice `to` of `count` lies among the input's `size`.
double sourceCoordinate(std::string_view mode, double to, double count, double size, double scale) {
  if (mode == "align_corners") return count > 1 ? to * (size - 1) / (count - 1) : 0;
  if (mode == "asymmetric") return to / scale;
  return mode == "pytorch_half_pixel" && count <= 1 ? 0 : (to + 0.5) / scale - 0.5;
}

double nearestSlice(std::string_view mode, double at) {
  // A coordinate that is a whole or a half in exact arithmetic must not fall to either side of it.
  if (std::abs(2 * at - std::round(2 * at)) < 1e-6) at = std::round(2 * at) / 2;
  if (mode == "floor") return std::floor(at);
  if (mode == "ceil") return std::ceil(at);
  return mode == "round_prefer_ceil" ? std::floor(at + 0.5) : std::ceil(at - 0.5);
}

/// Keys's cubic, for a distance of at most 2.
double cubicWeight(double distance, double a) {
  return distance <= 1 ? ((a + 2) * distance - (a + 3)) * distance * distance + 1
                       : a * (((distance - 5) * distance + 8) * distance - 4);
}

void addInterpolationTerms(const Node& node, int64_t to, double at, double size, ResampleTerms& terms) {
  const auto add = [&](double from, double weight) {
    if (weight != 0) terms.push_back({to, static_cast<int64_t>(std::clamp(from, 0.0, size - 1)), weight});
  };
  const std::string_view mode = node.text("mode", "nearest");
  if (mode == "nearest") return add(nearestSlice(node.text("nearest_mode", "round_prefer_floor"), at), 1);
  const int radius = mode == "cubic" ? 2 : 1;
  const size_t first = terms.size();
  for (int k = 1 - radius; k <= radius; ++k) {
    const double from = std::floor(at) + k;
    const double distance = std::abs(at - from);
    if (node.integer("exclude_outside", 0) == 0 || (from >= 0 && from < size))
      add(from, mode == "cubic" ? cubicWeight(distance, node.number("cubic_coeff_a", -0.75)) : 1 - distance);
  }
  double total = 0;
  for (size_t i = first; i < terms.size(); ++i) total += terms[i].weight;
  for (size_t i = first; i < terms.size(); ++i) terms[i].weight /= total;
}

Var resizedInput(const Step& s) {
  Var x = s[0];
  const Integers sizes = s.integers(3);
  const Tensor scales = sizes.empty() ? s.frame.values[s.node.inputs.at(s.node.has(2) ? 2 : 0)].value() : Tensor();
  require(sizes.empty() ? s.node.has(2) && scales.sizes() == Shape{x.dim()} : std::ssize(sizes) == x.dim(),
          "it needs a scale or a size for each dimension of ", x.sizes());
  const std::string_view mode = s.node.text("coordinate_transformation_mode", "half_pixel");
  for (int64_t d = 0; d < x.dim(); ++d) {
    const auto size = static_cast<double>(x.size(d));
    if (sizes.empty() ? scales.at({d}) == 1 : sizes[d] == x.size(d)) continue;
    const double scale = sizes.empty() ? scales.at({d}) : static_cast<double>(sizes[d]) / size;
    require(scale > 0 && scale * size <= kLongestResampled, "axis ", d, " of ", x.sizes(), " cannot be scaled by ",
            scale);
    // Scales are Float32, and runtimes round this product to that too: 10 times 0.7f is 7.
    const int64_t count = sizes.empty() ? static_cast<int64_t>(static_cast<float>(size * scale)) : sizes[d];
    x = resampled(s, x, d, count, [&](int64_t to, ResampleTerms& terms) {
      addInterpolationTerms(s.node, to,
                            sourceCoordinate(mode, static_cast<double>(to), static_cast<double>(count), size, scale),
                            size, terms);
    });
  }
  return x;
}

}  // namespace

void addResamplingOperators(Operators& all) {
  all["AveragePool"] = {1,
                        1,
                        "auto_pad=NOTSET|VALID|SAME_UPPER|SAME_LOWER ceil_mode count_include_pad kernel_shape:l pads:l "
                        "strides:l",
                        averagePooled,
                        1,
                        &kResampleKernel};
  all["Resize"] = {1,
                   4,
                   "mode=nearest|linear|cubic nearest_mode=round_prefer_floor|round_prefer_ceil|floor|ceil "
                   "coordinate_transformation_mode=half_pixel|pytorch_half_pixel|align_corners|asymmetric "
                   "cubic_coeff_a:f exclude_outside extrapolation_value:f",
                   resizedInput,
                   1,
                   &kResampleKernel};
}

}  // namespace wick::nn::imported
