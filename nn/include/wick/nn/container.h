// The bases of containers.
#pragma once

#include <wick/nn/module.h>

namespace wick::nn {

/// A temporary module, which is moved in, or a pointer, which is shared. A named module does not compile, so that
/// nobody trains a copy by mistake: `std::move` it, or make it with `std::make_shared`.
template <class T>
concept Child = (std::is_base_of_v<Module, T> && !std::is_const_v<T>) || std::is_convertible_v<T, ModulePtr>;

/// A list of modules. One module can be in a network only once: use its `sharedClone` for a second place.
class WICK_EXPORT Container : public JointBackward {
 public:
  size_t size() const { return modules_.size(); }
  /// Throws if there is no such module.
  const ModulePtr& get(size_t i) const;
  /// Throws unless it is a T.
  template <class T>
  T& get(size_t i) const {
    auto* typed = dynamic_cast<T*>(get(i).get());
    if (typed == nullptr) failWrongType(i, typeid(T));
    return *typed;
  }

  void declare(Fields& f) { f.children(modules_); }
  int64_t backwardPassesThrough(const Module& child) const override;

 protected:
  template <Child T>
  void append(T&& module) {
    if constexpr (std::is_base_of_v<Module, T>) {
      own(new T(std::forward<T>(module)));
    } else {
      adopt(std::forward<T>(module));
    }
  }

 private:
  /// Serves while the derived class is still under construction.
  void visitFields(Fields& fields) override { declare(fields); }
  void own(Module* module);
  void adopt(ModulePtr module);
  [[noreturn]] void failWrongType(size_t i, const std::type_info& wanted) const;

  std::vector<ModulePtr> modules_;
};

/// Gives a container a constructor from its modules, and an `add` that chains.
template <class Derived>
class ContainerOf : public Container {
 public:
  ContainerOf() = default;
  // clang-format off
  template <Child First, Child... Rest>
    requires(sizeof...(Rest) > 0 || !std::is_base_of_v<ContainerOf, First>)
  explicit(sizeof...(Rest) == 0) ContainerOf(First&& first, Rest&&... rest) {
    append(std::forward<First>(first));
    (append(std::forward<Rest>(rest)), ...);
  }
  // clang-format on

  /// Throws if the module, or one inside it, is in this container already.
  template <Child T>
  Derived& add(T&& module) & {
    append(std::forward<T>(module));
    return static_cast<Derived&>(*this);
  }
  template <Child T>
  Derived&& add(T&& module) && {
    return std::move(add(std::forward<T>(module)));
  }
};

/// A container of exactly one module.
class WICK_EXPORT Decorator : public Container {
 public:
  /// Throws unless there is exactly one.
  Module& module() const;
  int64_t backwardPassesThrough(const Module& /*child*/) const override { return 0; }
};

}  // namespace wick::nn
