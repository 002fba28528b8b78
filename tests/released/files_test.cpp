// Opens the files that make_files.cpp saved with version 0.1.0.
#include "nn/model/catalogue.h"
#include "runs.h"

using namespace test;

namespace {

const std::filesystem::path kFiles = testsFolder() / "released/0.1.0/files";

void checkSame(const nn::Value& found, const nn::Value& expected) {
  REQUIRE(shapeOf(found) == shapeOf(expected));
  if (!found.isTable()) CHECK_CLOSE(found, expected);
  for (size_t i = 0; found.isTable() && i < found.size(); ++i) checkSame(found[i], expected[i]);
}

}  // namespace

TEST_CASE("each module that version 0.1.0 saved loads whole, and gives the output that it gave") {
  const CatalogueCase expected{"", "", loadTensors(kFiles / "expected.safetensors")};
  int count = 0;
  for (const auto& file : std::filesystem::directory_iterator(kFiles / "modules")) {
    const std::string type = file.path().stem().string();
    INFO(type);
    const nn::ModulePtr module = nn::load(file.path());
    checkSame(module->predict(expected.value(type + ".input")), expected.value(type + ".output"));
    const TensorMap saved = loadTensors(file.path());
    CHECK(module->stateDict().size() == saved.size());
    for (const auto& entry : saved) CHECK_EQUAL(module->stateDict().at(entry.first), entry.second);
    ++count;
  }
  CHECK(count == 162);
}

TEST_CASE("each checkpoint that version 0.1.0 saved goes on as it did") {
  const TensorMap expected = loadTensors(kFiles / "expected.safetensors");
  for (const std::string& name : released::runNames()) {
    INFO(name);
    const std::filesystem::path file = kFiles / "checkpoints" / (name + ".safetensors");
    released::Run run(name);
    run.checkpoint.load(file);
    CHECK_EQUAL(nn::load(file)->stateDict().at("2.weight"), run.net.stateDict().at("2.weight"));
    run.train(released::kStepsAfterSaving);
    for (const auto& entry : run.net.stateDict()) CHECK_CLOSE(entry.second, expected.at(name + "." + entry.first));
  }
}

// One test, because a name cannot be taken back.
TEST_CASE("a user keeps a name that wick took later, in programs and in files") {
  const std::filesystem::path users = kFiles / "users-Mish.safetensors";
  const TemporaryFolder folder;
  const Tensor x = tensor({1});
  const Tensor mish = tensor({std::tanh(std::log1p(std::exp(1)))});
  const auto built = [&](const std::string& type) { return nn::build(R"({"type":")" + type + "\"}")->forward(x); };
  CHECK_CLOSE(built("Mish"), mish);
  CHECK(describe(nn::Mish()) == R"({"type":"Mish"})");
  CHECK_ERROR(nn::load(users), "Sequential > 0 Mish", "registerModule<Mish>");
  CHECK_ERROR(nn::save(released::Mish(), folder / "own"), "registerModule<Mish>");
  CHECK(nn::Sequential{released::Mish(), nn::Mish()}.findModules("Mish").size() == 2);
  nn::save(nn::Mish(), folder / "before");

  nn::registerModule<released::Mish>("Mish");
  CHECK_EQUAL(built("Mish"), 3 * x);
  CHECK_CLOSE(built("wick.Mish"), mish);
  CHECK_EQUAL(nn::load(users)->forward(x), 3 * x);
  CHECK_CLOSE(nn::load(folder / "before")->forward(x), mish);
  const nn::Sequential both{nn::Mish(), released::Mish()};
  nn::save(both, folder / "both");
  CHECK_CLOSE(nn::load(folder / "both")->forward(x), 3 * mish);
  CHECK_CLOSE(nn::build(describe(both))->forward(x), 3 * mish);

  released::Mish own;
  nn::Mish wicks;
  nn::Checkpoint(own).save(folder / "checkpoint");
  CHECK_ERROR(nn::Checkpoint(wicks).load(folder / "checkpoint"), "was Mish, but now it is wick.Mish");
  CHECK_ERROR(nn::registerModule<released::Mish>("ReLU"), "already registered");
  CHECK_ERROR(nn::registerModule<nn::Tanh>("Mish"), "already registered");

  struct Huber : nn::AbsCriterion {};
  CHECK(nn::buildCriterion(R"({"type":"HuberCriterion"})")->forward(x, 0 * x) == 0.5);
  nn::registerCriterion<Huber>("HuberCriterion");
  CHECK(nn::buildCriterion(R"({"type":"HuberCriterion"})")->forward(x, 0 * x) == 1);
  CHECK_ERROR(nn::registerCriterion<Huber>("MSECriterion"), "already registered");
}
