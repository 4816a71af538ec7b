#include "places.h"

#include <cinn_ir/escape.h>
#include <cinn_ir/func.h>
#include <cinn_ir/printer.h>
#include <fmt/core.h>

#include <algorithm>

namespace cinn_ir::detail {

std::optional<Place> PlaceOf(const Section& section, const Difference& difference, bool on_left) {
  if (difference.kind == (on_left ? Difference::Kind::kInserted : Difference::Kind::kRemoved))
    return std::nullopt;
  const Program& program = on_left ? section.lhs : section.rhs;
  Place place{(on_left ? difference.lhs : difference.rhs).path.ToPath(), std::nullopt, {}};
  const Waypoint end = Follow(program.node, place.path).back();
  if (!program.source) {
    place.text = PrintBrief(end.node);
    return place;
  }
  const SourceText& text = program.source->text();
  Span span = program.source->Locate(program.FromRoot(place.path));
  // A field with no text of its own is shown as the first line of its statement.
  if (difference.is_wrapper || (!IsExpr(end.node.kind()) && end.steps < place.path.size())) {
    std::string_view head = text.Text(span);
    const std::size_t line_end = head.find_first_of("\r\n");
    if (line_end != std::string_view::npos)
      head = head.substr(0, head.substr(0, line_end).find_last_not_of(" \t{") + 1);
    span.end = span.begin + std::max<std::size_t>(head.size(), 1);
  }
  place.span = span;
  place.text = text.Text(span);
  return place;
}

std::vector<std::size_t> EnclosingLines(const Program& program, const Place& place) {
  if (!place.span) return {};
  const SourceText& text = program.source->text();
  std::vector<std::size_t> lines;
  for (const Span span : program.source->Enclosing(program.FromRoot(place.path))) {
    const std::size_t line = text.LineOf(span.begin);
    if (line < text.LineOf(place.span->begin) && (lines.empty() || lines.back() != line))
      lines.push_back(line);
  }
  return lines;
}

std::size_t LineOfGap(const Program& program, Path path) {
  const SourceText& text = program.source->text();
  if (path.size() > 1 && path[path.size() - 2].name == "temp_buffers" && path.back().index == 0) {
    // The first temporary would stand where the body starts.
    path.erase(path.end() - 2, path.end());
    path.insert(path.end(), {PathStep::Field("body"),
                             PathStep::Field("stmts"),
                             {PathStep::Kind::kMissingIndex, {}, 0}});
  }
  const bool among_statements = path.size() == 1 || path[path.size() - 2].name == "stmts" ||
                                path[path.size() - 2].name == "functions" ||
                                path[path.size() - 2].name == "temp_buffers";
  if (path.back().kind != PathStep::Kind::kMissingIndex || !among_statements)
    return text.LineOf(program.source->Locate(program.FromRoot(path)).begin);
  const std::size_t index = path.back().index;
  path.back() = PathStep::Index(index == 0 ? 0 : index - 1);
  const Span neighbour = program.source->Locate(program.FromRoot(path));
  return index == 0 ? text.LineOf(neighbour.begin) : text.LineOf(neighbour.end - 1) + 1;
}

Span ExtentOf(const Program& program) { return program.source->Locate(program.prefix); }

std::vector<std::string> FunctionSummary(const Section& section) {
  std::vector<std::string> lines;
  for (const Difference& difference : section.diff.differences) {
    const bool inserted = difference.kind == Difference::Kind::kInserted;
    const Path path = (inserted ? difference.rhs : difference.lhs).path.ToPath();
    for (const Waypoint& point : Follow((inserted ? section.rhs : section.lhs).node, path)) {
      const auto* func = point.node.As<FuncNode>();
      if (func == nullptr) continue;
      const bool whole =
          point.steps == path.size() && difference.kind != Difference::Kind::kChanged;
      std::string line = fmt::format("{}: function {}",
                                     !whole     ? "changed"
                                     : inserted ? "appeared"
                                                : "vanished",
                                     Excerpt(func->name.view(), 200));
      if (lines.empty() || lines.back() != line) lines.push_back(std::move(line));
    }
  }
  return lines;
}

std::string_view StatusWord(Section::Status status) {
  constexpr std::string_view kWords[] = {"unchanged", "changed", "appeared",
                                         "vanished",  "cut off", "unreadable"};
  return kWords[static_cast<int>(status)];
}

std::string Abridged(const Path& path) {
  constexpr std::size_t kEnd = 100;
  const std::string text = ToString(path);
  if (text.size() <= 2 * kEnd) return path.empty() ? "the root" : text;
  return Printable(text.substr(0, kEnd) + " ... " + text.substr(text.size() - kEnd));
}

}  // namespace cinn_ir::detail
