// An imported graph as plain data. Its operators mean what they do in ONNX's operator set 17, and docs/onnx-import.md
// gives the form that it has in a description.
#pragma once

#include <wick/nn/option.h>
#include <wick/tensor/cached_allocator.h>

#include <memory>
#include <optional>

namespace wick::nn::imported {

/// The number of a value in the graph.
using Id = int64_t;
using Ids = std::vector<Id>;
/// An optional input or output that is left out.
constexpr Id kAbsent = -1;

constexpr int64_t kMostValues = 1 << 18;
constexpr size_t kMostStoredTensors = 1 << 13;
constexpr int kDeepestBody = 8;

/// The element types that wick has, under ONNX's numbers. A Bool is held as a UInt8 of 0 or 1.
enum class Type { Float = 1, UInt8 = 2, Int32 = 6, Int64 = 7, Bool = 9, Double = 11 };
/// Nothing for any other number.
WICK_EXPORT std::optional<DType> dtypeOfType(int64_t number);
inline DType dtypeOfType(Type type) { return dtypeOfType(static_cast<int64_t>(type)).value_or(DType::Float32); }

using Integers = std::vector<int64_t, wick::detail::CachedAllocator<int64_t>>;
/// The elements in row-major order.
WICK_EXPORT Integers integersOf(const Tensor& x);

/// An input or an output of the graph.
struct Port {
  static constexpr int64_t kFree = -1;

  std::string name;
  Id id = kAbsent;
  Type type = Type::Float;
  bool hasShape = false;
  Shape sizes = {};
  std::vector<std::string> dimNames = {};  ///< one for each size; that of a fixed one is empty
};

/// A tensor that the graph itself holds. Those of its layers are not among them.
struct Leaf {
  enum class Role { Parameter, Buffer, Constant };

  std::string name;
  Id id = kAbsent;
  Type type = Type::Float;
  Role role = Role::Constant;
  Shape sizes = {};
  Tensor value = {};  ///< of a constant, which is small, stays on the CPU and is part of the description
};

struct Node;
struct Operator;

/// What Scan repeats, or a branch of If. It also sees the values outside it.
struct Body {
  Ids inputs;
  Ids outputs;
  std::vector<Node> nodes;
};

struct WICK_EXPORT Node {
  bool has(size_t input) const { return input < inputs.size() && inputs[input] != kAbsent; }
  bool gives(size_t output) const { return output < outputs.size() && outputs[output] != kAbsent; }

  // Attributes, with their defaults. One of another kind is an Error.
  const detail::Option* find(std::string_view attribute) const;
  int64_t integer(std::string_view attribute, int64_t otherwise) const;
  double number(std::string_view attribute, double otherwise) const;
  std::string_view text(std::string_view attribute, std::string_view otherwise) const;
  Shape list(std::string_view attribute, const Shape& otherwise = {}) const;

  std::string op;
  std::string name;  ///< for messages. For a layer or a kernel it is the key of that child.
  Ids inputs = {};
  Ids outputs = {};
  std::vector<detail::Option> attributes = {};
  std::vector<Body> bodies = {};

  // ImportedGraph fills in the rest.
  const Operator* definition = nullptr;
  size_t child = 0;
  Ids lastUses = {};  ///< the values that no later node reads
};

struct Program {
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<Leaf> leaves;
  std::vector<Node> nodes;
  /// Pairs of a path in a layer, such as "conv_1.weight", and the name that this tensor has in the file.
  std::vector<std::vector<std::string>> names;
};
using ProgramPtr = std::shared_ptr<const Program>;

/// Calls `visit(node)` for each node, and after it for those of its bodies.
template <class Nodes, class Visit>
void forEachNode(Nodes& nodes, const Visit& visit) {
  for (auto& node : nodes) {
    visit(node);
    for (auto& body : node.bodies) forEachNode(body.nodes, visit);
  }
}

/// Calls `visit(id)` for each value that the node, or a body of it, reads.
template <class NodeType, class Visit>
void forEachUse(NodeType& node, const Visit& visit) {
  for (auto& id : node.inputs) {
    if (id != kAbsent) visit(id);
  }
  for (auto& body : node.bodies) {
    for (auto& inner : body.nodes) forEachUse(inner, visit);
    for (auto& id : body.outputs) visit(id);
  }
}

/// "(batch, 3, 224, 224)".
WICK_EXPORT std::string shapeText(const Port& port);

}  // namespace wick::nn::imported

namespace wick::nn::detail {

template <>
inline constexpr bool kIsOption<imported::ProgramPtr> = true;
template <>
Option toOption(const imported::ProgramPtr& value);
template <>
imported::ProgramPtr fromOption(const Option& option);

}  // namespace wick::nn::detail
