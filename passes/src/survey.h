// What every pass needs to know about the names and the effects of the code that it rewrites.
#pragma once

#include <cinn_ir/effects.h>
#include <cinn_ir/passes.h>
#include <cinn_ir/simplifier.h>
#include <cinn_ir/stack.h>
#include <cinn_ir/traverse.h>

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <string_view>

namespace cinn_ir::passes {

using NodeSet = boost::unordered_flat_set<const detail::Header*>;
template <class T>
using NodeMap = boost::unordered_flat_map<const detail::Header*, T>;

/// Verifies `program`, and applies `pass` to each function in it, or to it if it is a statement.
PassResult RunOnUnits(const Node& program, FunctionRef<Node(const Node&)> pass);

/// Whether a walk that does not remember `node` may become exponential.
inline bool MayRecur(const Node& node) { return node.header()->heavy() && node.header()->shared(); }

/// Whether evaluating `expr` once more, or once less, could be noticed.
bool HasEffect(const Expr& expr);

/// Whether `expr` itself may fault, whatever its operands do.
bool MayTrapItself(const Expr& expr);

/// Whether the operand at `index` is evaluated only for some values of the first.
inline bool IsGuardedOperand(Kind kind, std::size_t index) {
  return index > 0 && (kind == Kind::kSelect || kind == Kind::kAnd || kind == Kind::kOr);
}

inline Expr Converted(Type type, const Expr& value) {
  const bool keep = value.type() == type || type.is_unknown() || value.type().is_unknown();
  return keep ? value : Expr(Make(Cast{type, value}));
}

/// MapChildren, on the operands that are expressions.
Node MapOperands(const Node& node, FunctionRef<Expr(const Expr&)> replace);

/// Replaces each statement but Blocks with what `rule` makes of it, inner ones first.
using StmtRule = FunctionRef<std::vector<Stmt>(const Stmt&)>;
Node RewriteStmts(const Node& node, StmtRule rule);

/// The names in one function.
class Survey {
 public:
  explicit Survey(const Node& unit) : unit_(unit) { Walk(unit); }

  /// Whether a variable has no initial value, or may be assigned through its lanes or its address.
  bool IsMutable(const Node& var) const { return mutable_.contains(var.header()); }
  bool MentionsMutable(const Expr& expr) const;
  /// Whether an expression has more than its value and its reads. False for most functions.
  bool has_calls() const { return has_calls_; }
  /// About the number of distinct inner nodes.
  std::size_t size() const { return size_; }
  /// `stem` and a number, a name that the function does not have yet.
  Name Fresh(std::string_view stem);

 private:
  void Walk(const Node& node);
  void MarkMutable(const Expr& target);

  Node unit_;  // Keeps the addresses below alive.
  NodeSet seen_;
  NodeSet mutable_;
  NodeSet names_;
  bool has_calls_ = false;
  std::size_t size_ = 0;
  std::size_t next_ = 0;
};

/// A Simplifier that is told only of the definitions that matter to it, since its look-ups take
/// time in the number of those.
class Facts {
 public:
  explicit Facts(const Survey& survey) : survey_(survey) {}

  Simplifier& known() { return known_; }
  /// `var` lies in [begin, end); either may be empty.
  void Bind(const Var& var, const Expr& begin, const Expr& end);
  /// `var` is defined anew, and nothing is known of it.
  void Hide(const Node& var);
  void Assume(const Expr& condition);
  /// Binds what `node` defines for its body: a loop's variable, axes, or parameters.
  void Enter(const Node& node);

 private:
  Expr Usable(const Expr& expr);

  const Survey& survey_;
  Simplifier known_;
  NodeSet mentioned_;
};

/// Simplify, on one verified function or statement.
Node SimplifyUnit(const Node& unit);

}  // namespace cinn_ir::passes
