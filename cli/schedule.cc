// `schedule`.
#include <cinn_ir/ir_schedule.h>
#include <cinn_ir/printer.h>
#include <cinn_ir/source.h>

#include <iostream>
#include <memory>

#include "command.h"

namespace cinn_ir::cli {

Action AddSchedule(Command& command) {
  struct Flags {
    std::string file;
    std::string steps;
  };
  auto flags = std::make_shared<Flags>();
  command.Value("FILE", flags->file, "A file with one function, or - for standard input");
  command.Value("STEPS", flags->steps, "A file with one step a line, or - for standard input");
  return [flags] {
    const Source source(SourceText::Read(flags->file));
    if (!PassesVerify(source)) return kUnusable;
    IRSchedule schedule(source.root());
    try {
      schedule.Replay(SourceText::Read(flags->steps));
    } catch (const ScheduleError& error) {
      std::cerr << error.what() << '\n';
      return kDifferent;
    }
    std::cout << Print(schedule.func()) << '\n';
    return kSame;
  };
}

}  // namespace cinn_ir::cli
