// `fmt` and `check`.
#include <cinn_ir/printer.h>
#include <cinn_ir/source.h>

#include <iostream>
#include <memory>

#include "command.h"
#include "input.h"

namespace cinn_ir::cli {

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
