// A sequence leaves a ReLU to its neighbour where that saves passes over memory: to batch normalisation before it,
// which applies it on the way, and to max pooling after it, which applies it to the few elements that win.
#pragma once

#include <wick/nn/containers.h>

namespace wick::nn {

/// Modules `first` and the next of a sequence, as one step.
struct FusedPair {
  /// `worker` is null if they cannot be fused.
  FusedPair(const Container& sequence, size_t first);

  Value forward(const Value& input) const;
  Value backward(const Value& input, const Value& gradOutput, const Pass& pass) const;

  /// The pair that `forward` ran, whatever has been switched since.
  static FusedPair ran(const Container& sequence, size_t first);

  Module* worker = nullptr;
  Module* relu = nullptr;
  bool reluFirst = false;

 private:
  FusedPair(Module& a, Module& b);
};

/// Whether anything may ask for the results of the sequence's modules one by one.
bool wantsEveryResult(const Container& sequence);

}  // namespace wick::nn
