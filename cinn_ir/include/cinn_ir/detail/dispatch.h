#pragma once

#include <cinn_ir/attr_value.h>
#include <cinn_ir/func.h>
#include <cinn_ir/object.h>

#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

namespace cinn_ir::detail {

/// The struct under which Dispatch gives a T.
template <class T>
using FieldsOf = std::conditional_t<std::is_base_of_v<BinaryOp, T>, BinaryOp, T>;

/// Calls `visit` with the node's struct. All binary operators come as BinaryOp, which keeps both
/// the code and the branch history small.
template <class F>
[[gnu::always_inline]] inline decltype(auto) Dispatch(const Header* node, const F& visit) {
  if (IsBinary(node->kind)) return visit(node->Payload<BinaryOp>());
  switch (node->kind) {
#define CINN_IR_ROW(kind, Struct, Base) \
  case Kind::k##kind:                   \
    return visit(node->Payload<Struct>());
    CINN_IR_OTHER_NODES(CINN_IR_ROW)
#undef CINN_IR_ROW
    default:
      std::unreachable();
  }
}

/// The same, with each binary operator under its own struct.
template <class F>
decltype(auto) DispatchExact(const Header* node, const F& visit) {
  switch (node->kind) {
#define CINN_IR_ROW(kind, Struct, Base) \
  case Kind::k##kind:                   \
    return visit(node->Payload<Struct>());
    CINN_IR_NODES(CINN_IR_ROW)
#undef CINN_IR_ROW
  }
  std::unreachable();
}

// The forms that a field can take. An operation on fields ends in a static_assert for PlainField,
// so that a field of a new form does not compile until every operation has a rule for it.

template <class T, class Tag>
inline constexpr bool kHasRole = false;
template <class T, class Tag>
inline constexpr bool kHasRole<WithRole<T, Tag>, Tag> = true;

template <class T, template <class...> class Template>
inline constexpr bool kIsA = false;
template <template <class...> class Template, class... Args>
inline constexpr bool kIsA<Template<Args...>, Template> = true;

template <class T>
concept SequenceField = kIsA<T, List> || kIsA<T, std::vector> || kHasRole<T, GroupTag>;

/// A field with no node inside.
template <class T>
concept PlainField = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_base_of_v<Name, T> ||
                     std::is_same_v<T, Type> || std::is_same_v<T, std::string> ||
                     std::is_same_v<T, ConstantData> || std::is_same_v<T, Instance>;

/// Equality of two plain fields. Floats compare by their bits.
template <PlainField T>
bool SameValue(const T& a, const T& b) {
  if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b);
  } else {
    return a == b;
  }
}

/// The name that an item of a Group defines.
inline const Header* DefinedName(const Argument& arg) { return arg.value.header(); }
inline const Header* DefinedName(const LoweredFunc& func) { return func->name.header(); }

}  // namespace cinn_ir::detail
