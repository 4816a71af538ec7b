// A log mixes IR with prose, C source and whatever else the process wrote. A dump starts where a
// line looks like the head of one, and runs while a brace is open or the lines still look like IR.
#include <cinn_ir/log_reader.h>

#include <algorithm>
#include <boost/regex.hpp>
#include <locale>
#include <optional>

#include "log_lines.h"

namespace cinn_ir {
namespace {

using text::Brackets;
using text::EndOfLine;
using text::LineAfter;
using text::NextLine;
using text::StartsStatement;

constexpr std::size_t kNone = std::string_view::npos;

/// The host's locale would change what is a letter or a blank.
boost::regex Compiled(const std::string& pattern) {
  boost::regex regex;
  regex.imbue(std::locale::classic());
  regex.assign(pattern);
  return regex;
}

std::optional<boost::cmatch> Search(std::string_view text, const boost::regex& pattern,
                                    boost::match_flag_type flags = boost::match_default) {
  // Only the start of a very long line is looked at, which bounds the cost of a match.
  text = text.substr(0, kGlogMessageLimit);
  boost::cmatch match;
  try {
    return boost::regex_search(text.data(), text.data() + text.size(), match, pattern, flags)
               ? std::optional(match)
               : std::nullopt;
  } catch (const std::runtime_error&) {
    // Boost gives up after very many false starts, which a line of IR does not have.
    return std::nullopt;
  }
}

struct Prefix {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string_view thread;
  std::string_view origin;
};

/// A prefix need not start its line: it may follow a colour code, or output with no line end.
std::optional<Prefix> NextPrefix(std::string_view log, std::size_t from) {
  // It is never freed, since another thread may be reading while the process exits.
  static const auto& kPrefix = *new boost::regex(
      Compiled(R"([IWEF](?:\d{8}|\d{4}) +\d\d:\d\d:\d\d\.\d+ +(\w+) +([^\]\v]+:\d+)\]\z)"));
  constexpr std::size_t kLongest = 400;
  for (std::size_t close = log.find(']', from); close != kNone; close = log.find(']', close + 1)) {
    std::size_t digits = close;
    while (digits > from && log[digits - 1] >= '0' && log[digits - 1] <= '9') --digits;
    if (digits == close || digits == from || log[digits - 1] != ':') continue;
    const std::size_t begin = std::max(from, close - std::min(close, kLongest));
    if (const auto match = Search(log.substr(begin, close + 1 - begin), kPrefix)) {
      const auto group = [&](int index) {
        return std::string_view((*match)[index].first, match->length(index));
      };
      return Prefix{begin + match->position(), close + 1, group(1), group(2)};
    }
  }
  return std::nullopt;
}

struct Patterns {
  static const Patterns& Get() {
    static const auto* const kPatterns = new Patterns;
    return *kPatterns;
  }

  const std::string unit =
      R"(function\h+[^\s(]++\h*\(|\bModule\h+[^\s{]++\h*(?:\{\h*(?:function|\}|\z)|\z)|\bExpr\h+\d+\h*\{)";
  const std::string compound =
      R"(\bSchedule(?:Block)?\h*\([^()]*\)\h*(?:\{|\z)|\bif\h*\(.*\)\h*\{|\bif\h*\(.*\)\h*\z|)"
      R"(\b(?:(?:serial|parallel|unroll|default|(?:vectorize|thread_bind)\[[^\]]*\])\h+)?(?:poly_)?for\h*)"
      R"(\((?:[\w.]++|`[^`]*`)\h*(?:,|:\h*\w++\h*,))";
  const std::string store = R"([\w.]++\[(?:[^=]|[<>=!]=)*?\]\h=\h)";
  const std::string simple =
      store +
      R"(|(?:const\h)?[\w:<>*]++\h[\w.]++\h=\h|(?:buffer|tensor)\h[\w.]++(?::|\hon\h)|if\h*\()";
  const std::string call = R"([\w.:]++\(.*\))";

