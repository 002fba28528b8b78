#pragma once

#include "module/core.h"

namespace wick::nn {

namespace detail {
/// As a person would write it: 3, true, "text" or (2, 3).
std::string toText(const Option& option);
}  // namespace detail

/// Lists the options that are declared to it, and sets those that it was given.
class OptionFields final : public Fields {
 public:
  explicit OptionFields(std::vector<detail::Option> given = {}) : given_(std::move(given)) {}

  /// As they were before any was set.
  const std::vector<detail::Option>& found() const { return found_; }

 private:
  bool wantsOptions() const override { return true; }
  bool exchangeOption(std::string_view name, detail::Option& option) override;

  std::vector<detail::Option> given_;
  std::vector<detail::Option> found_;
};

std::vector<detail::Option> optionsOf(const Module& module);
const detail::Option* findOption(const std::vector<detail::Option>& options, std::string_view name);

}  // namespace wick::nn
