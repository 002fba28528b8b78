#include <wick/detail/message.h>
#include <wick/nn/initialization.h>

#include <cmath>
#include <numbers>

namespace wick {
namespace {

/// The weights that one slice along `dim` has. For a weight without elements, any number will do.
double fanOf(const Tensor& weight, int64_t dim) {
  require(weight.dim() >= 2, "a weight to initialise must be (outputs, inputs, ...), but its shape is ",
          weight.sizes());
  return weight.nElement() == 0 ? 1 : static_cast<double>(weight.nElement()) / static_cast<double>(weight.size(dim));
}

double xavierDeviation(const Tensor& weight, double gain) {
  require(gain >= 0 && std::isfinite(gain), "the gain must be finite and not negative, but it is ", gain);
  return gain * std::sqrt(2 / (fanOf(weight, 0) + fanOf(weight, 1)));
}

double kaimingDeviation(const Tensor& weight, const KaimingOptions& options) {
  require(std::isfinite(options.negativeSlope), "negativeSlope must be finite, but it is ", options.negativeSlope);
  return std::sqrt(2 / ((1 + options.negativeSlope * options.negativeSlope) * fanOf(weight, options.fanOut ? 1 : 0)));
}

void fillUniformWithDeviation(const Tensor& weight, double deviation, Generator& generator) {
  fillUniform(weight, -std::numbers::sqrt3 * deviation, std::numbers::sqrt3 * deviation, generator);
}

}  // namespace

void fillXavierUniform(const Tensor& weight, double gain, Generator& generator) {
  fillUniformWithDeviation(weight, xavierDeviation(weight, gain), generator);
}

void fillXavierNormal(const Tensor& weight, double gain, Generator& generator) {
  fillNormal(weight, 0, xavierDeviation(weight, gain), generator);
}

void fillKaimingUniform(const Tensor& weight, const KaimingOptions& options, Generator& generator) {
  fillUniformWithDeviation(weight, kaimingDeviation(weight, options), generator);
}

void fillKaimingNormal(const Tensor& weight, const KaimingOptions& options, Generator& generator) {
  fillNormal(weight, 0, kaimingDeviation(weight, options), generator);
}

}  // namespace wick
