#pragma once

#include "portable/portable_backend.h"
#include "runtime/stream.h"

namespace wick::gpu {

/// One GPU. Each family of methods is defined in the file of its name, and `launch` in launch.h.
class GpuBackend final : public PortableBackend<GpuBackend> {
 public:
  static constexpr bool kManyThreads = true;

  explicit GpuBackend(int device);

  Stream& stream() const { return Stream::on(device_); }

  template <class Functor>
  void launch(int64_t count, int64_t cost, const Functor& functor) const;
  /// Calls `functor(group, phase, lane)` for each of its `lanes`. A phase starts when its group has ended the last one.
  template <class Functor>
  void launchInPhases(int64_t groups, int64_t phases, const Functor& functor) const;
  static constexpr int kMostLanes = 1024;

  /// For work that is about to be queued on this thread's stream.
  template <class T = char>
  T* pointer(const Tensor& tensor) const {
    if (tensor.defined()) stream().use(TensorAccess::storage(tensor));
    return addressOf<T>(tensor);
  }

  CachingAllocator& allocator() override { return *allocator_; }
  Storage* allocate(size_t bytes) override;
  void synchronize() override { stream().synchronize(); }
  void upload(const Tensor& to, const void* from) override;
  void download(void* to, const Tensor& from) override;
  std::unique_ptr<DeviceGraph> beginGraph(detail::Recording& recording) override;

  bool takesLists() const override;
  void updateAll(std::span<const ListedUpdate> updates, const Constants* onDevice) override;
  void zeroAll(std::span<const Tensor* const> tensors) override;
  void copyAll(std::span<const Tensor> to, std::span<const Tensor> from) override;
  bool clipAll(const Tensor& norm, std::span<const Tensor* const> tensors, double maxNorm) override;

  void copy(const Tensor& to, const Tensor& from) override;
  void fill(const Tensor& to, double value) override;
  void map(Formula formula, Operands operands, const Constants& constants) override;
  bool mapBFloat16(Formula formula, Operands operands, const Constants& constants) override;

  bool takesBFloat16(Kernel kernel) const override;

  bool softmax(const Tensor& to, const Tensor& from, bool logarithm) override;
  bool softmaxBackward(const Tensor& to, const Tensor& gradOutput, const Tensor& output, bool logarithm) override;
  bool softmaxLoss(const SoftmaxLossProblem& problem) override;

  void sum(const Tensor& to, const SumTerms& terms, Extent extent) override;
  bool addSum(const Tensor& to, const SumTerms& terms, Extent extent, double scale) override;
  bool multiplyBackward(const Tensor& gradInput, const Tensor& gradWeight, const Tensor& input,
                        const Tensor& gradOutput, const Tensor& weight, double scale) override;

  bool normalizePlanes(const Tensor& y, const kernels::PlaneNormalization& planes) override;
  bool normalizePlanesBackward(const kernels::PlaneGradients& gradients, const kernels::AffineGradients& parameters,
                               const Tensor& dy, const kernels::PlaneNormalization& planes,
                               const Tensor& clampedSum) override;
  bool normalizeRows(const Tensor& y, const RowNormalization& rows, const Tensor& bias) override;
  bool normalizeRowsBackwardInto(const Tensor& dx, const kernels::AffineGradients& parameters, const Tensor& dy,
                                 const RowNormalization& rows) override;

  void checkIndices(const Tensor& indices, IndexRange range) override;
  void gather(const Tensor& to, const Tensor& from, int64_t dim, const Tensor& indices) override;
  void scatterAdd(const Tensor& to, int64_t dim, const Tensor& indices, const Tensor& from, double scale) override;

  void multiply(const MatrixProduct& product) override;
  bool unroll(const Unrolling& unrolling) override;
  bool recur(RecurrenceProblem& problem) override;
  bool attend(const AttentionProblem& problem) override;
  bool convolve(const ConvolutionProblem& problem) override;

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

 private:
  int device_;
  CachingAllocator* allocator_;
  std::atomic<bool> hasCode_ = false;
};

/// Throws if this build has no kernels that the device can run.
void requireCodeFor(int device);

/// The most that a window's patches, or the terms of a summed product, take at a time. Tests make it smaller.
inline int64_t workspaceBytes = int64_t{128} << 20;

}  // namespace wick::gpu

extern template class wick::PortableBackend<wick::gpu::GpuBackend>;
