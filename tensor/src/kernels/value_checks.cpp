#include "core/backend.h"

#include <wick/detail/value_checks.h>
#include <wick/tensor/arithmetic.h>
#include <wick/tensor/reductions.h>

namespace wick::detail {
namespace {

void requireNoneOf(const Tensor& flags, IndexRole role) { backendOf(flags).checkIndices(sum(flags), {1, role}); }

}  // namespace

void requireProbabilities(const Tensor& x) { requireNoneOf(abs(x - 0.5) > 0.5, IndexRole::NonProbabilities); }
void requireVariances(const Tensor& x) { requireNoneOf(x < 0, IndexRole::NegativeVariances); }

}  // namespace wick::detail
