#pragma once

#include <cstdlib>
#include <string>

namespace cinn_ir::test {

/// A count of trials or nodes. The sanitizers' build is many times slower, and does a twentieth.
constexpr int Scaled(int count) {
#ifdef CINN_IR_ASAN
  return count / 20;
#else
  return count;
#endif
}

/// The number in an environment variable, which makes a seeded test longer or starts it elsewhere.
inline int Setting(const char* name, int otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::stoi(value) : otherwise;
}

}  // namespace cinn_ir::test
