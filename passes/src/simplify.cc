// Folds data exactly as the interpreter computes it, and hands index arithmetic to the Simplifier.
#include <cinn_ir/detail/chain.h>
#include <cinn_ir/detail/scope_memo.h>
#include <cinn_ir/detail/untyped.h>
#include <cinn_ir/numbers.h>
#include <cinn_ir/scalar.h>

#include <cmath>

#include "facts.h"

namespace cinn_ir::passes {
namespace {

/// The Simplifier sees no heavier expression at once, which keeps the pass linear.
constexpr std::uint32_t kMostWeight = 256;
/// Lets past this many in scope give no bounds, since each slows every look-up.
constexpr int kMostKnownLets = 64;

bool IsLiteral(const Expr& expr) {
  return expr.kind() >= Kind::kIntImm && expr.kind() <= Kind::kFloatImm;
}

bool IsArithmetic(const Node& node) { return node.kind() <= Kind::kMax || node.Is<Minus>(); }

/// The sign of a float zero counts.
bool Equals(const Expr& expr, double number) {
  const auto* real = expr.As<FloatImm>();
  if (real == nullptr) return AsInteger(expr) == static_cast<std::int64_t>(number);
  return real->value == number && std::signbit(real->value) == std::signbit(number);
}

/// Leaves what would fault, and a NaN, whose bits a literal cannot hold.
Expr FoldLiterals(const Expr& expr, bool is_index) {
  using detail::Value;
  const BinaryOp* op = AsBinary(expr);
  const auto* cast = expr.As<Cast>();
  const auto* minus = expr.As<Minus>();
  if (!expr.type().is_plain()) return expr;
  Value value;
  try {
    if (op != nullptr && expr.kind() < Kind::kAnd && IsLiteral(op->a) && IsLiteral(op->b)) {
      value = Operate(expr.kind(), Value::Of(op->a), Value::Of(op->b), is_index);
    } else if (cast != nullptr && IsLiteral(cast->value)) {
      value = Convert(Value::Of(cast->value), cast->type);
    } else if (minus != nullptr && IsLiteral(minus->value)) {
      const Value zero{expr.type(), 0, -0.0};
      value = Operate(Kind::kSub, zero, Value::Of(minus->value), is_index);
    } else {
      return expr;
    }
  } catch (const RunError&) {
    return expr;
  }
  return value.type.is_float() && std::isnan(value.real) ? expr : value.ToLiteral();
}

/// The operand that a binary operator gives back unchanged, if any.
const Expr* Survivor(const Expr& expr) {
  const auto& [a, b] = *AsBinary(expr);
  const bool is_integer = expr.type().is_integer();
  const auto can_drop = [](const Expr& x) { return !x.header()->heavy() && !HasEffect(x); };
  for (const auto& [x, other] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    if (expr.Is<Add>() && Equals(*other, -0.0)) return x;
    if (expr.Is<Mul>() && Equals(*other, 1)) return x;
    if (expr.Is<Mul>() && is_integer && Equals(*other, 0) && can_drop(*x)) return other;
  }
  switch (expr.kind()) {
    case Kind::kSub:
      return Equals(b, 0) ? &a : nullptr;
    case Kind::kDiv:
    case Kind::kFloorDiv:
      return (is_integer || expr.Is<Div>()) && Equals(b, 1) ? &a : nullptr;
    case Kind::kMin:
    case Kind::kMax:
      return !a.header()->heavy() && SameExpr(a, b) && can_drop(a) ? &a : nullptr;
    case Kind::kAnd:
    case Kind::kOr: {
      const double neutral = expr.Is<And>() ? 1 : 0;
      if (IsLiteral(a)) return Equals(a, neutral) ? &b : &a;
      if (!IsLiteral(b)) return nullptr;
      if (Equals(b, neutral)) return &a;
      return can_drop(a) ? &b : nullptr;
    }
    default:
      return nullptr;
  }
}

/// Where a dump leaves a type unknown, an operand that has no other effect may widen the other.
bool MayWiden(const Expr& dropped, const Expr& kept) {
  return !dropped.type().is_float() && !kept.type().is_float() && !SameExpr(dropped, kept);
}

/// Where a type is unknown, an int64 among the operands is what makes the result one.
bool LosesInt64(const Expr& before, const Expr& after) {
  const auto is_int64 = [](const Node& node) { return node.header()->type == kInt64; };
  return AnyNode(before, is_int64) && !AnyNode(after, is_int64);
}

Expr ApplyIdentities(const Expr& expr) {
  const Expr* same = nullptr;
  if (IsBinary(expr.kind())) {
    same = Survivor(expr);
    const BinaryOp& op = *AsBinary(expr);
    if (same != nullptr && expr.type().is_unknown() && MayWiden(same == &op.a ? op.b : op.a, *same))
      return expr;
    if (same == nullptr && expr.Is<Sub>() && expr.type().is_plain() && expr.type().is_integer() &&
        !expr.header()->heavy() && SameExpr(op.a, op.b) && !HasEffect(op.a)) {
      return Expr::Int(expr.type(), 0);
    }
  } else if (const auto* cast = expr.As<Cast>()) {
    if (cast->type.bits() > 0) same = &cast->value;
  } else if (const auto* negation = expr.As<Not>()) {
    if (IsLiteral(negation->value)) return Equals(negation->value, 0);
    if (const auto* inner = negation->value.As<Not>()) same = &inner->value;
  } else if (const auto* minus = expr.As<Minus>()) {
    if (const auto* inner = minus->value.As<Minus>()) same = &inner->value;
  } else if (const auto* select = expr.As<Select>();
             select != nullptr && IsLiteral(select->condition)) {
    const bool holds = !Equals(select->condition, 0);
    const Expr& kept = holds ? select->true_value : select->false_value;
    if (expr.type().is_unknown() &&
        MayWiden(holds ? select->false_value : select->true_value, kept))
      return expr;
    return Converted(kept, expr.type());
  }
  return same != nullptr && same->type() == expr.type() ? *same : expr;
}

class Folder {
 public:
  explicit Folder(const Node& unit) : survey_(unit), facts_(survey_) {}

