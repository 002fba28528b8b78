// What a layer can say about itself, through the virtual methods of Module. <wick/nn/module.h> includes this.
#pragma once

#include <wick/nn/saved_pass.h>

#include <limits>
#include <optional>

namespace wick::nn {

/// What a layer takes as its input. The defaults claim nothing.
struct InputForm {
  /// In `sizes`, those that are free.
  static constexpr int64_t kBatch = -1, kTime = -2, kAny = -3;

  /// What may come with a sequence. A container hands it on to each later layer that takes the same kind.
  enum class Side {
    None,
    Lengths,  ///< Table{x, lengths}, for x of (time, batch, size)
    Mask,     ///< Table{x, mask}, for x of (batch, time, size)
    Memory,   ///< Table{x, memory, ...}, for x of (batch, time, size)
  };

  Shape sizes = {};  ///< of the usual input, such as {kBatch, 784}
  Side side = Side::None;
  bool onlyTensor = false;  ///< it takes no table, so a container leads lengths or a mask around it
  bool indices = false;     ///< it takes integers
  bool anyShape = false;    ///< it gives whatever shape it gets, so the next layer's sizes are the network's
  bool movesSteps = false;  ///< it rearranges the first two dimensions, so lengths or a mask no longer apply
};

/// What a layer does with BFloat16 activations in mixed precision. Its parameters are Float32 in every case.
enum class BFloat16Use {
  None,      ///< it gets Float32, from its children too
  Accepted,  ///< it gets each tensor as it comes, BFloat16 or Float32
  Wanted,    ///< its Float32 inputs are rounded to BFloat16, since its products are faster for it
};

/// What a ReLU, or a layer such as ReLU6, clamps its input to.
struct ClampedRange {
  double low = 0;
  double high = std::numeric_limits<double>::infinity();
};

/// The work of the layers that follow a layer, which its container asks it to do in their place.
struct FusedEpilogue {
  enum class Kind {
    Clamp,        ///< clamp(y)
    AddAndClamp,  ///< clamp(y + addend)
    SumAndClamp,  ///< clamp(y[0] + y[1] + ...), for a layer that gives a table
  };

  Kind kind = Kind::Clamp;
  ClampedRange range = {};
  Tensor addend = {};
  /// A layer sets this if it returns its plain output after all, as it must if the addend has another shape.
  bool declined = false;
};

/// A layer that can apply a neighbouring ReLU itself, which saves passes over memory. `Module::reluFusion` offers it.
class WICK_EXPORT FusesReLU {
 public:
  /// Whether it takes over such work that follows it, or a ReLU that precedes it. A layer does only one of the two.
  virtual bool fusesNext(FusedEpilogue::Kind /*kind*/) const { return false; }
  virtual bool fusesPreviousReLU() const { return false; }
  /// In place of `updateOutput`, and of the backward pass that belongs to it.
  virtual Value forwardWithReLU(const Value& input, FusedEpilogue& epilogue) = 0;
  virtual Value backwardWithReLU(const Value& input, const Value& gradOutput, const Pass& pass,
                                 const ClampedRange& range) = 0;
  /// Hands over the addend's gradient, if the latest backward pass has left it. Otherwise the container computes it.
  virtual Tensor takeGradAddend() { return {}; }
  /// What `updateOutput` would have given in the latest fused pass, for `Module::output`. Undefined if that is lost.
  virtual Value unfusedOutput(const Value& /*input*/) const { return {}; }

 protected:
  ~FusesReLU() = default;
};

}  // namespace wick::nn
