// Each pattern is recognised at its last node, which is then replaced. The others go once nothing reads them.
#include "import/draft.h"

#include <cmath>
#include <numbers>

namespace wick::nn::imported {
namespace {

/// To the precision of Float32.
bool isAbout(std::optional<double> value, double wanted) {
  return value && std::abs(*value - wanted) <= 2e-7 * std::abs(wanted);
}

/// A number times some values.
struct Product {
  double coefficient = 1;
  Ids factors = {};
};

class Fuser {
 public:
  explicit Fuser(Draft& draft) : draft_(draft), readers_(draft.valueNames.size()) {
    for (const Port& port : draft.program.outputs) ++readers_[port.id];
    for (Node& node : draft.program.nodes) forEachUse(node, [&](Id id) { ++readers_[id]; });
  }

  void visit(Node& node) {
    if (!node.gives(0) || node.outputs.size() != 1) return;
    if (!problemsOf(node).empty()) {
      const bool isActivation =
          node.inputs.size() == 1 && node.has(0) && node.attributes.empty() && node.bodies.empty();
      if (isActivation && (node.op == "Tanh" || node.op == "Sigmoid")) makers_[node.outputs[0]] = &node;
      return;
    }
    if (node.op == "Mul" || node.op == "Div") fuseGelu(node);
    if (node.op == "Mul") fuseSilu(node);
    if (node.op == "Add") fuseLayerNorm(node);
    if (node.op == "Add") fuseBias(node);
    if (node.op == "MatMul") fuseAttention(node);
    if (node.op == "MatMul" || node.op == "Gemm") fuseLinear(node);
    makers_[node.outputs[0]] = &node;
  }

 private:
  /// The node that makes the value, if it is of this kind and well formed.
  Node* madeBy(Id id, std::string_view op) const {
    const auto found = makers_.find(id);
    return found != makers_.end() && found->second->op == op ? found->second : nullptr;
  }

  /// A constant that leaves the shape of what it meets as it is.
  std::optional<double> scalar(Id id, Id partner) const {
    const int64_t room = draft_.rank(partner) < 0 ? 1 : draft_.rank(partner);
    return draft_.number(id) && isFloating(draft_.find(id)->value.dtype()) && draft_.rank(id) <= room
               ? draft_.number(id)
               : std::nullopt;
  }

  /// Whether `accept(a, b)` holds for the two inputs of the node in one order or the other.
  template <class Accept>
  static bool eitherWay(const Node* node, const Accept& accept) {
    return node != nullptr && (accept(node->inputs[0], node->inputs[1]) || accept(node->inputs[1], node->inputs[0]));
  }

  static void replace(Node& node, const char* op, Ids inputs, std::vector<detail::Option> attributes = {}) {
    node.op = op;
    node.inputs = std::move(inputs);
    node.attributes = std::move(attributes);
  }

  /// Takes one multiplication or division by a number off the value, if there is one.
  Id unscaled(Id id, double& scale) const {
    if (const Node* quotient = madeBy(id, "Div")) {
      const std::optional<double> divisor = scalar(quotient->inputs[1], quotient->inputs[0]);
      scale /= divisor.value_or(1);
      return divisor ? quotient->inputs[0] : id;
    }
    eitherWay(madeBy(id, "Mul"), [&](Id a, Id b) {
      if (!scalar(b, a)) return false;
      scale *= *scalar(b, a);
      id = a;
      return true;
    });
    return id;
  }

  /// Opens products and small powers, but not `whole`.
  void addFactors(Id id, Id whole, int depth, Product& product) const {
    const Node* power = madeBy(id, "Pow");
    const double exponent = power != nullptr ? scalar(power->inputs[1], power->inputs[0]).value_or(0) : 0;
    if (id == whole || depth == 0) return product.factors.push_back(id);
    if (const Id rest = unscaled(id, product.coefficient); rest != id) {
      addFactors(rest, whole, depth - 1, product);
    } else if (const Node* both = madeBy(id, "Mul")) {
      for (const Id factor : both->inputs) addFactors(factor, whole, depth - 1, product);
    } else if (exponent == 2 || exponent == 3) {
      product.factors.insert(product.factors.end(), static_cast<size_t>(exponent), power->inputs[0]);
    } else {
      product.factors.push_back(id);
    }
  }

