#include "containers/children.h"
#include "module/checks.h"

#include <wick/nn/attention.h>

namespace wick::nn {

TransformerEncoderLayer::TransformerEncoderLayer(int64_t size, int64_t nHeads, int64_t hiddenSize, double dropout,
                                                 std::string activation, bool normFirst, bool causal)
    : activation(std::move(activation)),
      normFirst(normFirst),
      self_attn(size, nHeads, dropout, causal),
      linear1(size, hiddenSize),
      linear2(hiddenSize, size),
      norm1(size),
      norm2(size),
      dropout(dropout),
      dropout1(dropout),
      dropout2(dropout) {
  require(this->activation == "relu" || this->activation == "gelu",
          R"(TransformerEncoderLayer: activation must be "relu" or "gelu", not ")", this->activation, "\"");
}

Module& TransformerEncoderLayer::activationLayer() {
  return activation == "gelu" ? static_cast<Module&>(gelu_) : relu_;
}

void TransformerEncoderLayer::declare(Fields& f) {
  f.option("size", self_attn.size);
  f.option("nHeads", self_attn.nHeads);
  f.option("hiddenSize", linear1.outputSize);
  f.option("dropout", dropout.p);
  f.option("activation", activation);
  f.option("normFirst", normFirst);
  f.option("causal", self_attn.causal);
  f.child("self_attn", self_attn);
  f.child("dropout1", dropout1);
  f.child("norm1", norm1);
  f.child("linear1", linear1);
  f.child("activation", activationLayer());
  f.child("dropout", dropout);
  f.child("linear2", linear2);
  f.child("dropout2", dropout2);
  f.child("norm2", norm2);
}

Value TransformerEncoderLayer::updateOutput(const Value& input) {
  if (input.isTable()) requireTableOf(input, 2, "x or Table{x, mask}");
  const auto half = [&](const Tensor& x, Module& norm, const auto& change) -> Tensor {
    return normFirst ? Value(x + change(norm.forward(x))) : norm.forward(x + change(x));
  };
  const Tensor attended = half(input.isTable() ? input[0] : input, norm1, [&](const Value& x) -> Tensor {
    return dropout1.forward(self_attn.forward(input.isTable() ? Value(Table{x, input[1]}) : x));
  });
  return half(attended, norm2, [&](const Value& x) -> Tensor {
    return dropout2.forward(linear2.forward(dropout.forward(activationLayer().forward(linear1.forward(x)))));
  });
}

Value TransformerEncoderLayer::backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) {
  const auto through = [&](Value gradient, std::initializer_list<Module*> layers) -> Tensor {
    for (Module* layer : layers) {
      gradient = layer->backwardThrough(gradient, pass.withGradInput());
      releaseGradInput(*this, *layer);
    }
    return gradient.isTable() ? gradient[0] : gradient;
  };
  const auto half = [&](const Tensor& dy, Module& norm, std::initializer_list<Module*> change) {
    if (normFirst) return dy + through(through(dy, change), {&norm});
    const Tensor gradSum = through(dy, {&norm});
    return gradSum + through(gradSum, change);
  };
  const Tensor gradAttended = half(gradOutput, norm2, {&dropout2, &linear2, &dropout, &activationLayer(), &linear1});
  const Tensor gradX = half(gradAttended, norm1, {&dropout1, &self_attn});
  return input.isTable() ? Value(Table{gradX, zerosLike(input[1])}) : Value(gradX);
}

}  // namespace wick::nn
