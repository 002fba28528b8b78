// Attention a tile at a time, with an online softmax (Dao, Fu, Ermon, Rudra and Ré, 2022). The backward pass computes
// the weights again for each gradient, so every element has one writer and the results repeat. A head that is wider
// than a tile is written in slices, each by a block of its own.
#include "kernels/attention_tiles.h"
#include "kernels/launch.h"
#include "portable/random.h"

#include <algorithm>
#include <cmath>

namespace wick::gpu {
namespace {

constexpr int kPatchSide = kAttentionPatch;

WICK_PORTABLE int tilesIn(int count) { return (count + kAttentionTile - 1) / kAttentionTile; }

/// Takes the last digit off a block's number.
WICK_DEVICE int takePlace(unsigned& number, int base) {
  const auto digit = static_cast<int>(number % base);
  number /= base;
  return digit;
}

/// Where a tile of scores starts.
struct ScoreTile {
  int sample;
  int head;
  int query;
  int key;
};

/// What both passes know.
template <class T>
struct TiledAttention {
  TiledAttention(const GpuBackend& gpu, const AttentionProblem& p)
      : query(gpu, p.operands.query),
        key(gpu, p.operands.key),
        value(gpu, p.operands.value),
        output(gpu, p.output),
        logSumExp(gpu, p.logSumExp),
        masks(gpu, p),
        dropout(p.dropout.a < 1 ? replayable(p.dropout) : p.dropout),
        keepBelow(static_cast<int64_t>(p.dropout.a * 0x1p32)),
        keptFactor(static_cast<float>(p.dropout.b)),
        scale(static_cast<float>(p.scale)),
        batch(static_cast<int>(p.output.size(0))),
        heads(static_cast<int>(p.output.size(1))),
        group(static_cast<int>(heads / p.operands.key.size(1))),
        time(static_cast<int>(p.output.size(2))),
        keys(static_cast<int>(p.operands.key.size(2))),
        size(static_cast<int>(p.output.size(3))) {}

  WICK_DEVICE TileRows<T> queryRows(const HeadRows<T>& x, const ScoreTile& at, int column = 0) const {
    return {x.at(at.sample, at.head, at.query) + column, x.rowStride, upToTile(time - at.query)};
  }
  WICK_DEVICE TileRows<T> keyRows(const HeadRows<T>& x, const ScoreTile& at, int column = 0) const {
    return {x.at(at.sample, at.head / group, at.key) + column, x.rowStride, upToTile(keys - at.key)};
  }

  /// Whether a query of the tile reaches one of its keys.
  WICK_DEVICE bool reaches(const ScoreTile& at) const {
    return at.key < keys && at.key < at.query + upToTile(time - at.query) + masks.reach;
  }

  /// -∞ for a hidden key, and outside the matrix.
  WICK_DEVICE TilePatch scores(const TileProducts& tile, const ScoreTile& at) const {
    TilePatch s = tile.dots(queryRows(query, at), keyRows(key, at), size);
    WICK_UNROLLED
    for (int i = 0; i < kPatchSide; ++i) {
      WICK_UNROLLED
      for (int j = 0; j < kPatchSide; ++j) {
        const int t = at.query + tile.row() + i;
        const int k = at.key + tile.column() + j;
        const bool seen = t < time && k < keys && !masks.hides(at.sample, t, k);
        s.at[i][j] = seen ? scale * s.at[i][j] + masks.biasAt(at.sample, at.head, t, k) : -INFINITY;
      }
    }
    return s;
  }

  /// A bit for each element of the patch, row by row, which is set unless dropout takes its weight.
  WICK_DEVICE unsigned keptWeights(const TileProducts& tile, const ScoreTile& at) const {
    if (keepBelow > UINT32_MAX || at.key + tile.column() >= keys) return ~0U;
    unsigned kept = 0;
    WICK_UNROLLED_BY(1)
    for (int i = 0; i < kPatchSide && at.query + tile.row() + i < time; ++i) {
      const int64_t row = (int64_t{at.sample} * heads + at.head) * time + at.query + tile.row() + i;
      const auto first = static_cast<uint64_t>(row * keys + at.key + tile.column());
      // A step of the generator decides four neighbours, so the row may lie across two.
      unsigned bits = 0;
      WICK_UNROLLED_BY(1)
      for (unsigned step = 0; step < (first % 4 == 0 ? 1U : 2U); ++step) {
        const auto words = portable::philox(dropout.currentSeed(), dropout.currentPosition() + first / 4 + step);
        WICK_UNROLLED
        for (unsigned j = 0; j < 4; ++j) {
          const unsigned keeps = words.word[j] < keepBelow ? 1U : 0U;
          bits |= keeps << (4 * step + j);
        }
      }
      kept |= (bits >> (first % 4) & 0xFU) << (kPatchSide * i);
    }
    return kept;
  }

