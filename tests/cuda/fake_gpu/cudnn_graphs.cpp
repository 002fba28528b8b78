// Runs a graph of the fake cuDNN one operation at a time, from what its descriptors say.
#include "core/elements.h"
#include "cuda/fake_gpu/libraries.h"

#include <wick/detail/message.h>

#include <cmath>
#include <numeric>

#if WICK_CUDNN

namespace fake_gpu {
namespace {

using Integers = std::vector<int64_t>;
using Numbers = std::vector<double>;

int64_t productOf(const Integers& sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), int64_t{1}, std::multiplies());
}

/// For each element of a row-major block of `sizes`, the sum of `term(dimension, position)`.
template <class Term>
Integers offsetsOver(const Integers& sizes, const Term& term) {
  Integers offsets{0};
  for (size_t d = 0; d < sizes.size(); ++d) {
    Integers longer;
    for (const int64_t outer : offsets) {
      for (int64_t i = 0; i < sizes[d]; ++i) longer.push_back(outer + term(d, i));
    }
    offsets = std::move(longer);
  }
  return offsets;
}

/// For each element of `large`, its row-major place in `small`, whose elements each stand for a run of neighbours.
Integers placesIn(const Integers& small, const Integers& large) {
  wick::require(small.size() == large.size(), "fake cuDNN: the ranks differ");
  return offsetsOver(large, [&](size_t d, int64_t i) {
    wick::require(large[d] % small[d] == 0, "fake cuDNN: the sizes do not broadcast");
    return i / (large[d] / small[d]) * productOf({small.begin() + static_cast<int64_t>(d) + 1, small.end()});
  });
}

struct GraphTensor {
  explicit GraphTensor(const Node& node)
      : uid(node.one(CUDNN_ATTR_TENSOR_UNIQUE_ID)),
        type(node.one<cudnnDataType_t>(CUDNN_ATTR_TENSOR_DATA_TYPE)),
        sizes(node.all(CUDNN_ATTR_TENSOR_DIMENSIONS)),
        strides(node.all(CUDNN_ATTR_TENSOR_STRIDES)),
        isVirtual(node.one<char>(CUDNN_ATTR_TENSOR_IS_VIRTUAL) != 0) {}

  Integers offsets() const {
    return offsetsOver(sizes, [&](size_t d, int64_t i) { return i * strides[d]; });
  }

  int64_t reach() const {
    int64_t last = 0;
    for (size_t d = 0; d < sizes.size(); ++d) last += (sizes[d] - 1) * strides[d];
    return last + 1;
  }

  wick::DType dtype() const {
    if (type == CUDNN_DATA_BFLOAT16) return wick::DType::BFloat16;
    return type == CUDNN_DATA_FLOAT ? wick::DType::Float32 : wick::DType::Int32;
  }

  Numbers read(const void* data) const {
    Numbers values;
    wick::withElementType(dtype(), [&]<class T>(T) {
      for (const int64_t offset : offsets())
        values.push_back(wick::convert<double>(static_cast<const T*>(data)[offset]));
    });
    return values;
  }

  int64_t uid;
  cudnnDataType_t type;
  Integers sizes;
  Integers strides;
  bool isVirtual;
};

double applyPointwise(cudnnPointwiseMode_t mode, double x, double b, double t) {
  switch (mode) {
    case CUDNN_POINTWISE_ADD: return x + b;
    case CUDNN_POINTWISE_SUB: return x - b;
    case CUDNN_POINTWISE_MUL: return x * b;
    case CUDNN_POINTWISE_DIV: return x / b;
    case CUDNN_POINTWISE_EXP: return std::exp(x);
    case CUDNN_POINTWISE_LOG: return std::log(x);
    case CUDNN_POINTWISE_IDENTITY: return x;
    case CUDNN_POINTWISE_CMP_GE: return x >= b ? 1 : 0;
    case CUDNN_POINTWISE_BINARY_SELECT: return t != 0 ? x : b;
    default: wick::fail("fake cuDNN: there is no pointwise mode ", static_cast<int>(mode));
  }
}

class GraphRun {
 public:
  GraphRun(const Node& graph, const std::map<int64_t, void*>& pointers) : graph_(graph), pointers_(pointers) {
    for (const Node& operation : operations()) {
      for (const auto& [name, attribute] : operation.attributes) {
        if (!attribute->parts.empty() && attribute->parts[0].type == CUDNN_BACKEND_TENSOR_DESCRIPTOR)
          bind(attribute->parts[0]);
      }
    }
  }

