#include "matcher.h"

#include <cinn_ir/detail/scoped_value.h>
#include <cinn_ir/stack.h>

#include <algorithm>

#include "chains.h"

namespace cinn_ir::proving {
namespace {

Outcome Fails(const Relation& pairs, bool is_final) { return {Grade::kUnproved, pairs, is_final}; }

Outcome FailingBoth(const Outcome& a, const Outcome& b) {
  const Relation both = a.failing & b.failing;
  return both.IsEmpty() ? Fails(a.failing, false) : Fails(both, a.is_final && b.is_final);
}

}  // namespace

Matcher::Matcher(BothSides<Dataflow*> flows, Set sizes, const Deadline& deadline)
    : graphs_{Graph(*flows[kBefore], !HasTrap(flows[kAfter]->model())),
              Graph(*flows[kAfter], !HasTrap(flows[kAfter]->model()))},
      keys_{Keys(graphs_[kBefore]), Keys(graphs_[kAfter])},
      sizes_(std::move(sizes)),
      deadline_(deadline) {}

Outcome Matcher::Descend(const Pair& values, const Relation& pairs, bool may_recur) {
  deadline_.Tick();
  return WithStack([&] { return Step(values, pairs, may_recur); });
}

Outcome Matcher::Step(Pair values, const Relation& pairs, bool may_recur) {
  BothSides<std::optional<detail::Value>> constants;
  for (const Side side : {kBefore, kAfter}) {
    const ValueRef simplest = graph(side).Simplest(values[side]);
    may_recur |= graph(side).at(values[side]).uses > 1 || graph(side).at(simplest).uses > 1;
    values[side] = simplest;
    constants[side] = graph(side).ConstantOf(values[side]);
  }
  if (constants[kBefore] && constants[kAfter] &&
      SameValue(*constants[kBefore], *constants[kAfter])) {
    return {};
  }
  for (const Side side : {kBefore, kAfter}) {
    if (graph(side).Branches(values[side]).empty()) continue;
    if (std::ranges::contains(forks_, values)) cycles_.insert(values);
    return cycles_.contains(values) ? InPieces(values, pairs)
                                    : Fork(side, values, pairs, may_recur);
  }
  bool is_compound = false;
  for (const Side side : {kBefore, kAfter}) {
    const Operation& operation = graph(side).at(values[side]);
    if (const std::optional<detail::Value>& other = constants[1 - side];
        other && !constants[side]) {
      const auto own =
          graph(side).ConstantIn(values[side], side == kBefore ? pairs.Domain() : pairs.Range());
      if (own && SameValue(*own, *other)) return {};
    }
    const bool is_fold = graph(side).IsFold(values[side]);
    is_compound |= is_fold || operation.form == Form::kApply;
    may_recur |= is_fold;
  }
  if (!is_compound) return Leaves(values, pairs);
  return may_recur ? Remembered(values, pairs) : Compound(values, pairs);
}

/// A value that is copied from step to step, such as a border, is often in several places at once.
Outcome Matcher::InPieces(const Pair& values, const Relation& pairs) {
  Grade grade = Grade::kExact;
  for (const Relation& piece : pairs.Pieces()) {
    if (piece.IsEmpty()) continue;
    Outcome outcome = Remembered(values, piece);
    if (!outcome) return outcome;
    grade = std::min(grade, outcome.grade);
  }
  return {grade};
}

Outcome Matcher::Fork(Side side, const Pair& values, const Relation& pairs, bool may_recur) {
  const std::vector<Branch>& branches = graph(side).Branches(values[side]);
  const auto facing = [&](const Relation& each) { return side == kAfter ? each : each.Reversed(); };
  Grade grade = Grade::kExact;
  const auto own = [&] { return side == kAfter ? pairs.Range() : pairs.Domain(); };
  for (const std::size_t position : graph(side).BranchesFor(values[side], own)) {
    const Branch& branch = branches[position];
    const bool takes_all = branches.size() == 1;
    const Relation there =
        takes_all && !branch.to.defined() ? pairs : facing(branch.After(facing(pairs))).Coalesced();
    if (!takes_all && there.IsEmpty()) continue;
    Pair next = values;
    next[side] = branch.next;
    forks_.push_back(values);
    Outcome outcome = Descend(next, there, may_recur || branch.to.defined());
    forks_.pop_back();
    grade = std::min(grade, outcome.grade);
    if (outcome) continue;
    if (branch.to.defined()) {
      outcome.failing = facing(facing(outcome.failing).Then(branch.to.Reversed())) & pairs;
    }
    return outcome;
  }
  return {grade};
}

Outcome Matcher::Leaves(const Pair& values, const Relation& pairs) {
  const Operation& a = graph(kBefore).at(values[kBefore]);
  const Operation& b = graph(kAfter).at(values[kAfter]);
  BothSides<std::vector<int>> formulas;
  if (a.form == Form::kIndex && b.form == Form::kIndex &&
      (a.type == b.type || a.type.is_unknown() || b.type.is_unknown())) {
    formulas = {std::vector{a.formula}, std::vector{b.formula}};
  } else if (a.form == Form::kRead && b.form == Form::kRead) {
    const ArrayAccess& first = graph(kBefore).ReadOf(values[kBefore]);
    const ArrayAccess& second = graph(kAfter).ReadOf(values[kAfter]);
    if (first.array != second.array || !graph(kBefore).model().arrays[first.array].is_parameter) {
      return Fails(pairs, true);
    }
    formulas = {first.cell, second.cell};
  } else {
    return Fails(pairs, true);
  }
  Instances& before = graph(kBefore).instances();
  Instances& after = graph(kAfter).instances();
  for (std::size_t i = 0; i < formulas[kBefore].size(); ++i) {
    const Relation unequal =
        pairs &
        before.solver().Compare(before.VarsOf(a.statement), after.VarsOf(b.statement), Kind::kNE,
                                {{before.NestOf(a.statement).formulas[formulas[kBefore][i]],
                                  after.NestOf(b.statement).formulas[formulas[kAfter][i]]}});
    if (!unequal.IsEmpty()) return Fails(unequal, true);
  }
  return {};
}

/// Values that are met again are proved for all instances that lie alike. That closes a recurrence,
/// and keeps a pipeline linear.
Outcome Matcher::Remembered(const Pair& values, const Relation& pairs) {
  constexpr std::size_t kMostGoals = 12;
  Memo& memo = memos_[values];
  for (const std::size_t fact : memo.facts) {
    if (facts_[fact].holds && pairs.Within(facts_[fact].pairs)) return {facts_[fact].grade};
  }
  const bool recurs = !memo.goals.empty();
  if (recurs && memo.goals.back().is_general && pairs.Within(memo.goals.back().pairs)) {
    memo.goals.back().was_used = true;
    return {};
  }
  for (const Outcome& failure : memo.failures) {
    const Relation again = failure.failing & pairs;
    if (failure.is_final ? !again.IsEmpty() : failure.failing.Within(pairs)) {
      return Fails(again, failure.is_final);
    }
  }
  if (memo.goals.size() >= kMostGoals) return Fails(pairs, false);
  if (std::exchange(memo.was_visited, true) && (recurs || !memo.resists_general)) {
    const Relation& other = recurs ? memo.goals.back().pairs : memo.last_proved;
    const Relation hull = (other.defined() ? pairs.Hull() | other.Hull() : pairs).Hull();
    const Relation all = hull.From(graph(kBefore).DomainOf(values[kBefore]))
                             .To(graph(kAfter).DomainOf(values[kAfter]))
                             .When(sizes_);
    Outcome outcome = Pursue(values, memo, {hull, true}, all);
    if (outcome) return outcome;
    const Relation own = outcome.failing & pairs;
    if (outcome.is_final && !own.IsEmpty()) return Fails(own, true);
    if (recurs) return Fails(own.IsEmpty() ? pairs : own, false);
    memo.resists_general = true;
  }
  return Pursue(values, memo, {pairs, false}, pairs);
}

Outcome Matcher::Pursue(const Pair& values, Memo& memo, Goal goal, const Relation& pairs) {
  const std::size_t first_fact = facts_.size();
  memo.goals.push_back(std::move(goal));
  Outcome outcome = Compound(values, pairs);
  goal = std::move(memo.goals.back());
  memo.goals.pop_back();
  // What was proved on the way is worth as much as the goal that it took as given.
  for (std::size_t i = first_fact; goal.was_used && i < facts_.size(); ++i) {
    facts_[i].grade = std::min(facts_[i].grade, outcome.grade);
    facts_[i].holds &= static_cast<bool>(outcome);
  }
  if (!outcome) {
    memo.failures.push_back(outcome.is_final ? outcome : Fails(pairs, false));
    return outcome;
  }
  memo.last_proved = goal.pairs;
  if (goal.is_general || memo.resists_general) {
    memo.facts.push_back(facts_.size());
    facts_.push_back({goal.pairs, outcome.grade});
  }
  return outcome;
}

Outcome Matcher::Operands(const Pair& values, const Relation& pairs, bool swapped) {
  const std::vector<int>& a = graph(kBefore).at(values[kBefore]).operands;
  const std::vector<int>& b = graph(kAfter).at(values[kAfter]).operands;
  Grade grade = Grade::kExact;
  for (std::size_t i = 0; i < a.size(); ++i) {
    Outcome outcome = Descend({ValueRef{a[i]}, ValueRef{b[swapped ? 1 - i : i]}}, pairs, false);
    if (!outcome) return outcome;
    grade = std::min(grade, outcome.grade);
  }
  return {grade};
}

Outcome Matcher::Compound(const Pair& values, const Relation& pairs) {
  for (const Side side : {kBefore, kAfter}) {
    if (!graph(side).Branches(values[side]).empty()) return Fork(side, values, pairs, true);
  }
  const detail::ScopedValue forks(forks_, {});
  const Operation& a = graph(kBefore).at(values[kBefore]);
  const Operation& b = graph(kAfter).at(values[kAfter]);
  const Type type = a.type.is_unknown() ? b.type : a.type;
  Outcome outcome = Fails(pairs, true);
  if (a.form == Form::kApply && b.form == Form::kApply && a.op == b.op &&
      a.operands.size() == b.operands.size()) {
    outcome = Operands(values, pairs, false);
    bool traps_alike = true;
    if (!outcome && Commutes(a.op.kind, type)) {
      traps_alike = (b.traps & kOverflowOfDifference) == 0;
      const Outcome swapped = Operands(values, pairs, true);
      outcome = swapped ? swapped : FailingBoth(outcome, swapped);
    }
    if (outcome.grade == Grade::kExact && b.traps != 0 && (b.traps & ~a.traps) == 0 && traps_alike)
      NoteTrap(values, pairs);
    if (outcome) return outcome;
  }
  std::optional<Kind> tried;
  for (const Side side : {kBefore, kAfter}) {
    const Operation& operation = graph(side).at(values[side]);
    const bool is_fold = graph(side).IsFold(values[side]);
    const Kind op = is_fold ? graph(side).FlowOf(values[side]).op : operation.op.kind;
    if ((!is_fold && operation.form != Form::kApply) || !IsChain(op) || tried == op) continue;
    tried = op;
    // Floats may be regrouped only in a reduction, which one update in place is not.
    if (!RegroupsExactly(type) && !graph(kBefore).MayBeChain(values[kBefore], op, 2) &&
        !graph(kAfter).MayBeChain(values[kAfter], op, 2)) {
      continue;
    }
    outcome = MatchChains(*this, values, pairs, op, type);
    if (outcome) break;
  }
  return outcome;
}

void Matcher::NoteTrap(const Pair& values, const Relation& pairs) {
  const auto& guarding = graph(kAfter).at(values[kAfter]).conditions;
  const auto guards_after_too = [&](const std::pair<int, bool>& condition) {
    return std::ranges::any_of(guarding, [&](const std::pair<int, bool>& other) {
      return other.second == condition.second &&
             Match({ValueRef{condition.first}, ValueRef{other.first}}, pairs).grade ==
                 Grade::kExact;
    });
  };
  const Operation& before = graph(kBefore).at(values[kBefore]);
  if (!std::ranges::all_of(before.conditions, guards_after_too)) return;
  trap_facts_.emplace(values[kAfter].operation, facts_.size());
  facts_.push_back({pairs, Grade::kExact});
}

bool Matcher::CoversTraps() {
  const std::vector<Operation>& operations = graph(kAfter).model().operations;
  for (int trap = 0; trap < std::ssize(operations); ++trap) {
    if (operations[trap].traps == 0 || operations[trap].statement == kNone) continue;
    Set open = graph(kAfter).DomainOf({trap}).When(sizes_);
    for (auto [entry, end] = trap_facts_.equal_range(trap); entry != end; ++entry) {
      const Fact& fact = facts_[entry->second];
      if (fact.holds && fact.grade == Grade::kExact) open = open - fact.pairs.Range();
    }
    if (!open.IsEmpty()) return false;
  }
  return true;
}

}  // namespace cinn_ir::proving