  WICK_DEVICE float dropoutFactor(unsigned kept, int i, int j) const {
    static_assert(kPatchSide == 4);
    return (kept >> (kPatchSide * i + j) & 1U) != 0 ? keptFactor : 0.0F;
  }

  /// The blocks that write a query's result, those with the most keys to see first.
  int64_t queryBlocks() const { return int64_t{batch} * heads * tilesIn(time) * tilesIn(size); }
  WICK_DEVICE ScoreTile queryTileOf(unsigned block, int& column) const {
    column = takePlace(block, tilesIn(size)) * kAttentionTile;
    const int first = (tilesIn(time) - 1 - takePlace(block, tilesIn(time))) * kAttentionTile;
    const int head = takePlace(block, heads);
    return {static_cast<int>(block), head, first, 0};
  }

  HeadRows<T> query, key, value, output;
  HeadRows<float> logSumExp;
  ScoreMasks masks;
  RandomDraw dropout;
  int64_t keepBelow;
  float keptFactor;
  float scale;
  int batch, heads, group, time, keys, size;
};

template <class T>
struct AttendForward {
  static constexpr int kMostThreads = TileProducts::kThreads;

  WICK_DEVICE void operator()(const Thread& thread) const {
    const TileProducts tile(thread);
    int column = 0;
    ScoreTile at = a.queryTileOf(thread.block, column);
    const int height = upToTile(a.time - at.query);
    const int width = upToTile(a.size - column);
    TilePatch sums;
    float largest[kPatchSide] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
    float totals[kPatchSide] = {};  // over this thread's keys
    for (; a.reaches(at); at.key += kAttentionTile) {
      TilePatch weights = a.scores(tile, at);
      const unsigned kept = a.keptWeights(tile, at);
      WICK_UNROLLED
      for (int i = 0; i < kPatchSide; ++i) {
        float most = largest[i];
        WICK_UNROLLED
        for (int j = 0; j < kPatchSide; ++j) most = fmaxf(most, weights.at[i][j]);
        most = tile.acrossRow(most, [](float x, float y) { return fmaxf(x, y); });
        const float origin = most == -INFINITY ? 0.0F : most;
        const float shrink = expf(largest[i] - origin);
        largest[i] = most;
        totals[i] *= shrink;
        WICK_UNROLLED
        for (int j = 0; j < kPatchSide; ++j) {
          const float weight = expf(weights.at[i][j] - origin);
          totals[i] += weight;
          weights.at[i][j] = weight * a.dropoutFactor(kept, i, j);
          sums.at[i][j] *= shrink;
        }
      }
      tile.addWeighted<false>(sums, weights, a.keyRows(a.value, at, column), height, width);
    }

    WICK_UNROLLED
    for (int i = 0; i < kPatchSide; ++i) {
      const float total = tile.acrossRow(totals[i], [](float x, float y) { return x + y; });
      WICK_UNROLLED
      for (int j = 0; j < kPatchSide; ++j) sums.at[i][j] = total == 0 ? 0.0F : sums.at[i][j] / total;
      if (column + tile.column() > 0 || tile.row() + i >= height) continue;
      a.logSumExp.at(at.sample, at.head, 0)[at.query + tile.row() + i] = total == 0 ? 0.0F : largest[i];
      a.logSumExp.at(at.sample, at.head, 1)[at.query + tile.row() + i] = total == 0 ? kSeesNothing : logf(total);
    }
    tile.write(a.queryRows(a.output, at, column), width, sums, 1);
  }

  TiledAttention<T> a;
};

/// For each query, the weighted mean of its weights' gradients, which is output · gradOutput.
template <class T>
struct MeanOfWeightGradients {
  WICK_PORTABLE void operator()(int64_t index) const {
    int64_t rest = index;
    const int64_t t = takeDigit(rest, time);
    const int64_t head = takeDigit(rest, heads);
    const T* y = output.at(rest, head, t);
    const T* dy = gradOutput.at(rest, head, t);
    float sum = 0;
    for (int d = 0; d < size; ++d) sum += convert<float>(y[d]) * convert<float>(dy[d]);
    means[index] = sum;
  }

