// A pickle is a program for a stack machine. Python's pickletools.py describes each instruction.
#include "files/pickle.h"

#include <wick/detail/message.h>
#include <wick/detail/text.h>

#include <algorithm>
#include <cstring>

namespace wick::pickle {
namespace {

/// A tensor takes about 30.
constexpr int64_t kMostInstructions = 4'000'000;
constexpr size_t kLongestName = 1000;

enum class Op : uint8_t {
  Mark = '(',
  EmptyTuple = ')',
  Stop = '.',
  Pop = '0',
  PopMark = '1',
  BinBytes = 'B',
  ShortBinBytes = 'C',
  BinFloat = 'G',
  BinInt = 'J',
  BinInt1 = 'K',
  BinInt2 = 'M',
  None = 'N',
  BinPersId = 'Q',
  Reduce = 'R',
  BinString = 'T',
  ShortBinString = 'U',
  BinUnicode = 'X',
  EmptyList = ']',
  Append = 'a',
  Build = 'b',
  Global = 'c',
  Appends = 'e',
  BinGet = 'h',
  Inst = 'i',
  LongBinGet = 'j',
  BinPut = 'q',
  LongBinPut = 'r',
  SetItem = 's',
  Tuple = 't',
  SetItems = 'u',
  EmptyDict = '}',
  Proto = 0x80,
  Tuple1 = 0x85,
  Tuple2 = 0x86,
  Tuple3 = 0x87,
  NewTrue = 0x88,
  NewFalse = 0x89,
  Long1 = 0x8A,
  ShortBinUnicode = 0x8C,
  EmptySet = 0x8F,
  AddItems = 0x90,
  FrozenSet = 0x91,
  StackGlobal = 0x93,
  Memoize = 0x94,
  Frame = 0x95,
  ByteArray8 = 0x96,
};

/// What a call of one of Python's own names makes. None for any other name.
Object::Kind madeBy(std::string_view name) {
  if (name == "collections.OrderedDict" || name == "collections.Counter") return Object::Kind::Dict;
  if (name == "builtins.set" || name == "builtins.frozenset") return Object::Kind::List;
  const bool bytes = name == "_codecs.encode" || name == "builtins.bytes" || name == "builtins.bytearray";
  return bytes ? Object::Kind::Bytes : Object::Kind::None;
}

}  // namespace

class Pickle::Reader {
 public:
  Reader(Pickle& pickle, const std::function<bool(std::string_view)>& isKnown)
      : pickle_(pickle), isKnown_(isKnown), rest_(pickle.bytes_) {}

  const Object* read() {
    for (auto op = static_cast<Op>(number(1)); op != Op::Stop; op = static_cast<Op>(number(1))) {
      charge(1);
      follow(op);
    }
    return pop();
  }

 private:
  using Kind = Object::Kind;
  using Items = std::vector<Object*>;

  void follow(Op op) {
    switch (op) {
      case Op::Proto: take(1); break;
      case Op::Frame: take(8); break;
      case Op::Mark: marks_.push_back(stack_.size()); break;
      case Op::Pop: pop(); break;
      case Op::PopMark: popToMark(); break;

      case Op::None: push({}); break;
      case Op::NewTrue: push({Kind::Flag, 1}); break;
      case Op::NewFalse: push({Kind::Flag, 0}); break;
      case Op::BinInt1: push({Kind::Integer, number(1)}); break;
      case Op::BinInt2: push({Kind::Integer, number(2)}); break;
      case Op::BinInt: pushSigned(4); break;
      case Op::Long1: pushSigned(number(1)); break;
      case Op::BinFloat: push({Kind::Real, static_cast<int64_t>(__builtin_bswap64(number(8)))}); break;
      case Op::ShortBinString:
      case Op::ShortBinUnicode: push({Kind::Text, 0, take(number(1))}); break;
      case Op::BinString:
      case Op::BinUnicode: push({Kind::Text, 0, take(number(4))}); break;
      case Op::ShortBinBytes: push({Kind::Bytes, 0, take(number(1))}); break;
      case Op::BinBytes: push({Kind::Bytes, 0, take(number(4))}); break;
      case Op::ByteArray8: push({Kind::Bytes, 0, take(number(8))}); break;

      case Op::EmptyDict: push({Kind::Dict}); break;
      case Op::EmptyList:
      case Op::EmptySet:
      case Op::EmptyTuple: push({Kind::List}); break;
      case Op::Tuple1: push({Kind::List, 0, {}, pop(1)}); break;
      case Op::Tuple2: push({Kind::List, 0, {}, pop(2)}); break;
      case Op::Tuple3: push({Kind::List, 0, {}, pop(3)}); break;
      case Op::FrozenSet:
      case Op::Tuple: push({Kind::List, 0, {}, popToMark()}); break;
      case Op::Append: extend(Kind::List, pop(1)); break;
      case Op::AddItems:
      case Op::Appends: extend(Kind::List, popToMark()); break;
      case Op::SetItem: extend(Kind::Dict, pop(2)); break;
      case Op::SetItems: extend(Kind::Dict, popToMark()); break;

      case Op::BinPut: remember(number(1)); break;
      case Op::LongBinPut: remember(number(4)); break;
      case Op::Memoize: remember(std::ssize(memo_)); break;
      case Op::BinGet: recall(number(1)); break;
      case Op::LongBinGet: recall(number(4)); break;

      case Op::Global:
      case Op::Inst: {
        const std::string_view module = line();
        pushName(module, line());
        check(op == Op::Global);
        break;
      }
      case Op::StackGlobal: {
        const Items parts = pop(2);
        pushName(parts[0]->text, parts[1]->text);
        break;
      }
      case Op::Reduce: noteCall(pop(2)); break;
      case Op::BinPersId: push({Kind::External, 0, {}, pop(1)}); break;
      case Op::Build:  // the attributes of a dict, such as a state dict's _metadata
        pop();
        check(top()->kind == Kind::Dict);
        break;
      default:
        fail("its pickle has the instruction ", static_cast<int>(op), " before byte ", position(),
             ", which wick does not read. It reads protocols 2 to 5.");
    }
  }

