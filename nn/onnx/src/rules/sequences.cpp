// Recurrent cells, and the layers on sequences (time, batch, size), which may come with lengths and a first state.
#include "rules.h"

#include <wick/nn/rnn.h>

#include <algorithm>

namespace wick::nn::onnx {
namespace {

using kernels::Recurrence;

/// The input of a layer on sequences.
class SequenceWires {
 public:
  explicit SequenceWires(const Step& s) : x(s.x.isTable() ? s.x[0] : s.x), s_(s) {
    const size_t entries = s.x.isTable() ? s.x.entries() : 0;
    size_t next = 1;
    if (next < entries && !s.x[next].isTable()) lengths = s.indices(s.x[next++]);
    if (next < entries) state_ = s.x[next++].tensors();
    while (next < entries) sideInputs.push_back(s.x[next++]);
  }

  /// With zeros for the steps past each sequence's length.
  Name masked(const Name& sequence) const {
    if (lengths.empty()) return sequence;
    const Name within = s_("Less", {s_.unsqueeze(s_.positions(x, 0), {1}), lengths});
    return s_("Where", {s_.unsqueeze(within, {2}), sequence, s_.number(0)});
  }

  Name reversed(const Name& sequence) const {
    // Not every runtime copies a sequence of length 0.
    if (!lengths.empty()) return s_("ReverseSequence", {sequence, s_("Max", {lengths, s_.integer(1)})});
    return s_("Slice", {sequence, s_.integers({-1}), s_.integers({INT64_MIN}), s_.integers({0}), s_.integers({-1})});
  }

  /// Each part of the state that layer and direction `i` starts from, (batch, size).
  Names firstState(const Shape& sizes, int64_t i) const {
    Names parts;
    for (const Wire& part : state_) parts.push_back(part.rank() == 2 ? Name(part) : s_.select(part, 0, i));
    for (const int64_t size : state_.empty() ? sizes : Shape())
      parts.push_back(s_.zeros({s_.sizeOf(x, 1), s_.integers({size})}));
    return parts;
  }

  /// Each sample's last step as (1, batch, size), or for an empty one its row of `first`.
  Name lastOf(const Name& first, const Name& sequence) const {
    if (lengths.empty()) return s_.slice(sequence, 0, -1);
    const Name sizes = s_.concat({s_.integers({1, 1}), s_.sizeOf(sequence, 2)}, 0);
    return s_("GatherElements", {s_.concat({s_.unsqueeze(first, {0}), sequence}, 0),
                                 s_("Expand", {s_.unsqueeze(lengths, {0, 2}), sizes})});
  }

  Wire x;
  Name lengths;  ///< Int64, or empty
  std::vector<Wire> sideInputs;

 private:
  const Step& s_;
  std::vector<Wire> state_;
};

/// h' and c', from the gates' inputs and c.
Names lltmGates(const Step& s, const Name& gateInputs, const Name& cell) {
  const Names gates = s.split(gateInputs, 1, 3);
  const Name added = s("Mul", {s("Elu", {gates[2]}), s("Sigmoid", {gates[0]})});
  const Name newCell = s.add(cell, added);
  return {s("Mul", {s("Tanh", {newCell}), s("Sigmoid", {gates[1]})}), newCell};
}

Names lstmCell(LSTM& m, const Step& s) {
  const Names gates = s.split(
      s("Add", {s.linear(s.x[0], 2, m.weight_ih, m.bias_ih), s.linear(s.x[1], 2, m.weight_hh, m.bias_hh)}), 1, 4);
  const Name kept = s.mul(s("Sigmoid", {gates[1]}), s.x[2]);
  const Name newCell = s.add(kept, s("Mul", {s("Sigmoid", {gates[0]}), s("Tanh", {gates[2]})}));
  return {s("Mul", {s("Sigmoid", {gates[3]}), s("Tanh", {newCell})}), newCell};
}

Name gruCell(GRU& m, const Step& s) {
  const Names a = s.split(s.linear(s.x[0], 2, m.weight_ih, m.bias_ih), 1, 3);
  const Names b = s.split(s.linear(s.x[1], 2, m.weight_hh, m.bias_hh), 1, 3);
  const Name reset = s("Sigmoid", {s.add(a[0], b[0])});
  const Name update = s("Sigmoid", {s.add(a[1], b[1])});
  const Name candidate = s("Tanh", {s.add(a[2], s.mul(reset, b[2]))});
  return s.add(candidate, s.mul(update, s.sub(s.x[1], candidate)));
}

const char* nonlinearityOf(Recurrence kind) { return kind == Recurrence::TanhRNN ? "Tanh" : "Relu"; }

Name rnnCell(RNN& m, const Step& s) {
  const Name fromInput = s.linear(s.x[0], 2, m.weight_ih, m.bias_ih);
  return s(nonlinearityOf(m.recurrence()), {s.add(fromInput, s.linear(s.x[1], 2, m.weight_hh, m.bias_hh))});
}

/// One layer and direction of a module.
struct Direction {
  /// Undefined if there is none.
  Tensor parameter(const std::string& name) const {
    const auto found = parameters.find(name + ending);
    return found != parameters.end() ? found->second : Tensor();
  }

