// Backward passes, and the forward passes that they belong to. <wick/nn/module.h> includes this.
#pragma once

#include <wick/nn/value.h>

#include <memory>
#include <span>
#include <string_view>

namespace wick::nn {

namespace detail {
struct SavedTree;
}

/// What a backward pass is asked for.
struct Pass {
  bool gradInput = true;
  bool gradParameters = true;
  double scale = 1;  ///< of the parameters' gradients

  /// For a child whose input gradient its parent needs in any case.
  Pass withGradInput() const { return {true, gradParameters, scale}; }
};

/// A tensor that takes the place of the parameter at `path`, such as "weight" or "0.weight", for one pass.
struct ParameterSubstitute {
  std::string_view path;
  Tensor value;
};

/// All that one forward pass left for its backward pass, in a module and in those inside it. `Module::takePass` gives
/// it. Like a Tensor it is a handle. A layer that keeps one declares it as scratch.
class WICK_EXPORT SavedPass {
 public:
  /// False for a default one, and for one taken during `predict`.
  bool defined() const { return tree_ != nullptr; }
  const Value& input() const;
  const Value& output() const;

  /// The module's `backward` for this pass. It may be repeated, and leaves the module's latest pass alone.
  /// If the pass had substitutes, their gradients are added to `gradSubstitutes`, except where that is undefined.
  Value backward(const Value& gradOutput, const Pass& pass = {}, std::span<const Tensor> gradSubstitutes = {}) const;

 private:
  friend struct detail::SavedTree;

  std::shared_ptr<detail::SavedTree> tree_;
};

/// A list of them that takes its memory from the tensors' cache.
using SavedPasses = std::vector<SavedPass, wick::detail::CachedAllocator<SavedPass>>;

}  // namespace wick::nn
