#pragma once

#include <cinn_ir/stmt.h>

namespace cinn_ir::detail {

/// A loop of the kind of `model`, with its annotations. It is what Make gives, but quicker: the
/// loop and the Block around `body` are built in one go.
Stmt LoopLike(const For& model, const Var& var, const Expr& begin, const Expr& end, Stmt&& body);

}  // namespace cinn_ir::detail
