// A module as one node, which goes back by the module's own backward pass.
#include "tape/modules.h"

#include "module/call.h"
#include "module/saved_pass.h"
#include "module/substitutes.h"
#include "module/values.h"
#include "tape/graft.h"
#include "tape/parameters.h"
#include "tape/walk.h"

#include <wick/tensor/factories.h>

#include <algorithm>

namespace wick::nn::detail {
namespace {

/// While it lives, a backward pass through the root leaves alone the gradients that the goal does not ask for.
class OnlyAskedParameters {
 public:
  OnlyAskedParameters(const Module& root, const Goal& goal) {
    if (goal.allParameters) return;
    forEachModule(root, [&](Module& module) {
      Core& core = coreOf(module);
      size_t asked = 0;
      size_t all = 0;
      for (const Slot& slot : core.slots) {
        all += slot.isParameter() ? 1 : 0;
        asked += slot.isParameter() && goal.asksFor(slot, true) ? 1 : 0;
      }
      if (!core.trainable || asked == all) return;
      flags_.push_back({&core, core.substituted});
      bool runsAnyway = asked > 0;
      forEachChild(module, [&](Module&, const Place&) { runsAnyway = true; });
      core.trainable = runsAnyway;
      if (!runsAnyway) return;
      // A layer computes the gradients of all its parameters or of none, so those that are not asked for go to waste.
      if (!core.substituted) restoreGradients(module);
      core.substituted = true;
      forEachOwnParameter(module, [&](const Slot& slot, Tensor& value, Tensor& gradient) {
        if (!goal.asksFor(slot, true)) gradients_.emplace_back(&gradient, std::exchange(gradient, zerosLike(value)));
      });
    });
  }
  OnlyAskedParameters(const OnlyAskedParameters&) = delete;
  OnlyAskedParameters& operator=(const OnlyAskedParameters&) = delete;
  ~OnlyAskedParameters() {
    for (auto& [member, own] : gradients_) *member = std::move(own);
    for (const auto& [core, substituted] : flags_) {
      core->trainable = true;
      core->substituted = substituted;
    }
  }

 private:
  CachedVector<std::pair<Core*, bool>> flags_;
  CachedVector<std::pair<Tensor*, Tensor>> gradients_;
};

/// `predict` keeps no pass, but a traced layer may take a gradient through its child even then. This runs the child
/// again in evaluation mode, and leaves it the pass that it held.
SavedPass passInPlaceOfPredict(Module& module, const Value& input, std::span<const ParameterSubstitute> substitutes) {
  const SavedPass pending = SavedTree::take(module);
  CachedVector<std::pair<Core*, bool>> modes;
  forEachModule(module,
                [&](Module& part) { modes.emplace_back(&coreOf(part), std::exchange(coreOf(part).training, false)); });
  const Finally back([&] {
    for (const auto& [core, training] : modes) core->training = training;
    SavedTree::of(pending).swap();
  });
  const Call outsideOfPredict(module, Call::Kind::Forward);
  module.forwardWith(input, substitutes);
  return module.takePass();
}

/// What a module's node becomes once its expression is on the tape: each output is the input at that position.
struct ExpandedNode final : CopiedNode<ExpandedNode> {
  void goBack(Walk& walk) override {
    for (int32_t i = 0; i < outputCount; ++i) walk.add(inputs[i].edge, walk.gradientOf(walk.output(i)));
  }
};

/// Its inputs are the tensors of the module's input, and then the substitutes. Its outputs are the output's tensors.
struct ModuleNode final : Node {
  /// Calls `visit(module, slot)` for the parameters that the pass used, which are those that had no substitute.
  template <class Visit>
  void forEachUsedParameter(const Visit& visit) const {
    const Module& root = livingModule(*core);
    forEachModule(root, [&](Module& module) {
      if (paths.empty()) {
        for (const Slot& slot : coreOf(module).slots) {  // the pass has bound them
          if (slot.isParameter()) visit(module, slot);
        }
        return;
      }
      forEachOwnParameter(module, [&](const Slot& slot, Tensor& value, Tensor& /*gradient*/) {
        const auto replacesIt = [&](std::string_view path) { return parameterAt(root, path).value == &value; };
        if (std::none_of(paths.begin(), paths.end(), replacesIt)) visit(module, slot);
      });
    });
  }

