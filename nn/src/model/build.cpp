// From JSON to modules and criteria.
#include "model/construct.h"
#include "model/description.h"
#include "module/options.h"
#include "module/registry.h"
#include "module/tree.h"

#include <wick/nn/criterion_lists.h>
#include <wick/tensor/factories.h>

#include <algorithm>

namespace wick::nn {
namespace {

using detail::Option;
using wick::detail::PlaceholderScope;

Option toOption(const std::string& name, const Json& json) {
  Option option;
  if (json.is_boolean()) {
    option = detail::toOption(json.get<bool>());
  } else if (json.is_number_float() || (json.is_number_unsigned() && json.get<uint64_t>() > INT64_MAX)) {
    option = detail::toOption(json.get<double>());
  } else if (json.is_number()) {
    option = detail::toOption(json.get<int64_t>());
  } else if (json.is_string()) {
    option = detail::toOption(json.get<std::string>());
  } else {
    require(json.is_array(), "\"", name, "\" cannot be ", json.is_null() ? "null" : "an object");
    option.kind = Option::Kind::List;
    option.items.reserve(json.size());
    for (const Json& item : json) option.items.push_back(toOption(name, item));
  }
  option.name = name;
  return option;
}

std::string typeOf(const Json& json) {
  require(json.is_object() && json.contains("type") && json["type"].is_string(),
          "a description must be a JSON object with a \"type\"");
  return json["type"].get<std::string>();
}

bool describesChildren(const std::string& key, const Json& value) { return key == "modules" || value.is_object(); }

template <class Base>
std::vector<Option> optionsIn(const Json& json) {
  std::vector<Option> options;
  for (const auto& [key, value] : json.items()) {
    if (key != "type" && !(std::is_same_v<Base, Module> ? describesChildren(key, value) : key == "criterions"))
      options.push_back(toOption(key, value));
  }
  return options;
}

template <class Base>
detail::Recipe<Base> recipeNamed(const std::string& type, TypeNames names) {
  if (const auto recipe = registry<Base>().find(type)) return *recipe;
  const auto own = registry<Base>().find(message(kOwnNamePrefix, type));
  require(own && names == TypeNames::Short, "there is no such type. If it is your own, call nn::register",
          std::is_same_v<Base, Module> ? "Module" : "Criterion", "<", type, ">(\"", type, "\") first.",
          own ? message(" In a file, wick's class of that name is \"", kOwnNamePrefix, type, "\".") : "");
  return *own;
}

/// Puts the path before an Error. A constructor's begins with the name of its class or its family, which is left out.
[[noreturn]] void failAt(const std::string& path, std::string_view name, std::string_view reason) {
  const size_t colon = reason.find(": ");
  const std::string_view head = reason.substr(0, colon);
  if (colon != std::string_view::npos && !name.empty() && (name.ends_with(head) || head.ends_with(name)))
    reason.remove_prefix(colon + 2);
  fail(path, path.empty() ? "" : ": ", reason);
}

template <class Base>
std::shared_ptr<Base> constructAt(const Json& json, std::string& path, TypeNames names) {
  std::string name;
  try {
    const std::string type = typeOf(json);
    path += type;
    const detail::Recipe<Base> recipe = recipeNamed<Base>(type, names);
    name = registry<Base>().displayName(*recipe.type);
    if (name.starts_with(kOwnNamePrefix)) name.erase(0, kOwnNamePrefix.size());
    return construct(recipe, optionsIn<Base>(json));
  } catch (const Error& error) {
    failAt(path, name, error.what());
  }
}

/// Sets options of a child that its parent's constructor made.
void setOptions(Module& module, const Json& json, const std::string& path) try {
  require(json.is_object() && !json.contains("type"), "its changes must be an object without a \"type\"");
  const std::vector<Option> given = optionsIn<Module>(json);
  OptionFields setter(given);
  ModuleAccess::declare(module, setter);
  for (const Option& option : given)
    require(findOption(setter.found(), option.name) != nullptr, "it has no argument \"", option.name, "\"");
  // Only the constructor knows which values are valid.
  const auto name = registry<Module>().nameOf(typeid(module));
  if (name && !given.empty()) construct(*registry<Module>().find(*name), optionsOf(module));
} catch (const Error& error) {
  failAt(path, module.typeName(), error.what());
}

/// Gives the module's own tensors the shapes that `shapes` has under their names. Null takes one away.
void reshapeTensors(Module& module, const Json& shapes, const std::string& path) try {
  bool made = false;
  for (const auto& item : shapes.items()) {
    const std::vector<Slot>& slots = slotsOf(module);
    const auto slot = std::ranges::find(slots, item.key(), &Slot::name);
    require(slot != slots.end(), "it has no parameter or buffer \"", item.key(), "\"");
    Tensor value;
    if (!item.value().is_null()) {
      const Tensor& old = slot->value->tensor;
      const auto sizes = detail::fromOption<Shape>(toOption(item.key(), item.value()));
      require(!old.defined() || old.dim() == sizes.rank(), "its ", item.key(), " must have the rank of ", old.sizes(),
              ", but it has the shape ", sizes);
      value = zeros(sizes, old.defined() ? old.dtype() : DType::Float32);
      made = true;
    }
    rebind(*slot->value, value);
    if (slot->gradient != nullptr) rebind(*slot->gradient, value.defined() ? zerosLike(value) : value);
  }
  if (made && PlaceholderScope::current() == nullptr) module.reset();
} catch (const Error& error) {
  failAt(path, module.typeName(), error.what());
}

/// Makes a module that has its options into what the rest of its description says.
class Completer final : public Fields {
 public:
  static ModulePtr buildAt(const Json& json, std::string path, TypeNames names) {
    ModulePtr module = constructAt<Module>(json, path, names);
    Completer(json, std::move(path), names).complete(*module);
    return module;
  }

