// An object is a tag and its content. A table, an instance or a function has a number after its tag, and its content
// only the first time that this number comes.
#include "core/layout.h"
#include "files/torch7_input.h"

#include <wick/detail/text.h>
#include <wick/detail/torch7.h>
#include <wick/tensor/factories.h>

#include <algorithm>
#include <cmath>
#include <deque>

namespace wick::detail::torch7 {
namespace {

using Kind = Value::Kind;

enum Tag : int64_t { Nil, Number, String, Table, Instance, Boolean, OldestFunction, OldFunction, Function };

constexpr int kDeepestObject = 1000;

/// The elements of "torch.FloatTensor" or "torch.CudaHalfStorage", if the class is one with this suffix.
std::optional<StoredType> elementsOf(std::string_view name, std::string_view suffix, int64_t longBytes) {
  if (!name.starts_with("torch.") || !name.ends_with(suffix)) return std::nullopt;
  name = name.substr(6, name.size() - 6 - suffix.size());
  if (name == "Cuda" || name == "Cl") name = "Float";
  if (name.starts_with("Cuda")) name.remove_prefix(4);
  if (name == "Half") return StoredType{StoredType::Kind::Float, 2};
  if (name == "Float") return StoredType{StoredType::Kind::Float, 4};
  if (name == "Double") return StoredType{StoredType::Kind::Float, 8};
  if (name == "Byte") return StoredType{StoredType::Kind::Unsigned, 1};
  if (name == "Char") return StoredType{StoredType::Kind::Signed, 1};
  if (name == "Short") return StoredType{StoredType::Kind::Signed, 2};
  if (name == "Int") return StoredType{StoredType::Kind::Signed, 4};
  if (name == "Long") return StoredType{StoredType::Kind::Signed, longBytes};
  return std::nullopt;
}

}  // namespace

class File::Reader {
 public:
  Reader(const std::filesystem::path& path, int64_t longBytes)
      : file_(path), input_(file_, longBytes), longBytes_(longBytes) {
    try {
      root_ = readValue(0);
      if (!input_.atEnd()) readOthers();
    } catch (const Error& error) {
      fail("at ", input_.place(), lastClass_.empty() ? "" : ", in or after an object of class " + excerpt(lastClass_),
           ": ", error.what());
    }
  }

  Value root() const { return root_; }
  uint64_t bytes() const { return file_.size(); }

  StoredTensor tensor(const Value& value) {
    const Object& object = *value.object;
    const DType dtype = elementsOf(object.text, value.kind == Kind::Tensor ? "Tensor" : "Storage", longBytes_)->dtype();
    const View& view = object.view;
    const Shape sizes = view.sizes.empty() ? Shape{0} : Shape(view.sizes);
    if (sizes.nElement() == 0) return {sizes, dtype, [=] { return empty(sizes, dtype); }};

    require(view.storage != nullptr, "a tensor of shape ", sizes, " has no storage");
    Elements& elements = storages_.at(view.storage);
    require(elements.type.dtype() == dtype, "a ", object.text, " lies in a ", view.storage->text);
    require(view.offset >= 0 && reachOf(sizes, view.strides) <= elements.count - view.offset, "the shape ", sizes,
            " with strides ", Shape(view.strides), " at offset ", view.offset, " lies outside its storage of ",
            elements.count, " elements");
    return {sizes, dtype, [this, &elements, &view] {
              if (!elements.tensor.defined()) {
                elements.tensor = readElements(file_.from(elements.position), elements.type, {elements.count});
              }
              return elements.tensor.asStrided(view.sizes, view.strides, view.offset);
            }};
  }

 private:
  struct Elements {
    StoredType type;
    int64_t count;
    uint64_t position;
    Tensor tensor;
  };

  static void append(Object& list, const Value& value) {
    list.entries.emplace_back(Value{Kind::Number, static_cast<double>(list.entries.size() + 1)}, value);
  }

  void readOthers() {
    Object& list = objects_.emplace_back();
    append(list, root_);
    while (!input_.atEnd()) {
      append(list, readValue(0));
      require(list.entries.back().second.kind != Kind::Nil, "it has stray data after its object");
    }
    root_ = {Kind::Table, 0, &list};
  }

  Value readValue(int depth) {
    require(depth <= kDeepestObject, "its objects nest more than ", kDeepestObject, " deep");
    const int64_t tag = input_.readInt();
    switch (tag) {
      case Nil: return {};
      case Number: return {Kind::Number, input_.readDouble()};
      case Boolean: return {Kind::Flag, input_.readInt() != 0 ? 1.0 : 0.0};
      case String: return readText();
      case OldestFunction: return skipFunction(depth);
      default: break;
    }
    require(tag == Table || tag == Instance || tag == OldFunction || tag == Function, tag, " is not a type of object");
    const auto [known, isNew] = numbered_.try_emplace(input_.readInt());
    Value& value = known->second;
    if (!isNew) return value;
    if (tag != Table && tag != Instance) {
      value.kind = Kind::Function;
      return skipFunction(depth);
    }
    Object& object = objects_.emplace_back();
    value = {Kind::Table, 0, &object};
    if (tag == Table) {
      readEntries(object, input_.readInt(), depth);
    } else {
      readInstance(object, value.kind, depth);
    }
    return value;
  }

  Value readText() {
    Object& object = objects_.emplace_back();
    object.text = input_.readString();
    return {Kind::Text, 0, &object};
  }

  Value skipFunction(int depth) {
    input_.readString();
    readValue(depth + 1);  // its upvalues, which later objects may refer to
    return {Kind::Function};
  }

