#include "support/support.h"

#include <wick/tensor/math.h>

#include <cmath>

using namespace test;

namespace {

struct Function {
  const char* name;
  Tensor (*ours)(const Tensor&);
  double (*reference)(double);
};

const std::vector<Function> kFunctions{
    {"exp", wick::exp, [](double x) { return std::exp(x); }},
    {"log", wick::log, [](double x) { return std::log(x); }},
    {"sqrt", wick::sqrt, [](double x) { return std::sqrt(x); }},
    {"tanh", wick::tanh, [](double x) { return std::tanh(x); }},
    {"abs", wick::abs, [](double x) { return std::abs(x); }},
    {"sin", wick::sin, [](double x) { return std::sin(x); }},
    {"cos", wick::cos, [](double x) { return std::cos(x); }},
    {"log1p", wick::log1p, [](double x) { return std::log1p(x); }},
    {"expm1", wick::expm1, [](double x) { return std::expm1(x); }},
    {"erf", wick::erf, [](double x) { return std::erf(x); }},
    {"softPlus", [](const Tensor& x) { return softPlus(x); },
     [](double x) { return x > 0 ? x + std::log1p(std::exp(-x)) : std::log1p(std::exp(x)); }},
    {"sigmoid", sigmoid, [](double x) { return 1 / (1 + std::exp(-x)); }},
    {"relu", relu, [](double x) { return x < 0 ? 0 : x; }},
    {"sign", sign, [](double x) { return x < 0   ? -1
                                         : x > 0 ? 1
                                                 : x; }},
    {"elu", [](const Tensor& x) { return elu(x, 2); }, [](double x) { return x > 0 ? x : 2 * std::expm1(x); }},
    {"pow", [](const Tensor& x) { return pow(x, 3); }, [](double x) { return x * x * x; }},
    {"clamp", [](const Tensor& x) { return clamp(x, -1, 2); }, [](double x) { return x < -1  ? -1
                                                                                     : x > 2 ? 2
                                                                                             : x; }},
    {"2 - x", [](const Tensor& x) { return 2 - x; }, [](double x) { return 2 - x; }},
    {"2 / x", [](const Tensor& x) { return 2 / x; }, [](double x) { return 2 / x; }},
};

Shape withRandomOnes(const Shape& sizes) {
  Shape result;
  for (int64_t d = draw(0, 3) == 0 ? draw(0, sizes.rank()) : 0; d < sizes.rank(); ++d)
    result.push_back(draw(0, 2) == 0 ? 1 : sizes[d]);
  return result;
}

}  // namespace

TEST_SUITE_BEGIN("tensor");

TEST_CASE("functions match the C library in relative terms, saturate, and pass NaN on") {
  forEachSetting([](DType dtype) {
    std::vector<double> points{0, -1, kInfinity, -kInfinity, kNaN, 88.7, 709.7, 1e30, -1e30};
    for (int step = -90; step < 36; ++step) points.insert(points.end(), {std::pow(1.23, step), -std::pow(1.23, step)});
    const Tensor x = tensor(points, {}, dtype);
    points = values(x);
    const bool single = dtype == DType::Float32;
    for (const Function& function : kFunctions) {
      std::vector<double> expected = points;
      for (double& value : expected) value = function.reference(value);
      expected = values(fromData(expected, x.sizes()).to(dtype));
      const std::vector<double> found = values(function.ours(x));
      size_t wrong = 0;
      while (wrong < points.size() &&
             (found[wrong] == expected[wrong] || (std::isnan(found[wrong]) && std::isnan(expected[wrong])) ||
              std::abs(found[wrong] / expected[wrong] - 1) < (single ? 1e-6 : 1e-14) ||
              std::abs(found[wrong] - expected[wrong]) < (single ? 2e-38 : 3e-308))) {
        ++wrong;
      }
      CHECK_MESSAGE(wrong == points.size(), function.name, " of ", points[wrong], " is ", found[wrong], ", not ",
                    expected[wrong]);
    }
  });
}

