#include "layers/attention_input.h"

#include "layers/lengths.h"
#include "module/checks.h"

namespace wick::nn {

AttentionInput::AttentionInput(const Value& input, const Shape& sizes, const Tensor& parameter)
    : oneSequence(!input.isTable() || input.size() == 2) {
  if (input.isTable() && (input.size() < 2 || input.size() > 4))
    fail("the input must be x, Table{x, mask} or Table{query, key, value} with or without a mask, but it is ",
         shapeOf(input));
  query = input.isTable() ? input[0] : input;
  key = oneSequence ? query : input[1].tensor();
  value = oneSequence ? query : input[2].tensor();
  if (query.dim() != 3 || query.size(2) != sizes[0] || key.dim() != 3 ||
      key.sizes() != Shape{query.size(0), key.size(1), sizes[1]} ||
      value.sizes() != Shape{query.size(0), key.size(1), sizes[2]}) {
    const bool alike = sizes[1] == sizes[0] && sizes[2] == sizes[0];
    fail("each sequence must be (batch, time, ",
         alike ? message(sizes[0], ")") : message("size) with the sizes ", sizes),
         ", with as many values as keys, but the input is ", shapeOf(input));
  }
  for (const Tensor* x : {&query, &key, &value}) requireLike(*x, parameter);
  if (!input.isTable() || input.size() == 3) return;
  hasMasks_ = true;
  masks_ = input[input.size() - 1];
  forEachTensor(masks_, [&](const Tensor& given) { takeMask(given); });
}

void AttentionInput::takeMask(const Tensor& given) {
  if (!given.defined()) return;
  Tensor& place = given.dim() == 4 ? mask : padding;
  if (place.defined()) fail("there may be one padding mask and one general mask, but the masks are ", shapeOf(masks_));
  if (given.dim() == 4) {
    mask = isFloating(given.dtype()) ? widened(given) : given.to(key.device());
  } else if (given.dim() == 1) {
    padding = arange(static_cast<double>(key.size(1)), DType::Int64, key.device()) >=
              checkedLengths(given, key, /*timeDim*/ 1).unsqueeze(1);
  } else {
    // PyTorch tells (time, keys) from (batch, keys) by the argument's name. Here it would be a guess.
    require(given.sizes() == withoutLast(key) && !isFloating(given.dtype()),
            "the padding mask must be integers of shape ", withoutLast(key), ", but it is ", given.dtype(), " ",
            given.sizes(), ". Any other mask needs rank 4, such as (1, 1, time, keys).");
    padding = given.to(key.device());
  }
}

Value AttentionInput::gradientOf(const Tensors& gradSequences, const Tensor& gradMask) const {
  if (oneSequence && !hasMasks_) return gradSequences[0];
  Table gradient;
  for (const Tensor& x : gradSequences) gradient.push_back(x);
  if (!hasMasks_) return gradient;
  gradient.push_back(mapTensors(masks_, [&](const Tensor& x) {
    return !x.defined() ? x : isFloating(x.dtype()) ? gradMask : zerosLike(x);
  }));
  return gradient;
}

}  // namespace wick::nn
