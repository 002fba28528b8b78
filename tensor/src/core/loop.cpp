#include "core/loop.h"

#include "core/layout.h"

namespace wick {

Loop::Loop(std::span<const Tensor* const> tensors) : operands(static_cast<int>(tensors.size())) {
  const Tensor& first = *tensors[0];
  const Shape order = memoryOrder(first);
  for (int64_t place = first.dim() - 1; place >= 0; --place) {
    const int64_t size = first.sizes()[order[place]];
    if (size == 1) continue;
    bool continues = rank > 0;
    for (int i = 0; i < operands; ++i) {
      const Tensor& tensor = *tensors[i];
      const int64_t d = order[place] - (first.dim() - tensor.dim());
      strides[rank][i] = d < 0 || tensor.sizes()[d] == 1 ? 0 : tensor.strides()[d];
      continues = continues && strides[rank][i] == strides[rank - 1][i] * sizes[rank - 1];
    }
    if (continues) {
      sizes[rank - 1] *= size;
    } else {
      sizes[rank++] = size;
    }
  }
  for (; rank < 2; ++rank) {
    sizes[rank] = 1;
    for (int i = 0; i < operands; ++i) strides[rank][i] = 1;
  }
}

int64_t Loop::count() const {
  int64_t count = 1;
  for (int d = 0; d < rank; ++d) count *= sizes[d];
  return count;
}

void Loop::locate(int64_t index, int firstDim, int64_t* offsets) const {
  for (int d = firstDim; index > 0; ++d) {
    const int64_t position = takeDigit(index, sizes[d]);
    for (int i = 0; i < operands; ++i) offsets[i] += position * strides[d][i];
  }
}

}  // namespace wick
