// Python's pickles as data. Nothing in one is run: a call is only noted, and its caller decides what it means.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <vector>

namespace wick::pickle {

/// Objects belong to their Pickle, and may refer to each other in cycles.
struct Object {
  enum class Kind {
    None,
    Flag,
    Integer,
    Real,
    Text,
    Bytes,     ///< or an integer of more than 64 bits
    List,      ///< or a tuple or a set
    Dict,      ///< its items are each key and then its value
    Name,      ///< of a class or a function, as "module.name"
    Call,      ///< of the name in `text`, with the items as arguments
    External,  ///< its one item is the persistent id of something outside the pickle
  };

  Kind kind = Kind::None;
  int64_t integer = 0;  ///< also of a Flag, and the bits of a Real
  std::string_view text = {};
  std::vector<Object*> items = {};
};

/// Reads the binary protocols, 2 to 5. Python's own containers become a List or a Dict, and attributes are dropped.
class Pickle {
 public:
  /// Throws at the first other name that `isKnown` turns down.
  Pickle(std::string bytes, const std::function<bool(std::string_view)>& isKnown);
  Pickle(const Pickle&) = delete;
  Pickle& operator=(const Pickle&) = delete;

  const Object& root() const { return *root_; }

 private:
  class Reader;

  std::string bytes_;
  std::deque<Object> objects_;
  std::deque<std::string> names_;
  const Object* root_ = nullptr;
};

}  // namespace wick::pickle
