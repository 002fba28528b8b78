// Runs the formulas on vectors.
#include "cpu/map.h"

#include "core/layout.h"
#include "cpu/blocks.h"
#include "cpu/cpu_backend.h"
#include "cpu/tuning.h"
#include "portable/scalar_formulas.h"

#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/map.cpp"
#include <hwy/foreach_target.h>

#include "cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wick::HWY_NAMESPACE {

#undef WICK_FORMULA
#define WICK_FORMULA HWY_INLINE
#include "portable/formulas-inl.h"

namespace {

/// Rows of whole vectors. A column stride is 1, or 0 for an input that is broadcast along the row.
template <class T>
struct Rows {
  int64_t rows;
  int64_t vectors;
  T* data[kMostOperands];
  const int64_t* rowStrides;
  const int64_t* columnStrides;
};

template <class T, class F>
void applyToRows(const Rows<T>& rows, const Constants& constants) {
  constexpr int kOperands = F::kOutputs + F::kInputs;
  Vector<T> k[kMostConstants];
  WICK_UNROLL for (int i = 0; i < kMostConstants; ++i) k[i] = Vector<T>(static_cast<T>(constants[i]));

  const int64_t columns = rows.vectors * kLanes<T>;
  for (int64_t row = 0; row < rows.rows; ++row) {
    T repeated[kOperands][kLanes<T>];
    T* data[kOperands];
    int64_t follows[kOperands];  // a mask for the column: all ones, or zero to stay on `repeated`
    WICK_UNROLL for (int i = 0; i < kOperands; ++i) {
      data[i] = rows.data[i] + row * rows.rowStrides[i];
      follows[i] = i < F::kOutputs ? -1 : -rows.columnStrides[i];
      if (follows[i] == 0) {
        store(Vector<T>(*data[i]), repeated[i]);
        data[i] = repeated[i];
      }
    }
    for (int64_t column = 0; column < columns; column += kLanes<T>) {
      Vector<T> x[F::kInputs];
      Vector<T> y[F::kOutputs];
      WICK_UNROLL for (int i = F::kOutputs; i < kOperands; ++i) x[i - F::kOutputs] =
          load(data[i] + (column & follows[i]));
      F::apply(x, k, y);
      WICK_UNROLL for (int i = 0; i < F::kOutputs; ++i) store(y[i], data[i] + column);
    }
  }
}

template <class T>
struct Kernel {
  void (*apply)(const Rows<T>&, const Constants&);
  int outputs;
};

/// Runs the columns that are left over, or strided, by way of small buffers.
template <class T>
void applyStaged(Kernel<T> kernel, int operands, const Rows<T>& rows, int64_t firstColumn, int64_t columns,
                 const Constants& constants) {
  HWY_ALIGN T buffers[kMostOperands][kStagedElements];
  const int64_t rowsAtOnce = std::max<int64_t>(kStagedElements / columns, 1);
  for (int64_t row = 0; row < rows.rows; row += rowsAtOnce) {
    for (int64_t column = 0; column < columns; column += kStagedElements) {
      const int64_t height = std::min(rowsAtOnce, rows.rows - row);
      const int64_t width = std::min(kStagedElements, columns - column);
      Rows<T> staged{1, ceilDiv(height * width, kLanes<T>), {}, kUnitStrides.data(), kUnitStrides.data()};
      for (int i = operands - 1; i >= 0; --i) {
        staged.data[i] = buffers[i];
        if (i < kernel.outputs) continue;
        store(Vector<T>(1), buffers[i] + (staged.vectors - 1) * kLanes<T>);
        const int64_t step = rows.columnStrides[i];
        for (int64_t r = 0; r < height; ++r) {
          const T* from = rows.data[i] + (row + r) * rows.rowStrides[i] + (firstColumn + column) * step;
          for (int64_t c = 0; c < width; ++c) buffers[i][r * width + c] = from[c * step];
        }
      }
      kernel.apply(staged, constants);
      for (int i = 0; i < kernel.outputs; ++i) {
        const int64_t step = rows.columnStrides[i];
        for (int64_t r = 0; r < height; ++r) {
          T* to = rows.data[i] + (row + r) * rows.rowStrides[i] + (firstColumn + column) * step;
          for (int64_t c = 0; c < width; ++c) to[c * step] = buffers[i][r * width + c];
        }
      }
    }
  }
}

/// Short rows that follow one another, such as the planes of channels-last images, run several at a time as one long
/// row of whole vectors. An input that all rows share is repeated to that length. Takes the rows that it has done off
/// `rows`.
template <class T>
void applyWidened(Kernel<T> kernel, const MapJob& job, Rows<T>& rows, const Constants& constants) {
  const int64_t fewest = kLanes<T> / std::gcd(kLanes<T>, job.columns);
  const int64_t together = std::min(kWidestRow / job.columns, job.rows / 8) / fewest * fewest;
  if (together < 4) return;
  for (int i = 0; i < job.operands; ++i) {
    if (job.columnStrides[i] != 1 || (job.rowStrides[i] != job.columns && job.rowStrides[i] != 0)) return;
  }
  HWY_ALIGN T repeated[kMostOperands][kWidestRow];
  int64_t strides[kMostOperands];
  Rows<T> wide{job.rows / together, together * job.columns / kLanes<T>, {}, strides, kUnitStrides.data()};
  for (int i = 0; i < job.operands; ++i) {
    strides[i] = job.rowStrides[i] * together;
    wide.data[i] = strides[i] == 0 ? repeated[i] : rows.data[i];
    for (int64_t r = 0; strides[i] == 0 && r < together; ++r)
      std::copy_n(rows.data[i], job.columns, repeated[i] + r * job.columns);
    rows.data[i] += wide.rows * strides[i];
  }
  kernel.apply(wide, constants);
  rows.rows -= wide.rows * together;
}

template <class T>
void mapRowsOf(const MapJob& job, const Constants& constants) {
  Kernel<T> kernel{};
  withFormula(job.formula, [&]<class F>(F) { kernel = {applyToRows<T, F>, F::kOutputs}; });
  Rows<T> rows{job.rows, job.columns / kLanes<T>, {}, job.rowStrides, job.columnStrides};
  for (int i = 0; i < job.operands; ++i) {
    rows.data[i] = static_cast<T*>(job.data[i]);
    if (rows.columnStrides[i] > 1) rows.vectors = 0;
  }
  if (job.rows >= kFewestRowsToWiden) applyWidened(kernel, job, rows, constants);
  if (rows.vectors > 0) kernel.apply(rows, constants);
  const int64_t done = rows.vectors * kLanes<T>;
  if (done < job.columns) applyStaged(kernel, job.operands, rows, done, job.columns - done, constants);
}

}  // namespace

