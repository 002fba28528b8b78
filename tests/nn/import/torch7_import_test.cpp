// Each module is saved with the fields that its Lua class gives it, and its answer is worked out from that class.
#include "tensor/files/lua.h"

#include <wick/data/loader.h>
#include <wick/nn.h>

#include <set>
#include <sstream>

using namespace test;
using namespace wick::nn;

namespace {

using LuaFields = Lua::Entries;

/// Its fields, and those that nn.Module gives to all.
Lua luaModule(const std::string& name, LuaFields fields = {}, int version = 1) {
  const Lua none = Lua::view("Double", Lua(), {}, {}, 1);
  fields.insert(fields.end(),
                {{"output", none}, {"gradInput", none}, {"_type", "torch.DoubleTensor"}, {"train", true}});
  return Lua::instance(name.find('.') == std::string::npos ? "nn." + name : name, fields, version);
}

Lua luaContainer(const std::string& name, const std::vector<Lua>& modules, LuaFields fields = {}) {
  fields.emplace_back("modules", Lua::list(modules));
  return luaModule(name, fields);
}

LuaFields operator+(LuaFields fields, const LuaFields& more) {
  fields.insert(fields.end(), more.begin(), more.end());
  return fields;
}

/// {"a b", {1, 2}} is a = 1, b = 2.
LuaFields luaFields(const std::string& names, const std::vector<Lua>& values) {
  LuaFields fields;
  for (size_t at = 0; fields.size() < values.size(); at = names.find(' ', at) + 1) {
    fields.emplace_back(names.substr(at, names.find(' ', at) - at).c_str(), values[fields.size()]);
  }
  return fields;
}

ModulePtr importBytes(const std::string& bytes) {
  const TemporaryFolder folder;
  writeFile(folder / "net", bytes);
  return load(folder / "net");
}

Tensor draws(const Shape& sizes) { return randn(sizes, DType::Float64); }

std::string valueMismatch(const Value& found, const Value& expected) {
  if (!found.isTable() && !expected.isTable()) return mismatch(found, expected, 1e-9);
  if (!found.isTable() || !expected.isTable() || found.size() != expected.size()) return "the tables differ";
  std::string problems;
  for (size_t i = 0; i < found.size(); ++i) problems += valueMismatch(found[i], expected[i]);
  return problems;
}

/// Checks modules, and remembers their classes.
class ImportChecker {
 public:
  /// The module gives `expected`, also after `save` and `load`, and has a backward pass.
  ModulePtr gives(const Lua& saved, const Value& input, const Value& expected) {
    const std::string text = saved.ascii();
    const size_t start = text.find("nn.") + 3;
    const std::string name = text.substr(start, text.find('\n', start) - start);
    CAPTURE(name);
    CAPTURE(checks_);
    ++checks_;
    for (size_t at = start - 3; at != text.npos; at = text.find("\nnn.", at + 1)) {
      const size_t first = text.find('.', at) + 1;
      seen_.insert(text.substr(first, text.find('\n', first) - first));
    }
    writeFile(folder_ / "net", checks_ % 2 == 0 ? text : saved.binary());
    ModulePtr module = load(folder_ / "net");
    CHECK_EQ(valueMismatch(module->forward(input), expected), "");
    module->backward(input, expected);
    save(*module, folder_ / "again");
    CHECK_EQ(valueMismatch(load(folder_ / "again")->forward(input), expected), "");
    return module;
  }

  /// It gives what wick's own layer does, once that has these tensors, and has the same description.
  void equals(const Lua& saved, Module&& layer, const Value& input, const TensorMap& state = {}) {
    layer.to(DType::Float64);
    layer.loadStateDict(state);
    CHECK_EQ(describe(*gives(saved, input, layer.predict(input))), describe(layer));
  }

  /// For a layer whose parameters are Torch7's as they are.
  void learned(const std::string& name, LuaFields fields, Module&& layer, const Value& input) {
    TensorMap state = layer.snapshot();
    for (auto& [key, x] : state) {
      x = abs(draws(x.sizes()));
      fields.emplace_back(key.c_str(), x);
    }
    equals(luaModule(name, fields), std::move(layer), input, state);
  }

  bool hasSeen(const std::string& name) const { return seen_.contains(name); }

