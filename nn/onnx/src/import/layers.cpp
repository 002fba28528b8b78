// Which of wick's layers stands for a node. A node that none suits stays an operator.
#include "import/ranks.h"

#include <wick/nn/all.h>
#include <wick/nn/finetuning.h>

#include <cmath>

namespace wick::nn::imported {
namespace {

template <class T, class... Arguments>
ModulePtr layer(const Arguments&... arguments) {
  return ModulePtr(static_cast<Module*>(new T(arguments...)));
}

/// The window of a node, if a layer can have it: in two or three dimensions, with the same padding on both sides.
std::optional<kernels::Window> evenWindow(const Node& node, const Shape& size) {
  const int64_t rank = size.rank();
  const std::string_view autoPad = node.text("auto_pad", "NOTSET");
  if (rank < 2 || rank > 3 || autoPad.starts_with("SAME") || node.list("kernel_shape", size) != size)
    return std::nullopt;
  const Shape pads = autoPad == "NOTSET" ? node.list("pads", repeated(0, 2 * rank)) : repeated(0, 2 * rank);
  if (pads.rank() != 2 * rank || !std::equal(pads.begin(), pads.begin() + rank, pads.begin() + rank))
    return std::nullopt;
  const kernels::Window w{size, node.list("strides", repeated(1, rank)), std::span(pads.begin(), rank),
                          node.integer("ceil_mode", 0) != 0, node.list("dilations", repeated(1, rank))};
  for (const Shape* list : {&w.size, &w.stride, &w.padding, &w.dilation}) {
    if (list->rank() != rank || *std::max_element(list->begin(), list->end()) > kLongest) return std::nullopt;
  }
  return w;
}

bool isDilated(const kernels::Window& w) { return w.dilation != repeated(1, w.size.rank()); }

// The constructors take time, width and height, and a tensor has time, height and width.

ModulePtr convolutionLayer(int64_t in, int64_t out, const kernels::Window& w, int64_t groups) {
  const Shape &k = w.size, &d = w.stride, &p = w.padding, &e = w.dilation;
  if (k.rank() == 2) {
    return isDilated(w)
               ? layer<SpatialDilatedConvolution>(in, out, k[1], k[0], d[1], d[0], p[1], p[0], e[1], e[0], groups)
               : layer<SpatialConvolution>(in, out, k[1], k[0], d[1], d[0], p[1], p[0], groups);
  }
  return isDilated(w)
             ? layer<VolumetricDilatedConvolution>(in, out, k[0], k[2], k[1], d[0], d[2], d[1], p[0], p[2], p[1], e[0],
                                                   e[2], e[1], groups)
             : layer<VolumetricConvolution>(in, out, k[0], k[2], k[1], d[0], d[2], d[1], p[0], p[2], p[1], groups);
}

ModulePtr fullConvolutionLayer(int64_t in, int64_t out, const kernels::Window& w, const Shape& a, int64_t groups) {
  const Shape &k = w.size, &d = w.stride, &p = w.padding;
  if (isDilated(w) || a.rank() != k.rank() || !std::equal(a.begin(), a.end(), d.begin(), std::less())) return nullptr;
  if (k.rank() == 2)
    return layer<SpatialFullConvolution>(in, out, k[1], k[0], d[1], d[0], p[1], p[0], a[1], a[0], groups);
  return layer<VolumetricFullConvolution>(in, out, k[0], k[2], k[1], d[0], d[2], d[1], p[0], p[2], p[1], a[0], a[2],
                                          a[1], groups);
}

template <class Spatial, class Volumetric>
ModulePtr poolingLayer(const Node& node) {
  const std::optional<kernels::Window> w = evenWindow(node, node.list("kernel_shape"));
  if (!w || isDilated(*w)) return nullptr;
  const Shape &k = w->size, &d = w->stride, &p = w->padding;
  if (!std::equal(p.begin(), p.end(), k.begin(), [](int64_t pad, int64_t size) { return pad <= size / 2; }))
    return nullptr;
  const auto finish = [&](auto pooling) {
    pooling.ceil_mode = w->ceilMode;
    if constexpr (requires { pooling.count_include_pad; })
      pooling.count_include_pad = node.integer("count_include_pad", 0) != 0;
    return layer<decltype(pooling)>(pooling);
  };
  return k.rank() == 2 ? finish(Spatial(k[1], k[0], d[1], d[0], p[1], p[0]))
                       : finish(Volumetric(k[0], k[2], k[1], d[0], d[2], d[1], p[0], p[2], p[1]));
}

/// These are no operators, so whatever keeps one from being a layer is listed as not supported.
ModulePtr activationLayer(Node& node, int64_t rank) {
  const auto number = [&](const char* name, double usual) {
    const std::optional<detail::Option> given = takeAttribute(node, name);
    return given ? given->asNumber() : usual;
  };
  const std::string& op = node.op;
  if (op == "Relu") return layer<ReLU>();
  if (op == "Sigmoid") return layer<Sigmoid>();
  if (op == "Tanh") return layer<Tanh>();
  if (op == "Softplus") return layer<SoftPlus>();
  if (op == "Softsign") return layer<SoftSign>();
  if (op == "SiLU") return layer<SiLU>();
  if (op == "Mish") return layer<Mish>();
  if (op == "HardSwish") return layer<Hardswish>();
  if (op == "Elu") return layer<ELU>(number("alpha", 1));
  if (op == "LeakyRelu") return layer<LeakyReLU>(number("alpha", 0.01));
  if (op == "ThresholdedRelu") return layer<Threshold>(number("alpha", 1), 0.0);
  if (op == "Gelu") {
    const std::optional<detail::Option> given = takeAttribute(node, "approximate");
    return layer<GELU>(given ? given->asText() : "none");
  }
  // With an even size, ONNX's window leans the other way.
  if (op != "LRN" || rank != 4 || node.integer("size", 0) % 2 == 0) return nullptr;
  const auto size = detail::fromOption<int64_t>(*takeAttribute(node, "size"));
  return layer<SpatialCrossMapLRN>(size, number("alpha", 1e-4), number("beta", 0.75), number("bias", 1));
}

class LayerChooser {
 public:
  explicit LayerChooser(Draft& draft) : draft_(draft) {}

