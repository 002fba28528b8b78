// The kernels keep their panels on the stack, and the manual says how much of it a user's thread needs.
#include "support/support.h"

#include <wick/nn/all.h>

#include <pthread.h>

#include <algorithm>

using namespace test;
using namespace wick::nn;

namespace {

#ifdef NDEBUG
constexpr bool kOptimised = true;
#else
constexpr bool kOptimised = false;  // the frames are then larger
#endif

/// How far down `body` writes to the stack of a new thread.
int64_t stackBytesOf(std::function<void()> body) {
  constexpr char kUntouched = 0x5A;
  std::vector<char> stack(2 << 20, kUntouched);
  const char* top = nullptr;
  std::function<void()> start = [&] {
    top = static_cast<const char*>(__builtin_frame_address(0));
    body();
  };
  const auto call = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  REQUIRE(pthread_attr_setstack(&attributes, stack.data(), stack.size()) == 0);
  pthread_t thread;
  REQUIRE(pthread_create(&thread, &attributes, call, &start) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  return top - &*std::find_if(stack.begin(), stack.end(), [](char byte) { return byte != kUntouched; });
}

}  // namespace

TEST_CASE("both passes of the tuned layers fit 256 KiB of stack" * doctest::skip(!kOptimised)) {
  setNumThreads(1);
  const std::pair<ModulePtr, Shape> cases[] = {
      {Linear(150, 140).clone(), {300, 150}},
      {SpatialConvolution(80, 80, 3, 3, 1, 1, 1, 1).clone(), {4, 80, 16, 16}},
      {SpatialConvolution(80, 80, 3, 3, 2, 2).clone(), {4, 80, 16, 16}},
      {LocallyConnected(4, 16, 8, 8, 5, 5).clone(), {80, 4, 8, 8}},
      {SeqLSTM(80, 80).clone(), {5, 60, 80}},
      {TransformerEncoderLayer(128, 2, 160).clone(), {2, 100, 128}},
  };
  for (const auto& layer : cases) {
    for (const DType dtype : {DType::Float32, DType::Float64}) {
      Module& module = *layer.first;
      module.to(dtype);
      const Tensor x = randn(layer.second, dtype);
      const int64_t bytes = stackBytesOf([&] { module.backward(x, module.forward(x)); });
      CHECK_MESSAGE(bytes <= 256 << 10, module.label());
    }
  }
}
