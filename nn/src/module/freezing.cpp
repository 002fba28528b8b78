#include "module/tree.h"

#include <wick/detail/placeholders.h>
#include <wick/nn/finetuning.h>

namespace wick::nn {

void freeze(Module& module) {
  tieAliasedParameters(module);
  module.setTrainable(false);
  for (const NamedSlot& named : namedSlots(module)) {
    const Slot& slot = *named.slot;
    if (!slot.isParameter() || slot.hasReleasedGradient()) continue;
    // A layer outside may go on training a tied weight.
    const auto& owners = slot.gradient->owners;
    if (std::none_of(owners.begin(), owners.end(), std::mem_fn(&Core::trainable)))
      rebind(*slot.gradient, expandedZeroLike(slot.value->tensor));
  }
}

SkipInitialization::SkipInitialization()
    : scope_(new wick::detail::PlaceholderScope({UINT64_MAX, UINT64_MAX, "that is more than can be addressed"})) {}

SkipInitialization::~SkipInitialization() = default;

}  // namespace wick::nn