  void readEntries(Object& table, int64_t count, int depth) {
    input_.requireRoom(count, 8, "entries");
    for (; count > 0; --count) {
      const Value key = readValue(depth + 1);
      require(key.kind != Kind::Nil, "a table has nil for a key");
      const Value value = readValue(depth + 1);
      table.entries.emplace_back(key, value);
    }
  }

  void readInstance(Object& object, Kind& kind, int depth) {
    readClass(object);
    const std::string& name = object.text;
    if (const auto type = elementsOf(name, "Storage", longBytes_)) {
      kind = Kind::Storage;
      readStorage(object, *type);
    } else if (elementsOf(name, "Tensor", longBytes_)) {
      kind = Kind::Tensor;
      readView(object.view, depth);
    } else if (name == "tds.Hash") {
      readEntries(object, input_.readLong(), depth);
    } else if (name == "tds.Vec") {
      const int64_t count = input_.readLong();
      input_.requireRoom(count, 4, "entries");
      while (std::ssize(object.entries) < count) append(object, readValue(depth + 1));
    } else {
      // These two write which GPUs they use before their fields.
      if (name == "nn.GPU" || (name == "nn.DataParallelTable" && object.version >= 2)) readValue(depth + 1);
      readFields(object, depth);
    }
  }

  void readClass(Object& object) {
    object.text = input_.readString();
    if (object.text.starts_with("V ")) {  // the oldest files have no version
      object.version =
          static_cast<int64_t>(std::fmax(0, std::fmin(parseNumber(object.text.substr(2)).value_or(0), 1e9)));
      object.text = input_.readString();
    }
    require(!object.text.empty(), "a class has no name");
    lastClass_ = object.text;
  }

  void readFields(Object& object, int depth) {
    const size_t next = objects_.size();
    const Value fields = readValue(depth + 1);
    // Only a table that has just been read is copied, or a short file could have a large one copied many times.
    const bool own = fields.kind == Kind::Table && fields.className().empty() && next < objects_.size() &&
                     fields.object == &objects_[next];
    if (own) {
      object.entries = fields.object->entries;
    } else {
      append(object, fields);
    }
  }

  void readStorage(Object& object, const StoredType& type) {
    const int64_t count = input_.readLong();
    input_.requireRoom(count, type.bytes, "elements");
    object.view = {&object, 0, {count}, {1}};
    Elements& elements = storages_[&object] = {type, count, input_.position(), {}};
    if (input_.isAscii()) {
      elements.tensor = input_.readWords(type, count);
    } else {
      input_.skip(count * type.bytes);
    }
  }

  void readView(View& view, int depth) {
    const int64_t rank = input_.readInt();
    input_.requireRoom(rank, 2 * longBytes_, "dimensions");
    for (std::vector<int64_t>* values : {&view.sizes, &view.strides}) {
      while (std::ssize(*values) < rank) values->push_back(input_.readLong());
    }
    view.offset = input_.readLong() - 1;
    const Value storage = readValue(depth + 1);
    if (storage.kind != Kind::Storage && storage.kind != Kind::Nil) fail("a tensor's storage is ", toText(storage));
    view.storage = storage.object;
  }

  InputFile file_;
  Torch7Input input_;
  int64_t longBytes_;
  std::deque<Object> objects_;
  std::map<int64_t, Value> numbered_;
  std::map<const Object*, Elements> storages_;
  std::string_view lastClass_;
  Value root_;
};

File::File(const std::filesystem::path& path) {
  try {
    reader_ = std::make_unique<Reader>(path, 8);
  } catch (const Error&) {
    // The file does not say how wide a long was on the machine that wrote it.
    try {
      if (!Torch7Input(InputFile(path), 4).isAscii()) reader_ = std::make_unique<Reader>(path, 4);
    } catch (const Error&) {
      // The first error is the likelier cause.
    }
    if (reader_ == nullptr) throw;
  }
}

File::~File() = default;

Value File::root() const { return reader_->root(); }
uint64_t File::bytes() const { return reader_->bytes(); }

StoredTensor File::tensor(const Value& value) const {
  if (value.kind != Kind::Tensor && value.kind != Kind::Storage) fail("it is ", toText(value), ", not a tensor");
  return reader_->tensor(value);
}

Value Value::operator[](std::string_view key) const {
  if (kind != Kind::Table) return {};
  for (const auto& [name, value] : object->entries) {
    if (name.kind == Kind::Text && name.object->text == key) return value;
  }
  return {};
}

std::vector<Value> Value::list() const {
  if (kind != Kind::Table) return {};
  std::vector<Value> items(object->entries.size());
  for (const auto& [key, value] : object->entries) {
    const bool inside = key.number >= 1 && key.number <= static_cast<double>(items.size());
    if (key.kind == Kind::Number && inside && key.number == std::trunc(key.number)) {
      items[static_cast<size_t>(key.number) - 1] = value;
    }
  }
  items.erase(std::find_if(items.begin(), items.end(), [](const Value& item) { return item.kind == Kind::Nil; }),
              items.end());
  return items;
}

std::string_view Value::className() const {
  return object == nullptr || kind == Kind::Text ? std::string_view() : object->text;
}

std::string toText(const Value& value) {
  constexpr std::array<const char*, 6> kNames = {"nil", "a number", "a boolean", "a string", "a function", "a table"};
  return value.className().empty() ? kNames.at(static_cast<size_t>(value.kind))
                                   : "an object of class " + excerpt(value.className());
}

}  // namespace wick::detail::torch7