  Node Run(const Node& unit) {
    if (!unit.Is<FuncNode>()) return Statement(Downcast<Stmt>(unit));
    facts_.Enter(unit);
    FuncNode func = *unit.As<FuncNode>();
    func.body = Statement(func.body);
    return Make(std::move(func));
  }

 private:
  bool Fits(const Expr& expr) {
    const Interval range = facts_.known().Bounds(expr);
    const Type type = expr.type().is_int() ? expr.type() : kInt32;
    return range.is_bounded() && FitsSigned(type, range.min) && FitsSigned(type, range.max);
  }

  /// Whether no step of `expr` can overflow, apart from those that `is_exempt` accepts.
  bool CannotOverflow(const Expr& expr, FunctionRef<bool(const Expr&)> is_exempt) {
    return !AnyNode(expr, [&](const Node& node) {
      const bool may_grow = node.kind() <= Kind::kMul || node.Is<Minus>() || node.Is<Div>() ||
                            node.Is<FloorDiv>() || node.Is<Cast>();
      if (!may_grow) return false;
      const Expr step = Downcast<Expr>(node);
      return !is_exempt(step) && !(IsIndexLike(step) && Fits(step));
    });
  }

  bool IsExact(const Expr& expr, bool is_index) {
    if (expr.header()->weight > kMostWeight || survey_.MentionsMutable(expr)) return false;
    if (survey_.has_calls() && HasEffect(expr)) return false;
    return is_index || CannotOverflow(expr, [](const Expr&) { return false; });
  }

  /// `is_integer` says that its place takes nothing else, whatever its own type leaves unknown.
  Expr ByBounds(const Expr& expr, bool is_index, bool is_integer = false) {
    if (expr.header()->weight > kMostWeight) return expr;
    if (IsComparison(expr.kind()) && expr.type() == kBool) {
      const BinaryOp& op = *AsBinary(expr);
      if (!IsIndexLike(op.a) || !IsIndexLike(op.b) || !IsExact(expr, is_index)) return expr;
      if (!is_integer && detail::MayBeFloat(expr, facts_.known())) return expr;
      Expr answer = facts_.known().Simplify(expr);
      return IsLiteral(answer) ? answer : expr;
    }
    if (!IsArithmetic(expr) && !expr.Is<VarNode>()) return expr;
    if (!IsIndexLike(expr) || !IsExact(expr, is_index)) return expr;
    Expr result = facts_.known().Simplify(expr);
    if (!is_integer && expr.type().is_unknown() &&
        (detail::MayBeFloat(expr, facts_.known()) || !result.type().is_unknown()))
      return expr;
    if (expr.type().is_unknown() && !(is_integer && IsLeaf(result.kind())) &&
        LosesInt64(expr, result))
      return expr;
    if (IsLeaf(result.kind()) && (result.type() == expr.type() || is_index)) return result;
    if (result.header()->weight >= expr.header()->weight) return expr;
    if (result.type() != expr.type() && !expr.type().is_unknown()) return expr;
    // Regrouping makes new partial sums, which might overflow where the old ones did not.
    const auto is_old = [&](const Expr& step) {
      return step.SameAs(result) || AnyNode(expr, [&](const Node& old) {
               return old.kind() == step.kind() && SameExpr(Downcast<Expr>(old), step);
             });
    };
    return CannotOverflow(result, is_old) ? result : expr;
  }

