#include "libraries/blas.h"

#include "libraries/cublas_loader.h"
#include "libraries/plan_cache.h"

#include <wick/detail/message.h>
#include <wick/detail/recording.h>
#include <wick/tensor/runtime.h>

#include <algorithm>
#include <atomic>
#include <climits>

namespace wick {
namespace {

std::atomic<bool> allowTF32 = false;

}  // namespace

void setAllowTF32(bool allow) {
  if (allowTF32.exchange(allow) != allow) detail::noteNewSettings();
}

namespace gpu {
namespace {

/// A longer batch is split. This is the limit of a grid's third dimension, which cuBLAS gives to the batch.
constexpr int64_t kLongestBatch = 65535;

int toInt(int64_t value, const char* name) {
  require(value <= INT_MAX, "a product on a GPU has a ", name, " of ", value, ", and cuBLAS takes at most ", INT_MAX);
  return static_cast<int>(value);
}

cublasHandle_t makeBlasHandle(const Stream& stream) {
  cublasHandle_t handle = nullptr;
  cublasStatus_t status = cublas().create(&handle);
  if (status == CUBLAS_STATUS_ALLOC_FAILED) {
    emptyCache();
    stream.activate();
    status = cublas().create(&handle);
  }
  checkBlas(status, "cublasCreate");
  checkBlas(cublas().setStream(handle, stream.activate()), "cublasSetStream");
  // Without a workspace of its own, cuBLAS allocates inside a recorded graph. Like the handle, it is never freed.
  void* workspace = nullptr;
  if (cudaMalloc(&workspace, kBlasWorkspace) != cudaSuccess) {
    cudaGetLastError();
    emptyCache();
    stream.activate();
    check(cudaMalloc(&workspace, kBlasWorkspace), "cudaMalloc");
  }
  checkBlas(cublas().setWorkspace(handle, workspace, kBlasWorkspace), "cublasSetWorkspace");
  // Otherwise the parts of a split 16-bit product may be added in 16 bits.
  checkBlas(cublas().setMathMode(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION), "cublasSetMathMode");
  return handle;
}

}  // namespace

bool allowsTF32() { return allowTF32; }

void checkBlas(cublasStatus_t status, const char* call) {
  if (status != CUBLAS_STATUS_SUCCESS) fail("cuBLAS: ", call, " failed: ", cublas().statusString(status));
}

cudaDataType blasTypeOf(DType dtype) {
  switch (dtype) {
    case DType::Float64: return CUDA_R_64F;
    case DType::Float16: return CUDA_R_16F;
    case DType::BFloat16: return CUDA_R_16BF;
    default: return CUDA_R_32F;
  }
}

cublasComputeType_t computeTypeOf(DType dtype) {
  if (dtype == DType::Float64) return CUBLAS_COMPUTE_64F;
  return dtype == DType::Float32 && allowTF32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
}

cublasHandle_t blasHandleOf(const Stream& stream) {
  stream.activate();
  auto& handle = ownedBy<cublasHandle_t>(stream);
  if (handle == nullptr) handle = makeBlasHandle(stream);
  return handle;
}

// A row-major matrix is, to cuBLAS, already its transpose.
Gemm::Operand::Operand(MatrixStrides strides, int64_t rows, int64_t columns, DType dtype)
    : operation(strides.isRowMajor(rows, columns) ? CUBLAS_OP_N : CUBLAS_OP_T),
      leading(toInt(strides.leadingDimension(rows, columns), "stride")),
      type(blasTypeOf(dtype)),
      width(static_cast<int64_t>(elementSize(dtype))) {}

Gemm::Gemm(cublasHandle_t handle, const MatrixProduct& p)
    : handle_(handle),
      rows_(toInt(p.rows, "height")),
      columns_(toInt(p.columns, "width")),
      depth_(toInt(p.depth, "depth")),
      a_(p.aStrides, p.rows, p.depth, p.a->dtype()),
      b_(p.bStrides, p.depth, p.columns, p.b->dtype()),
      c_(p.cStrides, p.rows, p.columns, p.c->dtype()),
      wide_(p.a->dtype() == DType::Float64),
      compute_(computeTypeOf(p.a->dtype())),
      doubles_{p.scale, p.accumulate ? 1.0 : 0.0},
      floats_{static_cast<float>(doubles_[0]), static_cast<float>(doubles_[1])} {}

void Gemm::strided(const char* a, const char* b, char* c, ProductBatch::Offset step, int64_t count) const {
  for (int64_t first = 0; first < count; first += kLongestBatch) {
    checkBlas(cublas().gemmStridedBatched(
                  handle_, b_.operation, a_.operation, columns_, rows_, depth_, alpha(), b + first * step.b * b_.width,
                  b_.type, b_.leading, step.b, a + first * step.a * a_.width, a_.type, a_.leading, step.a, beta(),
                  c + first * step.c * c_.width, c_.type, c_.leading, step.c,
                  static_cast<int>(std::min(kLongestBatch, count - first)), compute_, CUBLAS_GEMM_DEFAULT),
              "cublasGemmStridedBatchedEx");
  }
}

void Gemm::listed(const void* const* a, const void* const* b, void* const* c, int64_t count) const {
  for (int64_t first = 0; first < count; first += kLongestBatch) {
    checkBlas(
        cublas().gemmBatched(handle_, b_.operation, a_.operation, columns_, rows_, depth_, alpha(), b + first, b_.type,
                             b_.leading, a + first, a_.type, a_.leading, beta(), c + first, c_.type, c_.leading,
                             static_cast<int>(std::min(kLongestBatch, count - first)), compute_, CUBLAS_GEMM_DEFAULT),
        "cublasGemmBatchedEx");
  }
}

bool Gemm::needsAlignedList() const { return a_.width == 2 || compute_ == CUBLAS_COMPUTE_32F_FAST_TF32; }

}  // namespace gpu
}  // namespace wick
