// Usage: wick-growth JOB LAYERS
// Does one job on a network of so many layers. growth.sh counts its instructions.
#include <wick/nn.h>

#include <string>

using namespace wick;

int main(int /*argc*/, char** argv) {
  const std::string job = argv[1];
  const int layers = std::stoi(argv[2]);
  setNumThreads(1);
  nn::Sequential net;
  for (int i = 0; i < layers; ++i) {
    const auto layer = std::make_shared<nn::Linear>(2, 2);
    net.add(layer);
  }
  if (job == "state") {
    net.loadStateDict(net.snapshot());
    net.getParameters();
    net.replace([](const nn::ModulePtr& layer) { return layer->sharedClone(); });
    net.clone();
  } else if (job == "step") {
    optim::Adam adam(net);
    const Tensor x = ones({1, 2});
    net.backward(x, net.forward(x));
    optim::clipGradNorm(net, 1);
    adam.step();
  } else if (job == "files") {
    nn::save(net, "net.safetensors");
    nn::load("net.safetensors");
    nn::Checkpoint checkpoint(net);
    checkpoint.save("net.safetensors");
    checkpoint.load("net.safetensors");
  } else if (job == "quadratic") {
    for (int i = 0; i < layers; ++i) net.training();
  }
}
