#include "module/registry.h"
#include "tape/graft.h"
#include "tape/modules.h"
#include "tape/parameters.h"

namespace wick::nn::detail {
namespace {

struct FinalDerivativeNode final : CopiedNode<FinalDerivativeNode> {
  void check(const Walk& /*walk*/) const override {
    if (!goesBack) return;
    const char* advice = "If the gradient is meant as a constant, detach() it.";
    if (origin.criterion != nullptr) {
      fail(registry<Criterion>().displayName(*origin.criterion),
           ": it has no second derivative. Write the loss with operations on Vars, or as a TracedCriterion. ", advice);
    }
    fail(pathTo(livingModule(*origin.root), livingModule(*origin.lacking)),
         ": it has no second derivative. Linear, CMul, MatMul, the element-wise layers, their containers and traced "
         "layers have one, so write this layer as an nn::Traced one. ",
         advice);
  }
  void goBack(Walk& /*walk*/) override {}

  FinalDerivative origin;
};

}  // namespace

Var FinalDerivative::record(const RecordingPtr& recording, const Tensor& value, std::span<const Edge> sources) const {
  auto node = std::make_unique<FinalDerivativeNode>();
  node->origin = *this;
  for (const Edge source : sources) node->inputs.push_back({source, {}, {}});
  return VarAccess::make(value, recording, {append(*recording, std::move(node))});
}

}  // namespace wick::nn::detail
