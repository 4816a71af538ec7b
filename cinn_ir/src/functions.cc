#include <cinn_ir/functions.h>
#include <cinn_ir/stack.h>

namespace cinn_ir {
namespace {

void VisitFunctions(const Node& node, Path& path, FunctionRef<void(const Node&, const Path&)> use) {
  const auto* module = node.As<ModuleNode>();
  if (module == nullptr) return use(node, path);
  const auto visit = [&](std::string_view field, const auto& items) {
    path.insert(path.end(), {PathStep::Field(field), PathStep::Index(0)});
    for (std::size_t i = 0; i < items.size(); ++i) {
      path.back().index = i;
      WithStack([&] { VisitFunctions(items[i], path, use); });
    }
    path.erase(path.end() - 2, path.end());
  };
  visit("functions", module->functions);
  visit("submodules", module->submodules);
}

}  // namespace

void ForEachFunction(const Node& root, FunctionRef<void(const Node&, const Path&)> use) {
  Path path;
  VisitFunctions(root, path, use);
}

LoweredFunc SoleFunction(const Node& root) {
  if (root.Is<FuncNode>()) return Downcast<LoweredFunc>(root);
  const auto* module = root.As<ModuleNode>();
  if (module == nullptr || module->functions.size() != 1 || !module->submodules.empty()) return {};
  return module->functions[0];
}

}  // namespace cinn_ir
