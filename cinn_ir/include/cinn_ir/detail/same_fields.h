#pragma once

#include <cinn_ir/detail/dispatch.h>

#include <algorithm>
#include <tuple>

namespace cinn_ir::detail {

/// Whether two fields hold the same values and the very same nodes. It looks one level deep, which
/// is all that interning needs.
template <class T>
bool SameFields(const T& a, const T& b) {
  if constexpr (kHasRole<T, AnnotationTag>) {
    return SameFields<typename T::Plain>(a, b);
  } else if constexpr (Handle<T>) {
    return a.SameAs(b);
  } else if constexpr (SequenceField<T> || kIsA<T, Map>) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                      [](const auto& x, const auto& y) { return SameFields(x, y); });
  } else if constexpr (kIsA<T, std::optional>) {
    return a.has_value() && b.has_value() ? SameFields(*a, *b) : a.has_value() == b.has_value();
  } else if constexpr (std::is_same_v<T, AttrValue>) {
    return a.which() == b.which() &&
           boost::apply_visitor(
               [&]<class U>(const U& held) { return SameFields(held, boost::get<U>(b)); }, a);
  } else if constexpr (HasFields<T>) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return (SameFields(std::get<I>(a.Fields()), std::get<I>(b.Fields())) && ...);
    }(std::make_index_sequence<kFieldCount<T>>());
  } else {
    return SameValue(a, b);
  }
}

}  // namespace cinn_ir::detail
