#include "chains.h"

#include <algorithm>
#include <cmath>

#include "families.h"
#include "indices.h"
#include "normalize.h"

namespace cinn_ir::proving {
namespace {

bool IsOneToOne(const Relation& relation) {
  return relation.IsFunction() && relation.Reversed().IsFunction();
}

/// One attempt, on two chains as they were flattened. A context is one of the pairs of instances
/// that are being matched.
class TermPairing {
 public:
  TermPairing(Matcher& matcher, const BothSides<Chain>& chains, std::size_t context_rank, Kind op,
              Type type)
      : matcher_(matcher), chains_(chains), context_rank_(context_rank), op_(op), type_(type) {
    for (const Side side : {kBefore, kAfter}) {
      for (const Family& family : chains[side].families)
        members_[side].push_back(family.at.Domain());
    }
    open_ = members_;
  }

  Grade Run() {
    PairAll(false);
    bool is_same_sequence = !HasOpen() || DroppingKeepsBits();
    DropNeutral();
    if (IsIdempotent(op_) && HasOpen()) PairAll(true);
    if (HasOpen()) return Grade::kUnproved;
    if (RegroupsExactly(type_) || grade_ != Grade::kExact) return grade_;
    is_same_sequence &= !chains_[kBefore].is_nested && !chains_[kAfter].is_nested;
    return is_same_sequence && KeepsOrder() ? Grade::kExact : Grade::kRegrouped;
  }

  /// Contexts in which some term has no partner.
  Set Failing() const {
    if (mismatched_.defined()) return mismatched_.Split(context_rank_).Domain();
    for (const std::vector<Set>& side : open_) {
      for (const Set& open : side) {
        if (open.defined()) return open.Split(context_rank_).Domain();
      }
    }
    return {};
  }

 private:
  struct Link {
    BothSides<const Family*> families;
    /// Between their members.
    Relation pairs;
  };

  bool HasOpen() const {
    return std::ranges::any_of(open_[kBefore], &Set::defined) ||
           std::ranges::any_of(open_[kAfter], &Set::defined);
  }

  static void Close(Set& open, const Set& paired) {
    if (open.defined()) open = open.Within(paired) ? Set() : (open - paired).Coalesced();
  }

  /// Adding a zero changes only -0.0, and a sum that starts from anything else never is that.
  bool DroppingKeepsBits() {
    for (const Side side : {kBefore, kAfter}) {
      for (std::size_t i = 0; op_ == Kind::kAdd && i < open_[side].size(); ++i) {
        const Family& family = chains_[side].families[i];
        if (family.update != kNone) continue;
        const std::optional<detail::Value> start = matcher_.graph(side).ConstantOf(family.term);
        if (!start || family.is_negated || open_[side][i].defined() ||
            (start->real == 0 && std::signbit(start->real)))
          return false;
      }
    }
    return !IsIdempotent(op_);
  }

  void DropNeutral() {
    for (const Side side : {kBefore, kAfter}) {
      for (std::size_t i = 0; i < open_[side].size(); ++i) {
        if (!open_[side][i].defined()) continue;
        const Family& family = chains_[side].families[i];
        const std::optional<detail::Value> value =
            matcher_.graph(side).ConstantIn(family.term, family.at.From(open_[side][i]).Range());
        if (value && IsNeutral(op_, *value)) open_[side][i] = {};
      }
    }
  }

  /// With `may_repeat`, a term may pair with any number of others.
  void PairAll(bool may_repeat) {
    const std::size_t count = open_[kAfter].size();
    for (std::size_t i = 0; i < open_[kBefore].size(); ++i) {
      for (std::size_t step = 0; step < count; ++step) {
        const std::size_t j = (i + step) % count;
        Set& first = open_[kBefore][i];
        Set& second = open_[kAfter][j];
        if (may_repeat ? !first.defined() && !second.defined()
                       : !first.defined() || !second.defined()) {
          continue;
        }
        Link link{{&chains_[kBefore].families[i], &chains_[kAfter].families[j]}, {}};
        if (!MayPair(link)) continue;
        link.pairs = Relation::Between(may_repeat ? members_[kBefore][i] : first,
                                       may_repeat ? members_[kAfter][j] : second)
                         .Agreeing(context_rank_);
        if (!Narrow(link, may_repeat) || !Prove(link)) continue;
        Close(first, link.pairs.Domain());
        Close(second, link.pairs.Range());
        links_.push_back(std::move(link));
      }
    }
  }

