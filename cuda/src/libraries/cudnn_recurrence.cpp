#include "libraries/cudnn_recurrence.h"

#include "libraries/blas.h"
#include "libraries/cudnn_library.h"
#include "libraries/cudnn_plan.h"
#include "libraries/plan_cache.h"

#include <climits>

namespace wick::gpu {

#if WICK_CUDNN

namespace {

template <class T>
std::shared_ptr<T> created(cudnnStatus_t (*create)(T**), cudnnStatus_t (*destroy)(T*)) {
  T* made = nullptr;
  cudnn().check(create(&made), "creating a descriptor");
  return {made, destroy};
}

std::shared_ptr<cudnnTensorStruct> tensorDescriptor() {
  return created(cudnn().cudnnCreateTensorDescriptor, cudnn().cudnnDestroyTensorDescriptor);
}

std::shared_ptr<cudnnRNNDataStruct> sequenceDescriptor(int time, int batch, int size) {
  auto made = created(cudnn().cudnnCreateRNNDataDescriptor, cudnn().cudnnDestroyRNNDataDescriptor);
  const std::vector<int> lengths(batch, time);
  cudnn().check(
      cudnn().cudnnSetRNNDataDescriptor(made.get(), CUDNN_DATA_FLOAT, CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_UNPACKED, time,
                                        batch, size, lengths.data(), nullptr),
      "cudnnSetRNNDataDescriptor");
  return made;
}

}  // namespace

struct CudnnRecurrence::Described {
  /// Throws if cuDNN refuses the sizes.
  Described(cudnnHandle_t handle, const RecurrenceProblem& p, bool tf32)
      : handle(handle),
        gates(p.lstm ? 4 : 3),
        inputs(static_cast<int>(p.input.size(2))),
        units(static_cast<int>(p.weights.recurrent.size(1))),
        biased(p.weights.bias.defined()) {
    const Cudnn& c = cudnn();
    const auto time = static_cast<int>(p.input.size(0));
    const auto batch = static_cast<int>(p.input.size(1));
    c.check(c.cudnnSetDropoutDescriptor(noDropout.get(), handle, 0, nullptr, 0, 0), "cudnnSetDropoutDescriptor");
    c.check(c.cudnnSetRNNDescriptor_v8(rnn.get(), CUDNN_RNN_ALGO_STANDARD, p.lstm ? CUDNN_LSTM : CUDNN_GRU,
                                       biased ? CUDNN_RNN_DOUBLE_BIAS : CUDNN_RNN_NO_BIAS, CUDNN_UNIDIRECTIONAL,
                                       CUDNN_LINEAR_INPUT, CUDNN_DATA_FLOAT, CUDNN_DATA_FLOAT,
                                       tf32 ? CUDNN_DEFAULT_MATH : CUDNN_FMA_MATH, inputs, units, units, 1,
                                       noDropout.get(), CUDNN_RNN_PADDED_IO_ENABLED),
            "cudnnSetRNNDescriptor_v8");
    x = sequenceDescriptor(time, batch, inputs);
    y = sequenceDescriptor(time, batch, units);
    c.check(c.cudnnSetTensorNdDescriptor(state.get(), CUDNN_DATA_FLOAT, 3, std::array{1, batch, units}.data(),
                                         std::array{batch * units, units, 1}.data()),
            "cudnnSetTensorNdDescriptor");
    c.check(c.cudnnGetRNNWeightSpaceSize(handle, rnn.get(), &weightBytes), "cudnnGetRNNWeightSpaceSize");
    c.check(c.cudnnGetRNNTempSpaceSizes(handle, rnn.get(), CUDNN_FWD_MODE_TRAINING, x.get(), &workBytes, &reserveBytes),
            "cudnnGetRNNTempSpaceSizes");
    findWeights(deviceBytesLike(p.input, weightBytes));
  }

  static Tensor deviceBytesLike(const Tensor& model, size_t bytes) {
    return empty({std::max<int64_t>(static_cast<int64_t>(bytes), 1)}, DType::UInt8, model.device());
  }

  /// cuDNN places each gate by itself. They come in PyTorch's order, and side by side, which this checks.
  void findWeights(const Tensor& space) {
    const auto matrixShape = tensorDescriptor();
    const auto biasShape = tensorDescriptor();
    const float* first = addressOf<float>(space);
    for (int id = 0; id < 2 * gates; ++id) {
      void* matrix = nullptr;
      void* bias = nullptr;
      cudnn().check(cudnn().cudnnGetRNNWeightParams(handle, rnn.get(), 0, weightBytes, first, id, matrixShape.get(),
                                                    &matrix, biasShape.get(), &bias),
                    "cudnnGetRNNWeightParams");
      const auto place = [&](int64_t& offset, const void* found, int64_t gateSize) {
        const int64_t own = static_cast<const float*>(found) - first;
        if (id % gates == 0) offset = own;
        require(own == offset + id % gates * gateSize, "cuDNN's gates are not side by side");
      };
      place(offsets[id / gates], matrix, int64_t{units} * (id < gates ? inputs : units));
      if (biased) place(offsets[2 + id / gates], bias, units);
    }
  }

