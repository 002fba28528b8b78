#include "inspect/jacobian/subject.h"

#include "module/tree.h"
#include "module/values.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace wick::nn::jacobian {
namespace {

constexpr uint64_t kSeed = 7;

void append(NamedTensors& list, const NamedTensors& more) {
  for (const Named& named : more) list.push_back({named.name, named.tensor.clone()});
}

}  // namespace

NamedTensors floatsOf(const Value& value, const std::string& name) {
  NamedTensors found;
  if (!value.isTable()) {
    if (value.defined() && isFloating(value.tensor().dtype())) found.push_back({name, value});
    return found;
  }
  for (size_t i = 0; i < value.size(); ++i) {
    for (const Named& named : floatsOf(value[i], message(name, "[", i, "]"))) found.push_back(named);
  }
  return found;
}

Value copyInFloat64(const Value& value) {
  return mapTensors(value, [](const Tensor& x) {
    return !x.defined() ? x : (isFloating(x.dtype()) ? x.to(DType::Float64) : x).clone();
  });
}

std::vector<double> elementsOf(const NamedTensors& tensors) {
  std::vector<double> elements;
  for (const Named& named : tensors) {
    elements.resize(elements.size() + named.tensor.nElement());
    named.tensor.copyTo(std::span(elements).last(named.tensor.nElement()));
  }
  return elements;
}

std::string nameElement(const NamedTensors& tensors, int64_t element) {
  size_t which = 0;
  for (; element >= tensors[which].tensor.nElement(); ++which) element -= tensors[which].tensor.nElement();
  Shape index = tensors[which].tensor.sizes();
  for (int64_t d = index.rank() - 1; d >= 0; --d) element /= std::exchange(index[d], element % index[d]);
  return tensors[which].name + (index.empty() ? "" : toText(index));
}

void requireSame(const NamedTensors& found, const NamedTensors& expected, const std::string& fault) {
  constexpr double kRounding = 1e-9;
  require(found.size() == expected.size(), fault, ": there are ", found.size(), " tensors, not ", expected.size());
  for (size_t i = 0; i < found.size(); ++i) {
    require(found[i].tensor.sizes() == expected[i].tensor.sizes(), fault, ": ", found[i].name, " has the shape ",
            found[i].tensor.sizes(), ", not ", expected[i].tensor.sizes());
  }
  const std::vector<double> a = elementsOf(found);
  const std::vector<double> b = elementsOf(expected);
  double largest = 1;
  for (const double value : b) largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
  double worstError = 0;
  size_t worst = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    if (a[i] == b[i] || (std::isnan(a[i]) && std::isnan(b[i]))) continue;
    const double error = std::isnan(a[i] - b[i]) ? HUGE_VAL : std::abs(a[i] - b[i]);
    if (error > worstError) std::tie(worstError, worst) = std::pair(error, i);
  }
  if (worstError > kRounding * largest) {
    fail(fault, ": ", nameElement(found, static_cast<int64_t>(worst)), " is ", a[worst], ", not ", b[worst]);
  }
}

Subject::Subject(ModulePtr module) : module_(std::move(module)) {
  std::set<const Binding*> seen;
  for (const NamedSlot& named : namedSlots(*module_)) {
    if (!named.slot->isParameter()) {
      buffers_[named.path] = named.value().clone();
    } else if (seen.insert(named.slot->value.get()).second) {
      parameters_.push_back({named.path, named.value()});
    }
  }
  forEachModule(*module_, [&](Module& part) {
    forEachState(part, [&](Tensor& state) { states_.push_back(state.defined() ? state.clone() : state); });
  });
}

NamedTensors Subject::gradients() const {
  const TensorMap all = module_->gradDict();
  NamedTensors found;
  for (const Named& parameter : parameters_)
    found.push_back({"the gradient of " + parameter.name, all.at(parameter.name)});
  return found;
}

void Subject::restore() const {
  module_->seed(kSeed);
  manualSeed(kSeed);  // for a layer that draws from the default generator
  if (!buffers_.empty()) {
    const TensorMap state = module_->stateDict();
    for (const auto& [path, saved] : buffers_) {
      require(state.contains(path), "the buffer ", path, " is gone");
      state.at(path).copy(saved);
    }
  }
  auto saved = states_.begin();
  forEachModule(*module_, [&](Module& part) {
    forEachState(part, [&](Tensor& state) {
      state = saved->defined() ? saved->clone() : Tensor();
      ++saved;
    });
  });
}

Value Subject::forward(const Value& input) const {
  restore();
  return module_->forward(input);
}

NamedTensors Subject::backward(const Value& input, const Value& gradOutput, double scale) const {
  module_->zeroGradParameters();
  const NamedTensors gradInputs = floatsOf(module_->backward(input, gradOutput, scale), "gradInput");
  NamedTensors results;
  // A layer may answer an index with a floating gradient, which means nothing.
  for (const Named& wanted : floatsOf(input, "gradInput")) {
    const auto given =
        std::find_if(gradInputs.begin(), gradInputs.end(), [&](const Named& n) { return n.name == wanted.name; });
    require(given != gradInputs.end(), "updateGradInput returned no ", wanted.name);
    append(results, {*given});
  }
  append(results, gradients());
  return results;
}

NamedTensors Subject::run(const Value& input, const Value& gradOutput) const {
  NamedTensors results;
  append(results, floatsOf(forward(input), "output"));
  append(results, backward(input, gradOutput));
  return results;
}

}  // namespace wick::nn::jacobian
