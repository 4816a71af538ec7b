// The expression nodes. Hashes depend on the values of the enums: append, never reorder.
#pragma once

#include <cinn_ir/attr.h>
#include <cinn_ir/fields.h>
#include <cinn_ir/storage.h>

#include <cstddef>
#include <cstdint>
#include <string>

namespace cinn_ir {

struct IntImm {
  Type type;
  std::int64_t value;
  CINN_IR_FIELDS(type, value)
};

/// An unsigned integer or a bool.
struct UIntImm {
  Type type;
  std::uint64_t value;
  CINN_IR_FIELDS(type, value)
};

/// `value` is rounded to `type`, and compares by its bits. All NaNs are one.
struct FloatImm {
  Type type;
  double value;
  CINN_IR_FIELDS(type, value)
};

struct StringImm {
  std::string value;
  CINN_IR_FIELDS(value)
};

/// A Constant's elements: row-major, little-endian, one byte for a bool.
struct ConstantData {
  std::string bytes;
  friend bool operator==(const ConstantData&, const ConstantData&) = default;
};

/// A tensor of known values. As a value it is a pointer to its first element.
struct Constant {
  Type type;
  List<std::int64_t> shape;
  ConstantData data;
  CINN_IR_FIELDS(type, shape, data)

  std::size_t size() const;
  /// The element at a row-major offset, as a literal.
  Expr At(std::size_t offset) const;
};

/// The fields of every operator with two operands.
struct BinaryOp {
  Expr a;
  Expr b;
  CINN_IR_FIELDS(a, b)
};

#define CINN_IR_ROW(kind, Struct, Base)                                      \
  struct Struct : BinaryOp {                                                 \
    Struct(Expr lhs, Expr rhs) : BinaryOp{std::move(lhs), std::move(rhs)} {} \
  };
CINN_IR_BINARY_NODES(CINN_IR_ROW)
#undef CINN_IR_ROW

namespace detail {
Expr MakeBinary(Kind kind, Expr&& a, Expr&& b);
}

/// Make, for an operator chosen at run time.
inline Expr MakeBinary(Kind kind, Expr a, Expr b) {
  return detail::MakeBinary(kind, std::move(a), std::move(b));
}

/// The operands if `node` is any binary operator, else null.
inline const BinaryOp* AsBinary(const Node& node) {
  return node.defined() && IsBinary(node.kind()) ? &node.header()->Payload<BinaryOp>() : nullptr;
}

struct Minus {
  Expr value;
  CINN_IR_FIELDS(value)
};

struct Not {
  Expr value;
  CINN_IR_FIELDS(value)
};

struct Cast {
  Type type;
  Expr value;
  CINN_IR_FIELDS(type, value)
};

/// Evaluates only the side that it selects.
struct Select {
  Expr condition;
  Expr true_value;
  Expr false_value;
  CINN_IR_FIELDS(condition, true_value, false_value)
};

/// The vector `base, base + stride, ...`.
struct Ramp {
  Expr base;
  Expr stride;
  std::int64_t lanes;
  CINN_IR_FIELDS(base, stride, lanes)
};

struct Broadcast {
  Expr value;
  std::int64_t lanes;
  CINN_IR_FIELDS(value, lanes)
};

struct Sum {
  List<Expr> operands;
  CINN_IR_FIELDS(operands)
};

struct Product {
  List<Expr> operands;
  CINN_IR_FIELDS(operands)
};

/// Reads one element. One index on a tensor of higher rank is a row-major offset.
struct Load {
  Tensor tensor;
  List<Expr> indices;
  CINN_IR_FIELDS(tensor, indices)
};

/// Reads through a pointer, or one lane of a vector.
struct IndirectLoad {
  Expr pointer;
  List<Expr> indices;
  CINN_IR_FIELDS(pointer, indices)
};

enum class CallType : std::uint8_t { kExtern, kCinn, kIntrinsic, kIsl };
enum class Effect : std::uint8_t { kSideEffects, kPure, kReadsMemory, kRandom };

struct Call {
  Callee name;
  List<Expr> read_args = {};
  List<Expr> write_args = {};
  Type type = {};
  CallType call_type = CallType::kExtern;
  Effect effect = Effect::kSideEffects;
  Attrs attrs = {};
  CINN_IR_FIELDS(name, read_args, write_args, type, call_type, effect, attrs)
};

enum class AxisKind : std::uint8_t { kUnstated, kSpatial, kReduce };

/// An iteration variable of a Reduce or a ScheduleBlock.
struct Axis {
  Def<Var> var;
  AxisKind kind = AxisKind::kUnstated;
  VarInfo info = {};
  CINN_IR_FIELDS(kind, info, var)
};

enum class ReduceOp : std::uint8_t { kSum, kSub, kMul, kDiv, kMax, kMin, kAll, kAny };

struct Reduce {
  ReduceOp op;
  Optional<Expr> init;
  Expr body;
  List<Axis> axes = {};
  CINN_IR_FIELDS(op, init, axes, body)
};

enum class IntrinsicKind : std::uint8_t {
  kGetAddr,
  kBufferGetDataHandle,
  kBufferGetDataConstHandle,
  kBufferCreate,
  kPodValueToX,
  kArgsConstruct,
};

/// A runtime operation. `types` are its stated result types.
struct IntrinsicOp {
  IntrinsicKind kind;
  List<Expr> operands = {};
  List<Type> types = {};
  CINN_IR_FIELDS(kind, operands, types)
};

/// A named operation that has not been lowered to loops.
struct PrimitiveNode {
  Name name;
  List<List<Expr>> arguments = {};
  Attrs attrs = {};
  CINN_IR_FIELDS(name, arguments, attrs)
};

/// A whole tensor as a value, with the shape that this use states, if any.
struct TensorOperand {
  Tensor tensor;
  Shape shape = {};
  CINN_IR_FIELDS(tensor, shape)
};

/// A whole buffer as a value, with the type and shape that this use states, if any.
struct BufferOperand {
  Buffer buffer;
  Type type = {};
  Shape shape = {};
  CINN_IR_FIELDS(buffer, type, shape)
};

}  // namespace cinn_ir
