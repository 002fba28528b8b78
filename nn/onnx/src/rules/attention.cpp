// Attention, positions, and the transformer's layers.
#include "module/tree.h"
#include "rules.h"

#include <wick/nn/decoder.h>
#include <wick/nn/positions.h>

#include <cmath>

namespace wick::nn::onnx {
namespace {

/// t / base^(2i / size) for each step t of `sequence`, and these numbers i.
Name anglesOf(const Step& s, const Name& sequence, const std::vector<int64_t>& pairs, int64_t size, double base) {
  std::vector<double> rates;
  rates.reserve(pairs.size());
  for (const int64_t i : pairs)
    rates.push_back(std::pow(base, -2.0 * static_cast<double>(i) / static_cast<double>(size)));
  const Name steps = s.unsqueeze(s.cast(s.positions(sequence, 1), DType::Float32), {1});
  return s.mul(steps, s.constant(fromData(rates, {std::ssize(rates)})));
}

/// `heads` is (batch, heads, time, headSize).
Name rotated(const Step& s, const Name& heads, const Name& sequence, int64_t headSize, double base) {
  std::vector<int64_t> pairs;
  for (int64_t i = 0; i < headSize / 2; ++i) pairs.push_back(i);
  const Name angles = anglesOf(s, sequence, pairs, headSize, base);
  const Name cosines = s("Cos", {angles});
  const Name sines = s("Sin", {angles});
  const Names halves = s.split(heads, 3, 2);
  const Name first = s.sub(s("Mul", {halves[0], cosines}), s("Mul", {halves[1], sines}));
  return s.concat({first, s("Add", {s.mul(halves[1], cosines), s.mul(halves[0], sines)})}, 3);
}

/// Part `i` of queries, keys and values, as (batch, nHeads, time, headSize).
Name headsOf(MultiheadAttention& m, const Step& s, const Name& sequence, int64_t i) {
  const int64_t headSize = m.size / m.nHeads;
  const int64_t heads = i > 0 && m.nKeyHeads > 0 ? m.nKeyHeads : m.nHeads;
  const auto share = [&](const Tensor& all) {
    return all.defined() ? all.narrow(0, i == 0 ? 0 : m.size + (i - 1) * heads * headSize, heads * headSize) : all;
  };
  const Tensor& own = i == 0 ? m.q_proj_weight : i == 1 ? m.k_proj_weight : m.v_proj_weight;
  const Name projected = s.linear(sequence, 3, own.defined() ? own : share(m.in_proj_weight), share(m.in_proj_bias));
  Name result = s.permute(s.splitLast(projected, 3, heads, headSize), {0, 2, 1, 3});
  if (i < 2 && m.rotaryBase > 0) result = rotated(s, result, sequence, headSize, m.rotaryBase);
  if (heads == m.nHeads) return result;
  std::vector<int64_t> sources;
  for (int64_t head = 0; head < m.nHeads; ++head) sources.push_back(head / (m.nHeads / heads));
  return s("Gather", {result, s.integers(sources)}, {{"axis", 1}});
}

/// True for each key that a mask of integers hides. It broadcasts to (batch, heads, time, keys).
Name hiddenBy(const Step& s, const Wire& mask, const Name& keys) {
  if (mask.rank() == 1) return s("GreaterOrEqual", {s.positions(keys, 1), s.unsqueeze(s.indices(mask), {1, 2, 3})});
  const Name hidden = s("Not", {s("Equal", {s.indices(mask), s.integer(0)})});
  return mask.rank() == 2 ? s.unsqueeze(hidden, {1, 2}) : hidden;
}

Name multiheadAttention(MultiheadAttention& m, const Step& s) {
  const size_t entries = s.x.isTable() ? s.x.entries() : 1;
  const auto sequence = [&](int64_t i) { return s.x.isTable() ? s.x[entries > 2 ? i : 0] : s.x; };
  const Name queries = headsOf(m, s, sequence(0), 0);
  const Name keys = s.permute(headsOf(m, s, sequence(1), 1), {0, 1, 3, 2});
  Name scores = s.mul(s("MatMul", {queries, keys}), 1 / std::sqrt(m.size / m.nHeads));

  const std::vector<Wire> masks = entries % 2 == 0 ? s.x[entries - 1].tensors() : std::vector<Wire>();
  const Name lowest = m.causal || !masks.empty() ? s.number(-HUGE_VAL) : Name();
  for (const Wire& mask : masks)
    scores =
        isFloating(mask.dtype()) ? s.add(scores, mask) : s("Where", {hiddenBy(s, mask, sequence(1)), lowest, scores});
  if (m.causal) {
    const Name later = s("Less", {s.unsqueeze(s.positions(sequence(0), 1), {1}), s.positions(sequence(1), 1)});
    scores = s("Where", {later, lowest, scores});
  }
  Name weights = s("Softmax", {scores});
  if (!masks.empty())  // for a query that sees no key
    weights = s("Where", {s("Equal", {scores, lowest}), s.number(0), weights});

  const Name attended = s.permute(s("MatMul", {weights, headsOf(m, s, sequence(2), 2)}), {0, 2, 1, 3});
  return s.tracer.trace(m.out_proj, Wire(s.y.trials(), {s.reshape(attended, {0, 0, m.size})}));
}

/// The parts of a transformer's layer.
class TransformerTracer {
 public:
  TransformerTracer(detail::TransformerParts& layer, const Step& s) : m_(layer), s_(s) {}

