#include "isl_support.h"

#include <isl/ilp.h>
#include <isl/map.h>
#include <isl/options.h>
#include <isl/point.h>
#include <isl/val.h>

#include <new>
#include <utility>

#include "saturating.h"

namespace cinn_ir::detail {

IslContext NewIslContext() {
  IslContext context(isl_ctx_alloc());
  if (!context) throw std::bad_alloc();
  isl_options_set_on_error(context.get(), ISL_ON_ERROR_CONTINUE);
  return context;
}

std::optional<std::int64_t> TakeInteger(isl_val* value) {
  const IslOwned<isl_val, isl_val_free> owned(value);
  // isl gives 0 for a number that is too large.
  const bool fits = isl_val_is_int(value) == isl_bool_true &&
                    isl_val_cmp_si(value, kInfinity) <= 0 && isl_val_cmp_si(value, -kInfinity) >= 0;
  return fits ? std::optional<std::int64_t>(isl_val_get_num_si(value)) : std::nullopt;
}

isl_map* Coalesce(isl_map* map) {
  // isl 0.25 can crash on a piece that has rational points only. This test marks such a piece, and
  // coalescing drops what is marked.
  const auto mark = [](isl_basic_map* piece, void* /*user*/) {
    const isl_bool is_empty = isl_basic_map_is_empty(piece);
    isl_basic_map_free(piece);
    return is_empty == isl_bool_error ? isl_stat_error : isl_stat_ok;
  };
  if (isl_map_foreach_basic_map(map, mark, nullptr) == isl_stat_error) return isl_map_free(map);
  return isl_map_coalesce(map);
}

isl_val* ExtremeOf(isl_set* set, int coordinate, Extreme which) {
  const auto bound = which == Extreme::kLeast ? isl_set_dim_min_val : isl_set_dim_max_val;
  if (isl_set_n_basic_set(set) <= 1) return bound(isl_set_copy(set), coordinate);
  // On a union whose first piece is empty, isl 0.25 takes that piece's bound to be 0.
  const IslOwned<isl_basic_set_list, isl_basic_set_list_free> pieces(
      isl_set_get_basic_set_list(set));
  isl_val* best = nullptr;
  for (int i = 0; i < isl_basic_set_list_size(pieces.get()); ++i) {
    isl_val* value =
        bound(isl_set_from_basic_set(isl_basic_set_list_get_at(pieces.get(), i)), coordinate);
    if (i == 0 || isl_val_is_nan(best) == isl_bool_true) {
      isl_val_free(std::exchange(best, value));
    } else if (isl_val_is_nan(value) == isl_bool_true) {
      isl_val_free(value);
    } else {
      best = (which == Extreme::kLeast ? isl_val_min : isl_val_max)(best, value);
    }
  }
  return best;
}

std::optional<std::vector<std::int64_t>> LeastPoint(isl_set* set) {
  const isl_size rank = isl_set_dim(set, isl_dim_set);
  // isl's own lexmin can take minutes of cutting planes on large coefficients.
  for (int i = 0; i < rank; ++i) {
    isl_val* least = ExtremeOf(set, i, Extreme::kLeast);
    if (isl_val_is_int(least) == isl_bool_true) {
      set = isl_set_fix_val(set, isl_dim_set, i, least);
    } else {
      isl_val_free(least);
    }
  }
  const IslOwned<isl_point, isl_point_free> point(isl_set_sample_point(set));
  if (isl_point_is_void(point.get()) != isl_bool_false) return std::nullopt;
  std::vector<std::int64_t> coordinates;
  for (int i = 0; i < rank; ++i) {
    const std::optional<std::int64_t> value =
        TakeInteger(isl_point_get_coordinate_val(point.get(), isl_dim_set, i));
    if (!value) return std::nullopt;
    coordinates.push_back(*value);
  }
  return coordinates;
}

}  // namespace cinn_ir::detail
