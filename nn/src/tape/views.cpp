// Views and conversions of a Var.
#include "tape/operation.h"

#include <wick/tensor.h>

namespace wick {
namespace {

Var recordReshape(Tensor result, const Var& x) {
  return record(std::move(result), {&x}, Keep::Nothing, [](const Step& s) { return s.dy.reshape(s.sizes()); });
}

/// For a copy, and for repeats, over which the gradient is summed.
Var recordCopy(Tensor result, const Var& x) {
  return record(std::move(result), {&x}, Keep::Nothing, [](const Step& s) { return s.dy; });
}

/// One more than the last position in the storage that `x` shows.
int64_t reachInStorage(const Tensor& x) {
  int64_t last = x.storageOffset();
  for (int64_t d = 0; d < x.dim(); ++d) last += std::max<int64_t>(x.size(d) - 1, 0) * x.stride(d);
  return last + 1;
}

/// The position in the storage of each element, as a vector.
Tensor positionsInStorage(const Tensor& x) {
  return arange(static_cast<double>(reachInStorage(x)), DType::Int64, x.device())
      .asStrided(x.sizes(), x.strides(), x.storageOffset())
      .reshape({x.nElement()});
}

/// The result's gradient is added up at its places in the storage. Elements of x that have one place share what is
/// there.
Var gradientOfAsStrided(const Step& s) {
  const Tensor own = positionsInStorage(s.x().value());
  const Tensor none =
      zeros({std::max(reachInStorage(s.x().value()), reachInStorage(s.result))}, s.dy.dtype(), s.dy.device());
  const Var counts = indexAdd(Var(none), 0, own, ones(own.sizes(), none.dtype(), none.device()));
  const Var totals = indexAdd(Var(none), 0, positionsInStorage(s.result), s.dy.reshape({s.dy.nElement()}));
  return (indexSelect(totals, 0, own) / indexSelect(counts, 0, own)).reshape(s.sizes());
}

}  // namespace

Var Var::view(const Shape& sizes) const { return recordReshape(value().view(sizes), *this); }
Var Var::reshape(const Shape& sizes) const { return recordReshape(value().reshape(sizes), *this); }
Var Var::squeeze(int64_t dim) const { return recordReshape(value().squeeze(dim), *this); }
Var Var::unsqueeze(int64_t dim) const { return recordReshape(value().unsqueeze(dim), *this); }

Var Var::expand(const Shape& sizes) const { return recordCopy(value().expand(sizes), *this); }
Var Var::contiguous() const { return recordCopy(value().contiguous(), *this); }
Var Var::clone() const { return recordCopy(value().clone(), *this); }

Var Var::narrow(int64_t dim, int64_t start, int64_t length) const {
  Tensor slices = value().narrow(dim, start, length);
  return nn::detail::recordSlices(std::move(slices), *this, value_.wrapDim(dim), start);
}

Var Var::select(int64_t dim, int64_t index) const {
  Tensor slice = value().select(dim, index);
  return nn::detail::recordSlices(std::move(slice), *this, value_.wrapDim(dim), index < 0 ? index + size(dim) : index);
}

Var nn::detail::amongZeros(const Var& x, const Shape& sizes, int64_t dim, int64_t start) {
  Tensor whole = zeros(sizes, x.dtype(), x.device());
  whole.narrow(dim, start, x.size(dim)).copy(x.value());
  const auto rule = [](const Step& s) { return s.dy.narrow(s.k.dim, s.k.start, s.sizes()[s.k.dim]); };
  return record(std::move(whole), {&x}, Keep::Nothing, rule, {.dim = dim, .start = start});
}

Var Var::transpose(int64_t a, int64_t b) const {
  const auto rule = [](const Step& s) { return s.dy.transpose(s.k.shape[0], s.k.shape[1]); };
  return record(value().transpose(a, b), {this}, Keep::Nothing, rule, {.shape = {a, b}});
}

Var Var::t() const {
  return record(value().t(), {this}, Keep::Nothing, [](const Step& s) { return s.dy.t(); });
}

Var Var::permute(const Shape& dims) const {
  Tensor permuted = value().permute(dims);
  Shape inverse = dims;
  for (int64_t d = 0; d < dims.rank(); ++d) inverse[value_.wrapDim(dims[d])] = d;
  const auto rule = [](const Step& s) { return s.dy.permute(s.k.shape); };
  return record(std::move(permuted), {this}, Keep::Nothing, rule, {.shape = inverse});
}

Var Var::asStrided(const Shape& sizes, const Shape& strides, int64_t storageOffset) const {
  return record(value().asStrided(sizes, strides, storageOffset), {this}, Keep::Both, gradientOfAsStrided);
}

Var Var::to(DType dtype) const {
  if (dtype == this->dtype()) return *this;
  const auto rule = [](const Step& s) { return s.dy.to(s.k.dtype); };
  return record(value_.to(dtype), {this}, Keep::Nothing, rule, {.dtype = value_.dtype()});
}

Var Var::to(Device device) const {
  if (device == this->device()) return *this;
  const auto rule = [](const Step& s) { return s.dy.to(s.k.device); };
  return record(value_.to(device), {this}, Keep::Nothing, rule, {.device = value_.device()});
}

}  // namespace wick
