#include "files/stored.h"

#include <wick/detail/message.h>
#include <wick/detail/storage.h>
#include <wick/tensor/factories.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace wick {

static_assert(std::endian::native == std::endian::little);

DType StoredType::dtype() const {
  switch (kind) {
    case Kind::Float: return bytes == 2 ? DType::Float16 : bytes == 4 ? DType::Float32 : DType::Float64;
    case Kind::BrainFloat: return DType::BFloat16;
    case Kind::Signed: return bytes == 8 ? DType::Int64 : DType::Int32;
    case Kind::Unsigned: break;
  }
  return bytes == 1 ? DType::UInt8 : bytes == 2 ? DType::Int32 : DType::Int64;
}

Tensor readElements(const ByteSource& read, const StoredType& type, const Shape& sizes) {
  Tensor result = empty(sizes, type.dtype());
  const int64_t count = result.nElement();
  const auto width = static_cast<int64_t>(elementSize(result.dtype()));
  char* data = addressOf(result);
  read(data, count * type.bytes);

  if (type.bigEndian && type.bytes > 1) {
    for (int64_t i = 0; i < count; ++i) std::reverse(data + i * type.bytes, data + (i + 1) * type.bytes);
  }
  // From the last, so that no element is overwritten before it is read.
  const int64_t signShift = type.kind == StoredType::Kind::Signed ? 64 - 8 * type.bytes : 0;
  for (int64_t i = count - 1; width > type.bytes && i >= 0; --i) {
    uint64_t bits = 0;
    std::memcpy(&bits, data + i * type.bytes, type.bytes);
    const int64_t value = static_cast<int64_t>(bits << signShift) >> signShift;
    std::memcpy(data + i * width, &value, width);
  }
  if (type.kind == StoredType::Kind::Unsigned && type.bytes == 8) {
    for (const int64_t value : std::span(result.data<int64_t>(), count)) {
      require(value >= 0, "it holds ", static_cast<uint64_t>(value), ", which does not fit in Int64");
    }
  }
  return result;
}

void skipBytes(const ByteSource& read, uint64_t bytes) {
  std::vector<char> chunk(std::min(bytes, uint64_t{1} << 16));
  for (uint64_t at = 0; at < bytes; at += chunk.size())
    read(chunk.data(), std::min<uint64_t>(chunk.size(), bytes - at));
}

void writeElements(const ByteSink& write, const Tensor& tensor) {
  const Tensor host = tensor.to(Device::cpu()).contiguous();
  write(addressOf(host), host.nElement() * elementSize(host.dtype()));
}

uint64_t mostUnpackedBytes(uint64_t fileBytes) {
  constexpr uint64_t kAlwaysAllowed = uint64_t{256} << 20;
  constexpr uint64_t kHighestRatio = 100;
  return kAlwaysAllowed + kHighestRatio * fileBytes;
}

void requireUnpackable(uint64_t count, uint64_t width, uint64_t fileBytes) {
  const uint64_t limit = mostUnpackedBytes(fileBytes);
  require(count <= limit / width, "it would unpack to more than ", limit, " bytes, the limit for a compressed file of ",
          fileBytes, " bytes. If it is sound, store it without compression.");
}

void requireModestView(const Shape& sizes, DType dtype, uint64_t fileBytes) {
  require(static_cast<uint64_t>(sizes.nElement()) <= mostUnpackedBytes(fileBytes) / elementSize(dtype), "its shape ",
          sizes, " claims far more than the file holds");
}

}  // namespace wick
