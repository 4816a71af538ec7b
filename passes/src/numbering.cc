#include "numbering.h"

#include <cinn_ir/attr_value.h>
#include <cinn_ir/ir_equal.h>

#include <algorithm>

namespace cinn_ir::passes {
namespace {

/// Offsets below this stay distinct even where int32 arithmetic wraps.
constexpr std::int64_t kMostOffset = std::int64_t{1} << 30;
constexpr std::uint64_t kOddMultiplier = 0x9e3779b97f4a7c15;

bool IsSmall(std::int64_t value) { return value > -kMostOffset && value < kMostOffset; }

}  // namespace

bool IsMarkedRecompute(const AttrMap& attrs) {
  const Attr* mark = attrs.empty() ? nullptr : attrs.Find("recompute");
  if (mark == nullptr) return false;
  const bool* flag = GetIf<bool>(*mark);
  return flag == nullptr || *flag;
}

void Numbering::BeginStatement(Position at) {
  at_ = at;
  occurrences_.clear();
  children_.clear();
  if (!shared_.empty()) shared_ = NodeMap<Id>();
}

Id Numbering::NewValue(bool is_fixed) {
  const auto id = static_cast<Id>(values_.size());
  values_.push_back({.shell = {}, .offset = {id, 0}, .may_trap = is_fixed, .is_fixed = is_fixed});
  return id;
}

Id Numbering::Record(Occurrence occurrence) {
  occurrences_.push_back(occurrence);
  return static_cast<Id>(occurrences_.size() - 1);
}

Id& Numbering::Definition(const Node& entity) {
  const std::size_t slot = entity.header()->slot();
  if (slot >= definitions_.size()) definitions_.resize(2 * slot + 1);
  return definitions_[slot];
}

void Numbering::Define(const Node& entity, Id value) {
  Id& definition = Definition(entity);
  undo_.emplace_back(entity.header()->slot(), definition);
  definition = value != 0 ? value : NewValue(false);
}

void Numbering::PopScope(std::size_t scope) {
  for (; undo_.size() > scope; undo_.pop_back()) {
    definitions_[undo_.back().first] = undo_.back().second;
  }
}

Id Numbering::ValueOfName(const Node& entity) {
  Id& definition = Definition(entity);
  if (definition == 0) definition = NewValue(false);
  return definition;
}

Id Numbering::Number(const Expr& expr) {
  if (expr.Is<VarNode>()) {
    return Record({&expr, survey_.IsMutable(expr) ? NewValue(true) : ValueOfName(expr)});
  }
  if (IsLeaf(expr.kind())) {
    key_.clear();
    return Record({&expr, Intern(expr, expr, false)});
  }
  if (!expr.header()->heavy()) return Compound(expr);
  const bool is_shared = expr.header()->shared();
  if (is_shared) {
    if (const auto found = shared_.find(expr.header()); found != shared_.end())
      return found->second;
  }
  const Id id = WithStack([&] { return Compound(expr); });
  if (is_shared) shared_.emplace(expr.header(), id);
  return id;
}

/// Whether the operands of `expr` are places, or lie under its own binders, or are to be kept.
bool Numbering::IsOpaque(const Expr& expr) const {
  if (const auto* call = expr.As<Call>()) {
    return !call->write_args.empty() || IsMarkedRecompute(call->attrs);
  }
  return expr.kind() >= Kind::kReduce;
}

Node Numbering::ShellOf(const Expr& expr) {
  if (const auto* load = expr.As<Load>()) return load->tensor;
  const auto blank = [&] { return MapOperands(expr, [](const Expr&) { return Expr(0); }); };
  if (!IsBinary(expr.kind())) return blank();
  Node& shell = binary_shells_[static_cast<int>(expr.kind())];
  if (!shell.defined()) shell = blank();
  return shell;
}

Id Numbering::Compound(const Expr& expr) {
  if (IsOpaque(expr)) return Record({&expr, NewValue(true)});
  const std::size_t start = pending_.size();
  const auto add = [&](const Expr& operand) {
    const Id id = Number(operand);
    pending_.push_back(id);
  };
  const auto* load = expr.As<Load>();
  if (const BinaryOp* op = AsBinary(expr)) {
    add(op->a);
    add(op->b);
  } else if (load != nullptr) {
    for (const Expr& index : load->indices) add(index);
  } else {
    ForEachChild(expr, [&](const Node& child, Role role) {
      if (role == Role::kValue) add(static_cast<const Expr&>(child));
    });
  }
  Occurrence result{&expr, 0, static_cast<Id>(children_.size()),
                    static_cast<Id>(pending_.size() - start)};
  bool is_fixed = false;
  key_.clear();
  for (std::size_t i = start; i < pending_.size(); ++i) {
    children_.push_back(pending_[i]);
    key_.push_back(occurrences_[pending_[i]].value);
    is_fixed |= values_[key_.back()].is_fixed;
  }
  pending_.resize(start);
  bool reads = load != nullptr || (expr.Is<IndirectLoad>() && !values_[key_[0]].is_constant_tensor);
  if (load != nullptr) {
    key_.push_back(ValueOfName(load->tensor));
    key_.push_back(ValueOfName(load->tensor->buffer));
  } else if (const auto* call = expr.As<Call>()) {
    const Effect effect = writes_.EffectOf(*call);
    reads = effect == Effect::kReadsMemory;
    is_fixed |= (effect != Effect::kPure && !reads) || !call->attrs.empty();
  }
  // A Let before the statement would read memory too early.
  is_fixed |= reads && writes_.WritesMidway(at_);
  result.value = is_fixed ? NewValue(true) : Intern(expr, ShellOf(expr), reads);
  return Record(result);
}

/// The operands are compared by their numbers, so that IrEqual never walks a subtree twice.
Id Numbering::Intern(const Expr& expr, const Node& shell, bool reads_memory) {
  std::uint64_t hash = IrHash(shell);
  for (const Id operand : key_) hash = ((hash ^ (hash >> 32)) + operand) * kOddMultiplier;
  Id& newest = by_hash_[hash];
  for (Id id = newest; id != 0; id = values_[id].next) {
    Value& old = values_[id];
    if (old.operand_count == key_.size() &&
        std::equal(key_.begin(), key_.end(), operands_.begin() + old.first_operand) &&
        (old.shell.SameAs(shell) || IrEqual(old.shell, shell))) {
      if (!reads_memory || IsCurrent(old, expr)) return id;
      break;
    }
  }
  const Id id = NewValue(false);
  Value& value = values_[id];
  value.shell = shell;
  value.first_operand = static_cast<Id>(operands_.size());
  value.operand_count = static_cast<Id>(key_.size());
  value.next = std::exchange(newest, id);
  value.checked = at_;
  value.offset = OffsetOf(expr, id);
  value.is_constant_tensor = expr.Is<Constant>();
  value.may_trap = MayTrapItself(expr);
  for (const Id operand : key_) {
    value.may_trap |= values_[operand].may_trap;
    operands_.push_back(operand);
  }
  return id;
}

bool Numbering::IsCurrent(Value& value, const Expr& expr) {
  if (value.checked >= at_) return true;
  // All of a loop entered since then lies between the two reads, by its back edge.
  const auto loop = std::lower_bound(loops_.begin(), loops_.end(), value.checked);
  const Position to = loop == loops_.end() ? at_ : writes_.EndOf(*loop) + 1;
  if (const auto* load = expr.As<Load>()) {
    offsets_.clear();
    for (std::size_t i = 0; i < load->indices.size(); ++i) {
      offsets_.push_back(values_[key_[i]].offset);
    }
    if (writes_.MayChange(*load, offsets_, known_, value.checked, to)) return false;
  } else if (writes_.AnyIn(value.checked, to)) {
    return false;
  }
  value.checked = to;
  return true;
}

Offset Numbering::OffsetOf(const Expr& expr, Id id) const {
  if (const auto* literal = expr.As<IntImm>(); literal != nullptr && IsSmall(literal->value)) {
    return {0, static_cast<std::int32_t>(literal->value)};
  }
  const bool is_sum = expr.Is<Add>();
  if ((!is_sum && !expr.Is<Sub>()) || !IsIndexLike(expr)) return {id, 0};
  Offset a = values_[key_[0]].offset;
  Offset b = values_[key_[1]].offset;
  if (is_sum && a.base == 0) std::swap(a, b);
  const std::int64_t sum = std::int64_t{a.constant} + (is_sum ? b.constant : -b.constant);
  return b.base == 0 && IsSmall(sum) ? Offset{a.base, static_cast<std::int32_t>(sum)}
                                     : Offset{id, 0};
}

}  // namespace cinn_ir::passes
