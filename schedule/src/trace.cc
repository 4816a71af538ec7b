// Reads and writes a trace. A new primitive is one row of kSteps.
#include "trace.h"

#include <cinn_ir/ir_schedule.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace cinn_ir {
namespace {

bool IsBlank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

/// The words of one line.
class Words {
 public:
  Words(const SourceText& source, Span line)
      : source_(source), text_(source.text()), at_(line.begin), end_(line.end), last_(line) {}

  bool AtEnd() {
    while (at_ < end_ && IsBlank(text_[at_])) ++at_;
    return at_ == end_ || text_[at_] == '#';
  }

  [[noreturn]] void Fail(std::string_view message) const { source_.Fail(last_, message); }

  std::string Next(std::string_view what) {
    if (AtEnd()) source_.Fail({at_, at_}, fmt::format("expected {}", what));
    const bool quoted = text_[at_] == '"';
    last_.begin = at_;
    std::string word;
    for (at_ += quoted ? 1 : 0; at_ < end_ && (quoted ? text_[at_] != '"' : !IsBlank(text_[at_]));
         ++at_) {
      const bool escaped = quoted && text_[at_] == '\\' && at_ + 1 < end_;
      const char c = text_[escaped ? ++at_ : at_];
      word += escaped && c == 'n' ? '\n' : escaped && c == 'r' ? '\r' : c;
    }
    last_.end = at_;
    if (quoted && at_++ == end_) Fail("this string has no closing quote");
    return word;
  }

  template <class Number>
  Number Parsed(std::string_view word, std::string_view what) const {
    Number number{};
    const auto result = std::from_chars(word.data(), word.data() + word.size(), number);
    if (result.ec != std::errc() || result.ptr != word.data() + word.size())
      Fail(fmt::format("expected {}", what));
    return number;
  }

  template <class Number = int>
  Number One(std::string_view what) {
    return Parsed<Number>(Next(what), what);
  }

  template <class Number>
  std::vector<Number> List(std::string_view what) {
    const std::string word = Next(what);
    std::vector<Number> numbers;
    for (std::size_t begin = 0; begin <= word.size();) {
      const std::size_t comma = std::min(word.find(',', begin), word.size());
      numbers.push_back(Parsed<Number>(std::string_view(word).substr(begin, comma - begin), what));
      begin = comma + 1;
    }
    return numbers;
  }

  /// Whether the next word is `yes`, which must otherwise be `no`.
  bool Either(std::string_view yes, std::string_view no) {
    const std::string wanted = fmt::format("{} or {}", yes, no);
    const std::string word = Next(wanted);
    if (word != yes && word != no) Fail("expected " + wanted);
    return word == yes;
  }

  /// An optional last word.
  bool Flag(std::string_view flag) {
    if (AtEnd()) return false;
    if (Next(flag) != flag) Fail(fmt::format("expected {}, or the end of the line", flag));
    return true;
  }

 private:
  const SourceText& source_;
  std::string_view text_;
  std::uint32_t at_;
  std::uint32_t end_;
  Span last_;
};

/// A step's line after its name and its block.
struct StepArguments {
  IRSchedule& schedule;
  BlockRef block;
  Words& words;

