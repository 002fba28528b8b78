#include "deploy/plan.h"
#include "module/tree.h"
#include "module/values.h"

#include <wick/detail/memory_pool.h>
#include <wick/detail/solo_scope.h>
#include <wick/nn/finetuning.h>
#include <wick/nn/predictor.h>
#include <wick/nn/remember.h>

namespace wick::nn {
namespace {

using wick::detail::MemoryPool;

/// Shared by all copies of a predictor, and never run, so that any thread can copy it at any time.
std::shared_ptr<const Module> frozenCopy(const Module& module, const PredictorOptions& options) {
  constexpr int64_t kMostHeldResults = 1 << 20;
  require(options.heldResults >= 0 && options.heldResults <= kMostHeldResults,
          "Predictor: heldResults must be from 0 to ", kMostHeldResults, ", but it is ", options.heldResults);
  const ModulePtr copy = module.clone();
  freeze(*copy);
  copy->evaluate();
  if (options.remember) rememberAll(*copy);
  return copy;
}

std::vector<Tensor> statesIn(const Module& root) {
  std::vector<Tensor> states;
  forEachModule(root, [&](Module& module) { forEachState(module, [&](Tensor& state) { states.push_back(state); }); });
  return states;
}

/// The same strides, since they decide which kernels run and what those allocate.
Tensor copyAsItLies(const Tensor& x) {
  if (!x.defined() || x.nElement() == 0) return x;
  int64_t reach = 1;
  for (int64_t d = 0; d < x.dim(); ++d) reach += (x.size(d) - 1) * x.stride(d);
  return x.asStrided({reach}, {1}, x.storageOffset()).clone().asStrided(x.sizes(), x.strides(), 0);
}

}  // namespace

class Predictor::Instance {
 public:
  Instance(const Module& module, const Options& options) : Instance(frozenCopy(module, options), options, nullptr) {}

  Instance(const Instance& other) : Instance(other.frozen_, other.options_, &other.plan_) {
    for (const auto& [example, calls] : other.examples_) warmUp(example, calls);
    examples_ = other.examples_;
  }

  /// `input()` runs on the predictor's memory too.
  template <class Input>
  Value predict(const Input& input) {
    const MemoryPool::Scope scope(&pool_);
    Value output = run(input());
    pool_.addSpares(static_cast<int>(options_.heldResults));
    return output;
  }

  void prepare(const Value& example, int64_t calls) {
    require(calls > 0, "prepare: calls must be positive, but it is ", calls);
    warmUp(example, calls);
    examples_.emplace_back(mapTensors(example, copyAsItLies), calls);
  }

  void reset() { forgetAll(*module_); }
  size_t workspaceBytes() const { return pool_.bytes(); }

 private:
  Instance(std::shared_ptr<const Module> frozen, const Options& options, const Plan* twin)
      : options_(options), frozen_(std::move(frozen)), module_(frozen_->sharedClone()), plan_(*module_, twin) {
    forEachModule(*module_, [](Module& module) { coreOf(module).turn.mutex.needed = false; });
    setStates(statesIn(*frozen_));
  }

  Value run(const Value& input) {
    const wick::detail::SoloScope solo(!options_.useThreadPool);
    return module_->predict(input);
  }

  void setStates(const std::vector<Tensor>& states) {
    const MemoryPool::Scope scope(&pool_);
    auto next = states.begin();
    forEachModule(*module_, [&](Module& module) {
      forEachState(module, [&](Tensor& state) {
        const Tensor& given = next != states.end() ? *next++ : Tensor();
        state = given.defined() ? given.clone() : given;
      });
    });
  }

  /// The pool never shrinks, so it then has enough for the same calls with no more results held.
  void warmUp(const Value& example, int64_t calls) {
    const std::vector<Tensor> states = statesIn(*module_);
    std::vector<Value> held(options_.heldResults);
    const auto call = [&](int64_t number) {
      const MemoryPool::Scope scope(&pool_);
      Value output = run(Value(example));
      if (!held.empty()) held[number % std::ssize(held)] = std::move(output);
    };
    // A call that starts from a state differs from the first, and holds two states at once.
    constexpr int64_t kCallsToSettle = 2;
    int64_t done = -1;
    try {
      for (int64_t i = 0; i < options_.heldResults; ++i) {
        reset();
        call(i);
      }
      reset();
      for (done = 0; done < std::max(calls, kCallsToSettle); ++done) call(done);
    } catch (const Error&) {
      // Nobody asked for a call beyond `calls`, which may have run out of positions.
      if (done < calls) {
        setStates(states);
        throw;
      }
    }
    setStates(states);
    pool_.addSpares(0);
  }

  Options options_;
  MemoryPool pool_;
  std::shared_ptr<const Module> frozen_;
  ModulePtr module_;
  Plan plan_;
  std::vector<std::pair<Value, int64_t>> examples_;
};

Predictor::Predictor(const Module& module, const Options& options)
    : instance_(std::make_unique<Instance>(module, options)) {}

Predictor::Predictor(const Module& module, const Value& example, const Options& options) : Predictor(module, options) {
  prepare(example);
}

Predictor::Predictor(const Predictor& other) : instance_(std::make_unique<Instance>(other.instance())) {}
Predictor::Predictor(Predictor&& other) noexcept = default;
Predictor& Predictor::operator=(const Predictor& other) { return this == &other ? *this : *this = Predictor(other); }
Predictor& Predictor::operator=(Predictor&& other) noexcept = default;
Predictor::~Predictor() = default;

Predictor::Instance& Predictor::instance() const {
  require(instance_ != nullptr, "this Predictor was moved into another. Use that one.");
  return *instance_;
}

Value Predictor::predict(const Value& input) {
  return instance().predict([&]() -> const Value& { return input; });
}

Value Predictor::predict(const Table& input) {
  return instance().predict([&] { return Value(input); });
}

Value Predictor::predict(std::initializer_list<Value> entries) {
  return instance().predict([&] {
    Table table;
    table.reserve(entries.size());
    for (const Value& entry : entries) table.push_back(entry);
    return Value(std::move(table));
  });
}

void Predictor::prepare(const Value& example, int64_t calls) { instance().prepare(example, calls); }
void Predictor::reset() { instance().reset(); }
size_t Predictor::workspaceBytes() const { return instance().workspaceBytes(); }

}  // namespace wick::nn
