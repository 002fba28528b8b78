// The backend API of the fake cuDNN: descriptors, heuristics and plans.
#include "cuda/fake_gpu/libraries.h"
#include "libraries/cudnn_descriptors.h"

#include <dlfcn.h>

#include <cstring>
#include <stdexcept>

namespace fake_gpu {

const wick::gpu::Cudnn& installedCudnn() {
  static const auto* const library = new wick::gpu::Cudnn(
      dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace") != nullptr ? wick::gpu::Cudnn{"this program has a sanitizer"}
                                                                      : wick::gpu::openCudnn());
  return *library;
}

#if WICK_CUDNN

namespace {

constexpr int64_t kEngineWorkspace = 1000;

Node& nodeAt(cudnnBackendDescriptor_t descriptor) { return *static_cast<Node*>(descriptor); }

size_t widthOfAttribute(cudnnBackendAttributeType_t type) {
  switch (type) {
    case CUDNN_TYPE_BOOLEAN:
    case CUDNN_TYPE_CHAR: return 1;
    case CUDNN_TYPE_HANDLE:
    case CUDNN_TYPE_INT64:
    case CUDNN_TYPE_DOUBLE:
    case CUDNN_TYPE_VOID_PTR: return 8;
    default: return 4;
  }
}

wick::gpu::Descriptor mirrored(const Node& node) {
  wick::gpu::Descriptor real(installedCudnn(), node.type);
  for (const auto& [name, attribute] : node.attributes) {
    std::vector<wick::gpu::Descriptor> parts;
    for (const Node& part : attribute->parts) parts.push_back(mirrored(part));
    if (!parts.empty()) {
      real.set(name, parts);
    } else if (attribute->type != CUDNN_TYPE_HANDLE) {
      real.set(name, attribute->type, attribute->count, attribute->bytes.data());
    }
  }
  return real.finalize();
}

void showToInstalledCudnn(const Node& graph) {
  if (!installedCudnn().problem.empty()) return;
  try {
    mirrored(graph);
    ++libraries.graphsValidated;
  } catch (const wick::Error& error) {
    throw std::logic_error(error.what());  // the back end would take an Error as a reason to decline
  }
}

std::vector<Engine> enginesFor(const Node& heuristics) {
  if (!libraries.haveEngines) return {};
  if (heuristics.one<cudnnBackendHeurMode_t>(CUDNN_ATTR_ENGINEHEUR_MODE) == CUDNN_HEUR_MODE_FALLBACK)
    return {Engine::Plain};
  return {Engine::DownConverting, Engine::Nondeterministic, Engine::Winograd,
          Engine::Unbuildable,    Engine::Greedy,           Engine::TensorCores};
}

std::vector<cudnnBackendNumericalNote_t> notesOf(Engine engine) {
  switch (engine) {
    case Engine::DownConverting: return {CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS};
    case Engine::Nondeterministic: return {CUDNN_NUMERICAL_NOTE_STRICT_NAN_PROP, CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC};
    case Engine::Winograd: return {CUDNN_NUMERICAL_NOTE_WINOGRAD};
    case Engine::TensorCores: return {CUDNN_NUMERICAL_NOTE_TENSOR_CORE};
    default: return {};
  }
}

Engine engineOfPlan(const Node& plan) { return plan.part(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG).engine; }

cudnnStatus_t setAttribute(cudnnBackendDescriptor_t descriptor, cudnnBackendAttributeName_t name,
                           cudnnBackendAttributeType_t type, int64_t count, const void* values) {
  Node& node = nodeAt(descriptor);
  if (node.finalized || count < 1 || values == nullptr) return CUDNN_STATUS_BAD_PARAM;
  Node::Attribute attribute{type, count, {}, {}};
  if (type == CUDNN_TYPE_BACKEND_DESCRIPTOR) {
    for (int64_t i = 0; i < count; ++i) {
      attribute.parts.push_back(nodeAt(static_cast<const cudnnBackendDescriptor_t*>(values)[i]));
      if (!attribute.parts.back().finalized) return CUDNN_STATUS_BAD_PARAM_NOT_FINALIZED;
    }
  } else {
    const auto* bytes = static_cast<const char*>(values);
    attribute.bytes.assign(bytes, bytes + count * widthOfAttribute(type));
  }
  node.attributes[name] = std::make_shared<Node::Attribute>(std::move(attribute));
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t getAttribute(cudnnBackendDescriptor_t descriptor, cudnnBackendAttributeName_t name,
                           cudnnBackendAttributeType_t type, int64_t most, int64_t* count, void* values) {
  const Node& node = nodeAt(descriptor);
  if (!node.finalized) return CUDNN_STATUS_BAD_PARAM_NOT_FINALIZED;
  // The caller has created the descriptors that are filled in.
  const auto fill = [&](int64_t i, cudnnBackendDescriptorType_t expected, Engine engine) {
    Node& to = nodeAt(static_cast<cudnnBackendDescriptor_t*>(values)[i]);
    if (type != CUDNN_TYPE_BACKEND_DESCRIPTOR || to.type != expected) throw std::logic_error("a wrong descriptor");
    to = {expected, true, engine, node.attributes};
  };
  *count = 1;
  if (name == CUDNN_ATTR_ENGINEHEUR_RESULTS) {
    const std::vector<Engine> engines = enginesFor(node);
    *count = std::ssize(engines);
    for (int64_t i = 0; i < std::min(most, *count); ++i) fill(i, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR, engines[i]);
  } else if (name == CUDNN_ATTR_ENGINECFG_ENGINE) {
    fill(0, CUDNN_BACKEND_ENGINE_DESCRIPTOR, node.engine);
  } else if (name == CUDNN_ATTR_ENGINE_NUMERICAL_NOTE && type == CUDNN_TYPE_NUMERICAL_NOTE) {
    const std::vector<cudnnBackendNumericalNote_t> notes = notesOf(node.engine);
    *count = std::ssize(notes);
    if (values != nullptr)
      std::copy_n(notes.begin(), std::min(most, *count), static_cast<cudnnBackendNumericalNote_t*>(values));
  } else if (name == CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE && type == CUDNN_TYPE_INT64) {
    *static_cast<int64_t*>(values) = engineOfPlan(node) == Engine::Greedy ? int64_t{1} << 36 : kEngineWorkspace;
  } else {
    return CUDNN_STATUS_NOT_SUPPORTED;
  }
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t finalize(cudnnBackendDescriptor_t descriptor) {
  Node& node = nodeAt(descriptor);
  if (node.finalized) return CUDNN_STATUS_BAD_PARAM;
  if (node.type == CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR) showToInstalledCudnn(node);
  if (node.type == CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR) {
    if (!isCurrent(node.one<cudnnHandle_t>(CUDNN_ATTR_EXECUTION_PLAN_HANDLE)->stream)) return CUDNN_STATUS_BAD_PARAM;
    if (engineOfPlan(node) == Engine::Unbuildable) return CUDNN_STATUS_NOT_SUPPORTED;
    ++libraries.plansMade;
    ++libraries.plansAlive;
    // Its kernels last as long as this attribute does.
    node.attributes[CUDNN_ATTR_EXECUTION_PLAN_KERNEL_CACHE] = {new Node::Attribute{},
                                                               [](const Node::Attribute* kernels) {
                                                                 --libraries.plansAlive;
                                                                 delete kernels;
                                                               }};
  }
  node.finalized = true;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t execute(cudnnHandle_t handle, cudnnBackendDescriptor_t planDescriptor,
                      cudnnBackendDescriptor_t packDescriptor) {
  const Node& plan = nodeAt(planDescriptor);
  const Node& pack = nodeAt(packDescriptor);
  if (!plan.finalized || !pack.finalized) return CUDNN_STATUS_BAD_PARAM_NOT_FINALIZED;
  if (!isCurrent(handle->stream)) return CUDNN_STATUS_BAD_PARAM_STREAM_MISMATCH;
  const auto uids = pack.all(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS);
  const auto addresses = pack.all<void*>(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS);
  void* workspace = pack.one<void*>(CUDNN_ATTR_VARIANT_PACK_WORKSPACE);
  if (uids.size() != addresses.size() || !isOnDevice(workspace, kEngineWorkspace)) return CUDNN_STATUS_BAD_PARAM;
  std::map<int64_t, void*> pointers;
  for (size_t i = 0; i < uids.size(); ++i) pointers[uids[i]] = addresses[i];

  const Node& graph = plan.part(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG).part(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH);
  const std::weak_ptr kernels = plan.attributes.at(CUDNN_ATTR_EXECUTION_PLAN_KERNEL_CACHE);
  ++libraries.graphsRun;
  libraries.lastEngine = engineOfPlan(plan);
  enqueue(handle->stream, [work = workOf(graph, pointers), workspace, kernels] {
    wick::require(!kernels.expired(), "fake GPU: a graph runs a cuDNN plan that has been destroyed");
    std::memset(workspace, 0xFF, kEngineWorkspace);
    work();
  });
  return CUDNN_STATUS_SUCCESS;
}

wick::gpu::Cudnn makeFakeCudnn() {
  wick::gpu::Cudnn c{"", 91900};
  c.cudnnGetErrorString = [](cudnnStatus_t /*status*/) { return "the fake GPU refuses these arguments"; };
  c.cudnnGetLastErrorString = [](char* text, size_t /*size*/) { *text = 0; };
  c.cudnnCreate = [](cudnnHandle_t* handle) {
    *handle = new cudnnContext;
    return CUDNN_STATUS_SUCCESS;
  };
  c.cudnnSetStream = [](cudnnHandle_t handle, cudaStream_t stream) {
    handle->stream = stream;
    return isCurrent(stream) ? CUDNN_STATUS_SUCCESS : CUDNN_STATUS_BAD_PARAM_STREAM_MISMATCH;
  };
  c.cudnnBackendCreateDescriptor = [](cudnnBackendDescriptorType_t type, cudnnBackendDescriptor_t* descriptor) {
    *descriptor = new Node{type};
    return CUDNN_STATUS_SUCCESS;
  };
  c.cudnnBackendDestroyDescriptor = [](cudnnBackendDescriptor_t descriptor) {
    delete &nodeAt(descriptor);
    return CUDNN_STATUS_SUCCESS;
  };
  c.cudnnBackendSetAttribute = setAttribute;
  c.cudnnBackendGetAttribute = getAttribute;
  c.cudnnBackendFinalize = finalize;
  c.cudnnBackendExecute = execute;
  addRecurrences(c);
  return c;
}

}  // namespace

#else

namespace {

wick::gpu::Cudnn makeFakeCudnn() { return wick::gpu::openCudnn(); }

}  // namespace

#endif

wick::gpu::Cudnn& fakeCudnn() {
  static auto* const library = new wick::gpu::Cudnn(makeFakeCudnn());
  return *library;
}

}  // namespace fake_gpu

const wick::gpu::Cudnn& wick::gpu::cudnn() { return fake_gpu::fakeCudnn(); }
