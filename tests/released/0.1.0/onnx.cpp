// Written by make_program.py from a release's headers. Do not edit it.
#include "../any.h"

#include <wick/nn/onnx.h>

namespace released {

void use_nn_FreeDim() {
  refer<int64_t>(any<wick::nn::FreeDim&>().dim);
  refer<std::string>(any<wick::nn::FreeDim&>().name);
  refer<int64_t>(any<wick::nn::FreeDim&>().tensor);
  (void)wick::nn::FreeDim{any<int64_t>(), any<std::string>(), any<int64_t>()};
  (void)wick::nn::FreeDim{.dim = any<int64_t>(), .name = any<std::string>(), .tensor = any<int64_t>()};
}

void use_nn_OnnxAttribute() {
  refer<std::string>(any<wick::nn::OnnxAttribute&>().name);
  refer<std::variant<int64_t, double, std::string, wick::Shape>>(any<wick::nn::OnnxAttribute&>().value);
  (void)wick::nn::OnnxAttribute{any<std::string>(), any<std::variant<int64_t, double, std::string, wick::Shape>>()};
  (void)wick::nn::OnnxAttribute{.name = any<std::string>(), .value = any<std::variant<int64_t, double, std::string, wick::Shape>>()};
}

void use_nn_OnnxBuilder() {
  take<std::string>(any<wick::nn::OnnxBuilder&>().node(any<std::string_view>(), any<const std::vector<std::string> &>(), any<const std::vector<wick::nn::OnnxAttribute> &>()));
  take<std::string>(any<wick::nn::OnnxBuilder&>().node(any<std::string_view>(), any<const std::vector<std::string> &>()));
  take<std::string>(any<wick::nn::OnnxBuilder&>().constant(any<const wick::Tensor &>()));
}

struct Of_nn_OnnxBuilder : wick::nn::OnnxBuilder {
  std::string node(std::string_view, const std::vector<std::string> &, const std::vector<wick::nn::OnnxAttribute> &) override { std::abort(); }
  std::string constant(const wick::Tensor &) override { std::abort(); }
  // Abstract, with only these methods left to write: 2.
  static void isComplete() { static_assert(!std::is_abstract_v<Of_nn_OnnxBuilder>); }
};

void use_nn_OnnxOptions() {
  refer<std::vector<wick::nn::FreeDim>>(any<wick::nn::OnnxOptions&>().freeDims);
  refer<std::function<std::vector<std::string> (const wick::nn::Module &, const std::vector<std::string> &, wick::nn::OnnxBuilder &)>>(any<wick::nn::OnnxOptions&>().rule);
  (void)wick::nn::OnnxOptions{any<std::vector<wick::nn::FreeDim>>(), any<std::function<std::vector<std::string> (const wick::nn::Module &, const std::vector<std::string> &, wick::nn::OnnxBuilder &)>>()};
  (void)wick::nn::OnnxOptions{.freeDims = any<std::vector<wick::nn::FreeDim>>(), .rule = any<std::function<std::vector<std::string> (const wick::nn::Module &, const std::vector<std::string> &, wick::nn::OnnxBuilder &)>>()};
}

void use_nn_onnx_8() {
  refer<std::function<std::vector<std::string> (const wick::nn::Module &, const std::vector<std::string> &, wick::nn::OnnxBuilder &)>>(any<wick::nn::OnnxRule&>());
  wick::nn::exportOnnx(any<const wick::nn::Module &>(), any<const wick::nn::Value &>(), any<const std::filesystem::path &>(), any<const wick::nn::OnnxOptions &>());
  wick::nn::exportOnnx(any<const wick::nn::Module &>(), any<const wick::nn::Value &>(), any<const std::filesystem::path &>());
}

}
