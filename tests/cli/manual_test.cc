// Runs the manual's commands, and compares what they print with what the pages show.
#include <gmock/gmock.h>

#include <algorithm>
#include <boost/regex.hpp>
#include <set>

#include "support/tool.h"

namespace cinn_ir::test {
namespace {

namespace fs = std::filesystem;

/// The first group of each match.
std::vector<std::string> AllMatches(const std::string& text, const std::string& pattern) {
  const boost::regex regex(pattern, boost::regex::perl | boost::regex::no_mod_s);
  return {boost::sregex_token_iterator(text.begin(), text.end(), regex, 1), {}};
}

/// The text of the one fenced block of `page` that starts with `start`.
std::string BlockOf(const std::string& page, const std::string& start) {
  const std::vector<std::string> blocks =
      AllMatches(ReadFile(InProject(page)), R"(^```\w*\n(\Q)" + start + R"(\E(?s:.*?))^```$)");
  EXPECT_EQ(blocks.size(), 1) << page << ": " << start;
  return blocks.empty() ? start : blocks.front();
}

/// A synopsis without its `[options]`, and then with each choice of each one.
std::vector<std::string> FormsOf(const std::string& synopsis) {
  const std::string plain = boost::regex_replace(synopsis, boost::regex(R"( \[.*?\])"), "");
  std::vector<std::string> forms = {plain};
  for (const std::string& option : AllMatches(synopsis, R"(\[(.*?)\])")) {
    const std::size_t last_word = option.rfind(' ') + 1;
    for (const std::string& choice : AllMatches(option.substr(last_word), R"(([^\\|]+))"))
      forms.push_back(plain + ' ' + option.substr(0, last_word) + (choice == "N" ? "999" : choice));
  }
  return forms;
}

std::string LoggedAs(const std::string& pass, const std::string& body) {
  return "I1119 10:56:46.273334 69953 optimize.cc:66] After " + pass + ":function f (_A)\n{\n" +
         body + "\n}\n";
}

class ManualCommands : public testing::Test {
 protected:
  ManualCommands() {
    fs::copy(InProject("examples"), folder_.Path("examples"), fs::copy_options::recursive);
  }

  /// `...` on the page stands for any text, and a line of JSON may be broken anywhere.
  void ExpectShown(const std::string& page, const std::string& start, const std::string& command,
                   int code) {
    std::string shown = BlockOf(page, start);
    const Outcome outcome = RunIn(folder_, command);
    std::string printed = outcome.out + outcome.err;
    EXPECT_EQ(outcome.code, code) << command;
    for (std::string* text : {&shown, &printed}) {
      if (start.starts_with('{')) *text = boost::regex_replace(*text, boost::regex(R"(\s+)"), " ");
    }
    const std::string pattern =
        "\\Q" + boost::regex_replace(shown, boost::regex(R"(\.\.\.)"), R"(\\E.*?\\Q)") + "\\E";
    EXPECT_TRUE(boost::regex_search(printed, boost::regex(pattern)))
        << page << " shows\n"
        << shown << "\nbut " << command << " prints\n"
        << printed;
  }

