#include "core/elements.h"
#include "cuda/fake_gpu/libraries.h"
#include "libraries/cublas_loader.h"

#include <wick/detail/message.h>

#include <algorithm>
#include <cstring>
#include <vector>

struct cublasContext {
  cudaStream_t stream = nullptr;
  bool hasWorkspace = false;  ///< without one, a graph would get nodes that allocate
};

namespace fake_gpu {
namespace {

using wick::DType;

DType dtypeOf(cudaDataType type) {
  return type == CUDA_R_64F    ? DType::Float64
         : type == CUDA_R_32F  ? DType::Float32
         : type == CUDA_R_16F  ? DType::Float16
         : type == CUDA_R_16BF ? DType::BFloat16
                               : DType::UInt8;
}

/// op(X), which is (rows, columns), for a column-major X.
struct Matrix {
  cublasOperation_t operation;
  int64_t rows;
  int64_t columns;
  cudaDataType type;
  int64_t leading;

  int64_t offset(int64_t i, int64_t j) const { return operation == CUBLAS_OP_N ? i + j * leading : j + i * leading; }
  size_t width() const { return elementSize(dtypeOf(type)); }

  bool isValid() const {
    return rows >= 0 && columns >= 0 && (operation == CUBLAS_OP_N || operation == CUBLAS_OP_T) &&
           leading >= std::max<int64_t>(1, operation == CUBLAS_OP_N ? rows : columns);
  }

  bool fits(const void* data, size_t alignment) const {
    return reinterpret_cast<uintptr_t>(data) % std::max(alignment, width()) == 0 &&
           isOnDevice(data, (offset(rows - 1, columns - 1) + 1) * width());
  }

  /// Column by column.
  std::vector<double> read(const void* data) const {
    std::vector<double> values(rows * columns);
    wick::withElementType(dtypeOf(type), [&]<class T>(T) {
      for (int64_t j = 0; j < columns; ++j) {
        for (int64_t i = 0; i < rows; ++i)
          values[i + j * rows] = wick::convert<double>(static_cast<const T*>(data)[offset(i, j)]);
      }
    });
    return values;
  }
};

struct Product {
  cublasHandle_t handle;
  Matrix a;
  Matrix b;
  Matrix c;
  cublasComputeType_t compute;
  double alpha = 0;
  double beta = 0;

  /// It reads the two scalars, which the caller may change once the call returns.
  cublasStatus_t check(int count, const void* hostAlpha, const void* hostBeta) {
    if (handle == nullptr || !isCurrent(handle->stream) || !handle->hasWorkspace) return CUBLAS_STATUS_NOT_INITIALIZED;
    if (!a.isValid() || !b.isValid() || !c.isValid() || count < 0 || isOnDevice(hostAlpha, 1) ||
        isOnDevice(hostBeta, 1)) {
      return CUBLAS_STATUS_INVALID_VALUE;
    }
    alpha = scalar(hostAlpha);
    beta = scalar(hostBeta);
    const bool narrow = a.type == CUDA_R_16F || a.type == CUDA_R_16BF;
    const bool computes = a.type == CUDA_R_64F ? compute == CUBLAS_COMPUTE_64F
                          : a.type == CUDA_R_32F
                              ? compute == CUBLAS_COMPUTE_32F || compute == CUBLAS_COMPUTE_32F_FAST_TF32
                              : narrow && compute == CUBLAS_COMPUTE_32F;
    if (compute == CUBLAS_COMPUTE_32F_FAST_TF32) ++counts.productsInTF32;
    return computes && a.type == b.type && (c.type == a.type || (narrow && c.type == CUDA_R_32F))
               ? CUBLAS_STATUS_SUCCESS
               : CUBLAS_STATUS_NOT_SUPPORTED;
  }

  double scalar(const void* value) const {
    return compute == CUBLAS_COMPUTE_64F ? *static_cast<const double*>(value) : *static_cast<const float*>(value);
  }

