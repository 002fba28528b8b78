#include "libraries/cudnn_graph.h"

#include "core/layout.h"

#include <cmath>

namespace wick::gpu {
namespace {

using Id = CudnnGraph::Id;
using Kind = CudnnGraph::Kind;
using Place = CudnnGraph::Place;
using Type = CudnnGraph::Type;

Type graphTypeOf(DType dtype) { return dtype == DType::BFloat16 ? Type::BFloat16 : Type::Float32; }

/// cuDNN tells the layout from the strides, so even a dimension of size 1 must have the stride of its place.
Id addChannelsLast(CudnnGraph& graph, DType dtype, const Shape& sizes) {
  Shape strides = sizes;
  strides[1] = 1;
  int64_t stride = sizes[1];
  for (int64_t d = sizes.rank() - 1; d >= 2; stride *= sizes[d--]) strides[d] = stride;
  strides[0] = stride;
  return graph.add(Place::Argument, graphTypeOf(dtype), sizes, strides);
}

Shape withLastTwoSwapped(Shape shape) {
  std::swap(shape[2], shape[3]);
  return shape;
}

/// cuDNN recognises its fused attention by a pattern of plain operations, so their order and types are not free.
class AttentionPattern {
 public:
  AttentionPattern(CudnnGraph& graph, const CudnnAttention& a)
      : g_(graph),
        a_(a),
        scoreSizes_{a.query.size(0), a.query.size(1), a.query.size(2), a.key.size(2)},
        query_(g_.argument(a.query)),
        keyT_(g_.argument(a.key.transpose(2, 3))),
        value_(g_.argument(a.gradOutput.defined() ? a.value.transpose(2, 3) : a.value)),
        output_(g_.argument(a.output)),
        statistics_(g_.argument(a.statistics)),
        bias_(a.bias.defined() ? g_.argument(a.bias) : CudnnGraph::kNone),
        scale_(g_.constant(Type::Float32, a.scale)) {}

  void forward() {
    const Id masked = causallyMasked(scores());
    const Id largest = g_.write(temporary(a_.statistics.sizes()), Kind::MaxTo, masked);
    const Id powers = g_.apply(Kind::Exp, g_.apply(Kind::Subtract, masked, largest));
    const Id total = g_.write(temporary(a_.statistics.sizes()), Kind::SumTo, powers);
    g_.write(statistics_, Kind::Add, largest, g_.apply(Kind::Log, total));
    g_.write(output_, Kind::Matmul, g_.write(temporary(scoreSizes_, Type::BFloat16), Kind::Divide, powers, total),
             value_);
  }

  void backward(bool repeatable) {
    const Id gradOutput = g_.argument(a_.gradOutput);
    const Id gradQuery = g_.argument(a_.gradQuery);
    const Id gradKey = g_.argument(a_.gradKey);
    const Id gradValue = g_.argument(a_.gradValue);

    // The mean of the weights' gradients. Dropout's share would take the place of the 1.
    const Id products = g_.write(temporary(a_.query.sizes()), Kind::Multiply, gradOutput, output_);
    const Id sums = g_.write(temporary(a_.statistics.sizes()), Kind::SumTo, products);
    const Id one = g_.constant(Type::Float32, 1);
    const Id mean = g_.write(g_.add(Place::Scratch, Type::Float32, a_.statistics.sizes()), Kind::Multiply, sums, one);

    const Id weights = g_.apply(Kind::Exp, causallyMasked(g_.apply(Kind::Subtract, scores(), statistics_)));
    multiplyForKeyHeads(gradValue, weights, gradOutput);
    const Id gradWeights = g_.write(temporary(scoreSizes_), Kind::Matmul, gradOutput, value_);
    const Id gradScores = g_.apply(
        Kind::Multiply, g_.apply(Kind::Multiply, g_.apply(Kind::Subtract, gradWeights, mean), weights), scale_);
    multiplyForKeyHeads(gradKey, gradScores, query_);

    const Id key = transposed(keyT_, Type::Float32);
    const Id sum = repeatable ? gradQuery : g_.add(Place::Scratch, Type::Float32, a_.query.sizes());
    g_.write(sum, Kind::Matmul, gradScores, key);
    if (!repeatable) g_.write(gradQuery, Kind::Identity, sum);
  }

 private:
  Id temporary(const Shape& sizes, Type type = Type::Float32) { return g_.add(Place::Virtual, type, sizes); }

  Id transposed(Id x, Type type) {
    const CudnnGraph::Value from = g_.values[x];
    return g_.write(g_.add(Place::Virtual, type, withLastTwoSwapped(from.sizes), withLastTwoSwapped(from.strides)),
                    Kind::Reshape, x);
  }

  Id scores() {
    const Id scaled = g_.apply(Kind::Multiply, g_.write(temporary(scoreSizes_), Kind::Matmul, query_, keyT_), scale_);
    return bias_ == CudnnGraph::kNone ? scaled : g_.apply(Kind::Add, scaled, bias_);
  }

