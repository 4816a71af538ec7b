// Counterexamples, faults, dumps, and what gives unknown.
#include <cinn_ir/regression.h>
#include <cinn_ir/verify.h>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest-spi.h>

#include "equivalence/judged.h"
#include "support/effort.h"
#include "support/files.h"

namespace cinn_ir::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

static_assert(!std::is_constructible_v<bool, Equivalence> && !std::is_convertible_v<Verdict, bool>);

constexpr const char* kEight = "in A: float32[8], out B: float32[8]";
constexpr const char* kCopy = "for (i, 0, 8) { B[i] = A[i] }";

std::string Matmul(const char* guard) {
  return fmt::format(
      R"(function f (in A: float32[1024, 1024], in B: float32[1024, 1024], out C: float32[1024, 1024]) {{
  for (i, 0, 1024) {{ for (j, 0, 1024) {{
    C[i, j] = 0.0f
    for (k, 0, 1024) {{ if ({}) {{
      C[i, j] = C[i, j] + A[i, k] * B[k, j]
    }} }}
  }} }}
}})",
      guard);
}

TEST(Counterexample, FindsTheOneWrongElementOfAMillion) {
  const Source before(SourceText("a.ir", Matmul("true")));
  const Source after(SourceText("b.ir", Matmul("i != 700 or j != 41 or k != 1000")));
  const Equivalence result = IrEquivalent(before.root(), after.root());
  ASSERT_EQ(result.verdict, Verdict::kDifferent);
  const Counterexample& example = *result.counterexample;
  EXPECT_THAT(example.element, ElementsAre(700, 41));
  std::map<std::pair<std::string, std::int64_t>, double> inputs;
  for (const auto& [tensor, index, value] : example.inputs)
    inputs[{tensor, index[tensor == "A" ? 1 : 0]}] = std::stod(value);
  double total = 0;
  for (int k = 0; k < 1024; ++k) total += inputs.at({"A", k}) * inputs.at({"B", k});
  EXPECT_EQ(std::stod(example.before_value), total);
  EXPECT_EQ(std::stod(example.after_value),
            total - inputs.at({"A", 1000}) * inputs.at({"B", 1000}));
  const std::string text = EquivalenceText(result, Program(before), Program(after));
  EXPECT_THAT(text, HasSubstr("a.ir:5:7: this stores " + example.before_value + " in C[700, 41]"));
  EXPECT_THAT(text, HasSubstr("b.ir:5:7: this stores " + example.after_value));
}

TEST(Counterexample, NamesEachKindOfFault) {
  const auto reason = [](const char* after) { return Judged(kEight, kCopy, after).reason; };
  EXPECT_EQ(reason("for (i, 0, 8) { B[i] = A[i + 1] }"),
            "after has a fault: out-of-range access A[8] at i = 7");
  EXPECT_EQ(reason("for (i, 0, 8) { B[i] = B[i] * 0.0f + A[i] }"),
            "after has a fault: read of unwritten B[0] at i = 0");
  EXPECT_THAT(reason("for (i, 0, 8) { B[i * 1000000000 / 1000000000] = A[i] }"),
              HasSubstr("overflows int32 at i = 3"));
  EXPECT_THAT(reason("buffer T: float32[1]\n parallel for (i, 0, 8) { T[0] = A[i]\n B[i] = T[0] }"),
              HasSubstr("race on T[0]: two iterations of loop i both write it"));
  EXPECT_THAT(reason("for (i, 0, 7) { B[i] = A[i] }"), HasSubstr("B[7] is"));
}

TEST(Counterexample, ShowsAnOutputThatIsWronglyOverwritten) {
  EXPECT_THAT(Judged(kEight, "for (i, 0, 7) { B[i] = A[i] }", kCopy).reason,
              StartsWith("B[7] is left as it was"));
}

TEST(Counterexample, BlamesBeforeForItsOwnFault) {
  for (const char* parameters : {kEight, "in A: float32[n], out B: float32[n], n: int32"}) {
    const std::string loop =
        fmt::format("for (i, 0, {}) {{ B[i] = A[i + 1] }}", parameters == kEight ? "8" : "n");
    const Equivalence result = Judged(parameters, loop, loop);
    EXPECT_THAT(Summary(result), StartsWith("unknown: before itself has a fault: out-of-range"));
    EXPECT_TRUE(result.counterexample->fault_is_in_before);
  }
}

