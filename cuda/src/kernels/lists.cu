// Kernels over a list of tensors. The list is a table in device memory, each of whose items is cut into chunks. A group
// of lanes finds the item of its chunk by bisection.
#include "core/lists.h"
#include "kernels/launch.h"
#include "portable/scalar_formulas.h"

#include <wick/detail/recording.h>
#include <wick/tensor/runtime.h>

#include <algorithm>

namespace wick::gpu {
namespace {

// Neighbouring lanes take neighbouring elements, and each lane takes enough of them to pay for its bisection.
constexpr int kListLanes = 256;
constexpr int kPerListLane = 8;
constexpr int64_t kListChunk = kListLanes * kPerListLane;
/// Enough groups to fill a large GPU, and few enough that one group adds up their sums.
constexpr int64_t kMostSummingGroups = 1024;

template <class Item>
struct ListView {
  const Item* items;
  int count;

  /// The item that has this chunk, and in `first` the lane's first element of it.
  WICK_PORTABLE const Item& find(int64_t chunk, int lane, int64_t& first) const {
    int low = 0;
    for (int high = count - 1; low < high;) {
      const int middle = (low + high + 1) / 2;
      if (items[middle].firstChunk <= chunk) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    first = (chunk - items[low].firstChunk) * kListChunk + lane;
    return items[low];
  }

  WICK_PORTABLE const Item& find(int64_t index, int64_t& first) const {
    return find(index / kListLanes, static_cast<int>(index % kListLanes), first);
  }
};

/// An Item starts with its `firstChunk` and its `count` of elements.
template <class Item>
class ListTable {
 public:
  void add(Item item) {
    if (item.count == 0) return;
    item.firstChunk = chunks_;
    chunks_ += (item.count + kListChunk - 1) / kListChunk;
    items_.push_back(item);
  }

  int64_t chunks() const { return chunks_; }
  int64_t lanes() const { return chunks_ * kListLanes; }

  ListView<Item> upload(GpuBackend& gpu) {
    const size_t bytes = items_.size() * sizeof(Item);
    const int count = static_cast<int>(items_.size());
    if (detail::Recording* recording = detail::Recording::current())
      return {static_cast<const Item*>(recording->constant(items_.data(), bytes)), count};
    table_ = empty({static_cast<int64_t>(bytes)}, DType::UInt8, Device::cuda(gpu.stream().device()));
    gpu.upload(table_, items_.data());
    return {gpu.pointer<Item>(table_), count};
  }

 private:
  std::vector<Item> items_;
  int64_t chunks_ = 0;
  Tensor table_;
};

struct UpdateItem {
  int64_t firstChunk;
  int64_t count;
  void* data[ListedUpdate::kMostTensors];
  const double* currentConstants;  ///< null unless they change from replay to replay
  double constants[kMostConstants];
};

template <class T, class F>
struct UpdateListed {
  ListView<UpdateItem> list;

  WICK_PORTABLE void operator()(int64_t index) const {
    int64_t at = 0;
    const UpdateItem& item = list.find(index, at);
    const int64_t count = item.count;
    if (at >= count) return;
    const double* given = item.currentConstants != nullptr ? item.currentConstants : item.constants;
    T constants[kMostConstants];
    T* data[F::kInputs];
    for (int i = 0; i < kMostConstants; ++i) constants[i] = static_cast<T>(given[i]);
    for (int i = 0; i < F::kInputs; ++i) data[i] = static_cast<T*>(item.data[i]);
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
    for (int turn = 0; turn < kPerListLane && at < count; ++turn, at += kListLanes) {
      T x[F::kInputs];
      T y[F::kOutputs];
      for (int i = 0; i < F::kInputs; ++i) x[i] = data[i][at];
      F::apply(x, constants, y);
      for (int i = 0; i < F::kOutputs; ++i) data[i == 0 ? 0 : i + 1][at] = y[i];
    }
  }
};

template <class T>
void launchUpdates(GpuBackend& gpu, Formula formula, ListTable<UpdateItem>& table) {
  switch (formula) {
#define WICK_LAUNCH_UPDATES(Name) \
  case Formula::Name: return gpu.launch(table.lanes(), 1, UpdateListed<T, scalar::Name>{table.upload(gpu)});
    WICK_UPDATE_FORMULAS(WICK_LAUNCH_UPDATES)
#undef WICK_LAUNCH_UPDATES
    default: fail("a list of updates has a formula that is no optimizer's");
  }
}

struct alignas(16) SixteenBytes {
  uint64_t low;
  uint64_t high;
};

/// `count` units, which are copied or, without a source, zeroed.
struct MoveItem {
  enum class Unit { One, Four, Sixteen, FloatToBrainFloat };

