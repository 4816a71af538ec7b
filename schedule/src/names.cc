#include "names.h"

#include <cinn_ir/printer.h>
#include <cinn_ir/rewriter.h>
#include <cinn_ir/stack.h>
#include <cinn_ir/substitute.h>
#include <cinn_ir/traverse.h>

#include <algorithm>
#include <atomic>
#include <unordered_set>

#include "edit.h"

namespace cinn_ir::scheduling {
namespace {

class Renamer {
 public:
  explicit Renamer(const Stmt& stmt) { Gather(stmt); }

  Node Rename(const Node& node) {
    if (node.Is<VarNode>()) {
      const auto found = std::find_if(loops_.begin(), loops_.end(),
                                      [&](const auto& loop) { return loop.first.SameAs(node); });
      if (found != loops_.end()) return found->second;
      return IsLoopVar(node) ? Plain(Downcast<Ref<VarNode>>(node)) : node;
    }
    if (!node.header()->Has(detail::Header::kHasNames) || IsClosed(node)) return node;
    if (IsExpr(node.kind()) && node.header()->heavy()) {
      return Rewrite(node,
                     [&](const Node& part) { return part.Is<VarNode>() ? Rename(part) : part; });
    }
    const auto* loop = node.As<For>();
    const bool defines = loop != nullptr && IsLoopVar(loop->var);
    if (defines) loops_.emplace_back(loop->var, Plain(loop->var));
    Node result = WithStack(
        [&] { return MapChildren(node, [&](const Node& child, Role) { return Rename(child); }); });
    if (defines) loops_.pop_back();
    return result;
  }

 private:
  static bool IsClosed(const Node& node) {
    return IsEntity(node.kind()) && !node.header()->Has(detail::Header::kOpen);
  }

  void Gather(const Node& node) {
    if (node.Is<VarNode>()) {
      if (!IsLoopVar(node) && !IsTaken(NameOf(node).view())) others_.push_back(NameOf(node).view());
    } else if (node.header()->Has(detail::Header::kHasNames) && !IsClosed(node) &&
               (!node.header()->heavy() || seen_.insert(node.header()).second)) {
      WithStack([&] { ForEachChild(node, [&](const Node& child, Role) { Gather(child); }); });
    }
  }

  bool IsTaken(std::string_view name) const {
    return std::find(others_.begin(), others_.end(), name) != others_.end() ||
           std::any_of(loops_.begin(), loops_.end(),
                       [&](const auto& loop) { return loop.second->name.view() == name; });
  }

  Var Plain(const Var& var) const {
    std::string name(Stem(var));
    for (int suffix = 1; IsTaken(name); ++suffix)
      name = std::string(Stem(var)) + "_" + std::to_string(suffix);
    return Var(name, var.type());
  }

  std::vector<std::string_view> others_;
  std::vector<std::pair<Var, Var>> loops_;
  std::unordered_set<const detail::Header*> seen_;
};

}  // namespace

Var NewLoopVar(std::string_view name, Type type) {
  static std::atomic<std::uint64_t> serial{0};
  return Var(
      std::string(name) + "#" + std::to_string(serial.fetch_add(1, std::memory_order_relaxed)),
      type);
}

bool IsLoopVar(const Node& node) {
  return node.Is<VarNode>() && NameOf(node).view().find('#') != std::string_view::npos;
}

std::string_view Stem(const Var& var) {
  return var->name.view().substr(0, var->name.view().rfind('#'));
}

Stmt WithNewLoops(const Stmt& stmt) {
  if (const auto* store = stmt.As<Store>()) return Make(*store);
  if (const auto* realize = stmt.As<ScheduleBlockRealize>()) {
    return Make(*MapBodies(Make(*realize), WithNewLoops).As<ScheduleBlockRealize>());
  }
  const auto* old = stmt.As<For>();
  if (old == nullptr) return MapBodies(stmt, WithNewLoops);
  For loop = *old;
  loop.var = NewLoopVar(Stem(old->var), old->var.type());
  loop.body = WithNewLoops(Substitute(old->body, {{old->var, loop.var}}));
  return Make(std::move(loop));
}

Stmt WithPlainNames(const Stmt& stmt) { return Downcast<Stmt>(Renamer(stmt).Rename(stmt)); }

std::string Show(const Node& node) {
  return PrintBrief(Rewrite(node, [](const Node& part) -> Node {
    if (!IsLoopVar(part)) return part;
    const Var var = Downcast<Ref<VarNode>>(part);
    return Var(Stem(var), var.type());
  }));
}

}  // namespace cinn_ir::scheduling
