// Values between Python and C++, by their C++ type. A field or a parameter of a form that is here
// needs no code of its own.
#pragma once

#include <cinn_ir/enum_names.h>
#include <cinn_ir/func.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bindings.h"

namespace cinn_ir::python {

/// A type hint is wider for what a caller may give than for what it gets back.
enum class Flow : std::uint8_t { kGiven, kReturned };

/// Each specialisation has `From(handle)`, `To(value)` and `Hint(flow)`, or those that it needs.
template <class T>
struct Convert;

template <class T>
T FromPython(nb::handle object) {
  return Convert<T>::From(object);
}
template <class T>
nb::object ToPython(const T& value) {
  return Convert<T>::To(value);
}

[[noreturn]] void ThrowWrongType(nb::handle object, std::string_view expected);
/// A snapshot of any iterable but a string, so that a conversion cannot see it change.
nb::tuple ItemsOf(nb::handle object);
/// The same for the key and value pairs of a dict.
nb::list EntriesOf(nb::handle object);

/// The C++ value inside an instance of a bound class, or null.
void* ValueIn(nb::handle object, nb::handle bound_class);
/// The class that nodes of one kind are given to Python as.
nb::handle& ClassOf(Kind kind);
/// The handle inside a node, or null.
const Node* NodeIn(nb::handle object);
/// None for an empty handle.
nb::object NodeToPython(const Node& node);

/// A number takes the type `like` if it can, and is otherwise an int32, a wider integer or a
/// float32. The result is empty if `object` is neither a number nor an expression.
Expr AsExpr(nb::handle object, Type like = {});

#define CINN_IR_CONVERTS(T)               \
  template <>                             \
  struct Convert<T> {                     \
    static T From(nb::handle object);     \
    static nb::object To(const T& value); \
    static std::string Hint(Flow flow);   \
  };
CINN_IR_CONVERTS(bool)
CINN_IR_CONVERTS(std::int32_t)
CINN_IR_CONVERTS(std::int64_t)
CINN_IR_CONVERTS(std::uint64_t)
CINN_IR_CONVERTS(double)
CINN_IR_CONVERTS(std::string)
CINN_IR_CONVERTS(Name)
CINN_IR_CONVERTS(Type)
CINN_IR_CONVERTS(ConstantData)
CINN_IR_CONVERTS(Expr)
CINN_IR_CONVERTS(Body)
CINN_IR_CONVERTS(Attr)
CINN_IR_CONVERTS(AttrMap)
#undef CINN_IR_CONVERTS

template <class T>
concept WithARole = requires { typename T::Plain; };

template <Handle H>
  requires(!WithARole<H>)
struct Convert<H> {
  static H From(nb::handle object) {
    const Node* node = NodeIn(object);
    if (node == nullptr || !H::Holds(node->kind())) ThrowWrongType(object, Hint(Flow::kGiven));
    return Downcast<H>(*node);
  }
  static nb::object To(const H& node) { return NodeToPython(node); }
  static std::string Hint(Flow /*flow*/) {
    if constexpr (std::is_same_v<H, Node>) return "Node";
    return std::string(std::is_same_v<H, Stmt> ? "Stmt" : H::kExpected);
  }
};

template <class T, class Tag>
struct Convert<WithRole<T, Tag>> {
  static constexpr bool kMayBeNone = std::is_same_v<Tag, OptionalTag>;

