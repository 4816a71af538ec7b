// Types that only one of the two functions declares, or neither.
#include <cinn_ir/interpreter.h>
#include <cinn_ir/passes.h>
#include <gmock/gmock.h>

#include "equivalence/judged.h"

namespace cinn_ir::test {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

/// The summary, if both orders give one verdict.
std::string EitherWay(const std::string& a, const std::string& b) {
  const Node first = Parse("function f " + a);
  const Node second = Parse("function f " + b);
  const Equivalence result = IrEquivalent(first, second);
  EXPECT_EQ(IrEquivalent(second, first).verdict, result.verdict) << a << "\n" << b;
  return Summary(result);
}

TEST(OneSided, ATypeReachesEveryKindOfCounter) {
  const auto bodies = [](const std::string& term) {
    const std::string update = " B[0] = B[0] + " + term + "\n}";
    return std::vector<std::string>{
        " {\nB[0] = Reduce(sum over (k: reduce(0, n)), " + term + ", 0ll)\n}",
        " {\nB[0] = 0ll\nfor (k, 0, n)" + update,
        " {\nB[0] = 0ll\npoly_for (k: unknown, n - n, k < n, 1)" + update};
  };
  const std::string declared = "(out B: int64[1], n: int32)";
  const auto narrow = bodies("int64(k * 2000000000)");
  const auto wide = bodies("int64(k) * 2000000000ll");
  for (std::size_t i = 0; i < narrow.size(); ++i) {
    EXPECT_THAT(EitherWay("(_B, n)" + narrow[i], declared + wide[i]), HasSubstr("different")) << i;
    EXPECT_EQ(EitherWay("(_B, n)" + narrow[i], declared + narrow[i]), kExact) << i;
  }
}

TEST(OneSided, ACounterBetweenSignedAndUnsignedNeedsAType) {
  const std::string head = "(out B: int64[4], n: uint32) {\n";
  for (const std::string loop : {"for (i, 0, n) B[0] = X", "for (i, 0, 4u) B[i] = X",
                                 "poly_for (i: unknown, 0, i < 4, 1u) B[i] = X",
                                 "B[0] = Reduce(sum over (i: reduce(0, n)), X, 0ll)"}) {
    const auto with = [&](const std::string& value) {
      return std::string(loop).replace(loop.find('X'), 1, value) + "\n}";
    };
    for (const std::string& other : {head, std::string("(_B, n) {\n")}) {
      EXPECT_THAT(
          EitherWay(other + with("int64(i * 2000000000)"), head + with("int64(i) * 2000000000ll")),
          HasSubstr("unknown: i counts between int32 and uint32"))
          << loop;
    }
  }
}

TEST(OneSided, ATemporaryHasItsNamesakesTypeOrNone) {
  const auto body = [](const std::string& value) {
    return "for (i, 0, 8) {\nT[i] = A[i]\nB[i] = " + value + "\n}\n}";
  };
  const auto declared = [](const std::string& type) {
    return "(in A: int8[8], out B: int64[8]) {\nbuffer T: " + type + "[8]\n";
  };
  const std::string dump = "(_A, _B) {\n" + body("int64(T[i] + T[i])");
  for (const std::string value : {"int64(T[i] + T[i])", "int64(A[i] + A[i])"}) {
    EXPECT_THAT(
        EitherWay(declared("int64") + body(value), dump),
        HasSubstr("unknown: T has no type and is given int8, but is int64 on the other side"));
    EXPECT_EQ(EitherWay(declared("int8") + body(value), dump), kExact);
  }
  const std::string sum = "T[0] = 0\nfor (i, 0, 8) T[0] = T[0] + A[i]\nB[0] = T[0]\n}";
  EXPECT_EQ(EitherWay("(in A: int32[8], out B: int64[1]) {\nbuffer T: int32[1]\n" + sum,
                      "(_A, _B) {\n" + sum),
            kExact);
}

TEST(OneSided, ATypeSurvivesACopyThroughAnUntypedTemporary) {
  const std::string ints = "(in A: int32[1], out B: int64[2]) {\n";
  const std::string copied = "(_A, _B) {\nU[0] = A[0]\nB[0] = U[0]\nB[1] = B[0] * B[0]\n}";
  EXPECT_EQ(EitherWay(ints + "B[0] = A[0]\nB[1] = B[0] * B[0]\n}", copied), kExact);
  EXPECT_THAT(EitherWay(ints + "B[0] = A[0]\nB[1] = A[0] * A[0]\n}", copied),
              StartsWith("different"));
  const std::string through = "(_A, _B) {\nU[0] = A[0]\nT[0] = U[0]\n";
  EXPECT_THAT(EitherWay("(in A: int32[1], out B: int32[1]) {\nbuffer T: int8[1]\nB[0] = A[0]\n}",
                        through + "V[0] = int8(T[0])\nB[0] = V[0]\n}"),
              StartsWith("unknown: T has no type"));
  EXPECT_THAT(EitherWay("(in A: float32[1], out B: float32[1]) {\nbuffer T: float16[1]\nT[0] = "
                        "float16(A[0])\nB[0] = float32(T[0])\n}",
                        through + "B[0] = float32(float16(T[0]))\n}"),
              StartsWith("unknown: T has no type"));
  EXPECT_THAT(
      EitherWay(ints + "B[0] = 0ll\n}", "(_A, _B) {\nT[0] = 0\nT[0] = T[0] + 0ll\nB[0] = T[0]\n}"),
      HasSubstr("but is int32 by an earlier store"));
}

TEST(Untyped, AValueMayWidenWhereItIsStored) {
  const auto through = [](const std::string& type) {
    return "(_A, _B) {\nbuffer T: " + type + "[1]\nT[0] = A[0]\nB[0] = T[0] * T[0]\n}";
  };
  EXPECT_FALSE(
      IrEquivalent(Parse("function f " + through("int64")), Parse("function f " + through("int32")))
          .IsProved());
  EXPECT_EQ(EitherWay(through("int64"), "(_A, _B) {\nB[0] = int64(A[0]) * int64(A[0])\n}"), kExact);
  EXPECT_FALSE(Judged("in A: unknown[1], out B: int64[2]", "B[0] = A[0]\nB[1] = B[0] * B[0]",
                      "B[0] = A[0]\nB[1] = A[0] * A[0]")
                   .IsProved());
}

TEST(Untyped, ANarrowIntegerIsWidenedBeforeAnyLawApplies) {
  const auto proved = [](const std::string& head, const std::string& a, const std::string& b) {
    const std::string start = "function f (" + head + ") {\n";
    return IrEquivalent(Parse(start + a + "\n}"), Parse(start + b + "\n}")).IsProved();
  };
  for (const std::string type : {"int8", "int32", "uint8"}) {
    const std::string head = "in A: unknown[1], in C: " + type + "[8], out B: unknown[1]";
    EXPECT_FALSE(proved(head, "B[0] = A[0] - C[0]", "B[0] = A[0] + -C[0]")) << type;
    EXPECT_FALSE(proved(head, "B[0] = A[0] - -C[0]", "B[0] = A[0] + C[0]")) << type;
    for (const std::string op : {" + ", " * "}) {
      const std::string start = "B[0] = A[0]\nfor (i, 0, 4) B[0] = B[0]" + op;
      const std::string terms = "C[i]" + op + "C[i + 4]";
      EXPECT_FALSE(proved(head, start + "(" + terms + ")", start + terms)) << type << op;
      EXPECT_TRUE(proved(head, start + terms,
                         "B[0] = A[0]\nfor (i, 0, 2) for (j, 0, 2) B[0] = B[0]" + op +
                             "C[i * 2 + j]" + op + "C[i * 2 + j + 4]"));
    }
  }
  EXPECT_FALSE(proved("_A, _C, _B", "T[0] = int32(A[0])\nB[0] = T[0] - int8(C[0])",
                      "T[0] = int32(A[0])\nB[0] = T[0] + -int8(C[0])"));
  EXPECT_EQ(
      EitherWay(
          "(in A: int32[1], in C: int8[1], out B: int32[1], z: unknown) {\nB[0] = A[0] - C[0]\n}",
          "(_A, _C, _B, z) {\nT[0] = A[0]\nB[0] = T[0] - C[0]\n}"),
      kExact);
}

TEST(OneSided, AFloatOfAnotherTypeIsNotTakenAsItIs) {
  const std::string head = "(in A: float32[2], out B: float32[1]) {\n";
  EXPECT_THAT(
      EitherWay(head + "B[0] = A[0]\n}", "(_A, _B) {\nfloat16 u = A[0]\nB[0] = float32(u)\n}"),
      StartsWith("different"));
  EXPECT_THAT(EitherWay(head + "B[0] = A[0] * 2.0f\n}", "(_A, _B) {\nB[0] = A[0] * 2.0\n}"),
              HasSubstr("mixes float32 and float64"));
}

TEST(Untyped, ATemporaryHasOneType) {
  const std::string square = "(_A, _B) {\nB[0] = int32(A[0]) * int32(A[0])\n}";
  for (const std::string start : {"T[1] = 0ll", "T[1] = A[0]\nT[2] = int64(A[0])"}) {
    EXPECT_THAT(
        EitherWay("(_A, _B) {\n" + start + "\nT[0] = int32(A[0])\nB[0] = T[0] * T[0]\n}", square),
        StartsWith("unknown: T has no type"));
  }
  const auto sum = [](const std::string& zero) {
    return "(_A, _B) {\nT[0] = " + zero + "\nfor (i, 0, 4) T[0] = T[0] + A[i]\nB[0] = T[0]\n}";
  };
  EXPECT_THAT(EitherWay(sum("0ll"), sum("0")), StartsWith("unknown: T has no type"));
  EXPECT_EQ(EitherWay(sum("0ll"), sum("0ll")), kExact);
}

TEST(Untyped, TheLeastInt32IsNotNegated) {
  for (const std::string least : {"(int32_t)-2147483648", "(i + (int32_t)-2147483648)"}) {
    EXPECT_THAT(EitherWay("(_A, _B) {\nfor (i, 0, 2) B[i] = A[i] - " + least + "\n}",
                          "(_A, _B) {\nfor (i, 0, 2) B[i] = A[i] + -" + least + "\n}"),
                testing::Not(StartsWith("equivalent")));
  }
}

TEST(Untyped, ADifferenceListsTheTypeThatItRestsOn) {
  const Equivalence result = IrEquivalent(
      Parse("function f (in A: int16[1], out B: int32[1]) {\nB[0] = A[0]\nB[0] = B[0] * B[0]\n}"),
      Parse("function f (_A, _B) {\nT[0] = A[0]\nB[0] = T[0] * T[0]\n}"));
  EXPECT_THAT(result.assumptions, testing::Contains(HasSubstr("the type of what is stored")));
}

TEST(Untyped, AnInputIsGuessedToBeWhatItIsStoredAs) {
  const std::string body = "T[0] = A[0]\nB[0] = T[0] + uint8(float32(T[0]))";
  EXPECT_NE(Judged("_A, _B", "buffer T: uint8[1]\n" + body, body, {}).verdict, Verdict::kDifferent);
}

TEST(OneSided, ATemporaryThatIsNeverReadMayStillBeAnOutput) {
  const std::string body = "T[0] = A[0]\nB[0] = A[0]\n}";
  EXPECT_THAT(EitherWay("(in A: int8[1], out B: int8[1]) {\nbuffer T: int8[1]\n" + body,
                        "(_A, _B) {\n" + body),
              HasSubstr("T is written and never read"));
}

TEST(Untyped, AReduceCountsAsTheLoopThatItBecomes) {
  const auto sum = [](const std::string& axis) {
    return ParseFunc("function f (out B: int64[1]) {\nunknown m = 4\nB[0] = Reduce(sum over (k: " +
                     axis + "), int64(k * 2000000000), 0ll)\n}");
  };
  const LoweredFunc narrow = sum("unknown reduce(0, 4)");
  for (const LoweredFunc& func : {narrow, Lower(narrow).func()})
    EXPECT_EQ(Interpret(func, {}).at("B").ToString(), "[3410065408]");
  for (const char* axis : {"reduce(0, m)", "reduce(0, 4u)"})
    EXPECT_THROW(Interpret(sum(axis), {}), RunError) << axis;
}

}  // namespace
}  // namespace cinn_ir::test
