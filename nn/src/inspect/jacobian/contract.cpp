// The checks of checkJacobian. Each runs on a clone of its own, and throws what it finds.
#include "inspect/jacobian/subject.h"
#include "module/registry.h"
#include "module/tree.h"
#include "module/values.h"

#include <wick/tensor.h>

#include <unistd.h>

#include <algorithm>
#include <ostream>

namespace wick::nn {
namespace jacobian {
namespace {

Value randomLike(const Value& value, uint64_t seed) {
  Generator generator(seed);
  return mapTensors(value, [&](const Tensor& x) {
    return x.defined() && isFloating(x.dtype()) ? randn(x.sizes(), x.dtype(), x.device(), generator) : x;
  });
}

/// Near enough to stay inside the layer's domain.
Value nudged(const Value& value) {
  return mapTensors(value, [](const Tensor& x) { return x.defined() && isFloating(x.dtype()) ? x * 0.999 : x; });
}

/// The same elements with their dimensions in reverse order, and gaps that hold something else.
Value strided(const Value& value) {
  return mapTensors(value, [](const Tensor& x) {
    if (!x.defined()) return x;
    Shape strides = x.sizes();
    int64_t stride = 2;
    for (int64_t& size : strides) stride *= std::max<int64_t>(std::exchange(size, stride), 1);
    return Tensor(full({stride + 1}, 77, x.dtype(), x.device()).asStrided(x.sizes(), strides, 1).copy(x));
  });
}

NamedTensors allOf(const Value& value, const std::string& name) {
  return floatsOf(mapTensors(value, [](const Tensor& x) { return x.defined() ? x.to(DType::Float64).clone() : x; }),
                  name);
}

NamedTensors copies(NamedTensors tensors, double factor = 1, size_t firstScaled = 0) {
  for (size_t i = 0; i < tensors.size(); ++i) tensors[i].tensor = tensors[i].tensor * (i < firstScaled ? 1 : factor);
  return tensors;
}

/// Whether every tensor has `size` along `dim`.
bool hasBatch(const Value& value, int64_t dim, int64_t size) {
  bool all = true;
  forEachTensor(value, [&](const Tensor& x) { all = all && x.dim() > dim && x.size(dim) == size; });
  return all;
}

/// A criterion with its target, as a module whose output is the loss.
class Loss : public Layer<Loss> {
 public:
  Loss(Criterion& criterion, Value target) : criterion_(&criterion), target_(std::move(target)) {}

  std::string label() const override { return "the criterion"; }
  Value updateOutput(const Value& input) override {
    return full({}, criterion_->forward(input, target_), DType::Float64);
  }
  Value updateGradInput(const Value& input, const Value& gradOutput) override {
    const double factor = gradOutput.tensor().item();
    return mapTensors(criterion_->backward(input, target_),
                      [&](const Tensor& dx) { return dx.defined() ? dx * factor : dx; });
  }

 private:
  Criterion* criterion_;
  Value target_;
};

class Checker {
 public:
  Checker(const Module& original, const Value& input, const JacobianOptions& options)
      : original_(original), input_(copyInFloat64(input)), options_(options) {
    require(options.step > 0 && options.tolerance > 0 && options.mostElements > 0 && options.batchDim >= 0,
            "checkJacobian: step, tolerance and mostElements must be positive, and batchDim not negative");
  }

  Checker(const Checker&) = delete;
  Checker& operator=(const Checker&) = delete;
  ~Checker() { defaultGenerator() = callersGenerator_; }

  JacobianReport checkModule() {
    if (!checkCommon()) return report_;
    attempt("scale", [&] { scale(); });
    attempt("accumulation", [&] { accumulation(); });
    attempt("backwardInput", [&] { backwardInput(); });
    attempt("batch of one", [&] { batchOfOne(); });
    attempt("clearState", [&] { clearState(); });
    attempt("scratch", [&] { scratch(); });
    attempt("clone", [&] { clone(); });
    attempt("save and load", [&] { saveAndLoad(); });
    return report_;
  }

