// A model on its way from a file to an ImportedGraph. import.cpp calls the stages in the order in which they stand
// here.
#pragma once

#include "import/graph/imported_graph.h"

#include <filesystem>
#include <set>

namespace wick::nn::imported {

constexpr int64_t kOldestOperatorSet = 6, kNewestOperatorSet = 21;
/// A constant with more elements is a buffer.
constexpr int64_t kLargestConstant = 64;

/// A tensor whose values are in the file.
struct Known {
  std::string name;
  Tensor value;
  Type type = Type::Float;
  bool isInitializer = false;  ///< and not a Constant node's, or made from those
  Id original = kAbsent;       ///< the initializer that it is another name of
  Leaf::Role role = Leaf::Role::Constant;
};

/// A layer, with the tensor of the file for each of its parameters and buffers.
struct DraftLayer {
  ModulePtr module;
  std::vector<std::pair<std::string, Id>> slots = {};
};

struct Draft {
  Id newValue(const std::string& name = "");
  Id addConstant(const Tensor& value, Type type);
  /// Null unless the value is in the file.
  const Known* find(Id id) const;
  /// The tensor of a parameter that has elements, or else an undefined one.
  Tensor weight(Id id) const;
  /// The only element of a tensor that is not trained.
  std::optional<double> number(Id id) const;
  /// -1 if it is not known.
  int64_t rank(Id id) const;

  Program program;
  int64_t operatorSet = kNewestOperatorSet;
  std::string producer;
  std::vector<std::string> valueNames;  ///< by Id
  std::map<Id, Known> known;
  std::map<Id, int64_t> ranks;
  std::vector<DraftLayer> layers;  ///< by Node::child
  std::set<std::string> unsupported;
};

/// kAbsent if the node has no such input.
inline Id inputOf(const Node& node, size_t i) { return node.has(i) ? node.inputs[i] : kAbsent; }

template <class T>
detail::Option attribute(const std::string& name, const T& value) {
  detail::Option option = detail::toOption(value);
  option.name = name;
  return option;
}

/// Takes the attribute off the node.
std::optional<detail::Option> takeAttribute(Node& node, std::string_view name);

/// Throws if the file is damaged. Its nodes come in an order in which they can run.
Draft readDraft(const std::filesystem::path& path);
/// Brings the nodes to operator set 17, works out ranks, and computes what follows from small constants alone.
void upgradeNodes(Draft& draft);
/// Drops the nodes and the outputs that the graph's outputs do not depend on. Returns the values that are still read.
std::set<Id> dropUnused(Draft& draft);
/// Tells weights from masks and other constants.
void assignRoles(Draft& draft);
/// Puts one node in the place of those that exporters write for Linear, LayerNorm, GELU, SiLU and attention.
void fusePatterns(Draft& draft);
/// Turns each node that wick has a layer for into that layer.
void chooseLayers(Draft& draft);
/// Gives the layers their keys, and the tensors their names from the file.
ModulePtr assemble(Draft& draft);

}  // namespace wick::nn::imported
