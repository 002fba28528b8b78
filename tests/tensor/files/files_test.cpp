#include "support/support.h"

#include <sys/resource.h>
#include <zlib.h>

#include <csignal>

using namespace test;
using namespace std::string_literals;

namespace {

std::string safetensors(const std::string& header, const std::string& data) {
  const uint64_t length = header.size();
  return std::string(reinterpret_cast<const char*>(&length), sizeof(length)) + header + data;
}

void writeGzip(const std::filesystem::path& path, const std::string& bytes) {
  gzFile file = gzopen(path.c_str(), "wb");
  gzwrite(file, bytes.data(), static_cast<unsigned>(bytes.size()));
  gzclose(file);
}

const std::string kIdx = "\0\0\x08\x02\0\0\0\x02\0\0\0\x03\x01\x02\x03\x04\x05\xFF"s;

}  // namespace

TEST_SUITE_BEGIN("tensor");

TEST_CASE("tensors of every dtype and any strides survive a file, with their metadata") {
  const TemporaryFolder folder;
  TensorMap tensors{{"scalar", random({})}, {"none", random({0, 3})}, {"a \"name\"\n", random({1})}};
  for (int dtype = 0; dtype <= static_cast<int>(DType::UInt8); ++dtype) {
    tensors[std::to_string(dtype)] = (random({3, 5}) * 20).to(static_cast<DType>(dtype)).t();
  }
  saveTensors(tensors, folder / "t", {{"note", "\"é\""}});
  Metadata metadata;
  const TensorMap loaded = loadTensors(folder / "t", metadata);
  CHECK(metadata == Metadata{{"note", "\"é\""}});
  REQUIRE(loaded.size() == tensors.size());
  for (const auto& [name, x] : tensors) {
    CHECK(loaded.at(name).dtype() == x.dtype());
    CHECK_EQUAL(loaded.at(name), x);
  }
}

TEST_SUITE_BEGIN("host");

TEST_CASE("a safetensors file written from the specification is read") {
  const TemporaryFolder folder;
  writeFile(
      folder / "t",
      safetensors(
          R"({"b":{"dtype":"F16","shape":[2],"data_offsets":[1,5]},"a":{"dtype":"BOOL","shape":[],"data_offsets":[0,1]}} )",
          "\x01\0\x3C\0\xC1"s));
  CHECK_EQUAL(loadTensors(folder / "t").at("b"), tensor({1, -2.5}));
}

TEST_CASE("a bad safetensors file is refused with its name and the cause") {
  const TemporaryFolder folder;
  const auto load = [&](const std::string& bytes) {
    writeFile(folder / "bad", bytes);
    loadTensors(folder / "bad");
  };
  const auto one = [](const std::string& entry, size_t bytes) {
    return safetensors("{\"w\":{" + entry + "}}", std::string(bytes, 'x'));
  };
  CHECK_ERROR(loadTensors(folder / "absent"), "absent", "No such file");
  CHECK_ERROR(loadTensors(folder / ""), "directory");
  CHECK_ERROR(load(""), "bad", "truncated");
  CHECK_ERROR(load("<html>Not found"), "not a safetensors, NumPy or Torch7 file");
  CHECK_ERROR(load(safetensors("{]", "")), "not valid JSON", "column 2");
  CHECK_ERROR(load(safetensors("{\"a\":" + std::string(9999, '['), "")), "nests");
  CHECK_ERROR(load(one(R"("dtype":"F32","shape":[2],"data_offsets":[0,8])", 7)), "truncated", "\"w\"");
  CHECK_ERROR(load(one(R"("dtype":"F32","shape":[2],"data_offsets":[0,8])", 9)), "after its last tensor");
  CHECK_ERROR(load(one(R"("dtype":"F32","shape":[3],"data_offsets":[0,8])", 8)), "\"w\"", "(3)");
  CHECK_ERROR(load(one(R"("dtype":"F32","shape":[1],"data_offsets":[4,8])", 8)), "starts at offset 4");
  CHECK_ERROR(load(one(R"("dtype":"C64","shape":[1],"data_offsets":[0,8])", 8)), "C64");
  CHECK_ERROR(load(one(R"("dtype":"U8","shape":[4294967296,4294967296],"data_offsets":[0,0])", 0)), "overflows");
}

