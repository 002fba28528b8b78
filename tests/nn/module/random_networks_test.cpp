// Fusion depends on which layers meet and on how they are nested, so these networks are drawn at random. The expected
// values come from copies of their layers, each run alone.
#include "nn/deploy/fusible_networks.h"

#include <wick/tape.h>

using namespace test;
using namespace wick::nn;

namespace {

/// A part of a network that keeps its input's shape.
struct DrawnPart {
  enum class Kind { Layer, Chain, Sum };

  Tensor forward(const Tensor& x) {
    input = x;
    if (kind == Kind::Layer) return alone->forward(x);
    Tensor y = kind == Kind::Chain ? x : x * 0.0;
    for (DrawnPart& part : parts) y = kind == Kind::Chain ? part.forward(y) : y + part.forward(x);
    return y;
  }

  Tensor backward(const Tensor& dy) {
    if (kind == Kind::Layer) return alone->backward(input, dy);
    Tensor dx = kind == Kind::Chain ? dy : dy * 0.0;
    for (auto part = parts.rbegin(); part != parts.rend(); ++part)
      dx = kind == Kind::Chain ? part->backward(dx) : dx + part->backward(dy);
    return dx;
  }

  void forEachLayer(const std::function<void(Module& inNetwork, Module& alone)>& visit) const {
    if (kind == Kind::Layer) visit(*layer, *alone);
    for (const DrawnPart& part : parts) part.forEachLayer(visit);
  }

  Kind kind;
  std::vector<DrawnPart> parts = {};
  ModulePtr layer = nullptr;
  ModulePtr alone = nullptr;
  Tensor input = {};
};

template <class T>
ModulePtr held(T module) {
  return std::make_shared<T>(std::move(module));
}

DrawnPart partOfLayer(const ModulePtr& layer) {
  withRandomStatistics(layer);
  layer->setTrainable(draw(0, 7) > 0);
  return {DrawnPart::Kind::Layer, {}, layer, layer->clone()};
}

ModulePtr drawnFilters(const Shape& sizes) {
  const int64_t planes = sizes[1];
  if (sizes.rank() == 2) return held(Linear(planes, planes, draw(0, 1) == 1));
  const int64_t padding = draw(0, 1);
  const int64_t groups = std::array<int64_t, 4>{1, 1, 2, planes}[draw(0, 3)];
  return held(SpatialConvolution(planes, planes, 2 * padding + 1, 2 * padding + 1, 1, 1, padding, padding, groups));
}

ModulePtr drawnNormalization(const Shape& sizes) {
  const bool affine = draw(0, 3) > 0;
  return sizes.rank() == 2 ? held(BatchNormalization(sizes[1], 1e-3, 0.1, affine))
                           : held(SpatialBatchNormalization(sizes[1], 1e-3, 0.1, affine));
}

ModulePtr drawnActivation(const Shape& sizes) {
  const int64_t choice = draw(0, 7);
  if (choice == 7 && sizes.rank() == 4) return held(SpatialMaxPooling(3, 3, 1, 1, 1, 1));
  return choice == 6 ? held(Tanh()) : choice == 5 ? held(Clamp(-0.5, 1)) : choice == 4 ? held(ReLU6()) : held(ReLU());
}

/// Mostly in the usual order: filters, a normalisation, a sum of branches, activations.
DrawnPart drawnChain(const Shape& sizes, int depth) {
  DrawnPart chain{DrawnPart::Kind::Chain};
  for (int64_t blocks = draw(1, 2); blocks > 0; --blocks) {
    if (draw(0, 3) > 0) chain.parts.push_back(partOfLayer(drawnFilters(sizes)));
    if (draw(0, 2) > 0) chain.parts.push_back(partOfLayer(drawnNormalization(sizes)));
    if (depth > 0 && draw(0, 1) == 1) {
      DrawnPart sum{DrawnPart::Kind::Sum};
      for (int64_t branches = draw(0, 5) == 0 ? 3 : 2; branches > 0; --branches)
        sum.parts.push_back(draw(0, 2) == 0 ? DrawnPart{DrawnPart::Kind::Chain} : drawnChain(sizes, depth - 1));
      chain.parts.push_back(sum);
    }
    while (draw(0, 1) == 1) chain.parts.push_back(partOfLayer(drawnActivation(sizes)));
  }
  return chain;
}

ModulePtr moduleFor(const DrawnPart& part);

Graph::Node addTo(Graph& graph, const DrawnPart& part, Graph::Node from) {
  if (part.kind == DrawnPart::Kind::Layer || draw(0, 3) == 0) return graph.add(moduleFor(part), from);
  std::vector<Graph::Node> nodes{from};
  for (const DrawnPart& inner : part.parts)
    nodes.push_back(addTo(graph, inner, part.kind == DrawnPart::Kind::Chain ? nodes.back() : from));
  if (part.kind == DrawnPart::Kind::Chain) return nodes.back();
  return graph.add(CAddTable(), std::vector(nodes.begin() + 1, nodes.end()));
}

template <class Chain>
void addTo(Chain& chain, const DrawnPart& part) {
  const auto isIdentity = [](const DrawnPart& p) { return p.kind == DrawnPart::Kind::Chain && p.parts.empty(); };
  if (part.kind == DrawnPart::Kind::Layer || isIdentity(part)) {
    chain.add(moduleFor(part));
  } else if (part.kind == DrawnPart::Kind::Chain) {
    for (const DrawnPart& inner : part.parts) draw(0, 4) == 0 ? void(chain.add(moduleFor(inner))) : addTo(chain, inner);
  } else if (part.parts.size() == 2 && isIdentity(part.parts[0]) && draw(0, 3) > 0) {
    Residual residual;
    addTo(residual, part.parts[1]);
    chain.add(std::move(residual));
  } else {
    ConcatTable branches;
    for (const DrawnPart& inner : part.parts) branches.add(moduleFor(inner));
    chain.add(std::move(branches)).add(CAddTable());
  }
}

/// One of the several ways to write it.
ModulePtr moduleFor(const DrawnPart& part) {
  if (part.kind == DrawnPart::Kind::Layer) return part.layer;
  if (part.parts.empty()) return held(Identity());
  if (draw(0, 3) == 0) {
    Graph graph;
    graph.setOutputs({graph.add(Identity(), addTo(graph, part, graph.input()))});
    return held(std::move(graph));
  }
  Sequential chain;
  addTo(chain, part);
  return held(std::move(chain));
}

void checkLayersAlike(const DrawnPart& part) {
  part.forEachLayer([](Module& inNetwork, Module& alone) {
    for (const auto& [path, tensor] : inNetwork.gradDict()) CHECK_CLOSE(tensor, alone.gradDict().at(path));
    for (const auto& [path, tensor] : inNetwork.stateDict()) CHECK_CLOSE(tensor, alone.stateDict().at(path));
  });
}

}  // namespace

