// Makes the module. Each tensor is in its state dict under its name in the file. A second use of a tied one, which that
// name cannot serve too, has its layer's key and "weight" or "bias".
#include "import/draft.h"
#include "module/tree.h"

#include <wick/nn/finetuning.h>

namespace wick::nn::imported {
namespace {

/// "stem.0" for the node "/stem/stem.0/Conv" of PyTorch's older exporter, and otherwise empty.
std::string pathInNodeName(const std::string& name) {
  std::string path, last;
  for (size_t start = 1, end = 0; name.starts_with('/') && (end = name.find('/', start)) != std::string::npos;
       start = end + 1) {
    const std::string part = name.substr(start, end - start);
    path += !last.empty() && part.starts_with(last + ".") ? part.substr(last.size()) : (path.empty() ? "" : ".") + part;
    last = part;
  }
  return path;
}

std::string lowerCase(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

class Namer {
 public:
  explicit Namer(Draft& draft) : draft_(draft) {
    for (const auto& [id, x] : draft.known) inFile_.insert(x.name);
  }

  /// Scopes may repeat a name, and a computed constant has none.
  std::string nameLeaf(const Known& x) {
    std::string name = x.name;
    while (name.empty() || (name != x.name && inFile_.contains(name)) || !taken_.insert(name).second)
      name = message(x.name.empty() ? "constant" : x.name, "_", ++counts_[x.name]);
    return name;
  }

  /// A key from the names of its tensors, from that of its node, or else from its type.
  void nameChild(Node& node, const DraftLayer& layer) {
    std::vector<std::string> keys;
    for (const auto& [slot, id] : layer.slots) {
      const std::string& name = draft_.find(id)->name;
      if (name.ends_with("." + slot) && !taken_.contains(name)) keys.push_back(name.substr(0, name.rfind('.')));
    }
    if (!layer.slots.empty()) keys.push_back(pathInNodeName(node.name));
    const auto found =
        std::find_if(keys.begin(), keys.end(), [&](const std::string& key) { return isFree(key, layer); });
    node.name = found != keys.end() ? *found : "";
    const std::string type = lowerCase(layer.module != nullptr ? layer.module->typeName() : node.op);
    while (!isFree(node.name, layer)) node.name = message(type, "_", ++counts_[type]);
    keys_.insert(node.name);

    for (const auto& [slot, id] : layer.slots) {
      const std::string path = node.name + "." + slot;
      const std::string& name = draft_.find(id)->name;
      if (!name.empty() && name != path && taken_.insert(name).second) draft_.program.names.push_back({path, name});
      taken_.insert(path);
    }
  }

 private:
  /// Whether its paths would be taken for nothing else.
  bool isFree(const std::string& key, const DraftLayer& layer) const {
    return !keys_.contains(key) && std::all_of(layer.slots.begin(), layer.slots.end(), [&](const auto& slot) {
      const std::string path = key + "." + slot.first;
      return !taken_.contains(path) && (!inFile_.contains(path) || draft_.find(slot.second)->name == path);
    });
  }

  Draft& draft_;
  std::set<std::string> inFile_, taken_;
  std::set<std::string> keys_{"", "type", "modules", "program"};
  std::map<std::string, int64_t> counts_;
};

/// Gives a layer the file's tensors. Parameters that get the very same one are thereby tied.
class Filler final : public Fields {
 public:
  Filler(const Draft& draft, const DraftLayer& layer) : draft_(draft), layer_(layer) {}

  void parameter(std::string_view name, Tensor& value, Tensor& gradient) override {
    value = given(name);
    gradient = value.defined() ? zerosLike(value) : Tensor();
  }
  /// Statistics that are equal in the file still move apart in training.
  void buffer(std::string_view name, Tensor& value) override { value = value.defined() ? given(name).clone() : value; }

 private:
  Tensor given(std::string_view name) const {
    for (const auto& [slot, id] : layer_.slots) {
      if (slot == name) return draft_.find(id)->value;
    }
    return {};
  }

  const Draft& draft_;
  const DraftLayer& layer_;
};

}  // namespace

ModulePtr assemble(Draft& draft) {
  Namer namer(draft);
  Program& program = draft.program;
  for (const Id id : dropUnused(draft)) {
    const Known* x = draft.find(id);
    if (x == nullptr) continue;
    const bool isConstant = x->role == Leaf::Role::Constant;
    program.leaves.push_back({isConstant ? "" : namer.nameLeaf(*x), id, x->type, x->role, x->value.sizes(),
                              isConstant ? x->value.clone() : Tensor()});
  }
  std::vector<const DraftLayer*> layers;
  forEachNode(program.nodes, [&](Node& node) {
    if (node.op == kLayer) namer.nameChild(node, *layers.emplace_back(&draft.layers[node.child]));
    if (findOperator(node.op)->kernel != nullptr) namer.nameChild(node, {});
  });

  const SkipInitialization skip;  // a gradient takes no memory until it is used
  const auto graph = std::make_shared<ImportedGraph>(std::make_shared<Program>(program));
  std::set<Id> parameters;
  for (const auto& [id, x] : draft.known) {
    if (x.role == Leaf::Role::Parameter) parameters.insert(x.original != kAbsent ? x.original : id);
  }
  for (size_t i = 0; i < program.leaves.size(); ++i) {
    const Known& x = *draft.find(program.leaves[i].id);
    const bool sharesWithWeight = parameters.contains(x.original != kAbsent ? x.original : program.leaves[i].id);
    if (x.role != Leaf::Role::Constant)
      graph->leaf(i) = x.role == Leaf::Role::Buffer && sharesWithWeight ? x.value.clone() : x.value;
  }
  auto next = layers.begin();
  forEachNode(graph->program().nodes, [&](const Node& node) {
    if (node.op != kLayer) return;
    const DraftLayer& layer = **next++;
    Filler filler(draft, layer);
    ModuleAccess::declare(*layer.module, filler);
    coreOf(*layer.module).placed = true;
    graph->layerOf(node) = layer.module;
  });
  tieAliasedParameters(*graph);
  graph->evaluate();
  return graph;
}

}  // namespace wick::nn::imported
