// Why two programs differ at one place, and how to say it.
#pragma once

#include <cinn_ir/detail/dispatch.h>
#include <cinn_ir/enum_names.h>
#include <cinn_ir/escape.h>
#include <cinn_ir/mismatch.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace cinn_ir::detail {

/// `lhs` and `rhs` are the innermost nodes at the place, and `field` is the last field on the way.
std::string Explain(const Cause& cause, const Node& lhs, const Node& rhs, std::string_view field);

/// What a node is, for a sentence: "loop i", "the store to B".
std::string Called(const Node& node);

std::string Show(double value);
std::string Show(const Node& node);
Cause DataCause(const Constant& a, const Constant& b);

/// A field, or an item of a list, in a few words.
template <class T>
std::string Show(const T& value) {
  if constexpr (Handle<T>) {
    return Show(static_cast<const Node&>(value));
  } else if constexpr (std::is_base_of_v<Name, T>) {
    return value.empty() ? "none" : Excerpt(value.view());
  } else if constexpr (std::is_same_v<T, std::string>) {
    return Excerpt(Quote(value));
  } else if constexpr (std::is_same_v<T, Type>) {
    return value.ToString();
  } else if constexpr (std::is_same_v<T, bool>) {
    return value ? "true" : "false";
  } else if constexpr (std::is_enum_v<T>) {
    return std::string(EnumName(value));
  } else if constexpr (std::is_integral_v<T>) {
    return std::to_string(value);
  } else if constexpr (std::is_same_v<T, Argument>) {
    return Show(NameOf(value.value));
  } else if constexpr (std::is_same_v<T, Axis>) {
    return Show(value.var);
  } else if constexpr (std::is_same_v<T, Range>) {
    return Show(value.index);
  } else if constexpr (std::is_same_v<T, BufferRange>) {
    return Show(value.buffer->name);
  } else if constexpr (kIsA<T, MapEntry>) {
    return Show(value.key);
  } else if constexpr (kIsA<T, std::optional>) {
    return value.has_value() ? Show(*value) : "unknown";
  } else if constexpr (SequenceField<T>) {
    std::string text;
    for (std::size_t i = 0; i < value.size() && text.size() <= 80; ++i)
      text += (i > 0 ? ", " : "") + Show(value[i]);
    return '[' + Excerpt(text) + ']';
  } else {
    return "an object";
  }
}

}  // namespace cinn_ir::detail
