#pragma once

#include "core/matrix_product.h"

namespace wick {

/// Held around every call into OpenBLAS. It keeps OpenBLAS on the calling thread, and admits no more callers at once
/// than that build and the free address space allow. It throws if there is no room for even one.
class BlasTicket {
 public:
  BlasTicket();
  BlasTicket(const BlasTicket&) = delete;
  BlasTicket& operator=(const BlasTicket&) = delete;
  ~BlasTicket();

 private:
  int openMPThreads_ = 0;  ///< the setting to put back, if any
};

/// Whether its kernel is one for narrower vectors than ours, as on a processor that is newer than OpenBLAS.
bool blasHasNarrowerVectors();

/// For `fork`: takes every ticket, and gives them back.
void lockBlas();
void unlockBlas();

/// Row-major c = scale * a · b, plus c if `accumulate`. No size is 0, and sizes and strides fit an int.
template <class T>
void blasMultiply(int64_t rows, int64_t columns, int64_t depth, T scale, const T* a, MatrixStrides aStrides, const T* b,
                  MatrixStrides bStrides, bool accumulate, T* c, int64_t cRowStride);

}  // namespace wick
