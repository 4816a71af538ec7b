// The checks that the primitives share, and how a refusal is worded.
#pragma once

#include <cinn_ir/dependence.h>

#include <string>

#include "program.h"

namespace cinn_ir::scheduling {

/// One step in progress. Each Require throws ScheduleError if what it names does not hold.
class Step {
 public:
  /// `what` completes "cannot ...", and is only worded if it is needed.
  Step(Program& edited, FunctionRef<std::string()> what) : program(edited), what_(what) {}

  std::string what() const { return what_(); }

  /// The loop that a refusal shows.
  void PointAt(const Site& loop) { loop_ = loop.stmt(); }
  void PointAt(const Stmt& loop) { loop_ = loop; }
  [[noreturn]] void Refuse(const std::string& why, std::string_view hint = {}) const;

  void RequireNoConflict(const Access& a, const Access& b, const IterationPairs& pairs,
                         std::string_view hint = {}) const;
  /// While `depth` loops stand still, `a` never touches an element before `b` does.
  void RequireNotBefore(const Access& a, const Access& b, std::size_t depth) const;
  /// Nothing in `scope` changes the value of `expr`.
  void RequireStable(const Expr& expr, const Stmt& scope) const;
  /// Each free name of `node` means the same inside the last statement of `to` as next to that of
  /// `from`. Loops are left to the caller.
  void RequireSameNames(const Node& node, const Site& from, const Site& to) const;

  /// The same, for a place outside every nest.
  void RequireOuterNames(const Node& node, const Site& from) const {
    RequireSameNames(node, from, {});
  }

  /// The same for a block, but for buffers that are declared between the nests.
  void RequireMovableNames(const Site& site) const;

  Var NewLoopVar(std::string_view name, Type type) const {
    return program.loop_names().New(name, type);
  }
  /// `stmt`, whose loops may also stand elsewhere, with loops of its own.
  Stmt WithNewLoops(const Stmt& stmt, const Leaves& leaves = {}) const {
    return program.loop_names().Renew(stmt, leaves);
  }

  Program& program;

 private:
  void RequireSameName(const Node& name, const Site& from, const Site& to) const;

  FunctionRef<std::string()> what_;
  Stmt loop_;
};

/// Whether `access` is inside the loop at `depth` of `site`.
inline bool IsUnder(const Access& access, const Site& site, std::size_t depth) {
  return depth < access.loops().size() && access.loops()[depth].var.SameAs(site.loop(depth).var);
}

/// Whether every iteration of the loops from `depth` up to `end` gives `coordinates` another value.
bool IsInjective(Domain domain, std::vector<Expr> coordinates, std::size_t depth, std::size_t end,
                 const Simplifier& known);

}  // namespace cinn_ir::scheduling
