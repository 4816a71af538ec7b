// `hash` and `dedup`. Both go on past a file that they cannot read.
#include <cinn_ir/deduplicate.h>
#include <cinn_ir/escape.h>
#include <cinn_ir/functions.h>
#include <cinn_ir/parallel.h>
#include <cinn_ir/regression.h>
#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <iostream>
#include <memory>
#include <mutex>

#include "command.h"
#include "input.h"

namespace cinn_ir::cli {
namespace {

struct HashArguments {
  std::vector<std::string> paths;
  CompareOptions options;
};

/// A counter on standard error, if that is a terminal.
class Progress {
 public:
  explicit Progress(std::size_t total) : total_(total) {}
  ~Progress() {
    if (visible_) std::cerr << "\r\x1b[K" << std::flush;
  }

  void Step() {
    if (!visible_) return;
    const std::lock_guard lock(mutex_);
    const auto now = std::chrono::steady_clock::now();
    if (++done_ < total_ && now < next_) return;
    next_ = now + std::chrono::milliseconds(100);
    std::cerr << fmt::format("\rread {} of {} files", done_, total_) << std::flush;
  }

 private:
  const bool visible_ = isatty(STDERR_FILENO) != 0;
  std::size_t total_;
  std::size_t done_ = 0;
  std::chrono::steady_clock::time_point next_;
  std::mutex mutex_;
};

std::vector<std::string> Expand(const std::vector<std::string>& paths) {
  RequireStandardInputOnce(paths);
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    if (!IsFolder(path)) {
      files.push_back(path);
      continue;
    }
    const std::vector<std::filesystem::path> found = FindIrFiles(path);
    if (found.empty())
      throw Error(Printable(path) + " holds no file named *.ir or lowered_function.txt");
    for (const std::filesystem::path& file : found) files.push_back((path / file).string());
  }
  return files;
}

/// Parses on all cores, and returns whether every file could be read.
bool ReadAll(const std::vector<std::string>& files, const CompareOptions& options,
             FunctionRef<void(std::size_t, const Node&)> use) {
  std::vector<std::string> errors(files.size());
  ParallelFor(files.size(), [&](std::size_t i) {
    try {
      use(i, Source(SourceText::Read(files[i]), SharingFor(options)).root());
    } catch (const ParseError& error) {
      errors[i] = error.what();
      use(i, Node());
    }
  });
  std::erase(errors, "");
  for (const std::string& error : errors)
    std::cerr << (isatty(STDERR_FILENO) != 0 ? "\r\x1b[K" : "") << error << '\n';
  return errors.empty();
}

ExitCode Hash(const HashArguments& args) {
  const std::vector<std::string> files = Expand(args.paths);
  std::vector<std::string> lines(files.size());
  const bool all_read = ReadAll(files, args.options, [&](std::size_t i, const Node& root) {
    if (root.defined())
      lines[i] = fmt::format("{:016x}  {}\n", IrHash(root, args.options), Printable(files[i]));
  });
  for (const std::string& line : lines) std::cout << line;
  return all_read ? kSame : kUnusable;
}

ExitCode Dedup(const HashArguments& args) {
  const std::vector<std::string> files = Expand(args.paths);
  std::vector<std::vector<Node>> by_file(files.size());
  bool all_read = false;
  {
    Progress progress(files.size());
    all_read = ReadAll(files, args.options, [&](std::size_t i, const Node& root) {
      if (root.defined())
        ForEachFunction(root, [&](const Node& one, const Path&) { by_file[i].push_back(one); });
      progress.Step();
    });
  }
  std::vector<Node> programs;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < files.size(); ++i) {
    for (const Node& program : by_file[i]) {
      programs.push_back(program);
      names.push_back(Printable(
          by_file[i].size() == 1 ? files[i] : files[i] + ':' + program.As<FuncNode>()->name.str()));
    }
  }
  const Groups groups = Deduplicate(programs, args.options);
  std::vector<std::string> lines(groups.first_of.size());
  for (std::size_t i = 0; i < programs.size(); ++i) {
    std::string& line = lines[groups.group_of[i]];
    line.append(line.empty() ? "" : "\t").append(names[i]);
  }
  for (const std::string& line : lines) std::cout << line << '\n';
  std::cout.flush();
  if (isatty(STDERR_FILENO) != 0)
    std::cerr << fmt::format("{} programs, {} distinct\n", programs.size(), lines.size());
  return all_read ? kSame : kUnusable;
}

Action Add(Command& command, ExitCode (*run)(const HashArguments&)) {
  auto args = std::make_shared<HashArguments>();
  command.Values("FILE", args->paths, "Files, folders, or - for standard input");
  command.Comparing(args->options);
  return [args, run] { return run(*args); };
}

}  // namespace

Action AddHash(Command& command) { return Add(command, Hash); }

Action AddDedup(Command& command) { return Add(command, Dedup); }

}  // namespace cinn_ir::cli