void mapRows(const MapJob& job, const Constants& constants) {
  (job.dtype == DType::Float32 ? mapRowsOf<float> : mapRowsOf<double>)(job, constants);
}

}  // namespace wick::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wick {
namespace {

HWY_EXPORT(mapRows);

template <class F>
void mapIntegers(Operands operands, const Loop& loop, const Block& block, const Constants& constants) {
  int64_t k[kMostConstants];
  for (int i = 0; i < kMostConstants; ++i) k[i] = convert<int64_t>(constants[i]);
  for (int64_t row = 0; row < block.rows; ++row) {
    int64_t* data[F::kInputs + 1];
    for (int i = 0; i <= F::kInputs; ++i) {
      data[i] = addressOf<int64_t>(*operands[i]) + block.offsets[i] + row * loop.strides[1][i];
    }
    for (int64_t column = 0; column < block.columns; ++column) {
      int64_t x[F::kInputs];
      for (int i = 1; i <= F::kInputs; ++i) x[i - 1] = data[i][column * loop.strides[0][i]];
      F::apply(x, k, data[0] + column * loop.strides[0][0]);
    }
  }
}

}  // namespace

void run(const MapJob& job, const Constants& constants) { HWY_DYNAMIC_DISPATCH(mapRows)(job, constants); }

void addInto(const Tensor& to, const Tensor& from, double scale) {
  const Tensor* const operands[] = {&to, &to, &from};
  cpuBackend().map(Formula::AddScaled, operands, {scale});
}

void CpuBackend::map(Formula formula, Operands operands, const Constants& constants) {
  const Tensor& output = *operands[0];
  const auto alike = [&](const Tensor* x) {
    return x == &output || (x->sizes() == output.sizes() && x->strides() == output.strides());
  };
  // Small operands that are all one row need no plan.
  if (const int64_t count = output.nElement(); count < 2 * kElementsPerPart && output.dtype() != DType::Int64 &&
                                               output.isContiguous() &&
                                               std::all_of(operands.begin() + 1, operands.end(), alike)) {
    MapJob job{formula,
               output.dtype(),
               static_cast<int>(operands.size()),
               1,
               count,
               {},
               kUnitStrides.data(),
               kUnitStrides.data()};
    for (int i = 0; i < job.operands; ++i) job.data[i] = addressOf(*operands[i]);
    return run(job, constants);
  }
  const Loop loop(operands);
  for (int i = loop.operands - 1; i > 0 && loop.strides[0][0] == 1; --i) {
    if (loop.strides[0][i] <= 1 || operands[i]->sizes() != output.sizes() || loop.count() < kFewestToTranspose)
      continue;
    bool input = false;
    scalar::withFormula(formula, [&]<class F>(F) { input = i >= F::kOutputs; });
    if (!input) break;
    const Tensor aligned = inOrder(*operands[i], memoryOrder(output));
    std::array<const Tensor*, kMostOperands> others{};
    std::copy(operands.begin(), operands.end(), others.begin());
    others[i] = &aligned;
    return map(formula, {others.data(), operands.size()}, constants);
  }
  forBlocks(loop, [&](const Block& block) {
    if (const DType dtype = output.dtype(); dtype != DType::Int64) {
      MapJob job{formula, dtype, loop.operands, block.rows, block.columns, {}, loop.strides[1], loop.strides[0]};
      for (int i = 0; i < loop.operands; ++i)
        job.data[i] = addressOf(*operands[i]) + block.offsets[i] * elementSize(dtype);
      return run(job, constants);
    }
    scalar::withFormula(formula, [&]<class F>(F) {
      if constexpr (F::kTakesIntegers) mapIntegers<F>(operands, loop, block, constants);
    });
  });
}

}  // namespace wick
#endif
