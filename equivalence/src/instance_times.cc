// When an instance runs. Normalize leaves each loop's counter as a quotient or a remainder of the
// new coordinates, and this puts them together again.
#include <cinn_ir/rewriter.h>

#include <algorithm>

#include "indices.h"
#include "instances.h"
#include "normalize.h"

namespace cinn_ir::proving {
namespace {

/// `x`, if these are `x / n` and `x % n`.
Expr Whole(const Expr& high, const Expr& low) {
  const auto* quotient = high.As<FloorDiv>();
  const auto* remainder = low.As<FloorMod>();
  const bool joins = quotient != nullptr && remainder != nullptr &&
                     SameExpr(quotient->a, remainder->a) && SameExpr(quotient->b, remainder->b);
  return joins ? quotient->a : Expr();
}

bool IsDivisionBySize(const Node& node) {
  return (node.Is<FloorDiv>() || node.Is<FloorMod>()) && !AsBinary(node)->b.Is<IntImm>();
}

bool DividesBySize(const Expr& expr) {
  return AnyNode(expr, [](const Node& node) { return IsDivisionBySize(node); });
}

/// Of a counter that Normalize took apart as `outer * size + inner`: the product.
const Mul* OuterPart(const Expr& counter) {
  const auto* product = counter.Is<Add>() ? AsBinary(counter)->a.As<Mul>() : nullptr;
  return product != nullptr && !product->b.Is<IntImm>() ? product : nullptr;
}

}  // namespace

Expr Instances::ByCases(int statement, const Expr& time) {
  if (!IsNonlinear(time)) return time;
  const Entry& entry = Of(statement);
  return Downcast<Expr>(Rewrite(Tidy(time, entry.known), [&](const Node& node) -> Node {
    if (node.Is<Mul>()) return ProductsByCases(Downcast<Expr>(node), entry.known);
    if (!IsDivisionBySize(node) || entry.nest.IsFixed(Downcast<Expr>(node))) return node;
    const auto& [dividend, divisor] = *AsBinary(node);
    if (IsNonlinear(dividend)) return node;
    for (std::int64_t count = 1; count <= kMostCases; ++count) {
      const Expr is_outside = Make(Not{InRange(dividend, Int(0), Times(divisor, Int(count)))});
      if (!(Domain(statement) & solver_.Where(entry.vars, {is_outside})).IsEmpty()) continue;
      Expr cases;
      while (count-- > 0) {
        const Expr value =
            node.Is<FloorDiv>() ? Int(count) : Less(dividend, Times(divisor, Int(count)));
        const Expr is_below = Make(LT{dividend, Times(divisor, Int(count + 1))});
        cases = cases.defined() ? Expr(Make(Select{is_below, value, cases})) : value;
      }
      return cases;
    }
    return node;
  }));
}

/// `i * n + j` orders as the digits i and j do, which are affine.
void Instances::AppendDigits(int a, int b, const std::pair<Expr, Expr>& time,
                             Solver::ExprPairs& digits) {
  if (!IsNonlinear(time.first) && !IsNonlinear(time.second)) return digits.push_back(time);
  const Mul* own = OuterPart(time.first);
  const Mul* other = OuterPart(time.second);
  if (own != nullptr && other != nullptr && SameExpr(own->b, other->b)) {
    AppendDigits(a, b, {own->a, other->a}, digits);
    return AppendDigits(a, b, {AsBinary(time.first)->b, AsBinary(time.second)->b}, digits);
  }
  const Simplifier& first = Of(a).known;
  const Simplifier& second = Of(b).known;
  const Linear sum = first.Linearize(Tidy(time.first, first));
  for (const Var& var : VarsOf(a)) {
    const Expr by = DivideTerms(sum, Linear::Atom(var)).first.ToExpr(kInt64);
    if (by.Is<IntImm>() || !NestOf(a).IsFixed(by)) continue;
    const Expr parts[] = {
        Tidy(Quotient(time.first, by), first), Tidy(Quotient(time.second, by), second),
        Tidy(Remainder(time.first, by), first), Tidy(Remainder(time.second, by), second)};
    if (std::ranges::any_of(parts, DividesBySize)) continue;
    digits.emplace_back(ByCases(a, parts[0]), ByCases(b, parts[1]));
    digits.emplace_back(ByCases(a, parts[2]), ByCases(b, parts[3]));
    return;
  }
  digits.emplace_back(ByCases(a, time.first), ByCases(b, time.second));
}

void Instances::JoinTimes(int a, int b, std::vector<Time>& times, bool keeps_order) {
  const auto join = [&](const Time& high, const Time& low,
                        bool by_arithmetic) -> std::optional<Time> {
    const Expr extent =
        high.extent.defined() && low.extent.defined() ? Times(high.extent, low.extent) : Expr();
    const auto& [first, second] = high.values;
    if (!by_arithmetic) {
      Time whole{{Whole(first, low.values.first), Whole(second, low.values.second)}, extent};
      if (whole.values.first.defined() && whole.values.second.defined()) return whole;
    } else if (low.extent.defined() && (DividesBySize(first) || DividesBySize(second))) {
      Time whole{{Tidy(Plus(Times(first, low.extent), low.values.first), Of(a).known),
                  Tidy(Plus(Times(second, low.extent), low.values.second), Of(b).known)},
                 extent};
      if (!IsNonlinear(whole.values.first) && !IsNonlinear(whole.values.second)) return whole;
    }
    return std::nullopt;
  };
  for (const bool by_arithmetic : {false, true}) {
    for (std::size_t high = 0; high < times.size(); ++high) {
      for (std::size_t low = 0; low < times.size(); ++low) {
        if (keeps_order ? low != high + 1 : low == high) continue;
        const std::optional<Time> whole = join(times[high], times[low], by_arithmetic);
        if (!whole) continue;
        times[high] = *whole;
        times.erase(times.begin() + static_cast<std::ptrdiff_t>(low));
        return JoinTimes(a, b, times, keeps_order);
      }
    }
  }
}

Solver::ExprPairs Instances::TimesOf(int a, int b, const Loops& loops, bool keeps_order) {
  const auto is_settled = [&](const std::pair<Expr, Expr>& time) {
    return SameExpr(time.first, time.second) &&
           std::ranges::none_of(VarsOf(a), [&](const Var& var) {
             return Mentions(time.first, var) && !(loops.same_cell && IsCellVar(var));
           });
  };
  const Nest& written = model_.statements[a].nest;
  std::vector<Time> times;
  for (std::size_t depth = loops.from; depth < loops.to; ++depth) {
    const auto& [var, begin, end] = written.bounds[depth];
    const Time time{{NestOf(a).counters[depth], NestOf(b).counters[depth]},
                    AsInteger(begin) == 0 && written.IsFixed(end) ? end : Expr()};
    if (!is_settled(time.values)) times.push_back(time);
  }
  JoinTimes(a, b, times, keeps_order);
  Solver::ExprPairs digits;
  for (const Time& time : times) AppendDigits(a, b, time.values, digits);
  std::erase_if(digits, is_settled);
  return digits;
}

}  // namespace cinn_ir::proving
