#include "nn/deploy/fusible_networks.h"
#include "nn/model/catalogue.h"

#include <wick/tape.h>

#include <optional>
#include <thread>

using namespace test;
using namespace wick::nn;

namespace {

void checkSamePrediction(const Value& found, const Value& expected) {
  REQUIRE(found.isTable() == expected.isTable());
  if (!found.isTable()) return void(CHECK_CLOSE(found, expected));
  REQUIRE(found.size() == expected.size());
  for (size_t i = 0; i < found.size(); ++i) checkSamePrediction(found[i], expected[i]);
}

ModulePtr deployable(Sequential net) { return withRandomStatistics(std::make_shared<Sequential>(std::move(net))); }

}  // namespace

TEST_SUITE_BEGIN("nn");

TEST_CASE("every module's predictor gives what its predict does") {
  for (const ModuleCase& c : moduleCases()) {
    INFO(c.description);
    const ModulePtr module = build(c.description);
    module->to(device());
    for (const DType dtype : {DType::Float32, DType::Float64}) {
      module->to(dtype);
      const Value input = c.value("input", dtype);
      checkSamePrediction(Predictor(*module).predict(input), module->clone()->predict(input));
    }
  }
}

TEST_CASE("fused layers give what they give apart") {
  for (const FusibleNetwork& c : fusibleNetworks()) {
    INFO(c.name);
    for (const DType dtype : {DType::Float64, DType::Float32}) {
      c.net->to(dtype);
      const Value input = c.input.to(dtype);
      const Predictor first(*c.net, input, {.useThreadPool = dtype == DType::Float32, .heldResults = 0});
      checkSamePrediction(Predictor(first).predict(input), c.net->predict(input));
    }
  }
}

TEST_CASE("a fused chain needs room for its result alone") {
  if (!device().isCpu()) return;
  const Tensor x = random({1, 32, 32, 3}).permute({0, 3, 1, 2});
  const size_t resultBytes = x.nElement() * sizeof(double);
  const auto block = [] { return Sequential{SpatialConvolution(3, 3, 1, 1), SpatialBatchNormalization(3)}; };
  for (const ModulePtr& net : {deployable(Sequential{Residual{block()}, ReLU()}),
                               deployable(Sequential{ConcatTable{block(), Identity()}, CAddTable(), ReLU6()}),
                               withRandomStatistics(importedBlock("Add"))}) {
    CHECK(Predictor(*net, x, {.heldResults = 0}).workspaceBytes() < 2 * resultBytes);
  }
  CHECK(Predictor(*withRandomStatistics(importedBlock("Mul")), x, {.heldResults = 0}).workspaceBytes() >=
        2 * resultBytes);
}

TEST_CASE("a predictor is frozen, and its results are never written to again") {
  ModulePtr net = deployable(Sequential{Linear(4, 5), BatchNormalization(5), ReLU(), Dropout(), Linear(5, 2)});
  const Tensor x = random({6, 3, 4});
  std::vector<Tensor> expected, found;
  for (int64_t i = 0; i < 6; ++i) expected.push_back(net->predict(x[i].narrow(0, 0, i % 4)));
  std::optional<Predictor> predictor(*net);
  net->forward(x[0]);
  for (const auto& [path, tensor] : net->stateDict()) tensor.fill(kNaN);
  net = nullptr;
  for (int64_t i = 0; i < 6; ++i) found.push_back(predictor->predict(x[i].narrow(0, 0, i % 4)));
  predictor.reset();
  for (int64_t i = 0; i < 6; ++i) CHECK_CLOSE(found[i], expected[i]);
}

TEST_CASE("a predictor passes on infinities and NaN as predict does") {
  const ModulePtr net = deployable(Sequential{Linear(3, 2), ReLU()});
  const Tensor x = tensor({0, 1, 2, kNaN, 1, 2}, {2, 3});
  const auto nans = [](const Tensor& y) { return values(y != y); };  // NOLINT(misc-redundant-expression)
  CHECK(nans(Predictor(*net).predict(x)) == std::vector<double>{0, 0, 1, 1});
  net->stateDict().at("0.weight")[0][0].fill(kInfinity);
  CHECK(nans(Predictor(*net).predict(x[0])) == std::vector<double>{1, 0});
}

TEST_CASE("frames one at a time give what the whole sequence does") {
  const auto check = [](const ModulePtr& net, const Tensor& x, int64_t time) {
    const Tensor whole = net->predict(x);
    Predictor predictor(*net, x.narrow(time, 0, 1), {.remember = true});
    for (int round = 0; round < 2; ++round) {
      for (int64_t t = 0; t < x.size(time); ++t) {
        if (t == 3) predictor.prepare(x);
        CHECK_CLOSE(predictor.predict(x.narrow(time, t, 1)), whole.narrow(time, t, 1));
      }
      CHECK_CLOSE(Predictor(predictor).predict(x), whole);
      predictor.reset();
    }
    CHECK_CLOSE(net->predict(x), whole);
  };
  check(deployable(Sequential{Linear(4, 4), ReLU(), SeqLSTM(4, 3), SeqGRU(3, 3), SeqLLTM(3, 2)}), random({6, 2, 4}), 0);
  check(deployable(Sequential{LearnedPositions(6, 4), TransformerEncoderLayer(4, 2, 5, {.causal = true})}),
        random({2, 6, 4}), 1);
}

