#pragma once

#include "module/core.h"

namespace wick::nn {

/// A reference to a lambda, for a call that must not allocate.
template <class... Arguments>
class Continuation {
 public:
  template <class Function>
  Continuation(const Function& function)
      : function_(&function), call_([](const void* f, Arguments... arguments) -> Value {
          return (*static_cast<const Function*>(f))(arguments...);
        }) {}
  Value operator()(Arguments... arguments) const { return call_(function_, arguments...); }

 private:
  const void* function_;
  Value (*call_)(const void*, Arguments...);
};

/// A child that is attached to a layer from outside, and runs around each of its passes. The layer need not know it.
class Adapter : public Module {
 public:
  virtual Value forwardAround(Module& layer, const Value& input, Continuation<> forward) = 0;
  virtual Value backwardAround(Module& layer, const Value& input, const Value& gradOutput, const Pass& pass,
                               Continuation<const Pass&> backward) = 0;

  Value updateOutput(const Value& /*input*/) final { fail("an adapter runs only as a part of its layer"); }
  Value updateGradInput(const Value& input, const Value& /*gradOutput*/) final { return updateOutput(input); }
};

}  // namespace wick::nn
