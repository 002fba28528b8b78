// Layers that give the same elements another shape. Their results are views where the strides allow.
#pragma once

#include <wick/nn/module.h>

#include <concepts>

namespace wick::nn {

/// The base of them all.
class WICK_EXPORT Reshaping : public Module {
 public:
  Value updateOutput(const Value& input) override { return input.tensor().reshape(shapeFor(input)); }
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Accepted); }
  Value updateGradInput(const Value& input, const Value& gradOutput) override {
    return gradOutput.tensor().reshape(input.sizes());
  }

 private:
  void expressOnTape(detail::Expression& e) const override;
  /// Throws if `x` does not suit the layer.
  virtual Shape shapeFor(const Tensor& x) const = 0;
};

/// (batch, ...) becomes (batch, everything else).
class WICK_EXPORT Flatten : public Layer<Flatten, Reshaping> {
  Shape shapeFor(const Tensor& x) const override;
};

/// (batch, ...) becomes (batch, size...). One size may be -1.
class WICK_EXPORT Reshape : public Layer<Reshape, Reshaping> {
 public:
  explicit Reshape(const Shape& size);
  template <std::integral... Sizes>
  explicit Reshape(int64_t first, Sizes... rest) : Reshape(Shape{first, static_cast<int64_t>(rest)...}) {}
  explicit Reshape(std::initializer_list<int64_t> size) : Reshape(Shape(size)) {}

  void declare(Fields& f);

  Shape size;
  bool batchMode = true;  ///< false makes the whole input `size`
  bool guessBatch =
      false;  ///< as Torch7 does: an input that fits `size` as a whole is no batch, unless it starts with 1

 private:
  Shape shapeFor(const Tensor& x) const override;
};

/// Gives the input the shape `size`, behind a batch dimension if there are elements for more than one. With a -1 in
/// `size` there is a batch only if the input has more dimensions than `numInputDims`.
class WICK_EXPORT View : public Layer<View, Reshaping> {
 public:
  explicit View(const Shape& size);
  template <std::integral... Sizes>
  explicit View(int64_t first, Sizes... rest) : View(Shape{first, static_cast<int64_t>(rest)...}) {}
  explicit View(std::initializer_list<int64_t> size) : View(Shape(size)) {}

  /// How many dimensions one sample has.
  View& setNumInputDims(int64_t count) &;
  View&& setNumInputDims(int64_t count) && { return std::move(setNumInputDims(count)); }
  void declare(Fields& f);

  Shape size;
  int64_t numInputDims = 0;
  bool keepBatchOfOne = true;  ///< without `numInputDims`, Torch7 drops a leading dimension of 1

 private:
  Shape shapeFor(const Tensor& x) const override;
};

/// Takes away `dim` if it has size 1, or without one every such dimension. With `numInputDims`, an input of one
/// dimension more is a batch.
class WICK_EXPORT Squeeze : public Layer<Squeeze, Reshaping> {
 public:
  static constexpr int64_t kEveryDim = Shape::kMaxRank;

  explicit Squeeze(int64_t dim = kEveryDim, int64_t numInputDims = 0) : dim(dim), numInputDims(numInputDims) {}
  void declare(Fields& f);

  int64_t dim, numInputDims;

 private:
  Shape shapeFor(const Tensor& x) const override;
};

/// Adds a dimension of size 1 at `pos`. With `numInputDims`, the dimensions before that many are a batch.
class WICK_EXPORT Unsqueeze : public Layer<Unsqueeze, Reshaping> {
 public:
  explicit Unsqueeze(int64_t pos, int64_t numInputDims = 0) : pos(pos), numInputDims(numInputDims) {}
  void declare(Fields& f);

  int64_t pos, numInputDims;

 private:
  Shape shapeFor(const Tensor& x) const override;
};

}  // namespace wick::nn
