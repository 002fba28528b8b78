// Written by make_program.py from a release's headers. Do not edit it.
#include "../any.h"

#include <wick/kernels.h>
#include <wick/kernels/activation.h>
#include <wick/kernels/attention.h>
#include <wick/kernels/batch_norm.h>
#include <wick/kernels/class_loss.h>
#include <wick/kernels/convolution.h>
#include <wick/kernels/lltm.h>
#include <wick/kernels/locally_connected.h>
#include <wick/kernels/pooling.h>
#include <wick/kernels/recurrence.h>
#include <wick/kernels/resample.h>
#include <wick/kernels/row_norm.h>
#include <wick/kernels/updates.h>
#include <wick/kernels/window.h>
#include <wick/tensor.h>
#include <wick/tensor/arithmetic.h>
#include <wick/tensor/cached_allocator.h>
#include <wick/tensor/device.h>
#include <wick/tensor/dtype.h>
#include <wick/tensor/error.h>
#include <wick/tensor/factories.h>
#include <wick/tensor/files.h>
#include <wick/tensor/indexing.h>
#include <wick/tensor/machine.h>
#include <wick/tensor/matmul.h>
#include <wick/tensor/random.h>
#include <wick/tensor/reductions.h>
#include <wick/tensor/runtime.h>
#include <wick/tensor/shape.h>
#include <wick/tensor/tensor.h>

