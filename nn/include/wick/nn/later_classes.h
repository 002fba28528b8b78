// The layers and criteria that are newer than version 0.1.0. Programs include <wick/nn/all.h>.
#pragma once

#include <wick/nn/circular_padding.h>
#include <wick/nn/ctc.h>
#include <wick/nn/decoder.h>
#include <wick/nn/hardswish.h>
#include <wick/nn/instance_norm.h>
#include <wick/nn/interpolation.h>
#include <wick/nn/mish.h>
#include <wick/nn/parameter.h>
#include <wick/nn/positions.h>
#include <wick/nn/regression_criteria.h>
#include <wick/nn/remember.h>
#include <wick/nn/rnn.h>
#include <wick/nn/selu.h>
#include <wick/nn/triplet_criterion.h>
