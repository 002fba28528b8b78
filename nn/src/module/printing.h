#pragma once

#include <wick/nn/module.h>

namespace wick::nn {

struct TreeLine {
  std::string text;
  Module* module;
};

/// A line for each module, parents first.
std::vector<TreeLine> drawTree(const Module& root);

}  // namespace wick::nn
