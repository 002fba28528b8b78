#include "portable/random.h"

#include "core/layout.h"
#include "core/placeholders.h"
#include "ops/operands.h"

#include <wick/detail/generator_scope.h>
#include <wick/detail/recording.h>
#include <wick/tensor/arithmetic.h>
#include <wick/tensor/factories.h>
#include <wick/tensor/random.h>
#include <wick/tensor/reductions.h>

namespace wick {
namespace {

void draw(const char* operation, const Tensor& x, RandomDraw::Kind kind, double a, double b, Generator& generator) {
  requireWritable(operation, x);
  require(isFloating(x.dtype()), operation, ": the dtype must be floating, but it is ", x.dtype());
  if (x.nElement() == 0 || (isPlaceholder(x) && &generator == &defaultGenerator())) return;
  // Numbers are dealt out in row-major order, whatever the strides.
  const bool wide = elementSize(x.dtype()) > 2;
  const Tensor block = wide && x.isContiguous() ? x : empty(x.sizes(), wide ? x.dtype() : DType::Float32, x.device());
  RandomDraw numbers{kind, a, b, generator.seed(), 0};
  numbers.position = generator.advance((x.nElement() + numbers.perStep() - 1) / numbers.perStep());
  backendOf(x).random(block, numbers);
  x.copy(block);
}

/// Uniform below `count`, with a bias of at most count / 2⁶⁴.
uint64_t below(uint64_t count, Generator& generator) {
  return static_cast<uint64_t>((static_cast<__uint128_t>(generator.next()) * count) >> 64);
}

}  // namespace

Generator& Generator::operator=(const Generator& other) noexcept {  // NOLINT: assigning it to itself is harmless
  if (auto* recording = detail::Recording::current()) recording->noteReseeding(this);
  seed_ = other.seed_;
  position_ = other.position_;
  return *this;
}

Generator::~Generator() { detail::Recording::noteEndOfGenerator(this); }

uint64_t Generator::advance(uint64_t count) {
  const uint64_t before = __atomic_fetch_add(&position_, count, __ATOMIC_RELAXED);
  if (auto* recording = detail::Recording::current()) {
    recording->onReplay([this, count, origin = recording->noteDraw(this, seed_, before, count)] {
      origin[0] = seed_;
      origin[1] = advance(count);
    });
  }
  return before;
}

uint64_t Generator::next() {
  detail::refuseToRecord("draws random numbers on the host, as randint, randperm and making or copying a module do",
                         "Draw them before the step and pass them in, or use rand on the GPU.");
  return portable::philox(seed_, advance(1)).pair(0);
}

Generator& defaultGenerator() {
  if (Generator* own = detail::GeneratorScope::current()) return *own;
  static Generator generator;
  return generator;
}

void manualSeed(uint64_t seed) { defaultGenerator() = Generator(seed); }

void fillUniform(const Tensor& x, double low, double high, Generator& generator) {
  require(low <= high, "fillUniform: the low bound ", low, " must not be above the high bound ", high);
  draw("fillUniform", x, RandomDraw::Kind::Uniform, low, high, generator);
}

void fillNormal(const Tensor& x, double mean, double deviation, Generator& generator) {
  require(deviation >= 0, "fillNormal: the deviation must not be negative, but it is ", deviation);
  draw("fillNormal", x, RandomDraw::Kind::Normal, mean, deviation, generator);
}

void fillBernoulli(const Tensor& x, double probability, double value, Generator& generator) {
  require(probability >= 0 && probability <= 1, "fillBernoulli: the probability must be from 0 to 1, but it is ",
          probability);
  require(std::isfinite(value), "fillBernoulli: the value must be finite, but it is ", value);
  draw("fillBernoulli", x, RandomDraw::Kind::Bernoulli, probability, value, generator);
}

Tensor rand(const Shape& sizes, DType dtype, Device device, Generator& generator) {
  Tensor result = empty(sizes, dtype, device);
  draw("rand", result, RandomDraw::Kind::Uniform, 0, 1, generator);
  return result;
}

Tensor randn(const Shape& sizes, DType dtype, Device device, Generator& generator) {
  Tensor result = empty(sizes, dtype, device);
  draw("randn", result, RandomDraw::Kind::Normal, 0, 1, generator);
  return result;
}

Tensor randint(int64_t low, int64_t high, const Shape& sizes, Device device, Generator& generator) {
  require(low < high, "randint: the low bound ", low, " must be below the high bound ", high);
  const Tensor result = empty(sizes, DType::Int64);
  const auto first = static_cast<uint64_t>(low);
  for (int64_t& value : std::span(result.data<int64_t>(), result.nElement())) {
    value = static_cast<int64_t>(first + below(static_cast<uint64_t>(high) - first, generator));
  }
  return result.to(device);
}

Tensor randperm(int64_t count, Generator& generator) {
  Tensor result = empty({count}, DType::Int64);
  auto* order = result.data<int64_t>();
  for (int64_t i = 0; i < count; ++i) {
    order[i] = i;
    std::swap(order[i], order[below(i + 1, generator)]);
  }
  return result;
}

Tensor multinomial(const Tensor& weights, int64_t count, bool replacement, Generator& generator) {
  requireFloats("multinomial", {&weights});
  require(weights.dim() > 0 && weights.size(-1) > 0 && count >= 0, "multinomial: cannot draw ", count,
          " from weights of shape ", weights.sizes());
  Shape sizes = weights.sizes();
  sizes.back() = count;
  Tensor result = empty(sizes, DType::Int64, weights.device());
  if (result.nElement() == 0) return result;

  const Tensor wide = weights.to(DType::Float64);
  require(min(wide).item() >= 0 && std::isfinite(sum(wide).item()), "multinomial: a weight is negative or not finite");
  const auto fewest = static_cast<int64_t>(min(sum(wide > 0, -1)).item());
  require(fewest >= (replacement ? 1 : count), "multinomial: a row has ", fewest, " positive weights, too few to draw ",
          count, replacement ? "" : " without replacement");

  if (replacement || count == 1) {
    backendOf(wide).searchShares(result, cumsum(wide, -1), rand(sizes, DType::Float64, wide.device(), generator));
    return result;
  }
  // Each class finishes after an exponential time at the rate of its weight, and the first to finish are drawn.
  const Tensor times = log(-log(rand(wide.sizes(), DType::Float64, wide.device(), generator))) - log(wide);
  return topk(times, count, -1, false).indices;
}

}  // namespace wick
