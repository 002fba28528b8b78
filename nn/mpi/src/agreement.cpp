#include "agreement.h"

#include "module/paths.h"

#include <sstream>

namespace wick::mpi {

std::string outlineOf(const nn::Module& net) {
  nn::tieAliasedParameters(net);
  std::string outline;
  std::map<const nn::Binding*, std::string> firstPaths;
  for (const auto& [path, module] : nn::placedModules(net)) {
    // A layer's own label may leave options out.
    outline += message(path.empty() ? "the network" : "layer " + path, " as ", module->Module::label(), "\n");
    for (const nn::Slot& slot : nn::slotsOf(*module)) {
      const Tensor& value = slot.value->tensor;
      if (!value.defined()) continue;
      const std::string name = path.empty() ? slot.name : path + "." + slot.name;
      const auto [first, isNew] = firstPaths.emplace(slot.value.get(), name);
      outline += message(name, " as ", value.dtype(), " ", value.sizes(), isNew ? "" : ", tied to " + first->second,
                         slot.isParameter() && !module->isTrainable() ? ", frozen" : "", "\n");
    }
  }
  return outline;
}

void requireSameOutline(Channel& channel, const std::string& outline) {
  std::string first = outline;
  channel.broadcast(first);
  channel.failTogether([&] {
    std::istringstream ours(outline);
    std::istringstream theirs(first);
    const auto nextLine = [](std::istream& in) {
      std::string line;
      return std::getline(in, line) ? line : "nothing more";
    };
    while (ours || theirs) {
      const std::string own = nextLine(ours);
      const std::string other = nextLine(theirs);
      require(own == other, "the ranks' networks differ. This one has ", own, ", where rank 0 has ", other);
    }
  });
}

}  // namespace wick::mpi
