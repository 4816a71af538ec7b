#include <gmock/gmock.h>

#include "support/tool.h"

namespace cinn_ir::test {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

std::string SumOf(const std::string& index) {
  return "function f (in A: float32[4], inout B: float32[1]) {\n  for (k, 0, 4) {\n    B[0] = B[0] "
         "+ A[" +
         index + "]\n  }\n}\n";
}

class Equiv : public ::testing::Test {
 protected:
  Outcome Against(const std::string& index, const std::string& flags = "") {
    folder_.Write("a.ir", SumOf("k"));
    folder_.Write("b.ir", SumOf(index));
    return RunIn(folder_, "cinn-ir equiv a.ir b.ir " + flags);
  }

  TempFolder folder_;
};

TEST_F(Equiv, SaysWhichVerdictItExitsWith) {
  EXPECT_EQ(Against("k * 2 / 2").out, "equivalent\n");
  EXPECT_EQ(Against("k * 2 / 2", "--bit-exact").code, 0);
  EXPECT_THAT(Against("3 - k").out, StartsWith("equivalent up to rounding"));
  EXPECT_EQ(Against("3 - k").code, 0);
  EXPECT_EQ(Against("3 - k", "--bit-exact").code, 1);
  EXPECT_EQ(Against("0").code, 1);
  EXPECT_EQ(Against("z").code, 2);
  EXPECT_THAT(Against("z").err, StartsWith("b.ir:3:21:"));
  EXPECT_EQ(Against("g(k)").code, 3);
  EXPECT_EQ(Against("k", "--budget 0").code, 2);
}

TEST_F(Equiv, WritesJson) {
  EXPECT_EQ(
      Against("k + 1", "--format json").out,
      R"({"verdict": "different", "reason": "after has a fault: out-of-range access A[4] at k = 3", "assumptions": [], )"
      R"("counterexample": {"sizes": {}, "fault": {"kind": "out of range", "side": "after"}, "tensor": "A", "element": [4], )"
      R"("before": null, "after": null, "places": [{"side": "after", "path": "body.stmts[0].body.stmts[0]", "line": 3, "column": 5, )"
      R"("text": "B[0] = B[0] + A[k + 1]", "note": "out-of-range access A[4] at k = 3"}], "inputs": []}})"
      "\n");
}

TEST_F(Equiv, NamesTheFirstStepThatChangedTheMeaning) {
  folder_.Write("a.ir", SumOf("k"));
  folder_.Write("steps.txt", "split B 0 2,2\n\nreorder B 1,0\nunroll B 1\n");
  const Outcome allowed = RunIn(folder_, "cinn-ir schedule a.ir steps.txt --verify");
  EXPECT_EQ(allowed.code, 0);
  EXPECT_THAT(allowed.out, HasSubstr("unroll for"));
  EXPECT_THAT(allowed.err, StartsWith("equivalent up to rounding"));
  const Outcome exact = RunIn(folder_, "cinn-ir schedule a.ir steps.txt --verify --bit-exact");
  EXPECT_EQ(exact.code, 1);
  EXPECT_EQ(exact.out, "");
  EXPECT_THAT(exact.err, StartsWith("steps.txt:3:1: this step changed the meaning"));
}

TEST_F(Equiv, NamesTheFirstPassThatChangedTheMeaning) {
  const auto dump = [](const std::string& pass, const std::string& index) {
    return "I1119 10:56:46.273334 69953 optimize.cc:66] After " + pass + ":" + SumOf(index);
  };
  const std::string good = dump("Lower", "k") + dump("Reverse", "3 - k");
  folder_.Write("good.log", good);
  folder_.Write("bad.log", good + dump("Hoist", "3") + dump("Fold", "2"));
  EXPECT_EQ(RunIn(folder_, "cinn-ir passes good.log --verify").code, 0);
  const Outcome bad = RunIn(folder_, "cinn-ir passes bad.log --verify");
  EXPECT_EQ(bad.code, 1);
  EXPECT_THAT(bad.out,
              HasSubstr("the first pass that changed the meaning: function f: After Hoist"));
  EXPECT_THAT(bad.out, HasSubstr("bad.log:13:5: this stores"));
}

TEST_F(Equiv, VerifiesThePassesThatTheOptionsCallUnchanged) {
  const auto log = [&](const std::string& before, const std::string& after) {
    const std::string head = "I1119 10:56:46.273334 69953 optimize.cc:66] After P:function f ";
    folder_.Write("a.log", head + before + "\n" + head + after + "\n");
  };
  log("(_A) { A[0] = x - y }", "(_A) { A[0] = y - x }");
  EXPECT_EQ(RunIn(folder_, "cinn-ir passes a.log --verify --map-free-vars").code, 1);
  log("(out A: int32[1]) { A[0] = Constant(int32[1], [1])[0] }",
      "(out A: int32[1]) { A[0] = Constant(int32[1], [2])[0] }");
  EXPECT_EQ(RunIn(folder_, "cinn-ir passes a.log --verify --ignore constant-data").code, 1);
  log("(_A) { A[0] = 1 }", "(_A) { A[0] = = }");
  EXPECT_THAT(RunIn(folder_, "cinn-ir passes a.log --verify").out,
              HasSubstr("1 of the passes could not be verified"));
}

TEST_F(Equiv, VouchesForNoLogWithNothingToCompare) {
  const std::string head = "I1119 10:56:46.273334 69953 optimize.cc:66] After P:function ";
  folder_.Write("a.log", head + "f (_A) { A[0] = 1 }\n" + head + "g (_A) { A[0] = 2 }\n");
  const Outcome outcome = RunIn(folder_, "cinn-ir passes a.log --verify");
  EXPECT_EQ(outcome.code, 3);
  EXPECT_THAT(outcome.out, HasSubstr("no function has two dumps"));
  const std::string twice = head + "f (_A) { A[0] = 1 }\n";
  folder_.Write("a.log", twice + twice + head + "g (_A) { A[0] = 2 }\n");
  EXPECT_THAT(RunIn(folder_, "cinn-ir passes a.log --verify").out,
              HasSubstr("1 of the functions had one dump only"));
  const std::string renamed = head + "g (_A) { A[0] = 2 }\n";
  folder_.Write("a.log", twice + twice + renamed + renamed);
  EXPECT_THAT(RunIn(folder_, "cinn-ir passes a.log --verify").out,
              HasSubstr("a pass that renames one is not verified"));
}

}  // namespace
}  // namespace cinn_ir::test
