// Shows differences at their places in the text, for a terminal, as JSON, or as a web page.
#pragma once

#include <cinn_ir/ir_diff.h>
#include <cinn_ir/source.h>

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cinn_ir {

/// One side of a comparison.
struct Program {
  Program() = default;
  /// The part of a parsed text that `path` leads to.
  explicit Program(const Source& text, Path path = {});
  /// IR that was never text. It is printed, unless that would be huge or could not be read back.
  Program(const Node& ir, const std::string& name);

  /// A path from `node`, as one from the root of `source`.
  Path FromRoot(const Path& path) const;

  Node node;
  std::optional<Source> source;
  Path prefix;
};

/// One pair of files, or one pass over one function.
struct Section {
  enum class Status : std::uint8_t { kSame, kChanged, kAppeared, kVanished, kCutOff, kUnreadable };

  std::string title;
  Status status = Status::kSame;
  /// Why it could not be read, or anything else to know. It is safe to print.
  std::string note = {};
  Program lhs = {};
  Program rhs = {};
  Diff diff = {};
};

/// Compares two programs with IrDiff or IrDiffByName. Declarations that a dump only implies are
/// left out, unless nothing else differs.
Section CompareSides(Program lhs, Program rhs, const CompareOptions& options = {},
                     decltype(&IrDiff) find = &IrDiff);

struct Report {
  enum class Kind : std::uint8_t { kPair, kFolders, kPasses };

  Kind kind = Kind::kPair;
  std::vector<Section> sections = {};
  /// The closing line. It is safe to print.
  std::string summary = {};

  std::size_t Count(Section::Status status) const;
  bool all_same() const { return Count(Section::Status::kSame) == sections.size(); }
};

/// Text and HTML show this many differences for each section, and count the rest.
inline constexpr std::size_t kMostShown = 200;

void WriteText(const Report& report, std::ostream& out, bool color = false);
void WriteJson(const Report& report, std::ostream& out);
/// A JSON string. Only ASCII is left as it is, so that it is safe on a terminal too.
std::string JsonString(std::string_view text);
/// One page that needs no other file and runs no script.
void WriteHtml(const Report& report, std::ostream& out);

/// The text report on two programs; empty if they are equal.
std::string DiffText(Program lhs, Program rhs, const CompareOptions& options = {});

}  // namespace cinn_ir
