#include "support/support.h"

#include <wick/kernels/activation.h>

using namespace test;

TEST_SUITE_BEGIN("tensor");

TEST_CASE("Hardswish, Hardsigmoid, Mish and SELU have PyTorch's values and slopes, at the kinks too") {
  using Kind = kernels::Curve::Kind;
  struct Expected {
    Kind kind;
    std::vector<double> values;
    std::vector<double> slopes;
  };
  const Expected curves[]{
      {Kind::Hardswish,
       {0, 0, -0.364583333333, 0, 0.291666666667, 3, 800},
       {0, 0, 0.0833333333333, 0.5, 0.666666666667, 1, 1}},
      {Kind::Hardsigmoid, {0, 0, 0.291666666667, 0.5, 0.583333333333, 1, 1}, {0, 0, 1.0 / 6, 1.0 / 6, 1.0 / 6, 0, 0}},
      {Kind::Mish,
       {0, -0.145647461276, -0.308413961142, 0, 0.375245211305, 2.98653500497, 800},
       {0, -0.0933931145323, -0.014697562473, 0.6, 0.886424375358, 1.02110691093, 1}},
      {Kind::SELU,
       {-1.75809934085, -1.67056872877, -1.25439544634, 0, 0.525350493678, 3.15210296207, 840.560789884},
       {0, 0.0875306120803, 0.50370389451, 1.75809934085, 1.05070098736, 1.05070098736, 1.05070098736}},
  };
  forEachSetting([&](DType dtype) {
    const Tensor x = tensor({-800, -3, -1.25, 0, 0.5, 3, 800}, {}, dtype);
    for (const Expected& curve : curves) {
      CAPTURE(curve.kind);
      const Tensor y = kernels::activate(x, {curve.kind});
      for (int64_t i = 0; i < x.size(0); ++i) CHECK_CLOSE(y.narrow(0, i, 1), tensor({curve.values[i]}));
      CHECK_CLOSE(kernels::activateBackward(onesLike(x) * 2, x, {curve.kind}), tensor(curve.slopes) * 2);
      CHECK(std::isnan(kernels::activate(tensor({kNaN}, {}, dtype), {curve.kind}).item()));
    }
  });
}
