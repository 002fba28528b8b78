#include "containers/graph_nodes.h"
#include "module/options.h"
#include "module/registry.h"
#include "module/tree.h"

#include <wick/nn/graph.h>
#include <wick/nn/lookup_table.h>
#include <wick/nn/summary.h>
#include <wick/tensor/factories.h>

#include <iomanip>
#include <sstream>

namespace wick::nn {
namespace {

struct Line {
  std::string text;
  Module* module;
};

void drawTree(const Module& module, const std::string& head, const std::string& indent, std::vector<Line>& lines) {
  lines.push_back({head + module.label(), const_cast<Module*>(&module)});
  const auto* graph = dynamic_cast<const Graph*>(&module);
  size_t left = 0;
  forEachChild(module, [&](Module&, const Place&) { ++left; });
  forEachChild(module, [&](Module& child, const Place& place) {
    const bool last = --left == 0;
    const size_t line = lines.size();
    drawTree(child, indent + (last ? "`- " : "|- ") + place.key() + " ", indent + (last ? "   " : "|  "), lines);
    if (graph != nullptr && place.position < graph->sources.size())
      lines[line].text += " <- " + nameNodes(graph->sources[place.position]);
  });
}

std::vector<Line> drawTree(const Module& root) {
  std::vector<Line> lines;
  drawTree(root, "", "", lines);
  return lines;
}

int64_t countParameters(const Module& module, bool onlyTrainable = false) {
  int64_t count = 0;
  for (const DistinctParameter& parameter : distinctParameters(module)) {
    if (parameter.trainable || !onlyTrainable) count += parameter.value->tensor.nElement();
  }
  return count;
}

/// Whether the first layer that has parameters or buffers takes indices.
bool startsWithIndices(const std::vector<NamedSlot>& slots) {
  return !slots.empty() && (dynamic_cast<const LookupTable*>(slots[0].module) != nullptr ||
                            dynamic_cast<const OneHot*>(slots[0].module) != nullptr);
}

}  // namespace

std::string Module::typeName() const { return registry<Module>().displayName(typeid(*this)); }

std::string Module::label() const {
  std::string text;
  for (const detail::Option& option : optionsOf(*this)) {
    text += message(text.empty() ? "" : ", ", option.name, "=", toText(option));
  }
  return text.empty() ? typeName() : typeName() + "(" + text + ")";
}

std::ostream& operator<<(std::ostream& out, const Module& module) {
  for (const Line& line : drawTree(module)) out << (line.module == &module ? "" : "\n") << line.text;
  return out;
}

std::string summary(const Module& module, const Value& input) {
  const ModulePtr copy = module.sharedClone();
  copy->evaluate();
  copy->keepOutputs();
  copy->forward(input);

  std::vector<std::array<std::string, 3>> rows{{"Layer", "Output", "Parameters"}};
  for (const Line& line : drawTree(*copy)) {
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
  return summary(module, zeros(inputSizes, startsWithIndices(slots) ? DType::Int64 : like.dtype(), like.device()));
}

}  // namespace wick::nn
