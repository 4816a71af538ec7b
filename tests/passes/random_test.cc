// Every pass against the interpreter, on programs that repeat themselves a lot.
#include <cinn_ir/gtest.h>
#include <cinn_ir/interpreter.h>
#include <cinn_ir/parser.h>
#include <cinn_ir/passes.h>
#include <fmt/core.h>

#include <cstdlib>
#include <random>
#include <string>
#include <vector>

#include "support/effort.h"

namespace cinn_ir {
namespace {

using test::Scaled;

/// Each draw is a statement of its own or in braces, so that every compiler draws in one order.
class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  std::string Program() {
    return "function f (inout A: int32[16], inout B: int32[16], inout X: float32[16], n: int32, "
           "m: int32) {\nbuffer T: int32[40]\ntensor V: int32[4, 4] on A\n" +
           Join({Statements(3), "if (m < 4) {\n", Statements(2), "}\n}"});
  }

 private:
  using Texts = std::vector<std::string>;

  std::size_t Below(std::size_t limit) { return random_() % limit; }
  std::string Pick(const Texts& texts) { return texts[Below(texts.size())]; }
  static std::string Join(const Texts& parts) {
    std::string text;
    for (const std::string& part : parts) text += part;
    return text;
  }

  std::string Index() {
    if (Below(12) == 0) return Join({"floormod(", Value(1), ", 16)"});
    const Texts forms = {"{0}", "{0}", "{0} + 1", "{0} * 2 + 1", "({0} * 4 + {1}) / 4", "2", "9"};
    const Texts drawn = {Pick(forms), Pick(indices_), Pick(indices_)};
    return fmt::format(fmt::runtime(drawn[0]), drawn[1], drawn[2]);
  }

  std::string Element() {
    if (Below(5) == 0) return Join({"V[", Pick({"0", "2", "n"}), ", ", Pick(indices_), " % 4]"});
    return Join({Pick({"A[", "A[", "B["}), Index(), "]"});
  }

  std::string Test(int depth) {
    if (depth > 0 && Below(4) == 0) {
      return Join({"(", Test(depth - 1), Pick({" and ", " or "}), Test(depth - 1), ")"});
    }
    return Join({Below(2) == 0 ? Pick(names_) : Value(depth), Pick({" < ", " != ", " >= "}),
                 Pick({"0", "2", "n", "4"})});
  }

  std::string Value(int depth) {
    if (!recent_.empty() && Below(3) == 0) return Pick(recent_);
    if (depth == 0) return Below(3) == 0 ? Element() : Pick(Below(3) == 0 ? kLiterals : names_);
    recent_.push_back(NewValue(depth - 1));
    return recent_.back();
  }

  std::string NewValue(int depth) {
    switch (Below(16)) {
      case 0:
        return Join({"select(", Test(depth), ", ", Value(depth), ", ", Value(depth), ")"});
      case 1:
        return Join({"select(n != 0, ", Value(depth), " / n, 0)"});
      case 2:
        return Join({"(", Value(depth), Pick({" / ", " % "}), Pick({"m", "4", "2", "1"}), ")"});
      case 3:
        return Below(2) == 0 ? "rand() @type(int32)"
                             : Join({"log_it(", Value(depth), ") @type(int32)"});
      case 4:
        return Join({"Reduce(", Pick({"sum", "max"}), " over (k: reduce(0, ", Pick({"3", "n"}),
                     ")), B[k] + ", Value(depth), Pick({")", ", 1)"})});
      case 5:
        return Join({"Constant(int32[2, 2], [1, 2, 3, 4])[", Pick(indices_), " % 2, 1]"});
      default:
        return Join({"(", Value(depth), Pick({" + ", " - ", " * "}), Value(depth), ")"});
    }
  }

  /// The body of something that defines `name`, which may hide another.
  std::string Under(const std::string& name, FunctionRef<std::string()> body) {
    const Texts names = names_;
    const Texts indices = indices_;
    const Texts recent = recent_;
    names_.push_back(name);
    indices_.push_back(name);
    std::string text = body();
    names_ = names;
    indices_ = indices;
    recent_ = recent;
    return text + "}\n";
  }

  std::string Statements(int depth) {
    const Texts names = names_;
    const Texts recent = recent_;
    std::string text;
    std::string let = Pick({"t", "u"});
    for (std::size_t count = 1 + Below(4); count > 0; --count) {
      if (!let.empty() && Below(4) == 0) {
        text += Join({"int32 ", let, " = ", Value(2), "\n"});
        names_.push_back(std::exchange(let, ""));
      }
      text += Statement(depth);
    }
    // What uses a Let of this Block ends with it. All else may be repeated further out.
    if (names_.size() != names.size()) recent_ = recent;
    names_ = names;
    return text;
  }

