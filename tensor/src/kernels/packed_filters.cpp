// Keeps the forms of a predictor's weights, and chooses the kernel for each input.
#include "core/layout.h"
#include "core/thread_pool.h"
#include "cpu/packed_windows.h"
#include "cpu/tiled_product.h"
#include "cpu/tuning.h"

#include <wick/detail/memory_pool.h>
#include <wick/detail/packed_filters.h>
#include <wick/detail/storage.h>
#include <wick/tensor/arithmetic.h>
#include <wick/tensor/factories.h>
#include <wick/tensor/indexing.h>
#include <wick/tensor/reductions.h>

#include <mutex>
#include <optional>

namespace wick::detail {
namespace {

using Method = PackedFilters::Method;

bool suitsPackedKernels(const Tensor& x) {
  return x.defined() && x.device().isCpu() && (x.dtype() == DType::Float32 || x.dtype() == DType::Float64) &&
         x.nElement() > 0;
}

/// A layer's fields are public, so they may have been made to disagree. Its own code says how.
bool isSound(const PackedFilters::Definition& d) {
  const Shape& sizes = d.weight.sizes();
  return suitsPackedKernels(d.weight) && sizes.rank() >= 2 && sizes[0] % d.groups == 0 &&
         Shape(std::span(sizes.begin() + 2, sizes.end())) == d.window.size &&
         (!d.bias.defined() || (d.bias.sizes() == Shape{sizes[0]} && d.bias.dtype() == d.weight.dtype()));
}

/// Nothing for a direct convolution. Large tiles need the fewest products, but have the most weights to read.
std::optional<WinogradKind> winogradKindFor(const WindowGeometry& g, DType dtype, Method method) {
  const int64_t side = g.size[2];
  const auto plain = [&](int d) { return g.size[d] == side && g.stride[d] == 1 && g.dilation[d] == 1; };
  if (g.rank != 2 || (side != 3 && side != 5) || !plain(1) || !plain(2)) return {};
  const WinogradKind small = side == 3 ? WinogradKind::TwoOfThree : WinogradKind::TwoOfFive;
  const WinogradKind large = side == 3 ? WinogradKind::FourOfThree : WinogradKind::FourOfFive;
  if (method == Method::SmallTiles || method == Method::LargeTiles) return method == Method::SmallTiles ? small : large;
  if (method != Method::Cheapest) return {};

  const int64_t lanes = tileWidths(dtype).vector;
  const auto in = static_cast<double>(g.inPlanes);
  const auto out = static_cast<double>(roundUp(g.outPlanes, lanes));
  // Fetching the weights overlaps with the products, but never entirely.
  const auto costOf = [&](int64_t matrices, double rows) {
    const double weights = static_cast<double>(matrices) * in * out;
    const bool cached = weights * static_cast<double>(elementSize(dtype)) <= kCachedFilterBytes;
    const double reading = cached ? kCostOfCachedWeight : kCostOfDistantWeight;
    return weights * (std::max(rows, reading) + std::min(rows, reading) / 4);
  };
  std::optional<WinogradKind> best;
  double lowest = costOf(
      g.taps(), static_cast<double>(g.batch * g.placeCount()) * (skippingPaddingPays(g, 1) ? shareInsideImage(g) : 1));
  for (const WinogradKind kind : {small, large}) {
    const int64_t points = pointSideOf(kind) * pointSideOf(kind);
    const auto tiles = static_cast<double>(g.batch * ceilDiv(g.places[1], resultSideOf(kind)) *
                                           ceilDiv(g.places[2], resultSideOf(kind)));
    const double planes = static_cast<double>(roundUp(g.inPlanes, lanes)) + out;
    const double cost = costOf(points, tiles) + kCostOfTransform * static_cast<double>(points) * tiles * planes;
    if (cost < lowest) std::tie(best, lowest) = std::pair(kind, cost);
  }
  return best;
}

}  // namespace

class PackedFilters::Forms {
 public:
  explicit Forms(const Definition& definition) : d_(definition) {}

  const Definition& definition() const { return d_; }
  bool isDepthwise() const { return d_.groups > 1 && d_.weight.size(1) == 1 && d_.weight.size(0) == d_.groups; }

  /// For the direct kernels. Undefined if they do not take these weights.
  const Tensor& direct() {
    return made(direct_, [&] { return pack(); });
  }

  template <class T>
  void convolve(const Tensor& result, const Tensor& x, const Tensor& addend, Method method) {
    const Shape order = channelsLastOrder(x.dim());
    const WindowGeometry g("convolution", x.sizes(), result.size(1), d_.window);
    const Tensor orderedAddend = addend.defined() ? inOrder(addend, order) : addend;
    PackedWindows<T> windows{g, nullptr, addressOf<T>(direct()), addressOf<T>(result), epilogue<T>(orderedAddend)};
    const std::optional<WinogradKind> kind = d_.groups == 1 ? winogradKindFor(g, x.dtype(), method) : std::nullopt;
    const bool skips = method == Method::Cheapest ? skippingPaddingPays(g, d_.groups)
                                                  : method == Method::InPlace && g.taps() <= kMostMaskedTaps;
    const bool fewPlanes = g.inPlanes < kFewestPlanesToReorder;
    const bool pads = !isDepthwise() && !kind && (g.isPadded() ? !skips : fewPlanes && !isInOrder(x, order));
    const Tensor images = pads && fewPlanes ? x : inOrder(x, order);
    if (pads) return convolvePadded(windows, d_.groups, images);
    windows.images = addressOf<T>(images);
    if (isDepthwise()) return slideOverPlanes(PlaneWindow::Filter, windows);
    if (kind) {
      const WinogradKind chosen = kind.value_or(WinogradKind{});  // GCC 12 takes `*kind` for uninitialised
      PackedWindows<T> byPoints = windows;
      byPoints.filters = addressOf<T>(made(points_[resultSideOf(chosen) == 2 ? 0 : 1], [&] {
        return packedFilterPoints(chosen, direct_.tensor, g.inPlanes, g.outPlanes);
      }));
      if (convolveByPoints(chosen, byPoints)) return;
    }
    convolveInPlace(windows, d_.groups);
  }

