#include <cinn_ir/callee.h>
#include <cinn_ir/enum_names.h>
#include <cinn_ir/escape.h>
#include <cinn_ir/stack.h>

#include <cmath>
#include <ranges>

#include "literals.h"
#include "operators.h"
#include "writer.h"

namespace cinn_ir::text {

void Writer::OtherValue(const Expr& expr, int least_precedence) {
  if (const auto* integer = expr.As<IntImm>(); integer != nullptr && integer->type == kInt32)
    return PutInteger(integer->value);
  if (brief() || (expr.header()->heavy() && !detail::StackHasRoom()))
    return NestedValue(expr, least_precedence);
  if (IsBinary(expr.kind())) return Infix(expr.kind(), *AsBinary(expr), least_precedence);
  if (const auto* load = expr.As<Load>()) return Write(*load);
  Any(expr);
}

void Writer::NestedValue(const Expr& expr, int least_precedence) {
  if (IsLeaf(expr.kind())) return Any(expr);
  Nested([&] {
    IsBinary(expr.kind()) ? Infix(expr.kind(), *AsBinary(expr), least_precedence) : Any(expr);
  });
}

void Writer::Infix(Kind kind, const BinaryOp& node, int least_precedence) {
  const Operator& op = OperatorOf(kind);
  if (op.precedence == 0) {
    PutPadded<sizeof(op.text)>(op.spelling());
    Put('(');
    Value(node.a);
    Put(", ");
    Value(node.b);
    return Put(')');
  }
  const bool parentheses = op.precedence < least_precedence;
  // C reads `a < b == c` one way, but people do not.
  const int above_comparisons = OperatorOf(Kind::kAdd).precedence;
  if (parentheses) Put('(');
  Value(node.a, IsComparison(kind) ? above_comparisons : op.precedence);
  PutPadded<sizeof(op.text)>(op.spelling());
  Value(node.b, IsComparison(kind) ? above_comparisons : op.precedence + 1);
  if (parentheses) Put(')');
}

void Writer::Bound(const Expr& expr) {
  if (expr.defined()) {
    Value(expr);
  } else {
    Put("undefined");
  }
}

void Writer::Values(char open, const List<Expr>& exprs, char close) {
  Put(open);
  Join(exprs, [&](const Expr& expr) { Value(expr); });
  Put(close);
}

void Writer::Form(std::string_view name, std::initializer_list<const Expr*> arguments,
                  std::optional<std::int64_t> lanes) {
  Put(name);
  Put('(');
  Join(arguments, [&](const Expr* argument) { Bound(*argument); });
  if (lanes) {
    Put(", ");
    PutInteger(*lanes);
  }
  Put(')');
}

void Writer::Property(std::string_view name, std::string_view argument) {
  Put(" @");
  Put(name);
  Put('(');
  Put(argument);
  Put(')');
}

void Writer::NameProperty(std::string_view name, const Name& value) {
  if (!value.empty())
    Property(name, words_.Get(value).is_identifier ? value.str() : Quote(value.view()));
}

void Writer::Prefix(char sign, const Expr& operand) {
  Put(sign);
  // `-1` is a literal, so the negation of one is `-(1)`.
  const bool is_number = operand.Is<IntImm>() || operand.Is<UIntImm>() || operand.Is<FloatImm>();
  if (sign == '-' && is_number) return Form("", {&operand});
  Value(operand, kPrefixPrecedence);
}

void Writer::Write(const Minus& node) { Prefix('-', node.value); }

void Writer::Write(const Not& node) { Prefix('!', node.value); }

/// A literal without what tells its type.
void Writer::Digits(const Expr& literal) {
  if (const auto* integer = literal.As<IntImm>()) return PutInteger(integer->value);
  if (const auto* real = literal.As<FloatImm>()) return Put(FloatDigits(real->type, real->value));
  const std::uint64_t value = literal.As<UIntImm>()->value;
  Put(literal.type() != kBool ? std::to_string(value) : value != 0 ? "true" : "false");
}

void Writer::Write(const IntImm& node) {
  if (node.type != kInt32 && node.type != kInt64) Put('(' + node.type.ToString() + "_t)");
  PutInteger(node.value);
  if (node.type == kInt64) Put("ll");
}

void Writer::Write(const UIntImm& node) {
  if (node.type == kUInt8 || node.type == kUInt16) Put('(' + node.type.ToString() + "_t)");
  Digits(Make(node));
  if (node.type == kUInt32) Put('u');
  if (node.type == kUInt64) Put("ull");
}

void Writer::Write(const FloatImm& node) {
  if (node.type != kFloat32 && (node.type != kFloat64 || !std::isfinite(node.value)))
    Put('(' + node.type.ToString() + ')');
  size_ += WriteFloatDigits(node.type, node.value, Room(kLongestFloat));
}

void Writer::Write(const StringImm& node) { Put(Quote(node.value)); }

void Writer::Write(const Constant& node) {
  Put("Constant(");
  PutType(node.type);
  Put('[');
  Join(node.shape, [&](std::int64_t extent) { PutInteger(extent); });
  Put("], [");
  Join(std::views::iota(std::size_t{0}, node.size()), [&](std::size_t i) { Digits(node.At(i)); });
  Put("])");
}

void Writer::Write(const Cast& node) {
  // A name of no known type would read as a call or a product.
  if (node.type.is_named()) Put("cast<");
  PutType(node.type);
  if (node.type.is_named()) Put(">");
  Form("", {&node.value});
}

void Writer::Write(const Select& node) {
  Form("select", {&node.condition, &node.true_value, &node.false_value});
}

void Writer::Write(const Ramp& node) { Form("Ramp", {&node.base, &node.stride}, node.lanes); }

void Writer::Write(const Broadcast& node) { Form("Broadcast", {&node.value}, node.lanes); }

void Writer::Write(const Sum& node) {
  Put("Sum");
  Values('(', node.operands, ')');
}

void Writer::Write(const Product& node) {
  Put("Product");
  Values('(', node.operands, ')');
}

void Writer::Write(const Load& node) {
  UseTensor(node.tensor);
  Values('[', node.indices, ']');
}

void Writer::Pointer(const Expr& pointer) {
  const auto* var = pointer.As<VarNode>();
  const bool bare = var != nullptr ? words_.Get(var->name).indexes_var() || brief()
                                   : pointer.Is<Cast>() || pointer.Is<Constant>() ||
                                         pointer.Is<IndirectLoad>() || pointer.Is<IntrinsicOp>();
  if (bare) return Value(pointer);
  Form("", {&pointer});
}

void Writer::Write(const IndirectLoad& node) {
  Pointer(node.pointer);
  Values('[', node.indices, ']');
}

void Writer::Write(const Call& node) {
  PutName(node.name, Place::kAnywhere);
  Values('(', node.read_args, ')');
  if (!node.write_args.empty()) {
    Put(" @writes");
    Values('(', node.write_args, ')');
  }
  const Call usual = DefaultCall(node.name, node.read_args);
  if (node.type != usual.type) {
    Put(" @type(");
    PutType(node.type);
    Put(')');
  }
  if (node.call_type != usual.call_type) Property("call_type", EnumName(node.call_type));
  if (node.effect != usual.effect) Property("effect", EnumName(node.effect));
  AttrsProperty(node.attrs);
}

void Writer::Write(const Reduce& node) {
  Put("Reduce(");
  Put(EnumName(node.op));
  const std::size_t outside = words_.depth();
  if (!node.axes.empty()) {
    Put(" over (");
    Join(node.axes, [&](const Axis& axis) {
      AxisHead(axis, ImpliedType(axis.info.begin, axis.info.end));
      Define(axis.var, Indexable::kNo);
    });
    Put(')');
  }
  Put(", ");
  Value(node.body);
  words_.PopTo(outside);
  if (node.init.defined()) {
    Put(", ");
    Value(node.init);
  }
  Put(')');
}

void Writer::Write(const IntrinsicOp& node) {
  Put(EnumName(node.kind));
  if (!node.types.empty()) {
    Put('<');
    Join(node.types, [&](Type type) { PutType(type); });
    Put('>');
  }
  Values('(', node.operands, ')');
}

void Writer::Write(const PrimitiveNode& node) {
  Put("Primitive(");
  PutName(node.name, Place::kAfterKeyword);
  for (const List<Expr>& arguments : node.arguments) {
    Put(", ");
    Values('[', arguments, ']');
  }
  Put(')');
  AttrsProperty(node.attrs);
}

void Writer::Write(const TensorOperand& node) {
  Put("Tensor(");
  UseTensor(node.tensor);
  if (node.shape) {
    Put(", ");
    Values('[', *node.shape, ']');
  }
  Put(')');
}

void Writer::Write(const BufferOperand& node) {
  Put("_Buffer_");
  if (node.type != kUnknownType || node.shape) {
    Put('<');
    PutType(node.type);
    if (node.shape) {
      Put(": ");
      Join(*node.shape,
           [&](const Expr& extent) { Value(extent, OperatorOf(Kind::kAdd).precedence); });
    }
    Put('>');
  }
  Put('(');
  UseBuffer(node.buffer);
  Put(')');
}

}  // namespace cinn_ir::text
