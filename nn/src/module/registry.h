#pragma once

#include <wick/nn/model.h>

#include <optional>

namespace wick::nn {

/// wick's classes that are newer than version 0.1.0 are registered with this before their names, and files hold those
/// full names. So "Mish" in a file is always a user's class, and a user may still register it.
constexpr std::string_view kOwnNamePrefix = "wick.";

/// The classes that descriptions can name. `Base` is Module or Criterion.
template <class Base>
class Registry {
 public:
  Registry();

  void add(std::string_view name, const detail::Recipe<Base>& recipe, bool builtIn);
  /// By its full name.
  std::optional<detail::Recipe<Base>> find(std::string_view name);
  /// The first full name that the class was given.
  std::optional<std::string> nameOf(const std::type_info& type);
  /// That without `kOwnNamePrefix`, unless a user's class has the shorter name. For a class that is not registered,
  /// its own name without its namespaces.
  std::string displayName(const std::type_info& type);
  bool isBuiltIn(const std::type_info& type);
  /// As `displayName` gives them, with a class's further names.
  std::vector<std::string> names();

 private:
  struct Entry {
    std::string name;
    detail::Recipe<Base> recipe;
    bool builtIn;
  };

  // Under the lock.
  const Entry* entryOf(const std::type_info& type);
  const Entry* entryNamed(std::string_view name);
  std::string shortName(const Entry& entry);

  std::vector<Entry> entries_;  ///< guarded by `bindingMutex`, which a fork waits for
};

template <class Base>
Registry<Base>& registry();

// The one list of wick's own classes, in catalogue.cpp.
void addBuiltIns(Registry<Module>& modules);
void addBuiltIns(Registry<Criterion>& criteria);
void addLaterBuiltIns(Registry<Module>& modules);
void addLaterBuiltIns(Registry<Criterion>& criteria);

}  // namespace wick::nn
