#include <gmock/gmock.h>

#include "support/tool.h"

namespace cinn_ir::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::MatchesRegex;
using testing::StartsWith;

class Cli : public testing::Test {
 protected:
  Cli() {
    folder_.Write("a.ir", "function f (out B: int32[4]) {\n  for (i, 0, 4) B[i] = i + 1\n}\n");
    folder_.Write("renamed.ir",
                  "function f (out B: int32[4]) { for (i_2, 0, 4) B[i_2] = i_2 + 1 }");
    folder_.Write("other.ir",
                  "function f (out B: int32[4]) {\n\n  for (i, 0, 4) B[i] = i + 2.0f\n}\n");
    folder_.Write("cut.ir", "function f (out B: int32[4]) {\n  B[0] = (1");
  }
  Outcome Run(const std::string& arguments) const { return RunIn(folder_, "cinn-ir " + arguments); }

  TempFolder folder_;
};

TEST_F(Cli, DiffExitCodes) {
  const std::pair<const char*, int> cases[] = {{"a.ir a.ir", 0},
                                               {"a.ir - < a.ir", 0},
                                               {"a.ir renamed.ir", 1},
                                               {"--names suffix a.ir renamed.ir", 0},
                                               {"a.ir renamed.ir --names alpha", 0},
                                               {"a.ir renamed.ir --suffix-pattern '_.$'", 0},
                                               {"a.ir renamed.ir --suffix-pattern x", 1},
                                               {"--ignore annotations,constant-data a.ir other.ir "
                                                "--map-free-vars --commutative --match-sharing",
                                                1},
                                               {"a.ir a.ir --suffix-pattern '('", 2},
                                               {"a.ir a.ir --names alpha --suffix-pattern x", 2},
                                               {"a.ir a.ir --names loose", 2},
                                               {"a.ir a.ir --ignore types", 2},
                                               {"a.ir", 2},
                                               {"- - < a.ir", 2},
                                               {"a.ir .", 2},
                                               {"a.ir cut.ir -q", 2},
                                               {"a.ir other.ir > /dev/full", 2}};
  for (const auto& [arguments, code] : cases) {
    const Outcome outcome = Run(std::string("diff ") + arguments);
    EXPECT_EQ(outcome.code, code) << arguments;
    EXPECT_EQ(outcome.err.empty(), code != 2) << arguments;
    EXPECT_EQ(outcome.out.empty(), code != 1) << arguments;
  }
  EXPECT_EQ(Run("diff -q a.ir other.ir").out, "");
  EXPECT_EQ(Run("").code, 2);
  EXPECT_EQ(Run("dif a.ir a.ir").code, 2);
  EXPECT_EQ(Run("--help").code, 0);
}

TEST_F(Cli, DiffPointsIntoBothFiles) {
  EXPECT_THAT(Run("diff a.ir other.ir").out,
              AllOf(HasSubstr("--- a.ir:2:28\n  +++ other.ir:3:28"), HasSubstr("^~~~\n"),
                    testing::Not(HasSubstr("\x1b"))));
  EXPECT_THAT(Run("diff a.ir other.ir --format json").out,
              HasSubstr(R"("line": 3, "column": 28, "text": "2.0f")"));
  EXPECT_THAT(Run("diff a.ir other.ir --format html").out, StartsWith("<!DOCTYPE html>"));
}

TEST_F(Cli, ColourAndProgressOnlyOnATerminal) {
  const auto on_terminal = [&](const std::string& command) {
    return RunIn(folder_, "script -qec 'env -u NO_COLOR TERM=xterm " + command + "' /dev/null").out;
  };
  EXPECT_THAT(on_terminal("cinn-ir diff a.ir other.ir"), HasSubstr("\x1b[31m"));
  EXPECT_THAT(on_terminal("NO_COLOR=1 cinn-ir diff a.ir other.ir"),
              AllOf(HasSubstr("1 difference"), testing::Not(HasSubstr("\x1b"))));
  EXPECT_THAT(on_terminal("cinn-ir dedup a.ir other.ir"), HasSubstr("read 2 of 2 files"));
  EXPECT_EQ(Run("dedup a.ir other.ir").err, "");
}

TEST_F(Cli, UnusableInput) {
  EXPECT_EQ(Run("fmt missing.ir").err, "missing.ir: cannot read it: No such file or directory\n");
  EXPECT_THAT(Run("fmt .").err, HasSubstr("Is a directory"));
  EXPECT_THAT(Run("check cut.ir").err,
              StartsWith("cut.ir:2:12: expected an operator or ')', but the text ends here"));
  EXPECT_EQ(Run("check cut.ir").code, 2);
  std::filesystem::resize_file(folder_.Write("huge.ir", ""), (std::uintmax_t{2} << 30) + 1);
  EXPECT_EQ(Run("hash huge.ir").err, "huge.ir: the text is larger than the limit of 2 GiB\n");
}

