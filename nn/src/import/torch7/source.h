#pragma once

#include <wick/detail/json.h>
#include <wick/detail/torch7.h>

#include <optional>

namespace wick::nn::torch7 {

using wick::detail::Json;
using wick::detail::StoredTensor;
using wick::detail::torch7::File;
using LuaValue = wick::detail::torch7::Value;
using LuaView = wick::detail::torch7::View;

/// A table of a Torch7 file, as a rule a module. A file can name one table many times, so each look at one is counted
/// in `work`, and too many are an Error.
class Source {
 public:
  Source(const File& file, const LuaValue& table, int64_t& work);

  /// Another table of the same file.
  Source other(const LuaValue& table) const { return {*file_, table, *work_}; }
  const LuaValue& value() const { return table_; }
  std::string_view className() const { return table_.className(); }

  LuaValue operator[](std::string_view field) const { return table_[field]; }
  /// Whether it is neither nil nor false, as Lua's `if` asks.
  bool has(std::string_view field) const;
  /// These throw unless the field is of that kind.
  double number(std::string_view field) const;
  std::vector<LuaValue> list(std::string_view field) const;
  /// Null if the field is nil or empty.
  std::optional<StoredTensor> findTensor(std::string_view field) const;
  StoredTensor tensor(std::string_view field) const;
  /// The elements of a LongStorage.
  Shape sizes(std::string_view field) const;

 private:
  const File* file_;
  LuaValue table_;
  int64_t* work_;
};

/// A tensor of a module.
struct Piece {
  StoredTensor stored;
  /// Pieces are tied if they were made from the same view in the same way.
  std::pair<LuaView, std::string> origin = {};
};

/// A module in wick's terms, apart from those of its children that are still Torch7's.
struct Draft {
  struct Child {
    LuaValue module;
    Json description = {};             ///< if there is no `module`
    std::optional<Piece> weight = {};  ///< in the place of its own
  };

  Json description = Json::object();
  std::map<std::string, Piece> state;
  std::vector<Child> children;
};

/// A dimension or an index that counts from 1, or back from -1, as one that counts from 0.
int64_t fromZero(double position);

}  // namespace wick::nn::torch7
