#include "module/options.h"

#include <wick/tensor/factories.h>

#include <cmath>

namespace wick::nn {
namespace detail {
namespace {

[[noreturn]] void failKind(const Option& option, const char* wanted) {
  constexpr size_t kMostItems = 16;
  fail("\"", option.name, "\" must be ", wanted, ", but it is ",
       option.items.size() > kMostItems ? message("a list of ", option.items.size()) : toText(option));
}

}  // namespace

bool Option::asFlag() const {
  if (kind != Kind::None && kind != Kind::Flag) failKind(*this, "true or false");
  return kind == Kind::None || integer != 0;
}

int64_t Option::asInteger(int64_t lowest, int64_t highest) const {
  if (kind == Kind::None) return 1;
  const bool whole = kind == Kind::Number && number == std::trunc(number);
  if (kind != Kind::Integer && !whole) failKind(*this, "a whole number");
  if (whole && std::abs(number) > 0x1p53) failKind(*this, "a whole number that does not overflow");
  const int64_t value = whole ? static_cast<int64_t>(number) : integer;
  require(value >= lowest && value <= highest, "\"", name, "\" must be from ", lowest, " to ", highest, ", but it is ",
          value);
  return value;
}

double Option::asNumber() const {
  if (kind == Kind::None) return 1;
  if (kind == Kind::Integer) return static_cast<double>(integer);
  // JSON has no numbers for these.
  if (kind == Kind::Text && (text == "inf" || text == "-inf" || text == "nan")) return std::stod(text);
  if (kind != Kind::Number) failKind(*this, "a number");
  return number;
}

std::string Option::asText() const {
  if (kind != Kind::None && kind != Kind::Text) failKind(*this, "text");
  return text;
}

std::vector<Option> Option::asList() const {
  if (kind != Kind::None && kind != Kind::List) failKind(*this, "a list");
  std::vector<Option> list = kind == Kind::None ? std::vector<Option>(1) : items;
  for (Option& item : list) item.name = name;
  return list;
}

Tensor Option::asTensor() const {
  const auto values = fromOption<std::vector<double>>(*this);
  return values.empty() ? Tensor() : fromData(values, {std::ssize(values)});
}

Option Option::ofTensor(const Tensor& vector) {
  require(!vector.defined() || vector.dim() == 1, "a tensor that is an option must be a vector, but its shape is ",
          vector.sizes());
  std::vector<double> values(vector.nElement());
  if (vector.defined()) vector.copyTo(values);
  return toOption(values);
}

std::string toText(const Option& option) {
  switch (option.kind) {
    case Option::Kind::None: return "null";
    case Option::Kind::Flag: return option.integer != 0 ? "true" : "false";
    case Option::Kind::Integer: return message(option.integer);
    case Option::Kind::Number: return message(option.number);
    case Option::Kind::Text: return message("\"", option.text, "\"");
    case Option::Kind::List: break;
  }
  std::string text;
  for (const Option& item : option.items) text += (text.empty() ? "" : ", ") + toText(item);
  return "(" + text + ")";
}

}  // namespace detail

bool OptionFields::exchangeOption(std::string_view name, detail::Option& option) {
  option.name = name;
  found_.push_back(option);
  const detail::Option* given = findOption(given_, name);
  if (given != nullptr) option = *given;
  return given != nullptr;
}

std::vector<detail::Option> optionsOf(const Module& module) {
  OptionFields fields;
  ModuleAccess::declare(module, fields);
  return fields.found();
}

const detail::Option* findOption(const std::vector<detail::Option>& options, std::string_view name) {
  for (const detail::Option& option : options) {
    if (option.name == name) return &option;
  }
  return nullptr;
}

}  // namespace wick::nn
