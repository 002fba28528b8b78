// What a device must be able to do. The operations above this interface check their arguments, allocate results and
// handle empty tensors, so a back end gets valid, non-empty operands, all on its own device.
#pragma once

#include "core/elements.h"
#include "core/formula.h"
#include "core/matrix_product.h"
#include "core/window_geometry.h"

#include <wick/detail/message.h>
#include <wick/detail/storage.h>
#include <wick/kernels/window.h>

#include <memory>

namespace wick {

namespace detail {
class Recording;
}

/// A block without gaps, seen as (outer, length, inner), in which an operation runs along `length`.
struct Extent {
  int64_t outer;
  int64_t length;
  int64_t inner;
};

/// What a sum adds up: (x - center) * y, or with `square` (x - center)².
struct SumTerms {
  Tensor x;
  Tensor y = {};       ///< laid out as x, or undefined for 1
  Tensor center = {};  ///< laid out as the result, or undefined for 0
  bool square = false;
};

struct RandomDraw {
  enum class Kind { Uniform, Normal, Bernoulli };
  Kind kind;
  double a;  ///< low, mean or probability
  double b;  ///< high, deviation or value
  uint64_t seed;
  uint64_t position;
  /// In a graph: device memory with the seed and the position of this replay. `position` then counts from that one.
  const uint64_t* origin = nullptr;

  WICK_PORTABLE uint64_t currentSeed() const { return origin != nullptr ? origin[0] : seed; }
  WICK_PORTABLE uint64_t currentPosition() const { return origin != nullptr ? origin[1] + position : position; }
  /// Elements made from one step of the generator.
  WICK_PORTABLE int perStep() const { return kind == Kind::Bernoulli ? 4 : 2; }
};

/// What to give a GPU's kernel, so that it draws new numbers each time that a graph replays it.
RandomDraw replayable(const RandomDraw& draw);

/// What an index picks, for the message when it is out of range. The last two are counts, which must be 0.
enum class IndexRole { Index, Label, NonProbabilities, NegativeVariances };

/// The indices that are allowed: those from 0 up to `limit`, and among labels `ignored` too.
struct IndexRange {
  int64_t limit;
  IndexRole role = IndexRole::Index;
  int64_t ignored = 0;

  WICK_PORTABLE bool allows(int64_t index) const {
    return (index >= 0 && index < limit) || (role == IndexRole::Label && index == ignored);
  }
};

[[noreturn]] void failOutOfRange(IndexRole role, int64_t value, int64_t position, int64_t limit);

/// A formula's operands: the outputs, then the inputs.
using Operands = std::span<const Tensor* const>;

/// For each step t: sums[t] += sources[t] · weights, and then the formula on step t of its operands. Every tensor but
/// the weights is (time, batch, size) with its sizes side by side; an operand that is carried along has a time stride
/// of 0. Of the sums, an element of an operand depends only on those that are a multiple of the operands' size from it.
struct Unrolling {
  const Tensor& sums;
  const Tensor& sources;
  const Tensor& weights;
  Formula formula;
  Operands operands;
  bool lastToFirst;
  bool startsAtZero;  ///< the first step has no product

  int64_t steps() const { return sums.size(0); }
  int64_t stepAt(int64_t i) const { return lastToFirst ? steps() - 1 - i : i; }
};

/// Sums down the columns of (rows, planes), with d = x - center: Σ y and Σ y * d. Without y, it is d. With `scale`, y
/// counts only where d * scale + shift is strictly between `low` and `high`. With `clamped`, it counts only where that
/// is, and `passed` gets y there and 0 elsewhere.
struct PlaneTerms {
  Tensor x;
  Tensor center;
  Tensor y = {};
  Tensor scale = {};
  Tensor shift = {};
  double low = 0;
  double high = 0;
  Tensor clamped = {};
  Tensor passed = {};
};

/// Rows (count, length), and for each a mean, unless that is taken to be 0, and a variance. `weight` is
/// (length) or undefined.
struct RowNormalization {
  Tensor x;
  Tensor mean;
  Tensor variance;
  Tensor weight;
  double eps;
};

struct AttentionProblem;
struct ConvolutionProblem;
struct CtcProblem;
struct SoftmaxLossProblem;
struct ListedUpdate;
struct RecurrenceProblem;

namespace kernels {
struct AffineGradients;
struct PlaneGradients;
struct PlaneNormalization;
}  // namespace kernels

enum class WindowPass { Forward, BackwardData, BackwardFilter };

/// Families of kernels that a back end may have for BFloat16 activations.
enum class Kernel {
  Product,  ///< a and b are BFloat16; c is BFloat16 or Float32, and the bias has its dtype
  Convolution,
  Attention,
  MaxPool,  ///< the choices are Float32, since BFloat16 counts only to 256
  Softmax,
  Sum,  ///< x and y are BFloat16; the center and the result are Float32
  PlaneNormalization,
  RowNormalization,
  ClassLoss,
  LocallyConnected,  ///< the weight and its gradient stay Float32
};

/// Work that a thread has queued on a device, kept to be run again with the same arguments.
class DeviceGraph {
 public:
  virtual ~DeviceGraph() = default;

