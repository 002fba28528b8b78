#include "core/lists.h"

#include <algorithm>

namespace wick {
namespace {

void sortByStart(ByteRanges& ranges) {
  std::sort(ranges.begin(), ranges.end(), [](ByteRange a, ByteRange b) { return std::less()(a.begin, b.begin); });
}

}  // namespace

bool valuesOverlap(std::span<const ListedUpdate> updates) {
  ByteRanges ranges;
  ranges.reserve(updates.size());
  for (const ListedUpdate& update : updates)
    ranges.push_back({update.data[0], update.data[0] + update.count * elementSize(update.dtype)});
  sortByStart(ranges);
  return std::adjacent_find(ranges.begin(), ranges.end(),
                            [](ByteRange a, ByteRange b) { return std::less()(b.begin, a.end); }) != ranges.end();
}

ByteRanges mergedRangesOf(std::span<const Tensor* const> tensors) {
  ByteRanges ranges;
  ranges.reserve(tensors.size());
  for (const Tensor* x : tensors)
    ranges.push_back({addressOf(*x), addressOf(*x) + x->nElement() * elementSize(x->dtype())});
  sortByStart(ranges);
  size_t count = 0;
  for (const ByteRange range : ranges) {
    if (count > 0 && !std::less()(ranges[count - 1].end, range.begin)) {
      ranges[count - 1].end = std::max(ranges[count - 1].end, range.end, std::less());
    } else {
      ranges[count++] = range;
    }
  }
  ranges.resize(count);
  return ranges;
}

}  // namespace wick
