// Operators that run something else: a layer, a loop's body or a branch.
#include "import/graph/operators.h"

namespace wick::nn::imported {
namespace {

Var runScan(const Step& s) {
  const Body& body = s.node.bodies[0];
  Vars& values = s.frame.values;
  const size_t count = s.node.inputs.size();
  const auto sequences = static_cast<size_t>(s.node.integer("num_scan_inputs", 0));
  const size_t states = count - sequences;
  require(sequences > 0 && sequences <= count && body.inputs.size() == count && body.outputs.size() >= states &&
              body.outputs.size() >= s.node.outputs.size(),
          "its body's inputs and outputs do not match its own");
  Vars results;
  for (size_t i = 0; i < states; ++i) results.push_back(s[i]);
  const int64_t time = s[states].size(0);
  for (size_t i = states; i < count; ++i)
    require(s[i].size(0) == time, "its sequences have ", time, " and ", s[i].size(0), " steps");

  // With no steps, one on zeros tells the shapes of the results.
  std::vector<Vars, wick::detail::CachedAllocator<Vars>> steps(body.outputs.size() - states);
  for (int64_t t = 0; t < std::max<int64_t>(time, 1); ++t) {
    for (size_t i = 0; i < states; ++i) values[body.inputs[i]] = results[i];
    for (size_t i = states; i < count; ++i) {
      const Var x = s[i];
      values[body.inputs[i]] =
          time > 0 ? x.select(0, t) : Var(zeros(sizesBetween(x, 1, x.dim()), x.dtype(), x.device()));
    }
    s.frame.run(body.nodes);
    for (size_t i = 0; i < states && time > 0; ++i) results[i] = values[body.outputs[i]];
    for (size_t i = 0; i < steps.size(); ++i) steps[i].push_back(values[body.outputs[states + i]]);
  }
  for (const Vars& sequence : steps) results.push_back(stack(sequence, 0).narrow(0, 0, time));
  for (size_t i = 1; i < results.size(); ++i) s.set(i, results[i]);
  return results[0];
}

/// Its bodies are the branch for true, and that for false.
Var runIf(const Step& s) {
  const Body& branch = s.node.bodies[s.number(0) != 0 ? 0 : 1];
  require(branch.inputs.empty() && branch.outputs.size() >= s.node.outputs.size(),
          "its branch's outputs do not match its own");
  s.frame.run(branch.nodes);
  for (size_t i = 1; i < branch.outputs.size(); ++i) s.set(i, s.frame.values[branch.outputs[i]]);
  return s.frame.values[branch.outputs[0]];
}

}  // namespace

void addControlOperators(Operators& all) {
  all[kLayer] = {1, 1, "", [](const Step& s) { return s.frame.tape(s.child(), s[0]); }};
  all["Scan"] = {1, Operator::kMany, "num_scan_inputs", runScan, Operator::kMany, nullptr, 1};
  all["If"] = {1, 1, "", runIf, Operator::kMany, nullptr, 2};
}

}  // namespace wick::nn::imported
