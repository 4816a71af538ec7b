// How a struct declares its fields, and the roles that a field's type can give it. Equality, hash,
// paths and rewriting all derive from these.
#pragma once

#include <cinn_ir/list.h>
#include <cinn_ir/name.h>
#include <cinn_ir/node.h>

#include <cstddef>
#include <string_view>
#include <tuple>
#include <utility>

/// Lists every field of a struct, in the order in which they are visited. The structured binding
/// makes a forgotten or repeated field a compile error.
#define CINN_IR_FIELDS(...)                                                          \
  auto Fields() const { return std::tie(__VA_ARGS__); }                              \
  auto Fields() { return std::tie(__VA_ARGS__); }                                    \
  static constexpr std::string_view FieldList() { return #__VA_ARGS__; }             \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wshadow\"") void \
  CheckFieldList() const {                                                           \
    [[maybe_unused]] const auto& [__VA_ARGS__] = *this;                              \
  }                                                                                  \
  _Pragma("GCC diagnostic pop")

namespace cinn_ir {

template <class T>
concept HasFields = requires { T::FieldList(); };

template <HasFields T>
inline constexpr std::size_t kFieldCount = std::tuple_size_v<decltype(std::declval<T>().Fields())>;

template <HasFields T>
constexpr std::string_view FieldName(std::size_t index) {
  std::string_view rest = T::FieldList();
  for (; index > 0; --index) rest.remove_prefix(rest.find(',') + 1);
  rest.remove_prefix(rest.find_first_not_of(' '));
  return rest.substr(0, rest.find_first_of(", "));
}

/// Calls `visit(name, field)` for each field.
template <class T, class F>
constexpr void ForEachField(T& value, const F& visit) {
  using Plain = std::remove_const_t<T>;
  const auto fields = value.Fields();
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    (visit(FieldName<Plain>(I), std::get<I>(fields)), ...);
  }(std::make_index_sequence<kFieldCount<Plain>>());
}

/// A T that differs from it only in `Tag`, which says what the field is for.
template <class T, class Tag>
struct WithRole : T {
  using Plain = T;
  using T::T;
  WithRole() = default;
  WithRole(const T& value) : T(value) {}
  WithRole(T&& value) : T(std::move(value)) {}
};

/// Defines a name for the fields listed after it. In a declaration, to the end of the Block.
template <class T>
using Def = WithRole<T, struct DefTag>;
/// A handle that may be empty.
template <class H>
using Optional = WithRole<H, struct OptionalTag>;
/// A field that `ignore_annotations` skips.
template <class T>
using Annotation = WithRole<T, struct AnnotationTag>;
/// A list whose items define names that the whole list can use, whatever the order.
template <class T>
using Group = WithRole<List<T>, struct GroupTag>;
/// A node's own name, which renaming may change.
using Label = WithRole<Name, struct LabelTag>;
/// The name of a function, which may be one that the program defines.
using Callee = WithRole<Name, struct CalleeTag>;

/// A field of a user's struct that never counts in a comparison or a hash.
template <class T>
struct Ignored {
  Ignored() = default;
  template <class U>
    requires(std::is_convertible_v<U, T>)
  Ignored(U initial) : value(std::move(initial)) {}
  T value = {};
};

}  // namespace cinn_ir
