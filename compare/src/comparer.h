// The one comparer. It derives the rule for each node from its fields' types; comparer_names.h has
// the rules for definitions and uses. Its modes are the same code with unneeded work compiled out.
//
// `Self` is the derived class, which says what happens at a step and at a mismatch:
//   At(lhs_step, rhs_step, compare)  runs `compare` one step down
//   Fail(make_cause)                 notes a mismatch, and returns whether to go on
// It may also hide Nodes, Visit and Sequence.
#pragma once

#include <cinn_ir/detail/dispatch.h>
#include <cinn_ir/detail/scope_memo.h>
#include <cinn_ir/stack.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>
#include <optional>
#include <utility>

#include "binders.h"
#include "cause.h"
#include "step.h"
#include "walk_state.h"

namespace cinn_ir::detail {

enum class Mode : std::uint8_t {
  kPlain,    ///< The default options. It needs no scopes.
  kRenamed,  ///< Any options under which order does not matter.
  kGeneral,  ///< Any options, with no short cut by pointer.
};

/// What the modes with scopes keep.
struct Pairing {
  explicit Pairing(const CompareOptions& compare_options)
      : options(compare_options),
        stems(options),
        lhs(options, stems),
        rhs(options, stems),
        name_rule(options.names) {}

  /// Lists which of the free names of `a` and `b` are bound, and which to one another.
  void Describe(const Header* a, const Header* b, ScopeMemo::Context& context);
  /// The name that the entry of a name on one side pairs with on the other.
  std::string Partner(Scope::Entry entry, bool of_lhs) const;

  const CompareOptions& options;
  Stems stems;
  WalkState lhs;
  WalkState rhs;
  ScopeMemo memo;
  Labels labels;
  Names name_rule;  // For the next own name, which is an entity's first field.
  std::vector<std::pair<const Header*, const Header*>> free_pairs;
};

struct NoPairing {
  explicit NoPairing(const CompareOptions& /*options*/) {}
  boost::unordered_flat_set<std::pair<const Header*, const Header*>> equal;
};

template <class Self, Mode kMode>
class Comparer {
 public:
  explicit Comparer(const CompareOptions& options) : state_(options) {}

  template <class H>
  [[gnu::always_inline]] bool Child(const H& lhs, const H& rhs) {
    const Header* a = lhs.header();
    const Header* b = rhs.header();
    if constexpr (kMode == Mode::kPlain) {
      if (a == b) return true;
      if constexpr (std::is_base_of_v<Tensor, H> || std::is_base_of_v<Var, H>)
        return self().Nodes(a, b);
    } else if constexpr (kMode == Mode::kRenamed && std::is_base_of_v<Tensor, H>) {
      return Use(a, b);
    } else if constexpr (kMode == Mode::kRenamed && !std::is_base_of_v<Stmt, H>) {
      if (a->kind == Kind::kVar && b->kind == Kind::kVar) return Use(a, b);
      if (a == b && !a->Has(Header::kHasNames)) return true;
    }
    if constexpr (kMode != Mode::kGeneral && std::is_same_v<H, Body>) {
      return a->heavy() ? Heavy(a, b, a->shared() || b->shared())
                        : Structs(a, a->Payload<Block>(), b->Payload<Block>());
    } else if constexpr (kMode != Mode::kGeneral) {
      // The commonest kinds get branches, which a processor predicts far better than the table.
      if (a->kind == b->kind && !a->heavy()) [[likely]] {
        if constexpr (std::is_base_of_v<Expr, H>) {
          if (IsBinary(a->kind)) return VisitAs<BinaryOp>(*this, a, b);
          if (a->kind == Kind::kLoad) return VisitAs<Load>(*this, a, b);
        } else if constexpr (std::is_base_of_v<Stmt, H>) {
          if (a->kind == Kind::kStore) return VisitAs<Store>(*this, a, b);
          if (a->kind == Kind::kFor) return VisitAs<For>(*this, a, b);
        }
        return Visit(a, b);
      }
    }
    return self().Nodes(a, b);
  }