  /// Ends the recording, even if it throws. Nothing has run yet.
  virtual void end() = 0;
  /// Only the thread that recorded it may launch it.
  virtual bool isThisThreads() const = 0;
  /// Queues it, after what other threads have queued on these blocks.
  virtual void launch(std::span<Storage* const> blocks) = 0;
};

class Backend {
 public:
  virtual ~Backend() = default;

  // Memory.

  virtual CachingAllocator& allocator() = 0;
  virtual Storage* allocate(size_t bytes) = 0;
  virtual void synchronize() = 0;
  /// Between the host and a row-major tensor. The host's memory is free again when they return.
  virtual void upload(const Tensor& to, const void* from) = 0;
  virtual void download(void* to, const Tensor& from) = 0;
  /// From here to the graph's `end`, this thread's work is recorded and not run. Null if the device cannot do that.
  virtual std::unique_ptr<DeviceGraph> beginGraph(detail::Recording& /*recording*/) { return nullptr; }

  // Lists of row-major tensors, some of which may be empty.

  /// Whether to use the next two.
  virtual bool takesLists() const = 0;
  /// As if one after another. `onDevice`, unless it is null, has each one's constants in place of its own.
  virtual void updateAll(std::span<const ListedUpdate> updates, const Constants* onDevice) = 0;
  /// They may overlap.
  virtual void zeroAll(std::span<const Tensor* const> tensors) = 0;
  /// Writes their joint norm, and scales them down to `maxNorm` if it is finite and larger. False leaves it to the
  /// host.
  virtual bool clipAll(const Tensor& /*norm*/, std::span<const Tensor* const> /*tensors*/, double /*maxNorm*/) {
    return false;
  }

  // Element by element. Any strides; inputs broadcast to the first output, and overlap an output exactly or not at all.

  virtual void copy(const Tensor& to, const Tensor& from) = 0;
  virtual void fill(const Tensor& to, double value) = 0;
  /// All operands have one dtype: Float32, Float64 or, if the formula takes integers, Int64.
  virtual void map(Formula formula, Operands operands, const Constants& constants) = 0;

  // In mixed precision, activations and their gradients are BFloat16. Parameters, their gradients, statistics and
  // losses are Float32, and so is the arithmetic. The operations convert around the kernels that a back end lacks.

  virtual bool takesBFloat16(Kernel /*kernel*/) const { return false; }
  /// As `map`, but each operand is BFloat16 or Float32. It returns false if it has no kernel for them.
  virtual bool mapBFloat16(Formula /*formula*/, Operands /*operands*/, const Constants& /*constants*/) { return false; }
  /// Copies vectors without gaps to others of the same lengths, as a rule of their own dtype or Float32 to BFloat16.
  virtual void copyAll(std::span<const Tensor> to, std::span<const Tensor> from) {
    for (size_t i = 0; i < to.size(); ++i) copy(to[i], from[i]);
  }

  // On tensors without gaps, in Float32, Float64 and, where it makes sense, Int64.

