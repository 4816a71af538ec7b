// Sets of elements: their bounding boxes, and whether one holds another.
#pragma once

#include <cinn_ir/access_list.h>

#include <cstddef>
#include <optional>
#include <vector>

namespace cinn_ir {

/// The values that `coordinates` take in `domain` while its first `depth` loops stand still.
struct Region {
  Domain domain;
  std::size_t depth = 0;
  std::vector<Expr> coordinates;
};

/// The elements that `access` touches. They must be known.
Region RegionOf(const Access& access, std::size_t depth);

/// From `min` to `max`, both included, in terms of the loops that stand still.
struct Extent {
  Linear min;
  Linear max;
};

struct Hull {
  /// For each coordinate, its range by the loops' bounds alone; nothing if it is unknown.
  std::vector<std::optional<Extent>> loose;
  /// The same, narrowed by the guards.
  std::vector<std::optional<Extent>> tight;
  /// Whether the region is all of `tight`, wherever its guards that do not vary hold.
  bool is_exact = false;
};

/// `known` must know the loops that stand still.
Hull HullOf(const Region& region, const Simplifier& known);

/// Whether each point of `part` is in one of `wholes`. The loops that stand still are those of
/// `part`, and are the same in all. False means "not known".
bool Covers(const std::vector<Region>& wholes, const Region& part, const Simplifier& known);

/// What is surely written when `read` runs: the region of each earlier write to its buffer that
/// `counts`, and that no alloc or free undoes. The loops around both stand still.
std::vector<Region> WrittenBefore(const Access& read, const AccessList& accesses,
                                  FunctionRef<bool(const Access& write)> counts);

/// Whether all that `read` reads has been written, by one of `accesses`, earlier in the same
/// iteration of its first `depth` loops. False means "not known".
bool IsWrittenBefore(const Access& read, const AccessList& accesses, std::size_t depth,
                     const Simplifier& known);

}  // namespace cinn_ir
