// The hash under options. It mirrors Comparer: whatever that pairs, this gives one label.
#pragma once

#include <cinn_ir/detail/chain.h>
#include <cinn_ir/detail/hash_fields.h>
#include <cinn_ir/detail/scope_memo.h>
#include <cinn_ir/stack.h>

#include <cstdint>
#include <utility>

#include "binders.h"
#include "walk_state.h"

namespace cinn_ir::detail {

enum class Purpose : std::uint8_t {
  kRenamed,  ///< IrHash, for options under which order does not matter. The fast one.
  kGeneral,  ///< IrHash, for any options.
  kKey,      ///< WalkState::Key.
};

/// A policy for HashField.
template <Purpose kPurpose>
class Hasher {
 public:
  Hasher(WalkState& state, ScopeMemo& memo)
      : state_(state),
        scope_(state.scope),
        options_(state.options),
        memo_(memo),
        name_rule_(options_.names) {}

  std::uint64_t Root(const Node& node) {
    const std::uint64_t hash = Child(node);
    return Mix(hash, order_trace_);
  }

  template <class H>
  [[gnu::always_inline]] std::uint64_t Child(const H& child) {
    const Header* node = child.header();
    if constexpr (std::is_base_of_v<Tensor, H>) {
      return Use(node);
    } else if constexpr (!std::is_base_of_v<Stmt, H>) {
      if (node->kind == Kind::kVar) return Use(node);
      if (node->kind >= Kind::kIntImm && node->kind <= Kind::kStringImm) return node->hash;
    }
    return Inner(node);
  }

  std::uint64_t Define(const Node& entity) {
    const std::uint64_t hash = OwnFields(entity.header(), options_.names);
    Bind(entity.header());
    return hash;
  }
  void Bind(const Header* name) { scope_.Bind(name, labels_.Next(scope_)); }
  std::uint64_t OwnName(const Name& name) {
    return state_.stems.Hash(std::exchange(name_rule_, options_.names), name);
  }
  std::uint64_t CalleeName(const Name& name) {
    const Scope::Entry level = CalleeLevel(scope_, name);
    return level != 0 ? scope_.binding(level).label : name.hash();
  }
  bool annotations() const { return !options_.ignore_annotations; }
  bool constant_data() const { return !options_.ignore_constant_data; }

  std::uint64_t Entries(const VarMap& map) {
    std::uint64_t sum = 0;
    if constexpr (kPurpose == Purpose::kGeneral) {
      for (const KeyRank& rank : state_.Order(map)) {
        const std::uint64_t numbered = state_.numbered();
        sum += Traced(numbered, HashEntry(*this, map.entries()[rank.position]));
      }
    } else {
      for (const VarMap::Entry& entry : map) sum += HashEntry(*this, entry);
    }
    return sum;
  }

 private:
  [[gnu::always_inline]] std::uint64_t Use(const Header* entity) {
    const Scope::Entry entry = scope_.Find(entity);
    if (Scope::IsBound(entry)) [[likely]] {
      return scope_.binding(entry).label;
    }
    return FreeUse(entity, entry);
  }

  [[gnu::noinline]] std::uint64_t FreeUse(const Header* entity, Scope::Entry entry) {
    if (entity->Has(Header::kOwnView))
      return FreeUse(entity->Payload<TensorNode>().buffer.header(), entry);
    std::uint64_t number = 0;
    if (Scope::IsNumbered(entry) && options_.map_free_variables) {
      number = Scope::NumberOf(entry) + 1;
    } else if (kPurpose == Purpose::kGeneral && options_.map_free_variables) {
      number = state_.NumberFree(entity) + 1;
    } else {
      scope_.Touch(entity);
    }
    return Mix(WithStack([&] { return OwnFields(entity, FreeNameRule(options_)); }), number);
  }

  std::uint64_t OwnFields(const Header* entity, Names rule) {
    if (entity->kind == Kind::kVar)
      return Mix(entity->blind_hash, state_.stems.Hash(rule, entity->Payload<VarNode>().name));
    if (entity->kind == Kind::kBuffer && entity->weight == 1 && !entity->Has(Header::kOpen)) {
      // Its shape is all literals, so the cached hash lacks only the name.
      return Mix(entity->blind_hash, state_.stems.Hash(rule, entity->Payload<BufferNode>().name));
    }
    name_rule_ = rule;
    if (entity->kind == Kind::kBuffer) return Fields(entity, entity->Payload<BufferNode>());
    return Fields(entity, entity->Payload<TensorNode>());
  }

  [[gnu::noinline]] std::uint64_t Inner(const Header* node) {
    if (node->heavy()) [[unlikely]] {
      return Heavy(node, node->shared());
    }
    return Visit(node);
  }

  [[gnu::noinline]] std::uint64_t Heavy(const Header* node, bool shared) {
    const auto visit = [&] { return IsChain(node) ? Chain(node) : VisitOutOfLine(node); };
    if (!shared || IsDeclaration(node->kind) || IsEntity(node->kind)) return WithStack(visit);
    const ScopeMemo::Ticket ticket =
        memo_.Find({node, nullptr, kPurpose == Purpose::kKey ? state_.numbered() : 0}, scope_);
    if (ticket.found) return ticket.value;
    const std::uint64_t hash = WithStack(visit);
    memo_.Store(ticket, scope_, hash);
    return hash;
  }

