// A graph of cuDNN's operations as plain data: the key under which its plan is cached, and all that is needed to make
// it.
#pragma once

#include "core/backend.h"

#include <vector>

namespace wick::gpu {

struct CudnnGraph {
  /// A place in `values`.
  using Id = int;
  static constexpr Id kNone = -1;

  enum class Type { Float32, BFloat16, Int32, Boolean };
  enum class Place {
    Argument,  ///< a tensor that is given when the plan runs, in the order of `values`
    Scratch,   ///< in device memory, for the run alone
    Constant,
    Virtual,  ///< never in memory
  };

  struct Value {
    Place place;
    Type type;
    Shape sizes;
    Shape strides;
    double constant = 0;
  };

  enum class Kind {
    Convolve,        ///< images, filters -> results
    ConvolveData,    ///< results, filters -> images
    ConvolveFilter,  ///< images, results -> filters
    Matmul,
    Reshape,  ///< the same elements under the output's sizes and strides
    SumTo,    ///< to the output's sizes
    MaxTo,
    Add,
    Subtract,
    Multiply,
    Divide,
    Exp,
    Log,
    Identity,
    RowIndex,
    ColumnIndex,
    AtLeast,
    Select,  ///< the first where the third is true, and otherwise the second
  };

  struct Operation {
    Kind kind;
    std::array<Id, 3> inputs;
    Id output;
  };

  /// Without strides it is row-major.
  Id add(Place place, Type type, const Shape& sizes, const Shape& strides = {});
  Id argument(const Tensor& x);
  Id constant(Type type, double value);
  /// Returns `output`.
  Id write(Id output, Kind kind, Id a, Id b = kNone, Id c = kNone);
  /// To a virtual value with the sizes of `a`.
  Id apply(Kind kind, Id a, Id b = kNone, Id c = kNone);

  std::vector<int64_t> key() const;

  std::vector<Value> values;
  std::vector<Operation> operations;
  // Of a convolution.
  Shape stride;
  Shape padding;
  Shape dilation;
};

/// Its arguments are the images, the filters and the results, all channels-last without gaps.
CudnnGraph convolutionGraph(WindowPass pass, const WindowGeometry& geometry, int64_t groups, DType dtype);

/// Attention in BFloat16. Only the sizes and strides of the tensors matter to a graph.
struct CudnnAttention {
  Tensor query, key, value, output;
  Tensor statistics;  ///< Float32 (batch, heads, time, 1): each row's log-sum-exp
  Tensor bias;        ///< (batch or 1, heads or 1, time, keys), or undefined
  double scale;
  bool causal;
  int64_t offset;
  // The pass is backward if `gradOutput` is defined.
  Tensor gradOutput = {}, gradQuery = {}, gradKey = {}, gradValue = {};

  /// The defined tensors, in the order that the graph takes them.
  std::vector<const Tensor*> arguments() const;
};

/// Unless it is `repeatable`, the backward pass sums the queries' gradient atomically.
CudnnGraph attentionGraph(const CudnnAttention& attention, bool repeatable);

}  // namespace wick::gpu
