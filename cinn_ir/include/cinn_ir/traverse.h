// The two primitives from which every traversal derives.
#pragma once

#include <cinn_ir/function_ref.h>
#include <cinn_ir/node.h>
#include <cinn_ir/path.h>

#include <cstddef>
#include <cstdint>

namespace cinn_ir {

/// What a child is to its parent.
enum class Role : std::uint8_t {
  kValue,
  kDefinition,  ///< In scope for the children after it; see Def.
  kAnnotation,  ///< Part of an attribute or of a read or write region.
};

/// Calls `visit` on each direct child, in the order of CINN_IR_FIELDS.
void ForEachChild(const Node& node, FunctionRef<void(const Node&, Role)> visit);

/// Replaces each direct child. It returns `node` itself if nothing changed, and throws BuildError
/// if a replacement does not fit its field.
Node MapChildren(const Node& node, FunctionRef<Node(const Node&, Role)> replace);

/// Appends the steps from `parent` to the child that ForEachChild gives at `ordinal`.
void AppendChildPath(const Node& parent, std::size_t ordinal, Path& path);

}  // namespace cinn_ir
