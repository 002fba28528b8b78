#include "wire.h"

#include "module/values.h"

#include <wick/detail/message.h>

#include <algorithm>

namespace wick::nn::onnx {

size_t countTensors(const Value& value) {
  size_t count = 0;
  forEachTensor(value, [&](const Tensor& /*x*/) { ++count; });
  return count;
}

Wire::Wire(std::vector<Value> trials, Names names) : trials_(std::move(trials)), names_(std::move(names)) {
  const size_t count = countTensors(trials_[0]);
  if (names_.empty()) names_.resize(count);
  require(names_.size() == count, "its rule gave ", names_.size(), " values for the result ", shapeOf(trials_[0]));
}

Wire Wire::tableOf(const std::vector<Wire>& entries, size_t trials) {
  std::vector<Table> tables(trials);
  Names names;
  for (const Wire& entry : entries) {
    for (size_t i = 0; i < trials; ++i) tables[i].push_back(entry.trials_[i]);
    names.insert(names.end(), entry.names_.begin(), entry.names_.end());
  }
  Wire table({tables.begin(), tables.end()}, names);
  const auto agrees = [&](const Wire& entry) { return entry.side == entries[0].side; };
  if (!entries.empty() && std::all_of(entries.begin(), entries.end(), agrees)) table.side = entries[0].side;
  return table;
}

Wire Wire::map(const std::function<Value(const Value&)>& function, Names names) const {
  std::vector<Value> results(trials_.size());
  std::transform(trials_.begin(), trials_.end(), results.begin(), function);
  return Wire(std::move(results), std::move(names));
}

bool Wire::hasOneForm() const {
  return std::all_of(trials_.begin(), trials_.end(), [&](const Value& trial) {
    return allPairs(trials_[0], trial, [](const Tensor& a, const Tensor& b) { return a.dim() == b.dim(); });
  });
}

void Wire::requireOneForm() const {
  if (hasOneForm()) return;
  std::string shapes;
  for (const Value& trial : trials_) shapes += (shapes.empty() ? "" : " or ") + shapeOf(trial);
  fail("a free dimension changes more than the sizes of its result, which is ", shapes);
}

Wire Wire::operator[](size_t i) const {
  auto from = names_.begin();
  for (size_t earlier = 0; earlier < i; ++earlier) from += countTensors(trials_[0][earlier]);
  Wire entry = map([&](const Value& table) { return table[i]; }, {from, from + countTensors(trials_[0][i])});
  entry.side = side;
  return entry;
}

std::vector<Wire> Wire::tensors() const {
  if (!isTable()) return {*this};
  std::vector<Wire> all;
  for (size_t i = 0; i < entries(); ++i) {
    for (Wire& tensor : (*this)[i].tensors()) all.push_back(std::move(tensor));
  }
  return all;
}

std::vector<int64_t> Wire::sizesAlong(int64_t dim) const {
  std::vector<int64_t> sizes(trials_.size());
  for (size_t i = 0; i < sizes.size(); ++i) sizes[i] = trials_[i].size(dim);
  return sizes;
}

bool Wire::isFixed(int64_t dim) const {
  return std::all_of(trials_.begin(), trials_.end(),
                     [&](const Value& trial) { return trial.size(dim) == first().size(dim); });
}

int64_t Wire::size(int64_t dim) const {
  require(isFixed(dim), "it needs a fixed size along dimension ", wrapDim(dim), " of ", first().sizes(),
          ", which depends on a free one");
  return first().size(dim);
}

}  // namespace wick::nn::onnx
