// A list of tensors in one parallel region, which is cut by elements and not by tensors.
#include "core/lists.h"

#include "cpu/cpu_backend.h"
#include "cpu/map.h"

#include <cstring>
#include <functional>

namespace wick {
namespace {

/// Calls `visit(item, first, count)` for the parts of the items that lie from `begin` to `end`, when laid end to end.
template <class Items, class SizeOf, class Visit>
void forPartsOfList(const Items& items, const SizeOf& sizeOf, int64_t begin, int64_t end, const Visit& visit) {
  int64_t start = 0;
  for (const auto& item : items) {
    const int64_t first = std::max<int64_t>(begin - start, 0);
    const int64_t last = std::min<int64_t>(end - start, sizeOf(item));
    if (first < last) visit(item, first, last - first);
    start += sizeOf(item);
  }
}

void updatePart(const ListedUpdate& update, int64_t first, int64_t count) {
  const int outputs = update.tensors - 1;
  MapJob job{update.formula, update.dtype, outputs + update.tensors, 1,
             count,          {},           kUnitStrides.data(),      kUnitStrides.data()};
  const int64_t offset = first * static_cast<int64_t>(elementSize(update.dtype));
  for (int i = 0; i < outputs; ++i) job.data[i] = update.data[i == 0 ? 0 : i + 1] + offset;
  for (int i = 0; i < update.tensors; ++i) job.data[outputs + i] = update.data[i] + offset;
  run(job, update.constants);
}

}  // namespace

void CpuBackend::updateAll(std::span<const ListedUpdate> updates, const Constants* /*onDevice*/) {
  int64_t total = 0;
  for (const ListedUpdate& update : updates) total += update.count;
  if (updates.size() > 1 && partsFor(total, kElementsPerPart) > 1 && valuesOverlap(updates)) {
    for (const ListedUpdate& update : updates) updateAll({&update, 1}, nullptr);
    return;
  }
  parallelFor(total, kElementsPerPart, [&](int64_t begin, int64_t end) {
    forPartsOfList(updates, std::mem_fn(&ListedUpdate::count), begin, end, updatePart);
  });
}

void CpuBackend::zeroAll(std::span<const Tensor* const> tensors) {
  constexpr int64_t kBytesPerPart = kElementsPerPart * sizeof(float);
  const auto bytesOf = [](const Tensor* x) { return x->nElement() * static_cast<int64_t>(elementSize(x->dtype())); };
  int64_t total = 0;
  for (const Tensor* x : tensors) total += bytesOf(x);
  if (partsFor(total, kBytesPerPart) == 1) {
    for (const Tensor* x : tensors) std::memset(addressOf(*x), 0, bytesOf(x));
    return;
  }
  const ByteRanges ranges = mergedRangesOf(tensors);
  const auto lengthOf = [](ByteRange range) { return range.end - range.begin; };
  total = 0;
  for (const ByteRange range : ranges) total += lengthOf(range);
  parallelFor(total, kBytesPerPart, [&](int64_t begin, int64_t end) {
    forPartsOfList(ranges, lengthOf, begin, end,
                   [](ByteRange range, int64_t first, int64_t count) { std::memset(range.begin + first, 0, count); });
  });
}

}  // namespace wick
