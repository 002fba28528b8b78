#include "tracer.h"

#include "module/passes.h"
#include "module/tree.h"
#include "rules.h"

namespace wick::nn::onnx {
namespace {

std::vector<SideInputsPtr> sidesOf(const Wire& wire) {
  return wire.side != nullptr ? wire.side->trials : std::vector<SideInputsPtr>(wire.trials().size());
}

}  // namespace

Tracer::Tracer(Module& root, OnnxRule usersRule)
    : graph{root.typeName()}, usersRule_(std::move(usersRule)), state_(root.stateDict()) {}

Wire Tracer::trace(Module& module, const Wire& input) {
  std::vector<Value> results;
  std::vector<SideInputsPtr> sides = sidesOf(input);
  for (size_t i = 0; i < sides.size(); ++i) {
    results.push_back(
        predictBeside(module, frames_.empty() ? module : *frames_[0].module, input.trials()[i], sides[i]));
    module.clearState();
  }

  enter(module);
  Wire output(results);
  try {
    output = Wire(results, applyRule(module, layerInput(module, input), output));
    if (sides[0] != nullptr) {
      const bool isSame = input.side != nullptr && input.side->trials[0] == sides[0];
      output.side = isSame ? input.side : std::make_shared<SideWire>(SideWire{sides, frames_.back().sideNames});
    }
    output.requireOneForm();
  } catch (const Error& error) {
    // What follows a result that changes its form may fail for that alone.
    if (!lostForm_) problems += message("\n  ", location(), ": ", error.what());
    lostForm_ = lostForm_ || !output.hasOneForm();
  }
  frames_.pop_back();
  if (!frames_.empty() && output.side != nullptr && output.side != input.side)
    frames_.back().sideNames = output.side->names;
  return output;
}

Wire Tracer::layerInput(const Module& module, const Wire& input) {
  std::vector<SideInputsPtr> sides = sidesOf(input);
  std::vector<Value> trials;
  SideUse use;
  for (size_t i = 0; i < sides.size(); ++i) {
    use = meetSideInputs(module, *frames_[0].module, input.trials()[i], sides[i]);
    trials.push_back(use.layerInput(input.trials()[i]));
  }
  Names names = input.names();
  if (use.inputs == nullptr) {
    Wire same = input;
    if (sides[0] == nullptr) same.side = nullptr;
    return same;
  }
  if (use.way == SideUse::Way::Received) {
    names.insert(names.end(), input.side->names.begin(), input.side->names.end());
    return Wire(trials, names);
  }
  const Names sideNames(names.begin() + 1, names.begin() + 1 + countTensors(use.inputs->entries));
  frames_.back().sideNames = sideNames;
  if (use.way == SideUse::Way::Brought) return Wire(trials, names);
  Wire sequence(trials, {names[0]});
  sequence.side = std::make_shared<SideWire>(SideWire{sides, sideNames});
  return sequence;
}

void Tracer::enter(Module& module) {
  Frame frame{&module, ""};
  if (!frames_.empty()) {
    forEachChild(*frames_.back().module, [&](Module& child, const Place& place) {
      if (&child == &module) frame.key = place.key();
    });
  }
  frames_.push_back(frame);
}

std::string Tracer::location() const {
  std::string text;
  for (const Frame& frame : frames_) {
    text += message(text.empty() ? "" : " > ", frame.key, frame.key.empty() ? "" : " ",
                    &frame == &frames_.back() ? frame.module->label() : frame.module->typeName());
  }
  return text;
}

Names Tracer::applyRule(Module& module, const Wire& input, const Wire& output) {
  if (usersRule_) {
    if (Names names = usersRule_(module, input.names(), *this); !names.empty()) return names;
  }
  const Rules::Rule rule = builtInRules().find(module);
  require(rule != nullptr, "there is no rule for this layer. OnnxOptions::rule can give one.");
  Step step(*this, input, output);
  return rule(module, step).names;
}

Name Tracer::uniqueName(const Name& wanted) {
  Name name = wanted;
  while (!taken_.insert(name).second) name = message(wanted, "_", ++repeats_[wanted]);
  return name;
}

Name Tracer::freshName(std::string_view ending) {
  std::string path;
  for (const Frame& frame : frames_) {
    if (!frame.key.empty()) path += "/" + frame.key;
  }
  return uniqueName(message(path, "/", ending));
}

Names Tracer::nodeWithOutputs(size_t count, std::string_view op, const Names& inputs, const Attributes& attributes) {
  Names outputs(count);
  for (Name& name : outputs) name = freshName(op);
  graph.nodes.push_back({std::string(op), inputs, outputs, attributes});
  return outputs;
}

Name Tracer::node(std::string_view op, const Names& inputs, const Attributes& attributes) {
  return nodeWithOutputs(1, op, inputs, attributes)[0];
}

Name Tracer::constant(const Tensor& value) {
  require(value.defined(), "a constant is undefined");
  const auto store = [&](const Name& name) {
    constants.push_back({name, isFloating(value.dtype()) ? value.to(DType::Float32) : value});
    return name;
  };
  for (const auto& [path, tensor] : state_) {
    if (!tensor.isSetTo(value)) continue;
    const bool likeAPort = path.starts_with("input") || path.starts_with("output");
    if (!stored_.contains(path)) stored_[path] = store(uniqueName(likeAPort ? "/" + path : path));
    return stored_[path];
  }
  return store(freshName("constant"));
}

Names Tracer::scan(const Names& states, const Names& sequences, const LoopBody& body) {
  const auto loop = std::make_shared<Body>(Body{freshName("body")});
  Names given(states.size() + sequences.size());
  for (Name& name : given) loop->inputs.push_back({name = freshName("step")});

  std::vector<Node> outer = std::exchange(graph.nodes, {});
  for (const Name& result : body(given)) loop->outputs.push_back({node("Identity", {result})});
  loop->nodes = std::exchange(graph.nodes, std::move(outer));

  Names inputs = states;
  inputs.insert(inputs.end(), sequences.begin(), sequences.end());
  Names outputs = nodeWithOutputs(loop->outputs.size(), "Scan", inputs, {{"num_scan_inputs", std::ssize(sequences)}});
  graph.nodes.back().body = loop;
  return outputs;
}

}  // namespace wick::nn::onnx
