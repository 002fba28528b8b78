#include "core/layout.h"
#include "ops/operands.h"

#include <wick/kernels/resample.h>
#include <wick/tensor/factories.h>

namespace wick::kernels {

Tensor resample(const Tensor& input, int64_t dim, int64_t size, std::span<const ResampleTerm> terms) {
  requireFloats("resample", {&input});
  const int64_t d = input.wrapDim(dim);
  Shape sizes = input.sizes();
  sizes[d] = size;
  const Shape order = memoryOrder(input);
  Tensor output = emptyInOrder(sizes, order, input.dtype(), input.device());
  if (output.nElement() == 0) return output;

  // The terms, sorted by counting: those of slice i are from starts[i] up to starts[i + 1].
  const Tensor starts = zeros({size + 2}, DType::Int64);
  const Tensor sources = empty({std::ssize(terms)}, DType::Int64);
  const Tensor weights = empty({std::ssize(terms)}, DType::Float64);
  auto* next = starts.data<int64_t>() + 1;
  for (const ResampleTerm& term : terms) {
    require(term.to >= 0 && term.to < size && term.from >= 0 && term.from < input.size(d), "resample: a term from ",
            term.from, " to ", term.to, " does not fit ", input.size(d), " and ", size, " slices");
    ++next[term.to + 1];
  }
  for (int64_t i = 1; i <= size; ++i) next[i] += next[i - 1];
  for (const ResampleTerm& term : terms) {
    addressOf<int64_t>(sources)[next[term.to]] = term.from;
    addressOf<double>(weights)[next[term.to]++] = term.weight;
  }

  Extent extent{1, input.size(d), 1};
  int64_t* side = &extent.outer;
  for (const int64_t other : order) {
    if (other == d) side = &extent.inner;
    if (other != d) *side *= sizes[other];
  }
  const Device device = input.device();
  backendOf(input).resample(output, inOrder(input, order), extent, starts.to(device), sources.to(device),
                            weights.to(input.dtype()).to(device));
  return output;
}

}  // namespace wick::kernels
