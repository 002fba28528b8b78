#include "nn/model/catalogue.h"

#include <wick/nn/jacobian.h>

#include <algorithm>

using namespace test;
using namespace wick::nn;

namespace {

// Taken before any test registers a class of its own.
const std::vector<std::string> kModules = registeredModules();
const std::vector<std::string> kCriteria = registeredCriteria();

bool hasCase(const std::vector<CatalogueCase>& cases, const std::string& type) {
  return std::any_of(cases.begin(), cases.end(),
                     [&](const CatalogueCase& c) { return c.description.starts_with(R"({"type":")" + type + "\""); });
}

void flatten(const Value& value, const std::string& name, TensorMap& into) {
  if (!value.isTable()) into[name] = value;
  for (size_t i = 0; value.isTable() && i < value.size(); ++i) flatten(value[i], name + "." + std::to_string(i), into);
}

/// Each tensor without its samples.
Value withoutSamples(const Value& value, int64_t dim) {
  if (!value.defined()) return value;
  // A vector beside a sequence holds its lengths.
  if (!value.isTable()) return value.tensor().narrow(std::min(dim, value.tensor().dim() - 1), 0, 0);
  Table table;
  for (const Value& entry : value.table()) table.push_back(withoutSamples(entry, dim));
  return table;
}

/// Both passes, with everything that they give under the names of the cases.
TensorMap run(Module& module, const Value& input, const Value& gradOutput) {
  TensorMap results;
  flatten(module.forward(input), "output", results);
  for (const auto& [path, tensor] : module.snapshot()) results["after." + path] = tensor;
  flatten(module.backward(input, gradOutput), "gradInput", results);
  for (const auto& [path, tensor] : module.gradDict()) results["grad." + path] = tensor;
  return results;
}

TensorMap run(Criterion& criterion, const CatalogueCase& c, DType dtype) {
  const Value input = c.value("input", dtype);
  const Value target = c.value("target", dtype);
  TensorMap results{{"loss", full({}, criterion.forward(input, target), dtype, device())}};
  flatten(criterion.backward(input, target), "gradInput", results);
  if (!c.tensors.contains("losses")) return results;
  results["losses"] = criterion.forwardEach(input, target);
  flatten(criterion.backwardEach(input, target, c.value("gradLosses", dtype)), "gradInputOfEach", results);
  return results;
}

/// `scale` is that of `mismatch`.
void checkResults(const TensorMap& found, const TensorMap& expected, DType dtype, double scale = 0) {
  for (const auto& entry : expected) {
    INFO(entry.first);
    REQUIRE(found.contains(entry.first));
    CHECK(found.at(entry.first).device() == device());
    CHECK_CLOSE(found.at(entry.first), entry.second, toleranceFor(dtype), scale);
  }
}

/// With the case's parameters and buffers, in training mode.
ModulePtr moduleOf(const CatalogueCase& c, DType dtype) {
  ModulePtr module = build(c.description);
  module->to(dtype);
  module->to(device());
  TensorMap state;
  for (const auto& [name, tensor] : c.tensors) {
    if (name.starts_with("state.")) state[name.substr(6)] = tensor;
  }
  module->loadStateDict(state);
  return module;
}

void checkValues(const CatalogueCase& c, DType dtype, double scale = 0) {
  INFO(c.description, " on ", shapeOf(c.value("input")));
  TensorMap found;
  if (c.has("criterion")) {
    found = run(*buildCriterion(c.description), c, dtype);
  } else {
    const ModulePtr module = moduleOf(c, dtype);
    if (c.has("evaluate")) module->evaluate();
    found = run(*module, c.value("input", dtype), c.value("gradOutput", dtype));
  }
  TensorMap expected = c.tensors;
  for (const char* given : {"state.", "input", "gradOutput", "target", "gradLosses"})
    std::erase_if(expected, [&](const auto& entry) { return entry.first.starts_with(given); });
  REQUIRE(!expected.empty());
  checkResults(found, expected, dtype, scale);
}