  [[gnu::noinline]] bool Nodes(const Header* a, const Header* b) {
    if (a->kind != b->kind) [[unlikely]] {
      return self().Fail([] { return Cause{}; });
    }
    if constexpr (kMode == Mode::kGeneral) {
      if (state_.options.match_sharing && IsInnerExpr(a) && !SharedAlike(a, b))
        return self().Fail([] { return Cause{Cause::Kind::kSharing}; });
    }
    if (a->heavy()) [[unlikely]] {
      return Heavy(a, b, a->shared() || b->shared());
    }
    return self().Visit(a, b);
  }

  /// The second half of the double dispatch: both nodes are of one kind.
  [[gnu::always_inline]] bool Visit(const Header* a, const Header* b) {
    using Rule = bool (*)(Comparer&, const Header*, const Header*);
    static constexpr Rule kRules[] = {
#define CINN_IR_ROW(kind, Struct, Base) VisitAs<FieldsOf<Struct>>,
        CINN_IR_NODES(CINN_IR_ROW)
#undef CINN_IR_ROW
    };
    return kRules[static_cast<int>(a->kind)](*this, a, b);
  }

  template <class T>
  [[gnu::noinline]] static bool VisitAs(Comparer& comparer, const Header* a, const Header* b) {
    if constexpr (std::is_same_v<T, BinaryOp> && kMode == Mode::kGeneral) {
      return comparer.Operands(a, a->Payload<T>(), b->Payload<T>());
    } else if constexpr (kMode != Mode::kPlain &&
                         (std::is_same_v<T, VarNode> || std::is_same_v<T, TensorNode> ||
                          std::is_same_v<T, BufferNode>)) {
      return comparer.Use(a, b);
    } else {
      return comparer.Structs(a, a->Payload<T>(), b->Payload<T>());
    }
  }

  /// The fields of two nodes, in a scope of their own if they define anything.
  template <class T>
  [[gnu::always_inline]] bool Structs([[maybe_unused]] const Header* node, const T& a, const T& b) {
    if constexpr (kMode != Mode::kPlain && EndsScope<T>()) {
      const std::size_t depth = state_.lhs.scope.depth();
      const Labels outer = state_.labels;
      if constexpr (kMode == Mode::kGeneral) state_.labels = Labels(node, a, state_.lhs.scope);
      const bool equal = ScopedFields(a, b);
      if constexpr (kMode == Mode::kGeneral) state_.labels = outer;
      PopTo(depth);
      return equal;
    } else {
      return Fields(a, b);
    }
  }

  bool Operands(const Header* node, const BinaryOp& a, const BinaryOp& b);

  template <class T>
  [[gnu::always_inline]] bool Sequence(const T& a, const T& b) {
    const std::size_t common = std::min(a.size(), b.size());
    const auto* lhs = std::to_address(a.begin());
    const auto* rhs = std::to_address(b.begin());
    if constexpr (kHasRole<T, GroupTag> && kMode != Mode::kPlain) {
      for (std::size_t i = 0; i < common; ++i) Bind(DefinedName(lhs[i]), DefinedName(rhs[i]));
    }
    for (std::size_t i = 0; i < common; ++i) {
      if (!Item(lhs[i], i, rhs[i], i)) return false;
    }
    return a.size() == b.size() || Unmatched(a, common, b, common, a.size() > common);
  }