TEST_CASE("a predictor goes on from the state of a module that remembers") {
  const ModulePtr net = deployable(Sequential{SeqLSTM(4, 3).remember()});
  const Tensor x = random({2, 1, 4});
  net->predict(x);
  Predictor predictor(*net, x);
  for (int i = 0; i < 2; ++i) CHECK_CLOSE(predictor.predict(x), net->predict(x));
}

TEST_CASE("a user's layers run their own code in a predictor") {
  struct Doubled : Layer<Doubled, Linear> {
    using Layer::Layer;
    Value updateOutput(const Value& x) override { return 2 * Linear::updateOutput(x).tensor(); }
  };
  // It writes to the weights of one child, and takes the first layer out of another.
  struct Meddler : Layer<Meddler, Traced> {
    void declare(Fields& f) {
      f.child("own", own);
      f.child("body", body);
    }
    Var trace(Tape& tape, const Var& x) override {
      own.weight.copy(x.value()[0]);
      return tape(own, x) + tape(*body.get(0), x) * tape(body, x);
    }
    Linear own{4, 4};
    Sequential body{Linear(4, 4), ReLU()};
  };
  const ModulePtr net = deployable(Sequential{Doubled(4, 4), ReLU(), Meddler()});
  Predictor predictor(*net);
  for (const Tensor& x : {random({2, 4}), random({2, 4})}) CHECK_CLOSE(predictor.predict(x), net->predict(x));
}

TEST_CASE("threads share a predictor's weights") {
  const ModulePtr net = deployable(Sequential{Linear(64, 200), ReLU(), SeqGRU(200, 2)});
  const Tensor x = random({4, 8, 1, 64});
  Predictor shared(*net, {.remember = true});
  std::vector<Tensor> last(4);
  std::vector<std::thread> threads;
  for (int64_t i = 0; i < 3; ++i) {
    threads.emplace_back([&, i] {
      Predictor own = shared;
      for (int64_t t = 0; t < 8; ++t) last[i] = own.predict(x[i].narrow(0, t, 1));
      synchronize(device());
    });
  }
  for (int64_t t = 0; t < 8; ++t) last[3] = shared.predict(x[3].narrow(0, t, 1));
  for (std::thread& thread : threads) thread.join();
  for (int64_t i = 0; i < 4; ++i) CHECK_CLOSE(last[i], net->predict(x[i]).tensor().narrow(0, 7, 1));

  const size_t before = memoryUse(device()).liveBytes;
  Predictor copy = shared;
  copy.predict(x[0].narrow(0, 0, 1));
  CHECK(memoryUse(device()).liveBytes - before < 64 * 200 * sizeof(double) / 4);
}

TEST_CASE("a predictor's errors name the layer, and leave it usable") {
  const ModulePtr net = deployable(Sequential{Sequential{Linear(4, 3), BatchNormalization(3)}, ReLU()});
  const Tensor x = random({2, 4});
  Predictor predictor(*net, x);
  CHECK_ERROR(predictor.predict(random({2, 5})), "Sequential > 0 Sequential > 0 Linear(4 -> 3)", "(2, 5)");
  CHECK_ERROR(predictor.predict(random({2, 2, 4})), "1 BatchNormalization(3)", "(2, 2, 3)");
  CHECK_ERROR(predictor.predict(x.to(DType::Float32)), "Linear", "Float32");
  CHECK_ERROR(predictor.predict({x, x}), "Linear", "table");
  CHECK_ERROR(predictor.predict(Value()), "undefined");
  CHECK_ERROR(predictor.prepare(random({5})), "Linear(4 -> 3)");
  CHECK_ERROR(predictor.prepare(x, 0), "calls must be positive");
  CHECK_ERROR(Predictor(*net, {.heldResults = -1}), "heldResults");
  CHECK_ERROR(Predictor(Residual{Linear(4, 3)}).predict(ones({2, 4})), "must keep the input's shape");
  SpatialConvolution widened(1, 1, 1, 1);
  widened.kW = 2;
  CHECK_ERROR(Predictor(widened).predict(ones({1, 1, 2, 2})), "needs a weight of shape");
  CHECK_CLOSE(predictor.predict(x), net->predict(x));
  const Predictor other = std::move(predictor);
  CHECK_ERROR(predictor.reset(), "was moved");  // NOLINT(bugprone-use-after-move)
}

TEST_SUITE_END();
