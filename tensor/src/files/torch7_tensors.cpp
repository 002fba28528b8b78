// Names the tensors of a Torch7 file by the keys that lead to them.
#include "files/formats.h"
#include "files/stored.h"

#include <wick/detail/text.h>
#include <wick/detail/torch7.h>

#include <algorithm>
#include <cmath>
#include <queue>
#include <set>

namespace wick {
namespace {

namespace t7 = detail::torch7;

class TensorFinder {
 public:
  explicit TensorFinder(const t7::File& file) : file_(file), nameBudget_((uint64_t{64} << 20) + 4 * file.bytes()) {
    // Breadth first, so that a table which can be reached in several ways has its shortest name.
    visit("", file.root());
    for (; !waiting_.empty(); waiting_.pop()) visitEntries(waiting_.front());
    if (found_.empty()) fail("it holds ", toText(file.root()), ", and no tensors");
  }

  TensorMap read() const {
    TensorMap tensors;
    for (const auto& [name, stored] : found_) tensors[name] = stored.read();
    return tensors;
  }

 private:
  using Kind = t7::Value::Kind;

  struct Waiting {
    std::string path;
    t7::Value table;
  };

  void visit(const std::string& path, const t7::Value& value) {
    require(path.size() <= nameBudget_, "the names of its tensors are too long");
    nameBudget_ -= path.size();
    if (value.kind == Kind::Tensor || value.kind == Kind::Storage) add(path.empty() ? kLoneTensorName : path, value);
    if (value.kind == Kind::Table && seen_.insert(value.object).second) waiting_.push({path, value});
  }

  void visitEntries(const Waiting& parent) {
    const auto& entries = parent.table.object->entries;
    const bool isList = std::ssize(parent.table.list()) ==
                        std::count_if(entries.begin(), entries.end(),
                                      [](const auto& entry) { return entry.first.kind == Kind::Number; });
    const std::string prefix = parent.path.empty() ? "" : parent.path + ".";
    for (size_t i = 0; i < entries.size(); ++i) {
      const auto& [key, value] = entries[i];
      if (value.kind != Kind::Table && value.kind != Kind::Tensor && value.kind != Kind::Storage) continue;
      // A container's modules are named as in a state dict.
      const bool children = key.kind == Kind::Text && key.object->text == "modules" && value.kind == Kind::Table &&
                            !parent.table.className().empty();
      visit(children ? parent.path : prefix + nameOf(key, isList, i), value);
    }
  }

  static std::string nameOf(const t7::Value& key, bool inList, size_t position) {
    if (key.kind == Kind::Text) return key.object->text;
    if (key.kind == Kind::Flag) return key.number != 0 ? "true" : "false";
    if (key.kind != Kind::Number) return message("#", position);
    const bool whole = key.number == std::trunc(key.number) && std::abs(key.number) <= 0x1p53;
    return whole ? message(static_cast<int64_t>(key.number) - (inList ? 1 : 0)) : message(key.number);
  }

  void add(std::string name, const t7::Value& value) try {
    const detail::StoredTensor stored = file_.tensor(value);
    requireModestView(stored.sizes, stored.dtype, file_.bytes());
    while (!found_.emplace(name, stored).second) name += message("#", found_.size());
  } catch (const Error& error) {
    fail("tensor ", detail::excerpt(name), ": ", error.what());
  }

  const t7::File& file_;
  uint64_t nameBudget_;
  std::queue<Waiting> waiting_;
  std::set<const t7::Object*> seen_;
  detail::StoredTensors found_;
};

}  // namespace

TensorMap readTorch7Tensors(const std::filesystem::path& path) { return TensorFinder(t7::File(path)).read(); }

}  // namespace wick
