// The sliding-window kernels against plain loops, on random shapes.
#include "support/support.h"

#include <wick/kernels.h>

using namespace test;
using namespace wick::kernels;

namespace {

struct Problem {
  Problem(int64_t rank, int64_t batch, int64_t planes, int64_t longest, bool pooling, int64_t longestStride = 3)
      : input{batch, planes} {
    window.ceilMode = pooling && draw(0, 1) == 0;
    const bool pointwise = draw(0, 7) == 0;
    for (int64_t d = 0; d < rank; ++d) {
      const int64_t size = pointwise ? 1 : draw(1, 3);
      window.size.push_back(size);
      window.stride.push_back(pointwise ? 1 : draw(1, longestStride));
      window.padding.push_back(pointwise ? 0 : draw(0, pooling ? size / 2 : 2));
      if (!pooling) window.dilation.push_back(draw(1, 2));
      const int64_t span = (size - 1) * window.dilationAlong(d) + 1;
      input.push_back(draw(std::max(span, longest / 2), std::max(span, longest)));
      const int64_t room = input.back() + 2 * window.padding[d] - span;
      places.push_back(room / window.stride[d] + 1);
      if (window.ceilMode && room % window.stride[d] != 0 &&
          places[d] * window.stride[d] < input.back() + window.padding[d])
        ++places[d];
    }
  }

  /// A square window that moves by 1.
  Problem(const Shape& images, int64_t side, const Shape& padding)
      : input(images),
        places{images[2] + 2 * padding[0] - side + 1, images[3] + 2 * padding[1] - side + 1},
        window{{side, side}, {1, 1}, padding} {}

  Shape output(int64_t planes) const {
    Shape sizes = places;
    sizes.insert(0, planes);
    sizes.insert(0, input[0]);
    return sizes;
  }

  /// Calls `visit(place, tap, pixel)` with row-major numbers, for each tap that is not in the padding.
  void forEachTap(const std::function<void(int64_t, int64_t, int64_t)>& visit) const {
    forEachIndex(places, [&](const Shape& place) {
      forEachIndex(window.size, [&](const Shape& tap) {
        int64_t pixel = 0;
        for (int64_t d = 0; d < place.rank(); ++d) {
          const int64_t position = place[d] * window.stride[d] - window.padding[d] + tap[d] * window.dilationAlong(d);
          if (position < 0 || position >= input[d + 2]) return;
          pixel = pixel * input[d + 2] + position;
        }
        visit(positionOf(place, places), positionOf(tap, window.size), pixel);
      });
    });
  }

  Shape input;
  Shape places;
  Window window;
};

void checkFilters(const Problem& p, int64_t outPlanes, bool local, DType dtype, int64_t groups = 1) {
  INFO(p.input, " to ", outPlanes, " by ", p.window.size, ", stride ", p.window.stride, ", padding ", p.window.padding);
  const int64_t planes = p.input[1];
  Shape weightSizes = local ? p.places : Shape();
  for (const int64_t size : {outPlanes, planes / groups}) weightSizes.push_back(size);
  for (const int64_t size : p.window.size) weightSizes.push_back(size);
  const Tensor input = scrambled(random(p.input, dtype));
  const Tensor weight = scrambled(random(weightSizes, dtype));
  const Tensor gradOutput = scrambled(random(p.output(outPlanes), dtype));

  const std::vector<double> x = values(input);
  const std::vector<double> w = values(weight);
  const std::vector<double> dy = values(gradOutput);
  std::vector<double> y(dy.size());
  std::vector<double> dx(x.size());
  std::vector<double> dw(w.size());
  const int64_t pixels = p.input.nElement() / std::max<int64_t>(p.input[0] * planes, 1);
  const int64_t places = p.places.nElement();
  const int64_t taps = p.window.size.nElement();
  p.forEachTap([&](int64_t place, int64_t tap, int64_t pixel) {
    for (int64_t n = 0; n < p.input[0]; ++n) {
      for (int64_t o = 0; o < outPlanes; ++o) {
        for (int64_t c = 0; c < planes / groups; ++c) {
          const int64_t in = (n * planes + o / (outPlanes / groups) * (planes / groups) + c) * pixels + pixel;
          const int64_t out = (n * outPlanes + o) * places + place;
          const int64_t filter = (((local ? place : 0) * outPlanes + o) * (planes / groups) + c) * taps + tap;
          y[out] += x[in] * w[filter];
          dx[in] += dy[out] * w[filter];
          dw[filter] += dy[out] * x[in];
        }
      }
    }
  });

  const Tensor gradWeight = scrambled(onesLike(weight));
  (local ? locallyConnectedBackwardFilter : convolutionBackwardFilter)(gradWeight, input, gradOutput, p.window, 0.5);
  CHECK_CLOSE(gradWeight, fromData(dw, weightSizes) * 0.5 + 1);
  CHECK_CLOSE((local ? locallyConnectedBackwardData : convolutionBackwardData)(gradOutput, weight, p.input, p.window),
              fromData(dx, p.input));
  CHECK_CLOSE(local ? locallyConnected(input, weight, p.window)
                    : convolution(input, weight, ones({outPlanes}, dtype, device()), p.window) - 1,
              fromData(y, gradOutput.sizes()));
}

}  // namespace

