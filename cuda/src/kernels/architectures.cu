// Whether this build has code for a GPU. The driver knows, so it is asked about a kernel that does nothing.
#include "kernels/gpu_backend.h"

namespace wick::gpu {
namespace {

#ifdef __CUDACC__
__global__ void emptyKernel() {}
constexpr int kBuiltArchitectures[] = {__CUDA_ARCH_LIST__};
#else
void emptyKernel() {}
constexpr int kBuiltArchitectures[] = {750, 800, 900};
#endif

}  // namespace

void requireCodeFor(int device) {
  check(cudaSetDevice(device), "cudaSetDevice");
  cudaFuncAttributes attributes{};
  const cudaError_t status = cudaFuncGetAttributes(&attributes, reinterpret_cast<const void*>(&emptyKernel));
  if (status != cudaErrorNoKernelImageForDevice && status != cudaErrorInvalidDeviceFunction &&
      status != cudaErrorUnsupportedPtxVersion) {
    return check(status, "cudaFuncGetAttributes");
  }
  cudaGetLastError();
  int major = 0;
  int minor = 0;
  check(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device), "cudaDeviceGetAttribute");
  check(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device), "cudaDeviceGetAttribute");
  std::string built;
  for (const int architecture : kBuiltArchitectures)
    built += message(built.empty() ? "sm_" : ", sm_", architecture / 10);
  fail("cannot use ", Device::cuda(device), ": it is an sm_", major, minor, ", and this wick was built for ", built,
       ". ", status == cudaErrorUnsupportedPtxVersion ? "Update the driver, or build" : "Build",
       " it with -DCMAKE_CUDA_ARCHITECTURES=", major, minor, ", using a CUDA toolkit that supports that.");
}

}  // namespace wick::gpu
