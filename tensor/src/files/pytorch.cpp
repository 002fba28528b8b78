// What torch.save writes: a ZIP archive with one folder. In it, data.pkl is a pickle of the object, where each tensor
// is a view of a storage, and data/KEY has the elements of each storage.
#include "core/layout.h"
#include "files/formats.h"
#include "files/pickle.h"
#include "files/stored.h"

#include <wick/detail/json.h>
#include <wick/detail/text.h>
#include <wick/tensor/factories.h>

#include <algorithm>
#include <bit>
#include <optional>

namespace wick {
namespace {

using detail::excerpt;

constexpr uint64_t kLongestPickle = uint64_t{64} << 20;
constexpr size_t kDeepestContainer = 100;

constexpr std::string_view kUntypedStorage = "torch.storage.UntypedStorage";
/// (storage, offset, sizes, strides, requires_grad, hooks, flags)
constexpr std::string_view kRebuildTensor = "torch._utils._rebuild_tensor_v2";
/// (storage, offset, sizes, strides, requires_grad, hooks, dtype, flags)
constexpr std::string_view kRebuildTensorWithDType = "torch._utils._rebuild_tensor_v3";
/// (tensor, requires_grad, hooks, attributes)
constexpr std::string_view kRebuildParameter = "torch._utils._rebuild_parameter";
constexpr std::string_view kRebuildParameterWithState = "torch._utils._rebuild_parameter_with_state";
/// (function, class, the function's arguments, attributes)
constexpr std::string_view kRebuildFromType = "torch._tensor._rebuild_from_type_v2";

/// The elements of a class of storages, or of a dtype.
std::optional<StoredType> pyTorchElements(std::string_view name) {
  using Kind = StoredType::Kind;
  struct Row {
    std::string_view storage, dtype;
    StoredType type;
  };
  static constexpr std::array<Row, 13> kRows{{
      {"torch.HalfStorage", "torch.float16", {Kind::Float, 2}},
      {"torch.FloatStorage", "torch.float32", {Kind::Float, 4}},
      {"torch.DoubleStorage", "torch.float64", {Kind::Float, 8}},
      {"torch.BFloat16Storage", "torch.bfloat16", {Kind::BrainFloat, 2}},
      {"torch.CharStorage", "torch.int8", {Kind::Signed, 1}},
      {"torch.ShortStorage", "torch.int16", {Kind::Signed, 2}},
      {"torch.IntStorage", "torch.int32", {Kind::Signed, 4}},
      {"torch.LongStorage", "torch.int64", {Kind::Signed, 8}},
      {"torch.BoolStorage", "torch.bool", {Kind::Unsigned, 1}},
      {"torch.ByteStorage", "torch.uint8", {Kind::Unsigned, 1}},
      {"torch.uint16", "torch.uint16", {Kind::Unsigned, 2}},
      {"torch.uint32", "torch.uint32", {Kind::Unsigned, 4}},
      {"torch.uint64", "torch.uint64", {Kind::Unsigned, 8}},
  }};
  for (const Row& row : kRows) {
    if (name == row.storage || name == row.dtype) return row.type;
  }
  return name == kUntypedStorage ? std::optional(StoredType{Kind::Unsigned, 1}) : std::nullopt;
}

bool rebuildsTensor(std::string_view name) {
  return name == kRebuildTensor || name == kRebuildTensorWithDType || name == kRebuildParameter ||
         name == kRebuildParameterWithState || name == kRebuildFromType;
}

bool isPyTorchName(std::string_view name) {
  return rebuildsTensor(name) || pyTorchElements(name) || name == "torch.Tensor" ||
         name == "torch.nn.parameter.Parameter" || name == "torch.Size" || name == "torch.device";
}

void readPyTorchRecord(const InputFile& file, const ZipEntry& entry,
                       const std::function<void(const ByteSource&)>& consume) try {
  // PyTorch writes 0 when it is told to compute no checksums.
  const uint32_t checksum = readZipEntry(file, entry, consume);
  require(checksum == entry.checksum || entry.checksum == 0, "it is damaged: its checksum is wrong");
} catch (const Error& error) {
  fail(excerpt(entry.name), ": ", error.what());
}

/// The stretch of a storage that tensors show. It is held from the reading of the first of them to that of the last.
struct PyTorchStorage {
  Tensor read() {
    Tensor result = held;
    if (!result.defined()) {
      readPyTorchRecord(*file, entry, [&](const ByteSource& source) {
        skipBytes(source, begin * type.bytes);
        result = readElements(source, type, {end - begin});
      });
    }
    held = ++reads % views == 0 ? Tensor() : result;
    return result;
  }

