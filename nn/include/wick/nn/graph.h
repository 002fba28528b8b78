#pragma once

#include <wick/nn/containers.h>

namespace wick::nn {

/// Modules in any wiring without cycles. Several inputs, sources or outputs go together as a Table, and one goes alone.
///
///     Graph graph;
///     auto x = graph.input();
///     auto hidden = graph.add(Linear(8, 8), x);
///     graph.setOutputs({graph.add(CAddTable(), {hidden, x}), hidden});
class WICK_EXPORT Graph : public Layer<Graph, Container> {
 public:
  /// The output of module `number`, or with a negative one the graph's input -1 - `number`.
  struct Node {
    int64_t number;
  };

  /// Gives the graph one more input.
  Node input() { return {-++nInputs}; }

  /// Throws unless `from` are nodes that the graph already has.
  template <Child T>
  Node add(T&& module, const std::vector<Node>& from) {
    const std::vector<int64_t> numbers = numbersOf(from);
    append(std::forward<T>(module));
    return connect(numbers);
  }
  /// For a module with one source.
  template <Child T>
  Node add(T&& module, Node from) {
    return add(std::forward<T>(module), std::vector<Node>{from});
  }

  /// Without this, the output is that of the last module.
  void setOutputs(const std::vector<Node>& nodes);

  void declare(Fields& f);
  std::string label() const override;
  std::string wiringOfChild(size_t position) const override;
  Value updateOutput(const Value& input) override;
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Accepted); }

  int64_t nInputs = 0;
  std::vector<std::vector<int64_t>> sources;  ///< the numbers of each module's
  std::vector<int64_t> outputs;

 private:
  int64_t outline(detail::Outline& o, int64_t input) override;
  void expressOnTape(detail::Expression& e) const override;
  std::vector<int64_t> numbersOf(const std::vector<Node>& nodes) const;
  Node connect(const std::vector<int64_t>& numbers);
  Value backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) override;
};

}  // namespace wick::nn
