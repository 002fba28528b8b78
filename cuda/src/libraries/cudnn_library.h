// cuDNN's functions. WICK_CUDNN says whether this build has its headers.
#pragma once

#include <string>

#if !defined(WICK_WITHOUT_CUDNN) && __has_include(<cudnn.h>)
#include <cudnn.h>
#endif

#if defined(CUDNN_VERSION) && CUDNN_VERSION >= 90800
#define WICK_CUDNN 1
#else
#define WICK_CUDNN 0
#endif

#if WICK_CUDNN
#define WICK_CUDNN_FUNCTIONS(X)    \
  X(cudnnGetVersion)               \
  X(cudnnGetCudartVersion)         \
  X(cudnnGetErrorString)           \
  X(cudnnGetLastErrorString)       \
  X(cudnnCreate)                   \
  X(cudnnSetStream)                \
  X(cudnnBackendCreateDescriptor)  \
  X(cudnnBackendDestroyDescriptor) \
  X(cudnnBackendSetAttribute)      \
  X(cudnnBackendGetAttribute)      \
  X(cudnnBackendFinalize)          \
  X(cudnnBackendExecute)           \
  X(cudnnCreateTensorDescriptor)   \
  X(cudnnDestroyTensorDescriptor)  \
  X(cudnnSetTensorNdDescriptor)    \
  X(cudnnCreateDropoutDescriptor)  \
  X(cudnnDestroyDropoutDescriptor) \
  X(cudnnSetDropoutDescriptor)     \
  X(cudnnCreateRNNDescriptor)      \
  X(cudnnDestroyRNNDescriptor)     \
  X(cudnnSetRNNDescriptor_v8)      \
  X(cudnnCreateRNNDataDescriptor)  \
  X(cudnnDestroyRNNDataDescriptor) \
  X(cudnnSetRNNDataDescriptor)     \
  X(cudnnGetRNNWeightSpaceSize)    \
  X(cudnnGetRNNWeightParams)       \
  X(cudnnGetRNNTempSpaceSizes)     \
  X(cudnnRNNForward)               \
  X(cudnnRNNBackwardData_v8)       \
  X(cudnnRNNBackwardWeights_v8)
#else
#define WICK_CUDNN_FUNCTIONS(X)
#endif

namespace wick::gpu {

struct Cudnn {
  std::string problem;  ///< why it cannot be used, or empty
  size_t version = 0;   ///< 91900 for 9.19.0

#define WICK_MEMBER(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
  WICK_CUDNN_FUNCTIONS(WICK_MEMBER)
#undef WICK_MEMBER

#if WICK_CUDNN
  /// Throws unless the call succeeded, with cuDNN's own account of why.
  void check(cudnnStatus_t status, const char* call) const;
#endif
};

/// Looks where the system's loader does, and then where the build found cuDNN.
Cudnn openCudnn();

/// The process's, which is opened at the first call. The fake GPU defines its own.
const Cudnn& cudnn();

}  // namespace wick::gpu
