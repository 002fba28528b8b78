// Every rank runs every case. A case compares the job with a network that this rank trains by itself.
#include "support/networks.h"
#include "support/twice.h"

#include <wick/mpi.h>
#include <wick/tape.h>

#include <mpi.h>

#include <thread>

using namespace test;
using namespace wick::nn;

namespace {

/// The Float64 elements of each sum that has been started.
std::vector<int> summed;
int threadsOfRank = 0;

const mpi::World& world() {
  static const mpi::World only = [] {
    setNumThreads(64);
    return mpi::World({.timeoutSeconds = 60});
  }();
  if (threadsOfRank == 0) threadsOfRank = numThreads();
  setNumThreads(1);
  return only;
}

/// A tied weight, nested containers, a cell that is gone through once for each step of time, and a frozen layer.
Sequential mixedNet(uint64_t seed) {
  registerModule<Scale>("Scale");
  manualSeed(seed);
  Sequential net{Linear(3, 4),    Residual{Linear(4, 4), Tanh()}, Scale(4),      Linear(4, 4),
                 Replicate(3, 0), Sequencer(LSTM(4, 4)),          Select(0, -1), Linear(4, 2)};
  net.get(3)->share(*net.get<Residual>(1).get(0), "weight");
  net.get(2)->setTrainable(false);
  return ready(std::move(net));
}

/// In batches of 7, the last has one sample.
data::Loader loaderFor(const data::Shard& shard) {
  const Tensor inputs = sin(arange(22 * 3, DType::Float64, device()) * 1.7).view({22, 3});
  return {inputs, sum(inputs, 1) > 0, {.batchSize = 7, .shuffle = true, .shard = {shard.index, shard.count, 5}}};
}

/// Calls `step(x, y)` for so many batches.
void forBatches(data::Loader& loader, int count, const std::function<void(const Value&, const Tensor&)>& step) {
  while (count > 0) {
    for (const auto& [x, y] : loader) {
      step(x, y);
      if (--count == 0) return;
    }
  }
}

/// Forward and backward, through `parallel` if there is one. Returns this rank's loss.
double passes(Module& net, mpi::DataParallel* parallel, const Value& x, const Tensor& y, double weight) {
  CrossEntropyCriterion criterion;
  const Tensor scores = net.forward(x);
  const Value gradient = criterion.backward(scores, y);
  parallel != nullptr ? parallel->backward(x, gradient, weight) : net.backward(x, gradient, weight);
  return criterion.forward(scores, y);
}

bool sameOnAllRanks(const Tensor& x) {
  const double mark = sum(x * arange(1, static_cast<double>(x.size(0)) + 1, DType::Float64, x.device())).item();
  return world().max(mark) == -world().max(-mark);
}

/// A file in a folder of rank 0.
std::filesystem::path fileOfJob(const TemporaryFolder& folder) {
  return world().isFirst() ? folder / "file" : "unused";
}

/// Lets every rank catch up, and notes how many sums have been started.
struct Meeting : Layer<Meeting> {
  Value updateOutput(const Value& x) override { return x; }
  Value updateGradInput(const Value& /*x*/, const Value& dy) override {
    MPI_Barrier(MPI_COMM_WORLD);
    sumsSeen = summed.size();
    return dy;
  }

  size_t sumsSeen = 0;
};

}  // namespace

// MPI's profiling interface lets a program see the calls that a library makes.
extern "C" int MPI_Iallreduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op how, MPI_Comm comm,
                              MPI_Request* request) {
  if (type == MPI_DOUBLE && how == MPI_SUM) summed.push_back(count);
  return PMPI_Iallreduce(from, to, count, type, how, comm, request);
}

TEST_CASE("ranks on one machine share its cores and its GPUs") {
  REQUIRE(world().size() > 1);
  CHECK(world().localRank() == world().rank());
  if (cudaDeviceCount() >= world().size()) CHECK(world().gpu().index() == world().rank());
  if (cudaDeviceCount() == 0) CHECK_ERROR(world().gpu(), "no GPU");
  CHECK(world().sum(threadsOfRank) <= std::max<int>(world().size(), std::thread::hardware_concurrency()));
}

