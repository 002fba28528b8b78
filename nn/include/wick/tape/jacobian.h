#pragma once

#include <wick/nn/jacobian.h>
#include <wick/tape/tape.h>

namespace wick::nn {

/// Checks a function's gradient by `input`, which may be a table, against central differences. The function gets the
/// input in Float64, so the tensors and modules that it captures must be Float64 too. The default generator is reseeded
/// before each call. To check a second derivative, return `tape.gradient(y, x)`.
WICK_EXPORT JacobianReport checkJacobian(const std::function<Var(Tape&, const Var&)>& function, const Value& input,
                                         const JacobianOptions& options = {});
WICK_EXPORT JacobianReport checkJacobian(const std::function<Var(const Var&)>& function, const Value& input,
                                         const JacobianOptions& options = {});

}  // namespace wick::nn
