// The rules of types and ranks, shared by the builder and by Verify.
#pragma once

#include <cinn_ir/node.h>

#include <optional>
#include <string>

namespace cinn_ir::detail {

/// What is wrong with this one node, taking its children as they are.
std::optional<std::string> TypeProblem(const Node& node);

}  // namespace cinn_ir::detail
