#include "libraries/cublas_loader.h"

#include <wick/detail/message.h>

#include <dlfcn.h>

#include <optional>

namespace wick::gpu {
namespace {

void* openLibrary(const std::string& name) {
  void* library = dlopen(name.c_str(), RTLD_NOW);
  return library != nullptr ? library : dlopen(message(WICK_CUDA_LIBRARY_DIR, "/", name).c_str(), RTLD_NOW);
}

Cublas load() {
  const std::string name = message("libcublas.so.", CUBLAS_VER_MAJOR);
  void* library = openLibrary(name);
  if (library == nullptr) fail("cannot open cuBLAS: ", dlerror(), ". Add the folder of ", name, " to LD_LIBRARY_PATH.");

  const auto find = [&]<class Function>(Function& function, const char* symbol) {
    function = reinterpret_cast<Function>(dlsym(library, symbol));
    require(function != nullptr, name, " has no ", symbol);
  };
  Cublas functions{};
  find(functions.create, "cublasCreate_v2");
  find(functions.setStream, "cublasSetStream_v2");
  find(functions.setWorkspace, "cublasSetWorkspace_v2");
  find(functions.setMathMode, "cublasSetMathMode");
  find(functions.statusString, "cublasGetStatusString");
  find(functions.gemmStridedBatched, "cublasGemmStridedBatchedEx");
  find(functions.gemmBatched, "cublasGemmBatchedEx");
  return functions;
}

std::optional<CublasLt> loadLt() {
  void* library = openLibrary(message("libcublasLt.so.", CUBLAS_VER_MAJOR));
  if (library == nullptr) return {};
  bool complete = true;
  const auto find = [&]<class Function>(Function& function, const char* symbol) {
    function = reinterpret_cast<Function>(dlsym(library, symbol));
    complete = complete && function != nullptr;
  };
  CublasLt functions{};
  find(functions.createLayout, "cublasLtMatrixLayoutCreate");
  find(functions.destroyLayout, "cublasLtMatrixLayoutDestroy");
  find(functions.createProduct, "cublasLtMatmulDescCreate");
  find(functions.destroyProduct, "cublasLtMatmulDescDestroy");
  find(functions.setProduct, "cublasLtMatmulDescSetAttribute");
  find(functions.createPreference, "cublasLtMatmulPreferenceCreate");
  find(functions.destroyPreference, "cublasLtMatmulPreferenceDestroy");
  find(functions.setPreference, "cublasLtMatmulPreferenceSetAttribute");
  find(functions.suggest, "cublasLtMatmulAlgoGetHeuristic");
  find(functions.multiply, "cublasLtMatmul");
  return complete ? std::optional(functions) : std::nullopt;
}

}  // namespace

const CublasLt* cublasLt() {
  static const std::optional<CublasLt> functions = loadLt();
  return functions.has_value() ? &*functions : nullptr;
}

const Cublas& cublas() {
  static const Cublas functions = load();
  return functions;
}

}  // namespace wick::gpu
