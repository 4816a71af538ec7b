// Finds the handles inside a field.
#pragma once

#include <cinn_ir/detail/dispatch.h>
#include <cinn_ir/traverse.h>

#include <tuple>

namespace cinn_ir::detail {

/// Calls `visit(handle, role)` on each, with the handle's own type. Empty optional ones are left
/// out.
template <class T, class F>
[[gnu::always_inline]] inline void ForEachHandle(const T& field, Role role, const F& visit);

template <class Tuple, class F, std::size_t... I>
[[gnu::always_inline]] inline void ForEachHandleIn(const Tuple& fields, Role role, const F& visit,
                                                   std::index_sequence<I...> /*indices*/) {
  (ForEachHandle(std::get<I>(fields), role, visit), ...);
}

template <class T, class F>
[[gnu::always_inline]] inline void ForEachHandle(const T& field, [[maybe_unused]] Role role,
                                                 [[maybe_unused]] const F& visit) {
  if constexpr (kHasRole<T, AnnotationTag>) {
    ForEachHandle(static_cast<const typename T::Plain&>(field), Role::kAnnotation, visit);
  } else if constexpr (kHasRole<T, OptionalTag>) {
    if (field.defined()) visit(field, role);
  } else if constexpr (Handle<T>) {
    visit(field, kHasRole<T, DefTag> ? Role::kDefinition : role);
  } else if constexpr (SequenceField<T> || kIsA<T, Map>) {
    for (const auto& item : field) ForEachHandle(item, role, visit);
  } else if constexpr (kIsA<T, std::optional>) {
    if (field.has_value()) ForEachHandle(*field, role, visit);
  } else if constexpr (std::is_same_v<T, AttrValue>) {
    boost::apply_visitor([&](const auto& held) { ForEachHandle(held, role, visit); }, field);
  } else if constexpr (HasFields<T>) {
    ForEachHandleIn(field.Fields(), role, visit, std::make_index_sequence<kFieldCount<T>>());
  } else {
    static_assert(PlainField<T>, "no traversal rule for this field");
  }
}

}  // namespace cinn_ir::detail
