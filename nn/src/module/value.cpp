#include "module/values.h"

#include <wick/detail/message.h>
#include <wick/tensor/arithmetic.h>
#include <wick/tensor/factories.h>
#include <wick/tensor/indexing.h>

#include <ostream>

namespace wick::nn {

Table::Table(const Table& other) = default;
Table::Table(Table&& other) noexcept = default;
Table& Table::operator=(const Table& other) = default;
Table& Table::operator=(Table&& other) noexcept = default;
Table::~Table() = default;

size_t Table::size() const { return items_.size(); }
const Value* Table::begin() const { return items_.data(); }
const Value* Table::end() const { return items_.data() + items_.size(); }
void Table::push_back(Value value) { items_.push_back(std::move(value)); }
void Table::reserve(size_t count) { items_.reserve(count); }

const Value& Table::operator[](size_t i) const {
  require(i < size(), "a table of ", size(), " has no entry ", static_cast<int64_t>(i));
  return items_[i];
}

Value& Table::operator[](size_t i) { return const_cast<Value&>(std::as_const(*this)[i]); }

Value::Value(const Tensor& tensor) : tensor_(tensor) {}
Value::Value(Tensor&& tensor) noexcept : tensor_(std::move(tensor)) {}
Value::Value(Table table) noexcept : table_(std::move(table)), isTable_(true) {}
Value::Value(Value&& other) noexcept = default;
Value::~Value() = default;

Value::Value(const Value& other) : tensor_(other.tensor_), isTable_(other.isTable_) {
  if (isTable_) table_ = other.table_;
}

// `other` may be an entry of this table, so it is read before the table is let go.
Value& Value::operator=(const Value& other) {
  if (isTable_ || other.isTable_) return *this = Value(other);
  tensor_ = other.tensor_;
  return *this;
}

Value& Value::operator=(Value&& other) noexcept {
  tensor_ = std::move(other.tensor_);
  if (std::exchange(isTable_, other.isTable_) || isTable_) table_ = Table(std::move(other.table_));
  return *this;
}

void Value::reset() noexcept {
  tensor_.reset();
  if (std::exchange(isTable_, false)) table_ = Table();
}

void Value::failIsTable() const { fail("expected a tensor, but got the table ", shapeOf(*this)); }

const Table& Value::table() const& {
  if (!isTable_) fail("expected a table, but got the tensor ", shapeOf(*this));
  return table_;
}

Value Value::to(DType dtype) const {
  if (!isTable_) return tensor_.to(dtype);
  return mapTensors(*this, [&](const Tensor& x) { return x.defined() && isFloating(x.dtype()) ? x.to(dtype) : x; });
}

Value Value::to(Device device) const {
  return mapTensors(*this, [&](const Tensor& x) { return x.defined() ? x.to(device) : x; });
}

std::string shapeOf(const Value& value) {
  if (!value.isTable()) return value.defined() ? toText(value.sizes()) : "undefined";
  std::string text;
  for (const Value& item : value.table()) text += (text.empty() ? "" : ", ") + shapeOf(item);
  return "{" + text + "}";
}

std::ostream& operator<<(std::ostream& out, const Value& value) {
  if (!value.isTable()) return out << value.tensor();
  out << "{\n";
  for (const Value& item : value.table()) out << item << '\n';
  return out << '}';
}

Value addGradients(const Value& a, const Value& b) {
  if (!a.defined() || !b.defined()) return a.defined() ? a : b;
  if (!a.isTable()) return a.tensor() + b.tensor();
  Table total;
  total.reserve(a.size());
  for (size_t i = 0; i < a.size(); ++i) total.push_back(addGradients(a[i], b[i]));
  return total;
}

Value zeroGradientFor(const Value& value) {
  return mapTensors(value, [](const Tensor& x) { return x.defined() ? zerosLike(x) : x; });
}

Tensors tensorsOf(const Value& table) {
  Tensors tensors;
  tensors.reserve(table.size());
  for (const Value& entry : table.table()) tensors.push_back(entry.tensor());
  return tensors;
}

Tensor stackTable(const Value& table, int64_t dim) { return stack(tensorsOf(table), dim); }

Table slicesOf(const Tensor& x, int64_t dim) {
  Table slices;
  slices.reserve(x.size(dim));
  for (int64_t i = 0; i < x.size(dim); ++i) slices.push_back(x.select(dim, i));
  return slices;
}

}  // namespace wick::nn
