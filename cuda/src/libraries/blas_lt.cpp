#include "libraries/blas_lt.h"

#include "libraries/blas.h"
#include "libraries/cublas_loader.h"
#include "libraries/plan_cache.h"

#include <wick/tensor/runtime.h>

#include <climits>

namespace wick::gpu {
namespace {

/// As with Gemm, cuBLASLt is given cᵀ = bᵀ · aᵀ, so the bias runs down its columns.
struct BiasedProduct {
  explicit BiasedProduct(const CublasLt& library, const MatrixProduct& p)
      : lt(library),
        first(layoutOf(p.bStrides, p.depth, p.columns, p.b->dtype())),
        second(layoutOf(p.aStrides, p.rows, p.depth, p.a->dtype())),
        result(layoutOf(p.cStrides, p.rows, p.columns, p.c->dtype())) {
    cublasLtMatmulDesc_t made = nullptr;
    checkBlas(lt.createProduct(&made, computeTypeOf(p.a->dtype()), CUDA_R_32F), "cublasLtMatmulDescCreate");
    product.reset(made, lt.destroyProduct);
    set(CUBLASLT_MATMUL_DESC_TRANSA, int32_t{p.bStrides.isRowMajor(p.depth, p.columns) ? CUBLAS_OP_N : CUBLAS_OP_T});
    set(CUBLASLT_MATMUL_DESC_TRANSB, int32_t{p.aStrides.isRowMajor(p.rows, p.depth) ? CUBLAS_OP_N : CUBLAS_OP_T});
    set(CUBLASLT_MATMUL_DESC_EPILOGUE, uint32_t{CUBLASLT_EPILOGUE_BIAS});
    set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, addressOf(*p.bias));
  }

  std::shared_ptr<cublasLtMatrixLayoutOpaque_t> layoutOf(MatrixStrides strides, int64_t rows, int64_t columns,
                                                         DType dtype) const {
    const bool rowMajor = strides.isRowMajor(rows, columns);
    cublasLtMatrixLayout_t made = nullptr;
    checkBlas(lt.createLayout(&made, blasTypeOf(dtype), rowMajor ? columns : rows, rowMajor ? rows : columns,
                              strides.leadingDimension(rows, columns)),
              "cublasLtMatrixLayoutCreate");
    return {made, lt.destroyLayout};
  }

  template <class T>
  void set(cublasLtMatmulDescAttributes_t name, T value) const {
    checkBlas(lt.setProduct(product.get(), name, static_cast<const void*>(&value), sizeof(T)),
              "cublasLtMatmulDescSetAttribute");
  }

  bool choose(cublasLtHandle_t handle) {
    cublasLtMatmulPreference_t made = nullptr;
    checkBlas(lt.createPreference(&made), "cublasLtMatmulPreferenceCreate");
    const std::shared_ptr<cublasLtMatmulPreferenceOpaque_t> preference(made, lt.destroyPreference);
    const auto prefer = [&](cublasLtMatmulPreferenceAttributes_t name, auto value) {
      checkBlas(lt.setPreference(made, name, &value, sizeof(value)), "cublasLtMatmulPreferenceSetAttribute");
    };
    prefer(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, kBlasWorkspace);
    // The other ways to add the parts of a split product round each part to the result's type.
    prefer(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
    for (const auto name : {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES,
                            CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES}) {
      prefer(name, uint32_t{kLibraryAlignment});
    }
    int count = 0;
    return lt.suggest(handle, product.get(), first.get(), second.get(), result.get(), result.get(), made, 1, &chosen,
                      &count) == CUBLAS_STATUS_SUCCESS &&
           count > 0 && chosen.state == CUBLAS_STATUS_SUCCESS;
  }

  const CublasLt& lt;
  std::shared_ptr<cublasLtMatrixLayoutOpaque_t> first;
  std::shared_ptr<cublasLtMatrixLayoutOpaque_t> second;
  std::shared_ptr<cublasLtMatrixLayoutOpaque_t> result;
  std::shared_ptr<cublasLtMatmulDescOpaque_t> product;
  cublasLtMatmulHeuristicResult_t chosen{};
};

}  // namespace

bool multiplyWithBias(Stream& stream, const MatrixProduct& p) {
  // Products with a vector have kernels of their own, which take no bias.
  if (!experimentalGpuPaths() || p.batch.count > 1 || p.summed.count > 1 || p.c->dtype() == DType::Float64 ||
      p.bias->dtype() != p.c->dtype() || p.a->dtype() != p.c->dtype() || std::min({p.rows, p.columns, p.depth}) == 1 ||
      std::max({p.rows, p.columns, p.depth}) > INT_MAX || !isAligned(*p.a) || !isAligned(*p.b) || !isAligned(*p.c) ||
      !isAligned(*p.bias) || cublasLt() == nullptr) {
    return false;
  }
  // NVIDIA documents this cast: a cuBLAS handle holds one of cuBLASLt.
  auto* const handle = reinterpret_cast<cublasLtHandle_t>(blasHandleOf(stream));
  const auto plan = PlanCache<BiasedProduct>::find(
      stream,
      {p.rows, p.columns, p.depth, p.aStrides.row, p.aStrides.column, p.bStrides.row, p.bStrides.column, p.cStrides.row,
       static_cast<int64_t>(p.c->dtype()), computeTypeOf(p.a->dtype())},
      [&] {
        auto made = std::make_shared<BiasedProduct>(*cublasLt(), p);
        return made->choose(handle) ? made : nullptr;
      });
  if (plan == nullptr) return false;

  const Tensor workspace = deviceBytes(stream, static_cast<int64_t>(plan->chosen.workspaceSize));
  const auto alpha = static_cast<float>(p.scale);
  const float beta = 0;
  void* c = pointerFor(stream, *p.c);
  plan->set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, pointerFor(stream, *p.bias));
  checkBlas(plan->lt.multiply(handle, plan->product.get(), &alpha, pointerFor(stream, *p.b), plan->first.get(),
                              pointerFor(stream, *p.a), plan->second.get(), &beta, c, plan->result.get(), c,
                              plan->result.get(), &plan->chosen.algo, pointerFor(stream, workspace),
                              plan->chosen.workspaceSize, stream.activate()),
            "cublasLtMatmul");
  return true;
}

}  // namespace wick::gpu
