#pragma once

#include <wick/nn/jacobian.h>

namespace wick::nn::jacobian {

struct Named {
  std::string name;
  Tensor tensor;
};
using NamedTensors = std::vector<Named>;

/// The floating tensors of a value, named "input", or "input[0]" and so on.
NamedTensors floatsOf(const Value& value, const std::string& name);
/// A row-major copy, with floating tensors in Float64.
Value copyInFloat64(const Value& value);
/// The elements of all of them, one after another.
std::vector<double> elementsOf(const NamedTensors& tensors);
/// "input[1](2, 0)" for an element counted through all of them.
std::string nameElement(const NamedTensors& tensors, int64_t element);
/// Throws, naming the worst element with both values, unless they agree to within rounding.
void requireSame(const NamedTensors& found, const NamedTensors& expected, const std::string& fault);

/// A module made to behave as a pure function: before each forward pass its buffers, state and random streams are put
/// back as they were.
class Subject {
 public:
  explicit Subject(ModulePtr module);

  Module& module() const { return *module_; }
  /// A tied one once.
  const NamedTensors& parameters() const { return parameters_; }
  /// The gradients as they are now, not copies.
  NamedTensors gradients() const;

  void restore() const;
  Value forward(const Value& input) const;
  /// From zero gradients: copies of the input's gradients, then of the parameters'.
  NamedTensors backward(const Value& input, const Value& gradOutput, double scale = 1) const;
  /// Both passes: copies of the outputs, then of those gradients.
  NamedTensors run(const Value& input, const Value& gradOutput) const;

 private:
  ModulePtr module_;
  NamedTensors parameters_;
  TensorMap buffers_;
  std::vector<Tensor> states_;
};

/// Throws if a derivative differs from its central difference. With `allowZero` false, also if it could not have.
void checkDerivatives(const Subject& subject, const Value& input, const JacobianOptions& options, bool allowZero,
                      JacobianReport& report);

}  // namespace wick::nn::jacobian
