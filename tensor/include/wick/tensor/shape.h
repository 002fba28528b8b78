#pragma once

#include <wick/export.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <span>
#include <string>
#include <vector>

namespace wick {

/// Up to eight integers, held without the heap: sizes, strides or dimensions. A ninth is an Error.
class WICK_EXPORT Shape {
 public:
  using value_type = int64_t;
  static constexpr int kMaxRank = 8;

  Shape() = default;
  Shape(std::initializer_list<int64_t> values) : Shape(std::span(values.begin(), values.size())) {}
  Shape(const std::vector<int64_t>& values) : Shape(std::span(values)) {}
  Shape(std::span<const int64_t> values);
  operator std::vector<int64_t>() const { return {begin(), end()}; }

  size_t size() const { return static_cast<size_t>(rank_); }
  /// `size()`, signed.
  int64_t rank() const { return rank_; }
  bool empty() const { return rank_ == 0; }

  /// As in a vector, positions are not checked, and count from the start.
  int64_t operator[](int64_t i) const { return data()[i]; }
  int64_t& operator[](int64_t i) { return begin()[i]; }
  int64_t back() const { return data()[rank_ - 1]; }
  int64_t& back() { return begin()[rank_ - 1]; }
  const int64_t* data() const { return values_.data(); }
  const int64_t* begin() const { return values_.data(); }
  const int64_t* end() const { return begin() + rank_; }
  int64_t* begin() { return values_.data(); }
  int64_t* end() { return begin() + rank_; }

  void push_back(int64_t value) { insert(rank_, value); }
  void insert(int64_t position, int64_t value);
  void erase(int64_t position);

  /// The product of the sizes. Throws if one is negative or if they overflow 64 bits.
  int64_t nElement() const;

  friend bool operator==(const Shape& a, const Shape& b) {
    bool equal = a.rank_ == b.rank_;
    for (int64_t i = 0; equal && i < a.rank_; ++i) equal = a[i] == b[i];
    return equal;
  }

 private:
  std::array<int64_t, kMaxRank> values_{};
  int64_t rank_ = 0;
};

/// The shape that `a` and `b` broadcast to, by NumPy's rules. Throws if there is none.
WICK_EXPORT Shape broadcastShapes(const Shape& a, const Shape& b);
/// Whether `from` broadcasts to exactly `to`.
WICK_EXPORT bool broadcastsTo(const Shape& from, const Shape& to);

/// "(2, 3)".
WICK_EXPORT std::string toText(const Shape& shape);
WICK_EXPORT std::ostream& operator<<(std::ostream& out, const Shape& shape);

}  // namespace wick
