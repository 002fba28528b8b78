// The results of cuDNN, cuBLASLt and the attention kernel. These run on a real GPU and on the fake one.
#include "cuda/library_checks.h"
#include "kernels/attention.h"
#include "tensor/cpu/attention_sweep.h"

#include <random>

using namespace test;

namespace {

/// Gives the sizes that it was made with, in order, and picks all else at random.
class GivenSizes : public sweep::Choices {
 public:
  GivenSizes(sweep::Sizes sizes, unsigned seed) : sizes_(std::move(sizes)), random_(seed) {}

  int64_t choose(Kind kind, const sweep::Sizes& candidates) override {
    return kind == Kind::Size ? sizes_.at(next_++) : candidates[random_() % candidates.size()];
  }

 private:
  sweep::Sizes sizes_;
  size_t next_ = 0;
  std::mt19937 random_;
};

void tryAttentionTiles(sweep::Trial& trial) {
  const int64_t time = trial.size("time", {1});
  const int64_t keys = trial.size("keys", {1});
  const int64_t size = trial.size("size", {1});
  const bool small = time * keys < 1000;
  sweep::checkAttention(trial, {trial.pick("batch", {1, small ? 2 : 1}), trial.pick("key heads", {1, small ? 2 : 1}),
                                trial.pick("group", {1, 2}), time, keys, size});
}

}  // namespace

TEST_SUITE_BEGIN("gpu");

TEST_CASE("with the libraries, convolutions of every kind match the CPU's") {
  const LibrariesOn on;
  for (const DType dtype : {DType::Float32, DType::BFloat16}) {
    for (const ConvolutionCase& c : convolutionCases()) checkConvolution(c, dtype);
  }
  nn::SpatialFullConvolution transposed(3, 2, 3, 2, 2, 2, 1, 0, 1, 1);
  checkModuleOnDevice(transposed, randn({2, 3, 4, 3}));
}

TEST_CASE("with the libraries, a product with a bias matches the CPU's") {
  const LibrariesOn on;
  for (const int64_t rows : {1, 5}) {
    for (int variant = 0; variant < 8; ++variant) {
      const auto matrix = [](int64_t height, int64_t width, bool transposed) {
        return transposed ? coarse({width, height}, DType::Float32).t() : coarse({height, width}, DType::Float32);
      };
      const Tensor x = matrix(rows, 8, variant % 2 == 1);
      const Tensor weight = matrix(3, 8, variant / 2 % 2 == 1);
      const Tensor bias = coarse({4}, DType::Float32).narrow(0, variant / 4, 3);
      checkNear(linear(x, weight, bias), linear(exactOnCpu(x), exactOnCpu(weight), exactOnCpu(bias)), DType::Float32);
    }
  }
}

TEST_CASE("attention in tiles matches plain loops at the edges of its tiles") {
  using namespace gpu;
  const LibrariesOn on;
  const sweep::Sizes times = sweep::around({kAttentionPatch, kAttentionTile, 2 * kAttentionTile}, {1});
  const sweep::Sizes keys = sweep::around({kAttentionPatch, kAttentionTile, kMostKeysForFewQueries}, {1});
  const sweep::Sizes sizes = sweep::around({kAttentionPatch, kAttentionTile}, {1, 9});
  const char* setting = std::getenv("WICK_TEST_SWEEPS");
  std::vector<sweep::Sizes> trials;
  if (setting != nullptr && std::string(setting) == "full") {
    for (const int64_t time : times) {
      for (const int64_t count : keys) {
        for (const int64_t size : sizes) trials.push_back({time, count, size});
      }
    }
  } else {
    const int64_t tile = kAttentionTile;
    trials = {{1, 1, 1},        {3, 5, 4},           {4, 3, 5},        {5, 4, 3},
              {5, 6, tile + 1}, {4, 4, tile},        {tile + 1, 5, 3}, {3, tile + 1, 2},
              {tile - 1, 7, 1}, {tile, tile - 1, 2}, {6, tile, 3},     {tile + 1, tile + 2, 3}};
  }
  unsigned seed = 0;
  for (const sweep::Sizes& trial : trials) {
    GivenSizes choices(trial, ++seed);
    CHECK_EQ(sweep::Trial(choices, DType::Float32, device(), kInfinity).run(tryAttentionTiles), std::string());
  }
}

TEST_CASE("causal attention in tiles skips no key that a query sees") {
  const LibrariesOn on;
  constexpr int64_t kTile = gpu::kAttentionTile;
  // The last query's last key ends a tile, or starts one.
  for (const auto& [time, offset] :
       {std::pair{kTile + 1, int64_t{0}}, {4, kTile - 4}, {4, kTile - 3}, {kTile + 1, 1}}) {
    checkAttentionCase({"causal", {1, 1, time, 2}, {1, 1, kTile + 3, 2}, {.causal = true, .offset = offset}},
                       DType::Float32);
  }
}

TEST_CASE("with the libraries, attention in BFloat16 matches the CPU's") {
  const LibrariesOn on;
  const std::vector<AttentionCase> cases = attentionCases();
  for (const AttentionCase& c : cases) checkAttentionCase(c);
  // cuDNN gives no gradient of the mask, so our kernel goes back through cuDNN's forward pass.
  checkAttentionCase(cases[6], DType::BFloat16, true);
  setAllowFastestAlgorithms(true);
  checkAttentionCase(cases[1]);
}

TEST_CASE("with the libraries, a large LSTM and GRU match the CPU's") {
  const LibrariesOn on;
  nn::SeqLSTM lstm(2, 260);
  checkModuleOnDevice(lstm, randn({4, 1, 2}));
  nn::SeqGRU gru(2, 296);
  checkModuleOnDevice(gru, randn({4, 1, 2}));
}
