#include "tensor/files/lua.h"

using namespace test;
using namespace std::string_literals;

namespace {

TensorMap tensorsIn(const std::string& bytes) {
  const TemporaryFolder folder;
  writeFile(folder / "objects", bytes);
  return loadTensors(folder / "objects");
}

std::string namesIn(const TensorMap& tensors) {
  std::string names;
  for (const auto& [name, x] : tensors) names += name + " ";
  return names;
}

std::string withEachReplaced(std::string text, const std::string& from, const std::string& to) {
  for (size_t at = text.find(from); at != text.npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

Lua assortedObjects() {
  const Lua storage = Lua::storage("Float", arange(1, 7));
  const Lua matrix = Lua::view("Float", storage, {3, 2}, {1, 3}, 1);
  return Lua::table(
      {{"old", Lua::function(6, Lua::table())},
       {"closure", Lua::function(8, Lua::list({matrix}))},
       {"note", "two\nlines"},
       {"", ""},
       {"done", true},
       {"matrix", matrix},
       {"list", Lua::list({Lua::view("Float", storage, {2}, {1}, 4), 3.5, Lua::longStorage({-7})})},
       {"object", Lua::instance("my.Class", {{0, Lua::tensor("Byte", tensor({10, 32}, {}, DType::UInt8))}}, 0)},
       {"output", Lua::view("Float", Lua(), {}, {}, 1)}});
}

void checkAssorted(const std::string& bytes) {
  const TensorMap found = tensorsIn(bytes);
  REQUIRE(namesIn(found) == "list.0 list.2 matrix object.0 output ");
  CHECK_EQUAL(found.at("matrix"), tensor({1, 4, 2, 5, 3, 6}, {3, 2}));
  CHECK_EQUAL(found.at("list.0"), tensor({4, 5}));
  CHECK(found.at("list.0").sharesStorage(found.at("matrix")));
  CHECK_EQUAL(found.at("list.2"), tensor({-7}));
  CHECK_EQUAL(found.at("object.0"), tensor({10, 32}));
  CHECK(found.at("output").sizes() == Shape{0});
}

}  // namespace

TEST_SUITE_BEGIN("host");

TEST_CASE("a Torch7 file gives its tensors by their keys, with their storage shared") {
  checkAssorted(assortedObjects().binary());
  checkAssorted(assortedObjects().binary(4));
  checkAssorted(assortedObjects().ascii());
  CHECK(namesIn(tensorsIn(Lua(ones({1}, DType::Float64)).binary())) == "tensor ");
  const Lua linear = Lua::instance("nn.Linear", {{"weight", random({1, 1})}});
  CHECK(namesIn(tensorsIn(Lua::instance("nn.Sequential", {{"modules", Lua::list({linear})}}).binary())) == "0.weight ");
  CHECK(tensorsIn(Lua::table({{1, random({1})}, {"0", random({1})}}).binary()).size() == 2);
}

TEST_CASE("an ASCII Torch7 file survives an editor") {
  const std::string text = assortedObjects().ascii();
  checkAssorted(withEachReplaced(text, "\n", "\r\n"));
  checkAssorted(withEachReplaced(text, "\n", "\r"));
  checkAssorted("\xEF\xBB\xBF" + text + "\n\n");
  checkAssorted(text.substr(0, text.size() - 1));
  std::string wide = "\xFF\xFE";
  for (const char c : text) wide += {c, '\0'};
  checkAssorted(wide);
}

TEST_CASE("an ASCII Torch7 file may hold what was never initialised") {
  const std::string start = "4\n1\n3\nV 1\n18\ntorch.FloatStorage\n";
  const std::vector<double> found =
      values(tensorsIn(start + "8\n-nan inf -inf 1.40129846e-45 4.9e-999 -1.#IND 1.#INF 1,5\n").at("tensor"));
  CHECK((std::isnan(found[0]) && std::isnan(found[5])));
  CHECK((found[1] == kInfinity && found[2] == -kInfinity && found[6] == kInfinity));
  CHECK((found[3] == 0x1p-149 && found[4] == 0 && found[7] == 1.5));
  CHECK_ERROR(tensorsIn(start + "2\n1 x2\n"), "line 8", "\"x2\" is not a number");
}

TEST_CASE("every type of Torch7 tensor is read") {
  const Tensor x = tensor({1, 2, 100});
  for (const auto& [type, dtype] : std::map<std::string, DType>{{"Half", DType::Float16},
                                                                {"CudaHalf", DType::Float16},
                                                                {"Cuda", DType::Float32},
                                                                {"CudaDouble", DType::Float64},
                                                                {"CudaLong", DType::Int64},
                                                                {"Int", DType::Int32},
                                                                {"CudaByte", DType::UInt8}}) {
    const Lua saved = Lua::tensor(type, x.to(dtype));
    for (const std::string& bytes : {saved.binary(), saved.ascii()}) {
      CHECK(tensorsIn(bytes).at("tensor").dtype() == dtype);
      CHECK_EQUAL(tensorsIn(bytes).at("tensor"), x);
    }
  }
  CHECK_EQUAL(tensorsIn(Lua::tensor("Char", tensor({255, 1}, {}, DType::UInt8)).binary()).at("tensor"),
              tensor({-1, 1}));
  // -2 in Float16 has the bits 0xC000.
  CHECK_EQUAL(tensorsIn(Lua::tensor("Short", tensor({-2}, {}, DType::Float16)).binary()).at("tensor"),
              tensor({-16384}));
}

TEST_CASE("a Torch7 table that holds itself is read once") {
  const Lua table = Lua::table({{"x", random({2})}});
  table.set("self", table);
  CHECK(namesIn(tensorsIn(table.binary())) == "x ");
  table.clear();
}

TEST_CASE("a bad Torch7 file is refused with its name and the cause") {
  const Lua storage = Lua::storage("Float", ones({4}));
  const auto viewing = [&](const Shape& sizes, const Shape& strides, int64_t offset) {
    tensorsIn(Lua::table({{"w", Lua::view("Float", storage, sizes, strides, offset)}}).binary());
  };
  CHECK_ERROR(viewing({2, 2}, {2, 1}, 2), "objects", "\"w\"", "outside its storage of 4");
  CHECK_ERROR(viewing({2}, {1}, 0), "outside its storage");
  CHECK_ERROR(viewing({2}, {-1}, 2), "negative");
  CHECK_ERROR(viewing({1 << 20, 1 << 20}, {0, 0}, 1), "far more than the file holds");
  CHECK_ERROR(tensorsIn(Lua::view("Double", storage, {1}, {1}, 1).binary()), "lies in a torch.FloatStorage");
  CHECK_ERROR(tensorsIn(Lua::table({{"hello", 123}}).binary()), "a table, and no tensors");
  CHECK_ERROR(tensorsIn("4\n1\n3\nV 1\n18\ntorch.FloatStorage\n1000000000000\n1\n"), "claims 1000000000000 elements");
  CHECK_ERROR(tensorsIn("\3\0\0\0\1\0\0\0\xFF\xFF\xFF\x7F"s), "claims 2147483647 entries");
  std::string nested;
  for (int i = 1; i < 5000; ++i) nested += "3\n" + std::to_string(i) + "\n1\n1\n1\n";
  CHECK_ERROR(tensorsIn(nested), "nest more than 1000 deep");
  const std::string whole = assortedObjects().binary();
  for (size_t size = 0; size < whole.size(); size += 5) CHECK_ERROR(tensorsIn(whole.substr(0, size)), "truncated");
}

TEST_CASE("mutated Torch7 files are read or refused, and nothing else") {
  const std::vector<std::string> seeds{assortedObjects().binary(), assortedObjects().ascii()};
  int refused = 0;
  for (int round = 0; round < 600; ++round) {
    refused += errorMismatch([&] { tensorsIn(mutated(seeds[round % 2])); }, {"cannot read"}).empty() ? 1 : 0;
  }
  CHECK(refused > 300);
  CHECK(refused < 600);
}

SHARED_DATA_TEST("objects that Torch7 itself wrote give their tensors, or say that they have none") {
  const std::filesystem::path folder = sharedData("data/torch7/objects");
  CHECK_CLOSE(loadTensors(folder / "doubletensor.t7").at("tensor"), tensor({1, 2, 3, 4, 5, 6.9}, {2, 3}));
  CHECK(loadTensors(folder / "floattensor.t7").at("tensor").sizes() == Shape{2, 3, 4});
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().stem();
    if (name.ends_with("tensor") || name.starts_with("gmodule")) {
      CHECK(!loadTensors(entry.path()).empty());
    } else {
      CHECK_ERROR(loadTensors(entry.path()), name, "no tensors");
    }
  }
}
