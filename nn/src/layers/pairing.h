// How the parameter of CMul or CAdd pairs with the input.
#pragma once

#include "module/checks.h"

namespace wick::nn {

/// A view of a parameter, or of its gradient, that broadcasts to `x`.
inline Tensor shapedFor(const Tensor& parameter, const Tensor& x, bool expandFirst) {
  if (expandFirst && parameter.dim() == x.dim() && broadcastsTo(parameter.sizes(), x.sizes())) return parameter;
  Shape sample = x.sizes();
  if (x.dim() > 0) sample.erase(0);
  if (sample.nElement() == parameter.nElement()) return parameter.view(sample);
  if (broadcastsTo(parameter.sizes(), x.sizes())) return parameter;
  require(x.nElement() == parameter.nElement(), "the size ", parameter.sizes(),
          " must broadcast to the input, or have as many elements as it or as one of its samples, but the input's "
          "shape is ",
          x.sizes());
  return parameter.view(x.sizes());
}

}  // namespace wick::nn
