// A slow and obvious equality: write each program in a canonical form, and compare the strings.
#pragma once

#include <cinn_ir/compare_options.h>
#include <cinn_ir/node.h>

#include <optional>

namespace cinn_ir::test {

/// Nothing where the contract leaves the answer to the canonical operand order: the programs are
/// equal only after a swap, and the order of the walk decides which names or nodes pair.
std::optional<bool> ReferenceEqual(const Node& a, const Node& b, const CompareOptions& options);

}  // namespace cinn_ir::test
