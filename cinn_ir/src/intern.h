// The table of nodes that exist only once: names, entities, and the expressions in their shapes.
#pragma once

#include <cinn_ir/detail/header.h>
#include <cinn_ir/function_ref.h>

#include <cstdint>

namespace cinn_ir::detail {

/// Returns a reference to the node with this hash that `matches`, from `create` if there is none.
/// `create` runs under a lock, and must not intern or free anything.
const Header* FindOrIntern(std::uint64_t hash, FunctionRef<bool(const Header*)> matches,
                           FunctionRef<Header*()> create);

/// Takes a node whose last reference is gone out of the table, and ends its prefix.
void Unintern(const Header* node) noexcept;

/// No live node has a slot this high.
std::uint32_t SlotLimit();

}  // namespace cinn_ir::detail