  HeadRows<T> output, gradOutput;
  float* means;
  int64_t heads, time;
  int size;
};

/// Its first blocks write the gradients of keys and values, the next those of the queries, and the last that of the
/// bias.
template <class T>
struct AttendBackward {
  /// Twice what it is launched with. That holds it to 128 registers, so that a second block works while one waits.
  static constexpr int kMostThreads = 2 * TileProducts::kThreads;

  struct Recomputed {
    TilePatch weights;  ///< after dropout
    TilePatch gradScores;
  };

  WICK_DEVICE Recomputed recompute(const TileProducts& tile, const ScoreTile& at) const {
    Recomputed r{a.scores(tile, at), tile.dots(a.queryRows(gradOutput, at), a.keyRows(a.value, at), a.size)};
    const unsigned kept = a.keptWeights(tile, at);
    WICK_UNROLLED
    for (int i = 0; i < kPatchSide; ++i) {
      const int t = at.query + tile.row() + i < a.time ? at.query + tile.row() + i : a.time - 1;
      const float largest = a.logSumExp.at(at.sample, at.head, 0)[t];
      const float rest = a.logSumExp.at(at.sample, at.head, 1)[t];
      const float mean = means[(int64_t{at.sample} * a.heads + at.head) * a.time + t];
      WICK_UNROLLED
      for (int j = 0; j < kPatchSide; ++j) {
        const float weight = expf(r.weights.at[i][j] - largest - rest);
        const float factor = a.dropoutFactor(kept, i, j);
        r.weights.at[i][j] = weight * factor;
        r.gradScores.at[i][j] = weight * (factor * r.gradScores.at[i][j] - mean);
      }
    }
    return r;
  }

  WICK_DEVICE void ofKeys(const TileProducts& tile, unsigned block) const {
    const int column = takePlace(block, tilesIn(a.size)) * kAttentionTile;
    const int key = takePlace(block, tilesIn(a.keys)) * kAttentionTile;
    const int firstHead = takePlace(block, a.heads / a.group) * a.group;
    const int firstQuery = key > a.masks.reach ? static_cast<int>(key - a.masks.reach) : 0;
    const ScoreTile start{static_cast<int>(block), firstHead, firstQuery, key};
    const int height = upToTile(a.keys - key);
    const int width = upToTile(a.size - column);
    TilePatch keySums;
    TilePatch valueSums;
    for (ScoreTile at = start; at.head < firstHead + a.group; ++at.head) {
      for (at.query = firstQuery; at.query < a.time; at.query += kAttentionTile) {
        const Recomputed r = recompute(tile, at);
        tile.addWeighted<true>(valueSums, r.weights, a.queryRows(gradOutput, at, column), height, width);
        tile.addWeighted<true>(keySums, r.gradScores, a.queryRows(a.query, at, column), height, width);
      }
    }
    tile.write(a.keyRows(gradKey, start, column), width, keySums, a.scale);
    tile.write(a.keyRows(gradValue, start, column), width, valueSums, 1);
  }

  WICK_DEVICE void ofQueries(const TileProducts& tile, unsigned block) const {
    int column = 0;
    ScoreTile at = a.queryTileOf(block, column);
    const int width = upToTile(a.size - column);
    TilePatch sums;
    for (; a.reaches(at); at.key += kAttentionTile) {
      tile.addWeighted<false>(sums, recompute(tile, at).gradScores, a.keyRows(a.key, at, column),
                              upToTile(a.time - at.query), width);
    }
    tile.write(a.queryRows(gradQuery, at, column), width, sums, a.scale);
  }

  WICK_DEVICE void ofBias(const TileProducts& tile, unsigned block) const {
    const int key = takePlace(block, tilesIn(a.keys)) * kAttentionTile;
    const int query = takePlace(block, tilesIn(a.time)) * kAttentionTile;
    const int head = takePlace(block, biasHeads);
    const auto sample = static_cast<int>(block);
    TilePatch sums;
    // A step of 1 visits all that share the bias, and a step of their number only this one.
    for (ScoreTile at{sample, head, query, key}; at.sample < a.batch && a.reaches(at); at.sample += biasBatch) {
      for (at.head = head; at.head < a.heads; at.head += biasHeads) {
        const TilePatch gradScores = recompute(tile, at).gradScores;
        WICK_UNROLLED
        for (int i = 0; i < kPatchSide; ++i) {
          WICK_UNROLLED
          for (int j = 0; j < kPatchSide; ++j) sums.at[i][j] += gradScores.at[i][j];
        }
      }
    }
    tile.write(TileRows<float>{gradBias.at(sample, head, query) + key, gradBias.rowStride, upToTile(a.time - query)},
               upToTile(a.keys - key), sums, 1);
  }