  /// What starts a dump on any line of a message.
  const boost::regex sure = Compiled(unit);
  /// What starts one on the first line with text after the prefix, or on the next.
  const boost::regex likely =
      Compiled(unit + R"(|(?:\{\h*)*+(?:)" + compound + R"()|\{\h*(?:\}\h*)?\z)");
  /// Other statements start one only where the words before them say so.
  const boost::regex announced = Compiled(R"((?:\{\h*)*+(?:)" + simple + '|' + call + ')');
  const boost::regex names_pass = Compiled("(?i:after|before)");
  const boost::regex has_body = Compiled(compound);
  const boost::regex stores = Compiled(R"((?<![\w.]))" + store);
  const boost::regex lists_elements = Compiled(R"(,\h*)" + store);
  const boost::regex assigns = Compiled(R"(\]\h*[-+*/]?=(?!=))");
  /// A line that goes on with a dump even if it is malformed.
  const boost::regex line = Compiled(R"(\{(?!\h*["'])|[},]|else\b|/[/*]|)" + unit + '|' + compound +
                                     '|' + simple + '|' + call + R"(\h*\z)");
};

/// Splits one message into its dumps.
class MessageReader {
 public:
  MessageReader(std::string_view log, const Prefix& prefix, std::size_t end,
                std::vector<LoggedDump>& dumps)
      : text_(log.substr(0, end)), prefix_(prefix), dumps_(dumps) {}

  void Run() {
    std::string_view label = prefix_.origin;
    int since = 0;  // Lines since the prefix or the last dump.
    bool is_below_label = false;
    const std::size_t earlier_dumps = dumps_.size();
    for (std::size_t at = prefix_.end; at < text_.size(); ++since) {
      const std::string_view line = NextLine(text_, at);
      at = Offset(line) + line.size();
      if (is_below_label && line.starts_with("//")) continue;
      const bool names_pass = Search(line, patterns_.names_pass).has_value();
      const std::optional<std::size_t> start =
          is_below_label && StartsStatement(text_, line, /*skips_prose=*/true)
              ? 0
              : StartIn(line, since < 2 || is_below_label || names_pass);
      const std::string_view words = Trimmed(line.substr(0, start.value_or(kNone)));
      if (!words.empty() && (since == 0 || names_pass)) label = words;
      is_below_label = !start && (names_pass || (since == 0 && dumps_.size() > earlier_dumps));
      if (!start) continue;
      LoggedDump dump = Measure(Offset(line) + *start);
      at = std::max<std::size_t>(at, dump.span.end);
      if (!IsIr(dump)) continue;
      dump.thread = prefix_.thread;
      dump.label = label;
      dumps_.push_back(std::move(dump));
      since = -1;
    }
  }

 private:
  std::size_t Offset(std::string_view part) const { return part.data() - text_.data(); }
  static std::string_view Trimmed(std::string_view words) {
    return words.substr(0, words.find_last_not_of(" \t:") + 1);
  }
  bool GoesOn(std::string_view line, bool among_statements = false) const {
    return Search(line, patterns_.line, boost::match_continuous) ||
           (among_statements &&
            (Assigns(line) || StartsStatement(text_, line, /*skips_prose=*/true)));
  }

  /// Whether `line` starts as a store does, however it goes on.
  bool Assigns(std::string_view line) const {
    const std::optional<boost::cmatch> match = Search(line, patterns_.assigns);
    return match && text::IsElement(line.substr(0, match->position() + 1));
  }

  std::optional<std::size_t> StartIn(std::string_view line, bool near_label) const {
    const auto start = [&](const boost::regex& pattern) {
      const std::optional<boost::cmatch> match = Search(line, pattern);
      return match ? static_cast<std::size_t>((*match)[0].first - line.data()) : kNone;
    };
    std::size_t first =
        near_label ? AnnouncedIn(line, start(patterns_.likely)) : start(patterns_.sure);
    // Whatever the label, a store just above a loop belongs to it.
    if (first == kNone && near_label &&
        Search(LineAfter(text_, line), patterns_.has_body, boost::match_continuous))
      first = start(patterns_.stores);
    return first != kNone ? std::optional(first) : std::nullopt;
  }

