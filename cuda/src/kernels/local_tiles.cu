// Images are batch-last here, so that the samples of a pixel lie side by side. An input that is not is copied once,
// since every window over a pixel reads it.
#include "kernels/local_tiles.h"

#include "core/layout.h"
#include "kernels/tiled_product.h"
#include "kernels/window_taps.h"

namespace wick::gpu {
namespace {

/// The offset of the first sample of element `k` of the patch at `place`, or -1 in the padding.
WICK_DEVICE int64_t offsetInPatch(const WindowGeometry& g, const Point& place, int64_t k) {
  const int64_t strides[] = {g.image[1] * g.image[2], g.image[2], 1};
  const int64_t pixel = pixelUnder(g, place, Point(takeDigit(k, g.taps()), g.size), strides);
  return pixel < 0 ? -1 : (pixel * g.inPlanes + k) * g.batch;
}

/// At each place: (out, patch) · (patch, batch).
template <class T>
struct LocalForward {
  using C = ComputeType<T>;

  struct Instance {
    WICK_DEVICE int64_t rowOffset(int64_t plane) const { return plane * depth; }
    WICK_DEVICE int64_t columnOffset(int64_t sample) const { return sample; }
    WICK_DEVICE void depthOffsets(int64_t k, int64_t& inA, int64_t& inB) const {
      inA = k;
      inB = offsetInPatch(g, place, k);
    }
    WICK_DEVICE void store(int64_t plane, int64_t sample, C value) const {
      result[plane * g.batch + sample] = roundTo<T>(value);
    }

    const WindowGeometry& g;
    Point place;
    int64_t depth;
    const C* a;
    const T* b;
    T* result;
  };

  WICK_DEVICE Instance instance(int64_t place) const {
    return {g,
            Point(place, g.places),
            g.patchSize(),
            weight + place * g.outPlanes * g.patchSize(),
            input,
            output + place * g.outPlanes * g.batch};
  }

  WindowGeometry g;
  T* output;
  const T* input;
  const C* weight;
};

/// At each pixel: (in, windows × out) · (windows × out, batch), over the windows that cover it.
template <class T>
struct LocalBackwardData {
  using C = ComputeType<T>;

  struct Instance {
    WICK_DEVICE int64_t rowOffset(int64_t plane) const { return plane * g.taps(); }
    WICK_DEVICE int64_t columnOffset(int64_t sample) const { return sample; }
    WICK_DEVICE void depthOffsets(int64_t k, int64_t& inA, int64_t& inB) const {
      const int64_t plane = takeDigit(k, g.outPlanes);
      const int64_t x = cover.first[2] + takeDigit(k, cover.countAlong(2));
      const int64_t y = cover.first[1] + k;
      const int64_t tapX = cover.tapAt(g, 2, x);
      const int64_t tapY = cover.tapAt(g, 1, y);
      if (tapX < 0 || tapY < 0) return;
      const int64_t filter = (y * g.places[2] + x) * g.outPlanes + plane;
      inA = filter * g.patchSize() + tapY * g.size[2] + tapX;
      inB = filter * g.batch;
    }
    WICK_DEVICE void store(int64_t plane, int64_t sample, C value) const {
      result[plane * g.batch + sample] = roundTo<T>(value);
    }

    const WindowGeometry& g;
    Cover cover;
    int64_t depth;
    const C* a;
    const T* b;
    T* result;
  };

  WICK_DEVICE Instance instance(int64_t pixel) const {
    const Cover cover(g, pixel);
    return {g,      cover,      cover.countAlong(1) * cover.countAlong(2) * g.outPlanes,
            weight, gradOutput, gradInput + pixel * g.inPlanes * g.batch};
  }

  WindowGeometry g;
  T* gradInput;
  const T* gradOutput;
  const C* weight;
};

/// At each place: (out, batch) · (batch, patch).
template <class T>
struct LocalBackwardFilter {
  using C = ComputeType<T>;

