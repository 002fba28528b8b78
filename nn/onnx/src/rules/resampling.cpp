// Padding and upsampling.
#include "rules/images.h"

#include <wick/nn/circular_padding.h>
#include <wick/nn/interpolation.h>

#include <algorithm>

namespace wick::nn::onnx {
namespace {

/// Pad has the mode "wrap" only from operator set 19 on, so each dimension is cropped and then gathered from.
Name wrapAround(const Step& s, Name x, const Shape& before, const Shape& after) {
  for (int64_t d = 0; d < before.rank(); ++d) {
    if (before[d] < 0 || after[d] < 0)
      x = s.slice(x, 2 + d, std::max<int64_t>(-before[d], 0), after[d] < 0 ? after[d] : INT64_MAX);
    const Name size = s.select(s("Shape", {x}), 0, 2 + d);
    const Name places = s("Range", {s.integer(-std::max<int64_t>(before[d], 0)),
                                    s.add(size, s.integer(std::max<int64_t>(after[d], 0))), s.integer(1)});
    x = s("Gather", {x, s("Mod", {places, size})}, {{"axis", 2 + d}});
  }
  return x;
}

Name padImages(const Step& s, const Shape& before, const Shape& after, const char* mode) {
  return onImages(s, before.rank(), [&](const Name& x) {
    return std::string_view(mode) == "wrap" ? wrapAround(s, x, before, after)
                                            : s.pad(x, before.rank() + 2, before, after, mode);
  });
}

Name padImages(TemporalPadding& m, const Step& s, const char* mode) { return padImages(s, {m.pad_l}, {m.pad_r}, mode); }

Name padImages(SpatialPadding& m, const Step& s, const char* mode) {
  return padImages(s, {m.pad_t, m.pad_l}, {m.pad_b, m.pad_r}, mode);
}

Name padImages(VolumetricPadding& m, const Step& s, const char* mode) {
  return padImages(s, {m.pfront, m.ptop, m.pleft}, {m.pback, m.pbottom, m.pright}, mode);
}

Name upSample(Enlargement& m, const Step& s, int64_t rank, bool nearest) {
  const Tensor scales = full({rank + 2}, static_cast<double>(m.scale));
  scales.narrow(0, 0, 2).fill(1);
  return onImages(s, rank, [&](const Name& x) {
    return s("Resize", {x, "", s.constant(scales)},
             {{"mode", nearest ? "nearest" : "linear"},
              {"nearest_mode", "floor"},
              {"coordinate_transformation_mode", nearest ? "asymmetric" : "align_corners"}});
  });
}

/// One dimension of the result of an Interpolation.
struct Side {
  Name count;    ///< an Int64 scalar
  Name spacing;  ///< a Float32 scalar
};

/// Resize rounds its coordinates in another way, and would here and there pick the other neighbour.
Name nearestAlong(const Step& s, const Name& x, int64_t dim, const Side& side, bool exact) {
  Name places = s.cast(s("Range", {s.integer(0), side.count, s.integer(1)}), DType::Float32);
  if (exact) places = s.add(places, 0.5);
  const Name last = s.sub(s.select(s("Shape", {x}), 0, dim), s.integer(1));
  return s("Gather", {x, s("Min", {s.cast(s.mul(places, side.spacing), DType::Int64), last})}, {{"axis", dim}});
}

/// `sides` gives each dimension's Side from its size. Without `scales`, Resize works its own out from the sizes.
Name interpolate(Interpolation& m, const Step& s, int64_t rank, const std::function<Side(int64_t, const Name&)>& sides,
                 const Tensor& scales = {}) {
  return onImages(s, rank, [&](Name x) {
    const bool nearest = m.mode.starts_with("nearest");
    Names sizes{s.slice(s("Shape", {x}), 0, 0, 2)};
    for (int64_t d = 0; d < rank && (nearest || !scales.defined()); ++d) {
      const Side side = sides(d, s.select(s("Shape", {x}), 0, 2 + d));
      sizes.push_back(s.unsqueeze(side.count, {0}));
      if (nearest) x = nearestAlong(s, x, 2 + d, side, m.mode == "nearest-exact");
    }
    if (nearest) return x;
    return s("Resize", scales.defined() ? Names{x, "", s.constant(scales)} : Names{x, "", "", s.concat(sizes, 0)},
             {{"mode", m.mode == "bicubic" ? "cubic" : "linear"},
              {"coordinate_transformation_mode", m.alignCorners ? "align_corners" : "half_pixel"}});
  });
}

Name upsampleTo(UpsampleTo& m, const Step& s) {
  return interpolate(m, s, m.size.rank(), [&](int64_t d, const Name& size) {
    return Side{s.integer(m.size[d]), s.div(s.cast(size, DType::Float32), s.number(static_cast<double>(m.size[d])))};
  });
}

Name upsampleBy(UpsampleBy& m, const Step& s) {
  const int64_t rank = std::ssize(m.scale);
  const Tensor scales = ones({rank + 2});
  scales.narrow(0, 2, rank).copy(fromData(m.scale, {rank}));
  const auto sides = [&](int64_t d, const Name& size) {
    return Side{s.cast(s.mul(s.cast(size, DType::Float32), m.scale[d]), DType::Int64), s.number(1 / m.scale[d])};
  };
  return interpolate(m, s, rank, sides, scales);
}

}  // namespace

void addResamplingRules(Rules& rules) {
  rules.add<TemporalZeroPadding, SpatialZeroPadding, VolumetricZeroPadding>(
      [](auto& m, const Step& s) { return padImages(m, s, "constant"); });
  rules.add<TemporalReflectionPadding, SpatialReflectionPadding, VolumetricReflectionPadding>(
      [](auto& m, const Step& s) { return padImages(m, s, "reflect"); });
  rules.add<TemporalReplicationPadding, SpatialReplicationPadding, VolumetricReplicationPadding>(
      [](auto& m, const Step& s) { return padImages(m, s, "edge"); });
  rules.add<TemporalCircularPadding, SpatialCircularPadding, VolumetricCircularPadding>(
      [](auto& m, const Step& s) { return padImages(m, s, "wrap"); });
  rules.add<UpsampleTo>([](UpsampleTo& m, const Step& s) { return upsampleTo(m, s); });
  rules.add<UpsampleBy>([](UpsampleBy& m, const Step& s) { return upsampleBy(m, s); });
  rules.add<TemporalUpSamplingNearest>([](Enlargement& m, const Step& s) { return upSample(m, s, 1, true); });
  rules.add<TemporalUpSamplingLinear>([](Enlargement& m, const Step& s) { return upSample(m, s, 1, false); });
  rules.add<SpatialUpSamplingNearest>([](Enlargement& m, const Step& s) { return upSample(m, s, 2, true); });
  rules.add<SpatialUpSamplingBilinear>([](Enlargement& m, const Step& s) { return upSample(m, s, 2, false); });
  rules.add<VolumetricUpSamplingNearest>([](Enlargement& m, const Step& s) { return upSample(m, s, 3, true); });
  rules.add<VolumetricUpSamplingTrilinear>([](Enlargement& m, const Step& s) { return upSample(m, s, 3, false); });
  rules.add<PixelShuffle>([](PixelShuffle& m, const Step& s) {
    return onImages(s, 2, [&](const Name& x) {
      return s("DepthToSpace", {x}, {{"blocksize", m.upscaleFactor}, {"mode", "CRD"}});
    });
  });
}

}  // namespace wick::nn::onnx
