#include "support/support.h"

#include <wick/detail/recording.h>
#include <wick/detail/together.h>
#include <wick/kernels/updates.h>

using namespace test;

namespace {

/// Views of one vector with gaps between them, at every alignment. The sizes lie around a GPU's 256 lanes and its chunk
/// of 2048 elements or 16-byte units, and together they are enough for two of the CPU's threads.
struct ListOfViews {
  explicit ListOfViews(DType dtype) {
    const std::vector<int64_t> sizes{1, 0, 3, 255, 256, 257, 2047, 2048, 2049, 4097, 8191, 8192, 8197};
    int64_t total = 0;
    for (const int64_t size : sizes) total += size + 1;
    whole = rand({total}, dtype, device()) + 1;
    for (int64_t start = 0; const int64_t size : sizes) {
      views.push_back(whole.narrow(0, start, size));
      inside.resize(start + size, true);
      inside.push_back(false);
      start += size + 1;
    }
    for (const Tensor& view : views) pointers.push_back(&view);
    before = values(whole);
  }

  /// `change(position, element)` has been applied inside the views, and nothing in the gaps.
  void check(const std::function<double(size_t, double)>& change) const {
    std::vector<double> expected = before;
    for (size_t i = 0; i < expected.size(); ++i) expected[i] = inside[i] ? change(i, before[i]) : before[i];
    CHECK_CLOSE(whole, tensor(expected));
  }

  Tensor whole;
  std::vector<Tensor> views;
  std::vector<const Tensor*> pointers;
  std::vector<bool> inside;
  std::vector<double> before;
};

}  // namespace

TEST_SUITE_BEGIN("tensor");

TEST_CASE("together: a list is zeroed, copied, updated and clipped, and nothing beside it") {
  const wick::detail::CapturedCall withLists;
  setNumThreads(2);
  for (const DType dtype : {DType::Float32, DType::Float64}) {
    INFO(dtype);
    ListOfViews zeroed(dtype);
    zeroed.pointers.push_back(zeroed.pointers[4]);
    wick::detail::zeroTogether(zeroed.pointers);
    zeroed.check([](size_t, double) { return 0; });

    const ListOfViews source(dtype);
    const ListOfViews copied(dtype);
    wick::detail::copyTogether(copied.views, source.views);
    copied.check([&](size_t i, double) { return source.before[i]; });

    const ListOfViews value(dtype);
    const ListOfViews velocity(dtype);
    wick::detail::updateTogether([&] {
      for (size_t i = 0; i < value.views.size(); ++i)
        kernels::sgdUpdate(value.views[i], source.views[i], velocity.views[i], {.learningRate = 2, .momentum = 0.5});
    });
    velocity.check([&](size_t i, double v) { return 0.5 * v + source.before[i]; });
    value.check([&](size_t i, double x) { return x - velocity.before[i] - 2 * source.before[i]; });

    const Tensor norm = wick::detail::clipTogether(source.pointers, 100);
    if (device().isCpu()) continue;
    double squares = 0;
    for (size_t i = 0; i < source.before.size(); ++i) squares += source.inside[i] ? std::pow(source.before[i], 2) : 0;
    CHECK_CLOSE(norm.view({1}), tensor({std::sqrt(squares)}));
    source.check([&](size_t, double x) { return x * 100 / std::sqrt(squares); });
  }
}

TEST_CASE("together: updates keep their own rules and constants, and two of one value run in order") {
  const wick::detail::CapturedCall withLists;
  setNumThreads(2);
  constexpr int64_t kSize = 17000;
  const Tensor shared = ones({kSize}, DType::Float32, device());
  const Tensor gradient = onesLike(shared);
  const Tensor wide = tensor({1, 2});
  const Tensor velocity = tensor({4, 4});
  const Tensor strided = tensor({1, 2, 3, 4}, {2, 2}).t();
  const Tensor slope = onesLike(strided);
  wick::detail::updateTogether([&] {
    kernels::sgdUpdate(shared, gradient, {}, {.learningRate = 0.25});
    kernels::sgdUpdate(wide, slope[0], velocity, {.learningRate = 1, .momentum = 0.5});
    kernels::sgdUpdate(shared, gradient, {}, {.learningRate = 0.5, .weightDecay = 1});
    kernels::sgdUpdate(strided, slope, {}, {.learningRate = 1});
  });
  CHECK_EQUAL(shared, gradient * -0.125);
  CHECK_EQUAL(wide, tensor({-2, -1}));
  CHECK_EQUAL(strided, tensor({0, 2, 1, 3}, {2, 2}));
}

TEST_SUITE_END();
