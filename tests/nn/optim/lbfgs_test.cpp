#include "support/networks.h"

using namespace test;
using namespace wick::nn;

TEST_SUITE_BEGIN("nn");

TEST_CASE("L-BFGS finds the end of Rosenbrock's valley, and backs away from a loss that is NaN") {
  for (const double learningRate : {1.0, 1e4}) {
    Scale layer = ready(Scale(2));
    layer.beta.copy(tensor({-1.2, 1}));
    optim::LBFGS lbfgs(layer, {.learningRate = learningRate,
                               .maxIterations = 200,
                               .maxEvaluations = 5000,
                               .changeTolerance = 1e-20,
                               .lineSearch = true});
    const double first = lbfgs.step([&] {
      const double a = layer.beta.at({0});
      const double b = layer.beta.at({1});
      layer.gradBeta.copy(tensor({-400 * a * (b - a * a) - 2 * (1 - a), 200 * (b - a * a)}));
      return std::abs(a) > 5 ? kNaN : 100 * (b - a * a) * (b - a * a) + (1 - a) * (1 - a);
    });
    CHECK(first == doctest::Approx(24.2));
    CHECK_CLOSE(layer.beta, tensor({1, 1}), 1e-5);
  }
}
