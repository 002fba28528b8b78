#include "tape/recording.h"

namespace wick::nn::detail {

void Node::release() {
  released = true;
  for (Input& input : inputs) {
    if (input.value.defined()) input.value = {};
  }
}

Edge edgeOn(const RecordingPtr& recording, const Var& x) {
  if (const RecordingPtr& own = VarAccess::recording(x); own != nullptr) {
    require(own->alive,
            "this Var's tape no longer exists. To carry a value into the next step, use its detach() or value().");
    require(own == recording,
            "this Var is on another tape. Use one tape for the whole step, or make the Var a constant with detach().");
  }
  return VarAccess::edge(x);
}

int32_t append(Recording& recording, std::unique_ptr<Node> node) {
  constexpr size_t kUsualCount = 32;
  if (recording.nodes.empty()) recording.nodes.reserve(kUsualCount);
  require(recording.nodes.size() < INT32_MAX, "the tape is full. Make a new one for each step.");
  recording.nodes.push_back(std::move(node));
  return static_cast<int32_t>(recording.nodes.size()) - 1;
}

// The order of the list will not do: a module's node may come to depend on its expression, which was recorded later.
CachedVector<int32_t> ancestorsOf(Recording& recording, std::span<const Edge> roots, int32_t oldest) {
  constexpr size_t kUsualCount = 64;
  const uint64_t visit = ++recording.visits;
  CachedVector<int32_t> order;
  CachedVector<std::pair<int32_t, size_t>> path;  // each node with its next input
  order.reserve(kUsualCount);
  path.reserve(kUsualCount);
  const auto enter = [&](Edge edge) {
    if (edge.node >= oldest && std::exchange(recording.nodes[edge.node]->visit, visit) != visit)
      path.emplace_back(edge.node, 0);
  };
  for (const Edge root : roots) {
    enter(root);
    while (!path.empty()) {
      auto& [number, next] = path.back();
      const Node& node = *recording.nodes[number];
      if (next < node.inputs.size()) {
        enter(node.inputs[next++].edge);
      } else {
        order.push_back(number);
        path.pop_back();
      }
    }
  }
  return order;
}

}  // namespace wick::nn::detail
