#include "regrouping.h"

#include <cinn_ir/stack.h>

#include <algorithm>

namespace cinn_ir::proving {

using Likeness = Regrouping::Likeness;

std::optional<Kind> Regrouping::ChainOf(int term) const {
  if (terms_.at(term).form != Term::Form::kApply) return std::nullopt;
  const Kind kind = terms_.OperatorOf(term).kind;
  if (kind == Kind::kMinus) return Kind::kAdd;
  return IsChain(kind) ? std::optional(kind) : std::nullopt;
}

/// Opens the latest term first, so that one that is shared is opened once, with its whole count.
std::vector<Regrouping::Part> Regrouping::PartsOf(int term, Kind op) {
  std::map<std::pair<int, bool>, std::int64_t, std::greater<>> waiting = {{{term, false}, 1}};
  std::vector<Part> parts;
  while (!waiting.empty()) {
    deadline_.Tick();
    const auto next = waiting.extract(waiting.begin());
    const auto [part, is_negated] = next.key();
    if (ChainOf(part) == op) {
      for (const int operand : terms_.at(part).operands) {
        std::int64_t& count = waiting[{operand, is_negated != terms_.Applies(part, Kind::kMinus)}];
        if (IsIdempotent(op)) {
          count = 1;
        } else if (__builtin_add_overflow(count, next.mapped(), &count)) {
          // No program regroups so many terms, so it is a group of its own.
          return {};
        }
      }
    } else if (terms_.at(part).form != Term::Form::kConstant ||
               !IsNeutral(op, terms_.ConstantOf(part))) {
      parts.push_back({GroupOf(part), is_negated, part, next.mapped()});
    }
  }
  if (parts.empty()) parts.push_back({kNone, false, kNone, 1});
  std::ranges::sort(parts);
  return parts;
}

int Regrouping::GroupOf(int term) {
  if (const auto found = groups_.find(term); found != groups_.end()) return found->second;
  const int group = WithStack([&] { return FindGroup(term); });
  return groups_[term] = group;
}

int Regrouping::FindGroup(int term) {
  const Term& node = terms_.at(term);
  Numbers key = {0, term};
  if (const std::optional<Kind> op = ChainOf(term)) {
    const std::vector<Part> parts = PartsOf(term, *op);
    if (!parts.empty()) key = {1, static_cast<std::int64_t>(*op)};
    for (const Part& part : parts) {
      const std::int64_t signed_group = std::int64_t{part.group} * 2 + (part.is_negated ? 1 : 0);
      if (key.size() == 2 || key[key.size() - 2] != signed_group) {
        key.insert(key.end(), {signed_group, part.count});
      } else if (!IsIdempotent(*op) &&
                 __builtin_add_overflow(key.back(), part.count, &key.back())) {
        throw Undecided("a sum has too many terms");
      }
    }
    if (key.size() == 4 && key[3] == 1 && !parts[0].is_negated && parts[0].group != kNone) {
      return parts[0].group;
    }
  } else if (node.form == Term::Form::kApply) {
    key = {2, node.detail};
    for (const int operand : node.operands) key.push_back(GroupOf(operand));
    if (Commutes(terms_.OperatorOf(term).kind, node.type)) std::sort(key.begin() + 2, key.end());
  }
  return numbers_.try_emplace(std::move(key), static_cast<int>(numbers_.size())).first->second;
}

Likeness Regrouping::Compare(int a, int b) {
  if (a == b) return Likeness::kExact;
  if (GroupOf(a) != GroupOf(b)) return Likeness::kUnlike;
  if (const auto found = compared_.find({a, b}); found != compared_.end()) return found->second;
  const Likeness likeness = WithStack([&] { return CompareAlike(a, b); });
  return compared_[{a, b}] = likeness;
}

/// The two are of one group. What is left to see is whether each regrouping was of a reduction.
Likeness Regrouping::CompareAlike(int a, int b) {
  const Term& first = terms_.at(a);
  const Term& second = terms_.at(b);
  Likeness likeness = Likeness::kUnlike;
  // Taking two long reductions apart one term at a time would cost their square.
  if (first.form == Term::Form::kApply && second.form == Term::Form::kApply &&
      first.detail == second.detail && first.operands.size() == second.operands.size() &&
      !(first.reduces() && second.reduces())) {
    const bool swaps = Commutes(terms_.OperatorOf(a).kind, first.type) &&
                       GroupOf(first.operands[0]) != GroupOf(second.operands[0]);
    likeness = Likeness::kExact;
    for (std::size_t i = 0; i < first.operands.size() && likeness != Likeness::kUnlike; ++i) {
      likeness = std::min(likeness, Compare(first.operands[i], second.operands[swaps ? 1 - i : i]));
    }
  }
  for (const int chain : {a, b}) {
    const std::optional<Kind> op = ChainOf(chain);
    const bool is_exact = RegroupsExactly(terms_.at(chain).type);
    if (likeness != Likeness::kUnlike || !op || (!is_exact && !terms_.at(chain).reduces()))
      continue;
    const std::vector<Part> left = PartsOf(a, *op);
    const std::vector<Part> right = PartsOf(b, *op);
    likeness = is_exact ? Likeness::kExact : Likeness::kUpToRounding;
    const auto compare_with = [&](const std::vector<Part>& own, const std::vector<Part>& others) {
      for (const Part& part : own) {
        if (part.group == kNone) continue;
        const auto other = std::ranges::lower_bound(others, part.group, {}, &Part::group);
        const bool is_paired = other != others.end() && other->group == part.group;
        likeness =
            std::min(likeness, is_paired ? Compare(part.term, other->term) : Likeness::kUnlike);
      }
    };
    compare_with(left, right);
    compare_with(right, left);
  }
  return likeness;
}

}  // namespace cinn_ir::proving
