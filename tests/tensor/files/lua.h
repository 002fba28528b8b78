// Lua values, and how Torch7's torch.save writes them.
#pragma once

#include "support/support.h"

#include <memory>

namespace test {

/// A copy is the same object, as in Lua.
class Lua {
 public:
  using Entries = std::vector<std::pair<Lua, Lua>>;

  Lua();
  Lua(double number);
  Lua(int number) : Lua(static_cast<double>(number)) {}
  Lua(bool flag);
  Lua(const char* text);
  /// A torch.DoubleTensor with a storage of its own.
  Lua(const Tensor& x) : Lua(tensor("Double", x)) {}

  static Lua table(const Entries& entries = {});
  static Lua list(const std::vector<Lua>& items);
  /// Version 0 is from before classes had versions.
  static Lua instance(const std::string& className, const Entries& fields = {}, int version = 1);
  /// An instance of a class that writes these objects for itself.
  static Lua custom(const std::string& className, const std::vector<Lua>& parts, int version = 1);
  static Lua function(int tag, const Lua& upvalues);
  /// `type` is "Float" or "Cuda", say. The elements are written in their own dtype.
  static Lua storage(const std::string& type, const Tensor& elements);
  static Lua longStorage(const std::vector<double>& values);
  static Lua tensor(const std::string& type, const Tensor& x);
  /// The offset counts from 1.
  static Lua view(const std::string& type, const Lua& storage, const Shape& sizes, const Shape& strides,
                  int64_t offset);

  /// Adds an entry to a table or an instance.
  void set(const Lua& key, const Lua& value) const;
  /// Drops them all, which frees a cycle.
  void clear() const;

  std::string binary(size_t longBytes = 8) const;
  std::string ascii() const;

 private:
  struct Node;
  class Writer;
  std::shared_ptr<Node> node_;
};

}  // namespace test