  WICK_DEVICE void operator()(const Thread& thread) const {
    const TileProducts tile(thread);
    if (thread.block < keyBlocks) return ofKeys(tile, thread.block);
    if (thread.block < keyBlocks + queryBlocks) return ofQueries(tile, static_cast<unsigned>(thread.block - keyBlocks));
    ofBias(tile, static_cast<unsigned>(thread.block - keyBlocks - queryBlocks));
  }

  TiledAttention<T> a;
  HeadRows<T> gradOutput, gradQuery, gradKey, gradValue;
  HeadRows<float> gradBias;
  const float* means;
  int biasBatch, biasHeads;
  int64_t keyBlocks, queryBlocks;
};

Grid gridOfTiles(int64_t blocks) { return {blocks, TileProducts::kThreads, TileProducts::kSharedBytes}; }

template <class T>
void launchAttention(GpuBackend& gpu, const AttentionProblem& p) {
  const TiledAttention<T> a(gpu, p);
  if (!p.gradOutput.defined()) return launchBlocks(gpu, gridOfTiles(a.queryBlocks()), AttendForward<T>{a});

  const Tensor means = empty({a.batch, a.heads, a.time}, DType::Float32, p.output.device());
  const HeadRows<T> gradOutput(gpu, p.gradOutput);
  gpu.launch(means.nElement(), a.size,
             MeanOfWeightGradients<T>{a.output, gradOutput, gpu.pointer<float>(means), a.heads, a.time, a.size});

  // The gradient of a bias that all queries share is written for each of them, and then summed.
  const int biasBatch = p.gradBias.defined() ? static_cast<int>(p.gradBias.size(0)) : 0;
  const int biasHeads = p.gradBias.defined() ? static_cast<int>(p.gradBias.size(1)) : 0;
  const bool sumsQueries = p.gradBias.defined() && p.gradBias.size(2) < a.time;
  const Tensor gradBias =
      sumsQueries ? empty({biasBatch, biasHeads, a.time, a.keys}, DType::Float32, means.device()) : p.gradBias;
  const int64_t keyBlocks = int64_t{a.batch} * (a.heads / a.group) * tilesIn(a.keys) * tilesIn(a.size);
  const int64_t biasBlocks = int64_t{biasBatch} * biasHeads * tilesIn(a.time) * tilesIn(a.keys);
  launchBlocks(gpu, gridOfTiles(keyBlocks + a.queryBlocks() + biasBlocks),
               AttendBackward<T>{a,
                                 gradOutput,
                                 {gpu, p.gradients.query},
                                 {gpu, p.gradients.key},
                                 {gpu, p.gradients.value},
                                 {gpu, gradBias},
                                 gpu.pointer<float>(means),
                                 biasBatch,
                                 biasHeads,
                                 keyBlocks,
                                 a.queryBlocks()});
  if (sumsQueries) gpu.sum(p.gradBias, {gradBias}, {int64_t{biasBatch} * biasHeads, a.time, a.keys});
}

}  // namespace

bool attendInTiles(GpuBackend& gpu, const AttentionProblem& p) {
  constexpr int64_t kLongest = 1 << 30;  // so that a place and a tile's worth more fit an int
  const Shape& sizes = p.output.sizes();
  const int64_t keys = p.operands.key.size(2);
  if (p.output.dtype() == DType::Float64 || std::max({sizes[0], sizes[1], sizes[2], sizes[3], keys}) > kLongest ||
      (sizes[2] < kFewestQueriesForTiles && keys > kMostKeysForFewQueries)) {
    return false;
  }
  p.output.dtype() == DType::BFloat16 ? launchAttention<BrainFloat>(gpu, p) : launchAttention<float>(gpu, p);
  return true;
}

bool GpuBackend::attend(const AttentionProblem& problem) {
  return experimentalGpuPaths() && (attendOnCudnn(*this, problem) || attendInTiles(*this, problem));
}

}  // namespace wick::gpu
