#include "support/support.h"

#include <wick/detail/memory_pool.h>
#include <wick/detail/solo_scope.h>
#include <wick/detail/storage.h>

#include <optional>
#include <thread>

using namespace test;
using wick::detail::MemoryPool;

namespace {

Tensor takenFrom(MemoryPool& pool) {
  const MemoryPool::Scope scope(&pool);
  return ones({1024}, DType::Float32, device());
}

}  // namespace

TEST_CASE("a pool's block goes back to it from any thread, and to nobody else") {
  MemoryPool pool(device());
  Tensor x = takenFrom(pool);
  const char* address = addressOf(x);
  CHECK(pool.owns(TensorAccess::storage(x)));
  std::thread([&] { x = Tensor(); }).join();
  emptyCache();
  const Tensor outside = ones({1024}, DType::Float32, device());
  CHECK_FALSE(pool.owns(TensorAccess::storage(outside)));
  CHECK(addressOf(outside) != address);
  CHECK(addressOf(takenFrom(pool)) == address);
  CHECK(pool.bytes() == 4096);

  const MemoryPool::Scope scope(&pool);
  const MemoryPool::Scope none(nullptr);
  CHECK_FALSE(pool.owns(TensorAccess::storage(ones({1024}, DType::Float32, device()))));
}

TEST_CASE("a block outlives its pool, which leaves nothing behind") {
  const size_t before = memoryUse(device()).liveBytes;
  std::optional<MemoryPool> pool(std::in_place, device());
  Tensor held = takenFrom(*pool);
  pool->addSpares(2);
  CHECK(pool->bytes() == 3 * 4096);
  pool.reset();
  CHECK(memoryUse(device()).liveBytes == before + 4096);
  CHECK(sum(held).item() == 1024);
  held = Tensor();
  CHECK(memoryUse(device()).liveBytes == before);
}

TEST_CASE("a solo scope leaves one thread, on this thread alone") {
  const int threads = numThreads();
  setNumThreads(2);
  {
    const wick::detail::SoloScope solo;
    int elsewhere = 0;
    std::thread([&] { elsewhere = numThreads(); }).join();
    CHECK(numThreads() == 1);
    CHECK(elsewhere == 2);
  }
  CHECK(numThreads() == 2);
  setNumThreads(threads);
}
