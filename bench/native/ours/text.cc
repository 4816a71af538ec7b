// The text form of the program `left`, in both directions.
#include <cinn_ir/ir_equal.h>
#include <cinn_ir/parser.h>
#include <cinn_ir/printer.h>

#include <string>

#include "common/harness.h"
#include "ours/inputs.h"

namespace cinn_ir::bench {
namespace {

struct Sample {
  Sample() {
    if (!IrEqual(Parse(text), program)) Fail("the printed text does not read back equal");
  }

  LoweredFunc program = BuildSetting("left");
  std::string text = Print(program);
};

const Sample& GetSample() {
  static const Sample kSample;
  return kSample;
}

void PrintText(benchmark::State& state) {
  const Sample& sample = GetSample();
  Time(state, [&] { return Print(sample.program) == sample.text; });
}
BENCHMARK(PrintText);

void ParseText(benchmark::State& state) {
  const Sample& sample = GetSample();
  const CompareOptions options;
  const std::uint64_t expected = IrHash(sample.program, options);
  Time(state, [&] { return IrHash(Parse(sample.text), options) == expected; });
}
BENCHMARK(ParseText);

}  // namespace
}  // namespace cinn_ir::bench
