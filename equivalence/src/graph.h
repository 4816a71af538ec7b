// The values of one program, with each read joined to the stores that it sees.
#pragma once

#include <compare>
#include <map>

#include "shortcuts.h"

namespace cinn_ir::proving {

/// The value of an operation, in each instance of its statement.
struct ValueRef {
  /// Of a read: all of it, its source without the updates, or the array's contents at the start.
  enum class Part : std::uint8_t { kWhole, kSource, kInitial };

  int operation = kNone;
  Part part = Part::kWhole;

  friend auto operator<=>(const ValueRef&, const ValueRef&) = default;
};

/// One case of a value that is some other value.
struct Branch {
  ValueRef next;
  /// The instances in which it is taken, or a function to those of `next`; or neither, if it is the
  /// only case.
  Set where = {};
  Relation to = {};

  /// Continues a relation that leads to this value's instances.
  Relation After(const Relation& path) const {
    return to.defined() ? path.Then(to) : where.defined() ? path.To(where) : path;
  }
};

struct UpdateTerm {
  ValueRef value;
  bool is_left_operand;
};

class Graph {
 public:
  /// Without `takes_shortcuts`, branches and updates lead only to instances that really run.
  Graph(Dataflow& flow, bool takes_shortcuts)
      : flow_(flow), model_(flow.model()), shortcuts_(flow, takes_shortcuts) {}

  Instances& instances() const { return flow_.instances(); }
  const Model& model() const { return model_; }
  const Operation& at(ValueRef value) const { return model_.operations[value.operation]; }
  /// Holds the instances that evaluate it.
  Set DomainOf(ValueRef value);
  const ArrayAccess& ReadOf(ValueRef value) const;
  const Flow& FlowOf(ValueRef value) const;

  /// Whether it is a read that sees updates.
  bool IsFold(ValueRef value) const;
  /// The cases of a choice or a read, which cover its instances; none for any other value.
  const std::vector<Branch>& Branches(ValueRef value);
  /// The positions of those that may be taken in a set, which is made only if there are many.
  std::vector<std::size_t> BranchesFor(ValueRef value, FunctionRef<Set()> set);
  /// From the instances of a fold to those of one of its updates.
  Relation ToUpdates(ValueRef fold, const Flow::Updates& updates);
  /// What an update combines with the old value, in order.
  std::vector<UpdateTerm> TermsOf(int update) const;

  /// Steps over what keeps the bits, such as `x * 1`.
  ValueRef Simplest(ValueRef value);
  std::optional<detail::Value> ConstantOf(ValueRef value);
  /// The same in these instances, where an index may have one value too.
  std::optional<detail::Value> ConstantIn(ValueRef value, const Set& set, int fuel = 8);
  /// Whether some case of it is a chain of `op` in which at least this many stores accumulate.
  bool MayBeChain(ValueRef value, Kind op, int stores);

 private:
  std::optional<detail::Value> FindConstant(ValueRef value);
  bool FindChain(ValueRef value, Kind op, int stores);

  Dataflow& flow_;
  const Model& model_;
  Shortcuts shortcuts_;
  std::map<ValueRef, std::vector<Branch>> branches_;
  std::map<ValueRef, RangeTree> branch_ranges_;
  std::map<ValueRef, std::optional<detail::Value>> constants_;
  std::map<std::tuple<ValueRef, Kind, int>, bool> chains_;
};

}  // namespace cinn_ir::proving
