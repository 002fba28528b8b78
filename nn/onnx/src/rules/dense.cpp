// Layers with a weight for each feature or each index.
#include "layers/pairing.h"
#include "rules.h"

namespace wick::nn::onnx {
namespace {

/// A view of CMul's or CAdd's parameter that broadcasts to `x`, without leading sizes of 1.
Tensor pairedWith(const Tensor& parameter, const Tensor& x, bool expandFirst) {
  Shape sizes = shapedFor(parameter, x, expandFirst).sizes();
  while (!sizes.empty() && sizes[0] == 1) sizes.erase(0);
  return parameter.view(sizes);
}

Name pairedConstant(const Step& s, const Tensor& parameter, bool expandFirst) {
  const Tensor paired = pairedWith(parameter, s.x.trials()[0], expandFirst);
  for (const Value& trial : s.x.trials()) {
    require(pairedWith(parameter, trial, expandFirst).sizes() == paired.sizes(), "it pairs with an input of shape ",
            s.x.trials()[0].sizes(), " by another rule than with one of shape ", trial.sizes());
  }
  return s.constant(paired);
}

}  // namespace

void addDenseRules(Rules& rules) {
  rules.add<Linear>([](Linear& m, const Step& s) { return s.linear(s.x, s.x.rank(), m.weight, m.bias); });
  rules.add<TransposedLinear>(
      [](TransposedLinear& m, const Step& s) { return s.linear(s.x, s.x.rank(), m.weight.t(), m.bias); });
  rules.add<CMul, Mul>([](CMul& m, const Step& s) { return s.mul(s.x, pairedConstant(s, m.weight, m.expandFirst)); });
  rules.add<CAdd, Add>([](CAdd& m, const Step& s) { return s.add(s.x, pairedConstant(s, m.bias, m.expandFirst)); });
  rules.add<LookupTable>([](LookupTable& m, const Step& s) {
    return s("Gather", {s.constant(m.weight), s.indices(s.x)});
  });
  rules.add<OneHot>([](OneHot& m, const Step& s) {
    return s("OneHot", {s.indices(s.x), s.integer(m.outputSize), s.constant(arange(2))});
  });
  rules.add<Bilinear>([](Bilinear& m, const Step& s) {
    const int64_t rank = s.y.rank();
    const Name timesB = s.linear(s.x[1], rank, m.weight.view({-1, m.inputSize2}), {});
    const Name terms = s.mul(s.splitLast(timesB, rank, m.outputSize, m.inputSize1), s.unsqueeze(s.x[0], {-2}));
    return s.addBias(s.sum(terms, -1), m.bias);
  });
  rules.add<Maxout>([](Maxout& m, const Step& s) {
    const Name pieces = s.linear(s.x, s.x.rank(), m.weight, m.bias);
    return s.reduce("ReduceMax", s.splitLast(pieces, s.x.rank(), m.maxoutNumber, m.outputSize), {-2});
  });
  rules.add<Cosine>([](Cosine& m, const Step& s) {
    constexpr double kTiny = 1e-12;
    const Tensor directions = m.weight / (sqrt(sum(m.weight * m.weight, 1, true)) + kTiny);
    return s.linear(s.div(s.x, s.add(s.norm(s.x, 2, -1, true), kTiny)), s.x.rank(), directions, {});
  });
  rules.add<Euclidean>(
      [](Euclidean& m, const Step& s) { return s.norm(s.sub(s.unsqueeze(s.x, {-1}), s.constant(m.weight)), 2, -2); });
}

}  // namespace wick::nn::onnx
