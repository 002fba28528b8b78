#pragma once

#include <wick/tensor/cached_allocator.h>
#include <wick/tensor/tensor.h>

#include <utility>

namespace wick::nn {

class Value;

/// A list of Values: `Table{a, b}`. `Table{table}` is a copy, and `Table{Value(table)}` nests.
class WICK_EXPORT Table {
 public:
  Table() = default;
  // Not inline: a table holds tables, and compiling that recursion would cost every user time.
  Table(const Table& other);
  Table(Table&& other) noexcept;
  Table& operator=(const Table& other);
  Table& operator=(Table&& other) noexcept;
  ~Table();
  // clang-format off
  template <class First, class... Rest>
    requires(sizeof...(Rest) > 0 || std::is_same_v<First, Tensor> || std::is_same_v<First, Value>)
  explicit(sizeof...(Rest) == 0) Table(const First& first, const Rest&... rest) {
    reserve(1 + sizeof...(rest));
    push_back(first);
    (push_back(rest), ...);
  }
  // clang-format on

  size_t size() const;
  bool empty() const { return size() == 0; }
  /// Throws if there is no such entry.
  const Value& operator[](size_t i) const;
  Value& operator[](size_t i);
  const Value* begin() const;
  const Value* end() const;
  void push_back(Value value);
  void reserve(size_t count);

 private:
  std::vector<Value, wick::detail::CachedAllocator<Value>> items_;
};

/// What modules take and give: a Tensor or a Table. Asking for the one that it is not throws.
class WICK_EXPORT Value {
 public:
  /// An undefined tensor.
  Value() = default;
  Value(const Tensor& tensor);
  Value(Tensor&& tensor) noexcept;
  Value(Table table) noexcept;
  Value(const Value& other);
  Value(Value&& other) noexcept;
  Value& operator=(const Value& other);
  Value& operator=(Value&& other) noexcept;
  ~Value();
  /// Makes it an undefined tensor.
  void reset() noexcept;

  /// False only for an undefined tensor.
  bool defined() const { return isTable_ || tensor_.defined(); }
  bool isTable() const { return isTable_; }
  const Tensor& tensor() const& {
    if (isTable_) failIsTable();
    return tensor_;
  }
  Tensor tensor() && { return tensor(); }
  operator Tensor() const { return tensor(); }
  const Table& table() const&;
  Table table() && { return table(); }

  /// The entries of a table.
  size_t size() const { return table().size(); }
  const Value& operator[](size_t i) const& { return table()[i]; }
  Value operator[](size_t i) && { return table()[i]; }

  /// The sizes of a tensor.
  int64_t size(int64_t dim) const { return tensor().size(dim); }
  const Shape& sizes() const& { return tensor().sizes(); }
  Shape sizes() && { return sizes(); }

  /// Converts a tensor, or the floating tensors of a table: its indices and labels keep their dtype.
  Value to(DType dtype) const;
  /// Moves every tensor.
  Value to(Device device) const;

 private:
  [[noreturn]] void failIsTable() const;

  Tensor tensor_;
  Table table_;
  bool isTable_ = false;
};

/// "(2, 3)" for a tensor, and "{(2, 3), (4)}" for a table.
WICK_EXPORT std::string shapeOf(const Value& value);
/// Prints each tensor.
WICK_EXPORT std::ostream& operator<<(std::ostream& out, const Value& value);

}  // namespace wick::nn
