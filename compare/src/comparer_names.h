// Comparer's rules for definitions and uses. Two definitions are bound at one level, so two uses
// correspond exactly when their scopes give the same entry.
#pragma once

#include <cinn_ir/detail/same_fields.h>

#include "comparer.h"

namespace cinn_ir::detail {

/// Whether both are buffers whose other fields are the very same, and mention no name. Shapes are
/// interned, so that is how two equal ones usually are.
inline bool DifferOnlyInName(const Node& a, const Node& b) {
  if (!a.Is<BufferNode>() || !b.Is<BufferNode>() || a.header()->Has(Header::kOpen)) return false;
  const auto lhs = a.As<BufferNode>()->Fields();
  const auto rhs = b.As<BufferNode>()->Fields();
  static_assert(FieldName<BufferNode>(0) == "name");
  return a.SameAs(b) || [&]<std::size_t... I>(std::index_sequence<I...>) {
    return (SameFields(std::get<I + 1>(lhs), std::get<I + 1>(rhs)) && ...);
  }(std::make_index_sequence<kFieldCount<BufferNode> - 1>());
}

template <class Self, Mode kMode>
inline bool Comparer<Self, kMode>::Use(const Header* a, const Header* b) {
  const Scope::Entry entry = state_.lhs.scope.Find(a);
  if (entry > 0 && entry == state_.rhs.scope.Find(b) &&
      (kMode != Mode::kGeneral || Scope::IsBound(entry))) [[likely]] {
    return true;
  }
  return FreeUse(a, b);
}

template <class Self, Mode kMode>
[[gnu::noinline]] bool Comparer<Self, kMode>::FreeUse(const Header* a, const Header* b) {
  const Scope::Entry lhs = state_.lhs.scope.Find(a);
  const Scope::Entry rhs = state_.rhs.scope.Find(b);
  if (Scope::IsBound(lhs) || Scope::IsBound(rhs)) return self().Unpaired(a, b);
  const bool is_view = a->Has(Header::kOwnView);
  if (is_view != b->Has(Header::kOwnView)) return self().Fail([] { return Cause{}; });
  if (is_view) {
    return self().At(Step::Field("buffer"), Step::Field("buffer"), [&] {
      return Child(a->Payload<TensorNode>().buffer, b->Payload<TensorNode>().buffer);
    });
  }
  if (!state_.options.map_free_variables) {
    // Numbered by its slot, a name corresponds only to itself, and its next use is as quick as a
    // bound one.
    if (!Scope::IsNumbered(lhs)) state_.lhs.scope.Number(a, a->slot());
    if (!Scope::IsNumbered(rhs)) state_.rhs.scope.Number(b, b->slot());
  } else if (!Scope::IsNumbered(lhs) && !Scope::IsNumbered(rhs)) {
    state_.lhs.NumberFree(a);
    state_.rhs.NumberFree(b);
    state_.free_pairs.emplace_back(a, b);
  } else if (!Scope::IsNumbered(lhs) || !Scope::IsNumbered(rhs) ||
             Scope::NumberOf(lhs) != Scope::NumberOf(rhs)) {
    return self().Unpaired(a, b);
  }
  return WithStack([&] { return self().OwnFields(a, b, FreeNameRule(state_.options)); });
}

template <class Self, Mode kMode>
bool Comparer<Self, kMode>::Unpaired(const Header* a, const Header* b) {
  return self().Fail([&] {
    return Cause{Cause::Kind::kPairing, state_.Partner(state_.lhs.scope.Find(a), true),
                 state_.Partner(state_.rhs.scope.Find(b), false)};
  });
}

template <class Self, Mode kMode>
bool Comparer<Self, kMode>::OwnFields(const Header* a, const Header* b, Names rule) {
  if (kMode != Mode::kGeneral && a == b && !a->Has(Header::kOpen)) return true;
  state_.name_rule = rule;
  if (a->kind == Kind::kVar) return OutOfLine(a->Payload<VarNode>(), b->Payload<VarNode>());
  if (a->kind == Kind::kBuffer)
    return OutOfLine(a->Payload<BufferNode>(), b->Payload<BufferNode>());
  return OutOfLine(a->Payload<TensorNode>(), b->Payload<TensorNode>());
}

template <class Self, Mode kMode>
bool Comparer<Self, kMode>::Define(const Header* a, const Header* b) {
  const bool equal =
      a->kind == b->kind ? self().Defined(a, b) : self().Fail([] { return Cause{}; });
  Bind(a, b);
  return equal;
}

template <class Self, Mode kMode>
template <Handle H>
inline bool Comparer<Self, kMode>::Named(const Def<H>& a, const Def<H>& b) {
  if constexpr (kMode == Mode::kRenamed && std::is_same_v<H, Var>) {
    if (a.type() == b.type() && state_.stems.Match(state_.options.names, a->name, b->name))
        [[likely]] {
      Bind(a.header(), b.header());
      return true;
    }
  } else if constexpr (kMode == Mode::kRenamed) {
    if (DifferOnlyInName(a, b) &&
        state_.stems.Match(state_.options.names, a.template As<BufferNode>()->name,
                           b.template As<BufferNode>()->name)) {
      Bind(a.header(), b.header());
      return true;
    }
  }
  return Define(a.header(), b.header());
}

template <class Self, Mode kMode>
bool Comparer<Self, kMode>::Named(const Label& a, const Label& b) {
  return state_.stems.Match(std::exchange(state_.name_rule, state_.options.names), a, b) ||
         Differ(a, b);
}

template <class Self, Mode kMode>
bool Comparer<Self, kMode>::Named(const Def<Name>& a, const Def<Name>& b) {
  Bind(a.header(), b.header());
  return state_.stems.Match(state_.options.names, a, b) || Differ(a, b);
}

template <class Self, Mode kMode>
bool Comparer<Self, kMode>::Named(const Callee& a, const Callee& b) {
  const Scope::Entry lhs = CalleeLevel(state_.lhs.scope, a);
  const Scope::Entry rhs = CalleeLevel(state_.rhs.scope, b);
  if (lhs == rhs) return lhs != 0 || a == b || Differ(a, b);
  if (state_.options.names == Names::kExact && !(a == b)) return Differ(a, b);
  return self().Unpaired(a.header(), b.header());
}

}  // namespace cinn_ir::detail
