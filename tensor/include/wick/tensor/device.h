#pragma once

#include <wick/export.h>

#include <iosfwd>
#include <string>
#include <string_view>

namespace wick {

/// Where a tensor's elements are: the CPU, which is the default, or a GPU.
class WICK_EXPORT Device {
 public:
  constexpr Device() = default;
  static constexpr Device cpu() { return {}; }
  /// GPU number `index`. Whether it exists is found out when it is first used.
  static Device cuda(int index = 0);
  /// Reads "cpu", "cuda" or "cuda:1".
  static Device parse(std::string_view name);

  constexpr bool isCpu() const { return index_ < 0; }
  constexpr bool isCuda() const { return index_ >= 0; }
  /// The GPU's number, or -1 for the CPU.
  constexpr int index() const { return index_; }

  friend constexpr bool operator==(Device, Device) = default;

 private:
  int index_ = -1;
};

/// "cpu" or "cuda:0".
WICK_EXPORT std::string toText(Device device);
WICK_EXPORT std::ostream& operator<<(std::ostream& out, Device device);

}  // namespace wick
