#include "cpu/tiled_product.h"

#include "core/thread_pool.h"
#include "cpu/transpose.h"
#include "cpu/tuning.h"

#include <wick/tensor/factories.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/tiled_product.cpp"
#include <hwy/foreach_target.h>

#include "cpu/register_tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wick::HWY_NAMESPACE {
namespace {

template <int64_t Count>
constexpr std::array<int64_t, Count> multiplesOf(int64_t stride) {
  std::array<int64_t, Count> table{};
  for (int64_t i = 0; i < Count; ++i) table[i] = i * stride;
  return table;
}

constexpr auto kCounting = multiplesOf<kRowBlock>(1);

/// Entries [first, first + count) as a table, which is made in `buffer` if there is none.
template <class Offsets>
const int64_t* tableOf(Offsets offsets, int64_t first, int64_t count, int64_t* buffer) {
  if (offsets.table != nullptr) return offsets.table + first;
  if (offsets.stride == 1 && first + count <= kRowBlock) return kCounting.data() + first;
  for (int64_t i = 0, offset = first * offsets.stride; i < count; ++i, offset += offsets.stride) buffer[i] = offset;
  return buffer;
}

template <class T>
constexpr int64_t kWidth = kMostVectors* kLanes<T>;

constexpr auto kStripDepths = multiplesOf<kDepthBlock>(kStripRows);

/// The offsets of the rows of a packed panel, by its number of vectors less 1.
template <class T>
constexpr auto kPackedDepths = [] {
  std::array<std::array<int64_t, kDepthBlock>, kMostVectors> tables{};
  for (int i = 0; i < kMostVectors; ++i) tables[i] = multiplesOf<kDepthBlock>((i + 1) * kLanes<T>);
  return tables;
}();

template <class T>
void usePacked(Panel<T>& panel, const T* b) {
  panel.b = b;
  panel.bDepths = kPackedDepths<T>[(panel.columns - 1) / kLanes<T>].data();
}

/// Copies the panel's part of b to rows of `width` elements, padded with zeros.
template <class T>
void pack(const TiledProduct<T>& product, const Panel<T>& panel, T* to, int64_t width) {
  if (product.bColumnStride == 1) {
    for (int64_t k = 0; k < panel.depth; ++k) {
      const T* from = panel.b + panel.bDepths[k];
      for (int64_t j = 0; j < width; j += kLanes<T>) store(load(from + j, panel.columns - j), to + k * width + j);
    }
    return;
  }
  if (panel.columns < width) {
    for (int64_t k = 1; k <= panel.depth; ++k) store(Vector<T>(0), to + k * width - kLanes<T>);
  }
  if (product.bDepths.stride == 1) {
    return transpose(
        Transposition<T>{panel.columns, panel.depth, panel.b + panel.bDepths[0], product.bColumnStride, to, width});
  }
  for (int64_t k = 0; k < panel.depth; ++k) {
    for (int64_t j = 0; j < panel.columns; ++j)
      to[k * width + j] = panel.b[panel.bDepths[k] + j * product.bColumnStride];
  }
}

/// Where a long side runs through memory without gaps, its block that starts at `row` or at depth `k`.
template <class T>
Prefetcher<T> nextBlocks(const TiledProduct<T>& p, int64_t row, int64_t k, int64_t tileRows) {
  const auto block = [](const T* matrix, int64_t first, int64_t end, int64_t length) {
    return std::span(matrix + first * length, matrix + end * length);
  };
  if (p.depth <= kDepthBlock && p.aRows.stride == p.depth && p.aDepths.stride == 1)
    return {block(p.a, row, std::min(row + kRowBlock, p.rows), p.depth), {}, tileRows};
  if (p.rows + p.columns > 2 * kRowBlock || p.packed || p.aRows.stride != 1 || p.aDepths.stride != p.rows ||
      p.bColumnStride != 1 || p.bDepths.stride != p.columns)
    return {};
  const int64_t end = std::min(k + kDepthBlock, p.depth);
  return {block(p.a, k, end, p.rows), block(p.b, k, end, p.columns), tileRows};
}

/// Some rows and some of the depth, for all columns.
template <class T>
struct ProductBlock {
  void moveTo(Panel<T>& panel, int64_t column) const {
    panel.columns = std::min(kWidth<T>, product.columns - column);
    panel.b = b + column * product.bColumnStride;
    panel.bDepths = bDepths;
    panel.c = c + column;
    panel.bias = product.bias != nullptr ? product.bias + column : nullptr;
  }

