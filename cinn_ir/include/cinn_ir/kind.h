// The one list of nodes. It yields Kind, the visitors' methods and every dispatch.
//
// To add a node: declare its struct with a CINN_IR_FIELDS line, and add a row here. The compiler
// then asks for its type rule (typing.cc) and its text (printer/).
#pragma once

#include <cstdint>
#include <string_view>

// Rows are X(kind, struct, base handle).
// clang-format off
#define CINN_IR_BINARY_NODES(X) \
  X(Add, Add, Expr) \
  X(Sub, Sub, Expr) \
  X(Mul, Mul, Expr) \
  X(Div, Div, Expr) \
  X(Mod, Mod, Expr) \
  X(FloorDiv, FloorDiv, Expr) \
  X(FloorMod, FloorMod, Expr) \
  X(Min, Min, Expr) \
  X(Max, Max, Expr) \
  X(FracOp, FracOp, Expr) \
  X(EQ, EQ, Expr) \
  X(NE, NE, Expr) \
  X(LT, LT, Expr) \
  X(LE, LE, Expr) \
  X(GT, GT, Expr) \
  X(GE, GE, Expr) \
  X(And, And, Expr) \
  X(Or, Or, Expr)

#define CINN_IR_OTHER_NODES(X) \
  X(IntImm, IntImm, Expr) \
  X(UIntImm, UIntImm, Expr) \
  X(FloatImm, FloatImm, Expr) \
  X(StringImm, StringImm, Expr) \
  X(Constant, Constant, Expr) \
  X(Var, VarNode, Expr) \
  X(Minus, Minus, Expr) \
  X(Not, Not, Expr) \
  X(Cast, Cast, Expr) \
  X(Select, Select, Expr) \
  X(Ramp, Ramp, Expr) \
  X(Broadcast, Broadcast, Expr) \
  X(Sum, Sum, Expr) \
  X(Product, Product, Expr) \
  X(Load, Load, Expr) \
  X(IndirectLoad, IndirectLoad, Expr) \
  X(Call, Call, Expr) \
  X(Reduce, Reduce, Expr) \
  X(IntrinsicOp, IntrinsicOp, Expr) \
  X(PrimitiveNode, PrimitiveNode, Expr) \
  X(TensorOperand, TensorOperand, Expr) \
  X(BufferOperand, BufferOperand, Expr) \
  X(Block, Block, Stmt) \
  X(Store, Store, Stmt) \
  X(IndirectStore, IndirectStore, Stmt) \
  X(Let, Let, Stmt) \
  X(DeclareBuffer, DeclareBuffer, Stmt) \
  X(DeclareTensor, DeclareTensor, Stmt) \
  X(Evaluate, Evaluate, Stmt) \
  X(IfThenElse, IfThenElse, Stmt) \
  X(Alloc, Alloc, Stmt) \
  X(Free, Free, Stmt) \
  X(For, For, Stmt) \
  X(PolyFor, PolyFor, Stmt) \
  X(ScheduleBlockRealize, ScheduleBlockRealize, Stmt) \
  X(ScheduleBlock, ScheduleBlock, Node) \
  X(Buffer, BufferNode, Node) \
  X(Tensor, TensorNode, Node) \
  X(LoweredFunc, FuncNode, Node) \
  X(Module, ModuleNode, Node) \
  X(Attr, AttrNode, Node) \
  X(Object, ObjectNode, Node)
// clang-format on

#define CINN_IR_NODES(X) CINN_IR_BINARY_NODES(X) CINN_IR_OTHER_NODES(X)

namespace cinn_ir {

class Node;
class Expr;
class Stmt;

enum class Kind : std::uint8_t {
#define CINN_IR_ROW(kind, Struct, Base) k##kind,
  CINN_IR_NODES(CINN_IR_ROW)
#undef CINN_IR_ROW
};

inline constexpr std::string_view kKindNames[] = {
#define CINN_IR_ROW(kind, Struct, Base) #kind,
    CINN_IR_NODES(CINN_IR_ROW)
#undef CINN_IR_ROW
};

constexpr std::string_view KindName(Kind kind) { return kKindNames[static_cast<int>(kind)]; }

/// Gives the Kind of a node's struct, and the handle class that it belongs to.
template <class T>
struct NodeTraits;

#define CINN_IR_ROW(kind, Struct, BaseHandle)    \
  struct Struct;                                 \
  template <>                                    \
  struct NodeTraits<Struct> {                    \
    static constexpr Kind kKind = Kind::k##kind; \
    using Base = BaseHandle;                     \
  };
CINN_IR_NODES(CINN_IR_ROW)
#undef CINN_IR_ROW

template <class T>
concept NodeStruct = requires { NodeTraits<T>::kKind; };

constexpr bool IsBinary(Kind kind) { return kind <= Kind::kOr; }
constexpr bool IsComparison(Kind kind) { return kind >= Kind::kEQ && kind <= Kind::kGE; }
/// Whether the `commutative` option can swap the operands. Min and Max swap only on integers.
constexpr bool MayCommute(Kind kind) {
  constexpr auto kBit = [](Kind one) { return std::uint64_t{1} << static_cast<int>(one); };
  return (kBit(kind) & (kBit(Kind::kAdd) | kBit(Kind::kMul) | kBit(Kind::kEQ) | kBit(Kind::kNE) |
                        kBit(Kind::kMin) | kBit(Kind::kMax))) != 0;
}
constexpr bool IsLeaf(Kind kind) { return kind >= Kind::kIntImm && kind <= Kind::kVar; }
constexpr bool IsExpr(Kind kind) { return kind < Kind::kBlock; }
constexpr bool IsStmt(Kind kind) { return kind >= Kind::kBlock && kind < Kind::kScheduleBlock; }
/// A variable, a tensor or a buffer: something that is defined once and used by name.
constexpr bool IsEntity(Kind kind) {
  return kind == Kind::kVar || kind == Kind::kTensor || kind == Kind::kBuffer;
}
/// A statement whose definition lasts to the end of the enclosing Block.
constexpr bool IsDeclaration(Kind kind) {
  return kind >= Kind::kLet && kind <= Kind::kDeclareTensor;
}

}  // namespace cinn_ir
