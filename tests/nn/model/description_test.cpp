// What is saved is what loads, also where a module is no longer as its constructor made it.
#include "nn/model/catalogue.h"
#include "support/networks.h"

using namespace test;
using namespace wick::nn;

namespace {

/// Not registered, which a child that the constructor makes need not be.
struct InnerGain : Layer<InnerGain, MulConstant> {
  InnerGain() : Layer(2) {}
};

/// Its constructor makes children in each way, ties two of them, and draws.
struct Assembly : Layer<Assembly, Identity> {
  Assembly() : order(randperm(3)) { second.share(first); }
  void declare(Fields& f) {
    f.child("first", first);
    f.child("second", second);
    f.child("body", body);
    f.child("tail", tail);
    f.buffer("order", order);
    f.buffer("offset", offset);
  }
  Value updateOutput(const Value& x) override {
    const Tensor y = body.forward(second.forward(first.forward(x)));
    return (tail != nullptr ? tail->forward(y).tensor() : y) + (offset.defined() ? offset : zerosLike(y));
  }

  Linear first{2, 2}, second{2, 2};
  Sequential body{InnerGain(), ELU()};
  ModulePtr tail = std::make_shared<Tanh>();
  Tensor order, offset;
};

/// Its option is not one that a description can set.
struct HidesItsOption : Layer<HidesItsOption, Identity> {
  void declare(Fields& f) {
    int copy = level;
    f.option("level", copy);
  }
  int level = 0;
};

struct CountsVisits : Layer<CountsVisits, Linear> {
  CountsVisits() : Layer(1, 1) {}
  void declare(Fields& f) {
    ++visits;
    Weighted::declare(f);
  }
  static inline int64_t visits = 0;
};

void checkReadsBack(Module& module, const Value& x) {
  const TemporaryFolder folder;
  save(module, folder / "model");
  Checkpoint(module).save(folder / "checkpoint");
  const ModulePtr built = build(describe(module));
  const Tensor expected = module.predict(x);
  for (const ModulePtr& loaded : {load(folder / "model"), load(folder / "checkpoint")}) {
    CHECK_EQUAL(loaded->predict(x), expected);
    CHECK(describe(*loaded) == describe(module));
    CHECK(loaded->parameters().first.size() == module.parameters().first.size());
  }
  CHECK(describe(*built) == describe(module));
}

/// The file of `module`, with another description or other tensors.
ModulePtr loadEdited(const Module& module, const std::function<void(TensorMap&, Metadata&)>& edit) {
  const TemporaryFolder folder;
  save(module, folder / "net");
  Metadata metadata;
  TensorMap tensors = loadTensors(folder / "net", metadata);
  edit(tensors, metadata);
  saveTensors(tensors, folder / "net", metadata);
  return load(folder / "net");
}

}  // namespace

TEST_SUITE_BEGIN("host");

TEST_CASE("a changed child of one of wick's layers reads back the same") {
  const Tensor x = randn({1, 3, 4}) * 0.02;
  const std::vector<std::function<void(TransformerEncoderLayer&)>> changes{
      [](auto& block) { block.norm2.eps = 1e-12; },
      [](auto& block) { block.linear1.noBias(); },
      [](auto& block) { block.self_attn.out_proj.noBias(); },
      [](auto& block) { block.norm2 = LayerNorm(4, 0.1, false); },
      [](auto& block) { block.dropout1.v1 = true; },
      [](auto& block) { block.dropout.p = block.self_attn.dropout = 0.5; },
  };
  for (const auto& change : changes) {
    Sequential net{TransformerEncoderLayer(4, 2, 6)};
    CHECK(describe(net).find("wick.") == std::string::npos);
    change(net.get<TransformerEncoderLayer>(0));
    CHECK(describe(net).find("wick.inner") != std::string::npos);
    checkReadsBack(net, x);
  }
}

