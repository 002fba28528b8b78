#include "support/support.h"
#include "tensor/files/archive.h"

using namespace test;
using namespace std::string_literals;

TEST_SUITE_BEGIN("host");

TEST_CASE("each reader says what a file of another kind is, and what reads it") {
  const std::filesystem::path data = std::filesystem::path(WICK_TESTS_DIR) / "data";
  const TemporaryFolder folder;
  saveNpy(ones({1}), folder / "x");
  struct Case {
    std::string bytes, kind, advice, readers;
  };
  const std::vector<Case> cases{
      {readFile(data / "version-1.safetensors"), "a safetensors file", "nn::load", "tensors"},
      {readFile(folder / "x"), "(.npy)", "loadNpy", "tensors npy"},
      {readFile(data / "numpy.npz"), "(.npz)", "loadNpz", "tensors npz"},
      {"\3\0\0\0\1\0\0\0\0\0\0\0"s, "a Torch7 file", "nn::load", "tensors"},
      {readFile(data / "pytorch/state.pth"), "a PyTorch file", "nn::loadPyTorch", "tensors"},
      {R"({"weight_map": {}})", "index of sharded weights", "loadTensors", "tensors"},
      {"\0\0\x08\x01\0\0\0\x01\x07"s, "an IDX file", "loadIdx", "idx"},
      {"\x1F\x8B\x08\0"s, "gzip", "Unpack it", "idx"},
      {"\x08\x0A\x12\x07pytorch", "an ONNX model", "nn::importOnnx", ""},
      {"\x08\x03\x3A\0"s, "an ONNX model", "nn::importOnnx", ""},
      {R"( {"type": "Tanh"})", "JSON", "nn::build", ""},
      {readFile(data / "pytorch/older.pth"), "older format of torch.save", "torch.save(torch.load(", ""},
      {zipOf({{"m/data.pkl", ""}, {"m/constants.pkl", ""}}), "TorchScript", "state_dict()", ""},
      {"\x80\4\x95\2\0\0\0\0\0\0\0N."s, "Python pickle", "numpy.savez", ""},
      {"\x89HDF\r\n\x1A\n", "HDF5", "numpy.savez", ""},
      {"version https://git-lfs.github.com/spec/v1\n", "Git LFS", "git lfs pull", ""}};
  for (const Case& c : cases) {
    writeFile(folder / "file", c.bytes);
    const auto refuses = [&](const char* reader) { return c.readers.find(reader) == std::string::npos; };
    if (refuses("tensors")) CHECK_ERROR(loadTensors(folder / "file"), "file: it is ", c.kind, c.advice);
    if (refuses("npy")) CHECK_ERROR(loadNpy(folder / "file"), "file: it is ", c.kind, c.advice);
    if (refuses("npz")) CHECK_ERROR(loadNpz(folder / "file"), "file: it is ", c.kind, c.advice);
    if (refuses("idx")) CHECK_ERROR(loadIdx(folder / "file"), "file: it is ", c.kind, c.advice);
  }
}

TEST_CASE("any names and metadata read back the same, or are refused at the save") {
  const TemporaryFolder folder;
  const std::vector<std::string> names{"",
                                       ".",
                                       "/",
                                       "a/",
                                       "../a",
                                       "a",
                                       "a.npy",
                                       "a\\b",
                                       "__MACOSX/._a",
                                       "m/data.pkl",
                                       "m/constants.pkl",
                                       "PK\5\6",
                                       "\"{[\\",
                                       "wick.skipped.a",
                                       std::string(65531, 'x')};
  TensorMap tensors;
  Metadata metadata;
  for (const std::string& name : names) {
    tensors[name] = full({1}, static_cast<double>(tensors.size()));
    metadata[name] = name + '\0';
  }
  saveNpz(tensors, folder / "npz");
  saveTensors(tensors, folder / "safetensors", metadata);
  Metadata found;
  for (const char* file : {"npz", "safetensors"}) {
    const TensorMap loaded = loadTensors(folder / file, found);
    REQUIRE(loaded.size() == names.size());
    for (const auto& [name, x] : tensors) CHECK_EQUAL(loaded.at(name), x);
  }
  CHECK(found == metadata);
  CHECK_ERROR(saveNpz({{std::string(65532, 'x'), ones({1})}}, folder / "out"), "the limit is 65535");
  CHECK_ERROR(saveNpz({{"a\0b"s, ones({1})}}, folder / "out"), "UTF-8");
  CHECK_ERROR(saveTensors({{"__metadata__", ones({1})}}, folder / "out"), "__metadata__");
  CHECK_ERROR(saveTensors({}, folder / "out", {{"a", "\xFF"}}), "UTF-8");
  CHECK(!std::filesystem::exists(folder / "out"));
}

TEST_CASE("a safetensors file is known whatever the length of its header looks like") {
  const TemporaryFolder folder;
  for (size_t length = 0; length < 300; length += 8) {
    saveTensors({{std::string(length, 'x'), ones({1})}}, folder / "t");
    CHECK(loadTensors(folder / "t").size() == 1);
  }
}
