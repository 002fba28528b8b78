// Copying, transposition and element-wise kernels: copy.cpp, transpose.cpp, map.cpp and blocks.h.
#include "core/thread_pool.h"
#include "cpu/tuning.h"
#include "portable/random.h"
#include "support/sweep.h"

namespace sweep {
namespace {

/// What one element of these kernels costs, in multiply-adds.
constexpr int64_t kElementCost = 10;

SWEEP(transposition) {
  const Sizes sides =
      around({kShortestTransposedSide, trial.lanes(), 2 * trial.lanes(), kTransposedBand}, {2 * kTransposedBand + 1});
  const Shape sizes{trial.pick("batch", {1, 1, 3}), trial.size("rows", sides), trial.size("columns", sides)};
  if (!trial.affords(kElementCost * sizes.nElement(), 2e6)) return;
  const Operand from =
      trial.operand("from", sizes, trial.flag("planes last") ? Layout::ChannelsLast : Layout::ColumnMajor);
  const Operand to = trial.destination("to", sizes, trial.flag("gaps") ? Layout::Gaps : Layout::RowMajor);
  trial.expect("copy", to.tensor.copy(from.tensor), from.values);
}

/// Copies, fills and adds to (rows, columns), from an operand that is whole or is broadcast along either dimension.
void checkElements(Trial& trial, int64_t rows, int64_t columns) {
  const int64_t broadcast = trial.each("broadcast dimension", {-1, 0, 1});
  const Layout layout = trial.each("any layout", {0, 1}) == 1 ? Layout::Any : Layout::RowMajor;
  if (!trial.affords(kElementCost * rows * columns, 1e6)) return;
  const Operand a = trial.destination("a", {rows, columns}, layout);
  const Operand b = trial.operand("b", {broadcast == 0 ? 1 : rows, broadcast == 1 ? 1 : columns}, layout);
  Values copies;
  Values products;
  Values sums;
  for (int64_t i = 0; i < rows; ++i) {
    for (int64_t j = 0; j < columns; ++j) {
      copies.push_back(b[broadcast == 0 ? j : broadcast == 1 ? i : i * columns + j]);
      products.push_back(a[i * columns + j] * copies.back());
      sums.push_back(a[i * columns + j] - 0.5 * copies.back());
    }
  }
  trial.expect("product", a.tensor * b.tensor, products);
  trial.expect("sum", a.tensor.add(b.tensor, -0.5), sums);
  trial.expect("copy", a.tensor.copy(b.tensor), copies);
  const auto value = static_cast<double>(trial.pick("filling", {0, 2}));
  trial.expect("filling", a.tensor.fill(value), Values(rows * columns, value));
}

/// Rows that are staged, widened or transposed.
SWEEP(elementRows) {
  const int64_t columns =
      trial.size("columns", around({trial.lanes(), kStagedElements, kWidestRow / 4}, {1, 3, 2 * kStagedElements + 1}));
  // Rows are widened by a multiple of the lanes, and by at most an eighth of their number.
  const Sizes rows =
      around({kFewestRowsToWiden, 8 * trial.lanes(), kStagedElements / columns, kFewestToTranspose / columns},
             {1, 8 * kWidestRow / columns + 3});
  checkElements(trial, trial.size("rows", rows), columns);
}

/// The threads' shares begin and end inside rows.
SWEEP(elementThreads) {
  const int64_t threads = trial.each("threads", {2, 3});
  setNumThreads(static_cast<int>(threads));
  const int64_t elements = threads * kElementsPerPart;
  const int64_t columns = trial.size("columns", around({kElementsAtSeam, elements}, {3}));
  checkElements(trial, ceilDiv(elements, columns), columns);
}

/// Dropout's numbers are those of the scalar generator, also where its position carries into the upper word.
SWEEP(bernoulliRuns) {
  const int64_t threads = trial.each("threads", {1, 3});
  setNumThreads(static_cast<int>(threads));
  const int64_t count = trial.size("count", around({kDrawnAtOnce, 2 * kDrawnAtOnce, threads * kElementsPerPart}, {1}));
  const double probability = static_cast<double>(trial.each("tenths", {0, 3, 10})) / 10;
  const auto seed = static_cast<uint64_t>(trial.pick("seed", {1, -3}));
  const auto position = static_cast<uint64_t>(trial.each("position", {0, (int64_t{1} << 32) - 7}));
  if (!trial.affords(kElementCost * count)) return;
  Values expected(count);
  const auto limit = static_cast<uint64_t>(probability * 0x1p32);
  for (int64_t i = 0; i < count; ++i) {
    const uint64_t word = portable::philox(seed, position + i / 4).word[i % 4];
    expected[i] = word < limit ? -2 : 0;
  }
  Generator generator(seed);
  generator.advance(position);
  const Operand x = trial.destination("x", {count}, Layout::RowMajor);
  fillBernoulli(x.tensor, probability, -2, generator);
  trial.expect("numbers", x.tensor, expected);
}

}  // namespace
}  // namespace sweep
