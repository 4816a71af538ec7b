#include "renaming.h"

#include <cinn_ir/detail/untyped.h>
#include <cinn_ir/ir_equal.h>

#include <algorithm>

namespace cinn_ir::proving {

bool DifferOnlyInNames(const BothSides<LoweredFunc>& funcs) {
  if (!IrEqual(funcs[kBefore], funcs[kAfter], {.names = Names::kAlpha})) return false;
  const bool keeps_buffers = std::ranges::equal(
      funcs[kBefore]->args, funcs[kAfter]->args, [](const Argument& a, const Argument& b) {
        return !a.value.Is<BufferNode>() || NameOf(a.value) == NameOf(b.value);
      });
  std::optional<std::unordered_set<const detail::Header*>> passed_through;
  const auto means_the_same = [&](const Buffer& before, const Buffer& after) {
    if (before->name == after->name && keeps_buffers) return true;
    if (CopiesOf(before) != CopiesOf(after)) return false;
    if (!before->type.is_unknown()) return true;
    if (!passed_through) passed_through = detail::BuffersPassedThrough(funcs[kBefore]);
    return passed_through->contains(before.header());
  };
  return std::ranges::equal(TemporariesOf(funcs[kBefore]), TemporariesOf(funcs[kAfter]),
                            means_the_same);
}

}  // namespace cinn_ir::proving
