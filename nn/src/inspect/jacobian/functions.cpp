// checkJacobian for a function of Vars, which it checks as a traced layer.
#include <wick/tape/jacobian.h>
#include <wick/tape/traced.h>

namespace wick::nn {
namespace {

class FunctionOfVars : public Layer<FunctionOfVars, Traced> {
 public:
  explicit FunctionOfVars(const std::function<Var(Tape&, const Var&)>& function) : function_(&function) {}

  std::string label() const override { return "the function"; }
  Var trace(Tape& tape, const Var& input) override { return (*function_)(tape, input); }

 private:
  const std::function<Var(Tape&, const Var&)>* function_;
};

}  // namespace

JacobianReport checkJacobian(const std::function<Var(Tape&, const Var&)>& function, const Value& input,
                             const JacobianOptions& options) {
  // A function has no batch, and is not saved.
  JacobianOptions own = options;
  own.batchOfOne = false;
  JacobianReport report = checkJacobian(FunctionOfVars(function), input, own);
  std::erase_if(report.notes, [](const std::string& note) {
    return note.starts_with("batch of one") || note.starts_with("save and load");
  });
  return report;
}

JacobianReport checkJacobian(const std::function<Var(const Var&)>& function, const Value& input,
                             const JacobianOptions& options) {
  return checkJacobian([&](Tape& /*tape*/, const Var& x) { return function(x); }, input, options);
}

}  // namespace wick::nn
