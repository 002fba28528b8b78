// What SeqLLTM, SeqLSTM, SeqGRU and SeqRNN have in common. They name its options as their own `Options`.
#pragma once

#include <wick/kernels/recurrence.h>
#include <wick/nn/sequence.h>

namespace wick::nn::detail {

struct RecurrentOptions {
  int64_t nLayers = 1;
  /// Each layer also reads each sequence from its end, with parameters of its own, and gives (time, batch, 2S).
  bool bidirectional = false;
  bool bias = true;
  double dropout = 0;  ///< between layers
  /// The output is Table{y, Table{h, c}}, or Table{y, Table{h}} without a cell state. Each part is the state after each
  /// sample's last step, (layers * directions, batch, S).
  bool returnState = false;
};

/// The layers and directions of a module, which holds the first one's parameters itself. Not for use outside wick.
class WICK_EXPORT RecurrentStack {
 public:
  RecurrentStack(const char* layer, kernels::Recurrence kind, const kernels::RecurrentWeights& first,
                 const RecurrentOptions& options);

  const RecurrentOptions& options() const { return options_; }
  int64_t directions() const { return options_.bidirectional ? 2 : 1; }
  int64_t count() const { return options_.nLayers * directions(); }
  /// The options that are not the usual ones, each after a comma.
  std::string labelEnding() const;
  void declare(Fields& f, bool subclass);
  void reset(double bound);
  /// `dropout` is null in evaluation mode.
  Value forward(const Value& input, const kernels::RecurrentWeights& first, Memory& memory, Generator* dropout);
  Value backward(const Value& input, const Value& gradOutput, const kernels::RecurrentWeights& first,
                 const kernels::RecurrentWeights& gradFirst, const Pass& pass) const;

 private:
  struct Parameter {
    std::string name;
    Tensor value, gradient;
  };

  kernels::RecurrentWeights weightsAt(int64_t i, Tensor Parameter::*member) const;

  kernels::Recurrence kind_;
  RecurrentOptions options_;
  std::vector<Parameter> parameters_;
  Value saved_;
};

}  // namespace wick::nn::detail
