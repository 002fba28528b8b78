#include "support/support.h"
#include "tensor/files/archive.h"

using namespace test;
using namespace std::string_literals;

namespace {

const std::filesystem::path kNumpyData = std::filesystem::path(WICK_TESTS_DIR) / "data";

std::string npyWith(const std::string& header, const std::string& data = "") {
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + data;
}

}  // namespace

TEST_SUITE_BEGIN("tensor");

TEST_CASE("tensors of every dtype and any strides survive .npy and .npz") {
  const TemporaryFolder folder;
  TensorMap tensors{{"scalar", random({})}, {"none", random({0, 3})}, {"é/ \"x\".npy", random({20000})}};
  for (int dtype = 0; dtype <= static_cast<int>(DType::UInt8); ++dtype) {
    tensors[std::to_string(dtype)] = (random({3, 5}) * 20).to(static_cast<DType>(dtype)).t();
  }
  for (const bool compressed : {false, true}) {
    saveNpz(tensors, folder / "all", {.compressed = compressed});
    const TensorMap loaded = loadNpz(folder / "all");
    REQUIRE(loaded.size() == tensors.size());
    for (const auto& [name, x] : tensors) {
      CHECK(loaded.at(name).dtype() == (x.dtype() == DType::BFloat16 ? DType::Float32 : x.dtype()));
      CHECK_EQUAL(loaded.at(name), x);
    }
  }
  saveNpy(tensors["0"], folder / "one");
  CHECK_EQUAL(loadNpy(folder / "one"), tensors["0"]);
  CHECK_EQUAL(loadTensors(folder / "one").at("tensor"), tensors["0"]);
  saveNpz({}, folder / "all");
  CHECK(loadTensors(folder / "all").empty());
}

TEST_SUITE_BEGIN("host");

TEST_CASE("an .npy file has the bytes that NumPy writes") {
  const TemporaryFolder folder;
  saveNpy(fromData({1.0F, -2.0F}, {2}), folder / "x");
  CHECK(readFile(folder / "x") ==
        npyWith("{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }" + std::string(60, ' ') + "\n",
                "\0\0\x80\x3F\0\0\0\xC0"s));
}

TEST_CASE("what NumPy wrote is read, in every type, order, byte order and version") {
  const TensorMap arrays = loadNpz(kNumpyData / "numpy.npz");
  CHECK(arrays.size() == 11);
  for (const auto& [code, x] : arrays) {
    const std::string name = code;
    CAPTURE(name);
    CHECK(x.isContiguous());
    CHECK(isFloating(x.dtype()) == (code[1] == 'f'));
    CHECK_EQUAL(x, tensor({0, 1, 2, 3, 4, 100}, {2, 3}) * (code[1] == 'u' ? 1 : -1));
  }
  const TensorMap packed = loadTensors(kNumpyData / "numpy-compressed.npz");
  CHECK_EQUAL(packed.at("cube"), arange(24).view({2, 3, 4}));
  CHECK_EQUAL(packed.at("flags"), tensor({1, 0}));
  CHECK_EQUAL(packed.at("scalar"), full({}, 2.5));
  CHECK(packed.at("none").sizes() == Shape{0, 3});
}

TEST_CASE("a bad .npy file is refused with its name and the cause") {
  const TemporaryFolder folder;
  const auto load = [&](const std::string& bytes) {
    writeFile(folder / "bad", bytes);
    return loadNpy(folder / "bad");
  };
  const auto array = [](const std::string& type, const std::string& shape, const std::string& data = "") {
    return npyWith("{'descr': " + type + ", 'fortran_order': False, 'shape': " + shape + "}", data);
  };
  const std::string good = array("'<i2'", "(1L, 1L)", "\xFF\xFF");
  CHECK_EQUAL(load(good), tensor({-1}, {1, 1}));
  for (size_t size = 0; size < good.size(); ++size) CHECK_ERROR(load(good.substr(0, size)), "bad", "truncated");
  CHECK_ERROR(load(good + "x"), "more data");
  CHECK_ERROR(load("1,2,3\n4,5,6\n"), "not a NumPy .npy file");
  CHECK_ERROR(load("\x93NUMPY\4\0\0\0"s), "version 4");
  CHECK_ERROR(load(array("'<f4'", "(1000000, 1000000)")), "(1000000, 1000000)", "only 0 bytes");
  CHECK_ERROR(load(array("'<f4'", "(-1,)")), "negative");
  CHECK_ERROR(load(array("'<f4'", "(1,1,1,1,1,1,1,1,1)")), "at most 8 dimensions");
  CHECK_ERROR(load(array("'<f4'", "[2]")), "damaged at character");
  CHECK_ERROR(load(array("'|O'", "()")), "pickled");
  CHECK_ERROR(load(array("'<c8'", "()")), "'<c8'");
  CHECK_ERROR(load(array("[('a', '<f4')]", "()")), "structured");
  CHECK_ERROR(load(array("'<u8'", "()", std::string(8, '\xFF'))), "18446744073709551615");
}

