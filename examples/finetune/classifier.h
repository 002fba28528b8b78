#pragma once

#include "images.h"

#include <wick/nn.h>

namespace examples {

/// By its name.
bool isOnnx(const std::filesystem::path& path);

/// An ONNX image classifier as Sequential{features, Linear}, which gives scores from before any softmax. If its head is
/// no matrix product, the features are its own scores.
std::shared_ptr<wick::nn::Sequential> importClassifier(const std::filesystem::path& path);

/// As far as the network says. Throws if it takes something else than images.
ImageFormat imageFormatOf(const wick::nn::Module& net);

}  // namespace examples