  const TensorMap& parameters;
  std::string ending;  ///< of its parameters' names
  Name x;
  Names first;
  bool wantsLast;
};

/// Each step's h, and then, if they are wanted, the parts of the last state.
Names lltmDirection(const Step& s, const SequenceWires& in, const Direction& d) {
  const Tensor weight = d.parameter("weight");
  const int64_t size = weight.size(0) / 3;
  const Name fromInputs = s.linear(d.x, 3, weight.narrow(1, size, weight.size(1) - size), d.parameter("bias"));
  const Names results = s.tracer.scan(d.first, {fromInputs}, [&](const Names& given) {
    const Name fromState = s.linear(given[0], 2, weight.narrow(1, 0, size), {});
    const Names next = lltmGates(s, s.add(fromState, given[2]), given[1]);
    return d.wantsLast ? Names{next[0], next[1], next[0], next[1]} : Names{next[0], next[1], next[0]};
  });
  if (!d.wantsLast) return {results[2]};
  return {results[2], in.lastOf(d.first[0], results[2]), in.lastOf(d.first[1], results[3])};
}

/// Likewise with ONNX's own LSTM or GRU, whose gates come in another order than PyTorch's.
Names builtInDirection(Recurrence kind, const Step& s, const SequenceWires& in, const Direction& d) {
  const bool lstm = kind == Recurrence::LSTM;
  const int64_t size = d.parameter("weight_hh").size(1);
  const auto reordered = [&](const char* name) {
    std::vector<Tensor> parts;
    for (const int64_t gate : lstm ? Shape{0, 3, 1, 2} : Shape{1, 0, 2})
      parts.push_back(d.parameter(name).narrow(0, gate * size, size));
    return cat(parts).unsqueeze(0);
  };
  const bool bias = d.parameter("bias_ih").defined();
  const bool stopsAtLengths = lstm && d.wantsLast && !in.lengths.empty();
  Names inputs{d.x, s.constant(reordered("weight_ih")), s.constant(reordered("weight_hh")),
               bias ? s.constant(cat({reordered("bias_ih"), reordered("bias_hh")}, 1)) : Name(),
               stopsAtLengths ? s.cast(s("Max", {in.lengths, s.integer(1)}), DType::Int32) : Name()};
  for (const Name& part : d.first) inputs.push_back(s.unsqueeze(part, {0}));
  Attributes attributes{{"hidden_size", size}};
  if (!lstm) attributes.push_back({"linear_before_reset", 1});
  const Names outputs =
      s.tracer.nodeWithOutputs(lstm && d.wantsLast ? 3 : 1, lstm ? "LSTM" : "GRU", inputs, attributes);

  Names results{s.squeeze(outputs[0], 1)};
  if (d.wantsLast) results.push_back(in.lastOf(d.first[0], results[0]));
  if (d.wantsLast && lstm) results.push_back(outputs[2]);
  if (stopsAtLengths)
    results[2] = s("Where", {s.unsqueeze(s("Equal", {in.lengths, s.integer(0)}), {1}), d.first[1], results[2]});
  return results;
}

Names rnnDirection(Recurrence kind, const Step& s, const SequenceWires& in, const Direction& d) {
  const Name fromInputs = s.linear(d.x, 3, d.parameter("weight_ih"), d.parameter("bias_ih"));
  const Name all = s.tracer.scan(d.first, {fromInputs}, [&](const Names& given) {
    const Name next = s(nonlinearityOf(kind),
                        {s.add(given[1], s.linear(given[0], 2, d.parameter("weight_hh"), d.parameter("bias_hh")))});
    return Names{next, next};
  })[1];
  return d.wantsLast ? Names{all, in.lastOf(d.first[0], all)} : Names{all};
}

Names stacked(Module& m, Recurrence kind, const detail::RecurrentOptions& options, const Step& s) {
  const SequenceWires in(s);
  const TensorMap parameters = m.stateDict();
  const Shape sizes = m.stateSizes();
  std::vector<Names> last(options.returnState ? sizes.size() : 0);
  Name x = in.x;
  for (int64_t layer = 0, i = 0; layer < options.nLayers; ++layer) {
    Names outputs;
    for (int64_t back = 0; back < (options.bidirectional ? 2 : 1); ++back, ++i) {
      const std::string ending =
          kind == Recurrence::LLTM && i == 0 ? "" : message("_l", layer, back == 1 ? "_reverse" : "");
      const Direction d{parameters, ending, back == 1 ? in.reversed(x) : x, in.firstState(sizes, i),
                        options.returnState};
      const bool builtIn = kind == Recurrence::LSTM || kind == Recurrence::GRU;
      const Names results = builtIn                    ? builtInDirection(kind, s, in, d)
                            : kind == Recurrence::LLTM ? lltmDirection(s, in, d)
                                                       : rnnDirection(kind, s, in, d);
      outputs.push_back(back == 1 ? in.reversed(results[0]) : results[0]);
      for (size_t part = 0; part < last.size(); ++part) last[part].push_back(results[part + 1]);
    }
    x = in.masked(outputs.size() == 1 ? outputs[0] : s.concat(outputs, 2));
  }
  Names results{x};
  for (const Names& part : last) results.push_back(s.concat(part, 0));
  return results;
}

Names unrolled(Sequencer& m, const Step& s) {
  const SequenceWires in(s);
  const Shape sizes = m.stateSizes();
  const Names first = in.firstState(sizes, 0);
  const auto firstStep = [&](const Value& input) {
    const Tensor x = input.isTable() ? input[0] : input;
    Table given{zeros({x.size(1), x.size(2)})};
    for (const int64_t size : sizes) given.push_back(zeros({x.size(1), size}));
    for (size_t left = in.sideInputs.size(); left > 0; --left) given.push_back(input[input.size() - left]);
    return given;
  };
  const Names all = s.tracer.scan(first, {in.x}, [&](Names given) {
    std::rotate(given.begin(), given.end() - 1, given.end());  // a cell takes x first
    for (const Wire& side : in.sideInputs) given.insert(given.end(), side.names().begin(), side.names().end());
    const Names next = s.tracer.trace(m.module(), s.x.map(firstStep, given)).names();
    Names results = next;
    results.insert(results.end(), next.begin(), m.returnsState() ? next.end() : next.begin() + 1);
    return results;
  });
  Names results{in.masked(all[first.size()])};
  for (size_t i = 0; m.returnsState() && i < first.size(); ++i)
    results.push_back(in.lastOf(first[i], all[first.size() + i]));
  return results;
}

Name bidirectional(Bidirectional& m, const Step& s) {
  const SequenceWires in(s);
  const Wire ahead = s.tracer.trace(*m.get(0), s.x);
  Names backwards = s.x.names();
  backwards[0] = in.reversed(backwards[0]);
  const Wire behind = s.tracer.trace(*m.get(1), Wire(s.x.trials(), backwards));
  return s.concat({ahead, in.reversed(behind)}, 2);
}

Name lastStep(const Step& s) {
  const SequenceWires in(s);
  if (in.lengths.empty()) return s.select(in.x, 0, -1);
  return s.squeeze(in.lastOf(s.zeros({s.sizeOf(in.x, 1), s.sizeOf(in.x, 2)}), in.x), 0);
}

}  // namespace

void addSequenceRules(Rules& rules) {
  rules.add<LLTM>([](LLTM& m, const Step& s) {
    return lltmGates(s, s.linear(s.concat({s.x[1], s.x[0]}, 1), 2, m.weight, m.bias), s.x[2]);
  });
  rules.add<LSTM>([](LSTM& m, const Step& s) { return lstmCell(m, s); });
  rules.add<GRU>([](GRU& m, const Step& s) { return gruCell(m, s); });
  rules.add<RNN>([](RNN& m, const Step& s) { return rnnCell(m, s); });
  rules.add<SeqLLTM>([](SeqLLTM& m, const Step& s) { return stacked(m, Recurrence::LLTM, m.options(), s); });
  rules.add<SeqLSTM, SeqGRU, SeqRNN>(
      [](GatedWeights& m, const Step& s) { return stacked(m, m.recurrence(), m.options(), s); });
  rules.add<Sequencer>([](Sequencer& m, const Step& s) { return unrolled(m, s); });
  rules.add<Bidirectional>([](Bidirectional& m, const Step& s) { return bidirectional(m, s); });
  rules.add<LastStep>([](Module&, const Step& s) { return lastStep(s); });
}

}  // namespace wick::nn::onnx
