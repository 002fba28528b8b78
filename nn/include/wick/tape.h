// Automatic differentiation for what lies between layers: a loss, a sampling step, a loop. docs/tape.md explains it.
#pragma once

#include <wick/nn.h>
#include <wick/nn/parameter.h>
#include <wick/tape/distributions.h>
#include <wick/tape/jacobian.h>
#include <wick/tape/operations.h>
#include <wick/tape/tape.h>
#include <wick/tape/traced.h>
