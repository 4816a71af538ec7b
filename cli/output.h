// Where a subcommand's results go.
#pragma once

#include <cinn_ir/report.h>

#include <string>

#include "command.h"

namespace cinn_ir::cli {

/// Runs `action`. Unless `file` is empty, what it prints replaces that file at the end, so a
/// failure or a signal leaves the file as it was.
ExitCode RunInto(const std::string& file, const Action& action);

/// Writes a report in `format`, and why files were unreadable to standard error.
void Show(const Report& report, const std::string& format);
void ShowErrors(const Report& report);

}  // namespace cinn_ir::cli