  Expr Operands(const Expr& expr, bool is_index) {
    if (expr.kind() > Kind::kReduce) return expr;
    if (const auto* call = expr.As<Call>(); call != nullptr && !call->write_args.empty()) {
      return expr;
    }
    if (const auto* reduce = expr.As<Reduce>()) {
      Reduce copy = *reduce;
      if (copy.init.defined()) copy.init = Value(copy.init, false);
      const Facts::Scope scope(facts_);
      for (const Axis& axis : copy.axes) {
        const VarInfo& range = axis.info;
        CounterMayWrap(axis.var, range.begin, range.end)
            ? facts_.Hide(axis.var)
            : facts_.Bind(axis.var, range.begin, range.end);
      }
      copy.body = Value(copy.body, false);
      return Make(std::move(copy));
    }
    const bool is_part = IsArithmetic(expr) && expr.header()->weight <= kMostWeight;
    is_index &= !expr.Is<IndirectLoad>();
    return Downcast<Expr>(MapOperands(expr, [&](const Expr& operand) {
      return expr.Is<Load>() ? Index(operand)
                             : Value(operand, is_index, is_part && IsArithmetic(operand));
    }));
  }

  Expr Index(const Expr& expr) {
    Expr result = Value(expr, true);
    return result.type().is_unknown() ? ByBounds(result, true, true) : result;
  }

  /// A bound or a value of `var`, which takes its type from it if it has none.
  Expr IndexFor(const Var& var, const Expr& expr) {
    Expr result = Index(expr);
    return var.type().is_unknown() && LosesInt64(expr, result) ? expr : result;
  }

  /// `is_part` says that the Simplifier will see `expr` within its parent.
  Expr Value(const Expr& expr, bool is_index, bool is_part = false) {
    if (IsLeaf(expr.kind())) return expr.Is<VarNode>() ? Known(expr) : expr;
    if (!detail::MayRepeat(expr)) return Chain(expr, is_index, is_part);
    const std::uint64_t state = facts_.relations() * 4 + (is_index ? 2 : 0) + (is_part ? 1 : 0);
    const auto ticket = memo_.Find({expr.header(), nullptr, state}, facts_.names());
    if (ticket.found) return done_[ticket.value];
    Expr result = Chain(expr, is_index, is_part);
    memo_.Store(ticket, facts_.names(), done_.size());
    return done_.emplace_back(std::move(result));
  }

  Expr Fold(const Expr& expr, bool is_index, bool is_part) {
    const Expr result = ApplyIdentities(FoldLiterals(expr, is_index));
    return is_part ? result : ByBounds(result, is_index);
  }

  Expr Chain(const Expr& expr, bool is_index, bool is_part) {
    const auto value = [&](const Expr& operand) { return Value(operand, is_index); };
    const auto extend = [&](const Expr& left, const Expr& link) {
      const BinaryOp& op = *AsBinary(link);
      const Expr right = value(op.b);
      const bool is_same = left.SameAs(op.a) && right.SameAs(op.b);
      return Fold(is_same ? link : MakeBinary(link.kind(), left, right), is_index, false);
    };
    return WithStack([&] {
      if (IsBinary(expr.kind()) && expr.header()->weight > kMostWeight)
        return detail::FoldChain(expr, value, extend, kMostWeight + 1);
      return Fold(Operands(expr, is_index), is_index, is_part);
    });
  }

  Expr Known(const Expr& var) {
    facts_.names().Touch(var.header());  // The memo must know of every name that was met.
    if (var.type() != kInt32 && var.type() != kInt64) return var;
    const Interval range = facts_.known().Bounds(var);
    const bool is_fixed = range.min == range.max && FitsSigned(var.type(), range.min);
    return is_fixed ? Expr::Int(var.type(), range.min) : var;
  }