TEST_CASE("operands of any strides broadcast as in NumPy") {
  forEachSetting([](DType dtype) {
    for (int round = 0; round < 25; ++round) {
      const Shape full = round == 0 ? Shape{3, 70, 170} : Shape{draw(1, 3), draw(0, 4), draw(1, 5), draw(1, 40)};
      const Tensor a = scrambled(random(round == 0 ? full : withRandomOnes(full), dtype));
      const Tensor b = scrambled(random(withRandomOnes(full), dtype));
      const Shape sizes = broadcastShapes(a.sizes(), b.sizes());
      const std::vector<double> left = values(a);
      const std::vector<double> right = values(b);
      const auto expected = [&](double (*combine)(double, double)) {
        std::vector<double> result;
        forEachIndex(sizes, [&](const Shape& i) {
          result.push_back(combine(left[positionOf(i, a.sizes())], right[positionOf(i, b.sizes())]));
        });
        return fromData(result, sizes);
      };
      CHECK_CLOSE(a - b, expected([](double x, double y) { return x - y; }));
      if (round == 0) continue;
      CHECK_CLOSE(a * b, expected([](double x, double y) { return x * y; }));
      CHECK_CLOSE(a / b, expected([](double x, double y) { return x / y; }));
      CHECK_CLOSE(where(a > b, a, b), expected([](double x, double y) { return std::max(x, y); }));
      CHECK_CLOSE(scrambled(a.expand(sizes)).add(b, 3), expected([](double x, double y) { return x + 3 * y; }));
    }
  });
}

TEST_CASE("comparisons give UInt8, and NaN is unequal to everything") {
  const Tensor a = tensor({1, 2, 3, kNaN});
  CHECK((a == 2).dtype() == DType::UInt8);
  CHECK_EQUAL(a == 2, tensor({0, 1, 0, 0}));
  CHECK_EQUAL(a != 2, tensor({1, 0, 1, 1}));
  CHECK_EQUAL(a < 2, tensor({1, 0, 0, 0}));
  CHECK_EQUAL(a <= 2, tensor({1, 1, 0, 0}));
  CHECK_EQUAL(2 < a, tensor({0, 0, 1, 0}));
  CHECK_EQUAL(a >= 2, tensor({0, 1, 1, 0}));
  CHECK_EQUAL(maximum(a, tensor({2})), tensor({2, 2, 3, kNaN}));
  CHECK_EQUAL(minimum(tensor({2}), a), tensor({1, 2, 2, kNaN}));
}

TEST_CASE("integers stay exact, and become floats only when they must") {
  const Tensor big = fromData<int64_t>({(1LL << 60) + 1}, {1}).to(device());
  CHECK(*(big + big - 1).to(Device::cpu()).data<int64_t>() == (1LL << 61) + 1);
  const Tensor bytes = tensor({200, 3}, {}, DType::UInt8);
  CHECK_EQUAL(bytes + bytes, tensor({144, 6}));
  CHECK_EQUAL(bytes / 2, tensor({100, 1.5}));
  CHECK_EQUAL(bytes > 2.5, tensor({1, 1}));
  CHECK_EQUAL(bytes < 300, tensor({1, 1}));
  CHECK((bytes * 0.5).dtype() == DType::Float32);
  CHECK((bytes * tensor({1, 2})).dtype() == DType::Float64);
  CHECK(clamp(big, 0, kInfinity).dtype() == DType::Int64);
  CHECK_EQUAL(bytes += 1, tensor({201, 4}));
  CHECK_ERROR(bytes *= 0.5, "UInt8");
  CHECK_ERROR(bytes /= 2, "UInt8");
}

TEST_CASE("a whole floating number widens an integer tensor, and never wraps it") {
  const Tensor mask = tensor({-1, 2}) > 0;
  CHECK_EQUAL(mask * -1e9, tensor({0, -1e9}));
  CHECK_EQUAL(-10000.0F * mask, tensor({0, -10000}));
  CHECK_EQUAL(mask * 2.0 - 1.0, tensor({-1, 1}));
  CHECK_EQUAL(-1.0 - mask, tensor({-1, -2}));
  CHECK_EQUAL(300.0 + mask, tensor({300, 301}));
  CHECK_EQUAL((tensor({10}, {}, DType::UInt8) - 128.0) / 128.0, tensor({-0.921875}));
  CHECK_EQUAL(tensor({2e9}, {}, DType::Int32) * 2.0, tensor({4e9}));
  CHECK((mask * 2.0).dtype() == DType::Int64);
  CHECK_EQUAL(tensor({3, 3}) * (1.0 - mask), tensor({3, 0}));

  // Int64 holds neither the first number nor the other two results.
  CHECK((mask * -1e30).dtype() == DType::Float32);
  CHECK_EQUAL(tensor({128}, {}, DType::UInt8) * 0x1p60, tensor({0x1p67}));
  CHECK_EQUAL(mask * -0x1p40 * 0x1p40, tensor({0, -0x1p80}));
  CHECK((mask * 0x1p60).dtype() == DType::Int64);
}