  const TiledProduct<T>& product;
  int64_t firstDepth;
  const T* b;
  const int64_t* bDepths;
  T* c;
};

/// The panel that follows the one at `column`, if b is too large for L2.
template <class T>
PiecePrefetcher<T> panelAfter(const ProductBlock<T>& block, const Panel<T>& panel, int64_t column) {
  const TiledProduct<T>& p = block.product;
  if (p.packed || p.bDepths.table != nullptr || p.depth * p.columns * int64_t{sizeof(T)} < kFewestBytesToFetchPanels)
    return {};
  const bool wraps = column + kWidth<T> >= p.columns;
  const int64_t next = wraps ? 0 : column + kWidth<T>;
  const int64_t k = block.firstDepth + (wraps ? panel.depth : 0);
  const int64_t columns = std::min(kWidth<T>, p.columns - next);
  const int64_t depth = std::min(panel.depth, p.depth - k);
  const T* first = block.b + k * p.bDepths.stride + next * p.bColumnStride;
  const int64_t tiles = std::max<int64_t>(panel.rows / kWideTileRows, 1);
  if (p.bColumnStride == 1) return {first, columns, p.bDepths.stride, depth, ceilDiv(depth, tiles)};
  return {first, depth, p.bColumnStride, columns, ceilDiv(columns, tiles)};
}

/// One panel of b stays in L1 while all rows pass.
template <class T>
HWY_INLINE void multiplyPanelByPanel(const ProductBlock<T>& block, Panel<T>& panel, T* packed) {
  const TiledProduct<T>& product = block.product;
  for (int64_t column = 0; column < product.columns; column += kWidth<T>) {
    block.moveTo(panel, column);
    const int64_t width = roundUp(panel.columns, kLanes<T>);
    const bool gaps = product.bDepths.stride != width;
    const bool copies =
        product.bColumnStride != 1 || panel.columns != width || (gaps && panel.rows >= kRowsWorthPacking);
    if (product.packed) {
      usePacked(panel, block.b + column * product.depth + block.firstDepth * width);
    } else if (copies) {
      pack(product, panel, packed, width);
      usePacked(panel, packed);
    }
    panel.nextPanel = panelAfter(block, panel, column);
    const bool dense = product.packed || copies || !gaps;
    panel.walk = dense && product.aDepths.stride == 1 ? Walk::AlongRows : Walk::ByTables;
    multiplyPanel<kMostVectors>(panel);
  }
}

/// The panels of the columns [first, end), one after another.
template <class T>
void packGroup(const ProductBlock<T>& block, Panel<T>& panel, int64_t first, int64_t end, T* to) {
  // Where it can, this reads b in the order of its memory.
  const int64_t whole = block.product.bColumnStride == 1 ? end - (end - first) % kWidth<T> : first;
  const int64_t depth = panel.depth;
  for (int64_t k = 0; first < whole && k < depth; ++k) {
    constexpr int64_t kRowsAhead = 8;
    const T* from = block.b + block.bDepths[k];
    const T* ahead = block.b + block.bDepths[std::min(k + kRowsAhead, depth - 1)];
    for (int64_t column = first; column < whole; column += kWidth<T>) {
      __builtin_prefetch(ahead + column);
      WICK_UNROLL for (int64_t j = 0; j < kWidth<T>; j += kLanes<T>)
          store(load(from + column + j), to + (column - first) * depth + k * kWidth<T> + j);
    }
  }
  for (int64_t column = whole; column < end; column += kWidth<T>) {
    block.moveTo(panel, column);
    pack(block.product, panel, to + (column - first) * depth, roundUp(panel.columns, kLanes<T>));
  }
}

template <class T>
bool hasColumnMajorA(const TiledProduct<T>& product) {
  return product.aRows.stride == 1 && product.aDepths.stride > kStripRows;
}

/// Copies `rows` rows of a column-major a to (depth, kStripRows), and asks for those of the next strip.
template <class T>
void packStrip(const T* a, const int64_t* depths, int64_t rows, int64_t depth, T* to) {
  for (int64_t k = 0; k < depth; ++k) {
    const T* from = a + depths[k];
    for (int64_t i = 0; i < rows; i += kLanes<T>) store(load(from + i, rows - i), to + k * kStripRows + i);
    for (int64_t i = 2 * kStripRows - 1; i >= kStripRows; i -= kLineElements<T>) __builtin_prefetch(from + i, 0, 2);
  }
}

/// A narrow tile would read all of a again for each of its many panels, and write c a cache line to a row. Any tile
/// would wait for a new line of a column-major a at each step. Instead, a group of panels stays in L2, and each strip
/// of rows meets all of them.
template <class T>
HWY_NOINLINE void multiplyStripByStrip(const ProductBlock<T>& block, Panel<T>& whole, T* strip) {
  const TiledProduct<T>& product = block.product;
  HWY_ALIGN T packed[kPanelGroupBytes / sizeof(T)];
  const int64_t panels = ceilDiv(product.columns, kWidth<T>);
  const int64_t groups = ceilDiv(panels, std::ssize(packed) / (whole.depth * kWidth<T>));
  const int64_t groupColumns = ceilDiv(panels, groups) * kWidth<T>;

  Panel<T> panel = whole;
  const bool columnMajor = hasColumnMajorA(product);
  panel.walk = columnMajor ? Walk::InStrip : product.aDepths.stride == 1 ? Walk::AlongRows : Walk::ByTables;
  if (columnMajor) {
    panel.a = strip;
    panel.aDepths = kStripDepths.data();
  }
  for (int64_t first = 0; first < product.columns; first += groupColumns) {
    const int64_t end = std::min(first + groupColumns, product.columns);
    packGroup(block, panel, first, end, packed);
    for (int64_t row = 0; row < whole.rows; row += kStripRows) {
      panel.rows = std::min(kStripRows, whole.rows - row);
      panel.aRows = columnMajor ? kCounting.data() : whole.aRows + row;
      panel.cRows = whole.cRows + row;
      if (columnMajor) packStrip(whole.a + whole.aRows[row], whole.aDepths, panel.rows, whole.depth, strip);
      for (int64_t column = first; column < end; column += kWidth<T>) {
        block.moveTo(panel, column);
        usePacked(panel, packed + (column - first) * whole.depth);
        multiplyPanel<kMostVectors>(panel);
      }
    }
  }
  whole.prefetcher = panel.prefetcher;
}

template <class T>
void multiplyByPanels(const TiledProduct<T>& product) {
  HWY_ALIGN T packed[kDepthBlock * std::max(kWidth<T>, kStripRows)];  // a panel of b, or a strip of a
  int64_t aRows[kRowBlock];
  int64_t cRows[kRowBlock];
  int64_t aDepths[kDepthBlock];
  int64_t bDepths[kDepthBlock];

  const int64_t panels = ceilDiv(product.columns, kWidth<T>);
  const bool inStrips = (!kHas32Registers || hasColumnMajorA(product)) && !product.packed &&
                        product.rows >= kRowsWorthPacking && panels > 1;
  const int64_t depthBlocks = ceilDiv(product.depth, inStrips && kHas32Registers ? kWideStripDepth : kDepthBlock);
  const int64_t depthBlock = depthBlocks == 1 ? kDepthBlock : roundUp(ceilDiv(product.depth, depthBlocks), kLanes<T>);
  Panel<T> panel{};
  panel.scale = product.scale;
  const bool told = !product.upcoming[0].empty() || !product.upcoming[1].empty();
  if (told)
    panel.prefetcher = {product.upcoming[0], product.upcoming[1],
                        product.rows * depthBlocks * panels * product.repeats.count};
  const int64_t rowBlock = roundUp(ceilDiv(product.rows, ceilDiv(product.rows, kRowBlock)), kStripRows);
  for (int64_t row = 0; row < product.rows; row += rowBlock) {
    panel.rows = std::min(rowBlock, product.rows - row);
    panel.aRows = tableOf(product.aRows, row, panel.rows, aRows);
    panel.cRows = tableOf(product.cRows, row, panel.rows, cRows);
    for (int64_t k = 0; k < product.depth; k += depthBlock) {
      panel.depth = std::min(depthBlock, product.depth - k);
      panel.aDepths = tableOf(product.aDepths, k, panel.depth, aDepths);
      const int64_t* ownDepths = product.packed ? nullptr : tableOf(product.bDepths, k, panel.depth, bDepths);
      if (!told && !inStrips && std::max(product.rows, product.depth) >= kLongSide)
        panel.prefetcher = nextBlocks(product, row + panel.rows, k + panel.depth, panel.rows * panels);
      panel.accumulate = product.accumulate || k > 0;
      for (int64_t repeat = 0; repeat < product.repeats.count; ++repeat) {
        panel.a = product.a + repeat * product.repeats.a;
        const ProductBlock<T> block{product, k, product.b + repeat * product.repeats.b, ownDepths,
                                    product.c + repeat * product.repeats.c};
        inStrips ? multiplyStripByStrip(block, panel, packed) : multiplyPanelByPanel(block, panel, packed);
      }
    }
  }
}

/// A tile of c, where a and b both run along the depth.
template <int Rows, int Columns, class T>
HWY_NOINLINE void dots(const TiledProduct<T>& product, const int64_t* aRows, const int64_t* cRows, int64_t column) {
  using V = Vector<T>;
  constexpr int64_t kBlock = kVectorsPerDotBlock * kLanes<T>;
  const T* b = product.b + column * product.bColumnStride;
  double totals[Rows][Columns] = {};
  for (int64_t block = 0; block < product.depth; block += kBlock) {
    const int64_t end = std::min(block + kBlock, product.depth);
    V sums[Rows][Columns];
    WICK_UNROLL for (int i = 0; i < Rows * Columns; ++i) sums[i / Columns][i % Columns] = V(0);
    const auto add = [&](int64_t k, int64_t count) HWY_ATTR __attribute__((always_inline)) {
      V left[Rows];
      WICK_UNROLL for (int i = 0; i < Rows; ++i) left[i] = load(product.a + aRows[i] + k, count);
      WICK_UNROLL for (int j = 0; j < Columns; ++j) {
        const V right = load(b + j * product.bColumnStride + k, count);
        WICK_UNROLL for (int i = 0; i < Rows; ++i) sums[i][j] = multiplyAdd(left[i], right, sums[i][j]);
      }
    };
    int64_t k = block;
    for (; k + kLanes<T> <= end; k += kLanes<T>) {
      // Several rows take long enough for the next tile's b to arrive.
      WICK_UNROLL for (int j = 0; Rows > 1 && j < Columns; ++j)
          __builtin_prefetch(b + (Columns + j) * product.bColumnStride + k, 0, 2);
      add(k, kLanes<T>);
    }
    if (k < end) add(k, end - k);
    WICK_UNROLL for (int i = 0; i < Rows * Columns; ++i) totals[i / Columns][i % Columns] +=
        sumOfLanes(sums[i / Columns][i % Columns]);
  }
  for (int i = 0; i < Rows; ++i) {
    T* c = product.c + cRows[i] + column;
    for (int j = 0; j < Columns; ++j) {
      const T old = product.accumulate ? c[j] : product.bias != nullptr ? product.bias[column + j] : 0;
      c[j] = old + product.scale * static_cast<T>(totals[i][j]);
    }
  }
}

template <class T>
void multiplyByDots(const TiledProduct<T>& product) {
  constexpr int kTileColumns = kHas32Registers ? 4 : 2;
  int64_t aBuffer[kMostDeepDotRows];
  int64_t cBuffer[kMostDeepDotRows];
  const int64_t* aRows = tableOf(product.aRows, 0, product.rows, aBuffer);
  const int64_t* cRows = tableOf(product.cRows, 0, product.rows, cBuffer);
  int64_t column = 0;
  for (; column + kDotsAtOnce <= product.columns; column += kDotsAtOnce) {
    int64_t i = 0;
    for (; i + kDotRowsAtOnce <= product.rows; i += kDotRowsAtOnce) {
      for (int j = 0; j < kDotsAtOnce; j += kTileColumns)
        dots<kDotRowsAtOnce, kTileColumns>(product, aRows + i, cRows + i, column + j);
    }
    for (; i < product.rows; ++i) dots<1, kDotsAtOnce>(product, aRows + i, cRows + i, column);
  }
  for (; column < product.columns; ++column) {
    for (int64_t i = 0; i < product.rows; ++i) dots<1, 1>(product, aRows + i, cRows + i, column);
  }
}

template <class T>
void multiply(const TiledProduct<T>& product) {
  const bool alongDepth =
      !product.packed && product.repeats.count == 1 && product.aDepths.stride == 1 && product.bDepths.stride == 1;
  const int64_t mostRows = product.depth >= kVectorsInDeepDot * kLanes<T> ? kMostDeepDotRows : kMostDotRows;
  (alongDepth && product.rows <= mostRows ? multiplyByDots<T> : multiplyByPanels<T>)(product);
}

}  // namespace

