// The table from Torch7's modules to descriptions. docs/torch7.md says where the two differ.
#include "import/torch7/rules.h"

#include "import/torch7/graphs.h"
#include "import/torch7/in_place.h"

#include <wick/detail/text.h>
#include <wick/tensor/arithmetic.h>
#include <wick/tensor/factories.h>
#include <wick/tensor/reductions.h>

#include <algorithm>
#include <cmath>

namespace wick::nn::torch7 {
namespace {

/// `classes` are names in nn or cudnn, and an empty `type` is the same name. `fields` is a list of words:
///
///     kW              the option kW is the field kW, and has wick's default if that is nil
///     p=pow|2         the option p is the first of these that is not nil: fields, numbers, true or false
///     @dim            the option is a dimension or an index, which moves to count from 0
///     size=weight.1   a size of a tensor; `weight.*` is all its sizes, and `size.` the elements of a LongStorage
///     bias=bias?      whether the tensor is there
///     +weight         the tensor, if it is there
///     !maxNorm        the module is refused if this field is set
///     modules         its children
///     inplace         it overwrites its input if this field is set
struct Rule {
  std::string_view classes;
  std::string_view type;
  std::string fields = {};
  void (*finish)(const Source&, Draft&) = nullptr;
};

std::vector<std::string_view> partsOf(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t at = 0; at < text.size(); at += parts.back().size() + 1) {
    parts.push_back(text.substr(at, text.find(separator, at) - at));
  }
  return parts;
}

Json numberAsJson(double number) {
  return std::isfinite(number) ? Json(number) : Json(std::isnan(number) ? "nan" : number > 0 ? "inf" : "-inf");
}

Json shapeAsJson(const Shape& sizes) { return std::vector<int64_t>(sizes); }

/// Null for nil.
Json lookUp(std::string_view term, const Source& module, const Draft& draft) {
  if (term == "true" || term == "false") return term == "true";
  if (const std::optional<double> number = wick::detail::parseNumber(term)) return *number;
  const std::string name(term.substr(0, term.find_first_of(".?")));
  if (term.ends_with('?')) return draft.state.contains(name);
  if (term.ends_with('.')) return shapeAsJson(module.sizes(name));
  if (name != term) {
    const Shape sizes = draft.state.contains(name) ? draft.state.at(name).stored.sizes : module.tensor(name).sizes;
    if (term.ends_with('*')) return shapeAsJson(sizes);
    require(term.back() - '0' < sizes.rank(), "its \"", name, "\" has too few dimensions: its shape is ", sizes);
    return sizes[term.back() - '0'];
  }
  const LuaValue value = module[name];
  if (value.kind == LuaValue::Kind::Nil) return nullptr;
  return value.kind == LuaValue::Kind::Flag ? Json(value.number != 0) : numberAsJson(module.number(name));
}

Piece pieceOf(const Source& module, const std::string& field) {
  return {module.tensor(field), {module[field].object->view, ""}};
}

void applyWord(std::string_view word, const Source& module, Draft& draft) {
  const char mark = word[0];
  if (mark == '+' || mark == '!' || mark == '@') word.remove_prefix(1);
  const std::string key(word.substr(0, word.find('=')));
  if (mark == '!') {
    require(!module.has(key), "it uses \"", key, "\", which wick's does not have");
  } else if (mark == '+') {
    if (!draft.state.contains(key) && module.findTensor(key)) draft.state[key] = pieceOf(module, key);
  } else if (key == "inplace") {
    if (module.has(key)) draft.description[kOverwrites] = true;
  } else if (key == "modules") {
    for (const LuaValue& child : module.list(key)) draft.children.push_back({child});
  } else {
    for (const std::string_view term : partsOf(word.substr(word.find('=') + 1), '|')) {
      const Json value = lookUp(term, module, draft);
      if (value.is_null()) continue;
      draft.description[key] = mark == '@' && value.is_number() ? Json(fromZero(value.get<double>())) : value;
      break;
    }
  }
}

/// Has `change` applied to the piece when it is read.
void transform(Piece& piece, const char* name, const std::function<Tensor(const Tensor&)>& change) {
  piece.stored.read = [read = piece.stored.read, change] { return change(read()); };
  piece.origin.second += name;
}

void followBy(Draft& draft, const Json& next) {
  draft.children = {{{}, draft.description}, {{}, next}};
  draft.description = {{"type", "Sequential"}};
}

void finishAdd(const Source& module, Draft& draft) {
  const Shape sizes = module.tensor("bias").sizes;
  if (sizes.rank() > 1) draft.description = {{"type", "CAdd"}, {"size", shapeAsJson(sizes)}};
}

void finishElementwiseTable(const Source& /*module*/, Draft& draft) { draft.description["broadcast"] = false; }

void finishAddConstant(const Source& module, Draft& draft) {
  if (module["constant_scalar"].kind != LuaValue::Kind::Tensor) return applyWord("constant_scalar", module, draft);
  const Piece& bias = draft.state["bias"] = pieceOf(module, "constant_scalar");
  draft.description.update({{"type", "CAdd"}, {"size", shapeAsJson(bias.stored.sizes)}});
}

void finishAveragePooling(const Source& module, Draft& draft) {
  if (module["ceil_mode"].kind == LuaValue::Kind::Nil) {
    draft.description.update({{"padW", 0}, {"padH", 0}, {"count_include_pad", true}});
  }
  if (module.className().starts_with("cudnn.")) draft.description.erase("count_include_pad");
  if (module.className().starts_with("cudnn.") || module.has("divide")) return;
  followBy(draft,
           {{"type", "MulConstant"}, {"constant_scalar", numberAsJson(module.number("kW") * module.number("kH"))}});
}

/// Older files hold 1 / √(variance + eps).
void finishBatchNormalization(const Source& module, Draft& draft) {
  if (draft.state.contains("running_var")) return;
  const double eps = module.number("eps");
  transform(draft.state["running_var"] = pieceOf(module, "running_std"), "variance",
            [eps](const Tensor& x) { return pow(x.to(DType::Float64), -2) - eps; });
}

/// Torch7's rule differs from wick's only for a weight that expands along some dimension, but not along the first.
void finishComponentwise(const Source& /*module*/, Draft& draft) {
  const std::vector<int64_t> size = draft.description["size"];
  if (size[0] > 1 && std::count(size.begin(), size.end(), 1) > 0) draft.description["expandFirst"] = true;
}

/// One that has nothing to convert replaces its own method, and passes its input on.
void finishCopy(const Source& module, Draft& draft) {
  if (!module.has("updateOutput")) draft.description[kCopies] = true;
}

/// Torch7 has the multiplier first, and wick the input's plane.
void finishDepthWise(const Source& module, Draft& draft) {
  const Shape leading{fromZero(module.number("nOutputPlane")) + 1, fromZero(module.number("nInputPlane")) + 1, -1};
  for (auto& [name, piece] : draft.state) {
    transform(piece, "planes first", [leading](const Tensor& x) { return x.reshape(leading).transpose(0, 1); });
  }
}

void finishDropout(const Source& module, Draft& draft) { draft.description["v1"] = !module.has("v2"); }

void finishFullVolume(const Source& module, Draft& draft) {
  if (module.has("adjW") || !draft.state.contains("weight")) return;
  transform(draft.state["weight"], "transposed", [](const Tensor& x) { return x.transpose(0, 1); });
}

/// cudnn's softmax covers each sample as a whole, which is the same while its images are one pixel.
void finishInstanceSoftMax(const Source& module, Draft& /*draft*/) {
  const Shape seen = module.findTensor("iSize") ? module.sizes("iSize") : Shape();
  require(seen.rank() != 4 || (seen[2] <= 1 && seen[3] <= 1), "it normalises whole images, which wick's does not do");
}

void finishLookupTable(const Source& module, Draft& draft) {
  if (module.has("paddingValue") && module.number("paddingValue") > 0) applyWord("@paddingValue", module, draft);
}

void finishMapTable(const Source& module, Draft& draft) {
  if (module["shared"].kind == LuaValue::Kind::Flag && !module.has("shared")) {
    draft.description["type"] = "ParallelTable";
    return applyWord("modules", module, draft);
  }
  draft.children = {{module["module"]}};
}

/// With any negative index, Torch7 keeps all but the last `length` slices.
void finishNarrow(const Source& module, Draft& draft) {
  const double index = module.number("index");
  const double length = module.number("length");
  if (index > 0) return;
  draft.description["offset"] = 0;
  draft.description["length"] = numberAsJson(length >= 0 ? -length - 1 : index - length - 2);
}

void finishOneHot(const Source& module, Draft& draft) {
  const DType dtype = module["output"].className() == "torch.DoubleTensor" ? DType::Float64 : DType::Float32;
  draft.state["one"] = {{{1}, dtype, [dtype] { return ones({1}, dtype); }}};
}

void finishReshape(const Source& module, Draft& draft) {
  draft.description["guessBatch"] = module["batchMode"].kind == LuaValue::Kind::Nil;
}

void finishSoftMin(const Source& /*module*/, Draft& draft) { followBy(draft, {{"type", "SpatialSoftMax"}}); }

/// With `numInputDims` the dimensions are those of a sample, and so count from the end.
void finishTranspose(const Source& module, Draft& draft) {
  const int64_t rank = module.has("numInputDims") ? fromZero(module.number("numInputDims")) + 1 : 0;
  for (const LuaValue& permutation : module.list("permutations")) {
    std::vector<int64_t> pair;
    for (const LuaValue& dimension : module.other(permutation).value().list()) {
      pair.push_back(fromZero(dimension.number) - rank);
    }
    draft.description["permutations"].push_back(pair);
  }
}

/// The others are copies for further GPUs.
void finishWrapper(const Source& /*module*/, Draft& draft) {
  draft.children.resize(std::min<size_t>(draft.children.size(), 1));
}

/// Torch7's `v` has a row for each output, and its weight is g * v / √(‖v‖² + 10⁻⁴). Here `g` takes in that term.
void finishWeightNorm(const Source& module, Draft& draft) {
  require(draft.children.size() == 1, "it must have one module");
  const Shape byOutput = module.sizes("viewOut");
  const int64_t outputDim = fromZero(module.number("outputDim"));
  Piece v = pieceOf(module, "v");
  require(outputDim >= 0 && outputDim < byOutput.rank() && v.stored.sizes.nElement() == byOutput.nElement(),
          "its \"v\" and its \"outputDim\" do not fit the shape ", byOutput);
  transform(draft.state["g"] = pieceOf(module, "g"), "gain", [read = v.stored.read, byOutput](const Tensor& g) {
    const Tensor rows = read().to(DType::Float64).reshape({byOutput[0], -1});
    const Tensor squares = sum(rows * rows, 1);
    return g.to(DType::Float64).reshape({byOutput[0]}) * sqrt(squares / (squares + 1e-4));
  });
  Shape order;
  for (int64_t d = 1; d < byOutput.rank(); ++d) order.push_back(d);
  order.insert(outputDim, 0);
  v.stored.sizes = order;
  for (int64_t& size : v.stored.sizes) size = byOutput[size];
  transform(v, "direction", [byOutput, order](const Tensor& x) { return x.reshape(byOutput).permute(order); });
  draft.children[0].weight = v;
}

std::vector<Rule> makeRules() {
  const std::string learned = "+weight +bias bias=bias? ";
  const std::string planes = learned + "nInputPlane nOutputPlane groups ";
  const std::string image = "kW kH dW dH padW=padW|0 padH=padH|0 ";
  // Only three classes of nn read the older field. cudnn.convert leaves it beside padW, where it means nothing.
  const std::string olderImage = "kW kH dW dH padW=padding|padW|0 padH=padding|padH|0 ";
  const std::string volume = "kT kW kH dT dW dH padT=padT|0 padW=padW|0 padH=padH|0 ";
  return {
      {"Abs Contiguous CosineDistance DotProduct Exp FlattenTable "
       "Identity Log LogSigmoid Sigmoid SoftSign SpatialLogSoftMax SpatialSoftMax Sqrt Square Tanh TanhShrink",
       ""},
      {"CAddTable", "", "inplace", finishElementwiseTable},
      {"CDivTable CMaxTable CMinTable CMulTable CSubTable", "", "", finishElementwiseTable},
      {"ReLU ReLU6 cudnn.Sigmoid cudnn.Tanh", "", "inplace"},
      {"Copy", "Identity", "", finishCopy},
      {"PrintSize", "Identity"},

      {"Sequential", "", "modules", wireUnpooling},
      {"Maxout SpatialLPPooling", "Sequential", "modules"},
      {"DataParallelTable Decorator DontCast GPU NaN", "Sequential", "modules", finishWrapper},
      {"ConcatTable ParallelTable", "", "modules"},
      {"Concat DepthConcat", "", "@dimension modules"},
      {"Parallel", "", "@inputDimension @outputDimension modules"},
      {"Bottle", "", "nInputDim modules"},
      {"MapTable", "", "", finishMapTable},
      {"WeightNorm", "", "@outputDim modules", finishWeightNorm},
      {"gModule", "Graph", "", wireGraph},

      {"Linear", "", learned + "inputSize=weight.1 outputSize=weight.0"},
      {"Bilinear", "", learned + "inputSize1=weight.1 inputSize2=weight.2 outputSize=weight.0"},
      {"Cosine", "", "+weight inputSize=weight.1 outputSize=weight.0"},
      {"Euclidean", "", "+weight inputSize=weight.0 outputSize=weight.1"},
      {"Add", "", "+bias inputSize=bias.0 scalar", finishAdd},
      {"CAdd", "", "+bias size=bias.*", finishComponentwise},
      {"Mul", "", "+weight"},
      {"CMul", "", "+weight size=weight.*", finishComponentwise},
      {"LookupTable", "", "+weight nIndex=weight.0 nOutput=weight.1 !maxNorm", finishLookupTable},
      {"OneHot", "", "outputSize", finishOneHot},

      {"SpatialConvolution SpatialConvolutionMM", "SpatialConvolution", planes + olderImage},
      {"cudnn.SpatialConvolution", "", planes + image},
      {"SpatialDilatedConvolution", "", planes + image + "dilationW dilationH"},
      {"SpatialFullConvolution", "", planes + image + "adjW adjH"},
      {"SpatialDepthWiseConvolution", "", learned + olderImage + "nInputPlane multiplier=nOutputPlane",
       finishDepthWise},
      {"SpatialConvolutionLocal", "", image + "+weight +bias nInputPlane nOutputPlane iW iH"},
      {"VolumetricConvolution", "", planes + volume},
      {"VolumetricDilatedConvolution", "", planes + volume + "dilationT dilationW dilationH"},
      {"VolumetricFullConvolution", "", planes + volume + "padT=padT|pT padW=padW|pW padH=padH|pH adjT adjW adjH",
       finishFullVolume},
      {"cudnn.TemporalConvolution", "", learned + "inputFrameSize outputFrameSize kW=kH dW=dH padW=padH"},
      {"TemporalConvolution", "", learned + "inputFrameSize outputFrameSize kW dW"},

      {"SpatialMaxPooling", "", image + "ceil_mode"},
      {"SpatialAveragePooling", "", image + "ceil_mode count_include_pad", finishAveragePooling},
      {"VolumetricAveragePooling", "", "kT kW kH dT dW dH"},
      {"VolumetricMaxPooling cudnn.VolumetricAveragePooling", "", volume + "ceil_mode"},
      {"TemporalMaxPooling", "", "kW dW"},
      {"SpatialAdaptiveAveragePooling SpatialAdaptiveMaxPooling", "", "W H"},
      {"SpatialZeroPadding SpatialReflectionPadding SpatialReplicationPadding", "", "pad_l pad_r pad_t pad_b"},
      {"VolumetricReplicationPadding", "", "pleft pright ptop pbottom pfront pback"},
      {"SpatialUpSamplingNearest SpatialUpSamplingBilinear", "", "scale=scale_factor !owidth"},
      {"PixelShuffle", "", "upscaleFactor"},

      {"BatchNormalization SpatialBatchNormalization VolumetricBatchNormalization", "",
       "+weight +bias +running_mean +running_var nOutput=running_mean.0 eps momentum affine=weight?",
       finishBatchNormalization},
      {"SpatialCrossMapLRN", "", "size alpha beta k"},
      {"cudnn.SpatialCrossMapLRN", "", "size alpha beta k=K|k"},
      {"Normalize", "", "p eps"},
      {"Dropout", "", "p inplace !stochastic_inference", finishDropout},
      {"SpatialDropout VolumetricDropout", "", "p !stochastic_inference"},

      {"cudnn.SoftMax", "SpatialSoftMax", "", finishInstanceSoftMax},
      {"cudnn.LogSoftMax", "SpatialLogSoftMax", "", finishInstanceSoftMax},
      {"SoftMax", "SpatialSoftMax"},
      {"LogSoftMax", "SpatialLogSoftMax"},
      {"SoftMin", "MulConstant", "constant_scalar=-1", finishSoftMin},
      {"cudnn.ClippedReLU", "HardTanh", "min_value=0 max_value=ceiling inplace"},
      {"HardTanh Clamp", "", "min_value=min_val max_value=max_val inplace"},
      {"Threshold", "", "threshold val inplace"},
      {"ELU", "", "alpha inplace"},
      {"LeakyReLU", "", "negval inplace"},
      {"PReLU", "", "+weight nOutputPlane"},
      {"RReLU", "", "lower upper inplace"},
      {"CReLU", "", "nInputDims"},
      {"GatedLinearUnit", "", "@dim"},
      {"HardShrink SoftShrink GradientReversal", "", "lambda"},
      {"SoftPlus", "", "beta"},
      {"Power", "", "p=pow"},
      {"AddConstant", "", "inplace", finishAddConstant},
      {"MulConstant", "", "constant_scalar inplace"},
      {"L1Penalty", "", "l1weight sizeAverage provideOutput"},

      {"Reshape", "", "size=size. batchMode", finishReshape},
      {"View", "", "size=size. numInputDims keepBatchOfOne=false"},
      {"Squeeze", "", "@dim numInputDims"},
      {"Unsqueeze", "", "@pos numInputDims"},
      {"Transpose", "", "", finishTranspose},
      {"Select", "", "@dimension @index"},
      {"Narrow", "", "@dimension @offset=index length", finishNarrow},
      {"Replicate", "", "nfeatures @dim ndim"},
      {"Padding", "", "@dim pad nInputDim value @index"},
      {"Index", "", "@dimension"},
      {"Sum", "", "@dimension nInputDims sizeAverage squeeze"},
      {"Mean Max Min JoinTable SplitTable", "", "@dimension nInputDims"},

      {"SelectTable", "", "@index"},
      {"NarrowTable", "", "@offset length"},
      {"MixtureTable", "", "@dim"},
      {"MM", "", "transA transB"},
      {"MV", "", "trans"},
      {"PairwiseDistance", "", "p=norm"},
  };
}

/// `name` is the class without its package.
const Rule& ruleFor(std::string_view className, std::string_view name) {
  static const std::vector<Rule> rules = makeRules();
  static const auto byClass = [] {
    std::map<std::string_view, const Rule*> map;
    for (const Rule& rule : rules) {
      for (const std::string_view known : partsOf(rule.classes, ' ')) map[known] = &rule;
    }
    return map;
  }();
  const bool ours = className.starts_with("nn.") || className.starts_with("cudnn.");
  auto found = byClass.find(className);
  if (found == byClass.end()) found = byClass.find(name);
  require(!name.ends_with("MaxUnpooling"), "its pooling module must come before it, with only Sequentials around them");
  require(ours && found != byClass.end(), "wick cannot import this module. loadTensors reads the file's tensors.");
  return *found->second;
}

}  // namespace

Draft translate(const Source& module, const std::optional<Piece>& weight) {
  const std::string_view name = module.className().substr(module.className().find('.') + 1);
  const Rule& rule = ruleFor(module.className(), name);
  Draft draft;
  draft.description["type"] = rule.type.empty() ? name : rule.type;
  if (weight) draft.state["weight"] = *weight;
  for (const std::string_view word : partsOf(rule.fields, ' ')) applyWord(word, module, draft);
  if (rule.finish != nullptr) rule.finish(module, draft);
  return draft;
}

}  // namespace wick::nn::torch7
