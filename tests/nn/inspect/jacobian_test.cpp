// The checker against layers that are wrong on purpose.
#include "support/networks.h"

#include <wick/nn/jacobian.h>

#include <sstream>

using namespace test;
using namespace wick::nn;

namespace {

enum class Fault {
  None,
  GradInput,
  GradParameter,
  SmallGradient,
  NaN,
  Nonlinear,
  IgnoresScale,
  Overwrites,
  GradientInBackwardInput,
  InputStrides,
  GradOutputStrides,
  DropsBatch,
  WritesInput,
  WritesGradOutput,
  ReusesOutput,
  ClearsWeights,
  KeepsOutput,
  SharedScratch,
  CopyLosesOption,
  UndeclaredOption,
  Dead,
};

Tensor asIfContiguous(const Tensor& x) { return x.asStrided(x.sizes(), x.clone().strides(), x.storageOffset()); }

/// Loses its value when it is copied, if it is told to.
struct Gain {
  Gain() = default;
  Gain(const Gain& other) : value(other.forgetful ? 1 : other.value), forgetful(other.forgetful) {}
  Gain& operator=(const Gain&) = delete;

  double value = 1;
  bool forgetful = false;
};

/// y = gain * beta * x², with one fault.
struct Faulty : Layer<Faulty> {
  explicit Faulty(Fault fault = Fault::None) : fault(fault), beta(randn({3})), gradBeta(zeros({3})) {}

  bool has(Fault which) const { return fault == which; }

  void declare(Fields& f) {
    f.option("fault", fault);
    if (!has(Fault::UndeclaredOption)) f.option("gain", gain.value);
    f.parameter("beta", beta, gradBeta);
    f.scratch("buffer", buffer);
  }

  Value updateOutput(const Value& input) override {
    const Tensor x = has(Fault::InputStrides) ? asIfContiguous(input) : input.tensor();
    Tensor y = x * x * beta * (has(Fault::Dead) ? 0 : gain.value);
    if (has(Fault::SharedScratch)) *shared = x;
    if (has(Fault::ReusesOutput)) y = buffer = buffer.defined() && buffer.sizes() == y.sizes() ? buffer.copy(y) : y;
    return has(Fault::DropsBatch) ? y.squeeze(0) : y;
  }

  Value updateGradInput(const Value& input, const Value& gradOutput) override {
    Tensor dy = has(Fault::GradOutputStrides) ? asIfContiguous(gradOutput) : gradOutput.tensor();
    if (has(Fault::Nonlinear)) dy = abs(dy);
    Tensor dx =
        dy * 2 * (has(Fault::SharedScratch) ? *shared : input.tensor()) * beta * (has(Fault::Dead) ? 0 : gain.value);
    if (has(Fault::GradInput) && dx.size(0) > 1) dx[1][2] *= 1.001;
    if (has(Fault::SmallGradient)) dx *= 1.5;
    if (has(Fault::NaN)) dx[0][0].fill(kNaN);
    if (has(Fault::GradientInBackwardInput)) accumulate(input, gradOutput, 1);
    return dx;
  }

  void accGradParameters(const Value& input, const Value& gradOutput, double scale) override {
    if (has(Fault::Overwrites)) gradBeta.zero();
    if (has(Fault::GradientInBackwardInput)) scale -= 1;
    accumulate(input, gradOutput, has(Fault::IgnoresScale) ? 1 : has(Fault::GradParameter) ? -scale : scale);
    if (has(Fault::WritesGradOutput)) gradOutput.tensor().zero();
    if (has(Fault::WritesInput)) input.tensor() *= -1;
  }

  void accumulate(const Tensor& x, const Tensor& dy, double scale) const {
    gradBeta.add(sum(x * x * dy, 0), has(Fault::Dead) ? 0 : scale * gain.value);
  }

  void clearState() override {
    if (has(Fault::ClearsWeights)) beta.zero();
    if (!has(Fault::KeepsOutput)) Module::clearState();
  }

  Fault fault;
  Gain gain;
  Tensor beta, gradBeta, buffer;
  std::shared_ptr<Tensor> shared = std::make_shared<Tensor>();
};

std::string printed(const JacobianReport& report) {
  std::ostringstream text;
  text << report;
  return text.str();
}

std::string reportOn(Fault fault, const JacobianOptions& options = {}) {
  registerModule<Faulty>("Faulty");
  Faulty layer(fault);
  layer.gain.value = fault == Fault::SmallGradient ? 1e-6 : 1.5;
  layer.gain.forgetful = fault == Fault::CopyLosesOption;
  layer.to(device());
  return printed(checkJacobian(layer, random({2, 3}), options));
}

struct SwappedHalves : Layer<SwappedHalves> {
  Value updateOutput(const Value& x) override { return x[0].tensor() - x[1].tensor(); }
  Value updateGradInput(const Value& /*x*/, const Value& dy) override { return Table{dy, dy}; }
};

struct Noisy : Layer<Noisy> {
  void declare(Fields& f) { f.scratch("noise", noise); }
  Value updateOutput(const Value& x) override {
    return x.tensor() * (noise = rand(x.sizes(), x.tensor().dtype(), device()));
  }
  Value updateGradInput(const Value& /*x*/, const Value& dy) override { return dy.tensor() * noise; }

