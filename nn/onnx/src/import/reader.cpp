// Reads ONNX's own schema into a Draft. Nothing is allocated on the word of the file alone.
#include "import/draft.h"

#include <wick/detail/file.h>

#include <onnx/onnx_pb.h>

#include <charconv>
#include <queue>

namespace wick::nn::imported {
namespace {

namespace schema = ::onnx;
using detail::Option;

constexpr uint64_t kLargestFile = INT32_MAX;
constexpr int kMostAttributes = 64;

/// Names reach terminals, in errors and printouts.
std::string withoutControls(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  return text;
}

bool isOnnxDomain(const std::string& domain) { return domain.empty() || domain == "ai.onnx"; }

std::string nameOfType(int32_t number) {
  return schema::TensorProto::DataType_IsValid(number)
             ? schema::TensorProto::DataType_Name(static_cast<schema::TensorProto::DataType>(number))
             : message("number ", number);
}

template <class T, class Field>
Tensor fromField(const Field& field, const Shape& sizes) {
  require(field.size() == sizes.nElement(), "its shape is ", sizes, ", but it has ", field.size(), " elements");
  return fromData(field.data(), field.size(), dtypeOf<T>(), sizes);
}

template <class Field>
Option listAttribute(const std::string& name, const Field& field) {
  return attribute(name, std::vector<typename Field::value_type>(field.begin(), field.end()));
}

/// As near to the file's order as can be.
void sortNodes(std::vector<Node>& nodes) {
  std::map<Id, size_t> makers;
  for (size_t i = 0; i < nodes.size(); ++i) {
    for (const Id id : nodes[i].outputs) makers[id] = i;
  }
  std::vector<std::vector<size_t>> readers(nodes.size());
  std::vector<size_t> waiting(nodes.size());
  std::priority_queue<size_t, std::vector<size_t>, std::greater<>> ready;
  for (size_t i = 0; i < nodes.size(); ++i) {
    forEachUse(nodes[i], [&](Id id) {
      if (const auto maker = makers.find(id); maker != makers.end()) {
        readers[maker->second].push_back(i);
        ++waiting[i];
      }
    });
    if (waiting[i] == 0) ready.push(i);
  }
  std::vector<Node> sorted;
  while (!ready.empty()) {
    const size_t next = ready.top();
    ready.pop();
    sorted.push_back(std::move(nodes[next]));
    for (const size_t reader : readers[next]) {
      if (--waiting[reader] == 0) ready.push(reader);
    }
  }
  for (size_t i = 0; i < nodes.size(); ++i)
    require(waiting[i] == 0, "its graph has a cycle, which the ", nodes[i].op, " \"", nodes[i].name, "\" depends on");
  nodes = std::move(sorted);
}

class ModelReader {
 public:
  explicit ModelReader(std::filesystem::path path) : path_(std::move(path)) {}

  Draft read(schema::ModelProto& model) && {
    require(model.has_graph(), "it has no graph, so it is no ONNX model");
    draft_.producer = model.producer_name();
    std::optional<int64_t> version;
    for (const schema::OperatorSetIdProto& set : model.opset_import()) {
      if (isOnnxDomain(set.domain())) version = set.version();
    }
    require(version || model.opset_import_size() > 0, "it names no operator set");
    draft_.operatorSet = version.value_or(kNewestOperatorSet);
    if (draft_.operatorSet < kOldestOperatorSet || draft_.operatorSet > kNewestOperatorSet) {
      draft_.unsupported.insert(message("operator set ", draft_.operatorSet, ": wick takes ", kOldestOperatorSet,
                                        " to ", kNewestOperatorSet));
    }

    Body graph = readGraph(*model.mutable_graph(), 0);
    require(!graph.outputs.empty(), "its graph has no outputs");
    for (size_t i = 0; i < graph.outputs.size(); ++i) {
      const schema::ValueInfoProto& output = model.graph().output(static_cast<int>(i));
      const int32_t type = output.type().tensor_type().elem_type();
      draft_.program.outputs.push_back(
          {withoutControls(output.name()), graph.outputs[i], type == 0 ? Type::Float : typeOf(type)});
    }
    draft_.program.nodes = std::move(graph.nodes);
    return std::move(draft_);
  }

 private:
  Type typeOf(int32_t number) {
    if (dtypeOfType(number)) return static_cast<Type>(number);
    draft_.unsupported.insert("the element type " + nameOfType(number));
    return Type::Float;
  }

  Id define(const std::string& name) {
    if (name.empty()) return kAbsent;
    const Id id = draft_.newValue(withoutControls(name));
    require(scopes_.back().emplace(name, id).second, "its graph makes \"", withoutControls(name), "\" twice");
    return id;
  }

  Id resolve(const std::string& name) const {
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
      if (const auto found = scope->find(name); found != scope->end()) return found->second;
    }
    fail("its graph reads \"", withoutControls(name), "\", which nothing makes");
  }

