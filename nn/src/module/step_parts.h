// The modules, optimizers and schedules that a captured step has been seen to use.
#pragma once

#include "module/observer.h"
#include "module/tree.h"

namespace wick::nn {

/// Numbers that are equal as long as a graph still does what its function would.
using Fingerprint = std::vector<uint64_t>;

class StepParts {
 public:
  /// Adds to a fingerprint.
  using Describe = std::function<void(Fingerprint&)>;

  /// While one lives, what this thread uses is added to the parts.
  class Scope final : public PassObserver {
   public:
    explicit Scope(StepParts& parts);
    ~Scope() override;

   private:
    void begin(Module& module, Direction direction) override;
    void end(Module& /*module*/, Direction /*direction*/, const Value& /*given*/, const Value& /*result*/) override {}
    bool wantsEveryLayer() const override { return false; }

    StepParts& parts_;
  };

  /// Null unless this thread is in a Scope.
  static StepParts* current();

  void add(const Module& root);
  /// An object that is a part until `key` expires. It does nothing if it has that key already.
  void add(const std::shared_ptr<const void>& key, const Describe& describe);

  /// It forgets the parts that are gone.
  Fingerprint fingerprint();
  /// The members that hold the modules' recurrent state.
  std::vector<Tensor*> states() const;
  /// That of the first parameter or buffer that is on a GPU, or else the CPU.
  Device device() const;
  /// Throws if a parameter or a buffer is anywhere else.
  void requireAllOn(Device device) const;
  /// Drops what the modules keep from passes that the step ran.
  void dropPasses() const;

  /// The loss that a criterion's backward pass found on its way, while a step is recorded.
  struct KnownLoss {
    Tensor input = {};
    Tensor target = {};
    Tensor loss = {};
    Fingerprint options = {};
    uint64_t time = 0;  ///< the recording's
  } knownLoss;

 private:
  struct Root {
    std::shared_ptr<Core> core;
    bool runs = false;  ///< the step has a pass of it, and not only its parameters
  };

  Root& rootOf(const Module& module);
  /// Calls `visit(module)` for each root and all inside it.
  template <class Visit>
  void forEach(const Visit& visit) const;

  std::vector<Root> roots_;
  std::vector<std::pair<std::weak_ptr<const void>, Describe>> others_;
};

/// Tells the captured step that this thread is in, if any, that it depends on the module's parameters.
inline void noteInCapturedStep(const Module& module) {
  if (StepParts* parts = StepParts::current()) parts->add(module);
}

/// Makes the captured steps that use the module record again. Inside a step, loading is only a copy.
void noteLoading(const Module& module);

}  // namespace wick::nn
