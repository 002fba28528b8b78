#pragma once

#include "import/stored_model.h"

#include <wick/nn/module.h>

namespace wick::nn {

/// The module, in evaluation mode. It takes the file's tensors for its own, and its gradients take no memory until
/// they are written to.
ModulePtr restore(StoredModel model);

}  // namespace wick::nn
