#include <cinn_ir/escape.h>
#include <cinn_ir/parallel.h>
#include <cinn_ir/regression.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "stems.h"

namespace cinn_ir {
namespace {

namespace fs = std::filesystem;
using Status = Section::Status;

/// A file that only one folder has is read too, so that a broken one is not passed over.
Section CompareFile(const std::array<std::optional<fs::path>, 2>& files,
                    const CompareOptions& options) {
  std::array<Program, 2> programs;
  std::string errors;
  for (const int side : {0, 1}) {
    try {
      if (files[side])
        programs[side] =
            Program(Source(SourceText::Read(files[side]->string()), SharingFor(options)));
    } catch (const ParseError& error) {
      errors.append(errors.empty() ? "" : "\n").append(error.what());
    }
  }
  if (!errors.empty()) return {{}, Status::kUnreadable, errors};
  if (!files[0] || !files[1]) return {{}, files[0] ? Status::kVanished : Status::kAppeared};
  return CompareSides(std::move(programs[0]), std::move(programs[1]), options, &IrDiffByName);
}

}  // namespace

std::vector<fs::path> FindIrFiles(const fs::path& folder, std::size_t* others) {
  std::vector<fs::path> files;
  try {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(
             folder, fs::directory_options::follow_directory_symlink)) {
      std::error_code broken_link;
      if (entry.is_directory(broken_link)) continue;
      const fs::path name = entry.path().filename();
      // Names that start with a dot are editors' locks and macOS's metadata.
      if ((name.extension() == ".ir" || name == "lowered_function.txt") &&
          !name.native().starts_with('.')) {
        files.push_back(entry.path().lexically_relative(folder));
      } else if (others != nullptr) {
        ++*others;
      }
    }
  } catch (const fs::filesystem_error& error) {
    throw ParseError(
        fmt::format("{}: cannot read it: {}",
                    Printable((error.path1().empty() ? folder : error.path1()).string()),
                    error.code().message()),
        {});
  }
  std::sort(files.begin(), files.end());
  return files;
}

Report CompareFolders(const fs::path& before, const fs::path& after,
                      const CompareOptions& options) {
  const detail::Stems valid(options);
  std::size_t others = 0;
  const std::vector<fs::path> lhs = FindIrFiles(before, &others);
  const std::vector<fs::path> rhs = FindIrFiles(after, &others);
  std::vector<fs::path> all;
  std::set_union(lhs.begin(), lhs.end(), rhs.begin(), rhs.end(), std::back_inserter(all));
  if (all.empty()) {
    throw ParseError(
        fmt::format("neither {} nor {} holds a file named *.ir or lowered_function.txt",
                    Printable(before.string()), Printable(after.string())),
        {});
  }
  Report report{Report::Kind::kFolders, std::vector<Section>(all.size())};
  ParallelFor(all.size(), [&](std::size_t i) {
    const auto in = [&](const fs::path& folder, const std::vector<fs::path>& files) {
      return std::binary_search(files.begin(), files.end(), all[i]) ? std::optional(folder / all[i])
                                                                    : std::nullopt;
    };
    report.sections[i] = CompareFile({in(before, lhs), in(after, rhs)}, options);
    report.sections[i].title = all[i].string();
  });
  report.summary =
      fmt::format("{} file{}: {} same, {} changed, {} appeared, {} vanished, {} unreadable",
                  all.size(), all.size() == 1 ? "" : "s", report.Count(Status::kSame),
                  report.Count(Status::kChanged), report.Count(Status::kAppeared),
                  report.Count(Status::kVanished), report.Count(Status::kUnreadable));
  if (others > 0)
    report.summary +=
        fmt::format("; {} more not named *.ir or lowered_function.txt, and not compared", others);
  return report;
}

}  // namespace cinn_ir