 private:
  TemporaryFolder folder_;
  std::set<std::string> seen_;
  int checks_ = 0;
};

Lua luaLinear(const Tensor& weight, const Tensor& bias) {
  return luaModule("Linear", {{"weight", weight}, {"bias", bias}});
}
Lua luaTimes(double factor) { return luaModule("MulConstant", {{"constant_scalar", factor}, {"inplace", false}}); }

void checkElementwiseImports(ImportChecker& check) {
  const Tensor x = draws({3, 4}) * 3;
  const Tensor zero = zerosLike(x);
  const auto simple = [&](const std::string& name, const LuaFields& fields, const Tensor& y) {
    return check.gives(luaModule(name, fields), x, y);
  };
  simple("Abs", {}, abs(x));
  simple("Exp", {}, exp(x));
  simple("Square", {}, x * x);
  simple("Power", {{"pow", 3}}, x * x * x);
  check.gives(luaModule("Log"), abs(x), log(abs(x)));
  check.gives(luaModule("Sqrt", {{"eps", 0.5}}), x * x, abs(x));
  for (const std::string package : {"nn.", "cudnn."}) {
    simple(package + "Tanh", {}, tanh(x));
    simple(package + "Sigmoid", {}, 1 / (1 + exp(-x)));
    simple(package + "ReLU", luaFields("threshold val inplace", {0, 0, true}), maximum(x, zero));
  }
  simple("cudnn.ClippedReLU", {{"ceiling", 2}}, clamp(x, 0, 2));
  simple("ReLU6", {}, clamp(x, 0, 6));
  simple("Threshold", luaFields("threshold val", {0.5, -2}), where(x > 0.5, x, zero - 2));
  simple("HardTanh", {}, clamp(x, -1, 1));
  simple("HardTanh", luaFields("min_val max_val", {-2, 0.5}), clamp(x, -2, 0.5));
  simple("Clamp", luaFields("min_val max_val", {0, kInfinity}), maximum(x, zero));
  simple("ELU", {{"alpha", 0.5}}, where(x > 0, x, (exp(x) - 1) * 0.5));
  simple("LeakyReLU", {{"negval", 0.2}}, where(x > 0, x, x * 0.2));
  simple("RReLU", luaFields("lower upper", {0.1, 0.5}), where(x > 0, x, x * 0.3));
  const Tensor slopes = draws({4});
  simple("PReLU", luaFields("nOutputPlane weight", {4, slopes}), where(x > 0, x, x * slopes));
  simple("PReLU", luaFields("nOutputPlane weight", {0, slopes.narrow(0, 0, 1)}), where(x > 0, x, x * slopes[0]));
  check.gives(luaContainer("CReLU", {}, {{"nInputDims", 1}}), x, cat({relu(x), relu(-x)}, 1));
  simple("GatedLinearUnit", {}, x.narrow(1, 0, 2) * sigmoid(x.narrow(1, 2, 2)));
  check.gives(luaModule("GatedLinearUnit", {{"dim", 1}}), x.t(), (x.narrow(1, 0, 2) * sigmoid(x.narrow(1, 2, 2))).t());
  simple("HardShrink", {{"lambda", 2}}, where(abs(x) > 2, x, zero));
  simple("SoftShrink", {{"lambda", 2}}, x - clamp(x, -2, 2));
  simple("TanhShrink", {}, x - tanh(x));
  simple("SoftPlus", luaFields("beta threshold", {0.5, 20}), log(1 + exp(x * 0.5)) * 2);
  simple("SoftSign", {}, x / (1 + abs(x)));
  simple("LogSigmoid", {}, -log(1 + exp(-x)));
  simple("AddConstant", {{"constant_scalar", 1.5}}, x + 1.5);
  simple("AddConstant", {{"constant_scalar", slopes}}, x + slopes);
  check.gives(luaTimes(-3), x, x * -3);
  for (const char* name : {"Identity", "Contiguous", "Copy", "PrintSize"}) simple(name, {}, x);
  CHECK_CLOSE(simple("GradientReversal", {{"lambda", 2}}, x)->gradInput(), x * -2);
  CHECK_CLOSE(simple("L1Penalty", luaFields("l1weight sizeAverage provideOutput", {6, true, false}), x)->gradInput(),
              sign(x) / 2);
  simple("Normalize", luaFields("p eps", {1, 0.5}), x / (sum(abs(x), 1, true) + 0.5));
  simple("Dropout", luaFields("p v2 stochastic_inference", {0.25, true, false}), x);
  simple("Dropout", luaFields("p v2", {0.25, false}), x * 0.75);
  check.gives(luaModule("SpatialDropout", {{"p", 0.25}}), x.view({3, 2, 2}), x.view({3, 2, 2}) * 0.75);
  check.gives(luaModule("VolumetricDropout", {{"p", 0.25}}), x.view({3, 1, 2, 2}), x.view({3, 1, 2, 2}) * 0.75);

  // The softmaxes act on dimension 0 of a vector or an image, and on dimension 1 of a batch of them.
  for (const Shape& sizes : {Shape{12}, Shape{3, 4}, Shape{3, 2, 2}, Shape{2, 3, 2, 1}}) {
    const Tensor z = x.view(sizes);
    const auto shares = [&](const Tensor& scores) {
      return exp(scores) / sum(exp(scores), 1 - sizes.rank() % 2, true);
    };
    for (const std::string kind : {"", "Spatial"}) {
      check.gives(luaModule(kind + "SoftMax"), z, shares(z));
      check.gives(luaModule(kind + "LogSoftMax"), z, log(shares(z)));
    }
    check.gives(luaModule("SoftMin"), z, shares(-z));
  }
  simple("cudnn.LogSoftMax", {{"iSize", Lua::longStorage({3, 4, 1, 1})}}, x - log(sum(exp(x), 1, true)));
}

void checkShapeImports(ImportChecker& check) {
  const Tensor x = draws({2, 3, 4});
  const Tensor one = x.narrow(0, 0, 1);
  const auto simple = [&](const std::string& name, const std::string& names, const std::vector<Lua>& values,
                          const Value& y) { check.gives(luaModule(name, luaFields(names, values)), x, y); };
  const Lua twelve = Lua::longStorage({12});
  simple("Reshape", "size nelement", {twelve, 12}, x.view({2, 12}));
  check.gives(luaModule("Reshape", {{"size", twelve}}), x[0], x[0].view({12}));
  check.gives(luaModule("Reshape", {{"size", twelve}}), one, one.view({1, 12}));
  check.gives(luaModule("Reshape", {{"size", twelve}, {"batchMode", false}}), one, one.view({12}));
  simple("View", "size numElements", {Lua::longStorage({2, 2}), 4}, x.view({6, 2, 2}));
  simple("View", "size numInputDims", {Lua::longStorage({-1}), 2}, x.view({2, 12}));
  check.gives(luaModule("View", {{"size", twelve}}), one, one.view({12}));
  check.gives(luaModule("Squeeze"), one, x[0]);
  check.gives(luaModule("Squeeze", luaFields("dim numInputDims", {1, 3})), one.unsqueeze(0), one);
  simple("Unsqueeze", "pos", {2}, x.view({2, 1, 3, 4}));
  simple("Unsqueeze", "pos numInputDims", {2, 2}, x.view({2, 3, 1, 4}));
  simple("Transpose", "permutations", {Lua::list({Lua::list({1, 2}), Lua::list({2, 3})})}, x.permute({1, 2, 0}));
  simple("Transpose", "permutations numInputDims", {Lua::list({Lua::list({1, 2})}), 2}, x.permute({0, 2, 1}));
  simple("Select", "dimension index", {2, 3}, x.select(1, 2));
  simple("Select", "dimension index", {-1, -2}, x.select(2, 2));
  simple("Narrow", "dimension index length", {3, 2, 2}, x.narrow(2, 1, 2));
  simple("Narrow", "dimension index length", {-1, 2, -1}, x.narrow(2, 1, 3));
  simple("Narrow", "dimension index length", {3, -1, 1}, x.narrow(2, 0, 3));
  simple("Replicate", "nfeatures", {2}, stack({x, x}));
  simple("Replicate", "nfeatures dim ndim", {2, 2, 2}, stack({x, x}, 2));
  const Tensor sevens = full({2, 1, 4}, 7, DType::Float64);
  simple("Padding", "dim pad value", {2, 1, 7}, cat({x, sevens}, 1));
  simple("Padding", "dim pad nInputDim value index", {1, -1, 2, 7, 2},
         cat({x.narrow(1, 0, 1), sevens, x.narrow(1, 1, 2)}, 1));
  simple("Sum", "dimension", {1}, x[0] + x[1]);
  simple("Sum", "dimension nInputDims sizeAverage squeeze", {1, 2, true, false}, sum(x, 1, true) / 3);
  simple("Mean", "dimension nInputDims sizeAverage", {2, 2, true}, sum(x, 2) / 4);
  simple("Max", "dimension nInputDims", {1, 3}, maximum(x[0], x[1]));
  simple("Min", "dimension", {-1}, min(x, 2));
  simple("SplitTable", "dimension nInputDims", {1, 2}, Table{x.select(1, 0), x.select(1, 1), x.select(1, 2)});
  const Tensor indices = fromData<int64_t>({2, 0}, {2});
  check.gives(luaModule("Index", {{"dimension", 2}}), Table{x, indices}, stack({x.select(1, 2), x.select(1, 0)}, 1));
  check.gives(luaModule("OneHot", {{"outputSize", 3}}), indices, tensor({0, 0, 1, 1, 0, 0}, {2, 3}).to(Device::cpu()));
}

void checkTableImports(ImportChecker& check) {
  const Tensor a = draws({3, 4});
  const Tensor b = draws({3, 4});
  const auto simple = [&](const std::string& name, const LuaFields& fields, const Value& y) {
    check.gives(luaModule(name, fields), Table{a, b}, y);
  };
  simple("CAddTable", {{"inplace", true}}, a + b);
  for (const char* name : {"CAddTable", "CSubTable", "CMulTable", "CDivTable", "CMaxTable", "CMinTable"}) {
    const ModulePtr imported =
        check.gives(luaModule(name), Table{a[0], a[0]},
                    build(std::string("{\"type\": \"") + name + "\"}")->forward(Table{a[0], a[0]}));
    CHECK_ERROR(imported->forward(Table{a[0].unsqueeze(1), b[0]}), "one shape");
  }
  simple("CSubTable", {}, a - b);
  simple("CMulTable", {}, a * b);
  simple("CDivTable", {}, a / b);
  simple("CMaxTable", {}, maximum(a, b));
  simple("CMinTable", {}, minimum(a, b));
  simple("JoinTable", {{"dimension", 1}, {"size", Lua::longStorage({6, 4})}}, cat({a, b}, 0));
  simple("JoinTable", luaFields("dimension nInputDims", {1, 1}), cat({a, b}, 1));
  simple("SelectTable", {{"index", 1}}, a);
  simple("SelectTable", {{"index", -1}}, b);
  check.gives(luaModule("NarrowTable", luaFields("offset length", {2, 2})), Table{a, b, a}, Table{b, a});
  check.gives(luaModule("FlattenTable"), Table{Table{a, b}, a}, Table{a, b, a});
  simple("DotProduct", {}, sum(a * b, 1));
  simple("CosineDistance", {}, sum(a * b, 1) / sqrt(sum(a * a, 1) * sum(b * b, 1)));
  simple("PairwiseDistance", {{"norm", 1}}, sum(abs(a - b), 1));
  simple("MM", luaFields("transA transB", {true, false}), matmul(a.t(), b));
  check.gives(luaModule("MV", {{"trans", true}}), Table{a.t(), b[0]}, matmul(a, b[0]));
  const Tensor gater = draws({3, 2});
  const Tensor mixed = a * gater.narrow(1, 0, 1) + b * gater.narrow(1, 1, 1);
  check.gives(luaModule("MixtureTable"), Table{gater, Table{a, b}}, mixed);
  check.gives(luaModule("MixtureTable", {{"dim", 3}}), Table{gater, stack({a, b}, 2)}, mixed);
}

void checkLinearImports(ImportChecker& check) {
  const Tensor x = draws({5, 3});
  const Tensor weight = draws({4, 3});
  const Tensor bias = draws({4});
  const Tensor y = matmul(x, weight.t()) + bias;
  check.gives(luaLinear(weight, bias), x, y);
  check.gives(
      luaModule("Linear", {{"weight", Lua::view("Double", Lua::storage("Double", weight.t()), {4, 3}, {1, 4}, 1)}}), x,
      y - bias);
  check.learned("Bilinear", {}, Bilinear(3, 4, 2), Table{x, y});
  check.learned("Cosine", {}, Cosine(3, 2), x);
  check.learned("Euclidean", {{"fastBackward", true}}, Euclidean(3, 2), x);
  check.gives(luaModule("Add", {{"bias", bias}}), y, y + bias);
  check.gives(luaModule("Add", {{"bias", weight}}), weight, weight * 2);
  check.gives(luaModule("Add", {{"bias", bias.narrow(0, 0, 1)}, {"scalar", true}}), x, x + bias[0]);
  check.gives(luaModule("Mul", {{"weight", bias.narrow(0, 0, 1)}}), x, x * bias[0]);
  check.gives(luaModule("CAdd", {{"bias", bias.view({1, 4})}, {"size", Lua::longStorage({1, 4})}}), y, y + bias);
  check.gives(luaModule("CMul", {{"weight", bias}, {"size", Lua::longStorage({4})}}), y, y * bias);
  const Tensor indices = fromData<int64_t>({3, 0}, {2});
  check.learned("LookupTable", {{"paddingValue", 0}}, LookupTable(4, 3), indices);
  check.learned("LookupTable", {{"paddingValue", 1}}, LookupTable(4, 3, 0), indices);

  const Lua halves = luaModule("View", {{"size", Lua::longStorage({2, 2})}, {"numInputDims", 1}});
  check.gives(luaContainer("Maxout", {luaLinear(weight, bias), halves,
                                      luaModule("Max", luaFields("dimension nInputDims", {1, 2}))}),
              x, maximum(y.narrow(1, 0, 2), y.narrow(1, 2, 2)));
  // The file has no weight, only v with `outputDim` first.
  const Tensor v = weight.t();
  const Tensor g = draws({3});
  const Tensor normalised = v * (g / sqrt(sum(v * v, 1) + 1e-4)).unsqueeze(1);
  check.gives(luaContainer("WeightNorm", {luaModule("Linear", {{"bias", bias}})},
                           luaFields("v g bias outputDim viewOut", {v, g, bias, 2, Lua::longStorage({3, 4})})),
              x, matmul(x, normalised) + bias);
}

void checkContainerImports(ImportChecker& check) {
  const Tensor x = draws({2, 3});
  const std::vector<Lua> two{luaTimes(2), luaTimes(3)};
  check.gives(luaContainer("Sequential", two), x, x * 6);
  check.gives(luaContainer("ConcatTable", two), x, Table{x * 2, x * 3});
  check.gives(luaContainer("ParallelTable", two), Table{x, -x}, Table{x * 2, x * -3});
  check.gives(luaContainer("Concat", two, {{"dimension", 2}}), x, cat({x * 2, x * 3}, 1));
  check.gives(luaContainer("Parallel", two, luaFields("inputDimension outputDimension", {1, 1})), x,
              cat({x[0] * 2, x[1] * 3}));
  const Lua middle = luaModule("Narrow", luaFields("dimension index length", {2, 2, 1}));
  check.gives(luaContainer("DepthConcat", {two[0], middle}, {{"dimension", 1}}), x,
              cat({x * 2, x * fromData({0.0, 1.0, 0.0}, {3})}));
  check.gives(luaContainer("MapTable", {two[0], luaTimes(2)}, {{"module", two[0]}, {"shared", true}}), Table{x, x, -x},
              Table{x * 2, x * 2, x * -2});
  check.gives(luaContainer("MapTable", two, {{"module", two[0]}, {"shared", false}}), Table{x, x}, Table{x * 2, x * 3});
  const Tensor cube = draws({2, 3, 4});
  check.gives(luaContainer("Bottle", {luaModule("SoftMax")}, luaFields("nInputDim nOutputDim", {2, 2})), cube,
              softmax(cube, 2));
  for (const char* name : {"DontCast", "NaN", "Decorator"}) check.gives(luaContainer(name, {two[0]}), x, x * 2);
  const Lua fields = Lua::table({{"modules", Lua::list({two[0], luaTimes(2)})}});
  check.gives(Lua::custom("nn.DataParallelTable", {fields}), x, x * 2);
  check.gives(Lua::custom("nn.DataParallelTable", {Lua::list({1, 2}), fields}, 3), x, x * 2);
  check.gives(Lua::custom("nn.GPU", {Lua::list({"torch.CudaTensor", 1}), fields}), x, x * 2);

  // nngraph: (a, b) gives {a - b, the second of {2 a, 3 a}}.
  std::vector<Lua> nodes;
  const auto node = [&](const std::vector<Lua>& sources, const LuaFields& more) {
    Lua data = Lua::table(more + LuaFields{{"mapindex", Lua::list(sources)}});
    nodes.push_back(Lua::instance("nngraph.Node", {{"data", data}}));
    return data;
  };
  const Lua inputs = node({node({}, {})}, {{"nSplitOutputs", 2}});
  const Lua b = node({inputs}, {{"selectindex", 2}});
  const Lua a = node({inputs}, {{"selectindex", 1}});
  const Lua split = node({node({a}, {{"module", luaContainer("ConcatTable", two)}})}, {{"nSplitOutputs", 2}});
  node({node({a, b}, {{"module", luaModule("CSubTable")}}), node({split}, {{"selectindex", 2}})}, {});
  check.gives(luaModule("gModule", luaFields("nInputs innode outnode forwardnodes",
                                             {2, nodes[0], nodes.back(), Lua::list(nodes)})),
              Table{x, x * x}, Table{x - x * x, x * 3});
}

void checkImageImports(ImportChecker& check) {
  const Tensor x = draws({2, 4, 7, 6});
  const Tensor volumes = draws({1, 2, 5, 6, 7});
  const Tensor frames = draws({2, 7, 3});
  const LuaFields planes = luaFields("nInputPlane nOutputPlane", {4, 2});
  const LuaFields window = luaFields("kW kH dW dH", {3, 2, 2, 1});
  const LuaFields padded = window + luaFields("padW padH", {1, 0});
  check.learned("SpatialConvolution", planes + padded, SpatialConvolution(4, 2, 3, 2, 2, 1, 1, 0), x[0]);
  check.learned("SpatialConvolution", planes + window, SpatialConvolution(4, 2, 3, 2, 2, 1).noBias(), x);
  check.learned("cudnn.SpatialConvolution", planes + padded + LuaFields{{"groups", 2}},
                SpatialConvolution(4, 2, 3, 2, 2, 1, 1, 0, 2), x);
  const Tensor weight = draws({2, 4, 2, 3});
  const Tensor bias = draws({2, 4});
  const LuaFields flat{{"weight", weight.view({2, 24})}};
  check.equals(luaModule("SpatialConvolutionMM", planes + window + flat + LuaFields{{"padding", 1}}),
               SpatialConvolution(4, 2, 3, 2, 2, 1, 1, 1).noBias(), x, {{"weight", weight}});
  check.equals(luaModule("SpatialDepthWiseConvolution", planes + padded + flat + LuaFields{{"bias", bias}}),
               SpatialDepthWiseConvolution(4, 2, 3, 2, 2, 1, 1, 0), x,
               {{"weight", weight.transpose(0, 1).reshape({8, 1, 2, 3})}, {"bias", bias.t().reshape({8})}});
  check.learned("SpatialDilatedConvolution", planes + padded + luaFields("dilationW dilationH", {2, 3}),
                SpatialDilatedConvolution(4, 2, 3, 2, 2, 1, 1, 0, 2, 3), x);
  check.learned("SpatialFullConvolution", planes + padded + luaFields("adjW adjH", {1, 0}),
                SpatialFullConvolution(4, 2, 3, 2, 2, 1, 1, 0, 1, 0), x);
  check.learned("SpatialConvolutionLocal", planes + padded + luaFields("iW iH oW oH", {6, 7, 3, 6}),
                LocallyConnected(4, 2, 6, 7, 3, 2, 2, 1, 1, 0), x);
  const LuaFields sizes = luaFields("inputFrameSize outputFrameSize", {3, 2});
  check.learned("TemporalConvolution", sizes + luaFields("kW dW", {4, 2}), TemporalConvolution(3, 2, 4, 2), frames);
  check.learned("cudnn.TemporalConvolution", sizes + luaFields("kW kH dW dH padW padH", {3, 4, 1, 2, 0, 1}),
                TemporalConvolution(3, 2, 4, 2, 1), frames);
  const LuaFields box = luaFields("kT kW kH dT dW dH", {2, 4, 3, 2, 3, 1});
  const LuaFields boxPlanes = box + luaFields("nInputPlane nOutputPlane", {2, 3});
  const LuaFields boxPadding = luaFields("padT padW padH", {0, 2, 1});
  check.learned("VolumetricConvolution", boxPlanes + boxPadding, VolumetricConvolution(2, 3, 2, 4, 3, 2, 3, 1, 0, 2, 1),
                volumes);
  check.learned("VolumetricDilatedConvolution",
                boxPlanes + boxPadding + luaFields("dilationT dilationW dilationH", {3, 1, 2}),
                VolumetricDilatedConvolution(2, 3, 2, 4, 3, 2, 3, 1, 0, 2, 1, 3, 1, 2), volumes);
  check.learned("VolumetricFullConvolution", boxPlanes + boxPadding + luaFields("adjT adjW adjH", {1, 2, 0}),
                VolumetricFullConvolution(2, 3, 2, 4, 3, 2, 3, 1, 0, 2, 1, 1, 2, 0), volumes);
  const Tensor oldWeight = draws({3, 2, 2, 3, 4});
  check.equals(luaModule("VolumetricFullConvolution", boxPlanes + luaFields("pT pW pH weight", {0, 2, 1, oldWeight})),
               VolumetricFullConvolution(2, 3, 2, 4, 3, 2, 3, 1, 0, 2, 1).noBias(), volumes,
               {{"weight", oldWeight.transpose(0, 1)}});

  const LuaFields ceil{{"ceil_mode", true}};
  const LuaFields counting = luaFields("ceil_mode count_include_pad divide", {false, false, true});
  check.equals(luaModule("SpatialMaxPooling", window), SpatialMaxPooling(3, 2, 2, 1), x);
  check.equals(luaModule("cudnn.SpatialMaxPooling", padded + ceil), SpatialMaxPooling(3, 2, 2, 1, 1, 0).ceil(), x);
  check.equals(luaModule("SpatialAveragePooling", padded + counting),
               SpatialAveragePooling(3, 2, 2, 1, 1, 0).setCountExcludePad(), x);
  check.equals(luaModule("cudnn.SpatialAveragePooling", padded + ceil), SpatialAveragePooling(3, 2, 2, 1, 1, 0).ceil(),
               x);
  const Lua summing = luaModule("SpatialAveragePooling", luaFields("kW kH dW dH divide", {6, 7, 1, 1, false}));
  check.gives(summing, x, sum(x, {2, 3}, true));
  check.gives(luaContainer("SpatialLPPooling",
                           {luaModule("Square"), luaModule("SpatialAveragePooling", window + counting), luaTimes(6),
                            luaModule("Sqrt")},
                           window),
              x, SpatialLPPooling(4, 2, 3, 2, 2, 1).predict(x));
  check.equals(luaModule("TemporalMaxPooling", luaFields("kW dW", {3, 2})), TemporalMaxPooling(3, 2), frames);
  check.equals(luaModule("VolumetricMaxPooling", box + boxPadding + ceil, 2),
               VolumetricMaxPooling(2, 4, 3, 2, 3, 1, 0, 2, 1).ceil(), volumes);
  check.equals(luaModule("VolumetricAveragePooling", box), VolumetricAveragePooling(2, 4, 3, 2, 3, 1), volumes);
  check.equals(luaModule("SpatialAdaptiveAveragePooling", luaFields("W H", {2, 3})),
               SpatialAdaptiveAveragePooling(2, 3), x);
  check.equals(luaModule("SpatialAdaptiveMaxPooling", luaFields("W H", {2, 3})), SpatialAdaptiveMaxPooling(2, 3), x);
  const auto unpooling = [&](const std::string& kind, const LuaFields& whole, const Tensor& input) {
    const Lua pooling = luaModule(kind + "MaxPooling", whole);
    const Lua decoder =
        luaContainer("Sequential", {luaTimes(3), luaModule(kind + "MaxUnpooling", {{"pooling", pooling}})});
    check.gives(luaContainer("Sequential", {luaContainer("Sequential", {luaTimes(2), pooling}), decoder}), input,
                where(input == max(input), input * 6, zerosLike(input)));
  };
  unpooling("Spatial", luaFields("kW kH dW dH", {6, 7, 6, 7}), draws({1, 1, 7, 6}));
  unpooling("Volumetric", luaFields("kT kW kH dT dW dH", {2, 4, 3, 2, 4, 3}), draws({1, 1, 2, 3, 4}));

  const LuaFields edges = luaFields("pad_l pad_r pad_t pad_b", {1, 2, 3, 0});
  check.equals(luaModule("SpatialZeroPadding", edges), SpatialZeroPadding(1, 2, 3, 0), x);
  check.equals(luaModule("SpatialReflectionPadding", edges), SpatialReflectionPadding(1, 2, 3, 0), x);
  check.equals(luaModule("SpatialReplicationPadding", edges), SpatialReplicationPadding(1, 2, 3, 0), x);
  check.equals(luaModule("VolumetricReplicationPadding",
                         luaFields("pleft pright ptop pbottom pfront pback", {1, 2, 3, 0, 2, 1})),
               VolumetricReplicationPadding(1, 2, 3, 0, 2, 1), volumes);
  check.equals(luaModule("SpatialUpSamplingNearest", {{"scale_factor", 2}}), SpatialUpSamplingNearest(2), x);
  check.equals(luaModule("SpatialUpSamplingBilinear", {{"scale_factor", 2}}), SpatialUpSamplingBilinear(2), x);
  check.equals(luaModule("PixelShuffle", {{"upscaleFactor", 2}}), PixelShuffle(2), x);
  check.equals(luaModule("SpatialCrossMapLRN", luaFields("size alpha beta k", {3, 0.5, 0.6, 2})),
               SpatialCrossMapLRN(3, 0.5, 0.6, 2), x);

  const LuaFields rates = luaFields("eps momentum", {0.01, 0.2});
  check.learned("BatchNormalization", rates + LuaFields{{"affine", false}}, BatchNormalization(3, 0.01, 0.2, false),
                frames[0]);
  check.learned("cudnn.SpatialBatchNormalization", rates, SpatialBatchNormalization(4, 0.01, 0.2), x);
  check.learned("VolumetricBatchNormalization", rates, VolumetricBatchNormalization(2, 0.01, 0.2), volumes);
  const Tensor inverseDeviation = abs(bias[1]) + 0.1;
  check.gives(luaModule("SpatialBatchNormalization",
                        rates + luaFields("running_mean running_std", {bias[0], inverseDeviation})),
              x, (x - bias[0].view({4, 1, 1})) * inverseDeviation.view({4, 1, 1}));
}

}  // namespace

