#include "module/call.h"

#include "module/tree.h"

#include <atomic>

namespace wick::nn {
namespace {

/// An Error that already says which layer raised it.
class LocatedError : public Error {
 public:
  using Error::Error;
};

std::atomic<uint64_t> outermostCalls = 0;

}  // namespace

Call::Call(Module& module, Kind kind)
    : module(module),
      caller(innermost_),
      root(caller != nullptr ? caller->root : &module),
      kind(kind),
      number(caller != nullptr ? caller->number : ++outermostCalls),
      run(caller != nullptr ? caller->run : Run{number, &coreOf(module)}) {
  innermost_ = this;
}

void Call::rethrowWithPath(const Error& error) const {
  if (dynamic_cast<const LocatedError*>(&error) != nullptr) throw;
  throw LocatedError(path(module.label()) + ": " + error.what());
}

std::string Call::path(const std::string& name) const {
  if (caller == nullptr) return name;
  std::string key;
  forEachChild(caller->module, [&](Module& child, const Place& place) {
    if (&child == &module) key = place.key() + " ";
  });
  return caller->path(caller->module.typeName()) + " > " + key + name;
}

bool isPredicting() { return Call::innermost() != nullptr && Call::innermost()->kind == Call::Kind::Predict; }

bool Module::isTraining() const { return coreOf(*this).training && !isPredicting(); }

bool Module::needsGradInput() const {
  const Call* call = Call::of(*this);
  return coreOf(*this).needsGradInput && (call == nullptr || call->wantsGradInput);
}

}  // namespace wick::nn
