// Attention on cuDNN. It has one bias and one number for each row's log-sum-exp, and no promise for a query that sees
// no key. So the masks are joined in a finite bias whose largest element in each row is 0, and such queries are mended.
#include "kernels/attention.h"
#include "kernels/launch.h"
#include "libraries/cudnn_library.h"
#include "libraries/cudnn_plan.h"
#include "libraries/plan_cache.h"

#include <cmath>

namespace wick::gpu {
namespace {

/// Far below any score that BFloat16 resolves, and small enough that Float32 still resolves a score beside it.
constexpr float kHiddenScore = -65536;

/// A row of (batch, heads, time).
struct QueryPlace {
  WICK_PORTABLE QueryPlace(int64_t index, int64_t heads, int64_t time)
      : query(takeDigit(index, time)), head(takeDigit(index, heads)), sample(index) {}

  int64_t query;
  int64_t head;
  int64_t sample;
};

/// For each row of the bias, the largest element that its query sees, or -∞.
struct FindLargestBias {
  WICK_PORTABLE void operator()(int64_t row) const {
    const QueryPlace at(row, heads, time);
    float most = -INFINITY;
    for (int64_t key = 0; key < keys; ++key) {
      if (masks.hides(at.sample, at.query, key)) continue;
      const float bias = masks.biasAt(at.sample, at.head, at.query, key);
      if (bias > most || bias != bias) most = bias;
    }
    largest[row] = most;
  }

  ScoreMasks masks;
  float* largest;
  int64_t heads, time, keys;
};

struct JoinMasks {
  WICK_PORTABLE void operator()(int64_t index) const {
    int64_t row = index;
    const int64_t key = takeDigit(row, rows.keys);
    const QueryPlace at(row, rows.heads, rows.time);
    const float most = rows.largest[row];
    const float bias = rows.masks.hides(at.sample, at.query, key)
                           ? kHiddenScore
                           : rows.masks.biasAt(at.sample, at.head, at.query, key) - most;
    joined[index] = toBrainFloat(most == -INFINITY ? 0.0F : bias < kHiddenScore ? kHiddenScore : bias);
  }

  FindLargestBias rows;
  BrainFloat* joined;
};

/// From cuDNN's statistics to wick's after the forward pass, and the other way before the backward pass.
struct ConvertStatistics {
  WICK_PORTABLE void operator()(int64_t row) const {
    const QueryPlace at(row, heads, time);
    const float shift = largestBias.data != nullptr ? *largestBias.at(at.sample, at.head, at.query) : 0.0F;
    const bool blind = shift == -INFINITY;
    float& largest = logSumExp.at(at.sample, at.head, 0)[at.query];
    float& rest = logSumExp.at(at.sample, at.head, 1)[at.query];
    if (backward) {
      statistics[row] = blind ? kSeesNothing : largest - shift + rest;
      return;
    }
    largest = blind ? 0.0F : shift;
    rest = blind ? kSeesNothing : statistics[row];
    for (int64_t d = 0; blind && d < size; ++d) output.at(at.sample, at.head, at.query)[d] = {0};
  }

  bool backward;
  float* statistics;
  HeadRows<float> logSumExp, largestBias;
  HeadRows<BrainFloat> output;
  int64_t heads, time, size;
};

/// Whether every row is aligned and has memory of its own. It gives a dimension of size 1 a stride that cuDNN takes.
bool layOutForCudnn(Tensor& x) {
  if (!x.defined()) return true;
  Shape strides = x.strides();
  for (int64_t d = 2; d >= 0; --d) {
    if (x.size(d) == 1) strides[d] = x.size(d + 1) * strides[d + 1];
    if (strides[d] == 0 || strides[d] * 2 % kLibraryAlignment != 0) return false;
  }
  x = x.asStrided(x.sizes(), strides, x.storageOffset());
  return isAligned(x);
}

/// cuDNN's notes do not tell which of its attention engines repeat. Only on Hopper does the pattern alone decide that.
bool hasRepeatableBackward(const GpuBackend& gpu) {
  int major = 0;
  check(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, gpu.stream().device()),
        "cudaDeviceGetAttribute");
  return major == 9;
}

}  // namespace

bool attendOnCudnn(GpuBackend& gpu, const AttentionProblem& p) {
  constexpr size_t kOldestCudnn = 91600;  // earlier ones go wrong unless the keys are a multiple of 128
  constexpr int64_t kWidestHead = 128;
  const Shape& sizes = p.output.sizes();
  const int64_t keys = p.operands.key.size(2);
  const bool backward = p.gradOutput.defined();
  const bool masked = p.bias.defined() || p.padding.defined();
  if (p.output.dtype() != DType::BFloat16 || p.dropout.a < 1 || p.gradBias.defined() || sizes[3] % 8 != 0 ||
      sizes[3] > kWidestHead || sizes[2] < kFewestQueriesForCudnn || keys == 1 || (masked && keys % 8 != 0) ||
      cudnnHandleOf(gpu.stream()) == nullptr || cudnn().version < kOldestCudnn ||
      (backward && !allowsFastest() && !hasRepeatableBackward(gpu))) {
    return false;
  }

  const Device device = p.output.device();
  const auto varies = [&](int64_t dim) { return p.bias.defined() && p.bias.stride(dim) != 0; };
  const Shape biasRows{p.padding.defined() || varies(0) ? sizes[0] : 1, varies(1) ? sizes[1] : 1, sizes[2], 1};
  CudnnAttention a{p.operands.query,
                   p.operands.key,
                   p.operands.value,
                   p.output,
                   empty({sizes[0], sizes[1], sizes[2], 1}, DType::Float32, device),
                   masked ? empty({biasRows[0], biasRows[1], sizes[2], keys}, DType::BFloat16, device) : Tensor(),
                   p.scale,
                   p.causal,
                   p.offset,
                   p.gradOutput,
                   p.gradients.query,
                   p.gradients.key,
                   p.gradients.value};
  for (Tensor* x : {&a.query, &a.key, &a.value, &a.output, &a.gradOutput, &a.gradQuery, &a.gradKey, &a.gradValue}) {
    if (!layOutForCudnn(*x)) return false;
  }
  const CudnnPlan plan(gpu.stream(), attentionGraph(a, !allowsFastest()));
  if (!plan) return false;

  Tensor largestBias;
  if (masked) {
    largestBias = empty(biasRows, DType::Float32, device);
    const FindLargestBias rows{ScoreMasks(gpu, p), gpu.pointer<float>(largestBias), biasRows[1], sizes[2], keys};
    gpu.launch(largestBias.nElement(), keys, rows);
    gpu.launch(a.bias.nElement(), 1, JoinMasks{rows, gpu.pointer<BrainFloat>(a.bias)});
    largestBias = largestBias.expand(a.statistics.sizes());
  }
  if (!backward) plan.run(a.arguments());
  gpu.launch(a.statistics.nElement(), 1,
             ConvertStatistics{backward,
                               gpu.pointer<float>(a.statistics),
                               {gpu, p.logSumExp},
                               {gpu, largestBias},
                               {gpu, p.output},
                               sizes[1],
                               sizes[2],
                               sizes[3]});
  if (backward) plan.run(a.arguments());
  return true;
}

}  // namespace wick::gpu
