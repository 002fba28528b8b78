#pragma once

#include "module/core.h"

namespace wick::nn {

/// The members that a layer declares as one parameter.
struct ParameterMembers {
  Module* module = nullptr;
  Tensor* value = nullptr;  ///< null if there is no such parameter
  Tensor* gradient = nullptr;
};

/// During a pass with substitutes, the value is the substitute.
ParameterMembers parameterAt(const Module& root, std::string_view path);

/// While it lives, a pass's substitutes are in their layers' members. Layers that share those parameters do not see it.
class Substitution {
 public:
  /// For a forward pass. Throws if a substitute has no parameter like it.
  Substitution(const Module& root, const KeptSubstitutes& substitutes);
  Substitution(const Substitution&) = delete;
  Substitution& operator=(const Substitution&) = delete;
  ~Substitution();

  /// Prepares a backward pass that adds to `gradients`, and to the layers' own only as `pass` asks. Returns the pass to
  /// run for that.
  Pass redirectGradients(std::span<const Tensor> gradients, Pass pass);
  /// Prepares one in which the root layer's own gradients go to waste.
  void discardOwnGradients();

 private:
  struct Flags {
    Core* core;
    bool substituted;
    bool trainable;
  };

  void put(const Module& module, Tensor& member, const Tensor& tensor);

  const Module& root_;
  CachedVector<ParameterMembers> parameters_;
  CachedVector<std::pair<Tensor*, Tensor>> members_;  ///< with what they held
  CachedVector<Flags> flags_;
};

}  // namespace wick::nn
