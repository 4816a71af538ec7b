// The top level of a text: functions, modules, and what wraps them.
#include <cinn_ir/detail/scoped_value.h>
#include <cinn_ir/stack.h>

#include <algorithm>

#include "reader.h"

namespace cinn_ir::text {

Items Reader::ReadItems() {
  Items items;
  try {
    ReadExterns();
    if (At(kEnd)) Fail(token().span, "there is no IR in this text");
    ReadImplied(false, [&] {
      items = {};
      ReadSequence(items);
    });
    statement_begin_ = here();
    if (!At(kEnd)) Unexpected("a function or a statement");
  } catch (const ParseError&) {
    throw;
  } catch (const Error& error) {
    Fail({token().previous_end - 1, token().previous_end}, error.what());
  }
  return items;
}

void Reader::ReadExterns() {
  while (AtWord("extern") && lexer_.Peek().kind == kName && Accept(kName)) {
    const Node entity = ReadEntity();
    words_.Define(words_.Get(NameOf(entity)), entity);
  }
  if (output_.notes != nullptr) output_.notes->clear();
  first_item_ = statement_begin_ = here();
}

void Reader::ReadNotes(Kind kind) {
  try {
    if (kind == Kind::kLoweredFunc) {
      ReadFunction();
    } else if (kind == Kind::kModule) {
      ReadModule();
    } else if (!AtWord("node")) {
      ReadExterns();
      ReadStmt();
    } else {
      ReadLoneNode();
    }
  } catch (const HeaderEnd&) {
    return;
  } catch (const Error&) {
    // Out of its scope a construct can read differently. The notes so far still hold.
    return;
  }
}

/// Runs `read`, and once more if it linked some `X__reduce_init` to the wrong buffer.
void Reader::ReadImplied(bool declares, FunctionRef<void()> read) {
  const Token start = token();
  if (At(kName)) start.word->is_pinned = true;
  const std::size_t depth = words_.depth();
  const std::size_t anchors = anchor_count();
  implied_ = {.declares = declares, .links_inits = true};
  read();
  if (implied_.misread) {
    lexer_.Rewind(start);
    words_.PopTo(depth);
    words_.EndFunction();
    if (output_.anchors != nullptr) output_.anchors->resize(anchors);
    implied_ = {.declares = declares,
                .links_inits = true,
                .accumulators = std::move(implied_.accumulators)};
    read();
  }
}

void Reader::ReadSequence(Items& items) {
  while (!At(kEnd) && !At('}')) {
    ReadItem(items);
    Accept(',');
  }
}

bool Reader::AtFunction() {
  if (!AtWord("function")) return false;
  const Token next = lexer_.Peek();
  return next.kind == kName && !next.starts_line;
}

bool Reader::AtModule() {
  if (!AtWord("Module")) return false;
  const Token next = lexer_.Peek();
  return next.kind == kName || next.kind == '{' || next.kind == '@';
}

bool Reader::AtWrapper() { return AtWord("Expr") && lexer_.Peek().kind == kNumber; }

void Reader::ReadItem(Items& items) {
  const Span head = token().span;
  if (AtWrapper()) {
    const detail::ScopedValue nesting(nesting_, Deeper(head));
    lexer_.SkipTo(lexer_.Peek().span.end);
    const std::uint32_t open = here();
    Expect('{');
    const std::size_t outside = words_.depth();
    PoolVector<Stmt> stmts = std::exchange(items.stmts, {});
    WithStack([&] { ReadSequence(items); });
    ExpectClosingBrace(open);
    words_.PopTo(outside);
    if (!items.stmts.empty() || (items.functions.empty() && items.modules.empty()))
      stmts.push_back(TakeBody(items.stmts));
    items.stmts = std::move(stmts);
  } else if (AtFunction()) {
    items.functions.push_back(ReadFunction());
  } else if (AtModule()) {
    items.modules.push_back(ReadModule());
  } else if (here() == first_item_ && AtWord("node") && lexer_.Peek().kind == kName) {
    items.other = Anchored(ReadLoneNode(), head.begin);
    if (!At(kEnd)) Unexpected("the end of the text");
  } else {
    const std::size_t first_anchor = anchor_count();
    AppendStmt(items.stmts);
    Trade(items.stmts.back(), first_anchor, anchor_count());
  }
  if (!items.stmts.empty() && !(items.functions.empty() && items.modules.empty())) {
    Fail(head, "a text holds either functions or bare statements, not both");
  }
}

/// A node that is neither a value nor a statement, outside of its usual parent.
Node Reader::ReadLoneNode() {
  lexer_.Next();
  if (AcceptWord("attr")) return InParentheses([&] { return ReadAttr(false); });
  if (!AtWord("ScheduleBlock")) return ReadEntity();
  Ref<ScheduleBlock> block;
  ReadScheduleBlock(&block);
  return block;
}

LoweredFunc Reader::ReadFunction() {
  const std::uint32_t begin = here();
  lexer_.Next();
  const std::size_t outside = words_.depth();
  const detail::ScopedValue outer(implied_, {});
  words_.EndFunction();
  FuncNode head;
  head.name = ReadWord("the name of a function", "name").name;
  head.args = ReadArguments();
  ReadProperties([&](std::string_view name) -> std::string_view {
    if (name == "device_api") {
      head.device_api = ReadEnumArgument<DeviceApi>();
    } else if (name == "attrs") {
      head.attrs = ReadAttrs();
    } else {
      return {};
    }
    return name;
  });
  if (output_.notes != nullptr) throw HeaderEnd{};
  FuncNode func;
  const auto read_body = [&] {
    func = head;
    ReadFunctionBody(func);
  };
  if (IsDump(head.args)) {
    ReadImplied(true, read_body);
  } else {
    read_body();
  }
  words_.PopTo(outside);
  words_.EndFunction();
  return Anchored(Make(std::move(func)), begin);
}

std::vector<Def<Buffer>> Reader::ReadBuffers() {
  std::vector<Def<Buffer>> buffers;
  while (AtWord("buffer") && lexer_.Peek().kind == kName) {
    const std::uint32_t begin = here();
    buffers.push_back(Anchored(ReadDeclaration().As<DeclareBuffer>()->buffer, begin));
    if (!token().starts_line && !At('}')) Unexpected("the end of the line");
  }
  return buffers;
}

void Reader::ReadFunctionBody(FuncNode& func) {
  const std::uint32_t open = here();
  const auto read_section = [&](std::string_view name) {
    PoolVector<Stmt> stmts;
    if (AtSection(name)) {
      lexer_.Next();
      const std::uint32_t brace = here();
      lexer_.Next();
      ReadUntilBrace(stmts, brace);
    }
    return TakeList(stmts);
  };
  std::vector<Def<Buffer>> buffers;
  PoolVector<Stmt> stmts;
  if (Accept('{')) {
    buffers = ReadBuffers();
    func.setup = read_section("setup");
    const std::size_t outside = words_.depth();
    ReadStatements(stmts, true);
    words_.PopTo(outside);
    func.cleanup = read_section("cleanup");
    ExpectClosingBrace(open);
  } else {
    stmts.push_back(ReadStmt());
  }
  buffers.insert(buffers.end(), implied_.written.begin(), implied_.written.end());
  std::copy_if(implied_.buffers.begin(), implied_.buffers.end(), std::back_inserter(buffers),
               [&](const Buffer& buffer) { return implied_.unwritten.contains(buffer.header()); });
  func.temp_buffers = std::move(buffers);
  stmts.insert(stmts.begin(), implied_.views.begin(), implied_.views.end());
  func.body = TakeBody(stmts);
}

bool Reader::AtSection(std::string_view name) { return AtWord(name) && lexer_.Peek().kind == '{'; }

List<Argument> Reader::ReadArguments() {
  const Token start = token();
  const std::size_t outside = words_.depth();
  const std::size_t notes = output_.notes != nullptr ? output_.notes->size() : 0;
  std::vector<Argument> args;
  // A shape may use a later parameter, whose type the first reading does not yet know.
  for (int reading = 0; reading < 2; ++reading) {
    const std::vector<Argument> earlier = std::exchange(args, {});
    lexer_.Rewind(start);
    words_.PopTo(outside);
    if (output_.notes != nullptr) output_.notes->resize(notes);
    for (const Argument& arg : earlier) {
      if (arg.value.Is<VarNode>()) words_.Define(words_.Get(NameOf(arg.value)), arg.value);
    }
    Delimited('(', ')', [&] { args.push_back(ReadArgument()); });
    if (std::none_of(args.begin(), args.end(),
                     [](const Argument& arg) { return arg.value.Is<VarNode>(); }))
      break;
  }
  return args;
}

Argument Reader::ReadArgument() {
  const std::uint32_t begin = here();
  Argument arg;
  if (At(kName) && lexer_.Peek().kind == kName) {
    const std::optional<Direction> direction = EnumFromName<Direction>(lexer_.spelling());
    if (!direction)
      Fail(token().span,
           "expected in, out or inout; a parameter is written `in A: float32[8]` or `n: int32`");
    arg.direction = *direction;
    ReadWord("a direction", "direction");
  }
  const bool bare = !token().quoted;
  Word* word = &ReadWord("a parameter", "name");
  const Token after = token();
  const Type type = Accept(':') ? ReadType() : kUnknownType;
  const bool is_dumped_buffer =
      after.kind != ':' && bare && word->text.size() > 1 && word->text[0] == '_';
  if (is_dumped_buffer) word = &words_.Get(word->text.substr(1));
  if (is_dumped_buffer || At('[')) {
    lexer_.Rewind(after);
    arg.value = Node(ReadBufferDeclaration(*word));
  } else {
    arg.value = Node(MakeVar(*word, type));
    arg.info = ReadVarInfo();
  }
  words_.Define(*word, arg.value);
  Mark("args", begin);
  return arg;
}

Module Reader::ReadModule() {
  const Span head = token().span;
  const detail::ScopedValue nesting(module_nesting_, module_nesting_ + 1);
  if (module_nesting_ > kMaxNesting)
    Fail(head, "modules are nested deeper than the limit of 10,000");
  lexer_.Next();
  ModuleNode module;
  if (At(kName)) module.name = ReadWord("a name", "name").name;
  ReadProperties([&](std::string_view name) -> std::string_view {
    if (name != "target") return {};
    module.target = ReadNameArgument();
    return name;
  });
  if (output_.notes != nullptr) throw HeaderEnd{};
  const std::uint32_t open = here();
  Expect('{');
  const std::size_t outside = words_.depth();
  module.buffers = ReadBuffers();
  Items items;
  while (!At('}') && !At(kEnd)) {
    if (!AtFunction() && !AtModule()) Unexpected("a function");
    WithStack([&] { ReadItem(items); });
  }
  ExpectClosingBrace(open);
  words_.PopTo(outside);
  module.functions = std::move(items.functions);
  module.submodules = std::move(items.modules);
  return Anchored(Make(std::move(module)), head.begin);
}

}  // namespace cinn_ir::text
