// Groups the programs in `kernels` up to renaming.
#include <cinn_ir/deduplicate.h>

#include <vector>

#include "common/harness.h"
#include "ours/inputs.h"

namespace cinn_ir::bench {
namespace {

std::vector<LoweredFunc> BuildKernels() {
  std::vector<LoweredFunc> kernels;
  for (const Description& kernel : ReadDescriptions("kernels")) kernels.push_back(Build(kernel));
  return kernels;
}

void Group(benchmark::State& state) {
  static const std::vector<LoweredFunc> kKernels = BuildKernels();
  const std::size_t distinct = Number("distinct");
  const auto threads = static_cast<unsigned>(Number("threads"));
  Time(state, [&] {
    return Deduplicate(kKernels, {.names = Names::kAlpha}, threads).first_of.size() == distinct;
  });
}
BENCHMARK(Group)->Name("Deduplicate");

}  // namespace
}  // namespace cinn_ir::bench
