// ZIP archives, written from the specification.
#pragma once

#include <zlib.h>

#include <cstdint>
#include <string>
#include <vector>

namespace test {

inline std::string littleEndian(uint64_t value, size_t bytes) { return {reinterpret_cast<const char*>(&value), bytes}; }

/// Names and their contents, which are stored as they are.
inline std::string zipOf(const std::vector<std::pair<std::string, std::string>>& entries) {
  std::string local;
  std::string directory;
  for (const auto& [name, content] : entries) {
    const uint64_t checksum = crc32_z(0, reinterpret_cast<const Bytef*>(content.data()), content.size());
    const std::string fields = littleEndian(20, 2) + littleEndian(0, 8) + littleEndian(checksum, 4) +
                               littleEndian(content.size(), 4) + littleEndian(content.size(), 4) +
                               littleEndian(name.size(), 4);
    directory.append("PK\1\2").append(littleEndian(20, 2)).append(fields).append(10, '\0');
    directory.append(littleEndian(local.size(), 4)).append(name);
    local.append("PK\3\4").append(fields).append(name).append(content);
  }
  const std::string count = littleEndian(entries.size(), 2);
  return local + directory + "PK\5\6" + littleEndian(0, 4) + count + count + littleEndian(directory.size(), 4) +
         littleEndian(local.size(), 6);
}

}  // namespace test
