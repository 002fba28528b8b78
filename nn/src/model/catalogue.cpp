// The list of wick's own modules and criteria. The tests walk it.
#include "import/graph/imported_graph.h"
#include "module/registry.h"

#include <wick/nn/activations.h>
#include <wick/nn/adaptive_pooling.h>
#include <wick/nn/attention.h>
#include <wick/nn/batch_normalization.h>
#include <wick/nn/branches.h>
#include <wick/nn/class_criteria.h>
#include <wick/nn/cmul.h>
#include <wick/nn/containers.h>
#include <wick/nn/convolution.h>
#include <wick/nn/criteria.h>
#include <wick/nn/criterion_lists.h>
#include <wick/nn/decorators.h>
#include <wick/nn/distances.h>
#include <wick/nn/dropout.h>
#include <wick/nn/elementwise.h>
#include <wick/nn/gradients.h>
#include <wick/nn/graph.h>
#include <wick/nn/later_classes.h>
#include <wick/nn/linear.h>
#include <wick/nn/lltm.h>
#include <wick/nn/locally_connected.h>
#include <wick/nn/lookup_table.h>
#include <wick/nn/margin_criteria.h>
#include <wick/nn/normalization.h>
#include <wick/nn/padding.h>
#include <wick/nn/pooling.h>
#include <wick/nn/products.h>
#include <wick/nn/rectifiers.h>
#include <wick/nn/recurrent.h>
#include <wick/nn/reductions.h>
#include <wick/nn/reshaping.h>
#include <wick/nn/sequence.h>
#include <wick/nn/shapes.h>
#include <wick/nn/softmax.h>
#include <wick/nn/table_shapes.h>
#include <wick/nn/tables.h>
#include <wick/nn/upsampling.h>

