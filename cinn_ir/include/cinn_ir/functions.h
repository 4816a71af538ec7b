// The functions in a program, whose root may be one of them or a module.
#pragma once

#include <cinn_ir/func.h>
#include <cinn_ir/function_ref.h>
#include <cinn_ir/path.h>

namespace cinn_ir {

/// Calls `use` on each function of a module and of its submodules, with the path to it. Any other
/// root is passed on as it is.
void ForEachFunction(const Node& root, FunctionRef<void(const Node&, const Path&)> use);

/// The root, or the one function of a module that has no submodules. Otherwise an empty handle.
LoweredFunc SoleFunction(const Node& root);

}  // namespace cinn_ir