  Tensor readExternal(const schema::TensorProto& proto, DType dtype, const Shape& sizes, uint64_t bytes) {
    std::string location;
    uint64_t offset = 0, length = bytes;
    for (const schema::StringStringEntryProto& entry : proto.external_data()) {
      const std::string& text = entry.value();
      if (entry.key() == "location") location = text;
      if (entry.key() != "offset" && entry.key() != "length") continue;
      const auto read =
          std::from_chars(text.data(), text.data() + text.size(), entry.key() == "offset" ? offset : length);
      require(read.ec == std::errc() && read.ptr == text.data() + text.size(), "its ", entry.key(), " is no number");
    }
    require(length == bytes, "its shape ", sizes, " needs ", bytes, " bytes, but it has ", length);
    const std::filesystem::path path = wick::detail::fileBeside(path_, location);
    return wick::detail::readingFile(path, [&] {
      const InputFile file(path);
      require(offset <= file.size() && bytes <= file.size() - offset, "it has ", file.size(), " bytes, too few for ",
              bytes, " from offset ", offset);
      require((externalBytes_[std::filesystem::weakly_canonical(path)] += bytes) <= file.size(),
              "the tensors in it overlap");
      Tensor x = empty({static_cast<int64_t>(bytes)}, DType::UInt8);
      file.read(offset, x.data<uint8_t>(), bytes);
      return fromData(x.data<uint8_t>(), sizes.nElement(), dtype, sizes);
    });
  }

  Tensor readElements(schema::TensorProto& proto, DType dtype) {
    const Shape sizes(std::span(proto.dims().data(), proto.dims_size()));
    const auto bytes =
        static_cast<uint64_t>(Shape{sizes.nElement(), static_cast<int64_t>(elementSize(dtype))}.nElement());
    require(!proto.has_segment(), "it is stored in segments");
    if (proto.data_location() == schema::TensorProto::EXTERNAL) return readExternal(proto, dtype, sizes, bytes);
    if (proto.has_raw_data()) {
      const std::string raw = std::move(*proto.mutable_raw_data());  // so that the weights are never there twice
      require(raw.size() == bytes, "its shape ", sizes, " needs ", bytes, " bytes, but it has ", raw.size());
      return fromData(raw.data(), sizes.nElement(), dtype, sizes);
    }
    if (dtype == DType::Float32) return fromField<float>(proto.float_data(), sizes);
    if (dtype == DType::Float64) return fromField<double>(proto.double_data(), sizes);
    if (dtype == DType::Int64) return fromField<int64_t>(proto.int64_data(), sizes);
    return fromField<int32_t>(proto.int32_data(), sizes).to(dtype);
  }

  Known readTensor(schema::TensorProto& proto, const std::string& name) try {
    Known x{name, {}, typeOf(proto.data_type())};
    x.value = dtypeOfType(proto.data_type()) ? readElements(proto, dtypeOfType(x.type)) : zeros({});
    if (x.type == Type::Bool) x.value = x.value != 0;
    return x;
  } catch (const Error& error) {
    fail("the tensor \"", name, "\": ", withoutControls(error.what()));
  }

  /// Nothing if it has another form, which is then listed as not supported.
  std::optional<Known> readConstant(schema::NodeProto& node) {
    if (node.attribute_size() != 1 || node.output_size() != 1 || node.input_size() != 0) return std::nullopt;
    schema::AttributeProto& a = *node.mutable_attribute(0);
    const std::string name = withoutControls(node.output(0));
    if (a.name() == "value") return readTensor(*a.mutable_t(), name);
    if (a.name() == "value_float") return Known{name, fromData({a.f()}, {})};
    if (a.name() == "value_floats") return Known{name, fromField<float>(a.floats(), {a.floats_size()})};
    if (a.name() == "value_int") return Known{name, fromData({a.i()}, {}), Type::Int64};
    if (a.name() == "value_ints") return Known{name, fromField<int64_t>(a.ints(), {a.ints_size()}), Type::Int64};
    return std::nullopt;
  }

  void readAttribute(schema::AttributeProto& a, Node& node, int depth) {
    const std::string name = withoutControls(a.name());
    require(node.find(name) == nullptr, "a ", node.op, " has the attribute ", name, " twice");
    if (a.has_g()) {
      node.bodies.insert(name == "then_branch" ? node.bodies.begin() : node.bodies.end(),
                         readGraph(*a.mutable_g(), depth + 1));
    } else if (a.has_t() && node.op == "ConstantOfShape" && name == "value") {
      const Known filler = readTensor(*a.mutable_t(), node.name);
      require(filler.value.nElement() == 1, "the value of a ConstantOfShape must have one element");
      node.inputs.push_back(draft_.addConstant(filler.value.reshape({}), filler.type));
    } else if (a.type() == schema::AttributeProto::INT || a.has_i()) {
      node.attributes.push_back(attribute(name, a.i()));
    } else if (a.type() == schema::AttributeProto::FLOAT || a.has_f()) {
      node.attributes.push_back(attribute(name, a.f()));
    } else if (a.type() == schema::AttributeProto::STRING || a.has_s()) {
      node.attributes.push_back(attribute(name, withoutControls(a.s())));
    } else if (a.type() == schema::AttributeProto::INTS || a.ints_size() > 0) {
      node.attributes.push_back(listAttribute(name, a.ints()));
    } else if (a.floats_size() > 0) {
      node.attributes.push_back(listAttribute(name, a.floats()));
    } else if (a.strings_size() > 0) {
      for (std::string& text : *a.mutable_strings()) text = withoutControls(text);
      node.attributes.push_back(listAttribute(name, a.strings()));
    } else {
      node.attributes.push_back({.name = name});
    }
  }

