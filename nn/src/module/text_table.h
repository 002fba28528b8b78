#pragma once

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string>
#include <vector>

namespace wick::nn {

using TextRow = std::vector<std::string>;

/// Lines in which the first column is flush left and the others are flush right. The text is UTF-8.
inline std::string alignColumns(const std::vector<TextRow>& rows) {
  const auto widthOf = [](const std::string& text) {
    return static_cast<size_t>(std::count_if(text.begin(), text.end(), [](char c) { return (c & 0xC0) != 0x80; }));
  };
  std::vector<size_t> widths;
  for (const TextRow& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], widthOf(row[i]));
  }
  std::string text;
  for (const TextRow& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string gap(widths[i] - widthOf(row[i]), ' ');
      text += i == 0 ? row[i] + gap : "  " + gap + row[i];
    }
    text += '\n';
  }
  return text;
}

/// With `unit` after it, or a dash for NaN.
inline std::string withDecimals(double value, int decimals, const char* unit = "") {
  if (std::isnan(value)) return "-";
  std::string text(64, '\0');
  text.resize(std::min<size_t>(std::snprintf(text.data(), text.size(), "%.*f%s", decimals, value, unit), 63));
  return text;
}

}  // namespace wick::nn
