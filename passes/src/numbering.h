// Value numbering: two expressions get one number only if they are sure to have one value.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "writes.h"

namespace cinn_ir::passes {

using Id = std::uint32_t;  ///< 0 is none.

struct Value {
  Node shell;  ///< The node, less its operands. Empty for a value that equals no other.
  Id first_operand = 0;
  Id operand_count = 0;
  Id next = 0;           ///< An older value with the same hash.
  Position checked = 0;  ///< No write before here, since it was first read, changes it.
  Offset offset = {};
  bool may_trap = false;
  bool is_fixed = false;  ///< It must be evaluated each time, where it stands.
  bool is_constant_tensor = false;
};

/// One place in the current statement where a value is computed.
struct Occurrence {
  const Expr* expr;
  Id value;
  Id first_operand = 0;
  Id operand_count = 0;  ///< 0 if its operands are not to be touched.
};

bool IsMarkedRecompute(const AttrMap& attrs);

class Numbering {
 public:
  Numbering(const Survey& survey, const Writes& writes, const Simplifier& known)
      : survey_(survey), writes_(writes), known_(known), values_(1) {
    values_.reserve(survey.size());
    by_hash_.reserve(survey.size());
  }

  /// Forgets the occurrences so far.
  void BeginStatement(Position at);
  void EnterLoop(Position at) { loops_.push_back(at); }
  void LeaveLoop() { loops_.pop_back(); }

  /// Makes `entity` stand for `value`, or for a new one if that is 0.
  void Define(const Node& entity, Id value = 0);
  std::size_t scope() const { return undo_.size(); }
  void PopScope(std::size_t scope);

  /// Numbers `expr` and its operands, and returns its occurrence.
  Id Number(const Expr& expr);
  const Occurrence& occurrence(Id id) const { return occurrences_[id]; }
  Id Operand(const Occurrence& parent, Id index) const {
    return children_[parent.first_operand + index];
  }
  const Value& value(Id id) const { return values_[id]; }
  std::size_t value_count() const { return values_.size(); }

 private:
  Id Compound(const Expr& expr);
  Id NewValue(bool is_fixed);
  Id Record(Occurrence occurrence);
  Id& Definition(const Node& entity);
  Id ValueOfName(const Node& entity);
  bool IsOpaque(const Expr& expr) const;
  Node ShellOf(const Expr& expr);
  Id Intern(const Expr& expr, const Node& shell, bool reads_memory);
  bool IsCurrent(Value& value, const Expr& expr);
  Offset OffsetOf(const Expr& expr, Id id) const;

  const Survey& survey_;
  const Writes& writes_;
  const Simplifier& known_;
  Position at_ = 0;
  std::vector<Position> loops_;

  std::vector<Value> values_;
  std::vector<Id> operands_;
  boost::unordered_flat_map<std::uint64_t, Id> by_hash_;
  std::vector<Id> definitions_;  // By the entity's slot.
  std::vector<std::pair<std::uint32_t, Id>> undo_;
  Node binary_shells_[static_cast<int>(Kind::kOr) + 1];

  std::vector<Occurrence> occurrences_;
  std::vector<Id> children_;
  std::vector<Id> pending_;  // Operands whose parent is not yet numbered.
  std::vector<Id> key_;      // The values of the operands of the node being interned.
  std::vector<Offset> offsets_;
  NodeMap<Id> shared_;
};

}  // namespace cinn_ir::passes
