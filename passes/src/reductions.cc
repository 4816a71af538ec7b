#include <cinn_ir/scalar.h>
#include <cinn_ir/substitute.h>

#include <algorithm>
#include <cmath>

#include "lowering.h"

namespace cinn_ir::passes {
namespace {

bool HasLoops(const Expr& expr) {
  const auto* reduce = expr.As<Reduce>();
  return reduce != nullptr && expr.type().is_plain() &&
         std::all_of(reduce->axes.begin(), reduce->axes.end(),
                     [](const Axis& axis) {
                       return axis.info.begin.defined() && axis.info.end.defined();
                     }) &&
         !reduce->axes.empty();
}

Expr Start(const Reduce& reduce, Type type) {
  if (reduce.init.defined()) return reduce.init;
  constexpr double kIdentities[] = {0, 0, 1, 1, -HUGE_VAL, HUGE_VAL, 1, 0};
  return detail::Convert({kFloat64, 0, kIdentities[static_cast<int>(reduce.op)]}, type).ToLiteral();
}

Expr Step(const Reduce& reduce, const Expr& total) {
  constexpr Kind kOperators[] = {Kind::kAdd, Kind::kSub, Kind::kMul, Kind::kDiv,
                                 Kind::kMax, Kind::kMin, Kind::kAnd, Kind::kOr};
  const Kind kind = kOperators[static_cast<int>(reduce.op)];
  // The body comes first where the second operand may be skipped.
  return kind >= Kind::kAnd ? MakeBinary(kind, reduce.body, total)
                            : MakeBinary(kind, total, reduce.body);
}

Stmt Accumulate(const Expr& expr, const Tensor& into, const List<Expr>& at, Survey& survey) {
  const Reduce& reduce = *expr.As<Reduce>();
  const auto assign = [&](const Expr& value) {
    return WithStack([&] { return Body(ExpandReductions(Make(Store{into, at, value}), survey)); });
  };
  const Stmt init = assign(Start(reduce, expr.type()));
  Stmt update = assign(Step(reduce, Make(Load{into, at})));
  for (std::size_t i = reduce.axes.size(); i-- > 0;) {
    const Axis& axis = reduce.axes[i];
    update = Make(For{axis.var, Converted(axis.var.type(), axis.info.begin),
                      Converted(axis.var.type(), axis.info.end), update});
  }
  return Body{init, update};
}

/// Whether the stored element can hold the running total.
bool CanAccumulateInPlace(const Store& store) {
  if (!HasLoops(store.value) || store.value.type() != store.tensor->type) return false;
  if (EffectsOf(store.value).MayTouch(store.tensor->buffer)) return false;
  const List<Axis>& axes = store.value.As<Reduce>()->axes;
  return std::all_of(store.indices.begin(), store.indices.end(), [&](const Expr& index) {
    return IsPure(index) && std::none_of(axes.begin(), axes.end(), [&](const Axis& axis) {
             return Mentions(index, axis.var);
           });
  });
}

/// Computes the reductions of one statement before it, each under the guard that it had.
class Extractor {
 public:
  explicit Extractor(Survey& survey) : survey_(survey) {}

  Expr Extract(const Expr& expr, const Expr& guard) {
    if (IsLeaf(expr.kind()) || expr.kind() > Kind::kReduce) return expr;
    if (expr.Is<Reduce>()) return HasLoops(expr) ? Hoist(expr, guard) : expr;
    if (const auto found = done_.find(expr.header()); found != done_.end()) return found->second;
    const std::size_t hoisted = hoisted_;
    std::size_t index = 0;
    Expr test;
    Expr result = Downcast<Expr>(MapOperands(expr, [&](const Expr& operand) {
      Expr inner = guard;
      if (IsGuardedOperand(expr.kind(), index)) {
        if (test.type().lanes() > 1) return operand;
        inner = index == 2 || expr.Is<Or>() ? Expr(Make(Not{test})) : test;
        if (guard.defined()) inner = Make(And{guard, inner});
      }
      Expr replaced = WithStack([&] { return Extract(operand, inner); });
      if (index++ == 0) test = replaced;
      return replaced;
    }));
    if (MayRecur(expr) && (hoisted == hoisted_ || !guard.defined())) {
      done_.emplace(expr.header(), result);
    }
    return result;
  }

  std::vector<Stmt>& before() { return before_; }

 private:
  Expr Hoist(const Expr& expr, const Expr& guard) {
    const Tensor total(survey_.Fresh("total"), expr.type(), {1});
    const Stmt loops = Accumulate(expr, total, {0}, survey_);
    before_.push_back(Make(DeclareBuffer{total->buffer}));
    if (guard.defined()) {
      // As the value of a Let it still wraps; as the condition of an `if`, overflow is a fault.
      const Var is_needed(survey_.Fresh("needed"), kBool);
      before_.push_back(Make(Let{is_needed, guard}));
      before_.push_back(Make(IfThenElse{is_needed, loops}));
    } else {
      before_.push_back(loops);
    }
    ++hoisted_;
    return Make(Load{total, {0}});
  }

  Survey& survey_;
  std::vector<Stmt> before_;
  NodeMap<Expr> done_;
  std::size_t hoisted_ = 0;
};

}  // namespace

std::vector<Stmt> ExpandReductions(const Stmt& stmt, Survey& survey) {
  if (stmt.Is<PolyFor>() || stmt.Is<Alloc>()) return {stmt};
  bool has_reduction = false;
  bool has_effect = false;
  bool effect_is_in_reduction = true;
  MapOperands(stmt, [&](const Expr& operand) {
    has_reduction |= AnyNode(operand, [](const Node& node) { return node.Is<Reduce>(); });
    if (survey.has_calls() && HasEffect(operand)) {
      has_effect = true;
      effect_is_in_reduction &= operand.Is<Reduce>();
    }
    return operand;
  });
  if (!has_reduction) return {stmt};
  const auto* store = stmt.As<Store>();
  if (store != nullptr && CanAccumulateInPlace(*store)) {
    return {Accumulate(store->value, store->tensor, store->indices, survey)};
  }
  // Running a reduction early must not move it past an effect.
  const bool runs_first =
      stmt.Is<Let>() || (store != nullptr && store->value.Is<Reduce>() &&
                         std::all_of(store->indices.begin(), store->indices.end(), IsPure));
  if (has_effect && !(runs_first && effect_is_in_reduction)) return {stmt};
  Extractor extractor(survey);
  const Node rest = MapOperands(stmt, [&](const Expr& e) { return extractor.Extract(e, {}); });
  extractor.before().push_back(Downcast<Stmt>(rest));
  return std::move(extractor.before());
}

}  // namespace cinn_ir::passes
