#include "proof_flags.h"

#include <algorithm>

namespace cinn_ir::cli {

void ProofFlags::AddTo(Command& command) {
  command.Flag("--bit-exact", bit_exact, "Count a change of rounding as a difference");
  command.Value("--budget", seconds,
                "Seconds for one proof, after which it is unknown; 10 by default");
}

EquivalenceCheck ProofFlags::Check() const {
  constexpr double kLongest = 1e7;
  if (!(seconds > 0)) throw Error("--budget takes a number of seconds above 0");
  const std::chrono::duration<double> budget(std::min(kLongest, seconds));
  return {bit_exact, {std::chrono::ceil<std::chrono::milliseconds>(budget)}};
}

ExitCode ProofFlags::CodeFor(Verdict verdict) const {
  if (verdict == Verdict::kUnknown) return kUndecided;
  return Equivalence{verdict}.IsProved(bit_exact) ? kSame : kDifferent;
}

}  // namespace cinn_ir::cli
