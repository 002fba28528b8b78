#include "support/networks.h"

using namespace test;
using namespace wick::nn;

TEST_SUITE_BEGIN("nn");

TEST_CASE("average pooling counts the padding, but not what hangs beyond it") {
  const Tensor x = tensor({1, 2, 3, 4}, {1, 1, 4});
  CHECK_CLOSE(SpatialAveragePooling(3, 1, 2, 1, 1).ceil().forward(x), tensor({1, 3, 2}, {1, 1, 3}));
  CHECK_CLOSE(SpatialAveragePooling(3, 1, 2, 1, 1).setCountExcludePad().forward(x), tensor({1.5, 3}, {1, 1, 2}));
  CHECK_EQUAL(SpatialZeroPadding(1, -2, 0, 0).forward(x), tensor({0, 1, 2}, {1, 1, 3}));
  CHECK_ERROR(SpatialReflectionPadding(1).forward(x), "smaller than the image");
  CHECK_ERROR(SpatialZeroPadding(-1).forward(x), "leaves nothing");
  CHECK_ERROR(SpatialUpSamplingNearest(1LL << 40).forward(x), "limit");
  CHECK_ERROR(SpatialConvolution(4, 6, 1, 1, 1, 1, 0, 0, 4), "groups");
}

TEST_SUITE_END();