TEST_CASE("a job that goes back through a tape has the parameters of one process") {
  const auto train = [&](bool together) {
    Sequential net = mixedNet(0);
    std::optional<mpi::DataParallel> parallel;
    if (together) parallel.emplace(net, world());
    optim::SGD sgd(net, {.learningRate = 0.1});
    data::Loader loader = loaderFor(together ? world().shard() : data::Shard{});
    forBatches(loader, 8, [&](const Value& x, const Tensor& y) {
      Tape tape;
      const Var scores = tape(net, x) * tanh(tape(net, -x.tensor()));
      net.zeroGradParameters();
      tape.backward(tape(CrossEntropyCriterion(), scores, y) * loader.weight());
      if (together) parallel->averageGradients();
      sgd.step();
    });
    return net.getParameters().first;
  };
  CHECK_CLOSE(train(true), train(false), 1e-10);
}

TEST_CASE("a job has the parameters and the losses of one process after 50 steps, with uneven and empty parts") {
  for (const int64_t bucketBytes : {0, 200, 1 << 20}) {
    const auto train = [&](bool together) {
      Sequential net = mixedNet(together ? world().rank() : 0);
      std::optional<mpi::DataParallel> parallel;
      if (together) parallel.emplace(net, world(), mpi::DataParallelOptions{bucketBytes});
      optim::AdamW adam(net, {.learningRate = 0.02});
      data::Loader loader = loaderFor(together ? world().shard() : data::Shard{});
      std::vector<double> losses;
      forBatches(loader, 50, [&](const Value& x, const Tensor& y) {
        if (losses.size() == 20) net.get(2)->setTrainable(true);
        if (losses.size() == 30) net.getParameters();
        net.zeroGradParameters();
        const double loss = passes(net, together ? &*parallel : nullptr, x, y, loader.weight());
        losses.push_back(together ? world().mean(loss, loader.weight()) : loss);
        optim::clipGradNorm(net, 0.5);
        adam.step();
      });
      return cat({net.getParameters().first, tensor(losses)});
    };
    const Tensor found = train(true);
    CHECK_CLOSE(found, train(false), 1e-10);
    CHECK(sameOnAllRanks(found));
  }
}

TEST_CASE("batches accumulate without communication, and a tied weight is sent once") {
  const auto gradients = [&](bool together) {
    Sequential net = mixedNet(0);
    mpi::DataParallel parallel(net, world());
    data::Loader loader = loaderFor(together ? world().shard() : data::Shard{});
    summed.clear();
    forBatches(loader, 4, [&](const Value& x, const Tensor& y) { passes(net, nullptr, x, y, loader.weight()); });
    CHECK(summed.empty());
    if (together) parallel.averageGradients();
    // What is already averaged stays as it is.
    forBatches(loader, 1, [&](const Value& x, const Tensor& y) {
      passes(net, together ? &parallel : nullptr, x, y, loader.weight());
    });
    const int trainable = static_cast<int>(net.getParameters().first.size(0)) - 4;
    if (together) CHECK(summed == std::vector{trainable, trainable});
    return net.getParameters().second;
  };
  const Tensor found = gradients(true);
  CHECK_CLOSE(found, gradients(false), 1e-12);
}

TEST_CASE("the last layer's gradients leave while the backward pass goes on") {
  Sequential net{Scale(2)};
  for (int i = 0; i < 20; ++i) net.add(Meeting());
  net.add(Scale(2));
  net.to(DType::Float64);
  mpi::DataParallel parallel(net, world(), {.bucketBytes = 0});
  const Tensor x = ones({1, 2}, DType::Float64);
  summed.clear();
  parallel.backward(x, net.forward(x), 1);
  CHECK(net.get<Meeting>(1).sumsSeen == 1);
  CHECK(summed.size() == 2);
}

