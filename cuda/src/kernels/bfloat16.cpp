#include "kernels/gpu_backend.h"

namespace wick::gpu {

bool GpuBackend::takesBFloat16(Kernel kernel) const {
  switch (kernel) {
    case Kernel::Product: return true;
    case Kernel::Convolution: return false;
    case Kernel::Depthwise: return false;
    case Kernel::Attention: return false;
    // Those above are NVIDIA's libraries, and those below are our own kernels.
    case Kernel::MaxPool: return false;
    case Kernel::Softmax: return false;
    case Kernel::Sum: return false;
    case Kernel::PlaneNormalization: return false;
    case Kernel::RowNormalization: return false;
    case Kernel::ClassLoss: return false;
  }
  return false;
}

}  // namespace wick::gpu
