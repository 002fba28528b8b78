#include "classifier.h"

#if WICK_ONNX
#include <wick/nn/onnx.h>
#endif

namespace examples {
namespace {

using namespace wick;

nn::ModulePtr importGraph(const std::filesystem::path& path) {
#if WICK_ONNX
  nn::ModulePtr graph = nn::importOnnx(path);
  graph->to(DType::Float32);
  return graph;
#else
  throw Error("cannot read " + path.string() + ": this wick was built without ONNX. Build it with -DWICK_ONNX=ON.");
#endif
}

/// The graph's first output, with a row for each image.
nn::ModulePtr withRows(const nn::ModulePtr& graph, const Tensor& images) {
  auto net = std::make_shared<nn::Sequential>(graph);
  if (graph->predict(images).isTable()) net->add(nn::SelectTable(0));
  net->add(nn::Flatten());
  return net;
}

/// A copy in which the last layer of one of these types does nothing. `taken` becomes that layer, or null.
nn::ModulePtr withoutLast(const nn::Module& net, const std::string& type, const std::string& other,
                          nn::ModulePtr& taken) {
  nn::ModulePtr copy = net.sharedClone();
  const nn::Module* last = nullptr;
  for (const nn::Module* layer : copy->listModules()) {
    if (layer->typeName() == type || layer->typeName() == other) last = layer;
  }
  taken = nullptr;
  copy->replace([&](const nn::ModulePtr& layer) -> nn::ModulePtr {
    if (layer.get() != last) return nullptr;
    taken = layer;
    return std::make_shared<nn::Identity>();
  });
  return copy;
}

/// Whether `head` after `trunk` gives these results, which shows that nothing else came after it.
bool endsWith(nn::Module& trunk, const nn::ModulePtr& head, const Tensor& images, const Tensor& results) try {
  if (head == nullptr) return false;
  const Tensor found = head->predict(trunk.predict(images));
  return found.sizes() == results.sizes() && max(abs(found - results)).item() <= 1e-5 * max(abs(results)).item();
} catch (const Error&) {
  return false;  // what follows the layer needs its result's shape
}

nn::Linear linearWith(const Tensor& weight, const Tensor& bias) {
  nn::Linear layer(weight.size(1), weight.size(0));
  layer.weight.copy(weight);
  layer.bias.copy(bias.defined() ? bias : zeros({}));
  return layer;
}

}  // namespace

bool isOnnx(const std::filesystem::path& path) { return path.extension() == ".onnx" || path.extension() == ".ONNX"; }

ImageFormat imageFormatOf(const nn::Module& net) {
  const nn::InputForm form = net.inputForm();
  const Shape& sizes = form.sizes;
  ImageFormat format{.bytes = form.indices};
  if (sizes.empty()) return format;
  const auto holdsPlanes = [&](int64_t dim) { return sizes.rank() == 4 && (sizes[dim] == 1 || sizes[dim] == 3); };
  if (sizes.rank() != 4 || !(holdsPlanes(1) || holdsPlanes(3) || sizes[1] < 0))
    throw Error("the network takes no batch of grey or colour images, but " + net.label());
  format.planesLast = !holdsPlanes(1) && holdsPlanes(3);
  const auto take = [&](int64_t& size, int64_t dim) { size = sizes[dim] > 0 ? sizes[dim] : size; };
  take(format.batch, 0);
  take(format.planes, format.planesLast ? 3 : 1);
  take(format.height, format.planesLast ? 1 : 2);
  take(format.width, format.planesLast ? 2 : 3);
  if (format.planes == 1) std::tie(format.mean, format.deviation) = std::pair(zeros({}), ones({}));
  return format;
}

std::shared_ptr<nn::Sequential> importClassifier(const std::filesystem::path& path) {
  const nn::ModulePtr graph = importGraph(path);
  const ImageFormat format = imageFormatOf(*graph);
  Tensor images = rand({std::max<int64_t>(format.batch, 1), format.planes, format.height, format.width});
  if (format.planesLast) images = images.permute({0, 2, 3, 1});
  if (format.bytes) images = (images * 255).to(DType::UInt8);

  nn::ModulePtr trunk = withRows(graph, images), head;
  const auto takeOff = [&](const char* type, const char* other) {
    const nn::ModulePtr rest = withoutLast(*trunk, type, other, head);
    const bool wasLast = endsWith(*rest, head, images, trunk->predict(images));
    if (wasLast) trunk = rest;
    return wasLast;
  };
  takeOff("SoftMax", "LogSoftMax");
  Tensor weight, bias;
  if (takeOff("Linear", "TransposedLinear")) {
    const auto& old = dynamic_cast<const nn::Weighted&>(*head);
    weight = head->typeName() == "Linear" ? old.weight : old.weight.t();
    bias = old.bias;
  } else {
    weight = eye(trunk->predict(images).size(1));
  }
  auto net = std::make_shared<nn::Sequential>(trunk, linearWith(weight, bias));
  net->evaluate();
  return net;
}

}  // namespace examples