  std::shared_ptr<const InputFile> file;
  ZipEntry entry;
  StoredType type;
  int64_t begin = INT64_MAX;
  int64_t end = 0;
  int64_t views = 0;
  int64_t reads = 0;
  Tensor held = {};
};

/// Names the tensors, numbers and strings of a file by the keys that lead to them.
class PyTorchReader {
 public:
  PyTorchReader(const std::filesystem::path& path, Metadata& metadata)
      : file_(std::make_shared<const InputFile>(path)), metadata_(metadata) {
    const std::vector<ZipEntry> entries = listZip(*file_);
    const ZipEntry* object = findPyTorchRecord(entries, "data.pkl");
    require(object != nullptr, "it has no data.pkl");
    folder_ = object->name.substr(0, object->name.find('/') + 1);
    for (const ZipEntry& entry : entries) {
      if (!entries_.emplace(entry.name, entry).second) fail(excerpt(entry.name), " is in the archive twice");
    }
    const auto order = entries_.find(folder_ + "byteorder");
    bigEndian_ = order != entries_.end() && readText(order->second) == "big";

    const pickle::Pickle pickle(readText(*object), isPyTorchName);
    budget_ = std::min(kLeastBudget + 64 * object->bytes, kMostBudget);
    visit("", pickle.root());
  }

  detail::StoredTensors tensors() && { return std::move(tensors_); }

 private:
  using Object = pickle::Object;
  using Kind = Object::Kind;

  /// A short pickle can name one container many times over, so what is made of it is counted in bytes.
  static constexpr uint64_t kLeastBudget = uint64_t{16} << 20;
  static constexpr uint64_t kMostBudget = uint64_t{256} << 20;
  static constexpr uint64_t kBytesPerName = 256;

  std::string readText(const ZipEntry& entry) const {
    if (entry.bytes > kLongestPickle) {
      fail(excerpt(entry.name), " has ", entry.bytes, " bytes, and the limit is ", kLongestPickle);
    }
    std::string text(entry.bytes, '\0');
    readPyTorchRecord(*file_, entry, [&](const ByteSource& read) { read(text.data(), text.size()); });
    return text;
  }

  void charge(uint64_t bytes) {
    require(bytes <= budget_, "its containers hold far more entries, or longer names, than a file of its size should");
    budget_ -= bytes;
  }

  static bool isPlain(const Object* object) { return object->kind <= Kind::Text || object->kind == Kind::Name; }

  static bool isPlainList(const Object& object) {
    return object.kind == Kind::List && std::all_of(object.items.begin(), object.items.end(), isPlain);
  }

  detail::Json asJson(const Object& object) {
    charge(sizeof(detail::Json) + 6 * object.text.size());  // an escape has six characters
    switch (object.kind) {
      case Kind::None: return nullptr;
      case Kind::Flag: return object.integer != 0;
      case Kind::Integer: return object.integer;
      case Kind::Real: return std::bit_cast<double>(object.integer);
      case Kind::List: break;
      default: return object.text;
    }
    detail::Json list = detail::Json::array();
    for (const Object* item : object.items) list.push_back(asJson(*item));
    return list;
  }

  /// A string as it is, and a number or a list of such plain values as JSON.
  std::string asText(const Object& object) {
    if (object.kind == Kind::Real) return message(std::bit_cast<double>(object.integer));  // JSON has no infinity
    const detail::Json json = asJson(object);
    return json.is_string() ? json.get<std::string>()
                            : json.dump(-1, ' ', false, detail::Json::error_handler_t::replace);
  }

  void visit(const std::string& path, const Object& object) {
    charge(kBytesPerName + path.size());
    const std::string name = path.empty() && enclosing_.empty() ? kLoneTensorName : path;
    if (isPlain(&object) || isPlainList(object)) {
      metadata_[name] = asText(object);
    } else if (object.kind == Kind::Call && rebuildsTensor(object.text)) {
      addTensor(name, object);
    } else if (object.kind == Kind::Call && object.text == "torch.Size" && object.items.size() == 1 &&
               isPlainList(*object.items[0])) {
      metadata_[name] = asText(*object.items[0]);
    } else if (object.kind == Kind::List || object.kind == Kind::Dict) {
      visitItems(path, object);
    } else {
      metadata_[detail::kSkippedPrefix + name] = object.kind == Kind::Call    ? message("it is a ", object.text)
                                                 : object.kind == Kind::Bytes ? "it is bytes, or a very large integer"
                                                                              : "it is a storage without a tensor";
    }
  }

  void visitItems(const std::string& path, const Object& container) {
    if (std::count(enclosing_.begin(), enclosing_.end(), &container) > 0) {
      fail("it has a cycle: the container at ", excerpt(path), " is inside itself");
    }
    require(enclosing_.size() < kDeepestContainer, "its containers nest more than ", kDeepestContainer, " deep");
    const std::string prefix = enclosing_.empty() ? "" : path + ".";
    enclosing_.push_back(&container);
    const std::vector<Object*>& items = container.items;
    for (size_t i = 0; container.kind == Kind::List && i < items.size(); ++i) visit(message(prefix, i), *items[i]);
    for (size_t i = 0; container.kind == Kind::Dict && i < items.size(); i += 2) {
      const Object& key = *items[i];
      charge(key.items.size());
      visit(prefix + (isPlain(&key) || isPlainList(key) ? asText(key) : message("#", i / 2)), *items[i + 1]);
    }
    enclosing_.pop_back();
  }