TEST_CASE("a save that fails leaves the old file whole, and nothing else") {
  const TemporaryFolder folder;
  saveTensors({{"old", ones({2})}}, folder / "t");
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{1000, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const std::string problem = errorMismatch(
      [&] {
        saveTensors({{"new", ones({1000})}}, folder / "t");
      },
      {"cannot write", "too large"});
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  CHECK(problem.empty());
  CHECK(loadTensors(folder / "t").contains("old"));
  CHECK(std::distance(std::filesystem::directory_iterator(folder / ""), {}) == 1);
  CHECK_ERROR(saveTensors({}, folder / "absent/t"), "absent/t", "No such file");
  CHECK_ERROR(saveTensors({{"\xFF", ones({1})}}, folder / "t"), "UTF-8");
}

TEST_CASE("an IDX file is read by its content, whatever its name") {
  const TemporaryFolder folder;
  writeFile(folder / "plain.gz", kIdx);
  writeGzip(folder / "packed", kIdx);
  for (const char* name : {"plain.gz", "packed"})
    CHECK_EQUAL(loadIdx(folder / name), tensor({1, 2, 3, 4, 5, 255}, {2, 3}));
  writeFile(folder / "shorts", "\0\0\x0B\x01\0\0\0\x02\xFF\xFE\x01\0"s);
  CHECK_EQUAL(loadIdx(folder / "shorts"), tensor({-2, 256}));
  writeFile(folder / "floats", "\0\0\x0D\x01\0\0\0\x01\xBF\xC0\0\0"s);
  CHECK_EQUAL(loadIdx(folder / "floats"), tensor({-1.5}));
}

TEST_CASE("a bad IDX file is refused with its name and the cause") {
  const TemporaryFolder folder;
  const auto load = [&](const std::string& bytes) {
    writeFile(folder / "bad", bytes);
    loadIdx(folder / "bad");
  };
  CHECK_ERROR(loadIdx(folder / "absent"), "absent", "No such file");
  CHECK_ERROR(load("<html>Not found"), "bad", "not an IDX file");
  CHECK_ERROR(load(kIdx + "x"), "more data");
  CHECK_ERROR(load("\0\0\x08\x01\xFF\xFF\xFF\xFF"s), "more than the file can hold");
  writeGzip(folder / "packed", kIdx);
  std::string packed = readFile(folder / "packed");
  for (size_t size = 0; size < kIdx.size(); ++size) CHECK_ERROR(load(kIdx.substr(0, size)), "truncated");
  for (size_t size = 2; size < packed.size(); ++size) CHECK_ERROR(load(packed.substr(0, size)), "truncated");
  packed[packed.size() - 6] ^= 1;
  CHECK_ERROR(load(packed), "damaged");
}

TEST_CASE("a gzip stream may not unpack to far more than its size") {
  const TemporaryFolder folder;
  // Half a megabyte could unpack to the 400 MB that the header gives.
  writeGzip(folder / "bomb", "\0\0\x08\x01\x18\0\0\0"s);
  writeFile(folder / "bomb", readFile(folder / "bomb") + std::string(500000, '\0'));
  CHECK_ERROR(loadIdx(folder / "bomb"), "bomb", "would unpack to more than");
}

TEST_CASE("integers that wick lacks are widened") {
  const TemporaryFolder folder;
  writeFile(folder / "t", safetensors(R"({"a":{"dtype":"I8","shape":[2],"data_offsets":[0,2]},)"
                                      R"("b":{"dtype":"U16","shape":[1],"data_offsets":[2,4]}})",
                                      "\xFF\x02\xFF\xFF"));
  CHECK_EQUAL(loadTensors(folder / "t").at("a"), tensor({-1, 2}));
  CHECK_EQUAL(loadTensors(folder / "t").at("b"), tensor({65535}));
}

TEST_CASE("text in any of its encodings gives UTF-8 with plain line ends") {
  const TemporaryFolder folder;
  for (const std::string& bytes : {"\xEF\xBB\xBFé\r\n€\r"s, "\xE9\n\x80\n"s, "\xFE\xFF\0\xE9\0\r\x20\xAC\0\n"s}) {
    writeFile(folder / "text", bytes);
    CHECK(loadText(folder / "text") == "é\n€\n");
  }
  writeFile(folder / "text", kIdx);
  CHECK_ERROR(loadText(folder / "text"), "text", "is not text");
}

TEST_CASE("mutated files are read or refused, and nothing else") {
  const TemporaryFolder folder;
  saveTensors({{"a", ones({2, 1})}, {"b", ones({1}, DType::UInt8)}}, folder / "t", {{"k", "v"}});
  writeGzip(folder / "z", kIdx);
  const std::vector<std::string> seeds{readFile(folder / "t"), kIdx, readFile(folder / "z")};
  int refused = 0;
  for (int round = 0; round < 1500; ++round) {
    writeFile(folder / "m", mutated(seeds[round % 3]));
    refused += errorMismatch([&] { round % 3 == 0 ? (void)loadTensors(folder / "m") : (void)loadIdx(folder / "m"); },
                             {"cannot read"})
                       .empty()
                   ? 1
                   : 0;
  }
  CHECK(refused > 750);
  CHECK(refused < 1500);
}

SHARED_DATA_TEST("the MNIST files are read") {
  const std::filesystem::path folder = sharedData("data/mnist");
  CHECK(loadIdx(folder / "t10k-images-idx3-ubyte.gz").sizes() == Shape{10000, 28, 28});
  CHECK_EQUAL(loadIdx(folder / "t10k-labels-idx1-ubyte.gz").narrow(0, 0, 5), tensor({7, 2, 1, 0, 4}));
}
