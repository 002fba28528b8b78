// One block of queries meets its keys, a block at a time. The forward pass keeps a running maximum and sum for each
// query, and the backward pass computes the weights again from them (Dao, "FlashAttention-2", 2023).
#include "core/thread_pool.h"
#include "cpu/attention.h"
#include "cpu/tiled_product.h"
#include "cpu/transpose.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/attention_block.cpp"
#include <hwy/foreach_target.h>

#include "cpu/philox-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wick::HWY_NAMESPACE {
namespace {

/// Matrices that have a column for each query are `width_` wide: whole vectors, of which spare lanes are never read
/// out.
template <class T>
class BlockAttention {
 public:
  BlockAttention(const AttentionProblem& p, const QueryBlock& block)
      : p_(p),
        block_(block),
        size_(p.operands.query.sizes()[3]),
        width_(roundUp(block.count, kLanes<T>)),
        keyHead_(block.head / (p.operands.query.sizes()[1] / p.operands.key.sizes()[1])),
        padding_(p.padding.defined() ? addressOf<T>(p.padding) + block.sample * p.padding.strides()[0] : nullptr),
        keys_(p.operands.key.sizes()[2]),
        drops_(p.dropout.a != 1) {
    if (p.causal) keys_ = std::min(keys_, p.offset + block.first + block.count);
    while (padding_ != nullptr && keys_ > 0 && padding_[keys_ - 1] != 0) --keys_;
    toColumns(p.operands.query, space(0));
  }

  void forward() {
    T* const output = space(1);
    std::fill_n(largest_, width_, -kInfinity<T>);
    std::fill_n(sums_, width_, T{0});
    if (keys_ == 0) std::fill_n(output, size_ * width_, T{0});
    for (int64_t first = 0; first < keys_; first += kKeyBlock) {
      const int64_t count = std::min(kKeyBlock, keys_ - first);
      score(first, count);
      for (int64_t j = 0; j < width_; j += kLanes<T>) {
        const V decay = drops_ ? exponentiate<true>(j, count) : exponentiate<false>(j, count);
        if (first > 0) scaleColumns(output + j, decay);
      }
      sumOverKeys(output, p_.operands.value, first, count, weights_, 1);
    }
    for (int64_t j = 0; j < width_; j += kLanes<T>) {
      const Mask<T> blind = load(sums_ + j) == V(0);
      const V sum = select(blind, V(1), load(sums_ + j));
      scaleColumns(output + j, V(1) / sum);
      store(select(blind, V(0), load(largest_ + j)), logSumExp(0) + j, block_.count - j);
      store(log(sum), logSumExp(1) + j, block_.count - j);
    }
    toRows(output, p_.output);
  }

  void backward() {
    T* const gradQueries = space(1);
    T* const gradOutputs = space(2);
    toColumns(p_.gradOutput, gradOutputs);
    if (keys_ > kKeyBlock) meansFromOutput();
    if (keys_ == 0) std::fill_n(gradQueries, size_ * width_, T{0});
    const auto scale = static_cast<T>(p_.scale);
    for (int64_t first = 0; first < keys_; first += kKeyBlock) {
      const int64_t count = std::min(kKeyBlock, keys_ - first);
      score(first, count);
      sumOverSize(slopes_, p_.operands.value, first, count, gradOutputs, 1);
      for (int64_t j = 0; j < width_; j += kLanes<T>)
        drops_ ? differentiate<true>(j, count) : differentiate<false>(j, count);
      sumOverQueries(1, first, count, weights_, p_.gradOutput, 1);
      sumOverQueries(0, first, count, slopes_, p_.operands.query, scale);
      sumOverKeys(gradQueries, p_.operands.key, first, count, slopes_, scale);
      if (const Tensor& to = block_.gradBias; to.defined())
        transpose(Transposition<T>{count, block_.count, slopes_, width_, rowsOf(to) + first, to.strides()[2], true});
    }
    toRows(gradQueries, p_.gradients.query);
    for (int64_t key = keys_; !block_.gradKeysAndValues.defined() && key < p_.operands.key.sizes()[2]; ++key) {
      for (const Tensor* x : {&p_.gradients.key, &p_.gradients.value})
        std::fill_n(rowOf(*x, keyHead_, key), size_, T{0});
    }
  }

 private:
  using V = Vector<T>;
  using Bits = hwy::MakeUnsigned<T>;

  T* space(int64_t i) const { return addressOf<T>(block_.workspace) + i * size_ * kQueryBlock; }
  T* rowOf(const Tensor& x, int64_t head, int64_t row) const {
    return addressOf<T>(x) + block_.sample * x.strides()[0] + head * x.strides()[1] + row * x.strides()[2];
  }
  T* rowsOf(const Tensor& x) const { return rowOf(x, block_.head, block_.first); }
  T* logSumExp(int64_t term) const { return rowOf(p_.logSumExp, block_.head, term) + block_.first; }