  bool MayPair(const Link& link) {
    const auto& [a, b] = link.families;
    if (a->is_negated != b->is_negated) return false;
    const auto first = matcher_.graph(kBefore).ConstantOf(a->term);
    const auto second = matcher_.graph(kAfter).ConstantOf(b->term);
    if (first && second) return SameValue(*first, *second);
    const bool reads_input =
        !matcher_.keys(first ? kAfter : kBefore).InputsOf((first ? b : a)->term).empty();
    return (!first && !second) || !reads_input || (a->rank == 0 && b->rank == 0) ||
           matcher_.keys(first ? kAfter : kBefore).InputsOf((first ? b : a)->term)[0] ==
               Keys::kIndices;
  }

  /// Cuts the link down to the pairs that are likely to be equal. False if it is of no use.
  bool Narrow(Link& link, bool may_repeat) {
    const auto& [a, b] = link.families;
    if (a->rank == 0 && b->rank == 0) return !link.pairs.IsEmpty();
    const auto narrow = [&](const Relation& first, const Relation& second) {
      link.pairs = link.pairs & link.families[kBefore]->at.Then(first).Then(
                                    link.families[kAfter]->at.Then(second).Reversed());
    };
    bool was_tested = false;
    for (const int input : matcher_.keys(kBefore).InputsOf(a->term)) {
      const Relation second = matcher_.keys(kAfter).Of(b->term, input);
      const Relation first = second.defined() ? matcher_.keys(kBefore).Of(a->term, input) : second;
      if (!first.defined()) continue;
      narrow(first, second);
      if (link.pairs.IsEmpty()) return false;
      if (IsOneToOne(link.pairs)) return true;
      was_tested = true;
    }
    if (!was_tested && link.pairs.IsEmpty()) return false;
    if (may_repeat || (!was_tested && IsOneToOne(link.pairs))) return true;
    const Relation keyed = link.pairs;
    for (const bool only_repeats : {true, false}) {
      link.pairs = keyed;
      narrow(Positions(kBefore, *a, only_repeats), Positions(kAfter, *b, only_repeats));
      if (!link.pairs.IsEmpty() && IsOneToOne(link.pairs)) return true;
    }
    return false;
  }

  /// Numbers equal terms as their loops count them: all the loops, or those that only repeat it.
  Relation Positions(Side side, const Family& family, bool only_repeats) {
    Instances& instances = matcher_.graph(side).instances();
    const int statement = matcher_.graph(side).at(family.term).statement;
    const Nest& nest = instances.NestOf(statement);
    const std::vector<FormulaRole>& roles = instances.model().statements[statement].roles;
    Expr position = Int(0);
    for (const Bounds& each : nest.bounds) {
      bool counts = !IsCellVar(each.var);
      for (std::size_t i = 0; only_repeats && i < roles.size(); ++i) {
        counts = counts && (roles[i].is_passive || !Mentions(nest.formulas[i], each.var));
      }
      if (counts)
        position = Plus(Times(position, each.end.Is<IntImm>() ? each.end : Int(1)), each.var);
    }
    return instances.solver().Function(instances.VarsOf(statement), {position});
  }

  bool Prove(const Link& link) {
    const auto& [a, b] = link.families;
    const Outcome outcome =
        matcher_.Match({a->term, b->term}, a->at.Reversed().Then(link.pairs).Then(b->at));
    if (outcome) grade_ = std::min(grade_, outcome.grade);
    if (!outcome && !mismatched_.defined() && a->age == b->age) {
      mismatched_ = (link.pairs & a->at.Then(outcome.failing).Then(b->at.Reversed())).Domain();
    }
    return static_cast<bool>(outcome);
  }

  /// Whether no two terms come in one order before, and in the other after.
  bool KeepsOrder() {
    for (const Link& first : links_) {
      if (!Commutes(op_, type_) &&
          first.families[kBefore]->is_left_operand != first.families[kAfter]->is_left_operand) {
        return false;
      }
      for (const Link& second : links_) {
        if (IsReversed(first, second)) return false;
      }
    }
    return true;
  }

