// The containers as operations on Vars, through which their modules' higher derivatives pass.
#include "module/substitutes.h"
#include "tape/expression.h"

#include <wick/nn/branches.h>
#include <wick/nn/decorators.h>
#include <wick/nn/graph.h>

namespace wick::nn {
namespace {

using detail::Expression;

Var expressInSequence(const Container& container, const Expression& e) {
  Var x = e.input;
  for (size_t i = 0; i < container.size(); ++i) x = e.through(*container.get(i), x);
  return x;
}

/// The output of each module, for the input that `inputOf` gives for its position.
template <class InputOf>
VarList expressEach(const Container& container, const Expression& e, const InputOf& inputOf) {
  VarList outputs;
  for (size_t i = 0; i < container.size(); ++i)
    outputs.push_back(e.through(*container.get(i), inputOf(static_cast<int64_t>(i))));
  return outputs;
}

VarList expressAll(const Container& container, const Expression& e) {
  return expressEach(container, e, [&](int64_t /*i*/) { return e.input; });
}

}  // namespace

void Sequential::expressOnTape(Expression& e) const { e.output = expressInSequence(*this, e); }
void Residual::expressOnTape(Expression& e) const { e.output = expressInSequence(*this, e) + e.input; }
void ConcatTable::expressOnTape(Expression& e) const { e.output = Var::table(expressAll(*this, e)); }
void Concat::expressOnTape(Expression& e) const { e.output = cat(expressAll(*this, e), dimension); }

void DepthConcat::expressOnTape(Expression& e) const {
  VarList parts = expressAll(*this, e);
  for (int64_t d = 0; d < parts[0].dim(); ++d) {
    if (d == parts[0].value().wrapDim(dimension)) continue;
    int64_t largest = 0;
    for (const Var& part : parts) largest = std::max(largest, part.size(d));
    for (Var& part : parts) {
      Shape sizes = part.sizes();
      sizes[d] = largest;
      if (part.size(d) < largest) part = detail::amongZeros(part, sizes, d, (largest - part.size(d)) / 2);
    }
  }
  e.output = cat(parts, dimension);
}

void ParallelTable::expressOnTape(Expression& e) const {
  e.output = Var::table(expressEach(*this, e, [&](int64_t i) { return e.input[i]; }));
}

void Parallel::expressOnTape(Expression& e) const {
  e.output = cat(expressEach(*this, e, [&](int64_t i) { return e.input.select(inputDimension, i); }), outputDimension);
}

void Graph::expressOnTape(Expression& e) const {
  VarList results;
  const auto valueOf = [&](int64_t node) {
    return node >= 0 ? results[node] : nInputs == 1 ? e.input : e.input[-1 - node];
  };
  const auto valuesOf = [&](const std::vector<int64_t>& nodes) {
    VarList values;
    for (const int64_t node : nodes) values.push_back(valueOf(node));
    return values.size() == 1 ? values[0] : Var::table(values);
  };
  for (size_t i = 0; i < size(); ++i) results.push_back(e.through(*get(i), valuesOf(sources[i])));
  e.output = outputs.empty() ? results.back() : valuesOf(outputs);
}

void MapTable::expressOnTape(Expression& e) const {
  VarList outputs;
  for (size_t i = 0; i < passes_.size(); ++i) outputs.push_back(e.through(passes_[i], e.input.entries()[i]));
  e.output = Var::table(outputs);
}

void Bottle::expressOnTape(Expression& e) const {
  if (e.input.dim() <= nInputDim) {
    e.output = e.through(module(), e.input);
    return;
  }
  Shape merged(std::span(e.input.sizes().end() - nInputDim, e.input.sizes().end()));
  merged[0] = Shape(std::span(e.input.sizes().begin(), e.input.sizes().end() - nInputDim + 1)).nElement();
  e.output = e.through(module(), e.input.reshape(merged)).reshape(coreOf(*this).pass.output.sizes());
}

void WeightNorm::expressOnTape(Expression& e) const {
  const ParameterMembers own = parameterAt(module(), "weight");
  const Var v = e.parameter(*own.module, *own.value);
  const Var squares = sumProductTo(v, v, norms_.sizes());
  const Tape::Substitute weight{"weight",
                                v * (e.parameter(g).reshape(norms_.sizes()) / sqrt(squares + (squares == 0)))};
  e.output = e.through(pass_, e.input, {&weight, 1});
}

}  // namespace wick::nn
