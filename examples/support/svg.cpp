#include "support/svg.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <sstream>
#include <tuple>

namespace examples {
namespace {

class Svg {
 public:
  Svg(int64_t width, int64_t height) {
    out_ << R"(<svg xmlns="http://www.w3.org/2000/svg" font-family="sans-serif" font-size="13" width=")" << width
         << R"(" height=")" << height << "\">\n"
         << R"(<rect width="100%" height="100%" fill="white"/>)" << '\n';
  }

  void text(double x, double y, const std::string& words, const char* anchor = "middle", const char* colour = "#222") {
    out_ << "<text x=\"" << x << "\" y=\"" << y << "\" text-anchor=\"" << anchor << "\" fill=\"" << colour << "\">";
    for (const char c : words) {
      out_ << (c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : std::string(1, c));
    }
    out_ << "</text>\n";
  }

  void line(const std::vector<std::pair<double, double>>& points, const char* colour, double width,
            bool dashed = false) {
    out_ << R"(<polyline fill="none" stroke=")" << colour << "\" stroke-width=\"" << width
         << (dashed ? R"(" stroke-dasharray="4 4)" : "") << "\" points=\"";
    for (const auto& [x, y] : points) out_ << x << ',' << y << ' ';
    out_ << "\"/>\n";
  }

  void greyBox(int64_t x, int64_t y, int64_t width, int64_t height, int grey) {
    out_ << "<rect x=\"" << x << "\" y=\"" << y << "\" width=\"" << width << "\" height=\"" << height
         << "\" fill=\"rgb(" << grey << ',' << grey << ',' << grey << ")\"/>";
  }

  std::string finish() { return out_.str() + "</svg>\n"; }

 private:
  std::ostringstream out_;
};

/// 1, 2 or 5 times a power of ten, giving about five ticks up to `range`.
double tickFor(double range) {
  const double power = std::pow(10, std::floor(std::log10(range / 5)));
  return power * (range / power > 25 ? 10 : range / power > 12 ? 5 : range / power > 6 ? 2 : 1);
}

std::string shortest(double value) {
  std::ostringstream text;
  text << value;
  return text.str();
}

}  // namespace

std::string curvesSvg(const std::string& title, const std::string& xLabel, const std::vector<Curve>& curves) {
  constexpr double kLeft = 64;
  constexpr double kRight = 690;
  constexpr double kTop = 40;
  constexpr double kBottom = 350;
  constexpr std::array kColours{"#1f63b5", "#e07b00", "#2e8b46", "#c62828", "#7b4fb0"};

  double left = 0;
  double right = 1e-9;
  double lowest = 0;
  double highest = 1e-9;
  for (const Curve& curve : curves) {
    for (const auto& [x, y] : curve.points) {
      std::tie(left, right) = std::pair(std::min(left, x), std::max(right, x));
      std::tie(lowest, highest) = std::pair(std::min(lowest, y), std::max(highest, y));
    }
  }
  const double tick = tickFor(highest - lowest);
  const auto firstTick = static_cast<int>(std::floor(lowest / tick));
  const auto lastTick = static_cast<int>(std::ceil(highest / tick));
  const auto x = [&](double value) { return kLeft + (kRight - kLeft) * (value - left) / (right - left); };
  const auto y = [&](double value) {
    return kBottom - (kBottom - kTop) * (value / tick - firstTick) / (lastTick - firstTick);
  };

  Svg svg(720, 400);
  for (int i = firstTick; i <= lastTick; ++i) {
    svg.line({{kLeft, y(i * tick)}, {kRight, y(i * tick)}}, "#ddd", 1);
    svg.text(kLeft - 8, y(i * tick) + 4, shortest(i * tick), "end");
  }
  const double xTick = tickFor(right - left);
  for (auto i = static_cast<int>(std::ceil(left / xTick)); i * xTick <= right; ++i)
    svg.text(x(i * xTick), kBottom + 20, shortest(i * xTick));
  size_t count = 0;
  for (Curve curve : curves) {
    const char* colour = curve.isReference ? "#222" : kColours[count++ % kColours.size()];
    for (auto& point : curve.points) point = {x(point.first), y(point.second)};
    svg.line(curve.points, colour, curve.isReference ? 1 : 2, curve.isReference);
    if (!curve.name.empty()) svg.text(kRight, kTop + 18 * static_cast<double>(count), curve.name, "end", colour);
  }
  svg.text((kLeft + kRight) / 2, 24, title);
  svg.text((kLeft + kRight) / 2, kBottom + 40, xLabel);
  return svg.finish();
}

std::string lossCurveSvg(const std::string& title, const std::vector<double>& losses) {
  constexpr int64_t kMostPoints = 200;
  Curve curve;
  const int64_t stretch = std::ssize(losses) / kMostPoints + 1;
  for (int64_t first = 0; first < std::ssize(losses); first += stretch) {
    const int64_t count = std::min(stretch, std::ssize(losses) - first);
    const double mean = std::accumulate(&losses[first], &losses[first] + count, 0.0) / static_cast<double>(count);
    if (std::isfinite(mean)) curve.points.emplace_back(first + count, mean);
  }
  return curvesSvg(title, "step", {curve});
}

std::string predictionsSvg(const wick::Tensor& images, const wick::Tensor& predicted, const wick::Tensor& labels,
                           const std::vector<std::string>& classNames) {
  const wick::Tensor greys = (images.to(wick::Device::cpu()) * 255).to(wick::DType::UInt8);
  const int64_t height = images.size(2);
  const int64_t width = images.size(3);
  const int64_t pixel = std::max<int64_t>(84 / std::max(width, height), 1);
  const int64_t cellWidth = std::max<int64_t>(width * pixel, 84) + 20;
  const int64_t cellHeight = height * pixel + 48;
  const int64_t columns = std::clamp<int64_t>(900 / cellWidth, 1, 8);

  Svg svg(columns * cellWidth, (images.size(0) + columns - 1) / columns * cellHeight + 10);
  const uint8_t* grey = greys.data<uint8_t>();
  for (int64_t i = 0; i < images.size(0); ++i) {
    const int64_t left = i % columns * cellWidth + 10;
    const int64_t top = i / columns * cellHeight + 10;
    svg.greyBox(left, top, width * pixel, height * pixel, 0);
    for (int64_t p = 0; p < height * width; ++p, ++grey) {
      if (*grey > 0) svg.greyBox(left + p % width * pixel, top + p / width * pixel, pixel, pixel, *grey);
    }
    const auto guess = static_cast<size_t>(predicted[i].item());
    const auto truth = static_cast<size_t>(labels[i].item());
    const double middle = static_cast<double>(2 * left + width * pixel) / 2;
    const auto below = static_cast<double>(top + height * pixel);
    svg.text(middle, below + 16, classNames.at(guess), "middle", guess == truth ? "#222" : "#c62828");
    if (guess != truth) svg.text(middle, below + 32, "(" + classNames.at(truth) + ")");
  }
  return svg.finish();
}

}  // namespace examples