TEST_CASE("an integer of any type keeps a tensor's dtype") {
  enum { kTwo = 2 };
  const Tensor bytes = tensor({200, 3}, {}, DType::UInt8);
  const auto check = [&](auto two) {
    for (const Tensor& x : {bytes + two, two + bytes, bytes - two, two - bytes, bytes * two, two * bytes})
      CHECK(x.dtype() == DType::UInt8);
    CHECK_EQUAL(bytes * two, tensor({144, 6}));
    CHECK_EQUAL(bytes.clone() *= two, tensor({144, 6}));
    CHECK_EQUAL(tensor({1}) - two, tensor({-1}));
    CHECK_EQUAL(tensor({1}) -= two, tensor({-1}));
    CHECK_EQUAL(two - tensor({5}), tensor({-3}));
  };
  check(2);
  check(2U);
  check(int64_t{2});
  check(size_t{2});
  check(uint8_t{2});
  check(kTwo);
}

TEST_CASE("a floating number refuses to wrap an integer tensor in place, and leaves it as it was") {
  const Tensor bytes = tensor({200, 3}, {}, DType::UInt8);
  CHECK_ERROR(bytes += 56.0, "a += b", "range of UInt8");
  CHECK_ERROR(bytes -= 4.0, "range of UInt8");
  CHECK_ERROR(bytes *= -1.0, "range of UInt8");
  CHECK_ERROR(bytes.add(bytes > 100, -1e9), "range of UInt8");
  const Tensor first = tensor({0}, {}, DType::Int64);
  CHECK_ERROR(indexAdd(bytes, 0, first, bytes.narrow(0, 1, 1), 20.0), "indexAdd", "range of UInt8");
  CHECK_ERROR(indexAdd(bytes, 0, first, bytes.narrow(0, 1, 1), 0.5), "indexAdd", "whole");
  CHECK_EQUAL(bytes += 55.0, tensor({255, 58}));
  CHECK_EQUAL(bytes.add(bytes > 100, -5.0), tensor({250, 58}));
}

TEST_CASE("a bound clips, whatever the dtype can hold") {
  const Tensor ratio = tensor({0.5, 3, kNaN}, {3, 1});
  CHECK_EQUAL(min(ratio, 1.2), tensor({0.5, 1.2, kNaN}, {3, 1}));
  CHECK_EQUAL(max(ratio, 1.0F), tensor({1, 3, kNaN}, {3, 1}));
  CHECK_EQUAL(min(ratio, size_t{1}), tensor({0.5, 3, kNaN}));
  CHECK_EQUAL(max(tensor({1}), kNaN), tensor({kNaN}));

  const Tensor bytes = tensor({200, 3}, {}, DType::UInt8);
  CHECK_EQUAL(min(bytes, -1.0), tensor({-1, -1}));
  CHECK_EQUAL(max(bytes, 3.5), tensor({200, 3.5}));
  CHECK_EQUAL(clamp(bytes, 300, 400), tensor({300, 300}));
  CHECK_EQUAL(clamp(bytes, -5, -1), tensor({-1, -1}));
  CHECK_EQUAL(clamp(bytes, 0x1p70, 0x1p71), tensor({0x1p70, 0x1p70}));
  CHECK(clamp(bytes, -5, 300).dtype() == DType::UInt8);
}

TEST_CASE("operands that do not go together are named") {
  CHECK_ERROR(random({2, 3}) + random({4}), "a + b", "(2, 3)", "(4)");
  CHECK_ERROR(random({3}) += random({2, 3}), "(2, 3)", "(3)");
  CHECK_ERROR(random({2}) * random({2}, DType::Float32), "Float64", "Float32");
  CHECK_ERROR(exp(random({2}, DType::Float16)), "Float16", "storage");
}
