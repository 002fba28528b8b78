#include "containers/children.h"
#include "module/checks.h"
#include "module/passes.h"
#include "module/tree.h"
#include "module/values.h"

#include <wick/nn/graph.h>

namespace wick::nn {
namespace {

using NodeNumbers = std::span<const int64_t>;

/// A graph's nodes as printouts name them: "2, input 0".
std::string nameNodes(std::span<const int64_t> numbers) {
  std::string text;
  for (const int64_t number : numbers) {
    text += message(text.empty() ? "" : ", ", number < 0 ? "input " : "", number < 0 ? -1 - number : number);
  }
  return text;
}

/// `limit` is the first module that has not run yet.
void checkNodes(NodeNumbers numbers, int64_t nInputs, int64_t limit) {
  require(!numbers.empty(), "a module of a graph, and its output, must have at least one source");
  for (const int64_t number : numbers) {
    require(number >= -nInputs && number < limit, "there is no node ", number, " among the graph's ", nInputs,
            " inputs and first ", limit, " modules");
  }
}

/// A value for each input and each module.
class NodeValues {
 public:
  explicit NodeValues(const Graph& graph) : nInputs_(graph.nInputs) {
    for (int64_t i = 0; i < nInputs_ + static_cast<int64_t>(graph.size()); ++i) values_.push_back({});
  }

  Value& operator[](int64_t number) { return values_[nInputs_ + number]; }

  Value gather(NodeNumbers numbers) {
    if (numbers.size() == 1) return (*this)[numbers[0]];
    Table table;
    for (const int64_t number : numbers) table.push_back((*this)[number]);
    return table;
  }

  /// Adds the gradient of what `gather` gave.
  void spread(NodeNumbers numbers, const Value& gradient) {
    for (size_t i = 0; gradient.defined() && i < numbers.size(); ++i) {
      Value& total = (*this)[numbers[i]];
      total = addGradients(total, numbers.size() == 1 ? gradient : gradient[i]);
    }
  }

 private:
  int64_t nInputs_;
  Table values_;
};

}  // namespace

std::vector<int64_t> Graph::numbersOf(const std::vector<Node>& nodes) const {
  std::vector<int64_t> numbers;
  numbers.reserve(nodes.size());
  for (const Node node : nodes) numbers.push_back(node.number);
  checkNodes(numbers, nInputs, static_cast<int64_t>(size()));
  return numbers;
}

Graph::Node Graph::connect(const std::vector<int64_t>& numbers) {
  sources.push_back(numbers);
  return {static_cast<int64_t>(size()) - 1};
}

void Graph::setOutputs(const std::vector<Node>& nodes) {
  outputs = numbersOf(nodes);
  dropResults(*this);
}

void Graph::declare(Fields& f) {
  f.option("nInputs", nInputs);
  f.option("sources", sources);
  f.option("outputs", outputs);
  Container::declare(f);
}

std::string Graph::label() const {
  return outputs.empty() ? typeName() : message(typeName(), "(gives ", nameNodes(outputs), ")");
}

std::string Graph::wiringOfChild(size_t position) const {
  return position < sources.size() ? " <- " + nameNodes(sources[position]) : "";
}

Value Graph::updateOutput(const Value& input) {
  require(nInputs > 0 && size() > 0, "it must have an input and a module");
  require(sources.size() == size(), "it has ", size(), " modules, but sources for ", sources.size());
  if (nInputs > 1) requireTableOf(input, nInputs, "a table with an entry for each of the graph's inputs");
  NodeValues values(*this);
  for (int64_t i = 0; i < nInputs; ++i) values[-1 - i] = nInputs == 1 ? input : input[i];
  const auto count = static_cast<int64_t>(size());
  // Side inputs go on from nodes that all have the same ones.
  CachedVector<SideInputsPtr> sides(nInputs + count, sideInputsOf(*this));
  const auto sideOf = [&](NodeNumbers numbers) {
    const SideInputsPtr& first = sides[nInputs + numbers[0]];
    const auto agrees = [&](int64_t number) { return sides[nInputs + number] == first; };
    return std::all_of(numbers.begin(), numbers.end(), agrees) ? first : nullptr;
  };
  for (int64_t i = 0; i < count; ++i) {
    checkNodes(sources[i], nInputs, i);
    values[i] = forwardBeside(*get(i), values.gather(sources[i]), sides[nInputs + i] = sideOf(sources[i]));
  }
  const int64_t last = count - 1;
  const NodeNumbers results = outputs.empty() ? NodeNumbers(&last, 1) : outputs;
  checkNodes(results, nInputs, count);
  setSideInputs(*this, sideOf(results));
  return values.gather(results);
}

Value Graph::backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) {
  NodeValues gradients(*this);
  const auto last = static_cast<int64_t>(size()) - 1;
  gradients.spread(outputs.empty() ? NodeNumbers(&last, 1) : outputs, gradOutput);
  for (int64_t i = last; i >= 0; --i) {
    const Value gradient = std::exchange(gradients[i], {});
    if (!gradient.defined()) continue;
    const bool wanted = pass.gradInput || *std::max_element(sources[i].begin(), sources[i].end()) >= 0;
    gradients.spread(sources[i], get(i)->backwardThrough(gradient, wanted ? pass.withGradInput() : pass));
  }
  if (!pass.gradInput) return {};
  Table all;
  for (int64_t i = 0; i < nInputs; ++i) {
    all.push_back(gradients[-1 - i].defined() ? gradients[-1 - i] : zeroGradientFor(nInputs == 1 ? input : input[i]));
  }
  return nInputs == 1 ? all[0] : Value(all);
}

}  // namespace wick::nn