  bool usesParameterOf(const Goal& goal) const override {
    bool any = false;
    forEachUsedParameter(
        [&](Module& module, const Slot& slot) { any = any || goal.asksFor(slot, module.isTrainable()); });
    return any;
  }

  void check(const Walk& walk) const override {
    if (!goesBack) return;
    const Module& root = livingModule(*core);
    if (!walk.mayBeStale()) return;
    forEachUsedParameter([&](Module& module, const Slot& slot) { requireNotUpdated(root, module, slot, ranAt); });
  }

  void goBack(Walk& walk) override {
    const bool ownParameters = walk.goal.asksForParameters() && usesParameterOf(walk.goal);
    if (walk.goal.records && ownParameters) {
      fail(pathTo(*core->module, livingModule(*lacking)),
           ": the tape has no expression for it, so gradient cannot differentiate by the module's own parameters. "
           "Give the parameter's Var to the module as a substitute: tape(module, x, {{path, parameter}}).");
    }
    CachedVector<Edge> sources;  // of a recorded gradient
    int32_t next = 0;
    const Value gradOutput = mapTensors(pass.output(), [&](const Tensor& y) {
      const Var& dy = walk.gradientOf(walk.output(next++));
      if (!dy.isConstant()) sources.push_back(VarAccess::edge(dy));
      return dy.defined() ? withoutRepeats(dy.value()) : y.defined() ? zerosLike(y) : y;
    });
    if (walk.goal.records) sources.push_back(walk.output());
    const auto handOn = [&](size_t i, const Tensor& gradient) {
      if (!walk.needs(inputs[i].edge)) return;
      walk.add(inputs[i].edge, walk.goal.records
                                   ? FinalDerivative{core, lacking}.record(walk.recording, gradient, sources)
                                   : Var(gradient));
    };

    const size_t firstSubstitute = inputs.size() - paths.size();
    Pass asked{false, ownParameters, ownParameters ? walk.goal.scale : 1};
    for (size_t i = 0; i < firstSubstitute; ++i) asked.gradInput = asked.gradInput || walk.needs(inputs[i].edge);
    Tensors gradSubstitutes;
    for (size_t i = firstSubstitute; i < inputs.size(); ++i)
      gradSubstitutes.push_back(walk.needs(inputs[i].edge) ? zerosLike(inputs[i].value) : Tensor());

    std::optional<OnlyAskedParameters> only;
    if (ownParameters) only.emplace(*core->module, walk.goal);
    if (asked.scale != 1 && !paths.empty()) {
      // The scale is for the module's own gradients, and not for those of the substitutes.
      pass.backward(gradOutput, {false, true, asked.scale});
      asked = {asked.gradInput, false, 1};
    }
    const Value gradInput = pass.backward(gradOutput, asked, gradSubstitutes);
    for (size_t i = firstSubstitute; i < inputs.size(); ++i) handOn(i, gradSubstitutes[i - firstSubstitute]);
    if (!asked.gradInput) return;
    if (!gradInput.defined()) {
      fail(core->module->label(),
           ": the tape needs the gradient of its input, but it gave none. Call setNeedsGradInput(true) on it and on "
           "its first layer, or detach() the input.");
    }
    size_t i = 0;
    forEachTensor(gradInput, [&](const Tensor& dx) { handOn(i++, dx); });
  }

  void release() override {
    Node::release();
    pass = {};
  }

