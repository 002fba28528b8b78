#include "module/observer.h"
#include "module/tree.h"
#include "module/values.h"

#include <wick/nn/nan_watch.h>
#include <wick/tensor/arithmetic.h>
#include <wick/tensor/reductions.h>

#include <cmath>

namespace wick::nn {
namespace {

/// In rising order of harm.
enum class Flaw { None, Infinity, NaN };

std::string toText(Flaw flaw) { return flaw == Flaw::NaN ? "NaN" : "an infinity"; }

Flaw flawOf(const Value& value) {
  Flaw worst = Flaw::None;
  forEachTensor(value, [&](const Tensor& x) {
    if (!x.defined() || !isFloating(x.dtype()) || x.nElement() == 0) return;
    const double largest = max(abs(elementSize(x.dtype()) == 2 ? x.to(DType::Float32) : x)).item();
    worst = std::max(worst, std::isnan(largest) ? Flaw::NaN : std::isinf(largest) ? Flaw::Infinity : Flaw::None);
  });
  return worst;
}

class NaNObserver final : public PassObserver {
 public:
  explicit NaNObserver(Flaw least) : least_(least) {}

  void end(Module& module, Direction direction, const Value& given, const Value& result) override {
    const bool forward = direction == Direction::Forward;
    const char* givenName = forward ? "input" : "gradOutput";
    if (const Flaw flaw = flawOf(result); flaw >= least_)
      fail(forward ? "the output" : "the input's gradient", " holds ", flaw, cause(module, givenName, given));
    if (forward || !module.isTrainable()) return;
    for (const Slot& slot : slotsOf(module)) {
      if (const Flaw flaw = slot.isParameter() ? flawOf(slot.gradient->tensor) : Flaw::None; flaw >= least_)
        fail("the gradient of ", slot.name, " holds ", flaw, cause(module, givenName, given));
    }
  }

 private:
  static std::string cause(const Module& module, const char* givenName, const Value& given) {
    if (const Flaw flaw = flawOf(given); flaw != Flaw::None)
      return message(". Its ", givenName, " already held ", flaw);
    for (const Slot& slot : slotsOf(module)) {
      if (const Flaw flaw = flawOf(slot.value->tensor); flaw != Flaw::None)
        return message(". Its ", slot.name, " holds ", flaw);
    }
    return message(", though its ", givenName, " was finite");
  }

  Flaw least_;
};

}  // namespace

NaNWatch::NaNWatch(const NaNWatchOptions& options)
    : observer_(std::make_unique<NaNObserver>(options.infinities ? Flaw::Infinity : Flaw::NaN)) {}

NaNWatch::~NaNWatch() = default;

}  // namespace wick::nn
