// Networks in which a predictor fuses layers, and some in which it must not.
#pragma once

#include "support/support.h"

#include <wick/nn/all.h>

namespace test {

struct FusibleNetwork {
  std::string name;
  nn::ModulePtr net;
  nn::Value input;  ///< in Float64, on the test device
};

/// With running statistics and biases that are not those of a new layer.
inline nn::ModulePtr withRandomStatistics(nn::ModulePtr net, DType dtype = DType::Float64) {
  for (nn::BatchNormalization* layer : net->findModules<nn::BatchNormalization>()) {
    layer->running_mean.copy(randn({layer->nOutput}));
    layer->running_var.copy(rand({layer->nOutput}) + 0.5);
    if (layer->affine) layer->bias.copy(randn({layer->nOutput}));
  }
  net->to(dtype);
  net->to(device());
  return net;
}

/// x + f(x) through the operators of an imported graph. With "Mul" there is no sum to fuse.
inline nn::ModulePtr importedBlock(const std::string& op) {
  return nn::build(R"({"type": "ImportedGraph", "program": [[["x", 0, 1]], [["y", 4, 1]], [],
      [["Layer", "conv", [0], [1], []], ["Layer", "norm", [1], [2], []], [")" +
                   op + R"(", "", [0, 2], [3], []], ["Layer", "relu", [3], [4], []]], []],
      "conv": {"type": "SpatialConvolution", "nInputPlane": 3, "nOutputPlane": 3, "kW": 1, "kH": 1},
      "norm": {"type": "SpatialBatchNormalization", "nOutput": 3}, "relu": {"type": "ReLU"}})");
}

inline std::vector<FusibleNetwork> fusibleNetworks() {
  using namespace wick::nn;
  const auto normalized = [](int64_t in, int64_t out, int64_t stride = 1, int64_t groups = 1) {
    return Sequential{SpatialConvolution(in, out, 3, 3, stride, stride, 1, 1, groups), SpatialBatchNormalization(out)};
  };
  std::vector<FusibleNetwork> all;
  const auto add = [&]<class Net>(const char* name, Net net, const Value& input) {
    all.push_back({name, withRandomStatistics(std::make_shared<Net>(std::move(net))), input});
  };
  const Tensor images = random({2, 3, 6, 5});
  const Tensor rows = random({3, 4});

  add("perceptron", Sequential{Linear(4, 9), BatchNormalization(9, 1e-3, 0.1, false), ReLU6(), Linear(9, 2, false)},
      rows);
  add("one row", Sequential{Linear(4, 9), BatchNormalization(9), Clamp(-0.5, 0.25)}, rows[0]);
  add("residual",
      Sequential{normalized(3, 16), ReLU(), Residual{normalized(16, 16), ReLU(), normalized(16, 16)}, ReLU(),
                 SpatialMaxPooling(2, 2).ceil()},
      images);
  add("two branches", Sequential{ConcatTable{normalized(3, 8, 2), normalized(3, 8, 2)}, CAddTable(), ReLU()}, images);
  add("no batch", Sequential{ConcatTable{Identity(), normalized(3, 3)}, CAddTable(), ReLU()}, images[0]);
  add("groups",
      Sequential{normalized(3, 18), normalized(18, 18, 2, 18), ReLU6(), normalized(18, 18, 1, 2), ReLU(),
                 normalized(18, 6, 1, 6), ReLU()},
      images);
  add("frames", Sequential{Residual{TemporalConvolution(4, 4, 3, 1, 1), BatchNormalization(4)}, ReLU()}, rows);
  add("volumes", Sequential{VolumetricConvolution(2, 3, 2, 2, 2), VolumetricBatchNormalization(3), ReLU()}, images);
  add("a sum before the normalisation", Sequential{Residual{Linear(4, 4)}, BatchNormalization(4), ReLU()}, rows);
  add("two readers", Sequential{Linear(4, 4), ConcatTable{ReLU(), BatchNormalization(4), Identity()}}, rows);
  add("a sum with itself", Sequential{Linear(4, 4), ConcatTable{Identity(), Identity()}, CAddTable(), ReLU()}, rows);
  add("substituted weights", Sequential{WeightNorm(Linear(4, 3)), ReLU()}, rows);
  add("lengths", Sequential{Linear(4, 4), ReLU(), Residual{SeqGRU(4, 3), Linear(3, 4)}, ReLU(), LastStep()},
      Table{random({5, 2, 4}), tensor({3, 5}, {2}, DType::Int64)});

  CAddTable broadcasting;
  broadcasting.broadcast = true;
  add("a sum that broadcasts",
      Sequential{ConcatTable{Sequential{Linear(4, 1), BatchNormalization(1)}, Tanh()}, std::move(broadcasting), ReLU()},
      rows);

  Graph graph;
  const Graph::Node left = graph.input();
  const Graph::Node right = graph.input();
  const Graph::Node shared = graph.add(Linear(4, 4), {left});
  const Graph::Node sum = graph.add(CAddTable(), {graph.add(Linear(4, 4), {graph.add(ReLU(), {shared})}), right});
  graph.setOutputs({graph.add(ReLU(), {sum}), shared});
  add("graph", std::move(graph), Table{rows, random({4, 3}).t()});

  for (const char* op : {"Add", "Mul"}) all.push_back({op, withRandomStatistics(importedBlock(op)), images});
  return all;
}

}  // namespace test
