#include <cinn_ir/detail/scope_memo.h>
#include <cinn_ir/func.h>
#include <cinn_ir/stack.h>
#include <cinn_ir/substitute.h>
#include <cinn_ir/traverse.h>

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <unordered_map>

namespace cinn_ir {
namespace detail {
namespace {

using Names = std::vector<const Header*>;

/// A shared node gets a list of its own only at its second visit. Listing each one at once would
/// be quadratic on a long chain of many names, and never listing them would be on nested queries.
struct Cache {
  std::unordered_map<const Header*, Names> lists;
  boost::unordered_flat_set<const Header*> visited;
};

const Names& Collect(const Node& node, Cache& cache);

/// It keeps its own small tables and no Scope, because collectors nest to any depth.
class Collector {
 public:
  explicit Collector(Cache& cache) : cache_(cache) {}

  Names Run(const Node& root) {
    if (IsEntity(root.kind())) {
      Use(root);
    } else {
      Children(root);
    }
    return std::move(names_);
  }

 private:
  bool IsBound(const Header* name) const {
    const auto found = bound_.find(name->slot());
    return found != bound_.end() && found->second > 0;
  }

  void Note(const Header* name) {
    if ((!IsEntity(name->kind) || !IsBound(name)) && seen_.insert(name).second)
      names_.push_back(name);
  }

  void Bind(const Node& entity) {
    ++bound_[entity.header()->slot()];
    trail_.push_back(entity.header()->slot());
  }

  void Use(const Node& entity) {
    if (entity.header()->Has(Header::kOwnView)) {
      Use(entity.As<TensorNode>()->buffer);
    } else if (!IsBound(entity.header())) {
      Note(entity.header());
      if (entity.header()->Has(Header::kOpen)) Children(entity);
    }
  }

  void Walk(const Node& node) {
    if (!node.header()->Has(Header::kHasNames)) return;
    if (IsEntity(node.kind())) {
      Use(node);
      return;
    }
    if (WorthRemembering(node.header())) {
      // More bindings free no more names, so a second visit matters only after some have ended.
      const auto [visit, first] = visits_.try_emplace(node.header(), pops_);
      if (!first && visit->second == pops_) return;
      visit->second = pops_;
      if (!cache_.visited.insert(node.header()).second || cache_.lists.contains(node.header())) {
        for (const Header* name : Collect(node, cache_)) Note(name);
        return;
      }
    }
    Children(node);
  }

  void Children(const Node& node) {
    const std::size_t depth = trail_.size();
    if (const auto* call = node.As<Call>()) Note(call->name.header());
    if (const auto* func = node.As<FuncNode>()) {
      for (const Argument& arg : func->args) Bind(arg.value);
    }
    WithStack([&] {
      ForEachChild(node, [&](const Node& child, Role role) {
        if (role == Role::kDefinition) {
          Children(child);
          Bind(child);
        } else {
          Walk(child);
        }
      });
    });
    if (IsDeclaration(node.kind())) return;
    for (; trail_.size() > depth; trail_.pop_back(), ++pops_) --bound_[trail_.back()];
  }

  Cache& cache_;
  Names names_;
  boost::unordered_flat_set<const Header*> seen_;
  boost::unordered_flat_map<std::uint32_t, std::uint32_t> bound_;
  boost::unordered_flat_map<const Header*, std::uint64_t> visits_;
  std::vector<std::uint32_t> trail_;
  std::uint64_t pops_ = 0;
};

const Names& Collect(const Node& node, Cache& cache) {
  if (const auto found = cache.lists.find(node.header()); found != cache.lists.end())
    return found->second;
  Names names = Collector(cache).Run(node);
  return cache.lists.emplace(node.header(), std::move(names)).first->second;
}

}  // namespace

struct FreeNameCache::State {
  Cache cache;
};

FreeNameCache::FreeNameCache() : state_(std::make_unique<State>()) {}
FreeNameCache::~FreeNameCache() = default;

const Names& FreeNameCache::Of(const Header* node) {
  return Collect(Node::Share(node), state_->cache);
}

}  // namespace detail

std::vector<Node> FreeNames(const Node& node) {
  detail::FreeNameCache cache;
  std::vector<Node> entities;
  for (const detail::Header* name : cache.Of(Downcast<Node>(node).header())) {
    if (IsEntity(name->kind)) entities.push_back(Node::Share(name));
  }
  return entities;
}

}  // namespace cinn_ir
