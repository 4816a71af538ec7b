// Users' own values inside attributes.
#pragma once

#include <cinn_ir/attr.h>
#include <cinn_ir/fields.h>

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <vector>

namespace cinn_ir {

/// The user's value, and how to compare what its fields do not show.
struct Instance {
  std::shared_ptr<const void> value;
  const std::type_info* type = nullptr;
  bool (*equal)(const void*, const void*) = nullptr;
  std::uint64_t hash = 0;

  friend bool operator==(const Instance& a, const Instance& b) {
    return *a.type == *b.type && a.equal(a.value.get(), b.value.get());
  }
};

/// One declared field of a user's struct, as IR.
struct ObjectField {
  std::string name;
  Optional<Node> value = {};
  List<Def<Node>> defines = {};
  CINN_IR_FIELDS(name, value, defines)
};

/// Rewriters leave an object as it is, since they cannot rebuild the user's value.
struct ObjectNode {
  std::string type_name;
  Instance instance;
  List<ObjectField> fields;
  CINN_IR_FIELDS(type_name, instance, fields)
};

/// A type with its own rule. Equal values must have equal hashes.
template <class T>
concept HasOwnEquality = requires(const T& value) {
  { value.IrEqual(value) } -> std::convertible_to<bool>;
  { value.IrHash() } -> std::convertible_to<std::uint64_t>;
};

template <class T>
Object MakeObject(std::shared_ptr<T> value);  // NOLINT(performance-unnecessary-value-param)

/// Wraps a user's value. It compares by its own IrEqual and IrHash if it has them, else by its
/// CINN_IR_FIELDS if it has those, else by identity. It must not change afterwards.
template <class T>
Object MakeObject(T value) {
  return MakeObject(std::make_shared<const T>(std::move(value)));
}

/// The user's value if it is a T, else null.
template <class T>
const T* GetIf(const Object& object) {
  const Instance& instance = object->instance;
  return *instance.type == typeid(T) ? static_cast<const T*>(instance.value.get()) : nullptr;
}

namespace detail {

Object MakeObjectNode(Instance instance, std::vector<ObjectField> fields);
/// A statement, a tensor or another node that is no attribute value, wrapped as one.
Attr NodeAsAttr(Node node);

template <class T>
inline constexpr bool kIsDef = false;
template <class T>
inline constexpr bool kIsDef<Def<T>> = true;
template <class T>
inline constexpr bool kIsIgnored = false;
template <class T>
inline constexpr bool kIsIgnored<Ignored<T>> = true;

template <class T>
Attr ToAttr(const T& value) {
  static_assert(!kIsDef<T>, "a Def must be a field, or an item of a list that is a field");
  if constexpr (Handle<T>) {
    return NodeAsAttr(value);
  } else if constexpr (std::is_enum_v<T>) {
    return static_cast<std::int64_t>(value);
  } else if constexpr (std::is_same_v<T, std::uint64_t>) {
    return Expr(value);
  } else if constexpr (std::is_base_of_v<Name, T>) {
    return value.str();
  } else if constexpr (std::is_same_v<T, std::string_view>) {
    return std::string(value);
  } else if constexpr (std::is_convertible_v<T, Attr>) {
    return value;
  } else if constexpr (HasFields<T> || HasOwnEquality<T>) {
    return MakeObject(value);
  } else if constexpr (requires { value.has_value(); }) {
    return value.has_value() ? AttrList{ToAttr(*value)} : AttrList{};
  } else if constexpr (requires { value.use_count(); }) {
    return value == nullptr ? Attr(AttrList{}) : Attr(MakeObject(value));
  } else if constexpr (requires { typename T::mapped_type; }) {
    using Key = std::conditional_t<Handle<typename T::key_type>, Var, std::string>;
    std::vector<MapEntry<Key>> entries;
    for (const auto& [key, item] : value) entries.push_back({key, ToAttr(item)});
    return Map<Key>(std::move(entries));
  } else {
    static_assert(
        requires {
          value[0];
          value.size();
        }, "this field has no rule: give its type CINN_IR_FIELDS, or mark it Ignored");
    AttrList items;
    for (const typename T::value_type& item : value) items.push_back(ToAttr(item));
    return items;
  }
}

template <class T>
void Reflect(std::string_view name, const T& field, std::vector<ObjectField>& out) {
  if constexpr (kIsDef<T>) {
    out.push_back({.name = std::string(name), .defines = {Node(field)}});
  } else if constexpr (requires { requires kIsDef<typename T::value_type>; }) {
    out.push_back({.name = std::string(name), .defines = {field.begin(), field.size()}});
  } else if constexpr (Handle<T>) {
    out.push_back({.name = std::string(name), .value = Node(field)});
  } else if constexpr (!kIsIgnored<T>) {
    out.push_back({.name = std::string(name), .value = Node(ToAttr(field))});
  }
}

}  // namespace detail

template <class T>
Object MakeObject(std::shared_ptr<T> value) {  // NOLINT(performance-unnecessary-value-param)
  using Plain = std::remove_const_t<T>;
  Instance instance{value, &typeid(Plain), [](const void* a, const void* b) { return a == b; }};
  std::vector<ObjectField> fields;
  if (value == nullptr) return detail::MakeObjectNode(std::move(instance), {});
  if constexpr (HasOwnEquality<Plain>) {
    instance.hash = value->IrHash();
    instance.equal = [](const void* a, const void* b) -> bool {
      return static_cast<const Plain*>(a)->IrEqual(*static_cast<const Plain*>(b));
    };
  } else if constexpr (HasFields<Plain>) {
    instance.equal = [](const void*, const void*) { return true; };
    ForEachField(std::as_const(*value), [&](std::string_view name, const auto& field) {
      detail::Reflect(name, field, fields);
    });
  }
  return detail::MakeObjectNode(std::move(instance), std::move(fields));
}

}  // namespace cinn_ir
