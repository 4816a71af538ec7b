#include <cinn_ir/log_reader.h>

#include <algorithm>
#include <boost/regex.hpp>
#include <optional>

namespace cinn_ir {
namespace {

struct Prefix {
  std::size_t begin;
  std::size_t end;
  std::string_view thread;
  std::string_view origin;
};

std::optional<Prefix> PrefixAt(std::string_view log, std::size_t offset) {
  constexpr std::size_t kLongestPrefix = 400;
  const std::string_view line = log.substr(offset, kLongestPrefix);
  if (line.size() < 2 || std::string_view("IWEF").find(line[0]) == std::string_view::npos ||
      line[1] < '0' || line[1] > '9') {
    return std::nullopt;
  }
  static const boost::regex kPrefix(
      R"([IWEF](?:\d{4}|\d{8}) +\d\d:\d\d:\d\d\.\d+ +(\w+) +([^\]\r\n]+:\d+)\] ?)");
  boost::cmatch match;
  if (!boost::regex_search(line.data(), line.data() + line.size(), match, kPrefix,
                           boost::match_continuous))
    return std::nullopt;
  const auto group = [&](int index) {
    return line.substr(match.position(index), match.length(index));
  };
  return Prefix{offset, offset + match.length(), group(1), group(2)};
}

/// The first prefix at the start of a line, from the line at `offset` on.
std::optional<Prefix> NextPrefix(std::string_view log, std::size_t offset) {
  if (offset == 0 && log.starts_with("\xef\xbb\xbf")) offset = 3;
  const auto ends_line = [](char c) { return c == '\n' || c == '\r'; };
  while (offset < log.size()) {
    if (std::optional<Prefix> prefix = PrefixAt(log, offset)) return prefix;
    offset = std::find_if(log.begin() + static_cast<std::ptrdiff_t>(offset), log.end(), ends_line) -
             log.begin() + 1;
  }
  return std::nullopt;
}

/// Where IR starts in a message: on its first line, or at the start of the next that has text.
std::optional<std::size_t> StartOfIr(std::string_view message) {
  // Prose may mention a function or a loop, so each form must be followed by what a dump has next.
  static const boost::regex kStart = [] {
    const std::string loop =
        R"((?:(?:serial|parallel|unroll|default|(?:vectorize|thread_bind)\[[^\]\v]*\])\h+)?(?:poly_)?for\h*\()";
    const std::string statement = "(?:Schedule|" + loop + R"(|if\h*\(|[\w.]+\[[^\v]*\]\h=\h))";
    const std::string names = R"([\w.,\h]*+)";
    const std::string parameters =
        "(?:" + names + R"(\)(?:\s*[{@]|\h*\v\s*)" + statement + ")|" +  // A dump's,
        names + R"(:|_)" + names + R"(\)?\s*\z))";                       // declared, or cut off.
    return boost::regex(
        R"(\bfunction\h+[^\s(]++\h*\()" + parameters +
        R"(|\bModule\h+[^\s{]++\s*\{|\bExpr\h+\d+\s*\{|\bSchedule(?:Block)?\h*\([^()\v]*\)\s*\{|\b)" +
        loop + R"([\w.]+,\h[^\v]*\)\s*\{|\{(?=\h*\v[\s{]*)" + statement + ')');
  }();
  const std::size_t first_end = std::min(message.find_first_of("\r\n"), message.size());
  const std::size_t latest =
      std::min(message.find_first_not_of(" \t\r\n", first_end), message.size());
  const std::string_view window = message.substr(0, std::min(latest + 1024, kGlogMessageLimit));
  boost::cmatch match;
  if (!boost::regex_search(window.data(), window.data() + window.size(), match, kStart))
    return std::nullopt;
  const auto start = static_cast<std::size_t>(match.position());
  return start <= latest ? std::optional(start) : std::nullopt;
}

std::string LabelOf(std::string_view words, const Prefix& prefix) {
  words = words.substr(0, words.find_last_not_of(" \t\r\n:") + 1);
  words.remove_prefix(std::min(words.find_first_not_of(" \t\r\n"), words.size()));
  return std::string(words.empty() ? prefix.origin : words);
}

}  // namespace

bool IsLog(std::string_view text) { return NextPrefix(text, 0).has_value(); }

std::vector<LoggedDump> FindDumps(std::string_view log) {
  std::vector<LoggedDump> dumps;
  for (std::optional<Prefix> prefix = NextPrefix(log, 0); prefix;) {
    const std::optional<Prefix> next =
        NextPrefix(log, std::min(log.find_first_of("\r\n", prefix->end), log.size()));
    const std::size_t end = next ? next->begin : log.size();
    const std::string_view message = log.substr(prefix->end, end - prefix->end);
    if (const std::optional<std::size_t> start = StartOfIr(message)) {
      dumps.push_back(
          {std::string(prefix->thread),
           LabelOf(message.substr(0, *start), *prefix),
           {static_cast<std::uint32_t>(prefix->end + *start), static_cast<std::uint32_t>(end)}});
    }
    prefix = next;
  }
  return dumps;
}

}  // namespace cinn_ir
