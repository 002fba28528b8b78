// Written by make_program.py from a release's headers. Do not edit it.
#include "../any.h"

#include <wick/armadillo.h>

namespace released {

void use_QR() {
  refer<wick::Tensor>(any<wick::QR&>().q);
  refer<wick::Tensor>(any<wick::QR&>().r);
  (void)wick::QR{any<wick::Tensor>(), any<wick::Tensor>()};
  (void)wick::QR{.q = any<wick::Tensor>(), .r = any<wick::Tensor>()};
}

void use_SVD() {
  refer<wick::Tensor>(any<wick::SVD&>().u);
  refer<wick::Tensor>(any<wick::SVD&>().s);
  refer<wick::Tensor>(any<wick::SVD&>().v);
  (void)wick::SVD{any<wick::Tensor>(), any<wick::Tensor>(), any<wick::Tensor>()};
  (void)wick::SVD{.u = any<wick::Tensor>(), .s = any<wick::Tensor>(), .v = any<wick::Tensor>()};
}

void use_wick_armadillo_12() {
  take<wick::Tensor>(wick::solve(any<const wick::Tensor &>(), any<const wick::Tensor &>()));
  take<wick::QR>(wick::qr(any<const wick::Tensor &>()));
  take<wick::SVD>(wick::svd(any<const wick::Tensor &>()));
  wick::fillOrthogonal(any<const wick::Tensor &>(), any<double>());
  wick::fillOrthogonal(any<const wick::Tensor &>());
}

}
