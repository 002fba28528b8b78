#pragma once

#include "support/sweep.h"

namespace sweep {

struct AttentionSizes {
  int64_t batch, keyHeads, group, time, keys, size;
};

/// Both passes against plain loops, with the masks, the dropout and the strides that the trial picks.
void checkAttention(Trial& trial, const AttentionSizes& n);

}  // namespace sweep
