// For each of wick's modules, the ONNX operators that compute it.
#pragma once

#include "module/checks.h"
#include "step.h"

#include <wick/detail/message.h>
#include <wick/nn.h>

#include <typeindex>

namespace wick::nn::onnx {

/// What a rule returns: the tensors of the layer's result, depth first.
struct Result {
  Result(const Name& name) : names{name} {}
  Result(Names names) : names(std::move(names)) {}
  Result(const Wire& wire) : names(wire.names()) {}

  Names names;
};

class Rules {
 public:
  using Rule = Result (*)(Module& layer, const Step& s);

  /// `Lambda` captures nothing, and takes the layer and the Step.
  template <class... Layers, class Lambda>
  void add(Lambda /*rule*/) {
    (set(typeid(Layers), &call<Layers, Lambda>), ...);
  }
  /// By the exact class, for a subclass may compute something else. Null if there is none.
  Rule find(const Module& layer) const;

 private:
  template <class Layer, class Lambda>
  static Result call(Module& layer, const Step& s) {
    return Lambda()(static_cast<Layer&>(layer), s);
  }
  void set(const std::type_info& type, Rule rule) { rules_[type] = rule; }

  std::map<std::type_index, Rule> rules_;
};

const Rules& builtInRules();

void addActivationRules(Rules& rules);
void addAttentionRules(Rules& rules);
void addContainerRules(Rules& rules);
void addDenseRules(Rules& rules);
void addImportedRules(Rules& rules);
void addNormalizationRules(Rules& rules);
void addSequenceRules(Rules& rules);
void addShapeRules(Rules& rules);
void addSpatialRules(Rules& rules);
void addTableRules(Rules& rules);

}  // namespace wick::nn::onnx
