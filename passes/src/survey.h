#pragma once

#include <cinn_ir/detail/scope.h>

#include <string_view>

#include "common.h"

namespace cinn_ir::passes {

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

}  // namespace cinn_ir::passes
