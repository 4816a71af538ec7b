#include "walk_state.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

#include "hasher.h"

namespace cinn_ir::detail {

FuncNode WithTemporariesByName(FuncNode func, const Stems& stems, Names rule) {
  Def<Buffer>* first = func.temp_buffers.end();
  while (first != func.temp_buffers.begin() && first[-1]->type == kUnknownType &&
         !first[-1].header()->Has(Header::kOpen) && !first[-1]->shape &&
         first[-1].header()->blind_hash == func.temp_buffers.back().header()->blind_hash) {
    --first;
  }
  std::stable_sort(first, func.temp_buffers.end(), [&](const Buffer& a, const Buffer& b) {
    return stems.Hash(rule, a->name) < stems.Hash(rule, b->name);
  });
  return func;
}

struct WalkState::SharedNumbers {
  boost::unordered_flat_map<const Header*, std::uint64_t> of;
};

WalkState::WalkState(const CompareOptions& compare_options, const Stems& name_stems)
    : options(compare_options), stems(name_stems) {
  if (options.match_sharing) shared_ = std::make_unique<SharedNumbers>();
}

WalkState::~WalkState() = default;

std::optional<std::uint64_t> WalkState::FindShared(const Header* node) const {
  const auto found = shared_->of.find(node);
  return found == shared_->of.end() ? std::nullopt : std::optional(found->second);
}

std::uint64_t WalkState::NumberShared(const Header* node) {
  const auto [entry, is_new] = shared_->of.try_emplace(node, numbered_);
  if (is_new) ++numbered_;
  return entry->second;
}

std::uint64_t WalkState::Key(const Node& node) {
  const std::size_t depth = scope.depth();
  const std::uint64_t key = Hasher<Purpose::kKey>(*this, key_memo).Child(node);
  scope.PopTo(depth);
  return key;
}

bool WalkState::IsSwapped(const BinaryOp& node) {
  const std::uint64_t a = node.a.header()->blind_hash;
  const std::uint64_t b = node.b.header()->blind_hash;
  if (a != b) return a > b;
  // Only operands of one shape get here. Each is at most half of the whole, so no node of a tree
  // is hashed more than a logarithmic number of times.
  return !node.a.SameAs(node.b) && Key(node.a) > Key(node.b);
}

std::vector<KeyRank> WalkState::Order(const VarMap& map) {
  std::vector<KeyRank> ranks;
  for (const VarMap::Entry& entry : map) {
    const Scope::Entry found = scope.Find(entry.key.header());
    KeyRank rank = {KeyRank::Class::kFree, entry.key.header()->hash, ranks.size()};
    if (Scope::IsBound(found)) {
      rank = {KeyRank::Class::kBound, static_cast<std::uint64_t>(found), rank.position};
    } else if (options.map_free_variables && Scope::IsNumbered(found)) {
      rank.identity = Scope::NumberOf(found);
    } else if (options.map_free_variables) {
      rank = {KeyRank::Class::kUnpaired, Mix(Key(entry.key), Key(entry.value)), rank.position};
    }
    ranks.push_back(rank);
  }
  std::sort(ranks.begin(), ranks.end());
  return ranks;
}

}  // namespace cinn_ir::detail
