// Compares the paths behind the switch with the CPU's kernels in Float64, which have sweeps of their own.
#pragma once

#include "support/experimental_gpu.h"
#include "support/networks.h"

#include <wick/kernels.h>
#include <wick/kernels/attend.h>
#include <wick/tensor/gpu_libraries.h>

namespace test {

/// Turns the switch on, and afterwards puts every setting back.
class LibrariesOn {
 public:
  LibrariesOn() = default;
  LibrariesOn(const LibrariesOn&) = delete;
  LibrariesOn& operator=(const LibrariesOn&) = delete;
  ~LibrariesOn() {
    setAllowTF32(false);
    setAllowFastestAlgorithms(false);
  }

 private:
  ExperimentalGpu switch_;
};

inline Tensor exactOnCpu(const Tensor& x) {
  if (!x.defined()) return x;
  return isFloating(x.dtype()) ? x.to(Device::cpu()).to(DType::Float64) : x.to(Device::cpu());
}

/// On the test device, and exact in BFloat16.
inline Tensor coarse(const Shape& sizes, DType dtype) {
  return randn(sizes).to(DType::BFloat16).to(dtype).to(device());
}

/// One rounding to BFloat16 is off by up to 2⁻⁸, and a result goes through up to three.
inline void checkNear(const Tensor& found, const Tensor& expected, DType dtype) {
  CHECK_CLOSE(exactOnCpu(found), expected, dtype == DType::BFloat16 ? 3.0 / 256 : 1e-4, 0);
}

struct ConvolutionCase {
  Shape input;
  Shape weight;
  kernels::Window window;
};

inline std::vector<ConvolutionCase> convolutionCases() {
  return {{{2, 8, 6, 5}, {8, 8, 3, 3}, {{3, 3}, {1, 1}, {1, 1}}},
          {{2, 3, 7, 6}, {4, 3, 3, 2}, {{3, 2}, {2, 1}, {0, 2}}},
          {{1, 8, 3, 3}, {16, 8, 1, 1}, {{1, 1}, {2, 2}, {0, 0}}},
          {{2, 6, 5, 5}, {9, 2, 3, 3}, {{3, 3}, {1, 2}, {1, 0}}},  // groups
          {{2, 8, 5, 6}, {8, 1, 3, 3}, {{3, 3}, {2, 2}, {1, 1}}},  // depthwise
          {{1, 3, 5, 4}, {6, 1, 2, 2}, {{2, 2}, {1, 1}, {0, 0}}},
          {{2, 1, 8, 9}, {1, 1, 2, 3}, {{2, 3}, {1, 1}, {2, 1}, false, {3, 2}}},
          {{3, 4, 11}, {5, 4, 3}, {{3}, {2}, {1}, false, {2}}},
          {{1, 4, 4, 5, 3}, {2, 2, 2, 3, 1}, {{2, 3, 1}, {1, 2, 1}, {1, 1, 0}}}};
}

/// All three passes. The weight is misaligned, as it may be among flattened parameters.
inline void checkConvolution(const ConvolutionCase& c, DType dtype) {
  INFO(c.input, " ", c.weight, " ", dtype);
  const Tensor x = scrambled(coarse(c.input, dtype));
  const Tensor weight =
      coarse({c.weight.nElement() + 1}, DType::Float32).narrow(0, 1, c.weight.nElement()).view(c.weight);
  const Tensor bias = coarse({c.weight[0]}, DType::Float32);
  const Tensor y = kernels::convolution(x, weight, bias, c.window);
  CHECK(y.dtype() == dtype);
  checkNear(y, kernels::convolution(exactOnCpu(x), exactOnCpu(weight), exactOnCpu(bias), c.window), dtype);

  const Tensor dy = coarse(y.sizes(), dtype);
  checkNear(kernels::convolutionBackwardData(dy, weight, c.input, c.window),
            kernels::convolutionBackwardData(exactOnCpu(dy), exactOnCpu(weight), c.input, c.window), dtype);
  const Tensor expected = exactOnCpu(weight);
  kernels::convolutionBackwardFilter(expected, exactOnCpu(x), exactOnCpu(dy), c.window, 0.5);
  kernels::convolutionBackwardFilter(weight, x, dy, c.window, 0.5);
  checkNear(weight, expected, dtype);
}

struct AttentionCase {
  const char* name;
  Shape query;
  Shape key;
  kernels::AttentionOptions options;
  bool onCudnn = true;
};

inline std::vector<AttentionCase> attentionCases() {
  const Shape square{1, 2, 32, 8};
  const auto flags = [](const Shape& sizes) { return (rand(sizes) > 0.6).to(device()); };
  // The first sample starts with padding, so its first queries see nothing.
  const Tensor padding = flags({2, 32});
  padding[0].narrow(0, 0, 3).fill(1);
  const Tensor hidden = flags({32, 32});
  hidden[5].fill(1);
  const Tensor added = coarse({2, 32, 32}, DType::Float32);
  added[0][3].fill(-kInfinity);
  added[1][4].fill(-1024);
  added[1][6].narrow(0, 0, 20).fill(-1e9);
  return {{"plain", {2, 1, 33, 8}, {2, 1, 5, 8}, {}},
          {"causal", square, square, {.causal = true}},
          {"after a cache", {1, 1, 32, 16}, {1, 1, 40, 16}, {.causal = true, .offset = 8}},
          {"fewer key heads", {1, 4, 32, 8}, {1, 2, 9, 8}, {}},
          {"padding", {2, 1, 32, 8}, {2, 1, 32, 8}, {.causal = true, .padding = padding}},
          {"a mask of integers", square, square, {.mask = hidden}},
          {"a mask of floats", square, square, {.mask = added}},
          {"an odd size", {1, 1, 32, 5}, {1, 1, 7, 5}, {}, false},
          {"dropout", {1, 1, 32, 8}, {1, 1, 9, 8}, {.dropout = 0.25}, false}};
}

/// Both passes, with a step's heads side by side as a layer has them.
inline void checkAttentionCase(const AttentionCase& c, DType dtype = DType::BFloat16, bool ofMask = false) {
  INFO(c.name);
  const auto byHeads = [&](const Shape& n) { return coarse({n[0], n[2], n[1], n[3]}, dtype).transpose(1, 2); };
  const kernels::AttentionOperands x{byHeads(c.query), byHeads(c.key), byHeads(c.key)};
  const kernels::AttentionOperands dx{byHeads(c.query), byHeads(c.key), byHeads(c.key)};
  const Tensor dy = byHeads(c.query);
  Generator generator(7);
  const kernels::AttentionPass pass = kernels::attend(x, c.options, generator);
  const Tensor gradMask = kernels::attendBackward(dx, dy, x, c.options, pass, ofMask);

  const kernels::AttentionOperands exact{exactOnCpu(x.query), exactOnCpu(x.key), exactOnCpu(x.value)};
  const kernels::AttentionOperands expected{emptyLike(exact.query), emptyLike(exact.key), emptyLike(exact.value)};
  kernels::AttentionOptions options = c.options;
  options.padding = exactOnCpu(options.padding);
  options.mask = exactOnCpu(options.mask);
  Generator again(7);
  const kernels::AttentionPass exactPass = kernels::attend(exact, options, again);
  const Tensor exactGradMask = kernels::attendBackward(expected, exactOnCpu(dy), exact, options, exactPass, ofMask);
  checkNear(pass.output, exactPass.output, dtype);
  checkNear(dx.query, expected.query, dtype);
  checkNear(dx.key, expected.key, dtype);
  checkNear(dx.value, expected.value, dtype);
  if (ofMask) checkNear(gradMask, exactGradMask, dtype);
}

inline nn::Value valueOn(const nn::Value& x, Device to, DType dtype) {
  if (!x.isTable()) return x.tensor().to(to).to(isFloating(x.tensor().dtype()) ? dtype : x.tensor().dtype());
  nn::Table table;
  for (int64_t i = 0; i < static_cast<int64_t>(x.size()); ++i) table.push_back(valueOn(x[i], to, dtype));
  return table;
}

inline void checkValuesNear(const nn::Value& found, const nn::Value& expected) {
  if (!expected.isTable()) return checkNear(found, expected, DType::Float32);
  for (int64_t i = 0; i < static_cast<int64_t>(expected.size()); ++i) checkValuesNear(found[i], expected[i]);
}

/// A Float32 module and its input, both on the CPU. It goes back twice through one pass.
inline void checkModuleOnDevice(nn::Module& module, const nn::Value& input) {
  const nn::ModulePtr exact = module.clone();
  exact->to(DType::Float64);
  module.to(device());
  const nn::Value x = valueOn(input, device(), DType::Float32);
  const nn::Value exactX = valueOn(input, Device::cpu(), DType::Float64);
  const nn::Value y = exact->forward(exactX);
  checkValuesNear(module.forward(x), y);
  const nn::Value dy = valueOn(y, device(), DType::Float32);
  checkValuesNear(module.backwardInput(x, dy), exact->backwardInput(exactX, y));
  for (const double scale : {0.5, 2.0})
    checkValuesNear(module.backward(x, dy, scale), exact->backward(exactX, y, scale));
  const TensorMap gradients = module.gradDict();
  for (const auto& [name, expected] : exact->gradDict()) checkNear(gradients.at(name), expected, DType::Float32);
}

}  // namespace test
