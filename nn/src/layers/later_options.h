// Options that a class has gained since its first release.
#pragma once

#include "module/options.h"

#include <wick/detail/message.h>

#include <algorithm>

namespace wick::nn {

/// Declares them. A subclass of a user's names its own constructor's arguments right after the first options, so it
/// gets a later one only where that has been changed.
class LaterOptions {
 public:
  LaterOptions(Fields& fields, bool subclass) : fields_(fields), subclass_(subclass) {}

  /// One that only the constructor can set may be a temporary.
  template <class T>
  void operator()(std::string_view name, T&& value, const std::remove_reference_t<T>& usual) const {
    if (!subclass_ || value != usual) fields_.option(name, value);
  }

 private:
  Fields& fields_;
  bool subclass_;
};

/// The usual label, without the options that read as one of `usual`, such as "bias=true".
inline std::string labelWithout(const Module& module, std::initializer_list<std::string_view> usual) {
  std::string text;
  for (const detail::Option& option : optionsOf(module)) {
    const std::string entry = message(option.name, "=", toText(option));
    if (std::find(usual.begin(), usual.end(), entry) == usual.end()) text += (text.empty() ? "" : ", ") + entry;
  }
  return text.empty() ? module.typeName() : message(module.typeName(), "(", text, ")");
}

}  // namespace wick::nn
