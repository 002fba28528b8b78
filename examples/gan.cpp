// A generative adversarial network: two networks with an optimizer each, and a gradient that passes through one into
// the other. The generator learns to turn noise into points like those of eight clusters on a circle.
#include "support/run.h"

#include <wick/nn.h>

#include <iostream>
#include <numbers>

using namespace wick;

namespace {

constexpr int64_t kNoiseSize = 8;
constexpr int64_t kClusters = 8;
constexpr double kSpread = 0.1;

nn::Sequential perceptron(int64_t inputSize, int64_t outputSize) {
  return {nn::Linear(inputSize, 64), nn::LeakyReLU(0.2), nn::Linear(64, 64), nn::LeakyReLU(0.2),
          nn::Linear(64, outputSize)};
}

/// The losses of a GAN say little, so this looks at the points themselves.
std::string judge(const Tensor& points, const Tensor& centres) {
  const Tensor offsets = points.unsqueeze(1) - centres;               // (points, clusters, 2)
  const Tensor near = sqrt(sum(offsets * offsets, 2)) < 3 * kSpread;  // (points, clusters)
  const Tensor shares = mean(near, 0);
  return examples::fixed(100 * sum(shares).item(), 0) + "% of the points lie in a cluster, and " +
         examples::fixed(sum(shares > 0.25 / kClusters).item(), 0) + " clusters are found";
}

void train(int64_t samples, examples::Run& run) {
  run.setUp("gan");
  const Tensor angles = arange(kClusters) * (2 * std::numbers::pi / kClusters);
  const Tensor centres = 2 * stack({cos(angles), sin(angles)}, 1);
  const Tensor points = indexSelect(centres, 0, randint(0, kClusters, {samples})) + kSpread * randn({samples, 2});
  const Tensor testNoise = randn({1000, kNoiseSize}, DType::Float32, run.device);

  nn::Sequential generator = perceptron(kNoiseSize, 2);
  nn::Sequential discriminator = perceptron(2, 1);  // a high score says "real"
  generator.to(run.device);
  discriminator.to(run.device);

  nn::BCEWithLogitsCriterion criterion;
  optim::Adam generatorAdam(generator, {.beta1 = 0.5});
  optim::Adam discriminatorAdam(discriminator, {.beta1 = 0.5});
  data::Loader loader(points.to(run.device), ones({samples, 1}, DType::Float32, run.device),
                      {.batchSize = run.batchSize, .shuffle = true});
  run.keep("discriminator", discriminator);
  run.keep("discriminatorAdam", discriminatorAdam);
  run.start(generator, generatorAdam, loader);

  auto step = nn::capture([&](const Tensor& real, const Tensor& yes) {
    const Tensor noise = randn({real.size(0), kNoiseSize}, DType::Float32, run.device);
    const Tensor fake = generator.forward(noise);

    // The discriminator learns to tell them apart. Each backward follows its own forward, and the gradients add up.
    discriminator.zeroGradParameters();
    discriminator.backward(real, criterion.backward(discriminator.forward(real), yes));
    discriminator.backward(fake, criterion.backward(discriminator.forward(fake), zerosLike(yes)));
    discriminatorAdam.step();

    // The generator learns to be taken for real. backwardInput leaves the discriminator's own gradients alone.
    const Tensor verdict = discriminator.forward(fake);
    generator.zeroGradParameters();
    generator.backward(noise, discriminator.backwardInput(fake, criterion.backward(verdict, yes)));
    generatorAdam.step();
    return criterion.loss(verdict, yes);
  });
  while (run.hasEpochsLeft()) {
    for (const auto& [real, yes] : loader) {
      discriminatorAdam.setLearningRate(generatorAdam.learningRate());
      run.endStep(step(real, yes));
    }
    run.endEpoch(judge(generator.predict(testNoise).to(Device::cpu()), centres));
  }
  run.saveResults(generator);
}

}  // namespace

int main(int argc, char** argv) {
  examples::CommandLine flags("Trains a generator against a discriminator, on points in eight clusters.");
  int64_t samples = 32768;
  flags.add("--samples", samples, "Real points to learn from");
  examples::Run run(flags, /*epochs*/ 16, /*batch size*/ 128, /*learning rate*/ 0.002);
  return flags.run(argc, argv, [&] { train(samples, run); });
}
