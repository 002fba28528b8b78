// A physics-informed network (Raissi et al., 2019) solves Burgers' equation without seeing any of its solution:
//
//     ∂u/∂t + u ∂u/∂x = ν ∂²u/∂x²      for x from -1 to 1 and t from 0 to 1,   u(x, 0) = -sin(πx),   u(±1, t) = 0
//
// The loss is the square of what is left of the equation at random points. It holds the network's first and second
// derivatives by its input, and the tape differentiates those once more, by the weights.
#include "support/run.h"
#include "support/svg.h"

#include <wick/tape.h>

#include <cmath>
#include <numbers>

using namespace wick;

namespace {

constexpr double kPi = std::numbers::pi;
constexpr double kViscosity = 0.01 / kPi;
constexpr int64_t kPlaces = 256, kTimes = 100;  // of the grid on which the error is measured

/// u at `points`, which are (count, 2): x and t. Whatever the network gives, u has the right start and ends, and
/// is odd in x as the problem is.
Var solution(nn::Tape& tape, nn::Module& net, const Var& points) {
  const Var x = points.select(1, 0);
  const Var t = points.select(1, 1);
  const Var odd = tape(net, points) - tape(net, stack({-x, t}, 1));
  return t * (1 - x * x) * odd.squeeze(1) - sin(kPi * x);
}

Var residual(nn::Tape& tape, nn::Module& net, const Tensor& at) {
  const Var points = tape.watch(at);
  const Var u = solution(tape, net, points);
  const Var slopes = tape.gradient(u, points);  // each u depends on its own point alone
  const Var ux = slopes.select(1, 0);
  const Var ut = slopes.select(1, 1);
  const Var uxx = tape.gradient(ux, points).select(1, 0);
  return ut + u * ux - kViscosity * uxx;
}

/// The known solution, by the Cole-Hopf transformation: a weighted mean of the start's values around x.
Tensor exactSolution(const Tensor& x, double t) {
  const Tensor z = arange(-14, 14, 0.1, DType::Float64);
  const Tensor y = x.unsqueeze(1) - std::sqrt(4 * kViscosity * t) * z;
  return -sum(softmax(-cos(kPi * y) / (2 * kPi * kViscosity) - z * z) * sin(kPi * y), 1);
}

/// The network's and the known solution, as (times, places).
struct Comparison {
  Comparison() {
    for (int64_t i = 0; i < kTimes; ++i) exact[i].copy(exactSolution(places, times[i].item()));
  }

  Tensor learned(nn::Module& net, Device device) const {
    const Tensor grid = stack({places.expand(exact.sizes()), times.unsqueeze(1).expand(exact.sizes())}, 2);
    nn::Tape tape;
    const Var u = solution(tape, net, grid.view({-1, 2}).to(DType::Float32).to(device));
    return u.value().to(Device::cpu()).to(DType::Float64).view(exact.sizes());
  }

  std::string picture(const Tensor& u) const {
    std::vector<examples::Curve> curves;
    for (const int64_t i : {10, 30, 60, 99}) {
      for (const bool known : {false, true}) {
        examples::Curve& curve = curves.emplace_back();
        curve.name = known ? "" : "t = " + examples::fixed(times[i].item(), 2);
        curve.isReference = known;
        for (int64_t j = 0; j < kPlaces; ++j)
          curve.points.emplace_back(places[j].item(), (known ? exact : u).at({i, j}));
      }
    }
    return examples::curvesSvg("The network's u, with the known solution dashed", "x", curves);
  }

  Tensor places = arange(kPlaces, DType::Float64) * (2.0 / (kPlaces - 1)) - 1;
  Tensor times = arange(kTimes, DType::Float64) / kTimes;
  Tensor exact = empty({kTimes, kPlaces}, DType::Float64);
};

void solve(int64_t count, examples::Run& run) {
  run.setUp("burgers");
  nn::Sequential net{nn::Linear(2, 32), nn::Tanh(),         nn::Linear(32, 32), nn::Tanh(),       nn::Linear(32, 32),
                     nn::Tanh(),        nn::Linear(32, 32), nn::Tanh(),         nn::Linear(32, 1)};
  net.to(run.device);
  optim::Adam adam(net, {.beta2 = 0.99});

  // A shock forms at x = 0, so half of the points crowd towards it.
  const Tensor even = 2 * rand({count}) - 1;
  const Tensor points = stack({where(rand({count}) < 0.5, even, pow(even, 3)), rand({count})}, 1);
  data::Loader loader(points.to(run.device), zeros({count}, DType::Float32, run.device),
                      {.batchSize = run.batchSize, .shuffle = true});
  nn::MSECriterion criterion;
  const Comparison comparison;
  run.start(net, adam, loader);

  auto step = nn::capture([&](const Tensor& at, const Tensor& zero) {
    nn::Tape tape;
    const Var loss = tape(criterion, residual(tape, net, at), zero);
    net.zeroGradParameters();
    tape.backward(loss);
    optim::clipGradNormOnDevice(net, 1);
    adam.step();
    return loss.value();
  });
  while (run.hasEpochsLeft()) {
    for (const auto& [at, zero] : loader) run.endStep(step(at, zero));
    const Tensor error = norm(comparison.learned(net, run.device) - comparison.exact) / norm(comparison.exact);
    run.endEpoch("relative L2 error " + examples::fixed(100 * error.item(), 2) + "%");
  }
  run.saveResults(net);
  run.saveText("-solution.svg", comparison.picture(comparison.learned(net, run.device)));
}

}  // namespace

int main(int argc, char** argv) {
  examples::CommandLine flags("Solves Burgers' equation with a physics-informed network.");
  int64_t points = 256'000;
  flags.add("--points", points, "At which the equation must hold");
  examples::Run run(flags, /*epochs*/ 10, /*batch size*/ 256, /*learning rate*/ 0.005);
  return flags.run(argc, argv, [&] { solve(points, run); });
}
