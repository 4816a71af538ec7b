#include "solver.h"

#include <cinn_ir/detail/thread_owned.h>
#include <cinn_ir/effects.h>
#include <isl/mat.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>

#include <algorithm>
#include <utility>

#include "isl_support.h"
#include "saturating.h"

namespace cinn_ir::detail {
namespace {

constexpr std::uint32_t kLargestExpr = 400;

/// A count and not a time, so that a step is accepted or refused alike on every machine. One
/// operation may be a pivot, whose cost grows with the square of the columns.
unsigned long MostOperations(std::size_t columns) {
  return std::clamp<unsigned long>(20'000'000 / (columns * columns + 1), 10'000, 400'000);
}

/// Each thread keeps one, since a small question takes a quarter longer in a new context.
isl_ctx* ThreadContext() {
  isl_ctx*& context = ThreadOwned<isl_ctx, decltype(NewIslContext())::deleter_type>();
  if (context == nullptr) context = NewIslContext().release();
  return context;
}

/// Turns expressions into affine constraints. Each variable is a column, and so is each quotient,
/// minimum and unknown, with conditions that define it. isl passes a null on through every call,
/// so an error needs checking only at the end.
class Translator {
 public:
  Translator(isl_ctx* context, const Simplifier& known) : context_(context), known_(known) {}

  /// A condition in negation normal form, over sums of columns.
  struct Test {
    enum class Op : std::uint8_t { kNonNegative, kZero, kAll, kAny } op;
    Linear sum = {};
    std::vector<Test> parts = {};
  };
  using Op = Test::Op;

  /// For a set that is subtracted, `must_be_exact` is true: more points there would hide a
  /// solution.
  Test Translate(const Formula& formula, bool must_be_exact) {
    hidden_ = &formula.hidden;
    is_exact_ = true;
    definitions_.clear();
    local_.clear();
    quotients_.clear();
    choices_.clear();
    // The loops' lower bounds spare most divisions a case for negative dividends.
    ranges_ = known_;
    for (const Expr& condition : formula.conditions) {
      const auto* bound = condition.As<LE>();
      if (bound != nullptr && bound->a.Is<IntImm>() && bound->b.Is<VarNode>()) {
        ranges_.Bind(Downcast<Ref<VarNode>>(bound->b), bound->a);
      }
    }
    Test all{Op::kAll};
    for (const Expr& condition : formula.conditions)
      all.parts.push_back(Condition(condition, true));
    all.parts.insert(all.parts.end(), definitions_.begin(), definitions_.end());
    return must_be_exact && !is_exact_ ? Test{Op::kAny} : all;
  }

  /// The columns that the last formula made for itself.
  std::vector<std::size_t> TakeLocal() { return std::move(local_); }
  bool guessed() const { return guessed_; }
  std::size_t size() const { return columns_.size(); }

  std::size_t Column(const Expr& atom) {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (SameExpr(columns_[i], atom)) return i;
    }
    columns_.push_back(atom);
    return columns_.size() - 1;
  }

  isl_set* Build(const Test& test) {
    isl_space* space = isl_space_set_alloc(context_, 0, size());
    if (test.op == Op::kAll || test.op == Op::kAny) {
      isl_set* set = test.op == Op::kAll ? isl_set_universe(space) : isl_set_empty(space);
      std::vector<const Test*> rows;
      for (const Test& part : test.parts) {
        if (test.op == Op::kAll && part.op < Op::kAll) rows.push_back(&part);
      }
      if (!rows.empty()) set = isl_set_intersect(set, Rows(isl_set_get_space(set), rows));
      for (const Test& part : test.parts) {
        if (test.op == Op::kAny) set = isl_set_union(set, Build(part));
        if (test.op == Op::kAll && part.op >= Op::kAll) set = isl_set_intersect(set, Build(part));
      }
      return set;
    }
    return Rows(space, {&test});
  }

 private:
  struct Quotient {
    Linear dividend;
    std::int64_t divisor;
    bool rounds_down;
    Linear column;
  };

  isl_set* Rows(isl_space* space, const std::vector<const Test*>& rows) {
    const auto matrix = [&](Op op) {
      const auto count =
          std::count_if(rows.begin(), rows.end(), [&](const Test* row) { return row->op == op; });
      isl_mat* mat = isl_mat_add_zero_rows(isl_mat_alloc(context_, 0, size() + 1), count);
      int at = 0;
      const auto put = [&](std::size_t column, std::int64_t value) {
        mat = isl_mat_set_element_val(mat, at, static_cast<int>(column),
                                      isl_val_int_from_si(context_, value));
      };
      for (const Test* row : rows) {
        if (row->op != op) continue;
        if (row->sum.overflowed) return isl_mat_free(mat);
        put(0, row->sum.constant);
        for (const Linear::Term& term : row->sum.terms) put(Column(term.atom) + 1, term.factor);
        ++at;
      }
      return mat;
    };
    return isl_set_from_basic_set(isl_basic_set_from_constraint_matrices(
        space, matrix(Op::kZero), matrix(Op::kNonNegative), isl_dim_cst, isl_dim_set, isl_dim_param,
        isl_dim_div));
  }

