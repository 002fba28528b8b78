#pragma once

#define WICK_UPDATE_FORMULAS(X) \
  X(SGD) X(SGDWithMomentum) X(Adam) X(AdamW) X(RMSprop) X(RMSpropWithAverages) X(Adagrad) X(Adadelta)