  bool isProduct(Id id, double coefficient, const Ids& factors) const {
    Product product;
    addFactors(id, factors[0], 3, product);
    return isAbout(product.coefficient, coefficient) &&
           std::is_permutation(factors.begin(), factors.end(), product.factors.begin(), product.factors.end());
  }

  /// The x of erf(x / √2) or of tanh(√(2/π) (x + 0.044715 x³)).
  Id geluArgument(Id curve) const {
    double scale = 1;
    if (const Node* erf = madeBy(curve, "Erf")) {
      const Id x = unscaled(erf->inputs[0], scale);
      return isAbout(scale, 1 / std::numbers::sqrt2) ? x : kAbsent;
    }
    const Node* tanh = madeBy(curve, "Tanh");
    Id x = kAbsent;
    eitherWay(tanh != nullptr ? madeBy(unscaled(tanh->inputs[0], scale), "Add") : nullptr, [&](Id a, Id b) {
      if (isAbout(scale, std::sqrt(2 / std::numbers::pi)) && isProduct(b, 0.044715, {a, a, a})) x = a;
      return x != kAbsent;
    });
    return x;
  }

  void fuseGelu(Node& node) {
    makers_[node.outputs[0]] = &node;
    Product product;
    addFactors(node.outputs[0], kAbsent, 2, product);
    for (const Id factor : product.factors) {
      const bool fused = eitherWay(madeBy(factor, "Add"), [&](Id curve, Id one) {
        const Id x = isAbout(scalar(one, curve), 1) ? geluArgument(curve) : kAbsent;
        if (x == kAbsent || !isProduct(node.outputs[0], 0.5, {x, factor})) return false;
        replace(node, "Gelu", {x},
                {attribute("approximate", std::string(madeBy(curve, "Erf") != nullptr ? "none" : "tanh"))});
        return true;
      });
      if (fused) return;
    }
  }

  void fuseSilu(Node& node) const {
    eitherWay(&node, [&](Id x, Id gate) {
      const Node* sigmoid = madeBy(gate, "Sigmoid");
      if (sigmoid != nullptr && sigmoid->inputs[0] == x) replace(node, "SiLU", {x});
      return node.op == "SiLU";
    });
  }

  /// What the value is the mean of, over the last `count` dimensions, which stay.
  Id averagedOverLast(Id id, int64_t count) const {
    const Node* mean = madeBy(id, "ReduceMean");
    if (mean == nullptr || mean->has(1) || mean->integer("keepdims", 1) == 0) return kAbsent;
    const int64_t rank = draft_.rank(mean->inputs[0]);
    Shape axes = mean->list("axes");
    for (int64_t& axis : axes) axis = axis < 0 ? axis : rank > axis ? axis - rank : 0;
    std::sort(axes.begin(), axes.end());
    bool areLast = axes.rank() == count;
    for (int64_t i = 0; areLast && i < count; ++i) areLast = axes[i] == i - count;
    return areLast ? mean->inputs[0] : kAbsent;
  }

  /// (x - mean) / √(variance + epsilon) * weight + bias
  void fuseLayerNorm(Node& node) const {
    eitherWay(&node, [&](Id scaled, Id bias) {
      return eitherWay(madeBy(scaled, "Mul"), [&](Id normalized, Id weight) {
        const Node* quotient = madeBy(normalized, "Div");
        const Node* root = quotient != nullptr ? madeBy(quotient->inputs[1], "Sqrt") : nullptr;
        const Node* centred = quotient != nullptr ? madeBy(quotient->inputs[0], "Sub") : nullptr;
        const int64_t count = draft_.rank(weight);
        if (root == nullptr || centred == nullptr || !draft_.weight(weight).defined() ||
            !draft_.weight(bias).defined() || count < 1 || draft_.rank(bias) != count ||
            averagedOverLast(centred->inputs[1], count) != centred->inputs[0]) {
          return false;
        }
        return eitherWay(madeBy(root->inputs[0], "Add"), [&](Id variance, Id epsilon) {
          const Id difference = quotient->inputs[0];
          if (!scalar(epsilon, variance) || !isProduct(averagedOverLast(variance, count), 1, {difference, difference}))
            return false;
          replace(node, "LayerNormalization", {centred->inputs[0], weight, bias},
                  {attribute("axis", -count), attribute("epsilon", *scalar(epsilon, variance))});
          return true;
        });
      });
    });
  }

