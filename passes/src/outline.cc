#include "outline.h"

namespace cinn_ir::passes {
namespace {

void TouchVariables(const Expr& expr, detail::Scope& names) {
  if (expr.Is<IntImm>()) return;
  AnyNode(expr, [&](const Node& node) {
    if (node.Is<VarNode>()) names.Touch(node.header());
    return false;
  });
}

}  // namespace

Body BodyOf(const Node& unit) {
  return unit.Is<FuncNode>() ? unit.As<FuncNode>()->body : Body(Downcast<Stmt>(unit));
}

std::size_t RootCount(const Stmt& stmt) {
  if (const auto* store = stmt.As<Store>()) return store->indices.size() + 1;
  if (const auto* store = stmt.As<IndirectStore>()) return store->indices.size() + 2;
  if (const auto* let = stmt.As<Let>()) return let->value.defined() ? 1 : 0;
  if (const auto* realize = stmt.As<ScheduleBlockRealize>()) return realize->values.size();
  if (stmt.Is<For>()) return 2;
  return stmt.Is<IfThenElse>() || stmt.Is<Evaluate>() ? 1 : 0;
}

Outline::Outline(const Node& unit, const Survey& survey)
    : survey_(survey), body_(BodyOf(unit)), entries_(survey.statements() + 2) {
  entries_.Add();
  detail::Scope bounded;
  Add(body_, 0, 0, bounded);
}

/// `bounded` has the variables that some fact is about. A Let matters only if it hides one.
void Outline::Add(const Stmt& stmt, Position parent, Position definer, detail::Scope& bounded) {
  const Position at = size();
  entries_.Add(&stmt, at, parent, definer);
  if (const auto* block = stmt.As<Block>()) {
    WithStack([&] {
      for (const Stmt& inner : block->stmts) {
        Add(inner, at, definer, bounded);
        const auto* let = inner.As<Let>();
        if (let != nullptr && bounded.Find(let->var.header()) != 0) definer = size() - 1;
      }
    });
  } else if (const auto* loop = stmt.As<For>()) {
    bounded.Touch(loop->var.header());
    TouchVariables(loop->begin, bounded);
    TouchVariables(loop->end, bounded);
    Add(loop->body, at, at, bounded);
  } else if (const auto* realize = stmt.As<ScheduleBlockRealize>()) {
    for (const Axis& axis : realize->block->axes) bounded.Touch(axis.var.header());
    Add(realize->block->body, at, at, bounded);
  } else if (const auto* branch = stmt.As<IfThenElse>()) {
    Add(branch->then_case, at, definer, bounded);
    Add(branch->else_case, at, definer, bounded);
  } else if (const auto* poly = stmt.As<PolyFor>()) {
    Add(poly->body, at, at, bounded);
  } else if (const auto* alloc = stmt.As<Alloc>()) {
    Add(alloc->body, at, definer, bounded);
  }
  entries_[at].end = size() - 1;
}

Interval Outline::RangeOf(const Expr& index, Position at) {
  if (const auto* literal = index.As<IntImm>()) return {literal->value, literal->value};
  if (!IsIndexLike(index) || index.header()->heavy()) return {};
  if (const Position last = entries_[at].definer; !facts_ || facts_after_ != last) {
    definers_.clear();
    for (Position each = last; each != 0; each = entries_[each].definer) definers_.push_back(each);
    facts_.emplace(survey_);
    facts_after_ = last;
    for (; !definers_.empty(); definers_.pop_back()) facts_->Enter((*this)[definers_.back()]);
  }
  return facts_->known().Bounds(index);
}

}  // namespace cinn_ir::passes