namespace wick::nn {
namespace {

template <class T, class Base>
void add(Registry<Base>& list, std::string_view name) {
  list.add(name, detail::recipeOf<Base, T>(), true);
}

/// For a class that is newer than version 0.1.0, whose name a program may already use for one of its own.
template <class T, class Base>
void addLater(Registry<Base>& list, std::string_view name) {
  add<T>(list, std::string(kOwnNamePrefix).append(name));
}

}  // namespace

// The lists of version 0.1.0, which are closed. A new class goes into addLaterBuiltIns, below.

void addBuiltIns(Registry<Module>& modules) {
  add<Abs>(modules, "Abs");
  add<Add>(modules, "Add");
  add<AddConstant>(modules, "AddConstant");
  add<BatchNormalization>(modules, "BatchNormalization");
  add<Bidirectional>(modules, "Bidirectional");
  add<Bilinear>(modules, "Bilinear");
  add<Bottle>(modules, "Bottle");
  add<CAdd>(modules, "CAdd");
  add<CAddTable>(modules, "CAddTable");
  add<CDivTable>(modules, "CDivTable");
  add<Clamp>(modules, "Clamp");
  add<CMaxTable>(modules, "CMaxTable");
  add<CMinTable>(modules, "CMinTable");
  add<CMul>(modules, "CMul");
  add<CMulTable>(modules, "CMulTable");
  add<Concat>(modules, "Concat");
  add<ConcatTable>(modules, "ConcatTable");
  add<Contiguous>(modules, "Contiguous");
  add<Cosine>(modules, "Cosine");
  add<CosineDistance>(modules, "CosineDistance");
  add<CReLU>(modules, "CReLU");
  add<CSubTable>(modules, "CSubTable");
  add<DepthConcat>(modules, "DepthConcat");
  add<DotProduct>(modules, "DotProduct");
  add<Dropout>(modules, "Dropout");
  add<ELU>(modules, "ELU");
  add<Euclidean>(modules, "Euclidean");
  add<Exp>(modules, "Exp");
  add<Flatten>(modules, "Flatten");
  add<FlattenTable>(modules, "FlattenTable");
  add<GatedLinearUnit>(modules, "GatedLinearUnit");
  add<GELU>(modules, "GELU");
  add<GradientReversal>(modules, "GradientReversal");
  add<Graph>(modules, "Graph");
  add<GroupNorm>(modules, "GroupNorm");
  add<GRU>(modules, "GRU");
  add<HardShrink>(modules, "HardShrink");
  add<HardTanh>(modules, "HardTanh");
  add<Identity>(modules, "Identity");
  add<Index>(modules, "Index");
  add<JoinTable>(modules, "JoinTable");
  add<L1Penalty>(modules, "L1Penalty");
  add<LastStep>(modules, "LastStep");
  add<LayerNorm>(modules, "LayerNorm");
  add<LeakyReLU>(modules, "LeakyReLU");
  add<Linear>(modules, "Linear");
  add<LLTM>(modules, "LLTM");
  add<LocallyConnected>(modules, "LocallyConnected");
  add<Log>(modules, "Log");
  add<LogSigmoid>(modules, "LogSigmoid");
  add<LogSoftMax>(modules, "LogSoftMax");
  add<LookupTable>(modules, "LookupTable");
  add<LSTM>(modules, "LSTM");
  add<MapTable>(modules, "MapTable");
  add<MatMul>(modules, "MatMul");
  add<Max>(modules, "Max");
  add<Maxout>(modules, "Maxout");
  add<Mean>(modules, "Mean");
  add<Min>(modules, "Min");
  add<MixtureTable>(modules, "MixtureTable");
  add<MM>(modules, "MM");
  add<Mul>(modules, "Mul");
  add<MulConstant>(modules, "MulConstant");
  add<MultiheadAttention>(modules, "MultiheadAttention");
  add<MV>(modules, "MV");
  add<Narrow>(modules, "Narrow");
  add<NarrowTable>(modules, "NarrowTable");
  add<Normalize>(modules, "Normalize");
  add<OneHot>(modules, "OneHot");
  add<Padding>(modules, "Padding");
  add<PairwiseDistance>(modules, "PairwiseDistance");
  add<Parallel>(modules, "Parallel");
  add<ParallelTable>(modules, "ParallelTable");
  add<PixelShuffle>(modules, "PixelShuffle");
  add<Power>(modules, "Power");
  add<PReLU>(modules, "PReLU");
  add<ReLU>(modules, "ReLU");
  add<ReLU6>(modules, "ReLU6");
  add<Replicate>(modules, "Replicate");
  add<Reshape>(modules, "Reshape");
  add<Residual>(modules, "Residual");
  add<RMSNorm>(modules, "RMSNorm");
  add<RReLU>(modules, "RReLU");
  add<Select>(modules, "Select");
  add<SelectTable>(modules, "SelectTable");
  add<SeqGRU>(modules, "SeqGRU");
  add<SeqLLTM>(modules, "SeqLLTM");
  add<SeqLSTM>(modules, "SeqLSTM");
  add<Sequencer>(modules, "Sequencer");
  add<Sequential>(modules, "Sequential");
  add<Sigmoid>(modules, "Sigmoid");
  add<SiLU>(modules, "SiLU");
  add<SoftMax>(modules, "SoftMax");
  add<SoftMin>(modules, "SoftMin");
  add<SoftPlus>(modules, "SoftPlus");
  add<SoftShrink>(modules, "SoftShrink");
  add<SoftSign>(modules, "SoftSign");
  add<SpatialAdaptiveAveragePooling>(modules, "SpatialAdaptiveAveragePooling");
  add<SpatialAdaptiveMaxPooling>(modules, "SpatialAdaptiveMaxPooling");
  add<SpatialAveragePooling>(modules, "SpatialAveragePooling");
  add<SpatialBatchNormalization>(modules, "SpatialBatchNormalization");
  add<SpatialConvolution>(modules, "SpatialConvolution");
  add<SpatialConvolutionLocal>(modules, "SpatialConvolutionLocal");
  add<SpatialConvolutionMM>(modules, "SpatialConvolutionMM");
  add<SpatialCrossMapLRN>(modules, "SpatialCrossMapLRN");
  add<SpatialDepthWiseConvolution>(modules, "SpatialDepthWiseConvolution");
  add<SpatialDilatedConvolution>(modules, "SpatialDilatedConvolution");
  add<SpatialDropout>(modules, "SpatialDropout");
  add<SpatialFullConvolution>(modules, "SpatialFullConvolution");
  add<SpatialLogSoftMax>(modules, "SpatialLogSoftMax");
  add<SpatialLPPooling>(modules, "SpatialLPPooling");
  add<SpatialMaxPooling>(modules, "SpatialMaxPooling");
  add<SpatialMaxUnpooling>(modules, "SpatialMaxUnpooling");
  add<SpatialReflectionPadding>(modules, "SpatialReflectionPadding");
  add<SpatialReplicationPadding>(modules, "SpatialReplicationPadding");
  add<SpatialSoftMax>(modules, "SpatialSoftMax");
  add<SpatialUpSamplingBilinear>(modules, "SpatialUpSamplingBilinear");
  add<SpatialUpSamplingNearest>(modules, "SpatialUpSamplingNearest");
  add<SpatialZeroPadding>(modules, "SpatialZeroPadding");
  add<SplitTable>(modules, "SplitTable");
  add<Sqrt>(modules, "Sqrt");
  add<Square>(modules, "Square");
  add<Squeeze>(modules, "Squeeze");
  add<Sum>(modules, "Sum");
  add<Tanh>(modules, "Tanh");
  add<TanhShrink>(modules, "TanhShrink");
  add<TemporalAdaptiveAveragePooling>(modules, "TemporalAdaptiveAveragePooling");
  add<TemporalAdaptiveMaxPooling>(modules, "TemporalAdaptiveMaxPooling");
  add<TemporalAveragePooling>(modules, "TemporalAveragePooling");
  add<TemporalConvolution>(modules, "TemporalConvolution");
  add<TemporalFullConvolution>(modules, "TemporalFullConvolution");
  add<TemporalLPPooling>(modules, "TemporalLPPooling");
  add<TemporalMaxPooling>(modules, "TemporalMaxPooling");
  add<TemporalMaxUnpooling>(modules, "TemporalMaxUnpooling");
  add<TemporalReflectionPadding>(modules, "TemporalReflectionPadding");
  add<TemporalReplicationPadding>(modules, "TemporalReplicationPadding");
  add<TemporalUpSamplingLinear>(modules, "TemporalUpSamplingLinear");
  add<TemporalUpSamplingNearest>(modules, "TemporalUpSamplingNearest");
  add<TemporalZeroPadding>(modules, "TemporalZeroPadding");
  add<Threshold>(modules, "Threshold");
  add<TransformerEncoderLayer>(modules, "TransformerEncoderLayer");
  add<Transpose>(modules, "Transpose");
  add<TransposedLinear>(modules, "TransposedLinear");
  add<Unsqueeze>(modules, "Unsqueeze");
  add<View>(modules, "View");
  add<VolumetricAdaptiveAveragePooling>(modules, "VolumetricAdaptiveAveragePooling");
  add<VolumetricAdaptiveMaxPooling>(modules, "VolumetricAdaptiveMaxPooling");
  add<VolumetricAveragePooling>(modules, "VolumetricAveragePooling");
  add<VolumetricBatchNormalization>(modules, "VolumetricBatchNormalization");
  add<VolumetricConvolution>(modules, "VolumetricConvolution");
  add<VolumetricDilatedConvolution>(modules, "VolumetricDilatedConvolution");
  add<VolumetricDropout>(modules, "VolumetricDropout");
  add<VolumetricFullConvolution>(modules, "VolumetricFullConvolution");
  add<VolumetricLPPooling>(modules, "VolumetricLPPooling");
  add<VolumetricMaxPooling>(modules, "VolumetricMaxPooling");
  add<VolumetricMaxUnpooling>(modules, "VolumetricMaxUnpooling");
  add<VolumetricReflectionPadding>(modules, "VolumetricReflectionPadding");
  add<VolumetricReplicationPadding>(modules, "VolumetricReplicationPadding");
  add<VolumetricUpSamplingNearest>(modules, "VolumetricUpSamplingNearest");
  add<VolumetricUpSamplingTrilinear>(modules, "VolumetricUpSamplingTrilinear");
  add<VolumetricZeroPadding>(modules, "VolumetricZeroPadding");
  add<WeightNorm>(modules, "WeightNorm");
}

void addBuiltIns(Registry<Criterion>& criteria) {
  add<AbsCriterion>(criteria, "AbsCriterion");
  add<BCECriterion>(criteria, "BCECriterion");
  add<BCEWithLogitsCriterion>(criteria, "BCEWithLogitsCriterion");
  add<ClassNLLCriterion>(criteria, "ClassNLLCriterion");
  add<CosineEmbeddingCriterion>(criteria, "CosineEmbeddingCriterion");
  add<CrossEntropyCriterion>(criteria, "CrossEntropyCriterion");
  add<DistKLDivCriterion>(criteria, "DistKLDivCriterion");
  add<HingeEmbeddingCriterion>(criteria, "HingeEmbeddingCriterion");
  add<MarginCriterion>(criteria, "MarginCriterion");
  add<MarginRankingCriterion>(criteria, "MarginRankingCriterion");
  add<MSECriterion>(criteria, "MSECriterion");
  add<MultiCriterion>(criteria, "MultiCriterion");
  add<MultiLabelMarginCriterion>(criteria, "MultiLabelMarginCriterion");
  add<MultiLabelSoftMarginCriterion>(criteria, "MultiLabelSoftMarginCriterion");
  add<MultiMarginCriterion>(criteria, "MultiMarginCriterion");
  add<ParallelCriterion>(criteria, "ParallelCriterion");
  add<SmoothL1Criterion>(criteria, "SmoothL1Criterion");
  add<SoftMarginCriterion>(criteria, "SoftMarginCriterion");
  add<SpatialClassNLLCriterion>(criteria, "SpatialClassNLLCriterion");
}

void addLaterBuiltIns(Registry<Module>& modules) {
  addLater<Hardsigmoid>(modules, "Hardsigmoid");
  addLater<Hardswish>(modules, "Hardswish");
  addLater<ImportedGraph>(modules, "ImportedGraph");
  addLater<InstanceNorm>(modules, "InstanceNorm");
  addLater<LearnedPositions>(modules, "LearnedPositions");
  addLater<Mish>(modules, "Mish");
  addLater<Parameter>(modules, "Parameter");
  addLater<RNN>(modules, "RNN");
  addLater<SELU>(modules, "SELU");
  addLater<SeqRNN>(modules, "SeqRNN");
  addLater<SinusoidalPositions>(modules, "SinusoidalPositions");
  addLater<SpatialCircularPadding>(modules, "SpatialCircularPadding");
  addLater<TemporalCircularPadding>(modules, "TemporalCircularPadding");
  addLater<TransformerDecoderLayer>(modules, "TransformerDecoderLayer");
  addLater<UpsampleBy>(modules, "UpsampleBy");
  addLater<UpsampleTo>(modules, "UpsampleTo");
  addLater<VolumetricCircularPadding>(modules, "VolumetricCircularPadding");
}

void addLaterBuiltIns(Registry<Criterion>& criteria) {
  addLater<CTCCriterion>(criteria, "CTCCriterion");
  addLater<GaussianNLLCriterion>(criteria, "GaussianNLLCriterion");
  addLater<HuberCriterion>(criteria, "HuberCriterion");
  addLater<PoissonNLLCriterion>(criteria, "PoissonNLLCriterion");
  addLater<TripletMarginCriterion>(criteria, "TripletMarginCriterion");
}

}  // namespace wick::nn