  virtual void sequence(const Tensor& to, double start, double step) = 0;
  virtual void random(const Tensor& to, const RandomDraw& draw) = 0;
  virtual void sum(const Tensor& to, const SumTerms& terms, Extent extent) = 0;
  virtual void cumulativeSum(const Tensor& to, const Tensor& from, Extent extent) = 0;
  /// The best `k` along the extent, in order: `values` and `indices` are (outer, k, inner).
  virtual void topK(const Tensor& values, const Tensor& indices, const Tensor& from, Extent extent, int64_t k,
                    bool largest) = 0;
  /// As topK for k = 1, but NaN wins in both directions.
  virtual void extreme(const Tensor& values, const Tensor& indices, const Tensor& from, Extent extent,
                       bool largest) = 0;
  /// For each of `fractions` (rows, count), the first place at which its row of `cumulative` exceeds that share.
  virtual void searchShares(const Tensor& places, const Tensor& cumulative, const Tensor& fractions) = 0;
  /// Slice i of `to` is the sum of weights[t] times slice sources[t] of `from`, for t from starts[i] up to starts[i +
  /// 1].
  virtual void resample(const Tensor& to, const Tensor& from, Extent extent, const Tensor& starts,
                        const Tensor& sources, const Tensor& weights) = 0;
  /// Along the last dimension. They return false if rows of this length are better left to separate passes.
  virtual bool softmax(const Tensor& to, const Tensor& from, bool logarithm) = 0;
  virtual bool softmaxBackward(const Tensor& to, const Tensor& gradOutput, const Tensor& output, bool logarithm) = 0;

  // Indices are Int64. The kernels pass over one that is out of range; checkIndices reports it, now or at the next
  // wait.

  virtual void checkIndices(const Tensor& indices, IndexRange range) = 0;
  /// `to` and `indices` have one shape. Any strides; `indices` may be expanded.
  virtual void gather(const Tensor& to, const Tensor& from, int64_t dim, const Tensor& indices) = 0;
  virtual void scatterAdd(const Tensor& to, int64_t dim, const Tensor& indices, const Tensor& from, double scale) = 0;
  /// `terms` (2, rows) gets each row's weighted loss, and its weight, which is 0 for the label `ignored`. `weights` may
  /// be undefined.
  virtual void classLossTerms(const Tensor& terms, const Tensor& logProbabilities, const Tensor& labels,
                              int64_t ignored, const Tensor& weights) = 0;
  /// to = (probabilities - one-hot labels) * the label's weight / total. Undefined ones count as 0, 1 and 1.
  virtual void classLossGradient(const Tensor& to, const Tensor& probabilities, const Tensor& labels, int64_t ignored,
                                 const Tensor& weights, const Tensor& total) = 0;
  virtual void ctc(const CtcProblem& problem) = 0;

  virtual void multiply(const MatrixProduct& product) = 0;

