// What every use of isl shares: contexts, ownership, and reading numbers back.
#pragma once

#include <isl/ctx.h>
#include <isl/set.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace cinn_ir::detail {

template <auto kFree>
struct IslFree {
  void operator()(auto* object) const { kFree(object); }
};
template <class T, auto kFree>
using IslOwned = std::unique_ptr<T, IslFree<kFree>>;

/// It must outlive all that is made in it.
using IslContext = IslOwned<isl_ctx, isl_ctx_free>;

/// A context in which an error gives a null, and prints nothing.
IslContext NewIslContext();

/// Takes `value`. Gives nothing for a null, an infinity, or a number that 64 bits cannot hold.
std::optional<std::int64_t> TakeInteger(isl_val* value);

/// Takes `map`, and gives the same pairs in fewer pieces.
isl_map* Coalesce(isl_map* map);

enum class Extreme : std::uint8_t { kLeast, kGreatest };

/// The bound of one coordinate: infinite if it has none, NaN if `set` is empty, null on an error.
isl_val* ExtremeOf(isl_set* set, int coordinate, Extreme which);

/// Takes `set`, and gives its point that is least in each coordinate in turn, where there is a
/// least. Gives nothing if isl fails, or a coordinate does not fit in 64 bits.
std::optional<std::vector<std::int64_t>> LeastPoint(isl_set* set);

}  // namespace cinn_ir::detail