  static Test AtLeastZero(Linear sum) { return {Op::kNonNegative, std::move(sum)}; }
  static Test Zero(Linear sum) { return {Op::kZero, std::move(sum)}; }
  static Test All(std::vector<Test> parts) { return {Op::kAll, {}, std::move(parts)}; }
  static Test Either(Test a, Test b) { return {Op::kAny, {}, {std::move(a), std::move(b)}}; }

  Linear Fresh() {
    const Var var("?" + std::to_string(size()));
    local_.push_back(Column(var));
    return Linear::Atom(var);
  }

  bool IsHidden(const Expr& expr) const {
    return std::any_of(hidden_->begin(), hidden_->end(),
                       [&](const Var& var) { return Mentions(expr, var); });
  }

  Linear Unknown(const Expr& expr) {
    guessed_ = true;
    if (IsPure(expr) && !IsHidden(expr)) return Symbol(expr);
    is_exact_ = false;
    return Fresh();
  }

  Linear Symbol(const Expr& expr) {
    const std::size_t column = Column(expr);
    Linear sum = Linear::Atom(columns_[column]);
    if (IsHidden(expr)) {
      if (!std::ranges::contains(local_, column)) local_.push_back(column);
    } else {
      const Interval bounds = known_.Bounds(sum);
      if (!IsInfinite(bounds.min)) definitions_.push_back(AtLeastZero(sum - bounds.min));
      if (!IsInfinite(bounds.max)) definitions_.push_back(AtLeastZero(bounds.max - sum));
    }
    return sum;
  }

  Linear Division(Kind kind, const Expr& dividend, std::int64_t divisor) {
    const Linear value = Value(dividend);
    const bool rounds_down = Floors(kind) || ranges_.Bounds(dividend).min >= 0;
    // isl's time grows steeply with the columns, so `x / c` and `x % c` share one.
    for (const Quotient& old : quotients_) {
      if (old.divisor == divisor && old.rounds_down == rounds_down &&
          (old.dividend - value).AsConstant() == 0) {
        return IsQuotient(kind) ? old.column : Linear(value).Add(old.column, -divisor);
      }
    }
    Linear quotient = Fresh();
    quotients_.push_back({value, divisor, rounds_down, quotient});
    Linear rest = Linear(value).Add(quotient, -divisor);
    Test floors = All({AtLeastZero(rest), AtLeastZero(divisor - 1 - rest)});
    if (rounds_down) {
      definitions_.insert(definitions_.end(), floors.parts.begin(), floors.parts.end());
    } else {
      floors.parts.push_back(AtLeastZero(value));
      definitions_.push_back(Either(floors, All({AtLeastZero(-1 - value), AtLeastZero(0 - rest),
                                                 AtLeastZero(rest + (divisor - 1))})));
    }
    return IsQuotient(kind) ? quotient : rest;
  }

  Linear Choice(const Expr& whole, const Expr& condition, const Expr& a, const Expr& b) {
    for (const auto& [old, column] : choices_) {
      if (SameExpr(old, whole)) return column;
    }
    Linear result = Fresh();
    if (IsPure(whole)) choices_.emplace_back(whole, result);
    Test first = All({Condition(condition, true), Zero(result - Value(a))});
    Test second = All({Condition(condition, false), Zero(result - Value(b))});
    definitions_.push_back(Either(std::move(first), std::move(second)));
    return result;
  }

  Linear Value(const Expr& expr) {
    if (const std::optional<std::int64_t> value = AsInteger(expr)) return *value;
    if (expr.Is<VarNode>()) return Symbol(expr);
    if (expr.header()->weight > kLargestExpr || !IsIndexLike(expr)) return Unknown(expr);
    if (const auto* minus = expr.As<Minus>()) return 0 - Value(minus->value);
    if (const auto* cast = expr.As<Cast>();
        cast != nullptr && cast->type == kInt64 && IsIndexLike(cast->value)) {
      return Value(cast->value);
    }
    if (const auto* cast = expr.As<Cast>();
        cast != nullptr && cast->type == kInt32 && cast->value.type() == kInt64) {
      constexpr std::int64_t kHalf = std::int64_t{1} << 31;
      return Division(Kind::kFloorMod, Make(Add{cast->value, kHalf}), 2 * kHalf) - kHalf;
    }
    if (expr.header()->heavy() && (expr.Is<Select>() || expr.Is<Min>() || expr.Is<Max>())) {
      return Unknown(expr);
    }
    if (const auto* select = expr.As<Select>()) {
      return Choice(expr, select->condition, select->true_value, select->false_value);
    }
    const BinaryOp* op = AsBinary(expr);
    if (op == nullptr) return Unknown(expr);
    const std::optional<std::int64_t> right = AsInteger(op->b);
    if (expr.Is<Add>()) return Value(op->a) + Value(op->b);
    if (expr.Is<Sub>()) return Value(op->a) - Value(op->b);
    if (expr.Is<Mul>() && right) return Linear().Add(Value(op->a), *right);
    if (expr.Is<Mul>() && AsInteger(op->a)) return Linear().Add(Value(op->b), *AsInteger(op->a));
    if (expr.Is<Min>()) return Choice(expr, Make(LE{op->a, op->b}), op->a, op->b);
    if (expr.Is<Max>()) return Choice(expr, Make(GE{op->a, op->b}), op->a, op->b);
    if ((IsQuotient(expr.kind()) || IsRemainder(expr.kind())) && right > 0) {
      return Division(expr.kind(), op->a, *right);
    }
    return Unknown(expr);
  }

