#include "data/csv/fields.h"

#include <wick/detail/text.h>

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace wick::data::csv {
namespace {

/// utf8proc sorts a run of accents in quadratic time, so longer text is left as it is.
constexpr size_t kLongestNormalised = 4096;

const utf8proc_uint8_t* bytesOf(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

/// Drops the first character, or else the last, if `test` holds for its code point.
bool dropAtEitherEnd(std::string_view& text, bool (*test)(int32_t)) {
  if (text.empty()) return false;
  size_t last = text.size() - 1;
  while (last > 0 && (text[last] & 0xC0) == 0x80) --last;
  for (const size_t at : {size_t{0}, last}) {
    int32_t code = 0;
    const auto length = utf8proc_iterate(bytesOf(text) + at, static_cast<utf8proc_ssize_t>(text.size() - at), &code);
    if (length <= 0 || !test(code)) continue;
    text = at == 0 ? text.substr(length) : text.substr(0, at);
    return true;
  }
  return false;
}

/// Also DOS's end-of-file mark, and the byte order mark that joining files leaves.
bool isSpaceCode(int32_t code) {
  return utf8proc_category(code) == UTF8PROC_CATEGORY_ZS || code == '\t' || code == '\n' || code == 0x1A ||
         code == 0xFEFF;
}

/// Not the cent's, which changes what the digits are worth.
bool isCurrencyCode(int32_t code) {
  return utf8proc_category(code) == UTF8PROC_CATEGORY_SC && code != U'¢' && code != U'￠';
}

/// Of Unicode's compatibility forms it takes only those that keep the meaning: NFKC would make 52 of "5²".
int32_t asciiFormOf(int32_t code, void* /*data*/) {
  if (code == U'−' || code == U'–') return '-';
  const auto form = utf8proc_get_property(code)->decomp_type;
  if (form != UTF8PROC_DECOMP_TYPE_WIDE && form != UTF8PROC_DECOMP_TYPE_NOBREAK) return code;
  int32_t plain = 0;
  const auto options = static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT);
  const bool ascii = utf8proc_decompose_char(code, &plain, 1, options, nullptr) == 1 && plain < 0x80;
  return ascii && code != U'\u3000' ? plain : code;
}

std::string composed(std::string_view text, int moreOptions) {
  if (text.empty() || text.size() > kLongestNormalised) return std::string(text);
  utf8proc_uint8_t* result = nullptr;
  const auto options = static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | moreOptions);
  const auto length = utf8proc_map_custom(bytesOf(text), std::ssize(text), &result, options, asciiFormOf, nullptr);
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(result, std::free);
  return length < 0 ? std::string(text) : std::string(result, result + length);
}

bool dropPrefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool dropSuffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

bool isDigit(char c) { return c >= '0' && c <= '9'; }

/// Whether `word` is one of these, which spaces separate and surround.
bool isAmong(std::string_view words, std::string_view word) {
  return word.size() < 16 && word.find(' ') == word.npos && words.find(" " + folded(word) + " ") != words.npos;
}

/// Digits with an optional fraction and exponent, and perhaps in groups of three.
std::optional<double> magnitudeIn(std::string_view text, char decimal) {
  const std::string_view other = decimal == '.' ? "," : ".";
  std::string plain;
  const auto takeDigits = [&] {
    const size_t count = std::find_if_not(text.begin(), text.end(), isDigit) - text.begin();
    plain += text.substr(0, count);
    text.remove_prefix(count);
    return count;
  };
  const size_t leading = takeDigits();
  for (const std::string_view mark : std::initializer_list<std::string_view>{other, " ", "'", "’"}) {
    if (leading == 0 || leading > 3 || plain[0] == '0' || !text.starts_with(mark)) continue;
    while (dropPrefix(text, mark)) {
      if (takeDigits() != 3) return std::nullopt;
    }
    break;
  }
  if (dropPrefix(text, {&decimal, 1})) {
    plain += '.';
    takeDigits();
  }
  if (plain.empty() || (!text.empty() && text[0] != 'e' && text[0] != 'E')) return std::nullopt;
  return wick::detail::parseNumber(plain += text);
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  const auto mayBeSpace = [](char c) { return c <= ' ' || (c & 0x80) != 0; };
  while (!text.empty() && (mayBeSpace(text.front()) || mayBeSpace(text.back())) && dropAtEitherEnd(text, isSpaceCode)) {
  }
  return text;
}

std::string normalised(std::string_view text) {
  const bool ascii = std::all_of(text.begin(), text.end(), [](char c) { return (c & 0x80) == 0; });
  return ascii ? std::string(text) : composed(text, 0);
}

std::string caseless(std::string_view text) { return composed(text, UTF8PROC_CASEFOLD); }

std::string folded(std::string_view text) {
  std::string result = normalised(text);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

bool isMissing(std::string_view field) {
  return field.empty() || (!isDigit(field.back()) && isAmong(" na n/a #n/a <na> nan -nan null none ? - ", field));
}

bool isMissingWord(std::string_view field) {
  return isMissing(field) && !isAmong(" none - ", field) && field != "Na" && field != "Nan";
}

std::optional<double> numberIn(std::string_view field, char decimal) {
  if (decimal == '.' || field.find('.') == field.npos) {
    if (const std::optional<double> plain = wick::detail::parseNumber(field)) return plain;
  }
  const std::string whole = normalised(field);
  std::string_view text = whole;
  const auto dropCurrency = [&] {
    dropAtEitherEnd(text, isCurrencyCode);
    text = trimmed(text);
  };
  dropCurrency();
  // Accountants put a negative amount in brackets, and some programs put its sign last.
  const bool negative = (text.starts_with('(') && dropSuffix(text, ")") && dropPrefix(text, "(")) ||
                        dropPrefix(text, "-") || dropSuffix(text, "-");
  if (!negative) dropPrefix(text, "+");
  dropCurrency();
  const double divisor = dropSuffix(text, "%") ? 100 : 1;
  const std::optional<double> magnitude = magnitudeIn(trimmed(text), decimal);
  if (!magnitude) return std::nullopt;
  return (negative ? -*magnitude : *magnitude) / divisor;
}

bool isNumber(std::string_view field) { return !isMissing(field) && (numberIn(field, '.') || numberIn(field, ',')); }

bool isUnit(std::string_view field) {
  constexpr std::string_view kUnits =
      " - % $ € £ usd eur gbp nm µm mm cm m km in ft mi m2 m² m3 m³ ml l mg g kg t lb oz ms s sec min h days years"
      " m/s km/h mph hz khz rpm °c °f ° deg k pa kpa hpa bar psi n j kj kcal w kw kwh v mv a ma db ppm mg/l pcs units ";
  return (field.starts_with('(') && field.ends_with(')')) || (field.starts_with('[') && field.ends_with(']')) ||
         isAmong(kUnits, field);
}

bool isTotalsLabel(std::string_view field) { return isAmong(" total total: totals totale sum summe gesamt ", field); }

}  // namespace wick::data::csv
