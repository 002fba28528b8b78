#include "import/ranks.h"

namespace wick::nn::imported {
namespace {

constexpr std::string_view kKeepingRank =
    "Abs AveragePool BatchNormalization Cast CastLike Ceil Celu Clip Concat Cos CumSum DepthToSpace Dropout Elu Erf "
    "Exp "
    "Floor GatherElements Gelu GlobalAveragePool GlobalMaxPool GroupNormalization HardSigmoid HardSwish Identity "
    "InstanceNormalization IsInf IsNaN LRN LayerNormalization LeakyRelu Log LogSoftmax MaxPool Mish Neg Not PRelu Pad "
    "Reciprocal Relu Resize ReverseSequence Round ScatterElements ScatterND Selu Shrink Sigmoid Sign Sin Slice Softmax "
    "Softplus Softsign SpaceToDepth Split Sqrt Tanh ThresholdedRelu Tile Transpose Trilu";
constexpr std::string_view kBroadcasting =
    "Add And Div Equal Greater GreaterOrEqual Less LessOrEqual Max Mean Min Mod Mul Or Pow Sub Sum Where Xor";

}  // namespace

bool isAmong(std::string_view word, std::string_view words) {
  for (size_t start = 0; start < words.size();) {
    const size_t end = std::min(words.find(' ', start), words.size());
    if (words.substr(start, end - start) == word) return true;
    start = end + 1;
  }
  return false;
}

RankFinder::RankFinder(Draft& draft) : draft_(draft) {
  for (const Port& port : draft.program.inputs) {
    if (port.hasShape) draft.ranks[port.id] = port.sizes.rank();
  }
}

int64_t RankFinder::length(Id id) const {
  if (const Known* x = draft_.find(id)) return x->value.dim() == 1 ? x->value.size(0) : -1;
  const auto found = lengths_.find(id);
  return found != lengths_.end() ? found->second : -1;
}

int64_t RankFinder::rankOfResult(const Node& node) const {
  const std::string& op = node.op;
  const int64_t first = draft_.rank(inputOf(node, 0)), second = draft_.rank(inputOf(node, 1));
  const int64_t listed = length(inputOf(node, 1));
  if (isAmong(op, "Flatten Gemm")) return 2;
  if (isAmong(op, "Shape Range")) return 1;
  if (isAmong(op, "LSTM GRU RNN")) return 4;
  if (isAmong(op, "Conv ConvTranspose")) return second;
  if (op == "Reshape") return listed;
  if (isAmong(op, kKeepingRank) || first < 0) return first;
  if (isAmong(op, kBroadcasting)) {
    int64_t highest = 0;
    for (const Id id : node.inputs)
      highest = highest < 0 || draft_.rank(id) < 0 ? -1 : std::max(highest, draft_.rank(id));
    return highest;
  }
  if (op == "MatMul") return first >= 2 && second >= 2 ? std::max(first, second) : -1;
  if (op == "Gather") return second >= 0 ? first + second - 1 : -1;
  if (op == "Expand") return listed >= 0 ? std::max(first, listed) : -1;
  if (op == "Unsqueeze") return listed >= 0 ? first + listed : -1;
  if (op == "Squeeze") return listed > 0 ? first - listed : -1;
  if (!op.starts_with("Reduce")) return -1;
  if (node.integer("keepdims", 1) != 0) return first;
  const int64_t axes = node.has(1) ? listed : node.list("axes").rank();
  return axes > 0 ? first - axes : -1;
}

int64_t RankFinder::lengthOfResult(const Node& node) const {
  const Id first = inputOf(node, 0);
  const int64_t rank = draft_.rank(first);
  if (node.op == "Shape")
    return rank >= 0 && rank <= Shape::kMaxRank ? evaluate(node, {zeros(repeated(1, rank))}).size(0) : -1;
  if (node.op == "Unsqueeze") return rank == 0 ? 1 : -1;
  if (node.op == "Cast") return length(first);
  if (node.op == "Reshape") {
    const double size = draft_.number(inputOf(node, 1)).value_or(0);
    return size == -1 && rank == 0               ? 1
           : size == -1                          ? length(first)
           : size > 0 && size <= Shape::kMaxRank ? static_cast<int64_t>(size)
                                                 : -1;
  }
  if (node.op == "Slice" && length(first) >= 0 && length(first) <= kLargestConstant) {
    std::vector<Tensor> inputs{zeros({length(first)})};
    for (size_t i = 1; i < node.inputs.size(); ++i) {
      const Known* x = draft_.find(node.inputs[i]);
      if (node.has(i) && (x == nullptr || x->value.nElement() != 1)) return -1;
      inputs.push_back(x != nullptr ? x->value : Tensor());
    }
    return evaluate(node, inputs).size(0);
  }
  if (node.op != "Concat" && !isAmong(node.op, kBroadcasting)) return -1;
  int64_t total = 0;
  for (const Id id : node.inputs) {
    const int64_t part = node.op != "Concat" && draft_.rank(id) == 0 ? 1 : length(id);
    if (part < (node.op == "Concat" ? 0 : 1) || part > kLargestConstant) return -1;
    total = node.op == "Concat" ? total + part : std::max(total, part);
  }
  return total;
}

void RankFinder::visit(const Node& node) try {
  const int64_t rank = rankOfResult(node);
  if (rank < 0 || rank > Shape::kMaxRank) return;
  for (size_t i = 0; i < (node.op == "Split" ? node.outputs.size() : 1); ++i) {
    if (node.gives(i)) draft_.ranks[node.outputs[i]] = rank;
  }
  if (rank == 1 && node.gives(0) && problemsOf(node).empty()) lengths_[node.outputs[0]] = lengthOfResult(node);
} catch (const Error&) {
  // The node is wrong, and says so when it runs, if it ever does.
}

}  // namespace wick::nn::imported
