#include <wick/detail/file.h>
#include <wick/detail/message.h>
#include <wick/detail/text.h>
#include <wick/tensor/files.h>

#include <iconv.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace wick {
namespace {

using namespace std::string_view_literals;

std::optional<std::string> convertText(std::string_view bytes, const char* from, const char* to) {
  iconv_t converter = iconv_open(to, from);
  require(reinterpret_cast<intptr_t>(converter) != -1, "this system cannot convert text from ", from, " to ", to);
  std::string text;
  std::array<char, 4096> chunk{};
  char* next = const_cast<char*>(bytes.data());
  size_t unread = bytes.size();
  for (size_t room = 0; unread > 0 && room < chunk.size();) {
    char* out = chunk.data();
    room = chunk.size();
    iconv(converter, &next, &unread, &out, &room);
    text.append(chunk.data(), out);
  }
  iconv_close(converter);
  return unread == 0 ? std::optional(std::move(text)) : std::nullopt;
}

/// By the byte order mark, or else by the zero in a first character that is ASCII. Null for text of single bytes.
const char* wideEncodingOf(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE\0\0"sv)) return "UTF-32LE";
  if (bytes.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32BE";
  if (bytes.starts_with("\xFF\xFE") || bytes.substr(0, 2).find('\0') == 1) return "UTF-16LE";
  if (bytes.starts_with("\xFE\xFF") || bytes.starts_with('\0')) return "UTF-16BE";
  return nullptr;
}

}  // namespace

bool detail::isUtf8Text(std::string_view bytes) {
  if (bytes.find('\0') != std::string_view::npos) return false;
  return std::all_of(bytes.begin(), bytes.end(), [](char c) { return (c & 0x80) == 0; }) ||
         convertText(bytes, "UTF-8", "UTF-16LE");
}

std::string detail::decodeText(std::string bytes) {
  const char* wide = wideEncodingOf(bytes);
  std::optional<std::string> decoded = wide == nullptr && isUtf8Text(bytes)
                                           ? std::move(bytes)
                                           : convertText(bytes, wide != nullptr ? wide : "WINDOWS-1252", "UTF-8");
  require(decoded && decoded->find('\0') == std::string::npos, "it is not text in UTF-8, UTF-16 or Windows-1252");

  std::string& text = *decoded;
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  size_t from = 0;
  while (text.compare(from, kByteOrderMark.size(), kByteOrderMark) == 0) from += kByteOrderMark.size();
  size_t kept = 0;
  for (; from < text.size(); ++from) {
    if (text[from] != '\r') {
      text[kept++] = text[from];
    } else if (text[from + 1] != '\n') {
      text[kept++] = '\n';
    }
  }
  text.resize(kept);
  return std::move(text);
}

std::optional<double> detail::parseNumber(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc::invalid_argument || end != text.data() + text.size()) return std::nullopt;
  if (error == std::errc()) return value;
  const size_t exponent = text.find_first_of("eE");
  const bool tiny =
      exponent != text.npos ? text[exponent + 1] == '-' : text.find('.') < text.find_first_of("123456789");
  return std::copysign(tiny ? 0 : HUGE_VAL, text.starts_with('-') ? -1 : 1);
}

std::string detail::excerpt(std::string_view text) {
  size_t length = std::min<size_t>(text.size(), 60);
  while (length > 0 && length < text.size() && (text[length] & 0xC0) == 0x80) --length;
  std::string start(text.substr(0, length));
  const bool readable = isUtf8Text(start);
  for (char& c : start) {
    if (static_cast<uint8_t>(c) < ' ' || (!readable && (c & 0x80) != 0)) c = '?';
  }
  return message("\"", start, length < text.size() ? "...\"" : "\"");
}

std::string loadText(const std::filesystem::path& path) {
  return detail::readingFile(path, [&] {
    const InputFile file(path);
    return detail::decodeText(file.read(0, file.size()));
  });
}

}  // namespace wick
