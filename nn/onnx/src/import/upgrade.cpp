// From operator sets 6 to 21 to the one form of each operator that ImportedGraph runs. What is left over here, such as
// an attribute with a value that is not its default, is later listed as not supported.
#include "import/ranks.h"

namespace wick::nn::imported {
namespace {

using detail::fromOption;
using detail::Option;

/// Nodes that only this importer makes. A file's node of such a name means something else.
constexpr std::string_view kOwnOperators = "Attention Layer Linear SiLU WrapIndices";
constexpr std::string_view kFoldedOperators =
    "Add Cast Concat Div Equal Gather Mod Mul Neg Reshape Shape Slice Sqrt Squeeze Sub Transpose Unsqueeze Where";

void dropIfItIs(Node& node, const char* name, int64_t usual) {
  if (node.integer(name, usual) == usual) takeAttribute(node, name);
}

class Upgrader {
 public:
  explicit Upgrader(Draft& draft) : draft_(draft), version_(draft.operatorSet), ranks_(draft) {}

  void upgradeAll(std::vector<Node>& nodes) {
    std::vector<Node> outer = std::exchange(made_, {});
    for (Node& node : nodes) {
      for (Body& body : node.bodies) upgradeAll(body.nodes);
      const std::string place = message("the ", node.op, " \"", node.name, "\": ");
      try {
        upgrade(node);
      } catch (const Error& error) {
        fail(place, error.what());
      }
      emit(std::move(node));
    }
    nodes = std::exchange(made_, std::move(outer));
  }

 private:
  void upgrade(Node& node) {
    const std::string op = node.op;
    if (isAmong(op, kOwnOperators)) node.op = "ai.onnx." + op;
    if (op == "Scatter") node.op = "ScatterElements";
    if (op == "Scan" && version_ < 9) node.op = "Scan of operator set 8";
    if (op == "GroupNormalization" && version_ < 21) node.op = "GroupNormalization of operator set 18";
    if (op == "ConstantOfShape") fillByExpanding(node);
    if (isAmong(op, "Upsample Resize")) upgradeResize(node);
    if (isAmong(op, "LSTM GRU RNN")) upgradeActivations(node);
    if (isAmong(op, "Softmax LogSoftmax")) upgradeSoftmax(node);
    if (version_ < 7) upgradeBroadcasting(node);
    moveAttributesToInputs(node);
    if (op.starts_with("Reduce") && op != "ReduceSum") moveAxesToAttribute(node);

    if (op == "BatchNormalization") dropIfItIs(node, "spatial", 1);
    if (isAmong(op, "BatchNormalization Dropout")) takeAttribute(node, "is_test");
    if (isAmong(op, "Cast CastLike")) takeAttribute(node, "saturate");  // it concerns 8-bit floats alone
    if (op == "Split") dropIfItIs(node, "num_outputs", std::ssize(node.outputs));
    if (op == "AveragePool" && node.list("dilations").nElement() == 1) takeAttribute(node, "dilations");
  }

  /// A further node, before the one that it serves.
  Id add(const std::string& op, const Ids& inputs, const Node& served, const std::vector<Option>& attributes = {}) {
    const Id output = draft_.newValue();
    emit({op, served.name, inputs, {output}, attributes});
    return output;
  }

  Id integers(const std::vector<int64_t>& values) {
    return draft_.addConstant(fromData(values, {std::ssize(values)}), Type::Int64);
  }

  void emit(Node node) {
    if (renames(node) || folds(node)) return;
    ranks_.visit(node);
    made_.push_back(std::move(node));
  }

  /// PyTorch stores equal parameters once, and gives the others their names through Identity.
  bool renames(const Node& node) {
    const Known* x =
        node.op == "Identity" && problemsOf(node).empty() && node.gives(0) ? draft_.find(node.inputs[0]) : nullptr;
    if (x == nullptr) return false;
    Known other = *x;
    other.name = draft_.valueNames[node.outputs[0]];
    other.original = x->original != kAbsent ? x->original : node.inputs[0];
    draft_.known[node.outputs[0]] = other;
    return true;
  }