TEST_SUITE_BEGIN("host");

TEST_CASE("each module that wick shares with torch/nn is imported with Torch7's meaning") {
  manualSeed(1);
  ImportChecker check;
  checkElementwiseImports(check);
  checkShapeImports(check);
  checkTableImports(check);
  checkLinearImports(check);
  checkContainerImports(check);
  checkImageImports(check);

  std::istringstream names(
      "Abs Add AddConstant BatchNormalization Bilinear Bottle CAdd CAddTable CDivTable CMaxTable CMinTable CMul "
      "CMulTable CReLU CSubTable Clamp Concat ConcatTable Contiguous Copy Cosine CosineDistance DepthConcat DotProduct "
      "Dropout ELU Euclidean Exp FlattenTable GatedLinearUnit GradientReversal HardShrink HardTanh Identity Index "
      "JoinTable L1Penalty LeakyReLU Linear Log LogSigmoid LogSoftMax LookupTable MM MV MapTable Max Mean Min "
      "MixtureTable Mul MulConstant Narrow NarrowTable Normalize OneHot PReLU Padding PairwiseDistance Parallel "
      "ParallelTable PixelShuffle Power PrintSize RReLU ReLU ReLU6 Replicate Reshape Select SelectTable Sequential "
      "Sigmoid SoftMax SoftMin SoftPlus SoftShrink SoftSign SpatialAdaptiveAveragePooling SpatialAdaptiveMaxPooling "
      "SpatialAveragePooling SpatialBatchNormalization SpatialConvolution SpatialConvolutionLocal SpatialConvolutionMM "
      "SpatialCrossMapLRN SpatialDepthWiseConvolution SpatialDilatedConvolution SpatialDropout SpatialFullConvolution "
      "SpatialLPPooling SpatialLogSoftMax SpatialMaxPooling SpatialReflectionPadding SpatialReplicationPadding "
      "SpatialSoftMax SpatialUpSamplingBilinear SpatialUpSamplingNearest SpatialZeroPadding SplitTable Sqrt Square "
      "Squeeze Sum Tanh TanhShrink TemporalConvolution TemporalMaxPooling Threshold Transpose Unsqueeze View "
      "VolumetricAveragePooling VolumetricBatchNormalization VolumetricConvolution VolumetricDilatedConvolution "
      "VolumetricDropout VolumetricFullConvolution VolumetricMaxPooling VolumetricReplicationPadding WeightNorm "
      "gModule");
  for (std::string name; names >> name;) CHECK_MESSAGE(check.hasSeen(name), name, " needs an import test");
}

