#include "rules.h"

namespace wick::nn::onnx {

auto Rules::find(const Module& layer) const -> Rule {
  const auto found = rules_.find(typeid(layer));
  return found != rules_.end() ? found->second : nullptr;
}

const Rules& builtInRules() {
  static const Rules all = [] {
    Rules rules;
    for (const auto add : {addActivationRules, addAttentionRules, addContainerRules, addDenseRules, addImportedRules,
                           addNormalizationRules, addSequenceRules, addShapeRules, addSpatialRules, addTableRules}) {
      add(rules);
    }
    return rules;
  }();
  return all;
}

}  // namespace wick::nn::onnx
