// How values flow through the containers, for a Predictor.
#include "module/outline.h"

#include <wick/nn/branches.h>
#include <wick/nn/graph.h>

#include <algorithm>

namespace wick::nn {
namespace {

int64_t outlineInSequence(const Container& container, detail::Outline& o, int64_t input) {
  for (size_t i = 0; i < container.size(); ++i) input = o.through(*container.get(i), input);
  return input;
}

}  // namespace

int64_t Sequential::outline(detail::Outline& o, int64_t input) { return outlineInSequence(*this, o, input); }

int64_t Residual::outline(detail::Outline& o, int64_t input) {
  return o.add(detail::Outline::Sum(), this, {o.tuple({outlineInSequence(*this, o, input), input})});
}

int64_t ConcatTable::outline(detail::Outline& o, int64_t input) {
  std::vector<int64_t> outputs;
  outputs.reserve(size());
  for (size_t i = 0; i < size(); ++i) outputs.push_back(o.through(*get(i), input));
  return o.tuple(outputs);
}

int64_t Graph::outline(detail::Outline& o, int64_t input) {
  // Wiring that makes no sense is for the pass to report.
  const auto count = static_cast<int64_t>(size());
  const auto areBefore = [&](const std::vector<int64_t>& numbers, int64_t limit) {
    return std::all_of(numbers.begin(), numbers.end(), [&](int64_t n) { return n >= -nInputs && n < limit; });
  };
  bool sound = count > 0 && sources.size() == size() && areBefore(outputs, count);
  for (int64_t i = 0; sound && i < count; ++i) sound = areBefore(sources[i], i);
  if (!sound) return detail::Outline::kUnknown;

  const int64_t entry = nInputs == 1 ? input : o.other({input});
  std::vector<int64_t> results;
  const auto gather = [&](std::vector<int64_t> numbers) {
    for (int64_t& number : numbers) number = number < 0 ? entry : results[number];
    return numbers.size() == 1 ? numbers[0] : o.tuple(numbers);
  };
  for (int64_t i = 0; i < count; ++i) results.push_back(o.through(*get(i), gather(sources[i])));
  return outputs.empty() ? results.back() : gather(outputs);
}

}  // namespace wick::nn
