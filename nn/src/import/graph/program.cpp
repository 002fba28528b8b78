// A Program to and from the nested lists of an option.
#include "import/graph/program.h"

#include "module/options.h"

#include <wick/detail/message.h>
#include <wick/tensor/factories.h>

namespace wick::nn {
namespace imported {
namespace {

using detail::fromOption;
using detail::Option;
using detail::toOption;

constexpr std::array<std::string_view, 3> kRoleNames{"parameter", "buffer", "constant"};

Option recordOf(std::vector<Option> fields) { return {.kind = Option::Kind::List, .items = std::move(fields)}; }

template <class T>
Option encodeAll(const std::vector<T>& items, Option (*encode)(const T&)) {
  Option list = recordOf({});
  for (const T& item : items) list.items.push_back(encode(item));
  return list;
}

const std::vector<Option>& itemsOf(const Option& list, const char* what, size_t fewest = 0, size_t most = SIZE_MAX) {
  require(list.kind == Option::Kind::List, what, " must be a list");
  require(list.items.size() >= fewest && list.items.size() <= most, what, " cannot have ", list.items.size(),
          " entries");
  return list.items;
}

template <class T>
std::vector<T> decodeAll(const Option& list, const char* what, T (*decode)(const Option&)) {
  std::vector<T> items;
  for (const Option& item : itemsOf(list, what)) items.push_back(decode(item));
  return items;
}

Type decodeType(const Option& option) {
  const auto number = fromOption<int64_t>(option);
  require(dtypeOfType(number).has_value(), "there is no element type ", number);
  return static_cast<Type>(number);
}

Option encodePort(const Port& port) {
  Option record = recordOf({toOption(port.name), toOption(port.id), toOption(port.type)});
  if (!port.hasShape) return record;
  Option& dims = record.items.emplace_back(recordOf({}));
  for (int64_t d = 0; d < port.sizes.rank(); ++d)
    dims.items.push_back(port.sizes[d] == Port::kFree ? toOption(port.dimNames[d]) : toOption(port.sizes[d]));
  return record;
}

Port decodePort(const Option& record) {
  const auto& fields = itemsOf(record, "an input or output", 3, 4);
  Port port{fields[0].asText(), fromOption<Id>(fields[1]), decodeType(fields[2]), fields.size() == 4};
  if (!port.hasShape) return port;
  for (const Option& dim : itemsOf(fields[3], "a shape")) {
    port.sizes.push_back(dim.kind == Option::Kind::Text ? Port::kFree : dim.asInteger(0, INT64_MAX));
    port.dimNames.push_back(dim.text);
  }
  return port;
}

Option encodeLeaf(const Leaf& leaf) {
  Option record =
      recordOf({toOption(leaf.name), toOption(leaf.id), toOption(leaf.type),
                toOption(std::string(kRoleNames.at(static_cast<size_t>(leaf.role)))), toOption(leaf.sizes)});
  if (leaf.role != Leaf::Role::Constant) return record;
  record.items.push_back(isFloating(leaf.value.dtype()) ? toOption(leaf.value.reshape({leaf.sizes.nElement()}))
                                                        : toOption(integersOf(leaf.value)));
  return record;
}

Leaf decodeLeaf(const Option& record) {
  const auto& fields = itemsOf(record, "a tensor", 5, 6);
  const size_t role = std::find(kRoleNames.begin(), kRoleNames.end(), fields[3].asText()) - kRoleNames.begin();
  require(role < kRoleNames.size(), "a tensor cannot be a ", detail::toText(fields[3]));
  Leaf leaf{fields[0].asText(), fromOption<Id>(fields[1]), decodeType(fields[2]), static_cast<Leaf::Role>(role),
            fromOption<Shape>(fields[4])};
  require((leaf.role == Leaf::Role::Constant) == (fields.size() == 6), "constants, and only those, list their values");
  if (leaf.role != Leaf::Role::Constant) return leaf;
  const DType dtype = dtypeOfType(leaf.type);
  leaf.value = (isFloating(dtype) ? fromData(fromOption<std::vector<double>>(fields[5]), leaf.sizes)
                                  : fromData(fromOption<std::vector<int64_t>>(fields[5]), leaf.sizes))
                   .to(dtype);
  return leaf;
}

Option encodeAttribute(const Option& attribute) { return recordOf({toOption(attribute.name), attribute}); }

Option decodeAttribute(const Option& record) {
  const auto& fields = itemsOf(record, "an attribute", 2, 2);
  Option attribute = fields[1];
  attribute.name = fields[0].asText();
  return attribute;
}

Option encodeNode(const Node& node);
Node decodeNode(const Option& record);

Option encodeBody(const Body& body) {
  return recordOf({toOption(body.inputs), toOption(body.outputs), encodeAll(body.nodes, encodeNode)});
}

Body decodeBody(const Option& record) {
  const auto& fields = itemsOf(record, "a body", 3, 3);
  return {fromOption<Ids>(fields[0]), fromOption<Ids>(fields[1]), decodeAll(fields[2], "the nodes", decodeNode)};
}

Option encodeNode(const Node& node) {
  Option record = recordOf({toOption(node.op), toOption(node.name), toOption(node.inputs), toOption(node.outputs),
                            encodeAll(node.attributes, encodeAttribute)});
  if (!node.bodies.empty()) record.items.push_back(encodeAll(node.bodies, encodeBody));
  return record;
}

Node decodeNode(const Option& record) {
  const auto& fields = itemsOf(record, "a node", 5, 6);
  Node node{fields[0].asText(), fields[1].asText(), fromOption<Ids>(fields[2]), fromOption<Ids>(fields[3]),
            decodeAll(fields[4], "the attributes", decodeAttribute)};
  if (fields.size() == 6) node.bodies = decodeAll(fields[5], "the bodies", decodeBody);
  return node;
}

}  // namespace

std::optional<DType> dtypeOfType(int64_t number) {
  switch (number) {
    case static_cast<int64_t>(Type::Float): return DType::Float32;
    case static_cast<int64_t>(Type::Double): return DType::Float64;
    case static_cast<int64_t>(Type::Int32): return DType::Int32;
    case static_cast<int64_t>(Type::Int64): return DType::Int64;
    case static_cast<int64_t>(Type::UInt8):
    case static_cast<int64_t>(Type::Bool): return DType::UInt8;
    default: return std::nullopt;
  }
}

Integers integersOf(const Tensor& x) {
  Integers values(x.nElement());
  x.copyTo(values);
  return values;
}

const Option* Node::find(std::string_view attribute) const { return findOption(attributes, attribute); }

int64_t Node::integer(std::string_view attribute, int64_t otherwise) const {
  const Option* found = find(attribute);
  return found != nullptr ? fromOption<int64_t>(*found) : otherwise;
}

double Node::number(std::string_view attribute, double otherwise) const {
  const Option* found = find(attribute);
  return found != nullptr ? found->asNumber() : otherwise;
}

std::string_view Node::text(std::string_view attribute, std::string_view otherwise) const {
  const Option* found = find(attribute);
  require(found == nullptr || found->kind == Option::Kind::Text, "\"", attribute, "\" must be text");
  return found != nullptr ? found->text : otherwise;
}

Shape Node::list(std::string_view attribute, const Shape& otherwise) const {
  const Option* found = find(attribute);
  if (found == nullptr) return otherwise;
  require(found->kind == Option::Kind::List && found->items.size() <= Shape::kMaxRank, "\"", attribute,
          "\" must be a list of at most ", Shape::kMaxRank, " integers");
  Shape values;
  for (const Option& item : found->items) values.push_back(fromOption<int64_t>(item));
  return values;
}

std::string shapeText(const Port& port) {
  if (!port.hasShape) return "of any shape";
  std::string text;
  for (int64_t d = 0; d < port.sizes.rank(); ++d) {
    const std::string& name = port.dimNames[d];
    text += message(d > 0 ? ", " : "", port.sizes[d] != Port::kFree ? message(port.sizes[d])
                                       : name.empty()               ? "?"
                                                                    : name);
  }
  return "(" + text + ")";
}

}  // namespace imported

template <>
detail::Option detail::toOption(const imported::ProgramPtr& value) {
  using namespace imported;
  return recordOf({encodeAll(value->inputs, encodePort), encodeAll(value->outputs, encodePort),
                   encodeAll(value->leaves, encodeLeaf), encodeAll(value->nodes, encodeNode), toOption(value->names)});
}

template <>
imported::ProgramPtr detail::fromOption(const Option& option) {
  using namespace imported;
  const auto& fields = itemsOf(option, "the program", 5, 5);
  return std::make_shared<Program>(
      Program{decodeAll(fields[0], "the inputs", decodePort), decodeAll(fields[1], "the outputs", decodePort),
              decodeAll(fields[2], "the tensors", decodeLeaf), decodeAll(fields[3], "the nodes", decodeNode),
              fromOption<std::vector<std::vector<std::string>>>(fields[4])});
}

}  // namespace wick::nn
