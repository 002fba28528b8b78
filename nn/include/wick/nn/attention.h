// Attention over (batch, time, size), with PyTorch's parameters and initialisation. A query that sees no key attends to
// zeros. A mask is one of these, or a table of a padding mask or lengths and a general mask:
//
//   lengths        integers (batch): the number of keys that each sample has
//   padding mask   integers (batch, keys), which are not 0 for the keys to hide
//   general mask   of rank 4, broadcast to (batch, nHeads, time, keys). Integers hide where they are not 0. Floats are
//                  added to the scores, and get a gradient.
#pragma once

#include <wick/nn/activations.h>
#include <wick/nn/dropout.h>
#include <wick/nn/linear.h>
#include <wick/nn/normalization.h>

#include <optional>

namespace wick::nn {

namespace detail {

/// What attention remembers. Not for use outside wick.
struct WICK_EXPORT KeyValueCache {
  KeyValueCache() = default;
  /// A copy has its own keys and values, since steps are appended in place.
  KeyValueCache(const KeyValueCache& other);
  KeyValueCache(KeyValueCache&& other) noexcept = default;
  KeyValueCache& operator=(const KeyValueCache& other) { return *this = KeyValueCache(other); }
  KeyValueCache& operator=(KeyValueCache&& other) noexcept = default;
  ~KeyValueCache() = default;

  Tensor keys, values;            ///< (batch, nKeyHeads, steps, headSize), perhaps with room behind each head's steps
  Tensor padding;                 ///< (batch, steps), or undefined if none is hidden
  Tensor keySource, valueSource;  ///< in attention to another sequence, what they are projections of
};

}  // namespace detail

/// The input is x, which attends to itself, or Table{query, key, value}. With a mask it is Table{x, mask} or
/// Table{query, key, value, mask}.
class WICK_EXPORT MultiheadAttention : public Layer<MultiheadAttention, JointBackward> {
 public:
  struct Options {
    double dropout = 0;   ///< of the attention weights
    bool causal = false;  ///< query t sees the keys up to t, and all that are remembered
    bool bias = true;
    int64_t nKeyHeads = 0;  ///< of keys and values; it divides nHeads, and 0 means nHeads
    /// With a base such as 10000, features i and i + headSize / 2 of each query and key at position t are turned by the
    /// angle t / base^(2i / headSize).
    double rotaryBase = 0;
    bool separate = false;  ///< a weight for each projection, in place of `in_proj_weight`
    int64_t keySize = 0;    ///< of the keys that are given; 0 means size, and any other implies `separate`
    int64_t valueSize = 0;  ///< likewise
  };

  MultiheadAttention(int64_t size, int64_t nHeads, const Options& options);
  MultiheadAttention(int64_t size, int64_t nHeads, double dropout = 0, bool causal = false, bool bias = true,
                     int64_t nKeyHeads = 0, double rotaryBase = 0, bool separate = false, int64_t keySize = 0,
                     int64_t valueSize = 0);

  void declare(Fields& f);
  void reset() override;
  std::string label() const override;
  Value updateOutput(const Value& input) override;
  InputForm inputForm() const override;
  BFloat16Use bfloat16Use() const override;
  /// Computes the weights of the latest `forward`, before dropout: (batch, nHeads, time, keys).
  Tensor attentionWeights() const;

  /// Keeps keys and values from call to call, so that each call goes on where the last one ended. Lengths and a padding
  /// mask then cover the new steps only. Gradients stop at that boundary.
  MultiheadAttention& remember(bool on = true) &;
  MultiheadAttention&& remember(bool on = true) && { return std::move(remember(on)); }
  bool remembers() const { return remember_; }
  /// Starts the next call at position 0.
  void forget() { cache_ = {}; }
  /// A copy of Table{keys, values}, each (batch, nKeyHeads, steps, headSize), with the padding mask after them if a
  /// call had one. It is undefined if no steps are remembered.
  Value state() const;
  /// Goes on from a copy of such a table.
  void setState(const Value& state);

  int64_t size, nHeads;
  double dropout;
  bool causal;
  int64_t nKeyHeads;
  double rotaryBase;
  int64_t keySize, valueSize;
  Tensor in_proj_weight, gradInProjWeight;  ///< the rows for queries, keys and values; undefined with `separate`
  Tensor q_proj_weight, gradQProjWeight, k_proj_weight, gradKProjWeight, v_proj_weight, gradVProjWeight;
  Tensor in_proj_bias, gradInProjBias;
  Linear out_proj;

 private:
  Value backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) override;

  bool remember_ = false;
  detail::KeyValueCache cache_;
  Value saved_;
};

namespace detail {

/// What a transformer's encoder and decoder layers have in common.
class WICK_EXPORT TransformerParts : public JointBackward {
 public:
  struct Options {
    double dropout = 0.1;
    std::string activation = "relu";  ///< or "gelu", "gelu_tanh" or "silu"
    bool normFirst = false;
    std::optional<bool> causal = {};  ///< by default a decoder's self-attention is causal, and an encoder's is not
    bool bias = true;                 ///< of all linear layers and norms
    double eps = 1e-5;                ///< of the norms
    bool rmsNorm = false;             ///< RMSNorm in place of LayerNorm
    bool gated = false;               ///< linear2(activation(linear1(x)) * linear3(x))
    int64_t nKeyHeads = 0;            ///< these three are MultiheadAttention's
    double rotaryBase = 0;            ///< for self-attention only
    bool separate = false;
  };

  std::string label() const override;
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Accepted); }

  std::string activation;
  bool normFirst;
  MultiheadAttention self_attn;
  Linear linear1, linear2;
  std::optional<Linear> linear3;  ///< with `gated`
  /// With `rmsNorm` these have no parameters, and the others take their places under their paths.
  LayerNorm norm1, norm2;
  std::optional<RMSNorm> rmsNorm1, rmsNorm2;
  Dropout dropout, dropout1, dropout2;  ///< after the activation, and after the layer's first and second part

 protected:
  TransformerParts(const char* layer, int64_t size, int64_t nHeads, int64_t hiddenSize, const Options& options,
                   bool causalByDefault);

  /// Returns whether to remember, which is the last option.
  bool declareShared(Fields& f);
  Value feedForward(const Value& x);
  Value feedForwardBackward(const Value& gradOutput, const Pass& pass);

 private:
  Module& activationLayer();

  ReLU relu_;
  GELU gelu_;
  std::optional<SiLU> silu_;
  Tensor activated_, gate_;
};

}  // namespace detail

/// Self-attention, then linear layers with an activation between them. Each part is added to its input, with a norm
/// after that or, with `normFirst`, before the part. The input is x or Table{x, mask}.
class WICK_EXPORT TransformerEncoderLayer : public Layer<TransformerEncoderLayer, detail::TransformerParts> {
 public:
  TransformerEncoderLayer(int64_t size, int64_t nHeads, int64_t hiddenSize, const Options& options);
  TransformerEncoderLayer(int64_t size, int64_t nHeads, int64_t hiddenSize = 2048, double dropout = 0.1,
                          std::string activation = "relu", bool normFirst = false, bool causal = false,
                          bool bias = true, double eps = 1e-5, bool rmsNorm = false, bool gated = false,
                          int64_t nKeyHeads = 0, double rotaryBase = 0, bool separate = false);

  void declare(Fields& f);
  Value updateOutput(const Value& input) override;
  InputForm inputForm() const override;

 private:
  Value backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) override;
};

}  // namespace wick::nn
