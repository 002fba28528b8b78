// The optimizers' formulas: a part of formulas-inl.h. update_formulas.h lists them.

/// x: value, gradient. k: learning rate, weight decay.
struct SGD : OnFloats<2> {
  WICK_APPLY { y[0] = x[0] - k[0] * (x[1] + k[1] * x[0]); }
};

/// x: value, gradient, velocity. y: value, velocity.
/// k: learning rate, weight decay, momentum, and the step's shares of gradient and velocity.
struct SGDWithMomentum : OnFloats<3, 2> {
  WICK_APPLY {
    const V gradient = x[1] + k[1] * x[0];
    y[1] = flushDenormal(k[2] * x[2] + gradient);
    y[0] = x[0] - k[0] * (k[3] * gradient + k[4] * y[1]);
  }
};

/// x: value, gradient, mean, mean square. y: value, mean, mean square.
/// k: step size, weight decay, beta1, 1 - beta1, beta2, 1 - beta2, 1 / √(the mean square's correction), epsilon.
struct Adam : OnFloats<4, 3> {
  WICK_APPLY {
    const V gradient = x[1] + k[1] * x[0];
    y[1] = flushDenormal(k[2] * x[2] + k[3] * gradient);
    y[2] = flushDenormal(k[4] * x[3] + k[5] * gradient * gradient);
    y[0] = x[0] - k[0] * (y[1] / (sqrt(y[2]) * k[6] + k[7]));
  }
};

/// As Adam, but k[1] is the share of the value that the decay leaves.
struct AdamW : OnFloats<4, 3> {
  WICK_APPLY {
    y[1] = flushDenormal(k[2] * x[2] + k[3] * x[1]);
    y[2] = flushDenormal(k[4] * x[3] + k[5] * x[1] * x[1]);
    y[0] = x[0] * k[1] - k[0] * (y[1] / (sqrt(y[2]) * k[6] + k[7]));
  }
};

/// x: value, gradient, mean square. y: value, mean square. k: learning rate, weight decay, alpha, 1 - alpha, epsilon.
struct RMSprop : OnFloats<3, 2> {
  WICK_APPLY {
    const V gradient = x[1] + k[1] * x[0];
    y[1] = flushDenormal(k[2] * x[2] + k[3] * gradient * gradient);
    y[0] = x[0] - k[0] * (gradient / (sqrt(y[1]) + k[4]));
  }
};

/// As RMSprop, and after the mean square come the mean and the velocity. k goes on: 1 if centered, momentum.
struct RMSpropWithAverages : OnFloats<5, 4> {
  WICK_APPLY {
    const V gradient = x[1] + k[1] * x[0];
    y[1] = flushDenormal(k[2] * x[2] + k[3] * gradient * gradient);
    y[2] = flushDenormal(k[2] * x[3] + k[3] * gradient);
    // Rounding can take the variance of a steady gradient below zero.
    const V variance = larger(y[1] - k[5] * y[2] * y[2], V(0));
    y[3] = flushDenormal(k[6] * x[4] + gradient / (sqrt(variance) + k[4]));
    y[0] = x[0] - k[0] * y[3];
  }
};

/// x: value, gradient, sum of squares. y: value, sum of squares. k: learning rate, weight decay, epsilon.
struct Adagrad : OnFloats<3, 2> {
  WICK_APPLY {
    const V gradient = x[1] + k[1] * x[0];
    y[1] = flushDenormal(x[2] + gradient * gradient);
    y[0] = x[0] - k[0] * (gradient / (sqrt(y[1]) + k[2]));
  }
};

/// x: value, gradient, and the mean squares of the gradient and of the change. y: value and those two.
/// k: learning rate, weight decay, rho, 1 - rho, epsilon.
struct Adadelta : OnFloats<4, 3> {
  WICK_APPLY {
    const V gradient = x[1] + k[1] * x[0];
    y[1] = flushDenormal(k[2] * x[2] + k[3] * gradient * gradient);
    const V change = sqrt((x[3] + k[4]) / (y[1] + k[4])) * gradient;
    y[2] = flushDenormal(k[2] * x[3] + k[3] * change * change);
    y[0] = x[0] - k[0] * change;
  }
};