TEST_CASE("Torch7's CMul and CAdd expand a weight of the input's rank") {
  ImportChecker check;
  const auto pairs = [&](const Shape& weightSizes, const Shape& inputSizes, const Shape& seenAs) {
    const Tensor w = draws(weightSizes);
    const Tensor x = draws(inputSizes);
    const ModulePtr product = check.gives(luaModule("CMul", {{"weight", w}}), x, x * w.view(seenAs));
    CHECK_CLOSE(product->gradDict().at("weight"), sumTo(x * x * w.view(seenAs), seenAs).view(weightSizes));
    check.gives(luaModule("CAdd", {{"bias", w}}), x, x + w.view(seenAs));
  };
  pairs({4, 1, 1}, {4, 2, 2}, {4, 1, 1});
  pairs({5, 1}, {5, 5}, {5, 1});
  pairs({2, 1, 3}, {2, 2, 3}, {2, 1, 3});
  pairs({4, 1, 1}, {4, 4}, {4});
  pairs({5, 1}, {1, 5}, {5});
}

TEST_CASE("an older Torch7 field counts only where the Lua class reads it") {
  ImportChecker check;
  const Tensor x = draws({2, 2, 5, 5});
  const LuaFields window = luaFields("kW kH dW dH padW padH padding", {3, 3, 1, 1, 1, 1, 0});
  const LuaFields planes = window + luaFields("nInputPlane nOutputPlane dilationW dilationH", {2, 3, 1, 1});
  check.learned("SpatialConvolution", planes, SpatialConvolution(2, 3, 3, 3), x);
  check.learned("cudnn.SpatialConvolution", planes, SpatialConvolution(2, 3, 3, 3, 1, 1, 1, 1), x);
  check.learned("SpatialDilatedConvolution", planes, SpatialDilatedConvolution(2, 3, 3, 3, 1, 1, 1, 1, 1, 1), x);
  for (const std::string package : {"nn.", "cudnn."}) {
    check.learned(package + "SpatialFullConvolution", planes, SpatialFullConvolution(2, 3, 3, 3, 1, 1, 1, 1), x);
    check.equals(luaModule(package + "SpatialMaxPooling", window), SpatialMaxPooling(3, 3, 1, 1, 1, 1), x);
    check.equals(luaModule(package + "SpatialAveragePooling", window + LuaFields{{"divide", true}}),
                 SpatialAveragePooling(3, 3, 1, 1), x);
    check.equals(luaModule(package + "SpatialCrossMapLRN", luaFields("size alpha beta k K", {3, 0.5, 0.6, 1, 2})),
                 SpatialCrossMapLRN(3, 0.5, 0.6, package == "nn." ? 1 : 2), x);
  }
  const LuaFields box = luaFields("kT kW kH dT dW dH padT padW padH ceil_mode", {2, 2, 2, 2, 2, 2, 1, 1, 1, true});
  check.equals(luaModule("VolumetricAveragePooling", box), VolumetricAveragePooling(2, 2, 2, 2, 2, 2), x);
}

