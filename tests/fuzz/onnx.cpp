// Imports each input as an ONNX model. What is accepted is described and built again, and run on small inputs.
#include "input.h"

#include <wick/detail/placeholders.h>
#include <wick/nn/model.h>
#include <wick/nn/onnx.h>

using namespace wick;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  fuzz::attempt([&] {
    const nn::ModulePtr net = nn::importOnnx(fuzz::fileWith(data, size));
    nn::build(nn::describe(*net));

    // A sound graph may ask for any amount of memory.
    const wick::detail::PlaceholderScope scope({1 << 22, UINT64_MAX, "that is enough for fuzzing"});
    nn::Table inputs;
    for (nn::OnnxInput& input : nn::onnxInputs(*net)) {
      for (int64_t& length : input.sizes) length = length < 0 ? 2 : length;
      inputs.push_back(ones(input.sizes, input.dtype));
    }
    const nn::Value input = inputs.size() == 1 ? inputs[0] : nn::Value(inputs);
    net->backward(input, net->forward(input));
  });
  return 0;
}
