// Containers that change how one module is applied. Their constructors without a module are for `build`.
#pragma once

#include <wick/nn/containers.h>

namespace wick::nn {

/// Applies its module to each entry: Table{x, y, ...} becomes Table{f(x), f(y), ...}.
class WICK_EXPORT MapTable : public Layer<MapTable, Decorator> {
 public:
  MapTable() = default;
  template <Child T>
  explicit MapTable(T&& module) {
    append(std::forward<T>(module));
  }

  void declare(Fields& f);
  Value updateOutput(const Value& input) override;
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Accepted); }

 private:
  void expressOnTape(detail::Expression& e) const override;
  Value backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) override;

  SavedPasses passes_;
};

/// Merges leading dimensions until the input has `nInputDim`, applies its module, and parts them again.
class WICK_EXPORT Bottle : public Layer<Bottle, Decorator> {
 public:
  Bottle() = default;
  /// Torch7's `nOutputDim` is accepted, and not needed.
  template <Child T>
  explicit Bottle(T&& module, int64_t nInputDim = 2, int64_t /*nOutputDim*/ = 0) : nInputDim(nInputDim) {
    append(std::forward<T>(module));
  }

  void declare(Fields& f);
  Value updateOutput(const Value& input) override;
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Accepted); }

  int64_t nInputDim = 2;

 private:
  void expressOnTape(detail::Expression& e) const override;
  Value backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) override;
};

/// Runs its module with the weight g * v / ‖v‖, where v is the module's own `weight` and there is a norm for each slice
/// of `outputDim`. `g` starts as ‖v‖, so the module's function does not change.
class WICK_EXPORT WeightNorm : public Layer<WeightNorm, Decorator> {
 public:
  WeightNorm() = default;
  template <Child T>
  explicit WeightNorm(T&& module, int64_t outputDim = 0) : outputDim(outputDim) {
    append(std::forward<T>(module));
    makeGain();
  }

  void declare(Fields& f);
  void reset() override;
  Value updateOutput(const Value& input) override;

  int64_t outputDim = 0;
  Tensor g, gradG;

 private:
  void expressOnTape(detail::Expression& e) const override;
  void makeGain();
  Value backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) override;

  Tensor norms_;
  SavedPass pass_;
};

}  // namespace wick::nn
