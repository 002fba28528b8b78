#include "import/draft.h"

namespace wick::nn::imported {
namespace {

void dropUnusedNodes(std::vector<Node>& nodes, std::set<Id>& used) {
  std::vector<Node> kept;
  for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
    for (Id& id : node->outputs) id = used.contains(id) ? id : kAbsent;
    if (std::count(node->outputs.begin(), node->outputs.end(), kAbsent) == std::ssize(node->outputs)) continue;
    // Split counts its outputs.
    while (node->outputs.back() == kAbsent && node->op != "Split") node->outputs.pop_back();
    for (Body& body : node->bodies) {
      used.insert(body.outputs.begin(), body.outputs.end());
      dropUnusedNodes(body.nodes, used);
    }
    for (const Id id : node->inputs) {
      if (id != kAbsent) used.insert(id);
    }
    kept.push_back(std::move(*node));
  }
  nodes.assign(std::make_move_iterator(kept.rbegin()), std::make_move_iterator(kept.rend()));
}

}  // namespace

Id Draft::newValue(const std::string& name) {
  require(std::ssize(valueNames) < kMostValues, "its graph has more than ", kMostValues, " values");
  valueNames.push_back(name);
  return std::ssize(valueNames) - 1;
}

Id Draft::addConstant(const Tensor& value, Type type) {
  const Id id = newValue();
  known[id] = {"", value, type};
  return id;
}

const Known* Draft::find(Id id) const {
  const auto found = known.find(id);
  return found != known.end() ? &found->second : nullptr;
}

Tensor Draft::weight(Id id) const {
  const Known* x = find(id);
  return x != nullptr && x->role == Leaf::Role::Parameter ? x->value : Tensor();
}

std::optional<double> Draft::number(Id id) const {
  const Known* x = find(id);
  if (x == nullptr || x->role == Leaf::Role::Parameter || x->value.nElement() != 1) return std::nullopt;
  return x->value.item();
}

int64_t Draft::rank(Id id) const {
  if (const Known* x = find(id)) return x->value.dim();
  const auto found = ranks.find(id);
  return found != ranks.end() ? found->second : -1;
}

std::optional<detail::Option> takeAttribute(Node& node, std::string_view name) {
  const detail::Option* found = node.find(name);
  if (found == nullptr) return std::nullopt;
  detail::Option taken = *found;
  node.attributes.erase(node.attributes.begin() + (found - node.attributes.data()));
  return taken;
}

std::set<Id> dropUnused(Draft& draft) {
  std::set<Id> used;
  for (const Port& port : draft.program.outputs) used.insert(port.id);
  dropUnusedNodes(draft.program.nodes, used);
  return used;
}

}  // namespace wick::nn::imported
