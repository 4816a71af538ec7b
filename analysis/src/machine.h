// The statements of a run.
#pragma once

#include "evaluate.h"

namespace cinn_ir::detail {

/// Runs the set-up, the body and the clean-up of `func`, whose names `evaluator` has bound.
void RunStatements(const FuncNode& func, Evaluator& evaluator);

}  // namespace cinn_ir::detail
