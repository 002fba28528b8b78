#include "tape/expression.h"

#include "module/saved_pass.h"
#include "module/substitutes.h"
#include "module/values.h"
#include "tape/parameters.h"

#include <wick/detail/bfloat16.h>
#include <wick/tape/traced.h>

namespace wick::nn::detail {

Var Expression::parameter(const Module& module, const Tensor& member) const {
  if (!member.defined()) return {};
  for (auto entry = expansion_.substitutes.rbegin(); entry != expansion_.substitutes.rend(); ++entry) {
    if (entry->first == &member) return entry->second;
  }
  return recordParameter(expansion_.recording, module, member, expansion_.ranAt);
}

Var Expression::through(const Module& child, const Var& x) const {
  const PassRecord& pass = coreOf(child).pass;
  Expression inner(expansion_, &child, x);
  // A user's subclass of one of our layers may compute anything. Adapters, lengths and masks are in no expression.
  const bool trusted = (isStock(child) || dynamic_cast<const Traced*>(&child) != nullptr) &&
                       pass.side.inputs == nullptr && coreOf(child).adapters.empty();
  if (trusted && expansion_.lacking == nullptr) ModuleAccess::expressOnTape(child, inner);
  if (inner.output.defined()) return inner.output;
  if (expansion_.lacking == nullptr) expansion_.lacking = &child;
  // The expansion has failed. With what the child gave, its containers finish without noticing.
  return pass.output.defined() ? Var(mapTensors(pass.output, widened)) : x;
}

Var Expression::through(const SavedPass& pass, const Var& x, std::span<const Tape::Substitute> substitutes) const {
  const SavedPass kept = pass;  // NOLINT(performance-unnecessary-copy-initialization): the swap may move scratch
  SavedTree& tree = SavedTree::of(kept);
  const std::lock_guard turn(tree.root->turn.mutex);
  const Module& module = tree.module();
  const size_t outer = expansion_.substitutes.size();
  for (const auto& [path, value] : substitutes)
    expansion_.substitutes.emplace_back(parameterAt(module, path).value, value);
  tree.swap();
  const Finally back([&] {
    tree.swap();
    expansion_.substitutes.resize(outer);
  });
  return through(module, x);
}

}  // namespace wick::nn::detail