  Id causallyMasked(Id x) {
    if (!a_.causal) return x;
    Id row = g_.write(temporary(scoreSizes_, Type::Int32), Kind::RowIndex, x);
    const Id column = g_.write(temporary(scoreSizes_, Type::Int32), Kind::ColumnIndex, x);
    if (a_.offset > 0) {
      const Id offset = g_.constant(Type::Int32, static_cast<double>(a_.offset));
      row = g_.write(temporary(scoreSizes_, Type::Int32), Kind::Add, row, offset);
    }
    const Id seen = g_.write(temporary(scoreSizes_, Type::Boolean), Kind::AtLeast, row, column);
    return g_.apply(Kind::Select, x, g_.constant(Type::Float32, -HUGE_VAL), seen);
  }

  /// to = xᵀ · y, summed over the heads that share a key head.
  void multiplyForKeyHeads(Id to, Id x, Id y) {
    Shape sizes = a_.key.sizes();
    sizes[1] = a_.query.size(1);
    const Id left = transposed(x, Type::BFloat16);
    const Id product = g_.write(sizes == a_.key.sizes() ? to : temporary(sizes, Type::BFloat16), Kind::Matmul, left, y);
    if (product != to) g_.write(to, Kind::SumTo, product);
  }

  CudnnGraph& g_;
  const CudnnAttention& a_;
  Shape scoreSizes_;
  Id query_;
  Id keyT_;
  Id value_;  ///< transposed in the backward pass
  Id output_;
  Id statistics_;
  Id bias_;
  Id scale_;
};

}  // namespace

Id CudnnGraph::add(Place place, Type type, const Shape& sizes, const Shape& strides) {
  values.push_back({place, type, sizes, strides.empty() ? rowMajorStrides(sizes) : strides});
  return static_cast<Id>(values.size()) - 1;
}

Id CudnnGraph::argument(const Tensor& x) {
  return add(Place::Argument, graphTypeOf(x.dtype()), x.sizes(), x.strides());
}

Id CudnnGraph::constant(Type type, double value) {
  const Id id = add(Place::Constant, type, {1, 1, 1, 1});
  values.back().constant = value;
  return id;
}

Id CudnnGraph::write(Id output, Kind kind, Id a, Id b, Id c) {
  operations.push_back({kind, {a, b, c}, output});
  return output;
}

Id CudnnGraph::apply(Kind kind, Id a, Id b, Id c) {
  const Shape sizes = values[a].sizes;
  return write(add(Place::Virtual, Type::Float32, sizes), kind, a, b, c);
}

std::vector<int64_t> CudnnGraph::key() const {
  std::vector<int64_t> key{std::ssize(values), stride.rank()};
  const auto append = [&](const Shape& shape) { key.insert(key.end(), shape.begin(), shape.end()); };
  for (const Shape* shape : {&stride, &padding, &dilation}) append(*shape);
  for (const Value& x : values) {
    append({static_cast<int64_t>(x.place), static_cast<int64_t>(x.type), bitCast<int64_t>(x.constant), x.sizes.rank()});
    append(x.sizes);
    append(x.strides);
  }
  for (const Operation& o : operations)
    append({static_cast<int64_t>(o.kind), o.inputs[0], o.inputs[1], o.inputs[2], o.output});
  return key;
}

CudnnGraph convolutionGraph(WindowPass pass, const WindowGeometry& g, int64_t groups, DType dtype) {
  CudnnGraph graph;
  // cuDNN infers the groups from the planes, and has no images of one dimension.
  Shape imageSizes{g.batch, g.inPlanes};
  Shape filterSizes{g.outPlanes, g.inPlanes / groups};
  Shape resultSizes{g.batch, g.outPlanes};
  for (int d = g.rank == 3 ? 0 : 1; d < WindowGeometry::kRank; ++d) {
    imageSizes.push_back(g.image[d]);
    filterSizes.push_back(g.size[d]);
    resultSizes.push_back(g.places[d]);
    graph.stride.push_back(g.stride[d]);
    graph.padding.push_back(g.padding[d]);
    graph.dilation.push_back(g.dilation[d]);
  }
  const Id images = addChannelsLast(graph, dtype, imageSizes);
  const Id filters = addChannelsLast(graph, dtype, filterSizes);
  const Id results = addChannelsLast(graph, dtype, resultSizes);
  switch (pass) {
    case WindowPass::Forward: graph.write(results, Kind::Convolve, images, filters); break;
    case WindowPass::BackwardData: graph.write(images, Kind::ConvolveData, results, filters); break;
    case WindowPass::BackwardFilter: graph.write(filters, Kind::ConvolveFilter, images, results); break;
  }
  return graph;
}

std::vector<const Tensor*> CudnnAttention::arguments() const {
  std::vector all{&query, &key, &value, &output, &statistics, &bias, &gradOutput, &gradQuery, &gradKey, &gradValue};
  std::erase_if(all, [](const Tensor* x) { return !x->defined(); });
  return all;
}

CudnnGraph attentionGraph(const CudnnAttention& attention, bool repeatable) {
  CudnnGraph graph;
  AttentionPattern pattern(graph, attention);
  attention.gradOutput.defined() ? pattern.backward(repeatable) : pattern.forward();
  return graph;
}

}  // namespace wick::gpu
