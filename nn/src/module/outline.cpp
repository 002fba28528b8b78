#include "module/outline.h"

namespace wick::nn {

int64_t Module::outline(detail::Outline& /*o*/, int64_t /*input*/) { return detail::Outline::kUnknown; }

int64_t detail::Outline::add(Operation operation, Module* module, std::vector<int64_t> sources) {
  const auto number = static_cast<int64_t>(nodes.size());
  for (const int64_t source : sources) nodes[source].readers.push_back(number);
  nodes.push_back({std::move(operation), module, std::move(sources)});
  return number;
}

int64_t detail::Outline::through(Module& module, int64_t input) {
  const bool isPlain = isStock(module) && coreOf(module).adapters.empty();
  const int64_t output = isPlain ? ModuleAccess::outline(module, *this, input) : kUnknown;
  if (output == kUnknown) return other({input});
  outlined.insert(&module);
  return output;
}

}  // namespace wick::nn
