// A module's latest pass is its PassRecord and its scratch. Both leave it, and come back, by being swapped.
#pragma once

#include "module/core.h"

#include <tuple>

namespace wick::nn {

/// Holds scratch that is not in its modules.
class ScratchStore final : Fields {
 public:
  /// Swaps the module's own scratch with the next that is held here, or else with empty values. Returns whether
  /// it has any.
  bool swap(const Module& module) {
    swapped_ = false;
    ModuleAccess::declare(module, *this);
    return swapped_;
  }
  /// Makes the first that is held the next.
  void rewind() {
    std::apply([](auto&... shelf) { ((shelf.next = 0), ...); }, shelves_);
  }

 private:
  template <class T>
  struct Shelf {
    CachedVector<T> items;
    size_t next = 0;
  };

  template <class T>
  void swapMember(T& member) {
    auto& [items, next] = std::get<Shelf<T>>(shelves_);
    constexpr size_t kUsualCount = 4;
    if (items.empty()) items.reserve(kUsualCount);
    if (next == items.size()) items.emplace_back();
    swapped_ = true;
    std::swap(member, items[next++]);
  }
  void scratch(std::string_view /*name*/, Tensor& member) override { swapMember(member); }
  void scratch(std::string_view /*name*/, Value& member) override { swapMember(member); }
  void scratch(std::string_view /*name*/, SavedPass& member) override { swapMember(member); }
  void scratch(std::string_view /*name*/, SavedPasses& member) override { swapMember(member); }

  std::tuple<Shelf<Tensor>, Shelf<Value>, Shelf<SavedPass>, Shelf<SavedPasses>> shelves_;
  bool swapped_ = false;
};

/// What a SavedPass refers to.
struct detail::SavedTree {
  struct Record {
    explicit Record(Core* core) : core(core) {}

    Core* core;
    PassRecord pass;
    bool hasScratch = false;
  };

  /// Leaves the module, and those inside it, without a pass.
  static SavedPass take(const Module& module);
  static SavedTree& of(const SavedPass& pass);

  /// Throws if it is gone, or no longer has the modules that it had.
  Module& module() const;
  /// With the passes that the modules hold. They must still be those of `module`.
  void swap();

  std::shared_ptr<Core> root;
  CachedVector<Record> records;  ///< parents first
  ScratchStore scratch;
};
using detail::SavedTree;

/// Calls a function when it goes out of scope.
template <class Function>
struct Finally {
  explicit Finally(Function function) : function(std::move(function)) {}
  Finally(const Finally&) = delete;
  Finally& operator=(const Finally&) = delete;
  ~Finally() { function(); }

  Function function;
};

}  // namespace wick::nn
