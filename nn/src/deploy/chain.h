#pragma once

#include "module/outline.h"

#include <wick/detail/packed_filters.h>

namespace wick::nn {

/// A convolution or a Linear, with the batch normalisation, the sum and the clamp after it that one kernel can apply.
///
/// The containers still call each of these layers. The first only makes room for the result, those in between hand
/// that on unread, and the last runs the kernel. That is safe because each is the only reader of the one before.
class Chain {
 public:
  enum class Link { Filters, Normalization, Sum, Clamp };

  /// Follows the node `first` as far as it can, and marks the sum that it takes. The outline is that of `root`.
  Chain(const Module& root, const detail::Outline& outline, int64_t first, std::set<int64_t>& takenSums);

  /// With `shared`, which is that of the same chain in a copy of the module, no weights are made.
  std::shared_ptr<const wick::detail::PackedFilters> makeFilters(
      std::shared_ptr<const wick::detail::PackedFilters> shared);
  /// Null if it has no such link.
  Module* moduleOf(Link link) const { return modules_[static_cast<size_t>(link)]; }

  // In the place of each link's own code. An undefined result leaves the work to that.

  Tensor start(const Tensor& input);
  Tensor pass(Link link, const Tensor& input);
  Tensor add(const Tensor& a, const Tensor& b);

 private:
  /// Whether the chain's last link is sure to follow, and nobody is to see what lies between.
  bool mayDefer() const;
  Tensor finishAt(Link link);

  const Module& root_;
  std::array<Module*, 4> modules_{};
  Link last_ = Link::Filters;
  detail::Outline::Filters own_;
  std::optional<detail::Outline::Normalization> normalization_;
  std::optional<detail::Outline::Clamp> clamp_;
  std::shared_ptr<const wick::detail::PackedFilters> filters_;

  // Between the first link and the last.
  Tensor input_, result_, addend_;
};

}  // namespace wick::nn
