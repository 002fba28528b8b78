#include "inputs.h"

#include <wick/detail/message.h>
#if WICK_ONNX
#include <wick/nn/onnx.h>
#endif

#include <algorithm>
#include <charconv>
#include <sstream>

namespace command {
namespace {

using namespace wick;

constexpr int64_t kLargestInput = int64_t{1} << 28;
constexpr int64_t kFreeSize = 2;  // stands in for a free size that is not given
constexpr size_t kMostInputs = 8;

bool isName(const std::string& word) {
  const auto isLetter = [](unsigned char c) { return std::isalpha(c) != 0 || c == '_'; };
  return !word.empty() && isLetter(word[0]) &&
         std::all_of(word.begin(), word.end(), [&](unsigned char c) { return isLetter(c) || std::isdigit(c) != 0; });
}

/// Takes "1,3,8,8", "1x3x8x8", "(1, 3, 8, 8)", "-1,3,8,8" and "batch,3,height=8,width=8".
InputShape parseShape(const std::string& given) {
  std::string text = given;
  const bool timesSigns = text.find(',') == std::string::npos;
  for (char& c : text) {
    if (std::string_view(",()[]").find(c) != std::string_view::npos || (timesSigns && c == 'x')) c = ' ';
  }
  InputShape shape;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    require(shape.sizes.rank() < Shape::kMaxRank, "--input-shape ", given, " has more than ", Shape::kMaxRank,
            " sizes");
    if (word == "-1" || word == "?" || word == "None")
      word = shape.sizes.empty() ? "batch" : message("size", shape.sizes.rank());
    if (isName(word)) word += message("=", kFreeSize);
    const size_t equals = word.find('=');
    const std::string name = equals == std::string::npos ? "" : word.substr(0, equals);
    const char* end = word.data() + word.size();
    int64_t size = 0;
    const auto read = std::from_chars(word.data() + (name.empty() ? 0 : equals + 1), end, size);
    require(read.ptr == end && size > 0 && (name.empty() || isName(name)), "--input-shape ", given, ": \"", word,
            "\" is not a positive size, a name or NAME=SIZE");
    require(size <= kLargestInput / shape.sizes.nElement(), "--input-shape ", given, " has more than ", kLargestInput,
            " elements");
    shape.sizes.push_back(size);
    shape.names.push_back(name);
  }
  require(!shape.sizes.empty(), "--input-shape needs sizes, such as 1,3,224,224");
  return shape;
}

bool takesTimeFirst(const nn::InputForm& form) { return !form.sizes.empty() && form.sizes[0] == nn::InputForm::kTime; }

/// Empty if the model does not fix it.
std::string impliedShape(const nn::InputForm& form) {
  if (form.indices && form.sizes.empty()) return "batch,time";
  std::string text;
  for (const int64_t size : form.sizes) {
    if (size == nn::InputForm::kAny) return "";
    text += message(size == nn::InputForm::kBatch  ? "batch"
                    : size == nn::InputForm::kTime ? "time"
                                                   : message(size),
                    ",");
  }
  return text;
}

bool takes(nn::Module& model, const InputShapes& shapes) {
  try {
    exampleFor(model, shapes);
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// Names dimension 0 of the inputs that are `chosen`, if the model takes another size there too.
bool tryAsBatch(nn::Module& model, InputShapes& shapes, const std::function<bool(size_t)>& chosen) {
  InputShapes named = shapes;
  InputShapes resized = shapes;
  for (size_t i = 0; i < shapes.size(); ++i) {
    if (!chosen(i)) continue;
    named[i].names[0] = "batch";
    resized[i].sizes[0] = shapes[i].sizes[0] == kFreeSize ? kFreeSize + 1 : kFreeSize;
  }
  if (!takes(model, resized)) return false;
  shapes = named;
  return true;
}

/// The batch is the first size of all inputs, or is missing from all, or some inputs have it and others are shared.
void nameTheBatch(nn::Module& model, InputShapes& shapes) {
  const auto tryLike = [&](size_t i) {
    return tryAsBatch(model, shapes, [&](size_t j) { return shapes[j].sizes[0] == shapes[i].sizes[0]; });
  };
  const bool fits = takes(model, shapes);
  if (fits && tryLike(0)) return;

  InputShapes prefixed = shapes;
  for (auto& [sizes, names] : prefixed) {
    if (sizes.rank() == Shape::kMaxRank) continue;
    sizes.insert(0, kFreeSize);
    names.insert(names.begin(), "batch");
  }
  if (takes(model, prefixed)) {
    shapes = prefixed;
    return;
  }
  for (size_t i = 0; fits && shapes.size() > 1 && i < shapes.size(); ++i) {
    if (tryLike(i) || tryAsBatch(model, shapes, [&](size_t j) { return j == i; })) return;
  }
  shapes[0].names[0] = "batch";  // the export says why it cannot be
}

/// The file says which sizes are free, unless the flag names some.
InputShapes declaredShapes(const std::vector<DeclaredInput>& declared, const std::vector<std::string>& given) {
  require(given.empty() || given.size() == declared.size(), "the model has ", declared.size(),
          " inputs, so give --input-shape that many times");
  InputShapes shapes;
  for (size_t i = 0; i < declared.size(); ++i) {
    const std::optional<InputShape>& own = declared[i].shape;
    require(own || !given.empty(),
            "the model does not say what shape its input has. Give --input-shape, such as 1,3,224,224.");
    InputShape& shape = shapes.emplace_back(given.empty() ? *own : parseShape(given[i]));
    if (own && shape.names == std::vector<std::string>(own->names.size())) shape.names = own->names;
    require(shape.sizes.nElement() <= kLargestInput, "the input ", declared[i].name, " has more than ", kLargestInput,
            " elements");
  }
  return shapes;
}

}  // namespace

std::vector<DeclaredInput> declaredInputs([[maybe_unused]] const nn::Module& model) {
  std::vector<DeclaredInput> inputs;
#if WICK_ONNX
  for (nn::OnnxInput& input : nn::onnxInputs(model)) {
    for (int64_t d = 0; d < input.sizes.rank(); ++d) {
      if (input.sizes[d] >= 0) continue;
      input.sizes[d] = kFreeSize;
      if (input.dimNames[d].empty()) input.dimNames[d] = d == 0 ? "batch" : message("size", d);
    }
    inputs.push_back({input.name, input.dtype, std::nullopt});
    if (input.hasShape) inputs.back().shape = InputShape{input.sizes, input.dimNames};
  }
#endif
  return inputs;
}

InputShapes inputShapesFor(nn::Module& model, const std::vector<std::string>& given) {
  if (const auto declared = declaredInputs(model); !declared.empty()) return declaredShapes(declared, given);
  if (given.empty()) {
    const std::string implied = impliedShape(model.inputForm());
    InputShapes shapes;
    if (!implied.empty()) shapes.push_back(parseShape(implied));
    require(!shapes.empty() && takes(model, shapes),
            "the model does not say what shape its input has. Give --input-shape, such as 1,3,224,224.");
    return shapes;
  }

  require(given.size() <= kMostInputs, "--input-shape is given more than ", kMostInputs, " times");
  InputShapes shapes;
  bool named = false;
  for (const std::string& text : given) {
    shapes.push_back(parseShape(text));
    for (const std::string& name : shapes.back().names) named = named || !name.empty();
  }
  if (named) return shapes;
  if (takesTimeFirst(model.inputForm()) && shapes[0].sizes.rank() >= 2) {
    shapes[0].names[0] = "time";
    shapes[0].names[1] = "batch";
    if (shapes.size() == 2) shapes[1].names[0] = "batch";  // the lengths
  } else {
    nameTheBatch(model, shapes);
  }
  return shapes;
}

std::string toText(const InputShapes& shapes) {
  std::string text;
  for (const auto& [sizes, names] : shapes) {
    text += text.empty() ? "(" : ", (";
    for (int64_t d = 0; d < sizes.rank(); ++d)
      text += (d > 0 ? ", " : "") + (names[d].empty() ? std::to_string(sizes[d]) : names[d]);
    text += ")";
  }
  return text;
}

// Unless a model says which of its inputs are indices, this tries each choice.
nn::Value exampleFor(nn::Module& model, const InputShapes& shapes) {
  const size_t likeliest = model.inputForm().indices ? 1 : 0;
  const std::vector<DeclaredInput> declared = declaredInputs(model);
  std::string firstRefusal;
  for (size_t choice = 0; choice < size_t{1} << (declared.empty() ? shapes.size() : 0); ++choice) {
    nn::Table inputs;
    for (size_t i = 0; i < shapes.size(); ++i) {
      const DType guess = declared.empty() && ((choice ^ likeliest) >> i & 1) != 0 ? DType::Int64 : dtypeOf(model);
      inputs.push_back(
          zeros(shapes[i].sizes, declared.empty() || isFloating(declared[i].dtype) ? guess : declared[i].dtype));
    }
    nn::Value example = shapes.size() == 1 ? inputs[0] : nn::Value(inputs);
    model.clearState();
    try {
      model.predict(example);
      model.clearState();
      return example;
    } catch (const Error& error) {
      if (choice == 0) firstRefusal = error.what();
    }
  }
  fail("the model does not take this --input-shape: ", firstRefusal);
}

DType dtypeOf(nn::Module& model, DType otherwise) {
  for (const auto& [path, tensor] : model.stateDict()) {
    if (isFloating(tensor.dtype())) return tensor.dtype();
  }
  return otherwise;
}

}  // namespace command
