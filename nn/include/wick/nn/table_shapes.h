// Layers that make, take apart and rearrange tables. A negative dimension, index or offset counts from the end.
// With `nInputDims` a dimension is one of a sample, and an input with one dimension more than that is a batch.
#pragma once

#include <wick/nn/module.h>

namespace wick::nn {

/// Joins a table's tensors along `dimension`.
class WICK_EXPORT JoinTable : public Layer<JoinTable> {
 public:
  explicit JoinTable(int64_t dimension, int64_t nInputDims = 0) : dimension(dimension), nInputDims(nInputDims) {}
  void declare(Fields& f);
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Accepted); }

  int64_t dimension, nInputDims;

 private:
  void expressOnTape(detail::Expression& e) const override;
};

/// A table of a tensor's slices along `dimension`.
class WICK_EXPORT SplitTable : public Layer<SplitTable> {
 public:
  explicit SplitTable(int64_t dimension, int64_t nInputDims = 0) : dimension(dimension), nInputDims(nInputDims) {}
  void declare(Fields& f);
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Accepted); }

  int64_t dimension, nInputDims;
};

/// One entry of a table.
class WICK_EXPORT SelectTable : public Layer<SelectTable> {
 public:
  explicit SelectTable(int64_t index) : index(index) {}

  void declare(Fields& f) { f.option("index", index); }
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Accepted); }

  int64_t index;

 private:
  void expressOnTape(detail::Expression& e) const override;
};

/// A table of `length` entries from `offset` on.
class WICK_EXPORT NarrowTable : public Layer<NarrowTable> {
 public:
  explicit NarrowTable(int64_t offset, int64_t length = 1);

  void declare(Fields& f);
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Accepted); }

  int64_t offset, length;
};

/// All the tensors of nested tables, in one.
class WICK_EXPORT FlattenTable : public Layer<FlattenTable> {
 public:
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Accepted); }
};

}  // namespace wick::nn
