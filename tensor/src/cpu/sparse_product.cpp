// The packed product for an a with many zeros, as a ReLU leaves it. Each row meets only the rows of b that it needs.
// That takes a load for every multiply-add, which processors can do at nearly their full rate from L1.
#include "core/thread_pool.h"
#include "cpu/packed_product.h"
#include "cpu/tuning.h"

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/sparse_product.cpp"
#include <hwy/foreach_target.h>

#include "cpu/epilogue-inl.h"
#include "cpu/register_tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wick::HWY_NAMESPACE {
namespace {

template <class T>
constexpr int64_t kPanel = kMostVectors* kLanes<T>;

/// One block of the depth, for the rows that have it.
template <class T>
struct SparseBlock {
  struct Row {
    const T* a;
    uint64_t nonzeros;  ///< a bit for each element
    int64_t c;
    bool starts, ends;
  };

  int64_t depth;
  int64_t count;
  Row rows[kMostPackedRows];
};

/// `length` is at most kLongestSparseBlock.
template <class T>
HWY_INLINE uint64_t nonzerosIn(const T* a, int64_t length) {
  uint64_t all = 0;
  for (int64_t k = 0; k < length; k += kLanes<T>) {
    uint64_t bits = 0;
    hn::StoreMaskBits(Tag<T>(), hn::Not(load(a + k, length - k) == Vector<T>(0)), reinterpret_cast<uint8_t*>(&bits));
    all |= bits << k;
  }
  return all;
}

/// `b` is the block in the first of its panels, and `ahead` the one to fetch meanwhile, which may be past the end.
template <int Vectors, class T>
HWY_NOINLINE void multiplySparseBlock(const PackedProduct<T>& p, const SparseBlock<T>& block, int64_t column,
                                      const T* b, uintptr_t ahead) {
  using V = Vector<T>;
  constexpr int kPanels = Vectors / kMostVectors;
  const int64_t panelSize = p.segments * p.length * kPanel<T>;
  const int64_t bytesForRow = ceilDiv(block.depth * kPanel<T> * sizeof(T), block.count);
  const Epilogue<T> epilogue = p.epilogue;
  T* const results = p.c + column;
  uintptr_t fetchTo = ahead;
  for (int64_t i = 0; i < block.count; ++i) {
    const auto row = block.rows[i];
    V sums[Vectors];
    V others[Vectors];
    WICK_UNROLL for (int j = 0; j < Vectors; ++j) sums[j] = others[j] = V(0);
    uint64_t bits = row.nonzeros;
    const auto addFirstOf = [&](uint64_t rest, V(&to)[Vectors]) HWY_ATTR __attribute__((always_inline)) {
      const uint64_t k = hwy::Num0BitsBelowLS1Bit_Nonzero64(rest);
      const V value(row.a[k]);
      const T* from = b + k * kPanel<T>;
      WICK_UNROLL for (int j = 0; j < Vectors; ++j) to[j] =
          multiplyAdd(value, load(from + j / kMostVectors * panelSize + j % kMostVectors * kLanes<T>), to[j]);
      return rest & (rest - 1);
    };
    if constexpr (Vectors < kSparseVectors) {
      // Too few sums to hide the latency, so there are two of each.
      while ((bits & (bits - 1)) != 0) bits = addFirstOf(addFirstOf(bits, sums), others);
      WICK_UNROLL for (int j = 0; j < Vectors; ++j) sums[j] = sums[j] + others[j];
    }
    while (bits != 0) bits = addFirstOf(bits, sums);
    for (fetchTo += bytesForRow; ahead < fetchTo; ahead += kCacheLine) {
      WICK_UNROLL for (int j = 0; j < kPanels; ++j)  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is never read
          __builtin_prefetch(reinterpret_cast<const void*>(ahead + j * panelSize * sizeof(T)), 0, 2);
    }
    const auto add = [&](const T* from) HWY_ATTR __attribute__((always_inline)) {
      WICK_UNROLL for (int j = 0; j < Vectors; ++j) sums[j] = sums[j] + load(from + j * kLanes<T>);
    };
    T* c = results + row.c;
    add(row.starts ? epilogue.bias + column : c);
    if (row.ends) {
      if (epilogue.addend != nullptr) add(epilogue.addend + column + row.c);
      WICK_UNROLL for (int j = 0; j < Vectors; ++j) sums[j] =
          clampKeepingNaN(sums[j], V(epilogue.low), V(epilogue.high));
    }
    WICK_UNROLL for (int j = 0; j < Vectors; ++j) store(sums[j], c + j * kLanes<T>);
  }
}

double mostNonzerosToSkip() {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  if (__builtin_cpu_is("intel")) return kMostNonzerosToSkipOnIntel;
#endif
  return kMostNonzerosToSkip;
}

/// By a sample: the middle of each of some rows.
template <class T>
bool isSparse(const PackedProduct<T>& p) {
  const int64_t length = std::min(p.length, kLongestSparseBlock);
  int64_t seen = 0;
  int64_t nonzeros = 0;
  for (int64_t i = 0, step = ceilDiv(p.rows, kRowsSampledForZeros); i < p.rows; i += step) {
    if (p.masks != nullptr && p.masks[i] == 0) continue;
    const int64_t segment = p.masks != nullptr ? std::countr_zero(p.masks[i]) : p.segments / 2;
    const T* a = p.a + (p.aRows[i] + p.aSegments[segment] + (p.length - length) / 2);
    nonzeros += static_cast<int64_t>(hwy::PopCount(nonzerosIn(a, length)));
    seen += length;
  }
  return static_cast<double>(nonzeros) < mostNonzerosToSkip() * static_cast<double>(seen);
}

/// The rows that have `segment`, from `first` on. A row without any segment comes once, for its epilogue.
template <class T>
void findNonzeros(const PackedProduct<T>& p, int64_t segment, int64_t first, SparseBlock<T>& block) {
  const bool endsSegment = first + block.depth == p.length;
  int64_t count = 0;
  for (int64_t i = 0; i < p.rows; ++i) {
    const uint64_t mask = p.masks != nullptr ? p.masks[i] : 0;
    if (p.masks != nullptr && (mask >> segment & 1) == 0) {
      if (mask == 0 && segment + first == 0) block.rows[count++] = {nullptr, 0, p.cRows[i], true, true};
      continue;
    }
    const bool isFirst = segment == (p.masks != nullptr ? std::countr_zero(mask) : 0);
    const bool isLast = p.masks != nullptr ? mask >> segment == 1 : segment + 1 == p.segments;
    const T* a = p.a + (p.aRows[i] + p.aSegments[segment] + first);
    block.rows[count++] = {a, nonzerosIn(a, block.depth), p.cRows[i], isFirst && first == 0, isLast && endsSegment};
  }
  block.count = count;
}

template <class T>
int64_t multiplyIfSparse(const PackedProduct<T>& p) {
  // Other processors start more multiply-adds than loads.
  if (!HWY_ARCH_X86 || HWY_TARGET > HWY_AVX2) return 0;
  constexpr int64_t kWidth = kSparseVectors * kLanes<T>;
  const int64_t columns = p.columns - p.columns % (kWidth / 2);
  if (columns == 0 || !isSparse(p)) return 0;
  const int64_t longest =
      std::min<int64_t>(kSparseBlockBytes / (std::min(kWidth, columns) * sizeof(T)), kLongestSparseBlock);
  const int64_t piece = roundUp(ceilDiv(p.length, ceilDiv(p.length, longest)), kLanes<T>);
  const int64_t depth = p.segments * p.length;
  SparseBlock<T> block;
  for (int64_t segment = 0; segment < p.segments; ++segment) {
    for (int64_t first = 0; first < p.length; first += piece) {
      block.depth = std::min(piece, p.length - first);
      findNonzeros(p, segment, first, block);
      const T* b = p.b + (segment * p.length + first) * kPanel<T>;
      for (int64_t column = 0; block.count > 0 && column < columns; column += kWidth) {
        const int64_t next = column + kWidth < columns ? (column + kWidth) * depth : block.depth * kPanel<T>;
        (column + kWidth <= columns
             ? multiplySparseBlock<kSparseVectors, T>
             : multiplySparseBlock<kSparseVectors / 2, T>)(p, block, column, b + column * depth,
                                                           reinterpret_cast<uintptr_t>(b + next));
      }
    }
  }
  return columns;
}

/// Part of a single row of a, as the elements that are not 0 and their places.
template <class T>
struct SparseRow {
  using Index = hwy::MakeSigned<T>;

