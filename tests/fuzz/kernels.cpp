// Decodes each input into a call of a tuned kernel, and compares the result with the plain loops of its sweep.
#include "support/sweep.h"

#include <algorithm>
#include <iostream>

namespace {

/// Bytes past the end are 0.
class ByteChoices : public sweep::Choices {
 public:
  explicit ByteChoices(std::span<const uint8_t> bytes) : bytes_(bytes) {}

  uint8_t next() { return read_ < bytes_.size() ? bytes_[read_++] : 0; }

  template <class T>
  const T& among(const std::vector<T>& candidates) {
    return candidates[next() % candidates.size()];
  }

  /// A size takes two more bytes, which may replace it with any other.
  int64_t choose(Kind kind, const sweep::Sizes& candidates) override {
    const int64_t candidate = among(candidates);
    if (kind != Kind::Size) return candidate;
    const int64_t high = next();
    const int64_t low = next();
    return high < 128 ? candidate : 1 + ((high - 128) * 256 + low) % (std::ranges::max(candidates) * 5 / 4 + 1);
  }

 private:
  std::span<const uint8_t> bytes_;
  size_t read_ = 0;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  ByteChoices bytes({data, size});
  const sweep::Sweep& chosen = bytes.among(sweep::sweeps());
  const wick::DType dtype = bytes.next() % 2 == 0 ? wick::DType::Float32 : wick::DType::Float64;
  // Few inputs may be large enough for OpenBLAS, since each takes as long as thousands of small ones.
  const double mostWork = bytes.next() == 255 ? 1e8 : 4e6;
  sweep::withVectorTarget(bytes.among(sweep::vectorTargets()), [&] {
    const std::string failure = sweep::Trial(bytes, dtype, {}, mostWork).run(chosen.body);
    if (failure.empty()) return;
    std::cerr << chosen.name << ": " << failure << '\n';
    std::abort();
  });
  return 0;
}
