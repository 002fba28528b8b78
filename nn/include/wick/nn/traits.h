// What a layer can say about itself, through the virtual methods of Module. <wick/nn/module.h> includes this.
#pragma once

#include <wick/nn/saved_pass.h>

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

/// A layer that can apply a neighbouring ReLU itself, which saves passes over memory. `Module::reluFusion` offers it.
class WICK_EXPORT FusesReLU {
 public:
  /// Whether it takes over a ReLU that follows it, or one that precedes it. At most one is true.
  virtual bool fusesNextReLU() const { return false; }
  virtual bool fusesPreviousReLU() const { return false; }
  /// In place of `updateOutput`, and of the backward pass that belongs to it.
  virtual Value forwardWithReLU(const Value& input) = 0;
  virtual Value backwardWithReLU(const Value& input, const Value& gradOutput, const Pass& pass) = 0;

 protected:
  ~FusesReLU() = default;
};

}  // namespace wick::nn
