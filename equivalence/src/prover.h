// One attempt at a proof for all sizes and inputs, at a cost that does not depend on the sizes.
#pragma once

#include <cinn_ir/ir_equivalent.h>

#include "deadline.h"
#include "suspect.h"

namespace cinn_ir::proving {

struct Attempt {
  /// One of the two equivalent verdicts, or nothing.
  std::optional<Verdict> verdict;
  /// Whether it got far enough to show that neither program has a fault, traps on data aside.
  bool is_safe = false;
  /// Whether it showed that nothing wraps where the models rule that out.
  bool is_faithful = false;
  std::vector<Suspect> suspects;
  /// Why there is no verdict.
  std::string doubt;
  /// What the proof rests on.
  Assumptions assumptions;
};

/// With `folds`, a reduction is a set of terms in any order. Without, it is a recurrence like any
/// other.
Attempt Prove(const BothSides<Model>& models, const Signature& signature, bool folds,
              const Deadline& deadline);

}  // namespace cinn_ir::proving