  template <class T>
  [[gnu::always_inline]] bool Field(const T& a, const T& b) {
    if constexpr (kHasRole<T, AnnotationTag>) {
      if constexpr (kMode != Mode::kPlain) {
        if (state_.options.ignore_annotations) return true;
      }
      return (a.empty() && b.empty()) || OutOfLine<typename T::Plain>(a, b);
    } else if constexpr (kMode != Mode::kPlain &&
                         (kHasRole<T, DefTag> || std::is_same_v<T, Label> ||
                          std::is_same_v<T, Callee>)) {
      return Named(a, b);
    } else if constexpr (kHasRole<T, OptionalTag>) {
      return a.defined() && b.defined() ? Child(a, b) : a.defined() == b.defined() || Differ(a, b);
    } else if constexpr (Handle<T>) {
      return Child(a, b);
    } else if constexpr (SequenceField<T>) {
      return self().Sequence(a, b);
    } else if constexpr (kIsA<T, std::optional>) {
      return a.has_value() && b.has_value() ? Field(*a, *b)
                                            : a.has_value() == b.has_value() || Differ(a, b);
    } else if constexpr (kIsA<T, Map>) {
      return Entries(a, b);
    } else if constexpr (std::is_same_v<T, AttrValue>) {
      return Variants(a, b);
    } else if constexpr (HasFields<T>) {
      return Fields(a, b);
    } else {
      static_assert(PlainField<T>, "no comparison rule for this field");
      return SameValue(a, b) || Differ(a, b);
    }
  }

  // In comparer_names.h.
  [[gnu::always_inline]] inline bool Use(const Header* a, const Header* b);
  bool Define(const Header* a, const Header* b);
  /// The fields of two entities of one kind, whose names must match under `rule`.
  bool OwnFields(const Header* a, const Header* b, Names rule);
  bool Defined(const Header* a, const Header* b) { return OwnFields(a, b, state_.options.names); }
  bool Unpaired(const Header* a, const Header* b);

 protected:
  Self& self() { return static_cast<Self&>(*this); }

  [[gnu::always_inline]] void Bind(const Header* a, const Header* b) {
    const std::uint64_t label = kMode == Mode::kGeneral ? state_.labels.Next(state_.lhs.scope) : 0;
    state_.lhs.scope.Bind(a, label);
    state_.rhs.scope.Bind(b, label);
  }
  [[gnu::always_inline]] void PopTo(std::size_t depth) {
    if (state_.lhs.scope.depth() == depth) return;
    state_.lhs.scope.PopTo(depth);
    state_.rhs.scope.PopTo(depth);
  }

  template <class T>
  [[gnu::always_inline]] bool Item(const T& a, std::size_t i, const T& b, std::size_t j) {
    return self().At(Step::Index(i), Step::Index(j),
                     [&] [[gnu::always_inline]] () { return Field(a, b); });
  }

  /// Reports `a[i]` or `b[j]`, which the other list lacks.
  template <class T>
  [[gnu::cold, gnu::noinline]] bool Unmatched(const T& a, std::size_t i, const T& b, std::size_t j,
                                              bool on_left) {
    return on_left ? Missing(Step::Index(i), Step::MissingIndex(j), a[i])
                   : Missing(Step::MissingIndex(i), Step::Index(j), b[j]);
  }

  /// Called before a result is remembered by the nodes' addresses.
  void Remembering(const Header* /*a*/, const Header* /*b*/) {}

  std::conditional_t<kMode == Mode::kPlain, NoPairing, Pairing> state_;

 private:
  template <class T>
  [[gnu::always_inline]] bool Fields(const T& a, const T& b) {
    if constexpr (std::is_same_v<T, AttrNode>) {
      return Field(a.value, b.value);
    } else if constexpr (std::is_same_v<T, ObjectNode>) {
      return Objects(a, b);
    } else {
      if constexpr (std::is_same_v<T, Block> && kMode != Mode::kPlain && Self::kSplicesTails) {
        if ((TailBlock(a.stmts) != nullptr || TailBlock(b.stmts) != nullptr) &&
            state_.options.names != Names::kExact) [[unlikely]] {
          return self().At(Step::Field("stmts"), Step::Field("stmts"),
                           [&] { return Spliced(a.stmts, 0, b.stmts, 0); });
        }
      }
      return EachField(a, b, std::make_index_sequence<kFieldCount<T>>());
    }
  }

  template <class T>
  [[gnu::always_inline]] bool ScopedFields(const T& a, const T& b) {
    if constexpr (kMode == Mode::kGeneral && std::is_same_v<T, FuncNode>) {
      const auto sorted = [&](const FuncNode& func) {
        return WithTemporariesByName(func, state_.stems, state_.options.names);
      };
      if (state_.options.commutative) return OutOfLine(sorted(a), sorted(b));
    }
    return Fields(a, b);
  }

