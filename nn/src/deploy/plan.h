#pragma once

#include "deploy/chain.h"

#include <deque>

namespace wick::nn {

/// The shortcuts of a predictor's modules. It gives them to the modules, which must not run once it is gone.
class Plan {
 public:
  /// `twin` is null, or the plan of a copy of `root`, whose packed weights this one shares.
  Plan(Module& root, const Plan* twin);

 private:
  void addWithin(Module& module, bool parentIsStock, std::set<const Module*>& outlined);
  void addChain(Chain& chain);
  template <class Kind, class... Arguments>
  Kind& attach(Module& module, Arguments&&... arguments);

  std::deque<Chain> chains_;
  std::vector<std::shared_ptr<const wick::detail::PackedFilters>> filters_;  // of each chain
  std::vector<std::unique_ptr<Shortcut>> shortcuts_;
};

}  // namespace wick::nn
