// The iterations of a vectorized loop are independent, so each statement may run for all lanes
// before the next one starts.
#include <cinn_ir/callee.h>

#include "lowering.h"

namespace cinn_ir::passes {
namespace {

/// A Ramp's literal stride stays below this, so that it cannot overflow across the lanes.
constexpr std::int64_t kMostSpan = std::int64_t{1} << 30;

class Widener {
 public:
  Widener(const Var& var, const Expr& first, int lanes) : lanes_(lanes) {
    vectors_[var.header()] = Make(Ramp{first, Expr::Int(var.type(), 1), lanes});
  }

  bool failed() const { return failed_; }

  Stmt Widen(const Stmt& stmt) {
    if (const auto* block = stmt.As<Block>()) {
      std::vector<Stmt> stmts;
      for (const Stmt& inner : block->stmts)
        stmts.push_back(WithStack([&] { return Widen(inner); }));
      return Body(std::move(stmts));
    }
    if (const auto* store = stmt.As<Store>()) {
      Store wide = *store;
      bool varies = false;
      for (Expr& index : wide.indices) {
        index = Widen(index);
        varies |= IsWide(index);
      }
      failed_ |= !varies;
      wide.value = Spread(Widen(wide.value));
      return Make(std::move(wide));
    }
    if (const auto* let = stmt.As<Let>(); let != nullptr && let->value.defined()) {
      const Expr value = Spread(Widen(let->value));
      failed_ |= !let->var.type().is_plain();
      if (failed_) return stmt;
      const Var wide(let->var->name, let->var.type().WithLanes(lanes_));
      vectors_[let->var.header()] = wide;
      return Make(Let{wide, value});
    }
    if (const auto* branch = stmt.As<IfThenElse>()) {
      failed_ |= IsWide(Widen(branch->condition));
      return Make(
          IfThenElse{branch->condition, Widen(branch->then_case), Widen(branch->else_case)});
    }
    failed_ = true;
    return stmt;
  }

 private:
  static bool IsWide(const Expr& expr) { return expr.type().lanes() > 1; }

  Expr Spread(const Expr& expr) const {
    return failed_ || IsWide(expr) ? expr : Expr(Make(Broadcast{expr, lanes_}));
  }

  /// Keeps an affine index a Ramp.
  Expr Affine(Kind kind, const Expr& a, const Expr& b) const {
    const bool left = a.Is<Ramp>();
    const auto* ramp = (left ? a : b).As<Ramp>();
    const Expr& other = left ? b : a;
    if (ramp == nullptr || other.type() != ramp->base.type()) return {};
    const Expr base = left ? MakeBinary(kind, ramp->base, b) : MakeBinary(kind, a, ramp->base);
    if (kind == Kind::kAdd || (kind == Kind::kSub && left)) {
      return Make(Ramp{base, ramp->stride, lanes_});
    }
    const std::int64_t factor = kind == Kind::kMul ? AsInteger(other).value_or(0) : 0;
    const std::int64_t stride = AsInteger(ramp->stride).value_or(kMostSpan);
    if (factor <= 0 || factor >= kMostSpan / lanes_ / stride) return {};
    return Make(Ramp{base, Expr::Int(other.type(), stride * factor), lanes_});
  }

