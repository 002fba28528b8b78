#pragma once

#include <wick/nn/model.h>

#include <optional>

namespace wick::nn {

/// The classes that descriptions can name. `Base` is Module or Criterion.
template <class Base>
class Registry {
 public:
  Registry();

  void add(std::string_view name, const detail::Recipe<Base>& recipe, bool builtIn);
  std::optional<detail::Recipe<Base>> find(std::string_view name);
  /// The first name that the class was given.
  std::optional<std::string> nameOf(const std::type_info& type);
  /// That, or else the class's own without its namespaces.
  std::string displayName(const std::type_info& type);
  bool isBuiltIn(const std::type_info& type);
  std::vector<std::string> names();

 private:
  struct Entry {
    std::string name;
    detail::Recipe<Base> recipe;
    bool builtIn;
  };

  /// Under the lock.
  const Entry* entryOf(const std::type_info& type);

  std::vector<Entry> entries_;  ///< guarded by `cellMutex`, which a fork waits for
};

template <class Base>
Registry<Base>& registry();

// The one list of wick's own classes, in catalogue.cpp.
void addBuiltIns(Registry<Module>& modules);
void addBuiltIns(Registry<Criterion>& criteria);

}  // namespace wick::nn
