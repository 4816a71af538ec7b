#include "graph.h"

#include <cinn_ir/stack.h>

#include <algorithm>
#include <numeric>

#include "indices.h"

namespace cinn_ir::proving {

using detail::Value;
using Part = ValueRef::Part;

Set Graph::DomainOf(ValueRef value) {
  return shortcuts_.Domain(at(value).statement, at(value).under);
}

Relation Graph::ToUpdates(ValueRef fold, const Flow::Updates& updates) {
  return shortcuts_.ToUpdates(at(fold).statement, at(fold).read, updates);
}

const ArrayAccess& Graph::ReadOf(ValueRef value) const {
  return model_.statements[at(value).statement].reads[at(value).read];
}

const Flow& Graph::FlowOf(ValueRef value) const {
  return flow_.Of(at(value).statement, at(value).read);
}

bool Graph::IsFold(ValueRef value) const {
  return at(value).form == Form::kRead && value.part == Part::kWhole &&
         !FlowOf(value).updates.empty();
}

std::vector<UpdateTerm> Graph::TermsOf(int update) const {
  std::vector<UpdateTerm> terms;
  for (const Operation* link = &at({model_.statements[update].value}); link->accumulator != kNone;
       link = &at({link->operands[link->accumulator]})) {
    terms.push_back({{link->operands[1 - link->accumulator]}, link->accumulator == 1});
  }
  std::ranges::reverse(terms);
  return terms;
}

const std::vector<Branch>& Graph::Branches(ValueRef value) {
  if (const auto found = branches_.find(value); found != branches_.end()) return found->second;
  const Operation& operation = at(value);
  std::vector<Branch> branches;
  if (operation.form == Form::kChoice) {
    for (const int i : {0, 1}) {
      branches.push_back({{operation.operands[i]},
                          instances().Where(operation.statement, operation.formula, i == 0)});
    }
  } else if (operation.form == Form::kRead && value.part != Part::kInitial && !IsFold(value)) {
    const std::vector<Flow::Source>& sources = FlowOf(value).sources;
    for (const Flow::Source& source : sources) {
      if (source.statement == kNone) {
        branches.push_back(
            {{value.operation, Part::kInitial}, sources.size() == 1 ? Set() : source.where});
      } else {
        branches.push_back({{model_.statements[source.statement].value},
                            {},
                            shortcuts_.ToSource(operation.statement, operation.read, source)});
        if (shortcuts_.HasOneSource(operation.statement, operation.read)) break;
      }
    }
  }
  return branches_[value] = std::move(branches);
}

std::vector<std::size_t> Graph::BranchesFor(ValueRef value, FunctionRef<Set()> set) {
  constexpr std::size_t kFew = 16;
  const std::vector<Branch>& branches = Branches(value);
  if (branches.size() <= kFew) {
    std::vector<std::size_t> all(branches.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
  const auto taken = [&](std::size_t i) {
    return (branches[i].to.defined() ? branches[i].to.Domain() : branches[i].where).Ranges();
  };
  return branch_ranges_.try_emplace(value, branches.size(), taken)
      .first->second.Meeting(set().Ranges());
}

ValueRef Graph::Simplest(ValueRef value) {
  for (;;) {
    const Operation& operation = at(value);
    if (operation.form != Form::kApply) return value;
    const Kind kind = operation.op.kind;
    const Operation& first =
        model_.operations[operation.operands.empty() ? value.operation : operation.operands[0]];
    const auto constant = [&](int i) { return ConstantOf({operation.operands[i]}); };
    const auto is_identity = [&](int i) {
      const std::optional<Value> operand = constant(i);
      return operand && IsIdentity(kind, *operand, operation.type);
    };
    if ((kind == Kind::kMinus || kind == Kind::kNot) && first.form == Form::kApply &&
        first.op == operation.op) {
      value = {first.operands[0]};
    } else if (kind == Kind::kSelect && constant(0)) {
      value = {operation.operands[constant(0)->integer != 0 ? 1 : 2]};
    } else if (IsBinary(kind) && is_identity(1)) {
      value = {operation.operands[0]};
    } else if (IsBinary(kind) && Commutes(kind, operation.type) && is_identity(0)) {
      value = {operation.operands[1]};
    } else {
      return value;
    }
  }
}

std::optional<Value> Graph::ConstantOf(ValueRef value) {
  // A value that depends on itself meets the empty entry.
  const auto [entry, is_new] = constants_.try_emplace(value);
  if (is_new) entry->second = WithStack([&] { return FindConstant(value); });
  return entry->second;
}

std::optional<Value> Graph::FindConstant(ValueRef value) {
  const Operation& operation = at(value);
  if (operation.form == Form::kConstant) return operation.constant;
  std::vector<Value> parts;
  if (operation.form == Form::kApply) {
    for (const int operand : operation.operands) {
      if (const std::optional<Value> part = ConstantOf({operand})) parts.push_back(*part);
    }
    for (const Value& part : parts) {
      if (Absorbs(operation.op.kind, part, operation.type)) return part;
    }
    return parts.size() == operation.operands.size() ? Fold(operation.op, parts) : std::nullopt;
  }
  for (const Branch& branch : Branches(value)) {
    const std::optional<Value> part = ConstantOf(branch.next);
    if (!part || (!parts.empty() && !SameValue(*part, parts[0]))) return std::nullopt;
    parts.push_back(*part);
  }
  return parts.empty() ? std::nullopt : std::optional(parts[0]);
}

std::optional<Value> Graph::ConstantIn(ValueRef value, const Set& set, int fuel) {
  std::optional<Value> constant = ConstantOf(value);
  if (constant || fuel == 0) return constant;
  const Operation& operation = at(value);
  if (operation.form == Form::kIndex) {
    Solver& solver = instances().solver();
    const Set values =
        instances().Values(operation.statement, {operation.formula}).From(set).Range();
    const std::int64_t one = solver.Sample(values).coordinates[0];
    const Var index("?index", kInt64);
    if (!values.Within(solver.Where({index}, {Make(EQ{index, Int(one)})}))) return std::nullopt;
    return Value{operation.type.is_unknown() ? kInt32 : operation.type, one};
  }
  if (operation.form == Form::kApply) {
    std::vector<Value> operands;
    for (const int operand : operation.operands) {
      const std::optional<Value> part = ConstantIn({operand}, set, fuel - 1);
      if (!part) return std::nullopt;
      operands.push_back(*part);
    }
    return Fold(operation.op, operands);
  }
  for (const Branch& branch : Branches(value)) {
    const Set there = branch.After(set.Identity()).Range();
    if (there.IsEmpty()) continue;
    const std::optional<Value> part = ConstantIn(branch.next, there, fuel - 1);
    if (!part || (constant && !SameValue(*part, *constant))) return std::nullopt;
    constant = part;
  }
  return constant;
}

bool Graph::MayBeChain(ValueRef value, Kind op, int stores) {
  const auto [entry, is_new] = chains_.try_emplace({value, op, stores}, false);
  if (is_new) entry->second = WithStack([&] { return FindChain(Simplest(value), op, stores); });
  return entry->second;
}

bool Graph::FindChain(ValueRef value, Kind op, int stores) {
  if (IsFold(value)) return FlowOf(value).op == op;
  const Operation& operation = at(value);
  if (operation.form != Form::kApply) {
    return std::ranges::any_of(
        Branches(value), [&](const Branch& branch) { return MayBeChain(branch.next, op, stores); });
  }
  if (operation.accumulator != kNone &&
      at({operation.operands[operation.accumulator]}).form == Form::kRead && stores > 0)
    --stores;
  if (operation.op.kind == op && stores == 0) return true;
  return (operation.op.kind == op || (operation.op.kind == Kind::kMinus && op == Kind::kAdd)) &&
         std::ranges::any_of(operation.operands,
                             [&](int operand) { return MayBeChain({operand}, op, stores); });
}

}  // namespace cinn_ir::proving
