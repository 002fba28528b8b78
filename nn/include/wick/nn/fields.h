#pragma once

#include <wick/nn/option.h>
#include <wick/nn/saved_pass.h>

#include <memory>
#include <string_view>

namespace wick::nn {

class Module;
using ModulePtr = std::shared_ptr<Module>;

/// What a layer's `declare` names its members to. Clearing, converting, cloning, sharing, printing, saving and the
/// optimizers all work from that. `declare` is called often and no address is kept, so it should do nothing else.
class WICK_EXPORT Fields {
 public:
  /// A setting: a bool, number, enum, string or Shape, a vector of those, or a Tensor of rank 1. Name the constructor's
  /// arguments first and in their order, for `build` passes them to it; the others it sets afterwards.
  template <class T>
  void option(std::string_view name, T& value) {
    static_assert(detail::kIsOption<T>,
                  "an option is a bool, number, enum, string, Shape, Tensor or a vector of those");
    if (!wantsOptions()) return;
    detail::Option option = detail::toOption(value);
    if (exchangeOption(name, option)) value = detail::fromOption<T>(option);
  }

  /// Learned, and its gradient. Both are row-major. An undefined one, such as an absent bias, is left out.
  virtual void parameter(std::string_view /*name*/, Tensor& /*value*/, Tensor& /*gradient*/) {}
  /// Saved with the parameters, but not given to optimizers: running statistics, say.
  virtual void buffer(std::string_view /*name*/, Tensor& /*value*/) {}
  /// Kept from `updateOutput` for the backward pass, and dropped by `clearState`.
  virtual void scratch(std::string_view /*name*/, Tensor& /*value*/) {}
  virtual void scratch(std::string_view /*name*/, Value& /*value*/) {}
  virtual void scratch(std::string_view /*name*/, SavedPass& /*value*/) {}
  virtual void scratch(std::string_view /*name*/, SavedPasses& /*value*/) {}
  /// Carried from one call to the next, by `predict` too. `clearState` drops it, and it is not saved with the model.
  virtual void state(std::string_view /*name*/, Tensor& /*value*/) {}

  /// A module inside this one, which the constructor makes. Its path is `name`.
  virtual void child(std::string_view /*name*/, Module& /*module*/) {}
  virtual void child(std::string_view /*name*/, ModulePtr& /*module*/) {}
  /// A container's modules. Their paths are their positions.
  virtual void children(std::vector<ModulePtr>& /*modules*/) {}

 protected:
  ~Fields() = default;

 private:
  virtual bool wantsOptions() const { return false; }
  /// Returns whether it changed the option.
  virtual bool exchangeOption(std::string_view /*name*/, detail::Option& /*option*/) { return false; }
};

}  // namespace wick::nn
