// A published language model, built from stock layers as docs/sequences.md shows. WICK_TEST_SMOLLM2 names the file
// model.safetensors of HuggingFaceTB/SmolLM2-135M-Instruct. tests/data/make_smollm2.py wrote PyTorch's results.
#include "support/support.h"

#include <wick/nn/all.h>
#include <wick/nn/pytorch.h>

using namespace test;

namespace {

nn::Sequential smolLM2(const std::filesystem::path& weights) {
  nn::Sequential blocks;
  for (int i = 0; i < 30; ++i) {
    blocks.add(nn::TransformerEncoderLayer(576, 9, 1536,
                                           {.dropout = 0,
                                            .activation = "silu",
                                            .normFirst = true,
                                            .causal = true,
                                            .bias = false,
                                            .eps = 1e-5,
                                            .rmsNorm = true,
                                            .gated = true,
                                            .nKeyHeads = 3,
                                            .rotaryBase = 100000,
                                            .separate = true}));
  }
  nn::Sequential net{nn::LookupTable(49152, 576), std::move(blocks), nn::RMSNorm(576, 1e-5),
                     nn::Linear(576, 49152, /*bias*/ false)};
  net.get(3)->share(*net.get(0), "weight");

  const std::map<std::string, std::string> names{{"input_layernorm", "norm1"}, {"post_attention_layernorm", "norm2"},
                                                 {"o_proj", "out_proj"},       {"q_proj.", "q_proj_"},
                                                 {"k_proj.", "k_proj_"},       {"v_proj.", "v_proj_"},
                                                 {"mlp.gate_proj", "linear1"}, {"mlp.down_proj", "linear2"},
                                                 {"mlp.up_proj", "linear3"}};
  const auto adapt = [&](std::string& path, Tensor& /*tensor*/) {
    for (const auto& [theirs, ours] : names) {
      if (const size_t at = path.find(theirs); at != std::string::npos) path.replace(at, theirs.size(), ours);
    }
  };
  nn::loadPyTorch(
      net, weights,
      {.rename = {{"model.embed_tokens", "0"}, {"model.layers", "1"}, {"model.norm", "2"}}, .adapt = adapt});
  return net;
}

/// The likeliest next tokens, one after another. A network that remembers is given only the newest.
Tensor continued(nn::Module& net, const Tensor& prompt, int64_t count, bool remembers) {
  Tensor tokens = prompt;
  Tensor unread = prompt;
  for (int64_t i = 0; i < count; ++i) {
    const Tensor next = argmax(net.predict(unread).tensor().select(1, -1), 1, true);
    tokens = cat({tokens, next}, 1);
    unread = remembers ? next : tokens;
  }
  return tokens.narrow(1, prompt.size(1), count);
}

const char* smolLM2Weights() { return std::getenv("WICK_TEST_SMOLLM2"); }

}  // namespace

TEST_SUITE_BEGIN("pretrained");

TEST_CASE("SmolLM2 gives PyTorch's logits, and the same tokens with and without its cache" *
          doctest::skip(smolLM2Weights() == nullptr) *
          doctest::description("needs the file that WICK_TEST_SMOLLM2 names")) {
  nn::Sequential net = smolLM2(smolLM2Weights());
  net.to(device());
  const TensorMap expected = loadTensors(WICK_TESTS_DIR "/data/smollm2.safetensors");
  const Tensor prompt = expected.at("tokens").to(device());
  const Tensor logits = indexSelect(net.predict(prompt).tensor().to(Device::cpu()), 2, expected.at("columns"));
  const double error = max(abs(logits - expected.at("logits"))).item();
  MESSAGE("the largest error of a logit is ", error);
  CHECK(error <= 1e-3);

  const Tensor& continuation = expected.at("continuation");
  CHECK_EQUAL(continued(net, prompt, continuation.size(1), false), continuation);
  nn::rememberAll(net);
  CHECK_EQUAL(continued(net, prompt, continuation.size(1), true), continuation);
}
