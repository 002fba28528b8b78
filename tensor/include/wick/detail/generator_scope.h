// Not installed.
#pragma once

#include <wick/tensor/random.h>

#include <utility>

namespace wick::detail {

/// While it lives, this thread's `defaultGenerator()` is a private one, so that work done aside leaves the program's
/// random numbers as they were, whatever other threads draw meanwhile.
class GeneratorScope {
 public:
  GeneratorScope() : outer_(std::exchange(innermost(), &generator_)) {}
  GeneratorScope(const GeneratorScope&) = delete;
  GeneratorScope& operator=(const GeneratorScope&) = delete;
  ~GeneratorScope() { innermost() = outer_; }

  /// That of this thread's innermost scope, or null.
  static Generator* current() { return innermost(); }

 private:
  static Generator*& innermost() {
    thread_local Generator* generator = nullptr;
    return generator;
  }

  Generator generator_;
  Generator* outer_;
};

}  // namespace wick::detail
