#include <cinn_ir/ir_equal.h>
#include <cinn_ir/ir_schedule.h>
#include <cinn_ir/parser.h>

#include "require.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace cinn_ir;  // NOLINT(google-build-using-namespace)
  static const IRSchedule kStart(Parse(R"(
    function f (in A: float32[5, 7], in W: float32[7, 3], out D: float32[5, 3]) {
      buffer B: float32[5, 7]
      buffer C: float32[5, 3]
      for (i, 0, 5) { for (j, 0, 7) { ScheduleBlock(B) {
        vi, vj = axis.bind(i, j)
        B[vi, vj] = A[vi, vj] * 2.0f
      } } }
      for (i, 0, 5) { for (j, 0, 3) {
        C[i, j] = 3.0f
        for (k, 0, 7) { ScheduleBlock(S) {
          vi, vj, vk = axis.bind(i, j, k)
          C[vi, vj] = C[vi, vj] + B[vi, vk] * W[vk, vj]
        } }
      } }
      for (i, 0, 5) { for (j, 0, 3) { D[i, j] = max(C[4 - i, j], 0.0f) } }
    })"));
  IRSchedule schedule = kStart;
  try {
    schedule.Replay(fuzz::Text(data, size));
  } catch (const Error&) {
    return 0;
  }
  IRSchedule replayed = kStart;
  replayed.Replay(schedule.trace());
  fuzz::Require(IrEqual(replayed.func(), schedule.func()), "its trace does not replay",
                schedule.func());
  fuzz::Require(IrEqual(Parse(Print(schedule.func())), schedule.func()), "it does not read back",
                schedule.func());
  fuzz::RequireSameMeaning(kStart.func(), schedule.func());
  return 0;
}
