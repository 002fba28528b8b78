#include "core/layout.h"
#include "core/lists.h"
#include "ops/operands.h"

#include <wick/detail/recording.h>
#include <wick/detail/together.h>
#include <wick/kernels/updates.h>

#include <algorithm>
#include <cmath>

namespace wick {
namespace {

/// While one lives, this thread's updates are added to it and not run.
class UpdateList {
 public:
  UpdateList() : outer_(std::exchange(innermost_, this)) {
    constexpr size_t kUsualCount = 32;
    updates.reserve(kUsualCount);
  }
  UpdateList(const UpdateList&) = delete;
  UpdateList& operator=(const UpdateList&) = delete;
  ~UpdateList() { innermost_ = outer_; }

  static UpdateList* current() { return innermost_; }

  /// False if these tensors do not suit a list.
  bool add(Formula formula, std::initializer_list<const Tensor*> tensors, const Constants& constants) {
    const Tensor& value = **tensors.begin();
    if (!value.defined() || (value.dtype() != DType::Float32 && value.dtype() != DType::Float64)) return false;
    if (backend_ == nullptr || value.device() != device_) {
      run();
      backend_ = &backendOf(value);
      device_ = value.device();
      // A replay takes only the constants, and its graph has the kernel for lists.
      listed_ = onlyLists || backend_->takesLists();
    }
    ListedUpdate update{formula, value.dtype(), value.nElement(), 0, {}, {}, constants};
    for (const Tensor* x : tensors) {
      if (!listed_ || !x->defined() || x->dtype() != value.dtype() || x->device() != device_ ||
          x->sizes() != value.sizes() || !x->isContiguous()) {
        return false;
      }
      update.blocks[update.tensors] = &TensorAccess::storage(*x);
      update.data[update.tensors++] = addressOf(*x);
    }
    if (update.count > 0) updates.push_back(update);
    return true;
  }

  void run(const Constants* onDevice = nullptr) {
    if (!updates.empty()) backend_->updateAll(updates, onDevice);
    updates.clear();
  }

  std::vector<ListedUpdate, detail::CachedAllocator<ListedUpdate>> updates;
  bool onlyLists = false;

 private:
  static inline thread_local UpdateList* innermost_ = nullptr;

  UpdateList* outer_;
  Backend* backend_ = nullptr;
  Device device_;
  bool listed_ = false;
};

/// `tensors` are the value, the gradient and the state.
void runUpdate(const char* operation, Formula formula, std::initializer_list<const Tensor*> tensors,
               const Constants& constants) {
  if (UpdateList* list = UpdateList::current()) {
    if (list->add(formula, tensors, constants)) return;
    list->run();
  }
  const Tensor& gradient = *tensors.begin()[1];
  std::array<const Tensor*, kMostOperands> operands{};
  size_t count = 0;
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (i == 1) continue;
    const Tensor* written = operands[count++] = tensors.begin()[i];
    requireWritable(operation, *written);
    requireFloats(operation, {written, &gradient});
    requireShape(operation, "the gradient", gradient, written->sizes());
  }
  for (const Tensor* x : tensors) operands[count++] = x;
  if (gradient.nElement() > 0) backendOf(gradient).map(formula, {operands.data(), count}, constants);
}

bool isSameWork(const ListedUpdate& a, const ListedUpdate& b) {
  return a.formula == b.formula && a.count == b.count && std::equal(a.data, a.data + a.tensors, b.data);
}

}  // namespace

void detail::updateTogether(const std::function<void()>& updates) {
  UpdateList list;
  updates();
  Recording* recording = Recording::current();
  if (recording == nullptr || list.updates.empty()) return list.run();

  const Recording::Argument constants = recording->argument(list.updates.size() * sizeof(Constants));
  const auto send = [to = static_cast<Constants*>(constants.host)](const UpdateList& from) {
    std::transform(from.updates.begin(), from.updates.end(), to, std::mem_fn(&ListedUpdate::constants));
  };
  send(list);
  recording->onReplay([updates, send, recorded = list.updates] {
    UpdateList again;
    again.onlyLists = true;
    updates();
    require(std::equal(recorded.begin(), recorded.end(), again.updates.begin(), again.updates.end(), isSameWork),
            "a captured step cannot be replayed, since its optimizer has changed its rule within the step, as a "
            "momentum that reaches 0 does. Step the schedule after the optimizer.");
    send(again);
  });
  list.run(static_cast<const Constants*>(constants.device));
}

namespace kernels {

void sgdUpdate(const Tensor& value, const Tensor& gradient, const Tensor& velocity, const SGDStep& step) {
  if (!velocity.defined())
    return runUpdate("sgdUpdate", Formula::SGD, {&value, &gradient}, {step.learningRate, step.weightDecay});
  runUpdate("sgdUpdate", Formula::SGDWithMomentum, {&value, &gradient, &velocity},
            {step.learningRate, step.weightDecay, step.momentum, step.nesterov ? 1.0 : 0.0,
             step.nesterov ? step.momentum : 1.0});
}

void adamUpdate(const Tensor& value, const Tensor& gradient, const Tensor& mean, const Tensor& meanSquare,
                const AdamStep& step) {
  const auto number = static_cast<double>(step.number);
  const double decay = step.decoupled ? 1 - step.learningRate * step.weightDecay : step.weightDecay;
  runUpdate("adamUpdate", step.decoupled ? Formula::AdamW : Formula::Adam, {&value, &gradient, &mean, &meanSquare},
            {step.learningRate / (1 - std::pow(step.beta1, number)), decay, step.beta1, 1 - step.beta1, step.beta2,
             1 - step.beta2, 1 / std::sqrt(1 - std::pow(step.beta2, number)), step.epsilon});
}

void rmspropUpdate(const Tensor& value, const Tensor& gradient, const Tensor& meanSquare, const Tensor& mean,
                   const Tensor& velocity, const RMSpropStep& step) {
  const Constants constants{step.learningRate, step.weightDecay,          step.alpha,   1 - step.alpha,
                            step.epsilon,      step.centered ? 1.0 : 0.0, step.momentum};
  if (!step.centered && step.momentum == 0 && !mean.defined() && !velocity.defined())
    return runUpdate("rmspropUpdate", Formula::RMSprop, {&value, &gradient, &meanSquare}, constants);
  runUpdate("rmspropUpdate", Formula::RMSpropWithAverages, {&value, &gradient, &meanSquare, &mean, &velocity},
            constants);
}

void adagradUpdate(const Tensor& value, const Tensor& gradient, const Tensor& sumOfSquares, const AdagradStep& step) {
  runUpdate("adagradUpdate", Formula::Adagrad, {&value, &gradient, &sumOfSquares},
            {step.learningRate, step.weightDecay, step.epsilon});
}

void adadeltaUpdate(const Tensor& value, const Tensor& gradient, const Tensor& meanSquare,
                    const Tensor& meanSquareChange, const AdadeltaStep& step) {
  runUpdate("adadeltaUpdate", Formula::Adadelta, {&value, &gradient, &meanSquare, &meanSquareChange},
            {step.learningRate, step.weightDecay, step.rho, 1 - step.rho, step.epsilon});
}

}  // namespace kernels
}  // namespace wick
