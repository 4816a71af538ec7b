// `diff`.
#include <cinn_ir/escape.h>
#include <cinn_ir/ir_equal.h>
#include <cinn_ir/regression.h>

#include <memory>

#include "command.h"
#include "input.h"
#include "output.h"

namespace cinn_ir::cli {
namespace {

struct DiffArguments {
  std::string files[2];
  CompareOptions options;
  std::string format = "text";
  bool quiet = false;
};

ExitCode DiffFiles(const DiffArguments& args) {
  RequireStandardInputOnce(args.files);
  // Freeing a large program takes time, and the process is about to end.
  static const auto& kSides = *new auto(ReadPair(args.files[0], args.files[1], args.options));
  if (args.quiet) return IrEqual(kSides[0].node, kSides[1].node, args.options) ? kSame : kDifferent;
  Report report;
  report.sections.push_back(CompareSides(kSides[0], kSides[1], args.options));
  Show(report, args.format);
  return report.all_same() ? kSame : kDifferent;
}

ExitCode DiffFolders(const DiffArguments& args) {
  for (const std::string& path : args.files) {
    if (!IsFolder(path)) throw Error(Printable(path) + " is not a folder, but the other side is");
  }
  const Report report = CompareFolders(args.files[0], args.files[1], args.options);
  if (args.quiet) {
    ShowErrors(report);
  } else {
    Show(report, args.format);
  }
  return report.Count(Section::Status::kUnreadable) > 0 ? kUnusable
         : report.all_same()                            ? kSame
                                                        : kDifferent;
}

}  // namespace

Action AddDiff(Command& command) {
  auto args = std::make_shared<DiffArguments>();
  command.Value("A", args->files[0], "A file, a folder, or - for standard input");
  command.Value("B", args->files[1], "The same");
  command.Comparing(args->options);
  command.Choice("--format", args->format, {"text", "json", "html"}, "The form of the report");
  command.Flag("-q,--quiet", args->quiet, "Only set the exit code");
  return [args] {
    return IsFolder(args->files[0]) || IsFolder(args->files[1]) ? DiffFolders(*args)
                                                                : DiffFiles(*args);
  };
}

}  // namespace cinn_ir::cli