  void chooseAll(std::vector<Node>& nodes) {
    std::vector<Node> outer = std::exchange(made_, {});
    for (Node& node : nodes) {
      for (Body& body : node.bodies) chooseAll(body.nodes);
      try {
        choose(node);
      } catch (const Error& error) {
        fail("the ", node.op, " \"", node.name, "\": ", error.what());
      }
      made_.push_back(std::move(node));
    }
    nodes = std::exchange(made_, std::move(outer));
  }

 private:
  void choose(Node& node) {
    if (node.outputs.size() != 1 || !node.has(0) || !node.bodies.empty()) return;
    const std::string op = node.op;
    if (op == "Linear") return chooseLinear(node);
    if (op == "Dropout") return chooseDropout(node);
    if (op == "BatchNormalization") return chooseBatchNormalization(node);
    if (op == "GroupNormalization" && node.inputs.size() == 3 && node.integer("num_groups", 0) > 0)
      return chooseGroupNorm(node, node.integer("num_groups", 0));
    if (findOperator(op) == nullptr && node.inputs.size() == 1) {
      const ModulePtr activation = activationLayer(node, draft_.rank(node.inputs[0]));
      for (const detail::Option& left : node.attributes) {
        if (activation != nullptr) draft_.unsupported.insert(op + " with the attribute " + left.name);
      }
      return become(node, {activation});
    }
    if (!problemsOf(node).empty()) return;
    if (op == "Conv" || op == "ConvTranspose") return chooseConvolution(node);
    if (op == "LayerNormalization") return chooseLayerNorm(node);
    if (op == "InstanceNormalization") return chooseGroupNorm(node, 0);
    if (op == "Gather") return chooseLookup(node);
    become(node, {plainLayer(node)});
  }