TEST_CASE("Torch7's batch normalisation takes one sample in evaluation") {
  ImportChecker check;
  const Tensor mean = draws({3});
  const LuaFields fields = luaFields("running_mean running_var eps", {mean, onesLike(mean) * 3, 1});
  for (const auto& [name, sizes, planes] : {std::tuple("BatchNormalization", Shape{3}, Shape{3}),
                                            {"SpatialBatchNormalization", {3, 3, 2}, {3, 1, 1}},
                                            {"VolumetricBatchNormalization", {3, 3, 1, 2}, {3, 1, 1, 1}}}) {
    const Tensor x = draws(sizes);
    const Tensor y = (x - mean.view(planes)) / 2;
    CHECK_CLOSE(check.gives(luaModule(name, fields, 2), x, y)->gradInput(), y / 2);
  }
}

TEST_CASE("a Torch7 in-place module changes what others read afterwards") {
  ImportChecker check;
  const Tensor x = draws({3, 4});
  const Tensor w = draws({4, 4});
  const Tensor b = draws({4});
  const auto inPlace = [](const std::string& name, const LuaFields& fields = {}) {
    return luaModule(name, fields + LuaFields{{"inplace", true}});
  };
  const auto chain = [](const std::vector<Lua>& modules) { return luaContainer("Sequential", modules); };
  const auto fork = [](const std::vector<Lua>& modules) { return luaContainer("ConcatTable", modules); };
  const auto added = [&](const std::vector<Lua>& branches) { return chain({fork(branches), luaModule("CAddTable")}); };
  const Lua identity = luaModule("Identity");
  const Lua rectify = inPlace("ReLU");
  const Lua twice = inPlace("MulConstant", {{"constant_scalar", 2}});
  const Lua linear = luaLinear(w, b);
  const Lua branch = chain({rectify, linear});
  const auto affine = [&](const Tensor& input) { return matmul(input, w.t()) + b; };

  const Tensor y = affine(relu(x)) + relu(x);
  CHECK_CLOSE(check.gives(added({branch, identity}), x, y)->gradInput(), where(x > 0, matmul(y, w) + y, zerosLike(x)));
  check.gives(added({identity, branch}), x, y);
  check.gives(added({branch, luaTimes(3)}), x, affine(relu(x)) + relu(x) * 3);
  check.gives(added({luaTimes(3), branch}), x, affine(relu(x)) + x * 3);
  check.gives(added({luaModule("Copy"), branch}), x, affine(relu(x)) + x);
  check.gives(added({twice, twice, identity}), x, x * 12);
  check.gives(added({added({twice, identity}), identity}), x, x * 6);
  check.gives(added({inPlace("cudnn.Tanh"), identity}), x, tanh(x) * 2);
  check.gives(added({inPlace("Tanh"), identity}), x, tanh(x) + x);
  check.gives(fork({inPlace("AddConstant", {{"constant_scalar", b}}), identity}), x, Table{x + b, x + b});
  check.gives(fork({chain({fork({identity, linear}), inPlace("CAddTable")}), luaTimes(3)}), x,
              Table{x + affine(x), (x + affine(x)) * 3});
  check.gives(luaContainer("Concat", {identity, branch}, {{"dimension", 2}}), x, cat({relu(x), affine(relu(x))}, 1));
  check.gives(chain({fork({identity, identity}), luaContainer("ParallelTable", {linear, twice})}), x,
              Table{affine(x), x * 2});
  check.gives(chain({fork({identity, identity}), luaContainer("ParallelTable", {twice, linear})}), x,
              Table{x * 2, affine(x * 2)});
  check.gives(fork({chain({luaModule("View", {{"size", Lua::longStorage({12})}}), twice}), identity}), x,
              Table{x.view({12}) * 2, x * 2});
  const Lua first = luaModule("SelectTable", {{"index", 1}});
  check.gives(fork({chain({first, twice}), first, luaModule("SelectTable", {{"index", 2}})}), Table{x, w},
              Table{x * 2, x * 2, w});

  // Only the container that needs it becomes a Graph, and what is tied stays so.
  const ModulePtr net =
      check.gives(chain({linear, added({branch, identity})}), x, affine(relu(affine(x))) + relu(affine(x)));
  CHECK(net->parameters().first.size() == 2);
  CHECK(net->stateDict().contains("1.0.1.weight"));
  CHECK(describe(*importBytes(added({chain({linear, rectify}), identity}).binary())).find("Graph") ==
        std::string::npos);

  const Lua slices = chain({luaModule("SplitTable", {{"dimension", 1}}), first, twice});
  CHECK_ERROR(importBytes(fork({slices, identity}).binary()), "in-place module overwrites a part");
  CHECK_ERROR(importBytes(chain({twice, chain(std::vector<Lua>(60, fork({identity, identity})))}).binary()),
              "too large");
}