  JacobianReport checkCriterion(Criterion& criterion, const Value& target, const Value& usedTarget) {
    if (!checkCommon()) return report_;
    attempt("untouched",
            [&] { requireSame(allOf(usedTarget, "target"), allOf(target, "target"), "the target was written to"); });
    attempt("strides", [&] {
      const Subject subject(std::make_shared<Loss>(criterion, strided(copyInFloat64(target))));
      requireSame(subject.run(input(), gradOutput()), expected_, "a strided target gives another result");
    });
    attempt("batch of one", [&] {
      const int64_t batch = batchSize();
      if (!options_.batchOfOne || !hasBatch(input_, options_.batchDim, batch) ||
          !hasBatch(target, options_.batchDim, batch)) {
        return skipBatchOfOne();
      }
      const Subject subject(std::make_shared<Loss>(criterion, copyInFloat64(firstSample(target))));
      checkDerivatives(subject, firstSample(input_), options_, true, report_);
    });
    return report_;
  }

 private:
  template <class Check>
  bool attempt(const char* name, const Check& check) {
    try {
      check();
      return true;
    } catch (const std::exception& error) {
      report_.failures.push_back(message(name, ": ", error.what()));
      return false;
    }
  }

  /// Returns whether the module runs at all.
  bool checkCommon() {
    const bool runs = attempt("running a Float64 clone", [&] {
      const Subject subject = fresh();
      gradOutput_ = randomLike(subject.forward(input()), 1);
      expected_ = subject.run(input(), gradOutput());
    });
    if (!runs) return false;
    attempt("derivatives", [&] { checkDerivatives(fresh(), input_, options_, options_.expectZero, report_); });
    attempt("strides", [&] {
      requireSame(fresh().run(strided(input_), gradOutput()), expected_, "a non-contiguous input gives another result");
      requireSame(fresh().run(input(), strided(gradOutput_)), expected_,
                  "a non-contiguous gradOutput gives another result");
    });
    attempt("untouched", [&] { untouched(); });
    return true;
  }

  // A faulty layer may write to its arguments, so every use gets a copy.
  Value input() const { return copyInFloat64(input_); }
  Value gradOutput() const { return copyInFloat64(gradOutput_); }

  static ModulePtr thawed(ModulePtr module) {
    module->setTrainable(true);
    module->apply([](Module& part) { part.setNeedsGradInput(true); });
    return module;
  }

  Subject fresh() const {
    ModulePtr module = thawed(original_.clone());
    module->to(DType::Float64);
    return Subject(module);
  }

  size_t inputCount() const { return floatsOf(input_, "").size(); }

  void untouched() const {
    const Subject subject = fresh();
    const NamedTensors parameters = copies(subject.parameters());
    const Value x = input();
    const Value dy = gradOutput();
    const Value y = subject.forward(x);
    const NamedTensors outputs = allOf(y, "output");
    requireSame(allOf(x, "input"), allOf(input_, "input"), "forward wrote to its input");
    const Value dx = subject.module().backward(x, dy);
    const NamedTensors gradInputs = allOf(dx, "gradInput");
    requireSame(allOf(x, "input"), allOf(input_, "input"), "backward wrote to its input");
    requireSame(allOf(dy, "gradOutput"), allOf(gradOutput_, "gradOutput"), "backward wrote to gradOutput");
    requireSame(subject.parameters(), parameters, "a pass wrote to a parameter");
    subject.run(nudged(input()), randomLike(dy, 2));
    requireSame(allOf(y, "output"), outputs, "a later pass wrote to an output that was kept");
    requireSame(allOf(dx, "gradInput"), gradInputs, "a later pass wrote to a gradInput that was kept");
  }

  void scale() const {
    constexpr double kScale = -0.375;
    const Subject subject = fresh();
    const Value x = input();
    subject.forward(x);
    const NamedTensors plain = subject.backward(x, gradOutput());
    requireSame(subject.backward(x, gradOutput(), kScale), copies(plain, kScale, inputCount()),
                "scale must multiply the parameters' gradients, and nothing else");
  }

  void accumulation() const {
    const Subject subject = fresh();
    const Value x = input();
    subject.forward(x);
    subject.backward(x, gradOutput());
    const NamedTensors once = copies(subject.gradients());
    subject.module().backward(x, gradOutput());
    requireSame(subject.gradients(), copies(once, 2), "a second backward must add to the gradients");
    subject.forward(x);
    subject.module().backward(x, gradOutput());
    requireSame(subject.gradients(), copies(once, 3), "a second forward and backward must add to the gradients");
  }