TEST_CASE("a bad .npz file is refused with its name and the cause") {
  const TemporaryFolder folder;
  const auto load = [&](const std::string& bytes) {
    writeFile(folder / "bad", bytes);
    loadNpz(folder / "bad");
  };
  saveNpz({{"w", ones({4})}}, folder / "plain");
  std::string bytes = readFile(folder / "plain");
  for (size_t size = 0; size < bytes.size(); size += 3) CHECK_ERROR(load(bytes.substr(0, size)), "bad", "truncated");
  bytes[bytes.find("\x80\x3F")] ^= 1;
  CHECK_ERROR(load(bytes), "\"w.npy\"", "checksum");

  // The directory gives an entry's unpacked size 22 bytes before its name.
  saveNpz({{"w", ones({4})}}, folder / "packed", {.compressed = true});
  bytes = readFile(folder / "packed");
  bytes[bytes.rfind("w.npy") - 22 + 3] = 0x7F;
  CHECK_ERROR(load(bytes), "would unpack to more than");
  bytes = readFile(folder / "plain");
  bytes.replace(bytes.rfind("w.npy") - 16, 2, "\xFF\xFF");  // extra fields that reach past the end of the file
  CHECK_ERROR(load(bytes), "ZIP directory is damaged");
  CHECK_ERROR(load(zipOf({{"w.npy", "not an array"}})), "\"w.npy\"", "not a NumPy .npy file");
  CHECK_ERROR(load(zipOf({{"cat.jpg", "not an array"}})), "without an array", "\"cat.jpg\"");
  CHECK_ERROR(saveNpz({{"\xFF", ones({1})}}, folder / "out"), "UTF-8");
  CHECK_ERROR(saveNpz({{"a", ones({1})}, {"b", Tensor()}}, folder / "out"), "\"b\" is undefined");
  CHECK(!std::filesystem::exists(folder / "out"));
}

TEST_CASE("what an .npz file holds besides numbers is passed over, and listed") {
  CHECK_EQUAL(loadNpz(kNumpyData / "numpy-mixed.npz").at("labels"), tensor({3, 4}));
  Metadata skipped;
  CHECK(loadTensors(kNumpyData / "numpy-mixed.npz", skipped).size() == 1);
  CHECK(skipped.size() == 4);
  for (const auto& [name, reason] :
       Metadata{{"names", "strings"}, {"objects", "pickled"}, {"records", "structured"}, {"complex", "c16"}}) {
    CHECK(skipped["wick.skipped." + name].find(reason) != std::string::npos);
  }

  const TemporaryFolder folder;
  saveNpy(ones({1}), folder / "x");
  writeFile(
      folder / "zip",
      zipOf({{"d/", ""}, {"d/x.npy", readFile(folder / "x")}, {"README", "hi"}, {"__MACOSX/d/._x.npy", "notes on x"}}));
  CHECK(loadTensors(folder / "zip", skipped).contains("d/x"));
  CHECK(skipped.contains("wick.skipped.README"));
}

TEST_CASE("an .npz file that 0.1.0 wrote is read") {
  const TensorMap arrays = loadNpz(kNumpyData / "numpy-from-0.1.0.npz");
  CHECK_EQUAL(arrays.at("a"), arange(6).view({2, 3}));
  CHECK_EQUAL(arrays.at("b"), ones({100}));
}

TEST_CASE("an .npz entry that would shrink past the reader's limit is stored as it is") {
  const TemporaryFolder folder;
  // Together they are past 256 MiB and 100 times their compressed size. The first alone is not.
  const Tensor first = zeros({int64_t{1} << 20}, DType::UInt8);
  const Tensor second = zeros({int64_t{300} << 20}, DType::UInt8);
  saveNpz({{"a", first}, {"b", second}}, folder / "zeros", {.compressed = true});
  CHECK(std::filesystem::file_size(folder / "zeros") < second.nElement() + first.nElement() / 10);
  CHECK(loadNpz(folder / "zeros").at("b").sizes() == second.sizes());
}

TEST_CASE("an .npz file holds more arrays than ZIP's count of 16 bits") {
  const TemporaryFolder folder;
  const Tensor x = ones({1});
  TensorMap tensors;
  while (tensors.size() < 65540) tensors[std::to_string(tensors.size())] = x;
  saveNpz(tensors, folder / "many");
  CHECK(loadNpz(folder / "many").size() == tensors.size());
}

TEST_CASE("mutated NumPy files are read or refused, and nothing else") {
  const TemporaryFolder folder;
  saveNpy(ones({2, 3}), folder / "x");
  saveNpz({{"w", ones({2})}}, folder / "z");
  const std::vector<std::string> seeds{readFile(folder / "x"), readFile(folder / "z"),
                                       readFile(kNumpyData / "numpy-compressed.npz")};
  int refused = 0;
  for (int round = 0; round < 900; ++round) {
    writeFile(folder / "m", mutated(seeds[round % 3]));
    refused += errorMismatch([&] { loadTensors(folder / "m"); }, {"cannot read"}).empty() ? 1 : 0;
  }
  CHECK(refused > 450);
  CHECK(refused < 900);
}
