// What the tests share. They run on the device that WICK_TEST_DEVICE names, or else on the CPU.
#pragma once

#include <wick/tensor.h>

#include <doctest/doctest.h>

#include <cmath>
#include <functional>
#include <limits>
#include <ostream>

namespace test {

using namespace wick;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

Device device();

/// On the test device. Without sizes it is a vector.
Tensor tensor(const std::vector<double>& values, const Shape& sizes = {}, DType dtype = DType::Float64);
Tensor random(const Shape& sizes, DType dtype = DType::Float64);
std::vector<double> values(const Tensor& x);
/// The same elements, with the dimensions in a random order in memory and perhaps with gaps.
Tensor scrambled(const Tensor& x);
/// From the default generator, including both ends.
int64_t draw(int64_t low, int64_t high);
/// Calls `visit(index)` for each element in row-major order.
void forEachIndex(const Shape& sizes, const std::function<void(const Shape&)>& visit);
/// The row-major position of `index`, which is broadcast to `sizes`.
int64_t positionOf(const Shape& index, const Shape& sizes);

/// 1e-9 in Float64 and 1e-4 in Float32.
double toleranceFor(DType dtype);
/// Empty if the shapes are equal and the largest error is at most `tolerance` × max(`scale`, the largest expected
/// magnitude). Give a scale where the terms of a result cancel: it is the size of those terms.
std::string mismatch(const Tensor& found, const Tensor& expected, double tolerance, double scale);
/// The scale is 0 if `found` is Float32, so that a small gradient cannot pass as zero. Otherwise it is 1.
std::string mismatch(const Tensor& found, const Tensor& expected, double tolerance);
std::string mismatch(const Tensor& found, const Tensor& expected);
/// Empty if `action` throws a wick::Error whose message has all of `parts`.
std::string errorMismatch(const std::function<void()>& action, const std::vector<std::string>& parts);

/// Runs `body` in Float32 and Float64, with 1 and 2 threads, from a fixed seed.
void forEachSetting(const std::function<void(DType)>& body);

/// Removed with all that is in it.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

std::string readFile(const std::filesystem::path& path);
void writeFile(const std::filesystem::path& path, const std::string& bytes);
/// `bytes` with a few changed, dropped or repeated.
std::string mutated(std::string bytes);

/// Whether WICK_TEST_DATA is set.
bool hasSharedData();
/// A path below WICK_TEST_DATA, for a SHARED_DATA_TEST.
std::filesystem::path sharedData(const std::string& path);

}  // namespace test

/// A TEST_CASE that is reported as skipped unless WICK_TEST_DATA is set.
#define SHARED_DATA_TEST(name)                                                 \
  TEST_CASE("with shared data: " name* doctest::skip(!test::hasSharedData()) * \
            doctest::description("needs the folder that WICK_TEST_DATA names"))
#define CHECK_CLOSE(...) CHECK_EQ(test::mismatch(__VA_ARGS__), std::string())
#define CHECK_EQUAL(...) CHECK_EQ(test::mismatch(__VA_ARGS__, 0), std::string())
#define CHECK_ERROR(action, ...) CHECK_EQ(test::errorMismatch([&] { (void)(action); }, {__VA_ARGS__}), std::string())