TEST(Dumps, NameTheDeclarationThatDecides) {
  EXPECT_THAT(
      Summary(
          Judged("_A, _B", kCopy, "for (i, 0, 9) { T[i] = A[i] }\n for (i, 0, 8) { B[i] = T[i] }")),
      StartsWith(
          "unknown: after goes further into A than before, so its shape matters; declare A"));
  EXPECT_THAT(
      Summary(Judged("_A, _B", "for (i, 0, 2) { for (j, 0, 4) { B[i, j] = A[i, j] } }", kCopy)),
      HasSubstr("declare A"));
  EXPECT_THAT(Summary(Judged("_A, _B", kCopy, "for (i, 0, 8) { B[i] = float32(A[i]) }", {})),
              HasSubstr("a type may decide it, so declare A"));
  const std::string body = std::string(" {\n") + kCopy + "\n}";
  EXPECT_THAT(IrEquivalent(Parse("function f (in A: float32x4[8], out B: float32x4[8])" + body),
                           Parse("function f (_A, _B)" + body))
                  .reason,
              HasSubstr("as in `B: float32x4[...]`"));
}

TEST(Dumps, AreUnknownWhereAnOutputMayBeHidden) {
  EXPECT_THAT(
      Summary(Judged("_A, _B", "for (i, 0, 8) { T[i] = A[i] }", "for (i, 0, 8) { T[i] = 0.0f }")),
      StartsWith("unknown: T is written and never read"));
  EXPECT_THAT(Summary(Judged("_A, _B", "", "")), StartsWith("unknown: no parameter is written"));
  EXPECT_THAT(Summary(Judged("_A, _B", "B[blockIdx.x] = A[0]", "B[blockIdx.x] = A[1]")),
              StartsWith("unknown: blockIdx.x is free"));
}

TEST(Dumps, TakeNoVariableUnderACastForAnInteger) {
  EXPECT_EQ(Judged("_A, _B, s", "B[0] = A[int32(s)] + float32(s)",
                   "B[0] = A[int32(s)] + float32(int32(s))")
                .verdict,
            Verdict::kUnknown);
  EXPECT_EQ(Summary(Judged("_A, _B", "for (i, 0, S0) B[i] = A[int32(S0) - 1 - i]",
                           "for (i, 0, S0) B[S0 - 1 - i] = A[i]")),
            kExact);
}

TEST(Dumps, TakeNoVariableForAnIntegerThatCouldBeAFloat) {
  // `s == s` is false for a NaN.
  for (const char* elsewhere :
       {"C[0] = A[select(s == s, 0, 1)]", "C[0] = A[select(s < t, 0, 1)]", "for (s, 0, n) C[s] = 0",
        "for (s, 0, n) C[n + -s] = 0\n if (-s < t) C[0] = 1",
        "ScheduleBlock(C) {\n attrs(at:expr(A[s]))\n C[0] = 0 }"}) {
    const std::string rest = std::string("\n") + elsewhere;
    EXPECT_FALSE(
        Judged("_A, _B, _C, s, t, n", "B[0] = A[select(s == s, 0, 1)]" + rest, "B[0] = A[0]" + rest)
            .IsProved())
        << elsewhere;
  }
  for (const char* elsewhere :
       {"for (i, 0, s) C[i] = 0", "if (s < 3) C[0] = 0", "if (s < t) for (i, 0, t) C[i] = 0"}) {
    const std::string rest = std::string("\n") + elsewhere;
    EXPECT_EQ(Summary(Judged("_A, _B, _C, s, t", "B[0] = A[select(s == s, 0, 1)]" + rest,
                             "B[0] = A[0]" + rest)),
              kExact)
        << elsewhere;
  }
}

TEST(Dumps, TakeNoParameterForAnIntegerByItsNamesake) {
  EXPECT_FALSE(IrEquivalent(Parse("function f (_B, n, s) { B[n] = select(s == s, 1, 2) }"),
                            Parse("function f (_B, s, n) { B[s] = 1 }"))
                   .IsProved());
}

