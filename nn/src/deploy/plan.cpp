#include "deploy/plan.h"

#include "layers/spatial.h"
#include "module/tree.h"

namespace wick::nn {
namespace {

bool isLeaf(const Module& module) {
  bool leaf = true;
  forEachChild(module, [&](Module&, const Place&) { leaf = false; });
  return leaf;
}

/// For a layer that is one link of a chain.
class LinkShortcut final : public Shortcut {
 public:
  LinkShortcut(Chain& chain, Chain::Link link) : chain_(chain), link_(link) {}

  Tensor forward(const Value& input) override {
    if (link_ == Chain::Link::Sum) {
      const auto tensorAt = [&](size_t i) { return input[i].isTable() ? Tensor() : input[i].tensor(); };
      return input.isTable() && input.size() == 2 ? chain_.add(tensorAt(0), tensorAt(1)) : Tensor();
    }
    if (input.isTable() || !input.defined()) return {};
    return link_ == Chain::Link::Filters ? chain_.start(input.tensor()) : chain_.pass(link_, input.tensor());
  }

 private:
  Chain& chain_;
  Chain::Link link_;
};

/// For a container that makes the sums of some chains.
struct SumsShortcut final : Shortcut {
  Tensor forward(const Value& /*input*/) override { return {}; }
  Tensor add(const Tensor& a, const Tensor& b) override {
    for (Chain* chain : chains) {
      if (Tensor sum = chain->add(a, b); sum.defined()) return sum;
    }
    return {};
  }

  std::vector<Chain*> chains;
};

class MaxPoolShortcut final : public Shortcut {
 public:
  explicit MaxPoolShortcut(const kernels::Window& window) : window_(window) {}

  Tensor forward(const Value& input) override {
    if (input.isTable() || !input.defined()) return {};
    const Tensor pooled = wick::detail::maxPoolOfPlanes(batched(input.tensor(), window_.size.rank()), window_);
    return pooled.defined() ? batchedLike(pooled, input) : pooled;
  }

 private:
  kernels::Window window_;
};

}  // namespace

Plan::Plan(Module& root, const Plan* twin) {
  // Mixed precision converts what passes between layers, and rounds otherwise than these kernels do.
  bool mixed = false;
  forEachModule(root, [&](Module& module) { mixed = mixed || coreOf(module).mixedPrecision; });
  std::set<const Module*> outlined;
  if (!mixed) addWithin(root, true, outlined);
  for (Chain& chain : chains_)
    filters_.push_back(chain.makeFilters(twin != nullptr ? twin->filters_.at(filters_.size()) : nullptr));
}

template <class Kind, class... Arguments>
Kind& Plan::attach(Module& module, Arguments&&... arguments) {
  Shortcut*& shortcut = coreOf(module).shortcut;
  if (shortcut == nullptr)
    shortcut = shortcuts_.emplace_back(std::make_unique<Kind>(std::forward<Arguments>(arguments)...)).get();
  return static_cast<Kind&>(*shortcut);
}

void Plan::addWithin(Module& module, bool parentIsStock, std::set<const Module*>& outlined) {
  // A user's layer may set the weights or the options of its own layers in each pass.
  if (!outlined.contains(&module) && (parentIsStock || !isLeaf(module))) {
    detail::Outline outline;
    outline.other({outline.through(module, outline.other({}))});
    outlined.merge(outline.outlined);
    std::set<int64_t> takenSums;
    for (int64_t i = 0; i < std::ssize(outline.nodes); ++i) {
      const detail::Outline::Node& node = outline.nodes[i];
      if (const auto* pool = std::get_if<detail::Outline::MaxPool>(&node.operation))
        attach<MaxPoolShortcut>(*node.module, pool->window);
      const auto* filters = std::get_if<detail::Outline::Filters>(&node.operation);
      if (filters != nullptr && filters->weight.device().isCpu())
        addChain(chains_.emplace_back(module, outline, i, takenSums));
    }
  }
  const bool stock = isStock(module);
  forEachChild(module, [&](Module& child, const Place&) { addWithin(child, stock, outlined); });
}

void Plan::addChain(Chain& chain) {
  using Link = Chain::Link;
  for (const Link link : {Link::Filters, Link::Normalization, Link::Sum, Link::Clamp}) {
    Module* module = chain.moduleOf(link);
    if (module == nullptr) continue;
    if (isLeaf(*module)) {
      attach<LinkShortcut>(*module, chain, link);
      coreOf(*module).keepOutputs = true;  // so that its container calls it, and does not fuse it in its own way
    } else {
      attach<SumsShortcut>(*module).chains.push_back(&chain);
    }
  }
}

}  // namespace wick::nn
