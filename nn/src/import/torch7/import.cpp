#include "import/torch7/import.h"

#include "import/torch7/in_place.h"
#include "import/torch7/rules.h"

#include <wick/detail/text.h>

#include <algorithm>
#include <set>
#include <utility>

namespace wick::nn::torch7 {
namespace {

constexpr int64_t kMostModules = 10'000;

bool isNetwork(const LuaValue& value) {
  const std::string_view name = value.className();
  return value.kind == LuaValue::Kind::Table && !name.empty() && !name.ends_with("Criterion") &&
         (name.starts_with("nn.") || name.starts_with("cudnn.") || value["gradInput"].kind != LuaValue::Kind::Nil);
}

/// The file's object, or the one network in its table, as in a checkpoint {model = ..., epoch = ...}.
LuaValue findNetwork(const LuaValue& root) {
  if (root.kind == LuaValue::Kind::Table && !root.className().empty()) return root;
  std::set<const void*> seen;
  std::vector<LuaValue> networks;
  std::string keys;
  for (size_t i = 0; root.kind == LuaValue::Kind::Table && i < root.object->entries.size(); ++i) {
    const auto& [key, value] = root.object->entries[i];
    if (networks.size() == 10 || !seen.insert(value.object).second || !isNetwork(value)) continue;
    networks.push_back(value);
    keys += keys.empty() ? "" : ", ";
    keys += key.kind == LuaValue::Kind::Text ? wick::detail::excerpt(key.object->text) : message(key.number);
  }
  require(!networks.empty(), "it holds ", toText(root), ", and no module. loadTensors reads its tensors.");
  require(networks.size() == 1, "it holds several modules, under the keys ", keys,
          ". loadTensors reads their tensors.");
  return networks[0];
}

class Importer {
 public:
  explicit Importer(const File& file) : file_(file) {
    Json description = describeAt({findNetwork(file.root())}, "", "");
    if (overwrites_) wireInPlace(description);
    std::map<std::string, std::string> prefixes;
    takeNotes(description, "", prefixes);
    moveState(prefixes);
    model_.description = description.dump();
    model_.reshapes = true;
  }

  /// Layers compute in one dtype, and not in 16 bits.
  StoredModel model() && {
    const DType dtype = allFloat64_ ? DType::Float64 : DType::Float32;
    for (auto& [path, stored] : model_.state) {
      stored = {stored.sizes, dtype, [read = stored.read, dtype] { return read().to(dtype).contiguous(); }};
    }
    return std::move(model_);
  }

 private:
  /// `place` leads to the module in an error, and `prefix` in the state dict.
  Json describeAt(const Draft::Child& child, const std::string& place, const std::string& prefix) {
    require(++modules_ <= kMostModules, "it has more than ", kMostModules, " modules");
    if (child.module.kind == LuaValue::Kind::Nil && !child.description.is_null()) return child.description;
    const std::string name = wick::detail::excerpt(child.module.className());
    const std::string path = place + name.substr(1, name.size() - 2);
    const Draft draft = draftAt(child, path, prefix);

    Json description = draft.description;
    if (!draft.state.empty()) description[kStatePrefix] = prefix;
    overwrites_ = overwrites_ || description.contains(kOverwrites);
    enclosing_.push_back(child.module.object);
    for (size_t i = 0; i < draft.children.size(); ++i) {
      description["modules"].push_back(
          describeAt(draft.children[i], message(path, " > ", i, " "), message(prefix, i, ".")));
    }
    enclosing_.pop_back();
    return description;
  }

  Draft draftAt(const Draft::Child& child, const std::string& path, const std::string& prefix) try {
    if (child.module.className().empty()) fail("there is ", toText(child.module), " in the place of a module");
    require(std::count(enclosing_.begin(), enclosing_.end(), child.module.object) == 0, "it is inside itself");
    require(std::ssize(enclosing_) <= kDeepestModule, "modules nest more than ", kDeepestModule, " deep");
    Draft draft = translate(Source(file_, child.module, work_), child.weight);
    for (const auto& [name, piece] : draft.state) addPiece(prefix + name, piece);
    return draft;
  } catch (const Error& error) {
    fail(path, ": ", error.what());
  }

  void addPiece(const std::string& path, const Piece& piece) {
    model_.state[path] = piece.stored;
    allFloat64_ = allFloat64_ && piece.stored.dtype == DType::Float64;
    if (piece.origin.first.storage == nullptr) return;
    const auto [first, isNew] = firstPaths_.emplace(piece.origin, path);
    if (!isNew) model_.ties[path] = first->second;
    // Views can repeat a storage without end. Only the first of tied ones takes memory.
    const auto count = static_cast<uint64_t>(piece.stored.sizes.nElement());
    elements_ += count;
    distinctElements_ += isNew ? count : 0;
    const uint64_t allowed = file_.bytes() + (uint64_t{1} << 20);
    require(distinctElements_ <= allowed && elements_ <= 64 * allowed, "with the shape ", piece.stored.sizes, " of ",
            path, ", the parameters claim far more than the file holds");
  }

  /// Takes the notes out of a description, and gives the prefix that each one in them has become.
  static void takeNotes(Json& module, const std::string& prefix, std::map<std::string, std::string>& prefixes) {
    if (module.contains(kStatePrefix)) prefixes[module[kStatePrefix]] = prefix;
    for (const char* note : {kOverwrites, kCopies, kStatePrefix}) module.erase(note);
    for (size_t i = 0; module.contains("modules") && i < module["modules"].size(); ++i) {
      takeNotes(module["modules"][i], message(prefix, i, "."), prefixes);
    }
  }

  void moveState(const std::map<std::string, std::string>& prefixes) {
    const auto moved = [&](const std::string& path) {
      const size_t name = path.rfind('.') + 1;
      return prefixes.at(path.substr(0, name)) + path.substr(name);
    };
    for (const auto& [path, stored] : std::exchange(model_.state, {})) model_.state[moved(path)] = stored;
    for (const auto& [path, first] : std::exchange(model_.ties, {})) model_.ties[moved(path)] = moved(first);
  }

  const File& file_;
  StoredModel model_;
  std::vector<const void*> enclosing_;
  std::map<decltype(Piece::origin), std::string> firstPaths_;
  int64_t modules_ = 0;
  int64_t work_ = 0;
  uint64_t elements_ = 0;
  uint64_t distinctElements_ = 0;
  bool allFloat64_ = true;
  bool overwrites_ = false;
};

}  // namespace

StoredModel importModel(const File& file) { return Importer(file).model(); }

}  // namespace wick::nn::torch7
