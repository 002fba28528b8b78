// <wick/nn.h> with every layer and criterion that has been added since version 0.1.0. This header gains names at each
// release, and <wick/nn.h> does not, so that a program's own `Mish` beside `using namespace wick::nn` stays
// unambiguous.
#pragma once

#include <wick/nn.h>
#include <wick/nn/later_classes.h>
#include <wick/nn/predictor.h>