CatalogueCase sharedCase(const std::filesystem::path& path) {
  Metadata metadata;
  TensorMap tensors = loadTensors(path, metadata);
  if (metadata.contains("criterion")) return {"criterion", metadata["criterion"], std::move(tensors)};
  return {"module " + metadata["mode"], metadata["model"], std::move(tensors)};
}

}  // namespace

TEST_SUITE_BEGIN("nn");

TEST_CASE("every registered module and criterion has a case with PyTorch's values") {
  const std::vector<ModuleCase> modules = moduleCases();
  const std::vector<CriterionCase> criteria = criterionCases();
  for (const std::string& type : kModules) CHECK_MESSAGE(hasCase(modules, type), type, " has none in tests/data/cases");
  for (const std::string& type : kCriteria)
    CHECK_MESSAGE(hasCase(criteria, type), type, " has none in tests/data/cases");
  CHECK(!hasCase(modules, "Line"));
}

TEST_CASE("every module and criterion gives PyTorch's values") {
  const std::vector<CatalogueCase> cases = allCases();
  forEachSetting([&](DType dtype) {
    for (const CatalogueCase& c : cases) checkValues(c, dtype);
  });
}

TEST_CASE("capture: every criterion's loss is PyTorch's, as a tensor and in a replay") {
  for (const CriterionCase& c : criterionCases()) {
    INFO(c.description);
    const auto criterion = buildCriterion(c.description);
    auto step = capture([&](const Value& input, const Value& target) {
      Value gradient = criterion->backward(input, target);
      return Table{criterion->loss(input, target), gradient};
    });
    for (int call = 0; call < 3; ++call) {
      const Table results = step(c.input, c.target);
      TensorMap found{{"loss", results[0]}};
      flatten(results[1], "gradInput", found);
      TensorMap expected = c.tensors;
      std::erase_if(expected, [&](const auto& entry) { return !found.contains(entry.first); });
      REQUIRE(expected.size() > 1);
      checkResults(found, expected, DType::Float64);
    }
  }
}

TEST_CASE("capture: every module gives in a replay what it gives plainly") {
  if (device().isCpu()) return;
  for (const ModuleCase& c : moduleCases()) {
    INFO(c.description);
    const auto lastOfThree = [&](const CaptureOptions& options) {
      const ModulePtr module = moduleOf(c, DType::Float64);
      module->seed(3);
      auto step = capture(
          [&](const Value& x, const Value& dy) {
            return Table{module->forward(x), module->backward(x, dy)};
          },
          options);
      const Value gradOutput = c.value("gradOutput");
      Value last;
      for (int call = 0; call < 3; ++call) last = step(c.input, gradOutput);
      CHECK(step.graphs() == options.maxGraphs);
      TensorMap results = module->stateDict();
      for (const auto& [path, gradient] : module->gradDict()) results["grad." + path] = gradient;
      flatten(last, "result", results);
      std::erase_if(results, [](const auto& entry) { return !entry.second.defined(); });
      return results;
    };
    checkResults(lastOfThree({.maxGraphs = 1}), lastOfThree({.maxGraphs = 0}), DType::Float64, 1);
  }
}

SHARED_DATA_TEST("larger cases that PyTorch computed match") {
  for (const char* name : {"cases/core", "cases/catalogue"}) {
    const std::filesystem::path folder = sharedData(name);
    REQUIRE(!std::filesystem::is_empty(folder));
    forEachSetting([&](DType dtype) {
      for (const auto& entry : std::filesystem::directory_iterator(folder)) {
        INFO(entry.path().filename().string());
        checkValues(sharedCase(entry.path()), dtype, 1);  // some saturate on purpose, and their tolerance has a floor
      }
    });
  }
}

