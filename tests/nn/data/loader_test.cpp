// Datasets, transforms, workers and shards.
#include "support/networks.h"

#include <atomic>
#include <set>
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

TEST_CASE("crops and flips give every window that there is, and no other") {
  const Tensor image = tensor({1, 2, 3, 4}, {2, 2});
  const auto outcomes = [&](const data::Transform& transform) {
    std::set<std::vector<double>> found;
    for (int i = 0; i < 100; ++i) {
      const data::Sample sample =
          data::withTarget(transform)({Table{image, tensor({5, 6})}, image}, defaultGenerator());
      CHECK_EQUAL(sample.input[0], sample.target);
      CHECK_EQUAL(sample.input[1], tensor({5, 6}));
      found.insert(values(sample.target));
    }
    return found;
  };
  using Found = std::set<std::vector<double>>;
  CHECK(outcomes(data::randomCrop(1, 2)) == Found{{1, 2}, {3, 4}});
  CHECK(outcomes(data::randomCrop(1, 1, 2)).size() <= 5);
  CHECK(outcomes(data::randomCrop(4, 2, 1)) ==
        Found{{0, 0, 0, 1, 0, 3, 0, 0}, {0, 0, 1, 2, 3, 4, 0, 0}, {0, 0, 2, 0, 4, 0, 0, 0}});
  CHECK(outcomes(data::randomFlip()) == Found{{1, 2, 3, 4}, {2, 1, 4, 3}});
  CHECK(outcomes(data::randomFlip(1, -2)) == Found{{3, 4, 1, 2}});
  CHECK(outcomes(data::randomFlip(0)) == Found{{1, 2, 3, 4}});
  CHECK_EQUAL(data::centerCrop(1, 1)({arange(9).view({3, 3})}, defaultGenerator()).input, full({1, 1}, 4));
  CHECK_ERROR(data::randomFlip()({tensor({1, 2})}, defaultGenerator()), "height, width", "(2)");
}
