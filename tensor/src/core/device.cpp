#include <wick/detail/message.h>
#include <wick/tensor/device.h>

#include <charconv>

namespace wick {

Device Device::cuda(int index) {
  require(index >= 0, "no such device: GPUs count from 0, not from ", index);
  Device device;
  device.index_ = index;
  return device;
}

Device Device::parse(std::string_view name) {
  if (name == "cpu") return cpu();
  if (name == "cuda") return cuda();
  constexpr std::string_view kPrefix = "cuda:";
  if (name.starts_with(kPrefix)) {
    int index = 0;
    const auto [end, error] = std::from_chars(name.begin() + kPrefix.size(), name.end(), index);
    if (error == std::errc() && end == name.end()) return cuda(index);
  }
  fail("\"", name, "\" is not a device. Write cpu, cuda or cuda:N.");
}

}  // namespace wick
