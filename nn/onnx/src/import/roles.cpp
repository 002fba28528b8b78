// A file does not say which of its tensors were learned. That is told from where each is used, and where that leaves a
// doubt, from its values and its name. docs/onnx-import.md states the rules.
#include "import/ranks.h"

namespace wick::nn::imported {
namespace {

/// The strongest use of a value counts.
enum class Use {
  Setting,    ///< no gradient reaches it
  Operand,    ///< such as a term of a sum: a bias, or a mask
  Weight,     ///< such as a convolution's filters
  Statistic,  ///< of a batch normalisation
};

/// How the node uses an input, if its outputs' strongest use is `result`.
Use useOfInput(const Node& node, size_t input, Use result) {
  const std::string& op = node.op;
  const bool givesIntegers =
      op == "Cast" ? !isFloating(dtypeOfType(node.integer("to", 1)).value_or(DType::Int64))
                   : isAmong(op, "ArgMax ArgMin Equal Greater GreaterOrEqual IsInf IsNaN Less LessOrEqual Shape Size");
  if (op == "BatchNormalization" && input >= 3) return Use::Statistic;
  if (result == Use::Setting || givesIntegers || isAmong(op, "Ceil Floor OneHot Range Round Sign")) return Use::Setting;
  if (input == 0) {
    const bool rearranges = isAmong(op, "Cast Flatten Identity Reshape Slice Split Squeeze Transpose Unsqueeze");
    return rearranges ? result : Use::Operand;
  }
  if (isAmong(op, "CastLike Clip Dropout Pad Resize")) return Use::Setting;
  const bool isWeight = isAmong(op, "LSTM GRU RNN")
                            ? input <= 3
                            : isAmong(op, "Conv ConvTranspose Gemm MatMul PRelu") || op.ends_with("Normalization");
  return isWeight ? Use::Weight : Use::Operand;
}

void findUses(const std::vector<Node>& nodes, std::vector<Use>& uses) {
  const auto note = [&](Id id, Use use) {
    if (id != kAbsent) uses[id] = std::max(uses[id], use);
  };
  for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
    Use result = Use::Setting;
    for (const Id id : node->outputs) result = id != kAbsent ? std::max(result, uses[id]) : result;
    for (const Body& body : node->bodies) {
      for (const Id id : body.outputs) note(id, Use::Operand);
      findUses(body.nodes, uses);
    }
    for (size_t i = 0; i < node->inputs.size(); ++i) note(node->inputs[i], useOfInput(*node, i, result));
  }
}

/// The last part of a path, in lower case and without a number at its end: "val" for "val_12".
std::string lastWordOf(const std::string& name) {
  std::string word = name.substr(name.find_last_of("./") + 1);
  for (char& c : word) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return word.substr(0, word.find_last_not_of("_0123456789") + 1);
}

/// Whether an exporter named it, after the operation that it came from.
bool hasMadeUpName(const Known& x) {
  const std::string word = lastWordOf(x.name);
  return word.starts_with("const") || word.ends_with("_default") || word.ends_with("_tensor") ||
         isAmong(word, "val _to_copy add arange clone div expand full mul new_ones new_zeros ones sqrt sub view zeros");
}

bool hasConstantsName(const Known& x) {
  const std::string word = lastWordOf(x.name);
  return word.ends_with("mask") || word.starts_with("running_") || word.ends_with("_cached") ||
         word.ends_with("_mean") || word.ends_with("_std") ||
         isAmong(word, "cos sin eps epsilon freqs inv_freq mean pe std var");
}

bool isUniform(const Tensor& x) { return min(x).item() == max(x).item(); }

/// It has a value that hides a score, or is a matrix of zeros and ones.
bool hasMasksValues(const Tensor& x) {
  const double lowest = min(x).item(), highest = max(x).item();
  if (!(lowest > -1e4 && highest < 1e4)) return true;
  return x.dim() >= 2 && lowest == 0 && highest == 1 && sum(x * (1.0 - x)).item() == 0;
}

bool isLearned(const Known& x, Use use, bool fromPyTorch) {
  if (!x.isInitializer || !isFloating(x.value.dtype()) || x.value.nElement() == 0) return false;
  if (use == Use::Setting || use == Use::Statistic) return false;
  if (hasMadeUpName(x) && isUniform(x.value)) return false;
  if (use == Use::Weight) return true;
  if (hasConstantsName(x) || hasMasksValues(x.value)) return false;
  // PyTorch gives a name of the model's own to nothing but parameters and buffers.
  return x.value.nElement() > 1 || fromPyTorch || isAmong(lastWordOf(x.name), "weight bias gamma beta");
}

}  // namespace

void assignRoles(Draft& draft) {
  const std::set<Id> used = dropUnused(draft);
  std::vector<Use> uses(draft.valueNames.size(), Use::Setting);
  for (const Port& port : draft.program.outputs) uses[port.id] = Use::Operand;
  findUses(draft.program.nodes, uses);

  std::set<Id> handedOn;
  size_t stored = 0;
  for (auto& [id, x] : draft.known) {
    if (!used.contains(id)) continue;
    if (x.original != kAbsent && !used.contains(x.original) && handedOn.insert(x.original).second)
      x.name = draft.known.at(x.original).name;
    const int64_t count = x.value.nElement();
    const bool isTheModels =
        x.isInitializer && isFloating(x.value.dtype()) && uses[id] != Use::Setting && count > 1 && !hasMadeUpName(x);
    if (isLearned(x, uses[id], draft.producer == "pytorch")) {
      x.role = Leaf::Role::Parameter;
      // Tensors of one value throughout, such as fresh biases, are equal by chance and not tied.
      if (x.original != kAbsent && isUniform(x.value)) x.value = x.value.clone();
    } else if (count > kLargestConstant || isTheModels || (x.isInitializer && uses[id] == Use::Statistic)) {
      x.role = Leaf::Role::Buffer;
    }
    stored += x.role != Leaf::Role::Constant ? 1 : 0;
    require(stored <= kMostStoredTensors, "it has more than ", kMostStoredTensors, " weights and buffers");
  }
}

}  // namespace wick::nn::imported
