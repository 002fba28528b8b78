// An imported graph. Its operators are ONNX's own, so most are written as they are.
#include "import/graph/imported_graph.h"
#include "rules.h"

namespace wick::nn::onnx {
namespace {

using imported::Id;
using imported::Type;

class GraphWriter {
 public:
  GraphWriter(ImportedGraph& graph, const Step& s) : graph_(graph), s_(s) {
    for (const Value& trial : s.x.trials()) trials_.push_back(graph.valuesFor(trial));
  }

  Names write() {
    const imported::Program& program = graph_.program();
    const std::vector<Wire> inputs = s_.x.tensors();
    for (size_t i = 0; i < inputs.size(); ++i) {
      const imported::Port& port = program.inputs[i];
      const bool fits =
          isFloating(inputs[i].dtype()) || (inputs[i].dtype() == dtypeOfType(port.type) && port.type != Type::Bool);
      names_[port.id] = fits ? Name(inputs[i]) : cast(inputs[i], port.type);
    }
    for (size_t i = 0; i < program.leaves.size(); ++i) {
      const Name stored = s_.constant(graph_.leaf(i));
      names_[program.leaves[i].id] = program.leaves[i].type == Type::Bool ? cast(stored, Type::Bool) : stored;
    }
    writeAll(program.nodes);
    Names outputs;
    for (const imported::Port& port : program.outputs)
      outputs.push_back(port.type == Type::Bool ? cast(names_[port.id], Type::UInt8) : names_[port.id]);
    return outputs;
  }

 private:
  Name cast(const Name& a, Type type) const {
    return s_("Cast", {a}, {{"to", static_cast<int64_t>(type == Type::Double ? Type::Float : type)}});
  }

  /// That of an absent one is empty.
  Names namesOf(const imported::Ids& ids) {
    Names names;
    for (const Id id : ids) names.push_back(names_[id]);
    return names;
  }

  void writeAll(const std::vector<imported::Node>& nodes) {
    for (const imported::Node& node : nodes) {
      const Names outputs = writeNode(node, namesOf(node.inputs));
      for (size_t i = 0; i < node.outputs.size(); ++i) {
        if (node.gives(i)) names_[node.outputs[i]] = outputs.at(i);
      }
    }
  }

  Names writeNode(const imported::Node& node, Names inputs) {
    const std::string& op = node.op;
    const bool isLater = op == "If" || node.find("activation") != nullptr ||
                         (op == "Pad" && (node.has(3) || node.text("mode", "") == "wrap")) ||
                         (op.starts_with("Reduce") && op != "ReduceSum" &&
                          (node.has(1) || node.find("noop_with_empty_axes") != nullptr));
    require(!isLater, "its ", op, " \"", node.name, "\" has a form that the export lacks");
    if (op == imported::kLayer) return {writeLayer(node, inputs[0])};
    if (op == "WrapIndices") return {cast(inputs[0], Type::Int64)};
    if (op == "Cast") return {cast(inputs[0], static_cast<Type>(node.integer("to", 1)))};
    if (op == "Attention") return {writeAttention(node, inputs)};
    if (op == "Scan") return writeScan(node, inputs);
    if (op == "Split" && !node.has(1)) inputs = {inputs[0], partLengths(node, inputs[0])};
    while (inputs.back().empty()) inputs.pop_back();
    return s_.tracer.nodeWithOutputs(node.outputs.size(), op, inputs, attributesOf(node));
  }

  static Attributes attributesOf(const imported::Node& node) {
    Attributes attributes;
    for (const detail::Option& given : node.attributes) {
      OnnxAttribute& added = attributes.emplace_back(OnnxAttribute{given.name, given.integer});
      if (node.definition->attributes.find(given.name + ":f") != std::string_view::npos) {
        added.value = given.asNumber();
      } else if (given.kind == detail::Option::Kind::Text) {
        added.value = given.text;
      } else if (given.kind == detail::Option::Kind::List) {
        added.value = node.list(given.name);
      }
    }
    return attributes;
  }

  Name writeLayer(const imported::Node& node, const Name& input) {
    Module& layer = *graph_.layerOf(node);
    // Its own rule would store the weight turned round, and so lose its name.
    if (typeid(layer) == typeid(TransposedLinear)) {
      const auto& linear = static_cast<const TransposedLinear&>(layer);
      return s_.addBias(s_("MatMul", {input, s_.constant(linear.weight)}), linear.bias);
    }
    std::vector<Value> seen;
    seen.reserve(trials_.size());
    for (const std::vector<Tensor>& values : trials_) seen.emplace_back(values[node.inputs[0]]);
    return s_.tracer.trace(layer, Wire(seen, {input}));
  }

  Name writeAttention(const imported::Node& node, const Names& inputs) const {
    const Name scores = s_.mul(s_("MatMul", {inputs[0], inputs[1]}), node.number("scale", 1));
    if (!node.has(3)) return s_("MatMul", {s_("Softmax", {scores}), inputs[2]});
    const Name weights = s_("Softmax", {s_.add(scores, inputs[3])});
    return s_("MatMul", {s_("Where", {s_("IsNaN", {weights}), s_.number(0), weights}), inputs[2]});
  }

  Names writeScan(const imported::Node& node, const Names& inputs) {
    const imported::Body& body = node.bodies[0];
    const auto sequences = inputs.end() - node.integer("num_scan_inputs", 0);
    return s_.tracer.scan({inputs.begin(), sequences}, {sequences, inputs.end()}, [&](const Names& given) {
      for (size_t i = 0; i < given.size(); ++i) names_[body.inputs[i]] = given[i];
      writeAll(body.nodes);
      return namesOf(body.outputs);
    });
  }

  /// In operator set 17, a Split without lengths must come out even.
  Name partLengths(const imported::Node& node, const Name& input) const {
    const int64_t count = std::ssize(node.outputs);
    const Name size = s_.sizeOf(input, trials_[0][node.inputs[0]].wrapDim(node.integer("axis", 0)));
    Names lengths(count, s_.div(s_.add(size, s_.integer(count - 1)), s_.integer(count)));
    lengths.back() = s_.sub(size, s_.mul(lengths[0], s_.integer(count - 1)));
    return s_.concat(lengths, 0);
  }

  ImportedGraph& graph_;
  const Step& s_;
  std::vector<std::vector<Tensor>> trials_;  // each value in each trial run
  std::map<Id, Name> names_;
};

}  // namespace

void addImportedRules(Rules& rules) {
  rules.add<ImportedGraph>([](ImportedGraph& m, const Step& s) { return GraphWriter(m, s).write(); });
}

}  // namespace wick::nn::onnx
