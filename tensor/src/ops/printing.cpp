#include <wick/detail/message.h>
#include <wick/tensor/tensor.h>

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace wick {
namespace {

constexpr int64_t kMostShownInFull = 1000;
constexpr int64_t kShownAtEachEnd = 3;

/// Prints nested rows. The first pass goes nowhere and finds the widest element.
class Printer {
 public:
  explicit Printer(const Tensor& tensor) : abridge_(tensor.nElement() > kMostShownInFull) {
    std::ostringstream nowhere;
    print(nowhere, tensor, 0);
  }

  void print(std::ostream& out, const Tensor& tensor, int64_t depth) {
    if (tensor.dim() == 0) {
      const std::string text = element(tensor);
      width_ = std::max(width_, text.size());
      out << std::string(width_ - text.size(), ' ') << text;
      return;
    }
    const std::string gap = tensor.dim() == 1 ? " " : std::string(tensor.dim() - 1, '\n') + std::string(depth + 1, ' ');
    const int64_t count = tensor.size(0);
    out << '[';
    for (int64_t i = 0; i < count; ++i) {
      if (i > 0) out << gap;
      if (abridge_ && i == kShownAtEachEnd && count > 2 * kShownAtEachEnd) {
        out << "..." << gap;
        i = count - kShownAtEachEnd;
      }
      print(out, tensor[i], depth + 1);
    }
    out << ']';
  }

 private:
  static std::string element(const Tensor& scalar) {
    if (!isFloating(scalar.dtype())) return std::to_string(*scalar.to(DType::Int64).data<int64_t>());
    std::ostringstream text;
    text << std::setprecision(5) << scalar.item();
    return text.str();
  }

  bool abridge_;
  size_t width_ = 0;
};

}  // namespace

std::ostream& operator<<(std::ostream& out, const Tensor& tensor) {
  if (!tensor.defined()) return out << "undefined tensor";
  if (tensor.nElement() == 0) {
    out << "[]";
  } else {
    const Tensor host = tensor.to(Device::cpu());
    Printer(host).print(out, host, 0);
  }
  out << (tensor.dim() > 1 ? '\n' : ' ') << tensor.dtype() << ' ' << tensor.sizes();
  return tensor.device().isCpu() ? out : out << " on " << tensor.device();
}

}  // namespace wick
