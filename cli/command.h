// What the subcommands share. Each has an Add function, listed in main.cc.
#pragma once

#include <cinn_ir/compare_options.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace cinn_ir::cli {

enum ExitCode : std::uint8_t { kSame = 0, kDifferent = 1, kUnusable = 2, kUndecided = 3 };

/// Declares a subcommand's arguments. It hides CLI11, which is slow to compile. The variables must
/// outlive the parse.
class Command {
 public:
  explicit Command(CLI::App& app) : app_(app) {}

  /// A required positional argument; or an option, if `name` starts with a dash.
  void Value(const std::string& name, std::string& value, const std::string& help);
  void Value(const std::string& name, std::uint64_t& value, const std::string& help);
  void Value(const std::string& name, double& value, const std::string& help);
  /// One or more positional arguments; or an option with a list between commas.
  void Values(const std::string& name, std::vector<std::string>& values, const std::string& help);
  void Choice(const std::string& name, std::string& value, const std::vector<std::string>& choices,
              const std::string& help);
  void Flag(const std::string& name, bool& value, const std::string& help);
  /// The flags for each field of CompareOptions.
  void Comparing(CompareOptions& options);

 private:
  CLI::App& app_;
};

/// What a subcommand does once its arguments are read. An Error from it gives kUnusable.
using Action = std::function<ExitCode()>;

Action AddDiff(Command& command);
Action AddPasses(Command& command);
Action AddEquiv(Command& command);
Action AddFmt(Command& command);
Action AddCheck(Command& command);
Action AddOpt(Command& command);
Action AddHash(Command& command);
Action AddDedup(Command& command);
Action AddRun(Command& command);
Action AddSchedule(Command& command);

}  // namespace cinn_ir::cli
