#include "module/tied_values.h"

#include <wick/detail/message.h>
#include <wick/detail/storage.h>

#include <algorithm>
#include <cstring>

namespace wick::nn {

std::string conflictsOfTied(const TensorMap& own, const TensorMap& given) {
  struct Range {
    const char* begin;
    const char* end;
    const TensorMap::value_type* entry;
  };
  std::vector<Range> ranges;
  for (const auto& entry : own) {
    const char* begin = addressOf(entry.second);
    ranges.push_back({begin, begin + entry.second.nElement() * elementSize(entry.second.dtype()), &entry});
  }
  std::stable_sort(ranges.begin(), ranges.end(), [](Range a, Range b) { return std::less()(a.begin, b.begin); });

  std::string problems;
  for (size_t i = 1, furthest = 0; i < ranges.size(); ++i) {
    const Range a = ranges[furthest];
    const Range b = ranges[i];
    if (b.end > a.end) furthest = i;
    const auto& [aPath, aOwn] = *a.entry;
    const auto& [bPath, bOwn] = *b.entry;
    const bool comparable = aOwn.isSetTo(bOwn) || (aOwn.isContiguous() && bOwn.isContiguous());
    if (b.begin >= std::min(a.end, b.end) || !comparable || !aOwn.sharesStorage(bOwn)) continue;
    const auto size = static_cast<int64_t>(elementSize(aOwn.dtype()));
    const auto shared = [&](const Range& range) {
      const auto& [path, tensor] = *range.entry;
      return given.at(path)
          .to(Device::cpu())
          .to(tensor.dtype())
          .reshape({-1})
          .narrow(0, (b.begin - range.begin) / size, (std::min(a.end, b.end) - b.begin) / size)
          .contiguous();
    };
    const Tensor first = shared(a);
    const Tensor second = shared(b);
    if (std::memcmp(addressOf(first), addressOf(second), first.nElement() * size) != 0)
      problems += message("\n  ", aPath, " and ", bPath, " are tied, but are given different values");
  }
  return problems;
}

}  // namespace wick::nn
