#pragma once

#include <cinn_ir/gtest_equivalent.h>
#include <cinn_ir/parser.h>

#include <string>

#include "equivalence/oracle.h"

namespace cinn_ir::test {

/// Judges two bodies under one list of parameters, with no fallback unless `options` allow it, and
/// holds the verdict to the interpreter where that can run them.
inline Equivalence Judged(const std::string& parameters, const std::string& before,
                          const std::string& after,
                          const EquivalenceOptions& options = {.bounded_fallback = false}) {
  const LoweredFunc first = ParseFunc("function f (" + parameters + ") {\n" + before + "\n}");
  const LoweredFunc second = ParseFunc("function f (" + parameters + ") {\n" + after + "\n}");
  const Equivalence result = IrEquivalent(first, second, options);
  if (!IsDump(first->args)) {
    EXPECT_EQ(Contradiction(first, second, result), "") << result.reason;
  }
  return result;
}

/// The verdict and its reason.
inline std::string Summary(const Equivalence& result) {
  return std::string(ToString(result.verdict)) + (result.reason.empty() ? "" : ": ") +
         result.reason;
}

inline constexpr const char* kExact = "equivalent";
inline constexpr const char* kRounded =
    "equivalent up to rounding: the order of a float reduction changed";

}  // namespace cinn_ir::test
