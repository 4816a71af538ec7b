// What the subcommands ask of their inputs.
#pragma once

#include <cinn_ir/func.h>
#include <cinn_ir/source.h>

#include <span>
#include <string>

namespace cinn_ir::cli {

/// Throws Error if two of them are `-`, since the second would be read as empty.
void RequireStandardInputOnce(std::span<const std::string> paths);

bool IsFolder(const std::string& path);

/// Writes each problem that Verify finds to standard error, at its place.
bool PassesVerify(const Source& source);

/// Throws Error unless the source holds exactly one function.
LoweredFunc OnlyFunction(const Source& source);

}  // namespace cinn_ir::cli
