#include "libraries/cudnn_descriptors.h"

#if WICK_CUDNN

#include "libraries/plan_cache.h"

#include <algorithm>

namespace wick::gpu {
namespace {

cudnnDataType_t cudnnTypeOf(CudnnGraph::Type type) {
  switch (type) {
    case CudnnGraph::Type::BFloat16: return CUDNN_DATA_BFLOAT16;
    case CudnnGraph::Type::Int32: return CUDNN_DATA_INT32;
    case CudnnGraph::Type::Boolean: return CUDNN_DATA_BOOLEAN;
    default: return CUDNN_DATA_FLOAT;
  }
}

/// Makes the descriptors of a graph's values, and then of any of its operations.
class Lowering {
 public:
  using Kind = CudnnGraph::Kind;
  using Operation = CudnnGraph::Operation;

  Lowering(const Cudnn& library, const CudnnGraph& graph) : library_(library), graph_(graph) {
    for (const CudnnGraph::Value& x : graph.values) {
      values_.push_back(
          Descriptor(library, CUDNN_BACKEND_TENSOR_DESCRIPTOR)
              .set(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, cudnnTypeOf(x.type))
              .set(CUDNN_ATTR_TENSOR_DIMENSIONS, x.sizes)
              .set(CUDNN_ATTR_TENSOR_STRIDES, x.strides)
              .set(CUDNN_ATTR_TENSOR_UNIQUE_ID, Shape{uidOf(static_cast<int>(values_.size()))})
              .set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, Shape{kLibraryAlignment})
              .set(CUDNN_ATTR_TENSOR_IS_VIRTUAL, CUDNN_TYPE_BOOLEAN, x.place == CudnnGraph::Place::Virtual)
              .set(CUDNN_ATTR_TENSOR_IS_BY_VALUE, CUDNN_TYPE_BOOLEAN, x.place == CudnnGraph::Place::Constant)
              .finalize());
    }
  }

  Descriptor operation(const Operation& o) const {
    switch (o.kind) {
      case Kind::Convolve:
        return convolution(
            o, CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR,
            {CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W,
             CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC,
             CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA});
      case Kind::ConvolveData:
        return convolution(
            o, CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR,
            {CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_W,
             CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC,
             CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_ALPHA, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_BETA});
      case Kind::ConvolveFilter:
        return convolution(
            o, CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR,
            {CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY,
             CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC,
             CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_ALPHA, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_BETA});
      case Kind::Matmul: return matmul(o);
      case Kind::Reshape:
        return Descriptor(library_, CUDNN_BACKEND_OPERATION_RESHAPE_DESCRIPTOR)
            .set(CUDNN_ATTR_OPERATION_RESHAPE_XDESC, value(o.inputs[0]))
            .set(CUDNN_ATTR_OPERATION_RESHAPE_YDESC, value(o.output))
            .finalize();
      case Kind::SumTo: return reduction(o, CUDNN_REDUCE_TENSOR_ADD);
      case Kind::MaxTo: return reduction(o, CUDNN_REDUCE_TENSOR_MAX);
      case Kind::Add: return pointwise(o, CUDNN_POINTWISE_ADD);
      case Kind::Subtract: return pointwise(o, CUDNN_POINTWISE_SUB);
      case Kind::Multiply: return pointwise(o, CUDNN_POINTWISE_MUL);
      case Kind::Divide: return pointwise(o, CUDNN_POINTWISE_DIV);
      case Kind::Exp: return pointwise(o, CUDNN_POINTWISE_EXP);
      case Kind::Log: return pointwise(o, CUDNN_POINTWISE_LOG);
      case Kind::Identity: return pointwise(o, CUDNN_POINTWISE_IDENTITY);
      case Kind::RowIndex:
      case Kind::ColumnIndex: return pointwise(o, CUDNN_POINTWISE_GEN_INDEX);
      case Kind::AtLeast: return pointwise(o, CUDNN_POINTWISE_CMP_GE);
      case Kind::Select: break;
    }
    return pointwise(o, CUDNN_POINTWISE_BINARY_SELECT);
  }

 private:
  struct ConvolutionNames {
    cudnnBackendAttributeName_t first, second, output, window, alpha, beta;
  };

  std::vector<Descriptor> value(CudnnGraph::Id id) const { return {values_[id]}; }

  Descriptor convolution(const Operation& o, cudnnBackendDescriptorType_t type, const ConvolutionNames& names) const {
    Descriptor window(library_, CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR);
    window.set(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, CUDNN_DATA_FLOAT)
        .set(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, CUDNN_CROSS_CORRELATION)
        .set(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, Shape{graph_.stride.rank()})
        .set(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, graph_.padding)
        .set(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, graph_.padding)
        .set(CUDNN_ATTR_CONVOLUTION_DILATIONS, graph_.dilation)
        .set(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, graph_.stride)
        .finalize();
    return Descriptor(library_, type)
        .set(names.first, value(o.inputs[0]))
        .set(names.second, value(o.inputs[1]))
        .set(names.output, value(o.output))
        .set(names.window, {window})
        .set(names.alpha, CUDNN_TYPE_FLOAT, 1.0F)
        .set(names.beta, CUDNN_TYPE_FLOAT, 0.0F)
        .finalize();
  }

