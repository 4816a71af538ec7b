#include <cinn_ir/builder.h>
#include <cinn_ir/gtest.h>
#include <cinn_ir/numbers.h>
#include <cinn_ir/parser.h>
#include <cinn_ir/visitor.h>

#include <bit>
#include <cmath>
#include <set>

#include "support/effort.h"
#include "support/files.h"
#include "support/random_program.h"

namespace cinn_ir::test {
namespace {

TEST(RoundTrip, RandomPrograms) {
  for (std::uint64_t seed = 0; seed < Scaled(30'000); ++seed) {
    const Node program = RandomProgram(seed);
    const std::string text = Print(program);
    ASSERT_IR_EQ(program, text) << "\nseed " << seed << '\n' << text;
    const std::string again = Print(Parse(text));
    ASSERT_EQ(Print(Parse(again)), again);
  }
}

TEST(RoundTrip, EveryPartOnItsOwn) {
  for (std::uint64_t seed = 0; seed < Scaled(1'000); ++seed) {
    ForEachNode(RandomProgram(seed), [](const Node& part) {
      EXPECT_IR_EQ(part, Print(part)) << '\n' << part;
    });
    ASSERT_FALSE(HasFailure()) << "seed " << seed;
  }
}

TEST(RoundTrip, EverySixteenBitFloat) {
  for (const Type type : {kFloat16, kBFloat16}) {
    std::vector<Expr> values;
    for (std::uint64_t bits = 0; bits < 0x10000; ++bits) {
      const double value = DecodeFloat(type, bits);
      if (!std::isnan(value)) {
        ASSERT_EQ(EncodeFloat(type, value), bits);
      }
      values.push_back(Expr::Float(type, value));
    }
    const Expr all = Make(Sum{values});
    EXPECT_IR_EQ(all, Print(all));
  }
}

TEST(RoundTrip, RandomFloats) {
  std::mt19937_64 random(1);
  std::vector<Expr> values;
  for (int i = 0; i < Scaled(50'000); ++i) {
    values.emplace_back(std::bit_cast<double>(random()));
    values.emplace_back(std::bit_cast<float>(static_cast<std::uint32_t>(random())));
  }
  const Expr all = Make(Sum{values});
  EXPECT_IR_EQ(all, Print(all));
}

/// Whatever a text is cut down to either parses and prints back, or gives a ParseError.
TEST(RoundTrip, DamagedText) {
  std::mt19937_64 random(2);
  int parsed = 0;
  for (std::uint64_t seed = 0; seed < Scaled(10'000); ++seed) {
    std::string text = Print(RandomProgram(seed));
    const std::size_t at = random() % text.size();
    text.replace(at, seed % 3 == 0 ? std::string::npos : random() % 4,
                 text.substr(random() % text.size(), random() % 3));
    Node program;
    try {
      program = Parse(text);
    } catch (const ParseError& error) {
      ASSERT_GT(error.position().line, 0) << text;
      continue;
    }
    ASSERT_IR_EQ(program, Print(program)) << '\n' << text;
    ++parsed;
  }
  EXPECT_GT(parsed, Scaled(1'000));
}

std::set<std::string> WordsOf(const std::string& text) {
  std::set<std::string> words;
  std::string word;
  for (const char c : text + ' ') {
    if (std::isalnum(c) != 0 || c == '_' || c == '.') {
      word += c;
      continue;
    }
    if (word.starts_with("cinn_m")) word.erase(0, 5);
    // A float may be printed with fewer digits.
    if (!word.empty() &&
        (std::isdigit(word[0]) == 0 || word.find_first_not_of("0123456789") == std::string::npos))
      words.insert(word);
    word.clear();
  }
  return words;
}

TEST(RoundTrip, RealDumpsLoseNothing) {
  if (!CasesFolder()) GTEST_SKIP() << "CINN_IR_CASES is not set";
  int files = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(*CasesFolder())) {
    if (entry.path().extension() != ".ir") continue;
    SCOPED_TRACE(entry.path());
    const std::string text = ReadFile(entry.path());
    const std::string printed = Print(Parse(text));
    EXPECT_IR_EQ(printed, text);
    EXPECT_EQ(Print(Parse(printed)), printed);
    const std::set<std::string> kept = WordsOf(printed);
    for (const std::string& word : WordsOf(text)) EXPECT_TRUE(kept.contains(word)) << word;
    ++files;
  }
  EXPECT_GT(files, 400);
}

TEST(TextFaults, ALiteralIsNoCast) {
  const Node program = Fault("text.literal-is-no-cast", "program");
  EXPECT_EQ(Print(Parse(Print(program))), Print(program));
  const auto no_cast = [](const Node& node) { EXPECT_FALSE(node.Is<Cast>()); };
  ForEachNode(Parse(Print(program)), no_cast);
  ForEachNode(Parse("f((float16)0.75f, (int8_t)-3, (uint16_t)3, (float64)inf)"), no_cast);
}

TEST(TextFaults, NegativeZeroKeepsItsSign) {
  EXPECT_EQ(Print(Fault("text.negative-zero", "program")),
            "function f (out B: float32[2]) {\n  B[0] = 1.0f / -0.0f\n  B[1] = 1.0f / 0.0f\n}");
  EXPECT_IR_EQ(Expr(-0.0F), "-0.0f");
  EXPECT_IR_NE("-0.0f", "0.0f");
}

TEST(TextFaults, NonFiniteLiteralsKeepTypeAndSign) {
  const Tensor out("B", kFloat32, {3});
  const LoweredFunc built = Function(
      "f", {Out(out)}, {Assign(out(0), INFINITY), Assign(out(1), -INFINITY), Assign(out(2), NAN)});
  EXPECT_IR_EQ(built, Fault("text.non-finite-literals", "program"));
  EXPECT_IR_EQ(built, Print(built));
}

}  // namespace
}  // namespace cinn_ir::test