  LoopRef Loop() { return schedule.GetLoop(block, words.One("a loop's index")); }
  IRSchedule::Loops Loops() {
    return schedule.GetLoops(block, words.List<int>("indices of loops, such as 0,1"));
  }
  IRSchedule::Factors Factors() { return words.List<std::int64_t>("factors, such as 4,-1"); }
  LoopRef Target() {
    const BlockRef target = words.Next("a block's name");
    return schedule.GetLoop(target, words.One("a loop's index"));
  }
  /// A loop, or nothing for the word `block`.
  std::optional<LoopRef> LoopOrBlock() {
    constexpr std::string_view kWanted = "a loop's index, or block";
    const std::string word = words.Next(kWanted);
    return word == "block"
               ? std::nullopt
               : std::optional(schedule.GetLoop(block, words.Parsed<int>(word, kWanted)));
  }
  Attr Value() {
    const std::string type = words.Next("int, float, bool or string");
    if (type == "int") return words.One<std::int64_t>("an integer");
    if (type == "float") return words.One<double>("a number");
    if (type == "bool") return words.Either("true", "false");
    if (type != "string") words.Fail("expected int, float, bool or string");
    return words.Next("a string");
  }
};

struct StepSyntax {
  std::string_view name;
  void (*run)(IRSchedule&, StepArguments&);
};

// Words are read in order, so each row names all but its last argument first.
// clang-format off
#define CINN_IR_STEP(name, ...) {name, [](IRSchedule& s, StepArguments& a) { __VA_ARGS__; }}
constexpr StepSyntax kSteps[] = {
    CINN_IR_STEP("split", auto l = a.Loop(); s.Split(l, a.Factors())),
    CINN_IR_STEP("fuse", s.Fuse(a.Loops())),
    CINN_IR_STEP("reorder", s.Reorder(a.Loops())),
    CINN_IR_STEP("tile", auto l = a.Loops(); s.Tile(l, a.Factors())),
    CINN_IR_STEP("add_unit_loop", auto l = a.LoopOrBlock(); l ? s.AddUnitLoop(*l) : s.AddUnitLoop(a.block)),
    CINN_IR_STEP("flatten_loops", auto l = a.Loops(); s.FlattenLoops(l, a.words.Flag("force"))),
    CINN_IR_STEP("parallel", s.Parallel(a.Loop())),
    CINN_IR_STEP("unroll", s.Unroll(a.Loop())),
    CINN_IR_STEP("vectorize", auto l = a.Loop(); s.Vectorize(l, a.words.One("a factor"))),
    CINN_IR_STEP("bind", auto l = a.Loop(); s.Bind(l, a.words.Next("a thread axis"))),
    CINN_IR_STEP("compute_at", auto l = a.Target(); s.ComputeAt(a.block, l, a.words.Flag("keep_unit_loops"))),
    CINN_IR_STEP("reverse_compute_at", auto l = a.Target(); s.ReverseComputeAt(a.block, l, a.words.Flag("keep_unit_loops"))),
    CINN_IR_STEP("simple_compute_at", auto l = a.Target(); a.words.Flag("keep_unit_loops"); s.SimpleComputeAt(a.block, l)),
    CINN_IR_STEP("compute_inline", s.ComputeInline(a.block)),
    CINN_IR_STEP("reverse_compute_inline", s.ReverseComputeInline(a.block)),
    CINN_IR_STEP("cache_read", int n = a.words.One("a load's index"); s.CacheRead(a.block, n, a.words.Next("a scope"))),
    CINN_IR_STEP("cache_write", int n = a.words.One("a store's index"); s.CacheWrite(a.block, n, a.words.Next("a scope"))),
    CINN_IR_STEP("set_buffer", auto scope = a.words.Next("a scope"); s.SetBuffer(a.block, scope, a.words.Flag("fixed"))),
    CINN_IR_STEP("sync_threads", auto l = a.LoopOrBlock(); bool after = a.words.Either("after", "before"); l ? s.SyncThreads(*l, after) : s.SyncThreads(a.block, after)),
    CINN_IR_STEP("rfactor", auto l = a.Loop(); s.Rfactor(a.block, l, a.words.One("an axis"))),
    CINN_IR_STEP("decompose_reduction", s.DecomposeReduction(a.block, a.Loop())),
    CINN_IR_STEP("annotate", auto key = a.words.Next("a key"); s.Annotate(a.block, key, a.Value())),
    CINN_IR_STEP("unannotate", s.Unannotate(a.block, a.words.Next("a key"))),
    CINN_IR_STEP("sample_perfect_tile", auto l = a.Loop(); int n = a.words.One("a count"); s.SamplePerfectTile(l, n, a.words.One<std::int64_t>("the largest innermost factor"))),
};
#undef CINN_IR_STEP
// clang-format on

}  // namespace

namespace scheduling {

void AppendWord(std::string& line, const char* keyword) {
  if (*keyword != '\0' && !line.empty()) line += ' ';
  line += keyword;
}

void AppendWord(std::string& line, const std::string& text) {
  if (!line.empty()) line += ' ';
  const auto needs_quotes = [](char c) { return IsBlank(c) || c == '\n' || c == '"' || c == '#'; };
  if (!text.empty() && std::none_of(text.begin(), text.end(), needs_quotes)) {
    line += text;
    return;
  }
  line += '"';
  for (const char c : text) {
    if (c == '"' || c == '\\' || c == '\n' || c == '\r') line += '\\';
    line += c == '\n' ? 'n' : c == '\r' ? 'r' : c;
  }
  line += '"';
}

void AppendWord(std::string& line, std::int64_t number) { AppendWord(line, std::span(&number, 1)); }

void AppendWord(std::string& line, std::span<const std::int64_t> numbers) {
  char separator = ' ';
  for (const std::int64_t number : numbers) {
    char text[24] = {std::exchange(separator, ',')};
    line.append(text, std::to_chars(text + 1, std::end(text), number).ptr - text);
  }
}

}  // namespace scheduling

void IRSchedule::Replay(const SourceText& steps) {
  IRSchedule result = *this;
  for (std::size_t line = 1; line <= steps.line_count(); ++line) {
    Words words(steps, steps.Line(line));
    if (words.AtEnd()) continue;
    const std::string name = words.Next("a step");
    const auto* step = std::find_if(std::begin(kSteps), std::end(kSteps),
                                    [&](const StepSyntax& row) { return row.name == name; });
    if (step == std::end(kSteps)) words.Fail("there is no such step");
    StepArguments arguments{result, words.Next("a block's name"), words};
    try {
      step->run(result, arguments);
    } catch (const ScheduleError& error) {
      throw ScheduleError(fmt::format("{}:{}: {}", steps.name(), line, error.what()));
    }
    if (words.AtEnd()) continue;
    words.Next("more");
    words.Fail("expected the end of the line");
  }
  *this = std::move(result);
}

}  // namespace cinn_ir
