#include "import/torch7/source.h"

#include <cmath>

namespace wick::nn::torch7 {

Source::Source(const File& file, const LuaValue& table, int64_t& work) : file_(&file), table_(table), work_(&work) {
  constexpr int64_t kMostWork = 1'000'000;
  if (table.kind != LuaValue::Kind::Table) fail("there is ", toText(table), " in the place of a table");
  work += 1 + std::ssize(table.object->entries);
  require(work <= kMostWork, "the network is too large: its tables have more than ", kMostWork, " entries in all");
}

bool Source::has(std::string_view field) const {
  const LuaValue value = table_[field];
  return value.kind != LuaValue::Kind::Nil && (value.kind != LuaValue::Kind::Flag || value.number != 0);
}

double Source::number(std::string_view field) const {
  const LuaValue value = table_[field];
  if (value.kind != LuaValue::Kind::Number) fail("its \"", field, "\" must be a number, but it is ", toText(value));
  return value.number;
}

std::vector<LuaValue> Source::list(std::string_view field) const {
  const LuaValue value = table_[field];
  if (value.kind != LuaValue::Kind::Table) fail("its \"", field, "\" must be a table, but it is ", toText(value));
  return other(value).value().list();
}

std::optional<StoredTensor> Source::findTensor(std::string_view field) const try {
  if (!has(field)) return std::nullopt;
  StoredTensor stored = file_->tensor(table_[field]);
  if (stored.sizes.nElement() == 0) return std::nullopt;
  return stored;
} catch (const Error& error) {
  fail("its \"", field, "\": ", error.what());
}

StoredTensor Source::tensor(std::string_view field) const {
  const std::optional<StoredTensor> stored = findTensor(field);
  require(stored.has_value(), "its \"", field, "\" is missing or empty");
  return *stored;
}

Shape Source::sizes(std::string_view field) const {
  const StoredTensor stored = tensor(field);
  require(stored.sizes.nElement() <= Shape::kMaxRank, "its \"", field, "\" has more than ", Shape::kMaxRank, " sizes");
  std::vector<int64_t> values(stored.sizes.nElement());
  stored.read().copyTo(values);
  return values;
}

int64_t fromZero(double position) {
  require(position != 0 && position == std::trunc(position) && std::abs(position) <= 0x1p53, position,
          " is not a dimension or an index: Torch7 counts them from 1");
  return static_cast<int64_t>(position) - (position > 0 ? 1 : 0);
}

}  // namespace wick::nn::torch7
