// The fused normalisations against their equations in Float64, on random shapes.
#include "support/support.h"

#include <wick/kernels.h>

using namespace test;
using namespace wick::kernels;

namespace {

struct Normalized {
  /// Along `dim` of a matrix.
  Normalized(const Tensor& input, const Tensor& weight, const Tensor& bias, const Tensor& gradOutput, int64_t dim,
             bool centred, bool rectify) {
    const Tensor x = input.to(DType::Float64);
    const Tensor deviation = centred ? x - mean(x, dim, true) : x;
    const Tensor spread = sqrt(mean(deviation * deviation, dim, true) + 0.01);
    const Tensor unit = deviation / spread;
    output = unit * weight.to(DType::Float64) + bias.to(DType::Float64);
    const Tensor dy = gradOutput.to(DType::Float64) * (rectify ? output > 0 : onesLike(x));
    if (rectify) output = relu(output);
    const Tensor g = dy * weight.to(DType::Float64);
    gradients = {(g - mean(g, dim, true) * (centred ? 1 : 0) - unit * mean(g * unit, dim, true)) / spread,
                 sum(dy * unit, 0), sum(dy, 0)};
  }

  void check(const Tensor& found, const BatchNormGradients& foundGradients, DType dtype) const {
    CHECK_CLOSE(found, output, toleranceFor(dtype));
    CHECK_CLOSE(foundGradients.gradInput, gradients.gradInput, toleranceFor(dtype));
    CHECK_CLOSE(foundGradients.gradWeight, gradients.gradWeight, toleranceFor(dtype));
    CHECK_CLOSE(foundGradients.gradBias, gradients.gradBias, toleranceFor(dtype));
  }

  Tensor output;
  BatchNormGradients gradients;
};

}  // namespace

TEST_SUITE_BEGIN("tensor");

TEST_CASE("batch and row normalisation match their equations") {
  forEachSetting([](DType dtype) {
    for (int round = 0; round < 6; ++round) {
      const Shape sizes{round < 2 ? draw(1100, 1300) : draw(2, 70), draw(round < 2 ? 28 : 1, 40)};
      INFO(sizes);
      const Tensor x = round < 4 ? random(sizes, dtype) + 3 : scrambled(random(sizes, dtype));
      const Tensor dy = scrambled(random(sizes, dtype));
      const Tensor weight = random({sizes[1]}, dtype);
      const Tensor bias = scrambled(random({sizes[1]}, dtype));
      const bool odd = round % 2 == 1;
      const Moments moments = planeMoments(x);
      Normalized(x, weight, bias, dy, 0, true, odd)
          .check(batchNorm(x, moments, weight, bias, 0.01, odd),
                 batchNormBackward(dy, x, moments, weight, bias, 0.01, odd, true), dtype);
      const NormalizedRows rows = rowNorm(x, weight, bias, 0.01, odd);
      Normalized(x, weight, bias, dy, 1, odd, false)
          .check(rows.output, rowNormBackward(dy, x, rows.moments, weight, 0.01), dtype);
    }
  });
}

TEST_CASE("the moments of a plane are accurate far from 0, whichever of its values stand out") {
  for (const int64_t apart : {1, 63, 64}) {
    const Tensor x = random({4096, 2}, DType::Float32) + 1e4;
    x.asStrided({64, 1}, {2 * apart, 1}, 0) += 300;
    const Tensor exact = x.to(DType::Float64);
    CHECK_CLOSE(planeMoments(x).variance.to(DType::Float64) / (var(exact, 0) * (4095.0 / 4096)), ones({2}), 1e-5);
  }
}