  Expr Compound(const Expr& expr) {
    const auto* call = expr.As<Call>();
    failed_ |= expr.kind() >= Kind::kIndirectLoad && (call == nullptr || !BuiltinArity(call->name));
    if (failed_) return expr;
    std::vector<Expr> operands;
    bool varies = false;
    bool guards_a_trap = false;
    MapOperands(expr, [&](const Expr& operand) {
      const std::size_t traps = traps_;
      operands.push_back(Widen(operand));
      varies |= IsWide(operands.back());
      guards_a_trap |= traps != traps_ && IsGuardedOperand(expr.kind(), operands.size() - 1);
      return operand;
    });
    traps_ += MayTrapItself(expr) ? 1 : 0;
    // A vector select computes both sides.
    failed_ |= varies && guards_a_trap;
    if (failed_ || !varies) return expr;
    if (const auto* load = expr.As<Load>()) return Make(Load{load->tensor, std::move(operands)});
    const Type wide = expr.type().WithConst(false).WithLanes(lanes_);
    if (expr.Is<Cast>()) {
      const auto* ramp = operands[0].As<Ramp>();
      // Only the loop's own variable is sure not to wrap between two lanes.
      if (ramp == nullptr || expr.type() != kInt64 || !expr.As<Cast>()->value.Is<VarNode>())
        return Make(Cast{wide, operands[0]});
      return Make(Ramp{Converted(ramp->base, kInt64), AsInteger(ramp->stride).value_or(0), lanes_});
    }
    if (IsBinary(expr.kind())) {
      if (Expr ramp = Affine(expr.kind(), operands[0], operands[1]); ramp.defined()) return ramp;
    }
    for (Expr& operand : operands) operand = Spread(operand);
    if (call != nullptr) {
      Call copy = *call;
      copy.read_args = std::move(operands);
      copy.type = wide;
      return Make(std::move(copy));
    }
    std::size_t next = 0;
    return Downcast<Expr>(MapOperands(expr, [&](const Expr&) { return operands[next++]; }));
  }

  Expr Widen(const Expr& expr) {
    failed_ |= !expr.type().WithConst(false).is_plain();
    if (const auto found = vectors_.find(expr.header()); found != vectors_.end()) {
      traps_ += expr.Is<VarNode>() ? 0 : 1;
      return found->second;
    }
    if (failed_ || IsLeaf(expr.kind())) return expr;
    Expr result = WithStack([&] { return Compound(expr); });
    if (detail::MayRepeat(expr)) vectors_.emplace(expr.header(), result);
    return result;
  }

  int lanes_;
  NodeMap<Expr> vectors_;
  std::size_t traps_ = 0;
  bool failed_ = false;
};

}  // namespace

Stmt Vectorize(const For& loop, const NodeSet& shadowed, const Survey& survey) {
  For serial = loop;
  serial.kind = ForKind::kSerial;
  serial.vector_factor = 0;
  const Type type = loop.var.type();
  const std::int64_t begin = AsInteger(loop.begin).value_or(-1);
  const Expr range = Make(Sub{Converted(loop.end, type), Converted(loop.begin, type)});
  const bool has_plain_range = (begin == 0 || (begin > 0 && AsInteger(loop.end) > begin)) &&
                               IsPure(range) && !survey.MentionsMutable(range);
  bool redefines = false;
  RewriteStmts(loop.body, [&](const Stmt& stmt) {
    redefines |= stmt.Is<Let>() && shadowed.contains(stmt.As<Let>()->var.header());
    return std::vector{stmt};
  });
  if (loop.vector_factor < 2 || loop.vector_factor > Type::kMaxLanes || !has_plain_range ||
      redefines || (type != kInt32 && type != kInt64)) {
    return Make(std::move(serial));
  }
  const Expr lanes = Expr::Int(type, loop.vector_factor);
  const Expr count = Make(Div{range, lanes});
  const auto first_of = [&](const Expr& group) -> Expr {
    return Make(Add{Make(Mul{group, lanes}), Converted(loop.begin, type)});
  };
  const bool is_one_group = AsInteger(loop.end) == begin + loop.vector_factor;
  Widener widener(loop.var, is_one_group ? Converted(loop.begin, type) : first_of(loop.var),
                  loop.vector_factor);
  Stmt body = widener.Widen(loop.body);
  if (widener.failed()) return Make(std::move(serial));
  if (is_one_group) return body;
  For groups = serial;
  groups.begin = Expr::Int(type, 0);
  groups.end = count;
  groups.body = body;
  serial.begin = first_of(count);
  return Body{Make(std::move(groups)), Make(std::move(serial))};
}

}  // namespace cinn_ir::passes