  struct Instance {
    WICK_DEVICE int64_t rowOffset(int64_t plane) const { return plane * depth; }
    WICK_DEVICE int64_t columnOffset(int64_t k) const { return offsetInPatch(g, place, k); }
    WICK_DEVICE void depthOffsets(int64_t sample, int64_t& inA, int64_t& inB) const { inA = inB = sample; }
    WICK_DEVICE void store(int64_t plane, int64_t k, C value) const {
      result[plane * g.patchSize() + k] += scale * value;
    }

    const WindowGeometry& g;
    Point place;
    int64_t depth;
    const T* a;
    const T* b;
    C* result;
    C scale;
  };

  WICK_DEVICE Instance instance(int64_t place) const {
    return {g,       Point(place, g.places),
            g.batch, gradOutput + place * g.outPlanes * g.batch,
            input,   gradWeight + place * g.outPlanes * g.patchSize(),
            scale};
  }

  WindowGeometry g;
  C* gradWeight;
  const T* input;
  const T* gradOutput;
  C scale;
};

ProductTiling localTiling(const WindowGeometry& g, WindowPass pass) {
  if (pass == WindowPass::BackwardData) {
    int64_t mostWindows = 1;
    for (int d = 0; d < WindowGeometry::kRank; ++d)
      mostWindows *= std::min(g.places[d], (g.size[d] - 1) * g.dilation[d] / g.stride[d] + 1);
    return {g.pixels(), g.inPlanes, g.batch, mostWindows * g.outPlanes};
  }
  const bool forward = pass == WindowPass::Forward;
  ProductTiling tiling(g.placeCount(), g.outPlanes, forward ? g.batch : g.patchSize(),
                       forward ? g.patchSize() : g.batch);
  tiling.aRunsInDepth = true;
  tiling.bRunsInDepth = !forward;
  return tiling;
}

}  // namespace

kernels::LocallyConnectedWorkspace localWorkspaceInTiles(const WindowGeometry& g, DType dtype) {
  const auto bytesFor = [&](WindowPass pass, int64_t copied) {
    return static_cast<size_t>(localTiling(g, pass).partialSums() + copied) * elementSize(dtype);
  };
  const int64_t input = g.pixels() * g.inPlanes * g.batch;
  return {bytesFor(WindowPass::Forward, input), bytesFor(WindowPass::BackwardData, 0),
          bytesFor(WindowPass::BackwardFilter, input)};
}

void localInTiles(const GpuBackend& gpu, const Tensor& output, const Tensor& input, const Tensor& weight,
                  const WindowGeometry& g) {
  const Tensor images = inOrder(input, batchLastOrder());
  withActivationType(output.dtype(), [&]<class T>(T) {
    multiplyInTiles(
        gpu, output.device(), localTiling(g, WindowPass::Forward),
        LocalForward<T>{g, gpu.pointer<T>(output), gpu.pointer<T>(images), gpu.pointer<ComputeType<T>>(weight)});
  });
}

void localBackwardDataInTiles(const GpuBackend& gpu, const Tensor& gradInput, const Tensor& gradOutput,
                              const Tensor& weight, const WindowGeometry& g) {
  withActivationType(gradInput.dtype(), [&]<class T>(T) {
    multiplyInTiles(gpu, gradInput.device(), localTiling(g, WindowPass::BackwardData),
                    LocalBackwardData<T>{g, gpu.pointer<T>(gradInput), gpu.pointer<T>(gradOutput),
                                         gpu.pointer<ComputeType<T>>(weight)});
  });
}

void localBackwardFilterInTiles(const GpuBackend& gpu, const Tensor& gradWeight, const Tensor& input,
                                const Tensor& gradOutput, const WindowGeometry& g, double scale) {
  const Tensor images = inOrder(input, batchLastOrder());
  withActivationType(input.dtype(), [&]<class T>(T) {
    multiplyInTiles(gpu, input.device(), localTiling(g, WindowPass::BackwardFilter),
                    LocalBackwardFilter<T>{g, gpu.pointer<ComputeType<T>>(gradWeight), gpu.pointer<T>(images),
                                           gpu.pointer<T>(gradOutput), static_cast<ComputeType<T>>(scale)});
  });
}

}  // namespace wick::gpu
