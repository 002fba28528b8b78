#include "data/prefetcher.h"

#include <wick/detail/message.h>

namespace wick::data {

Prefetcher::Prefetcher(const Batches& batches) : batches_(batches), slots_(2 * batches.options.workers) {
  try {
    while (std::ssize(threads_) < batches.options.workers) threads_.emplace_back([this] { work(); });
  } catch (const std::exception& error) {
    stop();
    fail("Loader: cannot start a worker: ", error.what());
  }
}

void Prefetcher::stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

ValuePair Prefetcher::take(const detail::Epoch& epoch, int64_t offset) {
  std::unique_lock lock(mutex_);
  if (!epoch.order.isSetTo(epoch_.order) || offset != takenOffset_) {
    ++plan_;
    epoch_ = epoch;
    claimedOffset_ = takenOffset_ = offset;
    claimed_ = taken_ = 0;
    for (Slot& slot : slots_) slot = {};
    changed_.notify_all();
  }
  Slot& slot = slots_[taken_ % slots_.size()];
  changed_.wait(lock, [&] { return slot.ready; });
  const Slot result = std::exchange(slot, {});
  ++taken_;
  takenOffset_ += batches_.sizeAt(offset);
  changed_.notify_all();
  if (result.error != nullptr) std::rethrow_exception(result.error);
  return result.batch;
}

void Prefetcher::work() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] {
      return stopping_ || (plan_ > 0 && claimed_ < taken_ + slots_.size() && batches_.sizeAt(claimedOffset_) > 0);
    });
    if (stopping_) return;
    const uint64_t plan = plan_;
    const detail::Epoch epoch = epoch_;
    const size_t number = claimed_++;
    const int64_t offset = std::exchange(claimedOffset_, claimedOffset_ + batches_.sizeAt(claimedOffset_));

    lock.unlock();
    Slot made;
    try {
      made.batch = batches_.make(epoch, offset);
    } catch (...) {
      made.error = std::current_exception();
    }
    made.ready = true;
    lock.lock();

    if (plan == plan_) slots_[number % slots_.size()] = std::move(made);
    changed_.notify_all();
  }
}

}  // namespace wick::data
