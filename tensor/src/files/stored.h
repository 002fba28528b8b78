// Elements as files hold them.
#pragma once

#include <wick/detail/file.h>

namespace wick {

struct StoredType {
  enum class Kind { Float, BrainFloat, Signed, Unsigned };

  /// The narrowest dtype that holds the values.
  DType dtype() const;

  Kind kind;
  int64_t bytes;
  bool bigEndian = false;
};

/// Reads a row-major tensor, and converts it where it lies. The caller has checked that the file can hold it.
Tensor readElements(const ByteSource& read, const StoredType& type, const Shape& sizes);

/// Reads `bytes` and drops them.
void skipBytes(const ByteSource& read, uint64_t bytes);

/// Gives the elements of `tensor`, from any device, in row-major order.
void writeElements(const ByteSink& write, const Tensor& tensor);

/// The limit on what a file of this size may unpack to.
uint64_t mostUnpackedBytes(uint64_t fileBytes);
/// Throws if `count` items of `width` bytes are past it.
void requireUnpackable(uint64_t count, uint64_t width, uint64_t fileBytes);
/// An expanded tensor is only a view, but whoever saves or copies it needs room for all its elements. Throws if those
/// are past the same limit.
void requireModestView(const Shape& sizes, DType dtype, uint64_t fileBytes);

}  // namespace wick
