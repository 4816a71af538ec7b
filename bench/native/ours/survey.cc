// One `feature`, as a program or a test calls it, on the text in the file `program`. The files
// `renamed` and `edited` hold variants of it.
#include <cinn_ir/cinn_ir.h>

#include <functional>
#include <map>

#include "common/harness.h"

namespace cinn_ir::bench {
namespace {

std::string TextIn(const std::string& key) {
  return std::string(SourceText::Read(Setting(key)).text());
}

struct Variants {
  LoweredFunc Scheduled() const {
    IRSchedule schedule(program);
    schedule.Replay(Setting("step"));
    return schedule.func();
  }

  std::string text = TextIn("program");
  std::string edited_text = TextIn("edited");
  Node program = Parse(text);
  Node renamed = Parse(TextIn("renamed"));
  Node edited = Parse(edited_text);
};

std::function<bool()> FeatureCall(const std::string& feature, const Variants& v) {
  if (feature == "prove" || feature == "EXPECT_IR_EQUIVALENT") {
    return [&v, after = v.Scheduled(), is_assertion = feature != "prove"] {
      const EquivalenceOptions patient = {.budget = std::chrono::minutes(1)};
      return is_assertion ? !CheckEquivalent(v.text, after, {.options = patient})
                          : IrEquivalent(v.program, after, patient).IsProved();
    };
  }
  static const CompareOptions kAlpha = {.names = Names::kAlpha};
  static const CompareOptions kSuffix = {.names = Names::kIgnoreSuffix};
  const auto pass = [&v, feature] { return RunPasses(v.program, {feature}).program.defined(); };
  const std::map<std::string, std::function<bool()>> calls = {
      {"parse", [&v] { return IrHash(Parse(v.text)) == IrHash(v.program); }},
      {"print", [&v] { return !Print(v.program).empty(); }},
      {"verify", [&v] { return FindProblems(v.program).empty(); }},
      {"alpha", [&v] { return IrEqual(v.program, v.renamed, kAlpha); }},
      {"suffix", [&v] { return IrEqual(v.program, v.renamed, kSuffix); }},
      {"hash", [&v] { return IrHash(v.program, kAlpha) == IrHash(v.renamed, kAlpha); }},
      {"diff", [&v] { return IrDiff(v.program, v.edited).differences.size() == 1; }},
      {"cse", pass},
      {"simplify", pass},
      {"lower", pass},
      {"run", [func = SoleFunction(
                   v.program)] { return Interpret(func, SeededArguments(func, 1)).contains("B"); }},
      {"schedule", [&v] { return !IrEqual(v.Scheduled(), v.program); }},
      {"EXPECT_IR_EQ", [&v] { return !CheckEqual(v.renamed, v.text, kAlpha); }},
      {"EXPECT_IR_EQ that fails",
       [&v] { return CheckEqual(v.program, v.edited_text).has_value(); }},
      {"EXPECT_IR_GOLDEN", [&v] { return !CheckGolden(v.program, Setting("program")); }},
  };
  return calls.at(feature);
}

void Survey(benchmark::State& state) {
  static const Variants kVariants;
  static const std::function<bool()> kCall = FeatureCall(Setting("feature"), kVariants);
  Time(state, kCall);
}
BENCHMARK(Survey);

// The folders `before` and `after` differ.
void SurveyFolders(benchmark::State& state) {
  Time(state, [] {
    return CompareFolders(Setting("before"), Setting("after")).Count(Section::Status::kChanged) > 0;
  });
}
BENCHMARK(SurveyFolders);

// Some pass in `log` changes its function.
void SurveyLog(benchmark::State& state) {
  Time(state, [] {
    return ComparePasses(SourceText::Read(Setting("log"))).Count(Section::Status::kChanged) > 0;
  });
}
BENCHMARK(SurveyLog);

}  // namespace
}  // namespace cinn_ir::bench