  /// Nothing happens without a module.
  void become(Node& node, DraftLayer chosen) {
    if (chosen.module == nullptr) return;
    std::erase_if(chosen.slots, [](const auto& slot) { return slot.second == kAbsent; });
    node = {std::string(kLayer), node.name, {node.inputs[0]}, node.outputs};
    node.child = draft_.layers.size();
    draft_.layers.push_back(std::move(chosen));
  }

  Id add(const std::string& op, const Node& served, const Ids& inputs,
         const std::vector<detail::Option>& attributes = {}) {
    return made_.emplace_back(Node{op, served.name, inputs, {draft_.newValue()}, attributes}).outputs[0];
  }

  bool isWeightLike(Id id, const Shape& sizes, DType dtype) const {
    const Tensor x = draft_.weight(id);
    return x.defined() && x.sizes() == sizes && x.dtype() == dtype;
  }

  /// Whether it is not trained, and holds nothing but `value`.
  bool isAll(Id id, double value) const {
    const Known* x = draft_.find(id);
    return x != nullptr && x->role != Leaf::Role::Parameter && x->value.nElement() > 0 &&
           min(x->value).item() == value && max(x->value).item() == value;
  }

  /// Whether inputs 1 and 2 of a normalisation are weights of this shape. Nothing if they are neither that, nor 1 and
  /// 0.
  std::optional<bool> isAffine(const Node& node, const Shape& sizes) const {
    const Known* scale = draft_.find(inputOf(node, 1));
    if (scale == nullptr || scale->value.sizes() != sizes || sizes.nElement() == 0) return std::nullopt;
    const DType dtype = scale->value.dtype();
    if (isWeightLike(node.inputs[1], sizes, dtype) && isWeightLike(inputOf(node, 2), sizes, dtype)) return true;
    if (isAll(node.inputs[1], 1) && (!node.has(2) || isAll(node.inputs[2], 0))) return false;
    return std::nullopt;
  }

  static DraftLayer withWeights(const ModulePtr& module, const Node& node, bool hasThem = true) {
    if (!hasThem) return {module};
    return {module, {{"weight", inputOf(node, 1)}, {"bias", inputOf(node, 2)}}};
  }

  void chooseLinear(Node& node) {
    const Tensor w = draft_.weight(node.inputs[1]);
    become(node,
           withWeights(node.integer("transposed", 0) != 0 ? layer<TransposedLinear>(w.size(0), w.size(1), node.has(2))
                                                          : layer<Linear>(w.size(1), w.size(0), node.has(2)),
                       node));
  }

  void chooseConvolution(Node& node) {
    const Tensor w = draft_.weight(node.inputs[1]);
    const int64_t groups = node.integer("group", 1);
    if (!w.defined() || w.dim() < 4 || groups < 1 || groups > w.size(0) || node.find("output_shape") != nullptr) return;
    const std::optional<kernels::Window> window = evenWindow(node, std::span(w.sizes().begin() + 2, w.sizes().end()));
    const bool isFull = node.op == "ConvTranspose";
    const int64_t in = isFull ? w.size(0) : w.size(1) * groups, out = isFull ? w.size(1) * groups : w.size(0);
    if (isAll(inputOf(node, 2), 0)) node.inputs.pop_back();
    if (!window || (node.has(2) && !isWeightLike(node.inputs[2], {out}, w.dtype()))) return;
    const Shape adjustment = node.list("output_padding", repeated(0, w.dim() - 2));
    become(node, withWeights(isFull ? fullConvolutionLayer(in, out, *window, adjustment, groups)
                                    : convolutionLayer(in, out, *window, groups),
                             node));
  }

