#include "reducer.h"

#include "agreement.h"

#include <wick/tensor/factories.h>
#include <wick/tensor/runtime.h>

#include <algorithm>

namespace wick::mpi {

bool Reducer::fitsPlan(const nn::Module& net) const {
  size_t next = 0;
  for (const nn::DistinctParameter& parameter : nn::distinctParameters(net)) {
    if (!parameter.trainable) continue;
    if (next == gradients_.size() || !gradients_[next++].isSetTo(parameter.gradient->tensor)) return false;
  }
  return ownMark_.defined() && next == gradients_.size() && nn::lastEditIn(net) == lastEdit_;
}

void Reducer::findUnits(const nn::Module& module, std::map<const nn::Binding*, std::vector<size_t>>& writers) {
  const size_t own = units_.size();
  units_.emplace_back();
  unitOf_[&nn::coreOf(module)] = own;
  for (const nn::Slot& slot : nn::slotsOf(module)) writers[slot.gradient.get()].push_back(own);
  nn::forEachChild(module, [&](nn::Module& child, const nn::Place&) { findUnits(child, writers); });
  units_[own].end = units_.size();
}

void Reducer::expectPasses(const nn::Module& module, int64_t count, size_t& next) {
  Unit& unit = units_[next++];
  unit = {unit.end, count};
  nn::forEachChild(module, [&](nn::Module& child, const nn::Place&) {
    expectPasses(child, count > 0 ? count * module.backwardPassesThrough(child) : 0, next);
  });
}

void Reducer::plan(const nn::Module& net) {
  const auto mark = static_cast<int64_t>(std::hash<std::string>()(outlineOf(net)));
  ownMark_ = {};
  gradients_.clear();
  buckets_.clear();
  unitOf_.clear();
  units_.clear();
  std::map<const nn::Binding*, std::vector<size_t>> writers;
  findUnits(net, writers);

  nn::DistinctParameters parameters = nn::distinctParameters(net);
  std::erase_if(parameters, [](const nn::DistinctParameter& parameter) { return !parameter.trainable; });
  for (const nn::DistinctParameter& parameter : parameters) gradients_.push_back(parameter.gradient->tensor);

  // The last layer's gradients are ready first. One that fills a bucket goes by itself, and so is not copied.
  int64_t filled = 0;
  for (auto parameter = parameters.rbegin(); parameter != parameters.rend(); ++parameter) {
    const Tensor whole = parameter->gradient->tensor.view({parameter->gradient->tensor.nElement()});
    for (int64_t done = 0; done < whole.size(0); done += Channel::kMostElements) {
      const Tensor part = whole.narrow(0, done, std::min(Channel::kMostElements, whole.size(0) - done));
      if (buckets_.empty() || buckets_.back().pieces[0].gradient.dtype() != part.dtype() ||
          std::max(filled, part.size(0)) * static_cast<int64_t>(elementSize(part.dtype())) >= options_.bucketBytes ||
          filled + part.size(0) > Channel::kMostElements) {
        buckets_.emplace_back();
        filled = 0;
      }
      Bucket& bucket = buckets_.back();
      bucket.pieces.push_back({part, std::exchange(filled, filled + part.size(0))});
      bucket.writers.insert(bucket.writers.end(), writers[parameter->gradient].begin(),
                            writers[parameter->gradient].end());
    }
  }
  for (Bucket& bucket : buckets_) {
    const auto& [last, start] = bucket.pieces.back();
    bucket.packed = bucket.pieces.size() == 1 ? last : empty({start + last.size(0)}, last.dtype(), last.device());
    bucket.sent = options_.cudaAware ? bucket.packed : bucket.packed.to(Device::cpu());
    bucket.received = emptyLike(bucket.sent);
  }
  lastEdit_ = nn::lastEditIn(net);
  ownMark_ = fromData({mark, ~mark}, {2});
  largestMark_ = emptyLike(ownMark_);
}

void Reducer::begin(const nn::Module& net) {
  underWay_ = true;
  if (!fitsPlan(net)) plan(net);
  size_t next = 0;
  expectPasses(net, 1, next);
  sent_ = 0;
  // A rank that has frozen a layer by itself has other buckets, which must not meet these.
  comparing_ = channel_.startReduce(ownMark_, largestMark_, MPI_MAX);
}

bool Reducer::ranksAgree() const { return largestMark_.data<int64_t>()[0] == ~largestMark_.data<int64_t>()[1]; }

void Reducer::sendNext() {
  Bucket& bucket = buckets_[sent_++];
  if (bucket.pieces.size() > 1) {
    for (const auto& [gradient, start] : bucket.pieces) bucket.packed.narrow(0, start, gradient.size(0)).copy(gradient);
  }
  if (!bucket.sent.isSetTo(bucket.packed)) bucket.sent.copy(bucket.packed);
  synchronize(bucket.sent.device());
  bucket.operation = channel_.startReduce(bucket.sent, bucket.received, MPI_SUM);
}

void Reducer::passEnded(const nn::Module& module) {
  if (const auto own = unitOf_.find(&nn::coreOf(module)); own != unitOf_.end()) {
    Unit& unit = units_[own->second];
    require(!unit.isFinal, "its container went back through it more often than backwardPassesThrough says");
    if (++unit.passes == unit.expectedPasses) {
      for (size_t inner = own->second; inner < unit.end; ++inner) units_[inner].isFinal = true;
    }
  }
  if (!channel_.isDone(comparing_) || !ranksAgree()) return;
  const auto ended = [&](size_t unit) { return units_[unit].isFinal; };
  while (sent_ < buckets_.size() && std::all_of(buckets_[sent_].writers.begin(), buckets_[sent_].writers.end(), ended))
    sendNext();
  // MPI moves data only while it is being called.
  for (size_t i = 0; i < sent_ && channel_.isDone(buckets_[i].operation);) ++i;
}

void Reducer::finish(const nn::Module& net) {
  channel_.wait(comparing_);
  if (!ranksAgree()) {
    underWay_ = false;
    ownMark_ = {};
    requireSameOutline(channel_, outlineOf(net));
    // Only an option had changed since one rank made its plan, and now all have made theirs anew.
    begin(net);
    channel_.wait(comparing_);
    require(ranksAgree(), "the ranks run different builds of the program");
  }
  while (sent_ < buckets_.size()) sendNext();
  for (const Bucket& bucket : buckets_) {
    channel_.wait(bucket.operation);
    const Tensor sums = bucket.received.to(bucket.packed.device());
    for (const auto& [gradient, start] : bucket.pieces)
      gradient.zero().add(sums.narrow(0, start, gradient.size(0)), 1.0 / channel_.size);
  }
  underWay_ = false;
}

}  // namespace wick::mpi
