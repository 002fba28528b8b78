// What stock layers tell a Predictor about themselves, and how it then steps in for them.
#pragma once

#include "module/core.h"

#include <wick/kernels/window.h>

#include <variant>

namespace wick::nn {

/// The flow of values through a module and the containers in it. `Module::outline` adds to it.
class detail::Outline {
 public:
  /// A module's answer if it has nothing to say.
  static constexpr int64_t kUnknown = -1;

  /// A convolution, or without a window a Linear. `weight` is (out, in / groups, window...).
  struct Filters {
    Tensor weight, bias;
    kernels::Window window = {};
    int64_t groups = 1;
  };
  /// Batch normalisation by fixed statistics.
  struct Normalization {
    Tensor mean, variance, weight, bias;
    double eps;
    int64_t imageRank;
  };
  struct Clamp {
    double low, high;
  };
  struct MaxPool {
    kernels::Window window;
  };
  /// Of the entries of a table. A container that adds two tensors itself must offer them to `Shortcut::add`.
  struct Sum {};
  struct Tuple {};
  struct Other {};
  using Operation = std::variant<Other, Tuple, Sum, Filters, Normalization, Clamp, MaxPool>;

  struct Node {
    Operation operation;
    Module* module;  ///< that computes it
    std::vector<int64_t> sources;
    std::vector<int64_t> readers = {};
  };

  /// Each of these returns the number of the resulting node.
  int64_t add(Operation operation, Module* module, std::vector<int64_t> sources);
  int64_t tuple(std::vector<int64_t> entries) { return add(Tuple(), nullptr, std::move(entries)); }
  int64_t other(std::vector<int64_t> sources) { return add(Other(), nullptr, std::move(sources)); }
  /// A call of `module`, which the caller makes exactly once in each pass.
  int64_t through(Module& module, int64_t input);

  std::vector<Node> nodes;
  std::set<const Module*> outlined;
};

/// Stands in for a module's own code while it predicts.
class Shortcut {
 public:
  virtual ~Shortcut() = default;
  /// Both return an undefined tensor to leave the work to the module.
  virtual Tensor forward(const Value& input) = 0;
  virtual Tensor add(const Tensor& /*a*/, const Tensor& /*b*/) { return {}; }
};

/// For a container that outlined a Sum: its result, if a shortcut provides it.
inline Tensor sumByShortcut(const Module& container, const Tensor& a, const Tensor& b) {
  Shortcut* shortcut = coreOf(container).shortcut;
  return shortcut != nullptr ? shortcut->add(a, b) : Tensor();
}

}  // namespace wick::nn
