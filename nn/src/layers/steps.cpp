#include "layers/steps.h"

#include "layers/affine.h"
#include "module/tree.h"

namespace wick::nn {
namespace {

Tensor stepNumbers(const Tensor& x) {
  return arange(static_cast<double>(x.size(0)), DType::Int64, x.device()).view({x.size(0), 1, 1});
}

}  // namespace

void detail::Memory::declare(Fields& f, size_t count) {
  static constexpr std::array kNames{"h", "cell", "part2", "part3", "part4", "part5", "part6", "part7"};
  f.option("remember", remember);
  for (size_t i = 0; i < count; ++i) f.state(kNames.at(i), parts[i]);
}

void detail::Memory::forget() { parts.fill({}); }

Value detail::Memory::copy() const {
  Table state;
  for (const Tensor& part : parts) {
    if (part.defined()) state.push_back(part.clone());
  }
  return state.empty() ? Value() : state;
}

void detail::Memory::set(const Module& owner, const Value& state, const Shape& sizes) {
  if (!state.defined()) return forget();
  const Table given = state.isTable() ? state.table() : Table{state};
  bool fits = given.size() == sizes.size();
  for (size_t i = 0; fits && i < given.size(); ++i) {
    fits = !given[i].isTable() && given[i].tensor().dim() == 2 && given[i].sizes() == Shape{given[0].size(0), sizes[i]};
  }
  if (!fits)
    fail(owner.label(), ": the state must be a table of (batch, size) with the sizes ", sizes, ", but it is ",
         shapeOf(state));
  const DistinctParameters parameters = distinctParameters(owner);
  const Tensor& model = parameters.empty() ? given[0].tensor() : parameters[0].value->tensor;
  for (size_t i = 0; i < given.size(); ++i)
    parts.at(i) = given[i].tensor().to(model.dtype()).to(model.device()).clone();
}

Steps::Steps(const Value& input, int64_t size) {
  if (input.isTable()) requireTableOf(input, 2, "a tensor, or Table{x, lengths}");
  x_ = input.isTable() ? input[0] : input;
  if (x_.dim() != 3 || (size > 0 && x_.size(2) != size))
    fail("the input must be (time, batch, ", size > 0 ? message(size) : "size", "), but its shape is ", x_.sizes());
  if (!input.isTable()) return;
  const Tensor& lengths = input[1].tensor();
  require(lengths.sizes() == Shape{x_.size(1)} && !isFloating(lengths.dtype()),
          "the lengths must be an integer for each sample of ", x_.sizes(), ", but they are ", lengths.dtype(), " ",
          lengths.sizes());
  try {
    // Picking checks the range without waiting for a GPU.
    lengths_ =
        indexSelect(arange(static_cast<double>(x_.size(0) + 1), DType::Int64, x_.device()), 0, lengths.to(x_.device()));
  } catch (const Error& error) {
    fail("each length must be from 0 to ", x_.size(0), ": ", error.what());
  }
}

Tensor Steps::lengthsFor(int64_t size) const {
  const Tensor lengths =
      lengths_.defined() ? lengths_ : full({x_.size(1)}, static_cast<double>(x_.size(0)), DType::Int64, x_.device());
  return lengths.unsqueeze(1).expand({1, x_.size(1), size});
}

Tensor Steps::masked(const Tensor& sequence) const {
  if (!lengths_.defined()) return sequence;
  return where(stepNumbers(x_) < lengthsFor(1), sequence, zeros({}, sequence.dtype(), sequence.device()));
}

Tensor Steps::reversed(const Tensor& sequence) const {
  const Tensor steps = stepNumbers(x_);
  const Tensor mirrored = lengthsFor(1) - 1 - steps;
  return gather(sequence, 0, where(mirrored >= 0, mirrored, steps).expand(sequence.sizes()));
}

Tensor Steps::lastOf(const Tensor& states) const {
  return lengths_.defined() ? gather(states, 0, lengthsFor(states.size(2)))[0] : states[-1].clone();
}

Value Steps::with(const Tensor& sequence) const {
  return lengths_.defined() ? Value(Table{sequence, lengths_}) : Value(sequence);
}

Value Steps::gradientOf(const Tensor& gradX) const {
  return lengths_.defined() ? Value(Table{gradX, zerosLike(lengths_)}) : Value(gradX);
}

void Steps::checkMemory(const detail::Memory& memory) const {
  if (!memory.parts[0].defined()) return;
  require(memory.parts[0].size(0) == x_.size(1), "the remembered state is for a batch of ", memory.parts[0].size(0),
          ", but the input's shape is ", x_.sizes(), ". Call forget() before another batch size.");
}

Value forwardGated(kernels::Recurrence kind, const Value& input, const kernels::RecurrentWeights& weights,
                   detail::Memory& memory, kernels::RecurrentSteps& saved) {
  const Steps steps(input, weights.input.size(1));
  const Tensor& x = steps.x();
  requireLike(x, weights.input);
  steps.checkMemory(memory);
  saved = {};
  saved = kernels::recur(kind, steps.masked(x), weights, memory.parts[0], memory.parts[1]);
  memory.parts[0] = memory.remember ? steps.lastOf(saved.h) : Tensor();
  memory.parts[1] = memory.remember && kind != kernels::Recurrence::GRU ? steps.lastOf(saved.cell) : Tensor();
  return steps.masked(saved.h.narrow(0, 1, x.size(0)));
}

Value backwardGated(kernels::Recurrence kind, const Value& input, const Value& gradOutput,
                    const kernels::RecurrentWeights& weights, const kernels::RecurrentWeights& gradients,
                    const kernels::RecurrentSteps& saved, const Pass& pass) {
  requireSaved(saved.gates.defined());
  const Steps steps(input);
  const kernels::RecurrentGradients g =
      kernels::recurBackward(kind, steps.masked(gradOutput), {}, saved, weights.recurrent);
  if (pass.gradParameters) addRecurrentGradients(gradients, g, steps.masked(steps.x()), saved, pass.scale);
  return pass.gradInput ? steps.gradientOf(matmul(g.ofInputProjections, weights.input)) : Value();
}

// One product for all steps: time and batch together are its depth.
void addRecurrentGradients(const kernels::RecurrentWeights& to, const kernels::RecurrentGradients& from,
                           const Tensor& x, const kernels::RecurrentSteps& saved, double scale) {
  addLinearGradients(to.recurrent, {}, saved.h.narrow(0, 0, x.size(0)), from.ofStateProjections, scale);
  addLinearGradients(to.input, {}, x.contiguous(), from.ofInputProjections, scale);
  const Tensor total = sum(from.ofInputProjections, {0, 1});
  to.bias.add(total, scale);
  if (!to.recurrentBias.defined()) return;
  to.recurrentBias.add(
      from.ofStateProjections.isSetTo(from.ofInputProjections) ? total : sum(from.ofStateProjections, {0, 1}), scale);
}

void declareSteps(Fields& f, kernels::RecurrentSteps& saved) {
  f.scratch("allH", saved.h);
  f.scratch("allCells", saved.cell);
  f.scratch("gates", saved.gates);
}

}  // namespace wick::nn
