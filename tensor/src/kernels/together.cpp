#include "core/backend.h"

#include <wick/detail/together.h>
#include <wick/tensor/factories.h>

#include <algorithm>

namespace wick::detail {
namespace {

bool areRowMajorOnOneDevice(std::span<const Tensor* const> tensors) {
  return !tensors.empty() && std::all_of(tensors.begin(), tensors.end(), [&](const Tensor* x) {
    return x->isContiguous() && x->device() == tensors[0]->device();
  });
}

}  // namespace

void zeroTogether(std::span<const Tensor* const> tensors) {
  if (areRowMajorOnOneDevice(tensors)) {
    if (Backend& backend = backendOf(*tensors[0]); backend.takesLists()) return backend.zeroAll(tensors);
  }
  for (const Tensor* x : tensors) x->zero();
}

void copyTogether(std::span<const Tensor> to, std::span<const Tensor> from) {
  std::vector<Tensor> listedTo;
  std::vector<Tensor> listedFrom;
  for (size_t i = 0; i < to.size(); ++i) {
    if (to[i].nElement() == 0) continue;
    if (to[i].isContiguous() && from[i].isContiguous() && to[i].device() == to[0].device()) {
      listedTo.push_back(to[i].view({-1}));
      listedFrom.push_back(from[i].view({-1}));
    } else {
      to[i].copy(from[i]);
    }
  }
  if (!listedTo.empty()) backendOf(to[0]).copyAll(listedTo, listedFrom);
}

Tensor clipTogether(std::span<const Tensor* const> tensors, double maxNorm) {
  const auto isWide = [](const Tensor* x) { return x->dtype() == DType::Float32 || x->dtype() == DType::Float64; };
  if (!areRowMajorOnOneDevice(tensors) || !std::all_of(tensors.begin(), tensors.end(), isWide)) return {};
  const Tensor norm = empty({}, tensors[0]->dtype(), tensors[0]->device());
  return backendOf(norm).clipAll(norm, tensors, maxNorm) ? norm : Tensor();
}

}  // namespace wick::detail