TEST(Dumps, AreProvedWhateverTheirRegionsName) {
  EXPECT_EQ(Summary(Judged("_A, _B", "for (i, 0, S0) B[i] = A[i]",
                           "for (i, 0, S0) ScheduleBlock(B) {\n"
                           "read_buffers(_A[gone(0:4)], _A[S1(0:4)])\n B[i] = A[i] }")),
            kExact);
}

TEST(Dumps, AreNotTheSameUnderNamesThatMeanSomething) {
  const auto verdict = [](const std::string& body, const char* before, const char* after) {
    return Judged("_A, _B", fmt::format(fmt::runtime(body), before),
                  fmt::format(fmt::runtime(body), after))
        .verdict;
  };
  for (const std::string value : {"A[i]", "g(A[i])"}) {
    const std::string staged =
        "thread_bind[threadIdx.x] for (i, 0, 4) {{ {0}[0] = " + value + "\n B[i] = {0}[0] }}";
    EXPECT_EQ(verdict(staged, "T_local_temp_buffer", "U_local_temp_buffer"), Verdict::kEquivalent);
    EXPECT_EQ(verdict(staged, "T_local_temp_buffer", "T"), Verdict::kUnknown);
  }
  EXPECT_EQ(verdict("{0}[0] = {0}[0] + g(A[0])", "T", "U"), Verdict::kUnknown);
  EXPECT_EQ(verdict("B[0] = g({0}[0])", "A_reshape", "B_reshape"), Verdict::kUnknown);
  EXPECT_EQ(verdict("{0}[0] = 1\n g(get_addr({0}[0]))", "A_view", "B_view"), Verdict::kUnknown);
  EXPECT_FALSE(IrEquivalent(Parse("function f (_B, _C) { B_reshape[0] = g(1) }"),
                            Parse("function f (_C, _B) { B_reshape[0] = g(1) }"))
                   .IsProved());
}

TEST(Dumps, KeepNamesakesOfTwoTypesApart) {
  for (const char* parameters : {"_A, _B", "_A, _B, n"}) {
    EXPECT_EQ(Summary(Judged(parameters, "B[0] = A[n] + A[(n: int64)]", "B[0] = A[n] + A[n]")),
              "unknown: two variables are named n");
  }
}