  bool IsReversed(const Link& first, const Link& second) {
    if (first.families[kBefore]->age < second.families[kBefore]->age ||
        first.families[kAfter]->age > second.families[kAfter]->age) {
      return false;
    }
    // From the context to the update of each side.
    const auto updates = [&](const Link& link) {
      return link.pairs.Dropping(0, context_rank_).Pairs().Split(context_rank_);
    };
    const Relation both = updates(first).Reversed().Then(updates(second));
    return std::ranges::any_of(InOrder(both, first, second, kBefore), [&](const Relation& earlier) {
      return !InOrder(earlier, first, second, kAfter).empty();
    });
  }

  /// The non-empty parts of `both` where the first term comes first before, or last after.
  std::vector<Relation> InOrder(Relation both, const Link& first, const Link& second, Side side) {
    const Family& a = *first.families[side];
    const Family& b = *second.families[side];
    std::vector<Relation> parts;
    const auto keep = [&](const Relation& part) {
      if (!part.IsEmpty()) parts.push_back(part);
    };
    if (a.age != b.age) keep(both);
    if (a.age != b.age || a.update == kNone || b.update == kNone) return parts;
    Instances& instances = matcher_.graph(side).instances();
    const auto names = [&](const Link& link) {
      Solver::Names all = instances.VarsOf(link.families[side]->update);
      all.insert(side == kBefore ? all.end() : all.begin(), link.families[1 - side]->rank, Var());
      return all;
    };
    const Kind comparison = side == kBefore ? Kind::kLT : Kind::kGT;
    const std::size_t common = instances.model().CommonDepth(a.update, b.update);
    for (const auto& time : instances.TimesOf(a.update, b.update, {0, common, true})) {
      if (!instances.NestOf(a.update).IsAffine(time.first) ||
          !instances.NestOf(b.update).IsAffine(time.second)) {
        keep(both);  // Any order is possible.
        return parts;
      }
      keep(both & instances.solver().Compare(names(first), names(second), comparison, {time}));
      both = both & instances.solver().Compare(names(first), names(second), Kind::kEQ, {time});
    }
    const auto in_text = std::tie(a.update, a.step) <=> std::tie(b.update, b.step);
    if (side == kBefore ? std::is_lt(in_text) : std::is_gt(in_text)) keep(both);
    return parts;
  }

  Matcher& matcher_;
  const BothSides<Chain>& chains_;
  std::size_t context_rank_;
  Kind op_;
  Type type_;
  BothSides<std::vector<Set>> members_;
  /// The members of each family that have no partner yet; no handle if there are none.
  BothSides<std::vector<Set>> open_;
  std::vector<Link> links_;
  Set mismatched_;
  Grade grade_ = Grade::kExact;
};

}  // namespace

Outcome MatchChains(Matcher& matcher, const Matcher::Pair& values, const Relation& pairs, Kind op,
                    Type type) {
  const BothSides<Relation> at = {pairs.ToFirst(), pairs.ToSecond()};
  const auto rank_of = [&](Side side) {
    return matcher.graph(side)
        .instances()
        .VarsOf(matcher.graph(side).at(values[side]).statement)
        .size();
  };
  const std::size_t first_rank = rank_of(kBefore);
  const std::size_t rank = first_rank + rank_of(kAfter);
  const bool both_fold = matcher.graph(kBefore).IsFold(values[kBefore]) &&
                         matcher.graph(kAfter).IsFold(values[kAfter]);
  Outcome failure{Grade::kUnproved, pairs};
  int opened = 0;
  for (const Reach reach : {Reach::kUpdates, Reach::kSpine, Reach::kPartials, Reach::kAll}) {
    if (reach == Reach::kUpdates && !both_fold) continue;
    BothSides<Chain> chains;
    for (const Side side : {kBefore, kAfter}) {
      std::optional<Chain> chain = Flatten(matcher.graph(side), values[side], at[side], op, reach);
      if (!chain) return failure;
      chains[side] = std::move(*chain);
    }
    if (chains[kBefore].opened + chains[kAfter].opened == opened) continue;
    const bool is_first = opened == 0;
    opened = chains[kBefore].opened + chains[kAfter].opened;
    TermPairing pairing(matcher, chains, rank, op, type);
    if (const Grade grade = pairing.Run(); grade != Grade::kUnproved) return {grade};
    // What fails at every reach is the likeliest to differ.
    const Relation failing = pairing.Failing().Split(first_rank);
    const Relation always = is_first ? failing : failure.failing & failing;
    failure.failing = always.IsEmpty() ? failing : always;
  }
  return failure;
}

}  // namespace cinn_ir::proving
