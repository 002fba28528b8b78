#include "agreement.h"
#include "module/observer.h"
#include "reducer.h"
#include "shared_checkpoint.h"

#include <wick/detail/recording.h>
#include <wick/detail/storage.h>

#include <set>

namespace wick::mpi {
namespace {

class BackwardListener final : public nn::PassObserver {
 public:
  explicit BackwardListener(Reducer& reducer) : reducer_(reducer) {}

  bool wantsEveryLayer() const override { return false; }
  void end(nn::Module& module, Direction direction, const nn::Value& /*given*/, const nn::Value& /*result*/) override {
    if (direction == Direction::Backward) reducer_.passEnded(module);
  }

 private:
  Reducer& reducer_;
};

}  // namespace

struct DataParallel::State {
  nn::Module& net() const {
    require(core->module != nullptr, "the DataParallel's network no longer exists");
    return *core->module;
  }

  std::shared_ptr<nn::Core> core;
  std::shared_ptr<Channel> channel;
  Reducer reducer;
};

DataParallel::DataParallel(nn::Module& net, const World& world, const DataParallelOptions& options)
    : state_(new State{nn::ModuleAccess::corePointer(net), world.channel_, {*world.channel_, options}}) {
  require(options.bucketBytes >= 0, "DataParallel: bucketBytes must not be negative, but it is ", options.bucketBytes);
  if (options.cudaAware) Channel::requireCudaAware();
  requireSameOutline(*state_->channel, outlineOf(net) + message("buckets of ", options.bucketBytes, " bytes\n"));
  broadcast();
  nn::forEachModule(net, [&](nn::Module& module) {
    Generator& generator = nn::coreOf(module).generator;
    generator = Generator(seedOnRank(generator.seed(), world.rank()), generator.position());
  });
}

DataParallel::~DataParallel() = default;

void DataParallel::broadcast() {
  if (state_->channel->size == 1) return;
  nn::tieAliasedParameters(state_->net());
  std::set<const nn::Binding*> seen;
  for (const nn::NamedSlot& named : nn::namedSlots(state_->net())) {
    if (!seen.insert(named.slot->value.get()).second) continue;
    const Tensor host = named.value().to(Device::cpu()).contiguous();
    state_->channel->broadcast(addressOf(host), host.nElement() * static_cast<int64_t>(elementSize(host.dtype())));
    if (!host.isSetTo(named.value())) named.value().copy(host);
  }
}

nn::Value DataParallel::backward(const nn::Value& input, const nn::Value& gradOutput, double scale) {
  nn::Module& net = state_->net();
  const auto ownPass = [&] { return scale != 0 ? net.backward(input, gradOutput, scale) : nn::Value(); };
  if (state_->channel->size == 1) return ownPass();
  wick::detail::refuseToRecord("exchanges gradients through DataParallel",
                               "Use the network's own backward in the step, and call averageGradients after it.");
  try {
    state_->reducer.begin(net);
    const BackwardListener listener(state_->reducer);
    nn::Value gradInput = ownPass();
    state_->reducer.finish(net);
    return gradInput;
  } catch (...) {
    if (state_->reducer.isUnderWay()) state_->channel->markBroken();
    throw;
  }
}

void DataParallel::averageGradients() { backward({}, {}, 0); }

void DataParallel::save(const nn::Checkpoint& checkpoint, const std::filesystem::path& path) {
  saveTogether(*state_->channel, checkpoint, path);
}

void DataParallel::load(nn::Checkpoint& checkpoint, const std::filesystem::path& path) {
  if (loadTogether(*state_->channel, checkpoint, path)) return;
  // What a sequence layer remembers belongs to the samples of a rank that no longer exists.
  nn::forEachModule(state_->net(),
                    [](nn::Module& module) { nn::forEachState(module, [](Tensor& state) { state = {}; }); });
}

}  // namespace wick::mpi
