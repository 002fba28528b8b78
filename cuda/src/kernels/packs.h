// Neighbouring elements that move in one load or store. They are stored as T, and computed with as ComputeType<T>.
#pragma once

#include "kernels/blocks.h"

namespace wick::gpu {

template <class T, int Width>
struct alignas(sizeof(T) * Width < kPackBytes ? sizeof(T) * Width : kPackBytes) Pack {
  WICK_DEVICE T& operator[](int i) { return values[i]; }
  WICK_DEVICE const T& operator[](int i) const { return values[i]; }

  T values[Width];
};

/// As it lies in memory. `from` must be aligned as the pack is.
template <int Width, class T>
WICK_DEVICE Pack<T, Width> loadStored(const T* from) {
  Pack<T, Width> pack;
#ifdef __CUDACC__
  pack = *reinterpret_cast<const Pack<T, Width>*>(from);
#else
  if (reinterpret_cast<uintptr_t>(from) % alignof(Pack<T, Width>) != 0) faultOnHost("a load is misaligned");
  memcpy(&pack, from, sizeof(pack));
#endif
  return pack;
}

template <int Width, class T>
WICK_DEVICE Pack<ComputeType<T>, Width> load(const T* from) {
  const Pack<T, Width> stored = loadStored<Width>(from);
  Pack<ComputeType<T>, Width> pack;
  WICK_UNROLLED
  for (int i = 0; i < Width; ++i) pack[i] = convert<ComputeType<T>>(stored[i]);
  return pack;
}

/// From a vector of parameters, which may be absent.
template <int Width, class C>
WICK_DEVICE Pack<C, Width> loadOr(const C* vector, int64_t at, double otherwise) {
  if (vector != nullptr) return loadStored<Width>(vector + at);
  Pack<C, Width> pack;
  WICK_UNROLLED
  for (int i = 0; i < Width; ++i) pack[i] = static_cast<C>(otherwise);
  return pack;
}

/// The same for a vector of any alignment, an element at a time.
template <int Width, class C>
WICK_DEVICE Pack<C, Width> loadSinglyOr(const C* vector, int64_t at, double otherwise) {
  Pack<C, Width> pack;
  WICK_UNROLLED
  for (int i = 0; i < Width; ++i) pack[i] = vector != nullptr ? vector[at + i] : static_cast<C>(otherwise);
  return pack;
}

template <class T, class C>
WICK_DEVICE T roundTo(C x) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (std::is_same_v<T, BrainFloat>) {
    BrainFloat rounded;
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(rounded.bits) : "f"(x));
    return rounded;
  } else {
    return convert<T>(x);
  }
#else
  return convert<T>(x);
#endif
}

template <class T, class C, int Width>
WICK_DEVICE void store(T* to, const Pack<C, Width>& pack) {
  Pack<T, Width> stored;
  WICK_UNROLLED
  for (int i = 0; i < Width; ++i) stored[i] = roundTo<T>(pack[i]);
#ifdef __CUDACC__
  *reinterpret_cast<Pack<T, Width>*>(to) = stored;
#else
  if (reinterpret_cast<uintptr_t>(to) % alignof(Pack<T, Width>) != 0) faultOnHost("a store is misaligned");
  memcpy(to, &stored, sizeof(stored));
#endif
}

template <int Value>
struct PackWidth {};

/// Calls `body(T, PackWidth<Width>)` with the element type of the first tensor. The packs are wide if rows of `length`
/// divide into them and the defined tensors are aligned. Float64 is too rare on a GPU to be worth their code.
template <class Body>
void withPacks(std::initializer_list<const Tensor*> tensors, int64_t length, const Body& body) {
  withActivationType((*tensors.begin())->dtype(), [&]<class T>(T) {
    if constexpr (!std::is_same_v<T, double>) {
      constexpr int kWidth = kPackBytes / sizeof(T);
      bool wide = length % kWidth == 0;
      for (const Tensor* x : tensors) wide = wide && reinterpret_cast<uintptr_t>(addressOf<char>(*x)) % kPackBytes == 0;
      if (wide) return body(T{}, PackWidth<kWidth>{});
    }
    body(T{}, PackWidth<1>{});
  });
}

}  // namespace wick::gpu
