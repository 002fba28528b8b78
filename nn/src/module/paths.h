#pragma once

#include "module/tree.h"

namespace wick::nn {

struct PlacedModule {
  std::string path;  ///< as in a state dict, and empty for the root
  Module* module;
};

/// The root and all inside it, parents first.
inline std::vector<PlacedModule> placedModules(const Module& root) {
  std::vector<PlacedModule> found;
  const auto visit = [&](const auto& again, const Module& module, const std::string& path) -> void {
    found.push_back({path, const_cast<Module*>(&module)});
    forEachChild(module, [&](Module& child, const Place& place) {
      again(again, child, path.empty() ? place.key() : path + "." + place.key());
    });
  };
  visit(visit, root, "");
  return found;
}

}  // namespace wick::nn
