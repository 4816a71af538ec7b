// What a walk knows about one program, and the canonical orders that follow from that.
#pragma once

#include <cinn_ir/attr.h>
#include <cinn_ir/compare_options.h>
#include <cinn_ir/detail/scope.h>
#include <cinn_ir/detail/scope_memo.h>
#include <cinn_ir/expr.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "stems.h"

namespace cinn_ir::detail {

/// A key of a map, as a value that is the same on both sides if the keys correspond.
struct KeyRank {
  enum class Class : std::uint8_t { kBound, kFree, kUnpaired };
  Class key_class;
  std::uint64_t identity;
  std::size_t position;
  friend auto operator<=>(const KeyRank&, const KeyRank&) = default;
};

class WalkState {
 public:
  WalkState(const CompareOptions& compare_options, const Stems& name_stems);
  ~WalkState();

  /// Numbers a free entity, for `map_free_variables`.
  std::uint32_t NumberFree(const Header* entity) {
    scope.Number(entity, free_count_);
    ++numbered_;
    return free_count_++;
  }
  /// The number of an inner node in order of first visit, for `match_sharing`.
  std::optional<std::uint64_t> FindShared(const Header* node) const;
  std::uint64_t NumberShared(const Header* node);
  /// How many entities and nodes have a number.
  std::uint64_t numbered() const { return numbered_; }

  /// A hash of `node` where it stands. It numbers nothing: names not yet paired are all alike.
  std::uint64_t Key(const Node& node);
  /// Whether the canonical order of two operands that commute is not their written one.
  bool IsSwapped(const BinaryOp& node);
  /// The entries of a map in canonical order.
  std::vector<KeyRank> Order(const VarMap& map);

  const CompareOptions& options;
  const Stems& stems;
  Scope scope;
  ScopeMemo key_memo;

 private:
  struct SharedNumbers;
  std::unique_ptr<SharedNumbers> shared_;
  std::uint32_t free_count_ = 0;
  std::uint64_t numbered_ = 0;
};

}  // namespace cinn_ir::detail