  static WithRole<T, Tag> From(nb::handle object) {
    return kMayBeNone && object.is_none() ? T{} : FromPython<T>(object);
  }
  static nb::object To(const T& value) { return ToPython(value); }
  static std::string Hint(Flow flow) {
    return Convert<T>::Hint(flow) + (kMayBeNone ? " | None" : "");
  }
};

template <class T>
struct Convert<std::optional<T>> {
  static std::optional<T> From(nb::handle object) {
    return object.is_none() ? std::nullopt : std::optional(FromPython<T>(object));
  }
  static nb::object To(const std::optional<T>& value) {
    return value ? ToPython(*value) : nb::none();
  }
  static std::string Hint(Flow flow) { return Convert<T>::Hint(flow) + " | None"; }
};

/// Sequences come back as tuples, since nodes cannot change.
template <class T, class Sequence>
struct ConvertSequence {
  static Sequence From(nb::handle object) {
    std::vector<T> items;
    for (const nb::handle item : ItemsOf(object)) items.push_back(FromPython<T>(item));
    return items;
  }
  static nb::object To(const Sequence& items) {
    nb::list list;
    for (const T& item : items) list.append(ToPython(item));
    return nb::tuple(list);
  }
  static std::string Hint(Flow flow) {
    return flow == Flow::kGiven ? "collections.abc.Iterable[" + Convert<T>::Hint(flow) + "]"
                                : "tuple[" + Convert<T>::Hint(flow) + ", ...]";
  }
};
template <class T>
struct Convert<List<T>> : ConvertSequence<T, List<T>> {};
template <class T>
struct Convert<std::vector<T>> : ConvertSequence<T, std::vector<T>> {};

template <class A, class B>
struct Convert<std::pair<A, B>> {
  static std::pair<A, B> From(nb::handle object) {
    const nb::tuple items = ItemsOf(object);
    if (items.size() != 2) ThrowWrongType(object, "a pair");
    return {FromPython<A>(items[0]), FromPython<B>(items[1])};
  }
  static nb::object To(const std::pair<A, B>& pair) {
    return nb::make_tuple(ToPython(pair.first), ToPython(pair.second));
  }
  static std::string Hint(Flow flow) {
    return "tuple[" + Convert<A>::Hint(flow) + ", " + Convert<B>::Hint(flow) + "]";
  }
};

template <class T>
struct Convert<std::map<std::string, T>> {
  static std::map<std::string, T> From(nb::handle object) {
    std::map<std::string, T> map;
    for (const nb::handle entry : EntriesOf(object))
      map.insert(FromPython<std::pair<std::string, T>>(entry));
    return map;
  }
  static nb::object To(const std::map<std::string, T>& map) {
    nb::dict dict;
    for (const auto& [key, value] : map) dict[ToPython(key)] = ToPython(value);
    return dict;
  }
  static std::string Hint(Flow flow) { return "dict[str, " + Convert<T>::Hint(flow) + "]"; }
};

std::string LiteralHint(const std::string_view* words, std::size_t count);
[[noreturn]] void ThrowWrongWord(std::string_view word, const std::string& hint);

/// An enum is its word in the text form.
template <class Enum>
  requires(std::is_enum_v<Enum>)
struct Convert<Enum> {
  static Enum From(nb::handle object) {
    const auto word = FromPython<std::string>(object);
    if (const std::optional<Enum> value = EnumFromName<Enum>(word)) return *value;
    ThrowWrongWord(word, Hint(Flow::kGiven));
  }
  static nb::object To(Enum value) { return ToPython(std::string(EnumName(value))); }
  static std::string Hint(Flow /*flow*/) {
    return LiteralHint(EnumNames<Enum>::kNames, std::size(EnumNames<Enum>::kNames));
  }
};

/// For a type that has a class of its own.
template <class T>
struct ConvertBound {
  static T From(nb::handle object) {
    const void* value = ValueIn(object, nb::type<T>());
    if (value == nullptr) ThrowWrongType(object, Hint(Flow::kGiven));
    return *static_cast<const T*>(value);
  }
  static nb::object To(const T& value) { return nb::cast(value, nb::rv_policy::copy); }
  static std::string Hint(Flow /*flow*/) {
    return FromPython<std::string>(nb::type<T>().attr("__name__"));
  }
};
template <HasFields T>
struct Convert<T> : ConvertBound<T> {};

}  // namespace cinn_ir::python
