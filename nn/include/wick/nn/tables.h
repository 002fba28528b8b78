// Layers that combine the tensors of a table, element by element. The tensors have one dtype, and broadcast as in
// NumPy.
#pragma once

#include <wick/nn/module.h>

namespace wick::nn {

/// The sum of them all.
class WICK_EXPORT CAddTable : public Layer<CAddTable> {
 public:
  explicit CAddTable(bool /*inplace*/ = false) {}

  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;

 private:
  void expressOnTape(detail::Expression& e) const override;
};

/// Table{a, b} gives a - b.
class WICK_EXPORT CSubTable : public Layer<CSubTable> {
 public:
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;

 private:
  void expressOnTape(detail::Expression& e) const override;
};

/// The product of them all.
class WICK_EXPORT CMulTable : public Layer<CMulTable> {
 public:
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;

 private:
  void expressOnTape(detail::Expression& e) const override;
};

/// Table{a, b} gives a / b.
class WICK_EXPORT CDivTable : public Layer<CDivTable> {
 public:
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;

 private:
  void expressOnTape(detail::Expression& e) const override;
};

/// The largest of them. The first of equals gets the gradient.
class WICK_EXPORT CMaxTable : public Layer<CMaxTable> {
 public:
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;

 private:
  void expressOnTape(detail::Expression& e) const override;
};

/// The smallest, likewise.
class WICK_EXPORT CMinTable : public Layer<CMinTable> {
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
