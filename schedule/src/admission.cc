#include "admission.h"

#include <cinn_ir/effects.h>
#include <cinn_ir/visitor.h>
#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "edit.h"
#include "faults.h"
#include "mapping.h"
#include "names.h"

namespace cinn_ir::scheduling {
namespace {

/// It replaces nothing. A Mapper is the cheapest walk that minds depth and sharing.
class Inspector : public Mapper<Inspector> {
 public:
  Node MapVar(const Node& var) {
    has_unsigned |= var.header()->type.is_uint();
    return {};
  }

  Node Map(const Node& node) {
    if (const auto* load = node.As<Load>()) {
      NoteIndices(load->indices);
    } else if (const auto* store = node.As<Store>()) {
      NoteIndices(store->indices);
    } else if (const auto* call = node.As<Call>()) {
      NoteTargets(call->write_args);
    } else if (const auto* intrinsic = node.As<IntrinsicOp>()) {
      if (intrinsic->kind == IntrinsicKind::kGetAddr) NoteTargets(intrinsic->operands);
    } else if (const auto* realize = node.As<ScheduleBlockRealize>()) {
      NoteIndices(realize->values);
    } else if (IsEntity(node.kind())) {
      RequireFixedLayout(node);
    }
    return MapInside(node);
  }

  bool has_unsigned = false;
  std::unordered_set<const detail::Header*> assigned;

 private:
  void NoteIndices(const List<Expr>& indices) {
    for (const Expr& index : indices) has_unsigned |= index.type().is_uint();
  }

  void NoteTargets(const List<Expr>& targets) {
    for (const Expr& target : targets) {
      if (target.Is<VarNode>() && target.type().lanes() == 1 && target.type().pointers() == 0)
        assigned.insert(target.header());
    }
  }

  static void RequireFixedLayout(const Node& entity) {
    if (!entity.header()->Has(detail::Header::kOpen)) return;
    ForEachChild(entity, [&](const Node& child, Role /*role*/) {
      if (!IsExpr(child.kind()) || IsPure(Downcast<Expr>(child))) return;
      throw ScheduleError(fmt::format(
          "cannot schedule a function in which the declaration of {} depends on {}\nhint: give "
          "that value a name first, with a Let or a parameter",
          NameOf(entity).view(), Show(child)));
    });
  }
};

/// Analyses take a scalar to have one value wherever it is in scope.
void RequireOnlyData(const LoweredFunc& func,
                     const std::unordered_set<const detail::Header*>& assigned) {
  const auto check = [&](const Expr& expr, bool /*is_index*/ = false) {
    return AnyNode(expr, [&](const Node& node) {
      if (!assigned.contains(node.header())) return false;
      throw ScheduleError(fmt::format(
          "cannot schedule a function in which {0} may be assigned to, and an index, a bound or a "
          "condition may depend on it\nhint: keep {0} in a buffer of one element",
          Show(node)));
    });
  };
  ForEachNode(func, [&](const Node& node) {
    AnyChecked(node, check);
    if (const auto* select = node.As<Select>()) check(select->condition);
    if (node.Is<And>() || node.Is<Or>()) check(AsBinary(node)->a);
    const auto* let = node.As<Let>();
    if (let != nullptr && let->value.defined() && IsPure(let->value) &&
        (IsIndexLike(let->var) || let->var.type() == kBool))
      check(let->value);
  });
}

/// It would count in the type of its bounds, which a step changes.
bool RefuseUntypedCounter(const Stmt& stmt) {
  const auto* loop = stmt.As<For>();
  if (loop == nullptr || !loop->var.type().is_unknown()) return false;
  throw ScheduleError(fmt::format(
      "cannot schedule a function that declares its parameters but not the type of loop {0}\nhint: "
      "write `{0}: int32`",
      loop->var->name.view()));
}

}  // namespace

bool Admit(const LoweredFunc& func) {
  Inspector inspector;
  inspector.Run(func->body);
  bool declares = false;
  for (const auto* stmts : {&func->setup, &func->cleanup}) {
    for (const Stmt& stmt : *stmts) {
      inspector.Run(stmt);
      declares |= AnyStmtAtAll(stmt, [](const Stmt& part) { return IsDeclaration(part.kind()); });
    }
  }
  if (!inspector.assigned.empty()) RequireOnlyData(func, inspector.assigned);
  // A Mapper is not shown the loops.
  if (!IsDump(func->args)) AnyStmt(func->body, RefuseUntypedCounter);
  const auto has_unsigned_end = [](const Stmt& stmt) {
    return stmt.Is<For>() && stmt.As<For>()->end.type().is_uint();
  };
  return declares || inspector.has_unsigned || AnyStmt(func->body, has_unsigned_end);
}

}  // namespace cinn_ir::scheduling
