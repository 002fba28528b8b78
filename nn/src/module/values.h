// Walking the tensors of a Value.
#pragma once

#include <wick/nn/value.h>

namespace wick::nn {

template <class Visit>
void forEachTensor(const Value& value, const Visit& visit) {
  if (!value.isTable()) {
    visit(value.tensor());
    return;
  }
  for (const Value& item : value.table()) forEachTensor(item, visit);
}

/// The same tables, with `function` applied to each tensor.
template <class Function>
Value mapTensors(const Value& value, const Function& function) {
  if (!value.isTable()) return function(value.tensor());
  Table result;
  result.reserve(value.size());
  for (const Value& item : value.table()) result.push_back(mapTensors(item, function));
  return result;
}

/// Whether both have the same tables, and `agree` holds for each pair of tensors.
template <class Agree>
bool allPairs(const Value& a, const Value& b, const Agree& agree) {
  if (!a.isTable() || !b.isTable()) return a.isTable() == b.isTable() && agree(a.tensor(), b.tensor());
  bool all = a.size() == b.size();
  for (size_t i = 0; all && i < a.size(); ++i) all = allPairs(a[i], b[i], agree);
  return all;
}

WICK_EXPORT Value zeroGradientFor(const Value& value);
/// An undefined gradient counts as zero.
Value addGradients(const Value& a, const Value& b);

using Tensors = std::vector<Tensor, wick::detail::CachedAllocator<Tensor>>;
/// The entries of a table, which must all be tensors.
WICK_EXPORT Tensors tensorsOf(const Value& table);
WICK_EXPORT Tensor stackTable(const Value& table, int64_t dim);
WICK_EXPORT Table slicesOf(const Tensor& x, int64_t dim);

}  // namespace wick::nn
