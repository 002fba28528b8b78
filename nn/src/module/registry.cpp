#include "module/registry.h"

#include "module/core.h"

#include <cxxabi.h>

namespace wick::nn {
namespace {

std::string className(const std::type_info& type) {
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), &std::free);
  const std::string name = demangled != nullptr ? demangled.get() : type.name();
  const size_t scope = name.rfind("::", name.find('<'));
  return scope == std::string::npos ? name : name.substr(scope + 2);
}

}  // namespace

template <class Base>
Registry<Base>::Registry() {
  addBuiltIns(*this);
  addLaterBuiltIns(*this);
}

template <class Base>
void Registry<Base>::add(std::string_view name, const detail::Recipe<Base>& recipe, bool builtIn) {
  // The constructor adds the built-in ones, and a thread that waits for it may hold the lock.
  std::unique_lock lock(bindingMutex(), std::defer_lock);
  if (!builtIn) lock.lock();
  require(!name.empty(), "a class cannot be registered under an empty name");
  if (const Entry* entry = entryNamed(name)) {
    require(*entry->recipe.type == *recipe.type, "the name \"", name, "\" is already registered for another class");
    return;
  }
  entries_.push_back({std::string(name), recipe, builtIn});
}

template <class Base>
std::optional<detail::Recipe<Base>> Registry<Base>::find(std::string_view name) {
  const std::lock_guard lock(bindingMutex());
  const Entry* entry = entryNamed(name);
  return entry != nullptr ? std::optional(entry->recipe) : std::nullopt;
}

template <class Base>
auto Registry<Base>::entryNamed(std::string_view name) -> const Entry* {
  for (const Entry& entry : entries_) {
    if (entry.name == name) return &entry;
  }
  return nullptr;
}

template <class Base>
std::string Registry<Base>::shortName(const Entry& entry) {
  if (!entry.builtIn || !entry.name.starts_with(kOwnNamePrefix)) return entry.name;
  const std::string name = entry.name.substr(kOwnNamePrefix.size());
  return entryNamed(name) == nullptr ? name : entry.name;
}

template <class Base>
auto Registry<Base>::entryOf(const std::type_info& type) -> const Entry* {
  for (const Entry& entry : entries_) {
    if (*entry.recipe.type == type) return &entry;
  }
  return nullptr;
}

template <class Base>
std::optional<std::string> Registry<Base>::nameOf(const std::type_info& type) {
  const std::lock_guard lock(bindingMutex());
  const Entry* entry = entryOf(type);
  return entry != nullptr ? std::optional(entry->name) : std::nullopt;
}

template <class Base>
std::string Registry<Base>::displayName(const std::type_info& type) {
  const std::lock_guard lock(bindingMutex());
  const Entry* entry = entryOf(type);
  return entry != nullptr ? shortName(*entry) : className(type);
}

template <class Base>
bool Registry<Base>::isBuiltIn(const std::type_info& type) {
  const std::lock_guard lock(bindingMutex());
  const Entry* entry = entryOf(type);
  return entry != nullptr && entry->builtIn;
}

template <class Base>
std::vector<std::string> Registry<Base>::names() {
  const std::lock_guard lock(bindingMutex());
  std::vector<std::string> list;
  for (const Entry& entry : entries_) list.push_back(shortName(entry));
  return list;
}

template <class Base>
Registry<Base>& registry() {
  static auto* const instance = new Registry<Base>;
  return *instance;
}

template class Registry<Module>;
template class Registry<Criterion>;
template Registry<Module>& registry();
template Registry<Criterion>& registry();

void detail::addRecipe(std::string_view name, const Recipe<Module>& recipe) {
  registry<Module>().add(name, recipe, false);
}

void detail::addRecipe(std::string_view name, const Recipe<Criterion>& recipe) {
  registry<Criterion>().add(name, recipe, false);
}

std::vector<std::string> registeredModules() { return registry<Module>().names(); }
std::vector<std::string> registeredCriteria() { return registry<Criterion>().names(); }

}  // namespace wick::nn
