#include "nn/model/catalogue.h"

#include <wick/nn/jacobian.h>

#include <algorithm>

using namespace test;
using namespace wick::nn;

namespace {

// Taken before any test registers a class of its own.
const std::vector<std::string> kModules = registeredModules();
const std::vector<std::string> kCriteria = registeredCriteria();

template <class Case>
bool hasCase(const std::vector<Case>& cases, const std::string& type) {
  return std::any_of(cases.begin(), cases.end(),
                     [&](const Case& c) { return c.description.starts_with(R"({"type":")" + type + "\""); });
}

void flatten(const Value& value, const std::string& name, TensorMap& into) {
  if (!value.isTable()) into[name] = value;
  for (size_t i = 0; value.isTable() && i < value.size(); ++i) flatten(value[i], name + "." + std::to_string(i), into);
}

Value inDType(const Value& value, DType dtype) { return Value(Table{value}).to(dtype)[0]; }

Value unflatten(const TensorMap& tensors, const std::string& name, DType dtype) {
  if (tensors.contains(name)) return inDType(tensors.at(name), dtype).to(device());
  Table table;
  while (tensors.contains(name + "." + std::to_string(table.size())))
    table.push_back(unflatten(tensors, name + "." + std::to_string(table.size()), dtype));
  return table;
}

/// Each tensor's samples, none or twice over.
Value withSamples(const Value& value, int64_t dim, int64_t times) {
  if (!value.isTable()) return times == 0 ? value.tensor().narrow(dim, 0, 0) : cat({value, value}, dim);
  Table table;
  for (const Value& entry : value.table()) table.push_back(withSamples(entry, dim, times));
  return table;
}

/// Both passes, with everything that they give under the names of the shared cases.
TensorMap run(Module& module, const Value& input, const Value& gradOutput) {
  TensorMap results;
  flatten(module.forward(input), "output", results);
  for (const auto& [path, tensor] : module.snapshot()) results["after." + path] = tensor;
  flatten(module.backward(input, gradOutput.defined() ? gradOutput : module.output()), "gradInput", results);
  for (const auto& [path, tensor] : module.gradDict()) results["grad." + path] = tensor;
  return results;
}

TensorMap run(Criterion& criterion, const Value& input, const Value& target) {
  TensorMap results{{"loss", full({}, criterion.forward(input, target), DType::Float64, device())}};
  flatten(criterion.backward(input, target), "gradInput", results);
  return results;
}

void checkResults(const TensorMap& found, const TensorMap& expected, DType dtype) {
  for (const auto& entry : expected) {
    INFO(entry.first);
    REQUIRE(found.contains(entry.first));
    CHECK(found.at(entry.first).device() == device());
    CHECK_CLOSE(found.at(entry.first), entry.second, toleranceFor(dtype));
  }
}

void checkSharedCase(const std::filesystem::path& path, DType dtype) {
  INFO(path.filename().string());
  Metadata metadata;
  TensorMap tensors = loadTensors(path, metadata);
  TensorMap found;
  if (metadata.contains("criterion")) {
    found = run(*buildCriterion(metadata["criterion"]), unflatten(tensors, "input", dtype),
                unflatten(tensors, "target", dtype));
  } else {
    const ModulePtr module = build(metadata["model"]);
    module->to(dtype);
    module->to(device());
    if (metadata["mode"] == "evaluate") module->evaluate();
    TensorMap state;
    for (const auto& [name, tensor] : tensors) {
      if (name.starts_with("state.")) state[name.substr(6)] = tensor;
    }
    module->loadStateDict(state);
    found = run(*module, unflatten(tensors, "input", dtype), unflatten(tensors, "gradOutput", dtype));
  }
  std::erase_if(tensors, [](const auto& entry) {
    const std::string& name = entry.first;
    return name.starts_with("state.") || name.starts_with("input") || name.starts_with("gradOutput") ||
           name.starts_with("target");
  });
  REQUIRE(!tensors.empty());
  checkResults(found, tensors, dtype);
}

}  // namespace

TEST_SUITE_BEGIN("nn");

