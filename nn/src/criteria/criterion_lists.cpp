#include "containers/children.h"
#include "module/checks.h"
#include "module/values.h"

#include <wick/nn/criterion_lists.h>

namespace wick::nn {
namespace {

Value scaledBy(const Value& gradient, double weight) {
  return weight == 1 ? gradient : mapTensors(gradient, [&](const Tensor& x) { return x.defined() ? x * weight : x; });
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

Value MultiCriterion::updateGradInput(const Value& input, const Value& target) {
  checkList();
  Value total;
  for (size_t i = 0; i < criterions.size(); ++i)
    total = addGradients(total, scaledBy(criterions[i]->backward(input, target), weightOf(i)));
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

Value ParallelCriterion::updateGradInput(const Value& input, const Value& target) {
  checkTables(input, target);
  Table gradients;
  for (size_t i = 0; i < criterions.size(); ++i)
    gradients.push_back(scaledBy(criterions[i]->backward(input[i], repeatTarget ? target : target[i]), weightOf(i)));
  return gradients;
}

}  // namespace wick::nn
