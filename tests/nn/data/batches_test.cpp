#include "support/networks.h"

#include <algorithm>
#include <set>

using namespace test;
using namespace wick::nn;

namespace {

constexpr int64_t kSequences = 43;

int64_t lengthOfSequence(int64_t number) { return 1 + number * 17 % kSequences; }

/// The input and the labels of each are filled with its number.
std::shared_ptr<const data::Dataset> sequencesOfManyLengths() {
  std::vector<data::ValuePair> samples;
  for (int64_t i = 0; i < kSequences; ++i) {
    const auto number = static_cast<double>(i);
    samples.push_back({full({lengthOfSequence(i), 2}, number, DType::Float32, device()),
                       full({1 + i % 3}, number, DType::Int64, device())});
  }
  return data::datasetOf(samples);
}

data::LoaderOptions grouping() {
  return {.batchSize = 4,
          .shuffle = true,
          .shard = {.seed = 3},
          .padInput = {{.timeFirst = true}},
          .padTarget = {{.value = -1}},
          .groupByLength = true};
}

/// One epoch.
std::vector<std::vector<double>> numbersInBatches(data::Loader& loader) {
  std::vector<std::vector<double>> batches;
  for (const auto& [x, y] : loader.pairs()) {
    batches.push_back(values(y[0].tensor().select(1, 0)));
    CHECK(values(x[0].tensor()[0].select(1, 0)) == batches.back());
  }
  return batches;
}

}  // namespace

TEST_SUITE_BEGIN("nn");

TEST_CASE("grouping by length gives every sample once, with little padding, in batches of no fixed order") {
  data::Loader loader(sequencesOfManyLengths(), grouping());
  const auto first = numbersInBatches(loader);
  CHECK(first != numbersInBatches(loader));
  CHECK(first.back().size() == 3);
  std::set<double> seen;
  std::vector<int64_t> longest;
  for (const auto& batch : first) {
    seen.insert(batch.begin(), batch.end());
    longest.push_back(0);
    for (const double number : batch)
      longest.back() = std::max(longest.back(), lengthOfSequence(static_cast<int64_t>(number)));
  }
  CHECK(seen.size() == kSequences);
  // Lengths are 1 to 43, once each, so sorted batches of 4 end at 4, 8, ... 40, and 43.
  CHECK_FALSE(std::is_sorted(longest.begin(), longest.end()));
  std::sort(longest.begin(), longest.end());
  CHECK(longest == std::vector<int64_t>{4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 43});
}

TEST_CASE("grouping sorts only groupBatches at a time, by lengths that may be given") {
  const Tensor ids = arange(7, DType::Int64, device());
  data::Loader loader(ids, ids,
                      {.batchSize = 2, .groupByLength = true, .groupBatches = 2, .lengths = {9, 8, 7, 6, 5, 4, 3}});
  std::vector<Tensor> batches;
  for (const auto& [x, y] : loader) batches.push_back(y);
  CHECK_EQUAL(cat(batches), tensor({3, 2, 1, 0, 6, 5, 4}));
  CHECK_ERROR(data::Loader(ids, ids, {.groupByLength = true, .lengths = {1}}), "7 samples", "1 lengths");
  CHECK_ERROR(data::Loader(ids, ids, {.groupByLength = true}), "sample 0", "no length");
  CHECK_ERROR(data::Loader(ids, ids, {.lengths = {1}}), "groupByLength");
  CHECK_ERROR(data::Loader(ids, ids, {.groupBatches = 0}), "groupBatches");
}

TEST_CASE("with grouping, dropLast does not always drop the longest samples") {
  data::LoaderOptions options = grouping();
  options.dropLast = true;
  data::Loader loader(sequencesOfManyLengths(), options);
  std::set<double> seen;
  for (int epoch = 0; epoch < 4; ++epoch) {
    for (const auto& batch : numbersInBatches(loader)) seen.insert(batch.begin(), batch.end());
  }
  CHECK(seen.size() == kSequences);
}

TEST_CASE("workers, shards and resuming change no grouped batch") {
  const auto dataset = sequencesOfManyLengths();
  data::Loader plain(dataset, grouping());
  const auto expected = numbersInBatches(plain);

  std::vector<std::vector<double>> joined(expected.size());
  for (int64_t shard = 0; shard < 5; ++shard) {
    data::LoaderOptions options = grouping();
    options.shard = {shard, 5, options.shard.seed};
    options.workers = shard % 3;
    data::Loader loader(dataset, options);
    const auto parts = numbersInBatches(loader);
    for (size_t i = 0; i < parts.size(); ++i) joined.at(i).insert(joined[i].end(), parts[i].begin(), parts[i].end());
  }
  CHECK(joined == expected);

  const TemporaryFolder folder;
  Identity net;
  data::Loader stopped(dataset, grouping());
  ++stopped.pairs().begin();
  Checkpoint(net).add("loader", stopped).save(folder / "run");
  const auto resumed = [&](const std::function<void(data::LoaderOptions&)>& change) {
    data::LoaderOptions options = grouping();
    change(options);
    data::Loader loader(dataset, options);
    Checkpoint(net).add("loader", loader).load(folder / "run");
    return numbersInBatches(loader);
  };
  CHECK(resumed([](auto& options) { options.shard.seed = 0; }) ==
        decltype(expected)(expected.begin() + 2, expected.end()));
  CHECK_ERROR(resumed([](auto& options) { options.batchSize = 5; }), "batchSize");
  CHECK_ERROR(resumed([](auto& options) { options.groupByLength = false; }), "groupByLength");
  CHECK_ERROR(resumed([](auto& options) { options.shuffle = false; }), "shuffle");
}
