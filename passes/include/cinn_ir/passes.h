// Passes over a function, each function of a module, or a statement. Each throws VerifyError on a
// program that fails Verify. A run that had no fault keeps its outputs and its order of effects.
#pragma once

#include <cinn_ir/func.h>

#include <map>
#include <string>
#include <vector>

namespace cinn_ir {

struct PassResult {
  Node program;  ///< The very node that was given, unless `changed`.
  bool changed = false;

  /// Throws BuildError if the program is no function.
  LoweredFunc func() const { return Downcast<LoweredFunc>(program); }
};

struct CseOptions {
  /// What a callee does, by name. It overrides the effect that each call to it states.
  std::map<std::string, Effect> effects = {};
};

/// Binds each repeated expression once. A block or a call with the attribute `recompute` is left
/// as it is.
PassResult Cse(const Node& program, const CseOptions& options = {});

/// Folds constants, identities and index arithmetic, and removes dead guards and empty loops.
PassResult Simplify(const Node& program);

/// Expands reductions, removes ScheduleBlocks, shrinks temporaries, flattens indices, unrolls,
/// vectorizes and simplifies.
PassResult Lower(const Node& program);

/// Runs `cse`, `simplify` and `lower` by name, in the order given. Throws Error on another name.
PassResult RunPasses(const Node& program, const std::vector<std::string>& names,
                     const CseOptions& options = {});

}  // namespace cinn_ir