  Descriptor matmul(const Operation& o) const {
    Descriptor how(library_, CUDNN_BACKEND_MATMUL_DESCRIPTOR);
    how.set(CUDNN_ATTR_MATMUL_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, CUDNN_DATA_FLOAT).finalize();
    return Descriptor(library_, CUDNN_BACKEND_OPERATION_MATMUL_DESCRIPTOR)
        .set(CUDNN_ATTR_OPERATION_MATMUL_ADESC, value(o.inputs[0]))
        .set(CUDNN_ATTR_OPERATION_MATMUL_BDESC, value(o.inputs[1]))
        .set(CUDNN_ATTR_OPERATION_MATMUL_CDESC, value(o.output))
        .set(CUDNN_ATTR_OPERATION_MATMUL_DESC, {how})
        .finalize();
  }

  Descriptor reduction(const Operation& o, cudnnReduceTensorOp_t mode) const {
    Descriptor how(library_, CUDNN_BACKEND_REDUCTION_DESCRIPTOR);
    how.set(CUDNN_ATTR_REDUCTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, CUDNN_DATA_FLOAT)
        .set(CUDNN_ATTR_REDUCTION_OPERATOR, CUDNN_TYPE_REDUCTION_OPERATOR_TYPE, mode)
        .finalize();
    return Descriptor(library_, CUDNN_BACKEND_OPERATION_REDUCTION_DESCRIPTOR)
        .set(CUDNN_ATTR_OPERATION_REDUCTION_DESC, {how})
        .set(CUDNN_ATTR_OPERATION_REDUCTION_XDESC, value(o.inputs[0]))
        .set(CUDNN_ATTR_OPERATION_REDUCTION_YDESC, value(o.output))
        .finalize();
  }

  Descriptor pointwise(const Operation& o, cudnnPointwiseMode_t mode) const {
    const bool index = mode == CUDNN_POINTWISE_GEN_INDEX;
    const CudnnGraph::Type result = graph_.values[o.output].type;
    const bool inFloat = index || result == CudnnGraph::Type::BFloat16;
    Descriptor how(library_, CUDNN_BACKEND_POINTWISE_DESCRIPTOR);
    how.set(CUDNN_ATTR_POINTWISE_MODE, CUDNN_TYPE_POINTWISE_MODE, mode)
        .set(CUDNN_ATTR_POINTWISE_MATH_PREC, CUDNN_TYPE_DATA_TYPE, inFloat ? CUDNN_DATA_FLOAT : cudnnTypeOf(result));
    if (index) how.set(CUDNN_ATTR_POINTWISE_AXIS, Shape{o.kind == Kind::RowIndex ? 2 : 3});

    Descriptor operation(library_, CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR);
    operation.set(CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR, {how.finalize()})
        .set(CUDNN_ATTR_OPERATION_POINTWISE_XDESC, value(o.inputs[0]))
        .set(CUDNN_ATTR_OPERATION_POINTWISE_YDESC, value(o.output))
        .set(CUDNN_ATTR_OPERATION_POINTWISE_ALPHA1, CUDNN_TYPE_FLOAT, 1.0F)
        .set(CUDNN_ATTR_OPERATION_POINTWISE_ALPHA2, CUDNN_TYPE_FLOAT, 1.0F);
    if (o.inputs[1] != CudnnGraph::kNone) operation.set(CUDNN_ATTR_OPERATION_POINTWISE_BDESC, value(o.inputs[1]));
    if (o.inputs[2] != CudnnGraph::kNone) operation.set(CUDNN_ATTR_OPERATION_POINTWISE_TDESC, value(o.inputs[2]));
    return operation.finalize();
  }