TEST_CASE("shared Torch7 weights stay tied, and those of one flat storage stay apart") {
  const Lua flat = Lua::storage("Cuda", arange(6));
  const auto linear = [&](int64_t offset) {
    return luaModule("Linear", {{"weight", Lua::view("Cuda", flat, {1, 1}, {1, 1}, offset)}});
  };
  const Lua twice = linear(3);
  const ModulePtr net = importBytes(luaContainer("Sequential", {twice, linear(4), twice, linear(3)}).binary());
  CHECK(net->parameters().first.size() == 2);
  const Tensor x = ones({1});
  CHECK(net->forward(x).tensor().item() == 2 * 3 * 2 * 2);
  net->backward(x, x);
  net->updateParameters(0.125);
  CHECK(net->stateDict().at("3.weight").item() == 2 - 0.125 * 3 * (3 * 2 * 2));
  CHECK(net->stateDict().at("1.weight").item() == 3 - 0.125 * 2 * 2 * 2);
}

TEST_CASE("a Torch7 network is Float64 if all of it is, and else Float32") {
  const auto dtypeWith = [](const Lua& bias) {
    const Lua saved = luaModule("Linear", {{"weight", draws({1, 1})}, {"bias", bias}});
    const ModulePtr net = importBytes(saved.binary());
    CHECK(net->gradDict().at("weight").dtype() == net->stateDict().at("bias").dtype());
    return net->stateDict().at("weight").dtype();
  };
  CHECK(dtypeWith(draws({1})) == DType::Float64);
  CHECK(dtypeWith(Lua::tensor("CudaHalf", ones({1}, DType::Float16))) == DType::Float32);
}

