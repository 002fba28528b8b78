// Shapes, dtypes and devices as text.
#include <wick/detail/message.h>
#include <wick/tensor/tensor.h>

#include <ostream>

namespace wick {

std::string toText(const Shape& shape) {
  std::string text = "(";
  for (int64_t d = 0; d < shape.rank(); ++d) text += message(d > 0 ? ", " : "", shape[d]);
  return text + ")";
}

std::string toText(DType dtype) {
  constexpr std::array kNames = {"Float32", "Float64", "Float16", "BFloat16", "Int64", "Int32", "UInt8"};
  return kNames.at(static_cast<size_t>(dtype));
}

std::string toText(Device device) { return device.isCpu() ? "cpu" : message("cuda:", device.index()); }

std::ostream& operator<<(std::ostream& out, const Shape& shape) { return out << toText(shape); }
std::ostream& operator<<(std::ostream& out, DType dtype) { return out << toText(dtype); }
std::ostream& operator<<(std::ostream& out, Device device) { return out << toText(device); }

}  // namespace wick
