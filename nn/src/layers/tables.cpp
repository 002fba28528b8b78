#include "layers/later_options.h"
#include "module/checks.h"
#include "module/values.h"

#include <wick/nn/tables.h>
#include <wick/tensor.h>

namespace wick::nn {
namespace {

void requireBroadcastable(const Value& input, bool broadcast) {
  if (!broadcast) return requireAlikeTensors(input);
  if (!input.isTable() || input.size() == 0) fail("the input must be a table of tensors, but it is ", shapeOf(input));
  Shape sizes;
  for (const Value& entry : input.table()) {
    const Tensor& x = entry.tensor();
    require(dtypesAgree(x.dtype(), input[0].tensor().dtype()), "the tensors must have one dtype, but there are ",
            input[0].tensor().dtype(), " and ", x.dtype());
    try {
      sizes = broadcastShapes(sizes, x.sizes());
    } catch (const Error&) {
      fail("the tensors must broadcast to one shape, but the input is ", shapeOf(input));
    }
  }
}

void requireBroadcastablePair(const Value& input, bool broadcast) {
  requireTableOf(input, 2, "Table{a, b}");
  requireBroadcastable(input, broadcast);
  requireFloating(input[0]);
}

Tensor foldTable(const Value& input, bool broadcast, Tensor (*combine)(const Tensor&, const Tensor&)) {
  requireBroadcastable(input, broadcast);
  Tensor result = input[0];
  for (size_t i = 1; i < input.size(); ++i) result = combine(result, input[i]);
  return result;
}

/// Sums each gradient, which has the output's shape, over the dimensions along which its entry was broadcast.
Table summedToEntries(Table gradients, const Value& input) {
  for (size_t i = 0; i < input.size(); ++i) {
    if (gradients[i].sizes() != input[i].sizes()) gradients[i] = sumTo(gradients[i], input[i].sizes());
  }
  return gradients;
}

/// Gives each element's gradient to the first entry that has the output's value.
Table toWinners(const Value& input, const Tensor& output, const Tensor& gradOutput) {
  Table gradients;
  Tensor left = gradOutput;
  const Tensor zero = zeros({}, left.dtype(), left.device());
  for (const Value& entry : input.table()) {
    const Tensor wins = maximum(entry.tensor() == output, entry.tensor() != entry.tensor());
    gradients.push_back(where(wins, left, zero));
    left = where(wins, zero, left);
  }
  return summedToEntries(std::move(gradients), input);
}

/// The experts as one tensor, and the gater shaped to broadcast over it.
struct Mixture {
  Mixture(const Value& input, int64_t chosenDim) {
    requireTableOf(input, 2, "Table{gater, experts}");
    const Tensor& shares = input[0].tensor();
    requireFloating(shares);
    require(shares.dim() == 1 || shares.dim() == 2,
            "the gater must be (batch, experts) or (experts), but its shape is ", shares.sizes());
    dim = chosenDim < 0 || input[1].isTable() ? shares.dim() - 1 : chosenDim;
    experts = input[1].isTable() ? stackTable(input[1], dim) : input[1].tensor();
    if (dim < shares.dim() - 1 || dim >= experts.dim() || experts.size(dim) != shares.size(-1) ||
        (shares.dim() == 2 && experts.size(0) != shares.size(0))) {
      fail("the gater does not fit the experts along dimension ", dim, " in ", shapeOf(input));
    }
    Shape sizes;
    for (int64_t d = 0; d < experts.dim(); ++d)
      sizes.push_back(d == dim || (d == 0 && shares.dim() == 2) ? experts.size(d) : 1);
    gater = shares.view(sizes);
  }

  int64_t dim = 0;
  Tensor gater;
  Tensor experts;
};

}  // namespace

void detail::ElementwiseTable::declare(Fields& f) { LaterOptions(f, !isStock(*this))("broadcast", broadcast, true); }

std::string detail::ElementwiseTable::label() const { return labelWithout(*this, {"inplace=false", "broadcast=true"}); }

void CAddTable::declare(Fields& f) {
  LaterOptions(f, !isStock(*this))("inplace", false, false);  // the constructor's argument, which comes first
  ElementwiseTable::declare(f);
}

bool CAddTable::isPlainSum() const { return isStock(*this); }

Value CAddTable::updateOutput(const Value& input) { return foldTable(input, broadcast, wick::operator+); }

Value CAddTable::updateGradInput(const Value& input, const Value& gradOutput) {
  Table gradients;
  gradients.reserve(input.size());
  for (size_t i = 0; i < input.size(); ++i) gradients.push_back(gradOutput);
  return summedToEntries(std::move(gradients), input);
}

Value CSubTable::updateOutput(const Value& input) {
  requireBroadcastablePair(input, broadcast);
  return input[0].tensor() - input[1].tensor();
}

Value CSubTable::updateGradInput(const Value& input, const Value& gradOutput) {
  return summedToEntries({gradOutput, -gradOutput.tensor()}, input);
}

Value CMulTable::updateOutput(const Value& input) { return foldTable(input, broadcast, wick::operator*); }

// The product of those before each entry, times that of those after it. Dividing the whole would fail at a zero.
Value CMulTable::updateGradInput(const Value& input, const Value& gradOutput) {
  Table gradients{gradOutput};
  for (size_t i = 1; i < input.size(); ++i) gradients.push_back(gradients[i - 1].tensor() * input[i - 1].tensor());
  Tensor after;
  for (size_t i = input.size() - 1; i > 0; --i) {
    after = after.defined() ? after * input[i].tensor() : input[i].tensor();
    gradients[i - 1] = gradients[i - 1].tensor() * after;
  }
  return summedToEntries(std::move(gradients), input);
}

Value CDivTable::updateOutput(const Value& input) {
  requireBroadcastablePair(input, broadcast);
  return input[0].tensor() / input[1].tensor();
}

Value CDivTable::updateGradInput(const Value& input, const Value& gradOutput) {
  const Tensor gradA = gradOutput.tensor() / input[1].tensor();
  return summedToEntries({gradA, -gradA * input[0].tensor() / input[1].tensor()}, input);
}

Value CMaxTable::updateOutput(const Value& input) { return foldTable(input, broadcast, maximum); }
Value CMaxTable::updateGradInput(const Value& input, const Value& gradOutput) {
  return toWinners(input, foldTable(input, broadcast, maximum), gradOutput);
}

Value CMinTable::updateOutput(const Value& input) { return foldTable(input, broadcast, minimum); }
Value CMinTable::updateGradInput(const Value& input, const Value& gradOutput) {
  return toWinners(input, foldTable(input, broadcast, minimum), gradOutput);
}

MixtureTable::MixtureTable(int64_t dim) : dim(dim) {
  require(dim >= -1, "MixtureTable: dim counts from 0, but it is ", dim);
}

Value MixtureTable::updateOutput(const Value& input) {
  const Mixture m(input, dim);
  return sum(m.experts * m.gater, m.dim);
}

Value MixtureTable::updateGradInput(const Value& input, const Value& gradOutput) {
  const Mixture m(input, dim);
  const Tensor dy = gradOutput.tensor().unsqueeze(m.dim).expand(m.experts.sizes());
  const Tensor gradExperts = dy * m.gater;
  return Table{sumProductTo(m.experts, dy, m.gater.sizes()).view(input[0].sizes()),
               input[1].isTable() ? Value(slicesOf(gradExperts, m.dim)) : Value(gradExperts)};
}

}  // namespace wick::nn
