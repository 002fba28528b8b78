#pragma once

#include <wick/nn/fields.h>
#include <wick/nn/traits.h>
#include <wick/tensor/files.h>
#include <wick/tensor/random.h>

#include <functional>

namespace wick::nn {

namespace detail {
struct Core;
class Expression;
class Outline;
}  // namespace detail

/// A layer or a network. Derive from `Layer`, below. One thread uses a module at a time: outermost passes wait for
/// each other, so give each thread a `sharedClone`.
///
/// An Error from a pass starts with the path of the layer that raised it.
class WICK_EXPORT Module {
 public:
  virtual ~Module();

  /// A result is never written to again. It may alias the input, but never a parameter.
  Value forward(const Value& input);
  /// Adds `scale` times the parameters' gradients, and returns the input's. `input` is that of the latest `forward`.
  Value backward(const Value& input, const Value& gradOutput, double scale = 1);
  /// Leaves the parameters' gradients alone.
  Value backwardInput(const Value& input, const Value& gradOutput);
  /// For containers, which hand their own pass on.
  Value backward(const Value& input, const Value& gradOutput, const Pass& pass);
  /// `forward` as in evaluation mode. It keeps nothing, and does not disturb a pending `backward`.
  Value predict(const Value& input);

  // For a layer that has children.

  /// `backward` for the input that this module was given. Inside a container's backward pass it goes back through the
  /// pass that the container ran, or throws.
  Value backwardThrough(const Value& gradOutput, const Pass& pass = {});
  /// Takes the latest pass out of this module, which can then run again. During `predict` the result is empty.
  SavedPass takePass();
  /// `forward` with other tensors in place of some parameters. `SavedPass::backward` gives their gradients.
  Value forwardWith(const Value& input, std::span<const ParameterSubstitute> substitutes);

  // What a layer implements. Callers use the passes above.

  /// Throws an Error if the input does not suit the layer. It must not write to the input.
  virtual Value updateOutput(const Value& input) = 0;
  /// Has the input's shape. It is a table for a table, and may be undefined for integers.
  virtual Value updateGradInput(const Value& input, const Value& gradOutput) = 0;
  /// Adds to the gradients. In `backward` it comes after `updateGradInput`.
  virtual void accGradParameters(const Value& input, const Value& gradOutput, double scale);
  /// Drops outputs, input gradients, scratch and recurrent state, and keeps what was learned. An override calls it.
  virtual void clearState();
  /// Draws the parameters afresh.
  virtual void reset();
  /// The line that stands for this module in printouts and errors. By default, its type and options.
  virtual std::string label() const;

  // What a layer may say about itself. The defaults claim nothing.

  virtual InputForm inputForm() const;
  /// See <wick/nn/precision.h>.
  virtual BFloat16Use bfloat16Use() const;
  /// Of a recurrent cell or layer: the size of each part of its state.
  virtual Shape stateSizes() const;
  /// Null unless it can apply a neighbouring ReLU.
  virtual FusesReLU* reluFusion();
  /// Whether it is exactly a ReLU, which a neighbour may apply in its place.
  virtual bool isPlainReLU() const;
  /// Likewise if it does nothing but clamp its input to a range, or add up the entries of a table.
  virtual std::optional<ClampedRange> plainClamp() const;
  virtual bool isPlainSum() const;
  /// How often its backward pass goes through `child`, whose gradients it otherwise leaves alone; 0 if that is not
  /// known. Training on several machines sends a child's gradients as soon as they are final.
  virtual int64_t backwardPassesThrough(const Module& child) const;
  /// Printed after the child at this position, to say where its input comes from.
  virtual std::string wiringOfChild(size_t position) const;
  /// PyTorch's tensor for the parameter or buffer `name`, in this layer's layout.
  virtual Tensor fromPyTorchLayout(std::string_view name, const Tensor& tensor) const;

  /// The latest results, or undefined. One that a container has released throws, unless it can be computed again.
  Value output() const;
  Value gradInput() const;
  /// Stops the containers in this module from releasing their children's results early.
  void keepOutputs(bool keep = true);

  /// Backward passes add to the gradients, so call it before each step's first.
  void zeroGradParameters();
  /// value -= learningRate * gradient, for every trainable parameter. It does not zero the gradients.
  void updateParameters(double learningRate);

  /// Set the mode of this module and those inside it. A new module is training.
  void training();
  void evaluate();
  bool isTraining() const;
  /// A frozen module passes gradients on, and optimizers skip it.
  void setTrainable(bool trainable);
  bool isTrainable() const;
  /// With false, `backward` returns an undefined Value and skips the work for it: for a network's own input.
  void setNeedsGradInput(bool needed);
  /// During a backward pass, whether anything will read what `updateGradInput` returns.
  bool needsGradInput() const;

  /// Restarts the random streams of this module and those inside it. Each gets its own.
  void seed(uint64_t seed);

