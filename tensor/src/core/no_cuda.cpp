// Takes the place of cuda/ in a build without it.
#include "core/backend.h"

#include <wick/tensor/gpu_libraries.h>
#include <wick/tensor/runtime.h>

namespace wick {

Backend& cudaBackend(int index) {
  fail("cannot use ", Device::cuda(index), ": wick was not compiled with GPU support. Build it with -DWICK_CUDA=ON.");
}

int cudaDeviceCount() { return 0; }

void setAllowTF32(bool /*allow*/) {}

void setAllowFastestAlgorithms(bool /*allow*/) {}

std::string cudnnDescription() { return "none: wick was not compiled with GPU support"; }

}  // namespace wick
