#include "libraries/cudnn_library.h"

#include <wick/detail/message.h>
#include <wick/tensor/gpu_libraries.h>

#include <dlfcn.h>

#include <array>

#ifndef WICK_CUDNN_LIBRARY_DIR
#define WICK_CUDNN_LIBRARY_DIR "/usr/local/cuda/lib64"
#endif

namespace wick {
namespace {

std::string dottedVersion(size_t version) {
  return message(version / 10000, ".", version / 100 % 100, ".", version % 100);
}

}  // namespace

std::string cudnnDescription() {
  const gpu::Cudnn& library = gpu::cudnn();
  return library.problem.empty() ? dottedVersion(library.version) : "none: " + library.problem;
}

#if WICK_CUDNN

void gpu::Cudnn::check(cudnnStatus_t status, const char* call) const {
  if (status == CUDNN_STATUS_SUCCESS) return;
  std::array<char, 512> reason{};
  cudnnGetLastErrorString(reason.data(), reason.size());
  fail("cuDNN: ", call, " failed: ", cudnnGetErrorString(status), reason[0] != 0 ? ": " : "", reason.data());
}

gpu::Cudnn gpu::openCudnn() {
  constexpr size_t kOldest = 90800;
  const std::string file = message("libcudnn.so.", CUDNN_MAJOR);
  void* library = dlopen(file.c_str(), RTLD_NOW);
  if (library == nullptr) library = dlopen(message(WICK_CUDNN_LIBRARY_DIR, "/", file).c_str(), RTLD_NOW);
  if (library == nullptr) return {message("cannot open ", file, ". Add its folder to LD_LIBRARY_PATH.")};

  Cudnn found;
#define WICK_FIND(name)                                                       \
  found.name = reinterpret_cast<decltype(found.name)>(dlsym(library, #name)); \
  if (found.name == nullptr) return {message(file, " has no ", #name)};
  WICK_CUDNN_FUNCTIONS(WICK_FIND)
#undef WICK_FIND

  found.version = found.cudnnGetVersion();
  if (found.version < kOldest) {
    return {message("version ", dottedVersion(found.version), " is too old; wick needs ", dottedVersion(kOldest))};
  }
  if (const size_t cuda = found.cudnnGetCudartVersion() / 1000; cuda != CUDART_VERSION / 1000) {
    return {message(file, " is for CUDA ", cuda, ", and wick was built with CUDA ", CUDART_VERSION / 1000)};
  }
  return found;
}

#else

gpu::Cudnn gpu::openCudnn() { return {"wick was built without the headers of cuDNN 9.8 or later"}; }

#endif

}  // namespace wick
