#include "lowering.h"

namespace cinn_ir::passes {
namespace {

class ShadowFinder {
 public:
  void Walk(const Node& node) {
    if (IsLeaf(node.kind()) || IsEntity(node.kind())) return;
    const bool is_plain_expr = IsExpr(node.kind()) && !node.Is<Reduce>();
    if (is_plain_expr && detail::MayRepeat(node) && !seen_.insert(node.header()).second) return;
    const std::size_t depth = stack_.size();
    ForEachChild(node, [&](const Node& child, Role role) {
      if (role == Role::kValue) WithStack([&] { Walk(child); });
      if (role != Role::kDefinition) return;
      std::vector<const detail::Header*>& same_name = live_[NameOf(child).header()];
      if (!same_name.empty()) shadowed.insert({same_name.back(), child.header()});
      same_name.push_back(child.header());
      stack_.push_back(NameOf(child).header());
    });
    if (IsDeclaration(node.kind())) return;
    for (; stack_.size() > depth; stack_.pop_back()) live_[stack_.back()].pop_back();
  }

  NodeSet shadowed;

 private:
  NodeSet seen_;
  NodeMap<std::vector<const detail::Header*>> live_;
  std::vector<const detail::Header*> stack_;
};

}  // namespace

NodeSet ShadowedNames(const Node& unit) {
  ShadowFinder finder;
  finder.Walk(unit);
  return std::move(finder.shadowed);
}

}  // namespace cinn_ir::passes
