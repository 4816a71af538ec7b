// `equiv`.
#include <cinn_ir/equivalence_report.h>

#include <iostream>
#include <memory>

#include "command.h"

namespace cinn_ir::cli {

Action AddEquiv(Command& command) {
  struct Flags {
    std::string files[2];
    ProofFlags proof;
    std::string format = "text";
  };
  auto flags = std::make_shared<Flags>();
  command.Value("A", flags->files[0], "A file with one function, or - for standard input");
  command.Value("B", flags->files[1], "The same, after a transform");
  flags->proof.AddTo(command);
  command.Choice("--format", flags->format, {"text", "json"}, "The form of the report");
  return [flags] {
    if (flags->files[0] == "-" && flags->files[1] == "-") {
      throw Error("only one side can be standard input");
    }
    const Source before(SourceText::Read(flags->files[0]));
    const Source after(SourceText::Read(flags->files[1]));
    for (const Source* source : {&before, &after}) {
      if (!PassesVerify(*source)) return kUnusable;
      OnlyFunction(*source);
    }
    const Equivalence result =
        IrEquivalent(before.root(), after.root(), flags->proof.Check().options);
    const auto show = flags->format == "json" ? EquivalenceJson : EquivalenceText;
    std::cout << show(result, Program(before), Program(after));
    return flags->proof.CodeFor(result.verdict);
  };
}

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
