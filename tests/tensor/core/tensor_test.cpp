#include "support/support.h"

#include <cmath>
#include <sstream>

using namespace test;

TEST_SUITE_BEGIN("tensor");

TEST_CASE("the comparison that these tests rest on can fail") {
  CHECK(!mismatch(tensor({1, 2}), tensor({1, 2.001})).empty());
  CHECK(!mismatch(tensor({1, kNaN}), tensor({1, 2})).empty());
  CHECK(!mismatch(tensor({1, 2}), tensor({1, 2}, {2, 1})).empty());
  CHECK(!errorMismatch([] {}, {}).empty());
  CHECK(!errorMismatch([] { throw Error("one"); }, {"two"}).empty());
}

TEST_CASE("factories make row-major tensors, of rank 0 and empty too") {
  CHECK_EQUAL(full({2, 2}, 3, DType::Int32, device()), tensor({3, 3, 3, 3}, {2, 2}));
  CHECK_EQUAL(eye(2, DType::Float32, device()), tensor({1, 0, 0, 1}, {2, 2}));
  CHECK_EQUAL(arange(5, 0, -2, DType::Int64, device()), tensor({5, 3, 1}));
  CHECK(arange(3).dtype() == DType::Float32);
  CHECK(ones({}).item() == 1);
  CHECK(zeros({2, 3, 4}).strides() == Shape{12, 4, 1});
  CHECK(zeros({2, 0}, DType::Float32, device()).t().clone().sizes() == Shape{0, 2});
  for (const int64_t size : zeros({3, 3}).sizes()) CHECK(size == 3);
  CHECK_ERROR(arange(0, 1, 0), "steps of 0");
}

TEST_CASE("impossible sizes are refused") {
  CHECK_ERROR(zeros({2, -1}), "negative");
  CHECK_ERROR(zeros({1LL << 40, 1LL << 40}), "overflows");
  CHECK_ERROR(zeros({0, 1LL << 40, 1LL << 40}), "overflows");
  CHECK_ERROR(zeros({1LL << 62}), "overflows");
  CHECK_ERROR(empty({1LL << 50}, DType::Float32, device()), "out of memory", "4503599627370496 bytes");
  CHECK_ERROR(zeros({1, 1, 1, 1, 1, 1, 1, 1, 1}), "at most 8");
  CHECK_ERROR(ones({1}).expand({1LL << 40, 1LL << 40}), "overflows");
  CHECK_ERROR(ones({4}).narrow(0, INT64_MAX, 2), "do not fit");
  CHECK_ERROR(ones({4}).asStrided({2, 2}, {3, 1}, 0), "leaves a storage");
}

TEST_CASE("views share their storage") {
  const Tensor x = tensor({0, 1, 2, 3, 4, 5}, {2, 3});
  CHECK_EQUAL(x.t(), tensor({0, 3, 1, 4, 2, 5}, {3, 2}));
  CHECK_EQUAL(x.select(-1, -1), tensor({2, 5}));
  CHECK_EQUAL(x.narrow(1, 1, 2), tensor({1, 2, 4, 5}, {2, 2}));
  CHECK_EQUAL(x[1].expand({2, -1}), tensor({3, 4, 5, 3, 4, 5}, {2, 3}));
  CHECK(x.unsqueeze(-1).permute({2, 1, 0}).squeeze(0).sizes() == Shape{3, 2});
  x.view({-1}).narrow(0, 4, 1).fill(9);
  CHECK(x.at({1, 1}) == 9);
  CHECK_ERROR(x.t().view({6}), "reshape");
  CHECK_ERROR(x.view({4, -1}), "(2, 3)", "(4, -1)");
  CHECK_ERROR(x.permute({0, 0}), "once");
  CHECK_ERROR(x.select(0, 2), "index 2");
  CHECK_ERROR(x.size(2), "no dimension 2");
  CHECK_ERROR(Tensor() + x, "undefined");
}

TEST_CASE("reshape keeps the row-major order of any view, and copies only if it must") {
  const std::vector<Shape> shapes{{24}, {2, 12}, {6, 4}, {2, 3, 4}, {4, 1, 6}, {2, 3, 2, 2}, {3, 8, 1}};
  const Tensor all = arange(24, DType::Float32, device());
  for (int round = 0; round < 100; ++round) {
    const Shape& target = shapes[draw(0, 6)];
    CHECK_EQUAL(scrambled(all.view(shapes[draw(0, 6)])).reshape(target), all.view(target));
  }
  const Tensor channelsLast = zeros({2, 4, 6, 3}).permute({0, 3, 1, 2});
  CHECK(channelsLast.reshape({2, 3, 24}).sharesStorage(channelsLast));
}

