#include "import/graph/operators.h"

#include "module/options.h"

#include <algorithm>

namespace wick::nn::imported {
namespace {

using detail::Option;

/// Takes the text before the first `separator` off `rest`.
std::string_view takeUntil(std::string_view& rest, char separator) {
  const std::string_view word = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(rest.size(), word.size() + 1));
  return word;
}

bool isInteger(const Option& option) { return option.kind == Option::Kind::Integer; }

bool suits(const Option& attribute, std::string_view form) {
  if (form.empty()) return isInteger(attribute);
  if (form == ":l") {
    return attribute.kind == Option::Kind::List && attribute.items.size() <= Shape::kMaxRank &&
           std::all_of(attribute.items.begin(), attribute.items.end(), isInteger);
  }
  const bool isText = attribute.kind == Option::Kind::Text;
  if (form == ":f") {
    return isInteger(attribute) || attribute.kind == Option::Kind::Number ||
           (isText && (attribute.text == "inf" || attribute.text == "-inf" || attribute.text == "nan"));
  }
  const std::string value = isText ? attribute.text : detail::toText(attribute);
  for (form.remove_prefix(1); !form.empty();) {
    if (takeUntil(form, '|') == value) return true;
  }
  return false;
}

/// Empty if the operator takes the attribute.
std::string problemOf(const Node& node, const Option& attribute, std::string_view taken) {
  while (!taken.empty()) {
    const std::string_view word = takeUntil(taken, ' ');
    const size_t nameEnd = std::min(word.find_first_of(":="), word.size());
    if (word.substr(0, nameEnd) != attribute.name) continue;
    if (suits(attribute, word.substr(nameEnd))) return "";
    return message(node.op, " with ", attribute.name, " = ", detail::toText(attribute).substr(0, 80));
  }
  return message(node.op, " with the attribute ", attribute.name);
}

}  // namespace

const Operator* findOperator(std::string_view op) {
  static const Operators all = [] {
    Operators operators;
    for (const auto add : {addControlOperators, addElementwiseOperators, addIndexingOperators, addProductOperators,
                           addRecurrentOperators, addReductionOperators, addResamplingOperators, addShapeOperators,
                           addWindowOperators}) {
      add(operators);
    }
    return operators;
  }();
  const auto found = all.find(op);
  return found != all.end() ? &found->second : nullptr;
}

std::vector<std::string> problemsOf(const Node& node) {
  const Operator* definition = findOperator(node.op);
  if (definition == nullptr) return {"the operator " + node.op};
  std::vector<std::string> problems;
  for (const Option& attribute : node.attributes) {
    if (std::string problem = problemOf(node, attribute, definition->attributes); !problem.empty())
      problems.push_back(std::move(problem));
  }
  if (node.inputs.size() < definition->fewestInputs || node.inputs.size() > definition->mostInputs)
    problems.push_back(message(node.op, " with ", node.inputs.size(), " inputs"));
  for (size_t i = 0; i < std::min(definition->fewestInputs, node.inputs.size()); ++i) {
    if (!node.has(i)) problems.push_back(message(node.op, " without its input ", i));
  }
  if (node.outputs.empty() || node.outputs.size() > definition->mostOutputs)
    problems.push_back(message(node.op, " with ", node.outputs.size(), " outputs"));
  if (node.bodies.size() != definition->bodies)
    problems.push_back(message(node.op, " with ", node.bodies.size(), " graphs inside it"));
  return problems;
}

Tensor evaluate(Node node, const std::vector<Tensor>& inputs) {
  Tape tape;
  Frame frame{tape, {}};
  for (size_t i = 0; i < inputs.size(); ++i) {
    node.inputs[i] = inputs[i].defined() ? static_cast<Id>(i) : kAbsent;
    frame.values.push_back(inputs[i].defined() ? Var(inputs[i]) : Var());
  }
  node.outputs.clear();
  return findOperator(node.op)->run(Step(frame, node)).value();
}

void Frame::run(const std::vector<Node>& nodes) {
  for (const Node& node : nodes) {
    try {
      const Step step(*this, node);
      step.set(0, node.definition->run(step));
    } catch (const Error& error) {
      if (node.op == kLayer) throw;  // it has the layer's path
      fail(node.op, node.name.empty() ? "" : message(" \"", node.name, "\""), ": ", error.what());
    }
    for (size_t i = 0; releases && i < node.lastUses.size(); ++i) values[node.lastUses[i]] = Var();
  }
}

Step::Step(Frame& frame, const Node& node) : frame(frame), node(node) {
  const auto isOnDevice = [&](Id id) { return id != kAbsent && frame.values[id].device() == frame.device; };
  const bool hasChild = node.op == kLayer || (node.definition != nullptr && node.definition->kernel != nullptr);
  if (hasChild || std::any_of(node.inputs.begin(), node.inputs.end(), isOnDevice)) device = frame.device;
}

const Var& Step::at(size_t input) const {
  require(node.has(input), "its input ", input, " is missing");
  return frame.values[node.inputs[input]];
}

Var Step::operator[](size_t input) const {
  const Var& x = at(input);
  return x.device() == device ? x : x.to(device);
}

Integers Step::integers(size_t input) const { return node.has(input) ? integersOf(at(input).value()) : Integers(); }

void Step::set(size_t output, const Var& value) const {
  if (node.gives(output)) frame.values[node.outputs[output]] = value;
}

int64_t wrapAxis(int64_t axis, int64_t rank) {
  require(axis >= -rank && axis < rank, "there is no axis ", axis, " in ", rank, " dimensions");
  return axis < 0 ? axis + rank : axis;
}

Shape wrapAxes(std::span<const int64_t> axes, int64_t rank) {
  Shape dims;
  for (const int64_t axis : axes) {
    const int64_t dim = wrapAxis(axis, rank);
    const int64_t* place = std::lower_bound(dims.begin(), dims.end(), dim);
    require(place == dims.end() || *place != dim, "it names axis ", dim, " twice");
    dims.insert(place - dims.begin(), dim);
  }
  return dims;
}

Shape sizesBetween(const Var& x, int64_t first, int64_t end) {
  Shape sizes;
  for (int64_t d = first; d < end; ++d) sizes.push_back(x.size(d));
  return sizes;
}

Shape joined(Shape first, const Shape& second) {
  for (const int64_t size : second) first.push_back(size);
  return first;
}

Shape repeated(int64_t value, int64_t count) {
  Shape values;
  while (values.rank() < count) values.push_back(value);
  return values;
}

Tensor positionsAlong(const Var& x, int64_t dim) {
  return arange(static_cast<double>(x.size(dim)), DType::Int64, x.device())
      .view(joined({x.size(dim)}, repeated(1, x.dim() - 1 - dim)));
}

Var overPlanes(const Var& vector, const Var& x) {
  require(vector.sizes() == Shape{x.size(1)}, "an input of shape ", x.sizes(),
          " needs one value for each plane, but there are ", vector.sizes());
  return vector.reshape(joined({x.size(1)}, repeated(1, x.dim() - 2)));
}

}  // namespace wick::nn::imported
