#include "nn/model/catalogue.h"

#include <set>
#include <sstream>

namespace test {
namespace {

void addFamily(const std::filesystem::path& path, std::vector<CatalogueCase>& cases) {
  Metadata metadata;
  const TensorMap tensors = loadTensors(path, metadata);
  std::istringstream lines(metadata.at("cases"));
  CatalogueCase c;
  for (int number = 0; std::getline(lines, c.flags, '\t') && std::getline(lines, c.description); ++number) {
    const std::string prefix = std::to_string(number) + ".";
    c.tensors.clear();
    for (auto at = tensors.lower_bound(prefix); at != tensors.end() && at->first.starts_with(prefix); ++at)
      c.tensors[at->first.substr(prefix.size())] = at->second;
    c.input = c.value("input");
    c.target = c.value("target");
    c.options = {.expectZero = c.has("expectZero"), .batchOfOne = !c.has("noBatchOfOne")};
    for (int dim = 1; dim < Shape::kMaxRank; ++dim) {
      if (c.has("batchDim=" + std::to_string(dim))) c.options.batchDim = dim;
    }
    cases.push_back(c);
  }
}

std::vector<CatalogueCase> casesOfKind(const std::string& kind) {
  std::vector<CatalogueCase> cases = allCases();
  std::erase_if(cases, [&](const CatalogueCase& c) { return !c.has(kind) || c.has("valuesOnly"); });
  return cases;
}

}  // namespace

nn::Value CatalogueCase::value(const std::string& name, DType dtype) const {
  const auto found = tensors.lower_bound(name);
  if (found != tensors.end() && found->first == name)
    return (isFloating(found->second.dtype()) ? found->second.to(dtype) : found->second).to(device());
  if (found == tensors.end() || !found->first.starts_with(name + ".")) return {};
  nn::Table table;
  for (nn::Value entry; (entry = value(name + "." + std::to_string(table.size()), dtype)).defined();)
    table.push_back(entry);
  return table;
}

std::filesystem::path testsFolder() {
  const std::filesystem::path own = WICK_TESTS_DIR;
  return own.filename() == "tests" ? own : own.parent_path();
}

std::vector<CatalogueCase> allCases() {
  const std::set<std::filesystem::path> paths(std::filesystem::directory_iterator(testsFolder() / "data/cases"), {});
  std::vector<CatalogueCase> cases;
  for (const std::filesystem::path& path : paths) {
    if (path.extension() == ".safetensors") addFamily(path, cases);
  }
  return cases;
}

std::vector<ModuleCase> moduleCases() { return casesOfKind("module"); }
std::vector<CriterionCase> criterionCases() { return casesOfKind("criterion"); }

}  // namespace test
