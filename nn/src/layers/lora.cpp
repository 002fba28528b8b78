#include "layers/lora.h"

#include "layers/affine.h"
#include "module/substitutes.h"

#include <wick/nn/linear.h>

#include <cmath>

namespace wick::nn {
namespace {

/// Then the layer only multiplies by W or its transpose, and the adapter needs no matrix of W's size.
bool isPlainLinear(const Module& layer) {
  return typeid(layer) == typeid(Linear) || typeid(layer) == typeid(TransposedLinear);
}

/// For such a layer, the two factors or their gradients as the weights of two Linear layers in a row.
std::pair<Tensor, Tensor> downAndUp(const Module& layer, const Tensor& a, const Tensor& b) {
  return typeid(layer) == typeid(Linear) ? std::pair(a, b) : std::pair(b.t(), a.t());
}

KeptSubstitutes substituteFor(const std::string& name, const Tensor& value) {
  KeptSubstitutes list;
  list.emplace_back(std::string_view(name), value);
  return list;
}

}  // namespace

LoRA::LoRA(std::string target, const Tensor& a, const Tensor& b, double scale)
    : target(std::move(target)), scale(scale), a(a), gradA(zerosLike(a)), b(b), gradB(zerosLike(b)) {}

void LoRA::declare(Fields& f) {
  f.parameter("A", a, gradA);
  f.parameter("B", b, gradB);
}

void LoRA::reset() {
  const double bound = 1 / std::sqrt(a.size(1));
  fillUniform(a, -bound, bound);
  b.zero();
}

std::string LoRA::label() const { return message("LoRA(rank=", a.size(0), ", scale=", scale, ")"); }

Tensor LoRA::merged(const Module& layer) const {
  return matmul(b * scale, a).contiguous() += *parameterAt(layer, target).value;
}

Value LoRA::forwardAround(Module& layer, const Value& input, Continuation<> forward) {
  if (isPlainLinear(layer)) {
    const Tensor y = forward();
    const auto [down, up] = downAndUp(layer, a, b);
    return y.add(linear(linear(input.tensor(), down), up), scale);
  }
  const Substitution substitution(layer, substituteFor(target, merged(layer)));
  return forward();
}

Value LoRA::backwardAround(Module& layer, const Value& input, const Value& gradOutput, const Pass& pass,
                           Continuation<const Pass&> backward) {
  const bool learns = pass.gradParameters && isTrainable();
  const bool layerLearns = pass.gradParameters && layer.isTrainable();
  if (isPlainLinear(layer)) {
    const Tensor &x = input.tensor(), &dy = gradOutput.tensor();
    const auto [down, up] = downAndUp(layer, a, b);
    const auto [gradDown, gradUp] = downAndUp(layer, gradA, gradB);
    const Tensor gradInner = matmul(dy, up);
    if (learns) {
      addLinearGradients(gradDown, {}, x, gradInner, scale * pass.scale);
      addLinearGradients(gradUp, {}, linear(x, down), dy, scale * pass.scale);
    }
    const Value gradInput = backward({pass.gradInput, layerLearns, pass.scale});
    return pass.gradInput ? gradInput.tensor().add(matmul(gradInner, down), scale) : Tensor();
  }

  // The sum is made again, so that only one layer's exists at a time.
  const Tensor weight = merged(layer);
  const Tensor gradWeight = learns || layerLearns ? zerosLike(weight) : Tensor();
  Value gradInput;
  {
    Substitution substitution(layer, substituteFor(target, weight));
    gradInput = backward(substitution.redirectGradients({&gradWeight, 1}, pass));
  }
  if (learns) {
    gradA.add(matmul(b.t(), gradWeight), scale);
    gradB.add(linear(gradWeight, a), scale);
  }
  if (layerLearns) *parameterAt(layer, target).gradient += gradWeight;
  return gradInput;
}

}  // namespace wick::nn