  bool folds(const Node& node) try {
    if (!isAmong(node.op, kFoldedOperators) || !node.gives(0) || !problemsOf(node).empty()) return false;
    std::vector<Tensor> inputs;
    int64_t work = 1;
    for (const Id id : node.inputs) {
      const Known* x = draft_.find(id);
      if (id != kAbsent && (x == nullptr || (x->isInitializer && isFloating(x->value.dtype())))) return false;
      inputs.push_back(x != nullptr ? x->value : Tensor());
      const int64_t count = x != nullptr ? x->value.nElement() : 1;
      if (count == 0 || count > kLargestConstant) return false;
      work = node.op == "Concat" ? work + count : work * count;
      if (work > kLargestConstant * kLargestConstant) return false;
    }
    const Tensor result = evaluate(node, inputs);
    if (result.nElement() > kLargestConstant) return false;
    const Type type = node.op == "Cast"    ? static_cast<Type>(node.integer("to", 1))
                      : node.op == "Equal" ? Type::Bool
                      : node.op == "Shape" ? Type::Int64
                                           : draft_.find(node.inputs[node.op == "Where" ? 1 : 0])->type;
    if (dtypeOfType(type) != result.dtype()) return false;
    draft_.known[node.outputs[0]] = {"", result.clone(), type};
    return true;
  } catch (const Error&) {
    return false;  // it says so when it runs, if it ever does
  }

  /// The reader made its value the second input.
  void fillByExpanding(Node& node) {
    if (node.inputs.size() == 1) node.inputs.push_back(draft_.addConstant(zeros({}), Type::Float));
    if (node.inputs.size() != 2) return;
    node.op = "Expand";
    std::swap(node.inputs[0], node.inputs[1]);
  }

  void moveAttributesToInputs(Node& node) {
    const auto place = [&](size_t input, Id id) {
      require(!node.has(input), "its input ", input, " is also given as an attribute");
      node.inputs.resize(std::max(node.inputs.size(), input + 1), kAbsent);
      node.inputs[input] = id;
    };
    const auto moveList = [&](const char* name, size_t input) {
      if (const auto list = takeAttribute(node, name)) place(input, integers(fromOption<std::vector<int64_t>>(*list)));
    };
    const auto moveNumber = [&](const char* name, size_t input) {
      if (const auto number = takeAttribute(node, name))
        place(input, draft_.addConstant(full({}, number->asNumber()), Type::Float));
    };
    if (node.op == "Slice") {
      moveList("starts", 1);
      moveList("ends", 2);
      moveList("axes", 3);
    } else if (node.op == "Pad") {
      moveList("pads", 1);
      moveNumber("value", 2);
    } else if (node.op == "Clip") {
      moveNumber("min", 1);
      moveNumber("max", 2);
    } else if (node.op == "Dropout") {
      moveNumber("ratio", 1);
    } else if (isAmong(node.op, "Squeeze Unsqueeze ReduceSum Split")) {
      moveList(node.op == "Split" ? "split" : "axes", 1);
    }
  }

  void moveAxesToAttribute(Node& node) const {
    dropIfItIs(node, "noop_with_empty_axes", 0);
    const Known* axes = draft_.find(inputOf(node, 1));
    if (axes == nullptr || node.inputs.size() != 2 || axes->value.nElement() > Shape::kMaxRank) return;
    if (axes->value.nElement() > 0)
      node.attributes.push_back(attribute("axes", Shape(std::span<const int64_t>(integersOf(axes->value)))));
    node.inputs.pop_back();
  }

  /// Before operator set 7, the second operand's dimensions start at `axis` of the first's.
  void upgradeBroadcasting(Node& node) {
    const bool broadcasts = takeAttribute(node, "broadcast").has_value();
    const bool isPerPlane = node.op == "PRelu" && draft_.rank(inputOf(node, 1)) == 1;
    const std::optional<Option> axis = broadcasts ? takeAttribute(node, "axis") : std::nullopt;
    if (!axis && !isPerPlane) return;
    const int64_t rank = draft_.rank(inputOf(node, 0)), own = draft_.rank(inputOf(node, 1));
    if (rank < 0 || own < 0) {
      draft_.unsupported.insert(node.op + " of operator set 6 on inputs whose ranks are not known");
      return;
    }
    std::vector<int64_t> added;
    const int64_t first = axis ? wrapAxis(fromOption<int64_t>(*axis), rank) : 1;
    for (int64_t d = first + own; d < rank; ++d) added.push_back(d - first);
    if (!added.empty()) node.inputs[1] = add("Unsqueeze", {node.inputs[1], integers(added)}, node);
  }

