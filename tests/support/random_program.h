// Seeded programs with every kind of node. They are often ill-typed, and draw on a few awkward
// names, so that shadowing, capture and keywords come up all the time.
#pragma once

#include <cinn_ir/compare_options.h>
#include <cinn_ir/node.h>

#include <cstdint>
#include <random>

namespace cinn_ir::test {

/// Ways to build a program again that some option accepts, or that just miss.
struct Variation {
  /// Changes the choice with this number, modulo the number of choices.
  int changed_choice = -1;
  enum class Renaming : std::uint8_t { kNone, kSuffixes, kStems } bound = Renaming::kNone, free = Renaming::kNone;
  bool swaps_operands = false;
  bool changes_annotations = false;
  bool changes_constants = false;
  bool shares_nothing = false;
};

Node RandomProgram(std::uint64_t seed, const Variation& variation = {});
Variation RandomVariation(std::mt19937_64& random);
CompareOptions RandomOptions(std::mt19937_64& random);

}  // namespace cinn_ir::test
