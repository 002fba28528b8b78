#include "core/backend.h"

namespace wick {

void failOutOfRange(IndexRole role, int64_t value, int64_t position, int64_t limit) {
  if (role == IndexRole::NonProbabilities) {
    fail("the input must be probabilities, but ", value,
         " of its elements are outside [0, 1]. Use BCEWithLogitsCriterion for raw scores.");
  }
  if (role == IndexRole::NegativeVariances)
    fail(value, " of the variances are negative. End the network that gives them with SoftPlus or Exp.");
  if (role == IndexRole::Label) {
    fail("label ", value, " at position ", position, " is out of range: there are ", limit, " classes, counted from 0");
  }
  fail("index ", value, " at position ", position, " is out of range: there are ", limit, " entries, counted from 0");
}

}  // namespace wick
