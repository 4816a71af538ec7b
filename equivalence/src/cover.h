#pragma once

#include "instances.h"

namespace cinn_ir::proving {

/// Whether each instance of `read` meets exactly one of `writer` in the same iteration of `depth`
/// loops. It solves for the writer's other loops in the text's own terms, without isl. False means
/// "not known". `known` holds what is true in the reading statement.
bool IsCoveredOnce(const Model& model, const Instances::Site& read, int writer, std::size_t depth,
                   Simplifier known);

}  // namespace cinn_ir::proving
