#include "ops/widening.h"

#include "core/layout.h"
#include "ops/operands.h"

#include <wick/tensor/reductions.h>

#include <algorithm>

namespace wick {
namespace {

// As Int64, a piece takes 512 KiB on the CPU, which L2 holds. On a GPU it takes 32 MiB, which outlasts a launch.
constexpr int64_t kPieceOnCpu = 1 << 16;
constexpr int64_t kPieceOnGpu = 1 << 22;
// Along a dimension that is reduced, each further piece costs a pass over the results so far.
constexpr int64_t kShortestAlongDim = 1024;

int64_t integerIn(const Tensor& one) { return *one.to(DType::Int64).to(Device::cpu()).data<int64_t>(); }

}  // namespace

Piece::Piece(const Tensor& whole, int64_t dim, int64_t shortest)
    : sizes_(whole.sizes()), order_(memoryOrder(whole)), exists_(whole.nElement() > 0) {
  if (!exists_) return;
  for (int64_t d = 0; d < sizes_.rank(); ++d) {
    starts_.push_back(0);
    lengths_.push_back(d == dim ? std::min(sizes_[d], std::max(shortest, kShortestAlongDim)) : 1);
  }
  const int64_t most = whole.device().isCpu() ? kPieceOnCpu : kPieceOnGpu;
  for (int64_t place = sizes_.rank() - 1; place >= 0; --place) {
    int64_t& length = lengths_[order_[place]];
    length = std::clamp(most / (lengths_.nElement() / length), length, sizes_[order_[place]]);
  }
}

void Piece::advance() {
  for (int64_t place = sizes_.rank() - 1; place >= 0; --place) {
    const int64_t d = order_[place];
    starts_[d] += lengths_[d];
    if (starts_[d] < sizes_[d]) return;
    starts_[d] = 0;
  }
  exists_ = false;
}

Tensor Piece::across(const Tensor& x, int64_t dim) const {
  Tensor part = x;
  const int64_t missing = sizes_.rank() - x.dim();
  for (int64_t d = missing; d < sizes_.rank(); ++d) {
    if (d != dim && lengths_[d] < sizes_[d] && x.size(d - missing) > 1)
      part = part.narrow(d - missing, starts_[d], std::min(lengths_[d], sizes_[d] - starts_[d]));
  }
  return part;
}

void mapInPieces(DType computed, Formula formula, const Tensor& output, std::initializer_list<const Tensor*> inputs,
                 const Constants& constants) {
  constexpr size_t kMostInputs = 3;
  std::array<const Tensor*, kMostInputs + 1> operands{&output};
  const Operands all(operands.data(), inputs.size() + 1);
  std::copy(inputs.begin(), inputs.end(), operands.begin() + 1);
  if (anyIsBFloat16(all) && parameterType(computed) == DType::Float32) {
    if (output.nElement() > 0) mapMixed(formula, all, constants);
    return;
  }
  if (std::all_of(all.begin(), all.end(), [&](const Tensor* x) { return x->dtype() == computed; })) {
    if (output.nElement() > 0) backendOf(output).map(formula, all, constants);
    return;
  }
  for (Piece piece(output); piece.exists(); piece.advance()) {
    const Tensor part = piece.of(output);
    std::array<Tensor, kMostInputs + 1> converted{
        part.dtype() == computed ? part : emptyInOrder(part.sizes(), memoryOrder(part), computed, part.device())};
    for (size_t i = 0; i < all.size(); ++i) {
      if (i > 0) converted[i] = piece.of(*inputs.begin()[i - 1]).to(computed);
      operands[i] = &converted[i];
    }
    backendOf(output).map(formula, all, constants);
    part.copy(converted[0]);
  }
}

Tensor mapAs(const char* operation, DType computed, DType result, Formula formula,
             std::initializer_list<const Tensor*> inputs, const Constants& constants) {
  const Shape& first = (*inputs.begin())->sizes();
  for (const Tensor* input : inputs) {
    requireComputable(operation, *input);
    try {
      if (input->sizes() != first) broadcastShapes(first, input->sizes());
    } catch (const Error& error) {
      fail(operation, ": ", error.what());
    }
  }
  Tensor output = emptyResult(inputs, result, result == computed);
  mapInPieces(computed, formula, output, inputs, constants);
  return output;
}

IntegerRange rangeOf(DType dtype) {
  if (dtype == DType::UInt8) return {0, UINT8_MAX};
  return dtype == DType::Int32 ? IntegerRange{INT32_MIN, INT32_MAX} : IntegerRange{INT64_MIN, INT64_MAX};
}

bool fitsIn(DType dtype, const Tensor& x, double scale, double shift) {
  if (!isWhole(scale) || !isWhole(shift)) return false;
  const auto holds = [&](int64_t element) {
    const auto result = __int128_t{element} * static_cast<int64_t>(scale) + static_cast<int64_t>(shift);
    return result >= rangeOf(dtype).lowest && result <= rangeOf(dtype).highest;
  };
  if (x.nElement() == 0 || (holds(rangeOf(x.dtype()).lowest) && holds(rangeOf(x.dtype()).highest))) return true;
  // Reading waits for a GPU, which `(1.0 - mask) * -1e9` must not. There, Int64 elements are trusted with such numbers.
  if (!x.device().isCpu() && dtype == DType::Int64 && holds(INT32_MIN) && holds(INT32_MAX)) return true;
  return holds(integerIn(min(x))) && holds(integerIn(max(x)));
}

void requireWhole(const char* operation, const Tensor& destination, bool whole) {
  require(isFloating(destination.dtype()) || whole, operation, ": the result is not a whole number, so a tensor of ",
          destination.dtype(), " cannot hold it. Convert the tensor with to(DType::Float32).");
}

void requireFit(const char* operation, const Tensor& destination, bool fits) {
  require(isFloating(destination.dtype()) || fits, operation, ": the result is outside the range of ",
          destination.dtype(), ". Convert the tensor to a wider dtype with to(dtype).");
}

}  // namespace wick
