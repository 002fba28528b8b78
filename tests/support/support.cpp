#include "support/support.h"

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace test {

Device device() {
  const char* name = std::getenv("WICK_TEST_DEVICE");
  return name == nullptr ? Device::cpu() : Device::parse(name);
}

Tensor tensor(const std::vector<double>& values, const Shape& sizes, DType dtype) {
  return fromData(values, sizes.empty() ? Shape{std::ssize(values)} : sizes).to(dtype).to(device());
}

Tensor random(const Shape& sizes, DType dtype) { return randn(sizes, dtype).to(device()); }

std::vector<double> values(const Tensor& x) {
  std::vector<double> result(x.nElement());
  x.copyTo(result);
  return result;
}

int64_t draw(int64_t low, int64_t high) { return static_cast<int64_t>(randint(low, high + 1, {}).item()); }

Tensor scrambled(const Tensor& x) {
  Shape strides = x.sizes();
  int64_t stride = draw(0, 3) == 0 ? 2 : 1;
  for (const double d : values(randperm(x.dim()))) {
    strides[static_cast<int64_t>(d)] = stride;
    stride *= std::max<int64_t>(x.size(static_cast<int64_t>(d)), 1) + (draw(0, 3) == 0 ? 1 : 0);
  }
  return full({stride + 1}, 99, x.dtype(), x.device()).asStrided(x.sizes(), strides, draw(0, 1)).copy(x);
}

void forEachIndex(const Shape& sizes, const std::function<void(const Shape&)>& visit) {
  Shape index = sizes;
  for (int64_t position = 0, count = sizes.nElement(); position < count; ++position) {
    for (int64_t d = sizes.rank() - 1, rest = position; d >= 0; rest /= sizes[d--]) index[d] = rest % sizes[d];
    visit(index);
  }
}

int64_t positionOf(const Shape& index, const Shape& sizes) {
  int64_t position = 0;
  for (int64_t d = 0; d < sizes.rank(); ++d)
    position = position * sizes[d] + index[index.rank() - sizes.rank() + d] % sizes[d];
  return position;
}

double toleranceFor(DType dtype) { return dtype == DType::Float32 ? 1e-4 : 1e-9; }

std::string mismatch(const Tensor& found, const Tensor& expected, double tolerance, double scale) {
  if (!found.defined() || !expected.defined()) return "a tensor is undefined";
  if (found.sizes() != expected.sizes())
    return "the shape is " + toText(found.sizes()) + ", not " + toText(expected.sizes());
  const std::vector<double> a = values(found);
  const std::vector<double> b = values(expected);
  double largest = scale;
  for (const double value : b) largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
  for (size_t i = 0; i < a.size(); ++i) {
    if (a[i] == b[i] || (std::isnan(a[i]) && std::isnan(b[i])) || std::abs(a[i] - b[i]) <= tolerance * largest)
      continue;
    std::ostringstream text;
    text.precision(17);
    text << "element " << i << " of " << found.sizes() << " is " << a[i] << ", not " << b[i];
    return text.str();
  }
  return "";
}

std::string mismatch(const Tensor& found, const Tensor& expected, double tolerance) {
  return mismatch(found, expected, tolerance, found.defined() && found.dtype() == DType::Float32 ? 0 : 1);
}

std::string mismatch(const Tensor& found, const Tensor& expected) {
  return mismatch(found, expected, toleranceFor(found.dtype()));
}

std::string errorMismatch(const std::function<void()>& action, const std::vector<std::string>& parts) {
  try {
    action();
    synchronize(device());
  } catch (const Error& error) {
    for (const std::string& part : parts) {
      if (std::string(error.what()).find(part) == std::string::npos) return "no \"" + part + "\" in: " + error.what();
    }
    return "";
  }
  return "nothing was thrown";
}

void forEachSetting(const std::function<void(DType)>& body) {
  for (const int threads : {1, 2}) {
    for (const DType dtype : {DType::Float32, DType::Float64}) {
      INFO(dtype, " on ", threads, " threads");
      setNumThreads(threads);
      manualSeed(threads);
      body(dtype);
    }
  }
}

TemporaryFolder::TemporaryFolder() {
  std::string name = (std::filesystem::temp_directory_path() / "wick-test-XXXXXX").string();
  REQUIRE(mkdtemp(name.data()) != nullptr);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string readFile(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

void writeFile(const std::filesystem::path& path, const std::string& bytes) {
  std::filesystem::remove(path);  // truncating makes some file systems flush
  std::ofstream(path, std::ios::binary) << bytes;
}

std::string mutated(std::string bytes) {
  for (int64_t left = draw(1, 3); left > 0 && !bytes.empty(); --left) {
    const int64_t at = draw(0, std::ssize(bytes) - 1);
    switch (draw(0, 4)) {
      case 0: bytes.erase(at, draw(1, 8)); break;
      case 1: bytes.insert(at, bytes.substr(at, draw(1, 8))); break;
      case 2: bytes[at] = static_cast<char>(draw(0, 255)); break;
      default: bytes[at] = "0123456789-.,\"[]{}"[draw(0, 17)];
    }
  }
  return bytes;
}

bool hasSharedData() {
  const char* root = std::getenv("WICK_TEST_DATA");
  return root != nullptr && *root != '\0';
}

std::filesystem::path sharedData(const std::string& path) {
  REQUIRE_MESSAGE(hasSharedData(), "a test that reads ", path, " must be a SHARED_DATA_TEST");
  return std::filesystem::path(std::getenv("WICK_TEST_DATA")) / path;
}

}  // namespace test