  void toColumns(const Tensor& x, T* to) const {
    for (int64_t i = 1; block_.count < width_ && i <= size_; ++i) store(V(0), to + i * width_ - kLanes<T>);
    transpose(Transposition<T>{block_.count, size_, rowsOf(x), x.strides()[2], to, width_});
  }
  void toRows(const T* from, const Tensor& x) const {
    transpose(Transposition<T>{size_, block_.count, from, width_, rowsOf(x), x.strides()[2]});
  }
  void scaleColumns(T* x, V factor) const {
    for (T* const end = x + size_ * width_; x < end; x += width_) store(load(x) * factor, x);
  }

  /// to (keys, queries) = scale * x (keys, size) · columns (size, queries)
  void sumOverSize(T* to, const Tensor& x, int64_t first, int64_t count, const T* columns, T scale) const {
    run(TiledProduct<T>{count, width_, size_, rowOf(x, keyHead_, first), x.strides()[2], 1, columns, width_, 1, to,
                        width_, false, scale});
  }
  /// to (size, queries) += scale * x (keys, size)ᵀ · factors (keys, queries). The first keys write it.
  void sumOverKeys(T* to, const Tensor& x, int64_t first, int64_t count, const T* factors, T scale) const {
    run(TiledProduct<T>{size_, width_, count, rowOf(x, keyHead_, first), 1, x.strides()[2], factors, width_, 1, to,
                        width_, first > 0, scale});
  }
  /// Adds scale * factors (keys, queries) · x (queries, size) to the gradient of the keys, or for `part` 1 the values.
  void sumOverQueries(int64_t part, int64_t first, int64_t count, const T* factors, const Tensor& x, T scale) const {
    const Tensor& sums = block_.gradKeysAndValues;
    const Tensor& whole = part == 0 ? p_.gradients.key : p_.gradients.value;
    T* const to =
        sums.defined() ? addressOf<T>(sums) + part * sums.strides()[0] + first * size_ : rowOf(whole, keyHead_, first);
    run(TiledProduct<T>{count, size_, block_.count, factors, width_, 1, rowsOf(x), x.strides()[2], 1, to,
                        sums.defined() ? size_ : whole.strides()[2], sums.defined(), scale});
  }

  /// Σ weight * its gradient, over all of a query's keys, is output · gradOutput.
  void meansFromOutput() {
    std::fill_n(sums_, width_, T{0});
    for (int64_t j = 0; j < block_.count; ++j) {
      const T* output = rowOf(p_.output, block_.head, block_.first + j);
      const T* gradient = rowOf(p_.gradOutput, block_.head, block_.first + j);
      V sum(0);
      for (int64_t i = 0; i < size_; i += kLanes<T>)
        sum = multiplyAdd(load(output + i, size_ - i), load(gradient + i, size_ - i), sum);
      sums_[j] = sumOfLanes(sum);
    }
  }

  /// Puts the scores of `count` keys in `weights_`, with -∞ for those that are hidden, and draws their dropout.
  void score(int64_t first, int64_t count) {
    sumOverSize(weights_, p_.operands.key, first, count, space(0), static_cast<T>(p_.scale));
    if (const Tensor& bias = p_.bias; bias.defined())
      transpose(Transposition<T>{block_.count, count, rowsOf(bias) + first, bias.strides()[2], weights_, width_, true});
    for (int64_t k = 0; (p_.causal || padding_ != nullptr) && k < count; ++k) {
      const int64_t earlier = p_.causal ? first + k - p_.offset - block_.first : 0;
      const int64_t hidden = padding_ != nullptr && padding_[first + k] != 0 ? width_ : earlier;
      for (int64_t j = 0; j < hidden; j += kLanes<T>) store(V(-kInfinity<T>), weights_ + k * width_ + j, hidden - j);
    }
    if (drops_) drawDropout(first, count);
  }

  void drawDropout(int64_t first, int64_t count) {
    constexpr int64_t kAtOnce = kLanes<uint64_t>;
    const Shape& sizes = p_.operands.query.sizes();
    const int64_t keys = p_.operands.key.sizes()[2];
    const int64_t firstRow = (block_.sample * sizes[1] + block_.head) * sizes[2] + block_.first;
    for (int64_t k = 0; k < count; k += kKeysInWord) {
      // A row may start inside a step of the generator.
      const auto steps = static_cast<int>(ceilDiv(std::min(kKeysInWord, count - k) + (keys % 4 == 0 ? 0 : 3), 4));
      for (int64_t j = 0; j < width_; j += kAtOnce) {
        const auto placeOf = [&](int64_t lane) { return (firstRow + j + lane) * keys + first + k; };
        uint64_t lanes[kAtOnce];
        for (int64_t i = 0; i < kAtOnce; ++i) lanes[i] = p_.dropout.position + placeOf(i) / 4;
        store(Vector<uint64_t>(keptBits(p_.dropout, load(lanes).raw, steps)), lanes);
        for (int64_t i = 0; i < kAtOnce; ++i)
          kept_[k / kKeysInWord][j + i] = static_cast<Bits>(lanes[i] >> placeOf(i) % 4);
      }
    }
  }

