#include "workloads.h"

#include "arithmetic.h"
#include "networks.h"

#include <wick/nn/capture.h>
#include <wick/nn/precision.h>
#include <wick/nn/predictor.h>
#include <wick/tape.h>

namespace bench {
namespace {

using namespace wick;
using namespace wick::nn;

struct Input {
  Shape sizes;
  bool sequence = false;  ///< (time, batch, size)
  bool large = false;     ///< its batch is divided by Settings::batchDivisor
  int64_t words = 0;      ///< if it holds the numbers of words
};

Tensor randomInput(Input input, const Settings& settings) {
  int64_t& batch = input.sizes[input.sequence ? 1 : 0];
  batch = std::max<int64_t>(1, batch * settings.batchFactor / (input.large ? settings.batchDivisor : 1));
  if (input.sequence) input.sizes[0] *= settings.timeFactor;
  return input.words > 0 ? randint(0, input.words, input.sizes, settings.device)
                         : randn(input.sizes, DType::Float32, settings.device);
}

std::shared_ptr<optim::Optimizer> optimizerFor(Module& net, const Input& input) {
  if (input.words > 0) return std::make_shared<optim::AdamW>(net, optim::AdamWOptions{.learningRate = 1e-4});
  return std::make_shared<optim::SGD>(net, optim::SGDOptions{.learningRate = 1e-4, .momentum = 0.9});
}

void place(Module& net, const Settings& settings) {
  net.to(settings.device);
  // As under PyTorch's autocast, the scores go to the criterion in BFloat16.
  if (settings.mixedPrecision) enableMixedPrecision(net, {.bfloat16Output = true});
}

/// Zero the gradients, forward, loss, backward, and SGD with momentum, or AdamW for a language model.
Workload training(const char* name, Sequential (*make)(), const Input& input) {
  const auto prepare = [=](const Settings& settings) -> Step {
    const auto net = std::make_shared<Sequential>(make());
    place(*net, settings);
    net->setNeedsGradInput(false);  // as in PyTorch, where the input does not require a gradient
    const Tensor x = randomInput(input, settings);
    const Tensor labels = randint(0, 10, net->predict(x).tensor().select(-1, 0).sizes(), settings.device);
    const auto run = [=, optimizer = optimizerFor(*net, input), criterion = std::make_shared<CrossEntropyCriterion>()] {
      net->zeroGradParameters();
      if (settings.tape) {
        Tape tape;
        tape.backward(tape(*criterion, tape(*net, x), labels));
      } else {
        const Tensor scores = net->forward(x);
        if (settings.device.isCpu()) {
          criterion->forward(scores, labels);
        } else {
          criterion->loss(scores, labels);
        }
        net->backward(x, criterion->backward(scores, labels));
      }
      optimizer->step();
    };
    const auto arithmetic = [=] { return 3 * multiplyAdds(*net, x).all - multiplyAdds(*net, x).ofInput; };
    if (settings.device.isCpu()) return {run, arithmetic};
    // As in the peer's graph modes, the batch stays where it is.
    return {[step = std::make_shared<CapturedStep<std::function<void()>>>(run)] { (*step)(); }, arithmetic};
  };
  return {name, prepare, input.large};
}

Workload inference(const char* name, Sequential (*make)(), const Input& input) {
  return {name,
          [=](const Settings& settings) -> Step {
            const auto net = std::make_shared<Sequential>(make());
            place(*net, settings);
            const Tensor x = randomInput(input, settings);
            const auto predictor =
                std::make_shared<Predictor>(*net, x, PredictorOptions{.useThreadPool = numThreads() > 1});
            return {[=] { predictor->predict(x); }, [=] { return multiplyAdds(*net, x).all; }};
          },
          input.large};
}

/// Forward, then backward from a fixed gradient.
Step onePass(const ModulePtr& module, const Value& input, const Settings& settings) {
  module->to(settings.device);
  if (settings.mixedPrecision) enableMixedPrecision(*module);
  const Tensor gradient = randn(module->predict(input).sizes(), DType::Float32, settings.device);
  const auto run = [=] {
    module->zeroGradParameters();
    module->forward(input);
    module->backward(input, gradient);
  };
  return {run, [=] { return 3 * multiplyAdds(*module, input).all; }};
}

Step cmulPass(const Settings& settings) {
  return onePass(std::make_shared<CMul>(32, 16, 16), randomInput({{64, 32, 16, 16}}, settings), settings);
}

Step dropoutPass(const Settings& settings) {
  return onePass(std::make_shared<Dropout>(0.2), randomInput({{128, 256}}, settings), settings);
}

Step matmulPass(const Settings& settings) {
  const Table input{randomInput({{32, 1, 64, 48}}, settings), randn({8, 48, 64}, DType::Float32, settings.device)};
  return onePass(std::make_shared<MatMul>(), input, settings);
}

}  // namespace

std::vector<Workload> workloads() {
  return {
      training("tiny", tiny, {{32, 16}}),
      training("mlp", mlp, {{64, 784}}),
      training("lenet", lenet, {{64, 1, 28, 28}}),
      training("resnet", resnet, {{32, 3, 32, 32}}),
      training("local", local, {{32, 3, 24, 24}}),
      training("lltm", lltm, {.sizes = {64, 16, 32}, .sequence = true}),
      training("lstm", lstm, {.sizes = {64, 16, 32}, .sequence = true}),
      training("transformer", transformer, {{16, 64, 128}}),
      {"cmul-pass", cmulPass},
      {"matmul-pass", matmulPass},
      inference("mlp-infer", mlp, {{1, 784}}),
      inference("lenet-infer", lenet, {{1, 1, 28, 28}}),
      inference("resnet18-infer", resnet18, {.sizes = {1, 3, 32, 32}, .large = true}),
      inference("mobilenet-infer", mobilenet, {.sizes = {1, 3, 96, 96}, .large = true}),
      training("resnet18", resnet18, {.sizes = {256, 3, 32, 32}, .large = true}),
      training("mobilenet", mobilenet, {.sizes = {128, 3, 96, 96}, .large = true}),
      training("gpt", gpt, {.sizes = {64, 256}, .large = true, .words = kGptWords}),
      training("gpt2", gpt2, {.sizes = {8, 1024}, .large = true, .words = kGpt2Words}),
      training("lstm-large", lstmLarge, {.sizes = {128, 128, 256}, .sequence = true, .large = true}),
      training("lltm-large", lltmLarge, {.sizes = {128, 128, 256}, .sequence = true, .large = true}),
      training("field", field, {.sizes = {1 << 18, 32}, .large = true}),
      training("faces", faces, {.sizes = {128, 16, 40, 40}, .large = true}),
      {"dropout-pass", dropoutPass, true},
  };
}

}  // namespace bench
