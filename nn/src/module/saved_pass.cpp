#include "module/saved_pass.h"

#include "module/passes.h"
#include "module/tree.h"

namespace wick::nn {

SavedPass SavedTree::take(const Module& module) {
  SavedPass pass;
  pass.tree_ = std::allocate_shared<SavedTree>(wick::detail::CachedAllocator<SavedTree>());
  SavedTree& tree = *pass.tree_;
  tree.root = ModuleAccess::corePointer(module);
  forEachModule(module, [&](Module& part) {
    PassRecord& own = coreOf(part).pass;
    const PassRecord& taken = tree.records.emplace_back(&coreOf(part), std::exchange(own, {})).second;
    tree.scratch.swap(part);
    // `output()` goes on giving the latest result.
    own.output = taken.output;
    own.outputReleased = taken.outputReleased;
  });
  return pass;
}

SavedTree& SavedTree::of(const SavedPass& pass) {
  require(pass.defined(), "this SavedPass is empty. It must come from takePass() after a forward, not after predict.");
  return *pass.tree_;
}

Module& SavedTree::module() const {
  require(root->module != nullptr, "the module of this SavedPass no longer exists");
  size_t count = 0;
  bool same = true;
  forEachModule(*root->module, [&](Module& part) {
    same = same && count < records.size() && records[count++].first == &coreOf(part);
  });
  if (!same || count != records.size())
    fail(root->module->label(), ": modules were added or replaced after this pass. Run forward again.");
  return *root->module;
}

void SavedTree::swap() {
  auto record = records.begin();
  scratch.rewind();
  forEachModule(*root->module, [&](Module& part) {
    std::swap(coreOf(part).pass, (record++)->second);
    scratch.swap(part);
  });
}

SavedPass Module::takePass() {
  if (isPredicting()) return {};
  const std::lock_guard turn(coreOf(*this).turn.mutex);
  if (!coreOf(*this).pass.isComplete()) fail(label(), ": takePass needs a forward first, and each can be taken once");
  return SavedTree::take(*this);
}

const Value& SavedPass::input() const { return SavedTree::of(*this).records[0].second.input; }
const Value& SavedPass::output() const { return SavedTree::of(*this).records[0].second.output; }

Value SavedPass::backward(const Value& gradOutput, const Pass& pass, std::span<const Tensor> gradSubstitutes) const {
  const SavedPass kept = *this;  // the swap may move this very object, if it is scratch
  SavedTree& tree = SavedTree::of(kept);
  const std::lock_guard turn(tree.root->turn.mutex);
  Module& module = tree.module();

  // The caller's gradOutput may be a reference to this pass's output.
  const Value gradient = gradOutput;  // NOLINT(performance-unnecessary-copy-initialization)
  tree.swap();
  const Finally back([&] { tree.swap(); });
  return backwardLatest(module, nullptr, gradient, pass, gradSubstitutes);
}

}  // namespace wick::nn
