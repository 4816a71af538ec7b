// The expressions that are written as a name with arguments.
#include <cinn_ir/builder.h>
#include <cinn_ir/callee.h>
#include <cinn_ir/detail/scoped_value.h>
#include <cinn_ir/numbers.h>

#include "operators.h"
#include "reader.h"

namespace cinn_ir::text {
namespace {

constexpr std::string_view kPodPrefix = "pod_value_to_";

std::optional<Kind> BinaryCalled(std::string_view name) {
  if (name == "cinn_min") return Kind::kMin;
  if (name == "cinn_max") return Kind::kMax;
  for (std::size_t i = 0; i < std::size(kOperators); ++i) {
    if (kOperators[i].spelling() == name) return static_cast<Kind>(i);
  }
  return std::nullopt;
}

}  // namespace

/// Returns nothing if the name is only a variable.
Expr Reader::ReadForm() {
  if (AtFunctionalCast()) {
    const Type type = ReadType();
    return Make(Cast{type, InParentheses([&] { return ReadExpr("value"); })});
  }
  const Token next = lexer_.Peek();
  if (brackets_ == 0 && next.starts_line) return {};
  const std::string_view name =
      token().word->is_reserved && !token().quoted ? token().word->text : "";
  if (next.kind == '(' || (next.attached() && (next.kind == '<' || next.kind == '*'))) {
    if (EnumFromName<IntrinsicKind>(name) || name.starts_with(kPodPrefix)) return ReadIntrinsic();
    if (name == "_Buffer_") return ReadBufferOperand();
  }
  if (name == "cast" && next.kind == '<' && next.attached()) {
    lexer_.SkipTo(next.span.end);
    const Type type = ReadType();
    Expect('>');
    return Make(Cast{type, InParentheses([&] { return ReadExpr("value"); })});
  }
  if (next.kind != '(') return {};
  if (name.empty()) return ReadCall();
  if (name == "Reduce") return ReadReduce();
  if (name == "Primitive") return ReadPrimitive();
  if (name == "Constant") return ReadConstant();
  if (name == "Tensor") return ReadTensorOperand();
  if (name == "__int_as_float") return ReadFloatBits(kFloat32);
  if (name == "__longlong_as_double") return ReadFloatBits(kFloat64);
  if (name.ends_with("_to_float16")) return ReadFloatBits(kFloat16);
  if (name.ends_with("_to_bfloat16")) return ReadFloatBits(kBFloat16);
  return ReadFixed(name);
}

Expr Reader::ReadFixed(std::string_view name) {
  const auto open = [&] {
    lexer_.Next();
    Open('(');
  };
  const auto argument = [&](std::string_view field) {
    Expr value = ReadExpr(field);
    Expect(',');
    return value;
  };
  Expr form;
  if (const std::optional<Kind> kind = BinaryCalled(name)) {
    open();
    Expr a = argument("a");
    form = MakeBinary(*kind, std::move(a), ReadExpr("b"));
  } else if (name == "select") {
    open();
    form = Make(Select{argument("condition"), argument("true_value"), ReadExpr("false_value")});
  } else if (name == "Ramp") {
    open();
    form = Make(Ramp{argument("base"), argument("stride"), ReadInteger("lanes")});
  } else if (name == "Broadcast") {
    open();
    form = Make(Broadcast{argument("value"), ReadInteger("lanes")});
  } else if (name == "Sum" || name == "Product") {
    lexer_.Next();
    List<Expr> operands = ReadExprs('(', ')', "operands");
    return name == "Sum" ? Expr(Make(Sum{std::move(operands)}))
                         : Make(Product{std::move(operands)});
  } else {
    return ReadCall();
  }
  Close(')');
  return form;
}

Expr Reader::ReadCall() {
  const Word& word = ReadWord("a function", "name");
  Call call = DefaultCall(word.name, ReadExprs('(', ')', "read_args"));
  ReadProperties([&](std::string_view name) -> std::string_view {
    if (name == "writes") {
      call.write_args = ReadExprs('(', ')', "write_args");
      return kNoField;
    }
    if (name == "type") {
      call.type = InParentheses([&] { return ReadType({}); });
    } else if (name == "call_type") {
      call.call_type = ReadEnumArgument<CallType>();
    } else if (name == "effect") {
      call.effect = ReadEnumArgument<Effect>();
    } else if (name == "attrs") {
      call.attrs = ReadAttrs();
    } else {
      return {};
    }
    return name;
  });
  return Make(std::move(call));
}

Expr Reader::ReadReduce() {
  lexer_.Next();
  Open('(');
  // CINN capitalises some of the operators, and writes the last two as C does.
  std::string spelling(At(kAndAnd) ? "all" : At(kOrOr) ? "any" : lexer_.spelling());
  if (!spelling.empty()) spelling[0] |= 0x20;
  const std::optional<ReduceOp> op = EnumFromName<ReduceOp>(spelling);
  if (!op) Unexpected("sum, sub, mul, div, max, min, all or any");
  Mark("op", token().span);
  lexer_.Next();
  const std::size_t outside = words_.depth();
  std::vector<Axis> axes;
  if (AcceptWord("over")) {
    Delimited('(', ')', [&] {
      AxisText axis = ReadAxis();
      const Var var =
          MakeVar(*axis.word, axis.type.value_or(ImpliedType(axis.info.begin, axis.info.end)));
      words_.Define(*axis.word, var, Indexable::kNo);
      axes.push_back({var, axis.kind, std::move(axis.info)});
    });
  }
  Expect(',');
  Expr body = ReadExpr("body");
  words_.PopTo(outside);
  Optional<Expr> init = Accept(',') && !At(')') ? ReadBound("init") : Optional<Expr>();
  Close(')');
  return Make(Reduce{*op, std::move(init), std::move(body), std::move(axes)});
}

Expr Reader::ReadIntrinsic() {
  const Token name = token();
  std::vector<Type> types;
  const std::optional<IntrinsicKind> kind = EnumFromName<IntrinsicKind>(name.word->text);
  Mark("kind", name.span);
  // CINN joins the type to the name: pod_value_to_float32(x).
  lexer_.SkipTo(kind ? name.span.end : name.span.begin + kPodPrefix.size());
  if (!kind) types.push_back(ReadType("types"));
  if (kind && At('<')) Delimited('<', '>', [&] { types.push_back(ReadType("types")); });
  return Make(IntrinsicOp{kind.value_or(IntrinsicKind::kPodValueToX),
                          ReadExprs('(', ')', "operands"), std::move(types)});
}

Expr Reader::ReadPrimitive() {
  lexer_.Next();
  Open('(');
  PrimitiveNode node{ReadWord("the name of a primitive", "name").name};
  std::vector<List<Expr>> arguments;
  while (Accept(',')) {
    const std::uint32_t begin = here();
    arguments.push_back(ReadExprs('[', ']', kItemField));
    Mark("arguments", begin);
  }
  Close(')');
  node.arguments = std::move(arguments);
  node.attrs = ReadAttrsProperty();
  return Make(std::move(node));
}

Expr Reader::ReadConstant() {
  lexer_.Next();
  Open('(');
  const std::uint32_t begin = here();
  const Type type = ReadType();
  if (!type.is_plain()) Fail(Since(begin), "a Constant holds numbers or bools");
  std::vector<std::int64_t> shape;
  Delimited('[', ']', [&] { shape.push_back(ReadInteger("shape")); });
  Expect(',');
  const std::uint32_t data = here();
  std::vector<Expr> elements;
  Delimited('[', ']', [&] {
    const std::uint32_t element = here();
    elements.push_back(ReadLiteral(type));
    Mark("data", element);
  });
  Close(')');
  try {
    return MakeConstant(type, std::move(shape), elements);
  } catch (const BuildError& error) {
    Fail(Since(data), error.what());
  }
}

/// CINN writes some floats as a call on their bits. On anything but a number it is a real call.
Expr Reader::ReadFloatBits(Type type) {
  const Token name = token();
  lexer_.SkipTo(lexer_.Peek().span.end);
  if (!At(kNumber) || lexer_.Peek().kind != ')') {
    lexer_.Rewind(name);
    return ReadCall();
  }
  const Type bits = type.bits() == 16 ? kUInt16 : type.bits() == 32 ? kUInt32 : kUInt64;
  const double value = DecodeFloat(type, ReadLiteral(bits).As<UIntImm>()->value);
  Expect(')');
  return Expr::Float(type, value);
}

Expr Reader::ReadTensorOperand() {
  lexer_.Next();
  return InParentheses([&] {
    TensorOperand operand{ReadTensorUse()};
    if (Accept(',')) operand.shape = ReadExprs('[', ']', "shape");
    return Make(std::move(operand));
  });
}

Expr Reader::ReadBufferOperand() {
  lexer_.Next();
  BufferOperand operand;
  if (At('<')) {
    Open('<');
    operand.type = ReadType();
    if (Accept(':')) {
      std::vector<Expr> shape;
      // `>` ends the list, so a comparison in it needs parentheses.
      const detail::ScopedValue closer(angle_depth_, brackets_);
      while (!At('>') && (shape.empty() || Accept(','))) shape.push_back(ReadExpr("shape"));
      operand.shape = std::move(shape);
    }
    Close('>');
  }
  operand.buffer = InParentheses([&] { return ReadBufferUse(); });
  return Make(std::move(operand));
}

}  // namespace cinn_ir::text
