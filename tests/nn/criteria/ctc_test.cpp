// What is special about CTC. tests/data/cases/ctc.py has PyTorch's values for it.
#include "support/support.h"

#include <wick/nn/ctc.h>

using namespace test;
using namespace wick::nn;

namespace {

Tensor wholeNumbers(const std::vector<double>& values, const Shape& sizes = {}) {
  return tensor(values, sizes, DType::Int64);
}

}  // namespace

TEST_SUITE_BEGIN("nn");

TEST_CASE("CTC sums the probabilities of all alignments that decode to the labels") {
  constexpr int64_t kSteps = 4;
  CTCCriterion criterion(/*blank*/ 1);
  const Tensor scores = random({kSteps, 1, 3});
  const std::vector<double> probabilities = values(softmax(scores));
  std::map<std::vector<int64_t>, double> totals;
  forEachIndex({3, 3, 3, 3}, [&](const Shape& path) {
    const Tensor oneHot = zeros({kSteps, 1, 3});
    double probability = 1;
    for (int64_t t = 0; t < kSteps; ++t) {
      oneHot[t][0][path[t]].fill(1);
      probability *= probabilities[3 * t + path[t]];
    }
    totals[criterion.decode(oneHot)[0]] += probability;
  });
  CHECK(totals.size() == 15);
  for (const auto& [labels, total] : totals) {
    const Table target{fromData(labels, {1, std::ssize(labels)}), fromData({std::ssize(labels)}, {1})};
    CHECK(criterion.forwardEach(scores, target).item() == doctest::Approx(-std::log(total)).epsilon(1e-12));
  }
}

TEST_CASE("CTC reads nothing past a length, and gives no gradient where there are too few steps") {
  const Tensor scores = random({3, 4, 3});
  scores[2].narrow(0, 0, 2).fill(kNaN);
  const Table input{scores, wholeNumbers({2, 2, 0, 0})};
  const Table target{wholeNumbers({1, -100, 2, 2, 9, 9, 1, 0}, {4, 2}), wholeNumbers({1, 2, 0, 1})};
  CTCCriterion criterion;
  const std::vector<double> losses = values(criterion.forwardEach(input, target));
  CHECK(std::isfinite(losses[0]));
  CHECK(losses[1] == kInfinity);
  CHECK(losses[2] == 0);
  CHECK(losses[3] == kInfinity);
  const Tensor gradient = criterion.backward(input, target)[0];
  CHECK_EQUAL(gradient.narrow(1, 1, 3), zeros({3, 3, 3}));
  CHECK_EQUAL(gradient[2][0], zeros({3}));
  CHECK(criterion.decode(input)[2].empty());
  criterion.zeroInfinity = true;
  CHECK(criterion.forward(input, target) == doctest::Approx(losses[0] / 4));

  scores[0][0][0].fill(kNaN);
  CHECK(std::isnan(criterion.forward(input, target)));
  CHECK(std::isnan(sum(criterion.backward(input, target)[0]).item()));
  const Table none{zeros({0, 2}, DType::Int64), zeros({0}, DType::Int64)};
  CHECK(criterion.forward(random({3, 0, 3}), none) == 0);
}

TEST_CASE("CTC says what is wrong with its labels or lengths") {
  CTCCriterion criterion;
  const Tensor scores = random({3, 1, 3});
  const Tensor labels = wholeNumbers({1, 2}, {1, 2});
  const Tensor two = wholeNumbers({2});
  CHECK_ERROR(criterion.forward(scores, labels), "CTCCriterion: the target must be Table{labels, lengths}");
  CHECK_ERROR(criterion.forward(scores[0], Table{labels, two}), "must be (time, batch, classes)");
  CHECK_ERROR(criterion.forward(scores, Table{labels[0], two}), "a row of integers for each sample");
  CHECK_ERROR(CTCCriterion(3).forward(scores, Table{labels, two}), "the blank must be one of the 3 classes");
  CHECK_ERROR(criterion.forward(scores, Table{labels, two + 1}), "3", "out of range");
  CHECK_ERROR(criterion.forward(Table{scores, two + 2}, Table{labels, two}), "4", "out of range");
  for (const int shift : {-1, 1})
    CHECK_ERROR(criterion.forward(scores, Table{labels + shift, two}),
                device().isCpu() ? "not the blank" : "out of range");
}
