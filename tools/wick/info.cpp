#include "commands.h"

#include <wick/tensor.h>
#include <wick/tensor/gpu_libraries.h>
#include <wick/tensor/machine.h>

#include <iostream>

namespace command {
namespace {

std::string gpus() {
  try {
    wick::synchronize(wick::Device::cuda());
    return std::to_string(wick::cudaDeviceCount());
  } catch (const wick::Error& error) {
    const std::string reason = error.what();
    const size_t colon = reason.find(": ");
    return "none: " + (colon == std::string::npos ? reason : reason.substr(colon + 2));
  }
}

}  // namespace

void info() {
  const wick::MachineInfo machine = wick::machineInfo();
  const int threads = wick::numThreads();
  std::cout << "version      " WICK_VERSION "\n"
            << "vectors      " << machine.vectors << '\n'
            << "BLAS         " << machine.blas << '\n'
            << "BLAS kernel  " << machine.blasKernel << '\n'
            << "threads      " << threads << '\n'
            << "GPUs         " << gpus() << '\n'
            << "cuDNN        " << wick::cudnnDescription() << '\n'
            << "ONNX export  " << (WICK_ONNX ? "yes" : "no: build with -DWICK_ONNX=ON") << '\n';
  if (!machine.warning.empty()) std::cout << "warning: " << machine.warning << '\n';
}

}  // namespace command
