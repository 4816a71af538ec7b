// Common-subexpression elimination: values are numbered, their sharing is planned, and here the
// statements that it touches are rebuilt with their Lets.
#include <cinn_ir/pool_vector.h>

#include <algorithm>

#include "sharing.h"

namespace cinn_ir::passes {
namespace {

/// A pointer takes one index, where the Constant that it replaces took one for each axis.
Expr IndexThroughPointer(const Constant& constant, const IndirectLoad& load) {
  Expr offset = Converted(load.indices[0], kInt64);
  for (std::size_t i = 1; i < load.indices.size(); ++i) {
    offset = Make(Add{Make(Mul{offset, constant.shape[i]}), Converted(load.indices[i], kInt64)});
  }
  return Make(IndirectLoad{load.pointer, {offset}});
}

class LetInserter {
 public:
  LetInserter(const Outline& outline, const Numbering& numbering, const Sharing& plan,
              Survey& survey)
      : outline_(outline),
        numbering_(numbering),
        plan_(plan),
        survey_(survey),
        results_(plan.instances.size()),
        is_touched_(outline.size()) {
    for (const Position at : numbering.statements()) {
      const auto [first, end] = numbering.RootsOf(at);
      for (Id root = first; root < end; ++root) {
        if (plan.instances[plan.roots[root]].is_affected) Touch(at);
      }
    }
    for (const Id id : plan.lets) Touch(plan.instances[id].home);
  }

  Stmt Rebuild(Position at) {
    const Stmt& stmt = outline_[at];
    if (is_touched_[at] == 0) return stmt;
    if (stmt.Is<Block>()) return WithStack([&] { return RebuildBlock(at); });
    Id root = numbering_.RootsOf(at).first;
    const auto emit = [&](const Expr& written) { return Emit(plan_.roots[root++], written); };
    if (const auto* store = stmt.As<Store>()) {
      Store copy = *store;
      for (Expr& index : copy.indices) index = emit(index);
      copy.value = emit(copy.value);
      return Make(std::move(copy));
    }
    if (const auto* loop = stmt.As<For>()) {
      For copy = *loop;
      copy.begin = emit(copy.begin);
      copy.end = emit(copy.end);
      copy.body = Rebuild(at + 1);
      return Make(std::move(copy));
    }
    return Downcast<Stmt>(RebuildChildren(stmt, at + 1, root, numbering_.RootsOf(at).second));
  }

  /// Whether the result has new arithmetic, which may itself repeat.
  bool made_offsets() const { return made_offsets_; }

 private:
  void Touch(Position at) {
    for (; at != 0 && is_touched_[at] == 0; at = outline_.ParentOf(at)) is_touched_[at] = 1;
  }

  Expr Compute(const Instance& instance) {
    const Expr& expr = *instance.expr;
    if (instance.operand_count == 0) return expr;
    Id next = instance.first_operand;
    const auto emit = [&](const Expr& operand) { return Emit(plan_.operands[next++], operand); };
    if (const BinaryOp* op = AsBinary(expr)) {
      Expr a = emit(op->a);
      Expr b = emit(op->b);
      return a.SameAs(op->a) && b.SameAs(op->b)
                 ? expr
                 : MakeBinary(expr.kind(), std::move(a), std::move(b));
    }
    if (const auto* load = expr.As<Load>()) {
      Load copy = *load;
      for (Expr& index : copy.indices) index = emit(index);
      return Make(std::move(copy));
    }
    Expr result = Downcast<Expr>(MapOperands(expr, emit));
    if (const auto* load = result.As<IndirectLoad>();
        load != nullptr && load->indices.size() > 1 && !load->pointer.Is<Constant>()) {
      const auto* constant = expr.As<IndirectLoad>()->pointer.As<Constant>();
      if (constant != nullptr && constant->shape.size() == load->indices.size()) {
        made_offsets_ = true;
        return IndexThroughPointer(*constant, *load);
      }
    }
    return result;
  }

