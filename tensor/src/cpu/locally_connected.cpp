// Locally connected layers: one small product at each place, so that a pass reads each weight once and in order.
//
// The fast path runs vectors along the batch, and reads patches in place. With too few samples to fill half a
// vector, the general path copies each patch out of row-major images and runs along it.
#include "core/layout.h"
#include "cpu/cpu_backend.h"
#include "cpu/patches.h"
#include "cpu/pieces.h"
#include "cpu/tiled_product.h"
#include "cpu/transpose.h"
#include "cpu/tuning.h"

namespace wick {
namespace {

/// How a pass is divided, and where its patches are.
struct Plan {
  Plan(const WindowGeometry& g, DType dtype)
      : alongBatch(2 * g.batch > tileWidths(dtype).vector),
        order(alongBatch ? batchLastOrder() : Shape{0, 1, 2, 3}),
        rowLength(g.dilation[2] == 1 ? g.size[2] : 1),
        patchSize(g.patchSize()),
        filterSize(g.outPlanes * patchSize),
        resultSize(g.outPlanes * g.batch),
        parts(partsFor(g.placeCount(),
                       grainFor(filterSize * std::max(g.batch, kSamplesToHideWeights), kMultiplyAddsPerPart))),
        patchBuffer(alongBatch ? 0 : g.batch * patchSize + resultSize),
        filterBuffer(alongBatch ? filterSize : patchBuffer) {}

  /// The weights of a place, or nothing past the last.
  template <class T>
  std::span<const T> filtersAt(const Tensor& weight, int64_t place) const {
    if (place >= weight.sizes()[0] * weight.sizes()[1]) return {};
    return {addressOf<T>(weight) + place * filterSize, static_cast<size_t>(filterSize)};
  }

  bool alongBatch;
  Shape order;        ///< of the padded images
  int64_t rowLength;  ///< the elements of a patch that lie side by side in row-major images
  int64_t patchSize;
  int64_t filterSize;  ///< the weights of one place
  int64_t resultSize;  ///< the outputs of one place
  int parts;
  int64_t patchBuffer;   ///< elements that each part needs on the way forward and back to the data
  int64_t filterBuffer;  ///< and back to the filters
};

/// Padded images, with the offsets of their places and of a patch's elements or, on the general path, its rows.
struct PlacedPatches {
  PlacedPatches(Tensor padded, const WindowGeometry& g, const Plan& plan)
      : images(std::move(padded)),
        tables(g.placeCount() + g.patchSize()),
        elements(tables.data() + g.placeCount()),
        rowLength(plan.rowLength) {
    const ImageStrides strides(images.strides());
    placeOffsets(g, strides, 0, g.placeCount(), tables.data());
    patchOffsets(g, strides, PatchOrder::PlanesFirst, elements);
    for (int64_t i = 0; !plan.alongBatch && i < plan.patchSize / rowLength; ++i) elements[i] = elements[i * rowLength];
  }

  template <class T>
  T* at(int64_t place) const {
    return addressOf<T>(images) + tables[place];
  }

  /// Calls `move` between the elements [first, first + count) of each sample's patch and `buffer` (batch, count).
  template <class T>
  void forSamples(void (*move)(const Pieces<T>&), int64_t place, int64_t first, int64_t count, T* buffer) const {
    for (int64_t sample = 0; sample < images.sizes()[0]; ++sample) {
      move({count / rowLength, rowLength, at<T>(place) + sample * images.strides()[0], elements + first / rowLength,
            buffer + sample * count, rowLength});
    }
  }

