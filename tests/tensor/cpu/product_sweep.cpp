// The matrix product: multiply.cpp, tiled_product.cpp and register_tile-inl.h.
#include "core/thread_pool.h"
#include "cpu/tiled_product.h"
#include "cpu/tuning.h"
#include "support/sweep.h"

namespace sweep {
namespace {

/// (batch, rows, depth) times (batch, depth, columns). An operand with a batch of 1 is broadcast, and a result with a
/// batch of 1 is summed.
struct Product {
  int64_t rows;
  int64_t columns;
  int64_t depth;
  Layout aLayout = Layout::Any;
  Layout bLayout = Layout::Any;
  int64_t aBatch = 1;
  int64_t bBatch = 1;
  int64_t cBatch = 1;
  bool everyCall = false;  ///< and not one at random

  int64_t batch() const { return std::max(aBatch, bBatch); }
};

/// c += scale * a · b.
void addPlainProduct(Values& c, const Values& a, const Values& b, const Product& p, double scale) {
  for (int64_t n = 0; n < p.batch(); ++n) {
    for (int64_t i = 0; i < p.rows; ++i) {
      double* to = &c[(n % p.cBatch * p.rows + i) * p.columns];
      for (int64_t k = 0; k < p.depth; ++k) {
        const double left = scale * a[(n % p.aBatch * p.rows + i) * p.depth + k];
        const double* right = &b[(n % p.bBatch * p.depth + k) * p.columns];
        for (int64_t j = 0, columns = p.columns; j < columns; ++j) to[j] += left * right[j];
      }
    }
  }
}

void checkProduct(Trial& trial, const Product& p, double mostWork = 1e9) {
  enum Call { Matmul, Linear, Add, Write };
  // Making an operand costs more than multiplying by it.
  if (!trial.affords(p.batch() * (p.rows + 4) * (p.columns + 4) * p.depth, mostWork)) return;
  const Operand a = trial.operand("a", {p.aBatch, p.rows, p.depth}, p.aLayout);
  const Operand b = trial.operand("b", {p.bBatch, p.depth, p.columns}, p.bLayout);
  const Shape sizes{p.cBatch, p.rows, p.columns};
  Sizes calls{Add, Write};
  if (p.cBatch == p.batch()) calls.push_back(Matmul);
  if (p.cBatch == p.batch() && p.bBatch == 1) calls.push_back(Linear);
  const int64_t call = p.everyCall ? trial.each("call", calls) : trial.pick("call", calls);
  Values expected(sizes.nElement());
  Tensor found;
  if (call == Matmul) {
    found = matmul(a.tensor, b.tensor);
  } else if (call == Linear) {
    const Operand bias = trial.operand("bias", {p.columns});
    for (int64_t i = 0; i < std::ssize(expected); ++i) expected[i] = bias[i % p.columns];
    found = linear(a.tensor, b.tensor[0].t(), bias.tensor);
  } else {
    // A column-major result swaps the operands, so most results keep the layout that the sizes were chosen for.
    const Operand c = trial.destination("c", sizes, static_cast<Layout>(trial.pick("c", {0, 0, 0, 2, 2, 2, 1, 4})));
    found = c.tensor;
    if (call == Add) {
      expected = c.values;
      addMatmul(found, a.tensor, b.tensor, -0.5);
    } else {
      // The gradient of c in c · bᵀ is a · b, if that of the result is a.
      const Tensor right = b.tensor.transpose(1, 2).expand({p.cBatch < p.batch() ? p.batch() : p.bBatch, -1, -1});
      matmulBackward(a.tensor.expand({p.batch(), -1, -1}), found, right, found, GradMode::Write, {}, GradMode::Skip);
    }
  }
  addPlainProduct(expected, a.values, b.values, p, call == Add ? -0.5 : 1);
  trial.expect("c", found, expected, p.depth * (p.cBatch == 1 ? p.batch() : 1));
}

Layout eachLayout(Trial& trial, const char* name, std::initializer_list<Layout> layouts) {
  Sizes numbers;
  for (const Layout layout : layouts) numbers.push_back(static_cast<int64_t>(layout));
  return static_cast<Layout>(trial.each(name, numbers));
}

/// Every mix of tiles, in every width, with b read in place, packed and transposed.
SWEEP(productTiles) {
  const int64_t lanes = trial.lanes();
  checkProduct(trial, {trial.size("rows", around({2, kMostDotRows + 1, kWideTileRows, kNarrowTileRows},
                                                 {2 * kWideTileRows + 2, 2 * kNarrowTileRows + 3})),
                       trial.size("columns", around({lanes, 2 * lanes, trial.tile() - lanes, trial.tile()},
                                                    {1, trial.tile() + lanes, 2 * trial.tile() + 1})),
                       trial.size("depth", around({kDepthBlock}, {1, lanes + 1, 2 * kDepthBlock + 1})),
                       eachLayout(trial, "a", {Layout::RowMajor, Layout::ColumnMajor}),
                       eachLayout(trial, "b", {Layout::RowMajor, Layout::ColumnMajor, Layout::Gaps})});
}

/// Blocks and strips of rows, and groups of panels.
SWEEP(productBlocks) {
  const int64_t group = trial.elementsIn(kPanelGroupBytes) / kDepthBlock;
  checkProduct(trial,
               {trial.size("rows", around({kStripRows, kRowsWorthPacking, kRowBlock}, {3 * kStripRows + 1})),
                trial.size("columns", around({trial.tile(), group}, {trial.lanes(), 2 * group + trial.lanes() + 1})),
                trial.size("depth", around({kDepthBlock}, {3, kStripRows + 1, 2 * kDepthBlock + 1})),
                eachLayout(trial, "a", {Layout::RowMajor, Layout::ColumnMajor})},
               5e6);
}

/// A column-major a, as in a weight's gradient, for which the widest tiles take strips and shorter blocks too.
SWEEP(productWideStrips) {
  const int64_t group = trial.elementsIn(kPanelGroupBytes) / kWideStripDepth / trial.tile() * trial.tile();
  checkProduct(trial,
               {trial.size("rows", around({kRowsWorthPacking}, {3 * kStripRows - 1, kRowBlock + 1})),
                trial.size("columns", around({trial.tile(), group}, {trial.tile() + trial.lanes()})),
                trial.size("depth", around({kWideStripDepth}, {1, 2 * kWideStripDepth, 2 * kWideStripDepth + 1})),
                Layout::ColumnMajor},
               5e6);
}

/// Few rows times a transposed b, as in a Linear layer on one sample.
SWEEP(productDots) {
  const int64_t block = kVectorsPerDotBlock * trial.lanes();
  checkProduct(trial,
               {trial.size("rows", around({kMostDotRows, kDotRowsAtOnce, kMostDeepDotRows}, {1})),
                trial.size("columns", around({kDotsAtOnce}, {1, 2 * kDotsAtOnce + 1})),
                trial.size("depth", around({trial.lanes(), kVectorsInDeepDot * trial.lanes(), block}, {2 * block + 1})),
                eachLayout(trial, "a", {Layout::RowMajor, Layout::Gaps}), Layout::ColumnMajor});
}

/// One side is long enough to be fetched ahead.
SWEEP(productLongSides) {
  const int64_t side = trial.size("long side", around({kLongSide}));
  const int64_t other = trial.size("other side", {1, kWideTileRows + 1, kRowsWorthPacking});
  const int64_t columns = trial.size("columns", {1, trial.lanes(), trial.tile() + 1});
  const bool deep = trial.each("deep", {0, 1}) == 1;
  checkProduct(trial, {deep ? other : side, columns, deep ? side : other,
                       eachLayout(trial, "a", {Layout::RowMajor, Layout::ColumnMajor}), Layout::RowMajor});
}

/// Just enough work for every thread, cut by rows or by columns.
SWEEP(productThreads) {
  const int64_t threads = trial.each("threads", {2, 3, 5});
  setNumThreads(static_cast<int>(threads));
  const bool wide = trial.each("wide", {0, 1}) == 1;
  const int64_t unit = wide ? kTileColumnMultiple : kTileRowMultiple;
  const int64_t side = trial.size("long side", around({threads * unit / 2, threads * unit, 8 * threads * unit}));
  const int64_t other = trial.size("other side", {3, 17});
  // A batch keeps the threads from sharing the depth instead.
  const int64_t depth = ceilDiv(threads * kMultiplyAddsPerPart, side * other);
  const int64_t batch = depth >= kDepthOverSideToShare * side ? threads + 1 : 1;
  checkProduct(trial, {.rows = wide ? other : side,
                       .columns = wide ? side : other,
                       .depth = ceilDiv(depth, batch),
                       .aBatch = batch,
                       .bBatch = batch,
                       .cBatch = batch});
}

/// Both sides are cut, at whole tiles or between them.
SWEEP(productGrids) {
  const int64_t threads = trial.each("threads", {4, 6});
  setNumThreads(static_cast<int>(threads));
  const int64_t rows = trial.size("rows", around({4 * kTileRowMultiple}, {8 * 2 * kTileRowMultiple + 1}));
  const int64_t columns = trial.size("columns", around({2 * kTileColumnMultiple}, {3 * kTileColumnMultiple + 17}));
  checkProduct(trial, {rows, columns, ceilDiv(threads * kMultiplyAddsPerPart, rows * columns)});
}

/// Just deep enough for the threads to share the depth.
SWEEP(productDepths) {
  const int64_t threads = trial.each("threads", {2, 3, 7});
  setNumThreads(static_cast<int>(threads));
  const int64_t rows = trial.size("rows", {3, 47, 65});
  const int64_t columns = trial.size("columns", {1, 46, 64});
  const int64_t enough = ceilDiv(threads * kMultiplyAddsPerPart, std::max<int64_t>(rows, 4) * columns);
  const int64_t edge =
      std::max({enough, threads * kShortestDepthInPart, kDepthOverSideToShare * std::max(rows, columns)});
  checkProduct(trial, {rows, columns, trial.size("depth", around({edge}))}, 5e6);
}

/// The threads' results are just large enough for them to share adding those up.
SWEEP(productDepthsAddedInParts) {
  constexpr int64_t kThreads = 7;
  setNumThreads(kThreads);
  const int64_t columns = trial.size("columns", {46, 64});
  const int64_t rows = trial.size("rows", around({2 * grainFor(kThreads * columns)}));
  const int64_t depth = std::max(kThreads * kShortestDepthInPart, kDepthOverSideToShare * std::max(rows, columns));
  checkProduct(trial, {rows, columns, depth}, 1e7);
}

/// A b that is large enough for its panels to be fetched ahead, which must stop at its end.
SWEEP(productLargePanels) {
  const int64_t columns = trial.size("columns", {trial.tile() + 1, 4 * trial.tile()});
  checkProduct(trial, {trial.size("rows", {kMostDeepDotRows + 1}), columns,
                       trial.size("depth", around({ceilDiv(trial.elementsIn(kFewestBytesToFetchPanels), columns)})),
                       Layout::RowMajor, eachLayout(trial, "b", {Layout::RowMajor, Layout::ColumnMajor})});
}

/// Batches that are broadcast, summed, folded into a side, shared among threads and fetched ahead.
SWEEP(productBatches) {
  const int64_t threads = trial.each("threads", {1, 2, 3});
  setNumThreads(static_cast<int>(threads));
  Product p{trial.size("rows", {1, kWideTileRows + 1, kRowsWorthPacking + 1}),
            trial.size("columns", {1, trial.tile() + 1}), trial.size("depth", {2, kDepthBlock + 1})};
  const int64_t outsideL2 = ceilDiv(trial.elementsIn(kFewestBytesOutsideL2), p.rows * p.depth);
  const int64_t batch =
      trial.size("batch", around({kItemsToBalance * threads}, {2, 3, std::min<int64_t>(outsideL2, 50)}));
  const int64_t single = trial.each("operand without a batch", {0, 1, 2, 3});
  p.aBatch = single == 1 ? 1 : batch;
  p.bBatch = single == 2 ? 1 : batch;
  p.cBatch = single == 3 ? 1 : batch;
  checkProduct(trial, p, 1e7);
}

/// Just short of OpenBLAS, in one side at a time, since these products are long.
SWEEP(productBelowBlas) {
  Product p{kShortestBlasSide, kShortestBlasSide, kShortestBlasSide};
  const int64_t side = trial.each("side", {0, 1, 2});
  --(side == 0 ? p.rows : side == 1 ? p.columns : p.depth);
  checkProduct(trial, p);
}

/// The widest tiles give way later. The result is checked through its product with a random vector.
SWEEP(productByBlasForWideTiles) {
  constexpr int64_t kSide = kShortestBlasSideForWideTiles;
  if (!trial.affords(kSide * kSide * kSide / 10)) return;
  const int64_t depth = trial.tile() < kTileColumnMultiple ? 1 : trial.size("depth", {kSide - 1, kSide});
  const Operand a = trial.operand("a", {kSide, depth}, Layout::RowMajor);
  const Operand b = trial.operand("b", {depth, kSide}, Layout::RowMajor);
  const Values probe = trial.random(kSide);
  Values bTimesProbe(depth);
  Values expected(kSide);
  addPlainProduct(bTimesProbe, b.values, probe, {depth, 1, kSide}, 1);
  addPlainProduct(expected, a.values, bTimesProbe, {kSide, 1, depth}, 1);
  const Tensor c = matmul(a.tensor, b.tensor);
  trial.expect("c times a vector", matmul(c, trial.operand("probe", {kSide}, probe).tensor), expected, kSide * depth);
}

SWEEP(productByBlas) {
  const int64_t more = trial.each("above the threshold", {0, 1});
  if (more == 1) setNumThreads(static_cast<int>(trial.each("threads", {1, 3})));
  const int64_t summed = more == 0 ? trial.each("summed", {1, 2}) : 1;
  checkProduct(trial, {.rows = kShortestBlasSide + more,
                       .columns = kShortestBlasSide + 2 * more,
                       .depth = kShortestBlasSide + 3 * more,
                       .aBatch = summed,
                       .bBatch = summed,
                       .everyCall = true});
}

}  // namespace
}  // namespace sweep