  // Fused kernels. A back end that returns false leaves the work to several of the kernels above.
  virtual bool unroll(const Unrolling& /*unrolling*/) { return false; }
  /// Either pass of attention.
  virtual bool attend(const AttentionProblem& /*problem*/) { return false; }
  /// Any pass of a convolution, with all its groups. It is asked before the kernels of one group below.
  virtual bool convolve(const ConvolutionProblem& /*problem*/) { return false; }
  /// Either pass of a whole sequence, products included. It takes the backward pass of a forward pass that it took.
  virtual bool recur(RecurrenceProblem& /*problem*/) { return false; }
  /// `sums` is (2, planes).
  virtual bool sumPlanes(const Tensor& /*sums*/, const PlaneTerms& /*terms*/) { return false; }
  /// It writes the means and the variances too.
  virtual bool normalizeRows(const Tensor& /*y*/, const RowNormalization& /*rows*/, const Tensor& /*bias*/) {
    return false;
  }
  /// `sums` (2, length) gets the gradients of the weight and the bias.
  virtual bool normalizeRowsBackward(const Tensor& /*dx*/, const Tensor& /*sums*/, const Tensor& /*dy*/,
                                     const RowNormalization& /*rows*/) {
    return false;
  }
  /// The same, but it adds to the gradients of the parameters.
  virtual bool normalizeRowsBackwardInto(const Tensor& /*dx*/, const kernels::AffineGradients& /*parameters*/,
                                         const Tensor& /*dy*/, const RowNormalization& /*rows*/) {
    return false;
  }
  /// Batch normalisation of channels-last tensors without gaps. It writes its own moments, and `y` if that is defined.
  virtual bool normalizePlanes(const Tensor& /*y*/, const kernels::PlaneNormalization& /*planes*/) { return false; }
  virtual bool normalizePlanesBackward(const kernels::PlaneGradients& /*gradients*/,
                                       const kernels::AffineGradients& /*parameters*/, const Tensor& /*dy*/,
                                       const kernels::PlaneNormalization& /*planes*/, const Tensor& /*clampedSum*/) {
    return false;
  }
  /// to += scale * what `sum` gives. The terms may be BFloat16 if `to` is Float32.
  virtual bool addSum(const Tensor& /*to*/, const SumTerms& /*terms*/, Extent /*extent*/, double /*scale*/) {
    return false;
  }
  /// For the product of rows and a weight that has one row's elements, all without gaps: gradInput, unless it is
  /// undefined, gets gradOutput * weight, and gradWeight += scale * the sum of the rows of input * gradOutput.
  virtual bool multiplyBackward(const Tensor& /*gradInput*/, const Tensor& /*gradWeight*/, const Tensor& /*input*/,
                                const Tensor& /*gradOutput*/, const Tensor& /*weight*/, double /*scale*/) {
    return false;
  }
  /// It checks the labels as `checkIndices` does.
  virtual bool softmaxLoss(const SoftmaxLossProblem& /*problem*/) { return false; }
  /// A convolution in which each plane has one filter of its own. `filters` is (taps, planes), and the others are
  /// channels-last. The pass writes one of the three.
  virtual bool depthwise(WindowPass /*pass*/, const Tensor& /*images*/, const Tensor& /*filters*/,
                         const Tensor& /*results*/, const WindowGeometry& /*geometry*/) {
    return false;
  }

  // Sliding windows. Images are channels-last without gaps, and weights row-major, unless it says otherwise.

  /// `input` has any strides.
  virtual void convolution(const Tensor& output, const Tensor& input, const Tensor& weight, const Tensor& bias,
                           const WindowGeometry& geometry) = 0;
  virtual void convolutionBackwardData(const Tensor& gradInput, const Tensor& gradOutput, const Tensor& weight,
                                       const WindowGeometry& geometry) = 0;
  /// `input` has any strides.
  virtual void convolutionBackwardFilter(const Tensor& gradWeight, const Tensor& input, const Tensor& gradOutput,
                                         const WindowGeometry& geometry, double scale) = 0;
  /// `choices` gets the number of the winning tap, in the dtype of the images.
  virtual void maxPool(const Tensor& output, const Tensor& choices, const Tensor& input,
                       const WindowGeometry& geometry) = 0;
  virtual void maxPoolBackward(const Tensor& gradInput, const Tensor& gradOutput, const Tensor& choices,
                               const WindowGeometry& geometry) = 0;

  // Locally connected layers. Results and `gradOutput` are in batchLastOrder; `input` has any strides.

  virtual kernels::LocallyConnectedWorkspace localWorkspace(const WindowGeometry& geometry, DType dtype) = 0;
  virtual void local(const Tensor& output, const Tensor& input, const Tensor& weight,
                     const WindowGeometry& geometry) = 0;
  virtual void localBackwardData(const Tensor& gradInput, const Tensor& gradOutput, const Tensor& weight,
                                 const WindowGeometry& geometry) = 0;
  virtual void localBackwardFilter(const Tensor& gradWeight, const Tensor& input, const Tensor& gradOutput,
                                   const WindowGeometry& geometry, double scale) = 0;
};

/// (height, width, planes, batch): at each place, a matrix of planes by samples.
inline Shape batchLastOrder() { return {2, 3, 1, 0}; }

Backend& cpuBackend();

// Defined by cuda/, or by no_cuda.cpp in a build without it.
Backend& cudaBackend(int index);

inline Backend& backendFor(Device device) { return device.isCpu() ? cpuBackend() : cudaBackend(device.index()); }
inline Backend& backendOf(const Tensor& tensor) { return backendFor(tensor.device()); }

}  // namespace wick
