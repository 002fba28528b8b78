#pragma once

#include <wick/nn/module.h>

namespace wick::nn {

/// Adds what `save` writes. If `load` would not give the module back, the metadata says why, and `load` refuses it.
void addModel(const Module& module, TensorMap& tensors, Metadata& metadata);
/// In its place: makes `load` refuse the file for this reason.
void addRefusal(Metadata& metadata, const std::string& reason);

}  // namespace wick::nn
