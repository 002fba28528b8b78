// tests/data/make_pytorch.py writes the files. The other pickles are written by hand, after Python's pickletools.
#include "support/support.h"
#include "tensor/files/archive.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace test;
using namespace std::string_literals;

namespace {

const std::filesystem::path kPyTorchData = std::filesystem::path(WICK_TESTS_DIR) / "data/pytorch";

void checkSavedState(const TensorMap& found, const std::string& prefix = "") {
  TensorMap expected = loadTensors(kPyTorchData / "expected.safetensors");
  expected.erase("input");
  expected.erase("output");
  REQUIRE(expected.size() == 9);
  if (prefix.empty()) CHECK(found.size() == expected.size());
  for (const auto& [name, x] : expected) {
    CHECK(found.at(prefix + name).dtype() == x.dtype());
    CHECK_EQUAL(found.at(prefix + name), x);
  }
}

std::string pickledText(const std::string& text) { return "X" + littleEndian(text.size(), 4) + text; }

std::string pickledTuple(const std::vector<int64_t>& values) {
  std::string tuple = "(";
  for (const int64_t value : values) tuple += "\x8A\x08" + littleEndian(value, 8);
  return tuple + "t";
}

std::string pickledTensor(const std::vector<int64_t>& sizes, const std::vector<int64_t>& strides, int32_t offset = 0,
                          const std::string& key = "0", const std::string& type = "Float",
                          const std::string& flags = "") {
  return "ctorch._utils\n_rebuild_tensor_v2\n((" + pickledText("storage") + "ctorch\n" + type + "Storage\n" +
         pickledText(key) + pickledText("cuda:0") + "K\2tQJ" + littleEndian(offset, 4) + pickledTuple(sizes) +
         pickledTuple(strides) + "\x89}" + flags + "tR";
}

/// Its one storage holds the floats 1 and -2.
std::string pyTorchArchive(const std::string& pickle) {
  return zipOf({{"a/data.pkl", "\x80\2" + pickle + "."}, {"a/data/0", "\0\0\x80\x3F\0\0\0\xC0"s}});
}

TensorMap loadPickle(const std::string& pickle) {
  const TemporaryFolder folder;
  writeFile(folder / "bad.pt", pyTorchArchive(pickle));
  return loadTensors(folder / "bad.pt");
}

std::string repeatedText(const std::string& text, size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

}  // namespace

TEST_SUITE_BEGIN("host");

TEST_CASE("a state dict that torch.save wrote is read") { checkSavedState(loadTensors(kPyTorchData / "state.pth")); }

TEST_CASE("a PyTorch checkpoint gives its tensors by path, and its plain values as metadata") {
  Metadata metadata;
  const TensorMap tensors = loadTensors(kPyTorchData / "checkpoint.pt", metadata);
  checkSavedState(tensors, "model.");
  CHECK(tensors.size() == 9 + 6 * 3);
  CHECK(tensors.at("optimizer.state.0.exp_avg").sizes() == Shape{3, 2});
  CHECK(tensors.at("optimizer.state.5.step").item() == 1);
  const Metadata expected{{"epoch", "7"},
                          {"steps", "-1099511627776"},
                          {"loss", "0.125"},
                          {"best", "inf"},
                          {"note", "é"},
                          {"done", "false"},
                          {"no", "null"},
                          {"size", "[2,3]"},
                          {"dtype", "torch.float16"},
                          {"set", "[4]"},
                          {"optimizer.param_groups.0.betas", "[0.9,0.999]"},
                          {"schedule.milestones.80", "1"}};
  for (const auto& [key, value] : expected) CHECK(metadata[key] == value);
  CHECK(metadata.contains("wick.skipped.raw"));
  CHECK(metadata.contains("wick.skipped.device"));
}

TEST_CASE("each of PyTorch's real dtypes is read, in either byte order") {
  const std::map<std::string, DType> dtypes{
      {"float16", DType::Float16}, {"bfloat16", DType::BFloat16}, {"float32", DType::Float32},
      {"float64", DType::Float64}, {"int8", DType::Int32},        {"int16", DType::Int32},
      {"int32", DType::Int32},     {"int64", DType::Int64},       {"uint8", DType::UInt8},
      {"uint16", DType::Int32},    {"uint32", DType::Int64},      {"uint64", DType::Int64}};
  const TensorMap tensors = loadTensors(kPyTorchData / "dtypes.pt");
  for (const auto& [name, dtype] : dtypes) {
    CHECK(tensors.at(name).dtype() == dtype);
    CHECK_EQUAL(tensors.at(name), tensor({0, 1, 100}) * (name[0] == 'u' ? 1 : -1));
  }
  CHECK_EQUAL(tensors.at("bool"), tensor({0, 1, 1}));
  CHECK_EQUAL(loadTensors(kPyTorchData / "big.pt").at("tensor"), tensor({1.5, -2}, {2, 1}));
}

TEST_CASE("PyTorch's views keep their strides and their shared storage") {
  const TensorMap views = loadTensors(kPyTorchData / "views.pt");
  CHECK_EQUAL(views.at("transposed"), tensor({2, 5, 3, 6, 4, 7}, {3, 2}));
  CHECK(views.at("transposed").strides() == Shape{1, 3});
  CHECK_EQUAL(views.at("list.0"), tensor({3, 7, 11}));
  CHECK_EQUAL(views.at("list.1.0"), full({}, 5));
  CHECK(views.at("list.1.1").sizes() == Shape{0});
  CHECK_EQUAL(views.at("expanded"), full({2, 2}, 7));
  CHECK_EQUAL(views.at("tagged"), tensor({2, 3}));
  CHECK_EQUAL(views.at("noted"), tensor({4, 5}));
  views.at("parameter").fill(-1);
  CHECK_EQUAL(views.at("list.0"), tensor({-1, 7, 11}));
}

TEST_CASE("a pickle that names anything but tensors and containers is refused by that name") {
  CHECK_ERROR(loadTensors(kPyTorchData / "namespace.pt"), "namespace.pt", "\"argparse.Namespace\"", "runs no Python");
  CHECK_ERROR(loadTensors(kPyTorchData / "module.pt"), "torch.nn.modules.activation.ReLU", "state_dict()");
  CHECK_ERROR(loadPickle("cmath\nsqrt\nK\4\x85R"), "\"math.sqrt\"");
  CHECK_ERROR(loadPickle("(K\4imath\nsqrt\n"), "\"math.sqrt\"");
  CHECK_ERROR(loadPickle("\x8C\4math\x8C\4sqrt\x93"), "\"math.sqrt\"");
  CHECK_ERROR(loadPickle(pickledTensor({1}, {1}, 0, "0", "ComplexFloat")), "torch.ComplexFloatStorage");
  CHECK_ERROR(loadPickle("\x82\1"), "instruction 130");
}

TEST_CASE("a PyTorch tensor must lie in its storage") {
  CHECK_EQUAL(loadPickle(pickledTensor({1}, {1}, 1)).at("tensor"), tensor({-2}));
  CHECK_ERROR(loadPickle(pickledTensor({3}, {1})), "bad.pt", "outside its storage of 2");
  CHECK_ERROR(loadPickle(pickledTensor({2}, {1}, 1)), "outside its storage");
  CHECK_ERROR(loadPickle(pickledTensor({1}, {1}, -1)), "outside its storage");
  CHECK_ERROR(loadPickle(pickledTensor({2}, {-1}, 1)), "negative");
  CHECK_ERROR(loadPickle(pickledTensor({1 << 20, 1 << 20}, {0, 0})), "far more than the file holds");
  CHECK_ERROR(loadPickle(pickledTensor({1LL << 40, 1LL << 40}, {1, 1})), "overflows");
  CHECK_ERROR(loadPickle(pickledTensor({1}, {1}, 0, "../../0")), "\"../../0\" is not in the archive");
  CHECK_ERROR(loadPickle(pickledTensor({1}, {1}) + pickledTensor({1}, {1}, 0, "0", "Int") + "\x86"), "another dtype");
  CHECK_ERROR(loadPickle(pickledTensor({1}, {1}, 0, "0", "Float", "}" + pickledText("neg") + "\x88s")), "resolve_neg");
  const std::string one = pickledTensor({1}, {1});
  CHECK_ERROR(loadPickle("}(K\1" + one + pickledText("1") + one + "u"), "two tensors have this name");
}

TEST_CASE("a pickle that would not end is refused") {
  CHECK_ERROR(loadPickle("}q\1" + pickledText("self") + "h\1s"), "cycle", "\"self\"");
  CHECK_ERROR(loadPickle("]q\1h\1a"), "cycle");
  CHECK_ERROR(loadPickle("]" + std::string(5000, '\x85')), "nest more than 100 deep");
  CHECK_ERROR(loadPickle("]" + repeatedText("q\1h\1\x86", 60)), "far more entries");
  CHECK_ERROR(loadPickle("Nr\xFF\xFF\xFF\x7F"), "damaged");
  CHECK_ERROR(loadPickle("X\xFF\xFF\xFF\x7F"), "truncated");
  const std::string copiesOfList =
      "cbuiltins\nset\nq\1(" + std::string(9999, 'N') + "t\x85q\2" + repeatedText("h\1h\2R", 999);
  CHECK_ERROR(loadPickle(copiesOfList), "more than 4000000 instructions");
}

TEST_CASE("a damaged PyTorch storage is refused") {
  const TemporaryFolder folder;
  std::string bytes = pyTorchArchive(pickledTensor({1}, {1}));
  bytes[bytes.find("\x80\x3F")] ^= 1;
  writeFile(folder / "bad", bytes);
  CHECK_ERROR(loadTensors(folder / "bad"), "a/data/0", "checksum");
}

TEST_CASE("mutated pickles are read or refused, and nothing else") {
  const std::string seed = "ccollections\nOrderedDict\n)Rq\1(" + pickledText("w") + pickledTensor({2, 1}, {1, 1}) +
                           "q\2K\1](h\2G12345678Neu}b";
  REQUIRE(loadPickle(seed).size() == 2);
  int refused = 0;
  for (int round = 0; round < 600; ++round) {
    refused += errorMismatch([&] { loadPickle(mutated(seed)); }, {"cannot read"}).empty() ? 1 : 0;
  }
  CHECK(refused > 300);
  CHECK(refused < 600);
}

TEST_CASE("sharded weights are read by their index") {
  checkSavedState(loadTensors(kPyTorchData / "safetensors/model.safetensors.index.json"));
  checkSavedState(loadTensors(kPyTorchData / "bin/pytorch_model.bin.index.json"));
}

TEST_CASE("an index names files in its own folder, which have its tensors") {
  const TemporaryFolder folder;
  std::filesystem::create_directories(folder / "model/sub");
  for (const char* name : {"outside", "model/sub/inside"})
    saveTensors({{"w", ones({1})}, {"x", ones({1})}}, folder / name);
  std::filesystem::create_symlink("../outside", folder / "model/link");
  Metadata metadata;
  const auto load = [&](const std::string& shard, const std::string& name = "w") {
    writeFile(folder / "model/index", "\xEF\xBB\xBF{\"weight_map\":\r\n{\"" + name + "\": \"" + shard + "\"}}");
    return loadTensors(folder / "model/index", metadata);
  };
  CHECK(load("sub/inside").size() == 1);
  CHECK(metadata.contains("wick.skipped.x"));
  for (const std::string& path : {"../outside"s, "sub/../../outside"s, (folder / "outside").string(), "link"s}) {
    CHECK_ERROR(load(path), "index", "leaves the folder");
  }
  CHECK_ERROR(load("sub/inside\\u0000"), "not the name of a file");
  writeFile(folder / "commented", "// a note\n{\"weight_map\": {}}");
  CHECK_ERROR(loadTensors(folder / "commented"), "not valid JSON", "line 1");
  CHECK_ERROR(load("absent"), "\"absent\"", "No such file");
  CHECK_ERROR(load("index"), "an index itself");
  CHECK_ERROR(load("sub/inside", "v"), "shard \"sub/inside\"", "lacks tensor \"v\"");
}

TEST_CASE("sharded weights are read from Hugging Face's cache, where each file is a link") {
  const TemporaryFolder folder;
  for (const char* name : {"blobs", "snapshots/1"}) std::filesystem::create_directories(folder / name);
  saveTensors({{"w", full({1}, 3)}}, folder / "blobs/a");
  writeFile(folder / "blobs/b", R"({"weight_map": {"w": "shard"}})");
  std::filesystem::create_symlink("../../blobs/a", folder / "snapshots/1/shard");
  std::filesystem::create_symlink("../../blobs/b", folder / "snapshots/1/index");
  CHECK(loadTensors(folder / "snapshots/1/index").at("w").item() == 3);
}

TEST_SUITE_BEGIN("fork");

TEST_CASE("a hostile PyTorch file is refused within a second of processor time and 1 GiB") {
  const TemporaryFolder folder;
  const std::vector<std::pair<std::string, std::string>> cases{
      {pyTorchArchive("]q\1h\1a"), "cycle"},
      {pyTorchArchive("]" + repeatedText("q\1h\1\x86", 60)), "far more entries"},
      {pyTorchArchive(pickledTensor({1LL << 40}, {1})), "outside its storage"},
      {pyTorchArchive(pickledTensor({1LL << 40}, {0})), "far more than the file holds"},
      {pyTorchArchive("cmath\nsqrt\n"), "math.sqrt"},
      {R"({"weight_map": {"w": "../w"}})", "leaves the folder"}};
  for (const auto& hostile : cases) {
    CAPTURE(hostile.second);
    writeFile(folder / "bad", hostile.first);
    const pid_t child = fork();
    if (child == 0) {
      // The tests before this one have left address space in use.
      const rlim_t bytes = std::stoull(readFile("/proc/self/statm")) * getpagesize() + (rlim_t{1} << 30);
      const rlimit memory{bytes, bytes};
      const rlimit seconds{1, 1};
      const bool capped = setrlimit(RLIMIT_AS, &memory) == 0 && setrlimit(RLIMIT_CPU, &seconds) == 0;
      _exit(capped && errorMismatch([&] { loadTensors(folder / "bad"); }, {hostile.second}).empty() ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    CHECK(status == 0);
  }
}