  /// Where a statement follows a label, if that is before `limit`; else `limit`.
  std::size_t AnnouncedIn(std::string_view line, std::size_t limit) const {
    constexpr int kMostLabels = 8;
    std::size_t at = 0;
    for (int label = 0; label < kMostLabels; ++label) {
      const std::optional<boost::cmatch> word = Search(line.substr(at), patterns_.names_pass);
      if (!word) break;
      at = line.find(':', (*word)[0].second - line.data());
      while (at != kNone && line.substr(at).starts_with("::")) at = line.find(':', at + 2);
      if (at != kNone) at = line.find_first_not_of(" \t", at + 1);
      if (at >= limit) break;
      if (Search(line.substr(at), patterns_.announced, boost::match_continuous) ||
          StartsStatement(text_, line.substr(at), /*skips_prose=*/false))
        return at;
    }
    return limit;
  }

  LoggedDump Measure(std::size_t begin) const {
    const std::size_t limit = prefix_.begin + kGlogMessageLimit;
    // A function ends at its brace. Among statements, what is left out would go unnoticed.
    const bool is_bare = !Search(NextLine(text_, begin), patterns_.sure, boost::match_continuous);
    Brackets brackets;
    std::size_t end = begin;
    for (std::string_view line = NextLine(text_, begin); !line.empty();
         line = NextLine(text_, end)) {
      // Each function is a dump of its own, so that one cut off does not take the others with it.
      if (end > begin && !brackets.is_open() &&
          (line.starts_with("function ") || !GoesOn(line, is_bare)))
        break;
      brackets.Add(line);
      end = Offset(line) + line.size();
      // What follows the limit is not glog's, unless the dump goes on as if there were none.
      if (brackets.is_open() && end + 2 >= limit && end <= limit && !GoesOn(NextLine(text_, end)))
        break;
    }
    return {{},
            {},
            {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)},
            brackets.is_open()};
  }

  /// Tells IR from prose that names a function or a loop, and from C source and JSON.
  bool IsIr(const LoggedDump& dump) const {
    const std::string_view text = text_.substr(dump.span.begin, dump.span.end - dump.span.begin);
    const std::size_t first_end = EndOfLine(text, 0);
    const bool has_body = first_end < text.size() || text.contains('{');
    if (text.starts_with("function")) return has_body || (dump.is_cut_off && text.contains("(_"));
    if (Search(text, patterns_.sure, boost::match_continuous) || text.starts_with("Schedule"))
      return has_body;
    for (std::string_view line = NextLine(text, 0); !line.empty(); line = LineAfter(text, line)) {
      if (Trimmed(line.substr(0, line.find("//"))).ends_with(';')) return false;
    }
    if (text.starts_with('{'))
      return first_end == text.size()
                 ? !dump.is_cut_off && IsIrOfOneLine(dump, text)
                 : GoesOn(NextLine(text, first_end), true) || StartsStatement(text_, text, false);
    return has_body || Search(text, patterns_.assigns);
  }

  /// Tells a block from a set or a list.
  bool IsIrOfOneLine(const LoggedDump& dump, std::string_view text) const {
    const std::string_view words = text_.substr(prefix_.end, dump.span.begin - prefix_.end);
    return (Search(words, patterns_.names_pass) || Search(text, patterns_.has_body)) &&
           !Search(text, patterns_.lists_elements);
  }

  const Patterns& patterns_ = Patterns::Get();
  std::string_view text_;  // From the start of the log to the end of the message.
  const Prefix& prefix_;
  std::vector<LoggedDump>& dumps_;
};

}  // namespace

bool IsLog(std::string_view text) { return NextPrefix(text, 0).has_value(); }

std::vector<LoggedDump> FindDumps(std::string_view log) {
  std::vector<LoggedDump> dumps;
  if (!IsLog(log)) return dumps;
  // What precedes the first prefix is read as a message too.
  for (std::optional<Prefix> prefix = Prefix(); prefix;) {
    const std::optional<Prefix> next = NextPrefix(log, prefix->end);
    MessageReader(log, *prefix, next ? next->begin : log.size(), dumps).Run();
    prefix = next;
  }
  return dumps;
}

}  // namespace cinn_ir