  bool fits(const void* left, const void* right, const void* result, size_t alignment) const {
    return a.fits(left, alignment) && b.fits(right, alignment) && c.fits(result, alignment);
  }

  void run(const void* left, const void* right, void* result, size_t alignment, const void* bias = nullptr) const {
    wick::require(fits(left, right, result, alignment), "fake GPU: a matrix is misaligned or not in device memory");
    const std::vector<double> x = a.read(left);
    const std::vector<double> y = b.read(right);
    wick::withElementType(dtypeOf(c.type), [&]<class T>(T) {
      for (int64_t j = 0; j < c.columns; ++j) {
        for (int64_t i = 0; i < c.rows; ++i) {
          double sum = 0;
          for (int64_t k = 0; k < a.columns; ++k) sum += x[i + k * a.rows] * y[k + j * b.rows];
          T& element = static_cast<T*>(result)[c.offset(i, j)];
          const double shift = bias != nullptr ? wick::convert<double>(static_cast<const T*>(bias)[i]) : 0;
          element = wick::convert<T>(alpha * sum + (beta == 0 ? 0 : beta * wick::convert<double>(element)) + shift);
        }
      }
    });
  }
};

cublasStatus_t stridedBatched(cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, int m, int n, int k,
                              const void* alpha, const void* a, cudaDataType typeA, int lda, long long strideA,
                              const void* b, cudaDataType typeB, int ldb, long long strideB, const void* beta, void* c,
                              cudaDataType typeC, int ldc, long long strideC, int count, cublasComputeType_t compute,
                              cublasGemmAlgo_t /*algorithm*/) {
  ++counts.stridedProducts;
  Product p{handle, {opA, m, k, typeA, lda}, {opB, k, n, typeB, ldb}, {CUBLAS_OP_N, m, n, typeC, ldc}, compute};
  if (const cublasStatus_t status = p.check(count, alpha, beta); status != CUBLAS_STATUS_SUCCESS) return status;
  if (count > 1 && strideC == 0) return CUBLAS_STATUS_INVALID_VALUE;  // results must not overlap
  const auto left = [=](int64_t i) { return static_cast<const char*>(a) + i * strideA * p.a.width(); };
  const auto right = [=](int64_t i) { return static_cast<const char*>(b) + i * strideB * p.b.width(); };
  const auto result = [=](int64_t i) { return static_cast<char*>(c) + i * strideC * p.c.width(); };
  for (int64_t i = 0; i < count; ++i) {
    if (!p.fits(left(i), right(i), result(i), 1)) return CUBLAS_STATUS_EXECUTION_FAILED;
  }
  enqueue(handle->stream, [=] {
    for (int64_t i = 0; i < count; ++i) p.run(left(i), right(i), result(i), 1);
  });
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t pointerBatched(cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, int m, int n, int k,
                              const void* alpha, const void* const* a, cudaDataType typeA, int lda,
                              const void* const* b, cudaDataType typeB, int ldb, const void* beta, void* const* c,
                              cudaDataType typeC, int ldc, int count, cublasComputeType_t compute,
                              cublasGemmAlgo_t /*algorithm*/) {
  ++counts.listedProducts;
  Product p{handle, {opA, m, k, typeA, lda}, {opB, k, n, typeB, ldb}, {CUBLAS_OP_N, m, n, typeC, ldc}, compute};
  if (const cublasStatus_t status = p.check(count, alpha, beta); status != CUBLAS_STATUS_SUCCESS) return status;
  const size_t bytes = count * sizeof(void*);
  if (!isOnDevice(a, bytes) || !isOnDevice(b, bytes) || !isOnDevice(c, bytes)) return CUBLAS_STATUS_EXECUTION_FAILED;
  const size_t alignment = p.a.width() == 2 || compute == CUBLAS_COMPUTE_32F_FAST_TF32 ? 16 : 1;
  enqueue(handle->stream, [=] {
    std::vector<void*> results(c, c + count);
    std::sort(results.begin(), results.end());
    wick::require(std::adjacent_find(results.begin(), results.end()) == results.end(),
                  "fake GPU: the results of a batch of products overlap");
    for (int i = 0; i < count; ++i) p.run(a[i], b[i], c[i], alignment);
  });
  return CUBLAS_STATUS_SUCCESS;
}

constexpr uint64_t kLtWorkspace = 512;
constexpr int kLtCompute = -1;

/// A descriptor of cuBLASLt, with its attributes by their numbers.
template <class Opaque>
struct LtDescriptor : Opaque {
  std::map<int, uint64_t> attributes;
};

template <class Opaque>
std::map<int, uint64_t>& attributesOf(Opaque* descriptor) {
  return static_cast<LtDescriptor<Opaque>*>(descriptor)->attributes;
}

template <class Opaque>
cublasStatus_t createLt(Opaque** descriptor, std::map<int, uint64_t> attributes) {
  *descriptor = new LtDescriptor<Opaque>{{}, std::move(attributes)};
  return CUBLAS_STATUS_SUCCESS;
}

template <class Opaque>
cublasStatus_t destroyLt(Opaque* descriptor) {
  delete static_cast<LtDescriptor<Opaque>*>(descriptor);
  return CUBLAS_STATUS_SUCCESS;
}

/// Only the attribute `Wide` has eight bytes.
template <auto Wide, class Opaque>
cublasStatus_t setLtAttribute(Opaque* descriptor, decltype(Wide) name, const void* value, size_t bytes) {
  if (bytes != (name == Wide ? 8 : 4)) return CUBLAS_STATUS_INVALID_VALUE;
  std::memcpy(&(attributesOf(descriptor)[name] = 0), value, bytes);
  return CUBLAS_STATUS_SUCCESS;
}

Matrix matrixOf(cublasLtMatrixLayout_t layout, uint64_t operation) {
  const auto word = [&](int i) { return static_cast<int64_t>(attributesOf(layout)[i]); };
  const bool plain = operation == CUBLAS_OP_N;
  return {static_cast<cublasOperation_t>(operation), word(plain ? 1 : 2), word(plain ? 2 : 1),
          static_cast<cudaDataType>(word(0)), word(3)};
}

/// The algorithm needs all the alignment that the preference promises.
cublasStatus_t suggestLt(cublasLtHandle_t /*handle*/, cublasLtMatmulDesc_t /*product*/, cublasLtMatrixLayout_t /*a*/,
                         cublasLtMatrixLayout_t /*b*/, cublasLtMatrixLayout_t /*c*/, cublasLtMatrixLayout_t /*d*/,
                         cublasLtMatmulPreference_t preference, int /*most*/, cublasLtMatmulHeuristicResult_t* results,
                         int* count) {
  *results = {};
  auto& wishes = attributesOf(preference);
  results->algo.data[0] = results->workspaceSize =
      std::min(kLtWorkspace, wishes[CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES]);
  for (int name = CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES; name <= CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES;
       ++name)
    results->algo.data[1] = std::max(results->algo.data[1], wishes.contains(name) ? wishes[name] : 256);
  *count = libraries.haveEngines ? 1 : 0;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t multiplyLt(cublasLtHandle_t handle, cublasLtMatmulDesc_t how, const void* alpha, const void* a,
                          cublasLtMatrixLayout_t aLayout, const void* b, cublasLtMatrixLayout_t bLayout,
                          const void* beta, const void* c, cublasLtMatrixLayout_t cLayout, void* d,
                          cublasLtMatrixLayout_t dLayout, const cublasLtMatmulAlgo_t* algorithm, void* workspace,
                          size_t workspaceBytes, cudaStream_t stream) {
  Product p{reinterpret_cast<cublasHandle_t>(handle), matrixOf(aLayout, attributesOf(how)[CUBLASLT_MATMUL_DESC_TRANSA]),
            matrixOf(bLayout, attributesOf(how)[CUBLASLT_MATMUL_DESC_TRANSB]), matrixOf(dLayout, CUBLAS_OP_N),
            static_cast<cublasComputeType_t>(attributesOf(how)[kLtCompute])};
  if (const cublasStatus_t status = p.check(1, alpha, beta); status != CUBLAS_STATUS_SUCCESS) return status;
  const auto* bias = wick::bitCast<const void*>(attributesOf(how)[CUBLASLT_MATMUL_DESC_BIAS_POINTER]);
  const size_t alignment = algorithm->data[1];
  if (c != d || cLayout != dLayout || attributesOf(how)[CUBLASLT_MATMUL_DESC_EPILOGUE] != CUBLASLT_EPILOGUE_BIAS)
    return CUBLAS_STATUS_NOT_SUPPORTED;
  if (p.a.rows != p.c.rows || p.b.columns != p.c.columns || p.a.columns != p.b.rows || !isCurrent(stream) ||
      workspaceBytes < algorithm->data[0] || reinterpret_cast<uintptr_t>(workspace) % 256 != 0 ||
      (workspaceBytes > 0 && !isOnDevice(workspace, workspaceBytes)) || !p.fits(a, b, d, alignment) ||
      !Matrix{CUBLAS_OP_N, p.c.rows, 1, p.c.type, p.c.rows}.fits(bias, alignment)) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  ++libraries.biasedProducts;
  enqueue(stream, [=] { p.run(a, b, d, alignment, bias); });
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace
}  // namespace fake_gpu

const wick::gpu::CublasLt* wick::gpu::cublasLt() {
  using namespace fake_gpu;
  static const CublasLt functions{
      [](cublasLtMatrixLayout_t* layout, cudaDataType type, uint64_t rows, uint64_t columns, int64_t leading) {
        return createLt(layout, {{0, type}, {1, rows}, {2, columns}, {3, leading}});
      },
      destroyLt,
      [](cublasLtMatmulDesc_t* product, cublasComputeType_t compute, cudaDataType scaleType) {
        return scaleType == CUDA_R_32F ? createLt(product, {{kLtCompute, compute}}) : CUBLAS_STATUS_NOT_SUPPORTED;
      },
      destroyLt,
      setLtAttribute<CUBLASLT_MATMUL_DESC_BIAS_POINTER>,
      [](cublasLtMatmulPreference_t* preference) { return createLt(preference, {}); },
      destroyLt,
      setLtAttribute<CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES>,
      suggestLt,
      multiplyLt};
  return &functions;
}

const wick::gpu::Cublas& wick::gpu::cublas() {
  static const Cublas functions{[](cublasHandle_t* handle) {
                                  *handle = new cublasContext;
                                  return CUBLAS_STATUS_SUCCESS;
                                },
                                [](cublasHandle_t handle, cudaStream_t stream) {
                                  *handle = {stream};
                                  return fake_gpu::isCurrent(stream) ? CUBLAS_STATUS_SUCCESS
                                                                     : CUBLAS_STATUS_INVALID_VALUE;
                                },
                                [](cublasHandle_t handle, void* workspace, size_t bytes) {
                                  handle->hasWorkspace = reinterpret_cast<uintptr_t>(workspace) % 256 == 0 &&
                                                         fake_gpu::isOnDevice(workspace, bytes);
                                  return handle->hasWorkspace ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
                                },
                                [](cublasHandle_t /*handle*/, cublasMath_t /*mode*/) { return CUBLAS_STATUS_SUCCESS; },
                                [](cublasStatus_t /*status*/) { return "the fake GPU refuses these arguments"; },
                                fake_gpu::stridedBatched,
                                fake_gpu::pointerBatched};
  return functions;
}
