// Prints `name microseconds` for each workload, timed as peer/torch_steps.py times PyTorch.
#include "arithmetic.h"
#include "parallelism.h"
#include "support/command_line.h"
#include "support/progress.h"
#include "workloads.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iostream>

namespace {

double now() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }

double medianMicroseconds(const std::function<void()>& step, wick::Device device, double seconds) {
  // A long step needs fewer repeats, as in peer/torch_large.py.
  const double first = now();
  step();
  wick::synchronize(device);
  const bool isLong = now() - first > 0.1;
  for (int i = isLong ? 3 : 5; i > 1; --i) step();
  wick::synchronize(device);
  std::vector<double> times;
  for (const double end = now() + seconds; std::ssize(times) < (isLong ? 5 : 9) || now() < end;) {
    const double start = now();
    step();
    wick::synchronize(device);
    times.push_back(now() - start);
  }
  std::sort(times.begin(), times.end());
  return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2 * 1e6;
}

/// The median of the ratios of their times. They take turns, so that a change in the machine's speed meets both.
double medianRatio(const bench::Step& step, const bench::Step& base, wick::Device device, double seconds) {
  std::vector<double> ratios;
  for (const double end = now() + seconds; ratios.empty() || now() < end;) {
    const double microseconds = medianMicroseconds(step.run, device, 0);
    ratios.push_back(microseconds / medianMicroseconds(base.run, device, 0));
  }
  std::sort(ratios.begin(), ratios.end());
  return ratios[ratios.size() / 2];
}

void printDetails(const bench::Step& step, double microseconds, wick::Device device) {
  const wick::MemoryUse memory = wick::memoryUse(device);
  const double sgemm = 2e-3 * std::pow(bench::kSgemmSide, 3) / medianMicroseconds(bench::largeSgemm(), {}, 0);
  const double rate = 2e-3 * step.multiplyAdds() / microseconds;
  std::cout << "  " << examples::fixed(static_cast<double>(memory.liveBytes + memory.cachedBytes) / 1e6, 1) << " MB  "
            << examples::fixed(rate, 1) << " GFLOP/s, " << examples::fixed(100 * rate / sgemm, 0) << "% of SGEMM's "
            << examples::fixed(sgemm, 1);
}

/// The speed-up leaves out what only a machine with those cores can show: their shared caches and memory.
void printParallelism(const bench::Step& step, int cores, double seconds) {
  constexpr double kMicrosecondsToShareOut = 3;
  const double alone = bench::measureParallelism(step.run, 1, seconds).serial;
  const bench::Parallelism p = bench::measureParallelism(step.run, cores, seconds);
  std::cout << "  serial " << examples::fixed(100 * p.serial / (p.serial + p.inParts), 1) << "%  " << p.regions
            << " regions of " << examples::fixed(p.meanParts, 1) << " parts  balance " << examples::fixed(p.balance, 2)
            << "  speed-up at most "
            << examples::fixed(alone / (p.serial + p.longest + p.regions * kMicrosecondsToShareOut), 1);
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<bench::Workload> workloads = bench::workloads();
  std::vector<std::string> all;
  std::vector<std::string> small;
  for (const bench::Workload& workload : workloads) {
    all.push_back(workload.name);
    if (!workload.large) small.push_back(workload.name);
  }

  std::vector<std::string> names;
  int64_t threads = 1;
  int64_t cores = 1;
  double seconds = 1;
  std::string mode = "eager";
  std::string deviceName = "cpu";
  std::string precision = "float32";
  bench::Settings settings;
  bool details = false;
  examples::CommandLine flags("Prints the median time of one step of each workload, in microseconds.");
  flags.add("names", names, "Workloads; by default, the twelve small ones", all);
  flags.add("--threads", threads, "On the CPU");
  flags.add("--seconds", seconds, "To spend on each");
  flags.add("--mode", mode, "Ignored: wick has one mode", {"eager", "channels_last", "compile"});
  flags.add("--device", deviceName, "cpu, cuda or cuda:N");
  flags.add("--precision", precision, "bfloat16 is mixed precision, and allows TF32 too",
            {"float32", "tf32", "bfloat16"});
  flags.add("--batch-factor", settings.batchFactor, "Multiplies the batch");
  flags.add("--batch-divisor", settings.batchDivisor, "Divides the batch of the large workloads");
  flags.add("--time-factor", settings.timeFactor, "Multiplies the sequence length of lltm and lstm");
  flags.add("--tape", settings.tape, "Run the passes of the training workloads through a tape, and compare");
  flags.add("--cores", cores, "Also estimate the speed-up on this many cores, by timing each thread's parts in turn");
  flags.add("--details", details, "Also print the tensors' MB, GFLOP/s, and that of a large SGEMM on one thread");
  return flags.run(argc, argv, [&] {
    wick::setNumThreads(static_cast<int>(threads));
    const wick::Device device = settings.device = wick::Device::parse(deviceName);
    settings.mixedPrecision = precision == "bfloat16";
    wick::setAllowTF32(precision != "float32");
    for (const std::string& name : names.empty() ? small : names) {
      wick::manualSeed(0);
      wick::emptyCache();
      const bench::Workload& workload = workloads[std::find(all.begin(), all.end(), name) - all.begin()];
      const bench::Step step = workload.prepare(settings);
      const double microseconds = medianMicroseconds(step.run, device, seconds);
      std::cout << name << ' ' << examples::fixed(microseconds, 1);
      if (settings.tape) {
        bench::Settings plain = settings;
        plain.tape = false;
        std::cout << "  " << examples::fixed(medianRatio(step, workload.prepare(plain), device, seconds), 3)
                  << " times the plain step";
      }
      if (cores > 1) printParallelism(step, static_cast<int>(cores), seconds);
      if (details) printDetails(step, microseconds, device);
      std::cout << std::endl;
    }
  });
}
