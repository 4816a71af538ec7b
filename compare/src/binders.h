// What equality and the hash must agree on about definitions.
#pragma once

#include <cinn_ir/callee.h>
#include <cinn_ir/compare_options.h>
#include <cinn_ir/detail/hash_fields.h>
#include <cinn_ir/detail/scope.h>

#include <cstdint>
#include <tuple>

#include "stems.h"

namespace cinn_ir::detail {

/// Whether a field of this type holds a Def, short of any child node.
template <class T>
constexpr bool HoldsDefinition() {
  if constexpr (kHasRole<T, DefTag>) {
    return true;
  } else if constexpr (SequenceField<T>) {
    return HoldsDefinition<typename T::value_type>();
  } else if constexpr (HasFields<T>) {
    return []<class... Field>(std::tuple<Field&...>* /*fields*/) {
      return (HoldsDefinition<Field>() || ...);
    }(static_cast<decltype(std::declval<T&>().Fields())*>(nullptr));
  } else {
    return false;
  }
}

/// Whether the definitions made inside a T end with it.
template <class T>
constexpr bool EndsScope() {
  if constexpr (NodeStruct<T>) {
    return std::is_same_v<T, Block> ||
           (HoldsDefinition<T>() && !IsDeclaration(NodeTraits<T>::kKind));
  } else {
    return false;
  }
}

/// Labels a definition by the shape of what it is in scope for, and not by its depth. A shared
/// subtree then has one hash wherever it stands, which keeps hashing linear.
class Labels {
 public:
  Labels() = default;
  template <class T>
  Labels(const Header* node, const T& fields, const Scope& scope) {
    std::uint64_t shape = node->blind_hash;
    if constexpr (requires { fields.body->stmts; }) shape = fields.body.header()->blind_hash;
    base_ = Mix(KindSeed(node->kind), shape) - scope.depth() * kStride;
  }

  std::uint64_t Next(const Scope& scope) const { return base_ + scope.depth() * kStride; }

 private:
  static constexpr std::uint64_t kStride = 0xd1b54a32d192ed03ULL;
  std::uint64_t base_ = 1;
};

/// The level of the function that a call names; 0 for an outside callee.
inline Scope::Entry CalleeLevel(Scope& scope, const Name& name) {
  Scope::Entry entry = scope.Find(name.header());
  scope.Touch(name.header());
  // An untyped variable has the slot of its name, but does not hide a function from a call.
  while (Scope::IsBound(entry) && scope.binding(entry).name != name.header())
    entry = scope.binding(entry).hidden;
  return Scope::IsBound(entry) && !IsBuiltinCallee(name) ? entry : 0;
}

/// A last nested Block is there only because it redeclares a name, so renaming sees through it.
inline const Block* TailBlock(const List<Stmt>& stmts) {
  return stmts.empty() ? nullptr : stmts.back().As<Block>();
}

/// A dump's temporaries that are only read stand in order of first use, which a swap of operands
/// changes. So under `commutative` they go by their names, as far as those count.
FuncNode WithTemporariesByName(FuncNode func, const Stems& stems, Names rule);

inline bool Commutes(const Header* node) {
  return MayCommute(node->kind) &&
         ((node->kind != Kind::kMin && node->kind != Kind::kMax) || node->type.is_integer());
}

/// The nodes whose sharing `match_sharing` looks at.
inline bool IsInnerExpr(const Header* node) { return IsExpr(node->kind) && !IsLeaf(node->kind); }

/// Whether the options ask for no more than the hashes that nodes cache.
inline bool IsPlain(const CompareOptions& options) {
  return options.names == Names::kExact && !options.map_free_variables &&
         !options.ignore_annotations && !options.ignore_constant_data && !options.commutative &&
         !options.match_sharing;
}

/// Whether the order of a walk, or of operands, matters under these options.
inline bool IsGeneral(const CompareOptions& options) {
  return options.map_free_variables || options.commutative || options.match_sharing;
}

}  // namespace cinn_ir::detail
