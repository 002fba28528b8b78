#include "module/options.h"
#include "module/tree.h"

#include <wick/nn/attention.h>
#include <wick/nn/remember.h>

namespace wick::nn {

void rememberAll(Module& net, bool on) {
  if (!on) forgetAll(net);
  detail::Option option = detail::toOption(on);
  option.name = "remember";
  forEachModule(net, [&](Module& module) {
    OptionFields setter({option});
    ModuleAccess::declare(module, setter);
    // A subclass does not declare the option while it is off.
    if (auto* attention = dynamic_cast<MultiheadAttention*>(&module)) attention->remember(on);
  });
}

void forgetAll(Module& net) {
  forEachModule(net, [](Module& module) { forEachState(module, [](Tensor& state) { state = {}; }); });
}

}  // namespace wick::nn
