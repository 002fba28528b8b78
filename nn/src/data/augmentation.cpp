#include "module/values.h"

#include <wick/data/augmentation.h>
#include <wick/detail/message.h>
#include <wick/tensor/factories.h>
#include <wick/tensor/indexing.h>

#include <algorithm>

namespace wick::data {
namespace {

/// `change(image, generator)` gets the same numbers for each image of a sample.
template <class Change>
Transform onImages(const char* name, Change change) {
  return [=](const Sample& sample, Generator& generator) {
    const uint64_t seed = generator.next();
    bool any = false;
    const nn::Value input = nn::mapTensors(sample.input, [&](const Tensor& x) {
      if (x.dim() < 2) return x;
      any = true;
      Generator own(seed);
      return change(x, own);
    });
    if (!any) fail(name, ": a sample must be (..., height, width), but it is ", nn::shapeOf(sample.input));
    return Sample{input, sample.target};
  };
}

/// Zero where it is outside the image.
Tensor imageWindow(const Tensor& image, int64_t top, int64_t left, int64_t height, int64_t width) {
  const auto overlap = [](const Tensor& x, int64_t dim, int64_t start, int64_t length) {
    const int64_t first = std::clamp<int64_t>(start, 0, x.size(dim));
    return x.narrow(dim, first, std::clamp<int64_t>(start + length, 0, x.size(dim)) - first);
  };
  Tensor inside = overlap(overlap(image, -2, top, height), -1, left, width);
  if (inside.size(-2) == height && inside.size(-1) == width) return inside;
  Shape sizes = image.sizes();
  sizes[image.dim() - 2] = height;
  sizes.back() = width;
  Tensor window = zeros(sizes, image.dtype(), image.device());
  overlap(overlap(window, -2, -top, image.size(-2)), -1, -left, image.size(-1)).copy(inside);
  return window;
}

/// `choose(room, generator)` says how much of the room to spare comes before the window.
template <class Choose>
Transform cropping(const char* name, int64_t height, int64_t width, int64_t padding, Choose choose) {
  require(height > 0 && width > 0 && padding >= 0 && padding <= INT32_MAX, name,
          ": height and width must be positive, and padding from 0 to 2^31 - 1, but they are ", height, ", ", width,
          " and ", padding);
  return onImages(name, [=](const Tensor& image, Generator& generator) {
    const int64_t spareRows = image.size(-2) + 2 * padding - height;
    const int64_t spareColumns = image.size(-1) + 2 * padding - width;
    require(spareRows >= 0 && spareColumns >= 0, name, ": a window of ", height, " by ", width,
            " does not fit in the image ", image.sizes(), " with a padding of ", padding);
    const int64_t top = choose(spareRows, generator) - padding;
    return imageWindow(image, top, choose(spareColumns, generator) - padding, height, width);
  });
}

}  // namespace

Transform randomCrop(int64_t height, int64_t width, int64_t padding) {
  return cropping("randomCrop", height, width, padding, [](int64_t room, Generator& generator) {
    return static_cast<int64_t>(generator.next() % (room + 1));
  });
}

Transform centerCrop(int64_t height, int64_t width) {
  return cropping("centerCrop", height, width, 0, [](int64_t room, Generator& /*generator*/) { return room / 2; });
}

Transform randomFlip(double probability, int64_t dim) {
  require(probability >= 0 && probability <= 1, "randomFlip: the probability must be from 0 to 1, but it is ",
          probability);
  return onImages("randomFlip", [=](const Tensor& image, Generator& generator) {
    if (static_cast<double>(generator.next() >> 11) * 0x1p-53 >= probability) return image;
    const auto last = static_cast<double>(image.size(dim) - 1);
    return indexSelect(image, dim, arange(last, -1, -1, DType::Int64, image.device()));
  });
}

Transform withTarget(Transform transform) {
  require(transform != nullptr, "withTarget: the transform is empty");
  return [transform = std::move(transform)](const Sample& sample, Generator& generator) {
    require(sample.target.defined(), "withTarget: the target must be a tensor, but there is none, or it is a table");
    Generator same = generator;
    return Sample{transform(sample, generator).input, transform({sample.target}, same).input};
  };
}

}  // namespace wick::data