TEST_F(Cli, StandardInputIsReadOnce) {
  for (const std::string command : {"diff", "equiv", "schedule", "hash", "dedup"}) {
    const Outcome outcome = Run(command + " - - < a.ir");
    EXPECT_EQ(outcome.code, 2) << command;
    EXPECT_EQ(outcome.err, "cinn-ir: only one file can be standard input\n") << command;
  }
}

TEST_F(Cli, AnOutputFileIsReplacedWholeOrNotAtAll) {
  const std::string file = folder_.Write("out", "old");
  std::string text;
  while (text.size() < 10'000) text += "f(1)\n";
  folder_.Write("long.ir", text);
  EXPECT_EQ(Run("fmt cut.ir -o out").code, 2);
  EXPECT_EQ(Run("opt other.ir --passes cse -o out").code, 2);
  // A cap on the size of files stands in for a full disk.
  const Outcome full = RunIn(folder_, "trap '' XFSZ; ulimit -f 1; cinn-ir fmt long.ir -o out");
  EXPECT_EQ(full.code, 2);
  EXPECT_EQ(full.err, "cinn-ir: out: cannot write it: File too large\n");
  // This one is killed in the middle of writing.
  EXPECT_NE(RunIn(folder_, "ulimit -c 0; ulimit -f 1; cinn-ir fmt long.ir -o out").code, 0);
  EXPECT_EQ(RunIn(folder_, "ls -A | grep tmp").out, "");
  EXPECT_EQ(Run("check a.ir -o out").code, 2);
  EXPECT_EQ(Run("diff -q a.ir other.ir -o out").code, 2);
  EXPECT_EQ(ReadFile(file), "old");
  EXPECT_THAT(Run("fmt a.ir -o new/").err, HasSubstr("not a regular file"));
  EXPECT_EQ(RunIn(folder_, "ln -s later link; cinn-ir fmt a.ir -o link; cat later").out,
            Run("fmt a.ir").out);
  std::string longest_name;
  while (longest_name.size() < 252) longest_name += "\xf0\x9f\x98\x80";
  EXPECT_EQ(Run("fmt a.ir -o " + longest_name).code, 0);
  EXPECT_THAT(RunIn(folder_, "mkfifo pipe; cinn-ir fmt a.ir -o pipe").err,
              HasSubstr("not a regular file"));
  const Outcome written = Run("diff a.ir other.ir -o out");
  EXPECT_EQ(written.code, 1);
  EXPECT_EQ(written.out, "");
  EXPECT_EQ(ReadFile(file), Run("diff a.ir other.ir").out);
}

TEST_F(Cli, AFullDiskIsNoVerdict) {
  const Outcome outcome = Run("diff a.ir other.ir > /dev/full");
  EXPECT_EQ(outcome.code, 2);
  EXPECT_EQ(outcome.err, "cinn-ir: cannot write to standard output\n");
}

TEST_F(Cli, AClosedPipeIsNoVerdict) {
  std::string text;
  while (text.size() < 2'000'000) text += "f(" + std::string(1000, 'x') + ")\n";
  folder_.Write("long.ir", text);
  const std::string command = "{ cinn-ir fmt long.ir; echo $? >&2; } | head -c 1";
  EXPECT_THAT(RunIn(folder_, command).err,
              testing::AnyOf("141\n", "cinn-ir: cannot write to standard output\n2\n"));
  EXPECT_EQ(RunIn(folder_, "trap '' PIPE; " + command).err,
            "cinn-ir: cannot write to standard output\n2\n");
}

TEST_F(Cli, NoCommandDropsASubmodule) {
  folder_.Write("m.ir",
                "Module m {\nfunction f (out B: int32[1]) { B[0] = 1 }\nModule n {\n"
                "function g (out B: int32[1]) { B[0] = 2 }\n}\n}");
  folder_.Write("steps", "");
  for (const char* command : {"run m.ir", "schedule m.ir steps", "equiv m.ir m.ir"})
    EXPECT_THAT(Run(command).err, HasSubstr("one function")) << command;
  EXPECT_EQ(Run("dedup m.ir").out, "m.ir:f\nm.ir:g\n");
}

TEST_F(Cli, RunTakesOnlyScalarsThatTheirTypesHold) {
  folder_.Write("n.ir", "function f (out B: int8[1], n: int8) { B[0] = n }");
  EXPECT_EQ(Run("run n.ir --set n=-128").out, "B = [-128]\n");
  for (const std::string value : {"128", "2.5", "nan"})
    EXPECT_THAT(Run("run n.ir --set n=" + value).err,
                HasSubstr("int8, which cannot hold " + value));
}

TEST_F(Cli, FmtAndCheck) {
  EXPECT_EQ(Run("fmt a.ir").out,
            "function f (out B: int32[4]) {\n  serial for (i, 0, 4) {\n    B[i] = i + 1\n  }\n}\n");
  EXPECT_EQ(Run("check a.ir").code, 0);
  const Outcome failed = Run("check other.ir");
  EXPECT_EQ(failed.code, 1);
  EXPECT_THAT(failed.err, StartsWith("other.ir:3:24: this Add mixes int32 and float32"));
}

TEST_F(Cli, HashGoesOnPastABadFile) {
  const Outcome outcome = Run("hash --names alpha a.ir cut.ir renamed.ir");
  EXPECT_EQ(outcome.code, 2);
  ASSERT_THAT(outcome.out, MatchesRegex("[0-9a-f]{16}  a.ir\n[0-9a-f]{16}  renamed.ir\n"));
  EXPECT_THAT(outcome.out, HasSubstr('\n' + outcome.out.substr(0, 16)));
}

TEST_F(Cli, DedupGroupsFunctions) {
  folder_.Write("more/two.ir",
                "function g (out C: int32[4]) { for (k, 0, 4) C[k] = k + 1 }\nfunction h () {}");
  EXPECT_EQ(Run("dedup a.ir other.ir renamed.ir more --names alpha").out,
            "a.ir\trenamed.ir\tmore/two.ir:g\nother.ir\nmore/two.ir:h\n");
}

TEST_F(Cli, FoldersPairFilesByPathAndFunctionsByName) {
  folder_.Write("old/group_0/lowered_function.txt",
                "function f (_A)\n{\n  A[0] = 1\n}\nfunction g (_A) {}\nfunction gone (_A) {}");
  folder_.Write("new/group_0/lowered_function.txt",
                "function fresh (_A) {}\nfunction g (_A) {}\nfunction f (_A) { A[0] = 2 }");
  folder_.Write("new/group_0/source_code.cu", "#include <x>");
  folder_.Write("old/moved.ir", "function f () {}\nfunction g () {}");
  folder_.Write("new/moved.ir", "function g () {}\nfunction f () {}");
  folder_.Write("old/left.ir", "f()");
  folder_.Write("new/right.ir", "f()");
  const Outcome outcome = Run("diff old/ new");
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.out,
              AllOf(StartsWith("changed: group_0/lowered_function.txt\n  changed: function f\n  "
                               "vanished: function gone\n  appeared: function fresh\n"),
                    HasSubstr("old/group_0/lowered_function.txt:3:10"),
                    HasSubstr("vanished: left.ir\nappeared: right.ir\n4 files: 1 same")));
  folder_.Write("old/bad.ir", "f(");
  folder_.Write("new/bad.ir", "f()");
  const Outcome broken = Run("diff old new");
  EXPECT_EQ(broken.code, 2);
  EXPECT_THAT(broken.err, StartsWith("old/bad.ir:1:3:"));
  EXPECT_THAT(broken.out, HasSubstr("appeared: right.ir"));
  EXPECT_EQ(Run("diff new new").code, 0);
  EXPECT_EQ(RunIn(folder_, "mkdir x y && cinn-ir diff x y").code, 2);
}

