// Modules that hold others.
#include "rules.h"

namespace wick::nn::onnx {
namespace {

Wire inSequence(const Container& container, const Step& s) {
  Wire current = s.x;
  for (size_t i = 0; i < container.size(); ++i) current = s.tracer.trace(*container.get(i), current);
  return current;
}

/// The table of what each module makes of `inputFor(i)`.
Wire sideBySide(const Container& container, const Step& s, const std::function<Wire(size_t)>& inputFor) {
  std::vector<Wire> outputs;
  outputs.reserve(container.size());
  for (size_t i = 0; i < container.size(); ++i) outputs.push_back(s.tracer.trace(*container.get(i), inputFor(i)));
  return Wire::tableOf(outputs, s.x.trials().size());
}

Wire onTheSameInput(const Container& container, const Step& s) {
  return sideBySide(container, s, [&](size_t) { return s.x; });
}

Name depthConcat(DepthConcat& m, const Step& s) {
  Names padded;
  for (const Wire& part : onTheSameInput(m, s).tensors()) {
    Shape before, after;
    for (int64_t d = 0; d < part.rank(); ++d) {
      const bool fits = d == part.wrapDim(m.dimension) || part.sizesAlong(d) == s.y.sizesAlong(d);
      const int64_t lacking = fits ? 0 : s.y.size(d) - part.size(d);
      before.push_back(lacking / 2);
      after.push_back(lacking - lacking / 2);
    }
    padded.push_back(s.pad(part, part.rank(), before, after));
  }
  return s.concat(padded, m.dimension);
}

Wire graphOfModules(Graph& m, const Step& s) {
  std::map<int64_t, Wire> nodes;
  for (int64_t i = 0; i < m.nInputs; ++i) nodes.emplace(-1 - i, m.nInputs == 1 ? s.x : s.x[i]);
  const auto gather = [&](const std::vector<int64_t>& numbers) {
    std::vector<Wire> entries;
    entries.reserve(numbers.size());
    for (const int64_t number : numbers) entries.push_back(nodes.at(number));
    return entries.size() == 1 ? entries[0] : Wire::tableOf(entries, s.x.trials().size());
  };
  for (size_t i = 0; i < m.size(); ++i) nodes.emplace(i, s.tracer.trace(*m.get(i), gather(m.sources[i])));
  return m.outputs.empty() ? nodes.rbegin()->second : gather(m.outputs);
}

Names bottle(Bottle& m, const Step& s) {
  if (s.x.rank() <= m.nInputDim) return s.tracer.trace(m.module(), Wire(s.x.trials(), s.x.names())).names();
  const auto merge = [&](const Value& x) {
    Shape sizes(std::span(x.sizes().end() - m.nInputDim, x.sizes().end()));
    sizes[0] = -1;
    return x.tensor().reshape(sizes);
  };
  const Wire merged = s.x.map(merge, {s.reshapeLike(s.x, s.x.map(merge, {}), s.x)});
  const Wire result = s.tracer.trace(m.module(), merged);
  return {s.reshapeLike(result, s.y, Wire::tableOf({s.x, result}, s.x.trials().size()))};
}

/// A copy of the module gets the weight that it would run with.
Wire weightNorm(WeightNorm& m, const Step& s) {
  const ModulePtr plain = m.module().clone();
  const Tensor v = plain->stateDict().at("weight");
  Shape sizes = std::vector<int64_t>(v.dim(), 1);
  sizes[v.wrapDim(m.outputDim)] = v.size(m.outputDim);
  const Tensor norms = sqrt(sumProductTo(v, v, sizes));
  v *= m.g.view(sizes) / (norms + (norms == 0));
  return s.tracer.trace(*plain, s.x);
}

}  // namespace

void addContainerRules(Rules& rules) {
  rules.add<Sequential>([](Container& m, const Step& s) { return inSequence(m, s); });
  rules.add<Residual>([](Container& m, const Step& s) { return s.add(s.x, inSequence(m, s)); });
  rules.add<ConcatTable>([](Container& m, const Step& s) { return onTheSameInput(m, s); });
  rules.add<ParallelTable>(
      [](Container& m, const Step& s) { return sideBySide(m, s, [&](size_t i) { return s.x[i]; }); });
  rules.add<Concat>([](Concat& m, const Step& s) { return s.concat(onTheSameInput(m, s).names(), m.dimension); });
  rules.add<DepthConcat>([](DepthConcat& m, const Step& s) { return depthConcat(m, s); });
  rules.add<Parallel>([](Parallel& m, const Step& s) {
    const Wire outputs = sideBySide(m, s, [&](int64_t i) {
      return s.x.map([&](const Value& x) { return x.tensor().select(m.inputDimension, i); },
                     {s.select(s.x, m.inputDimension, i)});
    });
    return s.concat(outputs.names(), m.outputDimension);
  });
  rules.add<Graph>([](Graph& m, const Step& s) { return graphOfModules(m, s); });
  rules.add<Bottle>([](Bottle& m, const Step& s) { return bottle(m, s); });
  rules.add<WeightNorm>([](WeightNorm& m, const Step& s) { return weightNorm(m, s); });
  rules.add<MapTable>([](MapTable& m, const Step& s) {
    std::vector<Wire> outputs;
    outputs.reserve(s.x.entries());
    for (size_t i = 0; i < s.x.entries(); ++i) outputs.push_back(s.tracer.trace(m.module(), s.x[i]));
    return Wire::tableOf(outputs, s.x.trials().size());
  });
}

}  // namespace wick::nn::onnx
