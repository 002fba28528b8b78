#include "deploy/chain.h"

#include "layers/spatial.h"
#include "module/call.h"

#include <wick/tensor.h>

namespace wick::nn {
namespace {

using detail::Outline;
using wick::detail::PackedFilters;

/// Null unless there is a node, and it is of this kind.
template <class Operation>
const Operation* readerAs(const Outline::Node* node) {
  return node != nullptr ? std::get_if<Operation>(&node->operation) : nullptr;
}

bool foldsInto(const Outline::Normalization& n, const Outline::Filters& f) {
  const int64_t rank = f.window.size.rank();
  const auto fits = [&](const Tensor& x) {
    return x.defined() && x.sizes() == Shape{f.weight.size(0)} && x.dtype() == f.weight.dtype() && x.device().isCpu();
  };
  // A sequence of frames has its planes last, as a matrix of rows does.
  return n.imageRank == (rank == 1 ? 0 : rank) && (!f.bias.defined() || fits(f.bias)) && fits(n.mean) &&
         fits(n.variance) && (!n.weight.defined() || fits(n.weight)) && (!n.bias.defined() || fits(n.bias));
}

}  // namespace

Chain::Chain(const Module& root, const Outline& outline, int64_t first, std::set<int64_t>& takenSums)
    : root_(root), own_(std::get<Outline::Filters>(outline.nodes[first].operation)) {
  const auto onlyReader = [&](int64_t number) {
    const std::vector<int64_t>& readers = outline.nodes[number].readers;
    return readers.size() == 1 ? &outline.nodes[readers[0]] : nullptr;
  };
  const Outline::Node* next = &outline.nodes[first];
  const auto take = [&](Link link) {
    modules_[static_cast<size_t>(last_ = link)] = next->module;
    next = onlyReader(next - outline.nodes.data());
  };
  take(Link::Filters);
  if (const auto* n = readerAs<Outline::Normalization>(next); n != nullptr && foldsInto(*n, own_)) {
    normalization_ = *n;
    take(Link::Normalization);
  }
  if (readerAs<Outline::Tuple>(next) != nullptr && next->sources.size() == 2) {
    const Outline::Node* sum = onlyReader(next - outline.nodes.data());
    if (readerAs<Outline::Sum>(sum) == nullptr || !takenSums.insert(sum - outline.nodes.data()).second) return;
    next = sum;
    take(Link::Sum);
  }
  if (const auto* clamp = readerAs<Outline::Clamp>(next)) {
    clamp_ = *clamp;
    take(Link::Clamp);
  }
}

std::shared_ptr<const PackedFilters> Chain::makeFilters(std::shared_ptr<const PackedFilters> shared) {
  if (shared != nullptr) return filters_ = std::move(shared);
  PackedFilters::Definition d{.weight = own_.weight, .bias = own_.bias, .window = own_.window, .groups = own_.groups};
  if (const auto& n = normalization_) {
    const auto precise = [](const Tensor& x) { return x.to(DType::Float64); };
    Tensor scale = 1.0 / sqrt(precise(n->variance) + n->eps);
    if (n->weight.defined()) scale = scale * precise(n->weight);
    Tensor bias = (d.bias.defined() ? precise(d.bias) - precise(n->mean) : -precise(n->mean)) * scale;
    if (n->bias.defined()) bias = bias + precise(n->bias);
    d.scale = scale.to(d.weight.dtype());
    d.bias = bias.to(d.weight.dtype());
  }
  if (clamp_) std::tie(d.low, d.high) = std::pair(clamp_->low, clamp_->high);
  return filters_ = std::make_shared<PackedFilters>(d);
}

bool Chain::mayDefer() const {
  // A user's layer may call a container's children by itself.
  const Call* call = Call::innermost();
  while (call != nullptr && &call->module != &root_) call = call->caller;
  return call != nullptr && PassObserver::first() == nullptr;
}

Tensor Chain::start(const Tensor& input) {
  if (result_.defined()) input_ = result_ = addend_ = Tensor();  // left by a pass that failed
  if (coreOf(*moduleOf(Link::Filters)).substituted || (last_ != Link::Filters && !mayDefer())) return {};
  if (normalization_ &&
      (coreOf(*moduleOf(Link::Normalization)).substituted || input.dim() > 2 + normalization_->imageRank))
    return {};
  const int64_t rank = own_.window.size.rank();
  const Tensor room = filters_->roomFor(rank > 0 ? batched(input, rank) : input);
  if (!room.defined()) return {};
  input_ = input;
  result_ = rank > 0 ? batchedLike(room, input) : room;
  return finishAt(Link::Filters);
}

Tensor Chain::pass(Link link, const Tensor& input) { return result_.sharesStorage(input) ? finishAt(link) : Tensor(); }

Tensor Chain::add(const Tensor& a, const Tensor& b) {
  if (!result_.sharesStorage(a) && !result_.sharesStorage(b)) return {};
  const Tensor& other = result_.sharesStorage(a) ? b : a;
  if (other.defined() && other.sizes() == result_.sizes() && other.dtype() == result_.dtype() &&
      other.device().isCpu()) {
    addend_ = other;
    return finishAt(Link::Sum);
  }
  // The sum broadcasts, or is a mistake. The layers so far catch up by their own code.
  Value y = moduleOf(Link::Filters)->updateOutput(std::exchange(input_, {}));
  if (normalization_) y = moduleOf(Link::Normalization)->updateOutput(y);
  std::exchange(result_, {}).copy(y);
  return {};
}

Tensor Chain::finishAt(Link link) {
  if (link != last_) return result_;
  const Tensor input = std::move(input_);
  const Tensor addend = std::move(addend_);
  Tensor result = std::move(result_);
  const int64_t rank = own_.window.size.rank();
  if (rank == 0 || (rank > 1 && input.dim() == rank + 2)) {
    filters_->apply(result, input, addend);
  } else {
    filters_->apply(batched(result, rank), batched(input, rank), addend.defined() ? batched(addend, rank) : addend);
  }
  return result;
}

}  // namespace wick::nn
