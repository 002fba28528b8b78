#include "data/collation.h"

#include <wick/detail/message.h>
#include <wick/tensor/factories.h>

#include <algorithm>
#include <cmath>

namespace wick::data {
namespace {

/// For the tensor at this place in a sample. It is null if that is only stacked.
const BatchPadding* paddingFor(const Tensor& x, size_t place, const std::vector<BatchPadding>& paddings) {
  if (paddings.empty() || !x.defined() || x.dim() == 0) return nullptr;
  return &paddings[std::min(place, paddings.size() - 1)];
}

int64_t paddedDim(const Tensor& x, const BatchPadding& padding) {
  require(padding.dim >= -x.dim() && padding.dim < x.dim(), "Loader: a sample of shape ", x.sizes(),
          " has no dimension ", padding.dim, " to pad");
  return padding.dim < 0 ? padding.dim + x.dim() : padding.dim;
}

bool fitsBeside(const Tensor& first, const Tensor& x, const BatchPadding* padding) {
  if (!first.defined() || !x.defined()) return first.defined() == x.defined();
  if (first.dtype() != x.dtype() || first.dim() != x.dim()) return false;
  Shape sizes = x.sizes();
  if (padding != nullptr) sizes[paddedDim(first, *padding)] = first.size(padding->dim);
  return sizes == first.sizes();
}

bool holdsExactly(DType dtype, double value) {
  if (isFloating(dtype)) return true;
  const double end = dtype == DType::UInt8 ? 0x1p8 : dtype == DType::Int32 ? 0x1p31 : 0x1p63;
  return value == std::trunc(value) && value >= (dtype == DType::UInt8 ? 0 : -end) && value < end;
}

std::string layoutOf(const nn::Value& sample) {
  if (!sample.isTable()) return sample.defined() ? message(sample.tensor().dtype(), " ", sample.sizes()) : "undefined";
  std::string text;
  for (const nn::Value& item : sample.table()) text += (text.empty() ? "" : ", ") + layoutOf(item);
  return "{" + text + "}";
}

/// A view with dimension `dim` first, and the others in their order.
Tensor withDimFirst(Tensor x, int64_t dim) {
  for (; dim > 0; --dim) x = x.transpose(dim, dim - 1);
  return x;
}

nn::Value paddedSamples(const nn::Tensors& samples, int64_t count, const BatchPadding& padding) {
  const Tensor& first = samples[0];
  const int64_t dim = paddedDim(first, padding);
  require(holdsExactly(first.dtype(), padding.value), "Loader: ", first.dtype(), " samples cannot be padded with ",
          padding.value);
  int64_t longest = first.size(dim);
  for (int64_t i = 1; i < count; ++i) longest = std::max(longest, samples[i].size(dim));

  const auto arranged = [&](const Tensor& x) { return padding.timeFirst ? withDimFirst(x, dim) : x; };
  const int64_t timeDim = padding.timeFirst ? 0 : dim;
  const int64_t batchDim = padding.timeFirst ? 1 : 0;
  Shape sizes = arranged(first).sizes();
  sizes[timeDim] = longest;
  sizes.insert(batchDim, count);
  Tensor batch = full(sizes, padding.value, first.dtype(), first.device());
  for (int64_t i = 0; i < count; ++i)
    batch.select(batchDim, i).narrow(timeDim, 0, samples[i].size(dim)).copy(arranged(samples[i]));

  if (padding.gives == Gives::Nothing) return batch;
  if (padding.gives == Gives::Lengths) {
    const Tensor lengths = empty({count}, DType::Int64);
    for (int64_t i = 0; i < count; ++i) lengths.data<int64_t>()[i] = samples[i].size(dim);
    return nn::Table{batch, lengths.to(first.device())};
  }
  const Tensor mask = ones({count, longest}, DType::UInt8);
  for (int64_t i = 0; i < count; ++i) mask[i].narrow(0, 0, samples[i].size(dim)).zero();
  return nn::Table{batch, mask.to(first.device())};
}

}  // namespace

void Collation::add(const nn::Value& sample, int64_t index) {
  if (added_ == 0) {
    first_ = sample;
    firstIndex_ = index;
    nn::forEachTensor(sample, [&](const Tensor& x) {
      const bool stacks = x.defined() && paddingFor(x, stacked_.size(), paddings_) == nullptr;
      Shape sizes = x.sizes();
      sizes.insert(0, size_);
      stacked_.push_back(stacks ? empty(sizes, x.dtype(), x.device()) : Tensor());
    });
    waiting_.resize(stacked_.size());
    require(paddings_.size() <= 1 || paddings_.size() == stacked_.size(), "Loader: ", option_, " has ",
            paddings_.size(), " entries, but the ", part_, " of sample ", index, " has ", stacked_.size(),
            " tensors. Give one entry for all, or one for each.");
  }
  size_t next = 0;
  const bool alike = nn::allPairs(first_, sample, [&](const Tensor& first, const Tensor& x) {
    const size_t place = next++;
    const BatchPadding* padding = paddingFor(first, place, paddings_);
    if (!fitsBeside(first, x, padding)) return false;
    if (padding != nullptr) waiting_[place].push_back(x.clone());
    if (stacked_[place].defined() && size_ > 0) stacked_[place][added_].copy(x);
    return true;
  });
  ++added_;
  if (alike) return;
  fail("Loader: the samples of a batch must be alike, but the ", part_, " of sample ", firstIndex_, " is ",
       layoutOf(first_), " and that of sample ", index, " is ", layoutOf(sample), ". ",
       paddings_.empty() ? message("Set ", option_, ", or crop them in a transform.")
                         : message(option_, " lets only the size of its dim differ."));
}

nn::Value Collation::join() const {
  size_t next = 0;
  return nn::mapTensors(first_, [&](const Tensor& first) -> nn::Value {
    const size_t place = next++;
    const BatchPadding* padding = paddingFor(first, place, paddings_);
    return padding != nullptr ? paddedSamples(waiting_[place], size_, *padding) : nn::Value(stacked_[place]);
  });
}

int64_t lengthOfSample(const nn::Value& sample, const std::vector<BatchPadding>& paddings) {
  int64_t length = -1;
  size_t place = 0;
  nn::forEachTensor(sample, [&](const Tensor& x) {
    const BatchPadding* padding = paddingFor(x, place++, paddings);
    if (length < 0 && x.defined() && x.dim() > 0) length = x.size(padding != nullptr ? paddedDim(x, *padding) : 0);
  });
  require(length >= 0, "its input is ", layoutOf(sample), ", which has no length to group by");
  return length;
}

}  // namespace wick::data