  void child(std::string_view name, Module& module) override { change(name, module); }

  void child(std::string_view name, ModulePtr& module) override {
    if (const Json* json = take(children_, name)) module = buildAt(*json, pathOf(name), names_);
    if (const auto found = changes_.find(name); found != changes_.end() && found->second->is_null()) {
      changes_.erase(found);
      module = nullptr;
    }
    if (module != nullptr) change(name, *module);
  }

  void children(std::vector<ModulePtr>& modules) override {
    if (const Json* list = take(children_, "modules")) {
      require(list->is_array(), path_, ": \"modules\" must be a list");
      modules.clear();
      for (const Json& json : *list) modules.push_back(buildAt(json, pathOf(message(modules.size())), names_));
    }
    for (size_t i = 0; i < modules.size() && !changes_.empty(); ++i) change(message(i), *modules[i]);
  }

 private:
  using Entries = std::map<std::string, const Json*, std::less<>>;

  Completer(const Json& json, std::string path, TypeNames names) : path_(std::move(path)), names_(names) {
    for (const auto& [key, value] : json.items()) {
      if (describesChildren(key, value)) children_[key] = &value;
    }
    shapes_ = take(children_, kTensorsKey);
    if (const Json* inner = take(children_, kInnerKey)) {
      for (const auto& [key, value] : inner->items()) changes_[key] = &value;
    }
  }

  static const Json* take(Entries& entries, std::string_view key) {
    const auto found = entries.find(key);
    return found == entries.end() ? nullptr : entries.extract(found).mapped();
  }

  std::string pathOf(std::string_view key) const { return message(path_, " > ", key, " "); }

  void complete(Module& module) {
    try {
      ModuleAccess::declare(module, *this);
    } catch (const Error& error) {
      if (std::string_view(error.what()).starts_with(path_)) throw;  // a child's, which has its path
      failAt(path_, module.typeName(), error.what());
    }
    for (const Entries* left : {&children_, &changes_}) {
      if (!left->empty()) fail(path_, ": it has no child or argument \"", left->begin()->first, "\"");
    }
    if (shapes_ != nullptr) reshapeTensors(module, *shapes_, path_);
  }

  void change(std::string_view key, Module& module) {
    const Json* json = take(changes_, key);
    if (json == nullptr) return;
    const std::string path = pathOf(key) + module.typeName();
    setOptions(module, *json, path);
    Completer(*json, path, names_).complete(module);
  }

  std::string path_;
  TypeNames names_;
  Entries children_;  ///< these two lose each entry as it is used
  Entries changes_;
  const Json* shapes_ = nullptr;
};

std::shared_ptr<Criterion> buildCriterionAt(const Json& json, std::string path) {
  std::shared_ptr<Criterion> criterion = constructAt<Criterion>(json, path, TypeNames::Short);
  if (!json.contains("criterions")) return criterion;
  auto* list = dynamic_cast<CriterionList*>(criterion.get());
  require(list != nullptr && json["criterions"].is_array(), path,
          ": only a list of criteria has \"criterions\", which must be a list");
  for (const Json& item : json["criterions"])
    list->criterions.push_back(buildCriterionAt(item, message(path, " > ", list->criterions.size(), " ")));
  return criterion;
}

template <class Make>
auto fromDescription(std::string_view text, const Make& make) try {
  return make(parseDescription(text));
} catch (const std::bad_alloc&) {
  fail("there is not enough memory to build a description of ", text.size(), " bytes");
}

}  // namespace

Json parseDescription(std::string_view text) {
  // Half a million layers. As an option, each value takes some hundreds of bytes for a moment.
  constexpr size_t kMostValues = size_t{1} << 21;
  return wick::detail::parseJson(text, "the description", kMostValues);
}

// Room for each element and its gradient in Float64, and for what a constructor makes besides.
PlaceholderScope::Budget budgetFor(uint64_t tensors, uint64_t elements) {
  return {(uint64_t{256} << 20) + 3 * sizeof(double) * elements, 4096 + 4 * tensors,
          "that is far more than the tensors in the file"};
}

ModulePtr buildModule(const Json& description, TypeNames names) { return Completer::buildAt(description, "", names); }

ModulePtr build(std::string_view json) {
  return fromDescription(json, [](const Json& description) {
    requireMemoryFor([&] { buildModule(description, TypeNames::Short); });
    return buildModule(description, TypeNames::Short);
  });
}

std::shared_ptr<Criterion> buildCriterion(std::string_view json) {
  return fromDescription(json, [](const Json& description) { return buildCriterionAt(description, ""); });
}

}  // namespace wick::nn
