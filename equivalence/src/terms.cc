#include "terms.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>

namespace cinn_ir::proving {

std::pair<int, bool> Terms::Intern(const Key& key, Term term) {
  constexpr std::size_t kMostTerms = 8'000'000;
  deadline_.Tick();
  const auto [entry, is_new] = numbers_.try_emplace(key, static_cast<int>(terms_.size()));
  if (is_new) terms_.push_back(std::move(term));
  if (terms_.size() > kMostTerms)
    throw Undecided("it is too large to follow one element at a time");
  return {entry->second, is_new};
}

int Terms::Constant(const detail::Value& value) {
  const auto [term, is_new] = Intern(
      {0, static_cast<std::int64_t>(value.type.Hash()), static_cast<std::int64_t>(value.Bits())},
      {Term::Form::kConstant, value.type, static_cast<int>(constants_.size())});
  if (is_new) constants_.push_back(value);
  return term;
}

int Terms::Element(int array, Type type, const Numbers& cell) {
  Key key = {1, array};
  key.insert(key.end(), cell.begin(), cell.end());
  const auto [term, is_new] =
      Intern(key, {Term::Form::kInput, type, static_cast<int>(inputs_.size())});
  if (is_new) inputs_.push_back({array, cell});
  return term;
}

int Terms::Unwritten() {
  return Intern({2, static_cast<std::int64_t>(terms_.size())}, {Term::Form::kUnwritten, {}}).first;
}

std::optional<int> Terms::Simplified(const Operator& op, Type type,
                                     const Term::Operands& operands) {
  const auto is_constant = [&](int term) { return at(term).form == Term::Form::kConstant; };
  const Kind kind = op.kind;
  if ((kind == Kind::kMinus || kind == Kind::kNot) && Applies(operands[0], kind) &&
      OperatorOf(operands[0]) == op) {
    return at(operands[0]).operands[0];
  }
  if (kind == Kind::kSelect && is_constant(operands[0])) {
    return operands[ConstantOf(operands[0]).integer != 0 ? 1 : 2];
  }
  for (int i = 1; IsBinary(kind) && i >= (Commutes(kind, type) ? 0 : 1); --i) {
    if (!is_constant(operands[i])) continue;
    const detail::Value& value = ConstantOf(operands[i]);
    if (IsIdentity(kind, value, type)) return operands[1 - i];
    if (Absorbs(kind, value, type)) return operands[i];
  }
  return std::nullopt;
}

int Terms::Apply(const Operator& op, Type type, Term::Operands operands, bool accumulates) {
  if (const std::optional<int> simpler = Simplified(op, type, operands)) return *simpler;
  // The terms of a float reduction stay apart, or another order would give another constant.
  const bool may_fold = !accumulates || RegroupsExactly(type);
  if (may_fold &&
      std::ranges::all_of(operands, [&](int x) { return at(x).form == Term::Form::kConstant; })) {
    std::vector<detail::Value> values;
    for (const int operand : operands) values.push_back(ConstantOf(operand));
    if (const std::optional<detail::Value> value = Fold(op, values)) return Constant(*value);
  }
  if (Commutes(op.kind, type) && operands[0] > operands[1]) std::swap(operands[0], operands[1]);
  const auto number = std::ranges::find(operators_, op) - operators_.begin();
  if (number == std::ssize(operators_)) operators_.push_back(op);
  Key key = {3, number};
  key.insert(key.end(), operands.begin(), operands.end());
  const int term =
      Intern(key, {Term::Form::kApply, type, static_cast<int>(number), operands}).first;
  CountStores(term, accumulates ? 1 : 0);
  return term;
}

void Terms::CountStores(int term, int own) {
  const auto chain = [&](int part) {
    return Applies(part, Kind::kMinus) ? Kind::kAdd : OperatorOf(part).kind;
  };
  for (const int operand : at(term).operands) {
    if (at(operand).stores > 0 && chain(operand) == chain(term)) own += at(operand).stores;
  }
  terms_[term].stores = std::max<int>(at(term).stores, std::min(own, 2));
}

bool Terms::NoteAccumulator(int term, int old, int fuel) {
  if (at(term).form != Term::Form::kApply || !IsChain(OperatorOf(term).kind) || fuel == 0)
    return false;
  const bool has_it = std::ranges::any_of(at(term).operands, [&](int operand) {
    return operand == old ||
           (Applies(operand, OperatorOf(term).kind) && NoteAccumulator(operand, old, fuel - 1));
  });
  if (has_it) CountStores(term, std::ranges::contains(at(term).operands, old) ? 1 : 0);
  return has_it;
}

std::vector<int> Terms::PartsOf(int term, FunctionRef<bool(const Term&)> is_wanted) const {
  std::vector<int> parts;
  boost::unordered_flat_set<int> seen;
  for (std::vector<int> waiting = {term}; !waiting.empty();) {
    deadline_.Tick();
    const int next = waiting.back();
    waiting.pop_back();
    if (!seen.insert(next).second) continue;
    if (is_wanted(at(next))) parts.push_back(next);
    waiting.insert(waiting.end(), at(next).operands.begin(), at(next).operands.end());
  }
  std::ranges::sort(parts);
  return parts;
}

}  // namespace cinn_ir::proving
