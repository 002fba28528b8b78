// What a model takes, as far as its layers and --input-shape tell.
#pragma once

#include <wick/nn.h>

#include <optional>

namespace command {

/// The shape of one input.
struct InputShape {
  wick::Shape sizes;
  std::vector<std::string> names;  ///< for each dimension; empty for a fixed one
};
using InputShapes = std::vector<InputShape>;

/// What an ONNX file says about an input.
struct DeclaredInput {
  std::string name;
  wick::DType dtype;
  std::optional<InputShape> shape;
};
/// None for a model that was not imported from ONNX.
std::vector<DeclaredInput> declaredInputs(const wick::nn::Module& model);

/// Reads --input-shape. Without one, it is what the model declares, or what its first layer takes. Where none of its
/// sizes is named, the batch's is, and a batch dimension is put in front if the model needs one.
InputShapes inputShapesFor(wick::nn::Module& model, const std::vector<std::string>& given);
/// "(batch, 784)".
std::string toText(const InputShapes& shapes);

/// Zeros, in the model's dtype or as indices: a tensor for one shape, and a table for several.
wick::nn::Value exampleFor(wick::nn::Module& model, const InputShapes& shapes);

/// That of its parameters, or `otherwise` if it has none.
wick::DType dtypeOf(wick::nn::Module& model, wick::DType otherwise = wick::DType::Float32);

}  // namespace command