TEST(Dumps, PairManyVariablesWithinTheBudget) {
  std::string sum = "s";
  for (int i = 0; i < Scaled(200'000); ++i) sum += fmt::format(" + s{}", i);
  const auto reading = [](const std::string& index) {
    return Parse("function f (_A, _B) { B[0] = A[" + index + "] }");
  };
  // Pairing each with each would take minutes.
  EXPECT_EQ(IrEquivalent(reading(sum), reading(sum + " + 1"), {std::chrono::seconds(0)}).verdict,
            Verdict::kUnknown);
}

TEST(Dumps, AssumeThatAnUntypedSizeDoesNotWrap) {
  const Equivalence result =
      Judged("out B: int32[1], n", "for (i, 0, n) B[0] = select(n * 4 >= 0, 1, 2)",
             "for (i, 0, n) B[0] = 1");
  EXPECT_THAT(result.assumptions, ::testing::Contains(HasSubstr("overflows")));
}

TEST(Dumps, ListWhatTheyAssume) {
  const Equivalence result =
      Judged("_A, _B", "for (i, 0, S0) { B[i] = A[i] }",
             "for (i, 0, S0) { T[i] = A[i] }\n for (i, 0, S0) { B[i] = T[i] }");
  EXPECT_EQ(Summary(result), kExact);
  EXPECT_THAT(result.assumptions, ::testing::IsSupersetOf({"S0 is an integer from 0 to 1073741824",
                                                           "T is as large as after needs"}));
}

TEST(Unknown, SaysWhatItCannotFollow) {
  EXPECT_THAT(Summary(Judged("_A, _B", "B[0] = g(A[0])", "B[0] = g(A[0]) * 1.0f")),
              HasSubstr("the call to g; if it is pure"));
  EXPECT_EQ(Summary(Judged("_A, _B", "B[0] = g(A[0]) @effect(pure)",
                           "B[0] = g(A[0]) @effect(pure) * 1.0f")),
            kExact);
  EXPECT_THAT(Summary(IrEquivalent(Parse("function f (_A) { A[0] = 1 }"),
                                   Parse("function f (_A, _B) { A[0] = 1 }"))),
              HasSubstr("the parameters do not pair"));
}

TEST(Unknown, NamesAnIndexWithANegativeDivisor) {
  EXPECT_THAT(Summary(Judged(kEight, "for (i, 0, 8) B[i] = A[floordiv(i, -2) + 4]",
                             "for (i, 0, 8) B[i] = A[4 - (i + 1) / 2]")),
              StartsWith("unknown: an index in `B[i] = A[floordiv(i, -2) + 4]`"));
}

TEST(Unknown, IsWhatDependsOnHowTvmRunsThreads) {
  const auto judged = [](const std::string& kernel, const std::string& attrs) {
    const std::string head = "function f (inout B: int32[4], out C: int32[4, 4]) ";
    return Summary(IrEquivalent(
        Parse(head + "for (i, 0, 4) { B[i] = B[i] + 1\n for (j, 0, 4) C[i, j] = 0 }"),
        Parse(head + attrs + " thread_bind[blockIdx.x] for (i, 0, 4) {" + kernel + "}")));
  };
  const std::string threads = "thread_bind[threadIdx.x] for (j, 0, 4) ";
  const std::string outside = "B[i] = B[i] + 1\n" + threads + "C[i, j] = 0";
  const std::string racing = threads + "{ B[i] = B[i] + 1\n C[i, j] = 0 }";
  const std::string from_tvm = "@attrs(tvm.threads:true)";
  EXPECT_EQ(judged(outside, ""), kExact);
  EXPECT_THAT(judged(outside, from_tvm), StartsWith("unknown: after updates B outside the loop"));
  EXPECT_THAT(judged(racing, ""), StartsWith("different: after has a fault: race"));
  EXPECT_THAT(judged(racing, from_tvm), StartsWith("unknown: TVM's compiler adds barriers"));
  EXPECT_EQ(judged("B[i] = B[i] + 1\n for (j, 0, 4) C[i, j] = 0", from_tvm), kExact);
}

TEST(Unknown, IsAGlobalBufferThatTvmsThreadsReachAtTheirOwnPace) {
  const auto judged = [](const std::string& kernel) {
    const std::string head = "function f (inout B: int32[4], inout C: int32[4, 4]) ";
    const auto with = [&](const char* kind) { return fmt::format(fmt::runtime(kernel), kind); };
    return Summary(IrEquivalent(
        Parse(head + "for (i, 0, 4) {" + with("serial") + "}"),
        Parse(head + "@attrs(tvm.threads:true) thread_bind[blockIdx.x] for (i, 0, 4) {" +
              with("thread_bind[threadIdx.x]") + "}")));
  };
  EXPECT_THAT(judged("int32 x = C[i, 0]\n {} for (j, 0, 4) C[i, j] = x + 1"),
              StartsWith("unknown: after reads C outside the loop"));
  EXPECT_THAT(judged("{} for (j, 0, 4) C[i, j] = B[i]\n B[i] = 0"),
              testing::AllOf(StartsWith("unknown: TVM's compiler"), HasSubstr("race on B[0]")));
  EXPECT_THAT(judged("B[i] = 0\n {} for (j, 0, 4) C[i, j] = B[i]"),
              StartsWith("unknown: after writes B outside the loop"));
  EXPECT_EQ(judged("int32 x = B[i]\n {} for (j, 0, 4) C[i, j] = x"), kExact);
  EXPECT_EQ(judged("buffer S: int32[1] @shared\n S[0] = B[i]\n {} for (j, 0, 4) C[i, j] = S[0]"),
            kExact);
}

TEST(Solver, CopesWithPiecesThatHaveNoIntegerPoint) {
  const auto nest = [](const char* sum) {
    return fmt::format(R"(buffer U: float64[3, 3]
      for (i, 0, 3) for (j, 0, 3) for (k, 0, 3) {{
        X[0, i] = A[i, 2 - j]
        {0}[i, j] = {0}[i, j] + (A[k, j] - X[0, i])
        U[i, 0] = X[i, j] + X[0, j]
        X[k, 1] = X[k, 1] + (A[j, (i + k) % 3] + U[i, 0])
      }})",
                       sum);
  };
  const std::string all = "\nfor (i, 0, 3) for (j, 0, 3) ";
  EXPECT_EQ(Summary(Judged("in A: float64[3, 3], inout X: float64[3, 3], inout Y: float64[3, 3]",
                           nest("Y"),
                           "buffer C: float64[3, 3]" + all + "C[i, j] = Y[i, j]\n" + nest("C") +
                               all + "Y[i, j] = C[i, j]")),
            kExact);
}

TEST(Unknown, ComesSoonAfterTheBudgetWithManySizes) {
  std::string head = "function f (out B: float32[1]";
  for (int i = 0; i < Scaled(20'000); ++i)
    head += fmt::format(", in A{0}: float32[n{0}], n{0}: int32", i);
  const auto start = std::chrono::steady_clock::now();
  const Equivalence result =
      IrEquivalent(Parse(head + ") { B[0] = A0[0] }"), Parse(head + ") { B[0] = A0[0] * 1.0f }"),
                   {std::chrono::milliseconds(100)});
  EXPECT_EQ(result.verdict, Verdict::kUnknown);
  EXPECT_LT(std::chrono::steady_clock::now() - start, std::chrono::seconds(30));
}

TEST(Unknown, IsAllThatNoTimeGives) {
  const Equivalence result = IrEquivalent(Parse(Matmul("true")), Parse(Matmul("k != 1000")),
                                          {std::chrono::milliseconds(0)});
  EXPECT_EQ(Summary(result), "unknown: the time budget ran out");
}

TEST(IrEquivalent, RejectsWhatIsNoFunction) {
  const Node good = Parse(Matmul("true"));
  EXPECT_THROW(IrEquivalent(good, Parse(Matmul("z < 1"))), VerifyError);
  EXPECT_THROW(IrEquivalent(Parse("B[0] = 1"), good), Error);
  EXPECT_THROW(IrEquivalent(good, Node()), Error);
}

TEST(Assertion, FailsOnAnythingButAProof) {
  const auto sum = [](const char* index) {
    return fmt::format(
        "function f (in A: float32[4], inout B: float32[1]) {{ for (k, 0, 4) {{ B[0] = B[0] + "
        "A[{}] }} }}",
        index);
  };
  EXPECT_IR_EQUIVALENT(sum("k"), sum("3 - k"));
  EXPECT_NONFATAL_FAILURE(EXPECT_IR_EQUIVALENT(sum("k"), sum("3 - k"), {.bit_exact = true}),
                          "up to rounding");
  EXPECT_NONFATAL_FAILURE(EXPECT_IR_EQUIVALENT(sum("k"), Parse(sum("0"))),
                          "after:3:5: this stores");
  EXPECT_NONFATAL_FAILURE(EXPECT_IR_EQUIVALENT(sum("k"), sum("z")), "after:1:");
  EXPECT_NONFATAL_FAILURE(EXPECT_IR_EQUIVALENT(sum("k"), sum("g(k)")), "unknown");
}

TEST(Cases, AtTheEdgesGetTheirVerdicts) {
  const std::string text = ReadFile(InProject("tests/equivalence/edges.ir"));
  const Node module = Parse(text);
  const List<LoweredFunc>& funcs = module.As<ModuleNode>()->functions;
  std::size_t at = 0;
  for (std::size_t i = 0; i < funcs.size(); i += 2) {
    at = text.find("\n// ", at) + 4;
    const std::string expected = text.substr(at, text.find('\n', at) - at);
    const Equivalence result = IrEquivalent(funcs[i], funcs[i + 1], {std::chrono::minutes(2)});
    EXPECT_EQ(expected == "not proved" && !result.IsProved() ? expected : ToString(result.verdict),
              expected)
        << funcs[i]->name.view() << ": " << result.reason;
  }
  EXPECT_GE(funcs.size(), 98);
}

TEST(Cases, GetTheirVerdicts) {
  int judged = 0;
  for (const auto& entry : std::filesystem::directory_iterator(InProject("tests/faults"))) {
    const std::string name = entry.path().filename();
    for (const std::string side : {"wrong", "right"}) {
      if (!exists(entry.path() / "before.ir") || !exists(entry.path() / (side + ".ir"))) continue;
      ++judged;
      if (side == "wrong" && !FindProblems(Fault(name, side)).empty()) continue;
      EXPECT_EQ(IrEquivalent(Fault(name, "before"), Fault(name, side)).verdict,
                side == "right" ? Verdict::kEquivalent : Verdict::kDifferent)
          << name;
    }
  }
  EXPECT_GE(judged, 18);
}

TEST(Cases, OfCinnGetTheirVerdicts) {
  if (!CasesFolder()) GTEST_SKIP() << "CINN_IR_CASES is not set";
  int dumps = 0;
  int decided = 0;
  for (const auto& entry : std::filesystem::directory_iterator(*CasesFolder() / "cinn")) {
    const std::string expected = ReadFile(entry.path() / "expected.txt");
    const bool is_same = expected.contains("cinn: same");
    if (!is_same && !expected.contains("cinn: wrong")) continue;
    for (const std::string suffix : {".ir", ".dump.ir"}) {
      const Node after = Parse(ReadFile(entry.path() / ("after" + suffix)));
      if (!is_same && !FindProblems(after).empty()) continue;
      const Equivalence result = IrEquivalent(Parse(ReadFile(entry.path() / ("before" + suffix))),
                                              after, {.bounded_fallback = false});
      const bool is_dump = suffix != ".ir";
      dumps += is_dump ? 1 : 0;
      if (is_dump && result.verdict == Verdict::kUnknown) continue;
      decided += is_dump ? 1 : 0;
      EXPECT_TRUE(is_same ? result.IsProved() : result.verdict == Verdict::kDifferent)
          << entry.path() << suffix << ": " << Summary(result);
    }
  }
  fmt::print("{} of {} dumps decided\n", decided, dumps);
  EXPECT_GE(decided * 10, dumps * 9);
}

TEST(Reductions, WrapANarrowAxis) {
  const auto judge = [](const char* after) {
    return Judged("out B: int32[1]",
                  "B[0] = Reduce(sum over (k: int8 reduce(0, 200)), int32(k), 0)", after);
  };
  EXPECT_EQ(judge("B[0] = Reduce(sum over (k: reduce(0, 200)), k, 0)").verdict,
            Verdict::kDifferent);
  EXPECT_NE(judge("B[0] = Reduce(sum over (k: reduce(0, 200)), int32(int8(k)), 0)").verdict,
            Verdict::kDifferent);
}

TEST(Counters, WrapWhereUnsignedOnesAreGivenNegatives) {
  for (const char* head : {"for (i: {}, (int8_t)-1, (int8_t)3) {{",
                           "ScheduleBlock(S) {{ i: {} = axis.bind((int8_t)-1)",
                           "poly_for (i: {}, (int8_t)-1, int64(i) < 0ll, (int8_t)1) {{"}) {
    const auto body = [&](const char* type) {
      return fmt::format(fmt::runtime(head), type) + "\nB[0] = B[0] + int64(i) }";
    };
    EXPECT_EQ(Judged("inout B: int64[1]", body("int64"), body("uint32")).verdict,
              Verdict::kDifferent)
        << head;
  }
  for (const char* type : {"uint32", "uint64"}) {
    const Equivalence result = Judged(
        "inout B: int64[1]", "B[0] = 2ll",
        fmt::format("poly_for (i: {}, (int8_t)3, int64(i) > 1ll, (int8_t)-1) B[0] = int64(i)",
                    type));
    EXPECT_EQ(result.IsProved(), type == std::string("uint32")) << Summary(result);
  }
}

TEST(Runs, ShowNoDifferenceOnDataThatMakesBeforeRace) {
  EXPECT_EQ(Judged("in A: int32[1], inout B: int32[4], inout C: int32[1]",
                   "if (A[0] > 1) { parallel for (j, 0, 4) B[j] = B[0] + 1\nC[0] = 7 }",
                   "if (A[0] > 1) { B[0] = 1\nC[0] = 8 }")
                .verdict,
            Verdict::kUnknown);
}

TEST(Runs, TakeScalarsOfNarrowTypes) {
  const std::string head = "buffer T: int32[2] @strides(2)\nT[0] = int32(a) + int32(b)\n";
  EXPECT_EQ(Judged("out B: int32[1], a: bool, b: bool", head + "B[0] = T[0]",
                   head + "B[0] = T[0] - 2 * int32(b)")
                .verdict,
            Verdict::kDifferent);
}

}  // namespace
}  // namespace cinn_ir::test
