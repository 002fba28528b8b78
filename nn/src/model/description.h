// Modules to and from JSON. docs/model-files.md specifies it.
#pragma once

#include <wick/detail/json.h>
#include <wick/detail/loading.h>
#include <wick/nn/module.h>

namespace wick::nn {

using wick::detail::Json;

/// The keys for what differs from the module that the constructor makes: in its children, and in its tensors' shapes.
constexpr const char* kInnerKey = "wick.inner";
constexpr const char* kTensorsKey = "wick.tensors";

/// Whether "Mish" may stand for "wick.Mish" where no user's class has the name. In a file it may not.
enum class TypeNames { Short, Full };

/// Refuses text that is nested too deeply, or has too many values.
Json parseDescription(std::string_view text);
ModulePtr buildModule(const Json& description, TypeNames names);

/// What a model's tensors may come to while it is built from a file that has this many.
wick::detail::PlaceholderScope::Budget budgetFor(uint64_t tensors, uint64_t elements);

struct Description {
  std::string text;
  std::string problem;  ///< why `buildModule` would not give the module back, or empty
};
/// It builds the description on placeholders to check it, and draws nothing from the default generator.
Description describeAndCheck(const Module& module, TypeNames names);

}  // namespace wick::nn