  Stmt Under(const Expr& condition, const Stmt& body) {
    const Facts::Scope scope(facts_);
    if (condition.header()->weight <= kMostWeight) facts_.Assume(condition);
    return Statement(body);
  }

  Stmt Branch(const IfThenElse& branch) {
    const Expr condition = Value(branch.condition, true);
    if (IsLiteral(condition)) {
      return Statement(Equals(condition, 0) ? branch.else_case : branch.then_case);
    }
    const Body then_case = Under(condition, branch.then_case);
    const Body else_case = Under(Make(Not{condition}), branch.else_case);
    if (then_case->stmts.empty() && else_case->stmts.empty() && !HasEffect(condition))
      return Body();
    return Make(IfThenElse{condition, then_case, else_case});
  }

  Stmt Loop(For loop) {
    loop.begin = IndexFor(loop.var, loop.begin);
    loop.end = IndexFor(loop.var, loop.end);
    const Expr runs = Make(LT{loop.begin, loop.end});
    const bool can_drop = !HasEffect(runs);
    if (can_drop && Equals(ByBounds(FoldLiterals(runs, true), true, true), 0)) return Body();
    const bool is_light = runs.header()->weight <= kMostWeight;
    is_light ? facts_.Bind(loop.var, loop.begin, loop.end) : facts_.Hide(loop.var);
    loop.body = Statement(loop.body);
    if (can_drop && loop.body->stmts.empty()) return Body();
    return Make(std::move(loop));
  }

  Stmt Binding(Let let) {
    Interval range;
    if (let.value.defined()) {
      let.value = Value(let.value, false);
      if (known_lets_ < kMostKnownLets && IsIndexLike(let.value) && IsExact(let.value, false)) {
        range = facts_.known().Bounds(let.value);
      }
    }
    known_lets_ += range.is_bounded() ? 1 : 0;
    range.is_bounded() ? facts_.Bind(let.var, range.min, range.max + 1) : facts_.Hide(let.var);
    return Make(std::move(let));
  }

  Stmt Scoped(const Stmt& stmt) {
    if (const auto* branch = stmt.As<IfThenElse>()) return Branch(*branch);
    if (const auto* loop = stmt.As<For>()) return Loop(*loop);
    if (const auto* store = stmt.As<Store>()) {
      Store copy = *store;
      for (Expr& index : copy.indices) index = Index(index);
      copy.value = Value(copy.value, false);
      return Make(std::move(copy));
    }
    if (const auto* realize = stmt.As<ScheduleBlockRealize>()) {
      ScheduleBlockRealize copy = *realize;
      for (std::size_t i = 0; i < copy.values.size(); ++i)
        copy.values[i] = IndexFor(copy.block->axes[i].var, copy.values[i]);
      facts_.Enter(stmt);
      ScheduleBlock block = *copy.block;
      block.body = Statement(block.body);
      copy.block = Make(std::move(block));
      return Make(std::move(copy));
    }
    if (stmt.Is<Evaluate>() || stmt.Is<IndirectStore>()) {
      return Downcast<Stmt>(MapOperands(stmt, [&](const Expr& e) { return Value(e, false); }));
    }
    facts_.Enter(stmt);
    return Downcast<Stmt>(MapChildren(stmt, [&](const Node& child, Role /*role*/) -> Node {
      return IsStmt(child.kind()) ? Statement(Downcast<Stmt>(child)) : child;
    }));
  }

  Stmt Statement(const Stmt& stmt) {
    if (const auto* let = stmt.As<Let>()) return Binding(*let);
    const Facts::Scope scope(facts_);
    const int known_lets = known_lets_;
    Stmt result = WithStack([&] { return Scoped(stmt); });
    known_lets_ = known_lets;
    return result;
  }

  Survey survey_;
  Facts facts_;
  detail::ScopeMemo memo_;  // Holds places in `done_`.
  std::vector<Expr> done_;
  int known_lets_ = 0;
};

}  // namespace

Node SimplifyUnit(const Node& unit) { return Folder(unit).Run(unit); }

}  // namespace cinn_ir::passes

namespace cinn_ir {

PassResult Simplify(const Node& program) {
  return passes::RunOnUnits(program, [](const Node& unit) { return passes::SimplifyUnit(unit); });
}

}  // namespace cinn_ir
