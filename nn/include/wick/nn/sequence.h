// Layers on sequences (time, batch, size). For sequences of different lengths the input is Table{x, lengths}, with an
// integer for each sample: steps past a length are not read, and give zeros. A recurrent layer's first state may follow
// as a table: Table{x, Table{h, c}} or Table{x, lengths, Table{h, c}}. It gets a gradient. Each part is (layers *
// directions, batch, size), or (batch, size) where there is one of each. An empty table gives no state.
#pragma once

#include <wick/nn/containers.h>

namespace wick::nn {

namespace detail {

/// The state that a sequence layer carries from call to call. Not for use outside wick.
struct WICK_EXPORT Memory {
  void declare(Fields& f, size_t count);
  void forget();
  Value copy() const;
  void set(const Module& owner, const Value& state, const Shape& sizes);

  bool remember = false;
  int64_t stacked = 1;  ///< layers times directions. With more than one, that is the first size of each part.
  std::array<Tensor, Shape::kMaxRank> parts;  ///< each (batch, size); all are undefined for zero
};

}  // namespace detail

/// A layer that carries a state along a sequence, from zero unless it is told otherwise.
template <class Derived, class Base>
class SequenceLayer : public Layer<Derived, Base> {
 public:
  /// Starts each call from the state that the last one ended in. Gradients stop at that boundary.
  Derived& remember(bool on = true) & {
    memory_.remember = on;
    if (!on) forget();
    return static_cast<Derived&>(*this);
  }
  Derived&& remember(bool on = true) && { return std::move(remember(on)); }
  /// Starts the next call from zero.
  void forget() { memory_.forget(); }
  /// A copy of the state that the next call starts from, such as Table{h, c}, or undefined for zero.
  Value state() const { return memory_.copy(); }
  /// Starts the next call from a copy of such a table, whose entries are (batch, size). Undefined is zero.
  void setState(const Value& state) { memory_.set(*this, state, static_cast<const Derived&>(*this).stateSizes()); }

 protected:
  using Layer<Derived, Base>::Layer;

  detail::Memory memory_;
};

/// Unrolls a cell, which maps Table{x, h, ...} to Table{h', ...} or to h' alone. The output is each step's h'.
/// Side inputs, such as an encoder's output, follow the first state in the input: Table{x, Table{}, memory}. The cell
/// gets them at every step, after the state. The cell must declare all that it keeps for its backward pass as scratch.
class WICK_EXPORT Sequencer : public SequenceLayer<Sequencer, Decorator> {
 public:
  /// For `build`.
  Sequencer() = default;
  /// `stateSizes` has the size of each part of the state. A cell with `stateSizes()`, such as LLTM, needs none.
  /// With `returnState` the output is Table{y, Table{h, ...}}, each part being (1, batch, size) after the last step.
  template <Child T>
  explicit Sequencer(T&& cell, const Shape& stateSizes = {}, bool returnState = false)
      : stateSizes_(stateSizes), returnState_(returnState) {
    append(std::forward<T>(cell));
  }

  /// Those given, or else the cell's own.
  Shape stateSizes() const override;
  bool returnsState() const { return returnState_; }
  void declare(Fields& f);
  std::string label() const override;
  Value updateOutput(const Value& input) override;
  InputForm inputForm() const override;

 private:
  Value backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) override;

  Shape stateSizes_;
  bool returnState_ = false;
  SavedPasses passes_;
};

/// Two sequence layers, of which the second reads each sequence from its end. Their outputs for each step are joined.
class WICK_EXPORT Bidirectional : public Layer<Bidirectional, ContainerOf<Bidirectional>> {
 public:
  using Layer::Layer;
  Value updateOutput(const Value& input) override;
  InputForm inputForm() const override;

 private:
  Value backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) override;
};

/// Each sequence's last step, (batch, size). That of an empty sequence is zero. After two directions this is not the
/// last state, since the second has read only one step there: `returnState` gives that.
class WICK_EXPORT LastStep : public Layer<LastStep> {
 public:
  Value updateOutput(const Value& input) override;
  InputForm inputForm() const override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;
};

}  // namespace wick::nn
