// The parts of Comparer that are the same in every mode.
#include "comparer.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

namespace cinn_ir::detail {

void Pairing::Describe(const Header* a, const Header* b, ScopeMemo::Context& context) {
  // Levels are renumbered by first use, since only which names share one matters.
  boost::unordered_flat_map<Scope::Entry, std::uint64_t> numbers;
  const auto list = [&](const Header* node, const Scope& scope) {
    for (const Header* name : memo.free_names().Of(node)) {
      const Scope::Entry entry = scope.Find(name);
      context.push_back(
          Scope::IsBound(entry) ? numbers.try_emplace(entry, numbers.size() + 1).first->second : 0);
    }
  };
  list(a, lhs.scope);
  list(b, rhs.scope);
}

std::string Pairing::Partner(Scope::Entry entry, bool of_lhs) const {
  const Header* partner = nullptr;
  if (Scope::IsBound(entry)) {
    partner = (of_lhs ? rhs : lhs).scope.binding(entry).name;
  } else if (options.map_free_variables && Scope::IsNumbered(entry)) {
    const auto& pair = free_pairs[Scope::NumberOf(entry)];
    partner = of_lhs ? pair.second : pair.first;
  }
  if (partner != nullptr && partner->kind == Kind::kStringImm)
    return Excerpt(partner->Payload<StringImm>().value);
  if (partner == nullptr || !IsEntity(partner->kind)) return "";
  const bool is_hidden = Scope::IsBound(entry) && (of_lhs ? rhs : lhs).scope.Find(partner) != entry;
  return (is_hidden ? "an outer " : "") + Show(NameOf(Node::Share(partner)));
}

bool AreCrossed(Pairing& state, const BinaryOp& a, const BinaryOp& b) {
  const auto score = [](const Expr& x, const Expr& y) {
    return x.header()->blind_hash == y.header()->blind_hash ? 3 : x.kind() == y.kind() ? 1 : 0;
  };
  constexpr int kBothAlike = 6;
  const int straight = score(a.a, b.a) + score(a.b, b.b);
  const int crossed = score(a.a, b.b) + score(a.b, b.a);
  // Operands of unlike shape are unequal in any order, short of a subclass's rule. The likelier
  // pairing then serves that rule, and the report.
  if (straight != kBothAlike || crossed != kBothAlike) return crossed > straight;
  if (a.a.SameAs(a.b) || b.a.SameAs(b.b)) return false;
  const std::uint64_t left[] = {state.lhs.Key(a.a), state.lhs.Key(a.b)};
  const std::uint64_t right[] = {state.rhs.Key(b.a), state.rhs.Key(b.b)};
  // If the two sides have the same keys, this puts both in canonical order.
  return left[0] != right[0] && left[1] != right[1] && (left[0] == right[1] || left[1] == right[0]);
}

std::vector<KeyRank> OrderOfFreeKeys(const VarMap& map) {
  std::vector<KeyRank> ranks;
  for (const VarMap::Entry& entry : map)
    ranks.push_back({KeyRank::Class::kFree, entry.key.header()->hash, ranks.size()});
  std::sort(ranks.begin(), ranks.end());
  return ranks;
}

}  // namespace cinn_ir::detail
