// Weighted sums of criteria.
#pragma once

#include <wick/nn/criterion.h>

namespace wick::nn {

/// The base of MultiCriterion and ParallelCriterion.
class WICK_EXPORT CriterionList : public Criterion {
 public:
  void declare(Fields& f);

  std::vector<std::shared_ptr<Criterion>> criterions;
  std::vector<double> weights;  ///< one for each; if it is empty, all are 1

 protected:
  /// Throws if there are no criteria, or another number of weights.
  void checkList() const;
  double weightOf(size_t i) const { return weights.empty() ? 1 : weights[i]; }
  void append(std::shared_ptr<Criterion> criterion, double weight);
};

/// Gives a list an `add` that chains. It takes a criterion, or shares a pointer to one.
template <class Derived>
class CriterionListOf : public CriterionList {
 public:
  template <class T>
  Derived& add(T criterion, double weight = 1) & {
    if constexpr (std::is_base_of_v<Criterion, T>) {
      append(std::make_shared<T>(std::move(criterion)), weight);
    } else {
      append(std::move(criterion), weight);
    }
    return static_cast<Derived&>(*this);
  }
  template <class T>
  Derived&& add(T criterion, double weight = 1) && {
    return std::move(add(std::move(criterion), weight));
  }
};

/// All get the same input and target.
class WICK_EXPORT MultiCriterion : public CriterionListOf<MultiCriterion> {
 public:
  double updateOutput(const Value& input, const Value& target) override;
  Tensor updateLoss(const Value& input, const Value& target) override;
  Value updateGradInput(const Value& input, const Value& target) override;
  /// The weighted sum of the criteria's terms, which must have one shape.
  Tensor updateEachOutput(const Value& input, const Value& target) override;
  Value updateEachGradInput(const Value& input, const Value& target, const Tensor& gradLosses) override;
};

/// Each gets its own entry of the input, and of the target unless `repeatTarget` gives them all the whole.
class WICK_EXPORT ParallelCriterion : public CriterionListOf<ParallelCriterion> {
 public:
  explicit ParallelCriterion(bool repeatTarget = false) : repeatTarget(repeatTarget) {}
  void declare(Fields& f);
  double updateOutput(const Value& input, const Value& target) override;
  Tensor updateLoss(const Value& input, const Value& target) override;
  Value updateGradInput(const Value& input, const Value& target) override;
  /// The weighted sum of the criteria's terms, which must have one shape.
  Tensor updateEachOutput(const Value& input, const Value& target) override;
  Value updateEachGradInput(const Value& input, const Value& target, const Tensor& gradLosses) override;

  bool repeatTarget;

 private:
  void checkTables(const Value& input, const Value& target) const;
};

}  // namespace wick::nn
