// A module's life, and its switches.
#include "module/registry.h"
#include "module/tree.h"

namespace wick::nn {
namespace {

std::shared_ptr<Core> copyCore(const Module& original, Module* copy) {
  const std::lock_guard lock(bindingMutex());
  Core& source = coreOf(original);
  auto core = std::make_shared<Core>();
  core->module = copy;
  core->slots = slotsOf(original);
  core->generator = Generator(Generator(~source.generator.seed(), source.copies++).next());
  core->training = source.training;
  core->trainable = source.trainable;
  core->needsGradInput = source.needsGradInput;
  core->keepOutputs = source.keepOutputs;
  core->mixedPrecision = source.mixedPrecision;
  core->givesBFloat16 = source.givesBFloat16;
  core->adapters = source.adapters;
  joinBindings(*core);
  return core;
}

/// An optimizer may still hold the core, and learns from it that the module is gone.
void retire(Core* core) {
  if (core == nullptr) return;
  leaveBindings(*core);
  *core = Core();
}

}  // namespace

Module::Module() : core_(std::make_shared<Core>()) {
  core_->module = this;
  core_->generator = Generator(defaultGenerator().next());
}

Module::Module(const Module& other) : core_(copyCore(other, this)) {}

Module::Module(Module&& other) noexcept : core_(std::move(other.core_)) {
  if (core_ != nullptr) core_->module = this;
}

Module& Module::operator=(const Module& other) {
  if (this == &other) return *this;
  retire(std::exchange(core_, copyCore(other, this)).get());
  return *this;
}

Module& Module::operator=(Module&& other) noexcept {
  if (this == &other) return *this;
  retire(core_.get());
  core_ = std::move(other.core_);
  if (core_ != nullptr) core_->module = this;
  return *this;
}

Module::~Module() { retire(core_.get()); }

InputForm Module::inputForm() const { return {}; }
BFloat16Use Module::bfloat16Use() const { return BFloat16Use::None; }
Shape Module::stateSizes() const { return {}; }
FusesReLU* Module::reluFusion() { return nullptr; }
bool Module::isPlainReLU() const { return false; }
std::optional<ClampedRange> Module::plainClamp() const {
  return isPlainReLU() ? std::optional(ClampedRange()) : std::nullopt;
}
bool Module::isPlainSum() const { return false; }
int64_t Module::backwardPassesThrough(const Module& /*child*/) const { return 0; }
std::string Module::wiringOfChild(size_t /*position*/) const { return {}; }
Tensor Module::fromPyTorchLayout(std::string_view /*name*/, const Tensor& tensor) const { return tensor; }

bool isStock(const Module& module) {
  std::optional<bool>& known = coreOf(module).builtIn;
  if (!known) known = registry<Module>().isBuiltIn(typeid(module));
  return *known;
}

BFloat16Use Module::unlessSubclassed(BFloat16Use use) const { return isStock(*this) ? use : BFloat16Use::None; }

void Module::expressOnTape(detail::Expression& /*e*/) const {}
void Module::visitFields(Fields& /*fields*/) {}
Module* Module::plainCopy() const { return nullptr; }

void Module::clearState() {
  dropResults(*this);
  forEachState(*this, [](Tensor& state) { state = {}; });
  forEachChild(*this, [](Module& child, const Place&) { child.clearState(); });
}

void Module::reset() {
  forEachChild(*this, [](Module& child, const Place&) { child.reset(); });
}

void Module::keepOutputs(bool keep) {
  forEachModule(*this, [&](Module& module) { coreOf(module).keepOutputs = keep; });
}

void Module::training() {
  forEachModule(*this, [](Module& module) { coreOf(module).training = true; });
}

void Module::evaluate() {
  forEachModule(*this, [](Module& module) { coreOf(module).training = false; });
}

void Module::setTrainable(bool trainable) {
  forEachModule(*this, [&](Module& module) {
    coreOf(module).trainable = trainable;
    if (trainable) restoreGradients(module);
  });
}

bool Module::isTrainable() const { return coreOf(*this).trainable; }

void Module::setNeedsGradInput(bool needed) { coreOf(*this).needsGradInput = needed; }

void Module::seed(uint64_t seed) {
  Generator seeds(seed);
  forEachModule(*this, [&](Module& module) {
    coreOf(module).generator = Generator(seeds.next());
    coreOf(module).copies = 0;
  });
}

Generator& Module::generator() { return coreOf(*this).generator; }

}  // namespace wick::nn
