#include "workloads.h"

#include "arithmetic.h"

#include <wick/tape.h>

namespace bench {
namespace {

using namespace wick;
using namespace wick::nn;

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
  const auto convolution = [](int64_t in, int64_t out, int64_t stride) {
    return Sequential{SpatialConvolution(in, out, 3, 3, stride, stride, 1).noBias(), SpatialBatchNormalization(out)};
  };
  Sequential net;
  for (const auto& [in, out, stride] : {std::array{3, 16, 1}, std::array{16, 32, 2}, std::array{32, 64, 2}}) {
    net.add(convolution(in, out, stride)).add(ReLU());
    net.add(Residual{convolution(out, out, 1), ReLU(), convolution(out, out, 1)}).add(ReLU());
  }
  net.add(SpatialAdaptiveAveragePooling(1, 1)).add(Flatten()).add(Linear(64, 10));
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

Tensor randomInput(Shape sizes, const Settings& settings, bool sequence = false) {
  sizes[sequence ? 1 : 0] *= settings.batchFactor;
  if (sequence) sizes[0] *= settings.timeFactor;
  return randn(sizes, DType::Float32, settings.device);
}

/// Zero the gradients, forward, loss, backward, and SGD with momentum.
Workload training(const char* name, Sequential (*make)(), const Shape& shape, bool sequence = false) {
  return {name, [=](const Settings& settings) -> Step {
            const auto net = std::make_shared<Sequential>(make());
            net->to(settings.device);
            net->setNeedsGradInput(false);  // as in PyTorch, where the input does not require a gradient
            const Tensor x = randomInput(shape, settings, sequence);
            const Tensor labels = randint(0, 10, net->predict(x).tensor().select(-1, 0).sizes(), settings.device);
            const auto sgd =
                std::make_shared<optim::SGD>(*net, optim::SGDOptions{.learningRate = 1e-4, .momentum = 0.9});
            const auto run = [=, criterion = std::make_shared<CrossEntropyCriterion>()] {
              net->zeroGradParameters();
              if (settings.tape) {
                Tape tape;
                tape.backward(tape(*criterion, tape(*net, x), labels));
              } else {
                const Tensor scores = net->forward(x);
                criterion->forward(scores, labels);
                net->backward(x, criterion->backward(scores, labels));
              }
              sgd->step();
            };
            return {run, [=] { return 3 * multiplyAdds(*net, x).all - multiplyAdds(*net, x).ofInput; }};
          }};
}

Workload inference(const char* name, Sequential (*make)(), const Shape& shape) {
  return {name, [=](const Settings& settings) -> Step {
            const auto net = std::make_shared<Sequential>(make());
            net->to(settings.device);
            const Tensor x = randomInput(shape, settings);
            return {[=] { net->predict(x); }, [=] { return multiplyAdds(*net, x).all; }};
          }};
}

/// Forward, then backward from a fixed gradient.
Step onePass(const ModulePtr& module, const Value& input, Device device) {
  module->to(device);
  const Tensor gradient = randn(module->predict(input).sizes(), DType::Float32, device);
  const auto run = [=] {
    module->zeroGradParameters();
    module->forward(input);
    module->backward(input, gradient);
  };
  return {run, [=] { return 3 * multiplyAdds(*module, input).all; }};
}

Step cmulPass(const Settings& settings) {
  return onePass(std::make_shared<CMul>(32, 16, 16), randomInput({64, 32, 16, 16}, settings), settings.device);
}

Step matmulPass(const Settings& settings) {
  const Table input{randomInput({32, 1, 64, 48}, settings), randn({8, 48, 64}, DType::Float32, settings.device)};
  return onePass(std::make_shared<MatMul>(), input, settings.device);
}

}  // namespace

std::vector<Workload> workloads() {
  return {
      training("tiny", tiny, {32, 16}),
      training("mlp", mlp, {64, 784}),
      training("lenet", lenet, {64, 1, 28, 28}),
      training("resnet", resnet, {32, 3, 32, 32}),
      training("local", local, {32, 3, 24, 24}),
      training("lltm", lltm, {64, 16, 32}, true),
      training("lstm", lstm, {64, 16, 32}, true),
      training("transformer", transformer, {16, 64, 128}),
      {"cmul-pass", cmulPass},
      {"matmul-pass", matmulPass},
      inference("mlp-infer", mlp, {1, 784}),
      inference("lenet-infer", lenet, {1, 1, 28, 28}),
  };
}

}  // namespace bench
