// The settings of an optimizer's groups, which its schedules hold too.
#pragma once

#include <wick/detail/message.h>
#include <wick/optim/optimizer.h>

#include <cmath>

namespace wick::optim {

struct detail::Groups {
  struct Group {
    double learningRate = 0;
    double weightDecay = 0;
    double momentum = 0;
    /// To group 0, for `setLearningRate`. It is not finite if the rate of group 0 was zero.
    double proportion = 1;
  };

  std::vector<Group> list;
  double warmUp = 1;                                       ///< a factor on every learning rate
  std::vector<std::weak_ptr<const double>> warmUpFactors;  ///< each warm-up schedule's part of it
  bool hasMomentum = false;
  bool hasWeightDecay = false;
};

inline const std::shared_ptr<const void>& tokenOf(detail::Anchor& anchor) {
  if (anchor.token == nullptr) anchor.token = std::make_shared<char>();
  return anchor.token;
}

inline void requireNotNegative(const char* owner, const char* name, double value) {
  require(value >= 0 && std::isfinite(value), owner, ": ", name, " must be finite and not negative, but it is ", value);
}

inline void requireShare(const char* owner, const char* name, double value) {
  require(value >= 0 && value <= 1, owner, ": ", name, " must be from 0 to 1, but it is ", value);
}

inline void requireAtLeast(const char* owner, const char* name, int64_t value, int64_t least) {
  require(value >= least, owner, ": ", name, " must be at least ", least, ", but it is ", value);
}

}  // namespace wick::optim
