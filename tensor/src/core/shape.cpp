#include <wick/detail/message.h>
#include <wick/tensor/shape.h>

#include <algorithm>

namespace wick {
namespace {

void requireRank(size_t rank) {
  require(rank <= Shape::kMaxRank, "a tensor has at most ", Shape::kMaxRank, " dimensions, but this needs ", rank);
}

}  // namespace

Shape::Shape(std::span<const int64_t> values) {
  requireRank(values.size());
  for (const int64_t value : values) values_[rank_++] = value;
}

void Shape::insert(int64_t position, int64_t value) {
  requireRank(size() + 1);
  require(position >= 0 && position <= rank_, "there is no position ", position, " in ", *this);
  for (int64_t i = rank_++; i > position; --i) values_[i] = values_[i - 1];
  values_[position] = value;
}

void Shape::erase(int64_t position) {
  require(position >= 0 && position < rank_, "there is no position ", position, " in ", *this);
  for (int64_t i = position + 1; i < rank_; ++i) values_[i - 1] = values_[i];
  --rank_;
}

int64_t Shape::nElement() const {
  // Zeros stay out of the product: the strides of an empty tensor must not overflow either.
  int64_t product = 1;
  bool none = false;
  for (const int64_t size : *this) {
    require(size >= 0, "the shape ", *this, " has a negative size");
    none |= size == 0;
    require(size == 0 || !__builtin_mul_overflow(product, size, &product), "the shape ", *this,
            " is too large: its number of elements overflows 64 bits");
  }
  return none ? 0 : product;
}

Shape broadcastShapes(const Shape& a, const Shape& b) {
  Shape result = a.rank() >= b.rank() ? a : b;
  for (int64_t back = 1; back <= std::min(a.rank(), b.rank()); ++back) {
    const int64_t fromA = a[a.rank() - back];
    const int64_t fromB = b[b.rank() - back];
    require(fromA == fromB || fromA == 1 || fromB == 1, "the shapes ", a, " and ", b, " do not broadcast");
    result[result.rank() - back] = fromA == 1 ? fromB : fromA;
  }
  return result;
}

bool broadcastsTo(const Shape& from, const Shape& to) {
  const int64_t lead = to.rank() - from.rank();
  if (lead < 0) return false;
  for (int64_t d = 0; d < from.rank(); ++d) {
    if (from[d] != 1 && from[d] != to[lead + d]) return false;
  }
  return true;
}

}  // namespace wick