  cudnnHandle_t handle;
  int gates;
  int inputs;
  int units;
  bool biased;
  std::shared_ptr<cudnnDropoutStruct> noDropout =
      created(cudnn().cudnnCreateDropoutDescriptor, cudnn().cudnnDestroyDropoutDescriptor);
  std::shared_ptr<cudnnRNNStruct> rnn = created(cudnn().cudnnCreateRNNDescriptor, cudnn().cudnnDestroyRNNDescriptor);
  std::shared_ptr<cudnnTensorStruct> state = tensorDescriptor();
  std::shared_ptr<cudnnRNNDataStruct> x;
  std::shared_ptr<cudnnRNNDataStruct> y;
  size_t weightBytes = 0;
  size_t workBytes = 0;
  size_t reserveBytes = 0;
  std::array<int64_t, 4> offsets{};  ///< of the members of Weights
};

CudnnRecurrence::CudnnRecurrence(Stream& stream, const RecurrenceProblem& p) : stream_(&stream) {
  cudnnHandle_t handle = cudnnHandleOf(stream);
  const Shape& sizes = p.input.sizes();
  const int64_t units = p.weights.recurrent.size(1);
  if (handle == nullptr || sizes[0] * sizes[1] * std::max(sizes[2], 4 * units) > INT_MAX) return;
  const bool tf32 = allowsTF32();
  described_ = PlanCache<Described>::find(
      stream, {sizes[0], sizes[1], sizes[2], units, int64_t{p.lstm}, int64_t{p.weights.bias.defined()}, int64_t{tf32}},
      [&]() -> std::shared_ptr<const Described> {
        try {
          return std::make_shared<Described>(handle, p, tf32);
        } catch (const Error&) {
          return nullptr;
        }
      });
}

Tensor CudnnRecurrence::weightSpace() const {
  return empty({static_cast<int64_t>(described_->weightBytes + 3) / 4}, DType::Float32,
               Device::cuda(stream_->device()));
}

RecurrenceProblem::Weights CudnnRecurrence::partsOf(const Tensor& weightSpace) const {
  const Described& d = *described_;
  const int64_t rows = int64_t{d.gates} * d.units;
  const auto part = [&](int i, const Shape& sizes) {
    return i < 2 || d.biased ? weightSpace.narrow(0, d.offsets[i], sizes.nElement()).view(sizes) : Tensor();
  };
  return {part(0, {rows, d.inputs}), part(1, {rows, d.units}), part(2, {rows}), part(3, {rows})};
}

void CudnnRecurrence::forward(RecurrenceProblem& p, const Tensor& weightSpace) const {
  const Described& d = *described_;
  const auto at = [&](const Tensor& x) { return pointerFor(*stream_, x); };
  const Tensor work = Described::deviceBytesLike(p.input, d.workBytes);
  p.reserve = Described::deviceBytesLike(p.input, d.reserveBytes);
  stream_->activate();
  cudnn().check(cudnn().cudnnRNNForward(d.handle, d.rnn.get(), CUDNN_FWD_MODE_TRAINING, nullptr, d.x.get(), at(p.input),
                                        d.y.get(), at(p.h[1]), d.state.get(), at(p.h), nullptr, d.state.get(),
                                        at(p.cell), p.lstm ? at(p.cell[1]) : nullptr, d.weightBytes, at(weightSpace),
                                        d.workBytes, at(work), d.reserveBytes, at(p.reserve)),
                "cudnnRNNForward");
}

void CudnnRecurrence::backward(const RecurrenceProblem& p, const Tensor& weightSpace, const Tensor& gradSpace) const {
  const Described& d = *described_;
  const auto at = [&](const Tensor& x) { return pointerFor(*stream_, x); };
  require(p.reserve.nElement() >= static_cast<int64_t>(d.reserveBytes),
          "a recurrent layer's settings changed between its forward and its backward pass");
  const Tensor work = Described::deviceBytesLike(p.input, d.workBytes);
  stream_->activate();
  cudnn().check(
      cudnn().cudnnRNNBackwardData_v8(d.handle, d.rnn.get(), nullptr, d.y.get(), at(p.h[1]), at(p.gradH), d.x.get(),
                                      at(p.gradInput), d.state.get(), at(p.h), nullptr, at(p.gradFirstH), d.state.get(),
                                      at(p.cell), at(p.gradLastCell), at(p.gradFirstCell), d.weightBytes,
                                      at(weightSpace), d.workBytes, at(work), d.reserveBytes, at(p.reserve)),
      "cudnnRNNBackwardData_v8");
  if (!gradSpace.defined()) return;
  cudnn().check(
      cudnn().cudnnRNNBackwardWeights_v8(d.handle, d.rnn.get(), CUDNN_WGRAD_MODE_ADD, nullptr, d.x.get(), at(p.input),
                                         d.state.get(), at(p.h), d.y.get(), at(p.h[1]), d.weightBytes, at(gradSpace),
                                         d.workBytes, at(work), d.reserveBytes, at(p.reserve)),
      "cudnnRNNBackwardWeights_v8");
}

#else

CudnnRecurrence::CudnnRecurrence(Stream& stream, const RecurrenceProblem& /*problem*/) : stream_(&stream) {}
Tensor CudnnRecurrence::weightSpace() const { return deviceBytes(*stream_, 0); }
RecurrenceProblem::Weights CudnnRecurrence::partsOf(const Tensor& /*weightSpace*/) const { return {}; }
void CudnnRecurrence::forward(RecurrenceProblem& /*problem*/, const Tensor& /*weightSpace*/) const {}
void CudnnRecurrence::backward(const RecurrenceProblem& /*problem*/, const Tensor& /*weightSpace*/,
                               const Tensor& /*gradSpace*/) const {}

#endif

}  // namespace wick::gpu