TEST_CASE("gradients leave during the second pass through a user's container, in which layers are fused") {
  const auto makeInner = [] {
    manualSeed(0);
    auto inner = std::make_shared<Sequential>(Sequential{Scale(2)});
    for (int i = 0; i < 20; ++i) inner->add(Meeting());
    inner->add(BatchNormalization(2)).add(ReLU()).add(Scale(2));
    inner->to(DType::Float64);
    return inner;
  };
  const Tensor x = sin(arange(10, DType::Float64) * (1.7 + world().rank())).view({5, 2});
  Twice alone(makeInner());
  alone.backward(x, alone.forward(x));
  const Tensor expected = world().sum(alone.getParameters().second) / static_cast<double>(world().size());

  const auto inner = makeInner();
  Twice net(inner);
  mpi::DataParallel parallel(net, world(), {.bucketBytes = 0});
  const Tensor y = net.forward(x);
  CHECK(!inner->get(21)->output().tensor().sharesStorage(inner->get(21)->output()));  // it was never stored
  summed.clear();
  parallel.backward(x, y, 1);
  CHECK(inner->get<Meeting>(1).sumsSeen > 0);
  CHECK(inner->get<Meeting>(1).sumsSeen < summed.size());
  CHECK_CLOSE(net.getParameters().second, expected, 1e-12);
}

TEST_CASE("L-BFGS takes the steps of one process, with weights from the ranks' own counts") {
  const auto train = [&](bool together) {
    Sequential net = mixedNet(0);
    mpi::DataParallel parallel(net, world());
    optim::LBFGS lbfgs(net, {.maxIterations = 5, .lineSearch = true});
    const data::Samples batch = *loaderFor(together ? world().shard() : data::Shard{}).begin();
    const double weight = together ? world().weight(static_cast<double>(batch.target.size(0))) : 1;
    lbfgs.step([&] {
      net.zeroGradParameters();
      const double loss = passes(net, together ? &parallel : nullptr, batch.input, batch.target, weight);
      return together ? world().mean(loss, weight) : loss;
    });
    return net.getParameters().first;
  };
  const Tensor found = train(true);
  CHECK_CLOSE(found, train(false), 1e-10);
}

TEST_CASE("ranks start from the buffers and the shuffle of rank 0, with noise of their own") {
  manualSeed(world().rank());
  const auto seed = static_cast<double>(world().shard().seed.value() >> 12);
  CHECK(world().max(seed) == seed);
  manualSeed(0);
  Sequential net = ready(Sequential{BatchNormalization(40), Dropout()});
  const Tensor buffer = net.stateDict().at("0.running_mean").fill(world().rank() + 1);
  const mpi::DataParallel parallel(net, world());
  CHECK_EQUAL(buffer, ones({40}));
  CHECK_FALSE(sameOnAllRanks(net.get(1)->forward(buffer)));
}

TEST_CASE("metrics are summed over ranks") {
  const double n = world().size();
  const double rank = world().rank();
  CHECK(world().sum(rank) == n * (n - 1) / 2);
  CHECK_EQUAL(world().sum(tensor({200, rank}, {}, DType::UInt8)), tensor({200 * n, n * (n - 1) / 2}));
  CHECK(world().mean(rank == 0 ? kNaN : 3, rank) == 3);
  CHECK(std::isnan(world().max(rank == 1 ? kNaN : 3)));
  CHECK_ERROR(world().sum(zeros({1 + world().rank()})), "differ between ranks");
}

TEST_CASE("networks that differ are named on every rank, at the start and later") {
  const bool second = world().rank() == 1;
  Sequential other{Linear(2, 2), Dropout(second ? 0.25 : 0.5)};
  CHECK_ERROR(mpi::DataParallel(other, world()), "rank 1", "layer 1", "0.25", "0.5");
  Sequential untied = tiedNet();
  if (second) untied = ready(Sequential{Linear(3, 3), Tanh(), Linear(3, 3)});
  CHECK_ERROR(mpi::DataParallel(untied, world()), "2.weight", "tied to 0.weight");

  Sequential net = smallNet();
  mpi::DataParallel parallel(net, world());
  parallel.averageGradients();
  net.get(0)->setTrainable(!second);
  CHECK_ERROR(parallel.averageGradients(), "rank 1", "0.weight", "frozen");
  net.setTrainable(true);
  const Tensor gradient = net.get<Linear>(0).gradBias.fill(2 * world().rank());
  parallel.averageGradients();
  CHECK_CLOSE(gradient, full({4}, world().size() - 1));
}

