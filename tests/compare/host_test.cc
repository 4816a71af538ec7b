// What a host program may have done first: started glog, shut it down, or set a locale.
#include <cinn_ir/ir_equal.h>
#include <cinn_ir/log_reader.h>
#include <glog/logging.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <iostream>
#include <locale>

#include "support/files.h"

namespace cinn_ir::test {
namespace {

using testing::HasSubstr;

/// Runs `host` in a new process, where nothing has used glog or a pattern yet.
template <class Matcher>
void ExpectHostToPrint(FunctionRef<void()> host, const Matcher& on_stderr) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT((host(), std::exit(0)), testing::ExitedWithCode(0), on_stderr);
}

/// What glog writes to its file while `work` runs.
std::string LogFileOf(FunctionRef<void()> work) {
  const TempFolder folder;
  FLAGS_logtostderr = FLAGS_alsologtostderr = FLAGS_timestamp_in_logfile_name = false;
  google::InitGoogleLogging("host");
  google::SetLogDestination(google::GLOG_INFO, folder.Path("log").c_str());
  work();
  google::ShutdownGoogleLogging();
  return ReadFile(folder.Path("log"));
}

TEST(HostDeathTest, TracesFollowGlogFromBeforeItsStartToAfterItsEnd) {
  const auto host = [] {
    FLAGS_v = 1;
    IrEqual(Expr(1), Expr(2));
    const std::string log = LogFileOf([] { IrEqual(Expr(3), Expr(4)); });
    IrEqual(Expr(5), Expr(6));
    std::cerr << "in the file: " << log;
  };
  ExpectHostToPrint(host, testing::ContainsRegex("1 vs 2.*5 vs 6.*in the file.*3 vs 4"));
}

TEST(HostDeathTest, ALogThatGlogWroteIsRead) {
  const auto host = [] {
    std::string stores;
    while (stores.size() < kGlogMessageLimit) stores += "  A[0] = 1\n";
    const std::string log = LogFileOf([&] {
      LOG(INFO) << "After Lower:function f (_A)\n{\n  A[0] = 1\n}";
      LOG(INFO) << "After Unroll:function f (_A)\n{\n" << stores << "}";
      LOG(WARNING) << "After Fold:function f (_A)\n{\n  A[0] = 2\n}";
    });
    for (const LoggedDump& dump : FindDumps(log))
      std::cerr << dump.label << (dump.is_cut_off ? " (cut off);" : ";");
  };
  ExpectHostToPrint(host, HasSubstr("After Lower;After Unroll (cut off);After Fold;"));
}

TEST(HostDeathTest, ItsLocaleDoesNotChangeHowALogIsRead) {
  const auto host = [] {
    // As in Turkish, where the small form of I is not i; here it is the A of "After".
    struct OtherCases : std::ctype<char> {
      char do_tolower(char c) const override { return c == 'A' ? c : ctype::do_tolower(c); }
    };
    std::locale::global(std::locale(std::locale::classic(), new OtherCases));
    std::cerr << FindDumps("I1119 10:56:46.273334 69953 a.cc:66] After X: B[0] = 1").size();
  };
  ExpectHostToPrint(host, testing::StrEq("1"));
}

}  // namespace
}  // namespace cinn_ir::test
