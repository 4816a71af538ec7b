// The walks and the questions that the passes share.
#pragma once

#include <cinn_ir/effects.h>
#include <cinn_ir/expr_queries.h>
#include <cinn_ir/passes.h>
#include <cinn_ir/stack.h>
#include <cinn_ir/traverse.h>

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

namespace cinn_ir::passes {

using NodeSet = boost::unordered_flat_set<const detail::Header*>;
template <class T>
using NodeMap = boost::unordered_flat_map<const detail::Header*, T>;

/// Verifies `program`, and applies `pass` to each function in it, or to it if it is a statement.
PassResult RunOnUnits(const Node& program, FunctionRef<Node(const Node&)> pass);

/// AnyNode, for a test that is put to many expressions. `answers` keeps a large node that they
/// share from being walked for each.
template <class Test>
bool AnyPart(const Node& node, NodeMap<bool>& answers, const Test& test) {
  if (IsLeaf(node.kind()) || IsEntity(node.kind())) return test(node);
  const bool may_repeat = detail::MayRepeat(node);
  if (may_repeat) {
    if (const auto known = answers.find(node.header()); known != answers.end())
      return known->second;
  }
  bool found = test(node);
  WithStack([&] {
    ForEachChild(node, [&](const Node& child, Role role) {
      found = found || (role == Role::kValue && AnyPart(child, answers, test));
    });
  });
  if (may_repeat) answers.emplace(node.header(), found);
  return found;
}

/// Whether evaluating `expr` once more, or once less, could be noticed.
bool HasEffect(const Expr& expr);

/// Whether `expr` itself may fault, whatever its operands do.
bool MayTrapItself(const Expr& expr);

/// Whether a bound may have a value that `var` cannot hold.
bool CounterMayWrap(const Var& var, const Expr& begin, const Expr& end);

/// Whether the operand at `index` is evaluated only for some values of the first.
inline bool IsGuardedOperand(Kind kind, std::size_t index) {
  return index > 0 && (kind == Kind::kSelect || kind == Kind::kAnd || kind == Kind::kOr);
}

/// MapChildren, on the operands that are expressions.
Node MapOperands(const Node& node, FunctionRef<Expr(const Expr&)> replace);

/// Replaces each statement but Blocks with what `rule` makes of it, inner ones first.
using StmtRule = FunctionRef<std::vector<Stmt>(const Stmt&)>;
Node RewriteStmts(const Node& node, StmtRule rule);

/// Simplify, on one verified function or statement.
Node SimplifyUnit(const Node& unit);

}  // namespace cinn_ir::passes