  void collect(const T* a, int64_t length) {
    const Tag<Index> tag;
    int64_t found = 0;
    for (int64_t k = 0; k < length; k += kLanes<T>) {
      const Vector<T> x = load(a + k, length - k);
      const Mask<T> kept = hn::Not(x == Vector<T>(0));
      const auto places = hn::Add(hn::Iota(tag, 0), hn::Set(tag, static_cast<Index>(k)));
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
      // Elsewhere Compress copies a table at each call. CompressStore is slow on AMD's processors.
      store(Vector<T>(hn::Compress(x.raw, kept)), values + found);
      hn::StoreU(hn::Compress(places, hn::RebindMask(tag, kept)), tag, depths + found);
      found += static_cast<int64_t>(hn::CountTrue(Tag<T>(), kept));
#else
      if (hn::AllTrue(Tag<T>(), kept)) {
        store(x, values + found);
        hn::StoreU(places, tag, depths + found);
        found += kLanes<T>;
        continue;
      }
      for (int64_t i = k; i < std::min(k + kLanes<T>, length); ++i) {
        values[found] = a[i];
        depths[found] = static_cast<Index>(i);
        found += a[i] != 0 ? 1 : 0;
      }
#endif
    }
    count = found;
  }

  T values[kRowDepthBlock + kLanes<T>];
  Index depths[kRowDepthBlock + kLanes<T>];
  int64_t count;
  int64_t first;  ///< in the depth
  bool ends;
};

/// Reading b is all the work, so several panels of it are in flight, or else several of its rows. Returns the next
/// column.
template <int Vectors, class T>
int64_t multiplySparseRow(const PackedProduct<T>& p, const SparseRow<T>& a, int64_t column) {
  const int64_t left = p.columns - column;
  if constexpr (Vectors > 1) {
    constexpr int kFewer = Vectors > kMostVectors ? kMostVectors : Vectors - 1;
    if (left <= (Vectors - 1) * kLanes<T>) return multiplySparseRow<kFewer>(p, a, column);
  }
  using V = Vector<T>;
  constexpr int kChains = kSparseVectors / Vectors;
  constexpr int64_t kWidth = std::min(Vectors, kMostVectors) * kLanes<T>;
  const T* b = p.b + column * p.length + a.first * kWidth;
  const int64_t panelSize = p.length * kWidth;
  const auto vectorAt = [&](int64_t k, int j) {
    return b + a.depths[k] * kWidth + j / kMostVectors * panelSize + j % kMostVectors * kLanes<T>;
  };
  V sums[kChains][Vectors];
  WICK_UNROLL for (int i = 0; i < kChains * Vectors; ++i) sums[i / Vectors][i % Vectors] = V(0);
  const auto add = [&](V(&to)[Vectors], int64_t k) HWY_ATTR __attribute__((always_inline)) {
    WICK_UNROLL for (int j = 0; j < Vectors; ++j) to[j] = multiplyAdd(V(a.values[k]), load(vectorAt(k, j)), to[j]);
  };
  int64_t k = 0;
  if (Vectors == kSparseVectors && p.length * p.columns * static_cast<int64_t>(sizeof(T)) > kCachedFilterBytes) {
    for (; k + kRowsFetchedAhead < a.count; ++k) {
      WICK_UNROLL for (int j = 0; j < Vectors; ++j) {
        if (j * kLanes<T> * sizeof(T) % kCacheLine == 0) __builtin_prefetch(vectorAt(k + kRowsFetchedAhead, j), 0, 2);
      }
      add(sums[0], k);
    }
  }
  for (; k + kChains <= a.count; k += kChains) {
    WICK_UNROLL for (int i = 0; i < kChains; ++i) add(sums[i], k + i);
  }
  for (; k < a.count; ++k) add(sums[0], k);

  WICK_UNROLL for (int j = 0; j < Vectors; ++j) {
    const int64_t at = p.cRows[0] + column + j * kLanes<T>;
    const int64_t lanes = left - j * kLanes<T>;
    V y = a.first == 0 ? load(p.epilogue.bias + column + j * kLanes<T>) : load(p.c + at, lanes);
    WICK_UNROLL for (int i = 0; i < kChains; ++i) y = y + sums[i][j];
    if (a.ends && p.epilogue.addend != nullptr) y = y + load(p.epilogue.addend + at, lanes);
    store(a.ends ? clampKeepingNaN(y, V(p.epilogue.low), V(p.epilogue.high)) : y, p.c + at, lanes);
  }
  return column + Vectors * kLanes<T>;
}

template <class T>
void multiplyOneRow(const PackedProduct<T>& p) {
  SparseRow<T> a;
  for (a.first = 0; a.first < p.length; a.first += kRowDepthBlock) {
    a.ends = a.first + kRowDepthBlock >= p.length;
    a.collect(p.a + (p.aRows[0] + p.aSegments[0] + a.first), std::min(kRowDepthBlock, p.length - a.first));
    for (int64_t column = 0; column < p.columns;) column = multiplySparseRow<kSparseVectors>(p, a, column);
  }
}

}  // namespace

