#pragma once

#include <isl/ilp.h>
#include <isl/point.h>
#include <isl/set.h>
#include <isl/val.h>

namespace cinn_ir::detail {

/// Takes `set`, and gives its point that is least in each coordinate in turn, where there is a
/// least. isl's own lexmin can take minutes of cutting planes on large coefficients.
inline isl_point* LeastPoint(isl_set* set) {
  for (int i = 0; set != nullptr && i < isl_set_dim(set, isl_dim_set); ++i) {
    isl_val* least = isl_set_dim_min_val(isl_set_copy(set), i);
    if (isl_val_is_int(least) == isl_bool_true) {
      set = isl_set_fix_val(set, isl_dim_set, i, least);
    } else {
      isl_val_free(least);
    }
  }
  return isl_set_sample_point(set);
}

}  // namespace cinn_ir::detail
