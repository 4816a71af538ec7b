// Runs a function, and reports the faults that compiled code would hide.
#pragma once

#include <cinn_ir/error.h>
#include <cinn_ir/func.h>
#include <cinn_ir/path.h>

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace cinn_ir {

/// The contents of a parameter. A scalar has an empty shape.
struct TensorData {
  Type type;
  std::vector<std::int64_t> shape;
  /// Row-major, one for each lane: an integer extended to 64 bits, or a float's IEEE encoding.
  std::vector<std::uint64_t> bits;

  /// Converts each number as a cast would.
  static TensorData Of(Type type, std::vector<std::int64_t> shape,
                       const std::vector<double>& values);
  std::vector<double> ToDoubles() const;
  /// Nested lists, such as `[[1.0, 2.5], [3.0, 4.0]]`.
  std::string ToString() const;
  friend bool operator==(const TensorData&, const TensorData&) = default;
};

/// By the parameters' names.
using Arguments = std::map<std::string, TensorData>;

enum class RunFault : std::uint8_t {
  kOutOfRange,
  kUnwrittenRead,
  kOverflow,
  kDivisionByZero,
  kRace,
  kDivergentBarrier,
  kCannotRun,  ///< No fault of the program: a missing argument, shape or callee, or a limit.
};

class RunError : public Error {
 public:
  RunError(RunFault fault, const std::string& message, Stmt stmt = {})
      : Error(message), fault_(fault), stmt_(std::move(stmt)) {}
  RunFault fault() const { return fault_; }
  /// The statement that was running, if any.
  const Stmt& stmt() const { return stmt_; }
  /// The way from `root` to that statement; empty if there is none.
  Path PathIn(const Node& root) const;

 private:
  RunFault fault_;
  Stmt stmt_;
};

struct RunOptions {
  std::uint64_t seed = 0;                   ///< For `rand` and `random`.
  std::uint64_t max_steps = 1'000'000'000;  ///< Statements and iterations.
  /// Stands in for each callee that is not built in. It gets literals, and returns one or nothing.
  std::function<Expr(const Call&, const std::vector<Expr>&)> call = {};
  /// Called at each step. It may throw, to end the run.
  std::function<void()> on_step = {};
  /// Called with each statement that writes, and the position that it writes in `bits`.
  std::function<void(const Stmt&, const Buffer&, std::size_t)> on_store = {};
};

/// A value for every parameter, the same on every platform. Elements are small whole numbers, so
/// that sums of them are exact. A scalar that `scalars` does not give is drawn too.
Arguments SeededArguments(const LoweredFunc& func, std::uint64_t seed,
                          const std::map<std::string, double>& scalars = {});

/// Returns the `out` and `inout` parameters. Throws VerifyError, or RunError at the first fault.
Arguments Interpret(const LoweredFunc& func, const Arguments& arguments,
                    const RunOptions& options = {});

}  // namespace cinn_ir
