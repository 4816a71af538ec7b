#include <cinn_ir/detail/shadowing.h>
#include <cinn_ir/stack.h>
#include <cinn_ir/substitute.h>
#include <cinn_ir/traverse.h>
#include <cinn_ir/visitor.h>
#include <fmt/core.h>

#include <unordered_map>
#include <unordered_set>

namespace cinn_ir::detail {
namespace {

class Unshadower {
 public:
  Unshadower(const LoweredFunc& func, bool every_let) : func_(func), every_let_(every_let) {
    for (const Argument& arg : func->args) {
      if (arg.value.Is<VarNode>()) scope_[arg.value.header()].push_back({arg.value, true});
    }
  }

  Node Walk(const Node& node) {
    if (renamed_ == 0 && (IsExpr(node.kind()) || node.Is<Store>())) return node;
    if (IsEntity(node.kind())) return Use(node);
    if (!IsExpr(node.kind()) || !node.header()->shared()) return Children(node);
    if (const auto found = done_.find(node.header()); found != done_.end()) return found->second;
    Node result = Children(node);
    done_.emplace(node.header(), result);
    return result;
  }

 private:
  struct Definition {
    Node now;
    bool is_value;  ///< A parameter or a Let.
  };

  const Definition* Find(const Node& entity) const {
    const auto found = scope_.find(entity.header());
    return found == scope_.end() || found->second.empty() ? nullptr : &found->second.back();
  }

  Node Use(const Node& entity) const {
    if (const Definition* definition = Find(entity)) return definition->now;
    const auto* view = entity.As<TensorNode>();
    const Definition* buffer = view != nullptr ? Find(view->buffer) : nullptr;
    if (buffer == nullptr || buffer->now.SameAs(view->buffer)) return entity;
    return Tensor(Downcast<Buffer>(buffer->now));
  }

  Node Children(const Node& node) {
    const std::size_t depth = defined_.size();
    Node result = WithStack([&] {
      return MapChildren(node, [&](const Node& child, Role role) {
        if (role != Role::kDefinition) return Walk(child);
        return node.Is<FuncNode>() && child.Is<VarNode>() ? child : Define(child, node.Is<Let>());
      });
    });
    for (; !IsDeclaration(node.kind()) && defined_.size() > depth; defined_.pop_back()) {
      std::vector<Definition>& definitions = scope_[defined_.back().header()];
      if (!definitions.back().now.SameAs(defined_.back())) --renamed_;
      definitions.pop_back();
      Forget();
    }
    return result;
  }

  Node Define(const Node& entity, bool is_let) {
    Node now = entity;
    if (!entity.Is<VarNode>()) {
      NoteSizes(entity);
      if (renamed_ > 0) now = Children(entity);
    } else if (const Definition* hidden = Find(entity)) {
      if (sizes_.contains(entity.header()) || (every_let_ && is_let && hidden->is_value))
        now = Fresh(Downcast<Var>(entity));
    }
    if (!now.SameAs(entity)) ++renamed_;
    scope_[entity.header()].push_back({now, is_let});
    defined_.push_back(entity);
    Forget();
    return now;
  }

  void NoteSizes(const Node& entity) {
    ForEachChild(entity, [&](const Node& child, Role /*role*/) {
      if (!IsExpr(child.kind()) || child.Is<IntImm>()) return;
      for (const Node& name : FreeNames(child)) sizes_.insert(name.header());
    });
  }

  Var Fresh(const Var& var) {
    if (names_.empty()) {
      ForEachNode(func_, [&](const Node& node) {
        if (IsEntity(node.kind())) names_.insert(NameOf(node).str());
      });
    }
    for (int& suffix = suffixes_[var.header()];;) {
      const std::string name = fmt::format("{}_{}", var->name.view(), ++suffix);
      if (names_.insert(name).second) return Var(name, var.type());
    }
  }

  void Forget() {
    if (!done_.empty()) done_ = std::unordered_map<const Header*, Node>();
  }

  const LoweredFunc& func_;
  bool every_let_;
  std::unordered_map<const Header*, std::vector<Definition>> scope_;
  std::vector<Node> defined_;
  std::size_t renamed_ = 0;  // How many definitions in scope have changed.
  std::unordered_set<const Header*> sizes_;
  std::unordered_map<const Header*, Node> done_;
  std::unordered_set<std::string> names_;
  std::unordered_map<const Header*, int> suffixes_;
};

}  // namespace

LoweredFunc WithoutShadowing(const LoweredFunc& func, bool every_let) {
  return Downcast<LoweredFunc>(Unshadower(func, every_let).Walk(func));
}

}  // namespace cinn_ir::detail
