// A function as a flat list of assignments, each in its loops and guards. Index arithmetic is exact
// and in int64, apart from the arithmetic on data; what could overflow is listed as a check.
#pragma once

#include <cinn_ir/effects.h>
#include <cinn_ir/func.h>
#include <cinn_ir/scalar.h>
#include <cinn_ir/simplifier.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "operators.h"

namespace cinn_ir::proving {

inline constexpr int kNone = -1;
using Numbers = std::vector<std::int64_t>;

/// An integer parameter or a free variable, which both programs share.
struct Symbol {
  Var var;
  Interval range;
};

struct Array {
  std::string name;
  Type type = {};
  /// Nothing if it is not declared.
  std::optional<std::vector<Expr>> shape = {};
  std::optional<std::size_t> rank = {};
  bool is_parameter = false;
  /// Whether the model made it up, to hold a Let, a Reduce or a condition.
  bool is_internal = false;
  Direction direction = Direction::kUnknown;
  Copies copies = Copies::kOne;
  /// Whether `copies` is only what the name of an undeclared temporary suggests.
  bool hides_scope = false;
  /// Whether it is a temporary that its own function gives no type. Its first store may set `type`.
  bool is_untyped = false;
  /// While that leaves `type` unknown, the type of the first typed value that it is given.
  Type some_stored = {};
  /// It starts unwritten in each iteration of this many loops.
  std::size_t depth = 0;
  /// If `type` is unknown, what the uses suggest.
  Type likely_type = {};
  /// The declared range of a scalar that is no symbol. Only counterexamples keep to it.
  double begin = -HUGE_VAL;
  double end = HUGE_VAL;
  std::vector<int> writers = {};
  std::vector<int> readers = {};

  /// `value`, or else a number that is in the range.
  double Admitted(double value) const;
  /// How many loops must stand still for two threads of a launch at this depth to meet in it. A
  /// block has one shared buffer, however often its declaration runs.
  std::size_t DepthAmongThreads(std::size_t launch) const {
    return copies == Copies::kPerBlock ? launch : std::max(launch, depth);
  }
};

struct Bounds {
  Var var;
  Expr begin;
  Expr end;
};

struct ModelLoop {
  Bounds bounds;
  Name name;
  ForKind kind = ForKind::kSerial;
  Name axis = {};

  /// Whether barriers order its iterations.
  bool is_thread() const;
};

/// The coordinates of one statement's instances, and its index expressions in them.
struct Nest {
  std::vector<Bounds> bounds;
  std::vector<Expr> guards;
  std::vector<Expr> formulas;
  /// The value of each loop around the statement.
  std::vector<Expr> counters;

  std::vector<Var> Vars() const;
  /// Whether `expr` uses none of the coordinates.
  bool IsFixed(const Expr& expr) const;
  /// Whether it multiplies and divides the coordinates by literals only.
  bool IsAffine(const Expr& expr) const;
};

struct FormulaRole {
  /// The formula that must hold for this one to be evaluated, or kNone.
  int under = kNone;
  /// Whether it only serves a check, and so has no say in the choice of coordinates.
  bool is_passive = false;
};

struct ArrayAccess {
  int array = kNone;
  /// Formulas, one for each dimension of the array.
  std::vector<int> cell = {};
  int under = kNone;
  /// Whether data decides if it happens.
  bool is_conditional = false;
  /// Whether it stands for the old value that a conditional store may leave in place.
  bool is_carry = false;
};

/// What must hold in each instance of a statement.
struct Requirement {
  int condition;
  /// kCannotRun if the program would be right, and only the model wrong.
  RunFault fault;
  std::string what;
  bool is_conditional = false;
  std::string tensor = {};
  std::vector<int> element = {};
};

enum class Form : std::uint8_t { kConstant, kIndex, kRead, kChoice, kApply };

/// The ways in which an operation on data may fault. Two that match in value may differ in these.
enum Trap : std::uint8_t {
  kBadOperand = 1,  ///< A zero divisor, a shift that is too far, or an index out of range.
  kOverflow = 2,
  kOverflowOfDifference = 4,  ///< `a - b` is kept as `a + -b`, but overflows for other values.
};

/// One node of the value that a statement stores.
struct Operation {
  Form form;
  Type type;
  Operator op = {};
  /// For a choice, the values where its formula holds and where it does not.
  std::vector<int> operands = {};
  detail::Value constant = {};
  int formula = kNone;
  int read = kNone;
  int statement = kNone;
  int under = kNone;
  /// In a chain from the old value of the element that is stored to: the operand that leads to it.
  int accumulator = kNone;
  int uses = 0;
  /// The Traps that some data may spring. It is evaluated if each condition has the given value.
  std::uint8_t traps = 0;
  std::vector<std::pair<int, bool>> conditions = {};
};

/// An outermost bound loop, and how many loops are around it.
struct Launch {
  int number = kNone;
  std::size_t depth = 0;
};

struct Statement {
  /// Empty for the read of an output after the function has ended.
  Stmt origin;
  std::vector<int> loops;
  /// Its coordinates are the variables of `loops`.
  Nest nest;
  std::vector<FormulaRole> roles = {};
  std::vector<ArrayAccess> reads = {};
  std::optional<ArrayAccess> write = {};
  int value = kNone;
  std::vector<Requirement> requirements = {};
  bool is_barrier = false;
  Launch launch = {};

  /// Whether two of its accesses have the same array and the same indices.
  bool IsOneElement(const ArrayAccess& a, const ArrayAccess& b) const;
};

struct Model {
  /// The parameters come first, under the same numbers in both programs.
  std::vector<Array> arrays;
  std::vector<ModelLoop> loops;
  /// In the order of the text.
  std::vector<Statement> statements;
  std::vector<Operation> operations;
  /// For each parameter that either program writes, the statement that reads its last value.
  std::vector<int> results;
  /// Whether an index is data, whose range is assumed and not checked.
  bool indexes_with_data = false;

  /// How many loops are around both statements.
  std::size_t CommonDepth(int a, int b) const;
  const Name& AxisAt(int statement, std::size_t depth) const {
    return loops[statements[statement].loops[depth]].axis;
  }
  /// The depths of the bound loops around a statement.
  std::vector<std::size_t> BoundLoops(int statement) const;
  /// The same, on block axes and on the others. Barriers order only the latter.
  std::vector<std::size_t> BlockLoops(int statement) const;
  std::vector<std::size_t> ThreadLoops(int statement) const;
  /// The depths of the bound loops whose index selects the copy of `array` that a statement sees.
  std::vector<std::size_t> OwnerLoops(int statement, int array) const;
  /// The depth of the loop on `axis` around a statement.
  std::optional<std::size_t> LoopOn(int statement, const Name& axis) const;
  /// Whether `b` is on all the axes of these loops around `a`.
  bool HasAxes(int b, int a, const std::vector<std::size_t>& depths) const;
};

/// Whether some data makes it fault.
bool HasTrap(const Model& model);

}  // namespace cinn_ir::proving