  void backwardInput() const {
    const Subject subject = fresh();
    const Value x = input();
    subject.forward(x);
    const NamedTensors before = copies(subject.gradients());
    subject.module().backwardInput(x, gradOutput());
    requireSame(subject.gradients(), before, "updateGradInput must leave the parameters' gradients alone");
  }

  /// Only a note: `forward` and `backward` alone work without it.
  void scratch() {
    const Subject subject = fresh();
    const Value x = input();
    subject.forward(x);
    const NamedTensors alone = subject.backward(x, gradOutput());
    try {
      subject.module().predict(nudged(input()));
      requireSame(subject.backward(x, gradOutput()), alone, "");
    } catch (const Error&) {
      report_.notes.emplace_back(
          "scratch: backward reads a member that is not declared as scratch, so its gradients are wrong after a "
          "predict, and inside Sequencer or MapTable");
    }
  }

  int64_t batchSize() const {
    int64_t size = 0;
    forEachTensor(input_, [&](const Tensor& x) { size = x.dim() > options_.batchDim ? x.size(options_.batchDim) : 0; });
    return size > 0 ? size : -1;
  }

  Value firstSample(const Value& value) const {
    return mapTensors(value, [&](const Tensor& x) { return x.narrow(options_.batchDim, 0, 1).clone(); });
  }

  void skipBatchOfOne() {
    report_.notes.push_back(message("batch of one: not checked along dimension ", options_.batchDim));
  }

  /// A dimension is a batch if twice as many samples give twice as many results.
  bool takesBatches() const {
    const int64_t dim = options_.batchDim;
    const int64_t batch = batchSize();
    if (!hasBatch(input_, dim, batch) || !hasBatch(gradOutput_, dim, batch)) return false;
    const auto twice = [&](const Value& value) {
      return mapTensors(value, [&](const Tensor& x) { return cat({x, x}, dim); });
    };
    try {
      return shapeOf(fresh().forward(twice(input_))) == shapeOf(twice(gradOutput_));
    } catch (const Error&) {
      return false;
    }
  }

  void batchOfOne() {
    if (!options_.batchOfOne || !takesBatches()) return skipBatchOfOne();
    const Value x = firstSample(input_);
    const std::string found = shapeOf(fresh().forward(x));
    const std::string wanted = shapeOf(firstSample(gradOutput_));
    require(found == wanted, "the output for the input ", shapeOf(x), " is ", found, ", not ", wanted);
    checkDerivatives(fresh(), x, options_, true, report_);
  }

  void clearState() const {
    const Subject subject = fresh();
    const Value x = input();
    subject.run(x, gradOutput());
    const TensorMap learned = subject.module().snapshot();
    const NamedTensors gradients = copies(subject.gradients());
    subject.module().clearState();
    require(!subject.module().output().defined(),
            "the output is still held. An override must call Module::clearState().");
    requireSame(allOf(x, "input"), allOf(input_, "input"), "it changed the caller's input");
    const TensorMap after = subject.module().stateDict();
    for (const auto& [path, tensor] : learned) {
      require(after.contains(path), "it dropped ", path);
      requireSame({{path, after.at(path)}}, {{path, tensor}}, "it changed what was learned");
    }
    requireSame(subject.gradients(), gradients, "it changed a gradient");
    requireSame(subject.run(x, gradOutput()), expected_, "the next pass gives another result");
  }

