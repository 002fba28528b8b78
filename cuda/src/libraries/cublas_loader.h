#pragma once

#include <cublasLt.h>
#include <cublas_v2.h>

namespace wick::gpu {

/// The functions of cuBLAS that wick calls. The library is half a gigabyte, so it is opened at the first product on a
/// GPU, and a program that makes none does not need it.
struct Cublas {
  // The header overloads these two for an older signature. The casts below pick the exported ones, and so check these.
  using StridedBatched = cublasStatus_t (*)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int m, int n, int k,
                                            const void* alpha, const void* a, cudaDataType, int lda, long long strideA,
                                            const void* b, cudaDataType, int ldb, long long strideB, const void* beta,
                                            void* c, cudaDataType, int ldc, long long strideC, int count,
                                            cublasComputeType_t, cublasGemmAlgo_t);
  using PointerBatched = cublasStatus_t (*)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int m, int n, int k,
                                            const void* alpha, const void* const* a, cudaDataType, int lda,
                                            const void* const* b, cudaDataType, int ldb, const void* beta,
                                            void* const* c, cudaDataType, int ldc, int count, cublasComputeType_t,
                                            cublasGemmAlgo_t);

  decltype(&cublasCreate_v2) create;
  decltype(&cublasSetStream_v2) setStream;
  decltype(&cublasSetWorkspace_v2) setWorkspace;
  decltype(&cublasSetMathMode) setMathMode;
  decltype(&cublasGetStatusString) statusString;
  decltype(static_cast<StridedBatched>(cublasGemmStridedBatchedEx)) gemmStridedBatched;
  decltype(static_cast<PointerBatched>(cublasGemmBatchedEx)) gemmBatched;
};

/// Throws if the library cannot be opened.
const Cublas& cublas();

struct CublasLt {
  decltype(&cublasLtMatrixLayoutCreate) createLayout;
  decltype(&cublasLtMatrixLayoutDestroy) destroyLayout;
  decltype(&cublasLtMatmulDescCreate) createProduct;
  decltype(&cublasLtMatmulDescDestroy) destroyProduct;
  decltype(&cublasLtMatmulDescSetAttribute) setProduct;
  decltype(&cublasLtMatmulPreferenceCreate) createPreference;
  decltype(&cublasLtMatmulPreferenceDestroy) destroyPreference;
  decltype(&cublasLtMatmulPreferenceSetAttribute) setPreference;
  decltype(&cublasLtMatmulAlgoGetHeuristic) suggest;
  decltype(&cublasLtMatmul) multiply;
};

/// Null if the library cannot be opened.
const CublasLt* cublasLt();

}  // namespace wick::gpu
