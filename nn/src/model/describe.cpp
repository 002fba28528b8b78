// From modules to JSON. A module's options do not say everything: its user may have changed a child that the
// constructor made, or the shape of a tensor. So the description is built, and amended where the result differs.
#include "model/description.h"
#include "module/options.h"
#include "module/registry.h"
#include "module/tree.h"

#include <wick/detail/generator_scope.h>

#include <algorithm>
#include <cmath>

namespace wick::nn {
namespace {

using detail::Option;

Json toJson(const Option& option) {
  switch (option.kind) {
    case Option::Kind::Flag: return option.integer != 0;
    case Option::Kind::Integer: return option.integer;
    case Option::Kind::Number:
      if (std::isnan(option.number)) return "nan";
      return std::isfinite(option.number) ? Json(option.number) : Json(toText(option));
    case Option::Kind::Text: return option.text;
    default: break;
  }
  Json list = Json::array();
  for (const Option& item : option.items) list.push_back(toJson(item));
  return list;
}

/// Its type, its options and the children that it holds by pointer.
Json describeModule(const Module& module, TypeNames names) {
  const std::string type = module.typeName();
  const auto fullName = registry<Module>().nameOf(typeid(module));
  require(fullName.has_value(), type, " is not registered. Call nn::registerModule<", type, ">(\"", type, "\") first.");
  Json json = {{"type", names == TypeNames::Full ? *fullName : type}};
  for (const Option& option : optionsOf(module)) {
    require(!json.contains(option.name) && option.name != "modules", type, " cannot have an option named \"",
            option.name, "\"");
    json[option.name] = toJson(option);
  }
  forEachChild(module, [&](Module& child, const Place& place) {
    if (place.name.empty()) {
      json["modules"].push_back(describeModule(child, names));
    } else if (place.pointer != nullptr) {
      json[place.key()] = describeModule(child, names);
    }
  });
  return json;
}

struct Children {
  explicit Children(const Module& parent) {
    forEachChild(parent, [&](Module& child, const Place& place) {
      if (place.name.empty()) return listed.push_back(&child);
      require(named.emplace(place.name, Named{&child, place.pointer != nullptr}).second, parent.typeName(),
              " declares the child \"", place.name, "\" twice");
    });
  }

  struct Named {
    const Module* module;
    bool byPointer;
  };
  std::vector<const Module*> listed;
  std::map<std::string, Named, std::less<>> named;
};

bool sameClass(const Module* a, const Module* b) { return typeid(*a) == typeid(*b); }

/// Compares a module with the twin that was built from its description, and adds to that what the twin lacks.
class Amender {
 public:
  explicit Amender(TypeNames names) : names_(names) {}

  void compare(const Module& module, const Module& twin, Json& json, const std::string& path) {
    // Other options may bring other children and tensors, so those wait for the next twin.
    if (!compareOptions(module, twin, json, path)) return;
    const Children own(module);
    const Children twins(twin);
    compareListed(own, twins, json, path);
    compareNamed(own, twins, json, path);
    compareTensors(module, twin, json, path);
  }

  bool amended() const { return amended_; }
  /// The first difference, or empty.
  const std::string& difference() const { return difference_; }

 private:
  void note(const std::string& path, const std::string& what) {
    if (difference_.empty()) difference_ = message(path, ": ", what, " would not be the same");
  }

  /// Returns whether that is news.
  bool set(Json& json, const std::string& key, Json value) {
    if (json.contains(key) && json[key] == value) return false;
    json[key] = std::move(value);
    return amended_ = true;
  }

  /// Returns false if it changed one.
  bool compareOptions(const Module& module, const Module& twin, Json& json, const std::string& path) {
    const std::vector<Option> twins = optionsOf(twin);
    bool changed = false;
    for (const Option& option : optionsOf(module)) {
      const Option* other = findOption(twins, option.name);
      if (other != nullptr && toJson(*other) == toJson(option)) continue;
      note(path, message("its option \"", option.name, "\""));
      if (!json.contains(option.name)) changed = set(json, option.name, toJson(option));
    }
    return !changed;
  }

  /// `described` is the child's whole description, or null if the parent's constructor makes it.
  void compareChild(const Module& child, const Module& twin, Json* described, Json& parent, const std::string& key,
                    const std::string& parentPath) {
    const std::string path = message(parentPath, " > ", key, " ", child.typeName());
    if (!sameClass(&child, &twin)) return note(path, "its class");
    if (described != nullptr) return compare(child, twin, *described, path);
    Json& inner = parent[kInnerKey];
    compare(child, twin, inner[key], path);
    if (inner[key].empty()) inner.erase(key);
    if (inner.empty()) parent.erase(kInnerKey);
  }

