// What a training loop needs beside the network.
#pragma once

#include <wick/data/augmentation.h>
#include <wick/data/csv.h>
#include <wick/data/loader.h>
#include <wick/nn/capture.h>
#include <wick/nn/checkpoint.h>
#include <wick/nn/initialization.h>
#include <wick/nn/nan_watch.h>
#include <wick/nn/profile.h>
#include <wick/optim/confusion_matrix.h>
#include <wick/optim/lbfgs.h>
#include <wick/optim/optimizers.h>
#include <wick/optim/schedules.h>
