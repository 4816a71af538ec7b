#include <cinn_ir/parser.h>
#include <cinn_ir/report.h>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <boost/regex.hpp>
#include <random>
#include <sstream>

#include "support/effort.h"

namespace cinn_ir {
namespace {

using test::Scaled;

using testing::ElementsAre;
using testing::HasSubstr;

Report Compared(const std::string& a, const std::string& b, const CompareOptions& options = {}) {
  const auto side = [](const char* name, const std::string& text) {
    return Program(Source(SourceText(name, text), Sharing::kCompact));
  };
  return {.sections = {CompareSides(side("a.ir", a), side("b.ir", b), options)}};
}

std::vector<std::string> Reasons(const std::string& a, const std::string& b,
                                 const CompareOptions& options = {}) {
  std::vector<std::string> reasons;
  const Report report = Compared(a, b, options);
  for (const Difference& difference : report.sections[0].diff.differences)
    reasons.push_back(difference.reason);
  return reasons;
}

std::string Written(void (*write)(const Report&, std::ostream&), const Report& report) {
  std::ostringstream out;
  write(report, out);
  return out.str();
}
void Plain(const Report& report, std::ostream& out) { WriteText(report, out); }

TEST(Diff, ShowsALeafUnderItsLoops) {
  EXPECT_EQ(Written(Plain, Compared("f()\nfor (i, 0, 8) {\n  g()\n  B[i] = A[i] + 1\n}",
                                    "f()\nfor (i, 0, 8)\n{\n  g()\n  B[i] = (A[i] + 22)\n}")),
            R"(changed: the literals differ: 1 vs 22
  --- a.ir:4:17
  +++ b.ir:5:18
       2 | for (i, 0, 8) {
-      4 |   B[i] = A[i] + 1
         |                 ^
+      5 |   B[i] = (A[i] + 22)
         |                  ^~

1 difference
)");
}

TEST(Diff, AWrapperDoesNotReportItsBody) {
  const std::string body = "A[0] = 1\nfor (i, 0, 4) B[i] = 2\n";
  for (const Names names : {Names::kExact, Names::kAlpha}) {
    EXPECT_THAT(Reasons("f()\n" + body + "g()", "f()\nif (c) {\n" + body + "}\ng()", {names}),
                ElementsAre(HasSubstr("only the right has this guard")));
    EXPECT_THAT(Reasons("for (t, 0, 4) for (u, 0, 4) {\n" + body + "}", body, {names}),
                ElementsAre(HasSubstr("for (t,"), HasSubstr("for (u,")));
    EXPECT_THAT(Reasons("for (i, 0, 4) B[i] = 2", "for (t, 0, 4) for (i, 0, 4) B[i] = 2", {names}),
                ElementsAre(HasSubstr("for (t,")));
    EXPECT_THAT(Reasons("for (i, 0, 4) B[i] = 2", "for (i, 0, 4) for (t, 0, 4) B[i] = 2", {names}),
                ElementsAre(HasSubstr("for (t,")));
  }
}

TEST(Diff, OneCauseIsOneDifference) {
  const auto with = [](const char* type) {
    return fmt::format("function f (inout A: {}[4]) {{ A[0] = exp(A[1]) + A[2] }}", type);
  };
  EXPECT_THAT(Reasons(with("float32"), with("float16")),
              ElementsAre("the type of buffer A differs: float32 vs float16"));
  EXPECT_THAT(Reasons("for (i, 0, 4) A[i] = i", "for (j, 0, 4) A[j] = j"),
              ElementsAre("the variable names differ: i vs j"));
  EXPECT_THAT(Reasons("for (i, 0, 4) A[i] = i", "vectorize[4] for (i, 0, 4) A[i] = i"),
              ElementsAre(HasSubstr("serial vs vectorize")));
  EXPECT_THAT(Reasons("for (i, 0, 4) A[i] = i", "for (i, 0, 4ll) A[i] = i"),
              ElementsAre(HasSubstr("int32 vs int64")));
  EXPECT_THAT(Reasons("A[0] = exp(1.0f)", "A[0] = foo(1.0f)"),
              ElementsAre("the callee names differ: exp vs foo"));
  EXPECT_THAT(Reasons("function f (_A) { A[0] = A[1] }", "function f (_A) { A[0] = T[1] }"),
              ElementsAre("the tensor names differ: A vs T"));
  EXPECT_THAT(
      Reasons("function f (_A, _C) { A[0] = C[1] }", "function f (_A, _B, _C) { A[0] = C[1] }"),
      ElementsAre(HasSubstr("parameter of function f: B")));
  EXPECT_THAT(Reasons("function f () {}", "function g () {}\nfunction f () {}"),
              ElementsAre(HasSubstr("only the right has this function: function g")));
}

TEST(Diff, VeryManyChangesInOneStatementAreOne) {
  const auto call = [](int argument) {
    return fmt::format("f({})", fmt::join(std::vector<int>(300, argument), ", "));
  };
  EXPECT_THAT(Reasons(call(1), call(2)), ElementsAre(HasSubstr("the statements differ")));
}

TEST(Diff, SaysInWordsWhatIsHardToSee) {
  EXPECT_THAT(Reasons("f(0.0f)", "f(-0.0f)"), ElementsAre(HasSubstr("in the sign of zero")));
  EXPECT_THAT(Reasons("buffer T: int8[1]", "buffer T: int8[1] @local"),
              ElementsAre("the scope of buffer T differs: global vs local"));
  EXPECT_THAT(Reasons("f() @attrs(k:1)", "f() @attrs(k:\"1\")"),
              ElementsAre(HasSubstr("1 (an integer) vs \"1\" (a string)")));
}

TEST(Diff, NamesTheOptionThatWouldAccept) {
  const auto hint = [](const char* a, const char* b) { return IrDiff(Parse(a), Parse(b)).hint; };
  EXPECT_EQ(hint("for (i, 0, 2) {}", "for (i_1, 0, 2) {}"),
            "they are equal with --names suffix (Names::kIgnoreSuffix)");
  EXPECT_EQ(hint("for (i, 0, 2) {}", "for (j, 0, 2) {}"),
            "they are equal with --names alpha (Names::kAlpha)");
  EXPECT_THAT(hint("for (i, 0, 2) {}", "for (j, 0, 2) @attrs(k:1) {}"),
              HasSubstr("with --ignore annotations --names alpha ("));
  EXPECT_THAT(hint("f(n)", "f(m)"), HasSubstr("with --map-free-vars ("));
  EXPECT_EQ(hint("f(1)", "f(2)"), "");
}

/// A program with one statement a line. With few distinct numbers, many statements are alike.
std::vector<std::string> RandomLines(std::mt19937_64& random, unsigned numbers) {
  std::vector<std::string> lines = {"function f (_A, _B, _C) {"};
  int depth = 0;
  const auto index = [&] {
    return depth == 0 ? std::string("0") : fmt::format("i{}", random() % depth);
  };
  const auto tensor = [&] { return static_cast<char>('A' + random() % 3); };
  for (std::size_t left = 20 + random() % 100; left > 0 || depth > 0; left -= left > 0 ? 1 : 0) {
    const bool may_close = depth > 0 && !lines.back().ends_with('{');
    if (left > 0 && depth < 4 && random() % 5 == 0) {
      lines.push_back(fmt::format("for (i{}, 0, {}) {{", depth++, random() % numbers));
    } else if (may_close && (left == 0 || random() % 4 == 0)) {
      lines.emplace_back("}");
      --depth;
    } else {
      const std::string target = fmt::format("{}[{}]", tensor(), index());
      const char source = tensor();
      const std::string at = index();
      lines.push_back(fmt::format("{} = {}[{}] * {}", target, source, at, random() % numbers));
    }
  }
  lines.emplace_back("}");
  return lines;
}

using Lines = std::vector<std::pair<int, int>>;

/// Each difference's line on the left and on the right; 0 for none.
Lines LinesOf(const Report& report) {
  const std::string json = Written(WriteJson, report);
  const boost::regex entry(
      R"("lhs": (?:null|\{"path": "[^"]*", "line": (\d+)[^\n]*?\}), "rhs": (?:null|\{"path": "[^"]*", "line": (\d+)))");
  Lines lines;
  for (boost::sregex_iterator match(json.begin(), json.end(), entry), end; match != end; ++match) {
    lines.emplace_back(std::stoi('0' + match->str(1)), std::stoi('0' + match->str(2)));
  }
  return lines;
}

TEST(Diff, SeparateEditsGiveAsManyDifferencesAtTheirLines) {
  for (std::uint64_t seed = 0; seed < Scaled(1'500); ++seed) {
    std::mt19937_64 random(seed);
    // A removed statement has no one place among its twins, so those are only changed.
    const bool has_twins = seed % 3 == 0;
    const std::vector<std::string> lines = RandomLines(random, has_twins ? 2 : 1'000'000);
    std::string before;
    std::string after;
    Lines expected;
    int after_line = 0;
    const auto put = [&](const std::string& line) {
      after += line + '\n';
      return ++after_line;
    };
    for (int line = 1, rest = 1; const std::string& text : lines) {
      before += text + '\n';
      const bool is_store = text.contains('=');
      const bool edits = --rest < 0 && text != "}" && random() % 6 == 0;
      const std::uint64_t edit = !edits ? 9 : random() % (has_twins || !is_store ? 1 : 4);
      const std::string fresh = std::to_string(2'000'000 + line);
      if (edit == 0)
        expected.emplace_back(line, put(text.substr(0, text.find_last_of(",*") + 2) + fresh +
                                        (is_store ? "" : ") {")));
      if (edit == 1) expected.emplace_back(0, put("A[0] = B[0] * " + fresh));
      if (edit == 2) expected.emplace_back(line, 0);
      if (edit == 3) expected.emplace_back(0, put("if (A[0] < " + fresh + ") {"));
      if (edit != 0 && edit != 2) put(text + (edit == 3 ? " }" : ""));
      if (edits) rest = 1;
      ++line;
    }
    for (const Names names : {Names::kExact, Names::kAlpha}) {
      ASSERT_EQ(LinesOf(Compared(before, after, {names})), expected)
          << "seed " << seed << ", names " << static_cast<int>(names);
    }
  }
}

TEST(Diff, LongListsOfTwinsOrOfShuffledStatements) {
  std::vector<std::string> lines(20'000, "A[0] = 1\n");
  const auto joined = [&] { return fmt::format("{}", fmt::join(lines, "")); };
  const std::string twins = joined();
  lines[100] = lines[9'000] = "A[0] = 2\n";
  EXPECT_EQ(LinesOf(Compared(twins, joined())), (Lines{{101, 101}, {9'001, 9'001}}));
  for (std::size_t i = 0; i < lines.size(); ++i) lines[i] = fmt::format("A[{}] = 1\n", i);
  const std::string ordered = joined();
  std::shuffle(lines.begin(), lines.end(), std::mt19937_64(1));
  EXPECT_THAT(Written(Plain, Compared(ordered, joined())),
              HasSubstr("of which the first 200 are shown"));
}

TEST(Diff, ByNameOverlooksOnlyTheOrderOfFunctions) {
  const std::string g = "function g () {}\n";
  const auto f = [](const std::string& value) {
    return "function f (out A: int64[4]) { for (i, 0, 4) A[i] = " + value + " }\n";
  };
  const auto nested = [](const std::string& text) {
    return "Module m { Module n {" + text + "} }";
  };
  EXPECT_TRUE(IrDiffByName(Parse(g + f("i")), Parse(f("i") + g)).empty());
  EXPECT_TRUE(IrDiffByName(Parse(nested(g + f("i"))), Parse(nested(f("i") + g))).empty());
  EXPECT_TRUE(IrDiffByName(Parse(g), Parse("Module {" + g + "}")).empty());
  // The second `i` is another variable, though no definition differs.
  const Diff diff = IrDiffByName(Parse(nested(g + f("i"))), Parse(nested(f("(i: int64)") + g)));
  ASSERT_EQ(diff.size(), 1);
  EXPECT_THAT(ToString(diff.differences[0].lhs.path.ToPath()), HasSubstr("functions[1]"));
  EXPECT_THAT(ToString(diff.differences[0].rhs.path.ToPath()), HasSubstr("functions[0]"));
}

TEST(Formats, Json) {
  EXPECT_EQ(Written(WriteJson, Compared("f()", "f()")), "{\"equal\": true, \"differences\": []}\n");
  EXPECT_EQ(Written(WriteJson, Compared("f()\ng()", "f()\n  h(\"\xc3\xa9\")\ng()")),
            R"json({"equal": false, "differences": [
  {"kind": "inserted", "lhs": null, "rhs": {"path": "stmts[1]", "line": 2, "column": 3, "text": "h(\"\u00e9\")"}, "reason": "only the right has this statement: h(\"\u00e9\")"}]}
)json");
}

TEST(Formats, InputStaysText) {
  const std::string hostile = "\x1b[2J<script>\xe2\x80\xae\xc2\x9b";
  const std::string text = "for (`" + hostile + "`, 0, 2) { // " + hostile + "\xff\n f(\"" +
                           hostile + "\") @attrs(\"" + hostile + "\":1)\n}";
  const Report report = {.sections = {CompareSides(Program(Source(SourceText(hostile, text))),
                                                   {Parse("for (i, 0, 2) f(\"\")"), "b"})}};
  for (const auto write : {Plain, WriteJson, WriteHtml}) {
    const std::string out = Written(write, report);
    EXPECT_THAT(out, HasSubstr("script"));
    for (const char* raw : {"\x1b", "\xe2\x80\xae", "\xc2\x9b", "\xff"})
      EXPECT_THAT(out, testing::Not(HasSubstr(raw)));
  }
  EXPECT_THAT(Written(WriteHtml, report), testing::Not(HasSubstr("<script")));
}

TEST(Formats, HtmlFoldsWhatIsUnchanged) {
  std::string same;
  for (int i = 0; i < 30; ++i) same += fmt::format("A[{}] = 0\n", i);
  const std::string page = Written(WriteHtml, Compared(same + "f(1)", same + "f(2)"));
  EXPECT_THAT(page, HasSubstr("<summary class=\"fold\">24 unchanged lines"));
  EXPECT_THAT(
      page,
      HasSubstr(
          R"(<i>31</i><span class="old">f(<mark>1</mark>)</span><i>31</i><span class="new">f(<mark>2</mark>)</span>)"));
}

}  // namespace
}  // namespace cinn_ir
