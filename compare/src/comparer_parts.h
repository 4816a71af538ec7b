// Comparer's rules for the parts that do not go field by field in written order.
#pragma once

#include "comparer.h"

namespace cinn_ir::detail {

/// Whether `a.a` goes with `b.b`, for two operators that commute.
bool AreCrossed(Pairing& state, const BinaryOp& a, const BinaryOp& b);

/// The entries of a map in canonical order, where no name is bound or paired.
std::vector<KeyRank> OrderOfFreeKeys(const VarMap& map);

template <class Self, Mode kMode>
bool Comparer<Self, kMode>::Operands(const Header* node, const BinaryOp& a, const BinaryOp& b) {
  if (!state_.options.commutative || !Commutes(node)) return Fields(a, b);
  // The order of the walk matters only where it numbers names or nodes.
  const bool swapped = (state_.options.map_free_variables || state_.options.match_sharing) &&
                       state_.lhs.IsSwapped(a);
  const bool crossed = AreCrossed(state_, a, b);
  const auto operand = [&](bool second) {
    const bool other = second != crossed;
    return self().At(Step::Field(second ? "b" : "a"), Step::Field(other ? "b" : "a"),
                     [&] { return Child(second ? a.b : a.a, other ? b.b : b.a); });
  };
  return operand(swapped) && operand(!swapped);
}

template <class Self, Mode kMode>
bool Comparer<Self, kMode>::SharedAlike(const Header* a, const Header* b) {
  const std::optional<std::uint64_t> lhs = state_.lhs.FindShared(a);
  if (lhs != state_.rhs.FindShared(b)) return false;
  if (!lhs) {
    self().Remembering(a, b);
    state_.lhs.NumberShared(a);
    state_.rhs.NumberShared(b);
  }
  return true;
}

/// Compares from `a[i]` and `b[j]` on, as if each last nested Block were spliced in.
template <class Self, Mode kMode>
bool Comparer<Self, kMode>::Spliced(const List<Stmt>& a, std::size_t i, const List<Stmt>& b,
                                    std::size_t j) {
  for (;; ++i, ++j) {
    const Block* lhs = i + 1 == a.size() ? TailBlock(a) : nullptr;
    const Block* rhs = j + 1 == b.size() ? TailBlock(b) : nullptr;
    if (lhs != nullptr || rhs != nullptr) {
      const auto step = [](const Block* tail, Step taken) {
        return tail != nullptr ? taken : Step();
      };
      return self().At(step(lhs, Step::Index(i)), step(rhs, Step::Index(j)), [&] {
        return self().At(step(lhs, Step::Field("stmts")), step(rhs, Step::Field("stmts")), [&] {
          return WithStack([&] {
            return Spliced(lhs != nullptr ? lhs->stmts : a, lhs != nullptr ? 0 : i,
                           rhs != nullptr ? rhs->stmts : b, rhs != nullptr ? 0 : j);
          });
        });
      });
    }
    if (i == a.size() || j == b.size())
      return (i == a.size() && j == b.size()) || Unmatched(a, i, b, j, i < a.size());
    // A tail is not remembered as a whole, so its statements must be.
    const Header* x = a[i].header();
    const Header* y = b[j].header();
    const auto compare = [&] {
      return x->heavy() && x->kind == y->kind ? Heavy(x, y, true) : Child(a[i], b[j]);
    };
    if (!self().At(Step::Index(i), Step::Index(j), compare)) return false;
  }
}

template <class Self, Mode kMode>
bool Comparer<Self, kMode>::Variants(const AttrValue& a, const AttrValue& b) {
  if (a.which() != b.which()) {
    return self().Fail([&] {
      const auto show = [](const AttrValue& value) {
        return Show(Make(AttrNode{value})) + " (" + std::string(Describe(value)) + ')';
      };
      return Cause{Cause::Kind::kValue, show(a), show(b)};
    });
  }
  return boost::apply_visitor(
      [&]<class T>(const T& held) { return OutOfLine(held, boost::get<T>(b)); }, a);
}

template <class Self, Mode kMode>
bool Comparer<Self, kMode>::Objects(const ObjectNode& a, const ObjectNode& b) {
  if (a.type_name != b.type_name || a.fields.size() != b.fields.size())
    return self().Fail([] { return Cause{}; });
  if (!FieldAt<1>(a, b)) return false;
  for (std::size_t i = 0; i < a.fields.size(); ++i) {
    const ObjectField& lhs = a.fields[i];
    const ObjectField& rhs = b.fields[i];
    const auto compare = [&] {
      return Field(lhs.name, rhs.name) && Field(lhs.value, rhs.value) &&
             Field(lhs.defines, rhs.defines);
    };
    if (!self().At(Step::Field(lhs.name), Step::Field(rhs.name), compare)) return false;
  }
  return true;
}

/// Merges the entries of two maps, each in its canonical order.
template <class Self, Mode kMode>
template <class Key>
bool Comparer<Self, kMode>::Entries(const Map<Key>& a, const Map<Key>& b) {
  constexpr bool kByVar = std::is_same_v<Key, Var>;
  std::vector<KeyRank> lhs;
  std::vector<KeyRank> rhs;
  if constexpr (kByVar && kMode == Mode::kPlain) {
    lhs = OrderOfFreeKeys(a);
    rhs = OrderOfFreeKeys(b);
  } else if constexpr (kByVar) {
    lhs = state_.lhs.Order(a);
    rhs = state_.rhs.Order(b);
  }
  const auto order = [&](std::size_t i, std::size_t j) -> std::strong_ordering {
    if (i == a.size() || j == b.size()) return (i == a.size()) <=> (j == b.size());
    if constexpr (kByVar) {
      const auto rank = [](const KeyRank& key) {
        return std::pair(key.key_class,
                         key.key_class == KeyRank::Class::kUnpaired ? 0 : key.identity);
      };
      return rank(lhs[i]) <=> rank(rhs[j]);
    } else {
      return a.entries()[i].key.compare(b.entries()[j].key) <=> 0;
    }
  };
  const auto at = [](const Map<Key>& map, const std::vector<KeyRank>& ranks, std::size_t i) {
    const std::size_t position = kByVar ? ranks[i].position : i;
    return std::pair(&map.entries()[position], Step::Key(map.entries()[position].key, position));
  };
  for (std::size_t i = 0, j = 0; i < a.size() || j < b.size();) {
    const std::strong_ordering first = order(i, j);
    bool equal = false;
    if (first == std::strong_ordering::equal) {
      const auto x = at(a, lhs, i++);
      const auto y = at(b, rhs, j++);
      equal = self().At(x.second, y.second, [&] {
        return Field(x.first->key, y.first->key) && Child(x.first->value, y.first->value);
      });
    } else if (first == std::strong_ordering::less) {
      const auto [entry, step] = at(a, lhs, i++);
      equal = Missing(step, step.AsMissingKey(), *entry);
    } else {
      const auto [entry, step] = at(b, rhs, j++);
      equal = Missing(step.AsMissingKey(), step, *entry);
    }
    if (!equal) return false;
  }
  return true;
}

}  // namespace cinn_ir::detail
