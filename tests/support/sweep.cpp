#include "support/sweep.h"

#include "cpu/tiled_product.h"

#include <wick/tensor/machine.h>

#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <sstream>
#include <utility>

namespace sweep {
namespace {

constexpr double kGuard = 77;

std::vector<Sweep>& registry() {
  static std::vector<Sweep> all;
  return all;
}

/// Calls `visit(i, offset)` for the elements in row-major order.
template <class Visit>
void forEachOffset(const Shape& sizes, const Shape& strides, const Visit& visit) {
  const int64_t last = sizes.rank() - 1;
  if (last < 0) return visit(0, 0);
  const int64_t length = sizes[last];
  const int64_t step = strides[last];
  int64_t index[Shape::kMaxRank] = {};
  for (int64_t i = 0, offset = 0, count = sizes.nElement(); i < count; i += length) {
    for (int64_t j = 0; j < length; ++j) visit(i + j, offset + j * step);
    for (int64_t d = last - 1; d >= 0; --d) {
      offset += strides[d];
      if (++index[d] < sizes[d]) break;
      offset -= std::exchange(index[d], 0) * strides[d];
    }
  }
}

template <class Body>
void withElements(const Tensor& x, const Body& body) {
  x.dtype() == DType::Float32 ? body(x.stridedData<float>()) : body(x.stridedData<double>());
}

}  // namespace

Sizes around(const Sizes& edges, Sizes others) {
  for (const int64_t edge : edges) others.insert(others.end(), {edge - 1, edge, edge + 1});
  std::erase_if(others, [](int64_t size) { return size < 1; });
  std::sort(others.begin(), others.end());
  others.erase(std::unique(others.begin(), others.end()), others.end());
  return others;
}

Values valuesOf(const Tensor& x) {
  const Tensor host = x.to(Device::cpu());
  Values values(host.nElement());
  withElements(host, [&](const auto* data) {
    forEachOffset(host.sizes(), host.strides(), [&](int64_t i, int64_t offset) { values[i] = data[offset]; });
  });
  return values;
}

Trial::Trial(Choices& choices, DType dtype, Device device, double mostWork)
    : dtype(dtype), choices_(choices), device_(device), mostWork_(mostWork) {
  setNumThreads(static_cast<int>(pick("threads", {1, 2, 3, 5})));
}

int64_t Trial::lanes() const { return tileWidths(dtype).vector; }
int64_t Trial::tile() const { return tileWidths(dtype).tile; }
int64_t Trial::elementsIn(int64_t bytes) const { return bytes / static_cast<int64_t>(elementSize(dtype)); }

int64_t Trial::choose(const char* name, Choices::Kind kind, const Sizes& candidates) {
  const int64_t value = choices_.choose(kind, candidates);
  chosen_.emplace_back(name, value);
  state_ = nextBits() + value;  // so the choices alone decide the elements
  return value;
}

bool Trial::affords(int64_t work, double most) {
  givenUp_ = static_cast<double>(work) > std::min(most, mostWork_);
  return !givenUp_;
}

uint64_t Trial::nextBits() {
  // Knuth's linear congruential generator. Only its high bits are used.
  return state_ = state_ * 6364136223846793005U + 1442695040888963407U;
}

Values Trial::random(int64_t count) {
  const int bits = dtype == DType::Float32 ? 24 : 48;
  const double unit = std::ldexp(1.0, 1 - bits);
  Values values(count);
  for (double& value : values) value = static_cast<double>(static_cast<int64_t>(nextBits()) >> (64 - bits)) * unit;
  return values;
}

Shape Trial::stridesFor(const Shape& sizes, Layout layout) {
  const auto below = [&](int64_t limit) { return static_cast<int64_t>(nextBits() >> 33) % limit; };
  const bool scrambled = layout == Layout::Scrambled;
  Shape order;  // the innermost first
  for (int64_t d = sizes.rank() - 1; d >= 0; --d) order.push_back(d);
  if (layout == Layout::ColumnMajor && sizes.rank() > 1) std::swap(order[0], order[1]);
  for (int64_t i = sizes.rank() - 2; layout == Layout::ChannelsLast && i > 0; --i) std::swap(order[i], order[i - 1]);
  for (int64_t i = 1; scrambled && i < sizes.rank(); ++i) std::swap(order[i], order[below(i + 1)]);
  Shape strides = sizes;
  int64_t stride = scrambled && below(3) == 0 ? 2 : 1;
  for (const int64_t d : order) {
    strides[d] = stride;
    const bool gap = scrambled ? below(3) == 0 : layout == Layout::Gaps && d == order[0];
    stride *= sizes[d] + (gap ? 1 + below(3) : 0);
  }
  if (layout == Layout::Expanded && !sizes.empty()) strides[below(sizes.rank())] = 0;
  return strides;
}

Tensor Trial::laidOut(const char* name, const Shape& sizes, const Values& values, Layout layout, double gap) {
  // Each operand's layout is listed under its name. Row-major ones, which most kernels are tuned for, come up twice.
  if (layout == Layout::Any) layout = static_cast<Layout>(pick(name, {0, 0, 1, 2, 3, 4}));
  const Shape strides = stridesFor(sizes, layout);
  // Without a margin, AddressSanitizer sees a read past the end.
  const int64_t margin = nextBits() >> 63 == 0 ? 0 : 3;
  int64_t reach = 1 + 2 * margin;
  for (int64_t d = 0; d < sizes.rank(); ++d) reach += (sizes[d] - 1) * strides[d];
  const Tensor host = empty({reach}, dtype);
  withElements(host, [&]<class T>(T* data) {
    std::fill_n(data, reach, static_cast<T>(gap));
    forEachOffset(sizes, strides, [&](int64_t i, int64_t at) { data[margin + at] = static_cast<T>(values[i]); });
  });
  const Tensor storage = host.to(device_);
  if (gap == kGuard) guarded_.emplace_back(storage, reach - sizes.nElement());
  return storage.asStrided(sizes, strides, margin);
}

Operand Trial::operand(const char* name, const Shape& sizes, Layout layout) {
  if (layout == Layout::Any) layout = static_cast<Layout>(pick(name, {0, 0, 0, 1, 2, 3, 3, 4, 4, 5}));
  Operand x = operand(name, sizes, random(sizes.nElement()), layout);
  if (layout == Layout::Expanded) x.values = valuesOf(x.tensor);
  return x;
}

Operand Trial::operand(const char* name, const Shape& sizes, Values values, Layout layout) {
  if (dtype == DType::Float32) {
    for (double& value : values) value = static_cast<float>(value);
  }
  Tensor tensor = laidOut(name, sizes, values, layout, std::nan(""));
  return {std::move(values), std::move(tensor)};
}

Operand Trial::destination(const char* name, const Shape& sizes, Layout layout) {
  Values values = random(sizes.nElement());
  Tensor tensor = laidOut(name, sizes, values, layout, kGuard);
  return {std::move(values), std::move(tensor)};
}

void Trial::expect(const char* name, const Tensor& found, const Values& expected, double terms) {
  ++comparisons_;
  if (!failure_.empty()) return;
  const Values values = valuesOf(found);
  if (values.size() != expected.size() || found.dtype() != dtype) {
    failure_ = std::string(name) + " has the wrong shape or dtype";
    return;
  }
  double scale = std::sqrt(terms) / 3;
  for (const double value : expected) {
    if (std::abs(value) > scale && std::isfinite(value)) scale = std::abs(value);
  }
  const double allowed = (dtype == DType::Float32 ? 1e-4 : 1e-11) * scale;
  for (size_t i = 0; i < values.size(); ++i) {
    const double a = values[i];
    const double b = expected[i];
    if (std::abs(a - b) <= allowed || a == b || (std::isnan(a) && std::isnan(b))) continue;
    std::ostringstream text;
    text.precision(15);
    text << "element " << i << " of " << name << ' ' << found.sizes() << " is " << a << ", not " << b;
    failure_ = text.str();
    return;
  }
}

std::string Trial::run(void (*body)(Trial&)) {
  try {
    body(*this);
  } catch (const Error& error) {
    failure_ = error.what();
  }
  for (const auto& [storage, gaps] : guarded_) {
    if (gaps > 0 && std::ranges::count(valuesOf(storage), kGuard) < gaps) failure_ = "a gap was written to";
  }
  if (failure_.empty() && comparisons_ == 0 && !givenUp_) failure_ = "nothing was compared";
  if (failure_.empty()) return "";
  std::ostringstream text;
  text << failure_ << ", in " << dtype << " on " << machineInfo().vectors << " vectors";
  for (const auto& [name, value] : chosen_) text << ", " << name << ' ' << value;
  return text.str();
}

const std::vector<Sweep>& sweeps() { return registry(); }

bool addSweep(const char* name, void (*body)(Trial&)) noexcept {
  const auto later = [&](const Sweep& sweep) { return sweep.name > name; };
  registry().insert(std::find_if(registry().begin(), registry().end(), later), {name, body});
  return true;
}

std::vector<int64_t> vectorTargets() {
  std::vector<int64_t> targets;
  for (const int64_t target : {HWY_AVX3, HWY_AVX2, HWY_NEON, HWY_EMU128 | HWY_SCALAR}) {
    if ((hwy::SupportedTargets() & HWY_TARGETS & target) != 0) targets.push_back(target);
  }
  return targets;
}

void withVectorTarget(int64_t target, const std::function<void()>& body) {
  const struct Restore {
    ~Restore() { hwy::SetSupportedTargetsForTest(targets); }
    int64_t targets;
  } restore{hwy::SupportedTargets()};
  hwy::SetSupportedTargetsForTest(target);
  body();
}

}  // namespace sweep
