// Folds fields into a hash. The hashes cached in a node and IrHash differ only in their policy:
//
//   Child(handle), Define(handle)    the hash of a child, and of a child that is a definition
//   OwnName(name), CalleeName(name)  the hash of a name in that role
//   Bind(header)                     a name comes into scope ahead of its definition's fields
//   Entries(var_map)                 the hash of a map keyed by variables
//   annotations(), constant_data()   whether those count
#pragma once

#include <cinn_ir/detail/dispatch.h>
#include <cinn_ir/detail/mix.h>

#include <bit>
#include <cstdint>
#include <tuple>

namespace cinn_ir::detail {

inline constexpr std::uint64_t kKindSeeds[] = {
#define CINN_IR_ROW(kind, Struct, Base) Seed(#kind),
    CINN_IR_NODES(CINN_IR_ROW)
#undef CINN_IR_ROW
};

constexpr std::uint64_t KindSeed(Kind kind) { return kKindSeeds[static_cast<int>(kind)]; }

template <PlainField T>
std::uint64_t HashValue(const T& value) {
  if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<std::uint64_t>(value);
  } else if constexpr (std::is_base_of_v<Name, T>) {
    return value.hash();
  } else if constexpr (std::is_same_v<T, Type>) {
    return value.Hash();
  } else if constexpr (std::is_same_v<T, std::string>) {
    return HashBytes(value);
  } else if constexpr (std::is_same_v<T, ConstantData>) {
    return HashBytes(value.bytes);
  } else if constexpr (std::is_same_v<T, Instance>) {
    return value.hash;
  } else {
    return static_cast<std::uint64_t>(value);
  }
}

template <class Policy, class T>
[[gnu::always_inline]] inline std::uint64_t HashField(Policy& policy, std::uint64_t state,
                                                      const T& field);

template <class Policy, class Tuple, std::size_t... I>
[[gnu::always_inline]] inline std::uint64_t HashTuple(Policy& policy, std::uint64_t state,
                                                      const Tuple& fields,
                                                      std::index_sequence<I...> /*indices*/) {
  ((state = HashField(policy, state, std::get<I>(fields))), ...);
  return state;
}

template <class Policy>
std::uint64_t HashVariant(Policy& policy, std::uint64_t state, const AttrValue& value) {
  return boost::apply_visitor(
      [&](const auto& held) { return HashField(policy, Mix(state, value.which()), held); }, value);
}

template <class Policy, class T>
[[gnu::always_inline]] inline std::uint64_t HashField(Policy& policy, std::uint64_t state,
                                                      const T& field) {
  if constexpr (kHasRole<T, AnnotationTag>) {
    if (!policy.annotations()) return state;
    return HashField(policy, state, static_cast<const typename T::Plain&>(field));
  } else if constexpr (std::is_same_v<T, Def<Name>>) {
    policy.Bind(field.header());
    return Mix(state, policy.OwnName(field));
  } else if constexpr (kHasRole<T, DefTag>) {
    return Mix(state, policy.Define(field));
  } else if constexpr (kHasRole<T, OptionalTag>) {
    return Mix(state, field.defined() ? policy.Child(field) : 0);
  } else if constexpr (Handle<T>) {
    return Mix(state, policy.Child(field));
  } else if constexpr (std::is_same_v<T, Label>) {
    return Mix(state, policy.OwnName(field));
  } else if constexpr (std::is_same_v<T, Callee>) {
    return Mix(state, policy.CalleeName(field));
  } else if constexpr (std::is_same_v<T, ConstantData>) {
    return policy.constant_data() ? Mix(state, HashValue(field)) : state;
  } else if constexpr (SequenceField<T>) {
    if constexpr (kHasRole<T, GroupTag>) {
      for (const auto& item : field) policy.Bind(DefinedName(item));
    }
    state = Mix(state, field.size());
    for (const auto& item : field) state = HashField(policy, state, item);
    return state;
  } else if constexpr (kIsA<T, std::optional>) {
    return field.has_value() ? HashField(policy, Mix(state, 1), *field) : Mix(state, 0);
  } else if constexpr (std::is_same_v<T, AttrMap>) {
    return HashField(policy, state, field.entries());
  } else if constexpr (std::is_same_v<T, VarMap>) {
    return Mix(state, policy.Entries(field));
  } else if constexpr (std::is_same_v<T, AttrValue>) {
    return HashVariant(policy, state, field);
  } else if constexpr (HasFields<T>) {
    return HashTuple(policy, state, field.Fields(), std::make_index_sequence<kFieldCount<T>>());
  } else {
    static_assert(PlainField<T>, "no hash rule for this field");
    return Mix(state, HashValue(field));
  }
}

/// The hash of one entry. A map adds these up, so that their order does not count.
template <class Policy>
std::uint64_t HashEntry(Policy& policy, const VarMap::Entry& entry) {
  return HashField(policy, Seed("entry"), entry);
}

/// The policy for a Header's `hash`, or else for its `blind_hash`.
template <bool kExact>
struct CachedHashes {
  static std::uint64_t Child(const Node& node) {
    return kExact ? node.header()->hash : node.header()->blind_hash;
  }
  static std::uint64_t Define(const Node& node) { return Child(node); }
  static std::uint64_t OwnName(const Name& name) { return kExact ? name.hash() : 0; }
  static std::uint64_t CalleeName(const Name& name) { return OwnName(name); }
  static void Bind(const Header* /*name*/) {}
  static bool annotations() { return kExact; }
  static bool constant_data() { return kExact; }
  std::uint64_t Entries(const VarMap& map) {
    std::uint64_t sum = 0;
    for (const VarMap::Entry& entry : map) sum += HashEntry(*this, entry);
    return sum;
  }
};

}  // namespace cinn_ir::detail
