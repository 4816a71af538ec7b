// What is known about a function from its name alone.
#pragma once

#include <cinn_ir/expr.h>

#include <cstddef>
#include <optional>

namespace cinn_ir {

/// Whether `name` is a known maths or random function. No LoweredFunc can hide such a name.
bool IsBuiltinCallee(const Name& name);

/// How many arguments a known maths function takes.
std::optional<std::size_t> BuiltinArity(const Name& name);

/// The fields of a plain call to `name`. Known maths functions are pure and take the type of their
/// arguments; any other callee has side effects and an unknown type.
Call DefaultCall(Name name, List<Expr> args);

}  // namespace cinn_ir
