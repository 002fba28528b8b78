// The criteria's edges and errors. The catalogue has PyTorch's values.
#include "support/support.h"

#include <wick/nn/all.h>

using namespace test;
using namespace wick::nn;

namespace {

/// A user's criterion, each of whose terms depends on two elements.
struct Roughness : TermCriterion {
  Tensor terms(const Value& input, const Tensor& /*target*/) override { return input.tensor() - input.tensor()[0]; }
  Value slopes(const Value& input, const Tensor& /*target*/) override { return onesLike(input); }
};

/// A user's subclass with an argument of its own after its base's.
struct Distilling : DistKLDivCriterion {
  explicit Distilling(bool average = true, double temperature = 1)
      : DistKLDivCriterion(average), temperature(temperature) {}
  void declare(Fields& f) {
    DistKLDivCriterion::declare(f);
    f.option("temperature", temperature);
  }
  double temperature;
};

}  // namespace

TEST_SUITE_BEGIN("nn");

TEST_CASE("the multi-label margin sums over each label and each other class") {
  const Tensor loss = full(
      {}, MultiLabelMarginCriterion().forward(tensor({0.1, 0.2, 0.4, 0.8}), tensor({3, 0, -1, 1}, {}, DType::Int64)),
      DType::Float64);
  CHECK_CLOSE(loss, full({}, (0.4 + 0.6 + 1.1 + 1.3) / 4, DType::Float64));
}

TEST_CASE("when every label is ignored, the loss and its gradient are 0") {
  const Tensor scores = tensor({1, 2, -kInfinity, -kInfinity}, {2, 2});
  const Tensor labels = tensor({-1, -1}, {}, DType::Int64);
  for (const double smoothing : {0.0, 0.1}) {
    CrossEntropyCriterion criterion({}, true, -1, smoothing);
    CHECK(criterion.forward(scores, labels) == 0);
    CHECK_EQUAL(criterion.backward(scores, labels), zerosLike(scores));
    CHECK_EQUAL(criterion.forwardEach(scores, labels), tensor({0, 0}));
    CHECK_EQUAL(criterion.backwardEach(scores, labels, tensor({1, 2})), zerosLike(scores));
  }
}

TEST_CASE("losses stay right at extreme scores") {
  const Tensor x = tensor({1e4, -1e4, -kInfinity}, {}, DType::Float32);
  const Tensor zero = zerosLike(x);
  CHECK(BCEWithLogitsCriterion({}, false).forward(x, zero) == 1e4);
  CHECK(SoftMarginCriterion(false).forward(x, zero - 1) == 1e4);
  CHECK(CrossEntropyCriterion().forward(x, ones({}, DType::Int64, device())) == 2e4);
  CHECK(DistKLDivCriterion().forward(x, zero) == 0);
  CHECK(BCECriterion().forward(zero, zero + 1) == 100);
  CHECK_ERROR(BCECriterion().forward(x, zero), "outside [0, 1]");
}

TEST_CASE("a class without probability costs nothing, even with a score of minus infinity") {
  const Tensor scores = tensor({0, 0, -kInfinity});
  const Tensor target = tensor({1, 0, 0});
  CHECK(CrossEntropyCriterion().forward(scores, target) == doctest::Approx(std::log(2)));
  CHECK_CLOSE(CrossEntropyCriterion().backward(scores, target), tensor({-0.5, 0.5, 0}));
}

TEST_CASE("labels of any integer dtype give each term's loss") {
  const Tensor x = tensor({-1, -2, -3, -4}, {2, 2});
  for (const DType dtype : {DType::UInt8, DType::Int32, DType::Int64})
    CHECK_EQUAL(ClassNLLCriterion().forwardEach(x, tensor({1, 0}, {}, dtype)), tensor({2, 3}));
}

TEST_CASE("what does not suit a criterion's terms is named") {
  const Tensor x = random({2, 3});
  const Tensor labels = tensor({1, 0}, {}, DType::Int64);
  CHECK_ERROR(MSECriterion().backwardEach(x, x, random({2})), "MSECriterion", "gradLosses", "(2, 3)", "(2)");
  CHECK_ERROR(CrossEntropyCriterion().backwardEach(x, labels, x), "gradLosses", "(2)", "(2, 3)");
  CHECK_ERROR(values(CrossEntropyCriterion().forwardEach(x, labels + labels + labels)), "3");
  CHECK_ERROR(CrossEntropyCriterion().forward(x, x.to(DType::Float32)), "Float64", "Float32");
  CHECK_ERROR(Roughness().backwardEach(x, x, x), "termsAreIndependent");
  CHECK_ERROR(
      ParallelCriterion().add(MSECriterion()).add(ClassNLLCriterion()).forwardEach(Table{x, x}, Table{x, labels}),
      "(2, 3)", "(2)");
  CHECK_ERROR(GaussianNLLCriterion().forward(Table{x, -abs(x)}, x), "6 of the variances are negative");
  CHECK_ERROR(GaussianNLLCriterion().forward(Table{x, abs(x[0])}, x), "{(2, 3), (3)}");
  CHECK_ERROR(TripletMarginCriterion().forward(Table{x, x}, {}), "anchor, positive, negative");
  CHECK_ERROR(DistKLDivCriterion(false, true), "batchMean");
}

TEST_CASE("a triplet of equal rows has a finite gradient") {
  const Tensor x = random({2, 3});
  CHECK_EQUAL(TripletMarginCriterion(1, 2, 0).backward(Table{x, x, x}, {})[0], zerosLike(x));
}

TEST_CASE("a subclass of DistKLDivCriterion keeps the places of its own arguments") {
  registerCriterion<Distilling>("Distilling");
  const auto built = buildCriterion(R"({"type":"Distilling","temperature":4})");
  CHECK(dynamic_cast<Distilling&>(*built).temperature == 4);
}
