// Whole sequences of the recurrences. <wick/nn/lltm.h>, <wick/nn/recurrent.h> and <wick/nn/rnn.h> have their equations.
// With a state of size S there are G = 3S gates, for an LSTM 4S, and for a plain RNN S. Only LLTM and LSTM have a cell
// state.
#pragma once

#include <wick/tensor/tensor.h>

namespace wick::kernels {

enum class Recurrence { LLTM, LSTM, GRU, TanhRNN, ReLURNN };

struct RecurrentWeights {
  Tensor input;               ///< (G, inputSize)
  Tensor recurrent;           ///< (G, S)
  Tensor bias;                ///< (G), or undefined
  Tensor recurrentBias = {};  ///< (G), or undefined
};

struct RecurrentSteps {
  Tensor h;      ///< (time + 1, batch, S): the first state, then that after each step
  Tensor cell;   ///< likewise; for a GRU, the projections of its state, (time, batch, G); undefined for an RNN
  Tensor gates;  ///< (time, batch, G)
};

/// All steps of `input`, which is (time, batch, inputSize). A first state is (batch, S), or undefined for zero.
WICK_EXPORT RecurrentSteps recur(Recurrence kind, const Tensor& input, const RecurrentWeights& weights,
                                 const Tensor& firstH, const Tensor& firstCell);

struct RecurrentGradients {
  Tensor ofInputProjections;  ///< (time, batch, G)
  Tensor ofStateProjections;  ///< the same tensor, but for a GRU
  Tensor ofFirstH;
  Tensor ofFirstCell;  ///< undefined without a cell state
};

/// From the gradient of each step's h', (time, batch, S), and that of the last cell state, which may be undefined.
WICK_EXPORT RecurrentGradients recurBackward(Recurrence kind, const Tensor& gradH, const Tensor& gradLastCell,
                                             const RecurrentSteps& steps, const Tensor& recurrentWeights);

}  // namespace wick::kernels
