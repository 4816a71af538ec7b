#pragma once

#include <cinn_ir/func.h>

namespace cinn_ir::detail {

/// `func`, with a new name for each variable that hides a size: a substitution for that variable
/// would also change the shapes that use the size. If `every_let`, the same goes for each Let that
/// hides a parameter or another Let.
LoweredFunc WithoutShadowing(const LoweredFunc& func, bool every_let);

}  // namespace cinn_ir::detail
