// What every pass needs to know about the names and the effects of the code that it rewrites.
#pragma once

#include <cinn_ir/detail/scope.h>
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

/// Whether the operand at `index` is evaluated only for some values of the first.
inline bool IsGuardedOperand(Kind kind, std::size_t index) {
  return index > 0 && (kind == Kind::kSelect || kind == Kind::kAnd || kind == Kind::kOr);
}

/// MapChildren, on the operands that are expressions.
Node MapOperands(const Node& node, FunctionRef<Expr(const Expr&)> replace);

/// Replaces each statement but Blocks with what `rule` makes of it, inner ones first.
using StmtRule = FunctionRef<std::vector<Stmt>(const Stmt&)>;
Node RewriteStmts(const Node& node, StmtRule rule);

/// The names in one function.
class Survey {
 public:
  explicit Survey(const Node& unit);

  /// Whether a variable has no initial value, or may be assigned through its lanes or its address.
  bool IsMutable(const Node& var) const {
    return !mutable_.empty() && mutable_.contains(var.header());
  }
  bool MentionsMutable(const Expr& expr) const;
  /// Whether an expression has more than its value and its reads. False for most functions.
  bool has_calls() const { return has_calls_; }
  bool has_reductions() const { return has_reductions_; }
  bool HasReduction(const Expr& expr);
  /// About the number of distinct inner nodes, and of statements among them.
  std::size_t size() const { return size_; }
  std::size_t statements() const { return statements_; }
  /// `stem` and a number, a name that the function does not have yet.
  Name Fresh(std::string_view stem);

 private:
  void Walk(const Node& node);
  void WalkInside(const Node* node);
  void NoteOwn(const Node& node);
  void NoteEntity(const Node& entity);
  void MarkMutable(const Expr& target);

  Node unit_;  // Keeps the addresses below alive.
  NodeSet seen_;
  NodeSet mutable_;
  NodeMap<bool> holds_reduction_;
  std::vector<Expr> asked_;  // Keeps the addresses above alive.
  detail::Scope names_;      // Those that were met are touched.
  bool has_reductions_ = false;
  bool has_calls_ = false;
  std::size_t size_ = 0;
  std::size_t statements_ = 0;
  std::size_t next_ = 0;
};

/// A Simplifier that is told only of the definitions that matter to it, since its look-ups take
/// time in the number of those.
class Facts {
 public:
  /// Forgets, when it ends, what was learnt since it began.
  class Scope {
   public:
    explicit Scope(Facts& facts)
        : facts_(facts),
          known_(facts.known_),
          depth_(facts.names_.depth()),
          relations_(facts.relations_) {}
    ~Scope() {
      facts_.names_.PopTo(depth_);
      facts_.relations_ = relations_;
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    Facts& facts_;
    Simplifier::Scope known_;
    std::size_t depth_;
    std::uint64_t relations_;
  };

  explicit Facts(const Survey& survey) : survey_(survey) {}

  Simplifier& known() { return known_; }
  /// `var` lies in [begin, end); either may be empty.
  void Bind(const Var& var, const Expr& begin, const Expr& end);
  /// `var` is defined anew, and nothing is known of it.
  void Hide(const Node& var);
  void Assume(const Expr& condition);
  /// Binds what `node` defines for its body: a loop's variable, axes, parameters, or a Let's
  /// variable.
  void Enter(const Node& node);

  /// What is known of an expression follows from the labels of its variables here, and from the
  /// number of the last fact that relates variables.
  detail::Scope& names() { return names_; }
  std::uint64_t relations() const { return relations_; }

 private:
  Expr Usable(const Expr& expr);

  const Survey& survey_;
  Simplifier known_;
  detail::Scope names_;  // A variable that some fact is about is bound or touched.
  std::uint64_t relations_ = 0;
  std::uint64_t count_ = 0;
};

/// Simplify, on one verified function or statement.
Node SimplifyUnit(const Node& unit);

}  // namespace cinn_ir::passes
