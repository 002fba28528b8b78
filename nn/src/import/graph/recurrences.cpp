// LSTM, GRU and RNN. ONNX holds both directions in one tensor, and has its own order of gates.
#include "import/graph/operators.h"

#include <wick/kernels/recurrence.h>

namespace wick::nn::imported {
namespace {

using kernels::Recurrence;

/// Table{x, input weights, recurrent weights, bias, recurrent bias, first h, first cell state} gives Table{each h, last
/// cell state}. A GRU hands its cell state on as it is.
constexpr Kernel kRecurrenceKernel{
    [](const Value& input, const Tensor& settings, Value& saved) -> Value {
      const Recurrence kind = unpackSettings<Recurrence>(settings)[0];
      const bool hasCell = kind == Recurrence::LSTM;
      const kernels::RecurrentSteps steps = kernels::recur(kind, input[0], {input[1], input[2], input[3], input[4]},
                                                           input[5], hasCell ? input[6].tensor() : Tensor());
      saved = Table{steps.h, steps.cell, steps.gates};
      return Table{steps.h.narrow(0, 1, input[0].size(0)), hasCell ? steps.cell[-1] : input[6].tensor()};
    },
    [](const Value& input, const Tensor& settings, const Value& saved, const Value& gradOutput) -> Value {
      const Recurrence kind = unpackSettings<Recurrence>(settings)[0];
      const bool hasCell = kind == Recurrence::LSTM;
      const kernels::RecurrentGradients g = kernels::recurBackward(
          kind, gradOutput[0], hasCell ? gradOutput[1].tensor() : Tensor(), {saved[0], saved[1], saved[2]}, input[2]);
      const auto rows = [](const Tensor& x) { return x.reshape({x.size(0) * x.size(1), x.size(2)}); };
      const Tensor ofInput = rows(g.ofInputProjections), ofState = rows(g.ofStateProjections);
      return Table{matmul(g.ofInputProjections, input[1]),
                   matmul(ofInput.t(), rows(input[0])),
                   matmul(ofState.t(), rows(saved[0].tensor().narrow(0, 0, input[0].size(0)))),
                   sum(ofInput, 0),
                   sum(ofState, 0),
                   g.ofFirstH,
                   hasCell ? g.ofFirstCell : gradOutput[1].tensor()};
    }};

/// One direction. Its gates are in ONNX's order: input, output, forget and cell, or update, reset and candidate.
struct Direction {
  Var inputWeights, recurrentWeights, bias, recurrentBias;
  Var h, cell;  ///< the first state, and after a run the last
};

Var runOnKernel(const Step& s, const Var& x, Direction& w) {
  const Recurrence kind = s.node.op == "LSTM" ? Recurrence::LSTM : Recurrence::GRU;
  const int64_t size = w.h.size(1);
  const auto reordered = [&](const Var& all) {
    Vars gates;
    for (const int64_t gate : kind == Recurrence::LSTM ? Shape{0, 2, 3, 1} : Shape{1, 0, 2})
      gates.push_back(all.narrow(0, gate * size, size));
    return cat(gates, 0);
  };
  const Var result =
      s.frame.tape(s.kernel(std::span(&kind, 1)), {x, reordered(w.inputWeights), reordered(w.recurrentWeights),
                                                   reordered(w.bias), reordered(w.recurrentBias), w.h, w.cell});
  w.h = result[0].select(0, -1);
  w.cell = result[1];
  return result[0];
}

/// For what the kernel lacks: lengths, a GRU that resets before the product, and the plain RNN.
Var runStepByStep(const Step& s, const Var& x, const Tensor& lengths, Direction& w) {
  const int64_t size = w.h.size(1);
  const Var fromInputs = linear(x, w.inputWeights, w.bias);
  Vars outputs;
  for (int64_t t = 0; t < x.size(0); ++t) {
    const Var fromInput = fromInputs.select(0, t);
    const Var fromState = linear(w.h, w.recurrentWeights, w.recurrentBias);
    const Var both = fromInput + fromState;
    const auto part = [&](const Var& all, int64_t gate) { return all.narrow(1, gate * size, size); };
    Var h, cell = w.cell;
    if (s.node.op == "LSTM") {
      cell = sigmoid(part(both, 2)) * w.cell + sigmoid(part(both, 0)) * tanh(part(both, 3));
      h = sigmoid(part(both, 1)) * tanh(cell);
    } else if (s.node.op == "GRU") {
      const Var reset = sigmoid(part(both, 1));
      const Var kept = s.node.integer("linear_before_reset", 0) != 0
                           ? reset * part(fromState, 2)
                           : part(linear(reset * w.h, w.recurrentWeights, w.recurrentBias), 2);
      const Var candidate = tanh(part(fromInput, 2) + kept);
      h = candidate + sigmoid(part(both, 0)) * (w.h - candidate);
    } else {
      h = s.node.text("activation", "Tanh") == "Relu" ? relu(both) : tanh(both);
    }
    const Tensor within = lengths.unsqueeze(1) > static_cast<double>(t);
    w.h = where(within, h, w.h);
    w.cell = where(within, cell, w.cell);
    outputs.push_back(where(within, h, Step::scalar(0, h)));
  }
  return outputs.empty() ? Var(zeros({0, x.size(1), size}, x.dtype(), x.device())) : stack(outputs, 0);
}

Var recurred(const Step& s) {
  const bool batchFirst = s.node.integer("layout", 0) != 0;
  const auto timeFirst = [&](const Var& x) { return batchFirst ? x.transpose(0, 1) : x; };
  const Var x = timeFirst(s[0]);
  const std::string_view direction = s.node.text("direction", "forward");
  const int64_t directions = direction == "bidirectional" ? 2 : 1;
  require(x.dim() == 3, "the input must be sequences, but its shape is ", x.sizes());
  const int64_t size = s.node.integer("hidden_size", s[2].size(-1));
  const int64_t gates = Shape{s.node.op == "LSTM" ? 4 : s.node.op == "GRU" ? 3 : 1, size}.nElement();
  const auto given = [&](size_t input, const Shape& sizes) {
    if (!s.node.has(input)) return Var(zeros(sizes, x.dtype(), x.device()));
    Var value = input >= 5 ? timeFirst(s[input]) : s[input];
    require(value.sizes() == sizes, "for the sequences ", x.sizes(), " its input ", input, " must have the shape ",
            sizes, ", but it has ", value.sizes());
    return value;
  };
  const Var inputWeights = given(1, {directions, gates, x.size(2)}),
            recurrentWeights = given(2, {directions, gates, size});
  const Var biases = given(3, {directions, 2 * gates});
  const Var firstH = given(5, {directions, x.size(1), size}), firstCell = given(6, {directions, x.size(1), size});
  const Tensor lengths =
      s.node.has(4) ? s.tensor(4) : full({x.size(1)}, static_cast<double>(x.size(0)), DType::Int64, x.device());
  require(lengths.sizes() == Shape{x.size(1)}, "there are ", lengths.sizes(), " lengths for the sequences ", x.sizes());
  for (const int64_t length : s.integers(4))
    require(length >= 0 && length <= x.size(0), "a length is ", length, ", but there are ", x.size(0), " steps");
  const bool suitsKernel =
      !s.node.has(4) && x.nElement() > 0 && (s.node.op == "LSTM" || s.node.integer("linear_before_reset", 0) != 0);

  Vars outputs, lastH, lastCell;
  for (int64_t d = 0; d < directions; ++d) {
    const auto inOrder = [&](const Var& sequence) {
      if (d == 0 && direction != "reverse") return sequence;
      return s.node.has(4) ? reversedSequences(sequence, lengths) : flip(sequence, 0);
    };
    const Var bias = biases.select(0, d);
    Direction w{inputWeights.select(0, d),    recurrentWeights.select(0, d), bias.narrow(0, 0, gates),
                bias.narrow(0, gates, gates), firstH.select(0, d),           firstCell.select(0, d)};
    outputs.push_back(inOrder(suitsKernel ? runOnKernel(s, inOrder(x), w) : runStepByStep(s, inOrder(x), lengths, w)));
    lastH.push_back(w.h);
    lastCell.push_back(w.cell);
  }
  if (s.node.gives(1)) s.set(1, timeFirst(stack(lastH, 0)));
  if (s.node.gives(2)) s.set(2, timeFirst(stack(lastCell, 0)));
  const Var y = directions == 1 ? outputs[0].unsqueeze(1) : stack(outputs, 1);
  return batchFirst ? y.permute({2, 0, 1, 3}) : y;
}

}  // namespace

void addRecurrentOperators(Operators& all) {
  all["LSTM"] = {3,        7, "direction=forward|reverse|bidirectional hidden_size layout input_forget=0",
                 recurred, 3, &kRecurrenceKernel};
  all["GRU"] = {3,        6, "direction=forward|reverse|bidirectional hidden_size layout linear_before_reset",
                recurred, 2, &kRecurrenceKernel};
  // ONNX lists an activation for each direction.
  all["RNN"] = {3, 6, "direction=forward|reverse|bidirectional hidden_size layout activation=Tanh|Relu", recurred, 2};
}

}  // namespace wick::nn::imported
