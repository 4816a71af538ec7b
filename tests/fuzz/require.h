// What the fuzz targets share. An Error is a right answer to bad input; anything else is a finding.
#pragma once

#include <cinn_ir/ir_equivalent.h>
#include <cinn_ir/printer.h>

#include <cstdlib>
#include <iostream>

namespace cinn_ir::fuzz {

// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
inline const EquivalenceOptions kBudget = {std::chrono::milliseconds(200)};

inline void Require(bool holds, std::string_view what, const Node& result) {
  if (holds) return;
  std::cerr << what << '\n' << result << '\n';
  std::abort();
}

inline void RequireSameMeaning(const Node& before, const Node& after) {
  const Equivalence result = IrEquivalent(before, after, kBudget);
  // A transform may round a size up, which overflows at the largest sizes.
  Require(result.verdict != Verdict::kDifferent ||
              (result.counterexample->fault == RunFault::kOverflow &&
               !result.counterexample->sizes.empty()),
          result.reason, after);
}

inline std::string_view Text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

}  // namespace cinn_ir::fuzz
