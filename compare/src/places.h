// Where a difference stands in the two texts. Every output format starts from this.
#pragma once

#include <cinn_ir/compare_words.h>
#include <cinn_ir/report.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cinn_ir::detail {

struct Place {
  Path path;
  /// Empty if the side has no text.
  std::optional<Span> span;
  /// What stands there, as it was written.
  std::string text;
};

/// Nothing for the side that lacks an item.
std::optional<Place> PlaceOf(const Section& section, const Difference& difference, bool on_left);

/// The first lines of the function and the statements around a place.
std::vector<std::size_t> EnclosingLines(const Program& program, const Place& place);

/// The line before which a missing item would stand.
std::size_t LineOfGap(const Program& program, Path path);

/// The text of the whole side.
Span ExtentOf(const Program& program);

/// "changed: function f", for each function of a section that differs.
std::vector<std::string> FunctionSummary(const Section& section);

std::string_view StatusWord(Section::Status status);

/// A path of any length, cut to fit a line.
std::string Abridged(const Path& path);

}  // namespace cinn_ir::detail