TEST_SUITE_BEGIN("nn");

TEST_CASE("seeded random networks give what their layers give alone") {
  for (int64_t seed = 0; seed < 30; ++seed) {
    manualSeed(seed);
    const int64_t planes = 2 * draw(1, 9);
    const Shape sizes = draw(0, 2) == 0 ? Shape{draw(3, 9), planes} : Shape{draw(1, 3), planes, draw(2, 5), draw(2, 5)};
    DrawnPart expected = drawnChain(sizes, 2);
    const ModulePtr net = moduleFor(expected);
    INFO("seed ", seed, ": ", *net);

    for (const bool training : {true, true, false}) {
      training ? net->training() : net->evaluate();
      expected.forEachLayer([&](Module&, Module& alone) { training ? alone.training() : alone.evaluate(); });
      const Tensor x = scrambled(random(sizes));
      const Tensor dy = scrambled(random(sizes));
      const Tensor y = expected.forward(x);
      CHECK_CLOSE(net->forward(x), y);
      if (!training) {
        CHECK_CLOSE(net->predict(x), y);
        CHECK_CLOSE(Predictor(*net).predict(x), y);
      }
      CHECK_CLOSE(net->backward(x, dy), expected.backward(dy));
      checkLayersAlike(expected);
    }

    // The first pass is taken out of the network, and gone back through after another has run.
    const Tensor x = random(sizes);
    Tape tape;
    const Var first = tape(*net, tape.watch(x));
    tape(*net, x * 2.0);
    const Tensor y = expected.forward(x);
    tape.backward(sum(first * y));
    expected.backward(y);
    checkLayersAlike(expected);
  }
}

TEST_SUITE_END();
