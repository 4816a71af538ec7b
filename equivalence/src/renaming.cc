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

/// The buffers that are stored to, and read for something other than their own update. To take an
/// element's address is not to read it.
std::set<const detail::Header*> BuffersPassedThrough(const LoweredFunc& func) {
  std::set<const detail::Header*> written;
  std::set<const detail::Header*> read;
  std::set<const detail::Header*> addressed;
  ForEachNode(func, [&](const Node& stmt) {
    if (!IsStmt(stmt.kind())) return;
    const auto* store = stmt.As<Store>();
    const detail::Header* const own = store != nullptr ? store->tensor->buffer.header() : nullptr;
    if (own != nullptr) written.insert(own);
    const auto note = [&](const Node& node) {
      if (const auto* load = node.As<Load>()) {
        if (load->tensor->buffer.header() != own) read.insert(load->tensor->buffer.header());
      } else if (const auto* intrinsic = node.As<IntrinsicOp>()) {
        for (const Expr& operand : intrinsic->operands) {
          if (operand.Is<Load>()) addressed.insert(operand.As<Load>()->tensor->buffer.header());
        }
      }
      return false;
    };
    ForEachChild(stmt, [&](const Node& child, Role role) {
      if (role == Role::kValue && IsExpr(child.kind())) AnyNode(Downcast<Expr>(child), note);
    });
  });
  std::erase_if(read, [&](const detail::Header* buffer) {
    return !written.contains(buffer) || addressed.contains(buffer);
  });
  return read;
}

}  // namespace

bool DifferOnlyInNames(const BothSides<LoweredFunc>& funcs) {
  if (!IrEqual(funcs[kBefore], funcs[kAfter], {.names = Names::kAlpha})) return false;
  const bool keeps_buffers = std::ranges::equal(
      funcs[kBefore]->args, funcs[kAfter]->args, [](const Argument& a, const Argument& b) {
        return !a.value.Is<BufferNode>() || NameOf(a.value) == NameOf(b.value);
      });
  std::optional<std::set<const detail::Header*>> passed_through;
  const auto means_the_same = [&](const Buffer& before, const Buffer& after) {
    if (before->name == after->name && keeps_buffers) return true;
    if (CopiesByName(*before) != CopiesByName(*after)) return false;
    if (!before->type.is_unknown()) return true;
    if (!passed_through) passed_through = BuffersPassedThrough(funcs[kBefore]);
    return passed_through->contains(before.header());
  };
  return std::ranges::equal(TemporariesOf(funcs[kBefore]), TemporariesOf(funcs[kAfter]),
                            means_the_same);
}

}  // namespace cinn_ir::proving
