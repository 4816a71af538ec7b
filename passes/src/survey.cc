#include "survey.h"

#include <cinn_ir/callee.h>
#include <cinn_ir/detail/untyped.h>

namespace cinn_ir::passes {

bool HasEffect(const Expr& expr) {
  const Effects effects = EffectsOf(expr);
  return effects.writes_anything || effects.is_random || effects.has_barrier ||
         !effects.writes.empty();
}

bool MayTrapItself(const Expr& expr) {
  switch (expr.kind()) {
    case Kind::kDiv:
    case Kind::kMod:
    case Kind::kFloorDiv:
    case Kind::kFloorMod:
    case Kind::kFracOp: {
      const Expr& divisor = AsBinary(expr)->b;
      const auto* real = divisor.As<FloatImm>();
      return real != nullptr ? real->value == 0 : AsInteger(divisor).value_or(0) <= 0;
    }
    case Kind::kCall:
      return !expr.type().is_float() || !BuiltinArity(expr.As<Call>()->name);
    case Kind::kLoad:
    case Kind::kIndirectLoad:
    case Kind::kReduce:
    case Kind::kIntrinsicOp:
    case Kind::kPrimitiveNode:
      return true;
    default:
      return false;
  }
}

Node MapOperands(const Node& node, FunctionRef<Expr(const Expr&)> replace) {
  return MapChildren(node, [&](const Node& child, Role role) -> Node {
    if (role != Role::kValue || !IsExpr(child.kind())) return child;
    return replace(Downcast<Expr>(child));
  });
}

Node RewriteStmts(const Node& node, StmtRule rule) {
  const auto inside = [&](const Node& n) {
    return WithStack([&] { return RewriteStmts(n, rule); });
  };
  const auto* block = node.As<Block>();
  if (block == nullptr) {
    return MapChildren(node, [&](const Node& child, Role role) {
      const bool holds_stmts = IsStmt(child.kind()) || child.Is<ScheduleBlock>();
      return role == Role::kValue && holds_stmts ? inside(child) : child;
    });
  }
  std::vector<Stmt> stmts;
  for (const Stmt& stmt : block->stmts) {
    const Stmt inner = Downcast<Stmt>(inside(stmt));
    for (Stmt& part : inner.Is<Block>() ? std::vector{inner} : rule(inner)) {
      stmts.push_back(std::move(part));
    }
  }
  return Make(Block{std::move(stmts)});
}

void Survey::MarkMutable(const Expr& target) {
  if (target.Is<VarNode>()) mutable_.insert(target.header());
  if (const auto* lane = target.As<IndirectLoad>()) MarkMutable(lane->pointer);
}

Survey::Survey(const Node& unit) : unit_(unit) { WalkInside(&unit); }

[[gnu::always_inline]] inline void Survey::Walk(const Node& node) {
  if (const auto* var = node.As<VarNode>()) return names_.Touch(var->name.header());
  if (!IsLeaf(node.kind())) WalkInside(&node);
}

void Survey::NoteEntity(const Node& entity) {
  if (names_.Find(entity.header()) != 0) return;
  if (entity.header()->Has(detail::Header::kOwnView))
    return NoteEntity(entity.As<TensorNode>()->buffer);
  names_.Touch(entity.header());
  names_.Touch(NameOf(entity).header());
  WithStack([&] { ForEachChild(entity, [&](const Node& child, Role /*role*/) { Walk(child); }); });
}

void Survey::WalkInside(const Node* node) {
  // It goes down the heavier side of an operator in a loop, so a chain needs no stack.
  for (;; ++size_) {
    if (detail::MayRepeat(*node) && !seen_.insert(node->header()).second) return;
    const BinaryOp* op = AsBinary(*node);
    if (op == nullptr) break;
    const bool is_left = op->a.header()->weight >= op->b.header()->weight;
    Walk(is_left ? op->b : op->a);
    node = is_left ? &op->a : &op->b;
    if (IsLeaf(node->kind())) {
      ++size_;
      return Walk(*node);
    }
  }
  if (IsEntity(node->kind())) return NoteEntity(*node);
  ++size_;
  if (const auto* load = node->As<Load>(); load != nullptr && !node->header()->heavy()) {
    if (names_.Find(load->tensor.header()) == 0) NoteEntity(load->tensor);
    for (const Expr& index : load->indices) Walk(index);
    return;
  }
  statements_ += IsStmt(node->kind()) ? 1 : 0;
  if (const auto* loop = node->As<For>(); loop != nullptr && loop->attrs.empty()) {
    Walk(loop->var);
    Walk(loop->begin);
    Walk(loop->end);
    return WithStack([&] { WalkInside(&loop->body); });
  }
  if (node->kind() < Kind::kBlock || node->Is<Let>() || node->Is<IndirectStore>()) NoteOwn(*node);
  WithStack([&] { ForEachChild(*node, [&](const Node& child, Role /*role*/) { Walk(child); }); });
}

void Survey::NoteOwn(const Node& node) {
  if (const auto* let = node.As<Let>(); let != nullptr && !let->value.defined()) {
    MarkMutable(let->var);
  } else if (const auto* store = node.As<IndirectStore>()) {
    if (store->pointer.type().pointers() == 0) MarkMutable(store->pointer);
  } else if (const auto* call = node.As<Call>()) {
    for (const Expr& target : call->write_args) MarkMutable(target);
  } else if (const auto* intrinsic = node.As<IntrinsicOp>()) {
    for (const Expr& target : intrinsic->operands) MarkMutable(target);
  }
  has_calls_ |= node.Is<Call>() || (node.kind() >= Kind::kIntrinsicOp && IsExpr(node.kind()));
  has_reductions_ |= node.Is<Reduce>();
}

bool Survey::MentionsMutable(const Expr& expr) const {
  return !mutable_.empty() && AnyNode(expr, [&](const Node& node) { return IsMutable(node); });
}

bool Survey::HasReduction(const Expr& expr) {
  if (expr.header()->heavy()) asked_.push_back(expr);
  return AnyPart(expr, holds_reduction_, [](const Node& node) { return node.Is<Reduce>(); });
}

Name Survey::Fresh(std::string_view stem) {
  for (;;) {
    Name name(std::string(stem) + std::to_string(next_++));
    names_.Grow();
    if (names_.Find(name.header()) == 0) return name;
  }
}

Expr Facts::Usable(const Expr& expr) {
  if (!expr.defined() || expr.Is<IntImm>()) return expr;
  if (survey_.MentionsMutable(expr)) return {};
  relations_ = ++count_;
  AnyNode(expr, [&](const Node& node) {
    if (node.Is<VarNode>()) names_.Touch(node.header());
    return false;
  });
  return expr;
}

void Facts::Bind(const Var& var, const Expr& begin, const Expr& end) {
  if (!IsIndexLike(var) || survey_.IsMutable(var)) return Hide(var);
  names_.Touch(var.header());
  names_.Bind(var.header(), ++count_);
  known_.Bind(var, Usable(begin), Usable(end));
}

void Facts::Hide(const Node& var) {
  if (!var.Is<VarNode>() || names_.Find(var.header()) == 0) return;
  names_.Bind(var.header(), ++count_);
  known_.Bind(Downcast<Var>(var));
}

void Facts::Assume(const Expr& condition) {
  if (!Usable(condition).defined()) return;
  std::vector<Expr> parts;
  AppendConjuncts(condition, parts);
  for (const Expr& part : parts) {
    if (!detail::MayBeFloat(part, known_)) known_.Assume(part);
  }
}

void Facts::Enter(const Node& node) {
  if (const auto* loop = node.As<For>()) return Bind(loop->var, loop->begin, loop->end);
  if (const auto* func = node.As<FuncNode>()) {
    for (const Argument& arg : func->args) {
      if (arg.info.begin.defined() || arg.info.end.defined()) {
        Bind(Downcast<Var>(arg.value), arg.info.begin, arg.info.end);
      }
    }
    for (const Stmt& stmt : func->setup) Hide(DefinedBy(stmt));
    return;
  }
  const auto* realize = node.As<ScheduleBlockRealize>();
  if (realize == nullptr) {
    return ForEachChild(node, [&](const Node& child, Role role) {
      if (role == Role::kDefinition) Hide(child);
    });
  }
  // An axis may hide a name in a later value, and the bounds that it states may be stale.
  std::vector<Interval> ranges;
  for (const Expr& value : realize->values) {
    const bool usable = IsIndexLike(value) && !survey_.MentionsMutable(value);
    ranges.push_back(usable ? known_.Bounds(value) : Interval{});
  }
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    const Var& var = realize->block->axes[i].var;
    ranges[i].is_bounded() ? Bind(var, ranges[i].min, ranges[i].max + 1) : Hide(var);
  }
}

}  // namespace cinn_ir::passes
