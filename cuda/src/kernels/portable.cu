// The kernels that the back ends share: random numbers, reductions and the class loss.
#include "kernels/launch.h"

template class wick::PortableBackend<wick::gpu::GpuBackend>;
