#include "networks.h"

#include <wick/nn/all.h>

namespace bench {

using namespace wick;
using namespace wick::nn;

namespace {

/// A convolution and its batch normalisation.
Sequential normalized(int64_t in, int64_t out, int64_t side, int64_t stride = 1, int64_t groups = 1) {
  return Sequential{SpatialConvolution(in, out, side, side, stride, stride, side / 2, side / 2, groups).noBias(),
                    SpatialBatchNormalization(out)};
}

void addClassifier(Sequential& net, int64_t planes) {
  net.add(SpatialAdaptiveAveragePooling(1, 1)).add(Flatten()).add(Linear(planes, 10));
}

void addBasicBlock(Sequential& net, int64_t in, int64_t out, int64_t stride) {
  Sequential body{normalized(in, out, 3, stride), ReLU(), normalized(out, out, 3)};
  if (stride == 1) {
    net.add(Residual{std::move(body)});
  } else {
    net.add(ConcatTable{std::move(body), normalized(in, out, 1, stride)}).add(CAddTable());
  }
  net.add(ReLU());
}

Sequential languageModel(int64_t words, int64_t window, int64_t width, int64_t heads, int64_t layers) {
  Sequential net{LookupTable(words, width), LearnedPositions(window, width)};
  for (int64_t layer = 0; layer < layers; ++layer) {
    net.add(TransformerEncoderLayer(width, heads, 4 * width,
                                    {.dropout = 0, .activation = "gelu", .normFirst = true, .causal = true}));
  }
  net.add(LayerNorm(width)).add(Linear(width, words).noBias());
  return net;
}

}  // namespace

Sequential tiny() { return Sequential{Linear(16, 64), Tanh(), Linear(64, 64), Tanh(), Linear(64, 10)}; }

Sequential mlp() { return Sequential{Linear(784, 256), ReLU(), Linear(256, 128), ReLU(), Linear(128, 10)}; }

Sequential lenet() {
  return Sequential{SpatialConvolution(1, 32, 5, 5),
                    ReLU(),
                    SpatialMaxPooling(2, 2),
                    SpatialConvolution(32, 64, 5, 5),
                    ReLU(),
                    SpatialMaxPooling(2, 2),
                    Flatten(),
                    Linear(1024, 256),
                    ReLU(),
                    Linear(256, 10)};
}

Sequential resnet() {
  Sequential net;
  for (const auto& [in, out, stride] : {std::array{3, 16, 1}, std::array{16, 32, 2}, std::array{32, 64, 2}}) {
    net.add(normalized(in, out, 3, stride)).add(ReLU());
    net.add(Residual{normalized(out, out, 3), ReLU(), normalized(out, out, 3)}).add(ReLU());
  }
  addClassifier(net, 64);
  return net;
}

Sequential local() {
  return Sequential{LocallyConnected(3, 16, 24, 24, 5, 5),
                    ReLU(),
                    LocallyConnected(16, 16, 20, 20, 5, 5),
                    ReLU(),
                    Flatten(),
                    Linear(4096, 10)};
}

Sequential lltm() { return Sequential{SeqLLTM(32, 128), Linear(128, 10)}; }

Sequential lstm() { return Sequential{SeqLSTM(32, 128), Linear(128, 10)}; }

Sequential transformer() {
  const auto block = [] { return TransformerEncoderLayer(128, 4, 512, 0, "gelu", /*normFirst*/ true); };
  return Sequential{block(), block(), Linear(128, 10)};
}

Sequential resnet18() {
  Sequential net{normalized(3, 64, 3), ReLU()};
  for (int64_t in = 64, out = 64; out <= 512; in = out, out *= 2) {
    addBasicBlock(net, in, out, out / in);
    addBasicBlock(net, out, out, 1);
  }
  addClassifier(net, 512);
  return net;
}

Sequential mobilenet() {
  Sequential net{normalized(3, 32, 3, 2), ReLU6()};
  constexpr std::array<int64_t, 3> kBlocks[] = {{32, 64, 1},   {64, 128, 2},  {128, 128, 1},
                                                {128, 256, 2}, {256, 256, 1}, {256, 512, 2}};
  for (const auto& [in, out, stride] : kBlocks) {
    net.add(normalized(in, in, 3, stride, /*groups*/ in)).add(ReLU6());
    net.add(normalized(in, out, 1)).add(ReLU6());
  }
  addClassifier(net, 512);
  return net;
}

Sequential gpt() { return languageModel(kGptWords, 256, 384, 6, 6); }

Sequential gpt2() { return languageModel(kGpt2Words, 1024, 768, 12, 12); }

Sequential lstmLarge() { return Sequential{SeqLSTM(256, 512, {.nLayers = 2}), Linear(512, 10)}; }

Sequential lltmLarge() { return Sequential{SeqLLTM(256, 512), Linear(512, 10)}; }

Sequential field() {
  return Sequential{Linear(32, 64), ReLU(), Linear(64, 64), ReLU(), Linear(64, 64), ReLU(), Linear(64, 10)};
}

Sequential faces() {
  return Sequential{LocallyConnected(16, 16, 40, 40, 7, 7),
                    ReLU(),
                    LocallyConnected(16, 16, 34, 34, 5, 5),
                    ReLU(),
                    Flatten(),
                    Linear(16 * 30 * 30, 10)};
}

}  // namespace bench
