#pragma once

#include <cinn_ir/equivalence_report.h>

#include "command.h"

namespace cinn_ir::cli {

/// What the subcommands that prove have in common.
struct ProofFlags {
  void AddTo(Command& command);
  EquivalenceCheck Check() const;
  ExitCode CodeFor(Verdict verdict) const;

  bool bit_exact = false;
  double seconds = 10;
};

}  // namespace cinn_ir::cli
