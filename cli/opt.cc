// `opt`.
#include <cinn_ir/passes.h>
#include <cinn_ir/printer.h>
#include <cinn_ir/source.h>

#include <iostream>
#include <memory>

#include "command.h"
#include "input.h"

namespace cinn_ir::cli {

Action AddOpt(Command& command) {
  struct Arguments {
    std::string file;
    std::vector<std::string> passes;
    std::vector<std::string> pure;
  };
  auto args = std::make_shared<Arguments>();
  command.Value("FILE", args->file, "A file, or - for standard input");
  command.Values("--passes", args->passes, "Any of cse, simplify and lower, in order");
  command.Values("--pure", args->pure, "Callees whose calls cse may merge");
  return [args] {
    if (args->passes.empty()) throw Error("name the passes, as in --passes cse,simplify,lower");
    const Source source(SourceText::Read(args->file), Sharing::kCompact);
    if (!PassesVerify(source)) return kUnusable;
    CseOptions options;
    for (const std::string& callee : args->pure) options.effects[callee] = Effect::kPure;
    std::cout << Print(RunPasses(source.root(), args->passes, options).program) << '\n';
    return kSame;
  };
}

}  // namespace cinn_ir::cli
