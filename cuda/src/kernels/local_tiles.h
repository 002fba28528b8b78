// Locally connected layers as tiled products, which read the images where they lie. Arguments are as in Backend.
#pragma once

#include "kernels/gpu_backend.h"

namespace wick::gpu {

kernels::LocallyConnectedWorkspace localWorkspaceInTiles(const WindowGeometry& g, DType dtype);
void localInTiles(const GpuBackend& gpu, const Tensor& output, const Tensor& input, const Tensor& weight,
                  const WindowGeometry& g);
void localBackwardDataInTiles(const GpuBackend& gpu, const Tensor& gradInput, const Tensor& gradOutput,
                              const Tensor& weight, const WindowGeometry& g);
void localBackwardFilterInTiles(const GpuBackend& gpu, const Tensor& gradWeight, const Tensor& input,
                                const Tensor& gradOutput, const WindowGeometry& g, double scale);

}  // namespace wick::gpu
