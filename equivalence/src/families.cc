#include "families.h"

#include <cinn_ir/stack.h>

#include <algorithm>

namespace cinn_ir::proving {
namespace {

constexpr std::size_t kMostFamilies = 300;

class Flattener {
 public:
  Flattener(Graph& graph, Kind op, Reach reach) : graph_(graph), op_(op), reach_(reach) {}

  std::optional<Chain> Run(ValueRef value, const Relation& at) && {
    Add({value, at}, true);
    if (IsTooLong()) return std::nullopt;
    return std::move(chain_);
  }

 private:
  bool IsTooLong() const {
    return chain_.families.size() + path_.size() > kMostFamilies || is_cut_;
  }

  bool Opens(const Family& family, bool on_spine) {
    const ValueRef value = family.term;
    if (!graph_.MayBeChain(value, op_, 0) || std::ranges::contains(path_, value)) return false;
    if (on_spine) return family.age == 0 || reach_ >= Reach::kSpine;
    if (reach_ != Reach::kPartials) return reach_ == Reach::kAll;
    if (!graph_.IsFold(value)) return graph_.MayBeChain(value, op_, 1);
    return std::ranges::all_of(graph_.FlowOf(value).updates, [](const Flow::Updates& updates) {
      return updates.to.Reversed().IsFunction();
    });
  }

  void Add(Family family, bool on_spine) {
    is_cut_ = IsTooLong();
    if (is_cut_) return;
    family.term = graph_.Simplest(family.term);
    const Operation& operation = graph_.at(family.term);
    const bool applies = operation.form == Form::kApply;
    if (applies && operation.op.kind == Kind::kMinus && op_ == Kind::kAdd) {
      family.term = {operation.operands[0]};
      family.is_negated = !family.is_negated;
      return Add(std::move(family), on_spine);
    }
    if (!Opens(family, on_spine)) return chain_.families.push_back(std::move(family));
    path_.push_back(family.term);
    if (applies || graph_.IsFold(family.term)) {
      ++chain_.opened;
      chain_.is_nested |= !on_spine || family.is_negated;
    }
    WithStack([&] { applies ? AddOperands(family, on_spine) : AddCases(family, on_spine); });
    path_.pop_back();
  }

  void AddOperands(const Family& whole, bool on_spine) {
    const Operation& operation = graph_.at(whole.term);
    int spine = operation.accumulator;
    for (const int stores : {1, 0}) {
      for (const int i : {0, 1}) {
        if (spine == kNone && graph_.MayBeChain({operation.operands[i]}, op_, stores)) spine = i;
      }
    }
    spine = std::max(spine, 0);
    Family part = whole;
    part.term = {operation.operands[spine]};
    ++part.age;
    Add(part, on_spine);
    part.term = {operation.operands[1 - spine]};
    --part.age;
    part.is_left_operand = spine == 1;
    Add(part, false);
  }

  void AddCases(const Family& whole, bool on_spine) {
    Family part = whole;
    for (const Branch& branch : graph_.Branches(whole.term)) {
      part.term = branch.next;
      part.at = branch.After(whole.at);
      if (!part.at.IsEmpty()) Add(part, on_spine);
    }
    if (!graph_.IsFold(whole.term)) return;
    part.term.part = ValueRef::Part::kSource;
    ++part.age;
    Add(part, on_spine);
    for (const Flow::Updates& updates : graph_.FlowOf(whole.term).updates) {
      const int update = updates.statement;
      const Relation members = whole.at.Then(graph_.ToUpdates(whole.term, updates));
      if (members.IsEmpty()) continue;
      const std::size_t rank = whole.rank + graph_.instances().VarsOf(update).size();
      int step = 0;
      for (const auto& [term, is_left] : graph_.TermsOf(update)) {
        Add({term, members.ToSecond(), rank, whole.is_negated, whole.age, update, step++, is_left},
            false);
      }
    }
  }

  Graph& graph_;
  Kind op_;
  Reach reach_;
  Chain chain_;
  /// The values that are being opened. One that leads back to itself stays a term.
  std::vector<ValueRef> path_;
  bool is_cut_ = false;
};

}  // namespace

std::optional<Chain> Flatten(Graph& graph, ValueRef value, const Relation& at, Kind op,
                             Reach reach) {
  return Flattener(graph, op, reach).Run(value, at);
}

}  // namespace cinn_ir::proving