  TempFolder folder_;
};

TEST_F(ManualCommands, EachRunsWithEachOfItsOptions) {
  // The files have the names that the pages give them.
  for (const char* file : {"A", "B", "FILE", "FILE...", "kernel.ir", "old/f.ir", "new/f.ir"})
    folder_.Write(file,
                  "function f (out B: int32[n], n: int32, m: int32) { for (i, 0, n) B[i] = m }");
  folder_.Write("STEPS", "split B 0 -1,4\n");
  folder_.Write("LOG", LoggedAs("Lower", "A[0] = 1 + 1") + LoggedAs("Fold", "A[0] = 2"));
  std::string manual = ReadFile(InProject("README.md"));
  for (const fs::directory_entry& page : fs::directory_iterator(InProject("docs")))
    manual += ReadFile(page.path());
  std::vector<std::string> synopses = AllMatches(manual, "`(cinn-ir [^`]+)`");
  for (const std::string& script : AllMatches(manual, R"(^```sh\n((?s:.*?))^```$)"))
    std::ranges::copy(AllMatches(script, "^(cinn-ir .*)$"), std::back_inserter(synopses));

  std::set<std::string> commands;
  for (const std::string& synopsis : synopses) {
    // Prose may name a command without its arguments.
    const bool is_bare = std::ranges::count(synopsis, ' ') == 1;
    for (const std::string& form : FormsOf(is_bare ? synopsis + " [--help]" : synopsis)) {
      if (is_bare && form == synopsis) continue;
      const Outcome outcome = RunIn(folder_, form);
      EXPECT_EQ(outcome.code, 0) << form << '\n' << outcome.out << outcome.err;
    }
    if (!is_bare) commands.insert(AllMatches(synopsis, R"(^cinn-ir (\S+))").at(0));
  }
  EXPECT_THAT(AllMatches(RunIn(folder_, "cinn-ir --help").out, R"(^  (\w+)  )"),
              testing::UnorderedElementsAreArray(commands));
}

TEST_F(ManualCommands, TheReadmeShowsARealDiffAndCounterexample) {
  const std::string files = AllMatches(BlockOf("README.md", "scripts/run"), "diff( [^#]+)").at(0);
  ExpectShown("README.md", "changed:", "cinn-ir diff" + files, 1);
  ExpectShown("README.md", "different:", "cinn-ir equiv" + files, 1);
}

TEST_F(ManualCommands, TheReadmeSetsUpGit) {
  if (RunIn(folder_, "git --version").code != 0) GTEST_SKIP() << "git is not installed";
  const Outcome outcome = RunIn(folder_, R"(
      unset $(git rev-parse --local-env-vars)
      export HOME=$PWD XDG_CONFIG_HOME=$PWD GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
      git init -q -b main && cp examples/before.ir f.ir && cp f.ir gone.ir && git add *.ir &&
      git -c user.name=a -c user.email=a@example.com commit -qm first || exit
      cp examples/after.ir f.ir && rm gone.ir
      )" + BlockOf("README.md", "git config"));
  EXPECT_EQ(AllMatches(outcome.out, "(the variable names differ: j vs i)").size(), 2);
  EXPECT_THAT(outcome.out, testing::HasSubstr("vanished: gone.ir"));
  EXPECT_EQ(outcome.err, "");
}

TEST_F(ManualCommands, TheJsonIsReal) {
  folder_.Write("a.ir", "function f (out B: int32[1]) {\n  B[0] = 1\n}");
  folder_.Write("b.ir", "\nfunction f (out B: int32[1]) {\n  B[0] = 2\n}");
  ExpectShown("docs/reports.md", R"({"equal")", "cinn-ir diff a.ir b.ir --format json", 1);
  const std::string head = "function f (in A: float32[2], out B: float32[1]) {\n  B[0] = ";
  folder_.Write("a.ir", head + "A[0]\n}");
  folder_.Write("b.ir", head + "A[1]\n}");
  ExpectShown("docs/equivalence.md", R"({"verdict")", "cinn-ir equiv a.ir b.ir --format json", 1);
}

TEST_F(ManualCommands, TheReportOnALogIsReal) {
  std::string unrolled;
  while (unrolled.size() < 40'000) unrolled += "  A[0] = (A[0] + 1)\n";
  folder_.Write("log", LoggedAs("Lower", "A[0] = 1") + LoggedAs("Simplify", "A[0] = 1") +
                           LoggedAs("Unroll", unrolled).substr(0, 30'000) + '\n' +
                           LoggedAs("Fold", "A[0] = 2"));
  ExpectShown("docs/reports.md", "appeared:", "cinn-ir passes log", 0);
}

TEST_F(ManualCommands, TheRefusedStepIsReal) {
  folder_.Write("f.ir", R"(function f (in A: float32[5, 7], inout C: float32[5, 1]) {
    for (i, 0, 5) for (k, 0, 7) C[i, 0] = C[i, 0] + A[i, k]
  })");
  folder_.Write("steps.txt", "parallel C 0\nparallel C 1\n");
  ExpectShown("docs/schedule.md", "steps.txt:2:", "cinn-ir schedule f.ir steps.txt", 1);
}

}  // namespace
}  // namespace cinn_ir::test
