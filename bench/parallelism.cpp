#include "parallelism.h"

#include <wick/detail/parts.h>
#include <wick/tensor.h>

#include <algorithm>
#include <chrono>
#include <numeric>

namespace bench {
namespace {

using Clock = std::chrono::steady_clock;

/// A step's stretches in their order: a serial one, the parts of a region, a serial one, and so on.
struct Timeline {
  void endStretch() {
    const Clock::time_point end = Clock::now();
    if (next == shortest.size()) shortest.push_back(1e300);
    shortest[next] = std::min(shortest[next], std::chrono::duration<double, std::micro>(end - start).count());
    ++next;
    start = Clock::now();
  }

  std::vector<double> shortest;
  std::vector<int> parts;
  size_t next = 0;
  Clock::time_point start;
};

Timeline timeline;

void runInTurn(int parts, void (*run)(const void*, int), const void* context) {
  timeline.parts.push_back(parts);
  timeline.endStretch();
  for (int part = 0; part < parts; ++part) {
    run(context, part);
    timeline.endStretch();
  }
}

}  // namespace

Parallelism measureParallelism(const std::function<void()>& step, int threads, double seconds) {
  constexpr int kFewestSteps = 5;
  const int usual = wick::numThreads();
  wick::setNumThreads(threads);
  wick::detail::replacePool(runInTurn);
  step();
  timeline = {};
  const auto end = Clock::now() + std::chrono::duration<double>(seconds);
  for (int i = 0; i < kFewestSteps || Clock::now() < end; ++i) {
    timeline.parts.clear();
    timeline.next = 0;
    timeline.start = Clock::now();
    step();
    timeline.endStretch();
  }
  wick::detail::replacePool(nullptr);
  wick::setNumThreads(usual);

  Parallelism result{.regions = static_cast<int>(timeline.parts.size())};
  auto stretch = timeline.shortest.begin();
  for (const int parts : timeline.parts) {
    result.serial += *stretch++;
    const double total = std::accumulate(stretch, stretch + parts, 0.0);
    const double longest = *std::max_element(stretch, stretch + parts);
    result.inParts += total;
    result.longest += longest;
    result.meanParts += total * parts;
    result.balance += total * total / parts / longest;
    stretch += parts;
  }
  result.serial += *stretch;
  if (result.regions > 0) {
    result.meanParts /= result.inParts;
    result.balance /= result.inParts;
  }
  return result;
}

}  // namespace bench