  /// The module's mode decides whether it trains, whatever the node says.
  void chooseBatchNormalization(Node& node) {
    Node inEvaluation = node;
    takeAttribute(inEvaluation, "training_mode");
    const Known *mean = draft_.find(inputOf(node, 3)), *variance = draft_.find(inputOf(node, 4));
    if (!problemsOf(inEvaluation).empty() || mean == nullptr || variance == nullptr || mean->value.dim() != 1 ||
        variance->value.sizes() != mean->value.sizes() || !isFloating(mean->value.dtype()) ||
        variance->type != mean->type) {
      return;
    }
    const std::optional<bool> affine = isAffine(node, mean->value.sizes());
    if (!affine) return;
    const int64_t planes = mean->value.size(0), rank = draft_.rank(node.inputs[0]);
    const double eps = node.number("epsilon", 1e-5), momentum = 1 - node.number("momentum", 0.9);
    DraftLayer chosen = withWeights(rank == 2   ? layer<BatchNormalization>(planes, eps, momentum, *affine)
                                    : rank == 5 ? layer<VolumetricBatchNormalization>(planes, eps, momentum, *affine)
                                                : layer<SpatialBatchNormalization>(planes, eps, momentum, *affine),
                                    node, *affine);
    chosen.slots.insert(chosen.slots.end(), {{"running_mean", node.inputs[3]}, {"running_var", node.inputs[4]}});
    if (rank == 2 || rank == 4 || rank == 5) return become(node, chosen);

    // Any other input is normalised as images of one column.
    const Id x = node.inputs[0];
    const Id asImages = draft_.addConstant(fromData<int64_t>({0, 0, -1, 1}, {4}), Type::Int64);
    Node inner{"", node.name, {add("Reshape", node, {x, asImages})}, {draft_.newValue()}};
    become(inner, chosen);
    made_.push_back(inner);
    node = {"Reshape", node.name, {inner.outputs[0], add("Shape", node, {x})}, node.outputs};
  }

  void chooseLayerNorm(Node& node) {
    const Known* scale = draft_.find(node.inputs[1]);
    if (scale == nullptr) return;
    const Shape& sizes = scale->value.sizes();
    const int64_t axis = node.integer("axis", -1), rank = draft_.rank(node.inputs[0]);
    const bool isOverAll = axis == -sizes.rank() || (axis >= 0 && rank >= 0 && axis == rank - sizes.rank());
    const bool mayBroadcast = sizes.empty() || std::count(sizes.begin(), sizes.end(), 1) > 0;
    if (const std::optional<bool> affine = isAffine(node, sizes); affine && isOverAll && !mayBroadcast)
      become(node, withWeights(layer<LayerNorm>(sizes, node.number("epsilon", 1e-5), *affine), node, *affine));
  }

  /// With 0 groups it is an instance normalisation.
  void chooseGroupNorm(Node& node, int64_t groups) {
    const Known* scale = draft_.find(node.inputs[1]);
    if (scale == nullptr || scale->value.dim() != 1) return;
    const int64_t planes = scale->value.size(0);
    if (const std::optional<bool> affine = isAffine(node, {planes})) {
      const double eps = node.number("epsilon", 1e-5);
      become(node, withWeights(groups > 0 ? layer<GroupNorm>(groups, planes, eps, *affine)
                                          : layer<InstanceNorm>(planes, eps, 0.1, *affine),
                               node, *affine));
    }
  }

  void chooseLookup(Node& node) {
    const Id table = node.inputs[0];
    const Tensor w = draft_.weight(table);
    if (!w.defined() || w.dim() != 2 || node.integer("axis", 0) != 0 || draft_.find(node.inputs[1]) != nullptr) return;
    node.inputs = {add("WrapIndices", node, {node.inputs[1]}, {attribute("size", w.size(0))})};
    become(node, {layer<LookupTable>(w.size(0), w.size(1)), {{"weight", table}}});
  }

  /// As for a batch normalisation, the module's mode decides whether it drops.
  void chooseDropout(Node& node) {
    if (node.has(2) && !draft_.number(node.inputs[2])) return;
    const std::optional<double> share = node.has(1) ? draft_.number(node.inputs[1]) : 0.5;
    if (share) return become(node, {layer<Dropout>(*share)});
    if (!node.has(2) || draft_.number(node.inputs[2]) == 0.0)
      node = {"Identity", node.name, {node.inputs[0]}, node.outputs};
  }

