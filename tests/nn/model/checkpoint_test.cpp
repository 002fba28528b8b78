#include "nn/model/catalogue.h"
#include "nn/optim/optimizer_cases.h"

#include <sys/resource.h>

#include <csignal>

using namespace test;
using namespace wick::nn;

namespace {

/// A run with all that can carry state: noise, running statistics, a remembered sequence, a frozen layer, augmentation,
/// the default generator and values of its own. `seed` is for what a checkpoint must overwrite.
struct ResumableRun {
  explicit ResumableRun(uint64_t seed, int64_t width = 4)
      : net(makeNet(seed, width)),
        adam(net, {.learningRate = 0.05}),
        schedule(adam, {.steps = 12}),
        loader(sin(arange(108, DType::Float64, device())).view({12, 3, 3}), arange(12, DType::Int64, device()) > 5,
               {.batchSize = 3, .shuffle = true, .transforms = {data::randomFlip()}}),
        checkpoint(net) {
    checkpoint.add("adam", adam).add("schedule", schedule).add("loader", loader);
    checkpoint.add("losses", losses).add("epochsEnded", epochsEnded).add("best", best).add("note", note);
  }

  static Sequential makeNet(uint64_t seed, int64_t width) {
    manualSeed(seed);
    return ready(Sequential{Transpose({0, 1}), SeqLLTM(3, width).remember(), Select(0, -1), BatchNormalization(width),
                            Dropout(0.3), Linear(width, 2)});
  }

  /// Calls `between` after each step and each epoch.
  void train(const std::function<void()>& between = [] {}) {
    CrossEntropyCriterion criterion;
    while (loader.epoch() < 3) {
      for (const auto& [batch, y] : loader) {
        const Tensor x = batch.tensor() + 0.1 * randn(batch.sizes(), DType::Float64, device());
        net.zeroGradParameters();
        const Tensor scores = net.forward(x);
        losses.push_back(criterion.forward(scores, y));
        net.backward(x, criterion.backward(scores, y));
        adam.step();
        schedule.step();
        between();
      }
      best = net.snapshot();
      note += "é.";
      if (++epochsEnded == 1) net.get(5)->setTrainable(false);
      if (epochsEnded == 2) net.get(3)->evaluate();
      between();
    }
  }

  std::string savedBytes(const std::filesystem::path& path) const {
    checkpoint.save(path);
    return readFile(path);
  }

  Sequential net;
  optim::AdamW adam;
  optim::OneCycleSchedule schedule;
  data::Loader loader;
  std::vector<double> losses;
  int epochsEnded = 0;
  TensorMap best;
  std::string note;
  Checkpoint checkpoint;
};

struct OwnState {
  void checkpoint(Archive& archive) {
    archive.value("large", large);
    archive.value("shares", shares);
    archive.value("words", words);
    archive.value("tensors", tensors);
    archive.value("generator", generator);
  }

  uint64_t large = 0;
  std::vector<float> shares;
  std::vector<std::string> words;
  std::vector<Tensor> tensors;
  Generator generator;
};

}  // namespace

TEST_SUITE_BEGIN("nn");

TEST_CASE("a run resumes to the same bits from any step and any end of an epoch") {
  const TemporaryFolder folder;
  ResumableRun whole(1);
  int saves = 0;
  whole.train([&] { whole.checkpoint.save(folder / std::to_string(saves++)); });
  const std::string expected = whole.savedBytes(folder / "end");
  CHECK(saves == 15);
  for (int i = 0; i < saves; ++i) {
    ResumableRun resumed(2);
    resumed.checkpoint.load(folder / std::to_string(i));
    resumed.train();
    CHECK(resumed.losses == whole.losses);
    CHECK_MESSAGE((resumed.savedBytes(folder / "end") == expected), "from save ", i);
  }
  CHECK_EQUAL(load(folder / "end")->stateDict().at("1.weight"), whole.net.stateDict().at("1.weight"));
}

TEST_CASE("every optimizer and schedule resumes to the same bits") {
  const TemporaryFolder folder;
  const Tensor x = random({8, 3});
  const Tensor y = random({8, 2});
  for (const std::string& name : OptimizerCase::names()) {
    const auto run = [&](bool resume) {
      Sequential net = smallNet();
      OptimizerCase c(name, net);
      Checkpoint checkpoint(net);
      checkpoint.add("case", c);
      for (int step = 0; step < (resume ? 0 : 6); ++step) c.step(x, y);
      resume ? checkpoint.load(folder / "file") : checkpoint.save(folder / "file");
      for (int step = 0; step < 7; ++step) c.step(x, y);
      return values(net.getParameters().first);
    };
    const std::vector<double> expected = run(false);
    CHECK_MESSAGE(run(true) == expected, name);
  }
}

TEST_CASE("every module goes on from a checkpoint as it would have") {
  const TemporaryFolder folder;
  for (const ModuleCase& c : moduleCases()) {
    const auto run = [&](bool resume) {
      const ModulePtr module = build(c.description);
      module->to(DType::Float64);
      module->to(device());
      if (!resume) module->forward(c.input);
      resume ? Checkpoint(*module).load(folder / "file") : Checkpoint(*module).save(folder / "file");
      Value output = module->forward(c.input);
      while (output.isTable()) output = Value(output[0]);
      std::vector<std::vector<double>> results{values(output)};
      for (const auto& [path, tensor] : module->stateDict()) results.push_back(values(tensor));
      return results;
    };
    const auto expected = run(false);
    CHECK_MESSAGE((run(true) == expected), c.description);
  }
}

