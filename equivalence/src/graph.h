// The values of one program, with each read joined to the stores that it sees.
#pragma once

#include <compare>
#include <map>

#include "flow.h"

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
  /// It has one of these: the instances in which it is taken, or a function to those of `next`.
  Set where = {};
  Relation to = {};

  /// Continues a relation that leads to this value's instances.
  Relation After(const Relation& path) const {
    return to.defined() ? path.Then(to) : path.To(where);
  }
};

class Graph {
 public:
  explicit Graph(Dataflow& flow) : flow_(flow), model_(flow.model()) {}

  Instances& instances() const { return flow_.instances(); }
  const Model& model() const { return model_; }
  const Operation& at(ValueRef value) const { return model_.operations[value.operation]; }
  const Set& DomainOf(ValueRef value) const;
  const ArrayAccess& ReadOf(ValueRef value) const;
  const Flow& FlowOf(ValueRef value) const;

  /// Whether it is a read that sees updates.
  bool IsFold(ValueRef value) const;
  /// The cases of a choice or a read, which cover its instances; none for any other value.
  const std::vector<Branch>& Branches(ValueRef value);
  /// What an update combines with the old value.
  ValueRef TermOf(int update) const;

  /// Steps over what keeps the bits, such as `x * 1`.
  ValueRef Simplest(ValueRef value);
  std::optional<detail::Value> ConstantOf(ValueRef value);
  /// The same in these instances, where an index may have one value too.
  std::optional<detail::Value> ConstantIn(ValueRef value, const Set& instances, int fuel = 8);
  /// Whether some case of it is a chain of `op`, and if `reduces`, one with an accumulator.
  bool MayBeChain(ValueRef value, Kind op, bool reduces);

 private:
  std::optional<detail::Value> FindConstant(ValueRef value);
  bool FindChain(ValueRef value, Kind op, bool reduces);

  Dataflow& flow_;
  const Model& model_;
  std::map<ValueRef, std::vector<Branch>> branches_;
  std::map<ValueRef, std::optional<detail::Value>> constants_;
  std::map<std::tuple<ValueRef, Kind, bool>, bool> chains_;
};

}  // namespace cinn_ir::proving
