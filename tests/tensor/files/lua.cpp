#include "tensor/files/lua.h"

#include <iomanip>
#include <sstream>

namespace test {

struct Lua::Node {
  int tag = 0;
  double number = 0;
  std::string text;  ///< or the class
  int version = 1;
  Entries entries;
  std::vector<Lua> parts;
  std::vector<int64_t> layout;  ///< of a tensor: sizes, strides and offset
  Tensor elements;
};

class Lua::Writer {
 public:
  Writer(bool ascii, size_t longBytes) : ascii_(ascii), longBytes_(longBytes) { out_ << std::setprecision(17); }

  std::string bytes() const { return out_.str(); }

  void write(const Lua& value) {
    const Node& node = *value.node_;
    integer(node.tag);
    if (node.tag == 1) word(node.number, sizeof(double));
    if (node.tag == 2) text(node.text);
    if (node.tag == 5) integer(static_cast<int64_t>(node.number));
    if (node.tag < 3 || node.tag == 5) return;
    if (node.tag != 6) {
      const auto [entry, isNew] = numbers_.emplace(&node, numbers_.size() + 1);
      integer(entry->second);
      if (!isNew) return;
    }
    if (node.tag == 4 && node.version > 0) text("V " + std::to_string(node.version));
    if (node.tag >= 4) text(node.text);
    if (node.tag == 3) integer(std::ssize(node.entries));
    for (const auto& [key, item] : node.entries) {
      write(key);
      write(item);
    }
    if (!node.layout.empty()) integer(std::ssize(node.layout) / 2);
    for (const int64_t number : node.layout) word(number, longBytes_);
    if (node.elements.defined()) elements(node.elements);
    for (const Lua& part : node.parts) write(part);
  }

 private:
  template <class T>
  void word(T value, size_t bytes, char end = '\n') {
    if (ascii_) {
      out_ << value << end;
    } else {
      out_.write(reinterpret_cast<const char*>(&value), static_cast<std::streamsize>(bytes));
    }
  }

  void integer(int64_t value) { word(value, 4); }

  void text(const std::string& value) {
    integer(std::ssize(value));
    out_ << value << (ascii_ && !value.empty() ? "\n" : "");
  }

  void elements(const Tensor& x) {
    word(x.nElement(), longBytes_);
    const size_t width = elementSize(x.dtype());
    std::vector<uint64_t> raw(x.nElement());
    fromBlob(raw.data(), x.dtype(), x.sizes()).copy(x);
    const std::vector<double> numbers = values(x);
    for (size_t i = 0; i < numbers.size(); ++i) {
      if (ascii_ && width > 1) {
        word(numbers[i], 0, i + 1 < numbers.size() ? ' ' : '\n');
      } else {
        out_ << std::string_view(reinterpret_cast<char*>(raw.data()) + i * width,
                                 x.dtype() == DType::Int64 ? longBytes_ : width);
      }
    }
    if (ascii_ && width == 1) out_ << '\n';
  }

  bool ascii_;
  size_t longBytes_;
  std::ostringstream out_;
  std::map<const Node*, int64_t> numbers_;
};

Lua::Lua() : node_(std::make_shared<Node>()) {}

Lua::Lua(double number) : Lua() {
  node_->tag = 1;
  node_->number = number;
}

Lua::Lua(bool flag) : Lua(flag ? 1 : 0) { node_->tag = 5; }

Lua::Lua(const char* text) : Lua() {
  node_->tag = 2;
  node_->text = text;
}

Lua Lua::table(const Entries& entries) {
  Lua value;
  value.node_->tag = 3;
  value.node_->entries = entries;
  return value;
}

Lua Lua::list(const std::vector<Lua>& items) {
  Lua value = table();
  for (size_t i = 0; i < items.size(); ++i) value.set(static_cast<double>(i + 1), items[i]);
  return value;
}

Lua Lua::custom(const std::string& className, const std::vector<Lua>& parts, int version) {
  Lua value(className.c_str());
  value.node_->tag = 4;
  value.node_->version = version;
  value.node_->parts = parts;
  return value;
}

Lua Lua::instance(const std::string& className, const Entries& fields, int version) {
  return custom(className, {table(fields)}, version);
}

Lua Lua::function(int tag, const Lua& upvalues) {
  Lua value = custom("\x1BLJ\x01\nos.exit(1)", {upvalues});
  value.node_->tag = tag;
  return value;
}

Lua Lua::storage(const std::string& type, const Tensor& elements) {
  Lua value = custom("torch." + type + "Storage", {});
  value.node_->elements = elements;
  return value;
}

Lua Lua::longStorage(const std::vector<double>& values) {
  return storage("Long", test::tensor(values, {}, DType::Int64));
}

Lua Lua::tensor(const std::string& type, const Tensor& x) {
  return view(type, storage(type, x), x.sizes(), x.clone().strides(), 1);
}

Lua Lua::view(const std::string& type, const Lua& storage, const Shape& sizes, const Shape& strides, int64_t offset) {
  Lua value = custom("torch." + type + "Tensor", {storage});
  std::vector<int64_t>& layout = value.node_->layout = sizes;
  layout.insert(layout.end(), strides.begin(), strides.end());
  layout.push_back(offset);
  return value;
}

void Lua::set(const Lua& key, const Lua& value) const {
  (node_->tag == 3 ? *node_ : *node_->parts.back().node_).entries.emplace_back(key, value);
}

void Lua::clear() const { *node_ = Node(); }

std::string Lua::binary(size_t longBytes) const {
  Writer writer(false, longBytes);
  writer.write(*this);
  return writer.bytes();
}

std::string Lua::ascii() const {
  Writer writer(true, 8);
  writer.write(*this);
  return writer.bytes();
}

}  // namespace test