TEST_CASE("a tensor that was grown, added or taken away reads back the same") {
  LookupTable words(5, 3);
  words.weight = cat({words.weight, randn({2, 3})});
  checkReadsBack(words, fromData<int64_t>({6, 0}, {2}));
  CHECK(min(abs(build(describe(words))->stateDict().at("weight"))).item() > 0);

  Linear pruned(3, 4);
  pruned.weight = pruned.weight.narrow(0, 0, 2).clone();
  pruned.bias = pruned.bias.narrow(0, 0, 2).clone();
  checkReadsBack(pruned, randn({2, 3}));
  SpatialConvolution biased = SpatialConvolution(1, 2, 1, 1).noBias();
  biased.bias = randn({2});
  checkReadsBack(biased, randn({1, 1, 2, 2}));
  LayerNorm plain(3);
  plain.bias = Tensor();
  checkReadsBack(plain, randn({2, 3}));
}

TEST_CASE("a changed child of a user's layer reads back the same") {
  registerModule<Assembly>("Assembly");
  const std::vector<std::function<void(Assembly&)>> changes{
      [](Assembly& /*net*/) {},
      [](Assembly& net) { net.body.get<InnerGain>(0).constant_scalar = -3; },
      [](Assembly& net) { net.body = Sequential{}; },
      [](Assembly& net) {
        net.body = Sequential{Sigmoid(), std::make_shared<Assembly>()};
      },
      [](Assembly& net) {
        net.body = Sequential{Assembly()};
        net.body.get<Assembly>(0).tail = nullptr;
      },
      [](Assembly& net) { net.second = Linear(2, 2); },
      [](Assembly& net) { net.offset = randn({2}); },
  };
  for (const auto& change : changes) {
    Assembly net;
    change(net);
    checkReadsBack(net, randn({3, 2}));
  }
}

TEST_CASE("a model that would not load is refused at the save, but its checkpoint resumes") {
  registerModule<HidesItsOption>("HidesItsOption");
  const TemporaryFolder folder;
  Sequential net{Tanh(), HidesItsOption()};
  net.get<HidesItsOption>(1).level = 2;
  CHECK_ERROR(save(net, folder / "net"), "would not load", "Sequential > 1 HidesItsOption", "\"level\"");
  Dropout dropout;
  dropout.p = 2;
  CHECK_ERROR(save(dropout, folder / "net"), "would not load", "Dropout", "2");
  CMul flattened(2, 2);
  flattened.weight = ones({4});
  CHECK_ERROR(save(flattened, folder / "net"), "weight", "(2, 2)", "(4)");
  CHECK(!std::filesystem::exists(folder / "net"));

  Checkpoint(net).save(folder / "checkpoint");
  Checkpoint(net).load(folder / "checkpoint");
  CHECK_ERROR(load(folder / "checkpoint"), "\"level\"", "Checkpoint::load");
}

TEST_CASE("describing and saving draw nothing from the default generator") {
  registerModule<Assembly>("Assembly");
  const TemporaryFolder folder;
  Assembly net;
  const uint64_t position = defaultGenerator().position();
  describe(net);
  save(net, folder / "net");
  Checkpoint(net).save(folder / "checkpoint");
  CHECK(defaultGenerator().position() == position);
}

TEST_CASE("two different tensors are not loaded into one tied weight") {
  Sequential apart{Linear(2, 2), Linear(2, 2)};
  Sequential tied{Linear(2, 2), Linear(2, 2)};
  tied.get<Linear>(1).share(tied.get<Linear>(0));
  CHECK_ERROR(loadEdited(tied, [](TensorMap& tensors, Metadata&) { tensors["1.bias"] += 1; }), "0.bias", "1.bias");
  const TemporaryFolder folder;
  Checkpoint(apart).save(folder / "checkpoint");
  const TensorMap before = tied.snapshot();
  CHECK_ERROR(Checkpoint(tied).load(folder / "checkpoint"), "0.weight", "1.weight");
  CHECK_EQUAL(tied.stateDict().at("0.weight"), before.at("0.weight"));
}

