// The import from ONNX, and the export to it. Link to wick::onnx.
#pragma once

#include <wick/nn/module.h>

#include <variant>

namespace wick::nn {

/// A dimension of the input whose size the file leaves open. Those with one name have one size.
struct FreeDim {
  int64_t dim = 0;
  std::string name = "batch";
  int64_t tensor = -1;  ///< its place among the tensors of a table, or -1 for all of them
};

/// A setting of an ONNX operator: `{"axis", 1}`, `{"alpha", 0.5}`, `{"mode", "edge"}` or `{"perm", Shape{1, 0}}`.
struct OnnxAttribute {
  std::string name;
  std::variant<int64_t, double, std::string, Shape> value;
};

/// Adds to the graph that is being exported. Its values go by the names that these return.
class WICK_EXPORT OnnxBuilder {
 public:
  /// An operator of ONNX's operator set 17, with one output.
  virtual std::string node(std::string_view op, const std::vector<std::string>& inputs,
                           const std::vector<OnnxAttribute>& attributes = {}) = 0;
  /// A tensor that is stored in the file. A floating one becomes Float32.
  virtual std::string constant(const Tensor& value) = 0;

 protected:
  ~OnnxBuilder() = default;
};

/// Adds the operators for `layer`, whose input's tensors are `inputs`, and returns its output's. None means that it
/// does not know the layer.
using OnnxRule = std::function<std::vector<std::string>(const Module& layer, const std::vector<std::string>& inputs,
                                                        OnnxBuilder& graph)>;

struct OnnxOptions {
  std::vector<FreeDim> freeDims = {FreeDim()};
  OnnxRule rule = {};  ///< for layers of your own; it is asked first
};

/// Writes what `predict` computes, in Float32 and from no recurrent state, for inputs like `example`. The module is not
/// changed. An Error lists every layer that cannot be exported, and leaves what was at `path` untouched.
WICK_EXPORT void exportOnnx(const Module& module, const Value& example, const std::filesystem::path& path,
                            const OnnxOptions& options = {});

/// Reads a model as a module that can be trained, on the CPU and in evaluation mode. Its parameters and buffers have
/// their names in the file. Several inputs or outputs are a Table, in the file's order. An Error lists everything in
/// the file that is not supported.
WICK_EXPORT ModulePtr importOnnx(const std::filesystem::path& path);

/// What a file says about one of its inputs.
struct OnnxInput {
  std::string name;
  DType dtype;
  bool hasShape;
  Shape sizes;                        ///< -1 for a free one
  std::vector<std::string> dimNames;  ///< one for each size; it is empty if the file gives none
};

/// The inputs of a module that `importOnnx` gave, even after `save` and `load`. Any other module has none.
WICK_EXPORT std::vector<OnnxInput> onnxInputs(const Module& module);

}  // namespace wick::nn