  void readNode(schema::NodeProto& proto, std::vector<Node>& nodes, int depth) {
    Node node{withoutControls(isOnnxDomain(proto.domain()) ? proto.op_type() : proto.domain() + "." + proto.op_type()),
              withoutControls(proto.name())};
    for (const std::string& name : proto.output()) node.outputs.push_back(name.empty() ? kAbsent : resolve(name));
    if (node.name.empty() && node.gives(0)) node.name = draft_.valueNames[node.outputs[0]];
    if (std::optional<Known> constant = node.op == "Constant" && node.gives(0) ? readConstant(proto) : std::nullopt) {
      draft_.known[node.outputs[0]] = std::move(*constant);
      return;
    }
    for (const std::string& name : proto.input()) node.inputs.push_back(name.empty() ? kAbsent : resolve(name));
    require(proto.attribute_size() <= kMostAttributes, "a ", node.op, " has more than ", kMostAttributes,
            " attributes");
    for (schema::AttributeProto& a : *proto.mutable_attribute()) readAttribute(a, node, depth);
    nodes.push_back(std::move(node));
  }

  Port readInput(const schema::ValueInfoProto& input, Id id) {
    Port port{withoutControls(input.name()), id};
    if (!input.type().has_tensor_type()) {
      draft_.unsupported.insert("the input \"" + port.name + "\", which is no tensor");
      return port;
    }
    const schema::TypeProto::Tensor& type = input.type().tensor_type();
    port.type = typeOf(type.elem_type());
    port.hasShape = type.has_shape();
    require(type.shape().dim_size() <= Shape::kMaxRank, "the input \"", port.name, "\" has more than ", Shape::kMaxRank,
            " dimensions");
    for (const schema::TensorShapeProto::Dimension& dim : type.shape().dim()) {
      port.sizes.push_back(dim.has_dim_value() && dim.dim_value() >= 0 ? dim.dim_value() : Port::kFree);
      port.dimNames.push_back(withoutControls(dim.dim_param()));
    }
    return port;
  }

  Body readGraph(schema::GraphProto& graph, int depth) {
    require(depth <= kDeepestBody, "its graphs nest more than ", kDeepestBody, " deep");
    scopes_.emplace_back();
    for (schema::TensorProto& tensor : *graph.mutable_initializer()) {
      require(!tensor.name().empty(), "an initializer has no name");
      Known& x = draft_.known[define(tensor.name())];
      x = readTensor(tensor, withoutControls(tensor.name()));
      x.isInitializer = true;
    }
    for (const schema::SparseTensorProto& tensor : graph.sparse_initializer()) {
      draft_.unsupported.insert("sparse initializers");
      define(tensor.values().name());
    }

    Body body;
    for (const schema::ValueInfoProto& input : graph.input()) {
      require(!input.name().empty(), "an input has no name");
      // Older files list their initializers among the inputs.
      if (scopes_.back().contains(input.name()) && draft_.find(resolve(input.name())) != nullptr) continue;
      body.inputs.push_back(define(input.name()));
      if (depth == 0) draft_.program.inputs.push_back(readInput(input, body.inputs.back()));
    }
    for (const schema::NodeProto& node : graph.node()) {
      require(node.output_size() > 0, "a ", withoutControls(node.op_type()), " has no outputs");
      for (const std::string& name : node.output()) define(name);
    }
    for (schema::NodeProto& node : *graph.mutable_node()) readNode(node, body.nodes, depth);
    sortNodes(body.nodes);
    for (const schema::ValueInfoProto& output : graph.output()) body.outputs.push_back(resolve(output.name()));
    scopes_.pop_back();
    return body;
  }

  std::filesystem::path path_;
  Draft draft_;
  std::vector<std::map<std::string, Id>> scopes_;
  std::map<std::filesystem::path, uint64_t> externalBytes_;
};

void parseModel(const std::filesystem::path& path, schema::ModelProto& model) {
  const InputFile file(path);
  require(file.size() <= kLargestFile, "it has ", file.size(), " bytes, and an ONNX file holds less than 2 GiB");
  require(model.ParseFromString(file.read(0, file.size())), "it is damaged, cut short or no ONNX model");
}

}  // namespace

Draft readDraft(const std::filesystem::path& path) {
  schema::ModelProto model;
  parseModel(path, model);
  return ModelReader(path).read(model);
}

}  // namespace wick::nn::imported
