// ScheduleBlock: its axes, its regions and its attributes.
#include <fmt/core.h>

#include "reader.h"

namespace cinn_ir::text {

Stmt Reader::ReadScheduleBlock(Ref<ScheduleBlock>* alone) {
  lexer_.Next();
  ScheduleBlock block;
  block.name = InParentheses(
      [&] { return At(')') ? Name() : ReadWord("the name of a block", "name").name; });
  const std::uint32_t open = here();
  Expect('{');
  const std::size_t outside = words_.depth();
  PoolVector<Axis> axes;
  PoolVector<Expr> values;
  for (;;) {
    const Token next = At(kName) ? lexer_.Peek() : Token();
    const bool at_axis = !next.starts_line && (next.kind == ',' || next.kind == ':' ||
                                               next.kind == '=' || next.kind == '@');
    if (!at_axis && !At('=')) break;
    ReadAxisLine(axes, alone != nullptr ? nullptr : &values, outside);
  }
  ReadAnnotations(block);
  PoolVector<Stmt> stmts;
  ReadUntilBrace(stmts, open);
  words_.PopTo(outside);
  block.axes = TakeList(axes);
  block.body = TakeBody(stmts);
  if (alone == nullptr) return Make(ScheduleBlockRealize{TakeList(values), Make(std::move(block))});
  *alone = Make(std::move(block));
  return {};
}

/// `i, j = axis.bind(x, y)`. A block that stands alone has no values.
void Reader::ReadAxisLine(PoolVector<Axis>& axes, PoolVector<Expr>* values, std::size_t outside) {
  const std::uint32_t begin = here();
  constexpr std::size_t kUsualAxes = 4;
  PoolVector<AxisText> line;
  line.reserve(kUsualAxes);
  while (!At('=') && (line.empty() || Accept(','))) line.push_back(ReadAxis());
  List<Expr> bound;
  if (values != nullptr) {
    Expect('=');
    if (!AcceptWord("axis.bind")) Unexpected("axis.bind (a new variable needs its type)");
    // No axis is in scope for a value.
    words_.PopTo(outside);
    bound = ReadExprs('(', ')', "values");
    if (bound.size() != line.size())
      Fail(Since(begin),
           fmt::format("this names {} axes, but binds {} values", line.size(), bound.size()));
    values->insert(values->end(), bound.begin(), bound.end());
    for (const Axis& axis : axes)
      words_.Define(words_.Get(axis.var->name), axis.var, Indexable::kNo);
  } else if (line.empty()) {
    Unexpected("an axis");
  }
  if (axes.empty()) axes.reserve(line.size());
  for (std::size_t i = 0; i < line.size(); ++i) {
    AxisText& axis = line[i];
    axes.push_back(
        {MakeVar(*axis.word, axis.type.value_or(bound.empty() ? kInt32 : bound[i].type())),
         axis.kind, std::move(axis.info)});
    words_.Define(*axis.word, axes.back().var, Indexable::kNo);
  }
}

void Reader::ReadAnnotations(ScheduleBlock& block) {
  while (At(kName) && token().word->is_reserved) {
    const Span head = token().span;
    const bool reads = AtWord("read_buffers");
    const bool writes = AtWord("write_buffers");
    if ((!reads && !writes && !AtWord("attrs")) || lexer_.Peek().kind != '(') return;
    lexer_.Next();
    if (!(reads ? block.reads.empty() : writes ? block.writes.empty() : block.attrs.empty()))
      Fail(head, "this block has such a line already");
    if (reads) {
      block.reads = ReadRegions("reads");
    } else if (writes) {
      block.writes = ReadRegions("writes");
    } else {
      block.attrs = ReadAttrs();
      Mark("attrs", head.begin);
    }
  }
}

List<BufferRange> Reader::ReadRegions(std::string_view field) {
  std::vector<BufferRange> regions;
  Delimited('(', ')', [&] {
    const std::uint32_t begin = here();
    // Regions are often stale, so naming a buffer in one does not make it a temporary.
    const bool declares = std::exchange(implied_.declares, false);
    Buffer buffer = ReadBufferUse();
    implied_.declares = declares;
    std::vector<Range> ranges;
    Delimited('[', ']', [&] {
      const std::uint32_t start = here();
      Range range;
      // Here `i(` starts bounds, not a call.
      range.index = At(kName) ? Resolve(ReadWord("an index", "index")) : ReadExpr("index");
      Open('(');
      range.begin = ReadBound("begin");
      Expect(':');
      range.end = ReadBound("end");
      Close(')');
      Mark("ranges", start);
      ranges.push_back(std::move(range));
    });
    Mark(field, begin);
    regions.push_back({std::move(buffer), std::move(ranges)});
  });
  return regions;
}

}  // namespace cinn_ir::text