  /// `recall(value, edge)` gives the Var for an input.
  template <class Recall>
  Var express(const Expression& outer, const Recall& recall) const {
    size_t next = 0;
    const Var x =
        mapLeaves(pass.input(), [&](const Value& leaf) { return recall(leaf.tensor(), inputs[next++].edge); });
    CachedVector<Tape::Substitute> substitutes;
    for (const std::string_view path : paths) {
      substitutes.push_back({path, recall(inputs[next].value, inputs[next].edge)});
      ++next;
    }
    return outer.through(pass, x, substitutes);
  }

  void repeatOn(Graft& graft) const override {
    graft.give(express(graft.expression, [&](const Tensor& x, Edge edge) { return graft.counterpart(x, edge); }));
  }

  void makePassIfPredicted() {
    if (pass.defined()) return;
    CachedVector<ParameterSubstitute> substitutes;
    for (size_t i = 0; i < paths.size(); ++i)
      substitutes.push_back({paths[i], inputs[inputs.size() - paths.size() + i].value});
    pass = passInPlaceOfPredict(livingModule(*core), predictedInput, substitutes);
  }

  std::shared_ptr<Core> core;
  SavedPass pass;
  CachedVector<KeptSubstitutes::value_type::first_type> paths;  ///< of the substitutes
  uint64_t ranAt = 0;
  std::shared_ptr<Core> lacking;  ///< once an expansion has failed, the module that has no expression
  Value predictedInput;           ///< only if it ran during `predict`
};

}  // namespace

Var recordModule(const RecordingPtr& recording, Module& module, const Var& input,
                 std::span<const Tape::Substitute> substitutes) {
  auto node = std::make_unique<ModuleNode>();
  forEachLeaf(input, [&](const Var& x) { node->inputs.push_back({edgeOn(recording, x), {}, {}}); });
  CachedVector<ParameterSubstitute> tensors;
  for (const auto& [path, value] : substitutes) {
    require(std::find(node->paths.begin(), node->paths.end(), path) == node->paths.end(),
            "there are two substitutes for \"", path, "\"");
    tensors.push_back({path, value.value()});
    node->paths.emplace_back(path);
    node->inputs.push_back({edgeOn(recording, value), {}, value.value()});
  }
  node->core = ModuleAccess::corePointer(module);
  node->ranAt = latestUpdate();

  const Value x = input.values();
  std::unique_lock turn(node->core->turn.mutex);  // so that the pass which is taken is this thread's
  const Value output = module.forwardWith(x, tensors);
  node->pass = module.takePass();
  turn.unlock();
  if (!node->pass.defined()) node->predictedInput = x;

  Node& added = *node;
  const int32_t number = append(*recording, std::move(node));
  added.outputCount = 0;
  return mapLeaves(output, [&](const Value& y) {
    const Edge edge{number, added.outputCount++};
    return VarAccess::make(y.tensor(), recording, isDifferentiable(y.tensor()) ? edge : Edge());
  });
}

const Module* moduleOf(const Node& node) {
  const auto* own = dynamic_cast<const ModuleNode*>(&node);
  return own != nullptr ? own->core->module : nullptr;
}

bool expandModule(const RecordingPtr& recording, int32_t number) {
  auto* node = dynamic_cast<ModuleNode*>(recording->nodes[number].get());
  if (node == nullptr || node->lacking != nullptr) return false;
  node->makePassIfPredicted();
  const size_t countBefore = recording->nodes.size();
  Expansion expansion{recording, node->ranAt};
  const Var output = node->express(Expression(expansion, nullptr, {}),
                                   [&](const Tensor& x, Edge edge) { return VarAccess::make(x, recording, edge); });
  if (expansion.lacking != nullptr) {
    node->lacking = ModuleAccess::corePointer(*expansion.lacking);
    recording->nodes.resize(countBefore);
    return false;
  }
  auto expanded = std::make_unique<ExpandedNode>();
  expanded->outputCount = node->outputCount;
  forEachLeaf(output, [&](const Var& y) { expanded->inputs.push_back({VarAccess::edge(y), {}, {}}); });
  recording->nodes[number] = std::move(expanded);
  return true;
}

}  // namespace wick::nn::detail
