#pragma once

#include "graph.h"
#include "module/side_inputs.h"

namespace wick::nn::onnx {

struct SideWire;

/// A tensor or a table in the graph, with what it held in each of a few trial runs. The first run has the example's
/// sizes, and each other changes one free dimension. So a size that is the same in all of them is fixed.
class Wire {
 public:
  /// `names` has one for each tensor, or none.
  explicit Wire(std::vector<Value> trials, Names names = {});
  static Wire tableOf(const std::vector<Wire>& entries, size_t trials);

  const std::vector<Value>& trials() const { return trials_; }
  /// Of all its tensors, depth first.
  const Names& names() const { return names_; }
  /// What `function` makes of it, which in the graph is `names`.
  Wire map(const std::function<Value(const Value&)>& function, Names names) const;

  /// Whether the runs differ in sizes alone, and not in a rank or the length of a table.
  bool hasOneForm() const;
  void requireOneForm() const;

  bool isTable() const { return trials_[0].isTable(); }
  size_t entries() const { return trials_[0].size(); }
  Wire operator[](size_t i) const;
  /// All its tensors, depth first.
  std::vector<Wire> tensors() const;

  // Of a tensor. A negative dimension counts from the end.

  operator Name() const { return names_.at(0); }
  DType dtype() const { return first().dtype(); }
  int64_t rank() const { return first().dim(); }
  int64_t wrapDim(int64_t dim) const { return first().wrapDim(dim); }
  /// The size in each run.
  std::vector<int64_t> sizesAlong(int64_t dim) const;
  bool isFixed(int64_t dim) const;
  /// Throws unless it is fixed.
  int64_t size(int64_t dim) const;

  /// The side inputs that travel with it, or null. The entries of a table have its own.
  std::shared_ptr<const SideWire> side;

 private:
  const Tensor& first() const { return trials_[0].tensor(); }

  std::vector<Value> trials_;
  Names names_;
};

/// Lengths or a mask on their way to later layers. See module/side_inputs.h.
struct SideWire {
  std::vector<SideInputsPtr> trials;
  Names names;
};

size_t countTensors(const Value& value);

}  // namespace wick::nn::onnx
