// Reading JSON that comes from outside. Not installed.
#pragma once

#include <wick/detail/message.h>

#include <nlohmann/json.hpp>

namespace wick::detail {

using Json = nlohmann::json;

/// Parses `text`, which `what` names in an Error. Copying and printing JSON recurse, so deep nesting is refused.
inline Json parseJson(std::string_view text, const char* what, size_t mostValues = SIZE_MAX) {
  constexpr int kDeepest = 256;
  size_t values = 0;
  int depth = 0;
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\') ++i;
    if (c == '"') quoted = !quoted;
    if (!quoted && (c == '[' || c == '{')) require(++depth <= kDeepest, what, " nests more than ", kDeepest, " deep");
    if (!quoted && (c == ']' || c == '}')) --depth;
    if (!quoted && (c == ',' || c == '[' || c == '{'))
      require(++values <= mostValues, what, " has more than ", mostValues, " values");
  }
  // A Json's destructor allocates, and ends the program if it cannot. So any bad_alloc has to come before one exists.
  constexpr size_t kBytesForAValue = 192;
  ::operator delete(::operator new(values* kBytesForAValue + 2 * text.size()));
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    const std::string_view reason = error.what();
    fail(what, " is not valid JSON: ", reason.substr(reason.find("] ") + 2));
  }
}

/// Compact text. Throws if a string in it is not UTF-8.
inline std::string printJson(const Json& json, const char* what) {
  try {
    return json.dump();
  } catch (const Json::exception&) {
    fail(what, " holds text that is not UTF-8");
  }
}

}  // namespace wick::detail
