#pragma once

#include "channel.h"
#include "module/tree.h"

namespace wick::mpi {

/// Averages a network's gradients in buckets, each of which leaves as soon as the backward pass is done with it.
///
/// Buckets leave in one order on all ranks, whichever passes a rank gets to see.
class Reducer {
 public:
  Reducer(Channel& channel, const DataParallelOptions& options) : channel_(channel), options_(options) {}

  void begin(const nn::Module& net);
  /// A backward pass of this module has ended.
  void passEnded(const nn::Module& module);
  /// Sends the rest, waits, and writes the means to the gradients. Throws on all ranks if their networks differ.
  void finish(const nn::Module& net);
  /// Whether other ranks may be waiting for more from this one.
  bool isUnderWay() const { return underWay_; }

 private:
  /// Part of a gradient, as a vector, and its place in a bucket.
  struct Piece {
    Tensor gradient;
    int64_t start;
  };
  struct Bucket {
    std::vector<Piece> pieces;
    Tensor packed;                ///< on the gradients' device. A lone piece is its own
    Tensor sent;                  ///< the same, or its copy on the CPU
    Tensor received;              ///< beside `sent`
    std::vector<size_t> writers;  ///< the units that add to its gradients
    Channel::Operation operation = {};
  };

  /// A module. Its gradients, and those inside it, are final after the backward passes that its container announces,
  /// or else when that container's are.
  struct Unit {
    size_t end = 0;              ///< of the units inside it, which follow it
    int64_t expectedPasses = 0;  ///< 0 if they are not known
    int64_t passes = 0;
    bool isFinal = false;
  };

  bool fitsPlan(const nn::Module& net) const;
  void plan(const nn::Module& net);
  void findUnits(const nn::Module& module, std::map<const nn::Binding*, std::vector<size_t>>& writers);
  void expectPasses(const nn::Module& module, int64_t count, size_t& next);
  bool ranksAgree() const;
  void sendNext();

  Channel& channel_;
  DataParallelOptions options_;

  // The plan, which holds until the network changes.
  uint64_t lastEdit_ = 0;
  std::vector<Tensor> gradients_;
  std::vector<Bucket> buckets_;
  std::vector<Unit> units_;
  std::map<const nn::Core*, size_t> unitOf_;
  Tensor ownMark_;  ///< a hash of the outline, and its complement

  // One pass.
  bool underWay_ = false;
  size_t sent_ = 0;
  Tensor largestMark_;
  Channel::Operation comparing_;
};

}  // namespace wick::mpi