  /// One without parameters, or null.
  ModulePtr plainLayer(const Node& node) const {
    const std::string& op = node.op;
    const int64_t rank = draft_.rank(node.inputs[0]);
    const auto isIntegers = [&](const Port& port) {
      return port.id == node.inputs[0] && !isFloating(dtypeOfType(port.type));
    };
    if (op == "MaxPool" && std::none_of(draft_.program.inputs.begin(), draft_.program.inputs.end(), isIntegers))
      return poolingLayer<SpatialMaxPooling, VolumetricMaxPooling>(node);
    if (op == "AveragePool") return poolingLayer<SpatialAveragePooling, VolumetricAveragePooling>(node);
    if (op == "Softmax" && node.integer("axis", -1) == -1) return layer<SoftMax>();
    if (op == "LogSoftmax" && node.integer("axis", -1) == -1) return layer<LogSoftMax>();
    if (op == "Flatten" && rank >= 2 && node.integer("axis", 1) == 1) return layer<Flatten>();
    if (rank == 4 && (op == "GlobalAveragePool" || (op == "ReduceMean" && isOverImages(node))))
      return layer<SpatialAdaptiveAveragePooling>(1, 1);
    const auto isAbout = [&](const char* name, double usual, double wanted) {
      return static_cast<float>(node.number(name, usual)) == static_cast<float>(wanted);
    };
    if (op == "HardSigmoid" && isAbout("alpha", 0.2, 1.0 / 6) && isAbout("beta", 0.5, 0.5)) return layer<Hardsigmoid>();
    if (op == "Selu" && node.attributes.empty()) return layer<SELU>();
    if (op == "Clip") return clampingLayer(node);
    return op == "Resize" && rank == 4 ? enlargingLayer(node) : nullptr;
  }

  static bool isOverImages(const Node& node) {
    Shape axes = node.list("axes");
    for (int64_t& axis : axes) axis = axis < 0 ? axis + 4 : axis;
    return !node.has(1) && node.integer("keepdims", 1) != 0 && (axes == Shape{2, 3} || axes == Shape{3, 2});
  }

  ModulePtr clampingLayer(const Node& node) const {
    const std::optional<double> low = draft_.number(inputOf(node, 1)), high = draft_.number(inputOf(node, 2));
    if (!low || !high || !(*low < *high) || !isFloating(draft_.find(node.inputs[1])->value.dtype())) return nullptr;
    return *low == 0 && *high == 6 ? layer<ReLU6>() : layer<HardTanh>(*low, *high);
  }

  ModulePtr enlargingLayer(const Node& node) const {
    const Known* given = draft_.find(inputOf(node, 2));
    if (given == nullptr || node.has(3) || given->value.sizes() != Shape{4}) return nullptr;
    const Tensor& scales = given->value;
    const double scale = scales.at({2});
    if (scales.at({0}) != 1 || scales.at({1}) != 1 || scales.at({3}) != scale || scale != std::trunc(scale) ||
        scale < 1 || scale > kLongest) {
      return nullptr;
    }
    const std::string_view mode = node.text("mode", "nearest"),
                           coordinates = node.text("coordinate_transformation_mode", "");
    if (mode == "linear" && coordinates == "align_corners")
      return layer<SpatialUpSamplingBilinear>(static_cast<int64_t>(scale));
    if (mode == "linear" && (coordinates.empty() || coordinates.ends_with("half_pixel")))
      return layer<UpsampleBy>(std::vector{scale, scale}, std::string("bilinear"));
    const bool repeats = mode == "nearest" && coordinates == "asymmetric" && node.text("nearest_mode", "") == "floor";
    return repeats ? layer<SpatialUpSamplingNearest>(static_cast<int64_t>(scale)) : nullptr;
  }

  Draft& draft_;
  std::vector<Node> made_;
};

}  // namespace

void chooseLayers(Draft& draft) {
  // The file's tensors take the place of the layers' own, so those are neither drawn nor given memory.
  const SkipInitialization skip;
  LayerChooser(draft).chooseAll(draft.program.nodes);
}

}  // namespace wick::nn::imported
