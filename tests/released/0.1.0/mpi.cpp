// Written by make_program.py from a release's headers. Do not edit it.
#include "../any.h"

#include <wick/mpi.h>

namespace released {

void use_mpi_WorldOptions() {
  refer<double>(any<wick::mpi::WorldOptions&>().timeoutSeconds);
  (void)wick::mpi::WorldOptions{any<double>()};
  (void)wick::mpi::WorldOptions{.timeoutSeconds = any<double>()};
}

void use_mpi_World() {
  (void)wick::mpi::World(any<const wick::mpi::WorldOptions &>());
  (void)wick::mpi::World();
  take<int>(any<wick::mpi::World const&>().rank());
  take<int>(any<wick::mpi::World const&>().size());
  take<bool>(any<wick::mpi::World const&>().isFirst());
  take<int>(any<wick::mpi::World const&>().localRank());
  take<wick::Device>(any<wick::mpi::World const&>().gpu());
  take<wick::data::Shard>(any<wick::mpi::World const&>().shard());
  take<double>(any<wick::mpi::World const&>().weight(any<double>()));
  take<double>(any<wick::mpi::World const&>().sum(any<double>()));
  take<wick::Tensor>(any<wick::mpi::World const&>().sum(any<const wick::Tensor &>()));
  take<double>(any<wick::mpi::World const&>().max(any<double>()));
  take<double>(any<wick::mpi::World const&>().mean(any<double>(), any<double>()));
  take<double>(any<wick::mpi::World const&>().mean(any<double>()));
  any<wick::mpi::World const&>().barrier();
}

void use_mpi_DataParallelOptions() {
  refer<int64_t>(any<wick::mpi::DataParallelOptions&>().bucketBytes);
  refer<bool>(any<wick::mpi::DataParallelOptions&>().cudaAware);
  (void)wick::mpi::DataParallelOptions{any<int64_t>(), any<bool>()};
  (void)wick::mpi::DataParallelOptions{.bucketBytes = any<int64_t>(), .cudaAware = any<bool>()};
}

void use_mpi_DataParallel() {
  (void)wick::mpi::DataParallel(any<wick::nn::Module &>(), any<const wick::mpi::World &>(), any<const wick::mpi::DataParallelOptions &>());
  (void)wick::mpi::DataParallel(any<wick::nn::Module &>(), any<const wick::mpi::World &>());
  take<wick::nn::Value>(any<wick::mpi::DataParallel&>().backward(any<const wick::nn::Value &>(), any<const wick::nn::Value &>(), any<double>()));
  any<wick::mpi::DataParallel&>().averageGradients();
  any<wick::mpi::DataParallel&>().broadcast();
  any<wick::mpi::DataParallel&>().save(any<const wick::nn::Checkpoint &>(), any<const std::filesystem::path &>());
  any<wick::mpi::DataParallel&>().load(any<wick::nn::Checkpoint &>(), any<const std::filesystem::path &>());
}

}
