#include <cinn_ir/barriers.h>
#include <cinn_ir/effects.h>
#include <cinn_ir/expr_queries.h>
#include <cinn_ir/stack.h>
#include <cinn_ir/traverse.h>

#include <algorithm>
#include <unordered_set>
#include <vector>

namespace cinn_ir {
namespace {

struct ThreadLoop {
  Node stmt;
  Name axis;
  /// Empty for a PolyFor.
  Expr begin;
  Expr end;
  /// Whether it may run more than once in a block.
  bool repeats;
};

bool HoldsStatements(const Node& node) { return IsStmt(node.kind()) || node.Is<ScheduleBlock>(); }

class Launch {
 public:
  explicit Launch(const Node& loop) { Collect(loop, false); }

  Stmt ShortLoop() const {
    for (const ThreadLoop& loop : loops_) {
      const auto is_covered = [&](const ThreadLoop& other) {
        return other.axis != loop.axis || (&other == &loop && !loop.repeats) || Covers(loop, other);
      };
      if (!std::ranges::all_of(loops_, is_covered) && EffectsOf(loop.stmt).has_barrier)
        return Downcast<Stmt>(loop.stmt);
    }
    return {};
  }

 private:
  void Collect(const Node& stmt, bool repeats) {
    const Name* axis = ThreadAxisOf(stmt);
    const auto* loop = stmt.As<For>();
    const bool is_block = axis != nullptr && IsBlockAxis(*axis);
    if (axis != nullptr && IsThreadAxis(*axis)) {
      loops_.push_back(loop != nullptr ? ThreadLoop{stmt, *axis, loop->begin, loop->end, repeats}
                                       : ThreadLoop{stmt, *axis, {}, {}, repeats});
    }
    repeats |= !is_block && (loop != nullptr || stmt.Is<PolyFor>());
    ForEachChild(stmt, [&](const Node& child, Role role) {
      if (role == Role::kDefinition && !is_block) varying_.insert(child.header());
      if (HoldsStatements(child)) WithStack([&] { Collect(child, repeats); });
    });
  }

  bool Covers(const ThreadLoop& loop, const ThreadLoop& other) const {
    return loop.end.defined() && other.end.defined() && IsAtMost(loop.begin, other.begin) &&
           IsAtMost(other.end, loop.end);
  }

  bool IsAtMost(const Expr& a, const Expr& b) const {
    const std::optional<std::int64_t> first = AsInteger(a);
    const std::optional<std::int64_t> second = AsInteger(b);
    if (first && second) return *first <= *second;
    return SameExpr(a, b) && IsPure(a) &&
           !AnyNode(a, [&](const Node& node) { return varying_.contains(node.header()); });
  }

  std::vector<ThreadLoop> loops_;
  std::unordered_set<const detail::Header*> varying_;  ///< What one block binds more than one way.
};

}  // namespace

Stmt FindShortBarrierLoop(const Node& stmt) {
  if (ThreadAxisOf(stmt) != nullptr) return Launch(stmt).ShortLoop();
  Stmt found;
  ForEachChild(stmt, [&](const Node& child, Role) {
    if (!found.defined() && HoldsStatements(child))
      found = WithStack([&] { return FindShortBarrierLoop(child); });
  });
  return found;
}

}  // namespace cinn_ir
