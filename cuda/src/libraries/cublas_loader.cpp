#include "libraries/cublas_loader.h"

#include <wick/detail/message.h>

#include <dlfcn.h>

namespace wick::gpu {
namespace {

Cublas load() {
  const std::string name = message("libcublas.so.", CUBLAS_VER_MAJOR);
  void* library = dlopen(name.c_str(), RTLD_NOW);
  if (library == nullptr) library = dlopen(message(WICK_CUDA_LIBRARY_DIR, "/", name).c_str(), RTLD_NOW);
  if (library == nullptr) fail("cannot open cuBLAS: ", dlerror(), ". Add the folder of ", name, " to LD_LIBRARY_PATH.");

  const auto find = [&]<class Function>(Function& function, const char* symbol) {
    function = reinterpret_cast<Function>(dlsym(library, symbol));
    require(function != nullptr, name, " has no ", symbol);
  };
  Cublas functions{};
  find(functions.create, "cublasCreate_v2");
  find(functions.setStream, "cublasSetStream_v2");
  find(functions.setMathMode, "cublasSetMathMode");
  find(functions.statusString, "cublasGetStatusString");
  find(functions.gemmStridedBatched, "cublasGemmStridedBatchedEx");
  find(functions.gemmBatched, "cublasGemmBatchedEx");
  return functions;
}

}  // namespace

const Cublas& cublas() {
  static const Cublas functions = load();
  return functions;
}

}  // namespace wick::gpu
