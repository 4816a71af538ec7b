#pragma once

namespace cinn_ir::test {

/// A count of trials or nodes. The sanitizers' build is many times slower, and does a twentieth.
constexpr int Scaled(int count) {
#ifdef CINN_IR_ASAN
  return count / 20;
#else
  return count;
#endif
}

}  // namespace cinn_ir::test