  int64_t firstChunk;
  int64_t count;
  void* to;
  const void* from;
  Unit unit;
};

/// In the widest units that the addresses allow, and then the bytes that are left.
void addBytes(ListTable<MoveItem>& table, char* to, const char* from, int64_t bytes) {
  using Unit = MoveItem::Unit;
  const uintptr_t both = reinterpret_cast<uintptr_t>(to) | reinterpret_cast<uintptr_t>(from);
  const int64_t width = both % 16 == 0 ? 16 : both % 4 == 0 ? 4 : 1;
  const int64_t whole = bytes / width * width;
  table.add({0, bytes / width, to, from, width == 16 ? Unit::Sixteen : width == 4 ? Unit::Four : Unit::One});
  table.add({0, bytes - whole, to + whole, from != nullptr ? from + whole : nullptr, Unit::One});
}

struct MoveListed {
  ListView<MoveItem> list;

  WICK_PORTABLE void operator()(int64_t index) const {
    int64_t first = 0;
    const MoveItem item = list.find(index, first);
    switch (item.unit) {
      case MoveItem::Unit::One: return move<uint8_t, uint8_t>(item, first);
      case MoveItem::Unit::Four: return move<uint32_t, uint32_t>(item, first);
      case MoveItem::Unit::Sixteen: return move<SixteenBytes, SixteenBytes>(item, first);
      case MoveItem::Unit::FloatToBrainFloat: return move<BrainFloat, float>(item, first);
    }
  }

  /// All loads come first, so that they are under way together.
  template <class To, class From>
  WICK_PORTABLE static void move(const MoveItem& item, int64_t first) {
    From values[kPerListLane] = {};
    for (int turn = 0; turn < kPerListLane; ++turn) {
      const int64_t at = first + int64_t{turn} * kListLanes;
      if (item.from != nullptr && at < item.count) values[turn] = static_cast<const From*>(item.from)[at];
    }
    for (int turn = 0; turn < kPerListLane; ++turn) {
      const int64_t at = first + int64_t{turn} * kListLanes;
      if (at >= item.count) continue;
      if constexpr (std::is_same_v<To, From>) {
        static_cast<To*>(item.to)[at] = values[turn];
      } else {
        static_cast<To*>(item.to)[at] = convert<To>(values[turn]);
      }
    }
  }
};

struct FloatsItem {
  int64_t firstChunk;
  int64_t count;
  void* data;
  bool wide;
};

/// Each group adds up one term for each of its lanes, in a fixed order and in Float64, where no square of a Float32
/// overflows. `Terms` has `term(group, lane)` and `finish(group, sum)`.
template <class Terms>
struct SumOfLanes {
  static constexpr int kPhases = 3;
  static constexpr int kFanIn = 16;
  static_assert(kFanIn * kFanIn == kListLanes);

  Terms terms;
  double* workspace;  ///< (groups, lanes)
  int lanes = kListLanes;

  WICK_PORTABLE void operator()(int64_t group, int64_t phase, int lane) const {
    double* own = workspace + group * kListLanes;
    if (phase == 0) {
      own[lane] = terms.term(group, lane);
    } else if (phase == 1 && lane < kFanIn) {
      own[lane] = sumOf(own + lane, kFanIn);
    } else if (phase == 2 && lane == 0) {
      terms.finish(group, sumOf(own, 1));
    }
  }

  WICK_PORTABLE static double sumOf(const double* x, int64_t stride) {
    double sum = 0;
    for (int i = 0; i < kFanIn; ++i) sum += x[i * stride];
    return sum;
  }
};

struct SquaresOfList {
  ListView<FloatsItem> list;
  int64_t chunks;
  int64_t groups;
  double* sums;

  WICK_PORTABLE double term(int64_t group, int lane) const {
    double sum = 0;
    for (int64_t chunk = group; chunk < chunks; chunk += groups) {
      int64_t first = 0;
      const FloatsItem item = list.find(chunk, lane, first);
      sum += item.wide ? squares<double>(item, first) : squares<float>(item, first);
    }
    return sum;
  }

  template <class T>
  WICK_PORTABLE static double squares(const FloatsItem& item, int64_t first) {
    double sum = 0;
    for (int turn = 0; turn < kPerListLane; ++turn) {
      const int64_t at = first + int64_t{turn} * kListLanes;
      const double x = at < item.count ? static_cast<const T*>(item.data)[at] : T(0);
      sum += x * x;
    }
    return sum;
  }

  WICK_PORTABLE void finish(int64_t group, double sum) const { sums[group] = sum; }
};

struct NormAndFactor {
  const double* sums;
  int64_t count;
  double maxNorm;
  void* norm;
  bool wide;
  double* factor;

  WICK_PORTABLE double term(int64_t /*group*/, int lane) const {
    double sum = 0;
    for (int64_t i = lane; i < count; i += kListLanes) sum += sums[i];
    return sum;
  }

