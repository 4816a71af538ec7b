// `run`.
#include <cinn_ir/interpreter.h>
#include <cinn_ir/printer.h>
#include <cinn_ir/source.h>

#include <charconv>
#include <iostream>
#include <memory>

#include "command.h"
#include "input.h"

namespace cinn_ir::cli {
namespace {

std::map<std::string, double> Scalars(const std::vector<std::string>& settings) {
  std::map<std::string, double> scalars;
  for (const std::string& setting : settings) {
    const std::size_t equals = std::min(setting.find('='), setting.size() - 1);
    const char* end = setting.data() + setting.size();
    const auto parsed =
        std::from_chars(setting.data() + equals + 1, end, scalars[setting.substr(0, equals)]);
    if (parsed.ec != std::errc() || parsed.ptr != end)
      throw Error("--set takes name=number, not " + setting);
  }
  return scalars;
}

}  // namespace

Action AddRun(Command& command) {
  struct Flags {
    std::string file;
    std::vector<std::string> settings;
    RunOptions options;
  };
  auto flags = std::make_shared<Flags>();
  command.Value("FILE", flags->file, "A file with one function, or - for standard input");
  command.Value("--seed", flags->options.seed, "Chooses the inputs");
  command.Values("--set", flags->settings, "Scalar parameters, such as n=8,m=3");
  command.Value("--max-steps", flags->options.max_steps, "Give up after this many statements");
  return [flags] {
    const Source source(SourceText::Read(flags->file));
    if (!PassesVerify(source)) return kUnusable;
    const LoweredFunc func = OnlyFunction(source);
    try {
      const Arguments inputs = SeededArguments(func, flags->options.seed, Scalars(flags->settings));
      for (const auto& [name, data] : Interpret(func, inputs, flags->options)) {
        std::cout << name << " = " << data.ToString() << '\n';
      }
      return kSame;
    } catch (const RunError& error) {
      std::cerr << source.text().Report(source.Locate(error.PathIn(source.root())), error.what())
                << '\n';
      return error.fault() == RunFault::kCannotRun ? kUnusable : kDifferent;
    }
  };
}

}  // namespace cinn_ir::cli
