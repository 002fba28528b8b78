#include "import/torch7/graphs.h"

#include "import/torch7/import.h"
#include "import/torch7/rules.h"

#include <algorithm>

namespace wick::nn::torch7 {
namespace {

void collectSteps(const Source& sequential, int depth, std::vector<LuaValue>& steps) {
  require(depth <= kDeepestModule, "its modules nest more than ", kDeepestModule, " deep, or hold themselves");
  for (const LuaValue& module : sequential.list("modules")) {
    if (module.className() == "nn.Sequential") {
      collectSteps(sequential.other(module), depth + 1, steps);
    } else {
      steps.push_back(module);
    }
  }
}

bool isUnpooling(const LuaValue& module) {
  return module.className() == "nn.SpatialMaxUnpooling" || module.className() == "nn.VolumetricMaxUnpooling";
}

}  // namespace

void wireGraph(const Source& module, Draft& draft) {
  // A node is known by its `data`, whose `mapindex` lists the `data` of its sources. The nodes are in running order.
  const auto dataOf = [&](const LuaValue& node) { return module.other(module.other(node)["data"]); };
  const Source entrance = dataOf(module["innode"]);
  // Several inputs come as one table, which further nodes split.
  std::map<const void*, int64_t> numbers{{entrance.value().object, -1}};
  const auto sourcesOf = [&](const Source& data) {
    std::vector<int64_t> sources;
    for (const LuaValue& source : data.list("mapindex")) {
      require(numbers.contains(source.object), "a node comes before its source");
      sources.push_back(numbers[source.object]);
    }
    require(!sources.empty(), "a node other than the input has no source");
    return sources;
  };

  const Source exit = dataOf(module["outnode"]);
  Json& wiring = draft.description["sources"] = Json::array();
  for (const LuaValue& node : module.list("forwardnodes")) {
    const Source data = dataOf(node);
    const void* key = data.value().object;
    if (key == entrance.value().object || key == exit.value().object) continue;
    const bool selects = data.has("selectindex");
    const std::vector<int64_t> sources = sourcesOf(data);
    if (!selects && !data.has("module") && sources.size() == 1) {
      numbers[key] = sources[0];
      continue;
    }
    numbers[key] = std::ssize(draft.children);
    wiring.push_back(sources);
    draft.children.push_back({data["module"], {{"type", selects ? "SelectTable" : "Identity"}}});
    if (selects) draft.children.back().description["index"] = fromZero(data.number("selectindex"));
  }
  draft.description["nInputs"] = 1;
  draft.description["outputs"] = sourcesOf(exit);
}

void wireUnpooling(const Source& module, Draft& draft) {
  std::vector<LuaValue> steps;
  collectSteps(module, 0, steps);
  if (std::none_of(steps.begin(), steps.end(), isUnpooling)) return;

  draft = {{{"type", "Graph"}, {"nInputs", 1}}, {}, {}};
  std::map<const void*, int64_t> numbers;
  for (const LuaValue& step : steps) {
    const int64_t number = std::ssize(draft.children);
    numbers[step.object] = number;
    std::vector<int64_t> sources{number - 1};
    draft.children.push_back({step});
    const LuaValue pooling = isUnpooling(step) ? module.other(step)["pooling"] : LuaValue();
    if (pooling.className().ends_with("MaxPooling") && numbers.contains(pooling.object)) {
      Json description = translate(module.other(pooling), {}).description;
      description["type"] = step.className().substr(step.className().find('.') + 1);
      draft.children.back() = {{}, description};
      sources.push_back(numbers[pooling.object] - 1);
    }
    draft.description["sources"].push_back(sources);
  }
}

}  // namespace wick::nn::torch7
