// The templates and inherited constructors of version 0.1.0, which make_program.py cannot use by itself. Like the
// generated files, this one must go on compiling as it is.
#include "any.h"

#include <wick/armadillo.h>
#include <wick/nn.h>

#include <armadillo>

namespace released {

using namespace wick;
using namespace wick::nn;

void useTensorTemplates(const Tensor& x, std::vector<float>& values, arma::Mat<double>& matrix) {
  static_assert(dtypeOf<float>() == DType::Float32 && dtypeOf<const int64_t>() == DType::Int64);
  take<float*>(x.data<float>());
  take<double*>(x.stridedData<double>());
  x.copyTo(values);
  x.copyTo(std::span(values));
  take<Tensor>(fromBlob(values.data(), {2}));
  take<Tensor>(fromBlob(values.data(), {2}, {1}));
  take<Tensor>(fromData(values, {2}));
  take<Tensor>(fromData(std::span<const float>(values), {2}));
  take<Tensor>(fromData({1.0, 2.0}, {2}));
  take<Tensor>(fromData<int64_t>({1, 2}, {2}));
  take<Tensor>(fromArmadillo(matrix));
  take<arma::Mat<float>>(asArmadillo<float>(x));
  take<arma::Mat<double>>(toArmadillo<double>(x));
  refer<const std::runtime_error>(Error("text"));
  refer<const std::runtime_error>(Error(std::string("text")));
}

template <class... Layers, class... Arguments>
void construct(Arguments... arguments) {
  (take<Layers>(Layers(arguments...)), ...);
}

template <class... Layers>
void usePooling() {
  (refer<Layers>(any<Layers&>().ceil().floor()), ...);
  (take<Layers>(any<Layers>().ceil().floor()), ...);
  (refer<bool>(any<Layers&>().ceil_mode), ...);
  (any<Layers&>().declare(any<Fields&>()), ...);
}

void useWindows() {
  const auto temporal = [](auto... sizes) {
    construct<TemporalMaxPooling, TemporalMaxUnpooling, TemporalAveragePooling>(sizes...);
  };
  temporal(1), temporal(1, 1), temporal(1, 1, 0);
  const auto spatial = [](auto... sizes) { construct<SpatialMaxPooling, SpatialMaxUnpooling>(1, 1, sizes...); };
  spatial(), spatial(1), spatial(1, 1), spatial(1, 1, 0), spatial(1, 1, 0, 0);
  const auto volumetric = [](auto... sizes) {
    construct<VolumetricMaxPooling, VolumetricMaxUnpooling, VolumetricAveragePooling>(1, 1, 1, sizes...);
  };
  volumetric(), volumetric(1), volumetric(1, 1), volumetric(1, 1, 1), volumetric(1, 1, 1, 0);
  volumetric(1, 1, 1, 0, 0), volumetric(1, 1, 1, 0, 0, 0);
  usePooling<TemporalMaxPooling, SpatialAveragePooling, VolumetricMaxUnpooling, SpatialLPPooling>();
  refer<TemporalPoolingOf<TemporalMaxPooling, MaxPooling>>(any<TemporalMaxPooling&>());
  refer<SpatialPoolingOf<SpatialMaxPooling, MaxPooling>>(any<SpatialMaxPooling&>());
  refer<VolumetricPoolingOf<VolumetricMaxPooling, MaxPooling>>(any<VolumetricMaxPooling&>());
  refer<SpatialWindow>(any<PoolingOf<SpatialMaxPooling, MaxPooling, SpatialWindow>&>());

  construct<TemporalAdaptiveAveragePooling, TemporalAdaptiveMaxPooling>(1);
  construct<SpatialAdaptiveAveragePooling, SpatialAdaptiveMaxPooling>(1, 1);
  construct<VolumetricAdaptiveAveragePooling, VolumetricAdaptiveMaxPooling>(1, 1, 1);
  refer<int64_t>(any<TemporalAdaptiveOf<TemporalAdaptiveMaxPooling, AdaptiveMaxPooling>&>().W);
  auto& image = any<SpatialAdaptiveOf<SpatialAdaptiveMaxPooling, AdaptiveMaxPooling>&>();
  auto& volume = any<VolumetricAdaptiveOf<VolumetricAdaptiveMaxPooling, AdaptiveMaxPooling>&>();
  image.W = image.H = volume.T = volume.W = volume.H = 1;

  construct<TemporalZeroPadding, TemporalReflectionPadding, TemporalReplicationPadding, SpatialZeroPadding,
            SpatialReflectionPadding, SpatialReplicationPadding, VolumetricZeroPadding, VolumetricReflectionPadding,
            VolumetricReplicationPadding>(1);
  construct<TemporalZeroPadding, TemporalReflectionPadding, TemporalReplicationPadding>(1, 1);
  construct<SpatialZeroPadding, SpatialReflectionPadding, SpatialReplicationPadding>(1, 1, 1, 1);
  construct<VolumetricZeroPadding, VolumetricReflectionPadding, VolumetricReplicationPadding>(1, 1, 1, 1, 1, 1);
  refer<SpatialConvolution>(any<ConvolutionOf<SpatialConvolution>&>().noBias());
  take<VolumetricFullConvolution>(any<VolumetricFullConvolution>().noBias());
}

void useLayers(const Tensor& x, const Table& table) {
  construct<CMul, CAdd, Reshape, View, LayerNorm, RMSNorm>(2);
  construct<CMul, CAdd, Reshape, View>(2, size_t{3}, 4L);
  construct<LayerNorm, RMSNorm, SpatialBatchNormalization, VolumetricBatchNormalization>(2, 1e-5);
  construct<LayerNorm, RMSNorm>(2, 1e-5, false);
  construct<SpatialBatchNormalization, VolumetricBatchNormalization>(2, 1e-5, 0.1, false);
  construct<Max, Min>();
  construct<Max, Min>(1, 2);
  construct<SpatialClassNLLCriterion, MultiLabelSoftMarginCriterion>();
  construct<SpatialClassNLLCriterion, MultiLabelSoftMarginCriterion>(x, false);
  take<Transpose>(Transpose({0, 1}, {1, 2}));
  take<Table>({x, Value(x), table});
  take<Table>(Table{x});
  const LLTMStep step = lltmForward(x, x, x, x, x);
  take<LLTMGradients>(lltmBackward(x, x, step, x));
}

template <class... Layers>
void useSequenceLayers() {
  (refer<Layers>(any<Layers&>().remember().remember(false)), ...);
  (take<Layers>(any<Layers>().remember()), ...);
  (any<Layers&>().forget(), ...);
  (any<Layers&>().setState(any<const Layers&>().state()), ...);
}

void useContainers(const ModulePtr& shared, Module& module) {
  static_assert(Child<Tanh> && Child<const ModulePtr&> && !Child<Tanh&>);
  construct<Sequential, Residual, ConcatTable, ParallelTable>();
  construct<Sequential, Residual, ConcatTable, ParallelTable, MapTable, Bottle, WeightNorm, Sequencer>(shared);
  construct<Sequential, Residual, ConcatTable, ParallelTable, Bidirectional>(shared, shared);
  Sequential net = {Tanh(), Bottle(Tanh(), 2, 2), WeightNorm(Linear(1, 1), 1), Sequencer(GRU(1, 1), {1})};
  refer<ContainerOf<Sequential>>(net.add(Tanh()).add(shared));
  take<Concat>(Concat(1).add(Tanh()));
  refer<Tanh>(net.get<Tanh>(0));
  take<std::vector<Tanh*>>(module.findModules<Tanh>());
  module.share(net, "weight", "bias");
  Graph graph;
  graph.add(shared, {graph.add(Tanh(), graph.input()), graph.input()});
  useSequenceLayers<SeqLLTM, SeqLSTM, SeqGRU, Sequencer>();

  MultiCriterion both = MultiCriterion().add(MSECriterion(), 2);
  refer<CriterionListOf<MultiCriterion>>(both.add(std::make_shared<AbsCriterion>()));
  take<ParallelCriterion>(ParallelCriterion().add(MSECriterion()));
}

/// A user's layers, with an option of each kind.
struct Scale : Layer<Scale> {
  enum class Mode { One };

