// `fmt` and `check`.
#include <cinn_ir/printer.h>
#include <cinn_ir/source.h>
#include <cinn_ir/verify.h>

#include <iostream>
#include <memory>

#include "command.h"

namespace cinn_ir::cli {

bool PassesVerify(const Source& source) {
  const std::vector<Problem> problems = FindProblems(source.root());
  for (const Problem& problem : problems)
    std::cerr << source.text().Report(source.Locate(problem.path), problem.message) << '\n';
  return problems.empty();
}

Action AddFmt(Command& command) {
  auto file = std::make_shared<std::string>();
  command.Value("FILE", *file, "A file, or - for standard input");
  return [file] {
    std::cout << Print(Source(SourceText::Read(*file), Sharing::kCompact).root()) << '\n';
    return kSame;
  };
}

Action AddCheck(Command& command) {
  auto file = std::make_shared<std::string>();
  command.Value("FILE", *file, "A file, or - for standard input");
  return [file] {
    return PassesVerify(Source(SourceText::Read(*file), Sharing::kCompact)) ? kSame : kDifferent;
  };
}

}  // namespace cinn_ir::cli
