// Operators and parentheses use explicit stacks, so their depth costs a few bytes a level.
#include <cinn_ir/detail/same_fields.h>
#include <cinn_ir/stack.h>

#include <limits>

#include "literals.h"
#include "operators.h"
#include "reader.h"

namespace cinn_ir::text {

Expr Reader::ReadExpr(std::string_view field) {
  if (!AtLoneOperand()) return WithStack([&] { return ReadOperators(field); });
  Mark(field, token().span);
  return Shared(ReadPrimary());
}

/// Most indices and bounds are one name or one number, which needs neither stack.
bool Reader::AtLoneOperand() const {
  const char next = lexer_.ByteAhead();
  return (next == ',' || next == ']' || next == ')') && continues() &&
         (At(kNumber) || (At(kName) && !token().word->is_reserved));
}

Expr Reader::ReadOperators(std::string_view field) {
  const std::size_t floor = operators_.size();
  std::size_t open = 0;
  for (;;) {
    const int outside = brackets_;
    ReadOperand();
    open += brackets_ - outside;
    for (ReadIndexing(); open > 0 && At(')'); ReadIndexing(), --open) {
      ApplyOperators(floor, 1);
      Close(')');
      operands_.back().outer = Since(operators_.back().begin);
      operators_.pop_back();
    }
    const std::optional<Kind> kind = OperatorAhead();
    if (!kind) break;
    ApplyOperators(floor, OperatorOf(*kind).precedence);
    operators_.push_back({kind, OperatorOf(*kind).precedence, operands_.back().outer.begin});
    lexer_.Next();
  }
  if (open > 0) Unexpected("an operator or ')'");
  ApplyOperators(floor, 1);
  Mark(field, operands_.back().span);
  Expr expr = std::move(operands_.back().expr);
  operands_.pop_back();
  return expr;
}

/// Whether this parenthesis opens neither a cast nor an entity. One look tells that of most.
bool Reader::AtGroup() {
  if (lexer_.ByteAhead() == '(') return true;
  const Token start = token();
  lexer_.Next();
  const bool may_be_type = At(kName) && lexer_.ByteAhead() != '[';
  lexer_.Rewind(start);
  return !may_be_type || (!AtInlineEntity() && !AtCStyleCast());
}

/// Reads prefix operators and open parentheses, and then one operand.
void Reader::ReadOperand() {
  for (;;) {
    const std::uint32_t begin = here();
    if (!continues() && begin != statement_begin_) Unexpected("a value");
    if (At('(') && AtGroup()) {
      operators_.push_back({std::nullopt, 0, begin});
      Open('(');
    } else if (At('(') && !AtInlineEntity()) {
      const Type type = InParentheses([&] { return ReadType({}); });
      if (type.is_plain() && AtLiteral()) {
        Expr literal = ReadLiteral(type);
        operands_.push_back({Shared(std::move(literal)), Since(begin), Since(begin)});
        return;
      }
      operators_.push_back({Kind::kCast, kPrefixPrecedence, begin, type});
    } else if (At('!') || (At('-') && !AtLiteral())) {
      operators_.push_back({At('!') ? Kind::kNot : Kind::kMinus, kPrefixPrecedence, begin});
      lexer_.Next();
    } else {
      Expr primary = ReadPrimary();
      operands_.push_back({Shared(std::move(primary)), Since(begin), Since(begin)});
      return;
    }
  }
}

void Reader::ReadIndexing() {
  while (At('[') && continues()) {
    List<Expr> indices = ReadExprs('[', ']', "indices");
    Operand& base = operands_.back();
    Mark("pointer", base.span);
    base.expr = Make(IndirectLoad{std::move(base.expr), std::move(indices)});
    base.span = base.outer = Since(base.outer.begin);
  }
}

void Reader::ApplyOperators(std::size_t floor, int precedence) {
  for (; operators_.size() > floor && operators_.back().precedence >= precedence;
       operators_.pop_back()) {
    const PendingOp& op = operators_.back();
    Operand last = std::move(operands_.back());
    if (op.precedence < kPrefixPrecedence) operands_.pop_back();
    Operand& result = operands_.back();
    if (op.precedence < kPrefixPrecedence) {
      Mark("a", result.span);
      Mark("b", last.span);
      result.expr = Shared(MakeBinary(*op.kind, std::move(result.expr), std::move(last.expr)));
    } else {
      Mark("value", last.span);
      if (op.kind == Kind::kCast) result.expr = Make(Cast{op.type, std::move(last.expr)});
      if (op.kind == Kind::kMinus) result.expr = Make(Minus{std::move(last.expr)});
      if (op.kind == Kind::kNot) result.expr = Make(Not{std::move(last.expr)});
    }
    result.span = result.outer = {op.begin, last.outer.end};
  }
}

std::optional<Kind> Reader::OperatorAhead() const {
  if (!continues()) return std::nullopt;
  switch (token().kind) {
    case '+':
      return Kind::kAdd;
    case '-':
      return Kind::kSub;
    case '*':
      return Kind::kMul;
    case '/':
      return Kind::kDiv;
    case '%':
      return Kind::kMod;
    case '<':
      return Kind::kLT;
    case '>':
      return brackets_ == angle_depth_ ? std::nullopt : std::optional(Kind::kGT);
    case kLessEqual:
      return Kind::kLE;
    case kGreaterEqual:
      return Kind::kGE;
    case kEqual:
      return Kind::kEQ;
    case kNotEqual:
      return Kind::kNE;
    case kAndAnd:
      return Kind::kAnd;
    case kOrOr:
      return Kind::kOr;
    case kName:
      if (AtWord("and")) return Kind::kAnd;
      return AtWord("or") ? std::optional(Kind::kOr) : std::nullopt;
    default:
      return std::nullopt;
  }
}

Expr Reader::ReadPrimary() {
  if (At(kName)) return ReadNamed();
  if (At(kNumber) || At('-')) return ReadLiteral(std::nullopt);
  if (At(kString)) {
    Expr string = Make(StringImm{lexer_.Unquote()});
    lexer_.Next();
    return string;
  }
  if (!At('(')) Unexpected("a value");
  if (lexer_.Peek().kind == kName) {
    const Token start = token();
    lexer_.Next();
    const bool is_var = lexer_.Peek().kind == ':';
    lexer_.Rewind(start);
    if (is_var) return Downcast<Expr>(InParentheses([&] { return ReadEntity(); }));
  }
  Tensor tensor = ReadTensorUse();
  return Make(Load{std::move(tensor), ReadExprs('[', ']', "indices")});
}

Expr Reader::ReadNamed() {
  const Token name = token();
  Word& word = *name.word;
  lexer_.Next();
  if (At('[') && continues()) {
    if (word.indexes_var()) return Resolve(word);
    Mark("tensor", name.span);
    Tensor tensor = ResolveTensor(word, name.span);
    return Make(Load{std::move(tensor), ReadExprs('[', ']', "indices")});
  }
  const bool may_be_more = continues() && (At('(') || (token().attached() && (At('<') || At('*'))));
  if (may_be_more || (word.is_reserved && !name.quoted)) {
    const Token next = token();
    lexer_.Rewind(name);
    if (AtLiteral()) return ReadLiteral(std::nullopt);
    if (Expr form = ReadForm(); form.defined()) return form;
    lexer_.Rewind(next);
  }
  return Resolve(word);
}

bool Reader::AtLiteral() {
  const auto is_number = [](const Token& token) {
    if (token.kind != kName || !token.word->is_reserved) return token.kind == kNumber;
    return IsWord(token, "inf") || IsWord(token, "nan") || IsWord(token, "inff") ||
           IsWord(token, "nanf");
  };
  if (!At('-')) return is_number(token()) || AtWord("true") || AtWord("false");
  const Token minus = token();
  lexer_.Next();
  const bool literal =
      continues() && is_number(token()) && (At(kNumber) || lexer_.Peek().kind != '[');
  lexer_.Rewind(minus);
  return literal;
}

Expr Reader::ReadLiteral(std::optional<Type> type) {
  const std::uint32_t begin = here();
  if (!At(kNumber) && !AtLiteral()) Unexpected("a literal");
  const bool negative = Accept('-');
  const std::string_view spelling = lexer_.spelling();
  const bool is_number = At(kNumber);
  lexer_.Next();
  try {
    if (is_number) return ReadNumber(spelling, negative, type);
    if (spelling == "true" || spelling == "false")
      return Expr::UInt(type.value_or(kBool), spelling == "true" ? 1 : 0);
    const double value = spelling[0] == 'n' ? std::numeric_limits<double>::quiet_NaN()
                                            : std::numeric_limits<double>::infinity();
    return Expr::Float(type.value_or(kFloat32), negative ? -value : value);
  } catch (const BuildError& error) {
    Fail(Since(begin), error.what());
  }
}

std::int64_t Reader::ReadInteger(std::string_view field) {
  const std::uint32_t begin = here();
  const std::int64_t value = ReadLiteral(kInt64).As<IntImm>()->value;
  Mark(field, begin);
  return value;
}

Optional<Expr> Reader::ReadBound(std::string_view field) {
  const std::uint32_t begin = here();
  if (!AtWord("undefined") || lexer_.Peek().kind == '[') return ReadExpr(field);
  lexer_.Next();
  Mark(field, begin);
  return {};
}

List<Expr> Reader::ReadExprs(char open, char close, std::string_view field) {
  const std::size_t first = list_items_.size();
  Delimited(open, close, [&] {
    Expr item = ReadExpr(field);
    list_items_.push_back(std::move(item));
  });
  List<Expr> items(std::make_move_iterator(list_items_.data() + first), list_items_.size() - first);
  list_items_.resize(first);
  return items;
}

/// An earlier node with the same fields, if one is at hand. Dumps repeat most of their expressions.
/// A heavy one stays apart, since a diff reports what is in a shared heavy node only once.
Expr Reader::Shared(Expr expr) {
  const detail::Header* node = expr.header();
  if (recent_.empty() || node->Has(detail::Header::kInterned) || node->heavy()) return expr;
  Recent& recent = recent_[node->hash & (recent_.size() - 1)];
  // A node is kept only once its hash has come twice, so text that repeats little pays little.
  if (std::exchange(recent.hash, node->hash) != node->hash) return expr;
  Expr& earlier = recent.expr;
  if (earlier.defined() && earlier.header()->hash == node->hash && earlier.kind() == node->kind &&
      detail::Dispatch(node, [&]<class T>(const T& fields) {
        return detail::SameFields(fields, earlier.header()->Payload<T>());
      })) {
    return earlier;
  }
  earlier = expr;
  return expr;
}

}  // namespace cinn_ir::text