TileWidths floatWidths() { return {kLanes<float>, kWidth<float>}; }
TileWidths doubleWidths() { return {kLanes<double>, kWidth<double>}; }
void multiplyFloats(const TiledProduct<float>& product) { multiply(product); }
void multiplyDoubles(const TiledProduct<double>& product) { multiply(product); }

}  // namespace wick::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wick {

HWY_EXPORT(multiplyFloats);
HWY_EXPORT(multiplyDoubles);
HWY_EXPORT(floatWidths);
HWY_EXPORT(doubleWidths);

TileWidths tileWidths(DType dtype) {
  return dtype == DType::Float32 ? HWY_DYNAMIC_DISPATCH(floatWidths)() : HWY_DYNAMIC_DISPATCH(doubleWidths)();
}

Tensor packPanels(const Tensor& b) {
  const TileWidths widths = tileWidths(b.dtype());
  const int64_t columns = b.size(-1);
  const int64_t depth = b.nElement() / columns;
  Tensor packed = empty({depth * roundUp(columns, widths.vector)}, b.dtype());
  // Panels of `count` columns each, from column `first` up to `end`.
  const auto copyPanels = [&](int64_t first, int64_t end, int64_t count) {
    const int64_t width = roundUp(count, widths.vector);
    Shape sizes = b.sizes();
    sizes.back() = count;
    sizes.insert(0, (end - first) / count);
    Shape strides = b.strides();
    strides.insert(0, count * b.stride(-1));
    const Tensor from = b.asStrided(sizes, strides, b.storageOffset() + first * b.stride(-1));
    sizes.back() = width;
    const Tensor to = packed.narrow(0, first * depth, sizes.nElement()).view(sizes);
    (count < width ? to.zero().narrow(-1, 0, count) : to).copy(from);
  };
  const int64_t whole = columns - columns % widths.tile;
  if (whole > 0) copyPanels(0, whole, widths.tile);
  if (whole < columns) copyPanels(whole, columns, columns - whole);
  return packed;
}

void run(const TiledProduct<float>& product) { HWY_DYNAMIC_DISPATCH(multiplyFloats)(product); }
void run(const TiledProduct<double>& product) { HWY_DYNAMIC_DISPATCH(multiplyDoubles)(product); }

}  // namespace wick
#endif
