#include "module/observer.h"
#include "module/paths.h"
#include "module/text_table.h"
#include "module/values.h"

#include <wick/nn/profile.h>
#include <wick/tensor/runtime.h>

#include <chrono>
#include <ostream>

namespace wick::nn {

class Profile::Observer final : public PassObserver {
 public:
  explicit Observer(const Module& net) {
    for (const auto& [path, module] : placedModules(net)) {
      timers_[ModuleAccess::corePointer(*module)].row = rows.size();
      rows.push_back({path, module->label()});
    }
  }

  void begin(Module& module, Direction direction) override {
    const auto timer = timers_.find(ModuleAccess::corePointer(module));
    if (timer == timers_.end()) return;
    synchronize(device_);
    timer->second.starts[static_cast<int>(direction)] = Clock::now();
  }

  void end(Module& module, Direction direction, const Value& given, const Value& /*result*/) override {
    const auto timer = timers_.find(ModuleAccess::corePointer(module));
    if (timer == timers_.end()) return;
    forEachTensor(given, [&](const Tensor& x) { device_ = x.defined() && x.device().isCuda() ? x.device() : device_; });
    synchronize(device_);
    Row& row = rows[timer->second.row];
    Time& time = direction == Direction::Forward ? row.forward : row.backward;
    ++time.calls;
    time.seconds +=
        std::chrono::duration<double>(Clock::now() - timer->second.starts[static_cast<int>(direction)]).count();
  }

  std::vector<Row> rows;

 private:
  using Clock = std::chrono::steady_clock;
  struct Timer {
    size_t row = 0;
    std::array<Clock::time_point, 2> starts;  ///< a backward pass may run the forward pass again
  };

  std::map<std::shared_ptr<Core>, Timer> timers_;
  Device device_;
};

Profile::Profile(const Module& net) : observer_(std::make_unique<Observer>(net)) {}
Profile::~Profile() = default;

const std::vector<Profile::Row>& Profile::rows() const { return observer_->rows; }

void Profile::reset() {
  for (Row& row : observer_->rows) row.forward = row.backward = {};
}

std::ostream& operator<<(std::ostream& out, const Profile& profile) {
  const Profile::Row& whole = profile.rows().front();
  const auto milliseconds = [](const Profile::Time& time, const Profile::Time& ofWhole) {
    const auto passes = static_cast<double>(ofWhole.calls > 0 ? ofWhole.calls : time.calls);
    return withDecimals(time.calls > 0 ? 1000 * time.seconds / passes : NAN, 3);
  };
  const double total = whole.forward.seconds + whole.backward.seconds;
  std::vector<TextRow> table{{"Layer", "Forward ms", "Backward ms", "Share"}};
  for (const Profile::Row& row : profile.rows()) {
    table.push_back(
        {row.path.empty() ? row.label : row.path + " " + row.label, milliseconds(row.forward, whole.forward),
         milliseconds(row.backward, whole.backward),
         withDecimals(total > 0 ? 100 * (row.forward.seconds + row.backward.seconds) / total : NAN, 1, "%")});
  }
  return out << alignColumns(table);
}

}  // namespace wick::nn
