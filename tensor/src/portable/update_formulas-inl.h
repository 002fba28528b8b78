// The optimizers' formulas: a part of formulas-inl.h. update_formulas.h lists them. A constant whose name starts with
// `restOf` is 1 minus the other, computed in Float64.

struct SGD : OnFloats<2> {
  WICK_APPLY(V value, V gradient, V learningRate, V weightDecay) {
    return value - learningRate * (gradient + weightDecay * value);
  }
};

/// The two shares choose between plain and Nesterov momentum.
struct SGDWithMomentum : OnFloats<3, 2> {
  WICK_APPLY(V value, V gradient, V velocity, V learningRate, V weightDecay, V momentum, V gradientShare,
             V velocityShare) {
    gradient = gradient + weightDecay * value;
    velocity = flushDenormal(momentum * velocity + gradient);
    return outputs(value - learningRate * (gradientShare * gradient + velocityShare * velocity), velocity);
  }
};

/// `stepSize` includes the mean's bias correction, and `correction` is 1 / √(that of the mean square).
struct Adam : OnFloats<4, 3> {
  WICK_APPLY(V value, V gradient, V mean, V meanSquare, V stepSize, V weightDecay, V beta1, V restOfBeta1, V beta2,
             V restOfBeta2, V correction, V epsilon) {
    gradient = gradient + weightDecay * value;
    mean = flushDenormal(beta1 * mean + restOfBeta1 * gradient);
    meanSquare = flushDenormal(beta2 * meanSquare + restOfBeta2 * gradient * gradient);
    return outputs(value - stepSize * (mean / (sqrt(meanSquare) * correction + epsilon)), mean, meanSquare);
  }
};

/// As Adam. `kept` is the share of the value that the weight decay leaves.
struct AdamW : OnFloats<4, 3> {
  WICK_APPLY(V value, V gradient, V mean, V meanSquare, V stepSize, V kept, V beta1, V restOfBeta1, V beta2,
             V restOfBeta2, V correction, V epsilon) {
    mean = flushDenormal(beta1 * mean + restOfBeta1 * gradient);
    meanSquare = flushDenormal(beta2 * meanSquare + restOfBeta2 * gradient * gradient);
    return outputs(value * kept - stepSize * (mean / (sqrt(meanSquare) * correction + epsilon)), mean, meanSquare);
  }
};

struct RMSprop : OnFloats<3, 2> {
  WICK_APPLY(V value, V gradient, V meanSquare, V learningRate, V weightDecay, V alpha, V restOfAlpha, V epsilon) {
    gradient = gradient + weightDecay * value;
    meanSquare = flushDenormal(alpha * meanSquare + restOfAlpha * gradient * gradient);
    return outputs(value - learningRate * (gradient / (sqrt(meanSquare) + epsilon)), meanSquare);
  }
};

/// `centered` is 1 or 0.
struct RMSpropWithAverages : OnFloats<5, 4> {
  WICK_APPLY(V value, V gradient, V meanSquare, V mean, V velocity, V learningRate, V weightDecay, V alpha,
             V restOfAlpha, V epsilon, V centered, V momentum) {
    gradient = gradient + weightDecay * value;
    meanSquare = flushDenormal(alpha * meanSquare + restOfAlpha * gradient * gradient);
    mean = flushDenormal(alpha * mean + restOfAlpha * gradient);
    // Rounding can take the variance of a steady gradient below zero.
    const V variance = larger(meanSquare - centered * mean * mean, V(0));
    velocity = flushDenormal(momentum * velocity + gradient / (sqrt(variance) + epsilon));
    return outputs(value - learningRate * velocity, meanSquare, mean, velocity);
  }
};

struct Adagrad : OnFloats<3, 2> {
  WICK_APPLY(V value, V gradient, V sumOfSquares, V learningRate, V weightDecay, V epsilon) {
    gradient = gradient + weightDecay * value;
    sumOfSquares = flushDenormal(sumOfSquares + gradient * gradient);
    return outputs(value - learningRate * (gradient / (sqrt(sumOfSquares) + epsilon)), sumOfSquares);
  }
};

struct Adadelta : OnFloats<4, 3> {
  WICK_APPLY(V value, V gradient, V meanSquare, V meanSquareChange, V learningRate, V weightDecay, V rho, V restOfRho,
             V epsilon) {
    gradient = gradient + weightDecay * value;
    meanSquare = flushDenormal(rho * meanSquare + restOfRho * gradient * gradient);
    const V change = sqrt((meanSquareChange + epsilon) / (meanSquare + epsilon)) * gradient;
    meanSquareChange = flushDenormal(rho * meanSquareChange + restOfRho * change * change);
    return outputs(value - learningRate * change, meanSquare, meanSquareChange);
  }
};
