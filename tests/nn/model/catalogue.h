// A description and an input for each of wick's modules and criteria. What all of them must do is tested over this
// list.
#pragma once

#include "support/support.h"

#include <wick/nn.h>
#include <wick/nn/jacobian.h>

namespace test {

struct ModuleCase {
  std::string description;
  nn::Value input;  ///< in Float64, on the test device
  nn::JacobianOptions options = {};
};

struct CriterionCase {
  std::string description;
  nn::Value input;
  nn::Value target;
};

std::vector<ModuleCase> moduleCases();
std::vector<CriterionCase> criterionCases();

}  // namespace test
