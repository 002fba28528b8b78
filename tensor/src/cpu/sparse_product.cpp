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
    const auto addNext = [&](V(&to)[Vectors]) HWY_ATTR __attribute__((always_inline)) {
      const uint64_t k = hwy::Num0BitsBelowLS1Bit_Nonzero64(bits);
      bits &= bits - 1;
      const V value(row.a[k]);
      const T* from = b + k * kPanel<T>;
      WICK_UNROLL for (int j = 0; j < Vectors; ++j) to[j] =
          multiplyAdd(value, load(from + j / kMostVectors * panelSize + j % kMostVectors * kLanes<T>), to[j]);
    };
    if constexpr (Vectors < kSparseVectors) {
      // Too few sums to hide the latency, so there are two of each.
      while ((bits & (bits - 1)) != 0) addNext(sums), addNext(others);
      WICK_UNROLL for (int j = 0; j < Vectors; ++j) sums[j] = sums[j] + others[j];
    }
    while (bits != 0) addNext(sums);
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
  return static_cast<double>(nonzeros) < kMostNonzerosToSkip * static_cast<double>(seen);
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

}  // namespace

int64_t multiplySparseFloats(const PackedProduct<float>& product) { return multiplyIfSparse(product); }
int64_t multiplySparseDoubles(const PackedProduct<double>& product) { return multiplyIfSparse(product); }

}  // namespace wick::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wick {

HWY_EXPORT(multiplySparseFloats);
HWY_EXPORT(multiplySparseDoubles);

int64_t runIfSparse(const PackedProduct<float>& product) { return HWY_DYNAMIC_DISPATCH(multiplySparseFloats)(product); }
int64_t runIfSparse(const PackedProduct<double>& product) {
  return HWY_DYNAMIC_DISPATCH(multiplySparseDoubles)(product);
}

}  // namespace wick
#endif
