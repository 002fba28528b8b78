// How wick's own sources word an Error. Not installed.
#pragma once

#include <wick/tensor/tensor.h>

#include <string>
#include <string_view>

namespace wick::detail {

/// One piece of a message. It only points at its value, so that a check which passes formats nothing.
class WICK_EXPORT Part {
 public:
  Part(const char* text)
      : value_(text), append_([](std::string& s, const void* v) { s += static_cast<const char*>(v); }) {}
  template <class T>
  Part(const T& value)
      : value_(&value), append_([](std::string& s, const void* v) { append(s, *static_cast<const T*>(v)); }) {}

  void appendTo(std::string& text) const { append_(text, value_); }

 private:
  static std::string shortest(double value);

  template <class T>
  static void append(std::string& text, const T& value) {
    if constexpr (std::is_integral_v<T>) {
      text += std::to_string(value);
    } else if constexpr (std::is_floating_point_v<T>) {
      text += shortest(value);
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      text += std::string_view(value);
    } else {
      text += toText(value);
    }
  }

  const void* value_;
  void (*append_)(std::string&, const void*);
};

WICK_EXPORT std::string join(std::initializer_list<Part> parts);
[[noreturn]] WICK_EXPORT void throwError(std::initializer_list<Part> parts);

/// Joins text, numbers, shapes, dtypes and devices.
template <class... Parts>
std::string message(const Parts&... parts) {
  return join({Part(parts)...});
}

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throwError({Part(parts)...});
}

template <class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) [[unlikely]] {
    throwError({Part(parts)...});
  }
}

}  // namespace wick::detail

namespace wick {
using detail::fail;
using detail::message;
using detail::require;
}  // namespace wick
