// Layers that only rearrange their input, of any dtype. Their results are views where the strides allow.
#pragma once

#include <wick/nn/padding.h>  // for programs that find Padding here

namespace wick::nn {

/// Returns its input, a table too.
class WICK_EXPORT Identity : public Layer<Identity> {
 public:
  Value updateOutput(const Value& input) override { return input; }
  InputForm inputForm() const override { return {.anyShape = true}; }
  Value updateGradInput(const Value& /*input*/, const Value& gradOutput) override { return gradOutput; }
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Accepted); }

 private:
  int64_t outline(detail::Outline& o, int64_t input) override;
  void expressOnTape(detail::Expression& e) const override;
};

/// Slice `index` of `dimension`. Either may be negative, to count from the end.
class WICK_EXPORT Select : public Layer<Select> {
 public:
  Select(int64_t dimension, int64_t index) : dimension(dimension), index(index) {}

  void declare(Fields& f);
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Accepted); }

  int64_t dimension, index;
};

/// Swaps pairs of dimensions, one after another: `Transpose({0, 1}, {1, 2})`.
class WICK_EXPORT Transpose : public Layer<Transpose> {
 public:
  explicit Transpose(std::vector<Shape> permutations = {});
  template <size_t... Two>
  explicit Transpose(const int64_t (&... pairs)[Two])
      : Transpose(std::vector<Shape>{Shape(std::span<const int64_t>(pairs))...}) {}
  explicit Transpose(std::initializer_list<std::initializer_list<int64_t>> pairs)
      : Transpose(std::vector<Shape>(pairs.begin(), pairs.end())) {}

  void declare(Fields& f);
  Value updateOutput(const Value& input) override;
  InputForm inputForm() const override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Accepted); }

  std::vector<Shape> permutations;
};

/// `length` slices of `dimension`, from `offset` on. A negative offset counts from the end, and a negative length ends
/// there: -1 goes up to the last slice.
class WICK_EXPORT Narrow : public Layer<Narrow> {
 public:
  Narrow(int64_t dimension, int64_t offset, int64_t length = 1)
      : dimension(dimension), offset(offset), length(length) {}

  void declare(Fields& f);
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Accepted); }

  int64_t dimension, offset, length;
};

/// Repeats its input `nfeatures` times along a new dimension `dim`. With `ndim`, an input of more dimensions is a
/// batch.
class WICK_EXPORT Replicate : public Layer<Replicate> {
 public:
  explicit Replicate(int64_t nfeatures, int64_t dim = 0, int64_t ndim = 0);
  void declare(Fields& f);
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;

  int64_t nfeatures, dim, ndim;
};

/// Table{x, indices} gives the slices of x along `dimension` that the vector of integers names.
class WICK_EXPORT Index : public Layer<Index> {
 public:
  explicit Index(int64_t dimension) : dimension(dimension) {}
  void declare(Fields& f) { f.option("dimension", dimension); }
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;

  int64_t dimension;
};

/// Makes its input row-major.
class WICK_EXPORT Contiguous : public Layer<Contiguous, Identity> {
 public:
  Value updateOutput(const Value& input) override { return input.tensor().contiguous(); }
};

}  // namespace wick::nn
