// A frozen network, for deployment. docs/deployment.md has the rules for a real-time caller.
#pragma once

#include <wick/nn/module.h>

namespace wick::nn {

struct PredictorOptions {
  /// Recurrent layers, attention and positions go on from the previous call. Otherwise each does as in the module.
  bool remember = false;
  /// Large layers use the thread pool and OpenBLAS, as `Module::predict` does. Calls may then take locks.
  bool useThreadPool = false;
  /// How many earlier results the caller may hold during a call without making it allocate.
  int64_t heldResults = 2;
};

/// Computes what `Module::predict` does, to rounding, from its own copy of the module. On the CPU it packs the weights
/// once, and applies batch normalisation, residual sums, ReLUs and clamps inside the layer before them. There, with
/// stock layers, a warm call runs on the calling thread, allocates nothing, takes no lock and makes no system call.
///
/// One thread uses a predictor at a time. Give each thread a copy.
class WICK_EXPORT Predictor {
 public:
  using Options = PredictorOptions;

  /// The first call with each shape plans for it. It starts from the module's recurrent state, if there is one.
  explicit Predictor(const Module& module, const Options& options = {});
  /// Also calls `prepare(example)`, so that the first call is already warm.
  Predictor(const Module& module, const Value& example, const Options& options = {});
  /// Shares the weights, has its own memory, and is prepared for the same shapes. Its recurrent state is the one that
  /// `other` was made with. Another thread may be predicting with `other`.
  Predictor(const Predictor& other);
  Predictor(Predictor&& other) noexcept;
  Predictor& operator=(const Predictor& other);
  Predictor& operator=(Predictor&& other) noexcept;
  ~Predictor();

  /// A result is never written to again, and may outlive the predictor. It may alias the input.
  Value predict(const Value& input);
  /// For a table. Unlike a conversion to Value, these take the table's memory from the predictor.
  Value predict(const Table& input);
  Value predict(std::initializer_list<Value> entries);

  /// Makes calls with this shape warm, by running some. Attention's cache grows with each call, so `calls` says how
  /// many may follow a reset. The recurrent state stays as it is. Throws what `predict` would.
  void prepare(const Value& example, int64_t calls = 1);
  /// Forgets the recurrent state and attention's cache. Like a warm call, it allocates nothing and takes no lock.
  void reset();

  /// The memory that it holds on the CPU for results, state and scratch. It grows only in a call that is not warm.
  size_t workspaceBytes() const;

 private:
  class Instance;

  Instance& instance() const;

  std::unique_ptr<Instance> instance_;
};

}  // namespace wick::nn