  bool IsChain(const Header* node) const {
    return IsBinary(node->kind) && IsLink(node->Payload<BinaryOp>().a) &&
           (kPurpose == Purpose::kRenamed || (!options_.commutative && !options_.match_sharing));
  }

  std::uint64_t Chain(const Header* node) {
    const auto extend = [&](std::uint64_t left, const Header* link) {
      return Mix(Mix(KindSeed(link->kind), left), Child(link->Payload<BinaryOp>().b));
    };
    return extend(
        FoldChain(
            node->Payload<BinaryOp>().a, [&](const Expr& operand) { return Child(operand); },
            [&](std::uint64_t left, const Expr& link) { return extend(left, link.header()); }),
        node);
  }

  [[gnu::noinline]] std::uint64_t VisitOutOfLine(const Header* node) { return Visit(node); }

  [[gnu::always_inline]] std::uint64_t Visit(const Header* node) {
    std::uint64_t sharing = 0;
    if (kPurpose != Purpose::kRenamed && options_.match_sharing && IsInnerExpr(node)) {
      sharing = kPurpose == Purpose::kKey ? state_.FindShared(node).value_or(-1)
                                          : state_.NumberShared(node);
    }
    const std::uint64_t hash =
        Dispatch(node, [&]<class T> [[gnu::always_inline]] (const T& fields) {
          if constexpr (std::is_same_v<T, BinaryOp>) {
            if (kPurpose != Purpose::kRenamed && options_.commutative && Commutes(node))
              return Unordered(node, fields);
            return HashField(*this, KindSeed(node->kind), fields);
          } else if constexpr (IsEntity(NodeTraits<T>::kKind)) {
            return Mix(KindSeed(node->kind), Use(node));
          } else {
            return Fields(node, fields);
          }
        });
    return kPurpose != Purpose::kRenamed && options_.match_sharing ? Mix(hash, sharing) : hash;
  }

  template <class T>
  [[gnu::noinline]] std::uint64_t Fields(const Header* node, const T& fields) {
    constexpr std::uint64_t kSeed = KindSeed(NodeTraits<T>::kKind);
    if constexpr (EndsScope<T>()) {
      const std::size_t depth = scope_.depth();
      const Labels outer = std::exchange(labels_, Labels(node, fields, scope_));
      std::uint64_t hash = 0;
      if constexpr (std::is_same_v<T, Block>) {
        hash = Statements(kSeed, fields);
      } else if constexpr (kPurpose == Purpose::kGeneral && std::is_same_v<T, FuncNode>) {
        hash = HashField(*this, kSeed,
                         options_.commutative
                             ? WithTemporariesByName(fields, state_.stems, options_.names)
                             : fields);
      } else {
        hash = HashField(*this, kSeed, fields);
      }
      labels_ = outer;
      scope_.PopTo(depth);
      return hash;
    } else {
      return HashField(*this, kSeed, fields);
    }
  }

  [[gnu::always_inline]] std::uint64_t Statements(std::uint64_t hash, const Block& outermost) {
    for (const Block* block = &outermost; block != nullptr;) {
      const Block* tail = options_.names != Names::kExact ? TailBlock(block->stmts) : nullptr;
      const Stmt* const end = block->stmts.end() - (tail != nullptr ? 1 : 0);
      for (const Stmt* stmt = block->stmts.begin(); stmt != end; ++stmt) {
        // A tail is not remembered as a whole, so its statements must be.
        const bool in_tail = block != &outermost && stmt->header()->heavy();
        hash = Mix(hash, in_tail ? Heavy(stmt->header(), true) : Child(*stmt));
      }
      block = tail;
    }
    return hash;
  }

  [[gnu::noinline]] std::uint64_t Unordered(const Header* node, const BinaryOp& fields) {
    const bool numbers =
        kPurpose == Purpose::kGeneral && (options_.map_free_variables || options_.match_sharing);
    const bool swapped = numbers && state_.IsSwapped(fields);
    const std::uint64_t numbered = state_.numbered();
    const std::uint64_t first = Child(swapped ? fields.b : fields.a);
    const std::uint64_t second = Child(swapped ? fields.a : fields.b);
    return MixUnordered(KindSeed(node->kind), Traced(numbered, first), second);
  }

  /// A node's hash ignores the order of its unordered parts, so that it is the same at each visit.
  /// Where that order decided the numbering it does count, and goes into the trace.
  std::uint64_t Traced(std::uint64_t numbered_before, std::uint64_t hash) {
    if (state_.numbered() != numbered_before) order_trace_ = Mix(order_trace_, hash);
    return hash;
  }

  WalkState& state_;
  Scope& scope_;
  const CompareOptions& options_;
  ScopeMemo& memo_;
  Labels labels_;
  Names name_rule_;  // For the next own name, which is an entity's first field.
  std::uint64_t order_trace_ = 0;
};

}  // namespace cinn_ir::detail
