// Fills in ONNX's own schema, and writes it.
#include "graph.h"

#include <wick/detail/file.h>
#include <wick/detail/message.h>
#include <wick/tensor/factories.h>

#include <onnx/onnx_pb.h>

#include <bit>

namespace wick::nn::onnx {
namespace {

namespace schema = ::onnx;

constexpr int64_t kIrVersion = 8;  // the oldest that has kOperatorSet
constexpr uint64_t kLargestMessage = INT32_MAX;

static_assert(std::endian::native == std::endian::little, "ONNX's raw data is little-endian");

void fill(schema::ValueInfoProto& to, const Port& port) {
  to.set_name(port.name);
  schema::TypeProto::Tensor& type = *to.mutable_type()->mutable_tensor_type();
  type.set_elem_type(static_cast<int32_t>(elementType(port.dtype)));
  if (!port.hasShape) return;
  schema::TensorShapeProto& shape = *type.mutable_shape();
  for (const Port::Dim& dim : port.dims) {
    if (const auto* size = std::get_if<int64_t>(&dim)) {
      shape.add_dim()->set_dim_value(*size);
    } else {
      shape.add_dim()->set_dim_param(std::get<std::string>(dim));
    }
  }
}

void fill(schema::AttributeProto& to, const OnnxAttribute& attribute) {
  to.set_name(attribute.name);
  if (const auto* integer = std::get_if<int64_t>(&attribute.value)) {
    to.set_type(schema::AttributeProto::INT);
    to.set_i(*integer);
  } else if (const auto* number = std::get_if<double>(&attribute.value)) {
    to.set_type(schema::AttributeProto::FLOAT);
    to.set_f(static_cast<float>(*number));
  } else if (const auto* text = std::get_if<std::string>(&attribute.value)) {
    to.set_type(schema::AttributeProto::STRING);
    to.set_s(*text);
  } else {
    to.set_type(schema::AttributeProto::INTS);
    for (const int64_t item : std::get<Shape>(attribute.value)) to.add_ints(item);
  }
}

void fill(schema::GraphProto& to, const Body& graph) {
  to.set_name(graph.name);
  for (const Port& port : graph.inputs) fill(*to.add_input(), port);
  for (const Port& port : graph.outputs) fill(*to.add_output(), port);
  for (const Node& node : graph.nodes) {
    schema::NodeProto& added = *to.add_node();
    added.set_name(node.outputs[0]);
    added.set_op_type(node.op);
    for (const Name& name : node.inputs) added.add_input(name);
    for (const Name& name : node.outputs) added.add_output(name);
    for (const OnnxAttribute& attribute : node.attributes) fill(*added.add_attribute(), attribute);
    if (node.body == nullptr) continue;
    schema::AttributeProto& body = *added.add_attribute();
    body.set_name("body");
    body.set_type(schema::AttributeProto::GRAPH);
    fill(*body.mutable_g(), *node.body);
  }
}

uint64_t bytesOf(const Tensor& x) { return x.nElement() * elementSize(x.dtype()); }

void fill(schema::TensorProto& to, const Constant& constant) {
  const Tensor& x = constant.value;
  to.set_name(constant.name);
  to.set_data_type(static_cast<int32_t>(elementType(x.dtype())));
  for (const int64_t size : x.sizes()) to.add_dims(size);
  std::vector<char> bytes(bytesOf(x));
  if (!bytes.empty()) fromBlob(bytes.data(), x.dtype(), x.sizes()).copy(x);
  to.mutable_raw_data()->assign(bytes.begin(), bytes.end());
}

void requireFits(uint64_t bytes) {
  require(bytes <= kLargestMessage, "it needs ", bytes, " bytes, and an ONNX file holds less than 2 GiB");
}

}  // namespace

int64_t elementType(DType dtype) {
  switch (dtype) {
    case DType::Int64: return schema::TensorProto::INT64;
    case DType::Int32: return schema::TensorProto::INT32;
    case DType::UInt8: return schema::TensorProto::UINT8;
    default: return schema::TensorProto::FLOAT;
  }
}

void writeModel(const Body& graph, const std::vector<Constant>& constants, const std::filesystem::path& path) {
  uint64_t bytes = 0;
  for (const Constant& constant : constants) bytes += bytesOf(constant.value);
  requireFits(bytes);

  schema::ModelProto model;
  model.set_ir_version(kIrVersion);
  model.set_producer_name("wick");
  model.set_producer_version(WICK_VERSION);
  schema::OperatorSetIdProto& operators = *model.add_opset_import();
  operators.set_domain("");
  operators.set_version(kOperatorSet);
  fill(*model.mutable_graph(), graph);
  for (const Constant& constant : constants) fill(*model.mutable_graph()->add_initializer(), constant);
  requireFits(model.ByteSizeLong());

  const std::string encoded = model.SerializeAsString();
  OutputFile file(path);
  file.write(encoded.data(), encoded.size());
  file.commit();
}

}  // namespace wick::nn::onnx