  void run() {
    for (const Node& o : operations()) {
      switch (o.type) {
        case CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR:
          convolve(o,
                   {CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W,
                    CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y},
                   2, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC);
          break;
        case CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR:
          convolve(o,
                   {CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_W,
                    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY},
                   0, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC);
          break;
        case CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR:
          convolve(o,
                   {CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW,
                    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY},
                   1, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC);
          break;
        case CUDNN_BACKEND_OPERATION_MATMUL_DESCRIPTOR: multiply(o); break;
        case CUDNN_BACKEND_OPERATION_RESHAPE_DESCRIPTOR: reshape(o); break;
        case CUDNN_BACKEND_OPERATION_REDUCTION_DESCRIPTOR: reduce(o); break;
        default: pointwise(o);
      }
    }
  }

 private:
  const std::vector<Node>& operations() const { return graph_.attributes.at(CUDNN_ATTR_OPERATIONGRAPH_OPS)->parts; }

  void bind(const Node& node) {
    const GraphTensor x(node);
    if (x.isVirtual) return;
    wick::require(pointers_.contains(x.uid), "fake cuDNN: tensor ", x.uid, " has no pointer");
    const void* data = pointers_.at(x.uid);
    if (node.one<char>(CUDNN_ATTR_TENSOR_IS_BY_VALUE) != 0) {
      wick::require(!isOnDevice(data, 1), "fake cuDNN: a tensor that is passed by value must be on the host");
      values_[x.uid] = x.read(data);
      return;
    }
    wick::require(reinterpret_cast<uintptr_t>(data) % node.one(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT) == 0 &&
                      isOnDevice(data, x.reach() * elementSize(x.dtype())),
                  "fake cuDNN: tensor ", x.uid, " is misaligned or not in device memory");
  }

  const Numbers& read(const GraphTensor& x) {
    if (!values_.contains(x.uid)) values_[x.uid] = x.read(pointers_.at(x.uid));
    return values_[x.uid];
  }

  void write(const GraphTensor& x, Numbers values) {
    const Integers offsets = x.offsets();
    wick::require(values.size() == offsets.size(), "fake cuDNN: a result has the wrong sizes");
    wick::withElementType(x.dtype(), [&]<class T>(T) {
      T* data = x.isVirtual ? nullptr : static_cast<T*>(pointers_.at(x.uid));
      for (size_t i = 0; i < values.size(); ++i) {
        const T rounded = wick::convert<T>(values[i]);
        values[i] = wick::convert<double>(rounded);
        if (data != nullptr) data[offsets[i]] = rounded;
      }
    });
    values_[x.uid] = std::move(values);
  }

  /// `names` are of the images, the filters and the results, and `written` is one of those places.
  void convolve(const Node& o, const std::array<cudnnBackendAttributeName_t, 3>& names, int written,
                cudnnBackendAttributeName_t windowName) {
    const std::array tensors{GraphTensor(o.part(names[0])), GraphTensor(o.part(names[1])),
                             GraphTensor(o.part(names[2]))};
    const auto& [x, w, y] = tensors;
    const Node& window = o.part(windowName);
    wick::require(window.one<cudnnConvolutionMode_t>(CUDNN_ATTR_CONVOLUTION_CONV_MODE) == CUDNN_CROSS_CORRELATION &&
                      x.strides[1] == 1 && w.strides[1] == 1 && y.strides[1] == 1,
                  "fake cuDNN: a convolution must be a cross-correlation of channels-last tensors");
    const Integers stride = window.all(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES);
    const Integers padding = window.all(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS);
    const Integers dilation = window.all(CUDNN_ATTR_CONVOLUTION_DILATIONS);
    const auto area = [](const GraphTensor& t) { return productOf({t.sizes.begin() + 2, t.sizes.end()}); };
    const int64_t pixels = area(x);
    const int64_t taps = area(w);
    const int64_t places = area(y);
    std::array<Numbers, 3> all;
    for (int i = 0; i < 3; ++i) all[i] = i == written ? Numbers(productOf(tensors[i].sizes)) : read(tensors[i]);
    const int64_t filtersInGroup = w.sizes[0] / (x.sizes[1] / w.sizes[1]);

    for (int64_t pair = 0; pair < places * taps; ++pair) {
      int64_t pixel = 0;
      bool inside = true;
      for (int64_t d = std::ssize(stride) - 1, place = pair / taps, tap = pair % taps, span = 1; d >= 0; --d) {
        const int64_t at = place % y.sizes[d + 2] * stride[d] - padding[d] + tap % w.sizes[d + 2] * dilation[d];
        inside = inside && at >= 0 && at < x.sizes[d + 2];
        pixel += at * span;
        span *= x.sizes[d + 2];
        place /= y.sizes[d + 2];
        tap /= w.sizes[d + 2];
      }
      for (int64_t out = 0; inside && out < y.sizes[0] * y.sizes[1]; ++out) {
        const int64_t filter = out % y.sizes[1];
        const int64_t firstPlane = out / y.sizes[1] * x.sizes[1] + filter / filtersInGroup * w.sizes[1];
        for (int64_t plane = 0; plane < w.sizes[1]; ++plane) {
          double* const term[] = {&all[0][(firstPlane + plane) * pixels + pixel],
                                  &all[1][(filter * w.sizes[1] + plane) * taps + pair % taps],
                                  &all[2][out * places + pair / taps]};
          *term[written] += *term[(written + 1) % 3] * *term[(written + 2) % 3];
        }
      }
    }
    write(tensors[written], all[written]);
  }

