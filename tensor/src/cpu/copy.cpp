#include "cpu/blocks.h"
#include "cpu/cpu_backend.h"
#include "cpu/transpose.h"
#include "cpu/tuning.h"

namespace wick {
namespace {

template <class To, class From>
void copyBlock(const Tensor& toTensor, const Tensor& fromTensor, const Loop& loop, const Block& block) {
  const int64_t toStep = loop.strides[0][0];
  const int64_t fromStep = loop.strides[0][1];
  const int64_t columns = block.columns;
  for (int64_t row = 0; row < block.rows; ++row) {
    To* to = addressOf<To>(toTensor) + block.offsets[0] + row * loop.strides[1][0];
    const From* from = addressOf<From>(fromTensor) + block.offsets[1] + row * loop.strides[1][1];
    if (toStep != 1 || fromStep != 1) {
      for (int64_t i = 0; i < columns; ++i) to[i * toStep] = convert<To>(from[i * fromStep]);
    } else if constexpr (std::is_same_v<To, From>) {
      std::memcpy(to, from, columns * sizeof(To));
    } else {
      for (int64_t i = 0; i < columns; ++i) to[i] = convert<To>(from[i]);
    }
  }
}

/// If the source runs along another dimension than the destination, makes that one the loop's second.
bool arrangeAsTransposition(Loop& loop) {
  if (loop.strides[0][0] != 1 || loop.strides[0][1] <= 1 || loop.sizes[0] < kShortestTransposedSide) return false;
  for (int d = 1; d < loop.rank; ++d) {
    if (loop.strides[d][1] != 1 || loop.sizes[d] < kShortestTransposedSide) continue;
    std::swap(loop.sizes[1], loop.sizes[d]);
    for (int i = 0; i < 2; ++i) std::swap(loop.strides[1][i], loop.strides[d][i]);
    return true;
  }
  return false;
}

}  // namespace

void CpuBackend::upload(const Tensor& to, const void* from) {
  std::memcpy(addressOf(to), from, to.nElement() * elementSize(to.dtype()));
}

void CpuBackend::download(void* to, const Tensor& from) {
  std::memcpy(to, addressOf(from), from.nElement() * elementSize(from.dtype()));
}

void CpuBackend::copy(const Tensor& to, const Tensor& from) {
  Loop loop{&to, &from};
  const bool floats = to.dtype() == DType::Float32 || to.dtype() == DType::Float64;
  if (floats && to.dtype() == from.dtype() && arrangeAsTransposition(loop)) {
    withFloatType(to.dtype(), [&]<class T>(T) {
      forBlocks(loop, [&](const Block& block) {
        transpose(Transposition<T>{block.columns, block.rows, addressOf<T>(from) + block.offsets[1], loop.strides[0][1],
                                   addressOf<T>(to) + block.offsets[0], loop.strides[1][0]});
      });
    });
    return;
  }
  const auto copyOne = withElementType(to.dtype(), [&]<class To>(To) {
    return withElementType(from.dtype(), []<class From>(From) { return &copyBlock<To, From>; });
  });
  forBlocks(loop, [&](const Block& block) { copyOne(to, from, loop, block); });
}

void CpuBackend::fill(const Tensor& to, double value) {
  const bool zero = bitCast<uint64_t>(value) == 0;
  if (const int64_t count = to.nElement(); zero && count < 2 * kElementsPerPart && to.isContiguous()) {
    std::memset(addressOf(to), 0, count * elementSize(to.dtype()));
    return;
  }
  const Loop loop{&to};
  const bool zeroBytes = zero && loop.strides[0][0] == 1;
  withElementType(to.dtype(), [&]<class T>(T) {
    forBlocks(loop, [&](const Block& block) {
      const T element = convert<T>(value);
      for (int64_t row = 0; row < block.rows; ++row) {
        T* data = addressOf<T>(to) + block.offsets[0] + row * loop.strides[1][0];
        if (zeroBytes) {
          std::memset(data, 0, block.columns * sizeof(T));
        } else {
          for (int64_t i = 0; i < block.columns; ++i) data[i * loop.strides[0][0]] = element;
        }
      }
    });
  });
}

}  // namespace wick
