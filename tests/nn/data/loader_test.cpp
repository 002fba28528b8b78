// Datasets, transforms, workers and shards.
#include "support/networks.h"

#include <atomic>
#include <thread>

using namespace test;
using namespace wick::nn;

namespace {

/// Image i is 100 i + 0, 1, 2 ... and has the label i.
struct CountingImages : data::Dataset {
  int64_t size() const override { return count; }
  data::Sample get(int64_t index) const override {
    ++reads;
    if (index == broken) throw Error("the file is damaged");
    const int64_t width = ragged ? 4 + index % 2 : 4;
    const Tensor image = arange(3.0 * width, DType::Float32, device()).view({1, 3, width}) + 100.0 * index;
    return {image, full({}, index, DType::Int64, device())};
  }

  int64_t count = 11;
  int64_t broken = -1;
  bool ragged = false;
  mutable std::atomic<int> reads = 0;
};

/// Each batch's inputs and then its targets.
std::vector<std::vector<double>> epochOf(data::Loader& loader) {
  std::vector<std::vector<double>> batches;
  for (const auto& [x, y] : loader) batches.insert(batches.end(), {values(x), values(y)});
  return batches;
}

data::LoaderOptions augmenting(int64_t workers, int64_t shard = 0, int64_t shards = 1) {
  return {.batchSize = 5,
          .shuffle = true,
          .transforms = {data::randomCrop(3, 3, 1), data::randomFlip()},
          .workers = workers,
          .shard = {shard, shards, 7}};
}

}  // namespace

TEST_SUITE_BEGIN("nn");

TEST_CASE("a loader gives every sample once, in a new order each epoch, and keeps the short batch") {
  const Tensor ids = arange(10, DType::Int64, device());
  data::Loader loader(Table{ids * 2, ids.view({10, 1})}, ids, {.batchSize = 4, .shuffle = true});
  const auto epoch = [&] {
    std::vector<Tensor> batches;
    for (const auto& [x, y] : loader) {
      CHECK_EQUAL(x[0], y * 2);
      batches.push_back(y);
    }
    CHECK(batches.back().size(0) == 2);
    return cat(batches);
  };
  const Tensor first = epoch();
  CHECK_EQUAL(topk(first, 10, 0, false).values, ids);
  CHECK(values(first) != values(epoch()));
  CHECK_EQUAL(data::Loader(ids, ids, {.batchSize = 99}).begin()->target, ids);
  CHECK(data::Loader(ids, ids, {.batchSize = 4, .dropLast = true}).size() == 2);
  CHECK_ERROR(data::Loader(ids, random({9})), "(10)", "(9)");
  CHECK_ERROR(data::Loader(ids, ids, {.batchSize = 0}), "batchSize");
}

TEST_CASE("a split loses and repeats nothing") {
  const Tensor ids = arange(10, DType::Int64, device());
  const auto [kept, heldOut] = data::split(ids * 2, ids, 0.3);
  CHECK(heldOut.target.size(0) == 3);
  CHECK_EQUAL(heldOut.input, heldOut.target * 2);
  CHECK_EQUAL(topk(cat({kept.target, heldOut.target}), 10, 0, false).values, ids);
}

TEST_CASE("a dataset gives the batches that its tensors give") {
  const CountingImages images;
  const data::Samples all = *data::Loader(images, {.batchSize = 99}).begin();
  CHECK(all.input.sizes() == Shape{11, 1, 3, 4});
  CHECK_EQUAL(all.target, arange(11));
  CHECK(all.input.tensor().at({7, 0, 1, 2}) == 706);
  for (const auto& options :
       {augmenting(0), data::LoaderOptions{.batchSize = 4, .shuffle = true, .shard = {0, 1, 3}}}) {
    data::Loader fromDataset(images, options);
    data::Loader fromTensors(all, options);
    CHECK(epochOf(fromDataset) == epochOf(fromTensors));
  }
}

TEST_CASE("workers change no batch, also after an epoch that was left and around a loop inside it") {
  const CountingImages images;
  const auto run = [&](int64_t workers) {
    data::Loader loader(images, augmenting(workers));
    std::vector<std::vector<std::vector<double>>> seen{epochOf(loader), {values(loader.begin()->input)}};
    for (const auto& [x, y] : loader) seen.insert(seen.end(), {{values(x)}, epochOf(loader)});
    return seen;
  };
  const auto plain = run(0);
  CHECK(plain.size() == 8);
  CHECK(plain[0] != plain[3]);
  CHECK(run(1) == plain);
  CHECK(run(3) == plain);
}

