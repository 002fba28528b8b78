#pragma once

#include <wick/nn/value.h>

#include <array>
#include <memory>
#include <span>

namespace wick::nn {

struct CaptureOptions {
  /// The most graphs that a step keeps. Further shapes run plainly, until a graph has gone unused for long.
  int64_t maxGraphs = 16;
};

namespace detail {

/// All of a CapturedStep but its function.
class WICK_EXPORT StepGraphs {
 public:
  using Arguments = std::span<const Value* const>;
  using Invoke = Value (*)(void* function, Arguments arguments);

  explicit StepGraphs(const CaptureOptions& options);
  StepGraphs(StepGraphs&& other) noexcept;
  StepGraphs& operator=(StepGraphs&& other) noexcept;
  ~StepGraphs();

  Value run(Invoke invoke, void* function, Arguments arguments);
  int64_t graphs() const;
  void reset();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

template <class>
using AsValue = Value;

}  // namespace detail

/// What `capture` gives. It is called like its function, by one thread at a time.
template <class Function>
class CapturedStep {
 public:
  explicit CapturedStep(Function function, const CaptureOptions& options = {})
      : function_(std::move(function)), graphs_(options) {}

  /// Each argument is a Tensor, a Table or a Value.
  template <class... Arguments>
  auto operator()(const Arguments&... arguments) {
    return call<Arguments...>(std::index_sequence_for<Arguments...>(), arguments...);
  }

  /// How many graphs it holds.
  int64_t graphs() const { return graphs_.graphs(); }
  /// Drops the graphs and their memory. Call it after changing a number on the host that the function reads.
  void reset() { graphs_.reset(); }

 private:
  template <class... Arguments, size_t... Positions>
  auto call(std::index_sequence<Positions...> /*positions*/, const detail::AsValue<Arguments>&... values) {
    using Result = std::remove_cvref_t<decltype(function_(values...))>;
    static_assert(std::is_void_v<Result> || std::is_same_v<Result, Tensor> || std::is_same_v<Result, Table> ||
                      std::is_same_v<Result, Value>,
                  "a captured step returns a Tensor, a Table, a Value or nothing. A criterion's loss() is a Tensor.");
    const auto invoke = [](void* function, [[maybe_unused]] detail::StepGraphs::Arguments given) -> Value {
      if constexpr (std::is_void_v<Result>) {
        (*static_cast<Function*>(function))(*given[Positions]...);
        return {};
      } else {
        return (*static_cast<Function*>(function))(*given[Positions]...);
      }
    };
    const std::array<const Value*, sizeof...(values)> given{&values...};
    [[maybe_unused]] Value result = graphs_.run(invoke, &function_, given);
    if constexpr (std::is_same_v<Result, Tensor>) {
      return result.tensor();
    } else if constexpr (std::is_same_v<Result, Table>) {
      return result.table();
    } else if constexpr (std::is_same_v<Result, Value>) {
      return result;
    }
  }

  Function function_;
  detail::StepGraphs graphs_;
};

/// A step that a GPU runs with one call from the host. With arguments on the CPU it only calls `function`. On a GPU the
/// first call with each shape runs plainly, the second records a CUDA graph, and later ones replay that without running
/// the function, so what the function reads on the host stays as it was. wick's own step counts, learning rates,
/// random positions and recurrent state go on as in a plain loop. docs/capture.md has the rules.
template <class Function>
CapturedStep<Function> capture(Function function, const CaptureOptions& options = {}) {
  return CapturedStep<Function>(std::move(function), options);
}

}  // namespace wick::nn
