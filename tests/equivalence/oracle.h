// Holds a verdict to the interpreter, which shares no analysis with the prover.
#pragma once

#include <cinn_ir/ir_equivalent.h>

#include <string>

namespace cinn_ir::test {

/// How running the two contradicts `result`; empty if it does not. A proof must hold on seeded
/// inputs, and a counterexample must show what it says on its own.
std::string Contradiction(const LoweredFunc& before, const LoweredFunc& after,
                          const Equivalence& result);

}  // namespace cinn_ir::test