TEST_CASE("bad changes in a description are refused with their place") {
  const auto withChanges = [](const std::string& changes) {
    return build(R"({"type":"TransformerEncoderLayer","size":2,"nHeads":1,"hiddenSize":2,)" + changes + "}");
  };
  CHECK_ERROR(withChanges(R"("wick.inner":{"norm3":{}})"), "\"norm3\"");
  CHECK_ERROR(withChanges(R"("wick.inner":{"norm1":null})"), "> norm1 LayerNorm", "object");
  CHECK_ERROR(withChanges(R"("wick.inner":{"norm1":{"epsilon":1}})"), "> norm1 LayerNorm", "\"epsilon\"");
  CHECK_ERROR(withChanges(R"("wick.inner":{"self_attn":{"nHeads":0}})"), "> self_attn", "nHeads");
  CHECK_ERROR(withChanges(R"("wick.tensors":{"weight":[2]})"), "no parameter or buffer \"weight\"");
  CHECK_ERROR(withChanges(R"("wick.inner":{"norm1":{"wick.tensors":{"bias":[100000000000000]}}})"), "this machine");
}

TEST_CASE("a module whose description gives a tensor another shape, or none, runs or throws an Error") {
  int refused = 0;
  for (const ModuleCase& c : moduleCases()) {
    for (const auto& [path, tensor] : build(c.description)->stateDict()) {
      if (path.find('.') != std::string::npos) continue;
      for (int64_t dim = -1; dim < tensor.dim(); ++dim) {
        std::string sizes;
        for (int64_t d = 0; d < tensor.dim(); ++d)
          sizes += (d > 0 ? "," : "") + std::to_string(tensor.size(d) - (d == dim ? 1 : 0));
        const std::string description = c.description.substr(0, c.description.size() - 1) + R"(,"wick.tensors":{")" +
                                        path + "\":" + (dim < 0 ? "null" : "[" + sizes + "]") + "}}";
        const auto bothWays = [&] {
          const ModulePtr module = build(description);
          module->to(DType::Float64);
          module->backward(c.input, module->forward(c.input));
        };
        refused += errorMismatch(bothWays, {}).empty() ? 1 : 0;
      }
    }
  }
  CHECK(refused > 100);
}

TEST_CASE("a description with millions of values is refused before it is parsed") {
  std::string text = R"({"type":"View","size":[1)";
  for (int i = 0; i < 2100; ++i) text += std::string(1000, ',');
  CHECK_ERROR(build(text + "]}"), "more than 2097152 values");
  CHECK_ERROR(buildCriterion(text + "]}"), "more than 2097152 values");
  CHECK_ERROR(loadEdited(Tanh(), [&](TensorMap&, Metadata& metadata) { metadata["wick.model"] = text; }), "2097152");
}

TEST_CASE("an error from build names the layer once") {
  int errors = 0;
  for (const CatalogueCase& c : allCases()) {
    const std::string type = c.description.substr(9, c.description.find('"', 9) - 9);
    for (size_t at = c.description.find(':'); at < c.description.find('{', 1); at = c.description.find(':', at + 1)) {
      if (std::isdigit(static_cast<unsigned char>(c.description[at + 1])) == 0) continue;
      try {
        const std::string negated = std::string(c.description).insert(at + 1, "-1");
        c.has("module") ? (void)build(negated) : (void)buildCriterion(negated);
      } catch (const Error& error) {
        const std::string text = error.what();
        CHECK_MESSAGE((text.starts_with(type + ": ") && text.find(type, 1) == std::string::npos), text);
        ++errors;
      }
    }
  }
  CHECK(errors > 100);
}

TEST_CASE("describing, building, saving and loading visit each layer a fixed number of times") {
  registerModule<CountsVisits>("CountsVisits");
  const TemporaryFolder folder;
  const auto visitsFor = [&](int layers) {
    Sequential net;
    for (int i = 0; i < layers; ++i) net.add(CountsVisits());
    CountsVisits::visits = 0;
    build(describe(net));
    save(net, folder / "net");
    load(folder / "net");
    Checkpoint(net).save(folder / "net");
    Checkpoint(net).load(folder / "net");
    return CountsVisits::visits;
  };
  const int64_t few = visitsFor(20);
  CHECK(visitsFor(80) <= 4 * few);
}

TEST_SUITE_END();
