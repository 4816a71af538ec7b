// `schedule`.
#include <cinn_ir/ir_schedule.h>
#include <cinn_ir/printer.h>
#include <cinn_ir/source.h>

#include <array>
#include <iostream>
#include <memory>

#include "command.h"
#include "input.h"
#include "proof_flags.h"

namespace cinn_ir::cli {
namespace {

/// One proof of all the steps is enough. Without it, each step is judged against the one before.
ExitCode VerifySteps(IRSchedule schedule, const IRSchedule& last, const SourceText& steps,
                     const ProofFlags& proof) {
  const EquivalenceOptions options = proof.Check().options;
  const Equivalence whole = IrEquivalent(schedule.func(), last.func(), options);
  if (whole.IsProved(proof.bit_exact) ||
      (whole.counterexample && whole.counterexample->fault_is_in_before)) {
    std::cerr << EquivalenceText(whole, Program(schedule.func(), "before"),
                                 Program(last.func(), "after"));
    return proof.CodeFor(whole.verdict);
  }
  ExitCode code = kSame;
  for (std::size_t line = 1; line <= steps.line_count() && code != kDifferent; ++line) {
    const LoweredFunc before = schedule.func();
    const std::string trace = schedule.trace();
    schedule.Replay(steps.Text(steps.Line(line)));
    if (schedule.trace() == trace) continue;
    const Equivalence result = IrEquivalent(before, schedule.func(), options);
    if (result.IsProved(proof.bit_exact)) continue;
    code = proof.CodeFor(result.verdict);
    std::cerr << steps.Report(steps.Line(line), code == kDifferent
                                                    ? "this step changed the meaning"
                                                    : "this step could not be verified")
              << '\n'
              << EquivalenceText(result, Program(before, "before"),
                                 Program(schedule.func(), "after"));
  }
  if (code == kSame) std::cerr << "each step is equivalent to the one before\n";
  return code;
}

}  // namespace

Action AddSchedule(Command& command) {
  struct Flags {
    std::string file;
    std::string steps;
    bool verify = false;
    ProofFlags proof;
  };
  auto flags = std::make_shared<Flags>();
  command.Value("FILE", flags->file, "A file with one function, or - for standard input");
  command.Value("STEPS", flags->steps, "A file with one step a line, or - for standard input");
  command.Flag("--verify", flags->verify, "Prove that the steps kept the meaning");
  flags->proof.AddTo(command);
  return [flags] {
    RequireStandardInputOnce(std::array{flags->file, flags->steps});
    const Source source(SourceText::Read(flags->file));
    if (!PassesVerify(source)) return kUnusable;
    const IRSchedule start(source.root());
    const SourceText steps = SourceText::Read(flags->steps);
    IRSchedule schedule = start;
    try {
      schedule.Replay(steps);
    } catch (const ScheduleError& error) {
      std::cerr << error.what() << '\n';
      return kDifferent;
    }
    const ExitCode code = flags->verify ? VerifySteps(start, schedule, steps, flags->proof) : kSame;
    if (code != kDifferent) std::cout << Print(schedule.func()) << '\n';
    return code;
  };
}

}  // namespace cinn_ir::cli
