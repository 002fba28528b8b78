// Modules to and from JSON.
#include "model/construct.h"
#include "module/options.h"
#include "module/registry.h"
#include "module/tree.h"

#include <wick/detail/json.h>
#include <wick/nn/criterion_lists.h>

#include <cmath>

namespace wick::nn {
namespace {

using detail::Option;
using wick::detail::Json;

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
    for (const Json& item : json) option.items.push_back(toOption(name, item));
  }
  option.name = name;
  return option;
}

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

std::string typeOf(const Json& json) {
  require(json.is_object() && json.contains("type") && json["type"].is_string(),
          "a description must be a JSON object with a \"type\"");
  return json["type"].get<std::string>();
}

bool describesChildren(const std::string& key, const Json& value) { return key == "modules" || value.is_object(); }

template <class Base>
std::shared_ptr<Base> constructFrom(const Json& json) {
  constexpr bool kModule = std::is_same_v<Base, Module>;
  const std::string type = typeOf(json);
  auto recipe = registry<Base>().find(type);
  if (!recipe) recipe = registry<Base>().find(message(kOwnNamePrefix, type));
  require(recipe.has_value(), "there is no such type. If it is your own, call nn::register",
          kModule ? "Module" : "Criterion", "<", type, ">(\"", type, "\") first.");
  std::vector<Option> options;
  for (const auto& [key, value] : json.items()) {
    if (key != "type" && !(kModule ? describesChildren(key, value) : key == "criterions"))
      options.push_back(toOption(key, value));
  }
  return construct(*recipe, options);
}

ModulePtr buildModule(const Json& json, const std::string& prefix);

/// Puts the children of a description in their places, and strikes them off it.
class ChildBuilder final : public Fields {
 public:
  ChildBuilder(const Json& json, std::string path) : path_(std::move(path)) {
    for (const auto& [key, value] : json.items()) {
      if (describesChildren(key, value)) left_[key] = &value;
    }
  }

  using Fields::child;
  void child(std::string_view name, ModulePtr& module) override {
    if (const Json* json = take(std::string(name))) module = buildModule(*json, message(path_, " > ", name, " "));
  }

  void children(std::vector<ModulePtr>& modules) override {
    const Json* list = take("modules");
    if (list == nullptr) return;
    require(list->is_array(), path_, ": \"modules\" must be a list");
    modules.clear();
    for (const Json& json : *list) modules.push_back(buildModule(json, message(path_, " > ", modules.size(), " ")));
  }

  void requireNoneLeft() const {
    if (!left_.empty()) fail(path_, ": it has no child or argument \"", left_.begin()->first, "\"");
  }

 private:
  const Json* take(const std::string& key) {
    const auto node = left_.extract(key);
    return node.empty() ? nullptr : node.mapped();
  }

  std::string path_;
  std::map<std::string, const Json*> left_;
};

template <class Base>
std::shared_ptr<Base> constructAt(const Json& json, std::string& path) try {
  path += typeOf(json);
  return constructFrom<Base>(json);
} catch (const Error& error) {
  fail(path, path.empty() ? "" : ": ", error.what());
}

ModulePtr buildModule(const Json& json, const std::string& prefix) {
  std::string path = prefix;
  ModulePtr module = constructAt<Module>(json, path);
  ChildBuilder children(json, path);
  ModuleAccess::declare(*module, children);
  children.requireNoneLeft();
  return module;
}

std::shared_ptr<Criterion> buildCriterionAt(const Json& json, std::string path) {
  std::shared_ptr<Criterion> criterion = constructAt<Criterion>(json, path);
  if (!json.contains("criterions")) return criterion;
  auto* list = dynamic_cast<CriterionList*>(criterion.get());
  require(list != nullptr && json["criterions"].is_array(), path,
          ": only a list of criteria has \"criterions\", which must be a list");
  for (const Json& item : json["criterions"])
    list->criterions.push_back(buildCriterionAt(item, message(path, " > ", list->criterions.size(), " ")));
  return criterion;
}

Json describeModule(const Module& module) {
  const auto name = registry<Module>().nameOf(typeid(module));
  if (!name) {
    const std::string type = module.typeName();
    fail(type, " is not registered. Call nn::registerModule<", type, ">(\"", type, "\") first.");
  }
  Json json = {{"type", *name}};
  for (const Option& option : optionsOf(module)) {
    require(!json.contains(option.name) && option.name != "modules", *name, " cannot have an option named \"",
            option.name, "\"");
    json[option.name] = toJson(option);
  }
  // A child that is held by value is the constructor's to make.
  forEachChild(module, [&](Module& child, const Place& place) {
    if (place.name.empty()) {
      json["modules"].push_back(describeModule(child));
    } else if (place.pointer != nullptr) {
      json[place.key()] = describeModule(child);
    }
  });
  return json;
}

}  // namespace

ModulePtr build(std::string_view json) {
  const Json description = wick::detail::parseJson(json, "the description");
  requireMemoryFor([&] { buildModule(description, ""); });
  return buildModule(description, "");
}

std::shared_ptr<Criterion> buildCriterion(std::string_view json) {
  return buildCriterionAt(wick::detail::parseJson(json, "the description"), "");
}

std::string describe(const Module& module) {
  requireNoRepeats(module);
  std::string text = wick::detail::printJson(describeModule(module), "the description");
  wick::detail::parseJson(text, "the description");  // refuses nesting that could not be read back
  return text;
}

}  // namespace wick::nn
