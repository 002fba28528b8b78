// The RNN calls of the fake cuDNN, for one layer and direction, from the equations in NVIDIA's manual.
#include "cuda/fake_gpu/libraries.h"

#include <wick/detail/message.h>

#include <cmath>

#if WICK_CUDNN

struct cudnnTensorStruct {
  std::vector<int> sizes;
};

struct cudnnDropoutStruct {
  bool isSet = false;
};

struct cudnnRNNDataStruct {
  int64_t time, batch, size;
};

struct cudnnRNNStruct {
  int64_t gates() const { return lstm ? 4 : 3; }
  // The layout is cuDNN's own business, so this one is not the obvious one: the recurrent matrices come first.
  int64_t matrix(int64_t id) const {
    return id < gates() ? (gates() * units + id * inputs) * units + 4 : (id - gates()) * units * units;
  }
  int64_t bias(int64_t id) const { return matrix(0) + gates() * units * inputs + id * units; }
  size_t weightBytes() const { return sizeof(float) * bias(biased ? 2 * gates() : 0); }

  bool lstm, biased, tf32;
  int64_t inputs, units;
};

namespace fake_gpu {
namespace {

constexpr size_t kRecurrenceWorkspace = 2000;

/// The reserve has a stage, and then these for each step, sample and unit.
struct KeptUnit {
  float fromInput[4];  ///< the gates; after the backward pass, the gradients of their projections of the input
  float fromState[4];  ///< the projections of the state, and then their gradients
  float cell;
};
constexpr float kAfterForward = 1;
constexpr float kAfterBackward = 2;

struct Sequence {
  Sequence(cudnnHandle_t handle, cudnnRNNDescriptor_t rnn, const int32_t* lengths, cudnnRNNDataDescriptor_t xShape,
           cudnnRNNDataDescriptor_t yShape, cudnnTensorDescriptor_t hShape, size_t workBytes, void* work,
           size_t reserveBytes, void* reserve)
      : net(*rnn), time(xShape->time), batch(xShape->batch), stage(static_cast<float*>(reserve)) {
    wick::require(isCurrent(handle->stream) && lengths == nullptr && xShape->size == net.inputs &&
                      yShape->size == net.units && yShape->time == time && yShape->batch == batch &&
                      hShape->sizes == std::vector{1, static_cast<int>(batch), static_cast<int>(net.units)} &&
                      workBytes >= kRecurrenceWorkspace && isOnDevice(work, workBytes) &&
                      reserveBytes >= reserveFor(net, *xShape) && isOnDevice(reserve, reserveBytes),
                  "fake cuDNN: the descriptors or the spaces of a recurrence do not fit");
    ++libraries.recurrenceCalls;
    libraries.lastRecurrenceInTF32 = net.tf32;
  }

  static size_t reserveFor(const cudnnRNNStruct& net, const cudnnRNNDataStruct& x) {
    return sizeof(float) + sizeof(KeptUnit) * x.time * x.batch * net.units;
  }

  /// Null stays null, unless the tensor is `needed`.
  static float* floats(const void* data, int64_t count, bool needed = true) {
    wick::require(data == nullptr
                      ? !needed
                      : reinterpret_cast<uintptr_t>(data) % 16 == 0 && isOnDevice(data, count * sizeof(float)),
                  "fake cuDNN: a tensor of a recurrence is missing, misaligned or not in device memory");
    return static_cast<float*>(const_cast<void*>(data));  // NOLINT(cppcoreguidelines-pro-type-const-cast)
  }
  float* inputs(const void* data) const { return floats(data, time * batch * net.inputs); }
  float* outputs(const void* data) const { return floats(data, time * batch * net.units); }
  float* state(const void* data) const { return floats(data, batch * net.units, false); }
  float* weights(const void* data, size_t bytes) const {
    wick::require(bytes >= net.weightBytes(), "fake cuDNN: the weight space is too small");
    return floats(data, static_cast<int64_t>(bytes / sizeof(float)));
  }

  /// `row` counts steps and samples.
  KeptUnit& kept(int64_t row, int64_t unit) const {
    return reinterpret_cast<KeptUnit*>(stage + 1)[row * net.units + unit];
  }
  double oldH(const float* first, const float* y, int64_t row, int64_t unit) const {
    return row >= batch ? y[(row - batch) * net.units + unit] : first != nullptr ? first[row * net.units + unit] : 0;
  }
  double oldCell(const float* first, int64_t row, int64_t unit) const {
    return row >= batch ? kept(row - batch, unit).cell : first != nullptr ? first[row * net.units + unit] : 0;
  }