  static const Object& argument(const Object& call, size_t index, Kind kind) {
    require(index < call.items.size() && call.items[index]->kind == kind, "its description in the pickle is damaged");
    return *call.items[index];
  }

  static Shape shapeOf(const Object& list) {
    Shape values;
    for (size_t i = 0; i < list.items.size(); ++i) values.push_back(argument(list, i, Kind::Integer).integer);
    return values;
  }

  void addTensor(const std::string& name, const Object& call) try {
    const Object* arguments = call.text.starts_with(kRebuildParameter) ? &argument(call, 0, Kind::Call) : &call;
    std::string_view function = arguments->text;
    if (function == kRebuildFromType) {
      function = argument(*arguments, 0, Kind::Name).text;
      arguments = &argument(*arguments, 2, Kind::List);
    }
    require(function == kRebuildTensor || function == kRebuildTensorWithDType, "it is made by ", function);
    require(tensors_.emplace(name, openView(*arguments, function == kRebuildTensorWithDType)).second,
            "two tensors have this name");
  } catch (const Error& error) {
    fail("tensor ", excerpt(name), ": ", error.what());
  }

  detail::StoredTensor openView(const Object& arguments, bool hasDType) {
    // ("storage", class, key, device, count)
    const Object& id = argument(argument(arguments, 0, Kind::External), 0, Kind::List);
    std::optional<StoredType> type =
        pyTorchElements(hasDType ? argument(arguments, 6, Kind::Name).text : argument(id, 1, Kind::Name).text);
    require(type.has_value(), "it has no dtype");
    type->bigEndian = bigEndian_;
    const DType dtype = type->dtype();
    const int64_t offset = argument(arguments, 1, Kind::Integer).integer;
    const Shape sizes = shapeOf(argument(arguments, 2, Kind::List));
    const Shape strides = shapeOf(argument(arguments, 3, Kind::List));
    const size_t flags = hasDType ? 7 : 6;
    require(arguments.items.size() <= flags || arguments.items[flags]->items.empty(),
            "it is a negated view. In Python, save its resolve_neg().");
    if (sizes.nElement() == 0) return {sizes, dtype, [=] { return empty(sizes, dtype); }};

    const std::shared_ptr<PyTorchStorage> storage = storageFor(argument(id, 2, Kind::Text).text, *type);
    const auto count = static_cast<int64_t>(storage->entry.bytes / type->bytes);
    const int64_t reach = reachOf(sizes, strides);
    require(offset >= 0 && reach <= count - offset, "the shape ", sizes, " with strides ", strides, " at offset ",
            offset, " lies outside its storage of ", count, " elements");
    requireModestView(sizes, dtype, file_->size());
    storage->begin = std::min(storage->begin, offset);
    storage->end = std::max(storage->end, offset + reach);
    ++storage->views;
    return {sizes, dtype, [=] { return storage->read().asStrided(sizes, strides, offset - storage->begin); }, true};
  }

  std::shared_ptr<PyTorchStorage> storageFor(std::string_view key, const StoredType& type) {
    charge(folder_.size() + key.size());
    const auto entry = entries_.find(message(folder_, "data/", key));
    if (entry == entries_.end()) fail("its storage ", excerpt(key), " is not in the archive");
    std::shared_ptr<PyTorchStorage>& storage = storages_[&entry->second];
    if (storage == nullptr) storage = std::make_shared<PyTorchStorage>(PyTorchStorage{file_, entry->second, type});
    require(storage->type.kind == type.kind && storage->type.bytes == type.bytes,
            "it shares its storage with a tensor of another dtype");
    return storage;
  }

  std::shared_ptr<const InputFile> file_;
  Metadata& metadata_;
  std::string folder_;
  std::map<std::string, ZipEntry> entries_;
  bool bigEndian_ = false;
  uint64_t budget_ = 0;
  std::vector<const Object*> enclosing_;
  std::map<const ZipEntry*, std::shared_ptr<PyTorchStorage>> storages_;
  detail::StoredTensors tensors_;
};

}  // namespace

const ZipEntry* findPyTorchRecord(const std::vector<ZipEntry>& entries, std::string_view name) {
  const auto found = std::find_if(entries.begin(), entries.end(), [&](const ZipEntry& entry) {
    const size_t slash = entry.name.find('/');
    return slash != std::string::npos && std::string_view(entry.name).substr(slash + 1) == name;
  });
  return found == entries.end() ? nullptr : &*found;
}

detail::StoredTensors openPyTorch(const std::filesystem::path& path, Metadata& metadata) {
  return PyTorchReader(path, metadata).tensors();
}

}  // namespace wick
