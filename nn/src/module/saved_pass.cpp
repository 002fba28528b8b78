#include "module/saved_pass.h"

#include "module/passes.h"
#include "module/tree.h"

namespace wick::nn {

namespace {

/// All but the outputs. Tensors are large handles, so swapping the whole records would take several times as long.
void swapAllButOutputs(PassRecord& a, PassRecord& b) {
  // This names every member.
  auto& [run, input, output, side, substitutes, trace, mixed, range, withReLU, fusedAway, outputReleased] = a;
  std::swap(run, b.run);
  std::swap(input, b.input);
  std::swap(side, b.side);
  substitutes.swap(b.substitutes);
  trace.swap(b.trace);
  mixed.swap(b.mixed);
  std::swap(range, b.range);
  std::swap(withReLU, b.withReLU);
  std::swap(fusedAway, b.fusedAway);
}

}  // namespace

SavedPass SavedTree::take(const Module& module) {
  SavedPass pass;
  pass.tree_ = std::allocate_shared<SavedTree>(wick::detail::CachedAllocator<SavedTree>());
  SavedTree& tree = *pass.tree_;
  tree.root = ModuleAccess::corePointer(module);
  constexpr size_t kUsualCount = 32;
  CachedVector<Core*> cores;
  cores.reserve(kUsualCount);
  forEachModule(module, [&](Module& part) { cores.push_back(&coreOf(part)); });
  tree.records.reserve(cores.size());
  for (Core* core : cores) {
    Record& taken = tree.records.emplace_back(core);
    swapAllButOutputs(taken.pass, core->pass);
    // `output()` goes on giving the latest result.
    taken.pass.output = core->pass.output;
    taken.pass.outputReleased = core->pass.outputReleased;
    taken.hasScratch = tree.scratch.swap(*core->module);
  }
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
  forEachModule(*root->module,
                [&](Module& part) { same = same && count < records.size() && records[count++].core == &coreOf(part); });
  if (!same || count != records.size())
    fail(root->module->label(), ": modules were added or replaced after this pass. Run forward again.");
  return *root->module;
}

void SavedTree::swap() {
  scratch.rewind();
  for (auto& [core, pass, hasScratch] : records) {
    PassRecord& own = core->pass;
    swapAllButOutputs(own, pass);
    std::swap(own.outputReleased, pass.outputReleased);
    if (own.output.isTable() || pass.output.isTable() || !own.output.tensor().isSetTo(pass.output.tensor()))
      std::swap(own.output, pass.output);
    if (hasScratch) scratch.swap(*core->module);
  }
}

SavedPass Module::takePass() {
  if (isPredicting()) return {};
  const std::lock_guard turn(coreOf(*this).turn.mutex);
  if (!coreOf(*this).pass.isComplete()) fail(label(), ": takePass needs a forward first, and each can be taken once");
  return SavedTree::take(*this);
}

const Value& SavedPass::input() const { return SavedTree::of(*this).records[0].pass.input; }
const Value& SavedPass::output() const { return SavedTree::of(*this).records[0].pass.output; }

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
