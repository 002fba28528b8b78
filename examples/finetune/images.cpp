#include "images.h"

#include <wick/kernels/resample.h>

#include <libexif/exif-data.h>
#include <stb/stb_image.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <memory>

namespace examples {
namespace {

using namespace wick;
namespace fs = std::filesystem;

// The settings that timm publishes with resnet18.a1_in1k: the shorter side becomes 235, and the middle 224 are kept.
// Other sizes keep that proportion.
constexpr int64_t kSide = 224;
constexpr int64_t kShorterSide = 235;
constexpr int64_t kMostPixels = int64_t{1} << 27;

/// (planes, height, width) in UInt8: red, green, blue, and alpha if the file has it.
Tensor decode(const fs::path& path) {
  const auto refusal = [&](const std::string& why) { return Error("cannot read " + path.string() + ": " + why); };
  std::error_code error;
  if (!fs::is_regular_file(path, error)) throw refusal(error ? error.message() : "it is not a file");
  std::string start(4, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), 4);
  if (start != "\x89PNG" && !start.starts_with("\xff\xd8\xff")) throw refusal("it is not a JPEG or a PNG");

  int width = 0, height = 0, planes = 0;
  if (stbi_info(path.c_str(), &width, &height, &planes) != 0 && int64_t{width} * height > kMostPixels)
    throw refusal("it has more than " + std::to_string(kMostPixels) + " pixels");
  const std::unique_ptr<uint8_t, void (*)(void*)> pixels(stbi_load(path.c_str(), &width, &height, &planes, 4),
                                                         stbi_image_free);
  if (pixels == nullptr) throw refusal("it is damaged, or of a kind that stb_image does not decode");
  return fromBlob(pixels.get(), {height, width, 4}).permute({2, 0, 1}).narrow(0, 0, planes % 2 == 0 ? 4 : 3).clone();
}

/// EXIF's number, from 1 to 8, for how the camera was held.
int orientationOf(const fs::path& path) {
  const std::unique_ptr<ExifData, void (*)(ExifData*)> data(exif_data_new_from_file(path.c_str()), exif_data_unref);
  const ExifEntry* entry = data ? exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 1;
  return exif_get_short(entry->data, exif_data_get_byte_order(data.get()));
}

Tensor flipped(const Tensor& x, int64_t dim) {
  return indexSelect(x, dim, arange(static_cast<double>(x.size(dim) - 1), -1, -1, DType::Int64));
}

Tensor upright(Tensor x, int orientation) {
  if (orientation >= 5 && orientation <= 8) x = x.transpose(1, 2);
  if (orientation == 2 || orientation == 3 || orientation == 6 || orientation == 7) x = flipped(x, 2);
  if (orientation == 3 || orientation == 4 || orientation == 7 || orientation == 8) x = flipped(x, 1);
  return x;
}

/// Catmull-Rom's cubic.
double cubic(double distance) {
  const double d = std::abs(distance);
  return d < 1 ? (1.5 * d - 2.5) * d * d + 1 : d < 2 ? ((2.5 - 0.5 * d) * d - 4) * d + 2 : 0;
}

/// The middle `side` slices of `dim`, after scaling it to `size`. In shrinking, the filter widens so as not to alias.
Tensor scaledMiddle(const Tensor& x, int64_t dim, int64_t size, int64_t side) {
  const double step = static_cast<double>(x.size(dim)) / static_cast<double>(size);
  const double width = std::max(step, 1.0);
  const double margin = std::nearbyint(static_cast<double>(size - side) / 2);
  std::vector<kernels::ResampleTerm> terms;
  for (int64_t to = 0; to < side; ++to) {
    const double centre = (margin + static_cast<double>(to) + 0.5) * step - 0.5;
    const size_t first = terms.size();
    double total = 0;
    for (auto from = static_cast<int64_t>(std::max(centre - 2 * width, 0.0));
         from < x.size(dim) && static_cast<double>(from) < centre + 2 * width; ++from) {
      terms.push_back({to, from, cubic((static_cast<double>(from) - centre) / width)});
      total += terms.back().weight;
    }
    for (size_t i = first; i < terms.size(); ++i) terms[i].weight /= total;
  }
  return clamp(kernels::resample(x, dim, side, terms), 0, 255);
}

bool isHidden(const fs::path& path) {
  return path.filename().string().starts_with('.') || path.filename() == "__MACOSX";
}

bool isImage(const fs::path& path) {
  std::string ending = path.extension().string();
  for (char& c : ending) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return ending == ".jpg" || ending == ".jpeg" || ending == ".png";
}

std::vector<fs::path> imagesUnder(const fs::path& folder) {
  std::vector<fs::path> paths;
  for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::recursive_directory_iterator(); ++entry) {
    if (isHidden(*entry)) {
      entry.disable_recursion_pending();
    } else if (isImage(*entry) && !entry->is_directory()) {
      paths.push_back(*entry);
    }
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

}  // namespace

Tensor loadImage(const fs::path& path, const ImageFormat& format) {
  Tensor x = upright(decode(path), orientationOf(path)).to(DType::Float32);
  if (x.size(0) == 4) x = 255 - (255 - x.narrow(0, 0, 3)) * (x[3] / 255);  // on white
  const Shape sides{format.planes, format.height, format.width};
  const int64_t tighter = x.size(1) * sides[2] < x.size(2) * sides[1] ? 1 : 2;
  const int64_t before = x.size(tighter), after = sides[tighter] * kShorterSide / kSide;
  for (const int64_t dim : {2, 1}) x = scaledMiddle(x, dim, x.size(dim) * after / before, sides[dim]);
  if (format.planes == 1) x = sum(x * fromData({0.299F, 0.587F, 0.114F}, {3, 1, 1}), 0, true);
  x = format.bytes ? (x + 0.5).to(DType::UInt8) : (x / 255 - format.mean) / format.deviation;
  return format.planesLast ? x.permute({1, 2, 0}) : x;
}

ImageFolder::ImageFolder(const fs::path& folder) {
  if (!fs::is_directory(folder)) throw Error("there is no folder " + folder.string());
  std::vector<fs::path> entries(fs::directory_iterator(folder), {});
  std::sort(entries.begin(), entries.end());
  for (const fs::path& entry : entries) {
    if (!fs::is_directory(entry) || isHidden(entry)) continue;
    std::vector<fs::path> images = imagesUnder(entry);
    if (images.empty()) continue;
    classes.push_back(entry.filename().string());
    if (classes.back().find_first_of("\r\n") != std::string::npos)
      throw Error("the name of the class " + entry.string() + " has a line break");
    files.push_back(std::move(images));
  }
  if (classes.size() < 2)
    throw Error(folder.string() + " must have a subfolder of JPEG or PNG images for each of two or more classes");
}

}  // namespace examples
