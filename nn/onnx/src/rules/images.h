// What the rules for frames, images and volumes have in common.
#pragma once

#include "rules.h"

namespace wick::nn::onnx {

/// Images of `rank` dimensions as ONNX takes them, (batch, planes, image...). Frames are images of one dimension.
inline Name asImages(const Step& s, const Wire& x, int64_t rank) {
  const Name batch = x.rank() == rank + 2 ? Name(x) : s.unsqueeze(x, {0});
  return rank == 1 ? s.permute(batch, {0, 2, 1}) : batch;
}

/// The way back, for the layer's result.
inline Name fromImages(const Step& s, const Name& images, int64_t rank) {
  const Name batch = rank == 1 ? s.permute(images, {0, 2, 1}) : images;
  return s.y.rank() == rank + 2 ? batch : s.squeeze(batch, 0);
}

inline Name onImages(const Step& s, int64_t rank, const std::function<Name(const Name&)>& operators) {
  return fromImages(s, operators(asImages(s, s.x, rank)), rank);
}

void addResamplingRules(Rules& rules);

}  // namespace wick::nn::onnx
