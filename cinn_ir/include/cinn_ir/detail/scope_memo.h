// Keeps walks that track scopes linear on programs with shared subtrees.
#pragma once

#include <cinn_ir/detail/header.h>
#include <cinn_ir/detail/scope.h>
#include <cinn_ir/function_ref.h>

#include <cstdint>
#include <memory>
#include <vector>

namespace cinn_ir::detail {

/// The names that a subtree uses and does not define, with all of its callees. Results are cached.
class FreeNameCache {
 public:
  FreeNameCache();
  ~FreeNameCache();
  const std::vector<const Header*>& Of(const Header* node);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Remembers a result for a node, or a pair of nodes, together with the bindings it depends on.
class ScopeMemo {
 public:
  using Context = std::vector<std::uint64_t>;

  struct Key {
    const Header* node = nullptr;
    const Header* other = nullptr;
    std::uint64_t state = 0;  ///< Anything else that the result depends on.
    friend bool operator==(const Key&, const Key&) = default;
  };

  /// Where a result is, or will be, kept.
  struct Ticket {
    bool found = false;
    std::uint64_t value = 0;
    std::size_t entry = 0;
    std::size_t context = 0;
  };

  ScopeMemo();
  ~ScopeMemo();

  /// Looks for a result that holds in `scope`, and in `other` if there is one. Only when the node
  /// was last seen under other bindings does it call `describe`, which must list what the node's
  /// free names mean now.
  Ticket Find(const Key& key, const Scope& scope, const Scope* other,
              FunctionRef<void(Context&)> describe);
  /// The same, for a result that depends on the labels of the free names.
  Ticket Find(const Key& key, const Scope& scope);
  void Store(const Ticket& ticket, const Scope& scope, std::uint64_t value);

  FreeNameCache& free_names();

 private:
  struct State;
  State& state();

  std::unique_ptr<State> state_;
};

/// Whether a walk should consult its memo at `node`. A declaration changes the scope, so it is
/// always walked.
inline bool WorthRemembering(const Header* node) {
  return node->heavy() && node->shared() && !IsDeclaration(node->kind) && !IsEntity(node->kind);
}

}  // namespace cinn_ir::detail
