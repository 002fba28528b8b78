#include "layers/spatial.h"

#include <wick/nn/interpolation.h>

#include <algorithm>
#include <cmath>

namespace wick::nn {
namespace {

/// Keys' cubic convolution kernel, with PyTorch's constant.
double cubicWeight(double distance) {
  constexpr double kA = -0.75;
  if (distance <= 1) return ((kA + 2) * distance - (kA + 3)) * distance * distance + 1;
  return kA * (((distance - 5) * distance + 8) * distance - 4);
}

}  // namespace

Interpolation::Interpolation(int64_t rank, std::string mode, bool alignCorners)
    : mode(std::move(mode)), alignCorners(alignCorners) {
  const std::string& name = this->mode;
  require(rank >= 1 && rank <= 3, "upsampling needs a number for each of 1, 2 or 3 dimensions, but it has ", rank);
  const bool nearest = name == "nearest" || name == "nearest-exact";
  require(nearest || name == "linear" || name == "bilinear" || name == "trilinear" || name == "bicubic",
          R"(the mode must be "nearest", "nearest-exact", "linear", "bilinear", "trilinear" or "bicubic", not ")", name,
          "\"");
  const int64_t needed = name.starts_with("bi") ? 2 : name.starts_with("tri") ? 3 : rank;
  require(rank == needed, "the mode \"", name, "\" needs a number for each of ", needed, " dimensions, but it has ",
          rank);
  require(!nearest || !alignCorners, "alignCorners needs a linear or cubic mode, not \"", name, "\"");
}

void Interpolation::declareShared(Fields& f) {
  f.option("mode", mode);
  f.option("alignCorners", alignCorners);
}

void Interpolation::addTerms(int64_t axis, int64_t size, int64_t to, Terms& terms) const {
  const int64_t count = outputSize(axis, size);
  const auto inside = [&](double index) { return std::clamp<int64_t>(static_cast<int64_t>(index), 0, size - 1); };
  const auto place = static_cast<double>(to);
  if (mode.starts_with("nearest")) {
    // PyTorch rounds to Float32 here, which decides between two neighbours where the coordinate is whole.
    const auto step = static_cast<float>(spacing(axis, size));
    return terms.push_back({to, inside(static_cast<float>(mode == "nearest" ? place : place + 0.5) * step), 1});
  }
  const bool cubic = mode == "bicubic";
  if (count == size && !cubic) return terms.push_back({to, to, 1});

  const double coordinate =
      alignCorners ? place * static_cast<double>(size - 1) / static_cast<double>(std::max<int64_t>(count - 1, 1))
                   : (place + 0.5) * spacing(axis, size) - 0.5;
  const int reach = cubic ? 2 : 1;
  for (int offset = 1 - reach; offset <= reach; ++offset) {
    const double neighbour = std::floor(coordinate) + offset;
    const double distance = std::abs(neighbour - coordinate);
    const double weight = cubic ? cubicWeight(distance) : 1 - distance;
    if (weight != 0) terms.push_back({to, inside(neighbour), weight});
  }
}

UpsampleTo::UpsampleTo(const Shape& size, std::string mode, bool alignCorners)
    : Layer(checkedSize("UpsampleTo", size).rank(), std::move(mode), alignCorners), size(size) {}

void UpsampleTo::declare(Fields& f) {
  f.option("size", size);
  declareShared(f);
}

double UpsampleTo::spacing(int64_t axis, int64_t inputSize) const {
  return static_cast<double>(inputSize) / static_cast<double>(size[axis]);
}

UpsampleBy::UpsampleBy(const std::vector<double>& scale, std::string mode, bool alignCorners)
    : Layer(std::ssize(scale), std::move(mode), alignCorners), scale(scale) {
  for (const double factor : scale)
    require(factor > 0 && std::isfinite(factor), "UpsampleBy: each scale must be positive, but one is ", factor);
}

void UpsampleBy::declare(Fields& f) {
  f.option("scale", scale);
  declareShared(f);
}

int64_t UpsampleBy::outputSize(int64_t axis, int64_t size) const {
  const double scaled = std::floor(static_cast<double>(size) * scale[axis]);
  require(scaled >= 1 && scaled <= kLongestSide, "a side of ", size, " would become ", scaled,
          ", but it must be from 1 to ", kLongestSide);
  return static_cast<int64_t>(scaled);
}

}  // namespace wick::nn
