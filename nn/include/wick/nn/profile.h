#pragma once

#include <wick/nn/module.h>

namespace wick::nn {

/// While it lives, it times the passes that this thread runs through each layer of a network. Layers are not fused
/// meanwhile, and a GPU is waited for around each. Destroy it on the thread that made it.
class WICK_EXPORT Profile {
 public:
  struct Time {
    int64_t calls = 0;
    double seconds = 0;  ///< of all calls, with the layers inside
  };
  struct Row {
    std::string path;  ///< as in a state dict, and empty for the network itself
    std::string label;
    Time forward = {};  ///< with `predict`
    Time backward = {};
  };

  explicit Profile(const Module& net);
  ~Profile();

  /// Parents first.
  const std::vector<Row>& rows() const;
  /// Starts again from zero: after the first steps, say, which fill the caches.
  void reset();

 private:
  class Observer;
  std::unique_ptr<Observer> observer_;
};

/// Prints each layer's milliseconds for one pass of the network, and its share of the whole.
WICK_EXPORT std::ostream& operator<<(std::ostream& out, const Profile& profile);

}  // namespace wick::nn
