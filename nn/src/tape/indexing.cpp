// Joining, splitting and picking from Vars.
#include "module/values.h"
#include "tape/operation.h"

#include <wick/tensor.h>

#include <algorithm>

namespace wick {
namespace {

Var joinVars(std::span<const Var> parts, int64_t dim, Tensor (*join)(std::span<const Tensor>, int64_t)) {
  nn::Tensors tensors;
  tensors.reserve(parts.size());
  for (const Var& part : parts) tensors.push_back(part.value());
  const Tensor whole = join(tensors, dim);
  return nn::detail::recordJoin(whole, parts, whole.wrapDim(dim));
}

Var zerosForOperand(const Step& s) { return zeros(s.sizes(), s.dy.dtype(), s.dy.device()); }

}  // namespace

Var cat(std::span<const Var> parts, int64_t dim) { return joinVars(parts, dim, cat); }
Var stack(std::span<const Var> parts, int64_t dim) { return joinVars(parts, dim, stack); }

// Tensor's split allocates its vector, so these two call it only for its error.

VarList split(const Var& x, int64_t length, int64_t dim) {
  if (length <= 0) split(x.value(), length, dim);
  VarList parts;
  for (int64_t start = 0; start < x.size(dim) || parts.empty(); start += parts.back().size(dim))
    parts.push_back(x.narrow(dim, start, std::min(length, x.size(dim) - start)));
  return parts;
}

VarList split(const Var& x, std::span<const int64_t> lengths, int64_t dim) {
  VarList parts;
  int64_t start = 0;
  for (const int64_t length : lengths) {
    if (length < 0 || length > x.size(dim) - start) break;
    parts.push_back(x.narrow(dim, std::exchange(start, start + length), length));
  }
  if (parts.size() != lengths.size() || start != x.size(dim)) split(x.value(), lengths, dim);
  return parts;
}

Var flip(const Var& x, int64_t dim) { return flip(x, Shape{dim}); }

Var flip(const Var& x, const Shape& dims) {
  const auto rule = [](const Step& s) { return flip(s.dy, s.k.shape); };
  return record(flip(x.value(), dims), {&x}, Keep::Nothing, rule, {.shape = dims});
}

Var tril(const Var& x, int64_t diagonal) {
  const auto rule = [](const Step& s) { return tril(s.dy, s.k.start); };
  return record(tril(x.value(), diagonal), {&x}, Keep::Nothing, rule, {.start = diagonal});
}

Var triu(const Var& x, int64_t diagonal) {
  const auto rule = [](const Step& s) { return triu(s.dy, s.k.start); };
  return record(triu(x.value(), diagonal), {&x}, Keep::Nothing, rule, {.start = diagonal});
}

Var indexSelect(const Var& x, int64_t dim, const Var& index) {
  const auto rule = [](const Step& s) { return indexAdd(zerosForOperand(s), s.k.dim, s.x(1), s.dy); };
  return record(indexSelect(x.value(), dim, index.value()), {&x, &index}, Keep::Operands, rule, {.dim = dim});
}

Var indexAdd(const Var& base, int64_t dim, const Var& index, const Var& source, double scale) {
  const Tensor total = base.value().clone();
  indexAdd(total, dim, index.value(), source.value(), scale);
  const auto rule = [](const Step& s) { return s.i == 0 ? s.dy : indexSelect(s.dy, s.k.dim, s.x(1)) * s.k.a; };
  return record(total, {&base, &index, &source}, Keep::Operands, rule, {.a = scale, .dim = dim});
}

Var gather(const Var& x, int64_t dim, const Var& index) {
  const auto rule = [](const Step& s) { return scatterAdd(zerosForOperand(s), s.k.dim, s.x(1), s.dy); };
  return record(gather(x.value(), dim, index.value()), {&x, &index}, Keep::Operands, rule, {.dim = dim});
}

Var scatterAdd(const Var& base, int64_t dim, const Var& index, const Var& source) {
  const Tensor total = base.value().clone();
  scatterAdd(total, dim, index.value(), source.value());
  const auto rule = [](const Step& s) { return s.i == 0 ? s.dy : gather(s.dy, s.k.dim, s.x(1)); };
  return record(total, {&base, &index, &source}, Keep::Operands, rule, {.dim = dim});
}

}  // namespace wick
