// The assertions themselves, and golden files.
#include <cinn_ir/gtest.h>
#include <cinn_ir/parser.h>
#include <fcntl.h>
#include <gmock/gmock.h>
#include <gtest/gtest-spi.h>
#include <sys/inotify.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <iostream>

#include "support/files.h"

namespace cinn_ir::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

TEST(Assertions, TakeIrOrTextAndOptions) {
  EXPECT_IR_EQ(Parse("A[0] = 1"), std::string("{ A[0] = (1) }"));
  ASSERT_IR_EQ("for (i, 0, 2) f(i + 1)", ParseStmt("for (j, 0, 2) f(1 + j)"),
               {.names = Names::kAlpha, .commutative = true});
  EXPECT_IR_NE("f(1)", "f(2)");
  EXPECT_THAT((std::vector{Parse("f(1)"), Parse("f(n)")}),
              testing::ElementsAre(IrEq("f(1)"), IrEq("f(m)", {.map_free_variables = true})));
  EXPECT_THAT("f(1)", testing::Not(IrEq(Parse("f(2)"))));
}

TEST(Assertions, FailuresShowTheDiff) {
  EXPECT_NONFATAL_FAILURE(EXPECT_IR_EQ(Parse("f(1)"), "\n  f(2)"),
                          "  +++ expected:2:5\n-      1 | f(1)\n");
  EXPECT_NONFATAL_FAILURE(EXPECT_IR_EQ("f(1)", "f(2)") << "and a note", "and a note");
  EXPECT_FATAL_FAILURE(ASSERT_IR_EQ("f(1)", "f(2)"), "the literals differ: 1 vs 2");
  EXPECT_NONFATAL_FAILURE(EXPECT_IR_NE("f(1)", "f((1))"), "should differ");
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(Parse("f(1)"), IrEq("f(2)")), "the literals differ: 1 vs 2");
  EXPECT_NONFATAL_FAILURE(EXPECT_IR_EQ(Expr(), "f()"), "actual is an empty handle");
}

TEST(Assertions, TextThatDoesNotParseAlwaysFails) {
  EXPECT_NONFATAL_FAILURE(EXPECT_IR_EQ("f(1)", "f(1,)"), "expected:1:5: expected a value");
  EXPECT_NONFATAL_FAILURE(EXPECT_IR_NE("f(1)", "f(1,)"), "expected:1:5");
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT("f(1)", testing::Not(IrEq("f(1,)"))), "expected:1:5");
}

class Golden : public testing::Test {
 protected:
  void SetUp() override {
    if (const char* given = std::getenv(kVariable)) outer_ = given;
    Update("0");
  }
  void TearDown() override { Update(outer_.c_str()); }
  static void Update(const char* value) { setenv(kVariable, value, 1); }

  static constexpr const char* kVariable = "CINN_IR_UPDATE_GOLDEN";
  TempFolder folder_;
  std::string outer_;
};

TEST_F(Golden, FailsAndWritesNothingByDefault) {
  const std::string file = folder_.Write("f.ir", "// note\nf(1)\n");
  EXPECT_IR_GOLDEN(Parse("f(1)"), file);
  EXPECT_NONFATAL_FAILURE(EXPECT_IR_GOLDEN(Parse("f(2)"), file), "f.ir:2:3");
  EXPECT_NONFATAL_FAILURE(EXPECT_IR_GOLDEN(Parse("f(1)"), folder_.Path("missing.ir")),
                          "CINN_IR_UPDATE_GOLDEN=1");
  EXPECT_EQ(ReadFile(file), "// note\nf(1)\n");
  EXPECT_FALSE(fs::exists(folder_.Path("missing.ir")));
}

TEST_F(Golden, UpdatesOnlyWhatDiffers) {
  Update("1");
  const std::string same = folder_.Write("same.ir", "// kept\nf(1)");
  const std::string stale = folder_.Write("stale.ir", "f(0)");
  fs::permissions(stale, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(stale, folder_.Path("link.ir"));
  for (const char* name : {"same.ir", "link.ir", "new/missing.ir"})
    EXPECT_IR_GOLDEN("f((1))", folder_.Path(name));
  EXPECT_EQ(ReadFile(same), "// kept\nf(1)");
  EXPECT_EQ(ReadFile(stale), "f(1)\n");
  EXPECT_EQ(fs::status(stale).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(ReadFile(folder_.Path("new/missing.ir")), "f(1)\n");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder_.Path()), {}), 4);
}

TEST_F(Golden, AFailedUpdateFailsAndKeepsTheFile) {
  Update("1");
  const std::string file = folder_.Write("f.ir", "f(0)");
  EXPECT_THAT(CheckGolden("f(", file).value(), HasSubstr("actual:1:3"));
  EXPECT_THAT(CheckGolden("f(1)", file + "/below.ir").value(), HasSubstr("cannot write it"));
  EXPECT_EQ(ReadFile(file), "f(0)");
}

class GoldenDeathTest : public Golden {
 protected:
  /// Updates `f.ir` under a cap on the size of files, which stands in for a full disk.
  void UpdateOnAFullDisk(sighandler_t on_signal) const {
    const rlimit none = {0, 0};
    const rlimit small = {1000, 1000};
    setrlimit(RLIMIT_CORE, &none);
    setrlimit(RLIMIT_FSIZE, &small);
    std::signal(SIGXFSZ, on_signal);
    Update("1");
    std::cerr << CheckGolden("f(" + std::string(2000, 'x') + ')', file_).value_or("it passed");
    _exit(0);
  }

  void ExpectOnlyTheOldFile() const {
    EXPECT_EQ(ReadFile(file_), "f(0)");
    EXPECT_EQ(std::distance(fs::directory_iterator(folder_.Path()), {}), 1);
  }

  const std::string file_ = folder_.Write("f.ir", "f(0)");
};

TEST_F(GoldenDeathTest, AFullDiskFailsAndKeepsTheFile) {
  EXPECT_EXIT(UpdateOnAFullDisk(SIG_IGN), testing::ExitedWithCode(0),
              "f.ir: cannot write it: File too large");
  ExpectOnlyTheOldFile();
}

TEST_F(GoldenDeathTest, ASignalInTheMiddleOfWritingKeepsTheFile) {
  EXPECT_EXIT(UpdateOnAFullDisk(SIG_DFL), testing::KilledBySignal(SIGXFSZ), "");
  ExpectOnlyTheOldFile();
}

// Then no end of the process, on any thread and at any moment, can leave half a file.
TEST_F(Golden, NothingIsWrittenToAFileThatHasAName) {
  if (close(open(folder_.Path().c_str(), O_TMPFILE | O_WRONLY, 0600)) != 0)
    GTEST_SKIP() << "this file system has no unnamed files";
  Update("1");
  const int watch = inotify_init1(IN_NONBLOCK);
  ASSERT_GE(inotify_add_watch(watch, folder_.Path().c_str(), IN_CREATE | IN_MODIFY), 0);
  EXPECT_IR_GOLDEN("f(1)", folder_.Path("f.ir"));
  alignas(inotify_event) char events[4096];
  const ssize_t size = read(watch, events, sizeof(events));
  close(watch);
  std::uint32_t last = 0;
  for (ssize_t at = 0; at < size;) {
    const auto* event = reinterpret_cast<const inotify_event*>(events + at);
    last = event->mask;
    at += static_cast<ssize_t>(sizeof(inotify_event) + event->len);
  }
  EXPECT_EQ(last, IN_CREATE);
}

}  // namespace
}  // namespace cinn_ir::test