  Test Condition(const Expr& expr, bool holds) {
    if (const std::optional<std::int64_t> value = AsInteger(expr)) {
      return {(*value != 0) == holds ? Op::kAll : Op::kAny};
    }
    const BinaryOp* op = expr.header()->weight > kLargestExpr ? nullptr : AsBinary(expr);
    if (const auto* negation = expr.As<Not>(); negation != nullptr && !expr.header()->heavy()) {
      return Condition(negation->value, !holds);
    }
    if (op != nullptr && (expr.Is<And>() || expr.Is<Or>())) {
      return {expr.Is<And>() == holds ? Op::kAll : Op::kAny,
              {},
              {Condition(op->a, holds), Condition(op->b, holds)}};
    }
    const auto is_integer = [](const Expr& x) { return IsIndexLike(x) || x.type().is_integer(); };
    if (op == nullptr || !is_integer(op->a) || !is_integer(op->b) ||
        op->a.type().is_uint() != op->b.type().is_uint()) {
      const Linear truth = Unknown(expr);
      return AtLeastZero(holds ? truth - 1 : 0 - truth);
    }
    Linear gap = Value(op->b) - Value(op->a);
    if (expr.Is<EQ>() || expr.Is<NE>()) {
      if (expr.Is<EQ>() == holds) return Zero(gap);
      return Either(AtLeastZero(gap - 1), AtLeastZero(-1 - gap));
    }
    if (expr.Is<GT>() || expr.Is<GE>()) gap = 0 - gap;
    if (expr.Is<LT>() || expr.Is<GT>()) gap.Add(-1);
    return AtLeastZero(holds ? gap : -1 - gap);
  }

  isl_ctx* context_;
  const Simplifier& known_;
  Simplifier ranges_;
  std::vector<Expr> columns_;
  std::vector<std::size_t> local_;
  std::vector<Test> definitions_;
  std::vector<Quotient> quotients_;
  std::vector<std::pair<Expr, Linear>> choices_;
  const std::vector<Var>* hidden_ = nullptr;
  bool is_exact_ = true;
  bool guessed_ = false;
};

/// Frees the given columns of `set` to take any value.
isl_set* Forget(isl_set* set, const std::vector<std::size_t>& columns) {
  std::vector<std::size_t> sorted = columns;
  std::sort(sorted.begin(), sorted.end());
  for (auto column = sorted.rbegin(); column != sorted.rend(); ++column) {
    set = isl_set_project_out(set, isl_dim_set, *column, 1);
  }
  for (const std::size_t column : sorted) set = isl_set_insert_dims(set, isl_dim_set, column, 1);
  return set;
}

}  // namespace

void Formula::AddBounds(const LoopRange& loop) {
  conditions.push_back(Make(LE{loop.begin, loop.var}));
  conditions.push_back(Make(LT{loop.var, loop.end}));
}

Solution Solve(const Formula& inside, const std::vector<Formula>& outside,
               const std::vector<Expr>& wanted, const Simplifier& known) {
  using Answer = Solution::Answer;
  isl_ctx* const context = ThreadContext();
  Translator translator(context, known);
  for (const Expr& expr : wanted) translator.Column(expr);
  const Translator::Test test = translator.Translate(inside, false);
  std::vector<std::pair<Translator::Test, std::vector<std::size_t>>> others;
  for (const Formula& formula : outside) {
    Translator::Test other = translator.Translate(formula, true);
    others.emplace_back(std::move(other), translator.TakeLocal());
  }
  isl_ctx_set_max_operations(context, MostOperations(translator.size()));
  isl_ctx_reset_operations(context);
  isl_ctx_reset_error(context);
  isl_set* set = translator.Build(test);
  for (const auto& [other, local] : others) {
    set = isl_set_subtract(set, Forget(translator.Build(other), local));
  }
  const isl_bool empty = isl_set_is_empty(set);
  const bool failed = isl_ctx_last_error(context) != isl_error_none;
  if (failed || empty != isl_bool_false || translator.guessed() || wanted.empty()) {
    isl_set_free(set);
    return {!failed && empty == isl_bool_true ? Answer::kNone : Answer::kUnknown};
  }
  const std::optional<std::vector<std::int64_t>> point = LeastPoint(set);
  if (!point) return {Answer::kUnknown};
  Solution solution{Answer::kFound};
  for (const Expr& expr : wanted) solution.values.push_back((*point)[translator.Column(expr)]);
  return solution;
}

}  // namespace cinn_ir::detail