  cudnnRNNStruct net;
  int64_t time, batch;
  float* stage;
};

float logistic(double x) { return static_cast<float>(1 / (1 + std::exp(-x))); }

cudnnStatus_t runRecurrence(cudnnHandle_t handle, cudnnRNNDescriptor_t rnn, cudnnForwardMode_t mode,
                            const int32_t* lengths, cudnnRNNDataDescriptor_t xShape, const void* xData,
                            cudnnRNNDataDescriptor_t yShape, void* yData, cudnnTensorDescriptor_t hShape,
                            const void* hx, void* hy, cudnnTensorDescriptor_t /*cShape*/, const void* cx, void* cy,
                            size_t weightBytes, const void* weights, size_t workBytes, void* work, size_t reserveBytes,
                            void* reserve) {
  if (mode != CUDNN_FWD_MODE_TRAINING || hy != nullptr) return CUDNN_STATUS_NOT_SUPPORTED;
  const Sequence s(handle, rnn, lengths, xShape, yShape, hShape, workBytes, work, reserveBytes, reserve);
  enqueue(handle->stream, [s, x = s.inputs(xData), y = s.outputs(yData), firstH = s.state(hx), firstCell = s.state(cx),
                           lastCell = s.state(cy), w = s.weights(weights, weightBytes)] {
    const cudnnRNNStruct& n = s.net;
    *s.stage = kAfterForward;
    for (int64_t i = 0; i < s.time * s.batch * n.units; ++i) {
      const int64_t row = i / n.units;
      const int64_t unit = i % n.units;
      KeptUnit& own = s.kept(row, unit);
      float* gate = own.fromInput;
      double a[4] = {};
      double b[4] = {};
      for (int64_t g = 0; g < n.gates(); ++g) {
        a[g] = n.biased ? w[n.bias(g) + unit] : 0;
        b[g] = n.biased ? w[n.bias(n.gates() + g) + unit] : 0;
        for (int64_t k = 0; k < n.inputs; ++k)
          a[g] += double{w[n.matrix(g) + unit * n.inputs + k]} * x[row * n.inputs + k];
        for (int64_t k = 0; k < n.units; ++k)
          b[g] += w[n.matrix(n.gates() + g) + unit * n.units + k] * s.oldH(firstH, y, row, k);
        own.fromState[g] = static_cast<float>(b[g]);
        gate[g] = logistic(a[g] + b[g]);
      }
      gate[2] = static_cast<float>(std::tanh(a[2] + (n.lstm ? 1 : gate[0]) * b[2]));
      if (!n.lstm) {
        y[i] = static_cast<float>((1 - gate[1]) * gate[2] + gate[1] * s.oldH(firstH, y, row, unit));
        continue;
      }
      own.cell = static_cast<float>(gate[1] * s.oldCell(firstCell, row, unit) + gate[0] * gate[2]);
      y[i] = gate[3] * std::tanh(own.cell);
      if (lastCell != nullptr && row / s.batch == s.time - 1) lastCell[row % s.batch * n.units + unit] = own.cell;
    }
  });
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t runRecurrenceBack(cudnnHandle_t handle, cudnnRNNDescriptor_t rnn, const int32_t* lengths,
                                cudnnRNNDataDescriptor_t yShape, const void* yData, const void* dyData,
                                cudnnRNNDataDescriptor_t xShape, void* dxData, cudnnTensorDescriptor_t hShape,
                                const void* hx, const void* dhy, void* dhx, cudnnTensorDescriptor_t /*cShape*/,
                                const void* cx, const void* dcy, void* dcx, size_t weightBytes, const void* weights,
                                size_t workBytes, void* work, size_t reserveBytes, void* reserve) {
  if (dhy != nullptr) return CUDNN_STATUS_NOT_SUPPORTED;
  const Sequence s(handle, rnn, lengths, xShape, yShape, hShape, workBytes, work, reserveBytes, reserve);
  enqueue(handle->stream, [s, y = s.outputs(yData), dy = s.outputs(dyData), dx = s.inputs(dxData), firstH = s.state(hx),
                           gradFirstH = s.state(dhx), firstCell = s.state(cx), gradLastCell = s.state(dcy),
                           gradFirstCell = s.state(dcx), w = s.weights(weights, weightBytes)] {
    const cudnnRNNStruct& n = s.net;
    wick::require(*s.stage == kAfterForward, "fake cuDNN: the reserve is not as the forward pass left it");
    *s.stage = kAfterBackward;
    std::vector<float> gradH(s.batch * n.units);
    std::vector<float> gradCell = gradH;
    if (gradLastCell != nullptr) std::copy_n(gradLastCell, gradCell.size(), gradCell.begin());
    std::fill_n(dx, s.time * s.batch * n.inputs, 0.0F);
    for (int64_t row = s.time * s.batch - 1; row >= 0; --row) {
      float* dh = &gradH[row % s.batch * n.units];
      for (int64_t unit = 0; unit < n.units; ++unit) {
        KeptUnit& own = s.kept(row, unit);
        const float d = dh[unit] + dy[row * n.units + unit];
        if (n.lstm) {
          const auto [i, f, g, o] = own.fromInput;
          const float squashed = std::tanh(own.cell);
          float& dc = gradCell[row % s.batch * n.units + unit];
          dc += d * o * (1 - squashed * squashed);
          const auto before = static_cast<float>(s.oldCell(firstCell, row, unit));
          const float all[] = {dc * g * i * (1 - i), dc * before * f * (1 - f), dc * i * (1 - g * g),
                               d * squashed * o * (1 - o)};
          std::copy_n(all, 4, own.fromInput);
          std::copy_n(all, 4, own.fromState);
          dc *= f;
          dh[unit] = 0;
        } else {
          const float r = own.fromInput[0];
          const float z = own.fromInput[1];
          const float g = own.fromInput[2];
          const float dg = d * (1 - z) * (1 - g * g);
          const float dr = dg * own.fromState[2] * r * (1 - r);
          const float dz = d * (static_cast<float>(s.oldH(firstH, y, row, unit)) - g) * z * (1 - z);
          own = {{dr, dz, dg}, {dr, dz, dg * r}, 0};
          dh[unit] = d * z;
        }
      }
      for (int64_t i = 0; i < n.gates() * n.units; ++i) {
        const int64_t g = i / n.units;
        const int64_t unit = i % n.units;
        const KeptUnit& own = s.kept(row, unit);
        for (int64_t k = 0; k < n.inputs; ++k)
          dx[row * n.inputs + k] += own.fromInput[g] * w[n.matrix(g) + unit * n.inputs + k];
        for (int64_t k = 0; k < n.units; ++k)
          dh[k] += own.fromState[g] * w[n.matrix(n.gates() + g) + unit * n.units + k];
      }
    }
    if (gradFirstH != nullptr) std::copy(gradH.begin(), gradH.end(), gradFirstH);
    if (gradFirstCell != nullptr) std::copy(gradCell.begin(), gradCell.end(), gradFirstCell);
  });
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t addWeightGradients(cudnnHandle_t handle, cudnnRNNDescriptor_t rnn, cudnnWgradMode_t mode,
                                 const int32_t* lengths, cudnnRNNDataDescriptor_t xShape, const void* xData,
                                 cudnnTensorDescriptor_t hShape, const void* hx, cudnnRNNDataDescriptor_t yShape,
                                 const void* yData, size_t weightBytes, void* gradWeights, size_t workBytes, void* work,
                                 size_t reserveBytes, void* reserve) {
  if (mode != CUDNN_WGRAD_MODE_ADD) return CUDNN_STATUS_NOT_SUPPORTED;
  const Sequence s(handle, rnn, lengths, xShape, yShape, hShape, workBytes, work, reserveBytes, reserve);
  enqueue(handle->stream, [s, x = s.inputs(xData), y = s.outputs(yData), firstH = s.state(hx),
                           dw = s.weights(gradWeights, weightBytes)] {
    const cudnnRNNStruct& n = s.net;
    wick::require(*s.stage == kAfterBackward, "fake cuDNN: the weights' gradients need those of the data first");
    for (int64_t i = 0; i < s.time * s.batch * n.gates() * n.units; ++i) {
      const int64_t unit = i % n.units;
      const int64_t g = i / n.units % n.gates();
      const int64_t row = i / n.units / n.gates();
      const KeptUnit& own = s.kept(row, unit);
      for (int64_t k = 0; k < n.inputs; ++k)
        dw[n.matrix(g) + unit * n.inputs + k] += own.fromInput[g] * x[row * n.inputs + k];
      for (int64_t k = 0; k < n.units; ++k)
        dw[n.matrix(n.gates() + g) + unit * n.units + k] +=
            own.fromState[g] * static_cast<float>(s.oldH(firstH, y, row, k));
      if (!n.biased) continue;
      dw[n.bias(g) + unit] += own.fromInput[g];
      dw[n.bias(n.gates() + g) + unit] += own.fromState[g];
    }
  });
  return CUDNN_STATUS_SUCCESS;
}

template <class T>
void addLifetime(cudnnStatus_t (*&create)(T**), cudnnStatus_t (*&destroy)(T*)) {
  create = [](T** made) {
    *made = new T{};
    return CUDNN_STATUS_SUCCESS;
  };
  destroy = [](T* made) {
    delete made;
    return CUDNN_STATUS_SUCCESS;
  };
}

cudnnStatus_t supportedIf(bool valid) { return valid ? CUDNN_STATUS_SUCCESS : CUDNN_STATUS_NOT_SUPPORTED; }

}  // namespace

void addRecurrences(wick::gpu::Cudnn& c) {
  addLifetime(c.cudnnCreateTensorDescriptor, c.cudnnDestroyTensorDescriptor);
  addLifetime(c.cudnnCreateDropoutDescriptor, c.cudnnDestroyDropoutDescriptor);
  addLifetime(c.cudnnCreateRNNDescriptor, c.cudnnDestroyRNNDescriptor);
  addLifetime(c.cudnnCreateRNNDataDescriptor, c.cudnnDestroyRNNDataDescriptor);
  c.cudnnSetTensorNdDescriptor = [](cudnnTensorDescriptor_t x, cudnnDataType_t type, int rank, const int* sizes,
                                    const int* strides) {
    x->sizes.assign(sizes, sizes + rank);
    return supportedIf(type == CUDNN_DATA_FLOAT && rank == 3 && strides[0] == sizes[1] * sizes[2] &&
                       strides[1] == sizes[2] && strides[2] == 1);
  };
  c.cudnnSetDropoutDescriptor = [](cudnnDropoutDescriptor_t dropout, cudnnHandle_t /*handle*/, float share,
                                   void* /*states*/, size_t /*bytes*/,
                                   unsigned long long /*seed*/) { return supportedIf(dropout->isSet = share == 0); };
  c.cudnnSetRNNDescriptor_v8 = [](cudnnRNNDescriptor_t rnn, cudnnRNNAlgo_t algorithm, cudnnRNNMode_t cell,
                                  cudnnRNNBiasMode_t bias, cudnnDirectionMode_t direction, cudnnRNNInputMode_t input,
                                  cudnnDataType_t type, cudnnDataType_t precision, cudnnMathType_t math, int32_t inputs,
                                  int32_t units, int32_t projected, int32_t layers, cudnnDropoutDescriptor_t dropout,
                                  uint32_t flags) {
    *rnn = {cell == CUDNN_LSTM, bias == CUDNN_RNN_DOUBLE_BIAS, math != CUDNN_FMA_MATH, inputs, units};
    return supportedIf(algorithm == CUDNN_RNN_ALGO_STANDARD && (rnn->lstm || cell == CUDNN_GRU) &&
                       (rnn->biased || bias == CUDNN_RNN_NO_BIAS) && direction == CUDNN_UNIDIRECTIONAL &&
                       input == CUDNN_LINEAR_INPUT && type == CUDNN_DATA_FLOAT && precision == type &&
                       projected == units && layers == 1 && dropout->isSet && flags == CUDNN_RNN_PADDED_IO_ENABLED &&
                       libraries.haveEngines);
  };
  c.cudnnSetRNNDataDescriptor = [](cudnnRNNDataDescriptor_t data, cudnnDataType_t type, cudnnRNNDataLayout_t layout,
                                   int time, int batch, int size, const int* lengths, void* /*filler*/) {
    *data = {time, batch, size};
    return supportedIf(type == CUDNN_DATA_FLOAT && layout == CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_UNPACKED &&
                       std::count(lengths, lengths + batch, time) == batch);
  };
  c.cudnnGetRNNWeightSpaceSize = [](cudnnHandle_t /*handle*/, cudnnRNNDescriptor_t rnn, size_t* bytes) {
    *bytes = rnn->weightBytes();
    return CUDNN_STATUS_SUCCESS;
  };
  c.cudnnGetRNNWeightParams = [](cudnnHandle_t /*handle*/, cudnnRNNDescriptor_t rnn, int32_t layer, size_t bytes,
                                 const void* space, int32_t id, cudnnTensorDescriptor_t /*matrixShape*/, void** matrix,
                                 cudnnTensorDescriptor_t /*biasShape*/, void** bias) {
    float* first = Sequence::floats(space, static_cast<int64_t>(bytes / sizeof(float)));
    *matrix = first + rnn->matrix(id);
    *bias = rnn->biased ? first + rnn->bias(id) : nullptr;
    return supportedIf(layer == 0 && id < 2 * rnn->gates() && bytes >= rnn->weightBytes());
  };
  c.cudnnGetRNNTempSpaceSizes = [](cudnnHandle_t /*handle*/, cudnnRNNDescriptor_t rnn, cudnnForwardMode_t mode,
                                   cudnnRNNDataDescriptor_t x, size_t* work, size_t* reserve) {
    *work = kRecurrenceWorkspace;
    *reserve = mode == CUDNN_FWD_MODE_TRAINING ? Sequence::reserveFor(*rnn, *x) : 0;
    return CUDNN_STATUS_SUCCESS;
  };
  c.cudnnRNNForward = runRecurrence;
  c.cudnnRNNBackwardData_v8 = runRecurrenceBack;
  c.cudnnRNNBackwardWeights_v8 = addWeightGradients;
}

}  // namespace fake_gpu

#endif