TEST_CASE("docs/layers.md names every module and criterion") {
  const std::string page = readFile(WICK_TESTS_DIR "/../docs/layers.md");
  const auto named = [&](const std::string& name) {
    return page.find("`" + name + "`") != std::string::npos || page.find("`" + name + "(") != std::string::npos ||
           page.find("`" + name + "{") != std::string::npos;
  };
  for (const std::string& type : kModules) CHECK_MESSAGE(named(type), type);
  for (const std::string& type : kCriteria) CHECK_MESSAGE(named(type.substr(0, type.rfind("Criterion"))), type);
  CHECK(!named("SparseLinear"));
}

TEST_CASE("every module passes the Jacobian checker, in both modes") {
  for (const ModuleCase& c : moduleCases()) {
    const ModulePtr module = build(c.description);
    module->to(device());
    for (const int threads : {1, 2}) {
      setNumThreads(threads);
      const JacobianReport report = checkJacobian(*module, c.input, c.options);
      CHECK_MESSAGE(report.passed(), c.description, " ", report);
      module->evaluate();
    }
  }
}

TEST_CASE("every criterion passes the Jacobian checker") {
  for (const CriterionCase& c : criterionCases()) {
    const JacobianReport report = checkJacobian(*buildCriterion(c.description), c.input, c.target, c.options);
    CHECK_MESSAGE(report.passed(), c.description, " ", report);
  }
}

TEST_CASE("a module that draws noise in training agrees with Float64 on the CPU") {
  for (const ModuleCase& c : moduleCases()) {
    if (!c.has("evaluate")) continue;  // PyTorch's values are those of training
    INFO(c.description);
    const ModulePtr reference = moduleOf(c, DType::Float64);
    reference->to(Device::cpu());
    reference->seed(3);
    const TensorMap expected = run(*reference, c.input.to(Device::cpu()), c.value("gradOutput").to(Device::cpu()));
    forEachSetting([&](DType dtype) {
      const ModulePtr module = moduleOf(c, dtype);
      module->seed(3);
      checkResults(run(*module, c.value("input", dtype), c.value("gradOutput", dtype)), expected, dtype);
    });
  }
}

TEST_CASE("the three methods, called directly, do what forward and backward do") {
  for (const ModuleCase& c : moduleCases()) {
    INFO(c.description);
    const ModulePtr module = moduleOf(c, DType::Float64);
    const ModulePtr twin = module->clone();
    module->seed(3);
    twin->seed(3);
    TensorMap found;
    const Value gradOutput = c.value("gradOutput");
    module->updateOutput(c.input);
    flatten(module->updateGradInput(c.input, gradOutput), "gradInput", found);
    module->accGradParameters(c.input, gradOutput, 1);
    for (const auto& [path, tensor] : module->gradDict()) found["grad." + path] = tensor;
    checkResults(run(*twin, c.input, gradOutput), found, DType::Float64);
  }
}

TEST_CASE("every module that takes a batch takes an empty one") {
  for (const ModuleCase& c : moduleCases()) {
    if (c.has("noBatch")) continue;
    INFO(c.description);
    const ModulePtr module = moduleOf(c, DType::Float64);
    const Value none = withoutSamples(c.input, c.options.batchDim);
    const Value output = module->forward(none);
    CHECK(shapeOf(output) ==
          shapeOf(withoutSamples(c.value("output"), c.has("batchFirstInOutput") ? 0 : c.options.batchDim)));
    module->backward(none, output);
    for (const auto& entry : module->gradDict()) CHECK_EQUAL(entry.second, zerosLike(entry.second));
  }
}

TEST_CASE("every criterion gives an empty batch a loss of 0") {
  for (const CriterionCase& c : criterionCases()) {
    if (c.has("noBatch")) continue;
    INFO(c.description);
    const auto criterion = buildCriterion(c.description);
    const Value none = withoutSamples(c.input, c.options.batchDim);
    const Value noTarget = withoutSamples(c.target, 0);
    CHECK(criterion->forward(none, noTarget) == 0);
    CHECK(shapeOf(criterion->backward(none, noTarget)) == shapeOf(none));
    if (c.tensors.contains("losses")) CHECK(criterion->forwardEach(none, noTarget).nElement() == 0);
  }
}
