#include "module/printing.h"
#include "module/tree.h"

#include <wick/nn/summary.h>
#include <wick/tensor/factories.h>

#include <iomanip>
#include <sstream>

namespace wick::nn {
namespace {

int64_t countParameters(const Module& module, bool onlyTrainable = false) {
  int64_t count = 0;
  for (const DistinctParameter& parameter : distinctParameters(module)) {
    if (parameter.trainable || !onlyTrainable) count += parameter.value->tensor.nElement();
  }
  return count;
}

}  // namespace

std::string summary(const Module& module, const Value& input) {
  const ModulePtr copy = module.sharedClone();
  copy->evaluate();
  copy->keepOutputs();
  copy->forward(input);

  std::vector<std::array<std::string, 3>> rows{{"Layer", "Output", "Parameters"}};
  for (const TreeLine& line : drawTree(*copy)) {
    rows.push_back({line.text, shapeOf(line.module->output()), std::to_string(countParameters(*line.module))});
  }
  std::array<int, 3> widths{};
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], static_cast<int>(row[i].size()) + 2);
  }
  std::ostringstream out;
  for (const auto& row : rows) {
    out << std::left << std::setw(widths[0]) << row[0] << std::setw(widths[1]) << row[1] << std::right
        << std::setw(widths[2] - 2) << row[2] << '\n';
  }
  out << countParameters(*copy) << " parameters, " << countParameters(*copy, true) << " of them trainable\n";
  return out.str();
}

std::string summary(const Module& module, const Shape& inputSizes) {
  const std::vector<NamedSlot> slots = namedSlots(module);
  const Tensor like = slots.empty() ? empty({0}) : slots[0].value();
  const bool indices = !slots.empty() && slots[0].module->inputForm().indices;
  return summary(module, zeros(inputSizes, indices ? DType::Int64 : like.dtype(), like.device()));
}

}  // namespace wick::nn
