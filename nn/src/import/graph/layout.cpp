// Operators that read, make or change a shape.
#include "import/graph/operators.h"

#include <algorithm>
#include <cmath>

namespace wick::nn::imported {
namespace {

Shape shapeInput(const Step& s, size_t input) { return std::span<const int64_t>(s.integers(input)); }

Var sizesOfInput(const Step& s) {
  const Var x = s[0];
  const auto bound = [&](int64_t at) { return std::clamp<int64_t>(at < 0 ? at + x.dim() : at, 0, x.dim()); };
  const Shape sizes = sizesBetween(x, bound(s.node.integer("start", 0)), bound(s.node.integer("end", x.dim())));
  return fromData(sizes, {sizes.rank()});
}

Var reshaped(const Step& s) {
  const Var x = s[0];
  Shape sizes = shapeInput(s, 1);
  const bool copiesZeros = s.node.integer("allowzero", 0) == 0;
  for (int64_t d = 0; d < sizes.rank() && copiesZeros; ++d) {
    if (sizes[d] == 0) sizes[d] = x.size(d);
  }
  return x.reshape(sizes);
}

Var flattened(const Step& s) {
  const Var x = s[0];
  const int64_t given = s.node.integer("axis", 1);
  const int64_t axis = given == x.dim() ? given : wrapAxis(given, x.dim());
  return x.reshape({sizesBetween(x, 0, axis).nElement(), sizesBetween(x, axis, x.dim()).nElement()});
}

Var squeezed(const Step& s) {
  const Var x = s[0];
  const Shape axes = wrapAxes(s.integers(1), x.dim());
  Shape sizes;
  for (int64_t d = 0; d < x.dim(); ++d) {
    const bool goes = axes.empty() ? x.size(d) == 1 : std::binary_search(axes.begin(), axes.end(), d);
    require(!goes || x.size(d) == 1, "axis ", d, " of ", x.sizes(), " does not have size 1");
    if (!goes) sizes.push_back(x.size(d));
  }
  return x.reshape(sizes);
}

Var unsqueezed(const Step& s) {
  const Integers axes = s.integers(1);
  Shape sizes = s[0].sizes();
  for (const int64_t dim : wrapAxes(axes, sizes.rank() + std::ssize(axes))) sizes.insert(dim, 1);
  return s[0].reshape(sizes);
}

Var transposed(const Step& s) {
  Shape backwards;
  for (int64_t d = s[0].dim(); d-- > 0;) backwards.push_back(d);
  return s[0].permute(s.node.list("perm", backwards));
}

Var concatenated(const Step& s) {
  Vars parts;
  for (size_t i = 0; i < s.node.inputs.size(); ++i) parts.push_back(s[i]);
  return cat(parts, s.node.integer("axis", 0));
}

/// Without lengths, the last part is the short one.
Var splitUp(const Step& s) {
  const Var x = s[0];
  const int64_t dim = wrapAxis(s.node.integer("axis", 0), x.dim());
  const int64_t count = std::ssize(s.node.outputs);
  const Integers lengths = s.integers(1);
  require(!s.node.has(1) || std::ssize(lengths) == count, "it has ", lengths.size(), " lengths for ", count, " parts");
  const int64_t usual = x.size(dim) / count + (x.size(dim) % count != 0 ? 1 : 0);
  Var first;
  int64_t start = 0;
  for (int64_t i = 0; i < count; ++i) {
    const Var part = x.narrow(dim, start, s.node.has(1) ? lengths[i] : std::min(usual, x.size(dim) - start));
    start += part.size(dim);
    s.set(i, part);
    if (i == 0) first = part;
  }
  require(start == x.size(dim), "its parts have ", start, " slices in all, but the input's shape is ", x.sizes());
  return first;
}

Var sliced(const Step& s) {
  Var x = s[0];
  const Integers starts = s.integers(1), ends = s.integers(2), axes = s.integers(3), steps = s.integers(4);
  require(ends.size() == starts.size() && (!s.node.has(3) || axes.size() == starts.size()) &&
              (!s.node.has(4) || steps.size() == starts.size()),
          "its starts, ends, axes and steps differ in length");
  wrapAxes(axes, x.dim());
  for (int64_t i = 0; i < std::ssize(starts); ++i) {
    const int64_t dim = wrapAxis(axes.empty() ? i : axes[i], x.dim());
    const int64_t size = x.size(dim);
    const int64_t step = steps.empty() ? 1 : std::max(steps[i], -INT64_MAX);
    require(step != 0, "a step is 0");
    if (size == 0) continue;
    const auto bound = [&](int64_t at, int64_t lowest) {
      return std::clamp(at < 0 ? at + size : at, lowest, step > 0 ? size : size - 1);
    };
    const int64_t start = bound(starts[i], 0);
    const int64_t distance = step > 0 ? bound(ends[i], 0) - start : start - bound(ends[i], -1);
    const int64_t count = distance > 0 ? (distance - 1) / std::abs(step) + 1 : 0;
    if (step == 1 || count <= 1) {
      x = x.narrow(dim, start, count);
    } else {
      const Tensor taken = arange(static_cast<double>(count), DType::Int64, x.device());
      x = indexSelect(x, dim, taken * step + start);
    }
  }
  return x;
}

Var tiled(const Step& s) {
  Var x = s[0];
  const Shape repeats = shapeInput(s, 1);
  require(repeats.rank() == x.dim(), "the repeats ", repeats, " do not suit the shape ", x.sizes());
  for (int64_t d = 0; d < x.dim(); ++d) {
    Shape sizes = x.sizes();
    sizes[d] = Shape{sizes[d], repeats[d]}.nElement();
    const Shape blocks{sizesBetween(x, 0, d).nElement(), 1, sizesBetween(x, d, x.dim()).nElement()};
    if (repeats[d] != 1) x = x.reshape(blocks).expand({blocks[0], repeats[d], blocks[2]}).reshape(sizes);
  }
  return x;
}

/// The place in a side of `size` that stands in for one outside it.
int64_t placeInside(int64_t at, int64_t size, std::string_view mode) {
  if (mode == "edge" || size == 1) return std::clamp<int64_t>(at, 0, size - 1);
  const int64_t period = mode == "wrap" ? size : 2 * (size - 1);
  const int64_t phase = (at % period + period) % period;
  return phase < size ? phase : period - phase;
}

Var paddedInput(const Step& s) {
  Var x = s[0];
  const Integers pads = s.integers(1), axes = s.integers(3);
  const int64_t count = s.node.has(3) ? std::ssize(axes) : x.dim();
  require(std::ssize(pads) == 2 * count, "it has ", pads.size(), " pads for ", count, " axes");
  const std::string_view mode = s.node.text("mode", "constant");
  for (int64_t i = 0; i < count; ++i) {
    const int64_t dim = wrapAxis(axes.empty() ? i : axes[i], x.dim());
    const int64_t before = pads[i], after = pads[count + i];
    require(std::max(before, after) <= kLongest && std::min(before, after) >= -x.size(dim), "the pads ", before,
            " and ", after, " do not suit axis ", dim, " of ", x.sizes());
    if (before == 0 && after == 0) continue;
    if (mode == "constant") {
      x = padded(x, dim, before, after, s.node.has(2) ? s[2].reshape({}).to(x.dtype()) : Step::scalar(0, x));
      continue;
    }
    x = padded(x, dim, std::min<int64_t>(before, 0), std::min<int64_t>(after, 0), Var());
    require(x.size(dim) > 0, "there is nothing to repeat along axis ", dim);
    Integers places;
    for (int64_t at = -std::max<int64_t>(before, 0); at < x.size(dim) + std::max<int64_t>(after, 0); ++at)
      places.push_back(placeInside(at, x.size(dim), mode));
    x = indexSelect(x, dim, s.indices(places));
  }
  return x;
}

Var rangeOfInputs(const Step& s) {
  const double start = s.number(0), step = s.number(2);
  const double count = std::ceil((s.number(1) - start) / step);
  require(count <= 0x1p53 && std::isfinite(count), "there is no range from ", start, " to ", s.number(1),
          " in steps of ", step);
  return arange(std::max(count, 0.0), s[0].dtype(), s.device) * s.tensor(2).reshape({}) + s.tensor(0).reshape({});
}

Var triangle(const Step& s) {
  const Var x = s[0];
  require(x.dim() >= 2, "the input must be matrices, but its shape is ", x.sizes());
  const Tensor diagonals = positionsAlong(x, x.dim() - 1) - positionsAlong(x, x.dim() - 2);
  const double edge = s.node.has(1) ? s.number(1) : 0;
  return where(s.node.integer("upper", 1) != 0 ? diagonals >= edge : diagonals <= edge, x, Step::scalar(0, x));
}

int64_t blockSizeOf(const Step& s) {
  const int64_t block = s.node.integer("blocksize", 0);
  require(s[0].dim() == 4 && block > 0 && block <= kLongest, "blocks of ", block, " do not suit the shape ",
          s[0].sizes());
  return block;
}

Var depthToSpace(const Step& s) {
  const Var x = s[0];
  const int64_t block = blockSizeOf(s);
  const int64_t batch = x.size(0), planes = x.size(1) / (block * block), height = x.size(2), width = x.size(3);
  const Var blocks = s.node.text("mode", "DCR") == "DCR"
                         ? x.reshape({batch, block, block, planes, height, width}).permute({0, 3, 4, 1, 5, 2})
                         : x.reshape({batch, planes, block, block, height, width}).permute({0, 1, 4, 2, 5, 3});
  return blocks.reshape({batch, planes, Shape{height, block}.nElement(), Shape{width, block}.nElement()});
}

Var spaceToDepth(const Step& s) {
  const Var x = s[0];
  const int64_t block = blockSizeOf(s);
  const int64_t batch = x.size(0), planes = x.size(1), height = x.size(2) / block, width = x.size(3) / block;
  return x.reshape({batch, planes, height, block, width, block})
      .permute({0, 3, 5, 1, 2, 4})
      .reshape({batch, Shape{planes, block, block}.nElement(), height, width});
}

}  // namespace

Var padded(Var x, int64_t dim, int64_t before, int64_t after, const Var& value) {
  const int64_t cut = std::max<int64_t>(-before, 0);
  if (before < 0 || after < 0) x = x.narrow(dim, cut, x.size(dim) - cut + std::min<int64_t>(after, 0));
  const auto filler = [&](int64_t count) {
    Shape sizes = x.sizes();
    sizes[dim] = std::max<int64_t>(count, 0);
    return value.expand(sizes);
  };
  return before > 0 || after > 0 ? cat({filler(before), x, filler(after)}, dim) : x;
}

void addShapeOperators(Operators& all) {
  all["Shape"] = {1, 1, "start end", sizesOfInput};
  all["Size"] = {1, 1, "", [](const Step& s) { return Var(fromData({s[0].nElement()}, {})); }};
  all["Reshape"] = {2, 2, "allowzero", reshaped};
  all["Flatten"] = {1, 1, "axis", flattened};
  all["Squeeze"] = {1, 2, "", squeezed};
  all["Unsqueeze"] = {2, 2, "", unsqueezed};
  all["Transpose"] = {1, 1, "perm:l", transposed};
  all["Concat"] = {1, Operator::kMany, "axis", concatenated};
  all["Split"] = {1, 2, "axis", splitUp, Operator::kMany};
  all["Slice"] = {3, 5, "", sliced};
  all["Expand"] = {2, 2, "", [](const Step& s) {
                     const Shape sizes = shapeInput(s, 1);
                     require(std::all_of(sizes.begin(), sizes.end(), [](int64_t size) { return size >= 0; }),
                             "a size in ", sizes, " is negative");
                     return s[0].expand(broadcastShapes(s[0].sizes(), sizes));
                   }};
  all["Tile"] = {2, 2, "", tiled};
  all["Pad"] = {2, 4, "mode=constant|reflect|edge|wrap", paddedInput};
  all["Range"] = {3, 3, "", rangeOfInputs};
  all["Trilu"] = {1, 2, "upper", triangle};
  all["DepthToSpace"] = {1, 1, "blocksize mode=DCR|CRD", depthToSpace};
  all["SpaceToDepth"] = {1, 1, "blocksize", spaceToDepth};
}

}  // namespace wick::nn::imported
