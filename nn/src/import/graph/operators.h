// The operators of an imported graph. Each is written with the tape's operations, so none has gradient code.
#pragma once

#include "import/graph/kernel_layer.h"
#include "import/graph/program.h"

#include <wick/detail/message.h>
#include <wick/tape/operations.h>
#include <wick/tape/tape.h>
#include <wick/tensor.h>

#include <map>

namespace wick::nn::imported {

using Vars = std::vector<Var, wick::detail::CachedAllocator<Var>>;

/// One pass through a graph.
struct Frame {
  /// The dtype of an element type. The file's main floating type stands for the one that the module has now.
  DType dtypeFor(Type type) const { return type == mainType ? mainDType : dtypeOfType(type); }
  /// Throws with the name of the node that failed.
  void run(const std::vector<Node>& nodes);

  Tape& tape;
  Vars values;
  Device device = {};
  Type mainType = Type::Float;
  DType mainDType = DType::Float32;
  std::span<Module* const> children = {};
  const Module* graph = nullptr;
  bool releases = true;  ///< it drops each value after its last use
};

/// What an operator works with. Sizes and small constants stay on the CPU until they meet a tensor on another device.
class Step {
 public:
  Step(Frame& frame, const Node& node);

  /// An input, on this step's device.
  Var operator[](size_t input) const;
  /// The same, for what has no gradient.
  Tensor tensor(size_t input) const { return (*this)[input].value(); }
  /// An input that holds sizes, axes or another setting. One that is left out gives no integers.
  Integers integers(size_t input) const;
  double number(size_t input) const { return at(input).value().item(); }
  /// For an output after the first.
  void set(size_t output, const Var& value) const;

  /// A tensor of rank 0 with the dtype and the device of `like`.
  static Var scalar(double value, const Var& like) { return full({}, value, like.dtype(), like.device()); }
  /// A vector of Int64 on this step's device.
  Tensor indices(const Integers& values) const { return fromData(values, {std::ssize(values)}).to(device); }
  /// The node's layer or kernel.
  Module& child() const { return *frame.children[node.child]; }
  /// The node's kernel, for one pass with these settings.
  template <class T>
  Module& kernel(std::span<const T> settings) const {
    static_cast<KernelLayer&>(child()).nextSettings = packSettings(settings);
    return child();
  }

  Frame& frame;
  const Node& node;
  Device device;

 private:
  const Var& at(size_t input) const;
};

struct Operator {
  static constexpr size_t kMany = SIZE_MAX;

  size_t fewestInputs, mostInputs;
  /// Those that it takes, with spaces between: "axis" is an integer, "alpha:f" a number, "pads:l" a list of integers,
  /// and "mode=edge|wrap" one of these values.
  std::string_view attributes;
  /// Returns the first output.
  Var (*run)(const Step& s);
  size_t mostOutputs = 1;
  const Kernel* kernel = nullptr;
  size_t bodies = 0;
};
using Operators = std::map<std::string_view, Operator>;

/// Runs the child that the node's name gives.
constexpr std::string_view kLayer = "Layer";

/// Null if there is none.
WICK_EXPORT const Operator* findOperator(std::string_view op);
/// What keeps the node from running: its operator, its attributes, or its number of inputs and outputs.
WICK_EXPORT std::vector<std::string> problemsOf(const Node& node);
/// The first output of a node that has no child, from constants. It is undefined for an input that is left out.
WICK_EXPORT Tensor evaluate(Node node, const std::vector<Tensor>& inputs);

void addControlOperators(Operators& all);
void addElementwiseOperators(Operators& all);
void addIndexingOperators(Operators& all);
void addProductOperators(Operators& all);
void addRecurrentOperators(Operators& all);
void addReductionOperators(Operators& all);
void addResamplingOperators(Operators& all);
void addShapeOperators(Operators& all);
void addWindowOperators(Operators& all);

// For the operators' own files.

/// No size, padding or stride may be larger, so that their sums and products cannot overflow.
constexpr int64_t kLongest = int64_t{1} << 30;

/// `axis` counted from 0. Throws unless a tensor of this rank has it.
WICK_EXPORT int64_t wrapAxis(int64_t axis, int64_t rank);
/// The same for each, in rising order. Throws if one is there twice.
Shape wrapAxes(std::span<const int64_t> axes, int64_t rank);
/// The sizes of the dimensions from `first` up to but without `end`.
Shape sizesBetween(const Var& x, int64_t first, int64_t end);
Shape joined(Shape first, const Shape& second);
WICK_EXPORT Shape repeated(int64_t value, int64_t count);
/// The Int64 numbers 0, 1, ... along `dim` of `x`, in a shape that broadcasts to it.
Tensor positionsAlong(const Var& x, int64_t dim);
/// A vector as (planes, 1, ...), which broadcasts over `x` of (batch, planes, ...).
Var overPlanes(const Var& vector, const Var& x);
/// With slices of `value` before and after `dim`. A negative count crops.
Var padded(Var x, int64_t dim, int64_t before, int64_t after, const Var& value);
/// With the steps of each sample in reverse order up to its length, for `x` of (time, batch, ...).
Var reversedSequences(const Var& x, const Tensor& lengths);

}  // namespace wick::nn::imported