  size_t position() const { return pickle_.bytes_.size() - rest_.size(); }
  void check(bool sound) const { require(sound, "its pickle is damaged before byte ", position()); }

  void charge(int64_t count) {
    instructions_ += count;
    require(instructions_ <= kMostInstructions, "its pickle takes more than ", kMostInstructions, " instructions");
  }

  std::string_view take(uint64_t bytes) {
    require(bytes <= rest_.size(), "its pickle is truncated");
    const std::string_view taken = rest_.substr(0, bytes);
    rest_.remove_prefix(bytes);
    return taken;
  }

  int64_t number(size_t bytes) {
    int64_t value = 0;
    std::memcpy(&value, take(bytes).data(), bytes);
    return value;
  }

  std::string_view line() {
    const std::string_view text = take(rest_.find('\n'));
    take(1);
    return text;
  }

  void push(Object object) { stack_.push_back(&pickle_.objects_.emplace_back(std::move(object))); }

  void pushSigned(size_t bytes) {
    if (bytes > 8) return push({Kind::Bytes, 0, take(bytes)});
    const size_t unused = bytes == 0 ? 0 : 64 - 8 * bytes;
    push({Kind::Integer, number(bytes) << unused >> unused});
  }

  void pushName(std::string_view module, std::string_view member) {
    if (module == "__builtin__") module = "builtins";
    const std::string& name =
        pickle_.names_.emplace_back(message(module.substr(0, kLongestName), ".", member.substr(0, kLongestName)));
    if (madeBy(name) == Kind::None && !isKnown_(name)) {
      fail("its pickle names ", detail::excerpt(name),
           ". wick runs no Python code, and reads only dense tensors, dicts, lists, numbers and strings. In Python, "
           "save "
           "only those, such as model.state_dict().");
    }
    push({Kind::Name, 0, name});
  }

  /// Only what lies above the latest mark can be taken.
  void requireStacked(size_t count) const { check(stack_.size() >= count + (marks_.empty() ? 0 : marks_.back())); }

  Object* top() const {
    requireStacked(1);
    return stack_.back();
  }

  Items pop(size_t count) {
    requireStacked(count);
    Items items(stack_.end() - static_cast<ptrdiff_t>(count), stack_.end());
    stack_.resize(stack_.size() - count);
    return items;
  }

  Object* pop() { return pop(1)[0]; }

  Items popToMark() {
    check(!marks_.empty());
    Items items = pop(stack_.size() - marks_.back());
    marks_.pop_back();
    return items;
  }

  void extend(Kind kind, const Items& items) {
    Object& container = *top();
    check(container.kind == kind && (kind != Kind::Dict || items.size() % 2 == 0));
    container.items.insert(container.items.end(), items.begin(), items.end());
  }

  void remember(int64_t index) {
    check(index <= instructions_ + UINT8_MAX);  // Python numbers them in order
    memo_.resize(std::max<size_t>(memo_.size(), index + 1));
    memo_[index] = top();
  }

  void recall(int64_t index) {
    check(index < std::ssize(memo_) && memo_[index] != nullptr);
    stack_.push_back(memo_[index]);
  }

  void noteCall(const Items& parts) {
    check(parts[0]->kind == Kind::Name && parts[1]->kind == Kind::List);
    const Items& arguments = parts[1]->items;
    const Kind kind = madeBy(parts[0]->text);
    if (kind == Kind::None) {
      charge(std::ssize(arguments));
      return push({Kind::Call, 0, parts[0]->text, arguments});
    }
    push({kind});
    if (kind == Kind::Bytes || arguments.empty()) return;
    const Object& content = *arguments[0];
    charge(std::ssize(content.items));
    if (content.kind == kind) return extend(kind, content.items);
    check(kind == Kind::Dict && content.kind == Kind::List);
    for (const Object* pair : content.items) {
      check(pair->items.size() == 2);
      extend(kind, pair->items);
    }
  }

  Pickle& pickle_;
  const std::function<bool(std::string_view)>& isKnown_;
  std::string_view rest_;
  Items stack_;
  Items memo_;
  std::vector<size_t> marks_;
  int64_t instructions_ = 0;
};

Pickle::Pickle(std::string bytes, const std::function<bool(std::string_view)>& isKnown) : bytes_(std::move(bytes)) {
  root_ = Reader(*this, isKnown).read();
}

}  // namespace wick::pickle
