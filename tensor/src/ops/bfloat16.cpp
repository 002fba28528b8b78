#include "ops/bfloat16.h"

#include "core/layout.h"
#include "ops/operands.h"
#include "portable/scalar_formulas.h"

#include <algorithm>

namespace wick {
namespace {

#define WICK_COUNT_OUTPUTS(Name) scalar::Name::kOutputs,
constexpr size_t kOutputCounts[] = {WICK_FORMULAS(WICK_COUNT_OUTPUTS)};
#undef WICK_COUNT_OUTPUTS

}  // namespace

void requireActivations(const char* operation, std::initializer_list<const Tensor*> activations,
                        std::initializer_list<const Tensor*> parameters) {
  const Tensor& first = **activations.begin();
  if (!isBFloat16(first)) {
    requireFloats(operation, activations);
    for (const Tensor* parameter : parameters) requireFloats(operation, {&first, parameter});
    return;
  }
  for (const Tensor* x : activations) {
    if (!x->defined()) continue;
    requireSameDevice(operation, first, *x);
    requireSameDType(operation, first, *x);
  }
  for (const Tensor* x : parameters) {
    if (!x->defined()) continue;
    requireSameDevice(operation, first, *x);
    require(x->dtype() == DType::Float32, operation,
            ": beside BFloat16 activations, parameters and statistics must be Float32, but one is ", x->dtype());
  }
}

void requireFloatsOrMixed(const char* operation, std::initializer_list<const Tensor*> operands) {
  if (!anyIsBFloat16(operands) || detail::BFloat16Scope::current() == nullptr)
    return requireFloats(operation, operands);
  const Tensor& first = **operands.begin();
  for (const Tensor* x : operands) {
    if (x != &first && !x->defined()) continue;
    requireSameDevice(operation, first, *x);
    if (!dtypesAgree(first.dtype(), x->dtype())) requireSameDType(operation, first, *x);
  }
}

void mapMixed(Formula formula, Operands operands, const Constants& constants) {
  Backend& backend = backendOf(*operands[0]);
  const auto isFloat = [](const Tensor* x) { return parameterType(x->dtype()) == DType::Float32; };
  if (std::all_of(operands.begin(), operands.end(), isFloat) && backend.mapBFloat16(formula, operands, constants))
    return;

  const size_t outputs = kOutputCounts[static_cast<size_t>(formula)];
  std::array<Tensor, kMostOperands> wide;
  std::array<const Tensor*, kMostOperands> pointers{};
  for (size_t i = 0; i < operands.size(); ++i) {
    const Tensor& x = *operands[i];
    wide[i] = x.dtype() == DType::Float32 ? x : emptyInOrder(x.sizes(), memoryOrder(x), DType::Float32, x.device());
    if (i >= outputs) wide[i].copy(x);
    pointers[i] = &wide[i];
  }
  backend.map(formula, {pointers.data(), operands.size()}, constants);
  for (size_t i = 0; i < outputs; ++i) operands[i]->copy(wide[i]);
}

}  // namespace wick