  template <class T>
  void multiply(const Tensor& result, const Tensor& x, const Tensor& addend) {
    const Tensor rows = x.contiguous();
    const Tensor denseAddend = addend.defined() ? addend.contiguous() : addend;
    multiplyPackedRows(x.nElement() / x.size(-1), result.size(-1), x.size(-1), addressOf<T>(rows),
                       addressOf<T>(direct()), addressOf<T>(result), epilogue<T>(denseAddend));
  }

 private:
  struct Form {
    std::atomic<bool> ready = false;
    Tensor tensor;
  };

  template <class Make>
  const Tensor& made(Form& form, const Make& make) {
    if (form.ready.load(std::memory_order_acquire)) return form.tensor;
    const std::lock_guard lock(making_);
    const MemoryPool::Scope shared(nullptr);
    if (!form.ready) form.tensor = make();
    form.ready = true;
    return form.tensor;
  }

  template <class T>
  Epilogue<T> epilogue(const Tensor& addend) const {
    return {addressOf<T>(bias_), addressOf<T>(addend), convert<T>(d_.low), convert<T>(d_.high)};
  }

  Tensor pack() {
    if (!isSound(d_)) return {};
    const DType dtype = d_.weight.dtype();
    const int64_t lanes = tileWidths(dtype).vector;
    const int64_t groups = isDepthwise() ? 1 : d_.groups;
    const int64_t out = d_.weight.size(0) / groups;
    if (groups > 1 && 2 * out < lanes) return {};

    bias_ = zeros({groups, roundUp(out, lanes)}, dtype);
    if (d_.bias.defined()) bias_.narrow(1, 0, out).copy(d_.bias.reshape({groups, out}));
    Shape outLast;
    for (int64_t d = 2; d < d_.weight.dim() + 2; ++d)
      outLast.push_back(d < d_.weight.dim() ? d : d_.weight.dim() + 1 - d);
    Tensor filters = d_.weight.permute(outLast);
    if (d_.scale.defined()) filters = filters * d_.scale;
    // The kernels leave out products with zeros, which would hide an infinity or NaN.
    if (!std::isfinite(sum(filters).item())) return {};
    if (isDepthwise()) return filters.clone();
    if (groups == 1) return packPanels(filters);
    std::vector<Tensor> packed;
    packed.reserve(groups);
    for (int64_t group = 0; group < groups; ++group) packed.push_back(packPanels(filters.narrow(-1, group * out, out)));
    return cat(packed, 0);
  }

  const Definition d_;
  std::mutex making_;
  Form direct_;
  Tensor bias_;  // made with `direct_`
  Form points_[2];
};

PackedFilters::PackedFilters(const Definition& definition) : forms_(std::make_unique<Forms>(definition)) {}
PackedFilters::~PackedFilters() = default;

Tensor PackedFilters::roomFor(const Tensor& x) const {
  const Definition& d = forms_->definition();
  if (!suitsPackedKernels(x) || x.dtype() != d.weight.dtype() || !d.weight.device().isCpu()) return {};
  if (d.window.size.empty()) {
    if (x.dim() == 0 || x.size(-1) != d.weight.size(1)) return {};
    // One long row is better done by dot products if a fifth of the lanes would be idle.
    if (x.size(-1) > kRowDepthBlock && x.nElement() == x.size(-1) &&
        5 * d.weight.size(0) < 4 * roundUp(d.weight.size(0), tileWidths(x.dtype()).vector))
      return {};
    if (!forms_->direct().defined()) return {};
    Shape sizes = x.sizes();
    sizes.back() = d.weight.size(0);
    return empty(sizes, x.dtype());
  }
  if (x.dim() != d.weight.dim() || x.size(1) != d.weight.size(1) * d.groups || !forms_->direct().defined()) return {};
  const WindowGeometry geometry("convolution", x.sizes(), d.weight.size(0), d.window);
  return emptyInOrder(geometry.outputSizes(), channelsLastOrder(x.dim()), x.dtype(), x.device());
}

void PackedFilters::apply(const Tensor& result, const Tensor& x, const Tensor& addend, Method method) const {
  withFloatType(x.dtype(), [&]<class T>(T) {
    forms_->definition().window.size.empty() ? forms_->multiply<T>(result, x, addend)
                                             : forms_->convolve<T>(result, x, addend, method);
  });
}

Tensor maxPoolOfPlanes(const Tensor& x, const kernels::Window& window) {
  if (!suitsPackedKernels(x) || x.dim() != window.size.rank() + 2) return {};
  const Shape order = channelsLastOrder(x.dim());
  if (x.size(1) < kFewestPlanesToReorder || !isInOrder(x, order)) return {};
  const WindowGeometry g("maxPool", x.sizes(), x.size(1), window);
  for (int d = 0; d < WindowGeometry::kRank; ++d) {
    if (2 * g.padding[d] > g.size[d]) return {};
  }
  Tensor result = emptyInOrder(g.outputSizes(), order, x.dtype(), x.device());
  withFloatType(x.dtype(), [&]<class T>(T) {
    slideOverPlanes(PlaneWindow::Max, PackedWindows<T>{g, addressOf<T>(x), nullptr, addressOf<T>(result), {}});
  });
  return result;
}

}  // namespace wick::detail
