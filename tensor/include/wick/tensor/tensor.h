#pragma once

#include <wick/tensor/device.h>
#include <wick/tensor/dtype.h>
#include <wick/tensor/error.h>
#include <wick/tensor/shape.h>

namespace wick {

class Tensor;

namespace detail {
struct Storage;

/// An integer argument leaves an integer tensor its dtype, and a floating argument may widen it.
template <class Number>
concept Integer = std::is_integral_v<Number> ||(std::is_enum_v<Number>&& std::is_convertible_v<Number, double>);

/// x * scale + shift for integer arguments. A shift of -0.0 changes no number, not even the sign of a zero.
WICK_EXPORT Tensor wrappingAffine(const char* operation, const Tensor& x, double scale, double shift = -0.0);
WICK_EXPORT const Tensor& wrappingAffineInPlace(const char* operation, const Tensor& x, double scale,
                                                double shift = -0.0);
}  // namespace detail

/// A strided view of shared storage. Copying a Tensor copies the handle, and `const` protects the handle, not the
/// elements. Dimensions count from 0, and a negative one from the end.
class WICK_EXPORT Tensor {
 public:
  /// An undefined tensor, which stands for "none". Computing with it is an Error.
  Tensor() = default;
  Tensor(const Tensor& other);
  Tensor(Tensor&& other) noexcept;
  Tensor& operator=(const Tensor& other) &;
  Tensor& operator=(Tensor&& other) & noexcept;
  ~Tensor() {
    if (storage_ != nullptr) drop(storage_);
  }
  /// Makes this handle undefined. Other views of the storage are not affected.
  void reset() noexcept;

  bool defined() const { return storage_ != nullptr; }
  /// The rank.
  int64_t dim() const { return sizes_.rank(); }
  /// These two throw if there is no such dimension.
  int64_t size(int64_t dim) const { return sizes_[wrapDim(dim)]; }
  int64_t stride(int64_t dim) const { return strides_[wrapDim(dim)]; }
  const Shape& sizes() const& { return sizes_; }
  Shape sizes() && { return sizes_; }
  /// In elements.
  const Shape& strides() const& { return strides_; }
  Shape strides() && { return strides_; }
  int64_t storageOffset() const { return offset_; }
  /// The product of the sizes.
  int64_t nElement() const {
    int64_t count = defined() ? 1 : 0;
    for (const int64_t size : sizes_) count *= size;
    return count;
  }
  DType dtype() const { return dtype_; }
  Device device() const {
    if (!defined()) failUndefined();
    return device_;
  }
  /// `dim` counted from 0. Throws if this tensor has no such dimension.
  int64_t wrapDim(int64_t dim) const {
    if (dim < -this->dim() || dim >= this->dim() || !defined()) failNoDim(dim);
    return dim < 0 ? dim + this->dim() : dim;
  }

  /// Whether the elements are in row-major order without gaps.
  bool isContiguous() const;
  /// Whether both show the same memory in the same way.
  bool isSetTo(const Tensor& other) const;
  bool sharesStorage(const Tensor& other) const { return defined() && storage_ == other.storage_; }

  // Views. They share this tensor's storage.

  /// Another shape, in which one size may be -1. Throws if the strides do not allow it: `reshape` always works.
  Tensor view(const Shape& sizes) const;
  /// `length` slices of `dim`, from `start` on. Throws unless they are all there.
  Tensor narrow(int64_t dim, int64_t start, int64_t length) const;
  /// Slice `index` of `dim`, without that dimension. A negative index counts from the end.
  Tensor select(int64_t dim, int64_t index) const;
  Tensor operator[](int64_t index) const { return select(0, index); }
  /// Swaps two dimensions.
  Tensor transpose(int64_t a, int64_t b) const;
  /// The transpose of a matrix.
  Tensor t() const;
  /// Dimension i of the result is `dims[i]`. Throws unless each is named once.
  Tensor permute(const Shape& dims) const;
  /// Repeats dimensions of size 1, and adds leading ones, without a copy; -1 keeps a size. The result is read-only.
  Tensor expand(const Shape& sizes) const;
  /// Takes `dim` away if it has size 1.
  Tensor squeeze(int64_t dim) const;
  /// Adds a dimension of size 1, which is `dim` of the result.
  Tensor unsqueeze(int64_t dim) const;
  /// Any view of the storage. Throws if a stride is negative or the view would leave the storage.
  Tensor asStrided(const Shape& sizes, const Shape& strides, int64_t storageOffset) const;

