// The two texts side by side. Unchanged stretches fold with <details>, so the page needs no script.
#include <cinn_ir/detail/mix.h>
#include <cinn_ir/escape.h>
#include <cinn_ir/report.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ostream>
#include <span>

#include "align.h"
#include "places.h"

namespace cinn_ir {
namespace {

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>cinn-ir report</title>
<style>
:root { color-scheme: light dark; --rule: #8884; --tint: #8881; }
body { font: 14px system-ui, sans-serif; margin: 1.5em; }
h1 { font-size: 1.3em; }
section { margin: .6em 0; }
.title { font-weight: 600; padding: .3em 0; overflow-wrap: anywhere; }
.quiet { font-weight: 400; opacity: .65; }
.sides { border: 1px solid var(--rule); border-radius: 4px; margin: .4em 0 1.2em; }
.row { display: grid; grid-template-columns: 4em minmax(0, 1fr) 4em minmax(0, 1fr); }
.row > *, pre { font: 12px/1.5 ui-monospace, monospace; white-space: pre-wrap; overflow-wrap: anywhere; }
.row > i { font-style: normal; text-align: right; padding-right: .8em; opacity: .55; user-select: none; }
.row > i:nth-child(3) { border-left: 1px solid var(--rule); }
.names { background: var(--tint); border-bottom: 1px solid var(--rule); font-weight: 600; }
.old { background: #f8514922; } .old mark { background: #f8514966; }
.new { background: #2ea04322; } .new mark { background: #2ea04366; }
mark { color: inherit; border-radius: 2px; }
.why { background: #d2992222; padding: .2em .8em; overflow-wrap: anywhere; }
.fold { background: #388bfd1a; padding: .15em .8em; font-size: 12px; }
summary { cursor: pointer; }
</style>
</head>
<body>
)";

constexpr std::size_t kContextLines = 3;
constexpr std::size_t kMostFoldedLines = 2000;
constexpr std::size_t kMostChangedLines = 500;
constexpr std::size_t kLongestLine = 20'000;

/// For text that is already safe to print.
std::string Html(std::string_view text) {
  std::string out;
  for (const char c : text) {
    out += c == '<'   ? "&lt;"
           : c == '>' ? "&gt;"
           : c == '&' ? "&amp;"
           : c == '"' ? "&quot;"
                      : std::string_view(&c, 1);
  }
  return out;
}

std::string SourceHtml(std::string_view text) {
  std::string line(text.substr(0, kLongestLine + 1));
  std::replace(line.begin(), line.end(), '\t', ' ');
  return Html(Excerpt(line, kLongestLine));
}

/// Lines [begin, end) of one side.
struct Lines {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t size() const { return end - begin; }
};
using BothSides = std::array<Lines, 2>;

/// A line number for each side; 0 for none.
using Row = std::array<std::size_t, 2>;

struct Hunk {
  BothSides lines;
  std::vector<const Difference*> differences;
};

class SideBySide {
 public:
  SideBySide(const Section& section, std::ostream& out) : section_(section), out_(out) {}

  void Write() {
    BothSides whole;
    for (const int side : {0, 1}) {
      const Span extent = detail::ExtentOf(program(side));
      whole[side] = {text(side).LineOf(extent.begin), text(side).LineOf(extent.end - 1) + 1};
    }
    const std::vector<Hunk> hunks = FindHunks(whole);
    out_
        << fmt::format(
               R"(<div class="sides"><div class="row names"><i></i><b>{}</b><i></i><b>{}</b></div>)",
               Html(Printable(text(0).name())), Html(Printable(text(1).name())))
        << '\n';
    std::array<std::size_t, 2> done = {whole[0].begin, whole[1].begin};
    for (const Hunk& hunk : hunks) {
      Unchanged({Lines{done[0], hunk.lines[0].begin}, Lines{done[1], hunk.lines[1].begin}});
      for (const Difference* difference : hunk.differences) out_ << Why(*difference);
      std::vector<Row> changed;
      Zip(hunk.lines, kMostChangedLines, changed);
      Rows(changed);
      if (const std::size_t rows = Height(hunk.lines); rows > kMostChangedLines)
        Omitted(rows - kMostChangedLines);
      done = {hunk.lines[0].end, hunk.lines[1].end};
    }
    if (section_.diff.size() <= kMostShown)
      Unchanged({Lines{done[0], std::max(done[0], whole[0].end)},
                 Lines{done[1], std::max(done[1], whole[1].end)}});
    out_ << "</div>\n";
  }

  static std::string Why(const Difference& difference) {
    return fmt::format("<div class=\"why\"><b>{}:</b> {}</div>\n", EnumName(difference.kind),
                       Html(difference.reason));
  }

 private:
  const Program& program(int side) const { return side == 0 ? section_.lhs : section_.rhs; }
  const SourceText& text(int side) const { return program(side).source->text(); }
  static std::size_t Height(const BothSides& lines) {
    return std::max(lines[0].size(), lines[1].size());
  }

  /// Differences on the same lines share a hunk. Hunks follow each other on both sides.
  std::vector<Hunk> FindHunks(const BothSides& whole) {
    std::vector<Hunk> found;
    for (std::size_t i = 0; i < std::min(section_.diff.size(), kMostShown); ++i) {
      const Difference& difference = section_.diff.differences[i];
      Hunk& hunk = found.emplace_back(Hunk{{}, {&difference}});
      for (const int side : {0, 1}) {
        if (const std::optional<detail::Place> place =
                detail::PlaceOf(section_, difference, side == 0)) {
          marks_[side].push_back(*place->span);
          hunk.lines[side] = {
              text(side).LineOf(place->span->begin),
              text(side).LineOf(std::max(place->span->begin + 1, place->span->end) - 1) + 1};
        } else {
          const std::size_t line = detail::LineOfGap(
              program(side), (side == 0 ? difference.lhs : difference.rhs).path.ToPath());
          hunk.lines[side].begin = hunk.lines[side].end =
              std::clamp(line, whole[side].begin, whole[side].end);
        }
      }
    }
    for (std::vector<Span>& marks : marks_)
      std::sort(marks.begin(), marks.end(), [](Span a, Span b) { return a.begin < b.begin; });
    std::stable_sort(found.begin(), found.end(), [](const Hunk& a, const Hunk& b) {
      return a.lines[0].begin < b.lines[0].begin;
    });
    std::vector<Hunk> hunks;
    for (Hunk& hunk : found) {
      while (!hunks.empty() && (hunk.lines[0].begin < hunks.back().lines[0].end ||
                                hunk.lines[1].begin < hunks.back().lines[1].end)) {
        const Hunk& earlier = hunks.back();
        for (const int side : {0, 1}) {
          hunk.lines[side] = {std::min(hunk.lines[side].begin, earlier.lines[side].begin),
                              std::max(hunk.lines[side].end, earlier.lines[side].end)};
        }
        hunk.differences.insert(hunk.differences.begin(), earlier.differences.begin(),
                                earlier.differences.end());
        hunks.pop_back();
      }
      hunks.push_back(std::move(hunk));
    }
    return hunks;
  }

  std::string Cell(int side, std::size_t number) const {
    const Span line = text(side).Line(number);
    std::string html;
    std::uint32_t done = line.begin;
    for (const Span mark : marks_[side]) {
      const Span part = {std::max(mark.begin, done), std::min(mark.end, line.end)};
      if (part.begin >= part.end) continue;
      html += SourceHtml(text(side).Text({done, part.begin})) + "<mark>" +
              SourceHtml(text(side).Text(part)) + "</mark>";
      done = part.end;
    }
    const char* style = html.empty() ? "" : side == 0 ? " class=\"old\"" : " class=\"new\"";
    return fmt::format("<i>{}</i><span{}>{}{}</span>", number, style, html,
                       SourceHtml(text(side).Text({done, line.end})));
  }

  /// Appends rows for these lines, side by side from the top, until there are `most`.
  static void Zip(const BothSides& lines, std::size_t most, std::vector<Row>& rows) {
    for (std::size_t i = 0; i < Height(lines) && rows.size() < most; ++i) {
      rows.push_back({i < lines[0].size() ? lines[0].begin + i : 0,
                      i < lines[1].size() ? lines[1].begin + i : 0});
    }
  }

  /// Puts lines of the same text side by side. Equal programs can differ in braces and comments.
  std::vector<Row> Paired(const BothSides& lines) const {
    std::array<detail::Keys, 2> keys;
    for (const int side : {0, 1}) {
      for (std::size_t number = lines[side].begin; number < lines[side].end; ++number) {
        const std::string_view line = text(side).Text(text(side).Line(number));
        keys[side].push_back(
            detail::HashBytes(line.substr(std::min(line.find_first_not_of(" \t"), line.size()))));
      }
    }
    std::vector<Row> rows;
    detail::Split(
        {{lines[0].begin, lines[1].begin}, {lines[0].end, lines[1].end}},
        detail::MatchKeys(keys[0], keys[1]),
        [&](const detail::Gap& gap) {
          Zip({Lines{gap.begin.lhs, gap.end.lhs}, Lines{gap.begin.rhs, gap.end.rhs}}, -1, rows);
        },
        [&](detail::Match at) { rows.push_back({at.lhs, at.rhs}); });
    return rows;
  }

  void Rows(std::span<const Row> rows) {
    for (const Row& row : rows) {
      out_ << "<div class=\"row\">";
      for (const int side : {0, 1})
        out_ << (row[side] != 0 ? Cell(side, row[side]) : "<i></i><span></span>");
      out_ << "</div>\n";
    }
  }

  void Omitted(std::size_t rows) {
    out_ << fmt::format("<div class=\"fold\">{} lines left out</div>\n", rows);
  }

  void Unchanged(const BothSides& lines) {
    const std::vector<Row> paired = Paired(lines);
    const std::span<const Row> rows = paired;
    if (rows.size() <= 2 * kContextLines + 2) return Rows(rows);
    const std::size_t folded = rows.size() - 2 * kContextLines;
    Rows(rows.first(kContextLines));
    if (folded > kMostFoldedLines) {
      Omitted(folded);
    } else {
      out_ << fmt::format("<details><summary class=\"fold\">{} unchanged lines</summary>\n",
                          folded);
      Rows(rows.subspan(kContextLines, folded));
      out_ << "</details>\n";
    }
    Rows(rows.last(kContextLines));
  }

  const Section& section_;
  std::ostream& out_;
  std::array<std::vector<Span>, 2> marks_;
};

void WriteDifferences(const Section& section, std::ostream& out) {
  const std::size_t count = section.diff.size();
  out << fmt::format("<p>{} difference{}", count, count == 1 ? "" : "s");
  if (count > kMostShown) out << fmt::format(", of which the first {} are shown", kMostShown);
  if (!section.diff.hint.empty()) out << "; " << Html(section.diff.hint);
  out << "</p>\n";
  if (section.lhs.source && section.rhs.source) return SideBySide(section, out).Write();
  for (std::size_t i = 0; i < std::min(count, kMostShown); ++i)
    out << SideBySide::Why(section.diff.differences[i]);
}

}  // namespace

void WriteHtml(const Report& report, std::ostream& out) {
  out << kHead << "<h1>"
      << (!report.summary.empty() ? Html(report.summary)
          : report.all_same()     ? "The programs are equal"
                                  : "The programs differ")
      << "</h1>\n";
  for (const Section& section : report.sections) {
    const bool same = section.status == Section::Status::kSame;
    if (same && report.kind != Report::Kind::kPasses) continue;
    const bool folds = report.kind != Report::Kind::kPair && !section.diff.empty();
    const std::string title =
        fmt::format("{}: {}", detail::StatusWord(section.status), Html(Printable(section.title)));
    out << "<section>";
    if (folds) out << "<details open><summary class=\"title\">" << title << "</summary>\n";
    if (!folds && report.kind != Report::Kind::kPair)
      out << fmt::format("<div class=\"title{}\">{}</div>\n", same ? " quiet" : "", title);
    if (report.kind == Report::Kind::kFolders) {
      for (const std::string& line : detail::FunctionSummary(section))
        out << "<div>" << Html(line) << "</div>\n";
    }
    if (!section.note.empty()) out << "<pre>" << Html(section.note) << "</pre>\n";
    if (!section.diff.empty()) WriteDifferences(section, out);
    out << (folds ? "</details>" : "") << "</section>\n";
  }
  out << "</body>\n</html>\n";
}

}  // namespace cinn_ir
