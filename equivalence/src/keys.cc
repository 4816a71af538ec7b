#include "keys.h"

#include <cinn_ir/stack.h>

#include <algorithm>
#include <climits>

namespace cinn_ir::proving {

using Part = ValueRef::Part;

std::vector<int> Keys::InputsOf(ValueRef value) {
  std::vector<int> inputs;
  for (const auto& entry : Nearest(value)) inputs.push_back(entry.second);
  return inputs;
}

const Keys::Inputs& Keys::Nearest(ValueRef value) {
  const auto [entry, is_new] = inputs_.try_emplace(value);
  if (is_new) entry->second = WithStack([&] { return FindNearest(value); });
  return entry->second;
}

Keys::Inputs Keys::FindNearest(ValueRef value) {
  constexpr std::size_t kMostInputs = 8;
  // Indices are the last resort: a schedule may fold one into a literal.
  constexpr int kFar = 1 << 20;
  const Operation& operation = graph_.at(value);
  if (operation.form == Form::kIndex) return {{kFar, kIndices}};
  if (value.part == Part::kInitial) {
    const ArrayAccess& read = graph_.ReadOf(value);
    const bool is_input = graph_.model().arrays[read.array].is_parameter;
    return is_input && !read.cell.empty() ? Inputs{{0, read.array}} : Inputs();
  }
  Inputs all;
  const auto add = [&](ValueRef part, int further) {
    for (const auto& [distance, input] : Nearest(part)) all.emplace_back(distance + further, input);
  };
  if (graph_.IsFold(value)) {
    add({value.operation, Part::kSource}, 0);
    for (const Flow::Updates& updates : graph_.FlowOf(value).updates) {
      for (const UpdateTerm& term : graph_.TermsOf(updates.statement)) add(term.value, 1);
    }
  } else if (operation.form == Form::kRead) {
    for (const Branch& branch : graph_.Branches(value)) add(branch.next, 0);
  } else {
    for (const int operand : operation.operands) add({operand}, 0);
  }
  std::ranges::sort(all);
  Inputs nearest;
  for (const auto& entry : all) {
    if (nearest.size() < kMostInputs &&
        !std::ranges::contains(nearest, entry.second, &Inputs::value_type::second)) {
      nearest.push_back(entry);
    }
  }
  return nearest;
}

int Keys::DistanceTo(ValueRef value, int input) {
  const auto found = std::ranges::find(Nearest(value), input, &Inputs::value_type::second);
  return found == Nearest(value).end() ? INT_MIN : found->first;
}

Relation Keys::Of(ValueRef value, int input) {
  if (DistanceTo(value, input) < 0) return {};
  const auto [entry, is_new] = keys_.try_emplace({value, input});
  if (is_new) entry->second = WithStack([&] { return Find(value, input); });
  return entry->second;
}

/// It ignores guards, so that the terms that padding supplies get keys too.
Relation Keys::Find(ValueRef value, int input) {
  const Operation& operation = graph_.at(value);
  Instances& instances = graph_.instances();
  if (operation.form == Form::kIndex) {
    return instances.Values(operation.statement, {operation.formula});
  }
  if (value.part == Part::kInitial) {
    return instances.Values(operation.statement, graph_.ReadOf(value).cell);
  }
  std::vector<Relation> parts;
  const auto add = [&](ValueRef part, const Relation& to, int further = 0) {
    // In `A[i, j] - max(A[i, ...])`, the element behind the reduction would hide j.
    if (DistanceTo(part, input) != DistanceTo(value, input) - further) return;
    const Relation key = Of(part, input);
    if (key.defined()) parts.push_back(to.defined() ? to.Then(key) : key);
  };
  const bool is_fold = graph_.IsFold(value);
  if (is_fold) {
    add({value.operation, Part::kSource}, {});
    for (const Flow::Updates& updates : graph_.FlowOf(value).updates) {
      for (const UpdateTerm& term : graph_.TermsOf(updates.statement)) {
        add(term.value, graph_.ToUpdates(value, updates), 1);
      }
    }
  } else if (operation.form == Form::kRead) {
    const std::vector<Branch>& branches = graph_.Branches(value);
    const Branch* last = nullptr;
    for (const Branch& branch : branches) {
      const std::size_t count = parts.size();
      add(branch.next, branch.to);
      if (parts.size() > count) last = &branch;
    }
    if (parts.size() == 1 && last->to.defined() &&
        (operation.under != kNone || branches.size() > 1)) {
      Relation extended = parts[0].Hull();
      if (extended.IsFunction()) return extended;
    }
  } else {
    for (const int operand : operation.operands) add({operand}, {});
  }
  Relation all;
  for (const Relation& part : parts) Unite(all, part);
  return parts.size() > 1 || (is_fold && all.defined()) ? all.Least().Coalesced() : all;
}

}  // namespace cinn_ir::proving