  void declare(Fields& f) {
    f.option("flag", flag);
    f.option("number", number);
    f.option("mode", mode);
    f.option("text", text);
    f.option("shape", shape);
    f.option("vector", vector);
    f.option("list", list);
  }
  Value updateOutput(const Value& x) override { return x; }
  Value updateGradInput(const Value& /*x*/, const Value& dy) override { return dy; }

  bool flag = false;
  float number = 0;
  Mode mode = Mode::One;
  std::string text;
  Shape shape;
  Tensor vector;
  std::vector<std::vector<int>> list;
};

struct Wider : Layer<Wider, Linear> {
  using Layer::Layer;
};

struct Stack : ContainerOf<Stack> {
  void grow() { append(Tanh()); }
};

struct Remembering : SequenceLayer<Remembering, Module> {
  bool remembers() const { return memory_.remember; }
};

void useRegistrationAndCheckpoints(Archive& archive, Checkpoint& checkpoint, optim::LBFGS& lbfgs, Module& module) {
  registerModule<Scale>("Scale");
  registerModule<Wider>("Wider");
  registerCriterion<MSECriterion>("Mine");
  archive.value("number", any<int&>());
  archive.value("mode", any<Scale::Mode&>());
  archive.value("text", any<std::string&>());
  archive.value("numbers", any<std::vector<float>&>());
  archive.value("tensors", any<std::vector<Tensor>&>());
  archive.value("map", any<TensorMap&>());
  archive.value("generator", any<Generator&>());
  archive.value("module", module);
  archive.same("count", 1);
  archive.same("rate", 0.5);
  archive.same("name", "text");
  checkpoint.add("optimizer", lbfgs).add("loader", any<data::Loader&>());
  take<double>(lbfgs.step([] { return 1.0F; }));
}

}  // namespace released
