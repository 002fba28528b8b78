#include "import/draft.h"

#include <wick/detail/loading.h>
#include <wick/nn/onnx.h>

namespace wick::nn {
namespace imported {
namespace {

/// Why an operator that exists only as a layer did not become one.
std::string explained(const Node& node, const std::string& problem) {
  if (node.op == "Dropout") return "Dropout whose mask is used, or whose mode the graph computes";
  if (node.op == "LRN") return "LRN with an even size, or on other inputs than images";
  if (node.op == "GroupNormalization") return "GroupNormalization with weights that the graph computes";
  return problem;
}

void requireSupport(Draft& draft) {
  forEachNode(draft.program.nodes, [&](const Node& node) {
    for (const std::string& problem : problemsOf(node)) draft.unsupported.insert(explained(node, problem));
  });
  std::string lines;
  for (const std::string& line : draft.unsupported) lines += "\n  " + line;
  require(lines.empty(), "it has what wick does not support:", lines);
}

ModulePtr importFile(const std::filesystem::path& path) {
  wick::detail::requireFormat(path, {wick::detail::Format::Onnx});
  Draft draft = readDraft(path);
  upgradeNodes(draft);
  assignRoles(draft);
  fusePatterns(draft);
  dropUnused(draft);
  chooseLayers(draft);
  requireSupport(draft);
  return assemble(draft);
}

}  // namespace
}  // namespace imported

ModulePtr importOnnx(const std::filesystem::path& path) {
  return wick::detail::readingFile(
      path, [&] { return imported::importFile(path); }, "import");
}

std::vector<OnnxInput> onnxInputs(const Module& module) {
  const auto* graph = dynamic_cast<const ImportedGraph*>(&module);
  std::vector<OnnxInput> inputs;
  for (size_t i = 0; graph != nullptr && i < graph->program().inputs.size(); ++i) {
    const imported::Port& port = graph->program().inputs[i];
    inputs.push_back({port.name, dtypeOfType(port.type), port.hasShape, port.sizes, port.dimNames});
  }
  return inputs;
}

}  // namespace wick::nn
