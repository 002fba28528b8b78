// Finding GPUs, and their memory.
#include "kernels/gpu_backend.h"

#include "core/allocator.h"
#include "runtime/graph.h"

#include <wick/tensor/runtime.h>

#include <pthread.h>

namespace wick {
namespace gpu {
namespace {

class DeviceAllocator final : public CachingAllocator {
 public:
  explicit DeviceAllocator(int device) : CachingAllocator(Device::cuda(device), SIZE_MAX), device_(device) {}

 private:
  Storage* obtain(size_t bytes) override {
    check(cudaSetDevice(device_), "cudaSetDevice");
    void* data = nullptr;
    const cudaError_t status = cudaMalloc(&data, bytes);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      return nullptr;
    }
    check(status, "cudaMalloc");
    auto* storage = new Storage;
    storage->data = data;
    return storage;
  }

  void release(Storage* storage) noexcept override {
    freeWhenIdle(device_, storage->data);
    delete storage;
  }

  std::string describeFreeMemory() override {
    size_t free = 0;
    size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
    return message(", and ", free, " of ", total, " are free");
  }

  int device_;
};

/// What the machine has, found out once.
struct Gpus {
  Gpus() {
    int driver = 0;
    int count = 0;
    if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
      problem = "there is no NVIDIA driver on this machine";
      return;
    }
    const cudaError_t status = cudaGetDeviceCount(&count);
    cudaGetLastError();
    if (status != cudaSuccess && status != cudaErrorNoDevice) {
      problem = message("there is no usable NVIDIA driver: ", cudaGetErrorString(status));
      return;
    }
    for (int device = 0; status == cudaSuccess && device < count; ++device) backends.push_back(new GpuBackend(device));
    problem =
        message("there is no such device; this machine has ", backends.size(), backends.size() == 1 ? " GPU" : " GPUs");
    pthread_atfork(nullptr, nullptr, [] { inForkedChild = true; });
  }

  std::vector<GpuBackend*> backends;
  std::string problem;  ///< why any other cannot be used
};

const Gpus& gpus() {
  static const auto* const found = new Gpus;
  return *found;
}

}  // namespace

GpuBackend::GpuBackend(int device) : device_(device), allocator_(new DeviceAllocator(device)) {}

Storage* GpuBackend::allocate(size_t bytes) {
  if (!hasCode_.load(std::memory_order_relaxed)) {
    requireCodeFor(device_);
    hasCode_ = true;
  }
  Stream& own = stream();
  Storage* storage = allocator_->allocate(bytes);
  try {
    own.takeOver(*storage);
  } catch (const Error&) {
    allocator_->recycle(storage);
    throw;
  }
  return storage;
}

void GpuBackend::upload(const Tensor& to, const void* from) {
  stream().upload(pointer(to), from, to.nElement() * elementSize(to.dtype()));
}

void GpuBackend::download(void* to, const Tensor& from) {
  stream().download(to, pointer(from), from.nElement() * elementSize(from.dtype()));
}

std::unique_ptr<DeviceGraph> GpuBackend::beginGraph(detail::Recording& recording) {
  return std::make_unique<StreamGraph>(stream(), recording);
}

}  // namespace gpu

Backend& cudaBackend(int index) {
  require(!gpu::inForkedChild, "cannot use ", Device::cuda(index), ": CUDA does not work in the child of a fork");
  const gpu::Gpus& found = gpu::gpus();
  require(index < std::ssize(found.backends), "cannot use ", Device::cuda(index), ": ", found.problem);
  return *found.backends[index];
}

int cudaDeviceCount() { return gpu::inForkedChild ? 0 : static_cast<int>(gpu::gpus().backends.size()); }

}  // namespace wick