void multiplyFloatRow(const PackedProduct<float>& product) { multiplyOneRow(product); }
void multiplyDoubleRow(const PackedProduct<double>& product) { multiplyOneRow(product); }
int64_t multiplySparseFloats(const PackedProduct<float>& product) { return multiplyIfSparse(product); }
int64_t multiplySparseDoubles(const PackedProduct<double>& product) { return multiplyIfSparse(product); }

}  // namespace wick::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wick {

HWY_EXPORT(multiplySparseFloats);
HWY_EXPORT(multiplySparseDoubles);
HWY_EXPORT(multiplyFloatRow);
HWY_EXPORT(multiplyDoubleRow);

void runOneRow(const PackedProduct<float>& product) { HWY_DYNAMIC_DISPATCH(multiplyFloatRow)(product); }
void runOneRow(const PackedProduct<double>& product) { HWY_DYNAMIC_DISPATCH(multiplyDoubleRow)(product); }
int64_t runIfSparse(const PackedProduct<float>& product) { return HWY_DYNAMIC_DISPATCH(multiplySparseFloats)(product); }
int64_t runIfSparse(const PackedProduct<double>& product) {
  return HWY_DYNAMIC_DISPATCH(multiplySparseDoubles)(product);
}

}  // namespace wick
#endif