TEST_CASE("the one network in a Torch7 checkpoint is found") {
  const LuaFields rest{{"epoch", 3}, {"criterion", luaModule("MSECriterion")}, {"f", Lua::function(8, Lua::table())}};
  CHECK(importBytes(Lua::table(rest + LuaFields{{"model", luaModule("Tanh")}}).ascii())->typeName() == "Tanh");
  CHECK_ERROR(importBytes(Lua::table(rest).binary()), "net", "no module");
  CHECK_ERROR(importBytes(Lua::table({{"G", luaModule("Tanh")}, {"D", luaModule("Tanh")}}).binary()), "\"G\", \"D\"");
}

TEST_CASE("a Torch7 module that cannot be imported is named, with its path") {
  const auto inside = [](const Lua& module) {
    importBytes(luaContainer("Sequential", {luaModule("Tanh"), luaContainer("ConcatTable", {module})}).binary());
  };
  CHECK_ERROR(inside(luaModule("Kmeans")), "net", "nn.Sequential > 1 nn.ConcatTable > 0 nn.Kmeans", "cannot import");
  CHECK_ERROR(inside(luaModule("mine.Tanh")), "mine.Tanh", "cannot import");
  CHECK_ERROR(inside(7), "a number in the place of a module");
  CHECK_ERROR(inside(luaModule("Linear")), "0 nn.Linear", "\"weight\" is missing");
  CHECK_ERROR(inside(luaLinear(draws({2, 3}), draws({3}))), "1.0.bias", "(2)", "(3)");
  CHECK_ERROR(inside(luaModule("Select", luaFields("dimension index", {0, 1}))), "nn.Select", "from 1");
  CHECK_ERROR(inside(luaModule("LookupTable", {{"weight", draws({2, 2})}, {"maxNorm", 1}})), "\"maxNorm\"");
  CHECK_ERROR(inside(luaModule("cudnn.SoftMax", {{"iSize", Lua::longStorage({1, 2, 3, 3})}})), "whole images");
  CHECK_ERROR(inside(luaModule("SpatialMaxUnpooling")), "nn.SpatialMaxUnpooling", "its pooling module");
}

