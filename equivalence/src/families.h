// A chain of one operator, such as a sum, as families of terms.
#pragma once

#include "graph.h"

namespace cinn_ir::proving {

/// Its members are points: the coordinates of what is being matched, then those of each update that
/// leads to the term.
struct Family {
  ValueRef term;
  /// From each member to its instance of `term`.
  Relation at;
  /// How many coordinates the updates add.
  std::size_t rank = 0;
  bool is_negated = false;
  /// Unless the chain is nested, terms join it by falling `age`, and within one age as their
  /// `update` statements run.
  int age = 0;
  int update = kNone;
  /// Its place among the terms of that update.
  int step = 0;
  bool is_left_operand = false;
};

/// How far to look into the operands.
enum class Reach : std::uint8_t {
  kUpdates,   ///< The source of a fold is one term.
  kSpine,     ///< The accumulator is followed back to its start.
  kPartials,  ///< So are the terms that are partial results, and serve nothing else.
  kAll,
};

struct Chain {
  std::vector<Family> families;
  /// How many operations were opened. A further reach that opens no more finds nothing new.
  int opened = 0;
  /// Whether some term is itself a part of the chain.
  bool is_nested = false;
};

/// `at` leads from the points that are being matched to the instances of `value`. Nothing if there
/// are too many families.
std::optional<Chain> Flatten(Graph& graph, ValueRef value, const Relation& at, Kind op,
                             Reach reach);

}  // namespace cinn_ir::proving
