// The layers that have higher derivatives, as operations on Vars. The layer's forward pass has checked the input.
#include "layers/pairing.h"
#include "tape/expression.h"

#include <wick/nn/cmul.h>
#include <wick/nn/dropout.h>
#include <wick/nn/elementwise.h>
#include <wick/nn/linear.h>
#include <wick/nn/products.h>
#include <wick/nn/rectifiers.h>
#include <wick/nn/reshaping.h>
#include <wick/nn/shapes.h>
#include <wick/nn/table_shapes.h>
#include <wick/nn/tables.h>

namespace wick::nn {
namespace {

using detail::Expression;

Var pairedWith(const Var& parameter, const Var& x, bool expandFirst) {
  return parameter.reshape(shapedFor(parameter.value().contiguous(), x.value(), expandFirst).sizes());
}

Var foldEntries(const Var& table, Var (*combine)(const Var&, const Var&)) {
  Var result = table[0];
  for (const Var& entry : table.entries().subspan(1)) result = combine(result, entry);
  return result;
}

/// Where `b` takes the place of `a` as the winner: the first of equals wins, and so does the first NaN.
Tensor displaces(const Var& a, const Var& b, const Tensor& isBetter) { return maximum(isBetter, (b != b) * (a == a)); }

}  // namespace

void Linear::expressOnTape(Expression& e) const { e.output = linear(e.input, e.parameter(weight), e.parameter(bias)); }

void TransposedLinear::expressOnTape(Expression& e) const {
  e.output = linear(e.input, e.parameter(weight).t(), e.parameter(bias));
}

void CMul::expressOnTape(Expression& e) const {
  e.output = e.input * pairedWith(e.parameter(weight), e.input, expandFirst);
}

void CAdd::expressOnTape(Expression& e) const {
  e.output = e.input + pairedWith(e.parameter(bias), e.input, expandFirst);
}

void MatMul::expressOnTape(Expression& e) const { e.output = matmul(e.input[0], e.input[1]); }

void MM::expressOnTape(Expression& e) const {
  e.output =
      matmul(transA ? e.input[0].transpose(-2, -1) : e.input[0], transB ? e.input[1].transpose(-2, -1) : e.input[1]);
}

void MV::expressOnTape(Expression& e) const {
  e.output = matmul(trans ? e.input[0].transpose(-2, -1) : e.input[0], e.input[1].unsqueeze(-1)).squeeze(-1);
}

void ReLU::expressOnTape(Expression& e) const { e.output = relu(e.input); }
void Tanh::expressOnTape(Expression& e) const { e.output = tanh(e.input); }
void Sigmoid::expressOnTape(Expression& e) const { e.output = sigmoid(e.input); }
void CurveActivation::expressOnTape(Expression& e) const { e.output = detail::activate(e.input, curve()); }
void Exp::expressOnTape(Expression& e) const { e.output = exp(e.input); }
void Log::expressOnTape(Expression& e) const { e.output = log(e.input); }
void Abs::expressOnTape(Expression& e) const { e.output = abs(e.input); }
void Power::expressOnTape(Expression& e) const { e.output = pow(e.input, p); }
void AddConstant::expressOnTape(Expression& e) const { e.output = e.input + constant_scalar; }
void MulConstant::expressOnTape(Expression& e) const { e.output = e.input * constant_scalar; }

// The layer's gradient at 0 is 0.
void Sqrt::expressOnTape(Expression& e) const {
  e.output = detail::onlyWhere(e.input != 0, sqrt(e.input + (e.input == 0)));
}

void PReLU::expressOnTape(Expression& e) const {
  e.output = where(e.input > 0, e.input, e.input * e.parameter(weight).reshape(slopeShapeFor(e.input.value())));
}

void RReLU::expressOnTape(Expression& e) const { e.output = where(e.input > 0, e.input, e.input * slopes_); }
void Dropout::expressOnTape(Expression& e) const { e.output = noise_.defined() ? e.input * noise_ : e.input; }

void CAddTable::expressOnTape(Expression& e) const { e.output = foldEntries(e.input, wick::operator+); }
void CSubTable::expressOnTape(Expression& e) const { e.output = e.input[0] - e.input[1]; }
void CMulTable::expressOnTape(Expression& e) const { e.output = foldEntries(e.input, wick::operator*); }
void CDivTable::expressOnTape(Expression& e) const { e.output = e.input[0] / e.input[1]; }

void CMaxTable::expressOnTape(Expression& e) const {
  e.output = foldEntries(e.input, [](const Var& a, const Var& b) { return where(displaces(a, b, b > a), b, a); });
}

void CMinTable::expressOnTape(Expression& e) const {
  e.output = foldEntries(e.input, [](const Var& a, const Var& b) { return where(displaces(a, b, b < a), b, a); });
}

// Its other subclasses change the gradient.
void Identity::expressOnTape(Expression& e) const {
  if (typeid(*this) == typeid(Identity) || typeid(*this) == typeid(Contiguous)) e.output = e.input;
}

void Reshaping::expressOnTape(Expression& e) const { e.output = e.input.reshape(shapeFor(e.input.value())); }

void JoinTable::expressOnTape(Expression& e) const {
  e.output = cat(e.input.entries(), pastBatch(dimension, e.input[0].value(), nInputDims));
}

void SelectTable::expressOnTape(Expression& e) const {
  e.output = e.input[index < 0 ? index + std::ssize(e.input.entries()) : index];
}

}  // namespace wick::nn
