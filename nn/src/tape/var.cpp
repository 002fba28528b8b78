// A Var as a handle. Its views are in views.cpp.
#include "tape/recording.h"

namespace wick {

using nn::detail::mapLeaves;
using nn::detail::VarAccess;

Var nn::detail::VarAccess::table(VarList entries) {
  Var x;
  x.entries_ = std::allocate_shared<VarList>(wick::detail::CachedAllocator<VarList>(), std::move(entries));
  return x;
}

Var::Var() = default;
Var::Var(const Tensor& tensor) : value_(tensor) {}
Var::Var(Tensor&& tensor) noexcept : value_(std::move(tensor)) {}
Var::Var(const nn::Value& value) : Var(mapLeaves(value, [](const nn::Value& leaf) { return Var(leaf.tensor()); })) {}

Var::Var(std::initializer_list<Var> entries)
    : Var(entries.size() == 1 ? *entries.begin() : table(std::span(entries.begin(), entries.size()))) {}

Var Var::table(std::span<const Var> entries) {
  VarList list;
  list.assign(entries.begin(), entries.end());
  return VarAccess::table(std::move(list));
}

Var::Var(const Var& other) = default;
Var::Var(Var&& other) noexcept = default;
// `other` may be an entry of this table, which is why the entries are the last member to be assigned.
Var& Var::operator=(const Var& other) & = default;
Var& Var::operator=(Var&& other) & noexcept = default;
Var::~Var() = default;

void Var::failIsTable() const { fail("expected a Var that is a tensor, but got the table ", nn::shapeOf(values())); }

std::span<const Var> Var::entries() const {
  if (!isTable()) fail("expected a Var that is a table, but got the tensor ", nn::shapeOf(value_));
  return *static_cast<const VarList*>(entries_.get());
}

Var Var::operator[](int64_t index) const {
  if (!isTable()) return select(0, index);
  require(index >= 0 && index < std::ssize(entries()), "a table of ", size(), " has no entry ", index);
  return entries()[index];
}

nn::Value Var::values() const {
  if (!isTable()) return value_;
  nn::Table all;
  all.reserve(size());
  for (const Var& entry : entries()) all.push_back(entry.values());
  return all;
}

Var Var::detach() const {
  return mapLeaves(*this, [](const Var& leaf) { return Var(leaf.value_); });
}

bool Var::isConstant() const {
  bool constant = true;
  nn::detail::forEachLeaf(*this, [&](const Var& leaf) { constant = constant && leaf.recording_ == nullptr; });
  return constant;
}

std::ostream& operator<<(std::ostream& out, const Var& x) { return out << x.values(); }

}  // namespace wick
