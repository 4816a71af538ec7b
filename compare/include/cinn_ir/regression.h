// Reports on many programs at once: two folders of dumps, or the passes in a log.
#pragma once

#include <cinn_ir/report.h>

#include <array>
#include <filesystem>
#include <vector>

namespace cinn_ir {

/// The files below `folder` that hold IR, relative to it and sorted: every `*.ir`, and Paddle's
/// `lowered_function.txt`. It adds the number of other files to `others`. Throws ParseError if the
/// folder cannot be read.
std::vector<std::filesystem::path> FindIrFiles(const std::filesystem::path& folder,
                                               std::size_t* others = nullptr);

/// Reads two files side by side, on two cores. Where they have the same statements they share
/// them, so two versions of a large dump take little more memory than one. Throws ParseError.
std::array<Program, 2> ReadPair(const std::string& before, const std::string& after,
                                const CompareOptions& options = {});

/// Pairs files by relative path and functions by name, on all cores. A file that cannot be read
/// gets a section that says why. Throws ParseError if neither folder holds IR.
Report CompareFolders(const std::filesystem::path& before, const std::filesystem::path& after,
                      const CompareOptions& options = {});

/// For each function in a glog log, compares each dump with the one before it. Throws ParseError
/// if the log holds no dump.
Report ComparePasses(const SourceText& log, const CompareOptions& options = {});

/// Parses as compactly as `options` allow.
inline Sharing SharingFor(const CompareOptions& options) {
  return options.match_sharing ? Sharing::kTree : Sharing::kCompact;
}

}  // namespace cinn_ir
