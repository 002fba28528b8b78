// Models as JSON descriptions and as files:
//
//   {"type": "Sequential", "modules": [{"type": "Linear", "inputSize": 784, "outputSize": 10}, {"type": "LogSoftMax"}]}
#pragma once

#include <wick/nn/criterion.h>
#include <wick/nn/module.h>
#include <wick/nn/recipe.h>

namespace wick::nn {

/// An argument that is left out has its default. An unknown type or argument is an Error.
WICK_EXPORT ModulePtr build(std::string_view json);
/// Likewise for a criterion.
WICK_EXPORT std::shared_ptr<Criterion> buildCriterion(std::string_view json);
/// The description that `build` turns into a module like this one. Throws if a layer is not registered.
WICK_EXPORT std::string describe(const Module& module);

/// Writes one safetensors file. Throws if `load` would not give the same module back. A failure leaves what was at
/// `path` untouched.
WICK_EXPORT void save(const Module& module, const std::filesystem::path& path);
/// Reads what `save` wrote, or a Torch7 file, onto the CPU and in evaluation mode. It runs no code from the file.
WICK_EXPORT ModulePtr load(const std::filesystem::path& path);

/// The types that descriptions can name, in the order of their registration.
WICK_EXPORT std::vector<std::string> registeredModules();
WICK_EXPORT std::vector<std::string> registeredCriteria();

namespace detail {
WICK_EXPORT void addRecipe(std::string_view name, const Recipe<Module>& recipe);
WICK_EXPORT void addRecipe(std::string_view name, const Recipe<Criterion>& recipe);
}  // namespace detail

/// Lets `build`, `save` and `load` handle a layer of your own. Throws if the name belongs to another of your classes,
/// or to one that wick had in version 0.1.0. A name that wick took later becomes yours, and wick's is "wick.NAME".
template <class T>
void registerModule(std::string_view name) {
  detail::addRecipe(name, detail::recipeOf<Module, T>());
}

/// Likewise for `buildCriterion`.
template <class T>
void registerCriterion(std::string_view name) {
  detail::addRecipe(name, detail::recipeOf<Criterion, T>());
}

}  // namespace wick::nn
