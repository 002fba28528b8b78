#include "containers/children.h"
#include "criteria/terms.h"
#include "module/values.h"

#include <wick/nn/criterion_lists.h>

namespace wick::nn {
namespace {

Value scaledBy(const Value& gradient, double weight) {
  return weight == 1 ? gradient : mapTensors(gradient, [&](const Tensor& x) { return x.defined() ? x * weight : x; });
}

/// Adds a criterion's weighted terms to those of the criteria before it.
Tensor addTerms(const Tensor& total, const Tensor& terms, double weight) {
  if (!total.defined()) return terms * weight;
  require(terms.sizes() == total.sizes(), "its criteria's terms must have one shape to be added, but they have ",
          total.sizes(), " and ", terms.sizes(), ". Call forwardEach on each criterion.");
  return total.add(terms, weight);
}

Tensor addLoss(const Tensor& total, const Tensor& loss, double weight) {
  return addTerms(total, total.defined() ? loss.to(total.device()).to(total.dtype()) : loss, weight);
}

}  // namespace

void CriterionList::declare(Fields& f) { f.option("weights", weights); }

void CriterionList::checkList() const {
  require(!criterions.empty(), "it has no criteria. Add some.");
  require(weights.empty() || weights.size() == criterions.size(), "it has ", criterions.size(), " criteria, but ",
          weights.size(), " weights");
}

void CriterionList::append(std::shared_ptr<Criterion> criterion, double weight) {
  require(criterion != nullptr && criterion.get() != this, "a list of criteria cannot hold a null pointer, or itself");
  weights.resize(criterions.size(), 1);
  criterions.push_back(std::move(criterion));
  weights.push_back(weight);
}

double MultiCriterion::updateOutput(const Value& input, const Value& target) {
  checkList();
  double loss = 0;
  for (size_t i = 0; i < criterions.size(); ++i) loss += weightOf(i) * criterions[i]->forward(input, target);
  return loss;
}

Tensor MultiCriterion::updateLoss(const Value& input, const Value& target) {
  if (!givesStockLoss(*this, input)) return {};
  checkList();
  Tensor total;
  for (size_t i = 0; i < criterions.size(); ++i)
    total = addLoss(total, criterions[i]->loss(input, target), weightOf(i));
  return total;
}

Value MultiCriterion::updateGradInput(const Value& input, const Value& target) {
  checkList();
  Value total;
  for (size_t i = 0; i < criterions.size(); ++i)
    total = addGradients(total, scaledBy(criterions[i]->backward(input, target), weightOf(i)));
  return total;
}

Tensor MultiCriterion::updateEachOutput(const Value& input, const Value& target) {
  checkList();
  Tensor total;
  for (size_t i = 0; i < criterions.size(); ++i)
    total = addTerms(total, criterions[i]->forwardEach(input, target), weightOf(i));
  return total;
}

Value MultiCriterion::updateEachGradInput(const Value& input, const Value& target, const Tensor& gradLosses) {
  checkList();
  Value total;
  for (size_t i = 0; i < criterions.size(); ++i)
    total = addGradients(total, criterions[i]->backwardEach(input, target, gradLosses * weightOf(i)));
  return total;
}

void ParallelCriterion::declare(Fields& f) {
  f.option("repeatTarget", repeatTarget);
  CriterionList::declare(f);
}

void ParallelCriterion::checkTables(const Value& input, const Value& target) const {
  checkList();
  requireTableOf(input, criterions.size(), "a table with an entry for each criterion");
  if (!repeatTarget && (!target.isTable() || target.size() != input.size()))
    fail("the target must be a table of ", input.size(), ", but it is ", shapeOf(target));
}

double ParallelCriterion::updateOutput(const Value& input, const Value& target) {
  checkTables(input, target);
  double loss = 0;
  for (size_t i = 0; i < criterions.size(); ++i)
    loss += weightOf(i) * criterions[i]->forward(input[i], repeatTarget ? target : target[i]);
  return loss;
}

Tensor ParallelCriterion::updateLoss(const Value& input, const Value& target) {
  if (!givesStockLoss(*this, input)) return {};
  checkTables(input, target);
  Tensor total;
  for (size_t i = 0; i < criterions.size(); ++i)
    total = addLoss(total, criterions[i]->loss(input[i], repeatTarget ? target : target[i]), weightOf(i));
  return total;
}

Value ParallelCriterion::updateGradInput(const Value& input, const Value& target) {
  checkTables(input, target);
  Table gradients;
  for (size_t i = 0; i < criterions.size(); ++i)
    gradients.push_back(scaledBy(criterions[i]->backward(input[i], repeatTarget ? target : target[i]), weightOf(i)));
  return gradients;
}

Tensor ParallelCriterion::updateEachOutput(const Value& input, const Value& target) {
  checkTables(input, target);
  Tensor total;
  for (size_t i = 0; i < criterions.size(); ++i)
    total = addTerms(total, criterions[i]->forwardEach(input[i], repeatTarget ? target : target[i]), weightOf(i));
  return total;
}

Value ParallelCriterion::updateEachGradInput(const Value& input, const Value& target, const Tensor& gradLosses) {
  checkTables(input, target);
  Table gradients;
  for (size_t i = 0; i < criterions.size(); ++i)
    gradients.push_back(
        criterions[i]->backwardEach(input[i], repeatTarget ? target : target[i], gradLosses * weightOf(i)));
  return gradients;
}

}  // namespace wick::nn
