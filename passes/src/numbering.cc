#include "numbering.h"

#include <cinn_ir/attr_value.h>
#include <cinn_ir/detail/chain.h>
#include <cinn_ir/detail/mix.h>
#include <cinn_ir/ir_equal.h>

#include <algorithm>

namespace cinn_ir::passes {
namespace {

using detail::Header;
using detail::Scope;

constexpr std::uint8_t kFixedTraits = Value::kFixed | Value::kMayTrap;

bool IsMarkedRecompute(const AttrMap& attrs) {
  const Attr* mark = attrs.empty() ? nullptr : attrs.Find("recompute");
  if (mark == nullptr) return false;
  const bool* flag = GetIf<bool>(*mark);
  return flag == nullptr || *flag;
}

/// Whether the operands of `expr` are places, or lie under its own binders, or are to be kept.
bool IsOpaque(const Expr& expr) {
  if (const auto* call = expr.As<Call>()) {
    return !call->write_args.empty() || IsMarkedRecompute(call->attrs);
  }
  return expr.kind() >= Kind::kReduce;
}

Node ShellOf(const Expr& expr) {
  return MapOperands(expr, [](const Expr&) { return Expr(0); });
}

}  // namespace

Numbering::Numbering(const Outline& outline, const Survey& survey, Writes& writes)
    : outline_(outline),
      survey_(survey),
      writes_(writes),
      values_(survey.size() + survey.size() / 8),
      occurrences_(survey.size()),
      operands_(2 * survey.size()),
      roots_(2 * std::size_t{outline.size()}),
      first_root_(outline.size() + 1) {
  by_hash_.reserve(std::min<std::size_t>(survey.size() / 2, 4096));
  values_.Add();
  occurrences_.Add();
  NumberStatements();
  if (has_repeats_) MarkWhatMatters();
}

void Numbering::NumberStatements() {
  struct Open {
    Position end;
    std::size_t definitions;
    std::size_t let_names;
    std::size_t loops;
  };
  std::vector<Open> open = {{outline_.size(), 0, 0, 0}};
  Position kept_until = 0;
  for (at_ = 1; at_ < outline_.size(); ++at_) {
    first_root_[at_] = roots_.size();
    if (at_ <= kept_until) continue;
    for (; open.back().end < at_; open.pop_back()) {
      definitions_.PopTo(open.back().definitions);
      let_names_.PopTo(open.back().let_names);
      loops_.resize(open.back().loops);
    }
    const Stmt& stmt = outline_[at_];
    const auto* realize = stmt.As<ScheduleBlockRealize>();
    if (realize != nullptr && IsMarkedRecompute(realize->block->attrs)) {
      kept_until = outline_.EndOf(at_);
      continue;
    }
    if (!stmt.Is<Block>()) NumberRoots(stmt);
    if (IsDeclaration(stmt.kind())) {
      stmt.Is<Let>() ? NumberLet(*stmt.As<Let>()) : Define(DefinedBy(stmt));
      continue;
    }
    // What ends with the statement around it needs no scope of its own.
    if (const Position end = outline_.EndOf(at_); end > at_ && end < open.back().end) {
      open.push_back({end, definitions_.depth(), let_names_.depth(), loops_.size()});
    }
    if (stmt.Is<For>() || stmt.Is<PolyFor>()) {
      Define(stmt.Is<For>() ? stmt.As<For>()->var : stmt.As<PolyFor>()->var);
      loops_.push_back(at_);
    } else if (realize != nullptr) {
      for (const Axis& axis : realize->block->axes) Define(axis.var);
    }
  }
  first_root_[at_] = roots_.size();
}

void Numbering::NumberRoots(const Stmt& stmt) {
  ForEachRoot(stmt, [&](const Expr& root) { roots_.Add(Number(root)); });
  if (!stmt.Is<Store>()) return;
  Offset* offset = writes_.OffsetsOf(at_);
  for (Id root = first_root_[at_]; root + 1 < roots_.size(); ++root) {
    *offset++ = values_[roots_[root].value].offset;
  }
}

void Numbering::NumberLet(const Let& let) {
  if (!let.value.defined() || !IsWorthBinding(let.value) ||
      values_[roots_.back().value].Has(Value::kFixed) ||
      let.value.type() != let.var.type().WithConst(false) || survey_.IsMutable(let.var)) {
    return Define(let.var);
  }
  Define(let.var, roots_.back().value);
  values_[roots_.back().value].is_named = true;
  let_names_.Bind(let.var->name.header(), namings_.size());
  namings_.push_back({at_});
}

/// Operands come before their users.
void Numbering::MarkWhatMatters() {
  for (Occurrence& use : occurrences_) {
    bool matters = values_[use.value].is_repeated || values_[use.value].is_named;
    for (Id i = 0; i < use.operand_count; ++i)
      matters |= occurrences_[operand(use, i).occurrence].matters;
    use.matters = matters;
  }
  for (Position at = 1; at < outline_.size(); ++at) {
    bool matters = false;
    for (Id root = first_root_[at]; root < first_root_[at + 1]; ++root)
      matters |= occurrences_[roots_[root].occurrence].matters;
    if (matters) statements_.Add(at);
  }
}

void Numbering::Define(const Node& entity, Id value) {
  if (let_names_.depth() > 0) {
    const Scope::Entry let = let_names_.Find(NameOf(entity).header());
    if (let != 0) namings_[let_names_.binding(let).label].is_hidden = true;
  }
  definitions_.Bind(entity.header(), value != 0 ? value : NewValue());
}

inline Id Numbering::ValueOfName(const Node& entity) {
  const Scope::Entry entry = definitions_.Find(entity.header());
  if (Scope::IsBound(entry)) return static_cast<Id>(definitions_.binding(entry).label);
  if (entry != 0) return Scope::NumberOf(entry);
  const Id id = NewValue();
  definitions_.Number(entity.header(), id);
  return id;
}

Id Numbering::NewValue(std::uint8_t traits) {
  const Id id = values_.size();
  Value& value = values_.Add();
  value.offset.base = id;
  value.traits = traits;
  return id;
}

[[gnu::always_inline]] inline Operand Numbering::Record(const Expr& expr, Id value,
                                                        Id first_operand, Id operand_count) {
  occurrences_.Add(&expr, value, first_operand, operand_count);
  return {occurrences_.size() - 1, value};
}

[[gnu::always_inline]] inline Operand Numbering::Number(const Expr& expr) {
  if (expr.kind() == Kind::kVar) {
    const Id value = survey_.IsMutable(expr) ? NewValue(kFixedTraits) : ValueOfName(expr);
    return values_[value].is_named ? Record(expr, value) : Operand{0, value};
  }
  if (const Id* known = SmallLiteral(expr); known != nullptr && *known != 0) return {0, *known};
  if (IsLeaf(expr.kind())) return Literal(expr);
  return expr.header()->heavy() ? Large(expr) : Compound(expr);
}

Operand Numbering::Compound(const Expr& expr) {
  const BinaryOp* op = AsBinary(expr);
  if (op == nullptr) return Other(expr);
  const Operand a = Number(op->a);
  return Operation(expr, a, Number(op->b));
}

[[gnu::always_inline]] inline Id* Numbering::SmallLiteral(const Expr& expr) {
  const auto* integer = expr.As<IntImm>();
  const bool is_small = integer != nullptr && integer->type == kInt32 &&
                        static_cast<std::uint64_t>(integer->value) < std::size(small_literals_);
  return is_small ? &small_literals_[integer->value] : nullptr;
}

Operand Numbering::Literal(const Expr& expr) {
  const Id id = Intern(expr, expr.header(), operands_.size(), 0, 0);
  if (Id* known = SmallLiteral(expr)) *known = id;
  return expr.Is<Constant>() ? Record(expr, id) : Operand{0, id};
}

Operand Numbering::Chain(const Expr& expr) {
  const auto number = [&](const Expr& operand) { return Number(operand); };
  const auto extend = [&](Operand left, const Expr& link) {
    return Operation(link, left, Number(AsBinary(link)->b));
  };
  return WithStack([&] {
    return IsBinary(expr.kind()) ? detail::FoldChain(expr, number, extend) : Other(expr);
  });
}

Operand Numbering::Large(const Expr& expr) {
  if (!expr.header()->shared()) return Chain(expr);
  const detail::ScopeMemo::Ticket ticket = memo_.Find({expr.header()}, definitions_);
  if (ticket.found && IsCurrent(shared_[ticket.value], expr)) {
    const Operand known = shared_[ticket.value].operand;
    has_repeats_ = values_[known.value].is_repeated = true;
    return known;
  }
  const Operand result = Chain(expr);
  memo_.Store(ticket, definitions_, shared_.size());
  shared_.push_back({result, at_, at_});
  return result;
}

[[gnu::always_inline]] inline Operand Numbering::Operation(const Expr& expr, Operand a, Operand b) {
  const Id first = operands_.size();
  operands_.Add(a);
  operands_.Add(b);
  std::uint8_t traits = values_[a.value].traits | values_[b.value].traits;
  if (expr.kind() >= Kind::kDiv && MayTrapItself(expr)) traits |= Value::kMayTrap;
  Node& shell = binary_shells_[static_cast<int>(expr.kind())];
  if (!shell.defined()) shell = ShellOf(expr);
  return Record(expr, Intern(expr, shell.header(), first, 2, traits), first, 2);
}

Operand Numbering::Other(const Expr& expr) {
  const auto* load = expr.As<Load>();
  if (load == nullptr && IsOpaque(expr)) return Record(expr, NewValue(kFixedTraits));
  const std::size_t start = pending_.size();
  const auto add = [&](const Expr& part) { pending_.Add(Number(part)); };
  if (load != nullptr) {
    for (const Expr& index : load->indices) add(index);
  } else {
    ForEachChild(expr, [&](const Node& child, Role role) {
      if (role == Role::kValue) add(static_cast<const Expr&>(child));
    });
  }
  const Id first = operands_.size();
  const auto count = static_cast<Id>(pending_.size() - start);
  std::uint8_t traits = 0;
  for (std::size_t i = start; i < pending_.size(); ++i) {
    operands_.Add(pending_[i]);
    traits |= values_[pending_[i].value].traits;
  }
  pending_.CutTo(start);
  std::uint8_t reads = 0;
  if (load != nullptr) {
    reads = Value::kLoads;
    operands_.Add(Id{0}, ValueOfName(load->tensor));
    if (!load->tensor.is_own_view()) operands_.Add(Id{0}, ValueOfName(load->tensor->buffer));
  } else if (const auto* call = expr.As<Call>()) {
    const Effect effect = writes_.EffectOf(*call);
    if (effect == Effect::kReadsMemory) reads = Value::kReadsAnything;
    if ((effect != Effect::kPure && reads == 0) || !call->attrs.empty()) traits |= kFixedTraits;
  } else if (expr.Is<IndirectLoad>()) {
    const Header* pointer = values_[operands_[first].value].shell;
    if (pointer == nullptr || pointer->kind != Kind::kConstant) reads = Value::kReadsAnything;
  }
  // A Let before the statement would read memory too early.
  if (reads != 0 && writes_.WritesMidway(at_)) traits |= kFixedTraits;
  if (load != nullptr || MayTrapItself(expr)) traits |= Value::kMayTrap;
  const Header* shell =
      load != nullptr ? load->tensor.header() : shells_.emplace_back(ShellOf(expr)).header();
  return Record(expr, Intern(expr, shell, first, operands_.size() - first, traits | reads), first,
                count);
}

[[gnu::always_inline]] inline bool Numbering::Matches(const Value& value, const Header* shell,
                                                      std::span<const Operand> key) const {
  if (value.operand_count != key.size() || value.shell->hash != shell->hash) return false;
  for (std::size_t i = 0; i < key.size(); ++i) {
    if (operands_[value.first_operand + i].value != key[i].value) return false;
  }
  return value.shell == shell || IrEqual(Node::Share(value.shell), Node::Share(shell));
}

/// Returns the start of the list in which the value is, or belongs.
Id* Numbering::Search(const Header* shell, std::span<const Operand> key, Id& found) {
  std::uint64_t hash = shell->hash;  // Its IrHash.
  for (const Operand& part : key) hash = detail::Mix(hash, part.value);
  Id* head = &by_hash_[hash];
  found = *head;
  while (found != 0 && !Matches(values_[found], shell, key)) found = values_[found].next;
  return head;
}

/// The operands are compared by their numbers, so that IrEqual never walks a subtree twice.
[[gnu::always_inline]] inline Id Numbering::Intern(const Expr& expr, const Header* shell,
                                                   Id first_operand, Id count,
                                                   std::uint8_t traits) {
  if ((traits & Value::kFixed) != 0) [[unlikely]]
    return NewValue(traits);
  const std::span<const Operand> key(operands_.begin() + first_operand, count);
  Id newest = 0;
  for (const Operand& part : key) newest = std::max(newest, part.value);
  // Most values have one user, so most look-ups end here, in memory that was just touched.
  Id* head = &values_[newest].first_user;
  Id found = *head;
  if (count == 0 || found != 0) {
    if (count == 0 || !Matches(values_[found], shell, key)) head = Search(shell, key, found);
    if (found != 0 && (IsBinary(expr.kind()) || IsCurrent(values_[found], expr))) {
      if (count > 0 || IsWorthBinding(expr)) has_repeats_ = values_[found].is_repeated = true;
      return found;
    }
  }
  const Id id = values_.size();
  const Id next = std::exchange(*head, id);
  values_.Add(shell, first_operand, count, Id{0}, next, at_, OffsetOf(expr, first_operand, id),
              traits);
  return id;
}

/// All of a loop entered since `checked` lies between two reads, by its back edge.
Position Numbering::ReachFrom(Position checked) const {
  const auto loop = std::lower_bound(loops_.begin(), loops_.end(), checked);
  return loop == loops_.end() ? at_ : outline_.EndOf(*loop) + 1;
}

bool Numbering::IsCurrent(Value& value, const Expr& expr) {
  const auto* load = expr.As<Load>();
  const bool may_read = (expr.Is<IndirectLoad>() && value.Has(Value::kReadsAnything)) ||
                        (expr.Is<Call>() && writes_.EffectOf(*expr.As<Call>()) != Effect::kPure);
  if ((load == nullptr && !may_read) || value.checked >= at_) return true;
  const Position to = ReachFrom(value.checked);
  if (load != nullptr) {
    offsets_.clear();
    for (Id i = 0; i < load->indices.size(); ++i) {
      offsets_.push_back(values_[operands_[value.first_operand + i].value].offset);
    }
    if (writes_.MayChange({*load, offsets_, at_}, value.checked, to)) return false;
  } else if (writes_.AnyIn(value.checked, to)) {
    return false;
  }
  value.checked = to;
  return true;
}

bool Numbering::IsCurrent(Shared& shared, const Expr& expr) {
  if (shared.at == at_) return true;
  const Value& value = values_[shared.operand.value];
  if (value.Has(Value::kFixed)) return false;
  if (!value.Has(Value::kLoads) && !value.Has(Value::kReadsAnything)) return true;
  if (writes_.WritesMidway(at_)) return false;
  if (shared.checked >= at_) return true;
  const Position to = ReachFrom(shared.checked);
  if (value.Has(Value::kReadsAnything) && writes_.AnyIn(shared.checked, to)) return false;
  for (const Header* name : memo_.free_names().Of(expr.header())) {
    if (name->kind == Kind::kTensor) name = name->Payload<TensorNode>().buffer.header();
    if (name->kind == Kind::kBuffer && writes_.AnyTo(name, shared.checked, to)) return false;
  }
  shared.checked = to;
  return true;
}

[[gnu::always_inline]] inline Offset Numbering::OffsetOf(const Expr& expr, Id first_operand,
                                                         Id id) const {
  if (const auto* literal = expr.As<IntImm>();
      literal != nullptr && Offset::IsSmall(literal->value)) {
    return {0, static_cast<std::int32_t>(literal->value)};
  }
  const bool is_sum = expr.Is<Add>();
  if (!is_sum && !expr.Is<Sub>()) return {id, 0};
  Offset a = values_[operands_[first_operand].value].offset;
  Offset b = values_[operands_[first_operand + 1].value].offset;
  if (is_sum && a.base == 0) std::swap(a, b);
  const std::int64_t sum = std::int64_t{a.constant} + (is_sum ? b.constant : -b.constant);
  if (b.base != 0 || !Offset::IsSmall(sum)) return {id, 0};
  // Asking of each link in an untyped chain would take quadratic time.
  const bool is_index = !(expr.type().is_unknown() && expr.header()->heavy()) && IsIndexLike(expr);
  return is_index ? Offset{a.base, static_cast<std::int32_t>(sum)} : Offset{id, 0};
}

}  // namespace cinn_ir::passes
