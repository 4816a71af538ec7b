// Definitions and uses of variables, tensors and buffers, and what dumps leave implied.
#include <cinn_ir/stack.h>
#include <cinn_ir/visitor.h>

#include "reader.h"

namespace cinn_ir::text {
namespace {

constexpr std::string_view kCacheSuffix = "_temp_buffer";

/// `X` for `X_<scope>_temp_buffer`; else empty.
std::string_view CachedName(std::string_view name) {
  if (!name.ends_with(kCacheSuffix)) return {};
  name.remove_suffix(kCacheSuffix.size());
  const std::size_t scope = name.rfind('_');
  return scope == std::string_view::npos ? std::string_view() : name.substr(0, scope);
}

bool Reads(const Expr& expr, const Node& tensor) {
  bool found = false;
  ForEachNode(expr, [&](const Node& node) { found = found || node.SameAs(tensor); });
  return found;
}

}  // namespace

Var Reader::MakeVar(Word& word, Type type) {
  if (!word.last_var.defined() || word.last_var.type() != type)
    word.last_var = Var(word.name, type);
  return word.last_var;
}

Expr Reader::Resolve(Word& word) {
  if (word.var.entity.defined()) return Expr(Node(word.var.entity).Detach());
  if (word.tensor.order > 0) return Make(TensorOperand{Downcast<Tensor>(word.tensor.entity)});
  const Node& buffer = words_.BufferWord(word).buffer.entity;
  if (buffer.defined()) return Make(BufferOperand{Downcast<Buffer>(buffer)});
  return MakeVar(word, kUnknownType);
}

Tensor Reader::ResolveTensor(Word& word, Span use) {
  if (word.tensor.entity.defined()) return Tensor(Node(word.tensor.entity).Detach());
  if (!implied_.links_inits || !word.text.ends_with(kInitSuffix) || word.text == kInitSuffix) {
    Tensor tensor(ResolveBuffer(word, use));
    words_.DefineForFunction(word, tensor, !implied_.declares);
    return tensor;
  }
  Word& reduced = words_.Get(word.text.substr(0, word.text.size() - kInitSuffix.size()));
  reduced.is_pinned = true;
  Word* const accumulator = implied_.accumulators.try_emplace(&reduced).first->second;
  const Buffer buffer =
      WithStack([&] {
        return ResolveTensor(accumulator != nullptr ? *accumulator : reduced, use);
      })->buffer;
  Tensor view = Make(TensorNode{word.name, kUnknownType, std::nullopt, buffer});
  words_.DefineForFunction(word, view, !implied_.declares);
  if (implied_.declares) {
    implied_.views.push_back(Make(DeclareTensor{view}));
    if (output_.anchors != nullptr)
      output_.anchors->push_back({implied_.views.back().header(), use});
  }
  return view;
}

Buffer Reader::ResolveBuffer(Word& word, Span use) {
  if (word.buffer.entity.defined()) return Downcast<Buffer>(word.buffer.entity);
  Buffer buffer = UndeclaredBuffer(word.name);
  if (implied_.declares) {
    words_.DefineForFunction(word, buffer, false);
    implied_.buffers.push_back(buffer);
    implied_.unwritten.insert(buffer.header());
    if (output_.anchors != nullptr) output_.anchors->push_back({buffer.header(), use});
  }
  return buffer;
}

void Reader::NoteStore(Word& word, const Tensor& tensor, const Expr& value) {
  if (!implied_.unwritten.empty() && implied_.unwritten.erase(tensor->buffer.header()) > 0)
    implied_.written.push_back(tensor->buffer);
  if (!implied_.accumulators.empty()) NoteAccumulator(word, value);
}

/// `X__reduce_init` is taken to view X until the reduction turns out to run in a cache of X.
void Reader::NoteAccumulator(Word& word, const Expr& value) {
  for (std::string_view name = word.text; !name.empty(); name = CachedName(name)) {
    const auto pending = implied_.accumulators.find(&words_.Get(name));
    if (pending == implied_.accumulators.end()) continue;
    if (pending->second == nullptr && Reads(value, word.tensor.entity)) {
      pending->second = &word;
      word.is_pinned = true;
      implied_.misread |= pending->first != &word;
    }
    return;
  }
}

bool Reader::AtInlineEntity() {
  const Token start = token();
  lexer_.Next();
  bool is_entity = false;
  if (At(kName)) {
    const bool is_storage = token().word->is_reserved && (AtWord("buffer") || AtWord("tensor"));
    lexer_.Next();
    is_entity = At(':') || (is_storage && At(kName) && !AtWord("and") && !AtWord("or"));
  }
  lexer_.Rewind(start);
  return is_entity;
}

/// `n: int32`, `buffer T...` or `tensor U...`. It defines nothing.
Node Reader::ReadEntity() {
  const bool is_var = lexer_.Peek().kind != kName;
  if (!is_var && AcceptWord("buffer")) return ReadBufferDeclaration(ReadWord("a name", "name"));
  if (!is_var && AcceptWord("tensor")) return ReadTensorDeclaration(ReadWord("a name", "name"));
  Word& word = ReadWord("a name", "name");
  Expect(':');
  return MakeVar(word, ReadType());
}

Tensor Reader::ReadTensorUse() {
  const Span name = token().span;
  if (!At('(')) return ResolveTensor(ReadWord("a tensor", "tensor"), name);
  const Node entity = InParentheses([&] { return ReadEntity(); });
  Mark("tensor", name.begin);
  return entity.Is<BufferNode>() ? Tensor(Downcast<Buffer>(entity)) : Downcast<Tensor>(entity);
}

Buffer Reader::ReadBufferUse() {
  const Span name = token().span;
  if (At('(')) {
    const Node entity = WithStack([&] { return InParentheses([&] { return ReadEntity(); }); });
    Mark("buffer", name.begin);
    return Downcast<Buffer>(entity);
  }
  Word& word = words_.BufferWord(ReadWord("a buffer", "buffer"));
  if (!word.buffer.entity.defined() && word.tensor.entity.defined())
    return word.tensor.entity.As<TensorNode>()->buffer;
  return ResolveBuffer(word, name);
}

Shape Reader::ReadShape() {
  if (!At('[') || !continues()) return std::nullopt;
  if (lexer_.Peek().kind != '?') return ReadExprs('[', ']', "shape");
  Delimited('[', ']', [&] { Expect('?'); });
  return std::nullopt;
}

Buffer Reader::ReadBufferDeclaration(Word& word) {
  BufferNode buffer{word.name};
  if (AcceptHere(':')) {
    buffer.type = ReadType();
    buffer.shape = ReadShape();
  }
  const auto integer = [&] { return InParentheses([&] { return ReadInteger({}); }); };
  ReadProperties([&](std::string_view name) -> std::string_view {
    if (name == "global" || name == "shared" || name == "local" || name == "scope") {
      buffer.scope = name == "scope" ? ReadNameArgument() : Name(name);
      return "scope";
    }
    if (name == "strides") {
      buffer.strides = ReadExprs('(', ')', name);
      return kNoField;
    }
    if (name == "offset") {
      buffer.offset = InParentheses([&] { return ReadExpr({}); });
    } else if (name == "offset_factor") {
      buffer.offset_factor = integer();
    } else if (name == "alignment") {
      buffer.alignment = integer();
    } else if (name == "memory_type") {
      buffer.memory_type = ReadEnumArgument<MemoryType>();
    } else if (name == "target") {
      buffer.target = ReadNameArgument();
    } else {
      return {};
    }
    return name;
  });
  return Make(std::move(buffer));
}

Tensor Reader::ReadTensorDeclaration(Word& word) {
  TensorNode tensor{word.name, kUnknownType, std::nullopt, {}};
  if (AcceptHere(':')) {
    tensor.type = ReadType();
    tensor.shape = ReadShape();
  }
  if (!continues() || !AcceptWord("on")) Unexpected("'on' and the buffer that this tensor views");
  tensor.buffer = ReadBufferUse();
  return Make(std::move(tensor));
}

VarInfo Reader::ReadVarInfo(VarInfo info) {
  ReadProperties([&](std::string_view name) -> std::string_view {
    if (name == "range") {
      ReadRange(info);
      return kNoField;
    }
    if (name != "tag") return {};
    info.tag = ReadNameArgument();
    return name;
  });
  return info;
}

void Reader::ReadRange(VarInfo& info) {
  Open('(');
  info.begin = ReadBound("begin");
  Expect(',');
  info.end = ReadBound("end");
  Close(')');
}

Reader::AxisText Reader::ReadAxis() {
  const std::uint32_t begin = here();
  AxisText axis{&ReadWord("an axis", "var"), std::nullopt};
  if (AcceptHere(':')) {
    if (!AtWord("spatial") && !AtWord("reduce")) axis.type = ReadType();
    if (continues() && (AtWord("spatial") || AtWord("reduce"))) {
      axis.kind =
          ReadWord("a kind", "kind").text == "spatial" ? AxisKind::kSpatial : AxisKind::kReduce;
      if (At('(') && continues()) ReadRange(axis.info);
    }
  }
  axis.info = ReadVarInfo(std::move(axis.info));
  Mark("axes", begin);
  return axis;
}

}  // namespace cinn_ir::text
