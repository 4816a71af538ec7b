#include <cinn_ir/compare_words.h>
#include <cinn_ir/escape.h>
#include <cinn_ir/ir_equal.h>
#include <cinn_ir/source_text.h>

#include <CLI/CLI.hpp>
#include <iostream>
#include <map>

#include "command.h"
#include "output.h"

namespace cinn_ir::cli {
namespace {

struct Subcommand {
  const char* name;
  const char* summary;
  Action (*add)(Command&);
};

constexpr Subcommand kSubcommands[] = {
    {"diff", "Compare two files or two folders", AddDiff},
    {"passes", "Show how each pass in a glog log changed each function", AddPasses},
    {"equiv", "Prove that two functions compute the same, or show where not", AddEquiv},
    {"fmt", "Print a file in the standard style", AddFmt},
    {"check", "Check types, ranks, scopes and writes to inputs", AddCheck},
    {"hash", "Print the hash of each file", AddHash},
    {"dedup", "Group the equal functions of files and folders", AddDedup},
    {"opt", "Run passes and print the result", AddOpt},
    {"run", "Run a function on seeded inputs and print its outputs", AddRun},
    {"schedule", "Apply schedule steps to a function and print it", AddSchedule},
};

int Run(int argc, char** argv) {
  CLI::App app("Compares, prints and checks loop-level tensor IR.", "cinn-ir");
  app.footer(
      "Exit code 0: same, or done. 1: different, or a failed check. 2: bad usage or unusable "
      "input. 3: unknown.");
  app.set_version_flag(
      "--version", "cinn-ir " CINN_IR_VERSION ", hash version " + std::to_string(kIrHashVersion));
  app.require_subcommand(0, 1);
  std::map<const CLI::App*, Action> actions;
  std::string output;
  for (const Subcommand& subcommand : kSubcommands) {
    CLI::App* parser = app.add_subcommand(subcommand.name, subcommand.summary);
    Command command(*parser);
    actions[parser] = subcommand.add(command);
    // `check` prints no result, so it would empty the file.
    if (subcommand.add == AddCheck) continue;
    command.Value("-o,--output", output, "Replace this file with the result, whole or not at all");
    if (CLI::Option* quiet = parser->get_option_no_throw("--quiet")) quiet->excludes("--output");
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& done) {
    return app.exit(done);
  } catch (const CLI::ParseError& error) {
    std::cerr << "cinn-ir: " << Printable(error.what()) << "\nRun with --help for more.\n";
    return kUnusable;
  }
  if (!app.get_subcommands().empty())
    return RunInto(output, actions.at(app.get_subcommands().front()));
  std::cerr << app.help();
  return kUnusable;
}

}  // namespace

void Command::Value(const std::string& name, std::string& value, const std::string& help) {
  app_.add_option(name, value, help)->required(!name.starts_with('-'));
}

void Command::Value(const std::string& name, std::uint64_t& value, const std::string& help) {
  app_.add_option(name, value, help)->check(CLI::NonNegativeNumber);
}

void Command::Value(const std::string& name, double& value, const std::string& help) {
  app_.add_option(name, value, help);
}

void Command::Values(const std::string& name, std::vector<std::string>& values,
                     const std::string& help) {
  CLI::Option* option = app_.add_option(name, values, help);
  if (name.starts_with('-')) {
    option->delimiter(',')->allow_extra_args(false);
  } else {
    option->required();
  }
}

void Command::Choice(const std::string& name, std::string& value,
                     const std::vector<std::string>& choices, const std::string& help) {
  app_.add_option(name, value, help)->check(CLI::IsMember(choices));
}

void Command::Flag(const std::string& name, bool& value, const std::string& help) {
  app_.add_flag(name, value, help);
}

void Command::Comparing(CompareOptions& options) {
  const auto set_names = [&options](const std::string& names) {
    options.names = EnumFromName<Names>(names).value_or(Names::kExact);
  };
  const auto ignore = [&options](const std::vector<std::string>& parts) {
    for (const std::string& part : parts)
      (part == "annotations" ? options.ignore_annotations : options.ignore_constant_data) = true;
  };
  const auto& words = EnumNames<Names>::kNames;
  const CLI::Option* names =
      app_.add_option_function<std::string>("--names", set_names, "Which renaming to accept")
          ->check(CLI::IsMember(std::vector<std::string>(std::begin(words), std::end(words))));
  const CLI::Option* pattern = app_.add_option("--suffix-pattern", options.suffix_pattern,
                                               "What --names suffix takes off a name; implies it");
  app_.add_option_function<std::vector<std::string>>("--ignore", ignore, "Parts to skip")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember({"annotations", "constant-data"}));
  Flag("--map-free-vars", options.map_free_variables, "Pair undeclared names one to one");
  Flag("--commutative", options.commutative,
       "Let the operands of + * == != and integer min and max swap");
  Flag("--match-sharing", options.match_sharing,
       "Require expressions to be shared alike; text shares none");
  app_.callback([&options, names, pattern] {
    if (pattern->count() == 0) return;
    if (names->count() == 0) options.names = Names::kIgnoreSuffix;
    if (options.names != Names::kIgnoreSuffix)
      throw CLI::ValidationError("--suffix-pattern goes with --names suffix");
  });
}

}  // namespace cinn_ir::cli

int main(int argc, char** argv) {
  using cinn_ir::cli::kUnusable;
  std::ios::sync_with_stdio(false);
  try {
    const int code = cinn_ir::cli::Run(argc, argv);
    if (std::cout.flush()) return code;
    std::cerr << "cinn-ir: cannot write to standard output\n";
  } catch (const cinn_ir::ParseError& error) {
    std::cerr << error.what() << '\n';
  } catch (const std::bad_alloc&) {
    std::cerr << "cinn-ir: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "cinn-ir: " << error.what() << '\n';
  }
  return kUnusable;
}
