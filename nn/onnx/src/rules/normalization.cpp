// Normalisation with running statistics, within a sample, and across planes.
#include "rules.h"

#include <wick/nn/instance_norm.h>

#include <cmath>

namespace wick::nn::onnx {
namespace {

Name overRootMeanSquare(const Step& s, const Name& a, const Shape& dims, double eps) {
  return s.div(a, s("Sqrt", {s.add(s.reduce("ReduceMean", s.mul(a, a), dims, true), eps)}));
}

Name groupNorm(GroupNorm& m, const Step& s) {
  const Name groups = s.reshape(s.x, {0, m.nGroups, -1});
  const Name centred = s.sub(groups, s.reduce("ReduceMean", groups, {2}, true));
  Name normalized = s("Reshape", {overRootMeanSquare(s, centred, {2}, m.eps), s("Shape", {s.x})});
  if (!m.affine) return normalized;
  Shape perPlane{m.nOutput};
  while (perPlane.rank() < s.x.rank() - 1) perPlane.push_back(1);
  return s.addBias(s.mul(normalized, s.constant(m.weight.view(perPlane))), m.bias.view(perPlane));
}

Name batchNorm(BatchNormalization& m, const Step& s) {
  const int64_t batchRank = typeid(m) == typeid(BatchNormalization)          ? 2
                            : typeid(m) == typeid(SpatialBatchNormalization) ? 4
                                                                             : 5;
  const bool oneSample = s.x.rank() < batchRank;
  const Name y = s("BatchNormalization",
                   {oneSample ? s.unsqueeze(s.x, {0}) : Name(s.x), s.constant(m.affine ? m.weight : ones({m.nOutput})),
                    s.constant(m.bias.defined() ? m.bias : zeros({m.nOutput})), s.constant(m.running_mean),
                    s.constant(m.running_var)},
                   {{"epsilon", m.eps}});
  return oneSample ? s.squeeze(y, 0) : y;
}

Name instanceNorm(InstanceNorm& m, const Step& s) {
  Names inputs{s.x, s.constant(m.affine ? m.weight : ones({m.nOutput})),
               s.constant(m.affine ? m.bias : zeros({m.nOutput}))};
  if (m.trackRunningStats) inputs.insert(inputs.end(), {s.constant(m.running_mean), s.constant(m.running_var)});
  return s(m.trackRunningStats ? "BatchNormalization" : "InstanceNormalization", inputs, {{"epsilon", m.eps}});
}

// ONNX's LRN leans the other way for an even size, and runtimes refuse one. Pooling across the planes serves for all.
Name crossMapLrn(SpatialCrossMapLRN& m, const Step& s) {
  const Name squares = s.unsqueeze(s.mul(s.x, s.x), s.x.rank() == 4 ? Shape{1} : Shape{0, 1});
  const Name means = s("AveragePool", {squares},
                       {{"kernel_shape", Shape{m.size, 1, 1}},
                        {"pads", Shape{m.size / 2, 0, 0, (m.size - 1) / 2, 0, 0}},
                        {"count_include_pad", 1}});
  const Name base = s.add(s.mul(s("Reshape", {means, s("Shape", {s.x})}), m.alpha), m.k);
  return s.div(s.x, s.pow(base, m.beta));
}

}  // namespace

void addNormalizationRules(Rules& rules) {
  rules.add<BatchNormalization, SpatialBatchNormalization, VolumetricBatchNormalization>(
      [](BatchNormalization& m, const Step& s) { return batchNorm(m, s); });
  rules.add<LayerNorm>([](LayerNorm& m, const Step& s) {
    // The bias is optional, but ONNX Runtime 1.32 crashes where it fuses a sum with a normalisation that has none.
    return s(
        "LayerNormalization",
        {s.x, s.constant(m.affine ? m.weight : ones(m.size)), s.constant(m.bias.defined() ? m.bias : zeros(m.size))},
        {{"axis", -m.size.rank()}, {"epsilon", m.eps}});
  });
  rules.add<RMSNorm>([](RMSNorm& m, const Step& s) {
    Shape dims;
    for (int64_t d = -m.size.rank(); d < 0; ++d) dims.push_back(d);
    const Name normalized = overRootMeanSquare(s, s.x, dims, m.eps);
    return m.affine ? s.mul(normalized, s.constant(m.weight)) : normalized;
  });
  rules.add<GroupNorm>([](GroupNorm& m, const Step& s) { return groupNorm(m, s); });
  rules.add<InstanceNorm>([](InstanceNorm& m, const Step& s) { return instanceNorm(m, s); });
  rules.add<SpatialCrossMapLRN>([](SpatialCrossMapLRN& m, const Step& s) { return crossMapLrn(m, s); });
  rules.add<Normalize>([](Normalize& m, const Step& s) {
    if (std::isinf(m.p)) return s.div(s.x, s.add(s.norm(s.x, m.p, -1, true), m.eps));
    return s.div(s.x, s.pow(s.add(s.sum(s.pow(s("Abs", {s.x}), m.p), -1, true), m.eps), 1 / m.p));
  });
}

}  // namespace wick::nn::onnx
