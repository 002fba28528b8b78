#include <wick/detail/message.h>

#include <charconv>

namespace wick::detail {

std::string Part::shortest(double value) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), value).ptr};
}

std::string join(std::initializer_list<Part> parts) {
  std::string text;
  for (const Part& part : parts) part.appendTo(text);
  return text;
}

void throwError(std::initializer_list<Part> parts) { throw Error(join(parts)); }

}  // namespace wick::detail