TEST_CASE("a worker reads two batches ahead, and no more") {
  const CountingImages images;
  {
    data::Loader loader(images, {.batchSize = 2, .workers = 1});
    loader.begin();
    for (int wait = 0; wait < 10000 && images.reads < 6; ++wait)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  CHECK(images.reads == 6);
}

TEST_CASE("shards divide every batch, and their weights make up for uneven parts") {
  const CountingImages images;
  data::Loader whole(images, augmenting(0));
  const auto expected = epochOf(whole);
  for (const int64_t shards : {2, 3, 7}) {
    std::vector<std::vector<double>> joined(expected.size());
    for (int64_t shard = 0; shard < shards; ++shard) {
      data::Loader loader(images, augmenting(0, shard, shards));
      size_t at = 0;
      for (const auto& [x, y] : loader) {
        CHECK(x.sizes() == Shape{y.size(0), 1, 3, 3});
        CHECK(loader.weight() == doctest::Approx(1.0 * y.size(0) * shards / expected[at + 1].size()));
        for (const Tensor& part : {x.tensor(), y}) {
          for (const double value : values(part)) joined[at].push_back(value);
          ++at;
        }
      }
      CHECK(at == expected.size());
    }
    CHECK(joined == expected);
  }
  CHECK_ERROR(data::Loader(images, {.shuffle = true, .shard = {0, 2}}), "seed in common");
  CHECK_ERROR(data::Loader(images, {.shard = {2, 2}}), "no shard 2 of 2");
}

TEST_CASE("a sample that fails, or is unlike its batch, is named") {
  for (const int64_t workers : {0, 2}) {
    CountingImages broken;
    broken.broken = 6;
    data::Loader loader(broken, {.batchSize = 2, .workers = workers});
    CHECK_ERROR(epochOf(loader), "sample 6", "the file is damaged");
    CHECK(loader.begin()->target.size(0) == 2);
  }
  CountingImages ragged;
  ragged.ragged = true;
  CHECK_ERROR(data::Loader(ragged).begin(), "sample 1", "(1, 3, 4)", "(1, 3, 5)");
  CHECK(data::Loader(ragged, {.transforms = {data::centerCrop(3, 4)}}).begin()->input.size(3) == 4);
  CHECK_ERROR(data::Loader(ragged, {.transforms = {data::randomCrop(4, 4)}}).begin(), "does not fit", "(1, 3, 4)");
}

TEST_CASE("a loader and a split need no target") {
  const Tensor ids = arange(5, DType::Int64, device());
  for (data::Loader loader :
       {data::Loader(ids, Tensor()),
        data::Loader(ids, {}, {.transforms = {[](const data::Sample&sample, Generator&) { return sample; }}})}) {
    const data::Samples batch = *loader.begin();
    CHECK_EQUAL(batch.input, ids);
    CHECK_FALSE(batch.target.defined());
  }
  const data::Split parts = data::split(ids, Tensor(), 0.4);
  CHECK(parts.heldOut.input.size(0) == 2);
  CHECK_FALSE(parts.train.target.defined());
  CHECK_ERROR(data::Loader(Table{ids, random({4})}, Tensor()), "(5)", "(4)");
  CHECK_ERROR(data::Loader(Tensor(), Tensor()), "number of samples");
}

TEST_CASE("a target may be a table, which transforms leave alone") {
  const Tensor ids = arange(7, DType::Int64, device());
  const data::Transform negate = [](const data::Sample& sample, Generator&) {
    return data::Sample{-sample.input.tensor()};
  };
  for (const bool transforms : {false, true}) {
    data::LoaderOptions options{.batchSize = 3, .shuffle = true, .workers = 1};
    if (transforms) options.transforms = {negate};
    data::Loader loader(ids, Table{ids * 2, ids.view({7, 1})}, options);
    int64_t samples = 0;
    for (const auto& [x, y] : loader.pairs()) {
      CHECK_EQUAL(y[0], x.tensor() * (transforms ? -2 : 2));
      CHECK_EQUAL(y[1].tensor().select(1, 0) * 2, y[0]);
      samples += x.size(0);
    }
    CHECK(samples == 7);
    CHECK_ERROR(loader.begin(), "loader.pairs()");
  }
  CHECK_ERROR(data::Loader(ids, Table{ids, random({6})}), "(7)", "(6)");
  CHECK_ERROR(data::datasetOf({{ids, Table{ids, ids}}})->get(0), "pair()");
}
