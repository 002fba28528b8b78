#include "core/backend.h"
#include "core/layout.h"

#include <wick/detail/bfloat16.h>
#include <wick/tensor/factories.h>

#include <algorithm>
#include <utility>

namespace wick {
namespace {

// Each copy starts on 256 bytes, as a tensor of its own does. Tensor cores need that for their fastest kernels.
constexpr int64_t kCopyAlignment = 128;

thread_local const detail::RoundedParameters* innermostRounded = nullptr;

Tensor convertedInOrder(const Tensor& x, DType dtype) {
  return x.isContiguous() ? x.to(dtype) : emptyInOrder(x.sizes(), memoryOrder(x), dtype, x.device()).copy(x);
}

bool startsEarlier(const Tensor& a, const Tensor& b) { return std::less()(addressOf(a), addressOf(b)); }

int64_t roomForCopy(const Tensor& x) { return (x.nElement() + kCopyAlignment - 1) / kCopyAlignment * kCopyAlignment; }

}  // namespace

void failNoKernelFor(DType dtype) { fail("this kernel does not take ", dtype, ". Convert to Float32 with to(dtype)."); }

Tensor widened(const Tensor& x) { return x.defined() && isBFloat16(x) ? convertedInOrder(x, DType::Float32) : x; }

Tensor narrowed(const Tensor& x) {
  if (!x.defined() || x.dtype() != DType::Float32) return x;
  Tensor copy = innermostRounded != nullptr ? innermostRounded->copyOf(x) : Tensor();
  return copy.defined() ? copy : convertedInOrder(x, DType::BFloat16);
}

detail::RoundedParameters::RoundedParameters(List parameters) : parameters_(std::move(parameters)) {
  if (parameters_.empty()) return;
  const Device device = parameters_[0].device();
  std::erase_if(parameters_, [&](const Tensor& x) {
    return x.dtype() != DType::Float32 || x.device() != device || x.nElement() == 0 || !x.isContiguous();
  });
  if (parameters_.empty()) return;
  std::sort(parameters_.begin(), parameters_.end(), startsEarlier);
  const auto isTied = [](const Tensor& a, const Tensor& b) { return addressOf(a) == addressOf(b); };
  parameters_.erase(std::unique(parameters_.begin(), parameters_.end(), isTied), parameters_.end());

  int64_t room = 0;
  for (const Tensor& x : parameters_) room += roomForCopy(x);
  const Tensor all = empty({room}, DType::BFloat16, device);
  copies_.reserve(parameters_.size());
  int64_t start = 0;
  for (Tensor& x : parameters_) {
    x = x.view({x.nElement()});
    copies_.push_back(all.narrow(0, start, x.nElement()));
    start += roomForCopy(x);
  }
  backendFor(device).copyAll(copies_, parameters_);
}

Tensor detail::RoundedParameters::copyOf(const Tensor& x) const {
  const auto after = std::upper_bound(parameters_.begin(), parameters_.end(), x, startsEarlier);
  if (after == parameters_.begin() || !x.sharesStorage(after[-1]) || x.nElement() == 0) return {};
  const int64_t offset = x.storageOffset() - after[-1].storageOffset();
  if (offset + reachOf(x.sizes(), x.strides()) > after[-1].nElement()) return {};
  const Tensor& copy = copies_[after - parameters_.begin() - 1];
  return copy.asStrided(x.sizes(), x.strides(), copy.storageOffset() + offset);
}

detail::BFloat16Scope::BFloat16Scope(const RoundedParameters* parameters)
    : outer_(std::exchange(innermostRounded, parameters)) {}

detail::BFloat16Scope::~BFloat16Scope() { innermostRounded = outer_; }

const detail::RoundedParameters* detail::BFloat16Scope::current() { return innermostRounded; }

}  // namespace wick
