// The statement nodes. Hashes depend on the values of the enums: append, never reorder.
#pragma once

#include <cinn_ir/attr.h>
#include <cinn_ir/expr.h>
#include <cinn_ir/fields.h>
#include <cinn_ir/storage.h>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

namespace cinn_ir {

inline constexpr std::size_t kMaxBlockSize = std::size_t{1} << 26;

/// Statements in order. Make splices in a nested Block, unless that would lengthen the life of a
/// declaration or redeclare a name.
struct Block {
  List<Stmt> stmts;
  CINN_IR_FIELDS(stmts)
};

/// A Block that any statement, or list of statements, converts to. Empty by default.
class Body : public Ref<Block> {
 public:
  Body();
  explicit Body(detail::Adopt adopt) : Ref(adopt) {}
  template <class S>
    requires(std::is_base_of_v<Stmt, S>)
  Body(S stmt) : Ref(Wrap(std::move(stmt))) {}
  Body(std::initializer_list<Stmt> stmts) : Ref(Make(Block{stmts})) {}
  Body(std::vector<Stmt> stmts) : Ref(Make(Block{std::move(stmts)})) {}

 private:
  static Ref<Block> Wrap(Stmt stmt);
};

/// Writes `value` to one element of `tensor`.
struct Store {
  Tensor tensor;
  List<Expr> indices;
  Expr value;
  CINN_IR_FIELDS(tensor, indices, value)
};

/// Writes through a pointer, or one lane of a vector.
struct IndirectStore {
  Expr pointer;
  List<Expr> indices;
  Expr value;
  CINN_IR_FIELDS(pointer, indices, value)
};

struct Let {
  Def<Var> var;
  Optional<Expr> value = {};
  VarInfo info = {};
  CINN_IR_FIELDS(value, info, var)
};

/// Defines a buffer and its own view. It starts unwritten each time that this runs.
struct DeclareBuffer {
  Def<Buffer> buffer;
  CINN_IR_FIELDS(buffer)
};

/// Defines one more view of a buffer.
struct DeclareTensor {
  Def<Tensor> tensor;
  CINN_IR_FIELDS(tensor)
};

/// What a Let or a declaration defines; empty for any other statement.
Node DefinedBy(const Stmt& stmt);

struct Evaluate {
  Expr value;
  CINN_IR_FIELDS(value)
};

struct IfThenElse {
  Expr condition;
  Body then_case;
  Body else_case = {};
  CINN_IR_FIELDS(condition, then_case, else_case)
};

/// Obtains memory for a buffer that is defined elsewhere.
struct Alloc {
  Buffer buffer;
  List<Expr> extents = {};
  Optional<Expr> condition = {};
  Body body = {};
  CINN_IR_FIELDS(buffer, extents, condition, body)
};

struct Free {
  Buffer buffer;
  CINN_IR_FIELDS(buffer)
};

enum class ForKind : std::uint8_t { kSerial, kParallel, kUnrolled, kVectorized, kBound, kDefault };

/// Runs `var` from `begin` up to but not including `end`.
struct For {
  Def<Var> var;
  Expr begin;
  Expr end;
  Body body;
  ForKind kind = ForKind::kSerial;
  std::int32_t vector_factor = 0;  ///< Only on a vectorized loop.
  Name thread_axis = {};           ///< Only on a bound loop. Empty if a dump did not know it.
  Attrs attrs = {};
  CINN_IR_FIELDS(kind, vector_factor, thread_axis, begin, end, var, body, attrs)
};

/// Runs `var` from `init` in steps of `step` while `condition` holds.
struct PolyFor {
  Def<Var> var;
  Expr init;
  Expr condition;
  Expr step;
  Body body;
  ForKind kind = ForKind::kSerial;
  std::int32_t vector_factor = 0;
  Name thread_axis = {};
  CINN_IR_FIELDS(kind, vector_factor, thread_axis, init, var, condition, step, body)
};

/// One dimension of a BufferRange: an index, and the bounds that it is said to keep.
struct Range {
  Expr index;
  Optional<Expr> begin = {};
  Optional<Expr> end = {};
  CINN_IR_FIELDS(index, begin, end)
};

/// A region that a block claims to touch. Often stale in dumps: never trust it in an analysis.
struct BufferRange {
  Buffer buffer;
  List<Range> ranges = {};
  CINN_IR_FIELDS(buffer, ranges)
};

/// The unit that a schedule moves.
struct ScheduleBlock {
  Label name;
  List<Axis> axes;
  Body body;
  Annotation<List<BufferRange>> reads = {};
  Annotation<List<BufferRange>> writes = {};
  Attrs attrs = {};
  CINN_IR_FIELDS(name, axes, body, reads, writes, attrs)
};

/// Runs `block` with one value for each of its axes.
struct ScheduleBlockRealize {
  List<Expr> values;
  Ref<ScheduleBlock> block;
  CINN_IR_FIELDS(values, block)
};

}  // namespace cinn_ir
