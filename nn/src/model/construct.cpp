// C++ cannot name a constructor's arguments, but `declare` lists them in order. So a first object, made from as few
// made-up arguments as the class allows, tells their names and defaults.
#include "model/construct.h"

#include "module/options.h"

#include <wick/detail/loading.h>
#include <wick/nn/criterion.h>

#include <unistd.h>

namespace wick::nn {
namespace {

using detail::Option;
using Options = std::vector<Option>;

template <class Base>
class Builder {
 public:
  Builder(const detail::Recipe<Base>& recipe, const Options& given) : recipe_(recipe), given_(given) {
    while (required_ < recipe.constructors.size() && recipe.constructors[required_] == nullptr) ++required_;
    require(required_ < recipe.constructors.size(), "it has no constructor whose arguments can all be options");
    try {
      declared_ = optionsOf(*make(Options(required_)));
    } catch (const Error& error) {
      fail("to learn its options it is first made with 1 for each required argument, which failed: ", error.what());
    }
    require(declared_.size() >= required_, "its constructor needs ", required_, " arguments, but it declares ",
            declared_.size(), " options");
  }

  std::shared_ptr<Base> build() const {
    checkNames();
    Options arguments;
    for (size_t i = 0, count = argumentCount(); i < count; ++i) {
      const Option* given = findOption(given_, declared_[i].name);
      require(given != nullptr || i >= required_, "the argument \"", declared_[i].name, "\" is missing");
      arguments.push_back(given != nullptr ? *given : defaultAfter(arguments));
    }
    std::shared_ptr<Base> object = make(arguments);

    OptionFields setter(given_);
    recipe_.declare(*object, setter);
    const Options after = optionsOf(*object);
    for (size_t i = 0; i < std::min({arguments.size(), after.size(), setter.found().size()}); ++i) {
      require(toText(setter.found()[i]) == toText(after[i]), "its constructor did not take \"", after[i].name,
              "\" as argument ", i, ". Declare the options in the constructor's order.");
    }
    return object;
  }

 private:
  std::shared_ptr<Base> make(const Options& arguments) const {
    return std::shared_ptr<Base>(recipe_.constructors[arguments.size()](arguments.data()));
  }

  Options optionsOf(Base& object) const {
    OptionFields fields;
    recipe_.declare(object, fields);
    return fields.found();
  }

  void checkNames() const {
    std::string names;
    for (const Option& option : declared_) names += (names.empty() ? "" : ", ") + option.name;
    for (const Option& option : given_) {
      require(findOption(declared_, option.name) != nullptr, "it has no argument \"", option.name, "\". It takes ",
              names.empty() ? "none" : names, ".");
    }
  }

  /// The shortest constructor that takes as many of the given options as any does.
  size_t argumentCount() const {
    size_t count = required_;
    bool more = false;
    for (size_t i = required_; i < declared_.size() && i + 1 < recipe_.constructors.size(); ++i) {
      more = more || findOption(given_, declared_[i].name) != nullptr;
      if (more && recipe_.constructors[i + 1] != nullptr) {
        count = i + 1;
        more = false;
      }
    }
    return count;
  }

  /// A default may depend on the arguments before it, as padH does on padW.
  Option defaultAfter(const Options& arguments) const {
    try {
      if (recipe_.constructors[arguments.size()] != nullptr) return optionsOf(*make(arguments)).at(arguments.size());
    } catch (const Error&) {
      // These arguments may be valid only together with later ones.
    }
    return declared_[arguments.size()];
  }

  const detail::Recipe<Base>& recipe_;
  const Options& given_;
  size_t required_ = 0;
  Options declared_;
};

}  // namespace

void requireMemoryFor(const std::function<void()>& make) {
  if (wick::detail::PlaceholderScope::current() != nullptr) return;
  const auto memory = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  const wick::detail::PlaceholderScope scope({memory, UINT64_MAX, "that is all that this machine has"});
  try {
    make();
  } catch (const Error&) {
    // Any other error may be due to the placeholders. If it is not, it comes again.
    if (scope.exceeded()) throw;
  }
}

template <class Base>
std::shared_ptr<Base> construct(const detail::Recipe<Base>& recipe, const Options& given) {
  return Builder<Base>(recipe, given).build();
}

template ModulePtr construct(const detail::Recipe<Module>&, const Options&);
template std::shared_ptr<Criterion> construct(const detail::Recipe<Criterion>&, const Options&);

}  // namespace wick::nn