  void clone() const {
    // The only look at the original: `predict` leaves it as it is, once its streams and state are put back.
    auto& original = const_cast<Module&>(original_);
    const std::vector<NamedSlot> slots = namedSlots(original);
    const DType dtype =
        slots.empty() || !isFloating(slots[0].value().dtype()) ? DType::Float64 : slots[0].value().dtype();
    const auto typed = [&] {
      return mapTensors(input(), [&](const Tensor& x) { return isFloating(x.dtype()) ? x.to(dtype) : x; });
    };
    const ModulePtr twin = original.clone();
    std::vector<std::pair<Tensor*, Tensor>> states;
    std::vector<std::pair<Module*, Generator>> streams;
    const std::vector<Module*> twinParts = twin->listModules();
    for (Module* part : original.listModules()) {
      coreOf(*twinParts.at(streams.size())).generator = coreOf(*part).generator;
      streams.emplace_back(part, coreOf(*part).generator);
      forEachState(*part, [&](Tensor& state) { states.emplace_back(&state, state.defined() ? state.clone() : state); });
    }
    const Generator start = defaultGenerator();
    const NamedTensors predicted = allOf(original.predict(typed()), "output");
    for (const auto& [state, tensor] : states) *state = tensor;
    for (const auto& [part, stream] : streams) coreOf(*part).generator = stream;
    defaultGenerator() = start;
    requireSame(allOf(twin->predict(typed()), "output"), predicted, "a clone gives another output");

    const Subject subject = fresh();
    const Subject other(subject.module().clone());
    const Value x = input();
    subject.forward(x);
    const NamedTensors alone = subject.backward(x, gradOutput());
    other.run(nudged(input()), randomLike(gradOutput_, 2));
    requireSame(subject.backward(x, gradOutput()), alone, "a pass through a clone disturbs the original");
  }

  void saveAndLoad() {
    const Subject subject = fresh();
    const std::vector<Module*> parts = subject.module().listModules();
    std::vector<const Module*> named{parts[0]};
    for (Module* part : parts) {
      forEachChild(*part, [&](Module& child, const Place& place) {
        if (place.pointer != nullptr) named.push_back(&child);
      });
    }
    for (const Module* part : named) {
      if (registry<Module>().nameOf(typeid(*part))) continue;
      return report_.notes.push_back(
          message("save and load: not checked, since ", part->typeName(), " is not given to registerModule"));
    }

    struct TemporaryFile {
      ~TemporaryFile() { unlink(path.c_str()); }
      std::string path = (std::filesystem::temp_directory_path() / "wick-XXXXXX").string();
    } file;
    const int descriptor = mkstemp(file.path.data());
    require(descriptor >= 0, "cannot make the temporary file ", file.path);
    close(descriptor);
    save(subject.module(), file.path);
    const ModulePtr loaded = load(file.path);

    // A file holds neither the device, the modes nor recurrent state.
    forEachTensor(input_, [&](const Tensor& x) { loaded->to(x.device()); });
    const std::vector<Module*> loadedParts = loaded->listModules();
    require(loadedParts.size() == parts.size(), "the loaded model has ", loadedParts.size(), " modules, not ",
            parts.size());
    for (size_t i = 0; i < parts.size(); ++i) {
      coreOf(*loadedParts[i]).training = coreOf(*parts[i]).training;
      forEachState(*parts[i], [](Tensor& state) { state = {}; });
    }
    const Subject saved(subject.module().clone());
    requireSame(Subject(loaded).run(input(), gradOutput()), saved.run(input(), gradOutput()),
                "the loaded model differs; is every option and tensor declared?");
  }

  const Module& original_;
  Value input_;
  JacobianOptions options_;
  Value gradOutput_;
  NamedTensors expected_;
  JacobianReport report_;
  Generator callersGenerator_ = defaultGenerator();
};

}  // namespace
}  // namespace jacobian

JacobianReport checkJacobian(const Module& module, const Value& input, const JacobianOptions& options) {
  return jacobian::Checker(module, input, options).checkModule();
}

JacobianReport checkJacobian(Criterion& criterion, const Value& input, const Value& target,
                             const JacobianOptions& options) {
  const Value usedTarget = jacobian::copyInFloat64(target);
  const jacobian::Loss loss(criterion, usedTarget);
  return jacobian::Checker(loss, input, options).checkCriterion(criterion, target, usedTarget);
}

std::ostream& operator<<(std::ostream& out, const JacobianReport& report) {
  out << (report.passed() ? "passed" : "FAILED") << "; the largest error of a derivative is " << report.largestError;
  for (const std::string& failure : report.failures) out << "\n  " << failure;
  for (const std::string& note : report.notes) out << "\n  note: " << note;
  return out;
}

}  // namespace wick::nn