TEST_SUITE_BEGIN("windows");

TEST_CASE("convolution in one to three dimensions, dilated and in groups, matches a plain loop") {
  forEachSetting([](DType dtype) {
    for (int round = 0; round < 18; ++round) {
      const int64_t rank = round % 3 + 1;
      checkFilters(Problem(rank, draw(0, 3), draw(1, rank == 3 ? 3 : 18), 10 - 2 * rank, false),
                   draw(1, rank == 1 ? 70 : 18), false, dtype);
    }
    for (int round = 0; round < 6; ++round) {
      const int64_t groups = draw(2, 4);
      checkFilters(Problem(round % 3 + 1, 2, groups * draw(1, 2), 5, false), groups * draw(1, 3), false, dtype, groups);
    }
    checkFilters(Problem(2, 5, 8, 26, false), 17, false, dtype);
  });
}

TEST_CASE("depthwise convolution, and that without strides on whole vectors of planes, match a plain loop") {
  forEachSetting([](DType dtype) {
    for (int round = 0; round < 6; ++round) {
      const int64_t planes = draw(2, 20);
      checkFilters(Problem(round % 3 + 1, draw(1, 3), planes, 6, false), planes * (round < 4 ? 1 : draw(2, 5)), false,
                   dtype, planes);
      checkFilters(Problem(round % 3 + 1, draw(1, 3), 16, round % 3 == 2 ? 3 : 6, false, 1), draw(1, 18), false, dtype);
    }
    checkFilters(Problem(2, 5, 19, 30, false, 1), 19, false, dtype, 19);
  });
}

TEST_CASE("convolution of many planes by 3 x 3 and 5 x 5 filters matches a plain loop") {
  forEachSetting([](DType dtype) {
    for (const int64_t side : {3, 5}) {
      const Problem p({draw(4, 5), draw(25, 32), draw(12, 16), draw(12, 16)}, side, {draw(0, side), draw(0, 2)});
      checkFilters(p, side == 3 ? draw(65, 70) : draw(17, 32), false, dtype);
    }
  });
}

TEST_CASE("a value that is not finite reaches only the results of a convolution that depend on it") {
  const Window window{{3, 3}, {1, 1}, {1, 1}};
  const auto countInfinite = [](const Tensor& x) { return sum(abs(x) == kInfinity).item(); };
  for (const int64_t pixel : {0, 7, 14, 21, 35}) {
    const Tensor weight = ones({32, 32, 3, 3}, DType::Float32, device());
    const Tensor x = ones({4, 32, 16, 16}, DType::Float32, device());
    x[3][pixel % 32][7 + pixel / 6][7 + pixel % 6].fill(kInfinity);
    CHECK(countInfinite(convolution(x, weight, {}, window)) == 32 * 9);
    CHECK(countInfinite(convolutionBackwardData(x, weight, x.sizes(), window)) == 32 * 9);
    convolutionBackwardFilter(weight, x, onesLike(x), window);
    CHECK(countInfinite(weight) == 32 * 9);
  }
}

