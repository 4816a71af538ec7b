#include "output.h"

#include <cinn_ir/replace_file.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>
#include <memory>
#include <sstream>

namespace cinn_ir::cli {
namespace {

bool goes_to_file = false;

bool WantsColor() {
  const char* no_color = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return !goes_to_file && isatty(STDOUT_FILENO) != 0 && no_color == nullptr &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

}  // namespace

ExitCode RunInto(const std::string& file, const Action& action) {
  if (file.empty() || file == "-") return action();
  goes_to_file = true;
  std::stringbuf printed;
  const auto restore = [](std::streambuf* original) { std::cout.rdbuf(original); };
  const std::unique_ptr<std::streambuf, decltype(restore)> original(std::cout.rdbuf(&printed));
  const ExitCode code = action();
  // A stream swallows the exception when its string cannot grow.
  if (!std::cout) throw std::bad_alloc();
  if (code == kSame || !printed.view().empty()) ReplaceFile(file, printed.view());
  return code;
}

void ShowErrors(const Report& report) {
  for (const Section& section : report.sections) {
    if (section.status == Section::Status::kUnreadable) std::cerr << section.note << '\n';
  }
}

void Show(const Report& report, const std::string& format) {
  if (format == "json") WriteJson(report, std::cout);
  if (format == "html") WriteHtml(report, std::cout);
  if (format == "text") WriteText(report, std::cout, WantsColor());
  std::cout.flush();
  ShowErrors(report);
}

}  // namespace cinn_ir::cli