TEST_CASE("a checkpoint holds a second network, gradients if asked, and a class of the user's") {
  const TemporaryFolder folder;
  Sequential net = tiedNet();
  Scale second = ready(Scale(2));
  OwnState own{UINT64_MAX - 1, {0.1F}, {"", std::string("a\0\xff", 3)}, {Tensor(), random({0, 2})}, Generator(5, 6)};
  second.beta.fill(4);
  bothPasses(net, random({2, 3}));
  Checkpoint(net, {.gradients = true}).add("second", second).add("own", own).save(folder / "file");

  Sequential other = tiedNet();
  OwnState restored;
  second.beta.zero();
  Checkpoint(other, {.gradients = true}).add("own", restored).add("second", second).load(folder / "file");
  CHECK_EQUAL(other.getParameters().second, net.getParameters().second);
  CHECK_EQUAL(second.beta, tensor({4, 4}));
  CHECK(restored.large == own.large);
  CHECK(restored.shares == own.shares);
  CHECK(restored.words == own.words);
  CHECK_FALSE(restored.tensors.at(0).defined());
  CHECK(restored.tensors.at(1).sizes() == Shape{0, 2});
  CHECK(restored.generator.next() == own.generator.next());
}

TEST_CASE("a checkpoint that does not fit says why, and changes nothing") {
  const TemporaryFolder folder;
  ResumableRun trained(1);
  trained.train();
  trained.checkpoint.save(folder / "file");
  CHECK_ERROR(ResumableRun(1, 5).checkpoint.load(folder / "file"), "file", "5.weight", "(2, 5)", "(2, 4)");
  CHECK_ERROR(Checkpoint(trained.net).load(folder / "file"), "\"adam\"", "not added");
  save(trained.net, folder / "model");
  CHECK_ERROR(trained.checkpoint.load(folder / "model"), "not a checkpoint");
  CHECK_ERROR(trained.checkpoint.add("adam", trained.note), "twice");

  ResumableRun run(2);
  double extra = 0;
  run.checkpoint.add("extra", extra);
  const std::string before = run.savedBytes(folder / "before");
  CHECK_ERROR(run.checkpoint.load(folder / "file"), "no wick.part.extra");
  CHECK((run.savedBytes(folder / "after") == before));

  optim::Adadelta adadelta(run.net);
  Checkpoint(run.net).add("optimizer", run.adam).save(folder / "file");
  CHECK_ERROR(Checkpoint(run.net).add("optimizer", adadelta).load(folder / "file"), "was AdamW", "is Adadelta");
}

TEST_CASE("a damaged checkpoint is refused, or else trains") {
  const TemporaryFolder folder;
  ResumableRun trained(1);
  trained.train([&] {
    if (trained.losses.size() == 10) trained.checkpoint.save(folder / "file");
  });
  Metadata metadata;
  const TensorMap tensors = loadTensors(folder / "file", metadata);
  int refused = 0;
  for (int round = 0; round < 60; ++round) {
    TensorMap damaged = tensors;
    const auto entry = std::next(damaged.begin(), draw(0, std::ssize(damaged) - 1));
    const Tensor old = entry->second;
    entry->second =
        round % 3 == 0 ? full(old.sizes(), round % 2 == 0 ? -1 : 1e15, old.dtype()) : zeros({7}, old.dtype());
    if (round % 3 == 2) damaged.erase(entry);
    saveTensors(damaged, folder / "damaged", metadata);
    ResumableRun run(round);
    try {
      run.checkpoint.load(folder / "damaged");
      run.train();
    } catch (const Error&) {
      ++refused;
    }
  }
  CHECK(refused >= 30);
}

TEST_CASE("a save that runs out of room leaves the last checkpoint whole") {
  const TemporaryFolder folder;
  ResumableRun run(1);
  const std::string before = run.savedBytes(folder / "file");
  run.train();
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{before.size(), usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  const std::string mismatch = errorMismatch([&] { run.checkpoint.save(folder / "file"); }, {"cannot write", "large"});
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  CHECK_EQ(mismatch, std::string());
  CHECK((readFile(folder / "file") == before));
  CHECK(std::distance(std::filesystem::directory_iterator(folder / "."), {}) == 1);
}

// The file was saved by release 0.1 after six steps of ResumableRun(1), and must never be made again.
TEST_CASE("a checkpoint of version 1 opens, as a run and as a model") {
  const std::filesystem::path path = WICK_TESTS_DIR "/data/checkpoint-version-1.safetensors";
  ResumableRun whole(1);
  whole.train();
  const ModulePtr model = load(path);
  ResumableRun resumed(2);
  resumed.checkpoint.load(path);
  CHECK(resumed.losses.size() == 6);
  CHECK_EQUAL(model->stateDict().at("3.running_mean"), resumed.net.stateDict().at("3.running_mean"));
  resumed.train();
  CHECK_CLOSE(tensor(resumed.losses), tensor(whole.losses));
}
