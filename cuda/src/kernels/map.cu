#include "kernels/launch.h"
#include "kernels/wide_map.h"
#include "portable/scalar_formulas.h"

namespace wick::gpu {
namespace {

template <class T, class F>
struct Map {
  static constexpr int kOperands = F::kOutputs + F::kInputs;

  Offsets<kOperands> offsets;
  T* data[kOperands];
  T constants[kMostConstants];

  WICK_PORTABLE void operator()(int64_t index) const {
    int64_t at[kOperands];
    offsets.locate(index, at);
    T x[F::kInputs];
    T y[F::kOutputs];
    for (int i = 0; i < F::kInputs; ++i) x[i] = data[F::kOutputs + i][at[F::kOutputs + i]];
    F::apply(x, constants, y);
    for (int i = 0; i < F::kOutputs; ++i) data[i][at[i]] = y[i];
  }
};

template <class T, class F>
void launchMap(const GpuBackend& gpu, Operands operands, const Constants& constants) {
  if constexpr (F::kTakesIntegers || !std::is_integral_v<T>) {
    const Loop loop(operands);
    Map<T, F> kernel{Offsets<Map<T, F>::kOperands>(loop), {}, {}};
    for (int i = 0; i < loop.operands; ++i) kernel.data[i] = gpu.pointer<T>(*operands[i]);
    for (int i = 0; i < kMostConstants; ++i) kernel.constants[i] = convert<T>(constants[i]);
    gpu.launch(loop.count(), 1, kernel);
  }
}

}  // namespace

void GpuBackend::map(Formula formula, Operands operands, const Constants& constants) {
  if (mapWide(*this, formula, operands, constants)) return;
  withArithmeticType(operands[0]->dtype(), [&]<class T>(T) {
    scalar::withFormula(formula, [&]<class F>(F) { launchMap<T, F>(*this, operands, constants); });
  });
}

}  // namespace wick::gpu
