#pragma once

#include "import/graph/operators.h"
#include "module/slot_names.h"

#include <wick/tape/traced.h>

namespace wick::nn {

/// Runs a graph that `importOnnx` read: its layers as children, and the operators between them on the tape. It takes a
/// tensor for one input and otherwise a table, and gives its outputs likewise.
class WICK_EXPORT ImportedGraph : public Layer<ImportedGraph, Traced>, public SlotNames {
 public:
  ImportedGraph();
  /// Throws unless the program can run. The graph's own tensors start as zeros, and it has no layers yet.
  explicit ImportedGraph(const imported::ProgramPtr& program);

  const imported::Program& program() const { return *program_; }
  /// The tensor of each of the program's leaves.
  Tensor& leaf(size_t i) { return leaves_[i].value; }
  /// The layer of a node of the program that has one.
  ModulePtr& layerOf(const imported::Node& node) { return children_[node.child].layer; }
  /// What `predict` leaves in each value, by its Id. In a loop, that is what the last step left.
  std::vector<Tensor> valuesFor(const Value& input);

  void declare(Fields& f);
  std::string label() const override;
  InputForm inputForm() const override;
  Var trace(Tape& tape, const Var& input) override;

 private:
  struct Stored {
    Tensor value, gradient;
  };
  /// It has one of the two.
  struct Part {
    std::string_view key;
    ModulePtr layer;
    std::optional<imported::KernelLayer> kernel;
  };
  using Renaming = std::map<std::string_view, std::string_view>;

  int64_t outline(detail::Outline& o, int64_t input) override;
  std::string_view nameOfSlot(std::string_view path) const override;
  std::string_view pathOfSlot(std::string_view name) const override;
  void takeInputs(imported::Frame& frame, const Var& input) const;
  DType currentDType(const imported::Frame& frame);

  imported::ProgramPtr program_;  // copies share it, and the views below point into it
  size_t valueCount_ = 0;
  imported::Type mainType_ = imported::Type::Float;
  Renaming names_, paths_;
  std::vector<Stored> leaves_;
  std::vector<Part> children_;
  std::vector<Tensor>* record_ = nullptr;
};

}  // namespace wick::nn
