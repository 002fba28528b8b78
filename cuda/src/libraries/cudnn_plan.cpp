#include "libraries/cudnn_plan.h"

#include "libraries/blas.h"
#include "libraries/cudnn_descriptors.h"
#include "libraries/plan_cache.h"

#include <wick/detail/recording.h>
#include <wick/tensor/gpu_libraries.h>
#include <wick/tensor/runtime.h>

#include <optional>

namespace wick {
namespace {

std::atomic<bool> allowFastest = false;

}  // namespace

void setAllowFastestAlgorithms(bool allow) {
  if (allowFastest.exchange(allow) != allow) detail::noteNewSettings();
}

namespace gpu {

bool allowsFastest() { return allowFastest; }

#if WICK_CUDNN

cudnnContext* cudnnHandleOf(const Stream& stream) {
  if (!experimentalGpuPaths() || !cudnn().problem.empty()) return nullptr;
  cudaStream_t queue = stream.activate();
  auto& own = ownedBy<std::optional<cudnnHandle_t>>(stream);
  if (own.has_value()) return *own;
  cudnnHandle_t handle = nullptr;
  if (cudnn().cudnnCreate(&handle) != CUDNN_STATUS_SUCCESS) {
    // It may have lacked memory. If it fails again, it does not support this GPU or this driver.
    emptyCache();
    stream.activate();
    if (cudnn().cudnnCreate(&handle) != CUDNN_STATUS_SUCCESS) return own.emplace(nullptr);
  }
  cudnn().check(cudnn().cudnnSetStream(handle, queue), "cudnnSetStream");
  return own.emplace(handle);
}

struct CudnnPlan::Chosen {
  cudnnHandle_t handle;
  Descriptor plan;
  int64_t workspace;
  std::vector<CudnnGraph::Value> values;
};

CudnnPlan::CudnnPlan(Stream& stream, const CudnnGraph& graph) : stream_(&stream) {
  // Enough for the repeatable backward pass of attention with 128 heads of 2048 steps in a batch.
  constexpr int64_t kMostWorkspace = int64_t{9} << 27;
  cudnnHandle_t handle = cudnnHandleOf(stream);
  if (handle == nullptr) return;
  const EngineRules rules{graph.values[0].type != CudnnGraph::Type::Float32 || allowsTF32(), allowFastest,
                          kMostWorkspace};
  std::vector<int64_t> key = graph.key();
  key.insert(key.end(), {int64_t{rules.tensorCores}, int64_t{rules.fastest}});
  chosen_ = PlanCache<Chosen>::find(stream, std::move(key), [&]() -> std::shared_ptr<const Chosen> {
    try {
      const CudnnTarget target{cudnn(), handle};
      const Descriptor plan = choosePlan(target, describe(target, graph), rules);
      if (plan.defined()) return std::make_shared<Chosen>(Chosen{handle, plan, workspaceOf(plan), graph.values});
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): sizes that cuDNN refuses are left to wick's own kernels
    }
    return nullptr;
  });
}

void CudnnPlan::run(const std::vector<const Tensor*>& arguments) const {
  using Place = CudnnGraph::Place;
  const std::vector<CudnnGraph::Value>& values = chosen_->values;
  std::vector<int64_t> uids;
  std::vector<void*> pointers;
  std::vector<Tensor> scratch;
  struct alignas(kLibraryAlignment) Constant {
    int32_t bits;
  };
  std::vector<Constant> constants(values.size());
  auto argument = arguments.begin();
  for (CudnnGraph::Id id = 0; id < std::ssize(values); ++id) {
    const CudnnGraph::Value& x = values[id];
    if (x.place == Place::Virtual) continue;
    uids.push_back(uidOf(id));
    if (x.place == Place::Constant) {
      constants[id].bits = x.type == CudnnGraph::Type::Int32 ? static_cast<int32_t>(x.constant)
                                                             : bitCast<int32_t>(static_cast<float>(x.constant));
      pointers.push_back(&constants[id]);
    } else if (x.place == Place::Scratch) {
      pointers.push_back(pointerFor(*stream_, scratch.emplace_back(deviceBytes(*stream_, 4 * x.sizes.nElement()))));
    } else {
      pointers.push_back(pointerFor(*stream_, **argument++));
    }
  }
  const Tensor workspace = deviceBytes(*stream_, chosen_->workspace);
  Descriptor pack(cudnn(), CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR);
  pack.set(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, CUDNN_TYPE_INT64, std::ssize(uids), uids.data())
      .set(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, std::ssize(pointers),
           static_cast<const void*>(pointers.data()))
      .set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, pointerFor(*stream_, workspace))
      .finalize();
  stream_->activate();
  cudnn().check(cudnn().cudnnBackendExecute(chosen_->handle, chosen_->plan.raw(), pack.raw()), "cudnnBackendExecute");
}

#else

cudnnContext* cudnnHandleOf(const Stream& /*stream*/) { return nullptr; }
CudnnPlan::CudnnPlan(Stream& stream, const CudnnGraph& /*graph*/) : stream_(&stream) {}
void CudnnPlan::run(const std::vector<const Tensor*>& /*arguments*/) const { stream_->activate(); }

#endif

}  // namespace gpu
}  // namespace wick
