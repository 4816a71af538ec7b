// Statements, functions and modules.
#include <cinn_ir/detail/dispatch.h>
#include <cinn_ir/detail/scoped_value.h>
#include <cinn_ir/enum_names.h>
#include <cinn_ir/source_text.h>
#include <cinn_ir/stack.h>

#include <algorithm>

#include "writer.h"

namespace cinn_ir::text {
namespace {

int Deeper(int nesting) {
  if (nesting == kMaxNesting)
    throw LimitError("this program is nested deeper than the text form's limit of 10,000");
  return nesting + 1;
}

bool HasBody(const Stmt& stmt) {
  if (const auto* alloc = stmt.As<Alloc>()) return !alloc->body->stmts.empty();
  return stmt.Is<Block>() || stmt.Is<For>() || stmt.Is<PolyFor>() || stmt.Is<IfThenElse>() ||
         stmt.Is<ScheduleBlockRealize>();
}

bool IsBare(const Axis& axis) {
  return axis.kind == AxisKind::kUnstated && !axis.info.begin.defined() &&
         !axis.info.end.defined() && axis.info.tag.empty();
}

}  // namespace

void Writer::Any(const Node& node) {
  detail::Dispatch(node.header(), [&]<class T>(const T& fields) {
    if constexpr (std::is_same_v<T, BinaryOp>) {
      Infix(node.kind(), fields, 0);
    } else {
      Write(fields);
    }
  });
}

void Writer::Statement(const Stmt& stmt) {
  if (!HasBody(stmt)) return Any(stmt);
  const detail::ScopedValue nesting(nesting_, Deeper(nesting_));
  WithStack([&] { Any(stmt); });
}

void Writer::Statements(const List<Stmt>& stmts) {
  for (const Stmt& stmt : stmts) {
    NewLine();
    Statement(stmt);
  }
}

void Writer::Braces(FunctionRef<void()> inside) {
  if (brief()) return Put("{ ... }");
  Put('{');
  ++indent_;
  inside();
  --indent_;
  NewLine();
  Put('}');
}

void Writer::Braces(const List<Stmt>& stmts) {
  const std::size_t outside = words_.depth();
  Braces([&] { Statements(stmts); });
  words_.PopTo(outside);
}

void Writer::Write(const Block& node) { Braces(node.stmts); }

void Writer::Write(const Store& node) {
  UseTensor(node.tensor);
  Values('[', node.indices, ']');
  Put(" = ");
  Value(node.value);
}

void Writer::Write(const IndirectStore& node) {
  Pointer(node.pointer);
  Values('[', node.indices, ']');
  Put(" = ");
  Value(node.value);
}

void Writer::Write(const Let& node) {
  PutType(node.var.type());
  Put(' ');
  PutName(node.var->name, Place::kAnywhere);
  Info(node.info);
  if (node.value.defined()) {
    Put(" = ");
    Value(node.value);
  }
  Define(node.var);
}

void Writer::Write(const DeclareBuffer& node) {
  Entity(node.buffer);
  Define(node.buffer);
}

void Writer::Write(const DeclareTensor& node) {
  Entity(node.tensor);
  Define(node.tensor);
}

void Writer::Write(const Evaluate& node) {
  const Expr& value = node.value;
  if (value.Is<Call>() || value.Is<IntrinsicOp>() || (IsLeaf(value.kind()) && !value.Is<VarNode>()))
    return Value(value);
  Form("", {&value});
}

void Writer::Write(const IfThenElse& node) {
  Form("if ", {&node.condition});
  Put(' ');
  Braces(node.then_case->stmts);
  const List<Stmt>& otherwise = node.else_case->stmts;
  if (otherwise.empty()) return;
  Put(" else ");
  if (otherwise.size() == 1 && otherwise.front().Is<IfThenElse>() && !brief())
    return Statement(otherwise.front());
  Braces(otherwise);
}

void Writer::Write(const Alloc& node) {
  Put("alloc(");
  UseBuffer(node.buffer);
  if (!node.extents.empty()) Put(", ");
  Join(node.extents, [&](const Expr& extent) { Value(extent); });
  Put(')');
  if (node.condition.defined()) Form(" @if", {&node.condition});
  if (node.body->stmts.empty()) return;
  Put(" @body ");
  Braces(node.body->stmts);
}

void Writer::Write(const Free& node) {
  Put("free(");
  UseBuffer(node.buffer);
  Put(')');
}

template <class Loop>
void Writer::LoopHead(const Loop& loop, std::string_view keyword, Type implied) {
  Put(EnumName(loop.kind));
  if (loop.kind == ForKind::kVectorized) Put('[' + std::to_string(loop.vector_factor) + ']');
  if (loop.kind == ForKind::kBound) {
    Put('[');
    if (loop.thread_axis.empty()) Put("invalid info");
    if (!loop.thread_axis.empty()) PutName(loop.thread_axis, Place::kAfterKeyword);
    Put(']');
  }
  Put(keyword);
  if (loop.var.type() == implied) {
    PutName(loop.var->name, Place::kAnywhere);
  } else {
    Entity(loop.var);
  }
  Put(", ");
}

void Writer::Write(const For& node) {
  LoopHead(node, " for (", ImpliedType(node.begin, node.end));
  Value(node.begin);
  Put(", ");
  Value(node.end);
  Put(')');
  const std::size_t outside = words_.depth();
  Define(node.var, Indexable::kNo);
  AttrsProperty(node.attrs);
  Put(' ');
  Braces(node.body->stmts);
  words_.PopTo(outside);
}

void Writer::Write(const PolyFor& node) {
  LoopHead(node, " poly_for (", ImpliedType(node.init, {}));
  Value(node.init);
  const std::size_t outside = words_.depth();
  Define(node.var, Indexable::kNo);
  Put(", ");
  Value(node.condition);
  Put(", ");
  Value(node.step);
  Put(") ");
  Braces(node.body->stmts);
  words_.PopTo(outside);
}

/// Axes share a line if none says more than its name. No axis is in scope for a value.
void Writer::Axes(const List<Axis>& axes, const List<Expr>* values) {
  const std::size_t outside = words_.depth();
  const bool one_line = values != nullptr && std::all_of(axes.begin(), axes.end(), IsBare);
  for (std::size_t begin = 0, end = 0; begin < axes.size(); begin = end) {
    end = one_line ? axes.size() : begin + 1;
    NewLine();
    for (std::size_t i = begin; i < end; ++i) {
      if (i > begin) Put(", ");
      AxisHead(axes[i], values != nullptr ? std::optional((*values)[i].type()) : std::nullopt);
    }
    words_.PopTo(outside);
    if (values != nullptr) {
      Put(" = axis.bind");
      Values('(', {values->begin() + begin, end - begin}, ')');
    }
    for (std::size_t i = 0; i < end; ++i) Define(axes[i].var, Indexable::kNo);
  }
}

void Writer::Regions(std::string_view keyword, const List<BufferRange>& regions) {
  if (regions.empty()) return;
  NewLine();
  Put(keyword);
  Join(regions, [&](const BufferRange& region) {
    const bool in_dump = std::exchange(in_dump_, false);  // Here no name is implied.
    UseBuffer(region.buffer);
    in_dump_ = in_dump;
    Put('[');
    Join(region.ranges, [&](const Range& range) {
      if (range.index.Is<VarNode>()) {
        Value(range.index);
      } else {
        Form("", {&range.index});
      }
      Put('(');
      Bound(range.begin);
      Put(':');
      Bound(range.end);
      Put(')');
    });
    Put(']');
  });
  Put(')');
}

void Writer::BlockText(const ScheduleBlock& block, const List<Expr>* values) {
  Put("ScheduleBlock(");
  if (!block.name.empty()) PutName(block.name, Place::kAfterKeyword);
  Put(") ");
  const std::size_t outside = words_.depth();
  Braces([&] {
    Axes(block.axes, values);
    Regions("read_buffers(", block.reads);
    Regions("write_buffers(", block.writes);
    if (!block.attrs.empty()) {
      NewLine();
      Put("attrs(");
      Entries(block.attrs, true);
      Put(')');
    }
    Statements(block.body->stmts);
  });
  words_.PopTo(outside);
}

void Writer::Write(const ScheduleBlock& node) { BlockText(node, nullptr); }

void Writer::Write(const ScheduleBlockRealize& node) { BlockText(*node.block, &node.values); }

void Writer::Parameter(const Argument& arg) {
  const auto* buffer = arg.value.As<BufferNode>();
  const Word& word = words_.Get(NameOf(arg.value));
  if (arg.direction != (buffer != nullptr ? Direction::kUnknown : Direction::kIn)) {
    Put(EnumName(arg.direction));
    Put(' ');
  }
  if (buffer == nullptr) {
    if (arg.is_undeclared() && !word.text.starts_with('_')) {
      PutWord(word, Place::kAnywhere);
    } else {
      Entity(arg.value);
    }
    Info(arg.info);
  } else {
    if (buffer->type == kUnknownType && !buffer->shape && word.is_identifier) {
      Put('_');
      Put(word.text);
    } else {
      PutWord(word, Place::kAfterKeyword);
      Put(": ");
      PutType(buffer->type);
      if (buffer->shape) Values('[', *buffer->shape, ']');
      if (!buffer->shape) Put("[?]");
    }
    BufferProperties(*buffer);
  }
  Define(arg.value);
}

void Writer::Write(const FuncNode& node) {
  const std::size_t outside = words_.depth();
  Put("function ");
  PutName(node.name, Place::kAfterKeyword);
  for (const Argument& arg : node.args) {
    if (arg.value.Is<VarNode>()) Define(arg.value);
  }
  Put(" (");
  Join(node.args, [&](const Argument& arg) { Parameter(arg); });
  Put(')');
  if (node.device_api != DeviceApi::kUnknown) Property("device_api", EnumName(node.device_api));
  AttrsProperty(node.attrs);
  Put(' ');
  const detail::ScopedValue in_dump(in_dump_, IsDump(node.args));
  Braces([&] {
    for (const Buffer& buffer : node.temp_buffers) {
      NewLine();
      Write(DeclareBuffer{buffer});
    }
    // Even an empty section is needed to keep the body's own buffers apart from those above.
    const List<Stmt>& body = node.body->stmts;
    if (!node.setup.empty() || (!body.empty() && body.front().Is<DeclareBuffer>())) {
      NewLine();
      Put("setup ");
      Braces([&] { Statements(node.setup); });
    }
    const std::size_t before_body = words_.depth();
    Statements(body);
    words_.PopTo(before_body);
    if (node.cleanup.empty()) return;
    NewLine();
    Put("cleanup ");
    Braces(node.cleanup);
  });
  words_.PopTo(outside);
}

void Writer::ModuleItems(const ModuleNode& module) {
  bool first = true;
  const auto item = [&](const Node& node) {
    if (!std::exchange(first, false)) {
      Put('\n');
      NewLine();
    }
    WithStack([&] { Any(node); });
  };
  for (const LoweredFunc& func : module.functions) item(func);
  for (const Module& submodule : module.submodules) item(submodule);
}

void Writer::Write(const ModuleNode& node) {
  const detail::ScopedValue nesting(module_nesting_, Deeper(module_nesting_));
  const std::size_t outside = words_.depth();
  Put("Module");
  if (!node.name.empty()) {
    Put(' ');
    PutName(node.name, Place::kAfterKeyword);
  }
  NameProperty("target", node.target);
  Put(' ');
  Braces([&] {
    for (const Buffer& buffer : node.buffers) {
      NewLine();
      Write(DeclareBuffer{buffer});
    }
    if (!node.functions.empty() || !node.submodules.empty()) NewLine();
    ModuleItems(node);
  });
  words_.PopTo(outside);
}

}  // namespace cinn_ir::text
