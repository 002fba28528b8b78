// The handle, and getting elements in and out of it.
#include "core/allocator.h"
#include "core/backend.h"
#include "core/layout.h"

#include <wick/detail/recording.h>
#include <wick/tensor/factories.h>

#include <utility>

namespace wick {
namespace {

Storage* retain(Storage* storage) {
  if (storage != nullptr) storage->references.fetch_add(1, std::memory_order_relaxed);
  return storage;
}

/// Devices exchange whole row-major blocks; strides and dtypes are dealt with on either side.
void transfer(const Tensor& destination, const Tensor& source) {
  const Tensor from = source.contiguous();
  const bool direct =
      destination.isContiguous() && destination.dtype() == from.dtype() && destination.nElement() == from.nElement();
  const Tensor to = direct ? destination : empty(from.sizes(), from.dtype(), destination.device());
  if (from.device().isCpu()) {
    if (auto* recording = detail::Recording::current()) recording->noteUpload(source);
    backendOf(to).upload(to, addressOf(from));
  } else if (to.device().isCpu()) {
    backendOf(from).download(addressOf(to), from);
  } else {
    transfer(to, from.to(Device::cpu()));
  }
  if (!direct) backendOf(to).copy(destination, to);
}

}  // namespace

Tensor::Tensor(const Tensor& other)
    : storage_(retain(other.storage_)),
      offset_(other.offset_),
      sizes_(other.sizes_),
      strides_(other.strides_),
      dtype_(other.dtype_),
      device_(other.device_) {}

Tensor::Tensor(Tensor&& other) noexcept
    : storage_(std::exchange(other.storage_, nullptr)),
      offset_(other.offset_),
      sizes_(other.sizes_),
      strides_(other.strides_),
      dtype_(other.dtype_),
      device_(other.device_) {}

Tensor& Tensor::operator=(const Tensor& other) & {
  if (this == &other) return *this;
  Storage* const old = storage_ == other.storage_ ? nullptr : std::exchange(storage_, retain(other.storage_));
  offset_ = other.offset_;
  sizes_ = other.sizes_;
  strides_ = other.strides_;
  dtype_ = other.dtype_;
  device_ = other.device_;
  drop(old);
  return *this;
}

Tensor& Tensor::operator=(Tensor&& other) & noexcept {
  drop(std::exchange(storage_, std::exchange(other.storage_, nullptr)));
  offset_ = other.offset_;
  sizes_ = other.sizes_;
  strides_ = other.strides_;
  dtype_ = other.dtype_;
  device_ = other.device_;
  return *this;
}

void Tensor::drop(Storage* storage) noexcept {
  // Nobody can take a reference from the last owner, who so needs no locked instruction.
  if (storage != nullptr && (storage->references.load(std::memory_order_acquire) == 1 ||
                             storage->references.fetch_sub(1, std::memory_order_acq_rel) == 1)) {
    storage->allocator->recycle(storage);
  }
}

void Tensor::reset() noexcept {
  if (storage_ == nullptr && sizes_.empty()) return;
  drop(std::exchange(storage_, nullptr));
  offset_ = 0;
  sizes_ = strides_ = {};
  dtype_ = DType::Float32;
  device_ = {};
}

Tensor Tensor::restrided(const Shape& sizes, const Shape& strides, int64_t offset) const {
  require(defined(), "the tensor is undefined");
  Tensor result = TensorAccess::adopt(retain(storage_), dtype_, sizes, strides);
  result.offset_ = offset;
  return result;
}

void Tensor::failUndefined() { fail("the tensor is undefined"); }

void Tensor::failNoDim(int64_t dim) const {
  if (!defined()) failUndefined();
  fail("a tensor of shape ", sizes_, " has no dimension ", dim);
}

bool Tensor::isContiguous() const {
  int64_t stride = 1;
  for (int64_t d = dim() - 1; d >= 0; --d) {
    if (sizes_[d] != 1 && strides_[d] != stride) return nElement() == 0;
    stride *= sizes_[d];
  }
  return true;
}

bool Tensor::isSetTo(const Tensor& other) const {
  if (!defined() || !other.defined()) return defined() == other.defined();
  if (dtype_ != other.dtype_ || device_ != other.device_ || dim() != other.dim()) return false;
  for (int64_t d = 0; d < dim(); ++d) {
    if (sizes_[d] != other.sizes_[d] || strides_[d] != other.strides_[d]) return false;
  }
  return (storage_ == other.storage_ && offset_ == other.offset_) || addressOf(*this) == addressOf(other);
}

Tensor Tensor::contiguous() const { return defined() && isContiguous() ? *this : clone(); }

Tensor Tensor::clone() const {
  Tensor result = emptyLike(*this);
  if (nElement() > 0) backendOf(result).copy(result, *this);
  return result;
}

Tensor Tensor::to(DType dtype) const {
  if (defined() && dtype == dtype_) return *this;
  Tensor result = empty(sizes_, dtype, device());
  if (nElement() > 0) backendOf(result).copy(result, *this);
  return result;
}

Tensor Tensor::to(Device device) const {
  return device == this->device() ? *this : empty(sizes_, dtype_, device).copy(*this);
}

const Tensor& Tensor::copy(const Tensor& source) const {
  requireWritable("copy", *this);
  require(source.defined(), "copy: the source is undefined");
  require(broadcastsTo(source.sizes(), sizes_), "copy: the source's shape ", source.sizes(),
          " does not broadcast to the destination's ", sizes_);
  if (nElement() == 0 || isSetTo(source)) return *this;
  if (device() == source.device()) {
    backendOf(*this).copy(*this, apartFrom(source, *this));
  } else {
    transfer(*this, source);
  }
  return *this;
}

const Tensor& Tensor::fill(double value) const {
  requireWritable("fill", *this);
  if (nElement() > 0) backendOf(*this).fill(*this, value);
  return *this;
}

double Tensor::item() const {
  require(defined(), "item: the tensor is undefined");
  require(nElement() == 1, "item: the tensor must have one element, but its shape is ", sizes_);
  if (!device().isCpu()) return to(Device::cpu()).item();
  return withElementType(dtype_, [&]<class T>(T) { return convert<double>(*addressOf<T>(*this)); });
}

double Tensor::at(const Shape& index) const {
  require(index.rank() == dim(), "at: the index ", index, " does not fit the shape ", sizes_);
  Tensor element = *this;
  for (const int64_t i : index) element = element[i];
  return element.item();
}

void* Tensor::hostAddress(DType dtype, bool rowMajor) const {
  require(device().isCpu(), "data: the tensor is on ", device(), ". Call to(Device::cpu()) first.");
  require(dtype == dtype_, "data: the tensor is ", dtype_, ", not ", dtype);
  require(!rowMajor || isContiguous(), "data: the tensor is not row-major (shape ", sizes_, ", strides ", strides_,
          "). Call contiguous() first, or use stridedData() with strides().");
  return addressOf(*this);
}

void Tensor::copyOut(void* destination, DType dtype, size_t count) const {
  require(count == static_cast<size_t>(nElement()), "copyTo: a tensor of shape ", sizes_, " has ", nElement(),
          " elements, but the destination holds ", count);
  fromBlob(destination, dtype, sizes_).copy(*this);
}

}  // namespace wick
