// Value numbering: two expressions get one number only if they are sure to have one value.
#pragma once

#include <cinn_ir/detail/scope_memo.h>

#include <cstdint>
#include <span>
#include <vector>

#include "table.h"
#include "writes.h"

namespace cinn_ir::passes {

using Id = std::uint32_t;  ///< 0 is none.

struct Value {
  const detail::Header* shell = nullptr;  ///< The node, less its operands.
  Id first_operand = 0;
  Id operand_count = 0;
  Id first_user = 0;     ///< One value whose newest operand this is.
  Id next = 0;           ///< An older value with the same hash.
  Position checked = 0;  ///< No write before here, since it was first read, changes it.
  Offset offset = {};
  std::uint8_t traits = 0;
  bool is_repeated = false;
  bool is_named = false;  ///< By a Let.

  /// A value has the traits of its operands too.
  enum Trait : std::uint8_t {
    kMayTrap = 1,
    kFixed = 2,  ///< It must be evaluated each time, where it stands.
    kLoads = 4,
    kReadsAnything = 8,
  };
  bool Has(Trait trait) const { return (traits & trait) != 0; }
};

/// A value, and where it is computed. A literal or a variable that is just that has no occurrence.
struct Operand {
  Id occurrence = 0;
  Id value = 0;
};

struct Occurrence {
  const Expr* expr = nullptr;
  Id value = 0;
  Id first_operand = 0;
  Id operand_count = 0;  ///< 0 if its operands are not to be touched.
  bool matters = false;  ///< It, or an operand at any depth, is repeated or named.
};

/// A Let whose variable stands for the value of its expression.
struct Naming {
  Position at;
  bool is_hidden = false;  ///< Something in its scope has the same name.
};

inline bool IsWorthBinding(const Expr& expr) {
  if (IsLeaf(expr.kind())) return expr.Is<Constant>();
  return expr.type().is_plain() || expr.type().bits() > 0 || expr.type().is_unknown();
}

/// Numbers a whole function, but for the blocks that are marked `recompute`.
class Numbering {
 public:
  Numbering(const Outline& outline, const Survey& survey, Writes& writes);

  bool has_repeats() const { return has_repeats_; }
  /// The roots of all statements have one order. These are those of the statement at `at`.
  std::pair<Id, Id> RootsOf(Position at) const { return {first_root_[at], first_root_[at + 1]}; }
  const Table<Operand>& roots() const { return roots_; }
  /// The statements that have a root that matters.
  const Table<Position>& statements() const { return statements_; }
  const std::vector<Naming>& namings() const { return namings_; }
  const Occurrence& occurrence(Id id) const { return occurrences_[id]; }
  const Operand& operand(const Occurrence& parent, Id index) const {
    return operands_[parent.first_operand + index];
  }
  const Value& value(Id id) const { return values_[id]; }
  std::size_t value_count() const { return values_.size(); }

 private:
  /// A large expression that several statements may share.
  struct Shared {
    Operand operand;
    Position at;
    Position checked;
  };

  void NumberStatements();
  void NumberRoots(const Stmt& stmt);
  void NumberLet(const Let& let);
  void MarkWhatMatters();
  void Define(const Node& entity, Id value = 0);
  Id ValueOfName(const Node& entity);
  Id NewValue(std::uint8_t traits = 0);
  Operand Record(const Expr& expr, Id value, Id first_operand = 0, Id operand_count = 0);

  Operand Number(const Expr& expr);
  Id* SmallLiteral(const Expr& expr);
  Operand Literal(const Expr& expr);
  Operand Large(const Expr& expr);
  Operand Compound(const Expr& expr);
  Operand Chain(const Expr& expr);
  Operand Operation(const Expr& expr, Operand a, Operand b);
  Operand Other(const Expr& expr);
  Id Intern(const Expr& expr, const detail::Header* shell, Id first_operand, Id count,
            std::uint8_t traits);
  Id* Search(const detail::Header* shell, std::span<const Operand> key, Id& found);
  bool Matches(const Value& value, const detail::Header* shell, std::span<const Operand> key) const;
  Offset OffsetOf(const Expr& expr, Id first_operand, Id id) const;

  Position ReachFrom(Position checked) const;
  bool IsCurrent(Value& value, const Expr& expr);
  bool IsCurrent(Shared& shared, const Expr& expr);

  const Outline& outline_;
  const Survey& survey_;
  Writes& writes_;
  Position at_ = 0;
  std::vector<Position> loops_;
  detail::Scope definitions_;  // Each is labelled with its value.
  detail::Scope let_names_;    // Each is labelled with its place in `namings_`.
  bool has_repeats_ = false;

  Table<Value> values_;
  Table<Occurrence> occurrences_;
  Table<Operand> operands_;
  Table<Operand> roots_;
  std::vector<Id> first_root_;
  std::vector<Naming> namings_;
  Table<Position> statements_;

  boost::unordered_flat_map<std::uint64_t, Id> by_hash_;
  Id small_literals_[256] = {};
  Node binary_shells_[static_cast<int>(Kind::kOr) + 1];
  std::vector<Node> shells_;
  detail::ScopeMemo memo_;
  std::vector<Shared> shared_;
  Table<Operand> pending_;  // Operands whose parent is not yet numbered.
  std::vector<Offset> offsets_;
};

}  // namespace cinn_ir::passes