  std::string Statement(int depth) {
    const auto inner = [&] { return Statements(depth - 1); };
    switch (Below(depth == 0 ? 5 : 13)) {
      case 0:
        return Below(3) == 0
                   ? Join({"log_it(", Value(1), ")\n"})
                   : Join({"X[", Index(), "] = X[", Index(), Pick({"] * ", "] + ", "] - "}),
                           Pick({"0.0f", "1.0f", "-0.0f", "(0.1f * 3.0f)"}), "\n"});
      case 5:
      case 6:
        return Join(
            {"if (", Test(1), ") {\n", inner(), "} else {\n", Below(2) == 0 ? inner() : "", "}\n"});
      case 7:
      case 8: {
        const std::string var = Pick({"i", "i", "j", "n"});
        return Join({Pick({"", "", "unroll "}), "for (", var, ", 0, ",
                     Pick({"n", "3", "1", "0", "4"}), ") {\n", Under(var, inner)});
      }
      case 9:
        return Join(
            {"ScheduleBlock(S) {\nv = axis.bind(", Pick(indices_), ")\n", Under("v", inner)});
      case 10:
        return Join({"vectorize[", Pick({"2", "4"}), "] for (w, ", Pick({"0", "0", "1"}), ", ",
                     Pick({"4", "7", "n"}), ") {\n",
                     Under("w", [&] { return Join({"B[w + 1] = A[w * 2] + ", Value(1), "\n"}); })});
      case 11:
        return Join({"for (p, 0, 3) {\nfor (q, 0, 4) { T[p * 4 + q + 2] = ", Value(1), " + q }\n",
                     Under("p", [&] {
                       return Join({Statement(0), "B[p] = T[",
                                    Pick({"p * 4 + 3", "p * 4 + 5", "2", "p * 2 + 2"}), "]\n"});
                     })});
      default:
        return Join({Element(), " = ", Value(2), "\n"});
    }
  }

  // NOLINTNEXTLINE(bugprone-throwing-static-initialization)
  inline static const Texts kLiterals = {"0", "1", "2", "3", "2147483647"};
  std::mt19937 random_;
  Texts names_ = {"n", "m"};
  Texts indices_ = {"n", "m"};
  Texts recent_;
};

struct Behaviour {
  Arguments outputs;
  std::vector<std::string> calls;
};

Behaviour Observe(const LoweredFunc& func, const Arguments& arguments) {
  Behaviour behaviour;
  const auto call = [&](const Call& /*call*/, const std::vector<Expr>& args) {
    behaviour.calls.push_back(Print(args[0]));
    return Expr(static_cast<int>(behaviour.calls.size() % 5));
  };
  behaviour.outputs = Interpret(func, arguments, {.call = call});
  return behaviour;
}

TEST(RandomPrograms, KeepTheirOutputsAndEffects) {
  const char* setting = std::getenv("CINN_IR_PASS_SEEDS");
  const int seeds = setting != nullptr ? std::stoi(setting) : Scaled(400);
  const std::vector<std::vector<std::string>> pipelines = {
      {"cse"}, {"simplify"}, {"lower"}, {"cse", "simplify", "lower", "cse"}};
  int clean_runs = 0;
  std::vector<int> changes(pipelines.size());
  for (int seed = 0; seed < seeds; ++seed) {
    const std::string text = Generator(seed).Program();
    SCOPED_TRACE(fmt::format("seed {}\n{}", seed, text));
    const auto func = Downcast<LoweredFunc>(Parse(text));
    std::vector<LoweredFunc> results;
    for (const std::vector<std::string>& names : pipelines) {
      const PassResult result = RunPasses(func, names);
      changes[results.size()] += result.changed ? 1 : 0;
      results.push_back(result.func());
    }
    ASSERT_IR_EQ(Cse(results.front()).program, results.front());
    ASSERT_IR_EQ(Cse(results.back()).program, results.back());
    for (int n = 0; n < 4; ++n) {
      const Arguments arguments =
          SeededArguments(func, seed + n, {{"n", n}, {"m", (seed + n) % 5}});
      Behaviour expected;
      try {
        expected = Observe(func, arguments);
      } catch (const RunError& error) {
        ASSERT_NE(error.fault(), RunFault::kCannotRun) << error.what();
        continue;
      }
      ++clean_runs;
      for (const LoweredFunc& result : results) {
        Behaviour actual;
        ASSERT_NO_THROW(actual = Observe(result, arguments)) << Print(result);
        ASSERT_TRUE(actual.outputs == expected.outputs) << "n = " << n << "\n" << Print(result);
        ASSERT_EQ(actual.calls, expected.calls) << Print(result);
      }
    }
  }
  EXPECT_GT(clean_runs, 2 * seeds);
  for (const int count : changes) EXPECT_GT(count, seeds / 2);
}

}  // namespace
}  // namespace cinn_ir
