// Runs both programs whole, in the interpreter. That finds the faults which data or a lack of a
// model hides from the prover.
#pragma once

#include "findings.h"
#include "trial.h"

namespace cinn_ir::proving {

/// Where a run of unknown length stops, lest it spend the budget.
inline constexpr std::uint64_t kMostRunSteps = 20'000'000;

struct RunOutcome {
  /// Whether both ran to their ends.
  bool is_clean = false;
  std::optional<Equivalence> finding = {};
};

/// With `compares`, a difference in an output that rounding does not explain is a finding too.
RunOutcome RunBoth(const Subject& subject, const Numbers& symbols, const RunOptions& options,
                   bool compares, const Deadline& deadline);

/// Whether `before` has a fault with these input elements, whatever is drawn for the others. False
/// if it cannot be run.
bool Rejects(const Subject& subject, const Numbers& symbols, const Trial::Inputs& inputs,
             const Deadline& deadline);

}  // namespace cinn_ir::proving
