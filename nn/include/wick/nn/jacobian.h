// Checks the gradients of any module or criterion against central differences, and the rest of the Module contract.
#pragma once

#include <wick/nn/criterion.h>
#include <wick/nn/module.h>

namespace wick::nn {

struct JacobianOptions {
  double step = 1e-6;           ///< of the central differences
  double tolerance = 1e-5;      ///< relative to the largest entry of each tensor's Jacobian
  bool expectZero = false;      ///< allow the Jacobians of the inputs, or of the parameters, to be zero throughout
  bool batchOfOne = true;       ///< false for a layer that rightly refuses one sample
  int64_t batchDim = 0;         ///< of the input and the output
  int64_t mostElements = 1000;  ///< of a larger tensor, a seeded sample of this many is checked
};

/// What `checkJacobian` found.
struct JacobianReport {
  bool passed() const { return failures.empty(); }

  std::vector<std::string> failures;  ///< each starts with the name of its check
  std::vector<std::string> notes;     ///< checks that did not apply, and samples
  double largestError = 0;            ///< between an analytic and a numeric derivative
};

/// Prints "passed" or each failure, and the notes.
WICK_EXPORT std::ostream& operator<<(std::ostream& out, const JacobianReport& report);

/// Checks a Float64 clone, in the module's mode and on its device, reseeded before each forward pass. Beside the
/// derivatives by every floating input and every parameter, it checks `scale`, accumulation, `backwardInput`, strided
/// arguments, a batch of one, that arguments and earlier results are left untouched, `clearState`, `clone`, and save
/// and load. What the module throws is reported as a failure. Keep the input away from kinks, such as ReLU's at 0.
WICK_EXPORT JacobianReport checkJacobian(const Module& module, const Value& input, const JacobianOptions& options = {});

/// The checks that apply to a criterion, in Float64.
WICK_EXPORT JacobianReport checkJacobian(Criterion& criterion, const Value& input, const Value& target,
                                         const JacobianOptions& options = {});
inline JacobianReport checkJacobian(Criterion&& criterion, const Value& input, const Value& target,
                                    const JacobianOptions& options = {}) {
  return checkJacobian(criterion, input, target, options);
}

}  // namespace wick::nn
