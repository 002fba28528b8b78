// Written by make_program.py from a release's headers. Do not edit it.
#include "../any.h"

#include <wick/data/augmentation.h>
#include <wick/data/csv.h>
#include <wick/data/loader.h>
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
#include <wick/nn.h>
#include <wick/nn/activations.h>
#include <wick/nn/adaptive_pooling.h>
#include <wick/nn/attention.h>
#include <wick/nn/batch_normalization.h>
#include <wick/nn/branches.h>
#include <wick/nn/checkpoint.h>
#include <wick/nn/class_criteria.h>
#include <wick/nn/cmul.h>
#include <wick/nn/containers.h>
#include <wick/nn/convolution.h>
#include <wick/nn/criteria.h>
#include <wick/nn/criterion.h>
#include <wick/nn/criterion_lists.h>
#include <wick/nn/decorators.h>
#include <wick/nn/distances.h>
#include <wick/nn/dropout.h>
#include <wick/nn/elementwise.h>
#include <wick/nn/fields.h>
#include <wick/nn/gradients.h>
#include <wick/nn/graph.h>
#include <wick/nn/initialization.h>
#include <wick/nn/jacobian.h>
#include <wick/nn/linear.h>
#include <wick/nn/lltm.h>
#include <wick/nn/locally_connected.h>
#include <wick/nn/lookup_table.h>
#include <wick/nn/margin_criteria.h>
#include <wick/nn/model.h>
#include <wick/nn/module.h>
#include <wick/nn/nan_watch.h>
#include <wick/nn/normalization.h>
#include <wick/nn/option.h>
#include <wick/nn/padding.h>
#include <wick/nn/pooling.h>
#include <wick/nn/products.h>
#include <wick/nn/profile.h>
#include <wick/nn/pytorch.h>
#include <wick/nn/recipe.h>
#include <wick/nn/rectifiers.h>
#include <wick/nn/recurrent.h>
#include <wick/nn/reductions.h>
#include <wick/nn/resampling.h>
#include <wick/nn/reshaping.h>
#include <wick/nn/sequence.h>
#include <wick/nn/shapes.h>
#include <wick/nn/softmax.h>
#include <wick/nn/summary.h>
#include <wick/nn/table_shapes.h>
#include <wick/nn/tables.h>
#include <wick/nn/upsampling.h>
#include <wick/nn/value.h>
#include <wick/nn/weighted.h>
#include <wick/nn/windows.h>
#include <wick/optim/confusion_matrix.h>
#include <wick/optim/lbfgs.h>
#include <wick/optim/optimizer.h>
#include <wick/optim/optimizers.h>
#include <wick/optim/schedules.h>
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
#include <wick/training.h>