  void multiply(const Node& o) {
    const GraphTensor a(o.part(CUDNN_ATTR_OPERATION_MATMUL_ADESC));
    const GraphTensor b(o.part(CUDNN_ATTR_OPERATION_MATMUL_BDESC));
    const GraphTensor c(o.part(CUDNN_ATTR_OPERATION_MATMUL_CDESC));
    const int64_t rows = c.sizes[2];
    const int64_t columns = c.sizes[3];
    const int64_t depth = a.sizes[3];
    wick::require(
        a.sizes == Integers{c.sizes[0], c.sizes[1], rows, depth} && b.sizes[2] == depth && b.sizes[3] == columns,
        "fake cuDNN: the matrices do not fit");
    const Integers matrixOfB = placesIn({b.sizes[0], b.sizes[1]}, {c.sizes[0], c.sizes[1]});
    const Numbers& x = read(a);
    const Numbers& y = read(b);
    Numbers z(productOf(c.sizes));
    for (int64_t i = 0; i < std::ssize(z); ++i) {
      for (int64_t k = 0; k < depth; ++k)
        z[i] += x[i / columns * depth + k] * y[(matrixOfB[i / columns / rows] * depth + k) * columns + i % columns];
    }
    write(c, z);
  }

  void reshape(const Node& o) {
    const GraphTensor x(o.part(CUDNN_ATTR_OPERATION_RESHAPE_XDESC));
    const GraphTensor y(o.part(CUDNN_ATTR_OPERATION_RESHAPE_YDESC));
    Numbers memory(x.reach(), NAN);
    const double* next = read(x).data();
    for (const int64_t offset : x.offsets()) memory[offset] = *next++;
    Numbers viewed;
    for (const int64_t offset : y.offsets()) viewed.push_back(memory.at(offset));
    write(y, viewed);
  }

  void reduce(const Node& o) {
    const GraphTensor x(o.part(CUDNN_ATTR_OPERATION_REDUCTION_XDESC));
    const GraphTensor y(o.part(CUDNN_ATTR_OPERATION_REDUCTION_YDESC));
    const bool sums =
        o.part(CUDNN_ATTR_OPERATION_REDUCTION_DESC).one<cudnnReduceTensorOp_t>(CUDNN_ATTR_REDUCTION_OPERATOR) ==
        CUDNN_REDUCE_TENSOR_ADD;
    Numbers results(productOf(y.sizes), sums ? 0 : -HUGE_VAL);
    const double* next = read(x).data();
    for (const int64_t place : placesIn(y.sizes, x.sizes)) {
      results[place] = sums ? results[place] + *next : std::max(results[place], *next);
      ++next;
    }
    write(y, results);
  }

  void pointwise(const Node& o) {
    const GraphTensor y(o.part(CUDNN_ATTR_OPERATION_POINTWISE_YDESC));
    const Node& how = o.part(CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR);
    const auto mode = how.one<cudnnPointwiseMode_t>(CUDNN_ATTR_POINTWISE_MODE);
    if (mode == CUDNN_POINTWISE_GEN_INDEX) {
      const auto axis = static_cast<size_t>(how.one(CUDNN_ATTR_POINTWISE_AXIS));
      const Integers positions = offsetsOver(y.sizes, [&](size_t d, int64_t i) { return d == axis ? i : 0; });
      return write(y, Numbers(positions.begin(), positions.end()));
    }
    const auto expanded = [&](cudnnBackendAttributeName_t name) {
      if (!o.has(name)) return Numbers(productOf(y.sizes), NAN);
      const GraphTensor x(o.part(name));
      const Numbers& values = read(x);
      Numbers all;
      for (const int64_t place : placesIn(x.sizes, y.sizes)) all.push_back(values[place]);
      return all;
    };
    Numbers x = expanded(CUDNN_ATTR_OPERATION_POINTWISE_XDESC);
    const Numbers b = expanded(CUDNN_ATTR_OPERATION_POINTWISE_BDESC);
    const Numbers t = expanded(CUDNN_ATTR_OPERATION_POINTWISE_TDESC);
    for (size_t i = 0; i < x.size(); ++i) x[i] = applyPointwise(mode, x[i], b[i], t[i]);
    write(y, x);
  }

  Node graph_;
  std::map<int64_t, void*> pointers_;
  std::map<int64_t, Numbers> values_;  ///< row-major, by id
};

}  // namespace

std::function<void()> workOf(const Node& graph, const std::map<int64_t, void*>& pointers) {
  return [start = GraphRun(graph, pointers)] { GraphRun(start).run(); };
}

}  // namespace fake_gpu

#endif
