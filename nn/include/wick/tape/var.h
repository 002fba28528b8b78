#pragma once

#include <wick/nn/value.h>

#include <memory>

namespace wick {

namespace nn::detail {
struct Recording;
struct VarAccess;
}  // namespace nn::detail

/// A tensor, or a table of Vars, that may be on a tape. An operation on it is recorded on that tape. A Var that is on
/// none is a constant. Copying a Var copies the handle, and its elements cannot be written to.
class WICK_EXPORT Var {
 public:
  /// Undefined.
  Var();
  /// A constant.
  Var(const Tensor& tensor);
  Var(Tensor&& tensor) noexcept;
  /// A constant, which may be a table. It is explicit, or `tanh(net.forward(x))` would be ambiguous.
  explicit Var(const nn::Value& value);
  /// A table: `return {h, c};`. With one entry it is a copy of that, so use `table` for a table of one.
  Var(std::initializer_list<Var> entries);
  static Var table(std::span<const Var> entries);

  Var(const Var& other);
  Var(Var&& other) noexcept;
  Var& operator=(const Var& other) &;
  Var& operator=(Var&& other) & noexcept;
  ~Var();

  /// It outlives `backward` and the tape. Throws for a table.
  const Tensor& value() const& {
    if (isTable()) failIsTable();
    return value_;
  }
  Tensor value() && { return value(); }
  /// The tensor, or the table of all values.
  nn::Value values() const;
  /// The same values as a constant, through which no gradient passes.
  Var detach() const;
  /// Whether no part of it is on a tape.
  bool isConstant() const;

  bool defined() const { return isTable() || value_.defined(); }
  bool isTable() const { return entries_ != nullptr; }
  /// These two throw unless it is a table.
  std::span<const Var> entries() const;
  size_t size() const { return entries().size(); }
  /// An entry of a table, or a slice of a tensor's dimension 0.
  Var operator[](int64_t index) const;

  // The rest is as in Tensor.

  int64_t dim() const { return value().dim(); }
  int64_t size(int64_t dim) const { return value().size(dim); }
  const Shape& sizes() const& { return value().sizes(); }
  Shape sizes() && { return sizes(); }
  int64_t nElement() const { return value().nElement(); }
  DType dtype() const { return value().dtype(); }
  Device device() const { return value().device(); }
  double item() const { return value().item(); }
  double at(const Shape& index) const { return value().at(index); }

  Var view(const Shape& sizes) const;
  Var narrow(int64_t dim, int64_t start, int64_t length) const;
  Var select(int64_t dim, int64_t index) const;
  Var transpose(int64_t a, int64_t b) const;
  Var t() const;
  Var permute(const Shape& dims) const;
  Var expand(const Shape& sizes) const;
  Var squeeze(int64_t dim) const;
  Var unsqueeze(int64_t dim) const;
  Var asStrided(const Shape& sizes, const Shape& strides, int64_t storageOffset) const;
  Var reshape(const Shape& sizes) const;
  Var contiguous() const;
  /// With an integer dtype the result is a constant.
  Var to(DType dtype) const;
  Var to(Device device) const;
  Var clone() const;

 private:
  friend struct nn::detail::VarAccess;

  [[noreturn]] void failIsTable() const;

  Tensor value_;
  std::shared_ptr<nn::detail::Recording> recording_;  ///< null for a constant and for a table
  int32_t node_ = -1;
  int32_t output_ = 0;
  std::shared_ptr<const void> entries_;  ///< null unless it is a table
};

inline Var detach(const Var& x) { return x.detach(); }

/// Prints the values.
WICK_EXPORT std::ostream& operator<<(std::ostream& out, const Var& x);

}  // namespace wick
