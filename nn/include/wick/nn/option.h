// How options travel between a layer's members and its description. Nothing here is for use outside wick.
#pragma once

#include <wick/tensor/tensor.h>

#include <limits>

namespace wick::nn::detail {

struct WICK_EXPORT Option {
  enum class Kind { None, Flag, Integer, Number, Text, List };

  /// These throw if the option holds something else. None, which stands in for any argument, gives 1.
  bool asFlag() const;
  int64_t asInteger(int64_t lowest, int64_t highest) const;
  double asNumber() const;
  std::string asText() const;
  std::vector<Option> asList() const;
  Tensor asTensor() const;

  static Option ofTensor(const Tensor& vector);

  Kind kind = Kind::None;
  int64_t integer = 0;
  double number = 0;
  std::string text = {};
  std::vector<Option> items = {};
  std::string name = {};  ///< for messages
};

template <class T>
inline constexpr bool kIsOption =
    (std::is_arithmetic_v<T> && !std::is_same_v<T, char>) || std::is_enum_v<T> || std::is_same_v<T, std::string> ||
    std::is_same_v<T, Shape> || std::is_same_v<T, Tensor>;
template <class T>
inline constexpr bool kIsOption<std::vector<T>> = kIsOption<T>;

template <class T>
Option toOption(const T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    return {.kind = Option::Kind::Flag, .integer = value};
  } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    return {.kind = Option::Kind::Integer, .integer = static_cast<int64_t>(value)};
  } else if constexpr (std::is_floating_point_v<T>) {
    return {.kind = Option::Kind::Number, .number = static_cast<double>(value)};
  } else if constexpr (std::is_same_v<T, std::string>) {
    return {.kind = Option::Kind::Text, .text = value};
  } else if constexpr (std::is_same_v<T, Tensor>) {
    return Option::ofTensor(value);
  } else {
    Option list{.kind = Option::Kind::List};
    for (const auto& item : value) list.items.push_back(toOption<typename T::value_type>(item));
    return list;
  }
}

template <class T>
T fromOption(const Option& option) {
  if constexpr (std::is_same_v<T, bool>) {
    return option.asFlag();
  } else if constexpr (std::is_enum_v<T>) {
    return static_cast<T>(fromOption<std::underlying_type_t<T>>(option));
  } else if constexpr (std::is_integral_v<T>) {
    constexpr int64_t kHighest = sizeof(T) < 8 ? static_cast<int64_t>(std::numeric_limits<T>::max()) : INT64_MAX;
    return static_cast<T>(option.asInteger(std::numeric_limits<T>::min(), kHighest));
  } else if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(option.asNumber());
  } else if constexpr (std::is_same_v<T, std::string>) {
    return option.asText();
  } else if constexpr (std::is_same_v<T, Tensor>) {
    return option.asTensor();
  } else {
    T list;
    for (const Option& item : option.asList()) list.push_back(fromOption<typename T::value_type>(item));
    return list;
  }
}

}  // namespace wick::nn::detail