  /// Linear has the inputs x, a weight and perhaps a bias. With "transposed" the weight is (in, out).
  void fuseLinear(Node& node) const {
    if (node.integer("transA", 0) != 0 || node.number("alpha", 1) != 1 || node.number("beta", 1) != 1) return;
    Id weight = node.inputs[1];
    bool transposed = node.integer("transB", 0) == 0;
    if (const Node* turn = madeBy(weight, "Transpose"); turn != nullptr && turn->list("perm", {1, 0}) == Shape{1, 0}) {
      weight = turn->inputs[0];
      transposed = !transposed;
    }
    if (!draft_.weight(weight).defined() || draft_.rank(weight) != 2) return;
    const Id bias = inputOf(node, 2);
    if (bias == kAbsent || isBiasOf(bias, weight, transposed))
      replace(node, "Linear", {node.inputs[0], weight, bias}, {attribute("transposed", int64_t{transposed})});
  }

  bool isBiasOf(Id bias, Id weight, bool transposed) const {
    const Tensor b = draft_.weight(bias), w = draft_.weight(weight);
    return b.defined() && b.dtype() == w.dtype() && b.sizes() == Shape{w.size(transposed ? 1 : 0)};
  }

  void fuseBias(Node& node) const {
    eitherWay(&node, [&](Id product, Id bias) {
      const Node* linear = madeBy(product, "Linear");
      if (linear == nullptr || linear->has(2) || readers_[product] != 1 ||
          !isBiasOf(bias, linear->inputs[1], linear->integer("transposed", 0) != 0)) {
        return false;
      }
      replace(node, "Linear", {linear->inputs[0], linear->inputs[1], bias}, linear->attributes);
      node.name = linear->name;
      return true;
    });
  }

  /// The softmax of which the value is the only use. PyTorch puts zeros in the place of its NaN.
  const Node* softmaxBehind(Id id) const {
    const Node* guard = madeBy(id, "Where");
    const Node* test = guard != nullptr ? madeBy(guard->inputs[0], "IsNaN") : nullptr;
    const bool isGuarded =
        test != nullptr && test->inputs[0] == guard->inputs[2] && scalar(guard->inputs[1], id) == 0.0;
    const Id weights = isGuarded ? guard->inputs[2] : id;
    const Node* softmax = madeBy(weights, "Softmax");
    const bool isPrivate = readers_[id] == 1 && readers_[weights] == (isGuarded ? 2 : 1);
    return softmax != nullptr && isPrivate && softmax->integer("axis", -1) == -1 ? softmax : nullptr;
  }

  void fuseAttention(Node& node) {
    const Node* softmax = softmaxBehind(node.inputs[0]);
    if (softmax == nullptr) return;
    const auto fuse = [&](Id scores, Id bias) {
      double scale = 1;
      const Node* product = madeBy(unscaled(scores, scale), "MatMul");
      if (product == nullptr) return false;
      const Id query = unscaled(product->inputs[0], scale);
      const Id key = unscaled(product->inputs[1], scale);
      replace(node, "Attention", {query, key, node.inputs[1], bias}, {attribute("scale", scale)});
      return true;
    };
    const Id scores = softmax->inputs[0];
    if (fuse(scores, kAbsent) || eitherWay(madeBy(scores, "Add"), fuse)) return;
    // A choice between the scores and -∞ becomes one between 0 and -∞, which is added to them.
    Node* choice = readers_[scores] == 1 ? madeBy(scores, "Where") : nullptr;
    for (size_t hidden = 1; choice != nullptr && hidden <= 2; ++hidden) {
      Id& visible = choice->inputs[3 - hidden];
      if (scalar(choice->inputs[hidden], visible) != -HUGE_VAL || !fuse(visible, scores)) continue;
      const Known lowest = *draft_.find(choice->inputs[hidden]);
      visible = draft_.addConstant(zeros({}, lowest.value.dtype()), lowest.type);
      readers_.resize(draft_.valueNames.size(), 1);
      draft_.ranks.erase(scores);
      return;
    }
  }

  Draft& draft_;
  std::vector<int64_t> readers_;
  std::map<Id, Node*> makers_;
};

}  // namespace

void fusePatterns(Draft& draft) {
  Fuser fuser(draft);
  forEachNode(draft.program.nodes, [&](Node& node) { fuser.visit(node); });
}

}  // namespace wick::nn::imported
