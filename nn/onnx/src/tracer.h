#pragma once

#include "wire.h"

#include <set>

namespace wick::nn::onnx {

/// Walks a network, runs each module on the trial inputs, and has its rule add operators to the graph.
class Tracer final : public OnnxBuilder {
 public:
  /// `root` is the tracer's to run, and to clear.
  Tracer(Module& root, OnnxRule usersRule);

  /// Exports `module`, which is the root or a child of the one in hand. What cannot be exported is added to
  /// `problems`, and the walk goes on.
  Wire trace(Module& module, const Wire& input);

  Name node(std::string_view op, const Names& inputs, const Attributes& attributes = {}) override;
  Names nodeWithOutputs(size_t count, std::string_view op, const Names& inputs, const Attributes& attributes = {});
  /// A parameter or a buffer is stored once, under its path.
  Name constant(const Tensor& value) override;

  /// Given the states and then a slice of each sequence, returns the next states and then its results.
  using LoopBody = std::function<Names(const Names&)>;
  /// Runs `body` along dimension 0 of `sequences`. Returns the last states, and then the stacked results.
  Names scan(const Names& states, const Names& sequences, const LoopBody& body);

  Body graph;
  std::vector<Constant> constants;
  std::string problems;  ///< a line for each

 private:
  struct Frame {
    Module* module;
    std::string key;       ///< in its parent
    Names sideNames = {};  ///< of the latest side inputs that came in with it, or inside it
  };

  void enter(Module& module);
  /// The path of the module in hand, as an Error from a pass has it.
  std::string location() const;
  /// With side inputs added or taken out, as the runtime gives it to the module in hand.
  Wire layerInput(const Module& module, const Wire& input);
  Names applyRule(Module& module, const Wire& input, const Wire& output);
  /// From the path of the module in hand.
  Name freshName(std::string_view ending);
  Name uniqueName(const Name& wanted);

  OnnxRule usersRule_;
  TensorMap state_;
  std::vector<Frame> frames_;
  std::set<Name> taken_;
  std::map<std::string, Name> stored_;  // by path
  std::map<Name, int64_t> repeats_;
  bool lostForm_ = false;
};

}  // namespace wick::nn::onnx