  const Cudnn& library_;
  const CudnnGraph& graph_;
  std::vector<Descriptor> values_;
};

/// Engines with their settings, the best first.
std::vector<Descriptor> suggestions(const CudnnTarget& target, const Descriptor& graph, cudnnBackendHeurMode_t mode) {
  Descriptor heuristics(target.library, CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR);
  heuristics.set(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, {graph})
      .set(CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, mode);
  if (target.properties.defined()) heuristics.set(CUDNN_ATTR_ENGINEHEUR_DEVICEPROP, {target.properties});
  if (!heuristics.tryFinalize()) return {};
  int64_t count = 0;
  const auto ask = [&](int64_t most, void* results) {
    return target.library.cudnnBackendGetAttribute(heuristics.raw(), CUDNN_ATTR_ENGINEHEUR_RESULTS,
                                                   CUDNN_TYPE_BACKEND_DESCRIPTOR, most, &count,
                                                   results) == CUDNN_STATUS_SUCCESS;
  };
  if (!ask(0, nullptr) || count == 0) return {};
  std::vector<Descriptor> found;
  std::vector<cudnnBackendDescriptor_t> raw;
  for (int64_t i = 0; i < count; ++i)
    raw.push_back(found.emplace_back(target.library, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR).raw());
  if (!ask(count, raw.data())) return {};
  found.resize(std::min<size_t>(count, found.size()));
  return found;
}

bool keepsRules(const Cudnn& library, const Descriptor& configuration, const EngineRules& rules) {
  const Descriptor engine(library, CUDNN_BACKEND_ENGINE_DESCRIPTOR);
  cudnnBackendDescriptor_t raw = engine.raw();
  configuration.get(CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, static_cast<void*>(&raw));
  std::vector<cudnnBackendNumericalNote_t> notes(engine.get(CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE,
                                                            CUDNN_NUMERICAL_NOTE_TYPE_COUNT, nullptr));
  if (!notes.empty())
    engine.get(CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE, std::ssize(notes), notes.data());
  return std::all_of(notes.begin(), notes.end(), [&](cudnnBackendNumericalNote_t note) {
    switch (note) {
      case CUDNN_NUMERICAL_NOTE_TENSOR_CORE: return rules.tensorCores;
      case CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS:
      case CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION: return false;
      // The transforms lose digits, and spread a value that is not finite to results that do not depend on it.
      case CUDNN_NUMERICAL_NOTE_FFT:
      case CUDNN_NUMERICAL_NOTE_WINOGRAD:
      case CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC: return rules.fastest;
      default: return true;
    }
  });
}

}  // namespace

Descriptor::Descriptor(const Cudnn& library, cudnnBackendDescriptorType_t type) : library_(&library) {
  cudnnBackendDescriptor_t made = nullptr;
  library.check(library.cudnnBackendCreateDescriptor(type, &made), "cudnnBackendCreateDescriptor");
  raw_.reset(made, library.cudnnBackendDestroyDescriptor);
}

Descriptor& Descriptor::set(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, int64_t count,
                            const void* values) {
  library_->check(library_->cudnnBackendSetAttribute(raw(), name, type, count, values), "cudnnBackendSetAttribute");
  return *this;
}

Descriptor& Descriptor::set(cudnnBackendAttributeName_t name, const Shape& values) {
  return set(name, CUDNN_TYPE_INT64, values.rank(), values.data());
}

Descriptor& Descriptor::set(cudnnBackendAttributeName_t name, const std::vector<Descriptor>& parts) {
  std::vector<cudnnBackendDescriptor_t> raws;
  raws.reserve(parts.size());
  for (const Descriptor& part : parts) raws.push_back(parts_.emplace_back(part).raw());
  return set(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, std::ssize(raws), static_cast<const void*>(raws.data()));
}

int64_t Descriptor::get(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, int64_t most,
                        void* values) const {
  int64_t count = 0;
  library_->check(library_->cudnnBackendGetAttribute(raw(), name, type, most, &count, values),
                  "cudnnBackendGetAttribute");
  return count;
}

Descriptor& Descriptor::finalize() {
  library_->check(library_->cudnnBackendFinalize(raw()), "cudnnBackendFinalize");
  return *this;
}

Descriptor describe(const CudnnTarget& target, const CudnnGraph& graph) {
  const Lowering lowering(target.library, graph);
  std::vector<Descriptor> operations;
  for (const CudnnGraph::Operation& o : graph.operations) operations.push_back(lowering.operation(o));
  Descriptor whole(target.library, CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR);
  whole.set(CUDNN_ATTR_OPERATIONGRAPH_OPS, operations);
  if (target.handle != nullptr) whole.set(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, target.handle);
  return whole.finalize();
}

std::vector<Descriptor> allowedEngines(const CudnnTarget& target, const Descriptor& graph, cudnnBackendHeurMode_t mode,
                                       const EngineRules& rules) {
  std::vector<Descriptor> found = suggestions(target, graph, mode);
  std::erase_if(found, [&](const Descriptor& engine) { return !keepsRules(target.library, engine, rules); });
  return found;
}

Descriptor choosePlan(const CudnnTarget& target, const Descriptor& graph, const EngineRules& rules) {
  for (const cudnnBackendHeurMode_t mode : {CUDNN_HEUR_MODE_A, CUDNN_HEUR_MODE_FALLBACK}) {
    for (const Descriptor& configuration : allowedEngines(target, graph, mode, rules)) {
      Descriptor plan(target.library, CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
      plan.set(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, {configuration});
      if (target.handle != nullptr) plan.set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, target.handle);
      if (target.properties.defined()) plan.set(CUDNN_ATTR_EXECUTION_PLAN_DEVICEPROP, {target.properties});
      if (plan.tryFinalize() && workspaceOf(plan) <= rules.mostWorkspace) return plan;
    }
  }
  return {};
}

int64_t workspaceOf(const Descriptor& plan) {
  int64_t bytes = 0;
  plan.get(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, CUDNN_TYPE_INT64, 1, &bytes);
  return bytes;
}

}  // namespace wick::gpu

#endif