TEST_CASE("every registered module and criterion has a test case") {
  for (const std::string& type : kModules) CHECK_MESSAGE(hasCase(moduleCases(), type), type);
  for (const std::string& type : kCriteria) CHECK_MESSAGE(hasCase(criterionCases(), type), type);
  CHECK(!hasCase(moduleCases(), "Line"));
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
    const JacobianReport report = checkJacobian(*buildCriterion(c.description), c.input, c.target);
    CHECK_MESSAGE(report.passed(), c.description, " ", report);
  }
}

TEST_CASE("every module and criterion stays on its device, and agrees with Float64 on the CPU") {
  forEachSetting([](DType dtype) {
    for (const ModuleCase& c : moduleCases()) {
      INFO(c.description);
      const ModulePtr reference = build(c.description);
      const ModulePtr module = reference->clone();
      reference->to(DType::Float64);
      module->to(dtype);
      module->to(device());
      reference->seed(3);
      module->seed(3);
      checkResults(run(*module, inDType(c.input, dtype), {}), run(*reference, c.input.to(Device::cpu()), {}), dtype);
    }
    for (const CriterionCase& c : criterionCases()) {
      INFO(c.description);
      checkResults(run(*buildCriterion(c.description), inDType(c.input, dtype), inDType(c.target, dtype)),
                   run(*buildCriterion(c.description), c.input.to(Device::cpu()), c.target.to(Device::cpu())), dtype);
    }
  });
}

TEST_CASE("the three methods, called directly, do what forward and backward do") {
  for (const ModuleCase& c : moduleCases()) {
    INFO(c.description);
    const ModulePtr module = build(c.description);
    module->to(DType::Float64);
    module->to(device());
    const ModulePtr twin = module->clone();
    module->seed(3);
    twin->seed(3);
    TensorMap found;
    const Value output = module->updateOutput(c.input);
    flatten(module->updateGradInput(c.input, output), "gradInput", found);
    module->accGradParameters(c.input, output, 1);
    for (const auto& [path, tensor] : module->gradDict()) found["grad." + path] = tensor;
    checkResults(run(*twin, c.input, {}), found, DType::Float64);
  }
}

TEST_CASE("the cases that PyTorch computed match") {
  for (const char* name : {"cases/core", "cases/catalogue"}) {
    const std::filesystem::path folder = sharedData(name);
    if (folder.empty()) return;
    REQUIRE(!std::filesystem::is_empty(folder));
    forEachSetting([&](DType dtype) {
      for (const auto& entry : std::filesystem::directory_iterator(folder)) checkSharedCase(entry.path(), dtype);
    });
  }
}

TEST_CASE("the cases of make_layer_cases.py match") {
  const std::filesystem::path folder = WICK_TESTS_DIR "/data/layers";
  REQUIRE(!std::filesystem::is_empty(folder));
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    for (const DType dtype : {DType::Float32, DType::Float64}) checkSharedCase(entry.path(), dtype);
  }
}

TEST_CASE("every module that takes a batch takes an empty one") {
  int count = 0;
  for (const ModuleCase& c : moduleCases()) {
    INFO(c.description);
    const ModulePtr module = build(c.description);
    module->to(DType::Float64);
    module->to(device());
    // It takes a batch if twice the samples give twice the results.
    const auto repeated = [&](const Value& value, int64_t times) {
      return withSamples(value, c.options.batchDim, times);
    };
    Value output;
    try {
      output = module->predict(c.input);
      if (shapeOf(module->predict(repeated(c.input, 2))) != shapeOf(repeated(output, 2))) continue;
    } catch (const Error&) {
      continue;
    }
    const Value none = repeated(c.input, 0);
    CHECK(shapeOf(module->forward(none)) == shapeOf(repeated(output, 0)));
    module->backward(none, module->output());
    for (const auto& entry : module->gradDict()) CHECK_EQUAL(entry.second, zerosLike(entry.second));
    ++count;
  }
  CHECK(count > 100);
}

TEST_CASE("every criterion gives an empty batch a loss of 0") {
  for (const CriterionCase& c : criterionCases()) {
    if (!c.target.isTable() && c.target.tensor().dim() == 0) continue;
    INFO(c.description);
    const auto criterion = buildCriterion(c.description);
    const Value none = withSamples(c.input, 0, 0);
    CHECK(criterion->forward(none, withSamples(c.target, 0, 0)) == 0);
    CHECK(shapeOf(criterion->backward(none, withSamples(c.target, 0, 0))) == shapeOf(none));
  }
}