  template <class T, std::size_t... I>
  [[gnu::always_inline]] bool EachField(const T& a, const T& b,
                                        std::index_sequence<I...> /*indices*/) {
    return (FieldAt<I>(a, b) && ...);
  }

  template <std::size_t I, class T>
  [[gnu::always_inline]] bool FieldAt(const T& a, const T& b) {
    static constexpr Step kStep = Step::Field(FieldName<T>(I));
    return self().At(kStep, kStep, [&] [[gnu::always_inline]] () {
      const auto& lhs = std::get<I>(a.Fields());
      const auto& rhs = std::get<I>(b.Fields());
      if constexpr (std::is_same_v<decltype(lhs), const ConstantData&>) {
        if constexpr (kMode != Mode::kPlain) {
          if (state_.options.ignore_constant_data) return true;
        }
        return lhs == rhs || self().Fail([&] { return DataCause(a, b); });
      } else {
        return Field(lhs, rhs);
      }
    });
  }

  template <class T>
  [[gnu::noinline]] bool OutOfLine(const T& a, const T& b) {
    return Field(a, b);
  }

  template <class T>
  [[gnu::cold]] bool Differ(const T& a, const T& b) {
    return self().Fail([&] { return Cause{Cause::Kind::kValue, Show(a), Show(b)}; });
  }

  template <class T>
  bool Missing(const Step& lhs, const Step& rhs, const T& item) {
    const bool on_left = lhs.kind == PathStep::Kind::kIndex || lhs.kind == PathStep::Kind::kKey;
    return self().At(lhs, rhs, [&] {
      return self().Fail([&] {
        return Cause{Cause::Kind::kMissing, on_left ? Show(item) : "", on_left ? "" : Show(item)};
      });
    });
  }

  [[gnu::noinline]] bool VisitOutOfLine(const Header* a, const Header* b) {
    return self().Visit(a, b);
  }

  [[gnu::noinline]] bool Heavy(const Header* a, const Header* b, bool shared) {
    if (shared && !IsDeclaration(a->kind) && !IsEntity(a->kind)) return Remembered(a, b);
    return WithStack([&] { return VisitOutOfLine(a, b); });
  }

  [[gnu::noinline]] bool Remembered(const Header* a, const Header* b) {
    if constexpr (kMode == Mode::kPlain) {
      // A mismatch ends the walk, so a pair that comes up again was equal.
      return !state_.equal.emplace(a, b).second || Heavy(a, b, false);
    } else {
      const ScopeMemo::Ticket ticket =
          state_.memo.Find({a, b}, state_.lhs.scope, &state_.rhs.scope,
                           [&](ScopeMemo::Context& context) { state_.Describe(a, b, context); });
      if (ticket.found) return true;
      self().Remembering(a, b);
      if (!Heavy(a, b, false)) return false;
      state_.memo.Store(ticket, state_.lhs.scope, 0);
      return true;
    }
  }

  // In comparer_parts.h.
  bool Spliced(const List<Stmt>& a, std::size_t i, const List<Stmt>& b, std::size_t j);
  bool Variants(const AttrValue& a, const AttrValue& b);
  bool Objects(const ObjectNode& a, const ObjectNode& b);
  template <class Key>
  bool Entries(const Map<Key>& a, const Map<Key>& b);
  bool SharedAlike(const Header* a, const Header* b);

  // In comparer_names.h.
  bool Named(const Label& a, const Label& b);
  bool Named(const Def<Name>& a, const Def<Name>& b);
  bool Named(const Callee& a, const Callee& b);
  template <Handle H>
  [[gnu::always_inline]] inline bool Named(const Def<H>& a, const Def<H>& b);
  bool FreeUse(const Header* a, const Header* b);
};

}  // namespace cinn_ir::detail

#include "comparer_names.h"
#include "comparer_parts.h"
