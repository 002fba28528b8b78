#pragma once

#include "core/allocator.h"
#include "core/thread_pool.h"
#include "portable/portable_backend.h"

namespace wick {

/// Each family of methods is defined in the file of its name.
class CpuBackend final : public PortableBackend<CpuBackend> {
 public:
  static constexpr bool kManyThreads = false;

  template <class Functor>
  static void launch(int64_t count, int64_t cost, const Functor& functor) {
    parallelFor(count, grainFor(cost), [&](int64_t begin, int64_t end) {
      const Functor own = functor;  // a local copy cannot alias what it writes
      for (int64_t i = begin; i < end; ++i) own(i);
    });
  }

  template <class T>
  static T* pointer(const Tensor& tensor) {
    return addressOf<T>(tensor);
  }

  CachingAllocator& allocator() override { return hostAllocator(); }
  Storage* allocate(size_t bytes) override { return hostAllocator().allocate(bytes); }
  void synchronize() override {}
  void upload(const Tensor& to, const void* from) override;
  void download(void* to, const Tensor& from) override;

  bool takesLists() const override { return true; }
  void updateAll(std::span<const ListedUpdate> updates, const Constants* onDevice) override;
  void zeroAll(std::span<const Tensor* const> tensors) override;

  void copy(const Tensor& to, const Tensor& from) override;
  void fill(const Tensor& to, double value) override;
  void map(Formula formula, Operands operands, const Constants& constants) override;
  void random(const Tensor& to, const RandomDraw& draw) override;

  void sum(const Tensor& to, const SumTerms& terms, Extent extent) override;
  bool softmax(const Tensor& to, const Tensor& from, bool logarithm) override;
  bool softmaxBackward(const Tensor& to, const Tensor& gradOutput, const Tensor& output, bool logarithm) override;

  void checkIndices(const Tensor& indices, IndexRange range) override;
  void gather(const Tensor& to, const Tensor& from, int64_t dim, const Tensor& indices) override;
  void scatterAdd(const Tensor& to, int64_t dim, const Tensor& indices, const Tensor& from, double scale) override;

  void multiply(const MatrixProduct& product) override;

  bool unroll(const Unrolling& unrolling) override;
  bool attend(const AttentionProblem& problem) override;
  bool sumPlanes(const Tensor& sums, const PlaneTerms& terms) override;
  bool normalizeRows(const Tensor& y, const RowNormalization& rows, const Tensor& bias) override;
  bool normalizeRowsBackward(const Tensor& dx, const Tensor& sums, const Tensor& dy,
                             const RowNormalization& rows) override;
  bool multiplyBackward(const Tensor& gradInput, const Tensor& gradWeight, const Tensor& input,
                        const Tensor& gradOutput, const Tensor& weight, double scale) override;
  bool convolve(const ConvolutionProblem& problem) override;
  bool depthwise(WindowPass pass, const Tensor& images, const Tensor& filters, const Tensor& results,
                 const WindowGeometry& geometry) override;

  void convolution(const Tensor& output, const Tensor& input, const Tensor& weight, const Tensor& bias,
                   const WindowGeometry& geometry) override;
  void convolutionBackwardData(const Tensor& gradInput, const Tensor& gradOutput, const Tensor& weight,
                               const WindowGeometry& geometry) override;
  void convolutionBackwardFilter(const Tensor& gradWeight, const Tensor& input, const Tensor& gradOutput,
                                 const WindowGeometry& geometry, double scale) override;

  void maxPool(const Tensor& output, const Tensor& choices, const Tensor& input,
               const WindowGeometry& geometry) override;
  void maxPoolBackward(const Tensor& gradInput, const Tensor& gradOutput, const Tensor& choices,
                       const WindowGeometry& geometry) override;

  kernels::LocallyConnectedWorkspace localWorkspace(const WindowGeometry& geometry, DType dtype) override;
  void local(const Tensor& output, const Tensor& input, const Tensor& weight, const WindowGeometry& geometry) override;
  void localBackwardData(const Tensor& gradInput, const Tensor& gradOutput, const Tensor& weight,
                         const WindowGeometry& geometry) override;
  void localBackwardFilter(const Tensor& gradWeight, const Tensor& input, const Tensor& gradOutput,
                           const WindowGeometry& geometry, double scale) override;
};

}  // namespace wick
