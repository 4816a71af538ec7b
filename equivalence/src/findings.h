// Puts a confirmed fault or difference into words.
#pragma once

#include <cinn_ir/ir_equivalent.h>

#include "tracer.h"

namespace cinn_ir::proving {

/// What is being judged.
struct Subject {
  BothSides<LoweredFunc> funcs;
  const Signature& signature;
};

/// The verdict for a fault in one side. Its counterexample has the sizes, and `stmt` if that is
/// set.
Equivalence FaultFinding(const Subject& subject, const Numbers& symbols, Side side, RunFault fault,
                         const std::string& what, const Stmt& stmt);

/// The verdict for two values of one element. A store is empty if that side leaves the element.
Equivalence ValueFinding(const Subject& subject, const Numbers& symbols, const std::string& tensor,
                         const Numbers& element, const BothSides<detail::Value>& values,
                         const BothSides<Stmt>& stores);

/// Evaluates a suspected fault. Nothing if it does not happen, or if data decides whether it does.
std::optional<Equivalence> ConfirmFault(const Subject& subject, const Suspect& suspect,
                                        const Tracer& tracer);

/// Such as `A[1, 2]`.
std::string ElementName(const std::string& tensor, const Numbers& element);

}  // namespace cinn_ir::proving
