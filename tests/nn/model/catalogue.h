// The cases of wick's modules and criteria, which tests/data/cases/ holds with PyTorch's results. What all of them must
// do is tested over these lists. tests/data/cases/fixtures.py says how to add a case, and gives the tensors' names.
#pragma once

#include "support/support.h"

#include <wick/nn/all.h>
#include <wick/nn/jacobian.h>

namespace test {

struct CatalogueCase {
  bool has(const std::string& flag) const { return (" " + flags + " ").find(" " + flag + " ") != std::string::npos; }
  /// The tensor or table of this name on the test device, with floating tensors in `dtype`. It may be undefined.
  nn::Value value(const std::string& name, DType dtype = DType::Float64) const;

  std::string flags;
  std::string description;
  TensorMap tensors;
  nn::Value input = {};   ///< in Float64, on the test device
  nn::Value target = {};  ///< of a criterion
  nn::JacobianOptions options = {};
};
using ModuleCase = CatalogueCase;
using CriterionCase = CatalogueCase;

/// The folder tests/, also for a program that is built in one below it.
std::filesystem::path testsFolder();

std::vector<CatalogueCase> allCases();
/// These leave out the cases that are for their values alone.
std::vector<ModuleCase> moduleCases();
std::vector<CriterionCase> criterionCases();

}  // namespace test
