#pragma once

#include "matcher.h"

namespace cinn_ir::proving {

/// Matches two values as chains of `op`: their terms must pair one to one, and the result is exact
/// if they also come in the same order.
Outcome MatchChains(Matcher& matcher, const Matcher::Pair& values, const Relation& pairs, Kind op,
                    Type type);

}  // namespace cinn_ir::proving