  // These return a view if they can, and a copy if they must.

  /// Another shape, in which one size may be -1. Throws unless it has as many elements.
  Tensor reshape(const Shape& sizes) const;
  /// Row-major.
  Tensor contiguous() const;
  /// Conversion to an integer type truncates and saturates; NaN becomes 0.
  Tensor to(DType dtype) const;
  /// Throws if there is no such device.
  Tensor to(Device device) const;

  /// A row-major copy.
  Tensor clone() const;

  // Writes. Each throws if this tensor is expanded.

  /// Broadcasts `source`, of any dtype and device, into this tensor. Overlap acts as if all were read first.
  const Tensor& copy(const Tensor& source) const;
  const Tensor& fill(double value) const;
  const Tensor& zero() const { return fill(0); }
  /// Adds `scale * other`. Here and below, `other` must broadcast to this tensor's shape.
  const Tensor& add(const Tensor& other, double scale = 1) const;
  const Tensor& operator+=(const Tensor& other) const { return add(other); }
  const Tensor& operator-=(const Tensor& other) const { return add(other, -1); }
  const Tensor& operator*=(const Tensor& other) const;
  const Tensor& operator/=(const Tensor& other) const;
  /// With a floating number, an integer tensor that cannot hold the result throws and is left as it was.
  const Tensor& operator+=(double value) const;
  const Tensor& operator-=(double value) const { return *this += -value; }
  const Tensor& operator*=(double value) const;
  const Tensor& operator/=(double value) const;
  /// With an integer, it wraps around.
  template <detail::Integer N>
  const Tensor& operator+=(N value) const {
    return detail::wrappingAffineInPlace("a += b", *this, 1, static_cast<double>(value));
  }
  template <detail::Integer N>
  const Tensor& operator-=(N value) const {
    return detail::wrappingAffineInPlace("a -= b", *this, 1, -static_cast<double>(value));
  }
  template <detail::Integer N>
  const Tensor& operator*=(N value) const {
    return detail::wrappingAffineInPlace("a *= b", *this, static_cast<double>(value));
  }

  // Elements.

  /// The only element. Throws unless there is exactly one.
  double item() const;
  /// The element at `index`, which has one entry for each dimension.
  double at(const Shape& index) const;

  /// The elements. Throws unless they are of type T, on the CPU and row-major.
  template <class T>
  T* data() const {
    return static_cast<T*>(hostAddress(dtypeOf<T>(), true));
  }
  /// The first element; the others follow from `strides()`. Throws unless they are of type T and on the CPU.
  template <class T>
  T* stridedData() const {
    return static_cast<T*>(hostAddress(dtypeOf<T>(), false));
  }
  /// Copies the elements, in row-major order and converted, to a span, vector or array of exactly as many.
  template <class Range>
  void copyTo(Range&& range) const {
    copyOut(std::data(range), dtypeOf<std::remove_reference_t<decltype(*std::data(range))>>(), std::size(range));
  }

 private:
  friend struct TensorAccess;

  Tensor(detail::Storage* storage, DType dtype, Device device, const Shape& sizes, const Shape& strides)
      : storage_(storage), sizes_(sizes), strides_(strides), dtype_(dtype), device_(device) {}

  static void drop(detail::Storage* storage) noexcept;
  [[noreturn]] static void failUndefined();
  [[noreturn]] void failNoDim(int64_t dim) const;
  Tensor restrided(const Shape& sizes, const Shape& strides, int64_t offset) const;
  void* hostAddress(DType dtype, bool rowMajor) const;
  void copyOut(void* destination, DType dtype, size_t count) const;

  detail::Storage* storage_ = nullptr;
  int64_t offset_ = 0;
  Shape sizes_;
  Shape strides_;
  DType dtype_ = DType::Float32;
  Device device_;
};

/// Prints the elements in aligned rows, with the middle of a large tensor left out, then its dtype and shape.
WICK_EXPORT std::ostream& operator<<(std::ostream& out, const Tensor& tensor);

}  // namespace wick