TEST_CASE("both paths of a locally connected layer match a plain loop") {
  forEachSetting([](DType dtype) {
    for (int round = 0; round < 16; ++round)
      checkFilters(Problem(2, round % 2 == 0 ? draw(0, 3) : draw(4, 20), draw(1, 4), 6, false), draw(1, 18), true,
                   dtype);
    checkFilters(Problem(2, 2, 12, 20, false), 12, true, dtype);
    checkFilters(Problem(2, 17, 7, 16, false), 9, true, dtype);
  });
}

TEST_CASE("a locally connected kernel borrows no more than the workspace that it states") {
  const Window window{{3, 3}, {1, 1}, {1, 1}};
  const Tensor weight = random({9, 9, 4, 5, 3, 3});
  for (const int64_t batch : {2, 16}) {
    const Tensor x = random({batch, 5, 9, 9});
    const Tensor dy = random({batch, 4, 9, 9});
    const auto checkBorrowed = [&](size_t stated, const std::function<Tensor()>& kernel) {
      emptyCache();
      const Tensor result = kernel();
      const size_t borrowed = memoryUse(device()).cachedBytes;
      CHECK(borrowed <= stated * 5 / 4 + 256);  // the allocator rounds each block up by at most a quarter
      CHECK(borrowed >= stated / 2);
    };
    const LocallyConnectedWorkspace stated = locallyConnectedWorkspace(x.sizes(), weight, window);
    checkBorrowed(stated.forward, [&] { return locallyConnected(x, weight, window); });
    checkBorrowed(stated.backwardData, [&] { return locallyConnectedBackwardData(dy, weight, x.sizes(), window); });
    checkBorrowed(stated.backwardFilter, [&] {
      locallyConnectedBackwardFilter(weight, x, dy, window);
      return Tensor();
    });
  }
}

TEST_CASE("max pooling matches a plain loop, with ties and ceil mode") {
  forEachSetting([](DType dtype) {
    for (int round = 0; round < 24; ++round) {
      const Problem p =
          round == 0 ? Problem(2, 6, 40, 24, true) : Problem(round % 3 + 1, draw(1, 3), draw(1, 20), 6, true);
      const Tensor input = scrambled(randint(-9, 0, p.input, device()).to(dtype));
      const Tensor gradOutput = scrambled(random(p.output(p.input[1]), dtype));
      const std::vector<double> x = values(input);
      const std::vector<double> dy = values(gradOutput);
      const int64_t images = p.input[0] * p.input[1];
      std::vector<double> y(dy.size(), -kInfinity);
      std::vector<int64_t> winners(dy.size());
      p.forEachTap([&](int64_t place, int64_t /*tap*/, int64_t pixel) {
        for (int64_t image = 0; image < images; ++image) {
          const int64_t in = image * (std::ssize(x) / images) + pixel;
          const int64_t out = image * (std::ssize(y) / images) + place;
          if (x[in] > y[out]) std::tie(y[out], winners[out]) = std::pair(x[in], in);
        }
      });
      std::vector<double> dx(x.size());
      for (size_t out = 0; out < dy.size(); ++out) dx[winners[out]] += dy[out];

      const MaxPooled pooled = maxPool(input, p.window);
      CHECK_EQUAL(pooled.output, fromData(y, gradOutput.sizes()));
      CHECK_CLOSE(maxPoolBackward(gradOutput, pooled.choices, p.input, p.window), fromData(dx, p.input));
    }
    CHECK_EQUAL(maxPool(tensor({kNaN, 1, 2, kNaN, -kInfinity, -kInfinity}, {1, 1, 6}, dtype), {{2}, {2}, {0}}).output,
                tensor({kNaN, kNaN, -kInfinity}, {1, 1, 3}));
  });
}
