#pragma once

#include <wick/nn/criterion.h>
#include <wick/nn/module.h>
#include <wick/tape/var.h>

namespace wick::nn {

struct BackwardOptions {
  bool keep = false;  ///< keep the recorded values, so that another `backward` can go through the same operations
};

/// Records operations on Vars and passes of modules, and goes back through them. Make one for each step, and use it on
/// one thread. Do not write to a tensor between giving it to a tape and `backward`.
class WICK_EXPORT Tape {
 public:
  /// What a module or a criterion is given: a Var, a Tensor or a Value, or several in braces as a table.
  class WICK_EXPORT Argument {
   public:
    Argument(Var x) : var_(std::move(x)) {}
    Argument(const Tensor& x) : var_(x) {}
    Argument(const Value& x) : var_(x) {}
    Argument(const Table& x) : var_(Value(x)) {}
    Argument(std::initializer_list<Argument> entries);

   private:
    friend class Tape;
    Var var_;
  };

  /// A Var that takes the place of the parameter at `path`, such as "weight" or "0.weight", for one pass.
  struct Substitute {
    std::string_view path;
    Var value;
  };

  Tape();
  Tape(const Tape&) = delete;
  Tape& operator=(const Tape&) = delete;
  /// Frees what was recorded. Its Vars keep their values, but no operation takes them any more.
  ~Tape();

  /// Puts floating tensors on the tape, so that `gradient` can differentiate by them. What is on it already stays.
  Var watch(const Argument& x);
  /// A parameter of the traced layer that is running, or of a module that this tape has run. `backward` adds to its
  /// gradient. The value is the parameter itself, not a copy.
  Var parameter(const Tensor& member);
  /// A parameter of any module, by its path.
  Var parameter(Module& module, std::string_view path);

  /// Runs the module's `forward`, and keeps the pass. The module may run again, and must live until `backward`.
  Var operator()(Module& module, const Argument& input, std::span<const Substitute> substitutes = {});
  Var operator()(Module& module, const Argument& input, std::initializer_list<Substitute> substitutes) {
    return (*this)(module, input, std::span(substitutes.begin(), substitutes.size()));
  }
  /// For a module that takes no input, such as Parameter. It is given an empty table.
  Var operator()(Module& module);

  /// The loss, of rank 0. Only a TracedCriterion has a gradient for its target, and higher derivatives.
  Var operator()(Criterion& criterion, const Argument& input, const Argument& target);
  Var operator()(Criterion&& criterion, const Argument& input, const Argument& target) {
    return (*this)(criterion, input, target);
  }

  /// Adds the gradient of `loss`, which is one number, to that of every trainable parameter. It frees the values of
  /// the operations that it goes through. It throws, and adds nothing, if an optimizer, `updateParameters` or
  /// `loadStateDict` has changed a parameter since the tape used it.
  void backward(const Var& loss, const BackwardOptions& options = {});
  /// Adds to the gradients of this module alone. Others only pass the gradient on.
  void backward(const Var& loss, Module& module, const BackwardOptions& options = {});

  /// The gradient of sum(y) by `x`, with the shape of `x`, which may be a table. It changes no module's gradients and
  /// frees nothing. The result is on the tape, so it can be differentiated again; through a layer that has no higher
  /// derivatives, that is an Error which gives the layer's path.
  Var gradient(const Var& y, const Var& x);

 private:
  friend struct detail::VarAccess;

  std::shared_ptr<detail::Recording> recording_;
};

}  // namespace wick::nn