  HWY_INLINE V dropoutFactors(int64_t key, int64_t j, V factor) const {
    const auto bit = hn::Set(Tag<Bits>(), Bits{1} << (key & (kKeysInWord - 1)));
    const auto keeps = hn::TestBit(load(&kept_[key / kKeysInWord][j]).raw, bit);
    return hn::IfThenElseZero(hn::RebindMask(Tag<T>(), keeps), factor.raw);
  }

  /// Turns a vector of queries' scores into exp(score - the largest so far). Returns the factor by which earlier sums
  /// shrink, now that the largest has grown.
  template <bool Drops>
  V exponentiate(int64_t j, int64_t count) {
    const int64_t width = width_;
    const V factor(static_cast<T>(p_.dropout.b));
    T* const x = weights_ + j;
    const V before = load(largest_ + j);
    V even = before;
    V odd = load(x + (count - 1) * width);
    for (int64_t k = 1; k < count; k += 2) {
      even = hn::Max(even.raw, load(x + (k - 1) * width).raw);
      odd = hn::Max(odd.raw, load(x + k * width).raw);
    }
    // Whatever Max makes of a NaN, it spoils the sum below.
    const V largest = hn::Max(even.raw, odd.raw);
    const V shift = select(largest == V(-kInfinity<T>), V(0), largest);
    V sum(0);
    for (int64_t k = 0; k < count; ++k) {
      const V power = expOfNegative(load(x + k * width) - shift);
      sum = sum + power;
      store(Drops ? power * dropoutFactors(k, j, factor) : power, x + k * width);
    }
    const V decay = expOfNegative(before - shift);
    store(largest, largest_ + j);
    store(multiplyAdd(load(sums_ + j), decay, sum), sums_ + j);
    return decay;
  }

  /// Turns a vector of queries' scores into their weights after dropout, and the gradients of those into the scores'.
  template <bool Drops>
  void differentiate(int64_t j, int64_t count) {
    const int64_t width = width_;
    const V factor(static_cast<T>(p_.dropout.b));
    const V largest = load(logSumExp(0) + j, block_.count - j);
    const V logSum = load(logSumExp(1) + j, block_.count - j);
    // With a single block of keys, the weighted mean of the gradients is summed here, which spares reading the output.
    const bool whole = keys_ <= kKeyBlock;
    V mean = whole ? V(0) : load(sums_ + j);
    const auto weightAt = [&](int64_t at) HWY_ATTR { return expOfNegative(load(weights_ + at) - largest - logSum); };
    for (int64_t k = 0, at = j; whole && k < count; ++k, at += width) {
      const V weight = weightAt(at);
      store(weight, weights_ + at);
      mean = multiplyAdd(Drops ? weight * dropoutFactors(k, j, factor) : weight, load(slopes_ + at), mean);
    }
    for (int64_t k = 0, at = j; k < count; ++k, at += width) {
      const V weight = whole ? load(weights_ + at) : weightAt(at);
      const V kept = Drops ? dropoutFactors(k, j, factor) : V(1);
      store(weight * (load(slopes_ + at) * kept - mean), slopes_ + at);
      store(weight * kept, weights_ + at);
    }
  }

  HWY_ALIGN T largest_[kQueryBlock];
  HWY_ALIGN T sums_[kQueryBlock];
  HWY_ALIGN Bits kept_[ceilDiv(kKeyBlock, kKeysInWord)][kQueryBlock];

  const AttentionProblem& p_;
  const QueryBlock& block_;
  const int64_t size_, width_, keyHead_;
  const T* const padding_;
  int64_t keys_;  ///< up to the last that any of these queries sees
  const bool drops_;
  T* const weights_ = space(3);
  T* const slopes_ = weights_ + kKeyBlock * kQueryBlock;
};

template <class T>
HWY_NOINLINE void attendBlockOf(const AttentionProblem& problem, const QueryBlock& block) {
  BlockAttention<T> attention(problem, block);
  problem.gradOutput.defined() ? attention.backward() : attention.forward();
}

}  // namespace

void attendOneBlock(const AttentionProblem& problem, const QueryBlock& block) {
  (problem.output.dtype() == DType::Float32 ? attendBlockOf<float> : attendBlockOf<double>)(problem, block);
}

}  // namespace wick::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wick {

HWY_EXPORT(attendOneBlock);

void attendBlock(const AttentionProblem& problem, const QueryBlock& block) {
  HWY_DYNAMIC_DISPATCH(attendOneBlock)(problem, block);
}

}  // namespace wick
#endif