  Tensor noise;
};

struct UnaveragedGradient : MSECriterion {
  Value updateGradInput(const Value& input, const Value& target) override {
    return 2 * (input.tensor() - target.tensor());
  }
};

}  // namespace

TEST_SUITE_BEGIN("nn");

TEST_CASE("the checker passes a right layer") {
  CHECK(reportOn(Fault::None).starts_with("passed"));
  CHECK(reportOn(Fault::Dead, {.expectZero = true}).starts_with("passed"));
  CHECK(reportOn(Fault::DropsBatch, {.batchOfOne = false}).starts_with("passed"));
}

TEST_CASE("the checker reseeds the default generator for a layer that draws from it, and puts it back") {
  const Noisy layer;
  const Tensor x = random({2, 3});
  const uint64_t position = defaultGenerator().position();
  const JacobianReport report = checkJacobian(layer, x);
  CHECK_MESSAGE(report.passed(), report);
  CHECK(defaultGenerator().position() == position);
}

TEST_CASE("the checker catches each kind of fault, under the right name") {
  const std::vector<std::pair<Fault, std::string>> faults{
      {Fault::GradInput, "derivatives: d output(1, 2) / d input(1, 2) is "},
      {Fault::GradParameter, " / d beta("},
      {Fault::SmallGradient, "by central differences"},
      {Fault::NaN, "nan by backward"},
      {Fault::Nonlinear, "derivatives: d (a mixture of all outputs)"},
      {Fault::IgnoresScale, "scale: "},
      {Fault::Overwrites, "accumulation: "},
      {Fault::GradientInBackwardInput, "backwardInput: "},
      {Fault::InputStrides, "strides: a non-contiguous input"},
      {Fault::GradOutputStrides, "strides: a non-contiguous gradOutput"},
      {Fault::DropsBatch, "batch of one: "},
      {Fault::WritesInput, "untouched: backward wrote to its input"},
      {Fault::WritesGradOutput, "untouched: backward wrote to gradOutput"},
      {Fault::ReusesOutput, "untouched: a later pass wrote to an output"},
      {Fault::ClearsWeights, "clearState: it changed what was learned"},
      {Fault::KeepsOutput, "clearState: the output is still held"},
      {Fault::SharedScratch, "clone: a pass through a clone"},
      {Fault::CopyLosesOption, "clone: a clone gives another output"},
      {Fault::UndeclaredOption, "save and load: "},
      {Fault::Dead, "all zero"},
  };
  for (const auto& [fault, expected] : faults) {
    const std::string report = reportOn(fault);
    const std::string& wanted = expected;
    CHECK_MESSAGE((report.starts_with("FAILED") && report.find(wanted) != std::string::npos), wanted,
                  " is not in: ", report);
  }
}

TEST_CASE("the checker covers tables, criteria, and a sample of a large layer") {
  CHECK(printed(checkJacobian(SwappedHalves(), Table{random({2}), random({2})})).find("d input[1](") !=
        std::string::npos);
  CHECK(!checkJacobian(UnaveragedGradient(), random({2, 2}), random({2, 2})).passed());
  CHECK(reportOn(Fault::GradParameter, {.mostElements = 2}).starts_with("FAILED"));
  CHECK(reportOn(Fault::None, {.mostElements = 2}).find("checked 2 of the 6 elements of input") != std::string::npos);
}

TEST_CASE("the checker leaves the module as it was, and reports what it throws") {
  Sequential net{SpatialBatchNormalization(1), Dropout()};
  net.to(device());
  const ModulePtr twin = net.clone();
  net.seed(1);
  twin->seed(1);
  const Tensor x = random({2, 1, 2, 2}, DType::Float32);
  CHECK(checkJacobian(net, x).passed());
  CHECK_EQUAL(net.forward(x), twin->forward(x));
  CHECK_EQUAL(net.stateDict().at("0.running_mean"), twin->stateDict().at("0.running_mean"));
  CHECK(printed(checkJacobian(net, x[0])).find("(batch, 1, height, width)") != std::string::npos);
}