TEST_CASE("a Torch7 network that would not end is refused") {
  const Lua loop = luaModule("ConcatTable");
  loop.set("modules", Lua::list({loop}));
  CHECK_ERROR(importBytes(loop.binary()), "0 nn.ConcatTable", "inside itself");
  loop.clear();
  Lua doubling = luaModule("Tanh");
  Lua deep = doubling;
  for (int level = 0; level < 60; ++level) doubling = luaContainer("ConcatTable", {doubling, doubling});
  for (int level = 0; level < 120; ++level) deep = luaContainer("ConcatTable", {deep});
  CHECK_ERROR(importBytes(doubling.binary()), "more than 10000 modules");
  CHECK_ERROR(importBytes(deep.binary()), "nest more than 100 deep");
  const Lua expanded = Lua::view("Float", Lua::storage("Float", ones({1})), {500000, 500000}, {0, 0}, 1);
  CHECK_ERROR(importBytes(luaModule("Linear", {{"weight", expanded}}).binary()), "far more than the file holds");
}

TEST_CASE("mutated Torch7 networks are imported or refused, and nothing else") {
  const Lua net = luaContainer(
      "Sequential", {luaModule("View", {{"size", Lua::longStorage({2})}}), luaLinear(draws({1, 2}), draws({1}))});
  const std::vector<std::string> seeds{net.binary(), net.ascii()};
  int refused = 0;
  for (int round = 0; round < 600; ++round) {
    refused += errorMismatch([&] { importBytes(mutated(seeds[round % 2])); }, {"cannot load"}).empty() ? 1 : 0;
  }
  CHECK(refused > 300);
  CHECK(refused < 600);
}

SHARED_DATA_TEST("networks that Torch7 itself saved give their answers") {
  const std::filesystem::path folder = sharedData("data/torch7");
  for (const std::string name : {"digits", "faces-ascii", "road-classifier", "road-features", "xor"}) {
    CAPTURE(name);
    const TensorMap answer = loadTensors(folder / "models" / (name + ".answer.safetensors"));
    const ModulePtr net = load(folder / "models" / (name + ".t7"));
    CHECK_CLOSE(net->forward(answer.at("input").to(DType::Float32)), answer.at("output"), 1e-4, 1);
  }
  // Ten steps of a recurrent network, whose first input is its state.
  const ModulePtr unrolled = load(folder / "unsupported/nngraph.t7");
  const std::vector<Linear*> layers = unrolled->findModules<Linear>();
  Table inputs{draws({2, layers[0]->inputSize})};
  for (int step = 0; step < 10; ++step) inputs.push_back(draws({2, layers[1]->inputSize}));
  CHECK(unrolled->forward(inputs).size() == 10);
  CHECK_ERROR(load(folder / "unsupported/rnn-package.t7"), "nn.Sequencer");
}

SHARED_DATA_TEST("a network that Torch7 saved trains on MNIST") {
  const std::filesystem::path folder = sharedData("data");
  manualSeed(1);
  const Tensor images = loadIdx(folder / "mnist/t10k-images-idx3-ubyte.gz").narrow(0, 0, 1024).to(DType::Float32) / 255;
  const Tensor labels = loadIdx(folder / "mnist/t10k-labels-idx1-ubyte.gz").narrow(0, 0, 1024).to(DType::Int64);
  const ModulePtr net = load(folder / "torch7/models/digits.t7");
  net->training();
  ClassNLLCriterion criterion;
  const double before = criterion.forward(net->predict(images), labels);
  for (int epoch = 0; epoch < 3; ++epoch) {
    for (const auto& [x, y] : data::Loader(images, labels, {.batchSize = 32, .shuffle = true})) {
      net->zeroGradParameters();
      const Tensor scores = net->forward(x);
      criterion.forward(scores, y);
      net->backward(x, criterion.backward(scores, y));
      net->updateParameters(0.1);
    }
  }
  CHECK(criterion.forward(net->predict(images), labels) < before / 2);
}