  void compareListed(const Children& own, const Children& twins, Json& json, const std::string& path) {
    const bool described = json.contains("modules");
    if (std::ranges::equal(own.listed, twins.listed, sameClass)) {
      for (size_t i = 0; i < own.listed.size(); ++i)
        compareChild(*own.listed[i], *twins.listed[i], described ? &json["modules"][i] : nullptr, json, message(i),
                     path);
      return;
    }
    note(path, "its list of modules");
    if (described) return;
    Json list = Json::array();
    for (const Module* child : own.listed) list.push_back(describeModule(*child, names_));
    set(json, "modules", std::move(list));
  }

  void compareNamed(const Children& own, const Children& twins, Json& json, const std::string& path) {
    for (const auto& [name, child] : own.named) {
      const auto twin = twins.named.find(name);
      const bool described = child.byPointer && json.contains(name) && json[name].is_object();
      if (twin != twins.named.end() && sameClass(child.module, twin->second.module)) {
        compareChild(*child.module, *twin->second.module, described ? &json[name] : nullptr, json, name, path);
        continue;
      }
      note(path, message("its child \"", name, "\""));
      if (child.byPointer && !json.contains(name)) set(json, name, describeModule(*child.module, names_));
    }
    for (const auto& [name, twin] : twins.named) {
      if (own.named.contains(name)) continue;
      note(path, message("its child \"", name, "\""));
      if (twin.byPointer) set(json[kInnerKey], name, nullptr);
    }
  }

  static std::map<std::string, Tensor> ownTensors(const Module& module) {
    const std::lock_guard lock(bindingMutex());
    std::map<std::string, Tensor> tensors;
    for (const Slot& slot : slotsOf(module)) {
      if (slot.value->tensor.defined()) tensors[slot.name] = slot.value->tensor;
    }
    return tensors;
  }

  void compareTensors(const Module& module, const Module& twin, Json& json, const std::string& path) {
    std::map<std::string, Tensor> twins = ownTensors(twin);
    for (const auto& [name, tensor] : ownTensors(module)) {
      const auto other = twins.extract(name);
      if (other.empty() || other.mapped().sizes() != tensor.sizes()) {
        note(path, message("the shape of its ", name));
        set(json[kTensorsKey], name, std::vector<int64_t>(tensor.sizes().begin(), tensor.sizes().end()));
      } else if (isFloating(other.mapped().dtype()) != isFloating(tensor.dtype())) {
        note(path, message("the dtype of its ", name));
      }
    }
    for (const auto& [name, tensor] : twins) {
      note(path, message("its lack of ", name));
      set(json[kTensorsKey], name, nullptr);
    }
  }

  TypeNames names_;
  bool amended_ = false;
  std::string difference_;
};

/// Throws if the text could not be read back.
std::string printed(const Json& json) {
  std::string text = wick::detail::printJson(json, "the description");
  parseDescription(text);
  return text;
}

/// Throws if no description gives the module back.
std::string amendedDescription(const Module& module, Json json, TypeNames names) {
  constexpr int kMostRounds = 64;  // each level of changes inside changes takes one or two
  const std::vector<NamedSlot> slots = namedSlots(module);
  uint64_t elements = 0;
  for (const NamedSlot& named : slots) elements += named.value().nElement();
  const wick::detail::GeneratorScope ownNumbers;
  for (int round = 0;; ++round) {
    ModulePtr twin;
    {
      const wick::detail::PlaceholderScope scope(budgetFor(slots.size(), elements));
      twin = buildModule(json, names);
    }
    Amender amender(names);
    amender.compare(module, *twin, json, module.typeName());
    if (amender.difference().empty()) return printed(json);
    require(amender.amended() && round < kMostRounds, amender.difference());
  }
}

}  // namespace

Description describeAndCheck(const Module& module, TypeNames names) {
  requireNoRepeats(module);
  const Json json = describeModule(module, names);
  std::string plain = printed(json);
  try {
    return {amendedDescription(module, json, names), ""};
  } catch (const std::exception& error) {  // a user's constructor may throw anything
    return {std::move(plain), error.what()};
  }
}

std::string describe(const Module& module) { return describeAndCheck(module, TypeNames::Short).text; }

}  // namespace wick::nn
