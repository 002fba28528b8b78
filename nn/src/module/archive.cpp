// How each kind of value becomes tensors.
#include "module/archive_contents.h"
#include "module/tied_values.h"
#include "module/tree.h"

#include <wick/detail/message.h>
#include <wick/tensor/factories.h>

#include <cmath>

namespace wick::nn {
namespace {

template <class T>
std::vector<T> elementsOf(const Tensor& tensor) {
  std::vector<T> values(tensor.nElement());
  if (!values.empty()) tensor.copyTo(values);
  return values;
}

template <class T>
Tensor vectorOf(const std::vector<T>& values) {
  return values.empty() ? empty({0}, dtypeOf<T>()) : fromData(values, {std::ssize(values)});
}

}  // namespace

void Archive::Contents::put(const std::string& name, const Tensor& tensor) {
  require(tensors.emplace(name, tensor).second, "two values are named ", name);
}

const Tensor& Archive::Contents::get(const std::string& name, DType dtype, int64_t rank) const {
  const auto found = tensors.find(name);
  require(found != tensors.end(), "it has no ", name);
  require(found->second.dtype() == dtype && found->second.dim() == rank, name, " must be ", dtype, " of rank ", rank,
          ", but it is ", found->second.dtype(), " ", found->second.sizes());
  return found->second;
}

void Archive::Contents::exchangeInPlace(const std::string& prefix, const TensorMap& own) {
  if (!restoring) {
    for (const auto& [path, tensor] : own) put(prefix + path, tensor);
    return;
  }
  std::string problems;
  TensorMap given;
  for (const auto& [path, tensor] : own) {
    const auto saved = tensors.find(prefix + path);
    if (saved == tensors.end()) {
      problems += message("\n  missing: ", prefix, path, " ", tensor.sizes());
    } else if (saved->second.sizes() != tensor.sizes() || saved->second.dtype() != tensor.dtype()) {
      problems += message("\n  ", prefix, path, " must be ", tensor.dtype(), " ", tensor.sizes(), ", but it is ",
                          saved->second.dtype(), " ", saved->second.sizes());
    } else {
      given[path] = saved->second;
      whenRestored.emplace_back([to = tensor, from = saved->second] { to.copy(from); });
    }
  }
  for (auto at = tensors.lower_bound(prefix); at != tensors.end() && at->first.starts_with(prefix); ++at) {
    const std::string& name = at->first;
    const bool inside = !prefix.empty() || !name.starts_with(kReservedPrefix);
    if (inside && !own.contains(name.substr(prefix.size()))) problems += message("\n  unexpected: ", name);
  }
  if (problems.empty()) problems = conflictsOfTied(own, given);
  require(problems.empty(), "it is of another network:", problems);
}

void Archive::Contents::exchangeTensorsOf(const std::string& prefix, const Module& module, bool ofGradients) {
  tieAliasedParameters(module);
  TensorMap own;
  for (const auto& [path, owner, slot] : namedSlots(module)) {
    if (ofGradients && !slot->isParameter()) continue;
    const bool optional =
        slot->isParameter() && ((onlyTrained && !owner->isTrainable()) || (ofGradients && slot->hasReleasedGradient()));
    if (optional && !(restoring && tensors.contains(prefix + path))) continue;
    if (ofGradients && restoring) restoreGradients(*owner);
    own[path] = (ofGradients ? slot->gradient : slot->value)->tensor;
  }
  exchangeInPlace(prefix, own);
}

bool Archive::restoring() const { return contents_->restoring; }

void Archive::whenRestored(std::function<void()> action) {
  if (restoring()) contents_->whenRestored.push_back(std::move(action));
}

Archive Archive::within(std::string_view name) const { return {*contents_, message(prefix_, name, ".")}; }

void Archive::exchange(std::string_view name, int64_t& value) {
  if (!restoring()) return contents_->put(message(prefix_, name), fromData({value}, {}));
  value = *contents_->get(message(prefix_, name), DType::Int64, 0).data<int64_t>();
}

void Archive::exchange(std::string_view name, double& value) {
  if (!restoring()) return contents_->put(message(prefix_, name), fromData({value}, {}));
  value = *contents_->get(message(prefix_, name), DType::Float64, 0).data<double>();
}

void Archive::exchange(std::string_view name, std::string& value) {
  if (!restoring())
    return contents_->put(message(prefix_, name), vectorOf(std::vector<uint8_t>(value.begin(), value.end())));
  const auto bytes = elementsOf<uint8_t>(contents_->get(message(prefix_, name), DType::UInt8, 1));
  value.assign(bytes.begin(), bytes.end());
}

void Archive::exchange(std::string_view name, std::vector<int64_t>& values) {
  if (!restoring()) return contents_->put(message(prefix_, name), vectorOf(values));
  values = elementsOf<int64_t>(contents_->get(message(prefix_, name), DType::Int64, 1));
}

void Archive::exchange(std::string_view name, std::vector<double>& values) {
  if (!restoring()) return contents_->put(message(prefix_, name), vectorOf(values));
  values = elementsOf<double>(contents_->get(message(prefix_, name), DType::Float64, 1));
}

void Archive::exchange(std::string_view name, Generator& generator) {
  std::vector<uint64_t> numbers{generator.seed(), generator.position()};
  exchange(name, numbers);
  require(numbers.size() == 2, prefix_, name, " must be a seed and a position");
  if (restoring()) generator = Generator(numbers[0], numbers[1]);
}

void Archive::exchange(std::string_view name, Tensor& tensor) {
  const std::string key = message(prefix_, name);
  const std::string undefinedKey = message(key, kUndefinedSuffix);
  if (!restoring())
    return tensor.defined() ? contents_->put(key, tensor) : contents_->put(undefinedKey, empty({0}, DType::UInt8));
  const auto saved = contents_->tensors.find(key);
  if (saved == contents_->tensors.end()) {
    require(contents_->tensors.contains(undefinedKey), "it has no ", key);
    tensor = {};
  } else {
    tensor = tensor.defined() ? saved->second.to(tensor.device()) : saved->second;
  }
}

void Archive::exchange(std::string_view name, TensorMap& tensors) {
  Archive inner = within(name);
  std::vector<std::string> keys;
  for (const auto& [key, tensor] : tensors) keys.push_back(key);
  inner.value("keys", keys);
  TensorMap exchanged;
  for (const std::string& key : keys) {
    Tensor& tensor = exchanged[key] = tensors.contains(key) ? tensors[key] : Tensor();
    inner.value("tensors." + key, tensor);
  }
  if (restoring()) tensors = std::move(exchanged);
}

void Archive::exchange(std::string_view name, Module& module) {
  contents_->exchangeTensorsOf(message(prefix_, name, ".tensors."), module);
  CheckpointAccess::exchangeModule(within(name), module);
}

size_t Archive::exchangeCount(size_t count) {
  value("count", count);
  require(!restoring() || count <= contents_->tensors.size(), prefix_, "count is ", count,
          ", which is more than the file holds");
  return count;
}

void Archive::requireSame(std::string_view name, int64_t value) {
  int64_t saved = value;
  exchange(name, saved);
  require(saved == value, prefix_, name, " was ", saved, ", but now it is ", value);
}

void Archive::requireSame(std::string_view name, double value) {
  double saved = value;
  exchange(name, saved);
  require(saved == value || (std::isnan(saved) && std::isnan(value)), prefix_, name, " was ", saved, ", but now it is ",
          value);
}

void Archive::requireSame(std::string_view name, const std::string& value) {
  std::string saved = value;
  exchange(name, saved);
  require(saved == value, prefix_, name, " was ", saved, ", but now it is ", value);
}

}  // namespace wick::nn