  Expr Emit(Id id, const Expr& written) {
    return plan_.instances[id].is_affected ? EmitAffected(id, written) : written;
  }

  Expr EmitAffected(Id id, const Expr& written) {
    const Instance& instance = plan_.instances[id];
    if (instance.alias != 0) {
      const Instance& named = plan_.instances[instance.alias];
      return named.is_repeated || named.needs_let ? results_[instance.alias] : written;
    }
    if (results_[id].defined()) return results_[id];
    Expr result = WithStack([&] { return Compute(instance); });
    if (instance.let != nullptr) {
      results_[id] = instance.let->var;
    } else if (instance.is_repeated) {
      results_[id] = result;
    }
    return result;
  }

  Stmt RebuildBlock(Position at) {
    // Blocks are rebuilt in the order of their positions, which is that of their Lets.
    std::size_t let = next_let_;
    while (next_let_ < plan_.lets.size() && plan_.instances[plan_.lets[next_let_]].home == at)
      ++next_let_;
    const std::size_t end = next_let_;
    PoolVector<Stmt> stmts;
    stmts.reserve(outline_[at].As<Block>()->stmts.size() + end - let);
    for (Position inner = at + 1; inner <= outline_.EndOf(at); inner = outline_.EndOf(inner) + 1) {
      for (; let < end && plan_.instances[plan_.lets[let]].first <= outline_.EndOf(inner); ++let) {
        const Instance& instance = plan_.instances[plan_.lets[let]];
        Var var(survey_.Fresh("cse"), instance.expr->type());
        stmts.push_back(Make(Let{var, Compute(instance)}));
        results_[plan_.lets[let]] = std::move(var);
      }
      stmts.push_back(Rebuild(inner));
    }
    return Make(Block{{std::make_move_iterator(stmts.begin()), stmts.size()}});
  }

  /// Its bodies are those from `body` on, and its roots those from `root` up to `end`.
  Node RebuildChildren(const Node& node, Position body, Id root, Id end) {
    return MapChildren(node, [&](const Node& child, Role role) -> Node {
      if (role != Role::kValue) return child;
      if (child.Is<Block>()) return Rebuild(std::exchange(body, outline_.EndOf(body) + 1));
      if (child.Is<ScheduleBlock>()) return RebuildChildren(child, body, 0, 0);
      if (root == end || !IsExpr(child.kind())) return child;
      return Emit(plan_.roots[root++], static_cast<const Expr&>(child));
    });
  }

  const Outline& outline_;
  const Numbering& numbering_;
  const Sharing& plan_;
  Survey& survey_;
  std::vector<Expr> results_;             // By instance.
  std::vector<std::uint8_t> is_touched_;  // By position.
  std::size_t next_let_ = 0;
  bool made_offsets_ = false;
};

Node Eliminate(const Node& unit, const CseOptions& options) {
  Survey survey(unit);
  Outline outline(unit, survey);
  Writes writes(unit, outline, survey, options);
  const Numbering numbering(outline, survey, writes);
  if (!numbering.has_repeats()) return unit;
  const Sharing plan(outline, numbering);
  if (!plan.shares_anything) return unit;
  LetInserter inserter(outline, numbering, plan, survey);
  Node result = inserter.Rebuild(1);
  if (const auto* old = unit.As<FuncNode>()) {
    FuncNode func = *old;
    func.body = Downcast<Stmt>(std::move(result));
    result = Make(std::move(func));
  }
  return inserter.made_offsets() ? Eliminate(result, options) : result;
}

}  // namespace
}  // namespace cinn_ir::passes

namespace cinn_ir {

PassResult Cse(const Node& program, const CseOptions& options) {
  return passes::RunOnUnits(program,
                            [&](const Node& unit) { return passes::Eliminate(unit, options); });
}

}  // namespace cinn_ir
