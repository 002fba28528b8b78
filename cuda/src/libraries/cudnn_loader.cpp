#include "libraries/cudnn_library.h"

namespace wick::gpu {

const Cudnn& cudnn() {
  static const auto* const library = new Cudnn(openCudnn());
  return *library;
}

}  // namespace wick::gpu