TEST_F(Cli, PassesFollowsEachFunctionThroughALog) {
  const auto dump = [](int thread, const std::string& pass, const std::string& name,
                       const std::string& body) {
    return "I1119 10:56:46.273334 " + std::to_string(thread) + " optimize.cc:66] After " + pass +
           ":function " + name + " (_A)\n{\n" + body + "\n}\n";
  };
  std::string long_body;
  while (long_body.size() < 40'000) long_body += "  A[0] = (A[0] + 1)\n";
  folder_.Write("log", dump(1, "Lower", "f", "A[0] = 1") + dump(2, "Lower", "f", "A[0] = 7") +
                           "W1119 10:56:46.3 1 x.cc:1] unrelated\n" +
                           dump(1, "Simplify", "f", "A[0] = 1") +
                           dump(2, "Simplify", "f", "A[0] = 7") +
                           dump(1, "Unroll", "f", long_body).substr(0, 30'000) +
                           "\nprinted by Python\n" + dump(1, "Fold", "f", "A[0] = 2"));
  const Outcome outcome = Run("passes log");
  EXPECT_EQ(outcome.code, 0);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("unchanged: function f: After Simplify (line 10, thread "
                                           "1)\ncut off: function f: After Unroll"),
                                 HasSubstr("glog cuts a message at 30,000 bytes"),
                                 HasSubstr("\nchanged: function f: After Fold"),
                                 HasSubstr("1 vs 2\n  --- log:12:8"),
                                 HasSubstr("1 changed, 2 unchanged, 1 cut off")));
  EXPECT_THAT(Run("passes log --format html").out, HasSubstr("<mark>2</mark>"));
  folder_.Write("moved", dump(1, "A", "f", "A[0] = 1") + dump(2, "B", "f", "A[0] = 2") +
                             dump(1, "C", "f", "A[0] = 2"));
  EXPECT_THAT(Run("passes moved").out, AllOf(HasSubstr("\nchanged: function f: After B"),
                                             HasSubstr("unchanged: function f: After C")));
  folder_.Write("bad", dump(1, "A", "f", "A[0] = 1") + dump(1, "B", "f", "A[0] = = 1"));
  EXPECT_EQ(Run("passes bad").code, 2);
  EXPECT_THAT(Run("passes a.ir").err, HasSubstr("no line has a glog prefix"));
}

}  // namespace
}  // namespace cinn_ir::test
