#pragma once

#include "core/convolution_problem.h"

namespace wick::kernels {

/// Gives the problem to the back end whole. If that declines, it gets it in Float32, or one group at a time.
void convolve(const ConvolutionProblem& problem, const Window& window);

}  // namespace wick::kernels
