#pragma once

#include <cinn_ir/ir_equal.h>

namespace cinn_ir::test {

/// A subclass turns the comparer's shortcuts off, even if it changes no rule.
struct NoNewRule : IrEqualVisitor {
  using IrEqualVisitor::IrEqualVisitor;
};

}  // namespace cinn_ir::test
