#include "renaming.h"

#include <cinn_ir/ir_equal.h>
#include <cinn_ir/traverse.h>
#include <cinn_ir/visitor.h>

#include <algorithm>
#include <set>

namespace cinn_ir::proving {
namespace {

std::vector<Def<Buffer>> TemporariesOf(const LoweredFunc& func) {
  std::vector<Def<Buffer>> buffers = func->temp_buffers.ToVector();
  ForEachNode(func, [&](const Node& node) {
    if (const auto* declaration = node.As<DeclareBuffer>()) buffers.push_back(declaration->buffer);
  });
  return buffers;
}

/// Those that are read for anything but their own update.
std::set<const detail::Header*> BuffersRead(const LoweredFunc& func) {
  std::set<const detail::Header*> read;
  ForEachNode(func, [&](const Node& stmt) {
    if (!IsStmt(stmt.kind())) return;
    const auto* store = stmt.As<Store>();
    const auto note = [&](const Node& node) {
      const auto* load = node.As<Load>();
      if (load != nullptr &&
          (store == nullptr || !load->tensor->buffer.SameAs(store->tensor->buffer))) {
        read.insert(load->tensor->buffer.header());
      }
      return false;
    };
    ForEachChild(stmt, [&](const Node& child, Role role) {
      if (role == Role::kValue && IsExpr(child.kind())) AnyNode(Downcast<Expr>(child), note);
    });
  });
  return read;
}

}  // namespace

bool DifferOnlyInNames(const BothSides<LoweredFunc>& funcs) {
  if (!IrEqual(funcs[kBefore], funcs[kAfter], {.names = Names::kAlpha})) return false;
  std::optional<std::set<const detail::Header*>> read;
  const auto means_the_same = [&](const Buffer& before, const Buffer& after) {
    if (before->name == after->name) return true;
    if (CopiesByName(*before) != CopiesByName(*after)) return false;
    if (!before->type.is_unknown()) return true;
    if (!read) read = BuffersRead(funcs[kBefore]);
    return read->contains(before.header());
  };
  return std::ranges::equal(TemporariesOf(funcs[kBefore]), TemporariesOf(funcs[kAfter]),
                            means_the_same);
}

}  // namespace cinn_ir::proving