namespace released {

void use_nn_Table() {
  (void)wick::nn::Table();
  (void)wick::nn::Table(any<const wick::nn::Table &>());
  take<wick::nn::Table>({any<const wick::nn::Table &>()});
  (void)wick::nn::Table(any<wick::nn::Table &&>());
  take<wick::nn::Table>({any<wick::nn::Table &&>()});
  take<wick::nn::Table &>(any<wick::nn::Table&>().operator=(any<const wick::nn::Table &>()));
  take<wick::nn::Table &>(any<wick::nn::Table&>().operator=(any<wick::nn::Table &&>()));
  take<uint64_t>(any<wick::nn::Table const&>().size());
  take<bool>(any<wick::nn::Table const&>().empty());
  take<const wick::nn::Value &>(any<wick::nn::Table const&>().operator[](any<uint64_t>()));
  take<wick::nn::Value &>(any<wick::nn::Table&>().operator[](any<uint64_t>()));
  take<const wick::nn::Value *>(any<wick::nn::Table const&>().begin());
  take<const wick::nn::Value *>(any<wick::nn::Table const&>().end());
  any<wick::nn::Table&>().push_back(any<wick::nn::Value>());
  any<wick::nn::Table&>().reserve(any<uint64_t>());
}

void use_nn_Value() {
  (void)wick::nn::Value();
  (void)wick::nn::Value(any<const wick::Tensor &>());
  take<wick::nn::Value>({any<const wick::Tensor &>()});
  (void)wick::nn::Value(any<wick::Tensor &&>());
  take<wick::nn::Value>({any<wick::Tensor &&>()});
  (void)wick::nn::Value(any<wick::nn::Table>());
  take<wick::nn::Value>({any<wick::nn::Table>()});
  (void)wick::nn::Value(any<const wick::nn::Value &>());
  take<wick::nn::Value>({any<const wick::nn::Value &>()});
  (void)wick::nn::Value(any<wick::nn::Value &&>());
  take<wick::nn::Value>({any<wick::nn::Value &&>()});
  take<wick::nn::Value &>(any<wick::nn::Value&>().operator=(any<const wick::nn::Value &>()));
  take<wick::nn::Value &>(any<wick::nn::Value&>().operator=(any<wick::nn::Value &&>()));
  take<bool>(any<wick::nn::Value const&>().defined());
  take<bool>(any<wick::nn::Value const&>().isTable());
  take<const wick::Tensor &>(any<wick::nn::Value const&>().tensor());
  take<wick::Tensor>(any<wick::nn::Value&&>().tensor());
  take<wick::Tensor>(any<wick::nn::Value const&>().operator wick::Tensor());
  take<const wick::nn::Table &>(any<wick::nn::Value const&>().table());
  take<wick::nn::Table>(any<wick::nn::Value&&>().table());
  take<uint64_t>(any<wick::nn::Value const&>().size());
  take<const wick::nn::Value &>(any<wick::nn::Value const&>().operator[](any<uint64_t>()));
  take<wick::nn::Value>(any<wick::nn::Value&&>().operator[](any<uint64_t>()));
  take<int64_t>(any<wick::nn::Value const&>().size(any<int64_t>()));
  take<const wick::Shape &>(any<wick::nn::Value const&>().sizes());
  take<wick::Shape>(any<wick::nn::Value&&>().sizes());
  take<wick::nn::Value>(any<wick::nn::Value const&>().to(any<wick::DType>()));
  take<wick::nn::Value>(any<wick::nn::Value const&>().to(any<wick::Device>()));
}

void use_nn_value_8() {
  take<std::string>(wick::nn::shapeOf(any<const wick::nn::Value &>()));
  take<std::basic_ostream<char> &>(wick::nn::operator<<(any<std::basic_ostream<char> &>(), any<const wick::nn::Value &>()));
}

void use_data_Samples() {
  refer<wick::nn::Value>(any<wick::data::Samples&>().input);
  refer<wick::Tensor>(any<wick::data::Samples&>().target);
  (void)wick::data::Samples{any<wick::nn::Value>(), any<wick::Tensor>()};
  (void)wick::data::Samples{.input = any<wick::nn::Value>(), .target = any<wick::Tensor>()};
}

void use_data_Sample() {
  refer<wick::nn::Value>(any<wick::data::Sample&>().input);
  refer<wick::Tensor>(any<wick::data::Sample&>().target);
  (void)wick::data::Sample{any<wick::nn::Value>(), any<wick::Tensor>()};
  (void)wick::data::Sample{.input = any<wick::nn::Value>(), .target = any<wick::Tensor>()};
}

void use_data_Dataset() {
  take<int64_t>(any<wick::data::Dataset const&>().size());
  take<wick::data::Sample>(any<wick::data::Dataset const&>().get(any<int64_t>()));
}

struct Of_data_Dataset : wick::data::Dataset {
  int64_t size() const override { std::abort(); }
  wick::data::Sample get(int64_t) const override { std::abort(); }
  // Abstract, with only these methods left to write: 2.
  static void isComplete() { static_assert(!std::is_abstract_v<Of_data_Dataset>); }
};

void use_data_Shard() {
  refer<int64_t>(any<wick::data::Shard&>().index);
  refer<int64_t>(any<wick::data::Shard&>().count);
  refer<std::optional<uint64_t>>(any<wick::data::Shard&>().seed);
  (void)wick::data::Shard{any<int64_t>(), any<int64_t>(), any<std::optional<uint64_t>>()};
  (void)wick::data::Shard{.index = any<int64_t>(), .count = any<int64_t>(), .seed = any<std::optional<uint64_t>>()};
}

void use_data_LoaderOptions() {
  refer<int64_t>(any<wick::data::LoaderOptions&>().batchSize);
  refer<bool>(any<wick::data::LoaderOptions&>().shuffle);
  refer<bool>(any<wick::data::LoaderOptions&>().dropLast);
  refer<std::vector<std::function<wick::data::Sample (const wick::data::Sample &, wick::Generator &)>>>(any<wick::data::LoaderOptions&>().transforms);
  refer<int64_t>(any<wick::data::LoaderOptions&>().workers);
  refer<wick::data::Shard>(any<wick::data::LoaderOptions&>().shard);
  (void)wick::data::LoaderOptions{any<int64_t>(), any<bool>(), any<bool>(), any<std::vector<std::function<wick::data::Sample (const wick::data::Sample &, wick::Generator &)>>>(), any<int64_t>(), any<wick::data::Shard>()};
  (void)wick::data::LoaderOptions{.batchSize = any<int64_t>(), .shuffle = any<bool>(), .dropLast = any<bool>(), .transforms = any<std::vector<std::function<wick::data::Sample (const wick::data::Sample &, wick::Generator &)>>>(), .workers = any<int64_t>(), .shard = any<wick::data::Shard>()};
}

void use_data_Loader_Iterator() {
  refer<wick::data::Samples>(any<wick::data::Loader::Iterator::value_type&>());
  refer<int64_t>(any<wick::data::Loader::Iterator::difference_type&>());
  take<const wick::data::Samples &>(any<wick::data::Loader::Iterator const&>().operator*());
  take<const wick::data::Samples *>(any<wick::data::Loader::Iterator const&>().operator->());
  take<wick::data::Loader::Iterator &>(any<wick::data::Loader::Iterator&>().operator++());
  any<wick::data::Loader::Iterator&>().operator++(any<int>());
  take<bool>(any<wick::data::Loader::Iterator const&>().operator==(any<wick::data::Loader::End>()));
}

void use_data_Loader() {
  (void)wick::data::Loader(any<wick::nn::Value>(), any<wick::Tensor>(), any<const wick::data::LoaderOptions &>());
  (void)wick::data::Loader(any<wick::nn::Value>(), any<wick::Tensor>());
  (void)wick::data::Loader(any<const wick::data::Samples &>(), any<const wick::data::LoaderOptions &>());
  (void)wick::data::Loader(any<const wick::data::Samples &>());
  (void)wick::data::Loader(any<std::shared_ptr<const wick::data::Dataset>>(), any<const wick::data::LoaderOptions &>());
  (void)wick::data::Loader(any<std::shared_ptr<const wick::data::Dataset>>());
  (void)wick::data::Loader(any<const wick::data::Dataset &>(), any<const wick::data::LoaderOptions &>());
  (void)wick::data::Loader(any<const wick::data::Dataset &>());
  (void)wick::data::Loader(any<const wick::data::Loader &>());
  take<wick::data::Loader>({any<const wick::data::Loader &>()});
  take<wick::data::Loader &>(any<wick::data::Loader&>().operator=(any<const wick::data::Loader &>()));
  take<wick::data::Loader::Iterator>(any<wick::data::Loader&>().begin());
  take<wick::data::Loader::End>(wick::data::Loader::end());
  take<int64_t>(any<wick::data::Loader const&>().size());
  take<int64_t>(any<wick::data::Loader const&>().epoch());
  any<wick::data::Loader&>().endEpoch();
  take<double>(any<wick::data::Loader const&>().weight());
  any<wick::data::Loader&>().checkpoint(any<wick::nn::Archive &>());
}

void use_data_Split() {
  refer<wick::data::Samples>(any<wick::data::Split&>().train);
  refer<wick::data::Samples>(any<wick::data::Split&>().heldOut);
  (void)wick::data::Split{any<wick::data::Samples>(), any<wick::data::Samples>()};
  (void)wick::data::Split{.train = any<wick::data::Samples>(), .heldOut = any<wick::data::Samples>()};
}

void use_data_loader_14() {
  refer<std::function<wick::data::Sample (const wick::data::Sample &, wick::Generator &)>>(any<wick::data::Transform&>());
  take<wick::data::Split>(wick::data::split(any<const wick::nn::Value &>(), any<const wick::Tensor &>(), any<double>(), any<wick::Generator &>()));
  take<wick::data::Split>(wick::data::split(any<const wick::nn::Value &>(), any<const wick::Tensor &>(), any<double>()));
}

void use_data_augmentation_7() {
  take<std::function<wick::data::Sample (const wick::data::Sample &, wick::Generator &)>>(wick::data::randomCrop(any<int64_t>(), any<int64_t>(), any<int64_t>()));
  take<std::function<wick::data::Sample (const wick::data::Sample &, wick::Generator &)>>(wick::data::randomCrop(any<int64_t>(), any<int64_t>()));
  take<std::function<wick::data::Sample (const wick::data::Sample &, wick::Generator &)>>(wick::data::centerCrop(any<int64_t>(), any<int64_t>()));
  take<std::function<wick::data::Sample (const wick::data::Sample &, wick::Generator &)>>(wick::data::randomFlip(any<double>(), any<int64_t>()));
  take<std::function<wick::data::Sample (const wick::data::Sample &, wick::Generator &)>>(wick::data::randomFlip(any<double>()));
  take<std::function<wick::data::Sample (const wick::data::Sample &, wick::Generator &)>>(wick::data::randomFlip());
  take<std::function<wick::data::Sample (const wick::data::Sample &, wick::Generator &)>>(wick::data::withTarget(any<std::function<wick::data::Sample (const wick::data::Sample &, wick::Generator &)>>()));
}

void use_data_CsvOptions() {
  refer<std::optional<char>>(any<wick::data::CsvOptions&>().separator);
  refer<std::optional<char>>(any<wick::data::CsvOptions&>().decimal);
  refer<std::optional<bool>>(any<wick::data::CsvOptions&>().header);
  refer<int64_t>(any<wick::data::CsvOptions&>().skipLines);
  refer<bool>(any<wick::data::CsvOptions&>().allowMissing);
  refer<bool>(any<wick::data::CsvOptions&>().exactLabels);
  (void)wick::data::CsvOptions{any<std::optional<char>>(), any<std::optional<char>>(), any<std::optional<bool>>(), any<int64_t>(), any<bool>(), any<bool>()};
  (void)wick::data::CsvOptions{.separator = any<std::optional<char>>(), .decimal = any<std::optional<char>>(), .header = any<std::optional<bool>>(), .skipLines = any<int64_t>(), .allowMissing = any<bool>(), .exactLabels = any<bool>()};
}

void use_data_Labels() {
  refer<wick::Tensor>(any<wick::data::Labels&>().indices);
  refer<std::vector<std::string>>(any<wick::data::Labels&>().classes);
  (void)wick::data::Labels{any<wick::Tensor>(), any<std::vector<std::string>>()};
  (void)wick::data::Labels{.indices = any<wick::Tensor>(), .classes = any<std::vector<std::string>>()};
}

void use_data_Csv() {
  (void)wick::data::Csv(any<const std::filesystem::path &>(), any<const wick::data::CsvOptions &>());
  (void)wick::data::Csv(any<const std::filesystem::path &>());
  take<int64_t>(any<wick::data::Csv const&>().nRows());
  take<int64_t>(any<wick::data::Csv const&>().nColumns());
  take<const std::vector<std::string> &>(any<wick::data::Csv const&>().names());
  take<int64_t>(any<wick::data::Csv const&>().column(any<std::string_view>()));
  take<bool>(any<wick::data::Csv const&>().isNumeric(any<int64_t>()));
  take<wick::Tensor>(any<wick::data::Csv const&>().numbers(any<const std::vector<int64_t> &>(), any<wick::DType>()));
  take<wick::Tensor>(any<wick::data::Csv const&>().numbers(any<const std::vector<int64_t> &>()));
  take<wick::Tensor>(any<wick::data::Csv const&>().numbers(any<wick::DType>()));
  take<wick::Tensor>(any<wick::data::Csv const&>().numbers());
  take<wick::data::Labels>(any<wick::data::Csv const&>().labels(any<int64_t>()));
  take<std::string>(any<wick::data::Csv const&>().text(any<int64_t>(), any<int64_t>()));
}

void use_nn_Fields() {
  any<wick::nn::Fields&>().parameter(any<std::string_view>(), any<wick::Tensor &>(), any<wick::Tensor &>());
  any<wick::nn::Fields&>().buffer(any<std::string_view>(), any<wick::Tensor &>());
  any<wick::nn::Fields&>().scratch(any<std::string_view>(), any<wick::Tensor &>());
  any<wick::nn::Fields&>().scratch(any<std::string_view>(), any<wick::nn::Value &>());
  any<wick::nn::Fields&>().state(any<std::string_view>(), any<wick::Tensor &>());
  any<wick::nn::Fields&>().child(any<std::string_view>(), any<wick::nn::Module &>());
  any<wick::nn::Fields&>().child(any<std::string_view>(), any<std::shared_ptr<wick::nn::Module> &>());
  any<wick::nn::Fields&>().children(any<std::vector<std::shared_ptr<wick::nn::Module>> &>());
}

struct Of_nn_Fields : wick::nn::Fields {
  void parameter(std::string_view, wick::Tensor &, wick::Tensor &) override { std::abort(); }
  void buffer(std::string_view, wick::Tensor &) override { std::abort(); }
  void scratch(std::string_view, wick::Tensor &) override { std::abort(); }
  void scratch(std::string_view, wick::nn::Value &) override { std::abort(); }
  void state(std::string_view, wick::Tensor &) override { std::abort(); }
  void child(std::string_view, wick::nn::Module &) override { std::abort(); }
  void child(std::string_view, std::shared_ptr<wick::nn::Module> &) override { std::abort(); }
  void children(std::vector<std::shared_ptr<wick::nn::Module>> &) override { std::abort(); }
  bool wantsOptions() const override { std::abort(); }
  bool exchangeOption(std::string_view, wick::nn::detail::Option &) override { std::abort(); }
};

void use_nn_fields_9() {
  refer<std::shared_ptr<wick::nn::Module>>(any<wick::nn::ModulePtr&>());
}

void use_nn_Pass() {
  refer<bool>(any<wick::nn::Pass&>().gradInput);
  refer<bool>(any<wick::nn::Pass&>().gradParameters);
  refer<double>(any<wick::nn::Pass&>().scale);
  (void)wick::nn::Pass{any<bool>(), any<bool>(), any<double>()};
  (void)wick::nn::Pass{.gradInput = any<bool>(), .gradParameters = any<bool>(), .scale = any<double>()};
}

void use_nn_Module() {
  take<wick::nn::Value>(any<wick::nn::Module&>().forward(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::Module&>().backward(any<const wick::nn::Value &>(), any<const wick::nn::Value &>(), any<double>()));
  take<wick::nn::Value>(any<wick::nn::Module&>().backward(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::Module&>().backwardInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::Module&>().backward(any<const wick::nn::Value &>(), any<const wick::nn::Value &>(), any<const wick::nn::Pass &>()));
  take<wick::nn::Value>(any<wick::nn::Module&>().predict(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::Module&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::Module&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  any<wick::nn::Module&>().accGradParameters(any<const wick::nn::Value &>(), any<const wick::nn::Value &>(), any<double>());
  any<wick::nn::Module&>().clearState();
  any<wick::nn::Module&>().reset();
  take<std::string>(any<wick::nn::Module const&>().label());
  take<wick::nn::Value>(any<wick::nn::Module const&>().output());
  take<wick::nn::Value>(any<wick::nn::Module const&>().gradInput());
  any<wick::nn::Module&>().keepOutputs(any<bool>());
  any<wick::nn::Module&>().keepOutputs();
  any<wick::nn::Module&>().zeroGradParameters();
  any<wick::nn::Module&>().updateParameters(any<double>());
  any<wick::nn::Module&>().training();
  any<wick::nn::Module&>().evaluate();
  take<bool>(any<wick::nn::Module const&>().isTraining());
  any<wick::nn::Module&>().setTrainable(any<bool>());
  take<bool>(any<wick::nn::Module const&>().isTrainable());
  any<wick::nn::Module&>().setNeedsGradInput(any<bool>());
  take<bool>(any<wick::nn::Module const&>().needsGradInput());
  any<wick::nn::Module&>().seed(any<uint64_t>());
  any<wick::nn::Module&>().to(any<wick::DType>());
  any<wick::nn::Module&>().to(any<wick::Device>());
  take<std::map<std::string, wick::Tensor>>(any<wick::nn::Module&>().stateDict());
  take<std::map<std::string, wick::Tensor>>(any<wick::nn::Module&>().gradDict());
  take<std::map<std::string, wick::Tensor>>(any<wick::nn::Module const&>().snapshot());
  any<wick::nn::Module&>().loadStateDict(any<const std::map<std::string, wick::Tensor> &>());
  take<std::pair<std::vector<wick::Tensor>, std::vector<wick::Tensor>>>(any<wick::nn::Module&>().parameters());
  take<std::pair<wick::Tensor, wick::Tensor>>(any<wick::nn::Module&>().getParameters());
  any<wick::nn::Module&>().share(any<wick::nn::Module &>(), any<const std::vector<std::string> &>());
  any<wick::nn::Module&>().share(any<wick::nn::Module &>());
  take<std::shared_ptr<wick::nn::Module>>(any<wick::nn::Module const&>().clone());
  take<std::shared_ptr<wick::nn::Module>>(any<wick::nn::Module const&>().sharedClone());
  take<std::shared_ptr<wick::nn::Module>>(any<wick::nn::Module const&>().replica());
  take<std::vector<wick::nn::Module *>>(any<wick::nn::Module&>().listModules());
  any<wick::nn::Module&>().apply(any<const std::function<void (wick::nn::Module &)> &>());
  take<std::vector<wick::nn::Module *>>(any<wick::nn::Module&>().findModules(any<std::string_view>()));
  any<wick::nn::Module&>().replace(any<const std::function<std::shared_ptr<wick::nn::Module> (const std::shared_ptr<wick::nn::Module> &)> &>());
  take<std::string>(any<wick::nn::Module const&>().typeName());
}

struct Of_nn_Module : wick::nn::Module {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  void accGradParameters(const wick::nn::Value &, const wick::nn::Value &, double) override { std::abort(); }
  void clearState() override { std::abort(); }
  void reset() override { std::abort(); }
  std::string label() const override { std::abort(); }
  explicit Of_nn_Module(Tag<6>) : wick::nn::Module() {}
  explicit Of_nn_Module(Tag<7>) : wick::nn::Module(any<const wick::nn::Module &>()) {}
  explicit Of_nn_Module(Tag<8>) : wick::nn::Module(any<wick::nn::Module &&>()) {}
  wick::nn::Value backpropagate(const wick::nn::Value &, const wick::nn::Value &, const wick::nn::Pass &) override { std::abort(); }
  void visitFields(wick::nn::Fields &) override { std::abort(); }
  wick::nn::Module * plainCopy() const override { std::abort(); }
  USED static void useProtected() {
    take<wick::nn::Module &>(any<Of_nn_Module&>().wick::nn::Module::operator=(any<const wick::nn::Module &>()));
    take<wick::nn::Module &>(any<Of_nn_Module&>().wick::nn::Module::operator=(any<wick::nn::Module &&>()));
    take<wick::Generator &>(any<Of_nn_Module&>().generator());
  }
  // Abstract, with only these methods left to write: 2.
  static void isComplete() { static_assert(!std::is_abstract_v<Of_nn_Module>); }
};

void use_nn_JointBackward() {
  refer<wick::nn::Module>(any<wick::nn::JointBackward&>());
  take<wick::nn::Value>(any<wick::nn::JointBackward&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  any<wick::nn::JointBackward&>().accGradParameters(any<const wick::nn::Value &>(), any<const wick::nn::Value &>(), any<double>());
}

struct Of_nn_JointBackward : wick::nn::JointBackward {
  wick::nn::Value backpropagate(const wick::nn::Value &, const wick::nn::Value &, const wick::nn::Pass &) override { std::abort(); }
  // Abstract, with only these methods left to write: 2.
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  static void isComplete() { static_assert(!std::is_abstract_v<Of_nn_JointBackward>); }
};

void use_nn_module_9() {
  take<std::basic_ostream<char> &>(wick::nn::operator<<(any<std::basic_ostream<char> &>(), any<const wick::nn::Module &>()));
}

void use_nn_Archive() {
  take<bool>(any<wick::nn::Archive const&>().restoring());
  any<wick::nn::Archive&>().whenRestored(any<std::function<void ()>>());
  take<wick::nn::Archive>(any<wick::nn::Archive const&>().within(any<std::string_view>()));
}

void use_nn_CheckpointOptions() {
  refer<bool>(any<wick::nn::CheckpointOptions&>().gradients);
  (void)wick::nn::CheckpointOptions{any<bool>()};
  (void)wick::nn::CheckpointOptions{.gradients = any<bool>()};
}

void use_nn_Checkpoint() {
  (void)wick::nn::Checkpoint(any<wick::nn::Module &>(), any<const wick::nn::CheckpointOptions &>());
  (void)wick::nn::Checkpoint(any<wick::nn::Module &>());
  any<wick::nn::Checkpoint const&>().save(any<const std::filesystem::path &>());
  any<wick::nn::Checkpoint&>().load(any<const std::filesystem::path &>());
}

void use_nn_Activation() {
  refer<wick::nn::Module>(any<wick::nn::Activation&>());
  any<wick::nn::Activation&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::Activation&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::Activation&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
}

struct Of_nn_Activation : wick::nn::Activation {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  explicit Of_nn_Activation(Tag<2>) : wick::nn::Activation(any<wick::Tensor (*)(const wick::Tensor &)>(), any<wick::Tensor (*)(const wick::Tensor &, const wick::Tensor &)>()) {}
  USED static void useProtected() {
    refer<wick::Tensor (*)(const wick::Tensor &)>(any<Of_nn_Activation::Function&>());
    refer<wick::Tensor (*)(const wick::Tensor &, const wick::Tensor &)>(any<Of_nn_Activation::Gradient&>());
  }
};

void use_nn_ReLU() {
  refer<wick::nn::Activation>(any<wick::nn::ReLU&>());
  (void)wick::nn::ReLU(any<bool>());
  (void)wick::nn::ReLU();
}

void use_nn_Tanh() {
  refer<wick::nn::Activation>(any<wick::nn::Tanh&>());
  (void)wick::nn::Tanh();
}

void use_nn_Sigmoid() {
  refer<wick::nn::Activation>(any<wick::nn::Sigmoid&>());
  (void)wick::nn::Sigmoid();
}

void use_nn_CurveActivation() {
  refer<wick::nn::Module>(any<wick::nn::CurveActivation&>());
  take<wick::nn::Value>(any<wick::nn::CurveActivation&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::CurveActivation&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
}

struct Of_nn_CurveActivation : wick::nn::CurveActivation {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  wick::kernels::Curve curve() const override { std::abort(); }
  USED static void useProtected() {
    refer<wick::kernels::Curve::Kind>(any<Of_nn_CurveActivation::Kind&>());
  }
  // Abstract, with only these methods left to write: 1.
  static void isComplete() { static_assert(!std::is_abstract_v<Of_nn_CurveActivation>); }
};

void use_nn_ELU() {
  refer<wick::nn::CurveActivation>(any<wick::nn::ELU&>());
  (void)wick::nn::ELU(any<double>(), any<bool>());
  (void)wick::nn::ELU(any<double>());
  (void)wick::nn::ELU();
  any<wick::nn::ELU&>().declare(any<wick::nn::Fields &>());
  refer<double>(any<wick::nn::ELU&>().alpha);
}

struct Of_nn_ELU : wick::nn::ELU {
  wick::kernels::Curve curve() const override { std::abort(); }
};

void use_nn_LeakyReLU() {
  refer<wick::nn::CurveActivation>(any<wick::nn::LeakyReLU&>());
  (void)wick::nn::LeakyReLU(any<double>(), any<bool>());
  (void)wick::nn::LeakyReLU(any<double>());
  (void)wick::nn::LeakyReLU();
  any<wick::nn::LeakyReLU&>().declare(any<wick::nn::Fields &>());
  refer<double>(any<wick::nn::LeakyReLU&>().negval);
}

struct Of_nn_LeakyReLU : wick::nn::LeakyReLU {
  wick::kernels::Curve curve() const override { std::abort(); }
};

void use_nn_Threshold() {
  refer<wick::nn::CurveActivation>(any<wick::nn::Threshold&>());
  (void)wick::nn::Threshold(any<double>(), any<double>(), any<bool>());
  (void)wick::nn::Threshold(any<double>(), any<double>());
  (void)wick::nn::Threshold(any<double>());
  (void)wick::nn::Threshold();
  any<wick::nn::Threshold&>().declare(any<wick::nn::Fields &>());
  refer<double>(any<wick::nn::Threshold&>().threshold);
  refer<double>(any<wick::nn::Threshold&>().val);
}

struct Of_nn_Threshold : wick::nn::Threshold {
  wick::kernels::Curve curve() const override { std::abort(); }
};

void use_nn_HardTanh() {
  refer<wick::nn::CurveActivation>(any<wick::nn::HardTanh&>());
  (void)wick::nn::HardTanh(any<double>(), any<double>(), any<bool>());
  (void)wick::nn::HardTanh(any<double>(), any<double>());
  (void)wick::nn::HardTanh(any<double>());
  (void)wick::nn::HardTanh();
  any<wick::nn::HardTanh&>().declare(any<wick::nn::Fields &>());
  refer<double>(any<wick::nn::HardTanh&>().min_value);
  refer<double>(any<wick::nn::HardTanh&>().max_value);
}

struct Of_nn_HardTanh : wick::nn::HardTanh {
  wick::kernels::Curve curve() const override { std::abort(); }
};

void use_nn_ReLU6() {
  refer<wick::nn::CurveActivation>(any<wick::nn::ReLU6&>());
  (void)wick::nn::ReLU6(any<bool>());
  (void)wick::nn::ReLU6();
}

struct Of_nn_ReLU6 : wick::nn::ReLU6 {
  wick::kernels::Curve curve() const override { std::abort(); }
};

void use_nn_HardShrink() {
  refer<wick::nn::CurveActivation>(any<wick::nn::HardShrink&>());
  (void)wick::nn::HardShrink(any<double>());
  (void)wick::nn::HardShrink();
  any<wick::nn::HardShrink&>().declare(any<wick::nn::Fields &>());
  refer<double>(any<wick::nn::HardShrink&>().lambda);
}

struct Of_nn_HardShrink : wick::nn::HardShrink {
  wick::kernels::Curve curve() const override { std::abort(); }
};

void use_nn_SoftShrink() {
  refer<wick::nn::CurveActivation>(any<wick::nn::SoftShrink&>());
  (void)wick::nn::SoftShrink(any<double>());
  (void)wick::nn::SoftShrink();
  any<wick::nn::SoftShrink&>().declare(any<wick::nn::Fields &>());
  refer<double>(any<wick::nn::SoftShrink&>().lambda);
}

struct Of_nn_SoftShrink : wick::nn::SoftShrink {
  wick::kernels::Curve curve() const override { std::abort(); }
};

void use_nn_TanhShrink() {
  refer<wick::nn::CurveActivation>(any<wick::nn::TanhShrink&>());
}

struct Of_nn_TanhShrink : wick::nn::TanhShrink {
  wick::kernels::Curve curve() const override { std::abort(); }
};

void use_nn_SoftPlus() {
  refer<wick::nn::CurveActivation>(any<wick::nn::SoftPlus&>());
  (void)wick::nn::SoftPlus(any<double>());
  (void)wick::nn::SoftPlus();
  any<wick::nn::SoftPlus&>().declare(any<wick::nn::Fields &>());
  refer<double>(any<wick::nn::SoftPlus&>().beta);
}

struct Of_nn_SoftPlus : wick::nn::SoftPlus {
  wick::kernels::Curve curve() const override { std::abort(); }
};

void use_nn_LogSigmoid() {
  refer<wick::nn::CurveActivation>(any<wick::nn::LogSigmoid&>());
}

struct Of_nn_LogSigmoid : wick::nn::LogSigmoid {
  wick::kernels::Curve curve() const override { std::abort(); }
};

void use_nn_SoftSign() {
  refer<wick::nn::CurveActivation>(any<wick::nn::SoftSign&>());
}

struct Of_nn_SoftSign : wick::nn::SoftSign {
  wick::kernels::Curve curve() const override { std::abort(); }
};

void use_nn_SiLU() {
  refer<wick::nn::CurveActivation>(any<wick::nn::SiLU&>());
}

struct Of_nn_SiLU : wick::nn::SiLU {
  wick::kernels::Curve curve() const override { std::abort(); }
};

void use_nn_GELU() {
  refer<wick::nn::CurveActivation>(any<wick::nn::GELU&>());
  (void)wick::nn::GELU(any<std::string>());
  (void)wick::nn::GELU();
  any<wick::nn::GELU&>().declare(any<wick::nn::Fields &>());
  refer<std::string>(any<wick::nn::GELU&>().approximate);
}

struct Of_nn_GELU : wick::nn::GELU {
  wick::kernels::Curve curve() const override { std::abort(); }
};

void use_nn_Resampling() {
  refer<wick::nn::Module>(any<wick::nn::Resampling&>());
  take<wick::nn::Value>(any<wick::nn::Resampling&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::Resampling&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
}

struct Of_nn_Resampling : wick::nn::Resampling {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  int64_t imageRank() const override { std::abort(); }
  int64_t outputSize(int64_t, int64_t) const override { std::abort(); }
  void addTerms(int64_t, int64_t, int64_t, std::vector<wick::kernels::ResampleTerm, wick::detail::CachedAllocator<wick::kernels::ResampleTerm>> &) const override { std::abort(); }
  USED static void useProtected() {
    refer<std::vector<wick::kernels::ResampleTerm, wick::detail::CachedAllocator<wick::kernels::ResampleTerm>>>(any<Of_nn_Resampling::Terms&>());
  }
  // Abstract, with only these methods left to write: 3.
  static void isComplete() { static_assert(!std::is_abstract_v<Of_nn_Resampling>); }
};

void use_nn_AdaptiveAveragePooling() {
  refer<wick::nn::Resampling>(any<wick::nn::AdaptiveAveragePooling&>());
  any<wick::nn::AdaptiveAveragePooling&>().declare(any<wick::nn::Fields &>());
}

struct Of_nn_AdaptiveAveragePooling : wick::nn::AdaptiveAveragePooling {
  wick::Shape targetSizes() const override { std::abort(); }
  int64_t imageRank() const override { std::abort(); }
  int64_t outputSize(int64_t, int64_t) const override { std::abort(); }
  void addTerms(int64_t, int64_t, int64_t, std::vector<wick::kernels::ResampleTerm, wick::detail::CachedAllocator<wick::kernels::ResampleTerm>> &) const override { std::abort(); }
  USED static void useProtected() {
    take<wick::Shape>(any<Of_nn_AdaptiveAveragePooling const&>().targetSizes());
  }
  // Abstract, with only these methods left to write: 1.
  static void isComplete() { static_assert(!std::is_abstract_v<Of_nn_AdaptiveAveragePooling>); }
};

void use_nn_AdaptiveMaxPooling() {
  refer<wick::nn::Module>(any<wick::nn::AdaptiveMaxPooling&>());
  any<wick::nn::AdaptiveMaxPooling&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::AdaptiveMaxPooling&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::AdaptiveMaxPooling&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
}

struct Of_nn_AdaptiveMaxPooling : wick::nn::AdaptiveMaxPooling {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  wick::Shape targetSizes() const override { std::abort(); }
  USED static void useProtected() {
    take<wick::Shape>(any<Of_nn_AdaptiveMaxPooling const&>().targetSizes());
  }
  // Abstract, with only these methods left to write: 1.
  static void isComplete() { static_assert(!std::is_abstract_v<Of_nn_AdaptiveMaxPooling>); }
};

void use_nn_TemporalAdaptiveAveragePooling() {
  refer<wick::nn::TemporalAdaptiveOf<wick::nn::TemporalAdaptiveAveragePooling, wick::nn::AdaptiveAveragePooling>>(any<wick::nn::TemporalAdaptiveAveragePooling&>());
}

void use_nn_SpatialAdaptiveAveragePooling() {
  refer<wick::nn::SpatialAdaptiveOf<wick::nn::SpatialAdaptiveAveragePooling, wick::nn::AdaptiveAveragePooling>>(any<wick::nn::SpatialAdaptiveAveragePooling&>());
}

void use_nn_VolumetricAdaptiveAveragePooling() {
  refer<wick::nn::VolumetricAdaptiveOf<wick::nn::VolumetricAdaptiveAveragePooling, wick::nn::AdaptiveAveragePooling>>(any<wick::nn::VolumetricAdaptiveAveragePooling&>());
}

void use_nn_TemporalAdaptiveMaxPooling() {
  refer<wick::nn::TemporalAdaptiveOf<wick::nn::TemporalAdaptiveMaxPooling, wick::nn::AdaptiveMaxPooling>>(any<wick::nn::TemporalAdaptiveMaxPooling&>());
}

void use_nn_SpatialAdaptiveMaxPooling() {
  refer<wick::nn::SpatialAdaptiveOf<wick::nn::SpatialAdaptiveMaxPooling, wick::nn::AdaptiveMaxPooling>>(any<wick::nn::SpatialAdaptiveMaxPooling&>());
}

void use_nn_VolumetricAdaptiveMaxPooling() {
  refer<wick::nn::VolumetricAdaptiveOf<wick::nn::VolumetricAdaptiveMaxPooling, wick::nn::AdaptiveMaxPooling>>(any<wick::nn::VolumetricAdaptiveMaxPooling&>());
}

void use_nn_Dropout() {
  refer<wick::nn::Module>(any<wick::nn::Dropout&>());
  (void)wick::nn::Dropout(any<double>(), any<bool>(), any<bool>());
  (void)wick::nn::Dropout(any<double>(), any<bool>());
  (void)wick::nn::Dropout(any<double>());
  (void)wick::nn::Dropout();
  any<wick::nn::Dropout&>().declare(any<wick::nn::Fields &>());
  take<std::string>(any<wick::nn::Dropout const&>().label());
  take<wick::nn::Value>(any<wick::nn::Dropout&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::Dropout&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  refer<double>(any<wick::nn::Dropout&>().p);
  refer<bool>(any<wick::nn::Dropout&>().v1);
}

struct Of_nn_Dropout : wick::nn::Dropout {
  std::string label() const override { std::abort(); }
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  int64_t imageRank() const override { std::abort(); }
};

void use_nn_SpatialDropout() {
  refer<wick::nn::Dropout>(any<wick::nn::SpatialDropout&>());
  (void)wick::nn::SpatialDropout(any<double>());
  (void)wick::nn::SpatialDropout();
}

struct Of_nn_SpatialDropout : wick::nn::SpatialDropout {
  int64_t imageRank() const override { std::abort(); }
};

void use_nn_VolumetricDropout() {
  refer<wick::nn::Dropout>(any<wick::nn::VolumetricDropout&>());
  (void)wick::nn::VolumetricDropout(any<double>());
  (void)wick::nn::VolumetricDropout();
}

struct Of_nn_VolumetricDropout : wick::nn::VolumetricDropout {
  int64_t imageRank() const override { std::abort(); }
};

void use_nn_Weighted() {
  refer<wick::nn::Module>(any<wick::nn::Weighted&>());
  any<wick::nn::Weighted&>().declare(any<wick::nn::Fields &>());
  any<wick::nn::Weighted&>().reset();
  any<wick::nn::Weighted&>().reset(any<double>());
  refer<wick::Tensor>(any<wick::nn::Weighted&>().weight);
  refer<wick::Tensor>(any<wick::nn::Weighted&>().gradWeight);
  refer<wick::Tensor>(any<wick::nn::Weighted&>().bias);
  refer<wick::Tensor>(any<wick::nn::Weighted&>().gradBias);
}

struct Of_nn_Weighted : wick::nn::Weighted {
  void reset() override { std::abort(); }
  USED static void useProtected() {
    any<Of_nn_Weighted&>().makeParameters(any<const wick::Shape &>(), any<const wick::Shape &>(), any<int64_t>());
    any<Of_nn_Weighted&>().removeBias();
    any<Of_nn_Weighted&>().declareBiasOption(any<wick::nn::Fields &>());
  }
  // Abstract, with only these methods left to write: 2.
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  static void isComplete() { static_assert(!std::is_abstract_v<Of_nn_Weighted>); }
};

void use_nn_Linear() {
  refer<wick::nn::Weighted>(any<wick::nn::Linear&>());
  (void)wick::nn::Linear(any<int64_t>(), any<int64_t>(), any<bool>());
  (void)wick::nn::Linear(any<int64_t>(), any<int64_t>());
  take<wick::nn::Linear &>(any<wick::nn::Linear&>().noBias());
  take<wick::nn::Linear &&>(any<wick::nn::Linear&&>().noBias());
  any<wick::nn::Linear&>().declare(any<wick::nn::Fields &>());
  take<std::string>(any<wick::nn::Linear const&>().label());
  take<wick::nn::Value>(any<wick::nn::Linear&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::Linear&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  any<wick::nn::Linear&>().accGradParameters(any<const wick::nn::Value &>(), any<const wick::nn::Value &>(), any<double>());
  refer<int64_t>(any<wick::nn::Linear&>().inputSize);
  refer<int64_t>(any<wick::nn::Linear&>().outputSize);
}

struct Of_nn_Linear : wick::nn::Linear {
  std::string label() const override { std::abort(); }
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  void accGradParameters(const wick::nn::Value &, const wick::nn::Value &, double) override { std::abort(); }
};

void use_nn_TransposedLinear() {
  refer<wick::nn::Weighted>(any<wick::nn::TransposedLinear&>());
  (void)wick::nn::TransposedLinear(any<int64_t>(), any<int64_t>(), any<bool>());
  (void)wick::nn::TransposedLinear(any<int64_t>(), any<int64_t>());
  any<wick::nn::TransposedLinear&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::TransposedLinear&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::TransposedLinear&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  any<wick::nn::TransposedLinear&>().accGradParameters(any<const wick::nn::Value &>(), any<const wick::nn::Value &>(), any<double>());
  refer<int64_t>(any<wick::nn::TransposedLinear&>().inputSize);
  refer<int64_t>(any<wick::nn::TransposedLinear&>().outputSize);
}

struct Of_nn_TransposedLinear : wick::nn::TransposedLinear {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  void accGradParameters(const wick::nn::Value &, const wick::nn::Value &, double) override { std::abort(); }
};

void use_nn_Bilinear() {
  refer<wick::nn::Weighted>(any<wick::nn::Bilinear&>());
  (void)wick::nn::Bilinear(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<bool>());
  (void)wick::nn::Bilinear(any<int64_t>(), any<int64_t>(), any<int64_t>());
  any<wick::nn::Bilinear&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::Bilinear&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::Bilinear&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  any<wick::nn::Bilinear&>().accGradParameters(any<const wick::nn::Value &>(), any<const wick::nn::Value &>(), any<double>());
  refer<int64_t>(any<wick::nn::Bilinear&>().inputSize1);
  refer<int64_t>(any<wick::nn::Bilinear&>().inputSize2);
  refer<int64_t>(any<wick::nn::Bilinear&>().outputSize);
}

struct Of_nn_Bilinear : wick::nn::Bilinear {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  void accGradParameters(const wick::nn::Value &, const wick::nn::Value &, double) override { std::abort(); }
};

void use_nn_Maxout() {
  refer<wick::nn::Weighted>(any<wick::nn::Maxout&>());
  (void)wick::nn::Maxout(any<int64_t>(), any<int64_t>(), any<int64_t>());
  any<wick::nn::Maxout&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::Maxout&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::Maxout&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  any<wick::nn::Maxout&>().accGradParameters(any<const wick::nn::Value &>(), any<const wick::nn::Value &>(), any<double>());
  refer<int64_t>(any<wick::nn::Maxout&>().inputSize);
  refer<int64_t>(any<wick::nn::Maxout&>().outputSize);
  refer<int64_t>(any<wick::nn::Maxout&>().maxoutNumber);
}

struct Of_nn_Maxout : wick::nn::Maxout {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  void accGradParameters(const wick::nn::Value &, const wick::nn::Value &, double) override { std::abort(); }
};

void use_nn_SampleNormalization() {
  refer<wick::nn::JointBackward>(any<wick::nn::SampleNormalization&>());
  any<wick::nn::SampleNormalization&>().reset();
  take<wick::nn::Value>(any<wick::nn::SampleNormalization&>().updateOutput(any<const wick::nn::Value &>()));
  refer<double>(any<wick::nn::SampleNormalization&>().eps);
  refer<bool>(any<wick::nn::SampleNormalization&>().affine);
  refer<wick::Tensor>(any<wick::nn::SampleNormalization&>().weight);
  refer<wick::Tensor>(any<wick::nn::SampleNormalization&>().gradWeight);
  refer<wick::Tensor>(any<wick::nn::SampleNormalization&>().bias);
  refer<wick::Tensor>(any<wick::nn::SampleNormalization&>().gradBias);
}

struct Of_nn_SampleNormalization : wick::nn::SampleNormalization {
  void reset() override { std::abort(); }
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  explicit Of_nn_SampleNormalization(Tag<2>) : wick::nn::SampleNormalization(any<const wick::Shape &>(), any<double>(), any<bool>(), any<bool>()) {}
  wick::nn::SampleNormalization::Runs runsOf(const wick::Tensor &) const override { std::abort(); }
  wick::nn::Value backpropagate(const wick::nn::Value &, const wick::nn::Value &, const wick::nn::Pass &) override { std::abort(); }
  USED static void useProtected() {
    any<Of_nn_SampleNormalization&>().declareShared(any<wick::nn::Fields &>());
    refer<int64_t>(any<Of_nn_SampleNormalization::Runs&>().length);
    refer<wick::Shape>(any<Of_nn_SampleNormalization::Runs&>().parameterSizes);
  }
  // Abstract, with only these methods left to write: 1.
  static void isComplete() { static_assert(!std::is_abstract_v<Of_nn_SampleNormalization>); }
};

void use_nn_LayerNorm() {
  refer<wick::nn::SampleNormalization>(any<wick::nn::LayerNorm&>());
  (void)wick::nn::LayerNorm(any<const wick::Shape &>(), any<double>(), any<bool>());
  (void)wick::nn::LayerNorm(any<const wick::Shape &>(), any<double>());
  (void)wick::nn::LayerNorm(any<const wick::Shape &>());
  (void)wick::nn::LayerNorm(any<std::initializer_list<int64_t>>());
  any<wick::nn::LayerNorm&>().declare(any<wick::nn::Fields &>());
  refer<wick::Shape>(any<wick::nn::LayerNorm&>().size);
}

struct Of_nn_LayerNorm : wick::nn::LayerNorm {
  wick::nn::SampleNormalization::Runs runsOf(const wick::Tensor &) const override { std::abort(); }
};

void use_nn_RMSNorm() {
  refer<wick::nn::SampleNormalization>(any<wick::nn::RMSNorm&>());
  (void)wick::nn::RMSNorm(any<const wick::Shape &>(), any<double>(), any<bool>());
  (void)wick::nn::RMSNorm(any<const wick::Shape &>(), any<double>());
  (void)wick::nn::RMSNorm(any<const wick::Shape &>());
  (void)wick::nn::RMSNorm(any<std::initializer_list<int64_t>>());
  any<wick::nn::RMSNorm&>().declare(any<wick::nn::Fields &>());
  refer<wick::Shape>(any<wick::nn::RMSNorm&>().size);
}

struct Of_nn_RMSNorm : wick::nn::RMSNorm {
  wick::nn::SampleNormalization::Runs runsOf(const wick::Tensor &) const override { std::abort(); }
};

void use_nn_GroupNorm() {
  refer<wick::nn::SampleNormalization>(any<wick::nn::GroupNorm&>());
  (void)wick::nn::GroupNorm(any<int64_t>(), any<int64_t>(), any<double>(), any<bool>());
  (void)wick::nn::GroupNorm(any<int64_t>(), any<int64_t>(), any<double>());
  (void)wick::nn::GroupNorm(any<int64_t>(), any<int64_t>());
  any<wick::nn::GroupNorm&>().declare(any<wick::nn::Fields &>());
  refer<int64_t>(any<wick::nn::GroupNorm&>().nGroups);
  refer<int64_t>(any<wick::nn::GroupNorm&>().nOutput);
}

struct Of_nn_GroupNorm : wick::nn::GroupNorm {
  wick::nn::SampleNormalization::Runs runsOf(const wick::Tensor &) const override { std::abort(); }
};

void use_nn_SpatialCrossMapLRN() {
  refer<wick::nn::Module>(any<wick::nn::SpatialCrossMapLRN&>());
  (void)wick::nn::SpatialCrossMapLRN(any<int64_t>(), any<double>(), any<double>(), any<double>());
  (void)wick::nn::SpatialCrossMapLRN(any<int64_t>(), any<double>(), any<double>());
  (void)wick::nn::SpatialCrossMapLRN(any<int64_t>(), any<double>());
  (void)wick::nn::SpatialCrossMapLRN(any<int64_t>());
  any<wick::nn::SpatialCrossMapLRN&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::SpatialCrossMapLRN&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::SpatialCrossMapLRN&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  refer<int64_t>(any<wick::nn::SpatialCrossMapLRN&>().size);
  refer<double>(any<wick::nn::SpatialCrossMapLRN&>().alpha);
  refer<double>(any<wick::nn::SpatialCrossMapLRN&>().beta);
  refer<double>(any<wick::nn::SpatialCrossMapLRN&>().k);
}

struct Of_nn_SpatialCrossMapLRN : wick::nn::SpatialCrossMapLRN {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_MultiheadAttention() {
  refer<wick::nn::JointBackward>(any<wick::nn::MultiheadAttention&>());
  (void)wick::nn::MultiheadAttention(any<int64_t>(), any<int64_t>(), any<double>(), any<bool>());
  (void)wick::nn::MultiheadAttention(any<int64_t>(), any<int64_t>(), any<double>());
  (void)wick::nn::MultiheadAttention(any<int64_t>(), any<int64_t>());
  any<wick::nn::MultiheadAttention&>().declare(any<wick::nn::Fields &>());
  any<wick::nn::MultiheadAttention&>().reset();
  take<wick::nn::Value>(any<wick::nn::MultiheadAttention&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::Tensor>(any<wick::nn::MultiheadAttention const&>().attentionWeights());
  refer<int64_t>(any<wick::nn::MultiheadAttention&>().size);
  refer<int64_t>(any<wick::nn::MultiheadAttention&>().nHeads);
  refer<double>(any<wick::nn::MultiheadAttention&>().dropout);
  refer<bool>(any<wick::nn::MultiheadAttention&>().causal);
  refer<wick::Tensor>(any<wick::nn::MultiheadAttention&>().in_proj_weight);
  refer<wick::Tensor>(any<wick::nn::MultiheadAttention&>().gradInProjWeight);
  refer<wick::Tensor>(any<wick::nn::MultiheadAttention&>().in_proj_bias);
  refer<wick::Tensor>(any<wick::nn::MultiheadAttention&>().gradInProjBias);
  refer<wick::nn::Linear>(any<wick::nn::MultiheadAttention&>().out_proj);
}

struct Of_nn_MultiheadAttention : wick::nn::MultiheadAttention {
  void reset() override { std::abort(); }
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value backpropagate(const wick::nn::Value &, const wick::nn::Value &, const wick::nn::Pass &) override { std::abort(); }
};

void use_nn_TransformerEncoderLayer() {
  refer<wick::nn::JointBackward>(any<wick::nn::TransformerEncoderLayer&>());
  (void)wick::nn::TransformerEncoderLayer(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<double>(), any<std::string>(), any<bool>(), any<bool>());
  (void)wick::nn::TransformerEncoderLayer(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<double>(), any<std::string>(), any<bool>());
  (void)wick::nn::TransformerEncoderLayer(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<double>(), any<std::string>());
  (void)wick::nn::TransformerEncoderLayer(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<double>());
  (void)wick::nn::TransformerEncoderLayer(any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::TransformerEncoderLayer(any<int64_t>(), any<int64_t>());
  any<wick::nn::TransformerEncoderLayer&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::TransformerEncoderLayer&>().updateOutput(any<const wick::nn::Value &>()));
  refer<std::string>(any<wick::nn::TransformerEncoderLayer&>().activation);
  refer<bool>(any<wick::nn::TransformerEncoderLayer&>().normFirst);
  refer<wick::nn::MultiheadAttention>(any<wick::nn::TransformerEncoderLayer&>().self_attn);
  refer<wick::nn::Linear>(any<wick::nn::TransformerEncoderLayer&>().linear1);
  refer<wick::nn::Linear>(any<wick::nn::TransformerEncoderLayer&>().linear2);
  refer<wick::nn::LayerNorm>(any<wick::nn::TransformerEncoderLayer&>().norm1);
  refer<wick::nn::LayerNorm>(any<wick::nn::TransformerEncoderLayer&>().norm2);
  refer<wick::nn::Dropout>(any<wick::nn::TransformerEncoderLayer&>().dropout);
  refer<wick::nn::Dropout>(any<wick::nn::TransformerEncoderLayer&>().dropout1);
  refer<wick::nn::Dropout>(any<wick::nn::TransformerEncoderLayer&>().dropout2);
}

struct Of_nn_TransformerEncoderLayer : wick::nn::TransformerEncoderLayer {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value backpropagate(const wick::nn::Value &, const wick::nn::Value &, const wick::nn::Pass &) override { std::abort(); }
};

void use_nn_BatchNormalization() {
  refer<wick::nn::JointBackward>(any<wick::nn::BatchNormalization&>());
  (void)wick::nn::BatchNormalization(any<int64_t>(), any<double>(), any<double>(), any<bool>());
  (void)wick::nn::BatchNormalization(any<int64_t>(), any<double>(), any<double>());
  (void)wick::nn::BatchNormalization(any<int64_t>(), any<double>());
  (void)wick::nn::BatchNormalization(any<int64_t>());
  any<wick::nn::BatchNormalization&>().declare(any<wick::nn::Fields &>());
  any<wick::nn::BatchNormalization&>().reset();
  take<std::string>(any<wick::nn::BatchNormalization const&>().label());
  take<wick::nn::Value>(any<wick::nn::BatchNormalization&>().updateOutput(any<const wick::nn::Value &>()));
  refer<int64_t>(any<wick::nn::BatchNormalization&>().nOutput);
  refer<double>(any<wick::nn::BatchNormalization&>().eps);
  refer<double>(any<wick::nn::BatchNormalization&>().momentum);
  refer<bool>(any<wick::nn::BatchNormalization&>().affine);
  refer<wick::Tensor>(any<wick::nn::BatchNormalization&>().weight);
  refer<wick::Tensor>(any<wick::nn::BatchNormalization&>().gradWeight);
  refer<wick::Tensor>(any<wick::nn::BatchNormalization&>().bias);
  refer<wick::Tensor>(any<wick::nn::BatchNormalization&>().gradBias);
  refer<wick::Tensor>(any<wick::nn::BatchNormalization&>().running_mean);
  refer<wick::Tensor>(any<wick::nn::BatchNormalization&>().running_var);
}

struct Of_nn_BatchNormalization : wick::nn::BatchNormalization {
  void reset() override { std::abort(); }
  std::string label() const override { std::abort(); }
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  int64_t imageRank() const override { std::abort(); }
  wick::nn::Value backpropagate(const wick::nn::Value &, const wick::nn::Value &, const wick::nn::Pass &) override { std::abort(); }
};

void use_nn_SpatialBatchNormalization() {
  refer<wick::nn::BatchNormalization>(any<wick::nn::SpatialBatchNormalization&>());
}

struct Of_nn_SpatialBatchNormalization : wick::nn::SpatialBatchNormalization {
  int64_t imageRank() const override { std::abort(); }
};

void use_nn_VolumetricBatchNormalization() {
  refer<wick::nn::BatchNormalization>(any<wick::nn::VolumetricBatchNormalization&>());
}

struct Of_nn_VolumetricBatchNormalization : wick::nn::VolumetricBatchNormalization {
  int64_t imageRank() const override { std::abort(); }
};

void use_nn_Container() {
  refer<wick::nn::JointBackward>(any<wick::nn::Container&>());
  take<uint64_t>(any<wick::nn::Container const&>().size());
  take<const std::shared_ptr<wick::nn::Module> &>(any<wick::nn::Container const&>().get(any<uint64_t>()));
  any<wick::nn::Container&>().declare(any<wick::nn::Fields &>());
}

struct Of_nn_Container : wick::nn::Container {
  void visitFields(wick::nn::Fields &) override { std::abort(); }
  // Abstract, with only these methods left to write: 2.
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value backpropagate(const wick::nn::Value &, const wick::nn::Value &, const wick::nn::Pass &) override { std::abort(); }
  static void isComplete() { static_assert(!std::is_abstract_v<Of_nn_Container>); }
};

void use_nn_Decorator() {
  refer<wick::nn::Container>(any<wick::nn::Decorator&>());
  take<wick::nn::Module &>(any<wick::nn::Decorator const&>().module());
}

struct Of_nn_Decorator : wick::nn::Decorator {
  // Abstract, with only these methods left to write: 2.
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value backpropagate(const wick::nn::Value &, const wick::nn::Value &, const wick::nn::Pass &) override { std::abort(); }
  static void isComplete() { static_assert(!std::is_abstract_v<Of_nn_Decorator>); }
};

void use_nn_Sequential() {
  refer<wick::nn::ContainerOf<wick::nn::Sequential>>(any<wick::nn::Sequential&>());
  any<wick::nn::Sequential&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::Sequential&>().updateOutput(any<const wick::nn::Value &>()));
}

struct Of_nn_Sequential : wick::nn::Sequential {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value backpropagate(const wick::nn::Value &, const wick::nn::Value &, const wick::nn::Pass &) override { std::abort(); }
};

void use_nn_ConcatTable() {
  refer<wick::nn::ContainerOf<wick::nn::ConcatTable>>(any<wick::nn::ConcatTable&>());
  take<wick::nn::Value>(any<wick::nn::ConcatTable&>().updateOutput(any<const wick::nn::Value &>()));
}

struct Of_nn_ConcatTable : wick::nn::ConcatTable {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value backpropagate(const wick::nn::Value &, const wick::nn::Value &, const wick::nn::Pass &) override { std::abort(); }
};

void use_nn_ParallelTable() {
  refer<wick::nn::ContainerOf<wick::nn::ParallelTable>>(any<wick::nn::ParallelTable&>());
  take<wick::nn::Value>(any<wick::nn::ParallelTable&>().updateOutput(any<const wick::nn::Value &>()));
}

struct Of_nn_ParallelTable : wick::nn::ParallelTable {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value backpropagate(const wick::nn::Value &, const wick::nn::Value &, const wick::nn::Pass &) override { std::abort(); }
};

void use_nn_Concat() {
  refer<wick::nn::ContainerOf<wick::nn::Concat>>(any<wick::nn::Concat&>());
  (void)wick::nn::Concat(any<int64_t>());
  any<wick::nn::Concat&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::Concat&>().updateOutput(any<const wick::nn::Value &>()));
  refer<int64_t>(any<wick::nn::Concat&>().dimension);
}

struct Of_nn_Concat : wick::nn::Concat {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value backpropagate(const wick::nn::Value &, const wick::nn::Value &, const wick::nn::Pass &) override { std::abort(); }
};

void use_nn_DepthConcat() {
  refer<wick::nn::ContainerOf<wick::nn::DepthConcat>>(any<wick::nn::DepthConcat&>());
  (void)wick::nn::DepthConcat(any<int64_t>());
  any<wick::nn::DepthConcat&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::DepthConcat&>().updateOutput(any<const wick::nn::Value &>()));
  refer<int64_t>(any<wick::nn::DepthConcat&>().dimension);
}

struct Of_nn_DepthConcat : wick::nn::DepthConcat {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value backpropagate(const wick::nn::Value &, const wick::nn::Value &, const wick::nn::Pass &) override { std::abort(); }
};

void use_nn_Parallel() {
  refer<wick::nn::ContainerOf<wick::nn::Parallel>>(any<wick::nn::Parallel&>());
  (void)wick::nn::Parallel(any<int64_t>(), any<int64_t>());
  any<wick::nn::Parallel&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::Parallel&>().updateOutput(any<const wick::nn::Value &>()));
  refer<int64_t>(any<wick::nn::Parallel&>().inputDimension);
  refer<int64_t>(any<wick::nn::Parallel&>().outputDimension);
}

struct Of_nn_Parallel : wick::nn::Parallel {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value backpropagate(const wick::nn::Value &, const wick::nn::Value &, const wick::nn::Pass &) override { std::abort(); }
};

void use_nn_Residual() {
  refer<wick::nn::ContainerOf<wick::nn::Residual>>(any<wick::nn::Residual&>());
  any<wick::nn::Residual&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::Residual&>().updateOutput(any<const wick::nn::Value &>()));
}

struct Of_nn_Residual : wick::nn::Residual {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value backpropagate(const wick::nn::Value &, const wick::nn::Value &, const wick::nn::Pass &) override { std::abort(); }
};

void use_nn_Criterion() {
  take<double>(any<wick::nn::Criterion&>().forward(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::Criterion&>().backward(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  take<double>(any<wick::nn::Criterion&>().updateOutput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::Criterion&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
}

struct Of_nn_Criterion : wick::nn::Criterion {
  double updateOutput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  // Abstract, with only these methods left to write: 2.
  static void isComplete() { static_assert(!std::is_abstract_v<Of_nn_Criterion>); }
};

void use_nn_TermCriterion() {
  refer<wick::nn::Criterion>(any<wick::nn::TermCriterion&>());
  any<wick::nn::TermCriterion&>().declare(any<wick::nn::Fields &>());
  take<double>(any<wick::nn::TermCriterion&>().updateOutput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::TermCriterion&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  refer<bool>(any<wick::nn::TermCriterion&>().sizeAverage);
}

struct Of_nn_TermCriterion : wick::nn::TermCriterion {
  double updateOutput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  explicit Of_nn_TermCriterion(Tag<2>) : wick::nn::TermCriterion(any<bool>()) {}
  explicit Of_nn_TermCriterion(Tag<3>) : wick::nn::TermCriterion() {}
  int64_t countTerms(const wick::nn::Value &, const wick::nn::Value &) const override { std::abort(); }
  wick::Tensor terms(const wick::nn::Value &, const wick::Tensor &) override { std::abort(); }
  wick::nn::Value slopes(const wick::nn::Value &, const wick::Tensor &) override { std::abort(); }
  // Abstract, with only these methods left to write: 2.
  static void isComplete() { static_assert(!std::is_abstract_v<Of_nn_TermCriterion>); }
};

void use_nn_ClassNLLCriterion() {
  refer<wick::nn::Criterion>(any<wick::nn::ClassNLLCriterion&>());
  (void)wick::nn::ClassNLLCriterion(any<wick::Tensor>(), any<bool>(), any<int64_t>());
  (void)wick::nn::ClassNLLCriterion(any<wick::Tensor>(), any<bool>());
  (void)wick::nn::ClassNLLCriterion(any<wick::Tensor>());
  (void)wick::nn::ClassNLLCriterion();
  any<wick::nn::ClassNLLCriterion&>().declare(any<wick::nn::Fields &>());
  take<double>(any<wick::nn::ClassNLLCriterion&>().updateOutput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::ClassNLLCriterion&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  refer<wick::Tensor>(any<wick::nn::ClassNLLCriterion&>().weights);
  refer<bool>(any<wick::nn::ClassNLLCriterion&>().sizeAverage);
  refer<int64_t>(any<wick::nn::ClassNLLCriterion&>().ignoreIndex);
}

struct Of_nn_ClassNLLCriterion : wick::nn::ClassNLLCriterion {
  double updateOutput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  wick::kernels::ClassLossOptions optionsFor(const wick::Tensor &) override { std::abort(); }
  USED static void useProtected() {
    take<wick::kernels::ClassLossOptions>(any<Of_nn_ClassNLLCriterion&>().optionsFor(any<const wick::Tensor &>()));
  }
};

void use_nn_CrossEntropyCriterion() {
  refer<wick::nn::ClassNLLCriterion>(any<wick::nn::CrossEntropyCriterion&>());
  (void)wick::nn::CrossEntropyCriterion(any<wick::Tensor>(), any<bool>(), any<int64_t>(), any<double>());
  (void)wick::nn::CrossEntropyCriterion(any<wick::Tensor>(), any<bool>(), any<int64_t>());
  (void)wick::nn::CrossEntropyCriterion(any<wick::Tensor>(), any<bool>());
  (void)wick::nn::CrossEntropyCriterion(any<wick::Tensor>());
  (void)wick::nn::CrossEntropyCriterion();
  any<wick::nn::CrossEntropyCriterion&>().declare(any<wick::nn::Fields &>());
  refer<double>(any<wick::nn::CrossEntropyCriterion&>().labelSmoothing);
}

struct Of_nn_CrossEntropyCriterion : wick::nn::CrossEntropyCriterion {
  wick::kernels::ClassLossOptions optionsFor(const wick::Tensor &) override { std::abort(); }
};

void use_nn_SpatialClassNLLCriterion() {
  refer<wick::nn::ClassNLLCriterion>(any<wick::nn::SpatialClassNLLCriterion&>());
  take<double>(any<wick::nn::SpatialClassNLLCriterion&>().updateOutput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::SpatialClassNLLCriterion&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
}

struct Of_nn_SpatialClassNLLCriterion : wick::nn::SpatialClassNLLCriterion {
  double updateOutput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_MultiMarginCriterion() {
  refer<wick::nn::TermCriterion>(any<wick::nn::MultiMarginCriterion&>());
  (void)wick::nn::MultiMarginCriterion(any<int64_t>(), any<wick::Tensor>(), any<double>());
  (void)wick::nn::MultiMarginCriterion(any<int64_t>(), any<wick::Tensor>());
  (void)wick::nn::MultiMarginCriterion(any<int64_t>());
  (void)wick::nn::MultiMarginCriterion();
  any<wick::nn::MultiMarginCriterion&>().declare(any<wick::nn::Fields &>());
  refer<int64_t>(any<wick::nn::MultiMarginCriterion&>().p);
  refer<wick::Tensor>(any<wick::nn::MultiMarginCriterion&>().weights);
  refer<double>(any<wick::nn::MultiMarginCriterion&>().margin);
}

struct Of_nn_MultiMarginCriterion : wick::nn::MultiMarginCriterion {
  int64_t countTerms(const wick::nn::Value &, const wick::nn::Value &) const override { std::abort(); }
  wick::Tensor terms(const wick::nn::Value &, const wick::Tensor &) override { std::abort(); }
  wick::nn::Value slopes(const wick::nn::Value &, const wick::Tensor &) override { std::abort(); }
};

void use_nn_MultiLabelMarginCriterion() {
  refer<wick::nn::TermCriterion>(any<wick::nn::MultiLabelMarginCriterion&>());
  (void)wick::nn::MultiLabelMarginCriterion(any<bool>());
  (void)wick::nn::MultiLabelMarginCriterion();
}

struct Of_nn_MultiLabelMarginCriterion : wick::nn::MultiLabelMarginCriterion {
  int64_t countTerms(const wick::nn::Value &, const wick::nn::Value &) const override { std::abort(); }
  wick::Tensor terms(const wick::nn::Value &, const wick::Tensor &) override { std::abort(); }
  wick::nn::Value slopes(const wick::nn::Value &, const wick::Tensor &) override { std::abort(); }
};

void use_nn_CMul() {
  refer<wick::nn::Weighted>(any<wick::nn::CMul&>());
  (void)wick::nn::CMul(any<const wick::Shape &>());
  (void)wick::nn::CMul(any<std::initializer_list<int64_t>>());
  any<wick::nn::CMul&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::CMul&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::CMul&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  any<wick::nn::CMul&>().accGradParameters(any<const wick::nn::Value &>(), any<const wick::nn::Value &>(), any<double>());
  refer<wick::Shape>(any<wick::nn::CMul&>().size);
}

struct Of_nn_CMul : wick::nn::CMul {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  void accGradParameters(const wick::nn::Value &, const wick::nn::Value &, double) override { std::abort(); }
};

void use_nn_CAdd() {
  refer<wick::nn::Module>(any<wick::nn::CAdd&>());
  (void)wick::nn::CAdd(any<const wick::Shape &>());
  (void)wick::nn::CAdd(any<std::initializer_list<int64_t>>());
  any<wick::nn::CAdd&>().declare(any<wick::nn::Fields &>());
  any<wick::nn::CAdd&>().reset();
  take<wick::nn::Value>(any<wick::nn::CAdd&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::CAdd&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  any<wick::nn::CAdd&>().accGradParameters(any<const wick::nn::Value &>(), any<const wick::nn::Value &>(), any<double>());
  refer<wick::Shape>(any<wick::nn::CAdd&>().size);
  refer<wick::Tensor>(any<wick::nn::CAdd&>().bias);
  refer<wick::Tensor>(any<wick::nn::CAdd&>().gradBias);
}

struct Of_nn_CAdd : wick::nn::CAdd {
  void reset() override { std::abort(); }
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  void accGradParameters(const wick::nn::Value &, const wick::nn::Value &, double) override { std::abort(); }
};

void use_nn_Add() {
  refer<wick::nn::CAdd>(any<wick::nn::Add&>());
  (void)wick::nn::Add(any<int64_t>(), any<bool>());
  (void)wick::nn::Add(any<int64_t>());
  any<wick::nn::Add&>().declare(any<wick::nn::Fields &>());
  refer<int64_t>(any<wick::nn::Add&>().inputSize);
  refer<bool>(any<wick::nn::Add&>().scalar);
}

void use_nn_Mul() {
  refer<wick::nn::CMul>(any<wick::nn::Mul&>());
  (void)wick::nn::Mul();
  any<wick::nn::Mul&>().declare(any<wick::nn::Fields &>());
}

void use_nn_TemporalWindow() {
  take<wick::kernels::Window>(any<wick::nn::TemporalWindow const&>().asWindow());
  any<wick::nn::TemporalWindow&>().declareWindow(any<wick::nn::Fields &>());
  refer<int64_t>(any<wick::nn::TemporalWindow&>().kW);
  refer<int64_t>(any<wick::nn::TemporalWindow&>().dW);
  refer<int64_t>(any<wick::nn::TemporalWindow&>().padW);
  (void)wick::nn::TemporalWindow{any<int64_t>(), any<int64_t>(), any<int64_t>()};
  (void)wick::nn::TemporalWindow{.kW = any<int64_t>(), .dW = any<int64_t>(), .padW = any<int64_t>()};
}

void use_nn_SpatialWindow() {
  take<wick::kernels::Window>(any<wick::nn::SpatialWindow const&>().asWindow());
  any<wick::nn::SpatialWindow&>().declareWindow(any<wick::nn::Fields &>());
  refer<int64_t>(any<wick::nn::SpatialWindow&>().kW);
  refer<int64_t>(any<wick::nn::SpatialWindow&>().kH);
  refer<int64_t>(any<wick::nn::SpatialWindow&>().dW);
  refer<int64_t>(any<wick::nn::SpatialWindow&>().dH);
  refer<int64_t>(any<wick::nn::SpatialWindow&>().padW);
  refer<int64_t>(any<wick::nn::SpatialWindow&>().padH);
  (void)wick::nn::SpatialWindow{any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>()};
  (void)wick::nn::SpatialWindow{.kW = any<int64_t>(), .kH = any<int64_t>(), .dW = any<int64_t>(), .dH = any<int64_t>(), .padW = any<int64_t>(), .padH = any<int64_t>()};
}

void use_nn_VolumetricWindow() {
  take<wick::kernels::Window>(any<wick::nn::VolumetricWindow const&>().asWindow());
  any<wick::nn::VolumetricWindow&>().declareWindow(any<wick::nn::Fields &>());
  refer<int64_t>(any<wick::nn::VolumetricWindow&>().kT);
  refer<int64_t>(any<wick::nn::VolumetricWindow&>().kW);
  refer<int64_t>(any<wick::nn::VolumetricWindow&>().kH);
  refer<int64_t>(any<wick::nn::VolumetricWindow&>().dT);
  refer<int64_t>(any<wick::nn::VolumetricWindow&>().dW);
  refer<int64_t>(any<wick::nn::VolumetricWindow&>().dH);
  refer<int64_t>(any<wick::nn::VolumetricWindow&>().padT);
  refer<int64_t>(any<wick::nn::VolumetricWindow&>().padW);
  refer<int64_t>(any<wick::nn::VolumetricWindow&>().padH);
  (void)wick::nn::VolumetricWindow{any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>()};
  (void)wick::nn::VolumetricWindow{.kT = any<int64_t>(), .kW = any<int64_t>(), .kH = any<int64_t>(), .dT = any<int64_t>(), .dW = any<int64_t>(), .dH = any<int64_t>(), .padT = any<int64_t>(), .padW = any<int64_t>(), .padH = any<int64_t>()};
}

void use_nn_Convolution() {
  refer<wick::nn::Weighted>(any<wick::nn::Convolution&>());
  take<std::string>(any<wick::nn::Convolution const&>().label());
  take<wick::nn::Value>(any<wick::nn::Convolution&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::Convolution&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  any<wick::nn::Convolution&>().accGradParameters(any<const wick::nn::Value &>(), any<const wick::nn::Value &>(), any<double>());
  refer<int64_t>(any<wick::nn::Convolution&>().nInputPlane);
  refer<int64_t>(any<wick::nn::Convolution&>().nOutputPlane);
  refer<int64_t>(any<wick::nn::Convolution&>().groups);
}

struct Of_nn_Convolution : wick::nn::Convolution {
  std::string label() const override { std::abort(); }
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  void accGradParameters(const wick::nn::Value &, const wick::nn::Value &, double) override { std::abort(); }
  explicit Of_nn_Convolution(Tag<4>) : wick::nn::Convolution(any<int64_t>(), any<int64_t>(), any<int64_t>()) {}
  explicit Of_nn_Convolution(Tag<5>) : wick::nn::Convolution(any<int64_t>(), any<int64_t>()) {}
  wick::kernels::Window window() const override { std::abort(); }
  wick::Shape adjustment() const override { std::abort(); }
  USED static void useProtected() {
    any<Of_nn_Convolution&>().setUp();
    any<Of_nn_Convolution&>().declarePlanes(any<wick::nn::Fields &>());
    any<Of_nn_Convolution&>().declareParameters(any<wick::nn::Fields &>());
  }
  // Abstract, with only these methods left to write: 1.
  static void isComplete() { static_assert(!std::is_abstract_v<Of_nn_Convolution>); }
};

void use_nn_SpatialConvolution() {
  refer<wick::nn::ConvolutionOf<wick::nn::SpatialConvolution>>(any<wick::nn::SpatialConvolution&>());
  refer<wick::nn::SpatialWindow>(any<wick::nn::SpatialConvolution&>());
  (void)wick::nn::SpatialConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::SpatialConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::SpatialConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::SpatialConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::SpatialConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::SpatialConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  any<wick::nn::SpatialConvolution&>().declare(any<wick::nn::Fields &>());
}

struct Of_nn_SpatialConvolution : wick::nn::SpatialConvolution {
  wick::kernels::Window window() const override { std::abort(); }
};

void use_nn_SpatialDepthWiseConvolution() {
  refer<wick::nn::ConvolutionOf<wick::nn::SpatialDepthWiseConvolution>>(any<wick::nn::SpatialDepthWiseConvolution&>());
  refer<wick::nn::SpatialWindow>(any<wick::nn::SpatialDepthWiseConvolution&>());
  (void)wick::nn::SpatialDepthWiseConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::SpatialDepthWiseConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::SpatialDepthWiseConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::SpatialDepthWiseConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::SpatialDepthWiseConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  any<wick::nn::SpatialDepthWiseConvolution&>().declare(any<wick::nn::Fields &>());
  refer<int64_t>(any<wick::nn::SpatialDepthWiseConvolution&>().multiplier);
}

struct Of_nn_SpatialDepthWiseConvolution : wick::nn::SpatialDepthWiseConvolution {
  wick::kernels::Window window() const override { std::abort(); }
};

void use_nn_SpatialDilatedConvolution() {
  refer<wick::nn::ConvolutionOf<wick::nn::SpatialDilatedConvolution>>(any<wick::nn::SpatialDilatedConvolution&>());
  refer<wick::nn::SpatialWindow>(any<wick::nn::SpatialDilatedConvolution&>());
  (void)wick::nn::SpatialDilatedConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::SpatialDilatedConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::SpatialDilatedConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::SpatialDilatedConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::SpatialDilatedConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::SpatialDilatedConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::SpatialDilatedConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::SpatialDilatedConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  any<wick::nn::SpatialDilatedConvolution&>().declare(any<wick::nn::Fields &>());
  refer<int64_t>(any<wick::nn::SpatialDilatedConvolution&>().dilationW);
  refer<int64_t>(any<wick::nn::SpatialDilatedConvolution&>().dilationH);
}

struct Of_nn_SpatialDilatedConvolution : wick::nn::SpatialDilatedConvolution {
  wick::kernels::Window window() const override { std::abort(); }
};

void use_nn_SpatialFullConvolution() {
  refer<wick::nn::ConvolutionOf<wick::nn::SpatialFullConvolution>>(any<wick::nn::SpatialFullConvolution&>());
  refer<wick::nn::SpatialWindow>(any<wick::nn::SpatialFullConvolution&>());
  (void)wick::nn::SpatialFullConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::SpatialFullConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::SpatialFullConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::SpatialFullConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::SpatialFullConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::SpatialFullConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::SpatialFullConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::SpatialFullConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  any<wick::nn::SpatialFullConvolution&>().declare(any<wick::nn::Fields &>());
  refer<int64_t>(any<wick::nn::SpatialFullConvolution&>().adjW);
  refer<int64_t>(any<wick::nn::SpatialFullConvolution&>().adjH);
}

struct Of_nn_SpatialFullConvolution : wick::nn::SpatialFullConvolution {
  wick::kernels::Window window() const override { std::abort(); }
  wick::Shape adjustment() const override { std::abort(); }
};

void use_nn_VolumetricConvolution() {
  refer<wick::nn::ConvolutionOf<wick::nn::VolumetricConvolution>>(any<wick::nn::VolumetricConvolution&>());
  refer<wick::nn::VolumetricWindow>(any<wick::nn::VolumetricConvolution&>());
  (void)wick::nn::VolumetricConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::VolumetricConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::VolumetricConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::VolumetricConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::VolumetricConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::VolumetricConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::VolumetricConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::VolumetricConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  any<wick::nn::VolumetricConvolution&>().declare(any<wick::nn::Fields &>());
}

struct Of_nn_VolumetricConvolution : wick::nn::VolumetricConvolution {
  wick::kernels::Window window() const override { std::abort(); }
};

void use_nn_VolumetricDilatedConvolution() {
  refer<wick::nn::ConvolutionOf<wick::nn::VolumetricDilatedConvolution>>(any<wick::nn::VolumetricDilatedConvolution&>());
  refer<wick::nn::VolumetricWindow>(any<wick::nn::VolumetricDilatedConvolution&>());
  (void)wick::nn::VolumetricDilatedConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::VolumetricDilatedConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::VolumetricDilatedConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::VolumetricDilatedConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::VolumetricDilatedConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::VolumetricDilatedConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::VolumetricDilatedConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::VolumetricDilatedConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::VolumetricDilatedConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::VolumetricDilatedConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::VolumetricDilatedConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  any<wick::nn::VolumetricDilatedConvolution&>().declare(any<wick::nn::Fields &>());
  refer<int64_t>(any<wick::nn::VolumetricDilatedConvolution&>().dilationT);
  refer<int64_t>(any<wick::nn::VolumetricDilatedConvolution&>().dilationW);
  refer<int64_t>(any<wick::nn::VolumetricDilatedConvolution&>().dilationH);
}

struct Of_nn_VolumetricDilatedConvolution : wick::nn::VolumetricDilatedConvolution {
  wick::kernels::Window window() const override { std::abort(); }
};

void use_nn_VolumetricFullConvolution() {
  refer<wick::nn::ConvolutionOf<wick::nn::VolumetricFullConvolution>>(any<wick::nn::VolumetricFullConvolution&>());
  refer<wick::nn::VolumetricWindow>(any<wick::nn::VolumetricFullConvolution&>());
  (void)wick::nn::VolumetricFullConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::VolumetricFullConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::VolumetricFullConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::VolumetricFullConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::VolumetricFullConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::VolumetricFullConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::VolumetricFullConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::VolumetricFullConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::VolumetricFullConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::VolumetricFullConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::VolumetricFullConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  any<wick::nn::VolumetricFullConvolution&>().declare(any<wick::nn::Fields &>());
  refer<int64_t>(any<wick::nn::VolumetricFullConvolution&>().adjT);
  refer<int64_t>(any<wick::nn::VolumetricFullConvolution&>().adjW);
  refer<int64_t>(any<wick::nn::VolumetricFullConvolution&>().adjH);
}

struct Of_nn_VolumetricFullConvolution : wick::nn::VolumetricFullConvolution {
  wick::kernels::Window window() const override { std::abort(); }
  wick::Shape adjustment() const override { std::abort(); }
};

void use_nn_TemporalConvolution() {
  refer<wick::nn::ConvolutionOf<wick::nn::TemporalConvolution>>(any<wick::nn::TemporalConvolution&>());
  refer<wick::nn::TemporalWindow>(any<wick::nn::TemporalConvolution&>());
  (void)wick::nn::TemporalConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::TemporalConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::TemporalConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::TemporalConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::TemporalConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>());
  any<wick::nn::TemporalConvolution&>().declare(any<wick::nn::Fields &>());
  refer<int64_t>(any<wick::nn::TemporalConvolution&>().inputFrameSize);
  refer<int64_t>(any<wick::nn::TemporalConvolution&>().outputFrameSize);
  refer<int64_t>(any<wick::nn::TemporalConvolution&>().dilationW);
}

struct Of_nn_TemporalConvolution : wick::nn::TemporalConvolution {
  wick::kernels::Window window() const override { std::abort(); }
};

void use_nn_TemporalFullConvolution() {
  refer<wick::nn::ConvolutionOf<wick::nn::TemporalFullConvolution>>(any<wick::nn::TemporalFullConvolution&>());
  refer<wick::nn::TemporalWindow>(any<wick::nn::TemporalFullConvolution&>());
  (void)wick::nn::TemporalFullConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::TemporalFullConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::TemporalFullConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::TemporalFullConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::TemporalFullConvolution(any<int64_t>(), any<int64_t>(), any<int64_t>());
  any<wick::nn::TemporalFullConvolution&>().declare(any<wick::nn::Fields &>());
  refer<int64_t>(any<wick::nn::TemporalFullConvolution&>().inputFrameSize);
  refer<int64_t>(any<wick::nn::TemporalFullConvolution&>().outputFrameSize);
  refer<int64_t>(any<wick::nn::TemporalFullConvolution&>().adjW);
}

struct Of_nn_TemporalFullConvolution : wick::nn::TemporalFullConvolution {
  wick::kernels::Window window() const override { std::abort(); }
  wick::Shape adjustment() const override { std::abort(); }
};

void use_nn_convolution_8() {
  refer<wick::nn::SpatialConvolution>(any<wick::nn::SpatialConvolutionMM&>());
}

void use_nn_MSECriterion() {
  refer<wick::nn::TermCriterion>(any<wick::nn::MSECriterion&>());
  (void)wick::nn::MSECriterion(any<bool>());
  (void)wick::nn::MSECriterion();
}

struct Of_nn_MSECriterion : wick::nn::MSECriterion {
  wick::Tensor terms(const wick::nn::Value &, const wick::Tensor &) override { std::abort(); }
  wick::nn::Value slopes(const wick::nn::Value &, const wick::Tensor &) override { std::abort(); }
};

void use_nn_AbsCriterion() {
  refer<wick::nn::TermCriterion>(any<wick::nn::AbsCriterion&>());
  (void)wick::nn::AbsCriterion(any<bool>());
  (void)wick::nn::AbsCriterion();
}

struct Of_nn_AbsCriterion : wick::nn::AbsCriterion {
  wick::Tensor terms(const wick::nn::Value &, const wick::Tensor &) override { std::abort(); }
  wick::nn::Value slopes(const wick::nn::Value &, const wick::Tensor &) override { std::abort(); }
};

void use_nn_SmoothL1Criterion() {
  refer<wick::nn::TermCriterion>(any<wick::nn::SmoothL1Criterion&>());
  (void)wick::nn::SmoothL1Criterion(any<bool>());
  (void)wick::nn::SmoothL1Criterion();
}

struct Of_nn_SmoothL1Criterion : wick::nn::SmoothL1Criterion {
  wick::Tensor terms(const wick::nn::Value &, const wick::Tensor &) override { std::abort(); }
  wick::nn::Value slopes(const wick::nn::Value &, const wick::Tensor &) override { std::abort(); }
};

void use_nn_DistKLDivCriterion() {
  refer<wick::nn::TermCriterion>(any<wick::nn::DistKLDivCriterion&>());
  (void)wick::nn::DistKLDivCriterion(any<bool>());
  (void)wick::nn::DistKLDivCriterion();
}

struct Of_nn_DistKLDivCriterion : wick::nn::DistKLDivCriterion {
  wick::Tensor terms(const wick::nn::Value &, const wick::Tensor &) override { std::abort(); }
  wick::nn::Value slopes(const wick::nn::Value &, const wick::Tensor &) override { std::abort(); }
};

void use_nn_BCECriterion() {
  refer<wick::nn::TermCriterion>(any<wick::nn::BCECriterion&>());
  (void)wick::nn::BCECriterion(any<wick::Tensor>(), any<bool>());
  (void)wick::nn::BCECriterion(any<wick::Tensor>());
  (void)wick::nn::BCECriterion();
  any<wick::nn::BCECriterion&>().declare(any<wick::nn::Fields &>());
  refer<wick::Tensor>(any<wick::nn::BCECriterion&>().weights);
}

struct Of_nn_BCECriterion : wick::nn::BCECriterion {
  wick::Tensor terms(const wick::nn::Value &, const wick::Tensor &) override { std::abort(); }
  wick::nn::Value slopes(const wick::nn::Value &, const wick::Tensor &) override { std::abort(); }
};

void use_nn_BCEWithLogitsCriterion() {
  refer<wick::nn::TermCriterion>(any<wick::nn::BCEWithLogitsCriterion&>());
  (void)wick::nn::BCEWithLogitsCriterion(any<wick::Tensor>(), any<bool>());
  (void)wick::nn::BCEWithLogitsCriterion(any<wick::Tensor>());
  (void)wick::nn::BCEWithLogitsCriterion();
  any<wick::nn::BCEWithLogitsCriterion&>().declare(any<wick::nn::Fields &>());
  refer<wick::Tensor>(any<wick::nn::BCEWithLogitsCriterion&>().weights);
}

struct Of_nn_BCEWithLogitsCriterion : wick::nn::BCEWithLogitsCriterion {
  wick::Tensor terms(const wick::nn::Value &, const wick::Tensor &) override { std::abort(); }
  wick::nn::Value slopes(const wick::nn::Value &, const wick::Tensor &) override { std::abort(); }
};

void use_nn_MultiLabelSoftMarginCriterion() {
  refer<wick::nn::BCEWithLogitsCriterion>(any<wick::nn::MultiLabelSoftMarginCriterion&>());
}

void use_nn_CriterionList() {
  refer<wick::nn::Criterion>(any<wick::nn::CriterionList&>());
  any<wick::nn::CriterionList&>().declare(any<wick::nn::Fields &>());
  refer<std::vector<std::shared_ptr<wick::nn::Criterion>>>(any<wick::nn::CriterionList&>().criterions);
  refer<std::vector<double>>(any<wick::nn::CriterionList&>().weights);
}

struct Of_nn_CriterionList : wick::nn::CriterionList {
  USED static void useProtected() {
    any<Of_nn_CriterionList const&>().checkList();
    take<double>(any<Of_nn_CriterionList const&>().weightOf(any<uint64_t>()));
    any<Of_nn_CriterionList&>().append(any<std::shared_ptr<wick::nn::Criterion>>(), any<double>());
  }
  // Abstract, with only these methods left to write: 2.
  double updateOutput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  static void isComplete() { static_assert(!std::is_abstract_v<Of_nn_CriterionList>); }
};

void use_nn_MultiCriterion() {
  refer<wick::nn::CriterionListOf<wick::nn::MultiCriterion>>(any<wick::nn::MultiCriterion&>());
  take<double>(any<wick::nn::MultiCriterion&>().updateOutput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::MultiCriterion&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
}

struct Of_nn_MultiCriterion : wick::nn::MultiCriterion {
  double updateOutput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_ParallelCriterion() {
  refer<wick::nn::CriterionListOf<wick::nn::ParallelCriterion>>(any<wick::nn::ParallelCriterion&>());
  (void)wick::nn::ParallelCriterion(any<bool>());
  (void)wick::nn::ParallelCriterion();
  any<wick::nn::ParallelCriterion&>().declare(any<wick::nn::Fields &>());
  take<double>(any<wick::nn::ParallelCriterion&>().updateOutput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::ParallelCriterion&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  refer<bool>(any<wick::nn::ParallelCriterion&>().repeatTarget);
}

struct Of_nn_ParallelCriterion : wick::nn::ParallelCriterion {
  double updateOutput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_MapTable() {
  refer<wick::nn::Decorator>(any<wick::nn::MapTable&>());
  (void)wick::nn::MapTable();
  any<wick::nn::MapTable&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::MapTable&>().updateOutput(any<const wick::nn::Value &>()));
}

struct Of_nn_MapTable : wick::nn::MapTable {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value backpropagate(const wick::nn::Value &, const wick::nn::Value &, const wick::nn::Pass &) override { std::abort(); }
};

void use_nn_Bottle() {
  refer<wick::nn::Decorator>(any<wick::nn::Bottle&>());
  (void)wick::nn::Bottle();
  any<wick::nn::Bottle&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::Bottle&>().updateOutput(any<const wick::nn::Value &>()));
  refer<int64_t>(any<wick::nn::Bottle&>().nInputDim);
}

struct Of_nn_Bottle : wick::nn::Bottle {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value backpropagate(const wick::nn::Value &, const wick::nn::Value &, const wick::nn::Pass &) override { std::abort(); }
};

void use_nn_WeightNorm() {
  refer<wick::nn::Decorator>(any<wick::nn::WeightNorm&>());
  (void)wick::nn::WeightNorm();
  any<wick::nn::WeightNorm&>().declare(any<wick::nn::Fields &>());
  any<wick::nn::WeightNorm&>().reset();
  take<wick::nn::Value>(any<wick::nn::WeightNorm&>().updateOutput(any<const wick::nn::Value &>()));
  refer<int64_t>(any<wick::nn::WeightNorm&>().outputDim);
  refer<wick::Tensor>(any<wick::nn::WeightNorm&>().g);
  refer<wick::Tensor>(any<wick::nn::WeightNorm&>().gradG);
}

struct Of_nn_WeightNorm : wick::nn::WeightNorm {
  void reset() override { std::abort(); }
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value backpropagate(const wick::nn::Value &, const wick::nn::Value &, const wick::nn::Pass &) override { std::abort(); }
};

void use_nn_Normalize() {
  refer<wick::nn::Module>(any<wick::nn::Normalize&>());
  (void)wick::nn::Normalize(any<double>(), any<double>());
  (void)wick::nn::Normalize(any<double>());
  any<wick::nn::Normalize&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::Normalize&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::Normalize&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  refer<double>(any<wick::nn::Normalize&>().p);
  refer<double>(any<wick::nn::Normalize&>().eps);
}

struct Of_nn_Normalize : wick::nn::Normalize {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_Cosine() {
  refer<wick::nn::Weighted>(any<wick::nn::Cosine&>());
  (void)wick::nn::Cosine(any<int64_t>(), any<int64_t>());
  any<wick::nn::Cosine&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::Cosine&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::Cosine&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  any<wick::nn::Cosine&>().accGradParameters(any<const wick::nn::Value &>(), any<const wick::nn::Value &>(), any<double>());
  refer<int64_t>(any<wick::nn::Cosine&>().inputSize);
  refer<int64_t>(any<wick::nn::Cosine&>().outputSize);
}

struct Of_nn_Cosine : wick::nn::Cosine {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  void accGradParameters(const wick::nn::Value &, const wick::nn::Value &, double) override { std::abort(); }
};

void use_nn_Euclidean() {
  refer<wick::nn::Weighted>(any<wick::nn::Euclidean&>());
  (void)wick::nn::Euclidean(any<int64_t>(), any<int64_t>());
  any<wick::nn::Euclidean&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::Euclidean&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::Euclidean&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  any<wick::nn::Euclidean&>().accGradParameters(any<const wick::nn::Value &>(), any<const wick::nn::Value &>(), any<double>());
  refer<int64_t>(any<wick::nn::Euclidean&>().inputSize);
  refer<int64_t>(any<wick::nn::Euclidean&>().outputSize);
}

struct Of_nn_Euclidean : wick::nn::Euclidean {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  void accGradParameters(const wick::nn::Value &, const wick::nn::Value &, double) override { std::abort(); }
};

void use_nn_Exp() {
  refer<wick::nn::Activation>(any<wick::nn::Exp&>());
  (void)wick::nn::Exp();
}

void use_nn_Sqrt() {
  refer<wick::nn::Activation>(any<wick::nn::Sqrt&>());
  (void)wick::nn::Sqrt();
}

void use_nn_Log() {
  refer<wick::nn::Module>(any<wick::nn::Log&>());
  take<wick::nn::Value>(any<wick::nn::Log&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::Log&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
}

struct Of_nn_Log : wick::nn::Log {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_Abs() {
  refer<wick::nn::Module>(any<wick::nn::Abs&>());
  take<wick::nn::Value>(any<wick::nn::Abs&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::Abs&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
}

struct Of_nn_Abs : wick::nn::Abs {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_Power() {
  refer<wick::nn::Module>(any<wick::nn::Power&>());
  (void)wick::nn::Power(any<double>());
  any<wick::nn::Power&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::Power&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::Power&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  refer<double>(any<wick::nn::Power&>().p);
}

struct Of_nn_Power : wick::nn::Power {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_Square() {
  refer<wick::nn::Power>(any<wick::nn::Square&>());
  (void)wick::nn::Square();
  any<wick::nn::Square&>().declare(any<wick::nn::Fields &>());
}

void use_nn_Clamp() {
  refer<wick::nn::HardTanh>(any<wick::nn::Clamp&>());
  (void)wick::nn::Clamp(any<double>(), any<double>());
  (void)wick::nn::Clamp(any<double>());
  (void)wick::nn::Clamp();
}

void use_nn_AddConstant() {
  refer<wick::nn::Module>(any<wick::nn::AddConstant&>());
  (void)wick::nn::AddConstant(any<double>(), any<bool>());
  (void)wick::nn::AddConstant(any<double>());
  any<wick::nn::AddConstant&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::AddConstant&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::AddConstant&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  refer<double>(any<wick::nn::AddConstant&>().constant_scalar);
}

struct Of_nn_AddConstant : wick::nn::AddConstant {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_MulConstant() {
  refer<wick::nn::Module>(any<wick::nn::MulConstant&>());
  (void)wick::nn::MulConstant(any<double>(), any<bool>());
  (void)wick::nn::MulConstant(any<double>());
  any<wick::nn::MulConstant&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::MulConstant&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::MulConstant&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  refer<double>(any<wick::nn::MulConstant&>().constant_scalar);
}

struct Of_nn_MulConstant : wick::nn::MulConstant {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_Identity() {
  refer<wick::nn::Module>(any<wick::nn::Identity&>());
  take<wick::nn::Value>(any<wick::nn::Identity&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::Identity&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
}

struct Of_nn_Identity : wick::nn::Identity {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_Select() {
  refer<wick::nn::Module>(any<wick::nn::Select&>());
  (void)wick::nn::Select(any<int64_t>(), any<int64_t>());
  any<wick::nn::Select&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::Select&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::Select&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  refer<int64_t>(any<wick::nn::Select&>().dimension);
  refer<int64_t>(any<wick::nn::Select&>().index);
}

struct Of_nn_Select : wick::nn::Select {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_Transpose() {
  refer<wick::nn::Module>(any<wick::nn::Transpose&>());
  (void)wick::nn::Transpose(any<std::vector<wick::Shape>>());
  (void)wick::nn::Transpose();
  (void)wick::nn::Transpose(any<std::initializer_list<std::initializer_list<int64_t>>>());
  any<wick::nn::Transpose&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::Transpose&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::Transpose&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  refer<std::vector<wick::Shape>>(any<wick::nn::Transpose&>().permutations);
}

struct Of_nn_Transpose : wick::nn::Transpose {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_Narrow() {
  refer<wick::nn::Module>(any<wick::nn::Narrow&>());
  (void)wick::nn::Narrow(any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::Narrow(any<int64_t>(), any<int64_t>());
  any<wick::nn::Narrow&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::Narrow&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::Narrow&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  refer<int64_t>(any<wick::nn::Narrow&>().dimension);
  refer<int64_t>(any<wick::nn::Narrow&>().offset);
  refer<int64_t>(any<wick::nn::Narrow&>().length);
}

struct Of_nn_Narrow : wick::nn::Narrow {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_Replicate() {
  refer<wick::nn::Module>(any<wick::nn::Replicate&>());
  (void)wick::nn::Replicate(any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::Replicate(any<int64_t>(), any<int64_t>());
  (void)wick::nn::Replicate(any<int64_t>());
  any<wick::nn::Replicate&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::Replicate&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::Replicate&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  refer<int64_t>(any<wick::nn::Replicate&>().nfeatures);
  refer<int64_t>(any<wick::nn::Replicate&>().dim);
  refer<int64_t>(any<wick::nn::Replicate&>().ndim);
}

struct Of_nn_Replicate : wick::nn::Replicate {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_Padding() {
  refer<wick::nn::Module>(any<wick::nn::Padding&>());
  (void)wick::nn::Padding(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<double>(), any<int64_t>());
  (void)wick::nn::Padding(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<double>());
  (void)wick::nn::Padding(any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::Padding(any<int64_t>(), any<int64_t>());
  any<wick::nn::Padding&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::Padding&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::Padding&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  refer<int64_t>(any<wick::nn::Padding&>().dim);
  refer<int64_t>(any<wick::nn::Padding&>().pad);
  refer<int64_t>(any<wick::nn::Padding&>().nInputDim);
  refer<double>(any<wick::nn::Padding&>().value);
  refer<int64_t>(any<wick::nn::Padding&>().index);
}

struct Of_nn_Padding : wick::nn::Padding {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_Index() {
  refer<wick::nn::Module>(any<wick::nn::Index&>());
  (void)wick::nn::Index(any<int64_t>());
  any<wick::nn::Index&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::Index&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::Index&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  refer<int64_t>(any<wick::nn::Index&>().dimension);
}

struct Of_nn_Index : wick::nn::Index {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_Contiguous() {
  refer<wick::nn::Identity>(any<wick::nn::Contiguous&>());
  take<wick::nn::Value>(any<wick::nn::Contiguous&>().updateOutput(any<const wick::nn::Value &>()));
}

struct Of_nn_Contiguous : wick::nn::Contiguous {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
};

void use_nn_GradientReversal() {
  refer<wick::nn::Identity>(any<wick::nn::GradientReversal&>());
  (void)wick::nn::GradientReversal(any<double>());
  (void)wick::nn::GradientReversal();
  any<wick::nn::GradientReversal&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::GradientReversal&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  refer<double>(any<wick::nn::GradientReversal&>().lambda);
}

struct Of_nn_GradientReversal : wick::nn::GradientReversal {
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_L1Penalty() {
  refer<wick::nn::Identity>(any<wick::nn::L1Penalty&>());
  (void)wick::nn::L1Penalty(any<double>(), any<bool>(), any<bool>());
  (void)wick::nn::L1Penalty(any<double>(), any<bool>());
  (void)wick::nn::L1Penalty(any<double>());
  any<wick::nn::L1Penalty&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::L1Penalty&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::L1Penalty&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  take<double>(any<wick::nn::L1Penalty const&>().loss());
  refer<double>(any<wick::nn::L1Penalty&>().l1weight);
  refer<bool>(any<wick::nn::L1Penalty&>().sizeAverage);
  refer<bool>(any<wick::nn::L1Penalty&>().provideOutput);
}

struct Of_nn_L1Penalty : wick::nn::L1Penalty {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_Graph_Node() {
  refer<int64_t>(any<wick::nn::Graph::Node&>().number);
  (void)wick::nn::Graph::Node{any<int64_t>()};
  (void)wick::nn::Graph::Node{.number = any<int64_t>()};
}

void use_nn_Graph() {
  refer<wick::nn::Container>(any<wick::nn::Graph&>());
  take<wick::nn::Graph::Node>(any<wick::nn::Graph&>().input());
  any<wick::nn::Graph&>().setOutputs(any<const std::vector<wick::nn::Graph::Node> &>());
  any<wick::nn::Graph&>().declare(any<wick::nn::Fields &>());
  take<std::string>(any<wick::nn::Graph const&>().label());
  take<wick::nn::Value>(any<wick::nn::Graph&>().updateOutput(any<const wick::nn::Value &>()));
  refer<int64_t>(any<wick::nn::Graph&>().nInputs);
  refer<std::vector<std::vector<int64_t>>>(any<wick::nn::Graph&>().sources);
  refer<std::vector<int64_t>>(any<wick::nn::Graph&>().outputs);
}

struct Of_nn_Graph : wick::nn::Graph {
  std::string label() const override { std::abort(); }
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value backpropagate(const wick::nn::Value &, const wick::nn::Value &, const wick::nn::Pass &) override { std::abort(); }
};

void use_nn_Sequencer() {
  refer<wick::nn::SequenceLayer<wick::nn::Sequencer, wick::nn::Decorator>>(any<wick::nn::Sequencer&>());
  (void)wick::nn::Sequencer();
  take<wick::Shape>(any<wick::nn::Sequencer const&>().stateSizes());
  any<wick::nn::Sequencer&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::Sequencer&>().updateOutput(any<const wick::nn::Value &>()));
}

struct Of_nn_Sequencer : wick::nn::Sequencer {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value backpropagate(const wick::nn::Value &, const wick::nn::Value &, const wick::nn::Pass &) override { std::abort(); }
};

void use_nn_Bidirectional() {
  refer<wick::nn::ContainerOf<wick::nn::Bidirectional>>(any<wick::nn::Bidirectional&>());
  take<wick::nn::Value>(any<wick::nn::Bidirectional&>().updateOutput(any<const wick::nn::Value &>()));
}

struct Of_nn_Bidirectional : wick::nn::Bidirectional {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value backpropagate(const wick::nn::Value &, const wick::nn::Value &, const wick::nn::Pass &) override { std::abort(); }
};

void use_nn_LastStep() {
  refer<wick::nn::Module>(any<wick::nn::LastStep&>());
  take<wick::nn::Value>(any<wick::nn::LastStep&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::LastStep&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
}

struct Of_nn_LastStep : wick::nn::LastStep {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_LLTMWeights() {
  refer<wick::nn::Weighted>(any<wick::nn::LLTMWeights&>());
  any<wick::nn::LLTMWeights&>().declare(any<wick::nn::Fields &>());
  take<std::string>(any<wick::nn::LLTMWeights const&>().label());
  take<wick::nn::Value>(any<wick::nn::LLTMWeights&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  any<wick::nn::LLTMWeights&>().accGradParameters(any<const wick::nn::Value &>(), any<const wick::nn::Value &>(), any<double>());
  refer<int64_t>(any<wick::nn::LLTMWeights&>().inputSize);
  refer<int64_t>(any<wick::nn::LLTMWeights&>().stateSize);
}

struct Of_nn_LLTMWeights : wick::nn::LLTMWeights {
  std::string label() const override { std::abort(); }
  explicit Of_nn_LLTMWeights(Tag<1>) : wick::nn::LLTMWeights(any<int64_t>(), any<int64_t>()) {}
  wick::nn::Value backpropagate(const wick::nn::Value &, const wick::nn::Value &, const wick::nn::Pass &) override { std::abort(); }
  // Abstract, with only these methods left to write: 2.
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  static void isComplete() { static_assert(!std::is_abstract_v<Of_nn_LLTMWeights>); }
};

void use_nn_LLTM() {
  refer<wick::nn::LLTMWeights>(any<wick::nn::LLTM&>());
  (void)wick::nn::LLTM(any<int64_t>(), any<int64_t>());
  any<wick::nn::LLTM&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::LLTM&>().updateOutput(any<const wick::nn::Value &>()));
}

struct Of_nn_LLTM : wick::nn::LLTM {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value backpropagate(const wick::nn::Value &, const wick::nn::Value &, const wick::nn::Pass &) override { std::abort(); }
};

void use_nn_SeqLLTM() {
  refer<wick::nn::SequenceLayer<wick::nn::SeqLLTM, wick::nn::LLTMWeights>>(any<wick::nn::SeqLLTM&>());
  (void)wick::nn::SeqLLTM(any<int64_t>(), any<int64_t>());
  take<wick::Shape>(any<wick::nn::SeqLLTM const&>().stateSizes());
  any<wick::nn::SeqLLTM&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::SeqLLTM&>().updateOutput(any<const wick::nn::Value &>()));
}

struct Of_nn_SeqLLTM : wick::nn::SeqLLTM {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value backpropagate(const wick::nn::Value &, const wick::nn::Value &, const wick::nn::Pass &) override { std::abort(); }
};

void use_nn_LocallyConnected() {
  refer<wick::nn::Weighted>(any<wick::nn::LocallyConnected&>());
  refer<wick::nn::SpatialWindow>(any<wick::nn::LocallyConnected&>());
  (void)wick::nn::LocallyConnected(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::LocallyConnected(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::LocallyConnected(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::LocallyConnected(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::LocallyConnected(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  any<wick::nn::LocallyConnected&>().declare(any<wick::nn::Fields &>());
  take<std::string>(any<wick::nn::LocallyConnected const&>().label());
  take<wick::nn::Value>(any<wick::nn::LocallyConnected&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::LocallyConnected&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  any<wick::nn::LocallyConnected&>().accGradParameters(any<const wick::nn::Value &>(), any<const wick::nn::Value &>(), any<double>());
  refer<int64_t>(any<wick::nn::LocallyConnected&>().nInputPlane);
  refer<int64_t>(any<wick::nn::LocallyConnected&>().nOutputPlane);
  refer<int64_t>(any<wick::nn::LocallyConnected&>().iW);
  refer<int64_t>(any<wick::nn::LocallyConnected&>().iH);
  refer<int64_t>(any<wick::nn::LocallyConnected&>().oW);
  refer<int64_t>(any<wick::nn::LocallyConnected&>().oH);
}

struct Of_nn_LocallyConnected : wick::nn::LocallyConnected {
  std::string label() const override { std::abort(); }
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  void accGradParameters(const wick::nn::Value &, const wick::nn::Value &, double) override { std::abort(); }
};

void use_nn_locally_connected_6() {
  refer<wick::nn::LocallyConnected>(any<wick::nn::SpatialConvolutionLocal&>());
}

void use_nn_LookupTable() {
  refer<wick::nn::Module>(any<wick::nn::LookupTable&>());
  (void)wick::nn::LookupTable(any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::LookupTable(any<int64_t>(), any<int64_t>());
  any<wick::nn::LookupTable&>().declare(any<wick::nn::Fields &>());
  any<wick::nn::LookupTable&>().reset();
  any<wick::nn::LookupTable&>().reset(any<double>());
  take<std::string>(any<wick::nn::LookupTable const&>().label());
  take<wick::nn::Value>(any<wick::nn::LookupTable&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::LookupTable&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  any<wick::nn::LookupTable&>().accGradParameters(any<const wick::nn::Value &>(), any<const wick::nn::Value &>(), any<double>());
  refer<int64_t>(any<wick::nn::LookupTable&>().nIndex);
  refer<int64_t>(any<wick::nn::LookupTable&>().nOutput);
  refer<int64_t>(any<wick::nn::LookupTable&>().paddingValue);
  refer<wick::Tensor>(any<wick::nn::LookupTable&>().weight);
  refer<wick::Tensor>(any<wick::nn::LookupTable&>().gradWeight);
}

struct Of_nn_LookupTable : wick::nn::LookupTable {
  void reset() override { std::abort(); }
  std::string label() const override { std::abort(); }
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  void accGradParameters(const wick::nn::Value &, const wick::nn::Value &, double) override { std::abort(); }
};

void use_nn_OneHot() {
  refer<wick::nn::Module>(any<wick::nn::OneHot&>());
  (void)wick::nn::OneHot(any<int64_t>());
  any<wick::nn::OneHot&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::OneHot&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::OneHot&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  refer<int64_t>(any<wick::nn::OneHot&>().outputSize);
}

struct Of_nn_OneHot : wick::nn::OneHot {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_MarginCriterion() {
  refer<wick::nn::TermCriterion>(any<wick::nn::MarginCriterion&>());
  (void)wick::nn::MarginCriterion(any<double>());
  (void)wick::nn::MarginCriterion();
  any<wick::nn::MarginCriterion&>().declare(any<wick::nn::Fields &>());
  refer<double>(any<wick::nn::MarginCriterion&>().margin);
}

struct Of_nn_MarginCriterion : wick::nn::MarginCriterion {
  wick::Tensor terms(const wick::nn::Value &, const wick::Tensor &) override { std::abort(); }
  wick::nn::Value slopes(const wick::nn::Value &, const wick::Tensor &) override { std::abort(); }
};

void use_nn_SoftMarginCriterion() {
  refer<wick::nn::TermCriterion>(any<wick::nn::SoftMarginCriterion&>());
  (void)wick::nn::SoftMarginCriterion(any<bool>());
  (void)wick::nn::SoftMarginCriterion();
}

struct Of_nn_SoftMarginCriterion : wick::nn::SoftMarginCriterion {
  wick::Tensor terms(const wick::nn::Value &, const wick::Tensor &) override { std::abort(); }
  wick::nn::Value slopes(const wick::nn::Value &, const wick::Tensor &) override { std::abort(); }
};

void use_nn_HingeEmbeddingCriterion() {
  refer<wick::nn::TermCriterion>(any<wick::nn::HingeEmbeddingCriterion&>());
  (void)wick::nn::HingeEmbeddingCriterion(any<double>());
  (void)wick::nn::HingeEmbeddingCriterion();
  any<wick::nn::HingeEmbeddingCriterion&>().declare(any<wick::nn::Fields &>());
  refer<double>(any<wick::nn::HingeEmbeddingCriterion&>().margin);
}

struct Of_nn_HingeEmbeddingCriterion : wick::nn::HingeEmbeddingCriterion {
  wick::Tensor terms(const wick::nn::Value &, const wick::Tensor &) override { std::abort(); }
  wick::nn::Value slopes(const wick::nn::Value &, const wick::Tensor &) override { std::abort(); }
};

void use_nn_MarginRankingCriterion() {
  refer<wick::nn::TermCriterion>(any<wick::nn::MarginRankingCriterion&>());
  (void)wick::nn::MarginRankingCriterion(any<double>());
  (void)wick::nn::MarginRankingCriterion();
  any<wick::nn::MarginRankingCriterion&>().declare(any<wick::nn::Fields &>());
  refer<double>(any<wick::nn::MarginRankingCriterion&>().margin);
}

struct Of_nn_MarginRankingCriterion : wick::nn::MarginRankingCriterion {
  int64_t countTerms(const wick::nn::Value &, const wick::nn::Value &) const override { std::abort(); }
  wick::Tensor terms(const wick::nn::Value &, const wick::Tensor &) override { std::abort(); }
  wick::nn::Value slopes(const wick::nn::Value &, const wick::Tensor &) override { std::abort(); }
};

void use_nn_CosineEmbeddingCriterion() {
  refer<wick::nn::TermCriterion>(any<wick::nn::CosineEmbeddingCriterion&>());
  (void)wick::nn::CosineEmbeddingCriterion(any<double>());
  (void)wick::nn::CosineEmbeddingCriterion();
  any<wick::nn::CosineEmbeddingCriterion&>().declare(any<wick::nn::Fields &>());
  refer<double>(any<wick::nn::CosineEmbeddingCriterion&>().margin);
}

struct Of_nn_CosineEmbeddingCriterion : wick::nn::CosineEmbeddingCriterion {
  int64_t countTerms(const wick::nn::Value &, const wick::nn::Value &) const override { std::abort(); }
  wick::Tensor terms(const wick::nn::Value &, const wick::Tensor &) override { std::abort(); }
  wick::nn::Value slopes(const wick::nn::Value &, const wick::Tensor &) override { std::abort(); }
};

void use_nn_model_10() {
  take<std::shared_ptr<wick::nn::Module>>(wick::nn::build(any<std::string_view>()));
  take<std::shared_ptr<wick::nn::Criterion>>(wick::nn::buildCriterion(any<std::string_view>()));
  take<std::string>(wick::nn::describe(any<const wick::nn::Module &>()));
  wick::nn::save(any<const wick::nn::Module &>(), any<const std::filesystem::path &>());
  take<std::shared_ptr<wick::nn::Module>>(wick::nn::load(any<const std::filesystem::path &>()));
  take<std::vector<std::string>>(wick::nn::registeredModules());
  take<std::vector<std::string>>(wick::nn::registeredCriteria());
}

void use_nn_ImagePadding() {
  refer<wick::nn::Resampling>(any<wick::nn::ImagePadding&>());
}

struct Of_nn_ImagePadding : wick::nn::ImagePadding {
  wick::nn::ImagePadding::Fill fill() const override { std::abort(); }
  wick::Shape amounts() const override { std::abort(); }
  int64_t imageRank() const override { std::abort(); }
  int64_t outputSize(int64_t, int64_t) const override { std::abort(); }
  void addTerms(int64_t, int64_t, int64_t, std::vector<wick::kernels::ResampleTerm, wick::detail::CachedAllocator<wick::kernels::ResampleTerm>> &) const override { std::abort(); }
  USED static void useProtected() {
    static_assert(static_cast<int>(Of_nn_ImagePadding::Fill::Zero) == 0);
    static_assert(static_cast<int>(Of_nn_ImagePadding::Fill::Reflection) == 1);
    static_assert(static_cast<int>(Of_nn_ImagePadding::Fill::Replication) == 2);
  }
  // Abstract, with only these methods left to write: 2.
  static void isComplete() { static_assert(!std::is_abstract_v<Of_nn_ImagePadding>); }
};

void use_nn_TemporalPadding() {
  refer<wick::nn::ImagePadding>(any<wick::nn::TemporalPadding&>());
  any<wick::nn::TemporalPadding&>().declare(any<wick::nn::Fields &>());
  refer<int64_t>(any<wick::nn::TemporalPadding&>().pad_l);
  refer<int64_t>(any<wick::nn::TemporalPadding&>().pad_r);
}

struct Of_nn_TemporalPadding : wick::nn::TemporalPadding {
  explicit Of_nn_TemporalPadding(Tag<0>) : wick::nn::TemporalPadding(any<int64_t>(), any<int64_t>()) {}
  explicit Of_nn_TemporalPadding(Tag<1>) : wick::nn::TemporalPadding(any<int64_t>()) {}
  wick::Shape amounts() const override { std::abort(); }
  // Abstract, with only these methods left to write: 1.
  wick::nn::ImagePadding::Fill fill() const override { std::abort(); }
  static void isComplete() { static_assert(!std::is_abstract_v<Of_nn_TemporalPadding>); }
};

void use_nn_SpatialPadding() {
  refer<wick::nn::ImagePadding>(any<wick::nn::SpatialPadding&>());
  any<wick::nn::SpatialPadding&>().declare(any<wick::nn::Fields &>());
  refer<int64_t>(any<wick::nn::SpatialPadding&>().pad_l);
  refer<int64_t>(any<wick::nn::SpatialPadding&>().pad_r);
  refer<int64_t>(any<wick::nn::SpatialPadding&>().pad_t);
  refer<int64_t>(any<wick::nn::SpatialPadding&>().pad_b);
}

struct Of_nn_SpatialPadding : wick::nn::SpatialPadding {
  explicit Of_nn_SpatialPadding(Tag<0>) : wick::nn::SpatialPadding(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>()) {}
  explicit Of_nn_SpatialPadding(Tag<1>) : wick::nn::SpatialPadding(any<int64_t>()) {}
  wick::Shape amounts() const override { std::abort(); }
  // Abstract, with only these methods left to write: 1.
  wick::nn::ImagePadding::Fill fill() const override { std::abort(); }
  static void isComplete() { static_assert(!std::is_abstract_v<Of_nn_SpatialPadding>); }
};

void use_nn_VolumetricPadding() {
  refer<wick::nn::ImagePadding>(any<wick::nn::VolumetricPadding&>());
  any<wick::nn::VolumetricPadding&>().declare(any<wick::nn::Fields &>());
  refer<int64_t>(any<wick::nn::VolumetricPadding&>().pleft);
  refer<int64_t>(any<wick::nn::VolumetricPadding&>().pright);
  refer<int64_t>(any<wick::nn::VolumetricPadding&>().ptop);
  refer<int64_t>(any<wick::nn::VolumetricPadding&>().pbottom);
  refer<int64_t>(any<wick::nn::VolumetricPadding&>().pfront);
  refer<int64_t>(any<wick::nn::VolumetricPadding&>().pback);
}

struct Of_nn_VolumetricPadding : wick::nn::VolumetricPadding {
  explicit Of_nn_VolumetricPadding(Tag<0>) : wick::nn::VolumetricPadding(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>()) {}
  explicit Of_nn_VolumetricPadding(Tag<1>) : wick::nn::VolumetricPadding(any<int64_t>()) {}
  wick::Shape amounts() const override { std::abort(); }
  // Abstract, with only these methods left to write: 1.
  wick::nn::ImagePadding::Fill fill() const override { std::abort(); }
  static void isComplete() { static_assert(!std::is_abstract_v<Of_nn_VolumetricPadding>); }
};

void use_nn_TemporalZeroPadding() {
  refer<wick::nn::TemporalPadding>(any<wick::nn::TemporalZeroPadding&>());
}

struct Of_nn_TemporalZeroPadding : wick::nn::TemporalZeroPadding {
  wick::nn::ImagePadding::Fill fill() const override { std::abort(); }
};

void use_nn_TemporalReflectionPadding() {
  refer<wick::nn::TemporalPadding>(any<wick::nn::TemporalReflectionPadding&>());
}

struct Of_nn_TemporalReflectionPadding : wick::nn::TemporalReflectionPadding {
  wick::nn::ImagePadding::Fill fill() const override { std::abort(); }
};

void use_nn_TemporalReplicationPadding() {
  refer<wick::nn::TemporalPadding>(any<wick::nn::TemporalReplicationPadding&>());
}

struct Of_nn_TemporalReplicationPadding : wick::nn::TemporalReplicationPadding {
  wick::nn::ImagePadding::Fill fill() const override { std::abort(); }
};

void use_nn_SpatialZeroPadding() {
  refer<wick::nn::SpatialPadding>(any<wick::nn::SpatialZeroPadding&>());
}

struct Of_nn_SpatialZeroPadding : wick::nn::SpatialZeroPadding {
  wick::nn::ImagePadding::Fill fill() const override { std::abort(); }
};

void use_nn_SpatialReflectionPadding() {
  refer<wick::nn::SpatialPadding>(any<wick::nn::SpatialReflectionPadding&>());
}

struct Of_nn_SpatialReflectionPadding : wick::nn::SpatialReflectionPadding {
  wick::nn::ImagePadding::Fill fill() const override { std::abort(); }
};

void use_nn_SpatialReplicationPadding() {
  refer<wick::nn::SpatialPadding>(any<wick::nn::SpatialReplicationPadding&>());
}

struct Of_nn_SpatialReplicationPadding : wick::nn::SpatialReplicationPadding {
  wick::nn::ImagePadding::Fill fill() const override { std::abort(); }
};

void use_nn_VolumetricZeroPadding() {
  refer<wick::nn::VolumetricPadding>(any<wick::nn::VolumetricZeroPadding&>());
}

struct Of_nn_VolumetricZeroPadding : wick::nn::VolumetricZeroPadding {
  wick::nn::ImagePadding::Fill fill() const override { std::abort(); }
};

void use_nn_VolumetricReflectionPadding() {
  refer<wick::nn::VolumetricPadding>(any<wick::nn::VolumetricReflectionPadding&>());
}

struct Of_nn_VolumetricReflectionPadding : wick::nn::VolumetricReflectionPadding {
  wick::nn::ImagePadding::Fill fill() const override { std::abort(); }
};

void use_nn_VolumetricReplicationPadding() {
  refer<wick::nn::VolumetricPadding>(any<wick::nn::VolumetricReplicationPadding&>());
}

struct Of_nn_VolumetricReplicationPadding : wick::nn::VolumetricReplicationPadding {
  wick::nn::ImagePadding::Fill fill() const override { std::abort(); }
};

void use_nn_MaxPooling() {
  refer<wick::nn::Module>(any<wick::nn::MaxPooling&>());
  any<wick::nn::MaxPooling&>().declare(any<wick::nn::Fields &>());
  take<std::string>(any<wick::nn::MaxPooling const&>().label());
  take<wick::nn::Value>(any<wick::nn::MaxPooling&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::MaxPooling&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
}

struct Of_nn_MaxPooling : wick::nn::MaxPooling {
  std::string label() const override { std::abort(); }
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  wick::kernels::Window window() const override { std::abort(); }
  // Abstract, with only these methods left to write: 1.
  static void isComplete() { static_assert(!std::is_abstract_v<Of_nn_MaxPooling>); }
};

void use_nn_MaxUnpooling() {
  refer<wick::nn::Module>(any<wick::nn::MaxUnpooling&>());
  any<wick::nn::MaxUnpooling&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::MaxUnpooling&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::MaxUnpooling&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
}

struct Of_nn_MaxUnpooling : wick::nn::MaxUnpooling {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  wick::kernels::Window window() const override { std::abort(); }
  // Abstract, with only these methods left to write: 1.
  static void isComplete() { static_assert(!std::is_abstract_v<Of_nn_MaxUnpooling>); }
};

void use_nn_AveragePooling() {
  refer<wick::nn::Resampling>(any<wick::nn::AveragePooling&>());
  any<wick::nn::AveragePooling&>().declare(any<wick::nn::Fields &>());
  refer<bool>(any<wick::nn::AveragePooling&>().count_include_pad);
}

struct Of_nn_AveragePooling : wick::nn::AveragePooling {
  wick::kernels::Window window() const override { std::abort(); }
  int64_t imageRank() const override { std::abort(); }
  int64_t outputSize(int64_t, int64_t) const override { std::abort(); }
  void addTerms(int64_t, int64_t, int64_t, std::vector<wick::kernels::ResampleTerm, wick::detail::CachedAllocator<wick::kernels::ResampleTerm>> &) const override { std::abort(); }
  USED static void useProtected() {
    take<wick::kernels::Window>(any<Of_nn_AveragePooling const&>().window());
  }
  // Abstract, with only these methods left to write: 1.
  static void isComplete() { static_assert(!std::is_abstract_v<Of_nn_AveragePooling>); }
};

void use_nn_LPPooling() {
  refer<wick::nn::AveragePooling>(any<wick::nn::LPPooling&>());
  any<wick::nn::LPPooling&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::LPPooling&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::LPPooling&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  refer<double>(any<wick::nn::LPPooling&>().pnorm);
}

struct Of_nn_LPPooling : wick::nn::LPPooling {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  USED static void useProtected() {
    any<Of_nn_LPPooling&>().setNorm(any<double>());
  }
  // Abstract, with only these methods left to write: 1.
  wick::kernels::Window window() const override { std::abort(); }
  static void isComplete() { static_assert(!std::is_abstract_v<Of_nn_LPPooling>); }
};

void use_nn_TemporalMaxPooling() {
  refer<wick::nn::TemporalPoolingOf<wick::nn::TemporalMaxPooling, wick::nn::MaxPooling>>(any<wick::nn::TemporalMaxPooling&>());
}

void use_nn_SpatialMaxPooling() {
  refer<wick::nn::SpatialPoolingOf<wick::nn::SpatialMaxPooling, wick::nn::MaxPooling>>(any<wick::nn::SpatialMaxPooling&>());
}

void use_nn_VolumetricMaxPooling() {
  refer<wick::nn::VolumetricPoolingOf<wick::nn::VolumetricMaxPooling, wick::nn::MaxPooling>>(any<wick::nn::VolumetricMaxPooling&>());
}

void use_nn_TemporalMaxUnpooling() {
  refer<wick::nn::TemporalPoolingOf<wick::nn::TemporalMaxUnpooling, wick::nn::MaxUnpooling>>(any<wick::nn::TemporalMaxUnpooling&>());
}

void use_nn_SpatialMaxUnpooling() {
  refer<wick::nn::SpatialPoolingOf<wick::nn::SpatialMaxUnpooling, wick::nn::MaxUnpooling>>(any<wick::nn::SpatialMaxUnpooling&>());
}

void use_nn_VolumetricMaxUnpooling() {
  refer<wick::nn::VolumetricPoolingOf<wick::nn::VolumetricMaxUnpooling, wick::nn::MaxUnpooling>>(any<wick::nn::VolumetricMaxUnpooling&>());
}

void use_nn_TemporalAveragePooling() {
  refer<wick::nn::TemporalPoolingOf<wick::nn::TemporalAveragePooling, wick::nn::AveragePooling>>(any<wick::nn::TemporalAveragePooling&>());
}

void use_nn_VolumetricAveragePooling() {
  refer<wick::nn::VolumetricPoolingOf<wick::nn::VolumetricAveragePooling, wick::nn::AveragePooling>>(any<wick::nn::VolumetricAveragePooling&>());
}

void use_nn_SpatialAveragePooling() {
  refer<wick::nn::SpatialPoolingOf<wick::nn::SpatialAveragePooling, wick::nn::AveragePooling>>(any<wick::nn::SpatialAveragePooling&>());
  (void)wick::nn::SpatialAveragePooling(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::SpatialAveragePooling(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::SpatialAveragePooling(any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::SpatialAveragePooling(any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::SpatialAveragePooling(any<int64_t>(), any<int64_t>());
  take<wick::nn::SpatialAveragePooling &>(any<wick::nn::SpatialAveragePooling&>().setCountExcludePad());
  take<wick::nn::SpatialAveragePooling &&>(any<wick::nn::SpatialAveragePooling&&>().setCountExcludePad());
}

void use_nn_TemporalLPPooling() {
  refer<wick::nn::TemporalPoolingOf<wick::nn::TemporalLPPooling, wick::nn::LPPooling>>(any<wick::nn::TemporalLPPooling&>());
  (void)wick::nn::TemporalLPPooling(any<double>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::TemporalLPPooling(any<double>(), any<int64_t>());
  any<wick::nn::TemporalLPPooling&>().declare(any<wick::nn::Fields &>());
}

void use_nn_SpatialLPPooling() {
  refer<wick::nn::SpatialPoolingOf<wick::nn::SpatialLPPooling, wick::nn::LPPooling>>(any<wick::nn::SpatialLPPooling&>());
  (void)wick::nn::SpatialLPPooling(any<int64_t>(), any<double>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::SpatialLPPooling(any<int64_t>(), any<double>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::SpatialLPPooling(any<int64_t>(), any<double>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  any<wick::nn::SpatialLPPooling&>().declare(any<wick::nn::Fields &>());
  refer<int64_t>(any<wick::nn::SpatialLPPooling&>().nInputPlane);
}

void use_nn_VolumetricLPPooling() {
  refer<wick::nn::VolumetricPoolingOf<wick::nn::VolumetricLPPooling, wick::nn::LPPooling>>(any<wick::nn::VolumetricLPPooling&>());
  (void)wick::nn::VolumetricLPPooling(any<double>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::VolumetricLPPooling(any<double>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::VolumetricLPPooling(any<double>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  (void)wick::nn::VolumetricLPPooling(any<double>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>(), any<int64_t>());
  any<wick::nn::VolumetricLPPooling&>().declare(any<wick::nn::Fields &>());
}

void use_nn_MatMul() {
  refer<wick::nn::Module>(any<wick::nn::MatMul&>());
  take<wick::nn::Value>(any<wick::nn::MatMul&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::MatMul&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
}

struct Of_nn_MatMul : wick::nn::MatMul {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  wick::Tensor operand(const wick::Tensor &, uint64_t) const override { std::abort(); }
};

void use_nn_MM() {
  refer<wick::nn::MatMul>(any<wick::nn::MM&>());
  (void)wick::nn::MM(any<bool>(), any<bool>());
  (void)wick::nn::MM(any<bool>());
  (void)wick::nn::MM();
  any<wick::nn::MM&>().declare(any<wick::nn::Fields &>());
  refer<bool>(any<wick::nn::MM&>().transA);
  refer<bool>(any<wick::nn::MM&>().transB);
}

struct Of_nn_MM : wick::nn::MM {
  wick::Tensor operand(const wick::Tensor &, uint64_t) const override { std::abort(); }
};

void use_nn_MV() {
  refer<wick::nn::MatMul>(any<wick::nn::MV&>());
  (void)wick::nn::MV(any<bool>());
  (void)wick::nn::MV();
  any<wick::nn::MV&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::MV&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::MV&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  refer<bool>(any<wick::nn::MV&>().trans);
}

struct Of_nn_MV : wick::nn::MV {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  wick::Tensor operand(const wick::Tensor &, uint64_t) const override { std::abort(); }
};

void use_nn_DotProduct() {
  refer<wick::nn::Module>(any<wick::nn::DotProduct&>());
  take<wick::nn::Value>(any<wick::nn::DotProduct&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::DotProduct&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
}

struct Of_nn_DotProduct : wick::nn::DotProduct {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_CosineDistance() {
  refer<wick::nn::Module>(any<wick::nn::CosineDistance&>());
  take<wick::nn::Value>(any<wick::nn::CosineDistance&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::CosineDistance&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
}

struct Of_nn_CosineDistance : wick::nn::CosineDistance {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_PairwiseDistance() {
  refer<wick::nn::Module>(any<wick::nn::PairwiseDistance&>());
  (void)wick::nn::PairwiseDistance(any<double>());
  (void)wick::nn::PairwiseDistance();
  any<wick::nn::PairwiseDistance&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::PairwiseDistance&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::PairwiseDistance&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  refer<double>(any<wick::nn::PairwiseDistance&>().p);
}

struct Of_nn_PairwiseDistance : wick::nn::PairwiseDistance {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_PReLU() {
  refer<wick::nn::Module>(any<wick::nn::PReLU&>());
  (void)wick::nn::PReLU(any<int64_t>());
  (void)wick::nn::PReLU();
  any<wick::nn::PReLU&>().declare(any<wick::nn::Fields &>());
  any<wick::nn::PReLU&>().reset();
  take<wick::nn::Value>(any<wick::nn::PReLU&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::PReLU&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  any<wick::nn::PReLU&>().accGradParameters(any<const wick::nn::Value &>(), any<const wick::nn::Value &>(), any<double>());
  refer<int64_t>(any<wick::nn::PReLU&>().nOutputPlane);
  refer<wick::Tensor>(any<wick::nn::PReLU&>().weight);
  refer<wick::Tensor>(any<wick::nn::PReLU&>().gradWeight);
}

struct Of_nn_PReLU : wick::nn::PReLU {
  void reset() override { std::abort(); }
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  void accGradParameters(const wick::nn::Value &, const wick::nn::Value &, double) override { std::abort(); }
};

void use_nn_RReLU() {
  refer<wick::nn::Module>(any<wick::nn::RReLU&>());
  (void)wick::nn::RReLU(any<double>(), any<double>(), any<bool>());
  (void)wick::nn::RReLU(any<double>(), any<double>());
  (void)wick::nn::RReLU(any<double>());
  (void)wick::nn::RReLU();
  any<wick::nn::RReLU&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::RReLU&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::RReLU&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  refer<double>(any<wick::nn::RReLU&>().lower);
  refer<double>(any<wick::nn::RReLU&>().upper);
}

struct Of_nn_RReLU : wick::nn::RReLU {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_CReLU() {
  refer<wick::nn::Module>(any<wick::nn::CReLU&>());
  (void)wick::nn::CReLU(any<int64_t>(), any<bool>());
  (void)wick::nn::CReLU(any<int64_t>());
  any<wick::nn::CReLU&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::CReLU&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::CReLU&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  refer<int64_t>(any<wick::nn::CReLU&>().nInputDims);
}

struct Of_nn_CReLU : wick::nn::CReLU {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_GatedLinearUnit() {
  refer<wick::nn::Module>(any<wick::nn::GatedLinearUnit&>());
  (void)wick::nn::GatedLinearUnit(any<int64_t>());
  (void)wick::nn::GatedLinearUnit();
  any<wick::nn::GatedLinearUnit&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::GatedLinearUnit&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::GatedLinearUnit&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  refer<int64_t>(any<wick::nn::GatedLinearUnit&>().dim);
}

struct Of_nn_GatedLinearUnit : wick::nn::GatedLinearUnit {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_GatedWeights() {
  refer<wick::nn::JointBackward>(any<wick::nn::GatedWeights&>());
  any<wick::nn::GatedWeights&>().reset();
  take<std::string>(any<wick::nn::GatedWeights const&>().label());
  take<wick::Shape>(any<wick::nn::GatedWeights const&>().stateSizes());
  refer<int64_t>(any<wick::nn::GatedWeights&>().inputSize);
  refer<int64_t>(any<wick::nn::GatedWeights&>().stateSize);
  refer<wick::Tensor>(any<wick::nn::GatedWeights&>().weight_ih);
  refer<wick::Tensor>(any<wick::nn::GatedWeights&>().weight_hh);
  refer<wick::Tensor>(any<wick::nn::GatedWeights&>().bias_ih);
  refer<wick::Tensor>(any<wick::nn::GatedWeights&>().bias_hh);
  refer<wick::Tensor>(any<wick::nn::GatedWeights&>().gradWeight_ih);
  refer<wick::Tensor>(any<wick::nn::GatedWeights&>().gradWeight_hh);
  refer<wick::Tensor>(any<wick::nn::GatedWeights&>().gradBias_ih);
  refer<wick::Tensor>(any<wick::nn::GatedWeights&>().gradBias_hh);
}

struct Of_nn_GatedWeights : wick::nn::GatedWeights {
  void reset() override { std::abort(); }
  std::string label() const override { std::abort(); }
  explicit Of_nn_GatedWeights(Tag<2>) : wick::nn::GatedWeights(any<wick::kernels::Recurrence>(), any<int64_t>(), any<int64_t>()) {}
  USED static void useProtected() {
    any<Of_nn_GatedWeights&>().declareCell(any<wick::nn::Fields &>());
    take<wick::nn::Value>(any<Of_nn_GatedWeights&>().forwardCell(any<const wick::nn::Value &>()));
    take<wick::nn::Value>(any<Of_nn_GatedWeights&>().backwardCell(any<const wick::nn::Value &>(), any<const wick::nn::Value &>(), any<const wick::nn::Pass &>()));
    any<Of_nn_GatedWeights&>().declareSequence(any<wick::nn::Fields &>(), any<wick::nn::detail::Memory &>());
    take<wick::nn::Value>(any<Of_nn_GatedWeights&>().forwardSequence(any<const wick::nn::Value &>(), any<wick::nn::detail::Memory &>()));
    take<wick::nn::Value>(any<Of_nn_GatedWeights&>().backwardSequence(any<const wick::nn::Value &>(), any<const wick::nn::Value &>(), any<const wick::nn::Pass &>()));
  }
  // Abstract, with only these methods left to write: 2.
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value backpropagate(const wick::nn::Value &, const wick::nn::Value &, const wick::nn::Pass &) override { std::abort(); }
  static void isComplete() { static_assert(!std::is_abstract_v<Of_nn_GatedWeights>); }
};

void use_nn_LSTM() {
  refer<wick::nn::GatedWeights>(any<wick::nn::LSTM&>());
  (void)wick::nn::LSTM(any<int64_t>(), any<int64_t>());
  any<wick::nn::LSTM&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::LSTM&>().updateOutput(any<const wick::nn::Value &>()));
}

struct Of_nn_LSTM : wick::nn::LSTM {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value backpropagate(const wick::nn::Value &, const wick::nn::Value &, const wick::nn::Pass &) override { std::abort(); }
};

void use_nn_GRU() {
  refer<wick::nn::GatedWeights>(any<wick::nn::GRU&>());
  (void)wick::nn::GRU(any<int64_t>(), any<int64_t>());
  any<wick::nn::GRU&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::GRU&>().updateOutput(any<const wick::nn::Value &>()));
}

struct Of_nn_GRU : wick::nn::GRU {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value backpropagate(const wick::nn::Value &, const wick::nn::Value &, const wick::nn::Pass &) override { std::abort(); }
};

void use_nn_SeqLSTM() {
  refer<wick::nn::SequenceLayer<wick::nn::SeqLSTM, wick::nn::GatedWeights>>(any<wick::nn::SeqLSTM&>());
  (void)wick::nn::SeqLSTM(any<int64_t>(), any<int64_t>());
  any<wick::nn::SeqLSTM&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::SeqLSTM&>().updateOutput(any<const wick::nn::Value &>()));
}

struct Of_nn_SeqLSTM : wick::nn::SeqLSTM {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value backpropagate(const wick::nn::Value &, const wick::nn::Value &, const wick::nn::Pass &) override { std::abort(); }
};

void use_nn_SeqGRU() {
  refer<wick::nn::SequenceLayer<wick::nn::SeqGRU, wick::nn::GatedWeights>>(any<wick::nn::SeqGRU&>());
  (void)wick::nn::SeqGRU(any<int64_t>(), any<int64_t>());
  any<wick::nn::SeqGRU&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::SeqGRU&>().updateOutput(any<const wick::nn::Value &>()));
}

struct Of_nn_SeqGRU : wick::nn::SeqGRU {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value backpropagate(const wick::nn::Value &, const wick::nn::Value &, const wick::nn::Pass &) override { std::abort(); }
};

void use_nn_Reduction() {
  refer<wick::nn::Module>(any<wick::nn::Reduction&>());
  any<wick::nn::Reduction&>().declare(any<wick::nn::Fields &>());
  refer<int64_t>(any<wick::nn::Reduction&>().dimension);
  refer<int64_t>(any<wick::nn::Reduction&>().nInputDims);
}

struct Of_nn_Reduction : wick::nn::Reduction {
  explicit Of_nn_Reduction(Tag<0>) : wick::nn::Reduction(any<int64_t>(), any<int64_t>()) {}
  explicit Of_nn_Reduction(Tag<1>) : wick::nn::Reduction(any<int64_t>()) {}
  explicit Of_nn_Reduction(Tag<2>) : wick::nn::Reduction() {}
  USED static void useProtected() {
    take<int64_t>(any<Of_nn_Reduction const&>().dimOf(any<const wick::nn::Value &>()));
  }
  // Abstract, with only these methods left to write: 2.
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  static void isComplete() { static_assert(!std::is_abstract_v<Of_nn_Reduction>); }
};

void use_nn_Sum() {
  refer<wick::nn::Reduction>(any<wick::nn::Sum&>());
  (void)wick::nn::Sum(any<int64_t>(), any<int64_t>(), any<bool>(), any<bool>());
  (void)wick::nn::Sum(any<int64_t>(), any<int64_t>(), any<bool>());
  (void)wick::nn::Sum(any<int64_t>(), any<int64_t>());
  (void)wick::nn::Sum(any<int64_t>());
  (void)wick::nn::Sum();
  any<wick::nn::Sum&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::Sum&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::Sum&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  refer<bool>(any<wick::nn::Sum&>().sizeAverage);
  refer<bool>(any<wick::nn::Sum&>().squeeze);
}

struct Of_nn_Sum : wick::nn::Sum {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_Mean() {
  refer<wick::nn::Sum>(any<wick::nn::Mean&>());
  (void)wick::nn::Mean(any<int64_t>(), any<int64_t>());
  (void)wick::nn::Mean(any<int64_t>());
  (void)wick::nn::Mean();
  any<wick::nn::Mean&>().declare(any<wick::nn::Fields &>());
}

void use_nn_Max() {
  refer<wick::nn::Reduction>(any<wick::nn::Max&>());
  take<wick::nn::Value>(any<wick::nn::Max&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::Max&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
}

struct Of_nn_Max : wick::nn::Max {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_Min() {
  refer<wick::nn::Reduction>(any<wick::nn::Min&>());
  take<wick::nn::Value>(any<wick::nn::Min&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::Min&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
}

struct Of_nn_Min : wick::nn::Min {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_Reshaping() {
  refer<wick::nn::Module>(any<wick::nn::Reshaping&>());
  take<wick::nn::Value>(any<wick::nn::Reshaping&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::Reshaping&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
}

struct Of_nn_Reshaping : wick::nn::Reshaping {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
  wick::Shape shapeFor(const wick::Tensor &) const override { std::abort(); }
  // Abstract, with only these methods left to write: 1.
  static void isComplete() { static_assert(!std::is_abstract_v<Of_nn_Reshaping>); }
};

void use_nn_Flatten() {
  refer<wick::nn::Reshaping>(any<wick::nn::Flatten&>());
}

struct Of_nn_Flatten : wick::nn::Flatten {
  wick::Shape shapeFor(const wick::Tensor &) const override { std::abort(); }
};

void use_nn_Reshape() {
  refer<wick::nn::Reshaping>(any<wick::nn::Reshape&>());
  (void)wick::nn::Reshape(any<const wick::Shape &>());
  (void)wick::nn::Reshape(any<std::initializer_list<int64_t>>());
  any<wick::nn::Reshape&>().declare(any<wick::nn::Fields &>());
  refer<wick::Shape>(any<wick::nn::Reshape&>().size);
  refer<bool>(any<wick::nn::Reshape&>().batchMode);
  refer<bool>(any<wick::nn::Reshape&>().guessBatch);
}

struct Of_nn_Reshape : wick::nn::Reshape {
  wick::Shape shapeFor(const wick::Tensor &) const override { std::abort(); }
};

void use_nn_View() {
  refer<wick::nn::Reshaping>(any<wick::nn::View&>());
  (void)wick::nn::View(any<const wick::Shape &>());
  (void)wick::nn::View(any<std::initializer_list<int64_t>>());
  take<wick::nn::View &>(any<wick::nn::View&>().setNumInputDims(any<int64_t>()));
  take<wick::nn::View &&>(any<wick::nn::View&&>().setNumInputDims(any<int64_t>()));
  any<wick::nn::View&>().declare(any<wick::nn::Fields &>());
  refer<wick::Shape>(any<wick::nn::View&>().size);
  refer<int64_t>(any<wick::nn::View&>().numInputDims);
  refer<bool>(any<wick::nn::View&>().keepBatchOfOne);
}

struct Of_nn_View : wick::nn::View {
  wick::Shape shapeFor(const wick::Tensor &) const override { std::abort(); }
};

void use_nn_Squeeze() {
  refer<wick::nn::Reshaping>(any<wick::nn::Squeeze&>());
  take<const int64_t>(wick::nn::Squeeze::kEveryDim);
  (void)wick::nn::Squeeze(any<int64_t>(), any<int64_t>());
  (void)wick::nn::Squeeze(any<int64_t>());
  (void)wick::nn::Squeeze();
  any<wick::nn::Squeeze&>().declare(any<wick::nn::Fields &>());
  refer<int64_t>(any<wick::nn::Squeeze&>().dim);
  refer<int64_t>(any<wick::nn::Squeeze&>().numInputDims);
}

struct Of_nn_Squeeze : wick::nn::Squeeze {
  wick::Shape shapeFor(const wick::Tensor &) const override { std::abort(); }
};

void use_nn_Unsqueeze() {
  refer<wick::nn::Reshaping>(any<wick::nn::Unsqueeze&>());
  (void)wick::nn::Unsqueeze(any<int64_t>(), any<int64_t>());
  (void)wick::nn::Unsqueeze(any<int64_t>());
  any<wick::nn::Unsqueeze&>().declare(any<wick::nn::Fields &>());
  refer<int64_t>(any<wick::nn::Unsqueeze&>().pos);
  refer<int64_t>(any<wick::nn::Unsqueeze&>().numInputDims);
}

struct Of_nn_Unsqueeze : wick::nn::Unsqueeze {
  wick::Shape shapeFor(const wick::Tensor &) const override { std::abort(); }
};

void use_nn_SoftMax() {
  refer<wick::nn::Activation>(any<wick::nn::SoftMax&>());
  (void)wick::nn::SoftMax();
}

void use_nn_SoftMin() {
  refer<wick::nn::Activation>(any<wick::nn::SoftMin&>());
  (void)wick::nn::SoftMin();
}

void use_nn_LogSoftMax() {
  refer<wick::nn::Activation>(any<wick::nn::LogSoftMax&>());
  (void)wick::nn::LogSoftMax();
}

void use_nn_SpatialSoftMax() {
  refer<wick::nn::Activation>(any<wick::nn::SpatialSoftMax&>());
  (void)wick::nn::SpatialSoftMax();
}

void use_nn_SpatialLogSoftMax() {
  refer<wick::nn::Activation>(any<wick::nn::SpatialLogSoftMax&>());
  (void)wick::nn::SpatialLogSoftMax();
}

void use_nn_summary_5() {
  take<std::string>(wick::nn::summary(any<const wick::nn::Module &>(), any<const wick::nn::Value &>()));
  take<std::string>(wick::nn::summary(any<const wick::nn::Module &>(), any<const wick::Shape &>()));
}

void use_nn_JoinTable() {
  refer<wick::nn::Module>(any<wick::nn::JoinTable&>());
  (void)wick::nn::JoinTable(any<int64_t>(), any<int64_t>());
  (void)wick::nn::JoinTable(any<int64_t>());
  any<wick::nn::JoinTable&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::JoinTable&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::JoinTable&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  refer<int64_t>(any<wick::nn::JoinTable&>().dimension);
  refer<int64_t>(any<wick::nn::JoinTable&>().nInputDims);
}

struct Of_nn_JoinTable : wick::nn::JoinTable {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_SplitTable() {
  refer<wick::nn::Module>(any<wick::nn::SplitTable&>());
  (void)wick::nn::SplitTable(any<int64_t>(), any<int64_t>());
  (void)wick::nn::SplitTable(any<int64_t>());
  any<wick::nn::SplitTable&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::SplitTable&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::SplitTable&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  refer<int64_t>(any<wick::nn::SplitTable&>().dimension);
  refer<int64_t>(any<wick::nn::SplitTable&>().nInputDims);
}

struct Of_nn_SplitTable : wick::nn::SplitTable {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_SelectTable() {
  refer<wick::nn::Module>(any<wick::nn::SelectTable&>());
  (void)wick::nn::SelectTable(any<int64_t>());
  any<wick::nn::SelectTable&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::SelectTable&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::SelectTable&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  refer<int64_t>(any<wick::nn::SelectTable&>().index);
}

struct Of_nn_SelectTable : wick::nn::SelectTable {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_NarrowTable() {
  refer<wick::nn::Module>(any<wick::nn::NarrowTable&>());
  (void)wick::nn::NarrowTable(any<int64_t>(), any<int64_t>());
  (void)wick::nn::NarrowTable(any<int64_t>());
  any<wick::nn::NarrowTable&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::NarrowTable&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::NarrowTable&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  refer<int64_t>(any<wick::nn::NarrowTable&>().offset);
  refer<int64_t>(any<wick::nn::NarrowTable&>().length);
}

struct Of_nn_NarrowTable : wick::nn::NarrowTable {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_FlattenTable() {
  refer<wick::nn::Module>(any<wick::nn::FlattenTable&>());
  take<wick::nn::Value>(any<wick::nn::FlattenTable&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::FlattenTable&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
}

struct Of_nn_FlattenTable : wick::nn::FlattenTable {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_CAddTable() {
  refer<wick::nn::Module>(any<wick::nn::CAddTable&>());
  (void)wick::nn::CAddTable(any<bool>());
  (void)wick::nn::CAddTable();
  take<wick::nn::Value>(any<wick::nn::CAddTable&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::CAddTable&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
}

struct Of_nn_CAddTable : wick::nn::CAddTable {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_CSubTable() {
  refer<wick::nn::Module>(any<wick::nn::CSubTable&>());
  take<wick::nn::Value>(any<wick::nn::CSubTable&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::CSubTable&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
}

struct Of_nn_CSubTable : wick::nn::CSubTable {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_CMulTable() {
  refer<wick::nn::Module>(any<wick::nn::CMulTable&>());
  take<wick::nn::Value>(any<wick::nn::CMulTable&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::CMulTable&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
}

struct Of_nn_CMulTable : wick::nn::CMulTable {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_CDivTable() {
  refer<wick::nn::Module>(any<wick::nn::CDivTable&>());
  take<wick::nn::Value>(any<wick::nn::CDivTable&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::CDivTable&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
}

struct Of_nn_CDivTable : wick::nn::CDivTable {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_CMaxTable() {
  refer<wick::nn::Module>(any<wick::nn::CMaxTable&>());
  take<wick::nn::Value>(any<wick::nn::CMaxTable&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::CMaxTable&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
}

struct Of_nn_CMaxTable : wick::nn::CMaxTable {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_CMinTable() {
  refer<wick::nn::Module>(any<wick::nn::CMinTable&>());
  take<wick::nn::Value>(any<wick::nn::CMinTable&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::CMinTable&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
}

struct Of_nn_CMinTable : wick::nn::CMinTable {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_MixtureTable() {
  refer<wick::nn::Module>(any<wick::nn::MixtureTable&>());
  (void)wick::nn::MixtureTable();
  (void)wick::nn::MixtureTable(any<int64_t>());
  any<wick::nn::MixtureTable&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::MixtureTable&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::MixtureTable&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  refer<int64_t>(any<wick::nn::MixtureTable&>().dim);
}

struct Of_nn_MixtureTable : wick::nn::MixtureTable {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_nn_Enlargement() {
  refer<wick::nn::Resampling>(any<wick::nn::Enlargement&>());
  any<wick::nn::Enlargement&>().declare(any<wick::nn::Fields &>());
  refer<int64_t>(any<wick::nn::Enlargement&>().scale);
}

struct Of_nn_Enlargement : wick::nn::Enlargement {
  explicit Of_nn_Enlargement(Tag<0>) : wick::nn::Enlargement(any<int64_t>(), any<bool>(), any<int64_t>()) {}
  int64_t imageRank() const override { std::abort(); }
  int64_t outputSize(int64_t, int64_t) const override { std::abort(); }
  void addTerms(int64_t, int64_t, int64_t, std::vector<wick::kernels::ResampleTerm, wick::detail::CachedAllocator<wick::kernels::ResampleTerm>> &) const override { std::abort(); }
};

void use_nn_TemporalUpSamplingNearest() {
  refer<wick::nn::Enlargement>(any<wick::nn::TemporalUpSamplingNearest&>());
  (void)wick::nn::TemporalUpSamplingNearest(any<int64_t>());
}

void use_nn_TemporalUpSamplingLinear() {
  refer<wick::nn::Enlargement>(any<wick::nn::TemporalUpSamplingLinear&>());
  (void)wick::nn::TemporalUpSamplingLinear(any<int64_t>());
}

void use_nn_SpatialUpSamplingNearest() {
  refer<wick::nn::Enlargement>(any<wick::nn::SpatialUpSamplingNearest&>());
  (void)wick::nn::SpatialUpSamplingNearest(any<int64_t>());
}

void use_nn_SpatialUpSamplingBilinear() {
  refer<wick::nn::Enlargement>(any<wick::nn::SpatialUpSamplingBilinear&>());
  (void)wick::nn::SpatialUpSamplingBilinear(any<int64_t>());
}

void use_nn_VolumetricUpSamplingNearest() {
  refer<wick::nn::Enlargement>(any<wick::nn::VolumetricUpSamplingNearest&>());
  (void)wick::nn::VolumetricUpSamplingNearest(any<int64_t>());
}

void use_nn_VolumetricUpSamplingTrilinear() {
  refer<wick::nn::Enlargement>(any<wick::nn::VolumetricUpSamplingTrilinear&>());
  (void)wick::nn::VolumetricUpSamplingTrilinear(any<int64_t>());
}

void use_nn_PixelShuffle() {
  refer<wick::nn::Module>(any<wick::nn::PixelShuffle&>());
  (void)wick::nn::PixelShuffle(any<int64_t>());
  any<wick::nn::PixelShuffle&>().declare(any<wick::nn::Fields &>());
  take<wick::nn::Value>(any<wick::nn::PixelShuffle&>().updateOutput(any<const wick::nn::Value &>()));
  take<wick::nn::Value>(any<wick::nn::PixelShuffle&>().updateGradInput(any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  refer<int64_t>(any<wick::nn::PixelShuffle&>().upscaleFactor);
}

struct Of_nn_PixelShuffle : wick::nn::PixelShuffle {
  wick::nn::Value updateOutput(const wick::nn::Value &) override { std::abort(); }
  wick::nn::Value updateGradInput(const wick::nn::Value &, const wick::nn::Value &) override { std::abort(); }
};

void use_KaimingOptions() {
  refer<double>(any<wick::KaimingOptions&>().negativeSlope);
  refer<bool>(any<wick::KaimingOptions&>().fanOut);
  (void)wick::KaimingOptions{any<double>(), any<bool>()};
  (void)wick::KaimingOptions{.negativeSlope = any<double>(), .fanOut = any<bool>()};
}

void use_nn_initialization_8() {
  wick::fillXavierUniform(any<const wick::Tensor &>(), any<double>(), any<wick::Generator &>());
  wick::fillXavierUniform(any<const wick::Tensor &>(), any<double>());
  wick::fillXavierUniform(any<const wick::Tensor &>());
  wick::fillXavierNormal(any<const wick::Tensor &>(), any<double>(), any<wick::Generator &>());
  wick::fillXavierNormal(any<const wick::Tensor &>(), any<double>());
  wick::fillXavierNormal(any<const wick::Tensor &>());
  wick::fillKaimingUniform(any<const wick::Tensor &>(), any<const wick::KaimingOptions &>(), any<wick::Generator &>());
  wick::fillKaimingUniform(any<const wick::Tensor &>(), any<const wick::KaimingOptions &>());
  wick::fillKaimingUniform(any<const wick::Tensor &>());
  wick::fillKaimingNormal(any<const wick::Tensor &>(), any<const wick::KaimingOptions &>(), any<wick::Generator &>());
  wick::fillKaimingNormal(any<const wick::Tensor &>(), any<const wick::KaimingOptions &>());
  wick::fillKaimingNormal(any<const wick::Tensor &>());
}

void use_nn_NaNWatchOptions() {
  refer<bool>(any<wick::nn::NaNWatchOptions&>().infinities);
  (void)wick::nn::NaNWatchOptions{any<bool>()};
  (void)wick::nn::NaNWatchOptions{.infinities = any<bool>()};
}

void use_nn_NaNWatch() {
  (void)wick::nn::NaNWatch(any<const wick::nn::NaNWatchOptions &>());
  (void)wick::nn::NaNWatch();
}

void use_nn_Profile_Time() {
  refer<int64_t>(any<wick::nn::Profile::Time&>().calls);
  refer<double>(any<wick::nn::Profile::Time&>().seconds);
  (void)wick::nn::Profile::Time{any<int64_t>(), any<double>()};
  (void)wick::nn::Profile::Time{.calls = any<int64_t>(), .seconds = any<double>()};
}

void use_nn_Profile_Row() {
  refer<std::string>(any<wick::nn::Profile::Row&>().path);
  refer<std::string>(any<wick::nn::Profile::Row&>().label);
  refer<wick::nn::Profile::Time>(any<wick::nn::Profile::Row&>().forward);
  refer<wick::nn::Profile::Time>(any<wick::nn::Profile::Row&>().backward);
  (void)wick::nn::Profile::Row{any<std::string>(), any<std::string>(), any<wick::nn::Profile::Time>(), any<wick::nn::Profile::Time>()};
  (void)wick::nn::Profile::Row{.path = any<std::string>(), .label = any<std::string>(), .forward = any<wick::nn::Profile::Time>(), .backward = any<wick::nn::Profile::Time>()};
}

void use_nn_Profile() {
  (void)wick::nn::Profile(any<const wick::nn::Module &>());
  take<const std::vector<wick::nn::Profile::Row> &>(any<wick::nn::Profile const&>().rows());
  any<wick::nn::Profile&>().reset();
}

void use_nn_profile_5() {
  take<std::basic_ostream<char> &>(wick::nn::operator<<(any<std::basic_ostream<char> &>(), any<const wick::nn::Profile &>()));
}

void use_optim_ConfusionMatrix() {
  (void)wick::optim::ConfusionMatrix(any<int64_t>());
  (void)wick::optim::ConfusionMatrix(any<std::vector<std::string>>());
  (void)wick::optim::ConfusionMatrix(any<std::initializer_list<const char *>>());
  take<wick::optim::ConfusionMatrix>({any<std::initializer_list<const char *>>()});
  any<wick::optim::ConfusionMatrix&>().add(any<const wick::Tensor &>(), any<const wick::Tensor &>());
  any<wick::optim::ConfusionMatrix&>().zero();
  take<wick::Tensor>(any<wick::optim::ConfusionMatrix const&>().counts());
  any<wick::optim::ConfusionMatrix&>().addCounts(any<const wick::Tensor &>());
  take<double>(any<wick::optim::ConfusionMatrix const&>().accuracy());
  take<double>(any<wick::optim::ConfusionMatrix const&>().precision(any<int64_t>()));
  take<double>(any<wick::optim::ConfusionMatrix const&>().recall(any<int64_t>()));
  take<double>(any<wick::optim::ConfusionMatrix const&>().f1(any<int64_t>()));
  take<double>(any<wick::optim::ConfusionMatrix const&>().meanRecall());
  any<wick::optim::ConfusionMatrix&>().checkpoint(any<wick::nn::Archive &>());
  take<std::basic_ostream<char> &>(operator<<(any<std::basic_ostream<char> &>(), any<const wick::optim::ConfusionMatrix &>()));
}

void use_optim_GroupOptions() {
  refer<std::optional<double>>(any<wick::optim::GroupOptions&>().learningRate);
  refer<std::optional<double>>(any<wick::optim::GroupOptions&>().weightDecay);
  refer<std::optional<double>>(any<wick::optim::GroupOptions&>().momentum);
  (void)wick::optim::GroupOptions{any<std::optional<double>>(), any<std::optional<double>>(), any<std::optional<double>>()};
  (void)wick::optim::GroupOptions{.learningRate = any<std::optional<double>>(), .weightDecay = any<std::optional<double>>(), .momentum = any<std::optional<double>>()};
}

void use_optim_Optimizer() {
  take<wick::optim::Optimizer &>(any<wick::optim::Optimizer&>().operator=(any<wick::optim::Optimizer &&>()));
  any<wick::optim::Optimizer&>().step();
  take<uint64_t>(any<wick::optim::Optimizer&>().addGroup(any<wick::nn::Module &>(), any<const wick::optim::GroupOptions &>()));
  take<uint64_t>(any<wick::optim::Optimizer&>().addGroup(any<const std::string &>(), any<const wick::optim::GroupOptions &>()));
  take<uint64_t>(any<wick::optim::Optimizer&>().addGroup(any<const std::function<bool (const std::string &, const wick::Tensor &)> &>(), any<const wick::optim::GroupOptions &>()));
  take<double>(any<wick::optim::Optimizer const&>().learningRate());
  take<double>(any<wick::optim::Optimizer const&>().learningRate(any<uint64_t>()));
  any<wick::optim::Optimizer&>().setLearningRate(any<double>());
  any<wick::optim::Optimizer&>().setLearningRate(any<double>(), any<uint64_t>());
  any<wick::optim::Optimizer&>().checkpoint(any<wick::nn::Archive &>());
}

struct Of_optim_Optimizer : wick::optim::Optimizer {
  explicit Of_optim_Optimizer(Tag<0>) : wick::optim::Optimizer(any<wick::optim::Optimizer &&>()) {}
  void checkpoint(wick::nn::Archive &) override { std::abort(); }
  explicit Of_optim_Optimizer(Tag<2>) : wick::optim::Optimizer(any<wick::nn::Module &>(), any<const char *>(), any<const wick::optim::GroupOptions &>(), any<uint64_t>()) {}
  explicit Of_optim_Optimizer(Tag<3>) : wick::optim::Optimizer(any<wick::nn::Module &>(), any<double>(), any<uint64_t>()) {}
  void update(const wick::optim::Optimizer::Parameter &) override { std::abort(); }
  uint64_t stateCount(const wick::optim::Optimizer::Parameter &) const override { std::abort(); }
  void checkGroup(const wick::optim::GroupOptions &) const override { std::abort(); }
  USED static void useProtected() {
    refer<wick::Tensor>(any<Of_optim_Optimizer::Parameter&>().value);
    refer<wick::Tensor>(any<Of_optim_Optimizer::Parameter&>().gradient);
    refer<std::vector<wick::Tensor>>(any<Of_optim_Optimizer::Parameter&>().state);
    refer<int64_t>(any<Of_optim_Optimizer::Parameter&>().steps);
    refer<double>(any<Of_optim_Optimizer::Parameter&>().learningRate);
    refer<double>(any<Of_optim_Optimizer::Parameter&>().weightDecay);
    refer<double>(any<Of_optim_Optimizer::Parameter&>().momentum);
    take<const std::vector<wick::optim::Optimizer::Parameter *> &>(any<Of_optim_Optimizer&>().trainableParameters());
  }
  // Abstract, with only these methods left to write: 1.
  static void isComplete() { static_assert(!std::is_abstract_v<Of_optim_Optimizer>); }
};

void use_optim_LBFGSOptions() {
  refer<double>(any<wick::optim::LBFGSOptions&>().learningRate);
  refer<int64_t>(any<wick::optim::LBFGSOptions&>().maxIterations);
  refer<int64_t>(any<wick::optim::LBFGSOptions&>().maxEvaluations);
  refer<double>(any<wick::optim::LBFGSOptions&>().gradientTolerance);
  refer<double>(any<wick::optim::LBFGSOptions&>().changeTolerance);
  refer<int64_t>(any<wick::optim::LBFGSOptions&>().historySize);
  refer<bool>(any<wick::optim::LBFGSOptions&>().lineSearch);
  (void)wick::optim::LBFGSOptions{any<double>(), any<int64_t>(), any<int64_t>(), any<double>(), any<double>(), any<int64_t>(), any<bool>()};
  (void)wick::optim::LBFGSOptions{.learningRate = any<double>(), .maxIterations = any<int64_t>(), .maxEvaluations = any<int64_t>(), .gradientTolerance = any<double>(), .changeTolerance = any<double>(), .historySize = any<int64_t>(), .lineSearch = any<bool>()};
}

void use_optim_LBFGS() {
  refer<wick::optim::Optimizer>(any<wick::optim::LBFGS&>());
  (void)wick::optim::LBFGS(any<wick::nn::Module &>(), any<const wick::optim::LBFGSOptions &>());
  (void)wick::optim::LBFGS(any<wick::nn::Module &>());
  any<wick::optim::LBFGS&>().checkpoint(any<wick::nn::Archive &>());
}

struct Of_optim_LBFGS : wick::optim::LBFGS {
  void checkpoint(wick::nn::Archive &) override { std::abort(); }
  void update(const wick::optim::Optimizer::Parameter &) override { std::abort(); }
  void checkGroup(const wick::optim::GroupOptions &) const override { std::abort(); }
};

void use_optim_SGDOptions() {
  refer<double>(any<wick::optim::SGDOptions&>().learningRate);
  refer<double>(any<wick::optim::SGDOptions&>().momentum);
  refer<bool>(any<wick::optim::SGDOptions&>().nesterov);
  refer<double>(any<wick::optim::SGDOptions&>().weightDecay);
  (void)wick::optim::SGDOptions{any<double>(), any<double>(), any<bool>(), any<double>()};
  (void)wick::optim::SGDOptions{.learningRate = any<double>(), .momentum = any<double>(), .nesterov = any<bool>(), .weightDecay = any<double>()};
}

void use_optim_SGD() {
  refer<wick::optim::Optimizer>(any<wick::optim::SGD&>());
  (void)wick::optim::SGD(any<wick::nn::Module &>(), any<const wick::optim::SGDOptions &>());
  (void)wick::optim::SGD(any<wick::nn::Module &>());
}

struct Of_optim_SGD : wick::optim::SGD {
  void update(const wick::optim::Optimizer::Parameter &) override { std::abort(); }
  uint64_t stateCount(const wick::optim::Optimizer::Parameter &) const override { std::abort(); }
};

void use_optim_AdamOptions() {
  refer<double>(any<wick::optim::AdamOptions&>().learningRate);
  refer<double>(any<wick::optim::AdamOptions&>().beta1);
  refer<double>(any<wick::optim::AdamOptions&>().beta2);
  refer<double>(any<wick::optim::AdamOptions&>().epsilon);
  refer<double>(any<wick::optim::AdamOptions&>().weightDecay);
  (void)wick::optim::AdamOptions{any<double>(), any<double>(), any<double>(), any<double>(), any<double>()};
  (void)wick::optim::AdamOptions{.learningRate = any<double>(), .beta1 = any<double>(), .beta2 = any<double>(), .epsilon = any<double>(), .weightDecay = any<double>()};
}

void use_optim_Adam() {
  refer<wick::optim::Optimizer>(any<wick::optim::Adam&>());
  (void)wick::optim::Adam(any<wick::nn::Module &>(), any<const wick::optim::AdamOptions &>());
  (void)wick::optim::Adam(any<wick::nn::Module &>());
}

struct Of_optim_Adam : wick::optim::Adam {
  void update(const wick::optim::Optimizer::Parameter &) override { std::abort(); }
  void checkGroup(const wick::optim::GroupOptions &) const override { std::abort(); }
};

void use_optim_AdamWOptions() {
  refer<double>(any<wick::optim::AdamWOptions&>().learningRate);
  refer<double>(any<wick::optim::AdamWOptions&>().beta1);
  refer<double>(any<wick::optim::AdamWOptions&>().beta2);
  refer<double>(any<wick::optim::AdamWOptions&>().epsilon);
  refer<double>(any<wick::optim::AdamWOptions&>().weightDecay);
  (void)wick::optim::AdamWOptions{any<double>(), any<double>(), any<double>(), any<double>(), any<double>()};
  (void)wick::optim::AdamWOptions{.learningRate = any<double>(), .beta1 = any<double>(), .beta2 = any<double>(), .epsilon = any<double>(), .weightDecay = any<double>()};
}

void use_optim_AdamW() {
  refer<wick::optim::Adam>(any<wick::optim::AdamW&>());
  (void)wick::optim::AdamW(any<wick::nn::Module &>(), any<const wick::optim::AdamWOptions &>());
  (void)wick::optim::AdamW(any<wick::nn::Module &>());
}

void use_optim_RMSpropOptions() {
  refer<double>(any<wick::optim::RMSpropOptions&>().learningRate);
  refer<double>(any<wick::optim::RMSpropOptions&>().alpha);
  refer<double>(any<wick::optim::RMSpropOptions&>().epsilon);
  refer<double>(any<wick::optim::RMSpropOptions&>().weightDecay);
  refer<double>(any<wick::optim::RMSpropOptions&>().momentum);
  refer<bool>(any<wick::optim::RMSpropOptions&>().centered);
  (void)wick::optim::RMSpropOptions{any<double>(), any<double>(), any<double>(), any<double>(), any<double>(), any<bool>()};
  (void)wick::optim::RMSpropOptions{.learningRate = any<double>(), .alpha = any<double>(), .epsilon = any<double>(), .weightDecay = any<double>(), .momentum = any<double>(), .centered = any<bool>()};
}

void use_optim_RMSprop() {
  refer<wick::optim::Optimizer>(any<wick::optim::RMSprop&>());
  (void)wick::optim::RMSprop(any<wick::nn::Module &>(), any<const wick::optim::RMSpropOptions &>());
  (void)wick::optim::RMSprop(any<wick::nn::Module &>());
}

struct Of_optim_RMSprop : wick::optim::RMSprop {
  void update(const wick::optim::Optimizer::Parameter &) override { std::abort(); }
  uint64_t stateCount(const wick::optim::Optimizer::Parameter &) const override { std::abort(); }
};

void use_optim_AdagradOptions() {
  refer<double>(any<wick::optim::AdagradOptions&>().learningRate);
  refer<double>(any<wick::optim::AdagradOptions&>().learningRateDecay);
  refer<double>(any<wick::optim::AdagradOptions&>().weightDecay);
  refer<double>(any<wick::optim::AdagradOptions&>().initialAccumulator);
  refer<double>(any<wick::optim::AdagradOptions&>().epsilon);
  (void)wick::optim::AdagradOptions{any<double>(), any<double>(), any<double>(), any<double>(), any<double>()};
  (void)wick::optim::AdagradOptions{.learningRate = any<double>(), .learningRateDecay = any<double>(), .weightDecay = any<double>(), .initialAccumulator = any<double>(), .epsilon = any<double>()};
}

void use_optim_Adagrad() {
  refer<wick::optim::Optimizer>(any<wick::optim::Adagrad&>());
  (void)wick::optim::Adagrad(any<wick::nn::Module &>(), any<const wick::optim::AdagradOptions &>());
  (void)wick::optim::Adagrad(any<wick::nn::Module &>());
}

struct Of_optim_Adagrad : wick::optim::Adagrad {
  void update(const wick::optim::Optimizer::Parameter &) override { std::abort(); }
};

void use_optim_AdadeltaOptions() {
  refer<double>(any<wick::optim::AdadeltaOptions&>().learningRate);
  refer<double>(any<wick::optim::AdadeltaOptions&>().rho);
  refer<double>(any<wick::optim::AdadeltaOptions&>().epsilon);
  refer<double>(any<wick::optim::AdadeltaOptions&>().weightDecay);
  (void)wick::optim::AdadeltaOptions{any<double>(), any<double>(), any<double>(), any<double>()};
  (void)wick::optim::AdadeltaOptions{.learningRate = any<double>(), .rho = any<double>(), .epsilon = any<double>(), .weightDecay = any<double>()};
}

void use_optim_Adadelta() {
  refer<wick::optim::Optimizer>(any<wick::optim::Adadelta&>());
  (void)wick::optim::Adadelta(any<wick::nn::Module &>(), any<const wick::optim::AdadeltaOptions &>());
  (void)wick::optim::Adadelta(any<wick::nn::Module &>());
}

struct Of_optim_Adadelta : wick::optim::Adadelta {
  void update(const wick::optim::Optimizer::Parameter &) override { std::abort(); }
};

void use_optim_optimizers_6() {
  take<double>(wick::optim::clipGradNorm(any<wick::nn::Module &>(), any<double>()));
  wick::optim::clipGradValue(any<wick::nn::Module &>(), any<double>());
}

void use_optim_Schedule() {
  take<int64_t>(any<wick::optim::Schedule const&>().steps());
  any<wick::optim::Schedule&>().checkpoint(any<wick::nn::Archive &>());
}

struct Of_optim_Schedule : wick::optim::Schedule {
  void checkpoint(wick::nn::Archive &) override { std::abort(); }
};

void use_optim_StepOptions() {
  refer<int64_t>(any<wick::optim::StepOptions&>().every);
  refer<double>(any<wick::optim::StepOptions&>().factor);
  (void)wick::optim::StepOptions{any<int64_t>(), any<double>()};
  (void)wick::optim::StepOptions{.every = any<int64_t>(), .factor = any<double>()};
}

void use_optim_StepSchedule() {
  refer<wick::optim::Schedule>(any<wick::optim::StepSchedule&>());
  (void)wick::optim::StepSchedule(any<wick::optim::Optimizer &>(), any<const wick::optim::StepOptions &>());
  any<wick::optim::StepSchedule&>().step();
}

void use_optim_CosineOptions() {
  refer<int64_t>(any<wick::optim::CosineOptions&>().steps);
  refer<double>(any<wick::optim::CosineOptions&>().minLearningRate);
  (void)wick::optim::CosineOptions{any<int64_t>(), any<double>()};
  (void)wick::optim::CosineOptions{.steps = any<int64_t>(), .minLearningRate = any<double>()};
}

void use_optim_CosineSchedule() {
  refer<wick::optim::Schedule>(any<wick::optim::CosineSchedule&>());
  (void)wick::optim::CosineSchedule(any<wick::optim::Optimizer &>(), any<const wick::optim::CosineOptions &>());
  any<wick::optim::CosineSchedule&>().step();
}

void use_optim_WarmUpOptions() {
  refer<int64_t>(any<wick::optim::WarmUpOptions&>().steps);
  refer<double>(any<wick::optim::WarmUpOptions&>().startFactor);
  (void)wick::optim::WarmUpOptions{any<int64_t>(), any<double>()};
  (void)wick::optim::WarmUpOptions{.steps = any<int64_t>(), .startFactor = any<double>()};
}

void use_optim_WarmUpSchedule() {
  refer<wick::optim::Schedule>(any<wick::optim::WarmUpSchedule&>());
  (void)wick::optim::WarmUpSchedule(any<wick::optim::Optimizer &>(), any<const wick::optim::WarmUpOptions &>());
  any<wick::optim::WarmUpSchedule&>().step();
}

void use_optim_OneCycleOptions() {
  refer<int64_t>(any<wick::optim::OneCycleOptions&>().steps);
  refer<double>(any<wick::optim::OneCycleOptions&>().rising);
  refer<double>(any<wick::optim::OneCycleOptions&>().startDivisor);
  refer<double>(any<wick::optim::OneCycleOptions&>().endDivisor);
  refer<bool>(any<wick::optim::OneCycleOptions&>().cycleMomentum);
  refer<double>(any<wick::optim::OneCycleOptions&>().minMomentum);
  refer<double>(any<wick::optim::OneCycleOptions&>().maxMomentum);
  refer<bool>(any<wick::optim::OneCycleOptions&>().linear);
  (void)wick::optim::OneCycleOptions{any<int64_t>(), any<double>(), any<double>(), any<double>(), any<bool>(), any<double>(), any<double>(), any<bool>()};
  (void)wick::optim::OneCycleOptions{.steps = any<int64_t>(), .rising = any<double>(), .startDivisor = any<double>(), .endDivisor = any<double>(), .cycleMomentum = any<bool>(), .minMomentum = any<double>(), .maxMomentum = any<double>(), .linear = any<bool>()};
}

void use_optim_OneCycleSchedule() {
  refer<wick::optim::Schedule>(any<wick::optim::OneCycleSchedule&>());
  (void)wick::optim::OneCycleSchedule(any<wick::optim::Optimizer &>(), any<const wick::optim::OneCycleOptions &>());
  any<wick::optim::OneCycleSchedule&>().step();
}

void use_optim_PlateauOptions() {
  refer<double>(any<wick::optim::PlateauOptions&>().factor);
  refer<int64_t>(any<wick::optim::PlateauOptions&>().patience);
  refer<double>(any<wick::optim::PlateauOptions&>().threshold);
  refer<int64_t>(any<wick::optim::PlateauOptions&>().cooldown);
  refer<double>(any<wick::optim::PlateauOptions&>().minLearningRate);
  refer<bool>(any<wick::optim::PlateauOptions&>().maximize);
  (void)wick::optim::PlateauOptions{any<double>(), any<int64_t>(), any<double>(), any<int64_t>(), any<double>(), any<bool>()};
  (void)wick::optim::PlateauOptions{.factor = any<double>(), .patience = any<int64_t>(), .threshold = any<double>(), .cooldown = any<int64_t>(), .minLearningRate = any<double>(), .maximize = any<bool>()};
}

void use_optim_PlateauSchedule() {
  refer<wick::optim::Schedule>(any<wick::optim::PlateauSchedule&>());
  (void)wick::optim::PlateauSchedule(any<wick::optim::Optimizer &>(), any<const wick::optim::PlateauOptions &>());
  (void)wick::optim::PlateauSchedule(any<wick::optim::Optimizer &>());
  any<wick::optim::PlateauSchedule&>().step(any<double>());
  any<wick::optim::PlateauSchedule&>().checkpoint(any<wick::nn::Archive &>());
}

struct Of_optim_PlateauSchedule : wick::optim::PlateauSchedule {
  void checkpoint(wick::nn::Archive &) override { std::abort(); }
};

void use_nn_JacobianOptions() {
  refer<double>(any<wick::nn::JacobianOptions&>().step);
  refer<double>(any<wick::nn::JacobianOptions&>().tolerance);
  refer<bool>(any<wick::nn::JacobianOptions&>().expectZero);
  refer<bool>(any<wick::nn::JacobianOptions&>().batchOfOne);
  refer<int64_t>(any<wick::nn::JacobianOptions&>().batchDim);
  refer<int64_t>(any<wick::nn::JacobianOptions&>().mostElements);
  (void)wick::nn::JacobianOptions{any<double>(), any<double>(), any<bool>(), any<bool>(), any<int64_t>(), any<int64_t>()};
  (void)wick::nn::JacobianOptions{.step = any<double>(), .tolerance = any<double>(), .expectZero = any<bool>(), .batchOfOne = any<bool>(), .batchDim = any<int64_t>(), .mostElements = any<int64_t>()};
}

void use_nn_JacobianReport() {
  take<bool>(any<wick::nn::JacobianReport const&>().passed());
  refer<std::vector<std::string>>(any<wick::nn::JacobianReport&>().failures);
  refer<std::vector<std::string>>(any<wick::nn::JacobianReport&>().notes);
  refer<double>(any<wick::nn::JacobianReport&>().largestError);
  (void)wick::nn::JacobianReport{any<std::vector<std::string>>(), any<std::vector<std::string>>(), any<double>()};
  (void)wick::nn::JacobianReport{.failures = any<std::vector<std::string>>(), .notes = any<std::vector<std::string>>(), .largestError = any<double>()};
}

void use_nn_jacobian_7() {
  take<std::basic_ostream<char> &>(wick::nn::operator<<(any<std::basic_ostream<char> &>(), any<const wick::nn::JacobianReport &>()));
  take<wick::nn::JacobianReport>(wick::nn::checkJacobian(any<const wick::nn::Module &>(), any<const wick::nn::Value &>(), any<const wick::nn::JacobianOptions &>()));
  take<wick::nn::JacobianReport>(wick::nn::checkJacobian(any<const wick::nn::Module &>(), any<const wick::nn::Value &>()));
  take<wick::nn::JacobianReport>(wick::nn::checkJacobian(any<wick::nn::Criterion &>(), any<const wick::nn::Value &>(), any<const wick::nn::Value &>(), any<const wick::nn::JacobianOptions &>()));
  take<wick::nn::JacobianReport>(wick::nn::checkJacobian(any<wick::nn::Criterion &>(), any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
  take<wick::nn::JacobianReport>(wick::nn::checkJacobian(any<wick::nn::Criterion &&>(), any<const wick::nn::Value &>(), any<const wick::nn::Value &>(), any<const wick::nn::JacobianOptions &>()));
  take<wick::nn::JacobianReport>(wick::nn::checkJacobian(any<wick::nn::Criterion &&>(), any<const wick::nn::Value &>(), any<const wick::nn::Value &>()));
}

void use_nn_PyTorchOptions() {
  refer<std::map<std::string, std::string>>(any<wick::nn::PyTorchOptions&>().rename);
  refer<std::vector<std::string>>(any<wick::nn::PyTorchOptions&>().ignore);
  refer<std::vector<std::string>>(any<wick::nn::PyTorchOptions&>().keep);
  refer<std::function<void (std::string &, wick::Tensor &)>>(any<wick::nn::PyTorchOptions&>().adapt);
  (void)wick::nn::PyTorchOptions{any<std::map<std::string, std::string>>(), any<std::vector<std::string>>(), any<std::vector<std::string>>(), any<std::function<void (std::string &, wick::Tensor &)>>()};
  (void)wick::nn::PyTorchOptions{.rename = any<std::map<std::string, std::string>>(), .ignore = any<std::vector<std::string>>(), .keep = any<std::vector<std::string>>(), .adapt = any<std::function<void (std::string &, wick::Tensor &)>>()};
}

void use_nn_pytorch_6() {
  wick::nn::loadPyTorch(any<wick::nn::Module &>(), any<const std::map<std::string, wick::Tensor> &>(), any<const wick::nn::PyTorchOptions &>());
  wick::nn::loadPyTorch(any<wick::nn::Module &>(), any<const std::map<std::string, wick::Tensor> &>());
  wick::nn::loadPyTorch(any<wick::nn::Module &>(), any<const std::filesystem::path &>(), any<const wick::nn::PyTorchOptions &>());
  wick::nn::loadPyTorch(any<wick::nn::Module &>(), any<const std::filesystem::path &>());
}

}