namespace released {

void use_Device() {
  (void)wick::Device();
  take<wick::Device>(wick::Device::cpu());
  take<wick::Device>(wick::Device::cuda(any<int>()));
  take<wick::Device>(wick::Device::cuda());
  take<wick::Device>(wick::Device::parse(any<std::string_view>()));
  take<bool>(any<wick::Device const&>().isCpu());
  take<bool>(any<wick::Device const&>().isCuda());
  take<int>(any<wick::Device const&>().index());
  take<bool>(operator==(any<wick::Device>(), any<wick::Device>()));
}

void use_tensor_device_7() {
  take<std::string>(wick::toText(any<wick::Device>()));
  take<std::basic_ostream<char> &>(wick::operator<<(any<std::basic_ostream<char> &>(), any<wick::Device>()));
}

void use_tensor_dtype_9() {
  static_assert(static_cast<int>(wick::DType::Float32) == 0);
  static_assert(static_cast<int>(wick::DType::Float64) == 1);
  static_assert(static_cast<int>(wick::DType::Float16) == 2);
  static_assert(static_cast<int>(wick::DType::BFloat16) == 3);
  static_assert(static_cast<int>(wick::DType::Int64) == 4);
  static_assert(static_cast<int>(wick::DType::Int32) == 5);
  static_assert(static_cast<int>(wick::DType::UInt8) == 6);
  take<uint64_t>(wick::elementSize(any<wick::DType>()));
  take<bool>(wick::isFloating(any<wick::DType>()));
  take<std::string>(wick::toText(any<wick::DType>()));
  take<std::basic_ostream<char> &>(wick::operator<<(any<std::basic_ostream<char> &>(), any<wick::DType>()));
}

void use_Error() {
  refer<std::runtime_error>(any<wick::Error&>());
}

void use_Shape() {
  refer<int64_t>(any<wick::Shape::value_type&>());
  take<const int>(wick::Shape::kMaxRank);
  (void)wick::Shape();
  (void)wick::Shape(any<std::initializer_list<int64_t>>());
  take<wick::Shape>({any<std::initializer_list<int64_t>>()});
  (void)wick::Shape(any<const std::vector<int64_t> &>());
  take<wick::Shape>({any<const std::vector<int64_t> &>()});
  (void)wick::Shape(any<std::span<const int64_t>>());
  take<wick::Shape>({any<std::span<const int64_t>>()});
  take<std::vector<int64_t>>(any<wick::Shape const&>().operator std::vector<int64_t>());
  take<uint64_t>(any<wick::Shape const&>().size());
  take<int64_t>(any<wick::Shape const&>().rank());
  take<bool>(any<wick::Shape const&>().empty());
  take<int64_t>(any<wick::Shape const&>().operator[](any<int64_t>()));
  take<int64_t &>(any<wick::Shape&>().operator[](any<int64_t>()));
  take<int64_t>(any<wick::Shape const&>().back());
  take<int64_t &>(any<wick::Shape&>().back());
  take<const int64_t *>(any<wick::Shape const&>().data());
  take<const int64_t *>(any<wick::Shape const&>().begin());
  take<const int64_t *>(any<wick::Shape const&>().end());
  take<int64_t *>(any<wick::Shape&>().begin());
  take<int64_t *>(any<wick::Shape&>().end());
  any<wick::Shape&>().push_back(any<int64_t>());
  any<wick::Shape&>().insert(any<int64_t>(), any<int64_t>());
  any<wick::Shape&>().erase(any<int64_t>());
  take<int64_t>(any<wick::Shape const&>().nElement());
  take<bool>(operator==(any<const wick::Shape &>(), any<const wick::Shape &>()));
}

void use_tensor_shape_12() {
  take<wick::Shape>(wick::broadcastShapes(any<const wick::Shape &>(), any<const wick::Shape &>()));
  take<bool>(wick::broadcastsTo(any<const wick::Shape &>(), any<const wick::Shape &>()));
  take<std::string>(wick::toText(any<const wick::Shape &>()));
  take<std::basic_ostream<char> &>(wick::operator<<(any<std::basic_ostream<char> &>(), any<const wick::Shape &>()));
}

void use_Tensor() {
  (void)wick::Tensor();
  (void)wick::Tensor(any<const wick::Tensor &>());
  take<wick::Tensor>({any<const wick::Tensor &>()});
  (void)wick::Tensor(any<wick::Tensor &&>());
  take<wick::Tensor>({any<wick::Tensor &&>()});
  take<wick::Tensor &>(any<wick::Tensor&>().operator=(any<const wick::Tensor &>()));
  take<wick::Tensor &>(any<wick::Tensor&>().operator=(any<wick::Tensor &&>()));
  take<bool>(any<wick::Tensor const&>().defined());
  take<int64_t>(any<wick::Tensor const&>().dim());
  take<int64_t>(any<wick::Tensor const&>().size(any<int64_t>()));
  take<int64_t>(any<wick::Tensor const&>().stride(any<int64_t>()));
  take<const wick::Shape &>(any<wick::Tensor const&>().sizes());
  take<wick::Shape>(any<wick::Tensor&&>().sizes());
  take<const wick::Shape &>(any<wick::Tensor const&>().strides());
  take<wick::Shape>(any<wick::Tensor&&>().strides());
  take<int64_t>(any<wick::Tensor const&>().storageOffset());
  take<int64_t>(any<wick::Tensor const&>().nElement());
  take<wick::DType>(any<wick::Tensor const&>().dtype());
  take<wick::Device>(any<wick::Tensor const&>().device());
  take<int64_t>(any<wick::Tensor const&>().wrapDim(any<int64_t>()));
  take<bool>(any<wick::Tensor const&>().isContiguous());
  take<bool>(any<wick::Tensor const&>().isSetTo(any<const wick::Tensor &>()));
  take<bool>(any<wick::Tensor const&>().sharesStorage(any<const wick::Tensor &>()));
  take<wick::Tensor>(any<wick::Tensor const&>().view(any<const wick::Shape &>()));
  take<wick::Tensor>(any<wick::Tensor const&>().narrow(any<int64_t>(), any<int64_t>(), any<int64_t>()));
  take<wick::Tensor>(any<wick::Tensor const&>().select(any<int64_t>(), any<int64_t>()));
  take<wick::Tensor>(any<wick::Tensor const&>().operator[](any<int64_t>()));
  take<wick::Tensor>(any<wick::Tensor const&>().transpose(any<int64_t>(), any<int64_t>()));
  take<wick::Tensor>(any<wick::Tensor const&>().t());
  take<wick::Tensor>(any<wick::Tensor const&>().permute(any<const wick::Shape &>()));
  take<wick::Tensor>(any<wick::Tensor const&>().expand(any<const wick::Shape &>()));
  take<wick::Tensor>(any<wick::Tensor const&>().squeeze(any<int64_t>()));
  take<wick::Tensor>(any<wick::Tensor const&>().unsqueeze(any<int64_t>()));
  take<wick::Tensor>(any<wick::Tensor const&>().asStrided(any<const wick::Shape &>(), any<const wick::Shape &>(), any<int64_t>()));
  take<wick::Tensor>(any<wick::Tensor const&>().reshape(any<const wick::Shape &>()));
  take<wick::Tensor>(any<wick::Tensor const&>().contiguous());
  take<wick::Tensor>(any<wick::Tensor const&>().to(any<wick::DType>()));
  take<wick::Tensor>(any<wick::Tensor const&>().to(any<wick::Device>()));
  take<wick::Tensor>(any<wick::Tensor const&>().clone());
  take<const wick::Tensor &>(any<wick::Tensor const&>().copy(any<const wick::Tensor &>()));
  take<const wick::Tensor &>(any<wick::Tensor const&>().fill(any<double>()));
  take<const wick::Tensor &>(any<wick::Tensor const&>().zero());
  take<const wick::Tensor &>(any<wick::Tensor const&>().add(any<const wick::Tensor &>(), any<double>()));
  take<const wick::Tensor &>(any<wick::Tensor const&>().add(any<const wick::Tensor &>()));
  take<const wick::Tensor &>(any<wick::Tensor const&>().operator+=(any<const wick::Tensor &>()));
  take<const wick::Tensor &>(any<wick::Tensor const&>().operator-=(any<const wick::Tensor &>()));
  take<const wick::Tensor &>(any<wick::Tensor const&>().operator*=(any<const wick::Tensor &>()));
  take<const wick::Tensor &>(any<wick::Tensor const&>().operator/=(any<const wick::Tensor &>()));
  take<const wick::Tensor &>(any<wick::Tensor const&>().operator+=(any<double>()));
  take<const wick::Tensor &>(any<wick::Tensor const&>().operator-=(any<double>()));
  take<const wick::Tensor &>(any<wick::Tensor const&>().operator*=(any<double>()));
  take<const wick::Tensor &>(any<wick::Tensor const&>().operator/=(any<double>()));
  take<double>(any<wick::Tensor const&>().item());
  take<double>(any<wick::Tensor const&>().at(any<const wick::Shape &>()));
}

void use_tensor_tensor_8() {
  take<std::basic_ostream<char> &>(wick::operator<<(any<std::basic_ostream<char> &>(), any<const wick::Tensor &>()));
}

void use_tensor_factories_6() {
  take<wick::Tensor>(wick::empty(any<const wick::Shape &>(), any<wick::DType>(), any<wick::Device>()));
  take<wick::Tensor>(wick::empty(any<const wick::Shape &>(), any<wick::DType>()));
  take<wick::Tensor>(wick::empty(any<const wick::Shape &>()));
  take<wick::Tensor>(wick::zeros(any<const wick::Shape &>(), any<wick::DType>(), any<wick::Device>()));
  take<wick::Tensor>(wick::zeros(any<const wick::Shape &>(), any<wick::DType>()));
  take<wick::Tensor>(wick::zeros(any<const wick::Shape &>()));
  take<wick::Tensor>(wick::ones(any<const wick::Shape &>(), any<wick::DType>(), any<wick::Device>()));
  take<wick::Tensor>(wick::ones(any<const wick::Shape &>(), any<wick::DType>()));
  take<wick::Tensor>(wick::ones(any<const wick::Shape &>()));
  take<wick::Tensor>(wick::full(any<const wick::Shape &>(), any<double>(), any<wick::DType>(), any<wick::Device>()));
  take<wick::Tensor>(wick::full(any<const wick::Shape &>(), any<double>(), any<wick::DType>()));
  take<wick::Tensor>(wick::full(any<const wick::Shape &>(), any<double>()));
  take<wick::Tensor>(wick::eye(any<int64_t>(), any<wick::DType>(), any<wick::Device>()));
  take<wick::Tensor>(wick::eye(any<int64_t>(), any<wick::DType>()));
  take<wick::Tensor>(wick::eye(any<int64_t>()));
  take<wick::Tensor>(wick::emptyLike(any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::zerosLike(any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::onesLike(any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::arange(any<double>(), any<double>(), any<double>(), any<wick::DType>(), any<wick::Device>()));
  take<wick::Tensor>(wick::arange(any<double>(), any<double>(), any<double>(), any<wick::DType>()));
  take<wick::Tensor>(wick::arange(any<double>(), any<double>(), any<double>()));
  take<wick::Tensor>(wick::arange(any<double>(), any<double>(), any<wick::DType>(), any<wick::Device>()));
  take<wick::Tensor>(wick::arange(any<double>(), any<double>(), any<wick::DType>()));
  take<wick::Tensor>(wick::arange(any<double>(), any<double>()));
  take<wick::Tensor>(wick::arange(any<double>(), any<wick::DType>(), any<wick::Device>()));
  take<wick::Tensor>(wick::arange(any<double>(), any<wick::DType>()));
  take<wick::Tensor>(wick::arange(any<double>()));
  take<wick::Tensor>(wick::fromBlob(any<void *>(), any<wick::DType>(), any<const wick::Shape &>(), any<const wick::Shape &>()));
  take<wick::Tensor>(wick::fromBlob(any<void *>(), any<wick::DType>(), any<const wick::Shape &>()));
  take<wick::Tensor>(wick::fromData(any<const void *>(), any<uint64_t>(), any<wick::DType>(), any<const wick::Shape &>()));
}

void use_Generator() {
  (void)wick::Generator(any<uint64_t>(), any<uint64_t>());
  (void)wick::Generator(any<uint64_t>());
  (void)wick::Generator();
  take<uint64_t>(any<wick::Generator const&>().seed());
  take<uint64_t>(any<wick::Generator const&>().position());
  take<uint64_t>(any<wick::Generator&>().advance(any<uint64_t>()));
  take<uint64_t>(any<wick::Generator&>().next());
}

void use_tensor_random_5() {
  take<wick::Generator &>(wick::defaultGenerator());
  wick::manualSeed(any<uint64_t>());
  take<wick::Tensor>(wick::rand(any<const wick::Shape &>(), any<wick::DType>(), any<wick::Device>(), any<wick::Generator &>()));
  take<wick::Tensor>(wick::rand(any<const wick::Shape &>(), any<wick::DType>(), any<wick::Device>()));
  take<wick::Tensor>(wick::rand(any<const wick::Shape &>(), any<wick::DType>()));
  take<wick::Tensor>(wick::rand(any<const wick::Shape &>()));
  take<wick::Tensor>(wick::randn(any<const wick::Shape &>(), any<wick::DType>(), any<wick::Device>(), any<wick::Generator &>()));
  take<wick::Tensor>(wick::randn(any<const wick::Shape &>(), any<wick::DType>(), any<wick::Device>()));
  take<wick::Tensor>(wick::randn(any<const wick::Shape &>(), any<wick::DType>()));
  take<wick::Tensor>(wick::randn(any<const wick::Shape &>()));
  take<wick::Tensor>(wick::randint(any<int64_t>(), any<int64_t>(), any<const wick::Shape &>(), any<wick::Device>(), any<wick::Generator &>()));
  take<wick::Tensor>(wick::randint(any<int64_t>(), any<int64_t>(), any<const wick::Shape &>(), any<wick::Device>()));
  take<wick::Tensor>(wick::randint(any<int64_t>(), any<int64_t>(), any<const wick::Shape &>()));
  take<wick::Tensor>(wick::randperm(any<int64_t>(), any<wick::Generator &>()));
  take<wick::Tensor>(wick::randperm(any<int64_t>()));
  wick::fillUniform(any<const wick::Tensor &>(), any<double>(), any<double>(), any<wick::Generator &>());
  wick::fillUniform(any<const wick::Tensor &>(), any<double>(), any<double>());
  wick::fillNormal(any<const wick::Tensor &>(), any<double>(), any<double>(), any<wick::Generator &>());
  wick::fillNormal(any<const wick::Tensor &>(), any<double>(), any<double>());
  wick::fillBernoulli(any<const wick::Tensor &>(), any<double>(), any<double>(), any<wick::Generator &>());
  wick::fillBernoulli(any<const wick::Tensor &>(), any<double>(), any<double>());
  wick::fillBernoulli(any<const wick::Tensor &>(), any<double>());
  take<wick::Tensor>(wick::multinomial(any<const wick::Tensor &>(), any<int64_t>(), any<bool>(), any<wick::Generator &>()));
  take<wick::Tensor>(wick::multinomial(any<const wick::Tensor &>(), any<int64_t>(), any<bool>()));
  take<wick::Tensor>(wick::multinomial(any<const wick::Tensor &>(), any<int64_t>()));
  take<wick::Tensor>(wick::multinomial(any<const wick::Tensor &>()));
}

void use_kernels_Curve() {
  static_assert(static_cast<int>(wick::kernels::Curve::Kind::ELU) == 0);
  static_assert(static_cast<int>(wick::kernels::Curve::Kind::LeakyReLU) == 1);
  static_assert(static_cast<int>(wick::kernels::Curve::Kind::Threshold) == 2);
  static_assert(static_cast<int>(wick::kernels::Curve::Kind::HardTanh) == 3);
  static_assert(static_cast<int>(wick::kernels::Curve::Kind::HardShrink) == 4);
  static_assert(static_cast<int>(wick::kernels::Curve::Kind::SoftShrink) == 5);
  static_assert(static_cast<int>(wick::kernels::Curve::Kind::TanhShrink) == 6);
  static_assert(static_cast<int>(wick::kernels::Curve::Kind::SoftPlus) == 7);
  static_assert(static_cast<int>(wick::kernels::Curve::Kind::SoftSign) == 8);
  static_assert(static_cast<int>(wick::kernels::Curve::Kind::GELU) == 9);
  static_assert(static_cast<int>(wick::kernels::Curve::Kind::TanhGELU) == 10);
  static_assert(static_cast<int>(wick::kernels::Curve::Kind::SiLU) == 11);
  refer<wick::kernels::Curve::Kind>(any<wick::kernels::Curve&>().kind);
  refer<double>(any<wick::kernels::Curve&>().a);
  refer<double>(any<wick::kernels::Curve&>().b);
  (void)wick::kernels::Curve{any<wick::kernels::Curve::Kind>(), any<double>(), any<double>()};
  (void)wick::kernels::Curve{.kind = any<wick::kernels::Curve::Kind>(), .a = any<double>(), .b = any<double>()};
}

void use_kernels_activation_6() {
  take<wick::Tensor>(wick::kernels::reluBackward(any<const wick::Tensor &>(), any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::kernels::tanhBackward(any<const wick::Tensor &>(), any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::kernels::sigmoidBackward(any<const wick::Tensor &>(), any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::kernels::softmaxBackward(any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<int64_t>()));
  take<wick::Tensor>(wick::kernels::softmaxBackward(any<const wick::Tensor &>(), any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::kernels::logSoftmaxBackward(any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<int64_t>()));
  take<wick::Tensor>(wick::kernels::logSoftmaxBackward(any<const wick::Tensor &>(), any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::kernels::activate(any<const wick::Tensor &>(), any<const wick::kernels::Curve &>()));
  take<wick::Tensor>(wick::kernels::activateBackward(any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::kernels::Curve &>()));
  take<wick::Tensor>(wick::kernels::rectify(any<const wick::Tensor &>(), any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::kernels::rectifyBackward(any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::Tensor &>()));
}

void use_kernels_AttentionOperands() {
  refer<wick::Tensor>(any<wick::kernels::AttentionOperands&>().query);
  refer<wick::Tensor>(any<wick::kernels::AttentionOperands&>().key);
  refer<wick::Tensor>(any<wick::kernels::AttentionOperands&>().value);
  (void)wick::kernels::AttentionOperands{any<wick::Tensor>(), any<wick::Tensor>(), any<wick::Tensor>()};
  (void)wick::kernels::AttentionOperands{.query = any<wick::Tensor>(), .key = any<wick::Tensor>(), .value = any<wick::Tensor>()};
}

void use_kernels_Attended() {
  refer<wick::Tensor>(any<wick::kernels::Attended&>().output);
  refer<wick::Tensor>(any<wick::kernels::Attended&>().probabilities);
  (void)wick::kernels::Attended{any<wick::Tensor>(), any<wick::Tensor>()};
  (void)wick::kernels::Attended{.output = any<wick::Tensor>(), .probabilities = any<wick::Tensor>()};
}

void use_kernels_attention_6() {
  take<wick::kernels::Attended>(wick::kernels::attention(any<const wick::kernels::AttentionOperands &>(), any<const wick::Tensor &>(), any<const wick::Tensor &>()));
  wick::kernels::attentionBackward(any<const wick::kernels::AttentionOperands &>(), any<const wick::Tensor &>(), any<const wick::kernels::AttentionOperands &>(), any<const wick::Tensor &>(), any<const wick::Tensor &>());
}

void use_kernels_Moments() {
  refer<wick::Tensor>(any<wick::kernels::Moments&>().mean);
  refer<wick::Tensor>(any<wick::kernels::Moments&>().variance);
  (void)wick::kernels::Moments{any<wick::Tensor>(), any<wick::Tensor>()};
  (void)wick::kernels::Moments{.mean = any<wick::Tensor>(), .variance = any<wick::Tensor>()};
}

void use_kernels_BatchNormGradients() {
  refer<wick::Tensor>(any<wick::kernels::BatchNormGradients&>().gradInput);
  refer<wick::Tensor>(any<wick::kernels::BatchNormGradients&>().gradWeight);
  refer<wick::Tensor>(any<wick::kernels::BatchNormGradients&>().gradBias);
  (void)wick::kernels::BatchNormGradients{any<wick::Tensor>(), any<wick::Tensor>(), any<wick::Tensor>()};
  (void)wick::kernels::BatchNormGradients{.gradInput = any<wick::Tensor>(), .gradWeight = any<wick::Tensor>(), .gradBias = any<wick::Tensor>()};
}

void use_kernels_batch_norm_6() {
  take<wick::kernels::Moments>(wick::kernels::planeMoments(any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::kernels::batchNorm(any<const wick::Tensor &>(), any<const wick::kernels::Moments &>(), any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<double>(), any<bool>()));
  take<wick::Tensor>(wick::kernels::batchNorm(any<const wick::Tensor &>(), any<const wick::kernels::Moments &>(), any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<double>()));
  take<wick::kernels::BatchNormGradients>(wick::kernels::batchNormBackward(any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::kernels::Moments &>(), any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<double>(), any<bool>(), any<bool>()));
}

void use_kernels_ClassLossOptions() {
  refer<bool>(any<wick::kernels::ClassLossOptions&>().logits);
  refer<wick::Tensor>(any<wick::kernels::ClassLossOptions&>().weights);
  refer<bool>(any<wick::kernels::ClassLossOptions&>().average);
  refer<int64_t>(any<wick::kernels::ClassLossOptions&>().ignored);
  refer<double>(any<wick::kernels::ClassLossOptions&>().smoothing);
  (void)wick::kernels::ClassLossOptions{any<bool>(), any<wick::Tensor>(), any<bool>(), any<int64_t>(), any<double>()};
  (void)wick::kernels::ClassLossOptions{.logits = any<bool>(), .weights = any<wick::Tensor>(), .average = any<bool>(), .ignored = any<int64_t>(), .smoothing = any<double>()};
}

void use_kernels_class_loss_6() {
  take<double>(wick::kernels::classLoss(any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::kernels::ClassLossOptions &>()));
  take<wick::Tensor>(wick::kernels::classLossBackward(any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::kernels::ClassLossOptions &>()));
}

void use_kernels_Window() {
  refer<wick::Shape>(any<wick::kernels::Window&>().size);
  refer<wick::Shape>(any<wick::kernels::Window&>().stride);
  refer<wick::Shape>(any<wick::kernels::Window&>().padding);
  refer<bool>(any<wick::kernels::Window&>().ceilMode);
  refer<wick::Shape>(any<wick::kernels::Window&>().dilation);
  take<int64_t>(any<wick::kernels::Window const&>().dilationAlong(any<int64_t>()));
  take<wick::Shape>(any<wick::kernels::Window const&>().placesIn(any<const wick::Shape &>()));
  (void)wick::kernels::Window{any<wick::Shape>(), any<wick::Shape>(), any<wick::Shape>(), any<bool>(), any<wick::Shape>()};
  (void)wick::kernels::Window{.size = any<wick::Shape>(), .stride = any<wick::Shape>(), .padding = any<wick::Shape>(), .ceilMode = any<bool>(), .dilation = any<wick::Shape>()};
}

void use_kernels_convolution_8() {
  take<wick::Tensor>(wick::kernels::convolution(any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::kernels::Window &>()));
  take<wick::Tensor>(wick::kernels::convolutionBackwardData(any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::Shape &>(), any<const wick::kernels::Window &>()));
  wick::kernels::convolutionBackwardFilter(any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::kernels::Window &>(), any<double>());
  wick::kernels::convolutionBackwardFilter(any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::kernels::Window &>());
}

void use_kernels_LLTMStep() {
  refer<wick::Tensor>(any<wick::kernels::LLTMStep&>().newH);
  refer<wick::Tensor>(any<wick::kernels::LLTMStep&>().newCell);
  refer<wick::Tensor>(any<wick::kernels::LLTMStep&>().inputGate);
  refer<wick::Tensor>(any<wick::kernels::LLTMStep&>().outputGate);
  refer<wick::Tensor>(any<wick::kernels::LLTMStep&>().candidate);
  refer<wick::Tensor>(any<wick::kernels::LLTMStep&>().joined);
  refer<wick::Tensor>(any<wick::kernels::LLTMStep&>().gateInputs);
  (void)wick::kernels::LLTMStep{any<wick::Tensor>(), any<wick::Tensor>(), any<wick::Tensor>(), any<wick::Tensor>(), any<wick::Tensor>(), any<wick::Tensor>(), any<wick::Tensor>()};
  (void)wick::kernels::LLTMStep{.newH = any<wick::Tensor>(), .newCell = any<wick::Tensor>(), .inputGate = any<wick::Tensor>(), .outputGate = any<wick::Tensor>(), .candidate = any<wick::Tensor>(), .joined = any<wick::Tensor>(), .gateInputs = any<wick::Tensor>()};
}

void use_kernels_LLTMGradients() {
  refer<wick::Tensor>(any<wick::kernels::LLTMGradients&>().gradOldH);
  refer<wick::Tensor>(any<wick::kernels::LLTMGradients&>().gradInput);
  refer<wick::Tensor>(any<wick::kernels::LLTMGradients&>().gradWeights);
  refer<wick::Tensor>(any<wick::kernels::LLTMGradients&>().gradBias);
  refer<wick::Tensor>(any<wick::kernels::LLTMGradients&>().gradOldCell);
  (void)wick::kernels::LLTMGradients{any<wick::Tensor>(), any<wick::Tensor>(), any<wick::Tensor>(), any<wick::Tensor>(), any<wick::Tensor>()};
  (void)wick::kernels::LLTMGradients{.gradOldH = any<wick::Tensor>(), .gradInput = any<wick::Tensor>(), .gradWeights = any<wick::Tensor>(), .gradBias = any<wick::Tensor>(), .gradOldCell = any<wick::Tensor>()};
}

void use_kernels_lltm_9() {
  take<wick::kernels::LLTMStep>(wick::kernels::lltmForward(any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::Tensor &>()));
  take<wick::kernels::LLTMGradients>(wick::kernels::lltmBackward(any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::kernels::LLTMStep &>(), any<const wick::Tensor &>()));
}

void use_kernels_LocallyConnectedWorkspace() {
  refer<uint64_t>(any<wick::kernels::LocallyConnectedWorkspace&>().forward);
  refer<uint64_t>(any<wick::kernels::LocallyConnectedWorkspace&>().backwardData);
  refer<uint64_t>(any<wick::kernels::LocallyConnectedWorkspace&>().backwardFilter);
  (void)wick::kernels::LocallyConnectedWorkspace{any<uint64_t>(), any<uint64_t>(), any<uint64_t>()};
  (void)wick::kernels::LocallyConnectedWorkspace{.forward = any<uint64_t>(), .backwardData = any<uint64_t>(), .backwardFilter = any<uint64_t>()};
}

void use_kernels_locally_connected_8() {
  take<wick::Tensor>(wick::kernels::locallyConnected(any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::kernels::Window &>()));
  take<wick::Tensor>(wick::kernels::locallyConnectedBackwardData(any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::Shape &>(), any<const wick::kernels::Window &>()));
  wick::kernels::locallyConnectedBackwardFilter(any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::kernels::Window &>(), any<double>());
  wick::kernels::locallyConnectedBackwardFilter(any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::kernels::Window &>());
  take<wick::kernels::LocallyConnectedWorkspace>(wick::kernels::locallyConnectedWorkspace(any<const wick::Shape &>(), any<const wick::Tensor &>(), any<const wick::kernels::Window &>()));
}

void use_kernels_MaxPooled() {
  refer<wick::Tensor>(any<wick::kernels::MaxPooled&>().output);
  refer<wick::Tensor>(any<wick::kernels::MaxPooled&>().choices);
  (void)wick::kernels::MaxPooled{any<wick::Tensor>(), any<wick::Tensor>()};
  (void)wick::kernels::MaxPooled{.output = any<wick::Tensor>(), .choices = any<wick::Tensor>()};
}

void use_kernels_pooling_7() {
  take<wick::kernels::MaxPooled>(wick::kernels::maxPool(any<const wick::Tensor &>(), any<const wick::kernels::Window &>()));
  take<wick::Tensor>(wick::kernels::maxPoolBackward(any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::Shape &>(), any<const wick::kernels::Window &>()));
}

void use_kernels_RecurrentWeights() {
  refer<wick::Tensor>(any<wick::kernels::RecurrentWeights&>().input);
  refer<wick::Tensor>(any<wick::kernels::RecurrentWeights&>().recurrent);
  refer<wick::Tensor>(any<wick::kernels::RecurrentWeights&>().bias);
  refer<wick::Tensor>(any<wick::kernels::RecurrentWeights&>().recurrentBias);
  (void)wick::kernels::RecurrentWeights{any<wick::Tensor>(), any<wick::Tensor>(), any<wick::Tensor>(), any<wick::Tensor>()};
  (void)wick::kernels::RecurrentWeights{.input = any<wick::Tensor>(), .recurrent = any<wick::Tensor>(), .bias = any<wick::Tensor>(), .recurrentBias = any<wick::Tensor>()};
}

void use_kernels_RecurrentSteps() {
  refer<wick::Tensor>(any<wick::kernels::RecurrentSteps&>().h);
  refer<wick::Tensor>(any<wick::kernels::RecurrentSteps&>().cell);
  refer<wick::Tensor>(any<wick::kernels::RecurrentSteps&>().gates);
  (void)wick::kernels::RecurrentSteps{any<wick::Tensor>(), any<wick::Tensor>(), any<wick::Tensor>()};
  (void)wick::kernels::RecurrentSteps{.h = any<wick::Tensor>(), .cell = any<wick::Tensor>(), .gates = any<wick::Tensor>()};
}

void use_kernels_RecurrentGradients() {
  refer<wick::Tensor>(any<wick::kernels::RecurrentGradients&>().ofInputProjections);
  refer<wick::Tensor>(any<wick::kernels::RecurrentGradients&>().ofStateProjections);
  refer<wick::Tensor>(any<wick::kernels::RecurrentGradients&>().ofFirstH);
  refer<wick::Tensor>(any<wick::kernels::RecurrentGradients&>().ofFirstCell);
  (void)wick::kernels::RecurrentGradients{any<wick::Tensor>(), any<wick::Tensor>(), any<wick::Tensor>(), any<wick::Tensor>()};
  (void)wick::kernels::RecurrentGradients{.ofInputProjections = any<wick::Tensor>(), .ofStateProjections = any<wick::Tensor>(), .ofFirstH = any<wick::Tensor>(), .ofFirstCell = any<wick::Tensor>()};
}

void use_kernels_recurrence_7() {
  static_assert(static_cast<int>(wick::kernels::Recurrence::LLTM) == 0);
  static_assert(static_cast<int>(wick::kernels::Recurrence::LSTM) == 1);
  static_assert(static_cast<int>(wick::kernels::Recurrence::GRU) == 2);
  take<wick::kernels::RecurrentSteps>(wick::kernels::recur(any<wick::kernels::Recurrence>(), any<const wick::Tensor &>(), any<const wick::kernels::RecurrentWeights &>(), any<const wick::Tensor &>(), any<const wick::Tensor &>()));
  take<wick::kernels::RecurrentGradients>(wick::kernels::recurBackward(any<wick::kernels::Recurrence>(), any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::kernels::RecurrentSteps &>(), any<const wick::Tensor &>()));
}

void use_kernels_ResampleTerm() {
  refer<int64_t>(any<wick::kernels::ResampleTerm&>().to);
  refer<int64_t>(any<wick::kernels::ResampleTerm&>().from);
  refer<double>(any<wick::kernels::ResampleTerm&>().weight);
  (void)wick::kernels::ResampleTerm{any<int64_t>(), any<int64_t>(), any<double>()};
  (void)wick::kernels::ResampleTerm{.to = any<int64_t>(), .from = any<int64_t>(), .weight = any<double>()};
}

void use_kernels_resample_7() {
  take<wick::Tensor>(wick::kernels::resample(any<const wick::Tensor &>(), any<int64_t>(), any<int64_t>(), any<std::span<const wick::kernels::ResampleTerm>>()));
}

void use_kernels_NormalizedRows() {
  refer<wick::Tensor>(any<wick::kernels::NormalizedRows&>().output);
  refer<wick::kernels::Moments>(any<wick::kernels::NormalizedRows&>().moments);
  (void)wick::kernels::NormalizedRows{any<wick::Tensor>(), any<wick::kernels::Moments>()};
  (void)wick::kernels::NormalizedRows{.output = any<wick::Tensor>(), .moments = any<wick::kernels::Moments>()};
}

void use_kernels_row_norm_6() {
  take<wick::kernels::NormalizedRows>(wick::kernels::rowNorm(any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<double>(), any<bool>()));
  take<wick::kernels::BatchNormGradients>(wick::kernels::rowNormBackward(any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::kernels::Moments &>(), any<const wick::Tensor &>(), any<double>()));
}

void use_kernels_SGDStep() {
  refer<double>(any<wick::kernels::SGDStep&>().learningRate);
  refer<double>(any<wick::kernels::SGDStep&>().momentum);
  refer<double>(any<wick::kernels::SGDStep&>().weightDecay);
  refer<bool>(any<wick::kernels::SGDStep&>().nesterov);
  (void)wick::kernels::SGDStep{any<double>(), any<double>(), any<double>(), any<bool>()};
  (void)wick::kernels::SGDStep{.learningRate = any<double>(), .momentum = any<double>(), .weightDecay = any<double>(), .nesterov = any<bool>()};
}

void use_kernels_AdamStep() {
  refer<double>(any<wick::kernels::AdamStep&>().learningRate);
  refer<double>(any<wick::kernels::AdamStep&>().beta1);
  refer<double>(any<wick::kernels::AdamStep&>().beta2);
  refer<double>(any<wick::kernels::AdamStep&>().epsilon);
  refer<double>(any<wick::kernels::AdamStep&>().weightDecay);
  refer<int64_t>(any<wick::kernels::AdamStep&>().number);
  refer<bool>(any<wick::kernels::AdamStep&>().decoupled);
  (void)wick::kernels::AdamStep{any<double>(), any<double>(), any<double>(), any<double>(), any<double>(), any<int64_t>(), any<bool>()};
  (void)wick::kernels::AdamStep{.learningRate = any<double>(), .beta1 = any<double>(), .beta2 = any<double>(), .epsilon = any<double>(), .weightDecay = any<double>(), .number = any<int64_t>(), .decoupled = any<bool>()};
}

void use_kernels_RMSpropStep() {
  refer<double>(any<wick::kernels::RMSpropStep&>().learningRate);
  refer<double>(any<wick::kernels::RMSpropStep&>().alpha);
  refer<double>(any<wick::kernels::RMSpropStep&>().epsilon);
  refer<double>(any<wick::kernels::RMSpropStep&>().weightDecay);
  refer<double>(any<wick::kernels::RMSpropStep&>().momentum);
  refer<bool>(any<wick::kernels::RMSpropStep&>().centered);
  (void)wick::kernels::RMSpropStep{any<double>(), any<double>(), any<double>(), any<double>(), any<double>(), any<bool>()};
  (void)wick::kernels::RMSpropStep{.learningRate = any<double>(), .alpha = any<double>(), .epsilon = any<double>(), .weightDecay = any<double>(), .momentum = any<double>(), .centered = any<bool>()};
}

void use_kernels_AdagradStep() {
  refer<double>(any<wick::kernels::AdagradStep&>().learningRate);
  refer<double>(any<wick::kernels::AdagradStep&>().epsilon);
  refer<double>(any<wick::kernels::AdagradStep&>().weightDecay);
  (void)wick::kernels::AdagradStep{any<double>(), any<double>(), any<double>()};
  (void)wick::kernels::AdagradStep{.learningRate = any<double>(), .epsilon = any<double>(), .weightDecay = any<double>()};
}

void use_kernels_AdadeltaStep() {
  refer<double>(any<wick::kernels::AdadeltaStep&>().learningRate);
  refer<double>(any<wick::kernels::AdadeltaStep&>().rho);
  refer<double>(any<wick::kernels::AdadeltaStep&>().epsilon);
  refer<double>(any<wick::kernels::AdadeltaStep&>().weightDecay);
  (void)wick::kernels::AdadeltaStep{any<double>(), any<double>(), any<double>(), any<double>()};
  (void)wick::kernels::AdadeltaStep{.learningRate = any<double>(), .rho = any<double>(), .epsilon = any<double>(), .weightDecay = any<double>()};
}

void use_kernels_updates_6() {
  wick::kernels::sgdUpdate(any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::kernels::SGDStep &>());
  wick::kernels::adamUpdate(any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::kernels::AdamStep &>());
  wick::kernels::rmspropUpdate(any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::kernels::RMSpropStep &>());
  wick::kernels::adagradUpdate(any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::kernels::AdagradStep &>());
  wick::kernels::adadeltaUpdate(any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::kernels::AdadeltaStep &>());
}

void use_NpzOptions() {
  refer<bool>(any<wick::NpzOptions&>().compressed);
  (void)wick::NpzOptions{any<bool>()};
  (void)wick::NpzOptions{.compressed = any<bool>()};
}

void use_tensor_files_8() {
  refer<std::map<std::string, wick::Tensor>>(any<wick::TensorMap&>());
  refer<std::map<std::string, std::string>>(any<wick::Metadata&>());
  take<std::map<std::string, wick::Tensor>>(wick::loadTensors(any<const std::filesystem::path &>()));
  take<std::map<std::string, wick::Tensor>>(wick::loadTensors(any<const std::filesystem::path &>(), any<std::map<std::string, std::string> &>()));
  wick::saveTensors(any<const std::map<std::string, wick::Tensor> &>(), any<const std::filesystem::path &>(), any<const std::map<std::string, std::string> &>());
  wick::saveTensors(any<const std::map<std::string, wick::Tensor> &>(), any<const std::filesystem::path &>());
  take<wick::Tensor>(wick::loadNpy(any<const std::filesystem::path &>()));
  take<std::map<std::string, wick::Tensor>>(wick::loadNpz(any<const std::filesystem::path &>()));
  wick::saveNpy(any<const wick::Tensor &>(), any<const std::filesystem::path &>());
  wick::saveNpz(any<const std::map<std::string, wick::Tensor> &>(), any<const std::filesystem::path &>(), any<const wick::NpzOptions &>());
  wick::saveNpz(any<const std::map<std::string, wick::Tensor> &>(), any<const std::filesystem::path &>());
  take<wick::Tensor>(wick::loadIdx(any<const std::filesystem::path &>()));
  take<std::string>(wick::loadText(any<const std::filesystem::path &>()));
}

void use_tensor_arithmetic_9() {
  take<wick::Tensor>(wick::operator+(any<const wick::Tensor &>(), any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::operator-(any<const wick::Tensor &>(), any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::operator*(any<const wick::Tensor &>(), any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::operator/(any<const wick::Tensor &>(), any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::operator+(any<const wick::Tensor &>(), any<double>()));
  take<wick::Tensor>(wick::operator*(any<const wick::Tensor &>(), any<double>()));
  take<wick::Tensor>(wick::operator/(any<const wick::Tensor &>(), any<double>()));
  take<wick::Tensor>(wick::operator-(any<double>(), any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::operator/(any<double>(), any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::operator-(any<const wick::Tensor &>(), any<double>()));
  take<wick::Tensor>(wick::operator+(any<double>(), any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::operator*(any<double>(), any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::operator-(any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::operator==(any<const wick::Tensor &>(), any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::operator!=(any<const wick::Tensor &>(), any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::operator<(any<const wick::Tensor &>(), any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::operator<=(any<const wick::Tensor &>(), any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::operator>(any<const wick::Tensor &>(), any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::operator>=(any<const wick::Tensor &>(), any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::operator==(any<const wick::Tensor &>(), any<double>()));
  take<wick::Tensor>(wick::operator!=(any<const wick::Tensor &>(), any<double>()));
  take<wick::Tensor>(wick::operator<(any<const wick::Tensor &>(), any<double>()));
  take<wick::Tensor>(wick::operator<=(any<const wick::Tensor &>(), any<double>()));
  take<wick::Tensor>(wick::operator>(any<const wick::Tensor &>(), any<double>()));
  take<wick::Tensor>(wick::operator>=(any<const wick::Tensor &>(), any<double>()));
  take<wick::Tensor>(wick::operator==(any<double>(), any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::operator!=(any<double>(), any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::operator<(any<double>(), any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::operator<=(any<double>(), any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::operator>(any<double>(), any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::operator>=(any<double>(), any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::maximum(any<const wick::Tensor &>(), any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::minimum(any<const wick::Tensor &>(), any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::where(any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::clamp(any<const wick::Tensor &>(), any<double>(), any<double>()));
  take<wick::Tensor>(wick::abs(any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::sign(any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::sqrt(any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::exp(any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::log(any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::pow(any<const wick::Tensor &>(), any<double>()));
  take<wick::Tensor>(wick::sin(any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::cos(any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::tanh(any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::sigmoid(any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::relu(any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::elu(any<const wick::Tensor &>(), any<double>()));
  take<wick::Tensor>(wick::elu(any<const wick::Tensor &>()));
}

void use_tensor_indexing_7() {
  take<wick::Tensor>(wick::cat(any<std::span<const wick::Tensor>>(), any<int64_t>()));
  take<wick::Tensor>(wick::cat(any<std::span<const wick::Tensor>>()));
  take<wick::Tensor>(wick::cat(any<std::initializer_list<wick::Tensor>>(), any<int64_t>()));
  take<wick::Tensor>(wick::cat(any<std::initializer_list<wick::Tensor>>()));
  take<wick::Tensor>(wick::stack(any<std::span<const wick::Tensor>>(), any<int64_t>()));
  take<wick::Tensor>(wick::stack(any<std::span<const wick::Tensor>>()));
  take<wick::Tensor>(wick::stack(any<std::initializer_list<wick::Tensor>>(), any<int64_t>()));
  take<wick::Tensor>(wick::stack(any<std::initializer_list<wick::Tensor>>()));
  take<wick::Tensor>(wick::indexSelect(any<const wick::Tensor &>(), any<int64_t>(), any<const wick::Tensor &>()));
  wick::indexAdd(any<const wick::Tensor &>(), any<int64_t>(), any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<double>());
  wick::indexAdd(any<const wick::Tensor &>(), any<int64_t>(), any<const wick::Tensor &>(), any<const wick::Tensor &>());
  take<wick::Tensor>(wick::gather(any<const wick::Tensor &>(), any<int64_t>(), any<const wick::Tensor &>()));
  wick::scatterAdd(any<const wick::Tensor &>(), any<int64_t>(), any<const wick::Tensor &>(), any<const wick::Tensor &>());
}

void use_tensor_matmul_5() {
  take<wick::Tensor>(wick::matmul(any<const wick::Tensor &>(), any<const wick::Tensor &>()));
  wick::addMatmul(any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<double>());
  wick::addMatmul(any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::Tensor &>());
  take<wick::Tensor>(wick::linear(any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::linear(any<const wick::Tensor &>(), any<const wick::Tensor &>()));
  static_assert(static_cast<int>(wick::GradMode::Write) == 0);
  static_assert(static_cast<int>(wick::GradMode::Add) == 1);
  static_assert(static_cast<int>(wick::GradMode::Skip) == 2);
  wick::matmulBackward(any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<wick::GradMode>(), any<const wick::Tensor &>(), any<wick::GradMode>());
}

void use_TopK() {
  refer<wick::Tensor>(any<wick::TopK&>().values);
  refer<wick::Tensor>(any<wick::TopK&>().indices);
  (void)wick::TopK{any<wick::Tensor>(), any<wick::Tensor>()};
  (void)wick::TopK{.values = any<wick::Tensor>(), .indices = any<wick::Tensor>()};
}

void use_tensor_reductions_7() {
  take<wick::Tensor>(wick::sum(any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::sum(any<const wick::Tensor &>(), any<int64_t>(), any<bool>()));
  take<wick::Tensor>(wick::sum(any<const wick::Tensor &>(), any<int64_t>()));
  take<wick::Tensor>(wick::sum(any<const wick::Tensor &>(), any<const wick::Shape &>(), any<bool>()));
  take<wick::Tensor>(wick::sum(any<const wick::Tensor &>(), any<const wick::Shape &>()));
  take<wick::Tensor>(wick::sumTo(any<const wick::Tensor &>(), any<const wick::Shape &>()));
  take<wick::Tensor>(wick::sumProductTo(any<const wick::Tensor &>(), any<const wick::Tensor &>(), any<const wick::Shape &>()));
  take<wick::Tensor>(wick::mean(any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::mean(any<const wick::Tensor &>(), any<int64_t>(), any<bool>()));
  take<wick::Tensor>(wick::mean(any<const wick::Tensor &>(), any<int64_t>()));
  take<wick::Tensor>(wick::mean(any<const wick::Tensor &>(), any<const wick::Shape &>(), any<bool>()));
  take<wick::Tensor>(wick::mean(any<const wick::Tensor &>(), any<const wick::Shape &>()));
  take<wick::Tensor>(wick::var(any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::var(any<const wick::Tensor &>(), any<int64_t>(), any<bool>()));
  take<wick::Tensor>(wick::var(any<const wick::Tensor &>(), any<int64_t>()));
  take<wick::Tensor>(wick::norm(any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::max(any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::max(any<const wick::Tensor &>(), any<int64_t>(), any<bool>()));
  take<wick::Tensor>(wick::max(any<const wick::Tensor &>(), any<int64_t>()));
  take<wick::Tensor>(wick::min(any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::min(any<const wick::Tensor &>(), any<int64_t>(), any<bool>()));
  take<wick::Tensor>(wick::min(any<const wick::Tensor &>(), any<int64_t>()));
  take<wick::Tensor>(wick::argmax(any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::argmax(any<const wick::Tensor &>(), any<int64_t>(), any<bool>()));
  take<wick::Tensor>(wick::argmax(any<const wick::Tensor &>(), any<int64_t>()));
  take<wick::Tensor>(wick::argmin(any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::argmin(any<const wick::Tensor &>(), any<int64_t>(), any<bool>()));
  take<wick::Tensor>(wick::argmin(any<const wick::Tensor &>(), any<int64_t>()));
  take<wick::TopK>(wick::topk(any<const wick::Tensor &>(), any<int64_t>(), any<int64_t>(), any<bool>()));
  take<wick::TopK>(wick::topk(any<const wick::Tensor &>(), any<int64_t>(), any<int64_t>()));
  take<wick::TopK>(wick::topk(any<const wick::Tensor &>(), any<int64_t>()));
  take<wick::Tensor>(wick::cumsum(any<const wick::Tensor &>(), any<int64_t>()));
  take<wick::Tensor>(wick::softmax(any<const wick::Tensor &>(), any<int64_t>()));
  take<wick::Tensor>(wick::softmax(any<const wick::Tensor &>()));
  take<wick::Tensor>(wick::logSoftmax(any<const wick::Tensor &>(), any<int64_t>()));
  take<wick::Tensor>(wick::logSoftmax(any<const wick::Tensor &>()));
}

void use_MemoryUse() {
  refer<uint64_t>(any<wick::MemoryUse&>().liveBytes);
  refer<uint64_t>(any<wick::MemoryUse&>().cachedBytes);
  (void)wick::MemoryUse{any<uint64_t>(), any<uint64_t>()};
  (void)wick::MemoryUse{.liveBytes = any<uint64_t>(), .cachedBytes = any<uint64_t>()};
}

void use_tensor_runtime_8() {
  wick::setNumThreads(any<int>());
  take<int>(wick::numThreads());
  wick::setCacheLimit(any<uint64_t>());
  wick::emptyCache();
  take<wick::MemoryUse>(wick::memoryUse(any<wick::Device>()));
  take<wick::MemoryUse>(wick::memoryUse());
  take<int>(wick::cudaDeviceCount());
  wick::synchronize(any<wick::Device>());
  wick::setAllowTF32(any<bool>());
}

void use_MachineInfo() {
  refer<std::string>(any<wick::MachineInfo&>().vectors);
  refer<std::string>(any<wick::MachineInfo&>().blas);
  refer<std::string>(any<wick::MachineInfo&>().blasKernel);
  refer<std::string>(any<wick::MachineInfo&>().warning);
  (void)wick::MachineInfo{any<std::string>(), any<std::string>(), any<std::string>(), any<std::string>()};
  (void)wick::MachineInfo{.vectors = any<std::string>(), .blas = any<std::string>(), .blasKernel = any<std::string>(), .warning = any<std::string>()};
}

void use_tensor_machine_5() {
  take<wick::MachineInfo>(wick::machineInfo());
}

}
