#include <cinn_ir/detail/mix.h>
#include <cinn_ir/detail/scope_memo.h>

#include <boost/unordered/unordered_flat_map.hpp>
#include <optional>

namespace cinn_ir::detail {
namespace {

struct KeyHash {
  std::size_t operator()(const ScopeMemo::Key& key) const {
    return Mix(Mix(reinterpret_cast<std::uintptr_t>(key.node),
                   reinterpret_cast<std::uintptr_t>(key.other)),
               key.state);
  }
};

struct ContextHash {
  std::size_t operator()(const ScopeMemo::Context& context) const {
    return HashBytes(
        {reinterpret_cast<const char*>(context.data()), context.size() * sizeof(context[0])});
  }
};

}  // namespace

struct ScopeMemo::State {
  /// The latest result for a key.
  struct Latest {
    Scope::Stamp stamp;
    std::optional<std::uint64_t> value;
  };

  boost::unordered_flat_map<Key, std::size_t, KeyHash> entries;
  std::vector<Latest> latest;
  boost::unordered_flat_map<Context, std::size_t, ContextHash> contexts;
  std::vector<std::optional<std::uint64_t>> by_context{1};  // Index 0 stands for no context.
  FreeNameCache free_names;
};

ScopeMemo::ScopeMemo() = default;
ScopeMemo::~ScopeMemo() = default;

ScopeMemo::State& ScopeMemo::state() {
  if (state_ == nullptr) state_ = std::make_unique<State>();
  return *state_;
}

FreeNameCache& ScopeMemo::free_names() { return state().free_names; }

ScopeMemo::Ticket ScopeMemo::Find(const Key& key, const Scope& scope, const Scope* other,
                                  FunctionRef<void(Context&)> describe) {
  State& memo = state();
  const auto [found, is_new] = memo.entries.try_emplace(key, memo.latest.size());
  Ticket ticket{.entry = found->second};
  if (is_new) {
    memo.latest.emplace_back();
    return ticket;
  }
  const State::Latest latest = memo.latest[ticket.entry];
  std::optional<std::uint64_t> value = latest.value;
  // The two scopes bind in step, so only what they hide can differ.
  const auto other_holds = [&] {
    const std::size_t depth = latest.stamp.depth;
    return other == nullptr ||
           other->StillHolds({depth, other->binding(static_cast<Scope::Entry>(depth)).serial});
  };
  if (!value || !scope.StillHolds(latest.stamp) || !other_holds()) {
    Context context = {ticket.entry};
    describe(context);
    ticket.context =
        memo.contexts.try_emplace(std::move(context), memo.by_context.size()).first->second;
    if (ticket.context == memo.by_context.size()) memo.by_context.emplace_back();
    value = memo.by_context[ticket.context];
  }
  if (value) {
    ticket.found = true;
    ticket.value = *value;
    Store(ticket, scope, *value);
  }
  return ticket;
}

ScopeMemo::Ticket ScopeMemo::Find(const Key& key, const Scope& scope) {
  return Find(key, scope, nullptr, [&](Context& context) {
    for (const Header* name : free_names().Of(key.node)) {
      const Scope::Entry entry = scope.Find(name);
      context.push_back(Scope::IsBound(entry) ? scope.binding(entry).label : 0);
    }
  });
}

void ScopeMemo::Store(const Ticket& ticket, const Scope& scope, std::uint64_t value) {
  state_->latest[ticket.entry] = {scope.stamp(), value};
  state_->by_context[ticket.context] = value;
}

}  // namespace cinn_ir::detail
