#pragma once

#include "core/backend.h"

namespace wick {

/// A whole sequence of an LSTM or a GRU with a state of size S, in PyTorch's equations. The back end allocates what it
/// writes, so declining costs nothing. Any strides.
struct RecurrenceProblem {
  struct Weights {
    Tensor input, recurrent, bias, recurrentBias;  ///< the biases may be undefined
  };

  bool lstm;
  Tensor input;  ///< (time, batch, inputSize)
  Weights weights;
  Tensor firstH = {};  ///< (batch, S), or undefined for zero
  Tensor firstCell = {};

  // The forward pass makes these, and the backward pass reads them.
  Tensor h = {};        ///< (time + 1, batch, S): the first state, then that after each step
  Tensor cell = {};     ///< (2, batch, S): an LSTM's first and last
  Tensor reserve = {};  ///< bytes that only the back end understands

  // The pass is backward if `gradH` is defined.
  Tensor gradH = {};         ///< (time, batch, S)
  Tensor gradLastCell = {};  ///< or undefined
  Weights gradWeights = {};  ///< gets `scale` times the gradients added, unless it is undefined
  double scale = 1;
  // The backward pass makes these.
  Tensor gradInput = {};
  Tensor gradFirstH = {};
  Tensor gradFirstCell = {};
};

}  // namespace wick
