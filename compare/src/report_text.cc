#include <cinn_ir/escape.h>
#include <cinn_ir/report.h>
#include <fmt/core.h>

#include <algorithm>
#include <ostream>

#include "places.h"

namespace cinn_ir {
namespace {

using detail::Place;

constexpr std::string_view kBold = "1";
constexpr std::string_view kFaint = "2";
constexpr std::string_view kRed = "31";
constexpr std::string_view kGreen = "32";

class TextWriter {
 public:
  TextWriter(std::ostream& out, bool color) : out_(out), color_(color) {}

  void Write(const Report& report) {
    for (const Section& section : report.sections) {
      const bool listed =
          report.kind == Report::Kind::kPasses ||
          (report.kind == Report::Kind::kFolders && section.status != Section::Status::kSame);
      if (listed)
        out_ << Paint(section.status == Section::Status::kSame ? kFaint : kBold,
                      fmt::format("{}: {}", detail::StatusWord(section.status),
                                  Printable(section.title)))
             << '\n';
      if (report.kind == Report::Kind::kFolders) {
        for (const std::string& line : detail::FunctionSummary(section))
          out_ << "  " << line << '\n';
      }
      if (!section.note.empty()) out_ << "  " << section.note << '\n';
      if (section.diff.empty()) continue;
      if (listed) out_ << '\n';
      Differences(section);
      if (listed) out_ << '\n';
    }
    if (!report.summary.empty()) out_ << report.summary << '\n';
  }

 private:
  std::string Paint(std::string_view code, std::string_view text) const {
    return color_ ? fmt::format("\x1b[{}m{}\x1b[0m", code, text) : std::string(text);
  }

  void Differences(const Section& section) {
    const std::size_t count = section.diff.size();
    // Without a text, as for a large DAG, one cause can show up very many times.
    const std::size_t shown =
        std::min(count, section.lhs.source && section.rhs.source ? kMostShown : 3);
    context_.clear();
    for (std::size_t i = 0; i < shown; ++i) Entry(section, section.diff.differences[i]);
    out_ << fmt::format("{} difference{}", count, count == 1 ? "" : "s");
    if (shown < count)
      out_ << fmt::format(", of which the first {} are shown; the JSON report lists all", shown);
    out_ << '\n';
    if (!section.diff.hint.empty()) out_ << "hint: " << section.diff.hint << '\n';
  }

  static std::string Where(const Program& program, const std::optional<Place>& place,
                           const Difference::Side& side) {
    if (!program.source) return detail::Abridged(side.path.ToPath());
    const SourceText& text = program.source->text();
    if (!place) {
      const std::size_t line =
          std::min(detail::LineOfGap(program, side.path.ToPath()), text.line_count());
      return fmt::format("{}:{} (absent)", Printable(text.name()), line);
    }
    const Position position = text.PositionOf(place->span->begin);
    return fmt::format("{}:{}:{}", Printable(text.name()), position.line, position.column);
  }

  void Entry(const Section& section, const Difference& difference) {
    const std::optional<Place> lhs = detail::PlaceOf(section, difference, true);
    const std::optional<Place> rhs = detail::PlaceOf(section, difference, false);
    out_ << Paint(kBold, fmt::format("{}: {}", EnumName(difference.kind), difference.reason))
         << '\n';
    out_ << Paint(kRed, "  --- " + Where(section.lhs, lhs, difference.lhs)) << '\n';
    out_ << Paint(kGreen, "  +++ " + Where(section.rhs, rhs, difference.rhs)) << '\n';
    Context(lhs ? section.lhs : section.rhs, lhs ? *lhs : *rhs);
    if (lhs) Lines(section.lhs, *lhs, '-', kRed);
    if (rhs) Lines(section.rhs, *rhs, '+', kGreen);
    out_ << '\n';
  }

  static std::string Plain(const SourceText& text, std::size_t line) {
    const MarkedLine marked = text.Mark(text.Line(line));
    return marked.marked + marked.after;
  }

  /// The lines that enclose a place, less those that the entry before it showed.
  void Context(const Program& program, const Place& place) {
    constexpr std::size_t kMostLines = 10;
    const std::vector<std::size_t> lines = detail::EnclosingLines(program, place);
    std::vector<std::string> texts;
    for (std::size_t i = lines.size() - std::min(lines.size(), kMostLines); i < lines.size(); ++i)
      texts.push_back(Plain(program.source->text(), lines[i]));
    std::size_t repeated =
        std::mismatch(texts.begin(), texts.end(), context_.begin(), context_.end()).first -
        texts.begin();
    if (repeated == texts.size() && repeated > 0) --repeated;
    for (std::size_t i = repeated; i < texts.size(); ++i) {
      out_ << Paint(kFaint,
                    fmt::format("  {:>6} | {}", lines[lines.size() - texts.size() + i], texts[i]))
           << '\n';
    }
    context_ = std::move(texts);
  }

  void Lines(const Program& program, const Place& place, char sign, std::string_view code) {
    constexpr std::size_t kMostLines = 12;
    const auto row = [&](std::string_view number, std::string_view text) {
      out_ << Paint(code, fmt::format("{} {:>6} | ", sign, number)) << text << '\n';
    };
    if (!place.span) return row("", place.text);
    const SourceText& text = program.source->text();
    const std::size_t first = text.LineOf(place.span->begin);
    const std::size_t last = text.LineOf(std::max(place.span->begin + 1, place.span->end) - 1);
    if (first == last) {
      const MarkedLine line = text.Mark(*place.span);
      row(std::to_string(first), line.before + Paint(code, line.marked) + line.after);
      out_ << fmt::format("  {:>6} | ", "") << Paint(code, line.Underline()) << '\n';
      return;
    }
    const std::size_t shown = last - first < kMostLines ? last - first + 1 : kMostLines - 2;
    for (std::size_t line = first; line < first + shown; ++line)
      row(std::to_string(line), Paint(code, Plain(text, line)));
    if (first + shown <= last)
      row("", fmt::format("... and {} more lines", last + 1 - first - shown));
  }

  std::ostream& out_;
  bool color_;
  std::vector<std::string> context_;
};

}  // namespace

void WriteText(const Report& report, std::ostream& out, bool color) {
  TextWriter(out, color).Write(report);
}

}  // namespace cinn_ir
