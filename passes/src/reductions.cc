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
  return detail::EmptyReduction(detail::CombinerOf(reduce.op), type).ToLiteral();
}

Expr Step(const Reduce& reduce, const Expr& total) {
  const Kind kind = detail::CombinerOf(reduce.op);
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
    Var counter = Downcast<Var>(axis.var);
    if (CounterMayWrap(axis.var, axis.info.begin, axis.info.end)) {
      counter = Var(survey.Fresh("wide"), kInt64);
      update = Body{Make(Let{axis.var, Converted(counter, axis.var.type())}), update};
    }
    update = Make(For{counter, Converted(axis.info.begin, counter.type()),
                      Converted(axis.info.end, counter.type()), update});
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

std::vector<Expr> OperandsOf(const Node& node) {
  std::vector<Expr> operands;
  MapOperands(node, [&](const Expr& operand) { return operands.emplace_back(operand); });
  return operands;
}

Node WithOperands(const Node& node, const std::vector<Expr>& operands) {
  auto next = operands.begin();
  return MapOperands(node, [&](const Expr& /*old*/) { return *next++; });
}

/// Computes the reductions of one statement before it, each under the guard that it had.
class Extractor {
 public:
  /// If `keeps_order`, whatever was evaluated before a reduction is computed before it too.
  Extractor(Survey& survey, bool keeps_order) : survey_(survey), keeps_order_(keeps_order) {}

  /// Whether something that had to come first is of a type that no Let could hold.
  bool has_failed() const { return has_failed_; }

  /// `operands` are in the order of evaluation. `kind` says which of them the first one guards.
  void ExtractAll(Kind kind, std::vector<Expr>& operands, const Expr& guard) {
    std::size_t last = operands.size();
    while (keeps_order_ && last > 0 && !survey_.HasReduction(operands[last - 1])) --last;
    for (std::size_t i = 0; i < last; ++i) {
      Expr inner = guard;
      if (IsGuardedOperand(kind, i)) {
        if (operands[0].type().lanes() > 1) break;
        inner = i == 2 || kind == Kind::kOr ? Expr(Make(Not{operands[0]})) : operands[0];
        if (guard.defined()) inner = Make(And{guard, inner});
      }
      operands[i] = WithStack([&] { return Extract(operands[i], inner); });
      // Only one side of a select runs, so its first side comes before nothing.
      if (keeps_order_ && i + 1 < last && !IsGuardedOperand(kind, i))
        operands[i] = Early(operands[i], guard);
    }
  }

  std::vector<Stmt>& before() { return before_; }

 private:
  Expr Extract(const Expr& expr, const Expr& guard) {
    if (has_failed_ || IsLeaf(expr.kind()) || expr.kind() > Kind::kReduce) return expr;
    if (keeps_order_ && expr.type().lanes() > 1) return expr;  // Its effects are once a lane.
    if (expr.Is<Reduce>()) return HasLoops(expr) ? Hoist(expr, guard) : expr;
    if (const auto found = done_.find(expr.header()); found != done_.end()) return found->second;
    const auto* call = expr.As<Call>();
    if (keeps_order_ && call != nullptr && !call->write_args.empty()) return expr;
    const std::size_t hoisted = before_.size();
    std::vector<Expr> operands = OperandsOf(expr);
    ExtractAll(expr.kind(), operands, guard);
    Expr result = Downcast<Expr>(WithOperands(expr, operands));
    if (detail::MayRepeat(expr) &&
        (hoisted == before_.size() || (!guard.defined() && !keeps_order_))) {
      done_.emplace(expr.header(), result);
    }
    // With effects a shared reduction runs once for each use, of which a DAG may have too many.
    has_failed_ |= keeps_order_ && before_.size() > kMostOrderedStatements;
    return result;
  }

  /// Evaluates `expr` now, and returns what stands for its value.
  Expr Early(const Expr& expr, const Expr& guard) {
    if (IsLeaf(expr.kind()) && !survey_.IsMutable(expr)) return expr;
    const Type type = expr.type().WithConst(false);
    if (!type.is_plain()) {
      has_failed_ = true;
      return expr;
    }
    Var var(survey_.Fresh("early"), type);
    const Expr zero = detail::Convert({kInt32, 0}, type).ToLiteral();
    before_.push_back(
        Make(Let{var, guard.defined() ? Expr(Make(Select{guard, expr, zero})) : expr}));
    return var;
  }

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
    return Make(Load{total, {0}});
  }

  static constexpr std::size_t kMostOrderedStatements = 1 << 16;

  Survey& survey_;
  bool keeps_order_;
  std::vector<Stmt> before_;
  NodeMap<Expr> done_;
  bool has_failed_ = false;
};

}  // namespace

std::vector<Stmt> ExpandReductions(const Stmt& stmt, Survey& survey) {
  if (!survey.has_reductions() || stmt.Is<PolyFor>() || stmt.Is<Alloc>()) return {stmt};
  std::vector<Expr> operands = OperandsOf(stmt);
  if (std::none_of(operands.begin(), operands.end(),
                   [&](const Expr& operand) { return survey.HasReduction(operand); })) {
    return {stmt};
  }
  const auto* store = stmt.As<Store>();
  if (store != nullptr && CanAccumulateInPlace(*store)) {
    return {Accumulate(store->value, store->tensor, store->indices, survey)};
  }
  // Running a reduction early must not move it past an effect.
  Extractor extractor(
      survey, survey.has_calls() && std::any_of(operands.begin(), operands.end(), HasEffect));
  // A store's value is its last operand, but is evaluated first.
  const int value = store != nullptr || stmt.Is<IndirectStore>() ? 1 : 0;
  std::rotate(operands.begin(), operands.end() - value, operands.end());
  extractor.ExtractAll(stmt.kind(), operands, {});
  if (extractor.has_failed()) return {stmt};
  std::rotate(operands.begin(), operands.begin() + value, operands.end());
  extractor.before().push_back(Downcast<Stmt>(WithOperands(stmt, operands)));
  return std::move(extractor.before());
}

}  // namespace cinn_ir::passes
