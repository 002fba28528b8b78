#include "module/printing.h"

#include "module/options.h"
#include "module/registry.h"
#include "module/tree.h"

#include <ostream>

namespace wick::nn {
namespace {

void drawTree(const Module& module, const std::string& head, const std::string& indent, std::vector<TreeLine>& lines) {
  lines.push_back({head + module.label(), const_cast<Module*>(&module)});
  size_t left = 0;
  forEachChild(module, [&](Module&, const Place&) { ++left; });
  forEachChild(module, [&](Module& child, const Place& place) {
    const bool last = --left == 0;
    const size_t line = lines.size();
    drawTree(child, indent + (last ? "`- " : "|- ") + place.key() + " ", indent + (last ? "   " : "|  "), lines);
    if (place.name.empty()) lines[line].text += module.wiringOfChild(place.position);
  });
}

}  // namespace

std::vector<TreeLine> drawTree(const Module& root) {
  std::vector<TreeLine> lines;
  drawTree(root, "", "", lines);
  return lines;
}

std::string Module::typeName() const { return registry<Module>().displayName(typeid(*this)); }

std::string Module::label() const {
  std::string text;
  for (const detail::Option& option : optionsOf(*this)) {
    text += message(text.empty() ? "" : ", ", option.name, "=", toText(option));
  }
  return text.empty() ? typeName() : typeName() + "(" + text + ")";
}

std::ostream& operator<<(std::ostream& out, const Module& module) {
  for (const TreeLine& line : drawTree(module)) out << (line.module == &module ? "" : "\n") << line.text;
  return out;
}

}  // namespace wick::nn
