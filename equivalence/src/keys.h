// Tells the terms of a reduction apart by what they read, which no schedule changes. A key is only
// a guess at which terms pair: each pair is then proved.
#pragma once

#include "graph.h"

namespace cinn_ir::proving {

class Keys {
 public:
  /// Stands for the values that are indices, as if they were one more input.
  static constexpr int kIndices = -2;

  explicit Keys(Graph& graph) : graph_(graph) {}

  /// A few of the parameters that a value depends on, those behind the fewest reductions first.
  std::vector<int> InputsOf(ValueRef value);
  /// From each instance to the first element of `input` that it depends on through the fewest
  /// reductions. No handle if unknown.
  Relation Of(ValueRef value, int input);

 private:
  /// Each is a count of reductions, and an input.
  using Inputs = std::vector<std::pair<int, int>>;

  const Inputs& Nearest(ValueRef value);
  Inputs FindNearest(ValueRef value);
  /// Negative if it is not among the nearest.
  int DistanceTo(ValueRef value, int input);
  Relation Find(ValueRef value, int input);

  Graph& graph_;
  std::map<ValueRef, Inputs> inputs_;
  std::map<std::pair<ValueRef, int>, Relation> keys_;
};

}  // namespace cinn_ir::proving