  /// Attention to `x` itself or to a memory, with entry `mask` of the layer's input if it has that.
  Wire attention(const Wire& x, const char* norm, MultiheadAttention& layer, const Wire* memory, size_t mask) const {
    return residual(x, norm, [&](const Wire& y) {
      std::vector<Wire> given{y};
      if (memory != nullptr) given.insert(given.end(), 2, *memory);
      if (s_.x.isTable() && mask < s_.x.entries()) given.push_back(s_.x[mask]);
      return s_.tracer.trace(layer, given.size() == 1 ? y : Wire::tableOf(given, y.trials().size()));
    });
  }

  Wire feedForward(const Wire& x, const char* norm) const {
    return residual(x, norm, [&](const Wire& y) {
      Wire hidden = through("activation", through("linear1", y));
      if (m_.linear3) hidden = Wire(hidden.trials(), {s_.mul(hidden, through("linear3", y))});
      return through("linear2", hidden);
    });
  }

 private:
  Wire through(std::string_view name, const Wire& x) const {
    Module* found = nullptr;
    forEachChild(m_, [&](Module& child, const Place& place) { found = place.name == name ? &child : found; });
    return s_.tracer.trace(*found, x);
  }

  Wire residual(const Wire& x, const char* norm, const std::function<Wire(const Wire&)>& change) const {
    const Wire sum(x.trials(), {s_.add(x, change(m_.normFirst ? through(norm, x) : x))});
    return m_.normFirst ? sum : through(norm, sum);
  }

  detail::TransformerParts& m_;
  const Step& s_;
};

Wire encoderLayer(TransformerEncoderLayer& m, const Step& s) {
  const TransformerTracer parts(m, s);
  return parts.feedForward(parts.attention(s.x.isTable() ? s.x[0] : s.x, "norm1", m.self_attn, nullptr, 1), "norm2");
}

Wire decoderLayer(TransformerDecoderLayer& m, const Step& s) {
  const TransformerTracer parts(m, s);
  const Wire memory = s.x[1];
  const Wire x = parts.attention(s.x[0], "norm1", m.self_attn, nullptr, 3);
  return parts.feedForward(parts.attention(x, "norm2", m.multihead_attn, &memory, 2), "norm3");
}

Name sinusoidalPositions(SinusoidalPositions& m, const Step& s) {
  const int64_t size = s.x.size(2);
  std::vector<int64_t> pairs;
  std::vector<int64_t> odd;
  for (int64_t i = 0; i < size; ++i) {
    pairs.push_back(i / 2);
    odd.push_back(i % 2);
  }
  const Name angles = anglesOf(s, s.x, pairs, size, m.base);
  return s.add(s.x, s("Where", {s("Equal", {s.integers(odd), s.integer(1)}), s("Cos", {angles}), s("Sin", {angles})}));
}

}  // namespace

void addAttentionRules(Rules& rules) {
  rules.add<MultiheadAttention>([](MultiheadAttention& m, const Step& s) { return multiheadAttention(m, s); });
  rules.add<TransformerEncoderLayer>([](TransformerEncoderLayer& m, const Step& s) { return encoderLayer(m, s); });
  rules.add<TransformerDecoderLayer>([](TransformerDecoderLayer& m, const Step& s) { return decoderLayer(m, s); });
  rules.add<SinusoidalPositions>([](SinusoidalPositions& m, const Step& s) { return sinusoidalPositions(m, s); });
  rules.add<LearnedPositions>([](LearnedPositions& m, const Step& s) {
    return s.add(s.x, s("Gather", {s.constant(m.weight), s.positions(s.x, 1)}));
  });
}

}  // namespace wick::nn::onnx
