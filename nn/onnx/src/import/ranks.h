#pragma once

#include "import/draft.h"

namespace wick::nn::imported {

/// Whether `word` is among `words`, which have spaces between them.
bool isAmong(std::string_view word, std::string_view words);

/// Works out ranks, node by node. They choose between layers, and older operators' meanings depend on them.
class RankFinder {
 public:
  explicit RankFinder(Draft& draft);
  void visit(const Node& node);

 private:
  /// Of a vector, or -1. That of a shape is the rank of what is given the shape.
  int64_t length(Id id) const;
  int64_t rankOfResult(const Node& node) const;
  int64_t lengthOfResult(const Node& node) const;

  Draft& draft_;
  std::map<Id, int64_t> lengths_;
};

}  // namespace wick::nn::imported
