// Shows a verdict at its places in the text, and the check behind EXPECT_IR_EQUIVALENT.
#pragma once

#include <cinn_ir/checks.h>
#include <cinn_ir/ir_equivalent.h>
#include <cinn_ir/report.h>

#include <optional>
#include <string>

namespace cinn_ir {

/// `before` and `after` are the programs that were judged. The text is safe on a terminal.
std::string EquivalenceText(const Equivalence& result, const Program& before, const Program& after);
std::string EquivalenceJson(const Equivalence& result, const Program& before, const Program& after);

struct EquivalenceCheck {
  /// Whether a change of rounding fails the check.
  bool bit_exact = false;
  EquivalenceOptions options = {};
};

/// Judges each change in a report of ComparePasses. It notes the verdict in that section, and names
/// in the summary the first pass that changed the meaning. Returns the worst verdict.
Verdict VerifyPasses(Report& report, const EquivalenceCheck& check = {});

/// Why the two were not proved equivalent, or nothing. An unknown verdict fails.
std::optional<std::string> CheckEquivalent(const IrOrText& before, const IrOrText& after,
                                           const EquivalenceCheck& check = {});

}  // namespace cinn_ir
