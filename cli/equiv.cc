// `equiv`.
#include <cinn_ir/equivalence_report.h>

#include <iostream>
#include <memory>

#include "command.h"
#include "input.h"
#include "proof_flags.h"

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
    RequireStandardInputOnce(flags->files);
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

}  // namespace cinn_ir::cli
