#include "layers/steps.h"

#include "layers/lengths.h"
#include "module/tree.h"

namespace wick::nn {
namespace {

Tensor stepNumbers(const Tensor& x) {
  return arange(static_cast<double>(x.size(0)), DType::Int64, x.device()).view({x.size(0), 1, 1});
}

/// The parts of a state as (count, batch, size), which a single layer's may leave out. A negative `batch` allows any.
Tensors partsOfState(const Value& state, const Shape& sizes, int64_t count, int64_t batch) {
  Tensors parts;
  bool fits = state.size() == sizes.size();
  for (size_t i = 0; fits && i < state.size(); ++i) {
    fits = !state[i].isTable() && state[i].tensor().dim() >= 2;
    if (!fits) break;
    parts.push_back(state[i].tensor().dim() == 2 ? state[i].tensor().unsqueeze(0) : state[i].tensor());
    fits = parts[i].sizes() == Shape{count, batch < 0 ? parts[0].size(1) : batch, sizes[static_cast<int64_t>(i)]};
  }
  if (fits) return parts;
  fail("the state must be a table of (", count > 1 ? message(count, ", ") : "", batch < 0 ? "batch" : message(batch),
       ", size) with the sizes ", sizes, ", but it is ", shapeOf(state));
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

void detail::Memory::set(const Module& owner, const Value& state, const Shape& sizes) try {
  if (!state.defined()) return forget();
  const Tensors given = partsOfState(state.isTable() ? state : Value(Table{state}), sizes, stacked, -1);
  const DistinctParameters parameters = distinctParameters(owner);
  const Tensor& model = parameters.empty() ? given[0] : parameters[0].value->tensor;
  for (size_t i = 0; i < given.size(); ++i)
    parts.at(i) = given[i].squeeze(0).to(model.dtype()).to(model.device()).clone();
} catch (const Error& error) {
  fail(owner.label(), ": ", error.what());
}

Steps::Steps(const Value& input, int64_t size, Extras extras) {
  const size_t entries = input.isTable() ? input.size() : 0;
  const bool withLengths = entries > 1 && !input[1].isTable();
  size_t used = withLengths ? 2 : 1;
  if (extras != Extras::None && used < entries && input[used].isTable()) state_ = input[used++];
  while (extras == Extras::StateAndSideInputs && state_.isTable() && used < entries)
    sideInputs_.push_back(input[used++]);
  const bool stateForLengths = extras != Extras::None && withLengths && input[1].tensor().dim() > 1;
  if (input.isTable() && (entries < 2 || used < entries || stateForLengths)) {
    fail("the input must be a tensor, or Table{x, lengths}",
         extras == Extras::None ? ""
                                : ", or either with a table of the first state after it, as in Table{x, Table{h, c}}",
         extras == Extras::StateAndSideInputs ? ", which may be empty and comes before any side inputs" : "",
         ", but it is ", shapeOf(input));
  }
  x_ = input.isTable() ? input[0] : input;
  if (x_.dim() != 3 || (size > 0 && x_.size(2) != size))
    fail("the input must be (time, batch, ", size > 0 ? message(size) : "size", "), but its shape is ", x_.sizes());
  if (withLengths) lengths_ = checkedLengths(input[1], x_, /*timeDim*/ 0);
}

Tensors Steps::firstState(const detail::Memory& memory, const Shape& sizes, int64_t count) const {
  Tensors parts;
  if (givesState()) {
    parts = partsOfState(state_, sizes, count, x_.size(1));
    for (const Tensor& part : parts) {
      require(part.dtype() == x_.dtype() && part.device() == x_.device(), "the first state is ", part.dtype(), " on ",
              part.device(), ", but x is ", x_.dtype(), " on ", x_.device());
    }
  } else if (memory.parts[0].defined()) {
    require(memory.parts[0].size(-2) == x_.size(1), "the remembered state is for a batch of ", memory.parts[0].size(-2),
            ", but the input's shape is ", x_.sizes(), ". Call forget() before another batch size.");
    Table held;
    for (size_t i = 0; i < sizes.size(); ++i) held.push_back(memory.parts.at(i));
    parts = partsOfState(held, sizes, count, x_.size(1));
  }
  return parts;
}

Tensor Steps::lengthsFor(int64_t size) const {
  const Tensor lengths =
      lengths_.defined() ? lengths_ : full({x_.size(1)}, static_cast<double>(x_.size(0)), DType::Int64, x_.device());
  return lengths.unsqueeze(1).expand({1, x_.size(1), size});
}

Tensor Steps::masked(const Tensor& sequence, const Tensor& filler) const {
  if (!lengths_.defined()) return sequence;
  return where(stepNumbers(x_) < lengthsFor(1), sequence,
               filler.defined() ? filler : zeros({}, sequence.dtype(), sequence.device()));
}

Tensor Steps::reversed(const Tensor& sequence) const {
  const Tensor steps = stepNumbers(x_);
  const Tensor mirrored = lengthsFor(1) - 1 - steps;
  return gather(sequence, 0, where(mirrored >= 0, mirrored, steps).expand(sequence.sizes()));
}

Tensor Steps::lastOf(const Tensor& states) const {
  return lengths_.defined() ? gather(states, 0, lengthsFor(states.size(2)))[0] : states[-1].clone();
}

Tensor Steps::lastOfBackward(const Tensor& gradient) const {
  Tensor all = zeros({x_.size(0) + 1, x_.size(1), gradient.size(1)}, gradient.dtype(), gradient.device());
  scatterAdd(all, 0, lengthsFor(gradient.size(1)), gradient.unsqueeze(0));
  return all;
}

Value Steps::with(const Tensor& sequence) const {
  return lengths_.defined() ? Value(Table{sequence, lengths_}) : Value(sequence);
}

Value Steps::gradientOf(const Tensor& gradX, const Tensors& gradState, const Table& gradSideInputs) const {
  if (!lengths_.defined() && !state_.isTable()) return gradX;
  Table gradient{gradX};
  if (lengths_.defined()) gradient.push_back(zerosLike(lengths_));
  if (!state_.isTable()) return gradient;
  Table parts;
  for (size_t i = 0; i < state_.size(); ++i) parts.push_back(gradState.at(i).reshape(state_[i].sizes()));
  gradient.push_back(parts);
  for (const Value& entry : gradSideInputs) gradient.push_back(entry);
  return gradient;
}

Value endSequence(const Tensor& y, const Tensors& lastState, detail::Memory& memory, bool returnState) {
  memory.forget();
  for (size_t i = 0; memory.remember && i < lastState.size(); ++i) memory.parts.at(i) = lastState[i].squeeze(0);
  if (!returnState) return y;
  Table state;
  for (const Tensor& part : lastState) state.push_back(memory.remember ? part.clone() : part);
  return Table{y, state};
}

}  // namespace wick::nn
