#include "arithmetic.h"

#include <wick/nn.h>

#include <cblas.h>

namespace bench {

using namespace wick;

namespace {

/// The elements of its matrices, over all the layers of a stack.
int64_t weightCount(nn::Module& module) {
  int64_t count = 0;
  for (const Tensor& parameter : module.parameters().first) count += parameter.dim() == 2 ? parameter.nElement() : 0;
  return count;
}

}  // namespace

MultiplyAdds multiplyAdds(const nn::Module& net, const nn::Value& input) {
  const nn::ModulePtr copy = net.clone();
  copy->keepOutputs();
  copy->forward(input);
  MultiplyAdds count;
  for (nn::Module* module : copy->listModules()) {
    // For each element of the output: those on the layer's input, and the others.
    int64_t onInput = 0;
    int64_t others = 0;
    if (const auto* linear = dynamic_cast<nn::Linear*>(module)) onInput = linear->inputSize;
    if (const auto* filters = dynamic_cast<nn::Convolution*>(module)) onInput = filters->weight[0].nElement();
    if (const auto* local = dynamic_cast<nn::LocallyConnected*>(module)) onInput = local->weight[0][0][0].nElement();
    if (const auto* lltm = dynamic_cast<nn::SeqLLTM*>(module))
      std::tie(onInput, others) = std::pair(3 * lltm->inputSize, 3 * lltm->stateSize);
    if (const auto* lstm = dynamic_cast<nn::SeqLSTM*>(module))
      std::tie(onInput, others) =
          std::pair(4 * lstm->inputSize, weightCount(*module) / lstm->stateSize - 4 * lstm->inputSize);
    if (const auto* heads = dynamic_cast<nn::MultiheadAttention*>(module))
      others = 3 * heads->size + 2 * module->output().size(1);
    if (dynamic_cast<nn::MatMul*>(module) != nullptr) others = input[0].size(-1);
    if (onInput + others == 0) continue;
    const auto elements = static_cast<double>(module->output().tensor().nElement());
    if (count.all == 0) count.ofInput = elements * static_cast<double>(onInput);
    count.all += elements * static_cast<double>(onInput + others);
  }
  return count;
}

std::function<void()> largeSgemm() {
  openblas_set_num_threads(1);
  return [matrices = rand({3, kSgemmSide, kSgemmSide})] {
    constexpr int n = kSgemmSide;
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, matrices[0].data<float>(), n,
                matrices[1].data<float>(), n, 0, matrices[2].data<float>(), n);
  };
}

}  // namespace bench
