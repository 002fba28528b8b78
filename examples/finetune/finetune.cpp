// Loads an ONNX image classifier, or a ResNet-18 that PyTorch trained. It classifies images with it, or trains a new
// head on a folder of them.
//
// The layers before the head stay as they are, so each image goes through them once and the head trains on the results.
#include "classifier.h"
#include "resnet.h"
#include "support/run.h"

#include <algorithm>
#include <iostream>
#include <sstream>

using namespace wick;

namespace {

using Paths = std::vector<std::filesystem::path>;

constexpr int64_t kHeldOutEvery = 5;
constexpr size_t kImagesInBatch = 16;

struct Settings {
  std::string weights;
  std::vector<std::string> images;
  std::string labels;
  std::string data;
  std::string saveAs;
  std::string mean, deviation;
};

/// "0.5" or "0.485,0.456,0.406", in a shape that broadcasts over an image's planes.
Tensor perPlane(const std::string& flag, const std::string& text, int64_t planes) {
  std::vector<float> numbers;
  std::istringstream words(text + ",");
  char comma = 0;
  for (float number = 0; words >> number >> comma && comma == ',';) numbers.push_back(number);
  if (std::count(text.begin(), text.end(), ',') + 1 != std::ssize(numbers) ||
      (numbers.size() != 1 && std::ssize(numbers) != planes))
    throw Error(flag + " needs one number, or one for each plane with commas between, but it is " + text);
  return fromData(numbers, {std::ssize(numbers), 1, 1});
}

/// The images' results, one for each. A network that has a fixed batch size gets the last image more than once.
Tensor predictImages(nn::Module& net, const Paths& files, const examples::ImageFormat& format, Device device) {
  const size_t batch = format.batch > 0 ? static_cast<size_t>(format.batch) : kImagesInBatch;
  std::vector<Tensor> results;
  for (size_t first = 0; first < files.size(); first += batch) {
    std::vector<Tensor> images;
    for (size_t i = first; i < std::min(first + batch, files.size()); ++i)
      images.push_back(examples::loadImage(files[i], format));
    const int64_t count = std::ssize(images);
    if (format.batch > 0) images.resize(batch, Tensor(images.back()));
    results.push_back(net.predict(stack(images).to(device)).tensor().narrow(0, 0, count));
  }
  return cat(results);
}

/// A name for each line of the file, or without a file "class 0" and so on.
std::vector<std::string> classNames(const std::string& file, int64_t count) {
  std::vector<std::string> names;
  std::istringstream lines(file.empty() ? "" : loadText(file));
  for (std::string line; std::getline(lines, line);) names.push_back(line);
  while (!names.empty() && names.back().empty()) names.pop_back();
  while (file.empty() && std::ssize(names) < count) names.push_back("class " + std::to_string(names.size()));
  if (std::ssize(names) != count) {
    throw Error(file + " has " + std::to_string(names.size()) + " lines, but the network has " + std::to_string(count) +
                " classes");
  }
  return names;
}

void printLikeliest(const std::string& image, const Tensor& scores, const std::vector<std::string>& names) {
  const TopK best = topk(softmax(scores), std::min<int64_t>(5, scores.size(0)));
  std::cout << image << '\n';
  for (int64_t i = 0; i < best.values.size(0); ++i) {
    std::cout << "  " << examples::fixed(100 * best.values.at({i}), 2) << "%  "
              << names[static_cast<size_t>(best.indices.at({i}))] << '\n';
  }
}

/// Every fifth image of each class is held out.
data::Split samplesOf(nn::Module& trunk, const examples::ImageFolder& folder, const examples::ImageFormat& format,
                      Device device) {
  std::vector<Tensor> features[2], labels[2];
  for (size_t label = 0; label < folder.classes.size(); ++label) {
    std::cout << "reading " << folder.files[label].size() << " images of " << folder.classes[label] << std::endl;
    const Tensor all = predictImages(trunk, folder.files[label], format, device);
    for (int64_t i = 0; i < all.size(0); ++i) {
      const int part = i % kHeldOutEvery == kHeldOutEvery - 1 ? 1 : 0;
      features[part].push_back(all[i]);
      labels[part].push_back(full({}, static_cast<double>(label), DType::Int64, device));
    }
  }
  data::Split samples{{stack(features[0]), stack(labels[0])}, {}};
  if (!features[1].empty()) samples.heldOut = {stack(features[1]), stack(labels[1])};
  return samples;
}

std::string accuracy(nn::Module& head, const data::Samples& samples) {
  if (!samples.target.defined()) return "";
  const double share = mean(argmax(head.predict(samples.input), 1) == samples.target).item();
  return "validation accuracy " + examples::fixed(100 * share, 2) + "%";
}

/// Gives the network that has the new head.
nn::Sequential train(const nn::Sequential& pretrained, const examples::ImageFolder& folder,
                     const examples::ImageFormat& format, examples::Run& run) {
  const nn::ModulePtr& trunk = pretrained.get(0);
  const data::Split samples = samplesOf(*trunk, folder, format, run.device);
  nn::Linear head(pretrained.get<nn::Linear>(1).inputSize, std::ssize(folder.classes));
  head.setNeedsGradInput(false);
  head.to(run.device);

  nn::CrossEntropyCriterion criterion;
  optim::Adam adam(head);
  data::Loader loader(samples.train, {.batchSize = run.batchSize, .shuffle = true});
  run.start(head, adam, loader);
  auto step = nn::capture([&](const nn::Value& x, const nn::Value& y) {
    head.zeroGradParameters();
    const Tensor scores = head.forward(x);
    head.backward(x, criterion.backward(scores, y));
    adam.step();
    return criterion.loss(scores, y);
  });
  while (run.hasEpochsLeft()) {
    for (const auto& [x, y] : loader) run.endStep(step(x, y));
    run.endEpoch(accuracy(head, samples.heldOut));
  }

  nn::Sequential net{trunk->sharedClone(), head.clone()};
  run.saveResults(net);
  std::string names;
  for (const std::string& name : folder.classes) names += name + "\n";
  run.saveText("-labels.txt", names);
  return net;
}

void finetune(const Settings& settings, examples::Run& run) {
  if (settings.images.empty() && settings.data.empty() && settings.saveAs.empty())
    throw Error("give an image to classify, --data to train on, or --save-as");
  run.setUp("finetune");
  const std::shared_ptr<nn::Sequential> net = examples::isOnnx(settings.weights)
                                                  ? examples::importClassifier(settings.weights)
                                                  : examples::loadResNet(settings.weights);
  examples::ImageFormat format = examples::imageFormatOf(*net);
  if (!settings.mean.empty()) format.mean = perPlane("--mean", settings.mean, format.planes);
  if (!settings.deviation.empty()) format.deviation = perPlane("--std", settings.deviation, format.planes);
  if (!(min(format.deviation).item() > 0)) throw Error("--std must be positive");
  if (!settings.saveAs.empty()) {
    std::error_code ignored;
    if (std::filesystem::equivalent(settings.saveAs, settings.weights, ignored))
      throw Error("--save-as would replace " + settings.weights);
    nn::save(*net, settings.saveAs);
    std::cout << "wrote " << settings.saveAs << '\n';
  }
  net->to(run.device);

  const auto classify = [&](nn::Module& classifier, const std::vector<std::string>& names) {
    for (const std::string& image : settings.images)
      printLikeliest(image, predictImages(classifier, {image}, format, run.device)[0], names);
  };
  if (settings.data.empty()) {
    classify(*net, classNames(settings.labels, net->get<nn::Linear>(1).outputSize));
  } else {
    const examples::ImageFolder folder(settings.data);
    nn::Sequential tuned = train(*net, folder, format, run);
    classify(tuned, folder.classes);
  }
}

}  // namespace

int main(int argc, char** argv) {
  examples::CommandLine flags("Classifies images with a pretrained network, or trains a new head for it.");
  Settings settings;
  flags.add("WEIGHTS", settings.weights,
            "An image classifier as .onnx, model.safetensors of timm/resnet18.a1_in1k, or a model that this saved");
  flags.add("IMAGE", settings.images, "JPEG or PNG files to classify; with --data, after the training");
  flags.add("--labels", settings.labels, "A text file with the name of each class of WEIGHTS on a line");
  flags.add("--data", settings.data, "Trains on this folder, which has a subfolder of images for each class");
  flags.add("--save-as", settings.saveAs, "Writes WEIGHTS as a wick model, for nn::load and the wick command");
  flags.add("--mean", settings.mean,
            "Is taken from each pixel, which is from 0 to 1. By default 0.485,0.456,0.406, or 0 for grey");
  flags.add("--std", settings.deviation, "Then divides it. By default 0.229,0.224,0.225, or 1 for grey");
  examples::Run run(flags, /*epochs*/ 30, /*batch size*/ 32, /*learning rate*/ 0.01);
  return flags.run(argc, argv, [&] { finetune(settings, run); });
}
