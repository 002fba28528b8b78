#include "kernels/launch.h"
#include "kernels/wide_map.h"

namespace wick::gpu {
namespace {

template <class T>
struct Copy {
  Offsets<2> offsets;
  T* to;
  const T* from;

  WICK_PORTABLE void operator()(int64_t index) const {
    int64_t at[2];
    offsets.locate(index, at);
    to[at[0]] = from[at[1]];
  }
};

/// One kernel for each destination, not for each pair of dtypes: every thread takes the same branch.
template <class To>
struct Convert {
  Offsets<2> offsets;
  To* to;
  const void* from;
  DType fromType;

  WICK_PORTABLE void operator()(int64_t index) const {
    int64_t at[2];
    offsets.locate(index, at);
    switch (fromType) {
      case DType::Float32: return move<float>(at);
      case DType::Float64: return move<double>(at);
      case DType::Float16: return move<Half>(at);
      case DType::BFloat16: return move<BrainFloat>(at);
      case DType::Int64: return move<int64_t>(at);
      case DType::Int32: return move<int32_t>(at);
      case DType::UInt8: return move<uint8_t>(at);
    }
  }

  template <class From>
  WICK_PORTABLE void move(const int64_t* at) const {
    to[at[0]] = convert<To>(static_cast<const From*>(from)[at[1]]);
  }
};

template <class T>
struct Fill {
  Offsets<1> offsets;
  T* to;
  T value;

  WICK_PORTABLE void operator()(int64_t index) const {
    int64_t at[1];
    offsets.locate(index, at);
    to[at[0]] = value;
  }
};

}  // namespace

void GpuBackend::copy(const Tensor& to, const Tensor& from) {
  if (copyWide(*this, to, from)) return;
  const Loop loop{&to, &from};
  const Offsets<2> offsets(loop);
  if (to.dtype() == from.dtype()) {
    withBitsType(to.dtype(), [&]<class T>(T) {
      launch(loop.count(), 1, Copy<T>{offsets, pointer<T>(to), pointer<T>(from)});
    });
    return;
  }
  withElementType(to.dtype(), [&]<class T>(T) {
    launch(loop.count(), 1, Convert<T>{offsets, pointer<T>(to), pointer(from), from.dtype()});
  });
}

void GpuBackend::fill(const Tensor& to, double value) {
  const Loop loop{&to};
  withElementType(to.dtype(), [&]<class T>(T) {
    launch(loop.count(), 1, Fill<T>{Offsets<1>(loop), pointer<T>(to), convert<T>(value)});
  });
}

}  // namespace wick::gpu
