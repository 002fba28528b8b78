// Shares attention's blocks of queries out among the threads.
#include "cpu/attention.h"

#include "cpu/cpu_backend.h"

namespace wick {
namespace {

/// Adds the keys [begin, end) of `sums`, which is (2, keys, size), to the gradients of a key head's keys and values, or
/// with `accumulate` false writes them.
template <class T>
void storeKeyHead(const AttentionProblem& p, int64_t keyHead, const T* sums, int64_t begin, int64_t end,
                  bool accumulate) {
  for (const Tensor* gradient : {&p.gradients.key, &p.gradients.value}) {
    const Shape& sizes = gradient->sizes();
    const Shape& strides = gradient->strides();
    T* head = addressOf<T>(*gradient) + keyHead / sizes[1] * strides[0] + keyHead % sizes[1] * strides[1];
    for (int64_t key = begin; key < end; ++key) {
      const T* from = sums + key * sizes[3];
      T* to = head + key * strides[2];
      accumulate ? std::transform(from, from + sizes[3], to, to, std::plus()) : std::copy_n(from, sizes[3], to);
    }
    sums += sizes[2] * sizes[3];
  }
}

template <class T>
void attendInParts(const AttentionProblem& p) {
  const Tensor& query = p.operands.query;
  const int64_t heads = query.size(1);
  const int64_t time = query.size(2);
  const int64_t size = query.size(3);
  const int64_t keys = p.operands.key.size(2);
  const int64_t blocks = ceilDiv(time, kQueryBlock);
  const int64_t count = query.size(0) * heads * blocks;
  const int64_t forKeyHead = heads / p.operands.key.size(1) * blocks;
  const int parts = partsFor(count, grainFor(2 * std::min(time, kQueryBlock) * keys * size, kMultiplyAddsPerPart));

  const bool sumsKeys = p.gradOutput.defined() && forKeyHead > 1;
  const Tensor workspaces = empty({parts, 3 * size + 2 * kKeyBlock, kQueryBlock}, query.dtype());
  const Tensor keySums = sumsKeys ? empty({parts, 2, keys, size}, query.dtype()) : Tensor();
  // Where blocks share elements of the bias, each thread sums their gradients by itself.
  const bool sharedBias = p.gradBias.defined() && parts > 1 && p.gradBias.nElement() < p.bias.nElement();
  Shape biasSizes = p.gradBias.sizes();
  biasSizes.insert(0, parts);
  const Tensor biasSums = sharedBias ? zeros(biasSizes, query.dtype()) : Tensor();

  parallelParts(parts, count, [&](int part, int64_t begin, int64_t end) {
    const Tensor workspace = workspaces[part];
    const Tensor sums = sumsKeys ? keySums[part] : Tensor();
    const Tensor gradBias =
        p.gradBias.defined() ? (sharedBias ? biasSums[part] : p.gradBias).expand(p.bias.sizes()) : Tensor();
    for (int64_t i = begin; i < end; ++i) {
      // Blocks are taken from both ends in turn, since with causality the later ones see more keys.
      const int64_t turn = i % blocks;
      const int64_t first = (turn % 2 == 0 ? turn / 2 : blocks - 1 - turn / 2) * kQueryBlock;
      if (sumsKeys && (i == begin || i % forKeyHead == 0)) std::fill_n(addressOf<T>(sums), sums.nElement(), T{0});
      attendBlock(p, {i / blocks / heads, i / blocks % heads, first, std::min(kQueryBlock, time - first), workspace,
                      sums, gradBias});
      if (sumsKeys && (i + 1) % forKeyHead == 0) storeKeyHead<T>(p, i / forKeyHead, addressOf<T>(sums), 0, keys, false);
    }
  });
  // A thread that stopped inside a key head still holds its share of that head's gradients.
  if (sumsKeys && count % (parts * forKeyHead) != 0) {
    parallelFor(keys, grainFor(2 * size * (parts - 1)), [&](int64_t begin, int64_t end) {
      for (int part = 0; part < parts; ++part) {
        const int64_t stop = count * (part + 1) / parts;
        const T* sums = addressOf<T>(keySums) + part * keySums.stride(0);
        if (stop % forKeyHead != 0) storeKeyHead(p, stop / forKeyHead, sums, begin, end, true);
      }
    });
  }
  if (sharedBias) cpuBackend().sum(p.gradBias, {biasSums}, {1, parts, p.gradBias.nElement()});
}

}  // namespace

bool CpuBackend::attend(const AttentionProblem& problem) {
  const int64_t time = problem.operands.query.size(2);
  if (time < kFewestQueries) return false;
  AttentionProblem p = problem;
  if (time >= kQueriesWorthCopying) {
    p.operands.key = p.operands.key.contiguous();
    p.operands.value = p.operands.value.contiguous();
  }
  withFloatType(p.output.dtype(), [&]<class T>(T) { attendInParts<T>(p); });
  return true;
}

}  // namespace wick
