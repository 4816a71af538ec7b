#include <cinn_ir/detail/scoped_value.h>
#include <cinn_ir/stack.h>
#include <fmt/core.h>

#include <algorithm>

#include "reader.h"

namespace cinn_ir::text {

Stmt Reader::ReadStmt() {
  const std::uint32_t begin = statement_begin_ = here();
  if (output_.notes == nullptr) words_.Sweep(token().word);
  ForgetReadText();
  if (At('{') || (At(kName) && token().word->is_reserved && !token().quoted)) {
    Stmt compound = WithStack([&] { return ReadCompound(); });
    if (compound.defined()) return Anchored(std::move(compound), begin);
  }
  Stmt stmt = ReadSimple();
  if (!token().starts_line && !At('}') && !AtWord("else") && (nesting_ > 0 || !At(',')))
    Unexpected("the end of the line");
  return Anchored(std::move(stmt), begin);
}

const Stmt& Reader::AppendStmt(PoolVector<Stmt>& stmts) {
  if (stmts.size() >= kMaxBlockSize)
    Fail(token().span, fmt::format("a block holds at most {} statements", kMaxBlockSize));
  return stmts.emplace_back(ReadStmt());
}

/// Returns nothing if the statement is not one with a body.
Stmt Reader::ReadCompound() {
  const Span head = token().span;
  const bool is_block = At('{');
  const bool is_loop = !is_block && AtLoop();
  const bool is_headed = !is_block && !is_loop &&
                         (AtWord("ScheduleBlock") || AtWord("Schedule") || AtWord("if")) &&
                         lexer_.Peek().kind == '(';
  if (!is_block && !is_loop && !is_headed) return {};
  const detail::ScopedValue nesting(nesting_, Deeper(head));
  if (is_block) return ReadBody();
  if (is_loop) return ReadLoop();
  return AtWord("if") ? ReadIf() : ReadScheduleBlock();
}

int Reader::Deeper(Span head) const {
  if (nesting_ == kMaxNesting) Fail(head, "statements are nested deeper than the limit of 10,000");
  return nesting_ + 1;
}

Stmt Reader::ReadSimple() {
  if (!At(kName)) return ReadAssignmentOrValue();
  const Token name = token();
  Word& word = *name.word;
  lexer_.Next();
  if (At('[') && continues() && !word.indexes_var()) {
    Mark("tensor", name.span);
    Tensor tensor = ResolveTensor(word, name.span);
    List<Expr> indices = ReadExprs('[', ']', "indices");
    if (AcceptHere('=')) {
      Expr value = ReadExpr("value");
      NoteStore(word, tensor, value);
      return Make(Store{std::move(tensor), std::move(indices), std::move(value)});
    }
    if (output_.notes != nullptr) output_.notes->clear();
  }
  lexer_.Rewind(name);
  const Token next = lexer_.Peek();
  if (!next.starts_line) {
    if ((AtWord("buffer") || AtWord("tensor")) && next.kind == kName) return ReadDeclaration();
    if (AtWord("alloc") && next.kind == '(') return ReadAlloc();
    if (next.kind == '(' && AcceptWord("free"))
      return Make(Free{InParentheses([&] { return ReadBufferUse(); })});
  }
  if (AtWord("else")) Fail(name.span, "this 'else' has no 'if'");
  if (AtFunction()) Fail(name.span, "a function cannot start here; is the text before it cut off?");
  return AtLet() ? ReadLet() : ReadAssignmentOrValue();
}

Stmt Reader::ReadAssignmentOrValue() {
  const std::uint32_t begin = here();
  if (!At(kName) && !At(kNumber) && !At(kString) && !At('(') && !At('-') && !At('!'))
    Unexpected("a statement");
  const bool parenthesized = At('(');
  Expr expr = ReadExpr({});
  const Span target = Since(begin);
  if (AcceptHere('=')) {
    if (const auto* load = expr.As<Load>())
      return Make(Store{load->tensor, load->indices, ReadExpr("value")});
    const auto* load = expr.As<IndirectLoad>();
    if (load == nullptr)
      Fail(target,
           "only an element such as A[i] can be assigned to; a new variable needs its type");
    return Make(IndirectStore{load->pointer, load->indices, ReadExpr("value")});
  }
  // Any other bare value is more likely the remains of a statement than one itself.
  const bool stands_alone =
      parenthesized || expr.Is<Call>() || expr.Is<IntrinsicOp>() || expr.Is<PrimitiveNode>() ||
      (IsLeaf(expr.kind()) && !expr.Is<VarNode>()) || (begin == first_item_ && At(kEnd));
  if (!stands_alone)
    Unexpected(expr.Is<Load>() || expr.Is<IndirectLoad>() ? "'='" : "the rest of a statement");
  return Make(Evaluate{std::move(expr)});
}

void Reader::ExpectClosingBrace(std::uint32_t open) {
  if (At(kEnd)) Unexpected(fmt::format("'}}' to close the '{{' on line {}", source_.LineOf(open)));
  Expect('}');
}

/// Appends statements up to the closing brace, and returns their weight.
std::uint64_t Reader::ReadStatements(PoolVector<Stmt>& stmts, bool is_function_body) {
  // A light statement is traded as a whole by the innermost list that is heavy or outermost.
  const std::size_t first_pending = pending_.size();
  std::uint64_t weight = is_function_body ? detail::kHeavy : 0;
  while (!At('}') && !At(kEnd) && !(is_function_body && AtSection("cleanup"))) {
    const std::size_t first = stmts.size();
    const std::size_t first_anchor = anchor_count();
    const std::uint64_t added = At('{') ? ReadBraced(stmts) : AppendStmt(stmts).header()->weight;
    weight += added;
    if (output_.exchange == nullptr) continue;
    for (std::size_t i = first; added < detail::kHeavy && i < stmts.size(); ++i)
      pending_.push_back({i, first_anchor, anchor_count()});
    for (; weight >= detail::kHeavy && pending_.size() > first_pending; pending_.pop_back()) {
      Trade(stmts[pending_.back().index], pending_.back().first_anchor,
            pending_.back().last_anchor);
    }
  }
  pending_.resize(first_pending);
  return weight;
}

/// Braces in a list. Those that declare nothing make no Block, which each level would copy again.
std::uint64_t Reader::ReadBraced(PoolVector<Stmt>& stmts) {
  const std::uint32_t open = here();
  const detail::ScopedValue nesting(nesting_, Deeper(token().span));
  const std::size_t first = stmts.size();
  const std::size_t outside = words_.depth();
  lexer_.Next();
  const std::uint64_t weight = WithStack([&] { return ReadStatements(stmts, false); });
  ExpectClosingBrace(open);
  if (words_.depth() > outside || (stmts.size() > first + 1 && stmts.back().Is<Block>())) {
    Stmt block = Make(Block{{std::make_move_iterator(stmts.data() + first), stmts.size() - first}});
    stmts.resize(first);
    stmts.push_back(Anchored(std::move(block), open));
  }
  words_.PopTo(outside);
  Accept(',');
  return weight;
}

void Reader::ReadUntilBrace(PoolVector<Stmt>& stmts, std::uint32_t open) {
  if (output_.notes != nullptr) throw HeaderEnd{};
  ReadStatements(stmts, false);
  ExpectClosingBrace(open);
}

Body Reader::ReadBody() {
  if (output_.notes != nullptr) throw HeaderEnd{};
  const std::uint32_t begin = here();
  const std::size_t outside = words_.depth();
  PoolVector<Stmt> stmts;
  if (Accept('{')) {
    ReadUntilBrace(stmts, begin);
  } else {
    stmts.push_back(ReadStmt());
  }
  words_.PopTo(outside);
  return TakeBody(stmts);
}

Stmt Reader::ReadLet() {
  const Type type = ReadType();
  Word& word = ReadWord("a name", "name");
  Let let{.var = MakeVar(word, type), .info = ReadVarInfo()};
  if (AcceptHere('=')) {
    const detail::ScopedValue declared(declared_, type);
    let.value = ReadExpr("value");
  }
  words_.Define(word, let.var);
  return Make(std::move(let));
}

Stmt Reader::ReadDeclaration() {
  const Node entity = ReadEntity();
  words_.Define(words_.Get(NameOf(entity)), entity);
  if (entity.Is<BufferNode>()) return Make(DeclareBuffer{Downcast<Buffer>(entity)});
  return Make(DeclareTensor{Downcast<Tensor>(entity)});
}

Stmt Reader::ReadIf() {
  lexer_.Next();
  IfThenElse node{InParentheses([&] { return ReadExpr("condition"); }), ReadBody()};
  if (AtWord("else") && lexer_.Peek().kind != '[' && Accept(kName)) node.else_case = ReadBody();
  return Make(std::move(node));
}

Stmt Reader::ReadAlloc() {
  const Span head = token().span;
  lexer_.Next();
  Open('(');
  Alloc alloc{ReadBufferUse()};
  std::vector<Expr> extents;
  // CINN writes the comma even when no extent follows.
  while (Accept(',') && !At(')')) extents.push_back(ReadExpr("extents"));
  Close(')');
  alloc.extents = std::move(extents);
  ReadProperties([&](std::string_view name) -> std::string_view {
    if (name == "if") {
      alloc.condition = InParentheses([&] { return ReadExpr("condition"); });
    } else if (name == "body") {
      const detail::ScopedValue nesting(nesting_, Deeper(head));
      alloc.body = WithStack([&] { return ReadBody(); });
    } else {
      return {};
    }
    return kNoField;
  });
  return Make(std::move(alloc));
}

bool Reader::AtLoop() {
  const auto at_keyword = [&] {
    return (AtWord("for") || AtWord("poly_for")) && lexer_.Peek().kind == '(';
  };
  if (!EnumFromName<ForKind>(token().word->text)) return at_keyword();
  const Token start = token();
  lexer_.Next();
  if (Accept('[')) {
    for (int i = 0; i < 2 && !At(']'); ++i) lexer_.Next();
    Accept(']');
  }
  const bool is_loop = continues() && (AtWord("for") || AtWord("poly_for"));
  lexer_.Rewind(start);
  return is_loop;
}

void Reader::ReadLoopKind(For& loop) {
  const std::optional<ForKind> kind = EnumFromName<ForKind>(token().word->text);
  Mark("kind", token().span);
  if (!kind) return;
  loop.kind = *kind;
  lexer_.Next();
  if (loop.kind == ForKind::kVectorized) {
    Open('[');
    const std::uint32_t factor = here();
    loop.vector_factor = static_cast<std::int32_t>(ReadLiteral(kInt32).As<IntImm>()->value);
    Mark("vector_factor", factor);
    Close(']');
  } else if (loop.kind == ForKind::kBound) {
    Open('[');
    const Word& axis = ReadWord("a thread axis", "thread_axis");
    if (axis.text != "invalid" || !AcceptWord("info")) loop.thread_axis = axis.name;
    Close(']');
  }
}

Stmt Reader::ReadLoop() {
  For loop;
  ReadLoopKind(loop);
  const bool is_poly = AcceptWord("poly_for");
  if (!is_poly && !AcceptWord("for")) Unexpected("'for'");
  Open('(');
  const std::uint32_t name = here();
  Word& word = ReadWord("a loop variable");
  const bool is_typed = Accept(':');
  const Type type = is_typed ? ReadType() : kUnknownType;
  Mark("var", name);
  Expect(',');
  loop.begin = ReadExpr(is_poly ? "init" : "begin");
  Expect(',');
  if (!is_poly) loop.end = ReadExpr("end");
  loop.var = MakeVar(word, is_typed ? type : ImpliedType(loop.begin, loop.end));
  const std::size_t outside = words_.depth();
  words_.Define(word, loop.var, Indexable::kNo);
  Stmt stmt;
  if (is_poly) {
    Expr condition = ReadExpr("condition");
    Expect(',');
    Expr step = ReadExpr("step");
    Close(')');
    stmt = Make(PolyFor{loop.var, loop.begin, std::move(condition), std::move(step), ReadBody(),
                        loop.kind, loop.vector_factor, loop.thread_axis});
  } else {
    Close(')');
    loop.attrs = ReadAttrsProperty();
    loop.body = ReadBody();
    stmt = Make(std::move(loop));
  }
  words_.PopTo(outside);
  return stmt;
}

}  // namespace cinn_ir::text
