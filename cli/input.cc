#include "input.h"

#include <cinn_ir/escape.h>
#include <cinn_ir/functions.h>
#include <cinn_ir/verify.h>

#include <algorithm>
#include <filesystem>
#include <iostream>

namespace cinn_ir::cli {

void RequireStandardInputOnce(std::span<const std::string> paths) {
  if (std::ranges::count(paths, "-") > 1) throw Error("only one file can be standard input");
}

bool IsFolder(const std::string& path) {
  std::error_code unreadable;
  return path != "-" && std::filesystem::is_directory(path, unreadable);
}

bool PassesVerify(const Source& source) {
  const std::vector<Problem> problems = FindProblems(source.root());
  for (const Problem& problem : problems)
    std::cerr << source.text().Report(source.Locate(problem.path), problem.message) << '\n';
  return problems.empty();
}

LoweredFunc OnlyFunction(const Source& source) {
  LoweredFunc func = SoleFunction(source.root());
  if (!func.defined()) throw Error(Printable(source.text().name()) + " must hold one function");
  return func;
}

}  // namespace cinn_ir::cli
