// Layers that combine the tensors of a table, element by element. The tensors have one dtype, and broadcast as in
// NumPy.
#pragma once

#include <wick/nn/module.h>

namespace wick::nn {

namespace detail {

/// What the six below have in common.
class WICK_EXPORT ElementwiseTable : public Module {
 public:
  void declare(Fields& f);
  std::string label() const override;

  bool broadcast = true;  ///< false refuses tensors of different shapes, which Torch7 would pair in another way
};

}  // namespace detail

/// The sum of them all.
class WICK_EXPORT CAddTable : public Layer<CAddTable, detail::ElementwiseTable> {
 public:
  explicit CAddTable(bool /*inplace*/ = false) {}

  void declare(Fields& f);
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Accepted); }
  bool isPlainSum() const override;

 private:
  int64_t outline(detail::Outline& o, int64_t input) override;
  void expressOnTape(detail::Expression& e) const override;
};

/// Table{a, b} gives a - b.
class WICK_EXPORT CSubTable : public Layer<CSubTable, detail::ElementwiseTable> {
 public:
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;

 private:
  void expressOnTape(detail::Expression& e) const override;
};

/// The product of them all.
class WICK_EXPORT CMulTable : public Layer<CMulTable, detail::ElementwiseTable> {
 public:
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Accepted); }

 private:
  void expressOnTape(detail::Expression& e) const override;
};

/// Table{a, b} gives a / b.
class WICK_EXPORT CDivTable : public Layer<CDivTable, detail::ElementwiseTable> {
 public:
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;

 private:
  void expressOnTape(detail::Expression& e) const override;
};

/// The largest of them. The first of equals gets the gradient.
class WICK_EXPORT CMaxTable : public Layer<CMaxTable, detail::ElementwiseTable> {
 public:
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;

 private:
  void expressOnTape(detail::Expression& e) const override;
};

/// The smallest, likewise.
class WICK_EXPORT CMinTable : public Layer<CMinTable, detail::ElementwiseTable> {
 public:
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;

 private:
  void expressOnTape(detail::Expression& e) const override;
};

/// Table{gater, experts} gives Σ gater[e] * experts[e]. The gater is (batch, experts) or (experts). The experts are a
/// table of (batch, ...), or a tensor with them along `dim`, by default the gater's last.
class WICK_EXPORT MixtureTable : public Layer<MixtureTable> {
 public:
  MixtureTable() = default;
  explicit MixtureTable(int64_t dim);

  void declare(Fields& f) { f.option("dim", dim); }
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;

  int64_t dim = -1;  ///< -1 for the default
};

}  // namespace wick::nn
