#include <cinn_ir/escape.h>
#include <cinn_ir/report.h>
#include <fmt/core.h>

#include <ostream>
#include <utility>

#include "places.h"

namespace cinn_ir {
namespace {

std::string Side(const Section& section, const Difference& difference, bool on_left) {
  const std::optional<detail::Place> place = detail::PlaceOf(section, difference, on_left);
  if (!place) return "null";
  const Position position =
      place->span
          ? (on_left ? section.lhs : section.rhs).source->text().PositionOf(place->span->begin)
          : Position();
  return fmt::format(R"({{"path": {}, "line": {}, "column": {}, "text": {}}})",
                     JsonString(ToString(place->path)), position.line, position.column,
                     JsonString(place->text));
}

}  // namespace

std::string JsonString(std::string_view text) {
  std::string out = "\"";
  while (!text.empty()) {
    const auto c = static_cast<std::uint32_t>(TakeCodePoint(text).value_or(0xfffd));
    if (c == '"' || c == '\\' || c == '\n') {
      out += {'\\', c == '\n' ? 'n' : static_cast<char>(c)};
    } else if (c >= 0x20 && c < 0x7f) {
      out += static_cast<char>(c);
    } else if (c < 0x10000) {
      out += fmt::format("\\u{:04x}", c);
    } else {
      out += fmt::format("\\u{:04x}\\u{:04x}", 0xd7c0 + (c >> 10), 0xdc00 + (c & 0x3ff));
    }
  }
  return out += '"';
}

void WriteJson(const Report& report, std::ostream& out) {
  const bool is_pair = report.kind == Report::Kind::kPair;
  const std::string_view title = report.kind == Report::Kind::kFolders ? "file" : "pass";
  out << R"({"equal": )" << (report.all_same() ? "true" : "false") << R"(, "differences": [)";
  const char* separator = "\n";
  for (const Section& section : report.sections) {
    for (const Difference& difference : section.diff.differences) {
      out << std::exchange(separator, ",\n")
          << fmt::format(R"(  {{"kind": "{}", "lhs": {}, "rhs": {}, "reason": {})",
                         EnumName(difference.kind), Side(section, difference, true),
                         Side(section, difference, false), JsonString(difference.reason));
      if (!is_pair) out << fmt::format(R"(, "{}": {})", title, JsonString(section.title));
      out << '}';
    }
  }
  out << ']';
  if (is_pair) {
    if (!report.sections.empty() && !report.sections[0].diff.hint.empty())
      out << R"(, "hint": )" << JsonString(report.sections[0].diff.hint);
  } else {
    out << (report.kind == Report::Kind::kFolders ? R"(, "files": [)" : R"(, "passes": [)");
    separator = "\n";
    for (const Section& section : report.sections) {
      out << std::exchange(separator, ",\n")
          << fmt::format(R"(  {{"{}": {}, "status": "{}")", title, JsonString(section.title),
                         detail::StatusWord(section.status));
      if (!section.note.empty()) out << R"(, "note": )" << JsonString(section.note);
      if (!section.diff.hint.empty()) out << R"(, "hint": )" << JsonString(section.diff.hint);
      out << '}';
    }
    out << ']';
  }
  out << "}\n";
}

}  // namespace cinn_ir