TEST_CASE("a job resumes to the same bits, with each rank's noise, statistics and values") {
  const TemporaryFolder folder;
  const auto run = [&](bool resume) {
    manualSeed(world().rank() + (resume ? 10 : 0));
    Sequential net = ready(Sequential{Linear(3, 4), Dropout(), Replicate(2, 2), Unsqueeze(3),
                                      SpatialBatchNormalization(4), Flatten(), Linear(8, 2)});
    mpi::DataParallel parallel(net, world());
    optim::Adam adam(net);
    data::Loader loader = loaderFor(world().shard());
    Tensor onSome;
    Checkpoint checkpoint(net);
    checkpoint.add("adam", adam).add("loader", loader).add("onSome", onSome);
    const auto step = [&](const Value& x, const Tensor& y) {
      net.zeroGradParameters();
      loader.weight() > 0 ? (void)passes(net, &parallel, x, y, loader.weight()) : parallel.averageGradients();
      adam.step();
    };
    if (resume) {
      parallel.load(checkpoint, fileOfJob(folder));
    } else {
      if (world().rank() != 1) onSome = tensor({1.0 * world().rank()});
      forBatches(loader, 8, step);
      loader.endEpoch();
      parallel.save(checkpoint, fileOfJob(folder));
    }
    forBatches(loader, 5, step);
    return values(cat({net.getParameters().first, net.stateDict().at("4.running_var"), random({1}),
                       onSome.defined() ? onSome.to(device()) : tensor({-1})}));
  };
  const std::vector<double> expected = run(false);
  CHECK(run(true) == expected);
}

TEST_CASE("a job and one process go on from each other's checkpoints, in the middle of an epoch") {
  const TemporaryFolder folder;
  const std::filesystem::path path = fileOfJob(folder);
  const auto run = [&](bool together, bool resume, int steps) {
    Sequential net = mixedNet(resume ? 9 : 0);
    std::optional<mpi::DataParallel> parallel;
    if (together) parallel.emplace(net, world());
    optim::SGD sgd(net, {.learningRate = 0.1, .momentum = 0.9});
    data::Loader loader = loaderFor(together ? world().shard() : data::Shard{});
    Checkpoint checkpoint(net);
    checkpoint.add("sgd", sgd).add("loader", loader);
    if (resume) together ? parallel->load(checkpoint, path) : checkpoint.load(path);
    forBatches(loader, steps, [&](const Value& x, const Tensor& y) {
      net.zeroGradParameters();
      passes(net, together ? &*parallel : nullptr, x, y, loader.weight());
      sgd.step();
    });
    together ? parallel->save(checkpoint, path) : checkpoint.save(path);
    return net.getParameters().first;
  };
  if (world().isFirst()) run(false, false, 2);
  run(true, true, 3);
  if (!world().isFirst()) return;
  const Tensor found = run(false, true, 4);
  CHECK_CLOSE(found, run(false, false, 9), 1e-10);
}

TEST_CASE("a file that rank 0 cannot write or read is an error on every rank") {
  const TemporaryFolder folder;
  Sequential net = smallNet();
  mpi::DataParallel parallel(net, world());
  Checkpoint checkpoint(net);
  CHECK_ERROR(parallel.save(checkpoint, folder / "absent" / "file"), "on rank 0", "cannot write");
  CHECK_ERROR(parallel.load(checkpoint, folder / "absent"), "on rank 0", "cannot read");
}

TEST_CASE("a rank whose share of the last batch is one sample is told of dropLast by batch normalisation") {
  Sequential net = ready(Sequential{BatchNormalization(3)});
  mpi::DataParallel parallel(net, world());
  const int64_t ranks = world().size();
  const auto epoch = [&](bool dropLast) {
    data::Loader loader(random({3 * ranks, 3}), Tensor(),
                        {.batchSize = 2 * ranks, .dropLast = dropLast, .shard = world().shard()});
    for (const auto& [x, y] : loader) parallel.backward(x, net.forward(x), loader.weight());
  };
  CHECK_ERROR(epoch(false), "BatchNormalization", "dropLast");
  epoch(true);
}

#ifdef OPEN_MPI
TEST_CASE("cudaAware is refused with Open MPI") {
  Sequential net = smallNet();
  CHECK_ERROR(mpi::DataParallel(net, world(), {.cudaAware = true}), "cudaAware", "MPI_Iallreduce");
}
#endif
