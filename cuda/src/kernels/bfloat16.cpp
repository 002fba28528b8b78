#include "kernels/gpu_backend.h"

#include <wick/tensor/runtime.h>

namespace wick::gpu {

bool GpuBackend::takesBFloat16(Kernel kernel) const {
  switch (kernel) {
    case Kernel::Product:
    case Kernel::Convolution:
    case Kernel::Attention: return true;
    // Those above are NVIDIA's libraries, and those below are our own kernels.
    case Kernel::MaxPool:
    case Kernel::LocallyConnected:
    case Kernel::Softmax:
    case Kernel::Sum:
    case Kernel::PlaneNormalization:
    case Kernel::RowNormalization:
    case Kernel::ClassLoss: return experimentalGpuPaths();
  }
  return false;
}

}  // namespace wick::gpu
