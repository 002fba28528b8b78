#pragma once

#include "files/stored.h"

namespace wick {

/// The numbers and strings of a Torch7 file. A binary one has them as they lay in memory. An ASCII one has numbers as
/// words, and the bytes of a string on the line after its length.
class Torch7Input {
 public:
  /// Whether a file that starts so is one of the two.
  static bool recognises(std::string_view start);

  Torch7Input(const InputFile& file, int64_t longBytes);

  bool isAscii() const { return ascii_; }
  bool atEnd();
  /// "line 3" or "byte 12".
  std::string place() const;
  uint64_t position() const { return bufferStart_ + at_; }

  int64_t readInt() { return readInteger(4); }
  int64_t readLong() { return readInteger(longBytes_); }
  double readDouble();
  std::string readString();

  /// Throws unless `count` items of `width` bytes could still follow.
  void requireRoom(int64_t count, int64_t width, const char* what) const;
  /// Binary only.
  void skip(uint64_t bytes);
  /// ASCII only.
  Tensor readWords(const StoredType& type, int64_t count);

 private:
  static constexpr int kEnd = -1;

  int peek();
  char take();
  void readBytes(void* to, uint64_t bytes);
  const std::string& readWord();
  int64_t readInteger(int64_t bytes);

  const InputFile& file_;
  int64_t longBytes_;
  uint64_t size_;
  bool ascii_;
  bool carriageReturns_ = false;  ///< line ends were converted, within strings too
  std::string buffer_;
  uint64_t bufferStart_ = 0;
  size_t at_ = 0;
  int64_t line_ = 1;
  int64_t lineOfWord_ = 1;
  std::string word_;
};

}  // namespace wick