  /// Converts or moves parameters, gradients and buffers, in every module that shares them. Tensors taken earlier are
  /// detached. A failure changes nothing.
  void to(DType dtype);
  void to(Device device);

  /// Parameters and buffers by path, such as "0.weight": views, not copies.
  TensorMap stateDict();
  /// The parameters' gradients, by the same paths.
  TensorMap gradDict();
  /// A copy of the state dict.
  TensorMap snapshot() const;
  /// Copies in place. If a key is missing, unexpected or misshapen, or a tied weight is given two different values,
  /// it lists them all and changes nothing.
  void loadStateDict(const TensorMap& state);

  /// The parameters and their gradients, a tied one once.
  std::pair<std::vector<Tensor>, std::vector<Tensor>> parameters();
  /// Moves all parameters into one vector, and all gradients into another. A second call returns the same ones.
  /// Throws unless they have one dtype and one device, or if it would detach a vector that another module gave.
  std::pair<Tensor, Tensor> getParameters();
  /// Ties this module's parameters and buffers to those of `source` at the same paths: all, or those with these names.
  /// A parameter's gradient is tied with it, and this module's own values are lost. Throws if a shape differs.
  void share(Module& source, const std::vector<std::string>& names = {});
  template <class... Names>
  void share(Module& source, std::string_view first, const Names&... rest) {
    share(source, std::vector<std::string>{std::string(first), std::string(rest)...});
  }

  /// A deep copy, in which tied parameters stay tied. Like the other copies, it has its own random stream.
  ModulePtr clone() const;
  /// The same parameters, gradients and buffers: for another time step, or a thread that evaluates.
  ModulePtr sharedClone() const;
  /// The same parameters, with its own gradients and buffers: for a thread that trains.
  ModulePtr replica() const;

  /// This module and all inside it, parents first.
  std::vector<Module*> listModules();
  /// Visits each of `listModules`.
  void apply(const std::function<void(Module&)>& visit);
  /// Those whose type is `name`, such as "Linear" or "nn.Linear".
  std::vector<Module*> findModules(std::string_view name);
  /// Those that are a T, or derive from it.
  template <class T>
  std::vector<T*> findModules() {
    std::vector<T*> found;
    for (Module* module : listModules()) {
      if (auto* typed = dynamic_cast<T*>(module)) found.push_back(typed);
    }
    return found;
  }
  /// Puts what `replacement` returns in the place of each module inside this one. Null, or the same, keeps it.
  void replace(const std::function<ModulePtr(const ModulePtr&)>& replacement);
  /// The registered name, or else that of the class.
  std::string typeName() const;

 protected:
  Module();
  /// A plain copy shares its parameters and children with the original. `clone` does not.
  Module(const Module& other);
  Module(Module&& other) noexcept;
  Module& operator=(const Module& other);
  Module& operator=(Module&& other) noexcept;

  /// This module's own random stream.
  Generator& generator();
  /// For wick's own layers: `use`, or None in a user's subclass, which may compute anything.
  BFloat16Use unlessSubclassed(BFloat16Use use) const;

 private:
  friend struct ModuleAccess;

  /// The work of a backward pass: by default `updateGradInput`, then `accGradParameters`.
  virtual Value backpropagate(const Value& input, const Value& gradOutput, const Pass& pass);
  /// States the layer's function in the tape's operations, which gives it higher derivatives. By default it has none.
  virtual void expressOnTape(detail::Expression& e) const;
  /// States what it computes from the node `input`, so that a Predictor can fuse it. By default it says nothing.
  virtual int64_t outline(detail::Outline& o, int64_t input);
  virtual void visitFields(Fields& fields);
  /// The caller owns it. A shared_ptr for each class of layer would cost every user compile time.
  virtual Module* plainCopy() const;

  std::shared_ptr<detail::Core> core_;
};

/// The base of a layer: `struct Scale : Layer<Scale>`, or `Layer<Mine, Linear>` to extend another. The layer names its
/// members in a public `void declare(Fields& f)`.
template <class Derived, class Base = Module>
class Layer : public Base {
 public:
  using Base::Base;

 private:
  void visitFields(Fields& fields) override {
    if constexpr (requires(Derived & layer) { layer.declare(fields); }) static_cast<Derived&>(*this).declare(fields);
  }

  Module* plainCopy() const override {
    if constexpr (std::is_copy_constructible_v<Derived>) {
      return new Derived(static_cast<const Derived&>(*this));
    } else {
      return nullptr;
    }
  }
};

/// For a module whose input and parameter gradients share their work: `Layer<Mine, JointBackward>` implements
/// `backpropagate` alone.
class WICK_EXPORT JointBackward : public Module {
 public:
  Value updateGradInput(const Value& input, const Value& gradOutput) final;
  void accGradParameters(const Value& input, const Value& gradOutput, double scale) final;

 private:
  Value backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) override = 0;
};

/// Prints the module as a tree.
WICK_EXPORT std::ostream& operator<<(std::ostream& out, const Module& module);

}  // namespace wick::nn
