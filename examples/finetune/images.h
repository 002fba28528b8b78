#pragma once

#include <wick/tensor.h>

namespace examples {

/// How a network takes its images. The defaults are those of most networks that were trained on ImageNet.
struct ImageFormat {
  int64_t planes = 3;  ///< 1 for grey
  int64_t height = 224, width = 224;
  bool planesLast = false;
  bool bytes = false;  ///< the pixels come as they are, from 0 to 255
  int64_t batch = 0;   ///< 0 for any
  /// A pixel from 0 to 1 becomes (pixel - mean) / deviation. Each has one number for each plane, or one for all.
  wick::Tensor mean = wick::fromData({0.485F, 0.456F, 0.406F}, {3, 1, 1});
  wick::Tensor deviation = wick::fromData({0.229F, 0.224F, 0.225F}, {3, 1, 1});
};

/// A JPEG or PNG as the network takes it: upright, scaled, cut to its middle and normalised.
wick::Tensor loadImage(const std::filesystem::path& path, const ImageFormat& format);

/// The images of a folder that has a subfolder for each class, in the order of their names.
struct ImageFolder {
  explicit ImageFolder(const std::filesystem::path& folder);

  std::vector<std::string> classes;
  std::vector<std::vector<std::filesystem::path>> files;  ///< of each class
};

}  // namespace examples
