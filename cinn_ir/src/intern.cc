#include "intern.h"

#include <cinn_ir/expr.h>
#include <cinn_ir/name.h>

#include <atomic>
#include <boost/unordered/unordered_flat_set.hpp>
#include <memory>
#include <mutex>
#include <vector>

namespace cinn_ir::detail {
namespace {

// The first small nodes are never freed, so that copying `i` costs no atomic operation and threads
// do not contend for it. The cap keeps a process that sees ever new names flat in memory.
constexpr std::uint32_t kMostImmortals = 1 << 15;
constexpr int kShardBits = 5;

struct Probe {
  std::uint64_t hash;
  FunctionRef<bool(const Header*)> matches;
};

/// Fails on a node that is being freed.
bool TryRetain(const Header* node) {
  if (node->Has(Header::kImmortal)) return true;
  std::uint32_t refs = node->refs.load(std::memory_order_relaxed);
  while (refs != 0 &&
         !node->refs.compare_exchange_weak(refs, refs + 1, std::memory_order_relaxed)) {
  }
  return refs != 0;
}

struct NodeHash {
  using is_transparent = void;
  using is_avalanching = void;
  std::size_t operator()(const Header* node) const { return node->hash; }
  std::size_t operator()(const Probe& probe) const { return probe.hash; }
};

struct NodeMatch {
  using is_transparent = void;
  bool operator()(const Header* a, const Header* b) const { return a == b; }
  bool operator()(const Probe& probe, const Header* node) const {
    return node->hash == probe.hash && probe.matches(node) && TryRetain(node);
  }
};

struct alignas(64) Shard {
  std::mutex mutex;
  boost::unordered_flat_set<const Header*, NodeHash, NodeMatch> nodes;
};

Shard& ShardOf(std::uint64_t hash) {
  static auto* const kShards = new Shard[1 << kShardBits];
  return kShards[(hash >> 8) & ((1 << kShardBits) - 1)];
}

constinit std::atomic<std::uint32_t> slot_limit{0};

class Slots {
 public:
  static Slots& Get() {
    static auto* const kSlots = new Slots;
    return *kSlots;
  }

  void Assign(Header* node, InternedPrefix& prefix) {
    const std::lock_guard lock(mutex_);
    if (immortals_ < kMostImmortals && node->weight < 8) {
      ++immortals_;
      node->flags |= Header::kImmortal;
    }
    if (node->Has(Header::kOwnView)) {
      prefix.slot = node->Payload<TensorNode>().buffer.header()->slot();
    } else if (free_.empty()) {
      // Room is made now, because giving a slot back must not throw.
      if (free_.capacity() <= slot_limit) free_.reserve(2 * std::size_t{slot_limit} + 64);
      prefix.slot = slot_limit++;
    } else {
      prefix.slot = free_.back();
      free_.pop_back();
    }
  }

  void GiveBack(std::uint32_t slot) {
    const std::lock_guard lock(mutex_);
    free_.push_back(slot);
  }

 private:
  std::mutex mutex_;
  std::vector<std::uint32_t> free_;
  std::uint32_t immortals_ = 0;
};

}  // namespace

const Header* FindOrIntern(std::uint64_t hash, FunctionRef<bool(const Header*)> matches,
                           FunctionRef<Header*()> create) {
  Shard& shard = ShardOf(hash);
  const std::lock_guard lock(shard.mutex);
  if (const auto found = shard.nodes.find(Probe{hash, matches}); found != shard.nodes.end())
    return *found;
  Header* node = create();
  node->flags |= Header::kInterned;
  Slots::Get().Assign(node, *new (reinterpret_cast<InternedPrefix*>(node) - 1) InternedPrefix);
  shard.nodes.insert(node);
  return node;
}

void Unintern(const Header* node) noexcept {
  {
    Shard& shard = ShardOf(node->hash);
    const std::lock_guard lock(shard.mutex);
    shard.nodes.erase(node);
  }
  if (!node->Has(Header::kOwnView)) Slots::Get().GiveBack(node->slot());
  for (DerivedName* next = node->prefix().derived.load(std::memory_order_acquire);
       next != nullptr;) {
    const std::unique_ptr<DerivedName> entry(next);
    next = entry->next;
  }
}

std::uint32_t SlotLimit() { return slot_limit.load(std::memory_order_relaxed); }

}  // namespace cinn_ir::detail
