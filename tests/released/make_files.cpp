// Usage: make_files CASES OUTPUT
//
// Built against a release, it saves a model for each of that release's modules and a checkpoint for each run, and what
// they gave as expected.safetensors. CASES is tests/data/cases, where it takes each module's first case from.
#include "runs.h"

#include <iostream>
#include <set>
#include <sstream>

using namespace wick;

namespace {

nn::Value valueNamed(const TensorMap& tensors, const std::string& name) {
  const auto found = tensors.lower_bound(name);
  if (found == tensors.end() || !found->first.starts_with(name)) return {};
  if (found->first == name) return found->second;
  nn::Table table;
  for (nn::Value entry; (entry = valueNamed(tensors, name + "." + std::to_string(table.size()))).defined();)
    table.push_back(entry);
  return table;
}

void addTensors(const nn::Value& value, const std::string& name, TensorMap& tensors) {
  if (!value.isTable()) tensors[name] = value;
  for (size_t i = 0; value.isTable() && i < value.size(); ++i)
    addTensors(value[i], name + "." + std::to_string(i), tensors);
}

/// Saves those that are `wanted`, and strikes them off.
void saveFamily(const std::filesystem::path& family, std::set<std::string>& wanted, const std::filesystem::path& folder,
                TensorMap& expected) {
  Metadata metadata;
  const TensorMap tensors = loadTensors(family, metadata);
  std::istringstream lines(metadata["cases"]);
  std::string line;
  for (int number = 0; std::getline(lines, line); ++number) {
    const std::string description = line.substr(line.find('\t') + 1);
    const size_t start = std::string_view(R"({"type":")").size();
    const std::string type = description.substr(start, description.find('"', start) - start);
    if (wanted.erase(type) == 0) continue;
    const std::string prefix = std::to_string(number) + ".";
    const nn::ModulePtr module = nn::build(description);
    module->to(DType::Float64);
    for (const auto& [path, tensor] : module->stateDict()) tensor.copy(tensors.at(prefix + "state." + path));
    nn::save(*module, folder / (type + ".safetensors"));
    const nn::Value input = valueNamed(tensors, prefix + "input");
    addTensors(input, type + ".input", expected);
    addTensors(module->predict(input), type + ".output", expected);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw Error("usage: make_files CASES OUTPUT");
  const std::filesystem::path output = argv[2];
  for (const char* folder : {"modules", "checkpoints"}) std::filesystem::create_directories(output / folder);
  const std::vector<std::string> types = nn::registeredModules();
  std::set<std::string> wanted(types.begin(), types.end());
  TensorMap expected;
  for (const auto& family : std::set<std::filesystem::path>(std::filesystem::directory_iterator(argv[1]), {})) {
    if (family.extension() == ".safetensors") saveFamily(family, wanted, output / "modules", expected);
  }
  if (!wanted.empty()) throw Error("there is no case for " + *wanted.begin());

  for (const std::string& name : released::runNames()) {
    released::Run run(name);
    run.train(released::kStepsBeforeSaving + released::kStepsAfterSaving, [&](int left) {
      if (left == released::kStepsAfterSaving) run.checkpoint.save(output / "checkpoints" / (name + ".safetensors"));
    });
    for (const auto& [path, tensor] : run.net.snapshot()) expected[name + "." + path] = tensor;
  }
  nn::registerModule<released::Mish>("Mish");
  nn::save(nn::Sequential{released::Mish()}, output / "users-Mish.safetensors");
  saveTensors(expected, output / "expected.safetensors");
  std::cout << "saved " << types.size() << " modules and " << released::runNames().size() << " checkpoints\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
