#pragma once

#include <wick/detail/message.h>

#include <span>

namespace wick::nn {

/// A graph's nodes as printouts name them: "2, input 0".
inline std::string nameNodes(std::span<const int64_t> numbers) {
  std::string text;
  for (const int64_t number : numbers) {
    text += message(text.empty() ? "" : ", ", number < 0 ? "input " : "", number < 0 ? -1 - number : number);
  }
  return text;
}

}  // namespace wick::nn