TEST_CASE("copies between any strides keep every element") {
  forEachSetting([](DType dtype) {
    for (const Shape& sizes : {Shape{37, 21}, Shape{5, 16, 33}, Shape{3, 130, 131}}) {
      const std::vector<double> expected = values(randn(sizes, dtype));
      const Tensor x = tensor(expected, sizes, dtype);
      for (int round = 0; round < 3; ++round) CHECK(values(scrambled(zerosLike(x)).copy(scrambled(x))) == expected);
    }
  });
}

TEST_CASE("an overlapping write acts as if it read everything first") {
  const Tensor x = tensor({0, 1, 2, 3});
  x.narrow(0, 1, 3).copy(x.narrow(0, 0, 3));
  CHECK_EQUAL(x, tensor({0, 0, 1, 2}));
  const Tensor square = tensor({1, 2, 3, 4}, {2, 2});
  square += square.t();
  CHECK_EQUAL(square, tensor({2, 5, 5, 8}, {2, 2}));
  square -= square[0];
  CHECK_EQUAL(square, tensor({0, 0, 3, 3}, {2, 2}));
}

TEST_CASE("an expanded tensor cannot be written to") {
  const Tensor x = tensor({1, 2}).expand({3, 2});
  CHECK_ERROR(x.fill(0), "expanded");
  CHECK_ERROR(x.copy(x.clone()), "expanded");
  CHECK_ERROR(x += 1, "expanded");
  CHECK_ERROR(fillNormal(x, 0, 1), "expanded");
}

TEST_CASE("conversion rounds to nearest, ties to even, and saturates") {
  const auto through = [](DType dtype, const std::vector<double>& x) { return tensor(x).to(dtype).to(DType::Float64); };
  CHECK_EQUAL(through(DType::Float16,
                      {1 + 0x1p-11, 1 + 3 * 0x1p-11, 65519, 65520, 0x1p-24, 0x1p-25, 3 * 0x1p-25, -kInfinity, kNaN}),
              tensor({1, 1 + 0x1p-9, 65504, kInfinity, 0x1p-24, 0, 0x1p-23, -kInfinity, kNaN}));
  CHECK_EQUAL(through(DType::BFloat16, {1 + 0x1p-8, 1 + 3 * 0x1p-8, -2.5, kNaN}), tensor({1, 1 + 0x1p-6, -2.5, kNaN}));
  CHECK_EQUAL(through(DType::UInt8, {-3, 2.9, 300, kNaN}), tensor({0, 2, 255, 0}));
  CHECK_EQUAL(through(DType::Int32, {-2.9, 1e20, -kInfinity}), tensor({-2, INT32_MAX, INT32_MIN}));
}

TEST_CASE("a user's memory is copied in, borrowed, and copied out") {
  std::vector<float> memory{1, 2, 3, 4, 5, 6};
  const Tensor copied = fromData(std::span(memory), {2, 3});
  const Tensor borrowed = fromBlob(memory.data(), {2, 3});
  borrowed *= 2;
  CHECK(memory[5] == 12);
  CHECK(copied.data<float>()[5] == 6);
  copied.t().copyTo(std::span(memory));
  CHECK(memory == std::vector<float>{1, 4, 2, 5, 3, 6});
  CHECK(fromData<int64_t>({1, 2}, {2}).dtype() == DType::Int64);
  CHECK(copied.t().stridedData<float>() == copied.data<float>());
  CHECK_ERROR(copied.t().data<float>(), "row-major");
  CHECK_ERROR(copied.data<double>(), "Float32", "Float64");
  CHECK_ERROR(fromData(memory, {4}), "4 elements", "6");
  CHECK_ERROR(copied[0].copyTo(memory), "3 elements", "6");
  CHECK_ERROR(copied.item(), "(2, 3)");
}

TEST_CASE("printing aligns the elements and leaves out the middle of a large tensor") {
  const auto printed = [](const Tensor& x) {
    std::ostringstream text;
    text << x;
    return text.str();
  };
  CHECK(printed(fromData({1.5F, -20.0F, 3.0F, 4.0F}, {2, 2})) == "[[1.5 -20]\n [  3   4]]\nFloat32 (2, 2)");
  CHECK(printed(arange(2000, DType::Int64)) == "[   0    1    2 ... 1997 1998 1999] Int64 (2000)");
  CHECK(printed(ones({})) == "1 Float32 ()");
  CHECK(printed(ones({0, 3})) == "[]\nFloat32 (0, 3)");
}

TEST_CASE("a device is named and parsed") {
  CHECK(Device::parse("cuda:2") == Device::cuda(2));
  CHECK(toText(Device::parse("cuda")) == "cuda:0");
  CHECK_ERROR(Device::parse("cuda:x"), "not a device");
  if (cudaDeviceCount() == 0) {
    const auto useGpu = [] { zeros({1}).to(Device::cuda()); };
    CHECK((errorMismatch(useGpu, {"not compiled with GPU support"}).empty() ||
           errorMismatch(useGpu, {"driver"}).empty() || errorMismatch(useGpu, {"no such device"}).empty()));
  }
}
