// `passes`.
#include <cinn_ir/regression.h>

#include <memory>

#include "command.h"
#include "output.h"
#include "proof_flags.h"

namespace cinn_ir::cli {

Action AddPasses(Command& command) {
  struct Arguments {
    std::string log;
    CompareOptions options;
    std::string format = "text";
    bool verify = false;
    ProofFlags proof;
  };
  auto args = std::make_shared<Arguments>();
  command.Value("LOG", args->log, "A glog log, or - for standard input");
  command.Comparing(args->options);
  command.Choice("--format", args->format, {"text", "json", "html"}, "The form of the report");
  command.Flag("--verify", args->verify, "Prove that each pass kept the meaning");
  args->proof.AddTo(command);
  return [args] {
    Report report = ComparePasses(SourceText::Read(args->log), args->options);
    const ExitCode code =
        args->verify ? args->proof.CodeFor(VerifyPasses(report, args->proof.Check())) : kSame;
    Show(report, args->format);
    const bool none_read = report.Count(Section::Status::kCutOff) == report.sections.size();
    return none_read || report.Count(Section::Status::kUnreadable) > 0 ? kUnusable : code;
  };
}

}  // namespace cinn_ir::cli
