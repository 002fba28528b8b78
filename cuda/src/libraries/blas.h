#pragma once

#include "core/matrix_product.h"
#include "runtime/stream.h"

#include <cublas_v2.h>

namespace wick::gpu {

/// What NVIDIA recommends for Hopper, and more than for earlier GPUs.
constexpr uint64_t kBlasWorkspace = uint64_t{32} << 20;

/// Whether setAllowTF32 is on.
bool allowsTF32();

/// Throws unless the call succeeded.
void checkBlas(cublasStatus_t status, const char* call);
cudaDataType blasTypeOf(DType dtype);
cublasComputeType_t computeTypeOf(DType dtype);

/// The stream's own handle, which is made at its first use. This makes the stream's device the current one.
cublasHandle_t blasHandleOf(const Stream& stream);

/// The matrices of a product with a row-major c, in cuBLAS's terms. cuBLAS is column-major, so it is given cᵀ = bᵀ ·
/// aᵀ.
class Gemm {
 public:
  /// Throws if a size or a stride does not fit an int.
  Gemm(cublasHandle_t handle, const MatrixProduct& product);

  /// `count` products whose operands are `step` elements apart.
  void strided(const char* a, const char* b, char* c, ProductBatch::Offset step, int64_t count) const;
  /// `count` products whose operands are listed in device memory.
  void listed(const void* const* a, const void* const* b, void* const* c, int64_t count) const;

  /// Tensor cores read 16 bytes at a time, and cuBLAS cannot see how listed operands are aligned.
  bool needsAlignedList() const;

 private:
  struct Operand {
    Operand(MatrixStrides strides, int64_t rows, int64_t columns, DType dtype);

    cublasOperation_t operation;
    int leading;
    cudaDataType type;
    int64_t width;
  };

  const void* alpha() const { return wide_ ? static_cast<const void*>(doubles_.data()) : floats_.data(); }
  const void* beta() const { return wide_ ? static_cast<const void*>(&doubles_[1]) : &floats_[1]; }

  cublasHandle_t handle_;
  int rows_;
  int columns_;
  int depth_;
  Operand a_;
  Operand b_;
  Operand c_;
  bool wide_;
  cublasComputeType_t compute_;
  std::array<double, 2> doubles_;  ///< alpha and beta
  std::array<float, 2> floats_;
};

}  // namespace wick::gpu
