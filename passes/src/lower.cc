#include <cinn_ir/detail/shadowing.h>
#include <cinn_ir/rewriter.h>
#include <cinn_ir/substitute.h>
#include <cinn_ir/verify.h>

#include <algorithm>

#include "lowering.h"

namespace cinn_ir::passes {
namespace {

/// A loop whose copies would have more nodes than this is not unrolled.
constexpr std::int64_t kMostUnrolledNodes = std::int64_t{1} << 22;

/// Verify refuses a negative extent or too large a view once it is a literal, even one that never
/// runs, so putting a literal for a variable can make a declaration invalid.
bool HasInvalidSize(const Node& node) {
  if (const auto* declaration = node.As<DeclareBuffer>())
    return !FindProblems(declaration->buffer, 1).empty();
  if (const auto* view = node.As<DeclareTensor>()) return !FindProblems(view->tensor, 1).empty();
  bool found = false;
  ForEachChild(node, [&](const Node& child, Role /*role*/) {
    if (!found && IsStmt(child.kind())) found = WithStack([&] { return HasInvalidSize(child); });
  });
  return found;
}

/// A value that reads memory or has an effect is computed once, where the block began. If
/// `binds_all`, so is every other.
Stmt Inline(const ScheduleBlockRealize& realize, Survey& survey, bool binds_all = false) {
  std::vector<Stmt> stmts;
  Substitution values;
  for (std::size_t i = 0; i < realize.values.size(); ++i) {
    const Var& axis = realize.block->axes[i].var;
    Expr value = Converted(realize.values[i], axis.type());
    if (binds_all || survey.IsMutable(axis) || !IsPure(value) || survey.MentionsMutable(value)) {
      const Var once(survey.Fresh("axis"), axis.type());
      stmts.push_back(Make(Let{once, value}));
      value = once;
    }
    values.emplace_back(axis, std::move(value));
  }
  stmts.push_back(Substitute(realize.block->body, values));
  if (!binds_all && HasInvalidSize(stmts.back())) return Inline(realize, survey, true);
  return Body(std::move(stmts));
}

Stmt Unroll(const Stmt& stmt) {
  const For& loop = *stmt.As<For>();
  const std::optional<std::int64_t> begin = AsInteger(loop.begin);
  const std::optional<std::int64_t> end = AsInteger(loop.end);
  std::int64_t count = 0;
  if (!begin || !end || CounterMayWrap(loop.var, loop.begin, loop.end) ||
      __builtin_sub_overflow(*end, *begin, &count) ||
      count > kMostUnrolledNodes / (std::int64_t{loop.body.header()->weight} + 1)) {
    return stmt;
  }
  const Type type = CounterType(loop.var, loop.begin.type(), loop.end.type());
  if (type.is_unknown()) return stmt;
  std::vector<Stmt> copies;
  for (std::int64_t i = *begin; i < *end; ++i) {
    copies.push_back(Substitute(loop.body, {{loop.var, Expr::Int(type.WithConst(false), i)}}));
    if (HasInvalidSize(copies.back())) return stmt;
  }
  return Body(std::move(copies));
}

class Flattener {
 public:
  Flattener(const Node& unit, const Survey& survey)
      : survey_(survey), facts_(survey), shadowed_(ShadowedNames(unit)) {
    if (unit.Is<FuncNode>()) facts_.Enter(unit);
  }

  template <class Access>
  Node Flatten(const Node& node) {
    Access access = *node.As<Access>();
    const Shape& shape = access.tensor->shape;
    const auto is_scalar = [](const Expr& index) { return index.type().lanes() == 1; };
    if (access.indices.size() < 2 || !shape ||
        !std::all_of(access.indices.begin(), access.indices.end(), is_scalar) ||
        !std::all_of(shape->begin() + 1, shape->end(),
                     [&](const Expr& e) { return IsStable(e); })) {
      return node;
    }
    const Type type = OffsetType(*shape);
    Expr offset = Widened(access.indices[0], type);
    for (std::size_t i = 1; i < shape->size(); ++i) {
      offset = Make(
          Add{Make(Mul{offset, Widened((*shape)[i], type)}), Widened(access.indices[i], type)});
    }
    access.indices = {offset};
    return Make(std::move(access));
  }

 private:
  static Expr Widened(const Expr& index, Type type) {
    return index.type() == kInt64 ? index : Converted(index, type);
  }

  /// Whether an extent means at each access what it meant at the declaration.
  bool IsStable(const Expr& extent) const {
    return IsPure(extent) && !AnyNode(extent, [&](const Node& node) {
             return shadowed_.contains(node.header()) || survey_.IsMutable(node);
           });
  }

  Type OffsetType(const List<Expr>& shape) {
    double size = 1;
    for (const Expr& extent : shape) {
      if (!IsStable(extent) || !IsIndexLike(extent)) return kInt64;
      size *= static_cast<double>(std::max<std::int64_t>(facts_.known().Bounds(extent).max, 1));
    }
    return size <= INT32_MAX ? kInt32 : kInt64;
  }

  const Survey& survey_;
  Facts facts_;
  NodeSet shadowed_;
};

Node LowerUnit(Node unit) {
  if (unit.Is<FuncNode>())
    unit = detail::WithoutShadowing(Downcast<LoweredFunc>(unit), /*every_let=*/false);
  Survey survey(unit);
  Node node = RewriteStmts(unit, [&](const Stmt& stmt) { return ExpandReductions(stmt, survey); });
  node = RewriteStmts(node, [&](const Stmt& stmt) {
    const auto* realize = stmt.As<ScheduleBlockRealize>();
    return std::vector{realize != nullptr ? Inline(*realize, survey) : stmt};
  });
  if (node.Is<FuncNode>()) node = ShrinkTemporaries(Downcast<LoweredFunc>(node));
  // Indices are simplified while they are still narrow, and loop bounds become literals.
  node = SimplifyUnit(node);
  Flattener flattener(node, survey);
  node = Rewrite(node, [&](const Node& part) {
    if (part.Is<Load>()) return flattener.Flatten<Load>(part);
    return part.Is<Store>() ? flattener.Flatten<Store>(part) : part;
  });
  const NodeSet shadowed = ShadowedNames(node);
  return SimplifyUnit(RewriteStmts(node, [&](const Stmt& stmt) -> std::vector<Stmt> {
    const auto* loop = stmt.As<For>();
    if (loop == nullptr || survey.IsMutable(loop->var)) return {stmt};
    if (loop->kind == ForKind::kVectorized) return {Vectorize(*loop, shadowed, survey)};
    return {loop->kind == ForKind::kUnrolled ? Unroll(stmt) : stmt};
  }));
}

}  // namespace
}  // namespace cinn_ir::passes

namespace cinn_ir {

PassResult Lower(const Node& program) {
  return passes::RunOnUnits(program, [](const Node& unit) { return passes::LowerUnit(unit); });
}

}  // namespace cinn_ir