  Tensor images;
  Scratch<int64_t> tables;
  int64_t* elements;
  int64_t rowLength;
};

}  // namespace

kernels::LocallyConnectedWorkspace CpuBackend::localWorkspace(const WindowGeometry& g, DType dtype) {
  const Plan plan(g, dtype);
  const size_t tables = (g.placeCount() + plan.patchSize) * sizeof(int64_t);
  const int64_t images = paddedSizes({g.batch, g.inPlanes, g.image[1], g.image[2]}, g).nElement();
  const auto bytes = [&](int64_t elements) { return tables + elements * elementSize(dtype); };
  return {bytes(images + plan.parts * plan.patchBuffer),
          bytes((g.isPadded() || !plan.alongBatch ? images : 0) + plan.parts * plan.patchBuffer),
          bytes(images + plan.parts * plan.filterBuffer)};
}

void CpuBackend::local(const Tensor& output, const Tensor& input, const Tensor& weight, const WindowGeometry& g) {
  const Plan plan(g, weight.dtype());
  const PlacedPatches patches(padded(input, g, plan.order), g, plan);
  withFloatType(output.dtype(), [&]<class T>(T) {
    const Scratch<T> buffers(plan.parts * plan.patchBuffer);
    parallelParts(plan.parts, g.placeCount(), [&](int part, int64_t begin, int64_t end) {
      for (int64_t place = begin; place < end; ++place) {
        const T* filters = addressOf<T>(weight) + place * plan.filterSize;
        T* y = addressOf<T>(output) + place * plan.resultSize;
        if (plan.alongBatch) {
          TiledProduct<T> product{
              g.outPlanes, g.batch, plan.patchSize, filters, plan.patchSize, 1, patches.at<T>(place), patches.elements,
              1,           y,       g.batch};
          product.upcoming[0] = plan.filtersAt<T>(weight, place + 1);
          run(product);
          continue;
        }
        T* patch = &buffers[part * plan.patchBuffer];
        patches.forSamples<T>(gatherPieces, place, 0, plan.patchSize, patch);
        T* bySample = patch + g.batch * plan.patchSize;
        run(TiledProduct<T>{g.batch, g.outPlanes, plan.patchSize, patch, plan.patchSize, 1, filters, 1, plan.patchSize,
                            bySample, g.outPlanes});
        transpose(Transposition<T>{g.batch, g.outPlanes, bySample, g.outPlanes, y, g.batch});
      }
    });
  });
}

void CpuBackend::localBackwardData(const Tensor& gradInput, const Tensor& gradOutput, const Tensor& weight,
                                   const WindowGeometry& g) {
  const Plan plan(g, weight.dtype());
  const PlacedPatches sums(paddedGradient(gradInput, g, plan.order), g, plan);
  withFloatType(gradInput.dtype(), [&]<class T>(T) {
    const Scratch<T> buffers(plan.parts * plan.patchBuffer);
    // The patches of different places overlap, but those of different planes do not.
    const auto parts = static_cast<int>(std::min<int64_t>(plan.parts, g.inPlanes));
    parallelParts(parts, g.inPlanes, [&](int part, int64_t begin, int64_t end) {
      const int64_t count = (end - begin) * g.taps();
      const int64_t* elements = sums.elements + begin * g.taps();
      for (int64_t place = 0; place < g.placeCount(); ++place) {
        const T* filters = addressOf<T>(weight) + place * plan.filterSize + begin * g.taps();
        const T* dy = addressOf<T>(gradOutput) + place * plan.resultSize;
        T* dx = sums.at<T>(place);
        if (plan.alongBatch) {
          TiledProduct<T> product{count, g.batch, g.outPlanes, filters, 1,        plan.patchSize,
                                  dy,    g.batch, 1,           dx,      elements, true};
          product.upcoming[0] = plan.filtersAt<T>(weight, place + 1);
          run(product);
          continue;
        }
        T* patch = &buffers[part * plan.patchBuffer];
        TiledProduct<T> product{g.batch, count, g.outPlanes, dy, 1, g.batch, filters, plan.patchSize, 1, patch, count};
        if (parts == 1) product.upcoming[0] = plan.filtersAt<T>(weight, place + 1);
        run(product);
        sums.forSamples<T>(scatterAddPieces, place, begin * g.taps(), count, patch);
      }
    });
  });
  gradInput.copy(interiorOf(sums.images, g));
}

void CpuBackend::localBackwardFilter(const Tensor& gradWeight, const Tensor& input, const Tensor& gradOutput,
                                     const WindowGeometry& g, double scale) {
  const Plan plan(g, input.dtype());
  const PlacedPatches patches(padded(input, g, plan.order), g, plan);
  withFloatType(gradWeight.dtype(), [&]<class T>(T) {
    const Scratch<T> buffers(plan.parts * plan.filterBuffer);
    parallelParts(plan.parts, g.placeCount(), [&](int part, int64_t begin, int64_t end) {
      T* buffer = &buffers[part * plan.filterBuffer];
      for (int64_t place = begin; place < end; ++place) {
        T* dw = addressOf<T>(gradWeight) + place * plan.filterSize;
        const T* dy = addressOf<T>(gradOutput) + place * plan.resultSize;
        if (plan.alongBatch) {
          // The batch is the depth here, so vectors run along the output planes and the result comes out transposed.
          TiledProduct<T> product{
              plan.patchSize, g.outPlanes, g.batch, patches.at<T>(place), patches.elements, 1, dy, 1, g.batch,
              buffer,         g.outPlanes, false,   static_cast<T>(scale)};
          product.upcoming[0] = plan.filtersAt<T>(gradWeight, place);
          run(product);
          transpose(Transposition<T>{plan.patchSize, g.outPlanes, buffer, g.outPlanes, dw, plan.patchSize, true});
          continue;
        }
        patches.forSamples<T>(gatherPieces, place, 0, plan.patchSize, buffer);
        TiledProduct<T> product{
            g.outPlanes, plan.patchSize,       g.batch, dy, g.batch, 1, buffer, plan.patchSize, 1, dw, plan.patchSize,
            true,        static_cast<T>(scale)};
        product.upcoming[0] = plan.filtersAt<T>(gradWeight, place + 1);
        run(product);
      }
    });
  });
}

}  // namespace wick