  /// Before operator set 13 it is taken over all dimensions from the axis on.
  void upgradeSoftmax(Node& node) {
    if (node.inputs.size() != 1 || !node.has(0)) return;
    const Id x = node.inputs[0];
    const int64_t axis = node.integer("axis", version_ < 13 ? 1 : -1);
    const bool isLast = axis == -1 || (draft_.rank(x) > 0 && axis == draft_.rank(x) - 1);
    if (isLast || version_ < 13) takeAttribute(node, "axis");
    if (isLast || version_ >= 13) return;
    const Id rows = add(node.op, {add("Flatten", {x}, node, {attribute("axis", axis)})}, node, node.attributes);
    node = {"Reshape", node.name, {rows, add("Shape", {x}, node)}, node.outputs, {attribute("allowzero", 1)}};
  }

  void upgradeResize(Node& node) {
    if (node.op == "Upsample" || version_ < 11) {
      if (const auto scales = takeAttribute(node, "scales"))
        node.inputs.push_back(draft_.addConstant(fromOption<Tensor>(*scales).to(DType::Float32), Type::Float));
      const Known* scales = draft_.find(inputOf(node, 1));
      const bool enlarges = node.op == "Upsample" || (scales != nullptr && min(scales->value).item() >= 1);
      if (!enlarges && node.text("mode", "nearest") == "nearest")
        draft_.unsupported.insert("Resize of operator set 10 with mode = \"nearest\", unless it surely enlarges");
      node.op = "Resize";
      node.inputs = {inputOf(node, 0), kAbsent, inputOf(node, 1)};
      node.attributes.push_back(attribute("coordinate_transformation_mode", std::string("asymmetric")));
      node.attributes.push_back(attribute("nearest_mode", std::string("floor")));
    }
    dropIfItIs(node, "antialias", 0);
    if (node.text("keep_aspect_ratio_policy", "") == "stretch") takeAttribute(node, "keep_aspect_ratio_policy");
    // The region serves only a mode that is not supported, and an empty tensor stands for none.
    for (size_t i = 1; i < node.inputs.size(); ++i) {
      const Known* x = draft_.find(node.inputs[i]);
      if (i == 1 || (x != nullptr && x->value.nElement() == 0)) node.inputs[i] = kAbsent;
    }
    // Where a scale gives no whole size, ONNX's test data and its runtimes put the last corner in different places.
    if (node.text("coordinate_transformation_mode", "") == "align_corners" && node.has(2) &&
        draft_.find(node.inputs[2]) == nullptr)
      draft_.unsupported.insert("Resize with align_corners and scales that the graph computes");
  }

  static void upgradeActivations(Node& node) {
    require(node.find("activation") == nullptr, "it has no attribute \"activation\"");
    const Option* given = node.find("activations");
    if (given == nullptr) return;
    using Names = std::vector<std::string>;
    const auto names = fromOption<Names>(*given);
    const Names usual = node.op == "LSTM"  ? Names{"Sigmoid", "Tanh", "Tanh"}
                        : node.op == "GRU" ? Names{"Sigmoid", "Tanh"}
                                           : Names{names.empty() ? "Tanh" : names[0]};
    for (size_t i = 0; i < names.size(); ++i) {
      if (names[i] != usual[i % usual.size()]) return;
    }
    takeAttribute(node, "activations");
    if (usual[0] != "Tanh" && node.op == "RNN") node.attributes.push_back(attribute("activation", usual[0]));
  }

  Draft& draft_;
  int64_t version_;
  RankFinder ranks_;
  std::vector<Node> made_;
};

}  // namespace

void upgradeNodes(Draft& draft) { Upgrader(draft).upgradeAll(draft.program.nodes); }

}  // namespace wick::nn::imported
