#pragma once

#include <wick/tensor.h>

namespace examples {

struct Curve {
  std::vector<std::pair<double, double>> points = {};
  std::string name = {};     ///< for the legend; it may be empty
  bool isReference = false;  ///< drawn dashed and dark, over the others
};

/// A line chart. Its axes include 0.
std::string curvesSvg(const std::string& title, const std::string& xLabel, const std::vector<Curve>& curves);

/// A chart of the loss at each step, averaged over short stretches.
std::string lossCurveSvg(const std::string& title, const std::vector<double>& losses);

/// A grid of images (count, 1, height, width) with values from 0 to 1, each above its predicted class. A wrong one is
/// red, with the true class below it.
std::string predictionsSvg(const wick::Tensor& images, const wick::Tensor& predicted, const wick::Tensor& labels,
                           const std::vector<std::string>& classNames);

}  // namespace examples
