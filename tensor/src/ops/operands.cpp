#include "ops/operands.h"

#include "core/layout.h"

#include <wick/tensor/factories.h>

namespace wick {
namespace {

void mapOperands(Formula formula, Operands operands, const Constants& constants) {
  if (anyIsBFloat16(operands)) return mapMixed(formula, operands, constants);
  backendOf(*operands[0]).map(formula, operands, constants);
}

}  // namespace

void refuse16Bits(const char* operation, const Tensor& x) {
  require(x.defined(), operation, ": an operand is undefined");
  require(elementSize(x.dtype()) != 2, operation, ": ", x.dtype(),
          " is only for storage. Convert the tensor with to(DType::Float32).");
}

void requireSameDevice(const char* operation, const Tensor& a, const Tensor& b) {
  require(a.defined() && b.defined(), operation, ": an operand is undefined");
  require(a.device() == b.device(), operation, ": the operands are on different devices, ", a.device(), " and ",
          b.device(), ". Move one with to(device).");
}

void requireSameDType(const char* operation, const Tensor& a, const Tensor& b) {
  require(a.dtype() == b.dtype(), operation, ": the operands have different dtypes, ", a.dtype(), " and ", b.dtype(),
          ". Convert one with to(dtype).");
}

void requireFloats(const char* operation, std::initializer_list<const Tensor*> operands) {
  const Tensor& first = **operands.begin();
  refuse16Bits(operation, first);
  require(isFloating(first.dtype()), operation, ": the dtype must be Float32 or Float64, but it is ", first.dtype(),
          ". Convert the tensor with to(dtype).");
  for (const Tensor* operand : operands) {
    if (!operand->defined() || (operand->dtype() == first.dtype() && operand->device() == first.device())) continue;
    requireSameDevice(operation, first, *operand);
    requireSameDType(operation, first, *operand);
  }
}

void requireShape(const char* operation, const char* name, const Tensor& x, const Shape& sizes) {
  require(x.defined(), operation, ": ", name, " is undefined");
  require(x.sizes() == sizes, operation, ": ", name, " must have the shape ", sizes, ", but it has ", x.sizes());
}

DType promote(const char* operation, const Tensor& a, const Tensor& b) {
  requireSameDevice(operation, a, b);
  if (isFloating(a.dtype()) != isFloating(b.dtype())) return isFloating(a.dtype()) ? a.dtype() : b.dtype();
  if (isFloating(a.dtype()) && a.dtype() != b.dtype()) {
    if (!dtypesAgree(a.dtype(), b.dtype())) requireSameDType(operation, a, b);
    return DType::BFloat16;
  }
  return elementSize(a.dtype()) >= elementSize(b.dtype()) ? a.dtype() : b.dtype();
}

Tensor checkedIndices(const char* operation, const Tensor& indices, const Tensor& partner, IndexRange range) {
  requireSameDevice(operation, partner, indices);
  require(!isFloating(indices.dtype()), operation, range.role == IndexRole::Label ? ": labels" : ": indices",
          " must be integers, but they are ", indices.dtype(), ". Convert them with to(DType::Int64).");
  Tensor result = indices.dtype() == DType::Int64 ? indices.contiguous() : indices.to(DType::Int64);
  if (result.nElement() > 0) {
    require(range.limit > 0, operation, ": there is nothing to pick from in the shape ", partner.sizes());
    backendOf(result).checkIndices(result, range);
  }
  return result;
}

void mapInto(Formula formula, std::initializer_list<const Tensor*> operands, const Constants& constants) {
  const Tensor& output = **operands.begin();
  if (output.nElement() > 0) mapOperands(formula, operands, constants);
}

Tensor emptyResult(std::initializer_list<const Tensor*> inputs, DType dtype, bool mayFollow) {
  const Tensor* model = *inputs.begin();
  Shape sizes = model->sizes();
  for (const Tensor* input : inputs) {
    if (input->sizes() != sizes) sizes = broadcastShapes(sizes, input->sizes());
    if (model->sizes() != sizes) model = input;
  }
  const bool follow = mayFollow && model->dtype() == dtype && model->sizes() == sizes && !model->isContiguous();
  return follow ? emptyInOrder(sizes, memoryOrder(*model), dtype, model->device())
                : empty(sizes, dtype, model->device());
}

Tensor map(Formula formula, std::initializer_list<const Tensor*> inputs, const Constants& constants) {
  Tensor result = emptyResult(inputs, (*inputs.begin())->dtype(), true);
  if (result.nElement() == 0) return result;

  std::array<const Tensor*, kMostOperands> operands{&result};
  std::copy(inputs.begin(), inputs.end(), operands.begin() + 1);
  mapOperands(formula, {operands.data(), inputs.size() + 1}, constants);
  return result;
}

}  // namespace wick