  WICK_PORTABLE void finish(int64_t /*group*/, double sum) const {
    const double root = std::sqrt(sum);
    if (wide) {
      *static_cast<double*>(norm) = root;
    } else {
      *static_cast<float*>(norm) = static_cast<float>(root);
    }
    *factor = root > maxNorm && root <= DBL_MAX ? maxNorm / root : 1;
  }
};

struct ScaleListed {
  ListView<FloatsItem> list;
  const double* factor;

  WICK_PORTABLE void operator()(int64_t index) const {
    if (*factor == 1) return;
    int64_t first = 0;
    const FloatsItem item = list.find(index, first);
    item.wide ? scale<double>(item, first) : scale<float>(item, first);
  }

  template <class T>
  WICK_PORTABLE void scale(const FloatsItem& item, int64_t first) const {
    const T by = static_cast<T>(*factor);
    for (int turn = 0; turn < kPerListLane; ++turn) {
      const int64_t at = first + int64_t{turn} * kListLanes;
      if (at < item.count) static_cast<T*>(item.data)[at] *= by;
    }
  }
};

}  // namespace

bool GpuBackend::takesLists() const { return experimentalGpuPaths() || detail::CapturedCall::isOpen(); }

void GpuBackend::updateAll(std::span<const ListedUpdate> updates, const Constants* onDevice) {
  const bool inTurn = valuesOverlap(updates);
  std::vector<bool> listed(updates.size());
  for (size_t first = 0; first < updates.size(); ++first) {
    if (listed[first]) continue;
    const ListedUpdate& model = updates[first];
    ListTable<UpdateItem> table;
    for (size_t i = first; i < (inTurn ? first + 1 : updates.size()); ++i) {
      const ListedUpdate& update = updates[i];
      if (update.formula != model.formula || update.dtype != model.dtype) continue;
      UpdateItem item{0, update.count, {}, nullptr, {}};
      if (onDevice != nullptr) item.currentConstants = reinterpret_cast<const double*>(onDevice + i);
      std::copy(update.constants.begin(), update.constants.end(), item.constants);
      for (int j = 0; j < update.tensors; ++j) {
        stream().use(*update.blocks[j]);
        item.data[j] = update.data[j];
      }
      table.add(item);
      listed[i] = true;
    }
    withFloatType(model.dtype, [&]<class T>(T) { launchUpdates<T>(*this, model.formula, table); });
  }
}

void GpuBackend::zeroAll(std::span<const Tensor* const> tensors) {
  for (const Tensor* x : tensors) pointer(*x);
  ListTable<MoveItem> table;
  for (const ByteRange range : mergedRangesOf(tensors)) addBytes(table, range.begin, nullptr, range.end - range.begin);
  if (table.chunks() > 0) launch(table.lanes(), 1, MoveListed{table.upload(*this)});
}

void GpuBackend::copyAll(std::span<const Tensor> to, std::span<const Tensor> from) {
  ListTable<MoveItem> table;
  for (size_t i = 0; i < to.size(); ++i) {
    const bool rounds = to[i].dtype() == DType::BFloat16 && from[i].dtype() == DType::Float32;
    // For one tensor the plain kernel needs no table.
    if (to.size() == 1 || (!rounds && to[i].dtype() != from[i].dtype())) {
      copy(to[i], from[i]);
    } else if (rounds) {
      table.add({0, to[i].nElement(), pointer(to[i]), pointer(from[i]), MoveItem::Unit::FloatToBrainFloat});
    } else {
      addBytes(table, pointer(to[i]), pointer(from[i]),
               to[i].nElement() * static_cast<int64_t>(elementSize(to[i].dtype())));
    }
  }
  if (table.chunks() > 0) launch(table.lanes(), 1, MoveListed{table.upload(*this)});
}

bool GpuBackend::clipAll(const Tensor& norm, std::span<const Tensor* const> tensors, double maxNorm) {
  ListTable<FloatsItem> table;
  for (const Tensor* x : tensors) table.add({0, x->nElement(), pointer(*x), x->dtype() == DType::Float64});
  if (table.chunks() == 0) {
    fill(norm, 0);
    return true;
  }
  const ListView<FloatsItem> list = table.upload(*this);
  const int64_t groups = std::min(table.chunks(), kMostSummingGroups);
  const Tensor workspace = empty({groups * kListLanes + groups + 1}, DType::Float64, norm.device());
  auto* const terms = pointer<double>(workspace);
  double* const sums = terms + groups * kListLanes;
  double* const factor = sums + groups;
  using Squares = SumOfLanes<SquaresOfList>;
  using Norm = SumOfLanes<NormAndFactor>;
  launchInPhases(groups, Squares::kPhases, Squares{{list, table.chunks(), groups, sums}, terms});
  launchInPhases(1, Norm::kPhases,
                 Norm{{sums, groups, maxNorm, pointer(norm), norm.dtype() == DType::Float64, factor}, terms});
  launch(table.lanes(), 1, ScaleListed{list, factor});
  return true;
}

}  // namespace wick::gpu
