#include "support/networks.h"

using namespace test;
using namespace wick::nn;

TEST_SUITE_BEGIN("nn");

TEST_CASE("padding gives lengths or a mask, with the batch or the time first") {
  const auto samples = data::datasetOf({{tensor({1, 2}), tensor({7}, {}, DType::Int64)},
                                        {tensor({3, 4, 5}), tensor({8, 9}, {}, DType::Int64)},
                                        {zeros({0}, DType::Float64, device()), tensor({6}, {}, DType::Int64)}});
  data::Loader masked(samples, {.padInput = {{.gives = data::Gives::Mask}},
                                .padTarget = {{.value = -100, .gives = data::Gives::Nothing}}});
  const data::Samples batch = *masked.begin();
  CHECK_EQUAL(batch.input[0], tensor({1, 2, 0, 3, 4, 5, 0, 0, 0}, {3, 3}));
  CHECK_EQUAL(batch.input[1], tensor({0, 0, 1, 0, 0, 0, 1, 1, 1}, {3, 3}));
  CHECK_EQUAL(batch.target, tensor({7, -100, 8, 9, 6, -100}, {3, 2}));
  CHECK(batch.target.dtype() == DType::Int64);

  data::Loader counted(samples, {.padInput = {{.value = -1, .timeFirst = true}}, .padTarget = {data::BatchPadding()}});
  const data::ValuePair pair = *counted.pairs().begin();
  CHECK_EQUAL(pair.input[0], tensor({1, 3, -1, 2, 4, -1, -1, 5, -1}, {3, 3}));
  CHECK_EQUAL(pair.input[1], tensor({2, 3, 0}));
  CHECK_EQUAL(pair.target[0], tensor({7, 0, 8, 9, 6, 0}, {3, 2}));
  CHECK_EQUAL(pair.target[1], tensor({1, 2, 1}));
}

TEST_CASE("each tensor of a table has its own padding, along any dimension") {
  const Tensor narrow = random({2, 3, 1});
  const Tensor wide = random({2, 3, 4});
  const Tensor label = ones({}, DType::Int64, device());
  const auto samples =
      data::datasetOf({{Table{narrow, narrow, label}, label}, {Table{wide, scrambled(wide), label}, label}});
  data::Loader loader(
      samples,
      {.padInput = {{.dim = -1, .timeFirst = true}, {.value = 5, .dim = 2, .gives = data::Gives::Nothing}, {}}});
  const Value input = loader.begin()->input;
  const auto filled = [&](double value) { return cat({narrow, full({2, 3, 3}, value, DType::Float64, device())}, 2); };
  CHECK_EQUAL(input[0][0], stack({filled(0), wide}).permute({3, 0, 1, 2}));
  CHECK_EQUAL(input[0][1], tensor({1, 4}));
  CHECK_EQUAL(input[1], stack({filled(5), wide}));
  CHECK_EQUAL(input[2], ones({2}));

  CHECK_ERROR(data::Loader(samples).begin(), "sample 0", "(2, 3, 1)", "sample 1", "(2, 3, 4)", "padInput");
  CHECK_ERROR(data::Loader(samples, {.padInput = {{.dim = 1}}}).begin(), "only the size of its dim");
  CHECK_ERROR(data::Loader(samples, {.padInput = {{.dim = 3}}}).begin(), "no dimension 3");
  CHECK_ERROR(data::Loader(samples, {.padInput = {{.dim = 2}, {.dim = 2}}}).begin(), "2 entries", "3 tensors");
  const Tensor bytes = ones({2, 2}, DType::UInt8, device());
  CHECK_ERROR(data::Loader(bytes, bytes, {.padTarget = {{.value = -100}}}).begin(), "UInt8", "-100");
}

TEST_CASE("a padded batch gives each sample what it gets alone, in a sequence layer and in attention") {
  std::vector<data::ValuePair> samples;
  for (const int64_t length : {3, 1, 5}) samples.push_back({random({length, 4})});
  SeqLLTM recurrent = ready(SeqLLTM(4, 2));
  MultiheadAttention attention = ready(MultiheadAttention(4, 2));
  const Tensor steps = recurrent.predict(
      data::Loader(data::datasetOf(samples), {.padInput = {{.value = 9, .timeFirst = true}}}).begin()->input);
  const Tensor attended = attention.predict(
      data::Loader(data::datasetOf(samples), {.padInput = {{.value = 9, .gives = data::Gives::Mask}}}).begin()->input);
  for (int64_t i = 0; i < 3; ++i) {
    const Tensor x = samples[i].input;
    CHECK_CLOSE(steps.narrow(1, i, 1).narrow(0, 0, x.size(0)), recurrent.predict(x.unsqueeze(1)));
    CHECK_CLOSE(attended.narrow(0, i, 1).narrow(1, 0, x.size(0)), attention.predict(x.unsqueeze(0)));
  }
}

TEST_CASE("a dataset may read every sample into the same memory") {
  struct Reusing : data::Dataset {
    int64_t size() const override { return 2; }
    data::Sample get(int64_t index) const override {
      return {buffer.fill(index + 1.0).narrow(0, 0, index + 1), buffer};
    }
    Tensor buffer = random({2});
  };
  const Reusing dataset;
  const data::Samples batch = *data::Loader(dataset, {.padInput = {data::BatchPadding()}}).begin();
  CHECK_EQUAL(batch.input[0], tensor({1, 0, 2, 2}, {2, 2}));
  CHECK_EQUAL(batch.target, tensor({1, 1, 2, 2}, {2, 2}));
}
